//! The ways of telling right from wrong: stored outputs, a checker, a referee, or a built-in model.

mod assessment;
mod briefing;
mod calls;
mod checker;
mod comparer;
mod contract;
mod model;
pub mod models;
pub mod plots;
mod protocol;
pub mod random;
mod referee;
mod stored;
mod tests;
mod transcript;
mod truth;

pub use assessment::{Assessment, Blame, MemoryScope, Opinion, Trial};
pub use calls::Calls;
pub use checker::Checker;
pub use comparer::discreet;
pub use contract::{Adapted, Briefing, Nature, Oracle};
pub use model::{Cue, Model, ModelOracle};
pub use referee::Referee;
pub use stored::{StoredOutputs, expectation};
pub use tests::Tests;
