//! Grading: the stages put together for one part, one submission and a whole class.

pub mod assignment;
pub mod class;
mod exhibit;
mod outputs;
pub mod package;
pub mod part;
pub mod reference;
pub mod runner;
pub mod shrink;
pub mod submission;

use std::collections::BTreeMap;
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result};

use crate::build::{Builder, Program, Sources};
use crate::cache::{Cache, Key};
use crate::finding::{Judgement, Ruling};
use crate::judge::Trial;
use crate::judge::against_expected::Comparer;
use crate::recording::Recording;
use crate::rng::DEFAULT_SEED;
use crate::run::{self, Setup};
use crate::suite::Part;
use assignment::Assignment;
use part::PartOutcome;
use runner::Runner;

pub struct Grader<'a> {
    pub assignment: &'a Assignment,
    pub builder: &'a Builder<'a>,
    pub cache: &'a Cache,
    pub seed: u64,
    /// Whether to find the shortest input for each fault.
    pub shrinks: bool,
    pub runs_made: AtomicUsize,
    /// For each part: what its runs depend on, and what its judgements depend on.
    run_keys: Vec<Key>,
    part_keys: Vec<Key>,
    comparers: Vec<Comparer<'a>>,
    tools: Mutex<BTreeMap<usize, Arc<Program>>>,
}

impl<'a> Grader<'a> {
    pub fn new(
        assignment: &'a Assignment,
        builder: &'a Builder<'a>,
        cache: &'a Cache,
        seed: u64,
    ) -> Self {
        let parts = || assignment.suite.parts.iter();
        // An unconfined program can see things that a confined one cannot.
        let protections = builder.sandbox.protections;
        let machine = (protections.missing(), protections.fixed_addresses);
        let criteria = |part: &'a Part| part.referee.as_ref().map(|_| &part.criteria);
        Self {
            assignment,
            builder,
            cache,
            seed,
            shrinks: false,
            runs_made: AtomicUsize::new(0),
            run_keys: parts()
                .map(|part| {
                    Key::of(&(
                        machine,
                        &part.model,
                        &part.data,
                        part.batch,
                        part.sanitized,
                        &part.checker,
                        &part.referee,
                        criteria(part),
                    ))
                })
                .collect(),
            part_keys: parts().map(|part| Key::of(&(machine, part))).collect(),
            comparers: parts()
                .map(|part| Comparer::new(part, assignment.code_page))
                .collect(),
            tools: Mutex::default(),
        }
    }

    /// What a replay command needs, after a space, to get the seed that this part was graded with.
    pub fn seed_option(&self, part: &Part) -> String {
        if self.seed == DEFAULT_SEED || part.needs_expected() {
            String::new()
        } else {
            format!(" --seed {}", self.seed)
        }
    }

    pub fn judge(&self, index: usize, trials: &[Trial]) -> Result<Judgement> {
        self.assignment.problem(index).map_or_else(
            || self.comparers[index].judge(trials),
            |problem| problem.judge(trials),
        )
    }

    pub fn grade_part(&self, index: usize, sources: &Sources, jobs: usize) -> Result<PartOutcome> {
        let part = self.assignment.part(index);
        let key = Key::of(&(
            "outcome",
            self.part_keys[index],
            self.builder.key(part, sources)?,
            self.seed,
            self.shrinks.then_some(&part.reference),
        ));
        self.cache.get_or_make(key, || {
            part::grade(&Runner::new(self, index, sources)?, jobs)
        })
    }

    /// The part's checker or referee, built once.
    pub fn tool(&self, index: usize) -> Result<Arc<Program>> {
        let mut tools = self.tools.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(program) = tools.get(&index) {
            return Ok(program.clone());
        }
        let part = self.assignment.part(index);
        let (what, tool) = part
            .checker
            .as_ref()
            .map(|tool| ("checker", tool))
            .or(part.referee.as_ref().map(|tool| ("referee", tool)))
            .context("the part has no checker or referee")?;
        let program = Arc::new(self.builder.teachers_program(what, &tool.files)?);
        Ok(tools.entry(index).or_insert(program).clone())
    }

    /// A run that did not end by itself has no output worth checking.
    fn consult_checker(
        &self,
        index: usize,
        setup: Setup,
        recording: &Recording,
    ) -> Result<Option<Ruling>> {
        let has_ended_well = recording.ending.is_exit() && recording.uncaught_exception().is_none();
        let consult = |tool| {
            if has_ended_well {
                run::checker::consult(self.builder, &*self.tool(index)?, tool, setup, recording)
            } else {
                Ok(Ruling::default())
            }
        };
        setup.part.checker.as_ref().map(consult).transpose()
    }
}
