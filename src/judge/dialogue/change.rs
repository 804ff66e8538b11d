//! One change of a script, and the prompts that it is told from.

use super::spelling::resemblance;
use crate::base::text::quoted;
use crate::findings::OutputRule;
use crate::recording::adaptation::{Adaptation, Reply, prompt_key, prompt_of};
use crate::recording::{Recording, Step};

const MOST_STEPS: usize = 60;

/// Something to add to an adaptation.
#[derive(PartialEq)]
pub struct Change {
    pub adaptation: Adaptation,
    /// That of the question which it raises.
    pub rule: OutputRule,
    /// Completes "The program …".
    pub reason: String,
    pub evidence: Evidence,
}

/// What speaks for a change, and so what it must do for the cases to be kept.
#[derive(Clone, Copy, PartialEq)]
pub enum Evidence {
    /// More must pass.
    None,
    /// No fewer must.
    Prompt,
    /// The program tests for the very words that it shows. Cases that passed without them did so by luck.
    Source,
}

impl Change {
    pub fn at(step: &Step, reply: Reply, reason: String) -> Self {
        let replies = [(prompt_key(&step.output), reply)].into();
        Self {
            adaptation: Adaptation {
                replies,
                ..Adaptation::default()
            },
            rule: OutputRule::Dialogue,
            reason,
            evidence: Evidence::Prompt,
        }
    }
}

pub fn cited(step: &Step) -> String {
    quoted(&prompt_of(&step.output))
}

pub fn likeness(one: &Step, other: &Step) -> usize {
    resemblance(&prompt_of(&one.output), &prompt_of(&other.output))
}

pub fn answered(run: &Recording) -> &[Step] {
    &run.steps[..run.typed_lines().count().min(MOST_STEPS)]
}
