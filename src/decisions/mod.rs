//! What a person has decided about a class: deadlines, and changes to marks.

pub mod lateness;
pub mod overrides;
mod overrides_lock;

use serde::{Deserialize, Serialize};

use lateness::Lateness;
use overrides::{ManualCriterion, Override};

/// Every decision that bears on one student. It is plain data, so scoring reads no file.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Decisions {
    pub lateness: Lateness,
    pub manual_criteria: Vec<ManualCriterion>,
    /// In the order in which they apply.
    pub overrides: Vec<Override>,
}
