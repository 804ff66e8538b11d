//! What retake asks of an oracle.

use std::sync::Arc;

use anyhow::Result;

use super::assessment::{Assessment, Trial};
use crate::base::cache::Key;
use crate::base::files::Files;
use crate::base::rng::Rng;
use crate::findings::Judgement;
use crate::recording::Recording;
use crate::run::build::Builder;
use crate::run::{Ruling, Run, Runner, ScriptedRun, Setup, Standing, Typist};
use crate::search::{self, Weight};
use crate::suite::{Case, JudgeSpec};

/// One way of telling right from wrong, chosen once for a part.
///
/// Only `nature` and `assess` are required. The defaults type each case's script, and leave the
/// answers to the reference solution.
pub trait Oracle: Send + Sync {
    fn nature(&self) -> Nature;

    /// Judges all of one program's trials together. It starts no process.
    fn assess(&self, trials: &[Trial]) -> Result<Assessment>;

    /// For an oracle that must fit the cases to each program before it can judge their runs.
    fn adapt(
        &self,
        _runner: &Runner,
        _part: &JudgeSpec,
        _part_key: Key,
        _seed: u64,
    ) -> Result<Option<Adapted>> {
        Ok(None)
    }

    /// Runs a case the way that grading does.
    fn run(&self, runner: &Runner, setup: Setup) -> Result<Arc<Run>> {
        runner.run(&ScriptedRun::of(setup))
    }

    /// Runs a case against the reference solution, for its outputs. No cache is trusted.
    fn run_reference(&self, reference: &Runner, setup: Setup) -> Result<Recording> {
        Ok(reference.run_afresh(&ScriptedRun::of(setup))?.recording)
    }

    /// What blessing stores, for an oracle that finds its cases with the reference.
    fn inventory(&self, _reference: &Runner, _part: &JudgeSpec) -> Result<Option<Files>> {
        Ok(None)
    }

    /// Rules on an output that was handed in, as `run` would have.
    fn rule_on(&self, _builder: &Builder, _setup: Setup, _output: &Recording) -> Result<Ruling> {
        Ok(Ruling::default())
    }

    /// A right run of a case, if the oracle can make one itself. Without a typist, it uses its own.
    fn solve(&self, _setup: Setup, _typist: Option<&mut dyn Typist>) -> Result<Option<Recording>> {
        Ok(None)
    }

    /// What a right program would have shown in this trial, if that is known.
    fn expected(&self, trial: Trial) -> Result<Option<Recording>> {
        Ok(trial
            .setup
            .case
            .expected
            .as_ref()
            .map(|expected| expected.recording.clone()))
    }

    /// Fails for a case that it cannot use.
    fn validate(&self, _setup: Setup) -> Result<()> {
        Ok(())
    }

    /// Judges output files that do not belong to any case. `None` if they are judged case by case.
    fn judge_loose_outputs(&self, _outputs: &Files) -> Option<Judgement> {
        None
    }

    /// What the teacher should be told of how the blessed outputs will be judged.
    fn briefing(&self, _part: &JudgeSpec) -> Result<Briefing> {
        Ok(Briefing::default())
    }

    /// Drops findings of the source rules that repeat a fault in behaviour.
    fn reconcile(&self, _judgement: &mut Judgement) {}

    /// A random, valid script, if it can make one.
    fn generate(&self, _rng: &mut Rng) -> Option<String> {
        None
    }

    /// Scripts that may be simpler than this one, the simplest first.
    fn simpler(&self, script: &str) -> Vec<String> {
        search::without_lines(script)
    }

    fn weigh(&self, script: &str) -> Weight {
        search::weigh_by_lines(script)
    }

    /// What the part's cases cannot tell apart, which the teacher hears with every grading.
    fn blind_spots(&self, _part: &JudgeSpec) -> Result<Option<String>> {
        Ok(None)
    }
}

/// A part's cases as they are for one program.
pub struct Adapted {
    /// In the part's order, each with what is known of its run beforehand.
    pub cases: Vec<Case>,
    pub standings: Vec<Standing>,
    /// What was noticed on the way.
    pub overall: Judgement,
}

/// Sentences for the teacher, after blessing.
#[derive(Default)]
pub struct Briefing {
    pub facts: Vec<String>,
    pub warnings: Vec<String>,
}

/// What the rest of retake needs to know about an oracle.
#[derive(Clone, Copy, Default)]
pub struct Nature {
    /// Each case needs the reference's blessed outputs.
    pub needs_expected: bool,
    /// A right program must give those very outputs, so the reference must not vary.
    pub demands_expected: bool,
    /// What the reference does with an input is only one of the right things to do with it.
    pub has_many_right_outputs: bool,
    /// `solve` and `generate` give answers.
    pub solves_itself: bool,
    /// It decides what to type as the run goes, so no script can stand in for it.
    pub needs_live_program: bool,
    /// The criteria that its findings go to. Empty if they go to each case's own.
    pub criteria: &'static [&'static str],
}
