//! What retake asks of a language.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::lack::Lack;
use super::source::{Gathered, Gathering, SourceFile};
use super::spec::{BuildSpec, Built, Flavour};
use super::toolchain::{Toolchain, Tools};
use crate::findings::Ability;
use crate::recording::{Place, Recording};
use crate::sandbox::{Finished, Limits};
use crate::source::syntax::Grammar;
use crate::source::syntax::tokens::{self, Kind};

/// One language: how to recognise, build and start its programs, and how to read their errors.
pub trait Language: Send + Sync {
    fn name(&self) -> &str;

    /// Of its source files, in lower case and without the dot.
    fn extensions(&self) -> Vec<String>;

    /// Of the files that its sources include.
    fn included_extensions(&self) -> &[&str] {
        &[]
    }

    /// Whatever a suite asks for that is not listed here reaches the teacher as a doubt.
    fn abilities(&self) -> &[Ability] {
        &[]
    }

    fn grammar(&self) -> Option<Grammar>;

    /// Whether a file is a program to start, rather than a piece of one.
    fn is_program(&self, file: &SourceFile, handed_in: &[SourceFile]) -> bool;

    /// Whether a file that could be started is rather a piece of another program that was handed in.
    fn is_helper(&self, _file: &SourceFile, _handed_in: &[SourceFile]) -> bool {
        false
    }

    /// Whether its programs stop at an invalid access to memory with no sanitizer.
    fn is_memory_safe(&self) -> bool {
        false
    }

    /// Whether running a file does anything. One that only defines functions is for calls or tests.
    fn starts_itself(&self, file: &SourceFile) -> bool {
        self.is_program(file, &[])
    }

    /// Whether a file is one of the student's own unit tests.
    fn is_test(&self, _file: &SourceFile) -> bool {
        false
    }

    /// Whether a file holds what a teacher's driver calls.
    fn serves(&self, _file: &SourceFile, _driver: &str) -> bool {
        true
    }

    /// Whether a Makefile may say how its programs are built.
    fn can_make(&self) -> bool {
        false
    }

    /// For a file that is not source, the name by which a program loads it from among its own.
    fn resource_name<'a>(&self, _path: &'a str) -> Option<&'a str> {
        None
    }

    /// The files that belong with the main one.
    fn gather(&self, gathering: &Gathering) -> Gathered;

    fn find_toolchain(&self) -> Result<Toolchain>;

    /// Fails only for retake's own trouble. A program that does not build has `Built::failure`.
    fn build(&self, spec: &BuildSpec, tools: Tools) -> Result<Built>;

    /// For a program that has failed, to build or to pass: what it needs and this machine does not have.
    fn lack(&self, _spec: &BuildSpec, _built: &Built, _tools: Tools) -> Result<Option<Lack>> {
        Ok(None)
    }

    fn start(&self, program: Installation) -> Result<StartCommand>;

    /// The recording of a run, with what the language's own errors say about it.
    fn explain(&self, finished: Finished, _program: Installation) -> Result<Recording> {
        Ok(finished.recording)
    }

    /// The names by which a program draws random numbers in a way that retake can choose.
    fn sources_of_chance(&self) -> &[&str] {
        &[]
    }

    fn draws_at_random(&self, source: &str) -> bool {
        let names = self.sources_of_chance();
        names.iter().any(|name| source.contains(name))
            && self.essence(source).iter().any(|word| names.contains(word))
    }

    /// The lines that the report of an uncaught error names, the innermost first.
    fn error_places(&self, _said: &str) -> Vec<Place> {
        Vec::new()
    }

    /// A source's text without its comments and spacing, in pieces.
    fn essence<'a>(&self, source: &'a str) -> Vec<&'a str> {
        match self.grammar() {
            Some(grammar) => tokens::code(grammar, source)
                .iter()
                .map(|token| token.text)
                .collect(),
            None => source.split_whitespace().collect(),
        }
    }

    /// The stretches of a source that may be printed as they stand. Without a grammar, all of it.
    fn literals<'a>(&self, source: &'a str) -> Vec<&'a str> {
        let Some(grammar) = self.grammar() else {
            return vec![source];
        };
        let strings = tokens::code(grammar, source)
            .into_iter()
            .filter(|token| token.kind == Kind::String);
        // As the f of Python's f"…".
        strings
            .map(|token| token.text.trim_start_matches(char::is_alphanumeric))
            .collect()
    }
}

/// A built program on disk.
#[derive(Clone, Copy)]
pub struct Installation<'a> {
    pub folder: &'a Path,
    /// The file or class to run.
    pub entry: &'a str,
    pub libraries: &'a [String],
    /// Its files are copied into each run's folder too.
    pub is_in_run_folder: bool,
    pub flavour: Flavour,
    pub tools: Tools<'a>,
}

/// How to start a built program.
pub struct StartCommand {
    pub executable: PathBuf,
    /// Starts with the name that the program sees as its own.
    pub arguments: Vec<String>,
    /// Those for a process that makes run after run, in a language that has one.
    pub rerun_arguments: Vec<String>,
    pub environment: Vec<String>,
    pub allowance: Allowance,
}

/// What a language needs beyond a suite's limits, which are meant for C.
#[derive(Clone, Copy)]
pub struct Allowance {
    pub time_factor: f64,
    pub start_up_ms: u64,
    pub memory_factor: u64,
    pub extra_memory_bytes: u64,
    pub extra_threads: u64,
}

impl Allowance {
    pub const NONE: Self = Self {
        time_factor: 1.0,
        start_up_ms: 0,
        memory_factor: 1,
        extra_memory_bytes: 0,
        extra_threads: 0,
    };

    pub fn added_to(self, limits: Limits) -> Limits {
        let scale =
            |milliseconds: u64| (milliseconds as f64 * self.time_factor) as u64 + self.start_up_ms;
        Limits {
            cpu_ms: scale(limits.cpu_ms),
            wall_ms: scale(limits.wall_ms),
            memory_bytes: limits.memory_bytes * self.memory_factor + self.extra_memory_bytes,
            processes: limits.processes + self.extra_threads,
            ..limits
        }
    }
}

impl Installation<'_> {
    pub fn path_of(&self, name: &str) -> String {
        self.folder.join(name).display().to_string()
    }
}
