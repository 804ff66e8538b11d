//! Findings from a run under the sanitizer.

use super::Trial;
use crate::finding::{Cost, Finding};
use crate::recording::MemoryFault;

pub const INVALID_ACCESS: &str = "invalid-access";

pub fn describe(fault: &MemoryFault) -> String {
    match &fault.place {
        Some(place) => format!("{place}: {}", fault.description),
        None => fault.description.clone(),
    }
}

/// Leaks count only where the program was meant to end, and did.
pub fn findings(trial: Trial, criterion: &str, counts_leaks: bool) -> Vec<Finding> {
    let Some(run) = trial.sanitized else {
        return Vec::new();
    };
    let finding = |fault: &MemoryFault| {
        let finding = if fault.is_leak {
            Finding::new(
                criterion,
                "leak",
                Cost::Percent(40),
                "memory is allocated and never freed",
            )
        } else {
            Finding::new(
                criterion,
                INVALID_ACCESS,
                Cost::Percent(60),
                "the program uses memory that is not its own",
            )
            .at_step(run.steps.len() - 1)
        };
        finding
            .saying(describe(fault))
            .in_case(trial.name())
            .at(fault.place.clone())
    };
    run.memory_faults
        .iter()
        .filter(|fault| counts_leaks || !fault.is_leak)
        .map(finding)
        .collect()
}
