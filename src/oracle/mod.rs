//! The ways of telling right from wrong: stored outputs, a checker, a referee, or a built-in model.

mod assessment;
mod briefing;
mod checker;
mod comparer;
mod contract;
mod model;
mod protocol;
mod referee;
mod stored;

pub use assessment::{Assessment, Blame, MemoryScope, Opinion, Trial};
pub use checker::Checker;
pub use contract::{Oracle, Weight};
pub use model::{Cue, Model, ModelOracle};
pub use referee::Referee;
pub use stored::{StoredOutputs, expectation};
