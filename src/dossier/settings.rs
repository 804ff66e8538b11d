//! The options that a report was made with.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::engine::Engine;
use crate::lang::Rand;
use crate::text::CodePage;

/// What students handed in, and how far to look into it.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Approach {
    #[default]
    Programs,
    /// Also find a short input for each fault.
    ProgramsAndShrinking,
    Outputs,
}

/// A file of the teacher's that bears on a report.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Input {
    Submitted,
    Extensions,
    Roster,
    Overrides,
    Marks,
}

/// Every option that can change a report.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Settings {
    /// The suite's folder, unless it is built in.
    pub suite: Option<PathBuf>,
    pub seed: u64,
    pub approach: Approach,
    pub diagnoses: bool,
    pub shows_fixes: bool,
    pub strict: bool,
    pub rand: Option<Rand>,
    pub encoding: CodePage,
    pub due: Option<String>,
    pub timezone: Option<String>,
    pub inputs: BTreeMap<Input, PathBuf>,
}

impl Input {
    /// As its option is called.
    pub fn name(self) -> &'static str {
        match self {
            Self::Submitted => "submitted",
            Self::Extensions => "extensions",
            Self::Roster => "roster",
            Self::Overrides => "overrides",
            Self::Marks => "marks",
        }
    }
}

impl Settings {
    /// `machine` says how to use this machine; all that can change a mark comes from here.
    pub fn engine(&self, machine: Engine) -> Engine {
        Engine {
            strict: self.strict,
            rand: self.rand,
            code_page: self.encoding,
            // Outputs are only read.
            allows_unconfined: machine.allows_unconfined || self.approach == Approach::Outputs,
            ..machine
        }
    }

    /// The options that bring in the teacher's decisions, without their values.
    pub fn decisions(&self) -> Vec<String> {
        let due = self.due.iter().map(|_| "due");
        due.chain(self.inputs.keys().map(|input| input.name()))
            .map(|name| format!("--{name}"))
            .collect()
    }
}
