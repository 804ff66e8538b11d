//! What goes into a build, and what comes out of it.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::harness::Harness;
use super::recipe::Recipe;
use super::remarks::{self, Remark};
use super::source::LanguageId;
use crate::base::files::{Files, NamedFile};
use crate::base::text::{CodePage, decode};
use crate::recording::adaptation::Adaptation;

/// What a build is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Flavour {
    Plain,
    /// Stops at an invalid access to memory, and lists leaks.
    Sanitized,
    /// The same, and it stops at an overflow too. Variables that are never set are zero, unlike in other builds.
    Strict,
    /// Only for the warnings that a source rule charges.
    Lint,
    /// Only for telling whether two sources mean the same.
    Optimized,
    /// Only for the warnings that may explain a fault.
    Warnings,
}

impl Flavour {
    pub fn is_sanitized(self) -> bool {
        matches!(self, Self::Sanitized | Self::Strict)
    }
}

/// The files of one program, as they were handed in.
#[derive(Clone, Debug, Serialize)]
pub struct Sources {
    pub language: LanguageId,
    pub files: Files,
    /// The paths to compile; the first is the main file.
    pub units: Vec<String>,
    /// The student's files that each run's folder starts with, unless the suite has some of their names.
    pub data: Files,
    /// How scripts are typed to it. That is no part of a build's key.
    #[serde(skip)]
    pub adaptation: Option<Adaptation>,
}

/// Whose `rand` C programs get.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum,
)]
#[serde(rename_all = "kebab-case")]
pub enum Rand {
    /// The sequence of this machine's C library.
    #[default]
    Native,
    /// Visual Studio's sequence, with RAND_MAX 32767.
    Msvc,
}

/// The choices that hold for every build of one command.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Options {
    /// No allowances for code written on Visual Studio.
    pub strict: bool,
    pub rand: Rand,
    pub code_page: CodePage,
}

/// All that a language sees when it builds, and so also the build's key in the cache.
#[derive(Clone, Serialize)]
pub struct BuildSpec {
    pub sources: Sources,
    /// Changes when the language's tools, commands or packages do.
    pub toolchain: String,
    pub options: Options,
    pub flavour: Flavour,
    /// The teacher's files, which replace the student's of the same names.
    pub supplied: Files,
    /// The teacher's main file, which calls the student's functions.
    pub driver: Option<NamedFile>,
    /// The name by which a driver knows the student's file.
    pub file_name: Option<String>,
    pub harness: Option<Harness>,
    pub recipe: Recipe,
    /// The program is an edited one, which no warning may stop.
    pub ignores_warnings: bool,
    pub optimize: bool,
    /// Memory faults are charged from a sanitized run, so here they should not also spoil the output.
    pub forgives_memory_faults: bool,
    /// Source rules will need `Built::expanded`.
    pub keeps_expanded: bool,
    /// A run may be given a file that chooses its random draws.
    pub controls_draws: bool,
}

/// A finished build, as plain data.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Built {
    /// The compiler's message, if it failed.
    pub failure: Option<String>,
    /// Its errors if it failed, and its warnings in that flavour.
    pub remarks: Vec<Remark>,
    pub files: Files,
    /// The file or class to run.
    pub entry: String,
    /// What it needs as it runs: files of its own, or absolute paths.
    pub libraries: Vec<String>,
    /// It looks for data beside its own files, so they must be in the folder that it runs in.
    pub is_in_run_folder: bool,
    /// Its runs may be forks of one process: none of its code runs before they part, and it cannot tell.
    pub is_forkable: bool,
    /// One process may make its runs one after another.
    pub reruns: Option<Reruns>,
    /// The code page of its string literals, unless they are in UTF-8.
    pub prints_in: Option<CodePage>,
    pub accommodations: BTreeSet<String>,
    /// The student's own lines after preprocessing, by file.
    pub expanded: BTreeMap<String, String>,
}

/// Which of a program's runs its language can make again, as good as new, in a process that stays.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Reruns {
    Always,
    /// Its own generator would go on where the last run left it.
    WithChosenDraws,
}

impl Built {
    pub fn errors(&self) -> impl Iterator<Item = &Remark> {
        self.remarks.iter().filter(|remark| remark.is_error)
    }

    /// The names that the linker found no definition of.
    pub fn undefined_names(&self) -> Vec<&str> {
        self.failure
            .as_deref()
            .map_or(Vec::new(), remarks::undefined_names)
    }
}

impl Sources {
    pub fn main_path(&self) -> &str {
        &self.units[0]
    }

    pub fn text_of(&self, path: &str, code_page: CodePage) -> String {
        decode(&self.files[path], code_page).text
    }
}
