//! From findings to points: a pure function of a judged submission, the rubric and the decisions.

mod by_hand;
mod charges;
mod criteria;
mod describe;
mod marks;
mod prices;
mod replay;
mod scheme;

pub use marks::{
    CaseReport, CommentReport, CriterionReport, FindingReport, OverrideReport, PROVISIONAL,
    RubricEntry, SubmissionReport,
};
pub use replay::Replay;
pub use scheme::Scheme;

#[cfg(test)]
mod tests;
