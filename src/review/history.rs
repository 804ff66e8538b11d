//! What has been decided since the review was started. Each step can be undone and redone by itself.

use super::ledger::Swap;

/// What one press of a button did.
pub struct Step {
    pub description: String,
    pub swaps: Vec<Swap>,
    /// Without one, it is every tab's.
    pub tab: Option<String>,
    pub is_undone: bool,
    /// The version at which it was last done or undone. Zero once the keys should pass it by.
    pub touched: u64,
}

/// What outlives a `regrade` during the review.
#[derive(Default)]
pub struct History {
    pub steps: Vec<Step>,
    /// Changes whenever a page might.
    pub version: u64,
}

impl Step {
    /// Those that undo it or, if it is undone, redo it.
    pub fn swaps_to_turn(&self) -> Vec<Swap> {
        let back = |swap: &Swap| Swap {
            old: swap.new.clone(),
            new: swap.old.clone(),
        };
        match self.is_undone {
            true => self.swaps.clone(),
            false => self.swaps.iter().rev().map(back).collect(),
        }
    }
}

impl History {
    pub fn add(&mut self, description: String, swaps: Vec<Swap>, tab: Option<String>) {
        self.version += 1;
        self.steps.push(Step {
            description,
            swaps,
            tab,
            is_undone: false,
            touched: self.version,
        });
    }

    /// The tab's latest step of those that are undone, or of those that are not.
    pub fn latest(&self, tab: Option<&str>, is_undone: bool) -> Option<usize> {
        let is_candidate = |step: &Step| {
            step.is_undone == is_undone
                && step.touched > 0
                && (step.tab.is_none() || step.tab.as_deref() == tab)
        };
        let candidates = self
            .steps
            .iter()
            .enumerate()
            .filter(|(_, step)| is_candidate(step));
        candidates
            .max_by_key(|(_, step)| step.touched)
            .map(|(index, _)| index)
    }
}
