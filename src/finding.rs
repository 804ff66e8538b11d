//! What judging found, before any points are attached.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::recording::{Ending, Limit, Place};

pub const UNEXPLAINED: &str = "output-";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Pass,
    Fail,
    Missing,
    BuildFailed,
    Crash,
    Timeout,
    MemoryLimit,
    OutputLimit,
    FileLimit,
    ProcessLimit,
    WantsMoreInput,
    Skipped,
    HarnessError,
}

impl Verdict {
    /// The verdict of a run that did not end by itself.
    pub fn of_ending(ending: Ending) -> Option<Self> {
        Some(match ending {
            Ending::Exited(_) => return None,
            Ending::Signalled(_) => Self::Crash,
            Ending::WantsMoreInput | Ending::Stuck => Self::WantsMoreInput,
            Ending::Exceeded(Limit::CpuTime | Limit::WallTime, _) => Self::Timeout,
            Ending::Exceeded(Limit::Memory, _) => Self::MemoryLimit,
            Ending::Exceeded(Limit::Output, _) => Self::OutputLimit,
            Ending::Exceeded(Limit::FileSize | Limit::FileCount, _) => Self::FileLimit,
            Ending::Exceeded(Limit::Processes, _) => Self::ProcessLimit,
        })
    }
}

impl std::fmt::Display for Verdict {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        serde::Serialize::serialize(self, f)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Cost {
    /// This much of the criterion, once, however many cases show the fault.
    Percent(u32),
    /// The weight of its case within the criterion.
    Case,
    /// One percent of what the criterion has left, up to the part's cap on wording.
    Wording,
    /// Every point of the part.
    Part,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    /// Without the part's name.
    pub criterion: String,
    /// Findings with the same criterion and fault are one fault.
    pub fault: String,
    /// Other faults that would look the same on this evidence.
    pub lookalikes: Vec<String>,
    /// The fault in general terms, true of every student who has it.
    pub summary: String,
    /// What happened in this run.
    pub message: String,
    pub cost: Cost,
    /// The case's name, without the part's.
    pub case: Option<String>,
    /// An index into the recording's steps.
    pub step: Option<usize>,
    /// The output file at fault, when it is not the screen.
    pub file: Option<String>,
    /// The first difference: expected, then actual.
    pub difference: Option<(String, String)>,
    pub place: Option<Place>,
}

impl Finding {
    pub fn new(criterion: &str, fault: &str, cost: Cost, summary: impl Into<String>) -> Self {
        let summary = summary.into();
        Self {
            criterion: criterion.into(),
            fault: fault.into(),
            lookalikes: Vec::new(),
            message: summary.clone(),
            summary,
            cost,
            case: None,
            step: None,
            file: None,
            difference: None,
            place: None,
        }
    }

    pub fn saying(self, message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            ..self
        }
    }

    pub fn in_case(self, case: &str) -> Self {
        Self {
            case: Some(case.into()),
            ..self
        }
    }

    pub fn at_step(self, step: usize) -> Self {
        Self {
            step: Some(step),
            ..self
        }
    }

    pub fn in_file(self, file: &str) -> Self {
        Self {
            file: Some(file.into()),
            ..self
        }
    }

    pub fn differing(self, expected: &str, actual: &str) -> Self {
        Self {
            difference: Some(crate::text::diff::fold_pair(expected, actual)),
            ..self
        }
    }

    pub fn at(self, place: Option<Place>) -> Self {
        Self { place, ..self }
    }

    /// Whether this could be the fault that `other` reports.
    pub fn shows(&self, other: &Self) -> bool {
        let is_same = self.fault == other.fault
            || (other.is_unexplained()
                && (self.is_unexplained()
                    || self.lookalikes.iter().any(|fault| fault == UNEXPLAINED)));
        self.criterion == other.criterion && (is_same || self.lookalikes.contains(&other.fault))
    }

    /// A wrong output whose fault is named only by a signature of what was printed.
    pub fn is_unexplained(&self) -> bool {
        self.cost == Cost::Case && (self.fault.starts_with(UNEXPLAINED) || self.fault == "rejected")
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CaseResult {
    pub name: String,
    pub verdict: Verdict,
    pub limit: Option<Limit>,
    /// Why it did not pass.
    pub message: Option<String>,
}

/// Everything known about one part of one submission. Scoring needs nothing else.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Judgement {
    pub cases: Vec<CaseResult>,
    pub findings: Vec<Finding>,
    /// The criteria that some case gave evidence for.
    pub reached: BTreeSet<String>,
    /// Reasons why a person should look.
    pub review: Vec<String>,
    /// For the teacher, without points.
    pub notes: Vec<String>,
}

impl Judgement {
    pub fn reach(&mut self, criterion: &str) {
        if !self.reached.contains(criterion) {
            self.reached.insert(criterion.into());
        }
    }

    pub fn has(&self, criterion: &str, fault: &str) -> bool {
        self.findings
            .iter()
            .any(|finding| finding.criterion == criterion && finding.fault == fault)
    }

    pub fn record(
        &mut self,
        case: &str,
        verdict: Verdict,
        ending: Option<Ending>,
        message: Option<String>,
    ) {
        self.cases.push(CaseResult {
            name: case.into(),
            verdict,
            limit: ending.and_then(Ending::limit),
            message,
        });
    }
}

/// What a teacher's checker or referee said about one run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ruling {
    pub findings: Vec<Finding>,
    /// Criteria that the run gave no evidence for.
    pub unreached: Vec<String>,
    pub review: Vec<String>,
    /// The referee ended the run on purpose.
    pub stopped: bool,
}
