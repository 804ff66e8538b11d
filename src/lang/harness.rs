//! Code that retake runs in place of a program's own start: a suite's calls, or a teacher's tests.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::base::files::Files;

/// A run's folder has this file to say which case to run. Keep its use in step with runtime/.
pub const CASE_FILE: &str = ".retake-case";

/// In a `.calls` file, this starts a line that is typed for the calls to read.
pub const TYPED: char = '<';

/// What is typed in a `.calls` file.
pub fn typed_in(script: &str) -> String {
    let lines = script
        .lines()
        .filter_map(|line| line.trim_start().strip_prefix(TYPED));
    lines
        .flat_map(|line| [line.strip_prefix(' ').unwrap_or(line), "\n"])
        .collect()
}

/// What is built around a student's functions.
#[derive(Clone, Serialize)]
pub enum Harness {
    Calls {
        /// The text of each `.calls` file, by the key that a run names it with.
        scripts: BTreeMap<String, String>,
        /// Other cases run the program itself.
        keeps_main: bool,
    },
    /// The names of those of the supplied files that hold tests.
    Tests(Vec<String>),
}

impl Harness {
    /// The code that uses the student's.
    pub fn text(&self, supplied: &Files) -> Vec<u8> {
        match self {
            Self::Calls { scripts, .. } => scripts
                .values()
                .flat_map(|script| script.bytes().chain([b'\n']))
                .collect(),
            Self::Tests(names) => names
                .iter()
                .filter_map(|name| supplied.get(name))
                .flatten()
                .copied()
                .collect(),
        }
    }

    pub fn keeps_main(&self) -> bool {
        matches!(
            self,
            Self::Calls {
                keeps_main: true,
                ..
            }
        )
    }
}
