//! What is learnt of a random reference once, for every student.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::astray::Prompts;
use super::player::{Steerer, SteeringHints, draws_of, is_sound};
use super::reading::Vocabulary;
use super::survey::{self, SampleRun};
use super::target::Target;
use super::{simulation, trust};
use crate::base::cache::Key;
use crate::base::files::Files;
use crate::oracle::random::odds;
use crate::recording::draws::{Draw, Plan};
use crate::run::Runner;
use crate::source::syntax::{Effort, Grammar};
use crate::suite::{Case, JudgeSpec};

/// What is learnt of the reference once, for every student.
#[derive(Serialize, Deserialize)]
pub struct ReferenceSurvey {
    /// Runs that show what the stored ones do not.
    pub targets: Vec<SampleRun>,
    /// For each case, draws under which it plays the stored game, where some were found.
    pub stored_draws: BTreeMap<String, Vec<Draw>>,
    /// Many short runs, among which a wrong rule for one outcome shows.
    pub variations: Vec<SampleRun>,
    /// The cases on which it does not always end well, or whose script does not fit every game.
    pub fragile: BTreeSet<String>,
    pub varies: bool,
    pub is_unseeded: bool,
    pub reads_to_end: bool,
    /// The range of its one draw, if it makes just one.
    pub lone_range: Option<u32>,
    /// A case on which its games vary, with the share of the commonest.
    pub top_share: Option<(String, f64)>,
    hints: SteeringHints,
}

impl ReferenceSurvey {
    fn of(mut reference: Steerer) -> Result<Self> {
        let (part, cases) = (reference.part, in_turn(reference.part));
        if let Some(case) = cases.first() {
            trust::prepare(&mut reference, case)?;
        }
        let runs = reference.effort.budget / 2;
        let samples = survey::explore(&mut reference, &cases, runs)?;
        let stored: Vec<_> = cases
            .iter()
            .filter_map(|case| Some(&case.expected.as_ref()?.recording))
            .collect();
        let mut reads_to_end = true;
        for sample in samples
            .iter()
            .filter(|sample| sample.recording.has_ended_well())
            .take(3 * cases.len())
        {
            reads_to_end =
                reads_to_end && reference.has_met_end(case_of(part, sample)?, &sample.recording)?;
        }
        let prompts = Prompts::of(stored.iter().copied());
        let (sound, unsound): (Vec<_>, Vec<_>) = (samples.iter().cloned())
            .partition(|it| is_sound(&it.recording) && !prompts.is_astray(&it.recording));
        let (mut targets, code_page) = (Vec::new(), part.output_code_page);
        let vocabulary = Vocabulary::new(&reference.literals, &reference.literals, code_page);
        let most = extra_games(Effort {
            budget: usize::MAX,
            ..reference.effort
        });
        for sample in survey::most_telling(&sound, &stored, most, code_page) {
            let case = case_of(part, &sample)?;
            if !simulation::is_simulation(&sample.recording)
                && (reads_to_end || !reference.has_met_end(case, &sample.recording)?)
            {
                if targets.len() < 2 {
                    Target::new(case, &vocabulary, &sample.recording)
                        .approach(&mut reference, 1)?;
                }
                targets.push(sample);
            }
        }
        let mut variations = Vec::new();
        for sample in survey::variations(&sound, MOST_VARIATIONS, code_page) {
            let is_fit =
                sample.recording.has_ended_well() && !simulation::is_simulation(&sample.recording);
            if is_fit
                && (reads_to_end
                    || !reference.has_met_end(case_of(part, &sample)?, &sample.recording)?)
            {
                variations.push(sample);
            }
        }
        let mut top_share = None;
        for case in cases.iter().take(MOST_CASES_COUNTED) {
            let is_short = |it: &SampleRun| {
                !simulation::is_simulation(&it.recording) && is_sound(&it.recording)
            };
            if top_share.is_none()
                && samples
                    .iter()
                    .filter(|it| it.case == case.name)
                    .all(is_short)
            {
                let share = odds::top_share(&mut reference, case, 0.0)?;
                top_share = (share < 1.0).then(|| (case.name.clone(), share));
            }
        }
        let (mut stored_draws, share) = (
            BTreeMap::new(),
            2 * reference.effort.budget / cases.len().max(1),
        );
        for (case, game) in cases.iter().zip(&stored).filter(|_| varies(&samples)) {
            let target = Target::new(case, &vocabulary, game);
            let mut found = reference.play(case, &Plan::of(reference.own_draws(case)?))?;
            if !target.is_shown_by(&found) {
                found = (reference.within(share, |player| target.approach(player, 1))?).recording;
            }
            if target.is_shown_by(&found) {
                stored_draws.insert(case.name.clone(), draws_of(&found).to_vec());
            }
        }
        Ok(Self {
            stored_draws,
            top_share,
            targets,
            variations,
            fragile: unsound.into_iter().map(|sample| sample.case).collect(),
            varies: varies(&samples),
            is_unseeded: has_habit(&samples, |drawn| drawn.is_unseeded),
            reads_to_end,
            lone_range: lone_range(&samples),
            hints: reference.hints,
        })
    }
}

pub fn reference_of<'a>(
    runner: &'a Runner,
    part: &'a JudgeSpec,
    files: &Files,
    key: Key,
    seed: u64,
) -> Result<(Steerer<'a>, Arc<ReferenceSurvey>)> {
    let builder = runner.builder;
    let sources = builder
        .select(part, files)
        .sources
        .context("the reference is no program in a language that the suite knows")?;
    let program = builder.once(Key::of(&("reference", key)), || {
        builder.program_of("reference", part, files)
    })?;
    let effort = effort_of(builder.language_of(&sources).grammar());
    let fresh = || {
        Steerer::new(
            builder,
            part,
            program.clone(),
            builder.literals(part, &sources),
            effort,
            seed,
        )
    };
    let survey_key = Key::of(&(
        "survey",
        key,
        builder.spec_for(part, sources.clone())?,
        builder.machine(),
    ));
    let survey = builder.once(survey_key, || {
        builder
            .cache
            .get_or_make(survey_key, || ReferenceSurvey::of(fresh()))
    })?;
    let mut player = fresh();
    player.hints = survey.hints.clone();
    Ok((player, survey))
}

pub fn case_of<'a>(part: &'a JudgeSpec, sample: &SampleRun) -> Result<&'a Case> {
    part.case(&sample.case).context("a run is of no case")
}

const MOST_CASES_COUNTED: usize = 2;
const MOST_VARIATIONS: usize = 32;

pub fn effort_of(grammar: Option<Grammar>) -> Effort {
    grammar.map_or(Effort::NONE, |grammar| grammar.idiom.effort)
}

/// How many further games are played, each way.
pub fn extra_games(effort: Effort) -> usize {
    (effort.budget / 60).clamp(3, 8)
}

pub fn lone_range(samples: &[SampleRun]) -> Option<u32> {
    let range = |sample: &SampleRun| match draws_of(&sample.recording) {
        [only] => only.range(),
        _ => None,
    };
    let first = range(samples.first()?)?;
    samples
        .iter()
        .all(|sample| range(sample) == Some(first))
        .then_some(first)
}

pub fn varies(samples: &[SampleRun]) -> bool {
    let differs = |one: &SampleRun, other: &SampleRun| {
        one.case == other.case
            && (&one.recording.steps, &one.recording.files)
                != (&other.recording.steps, &other.recording.files)
    };
    samples.iter().any(|one| {
        samples
            .iter()
            .find(|first| first.case == one.case)
            .is_some_and(|first| differs(one, first))
    })
}

pub fn has_habit(
    samples: &[SampleRun],
    habit: impl Fn(&crate::recording::draws::Drawn) -> bool,
) -> bool {
    samples
        .iter()
        .filter_map(|sample| sample.recording.drawn.as_ref())
        .any(habit)
}

/// The visible cases come first, so that a fault is shown on one of those where it can be.
pub fn in_turn(part: &JudgeSpec) -> Vec<&Case> {
    let mut cases: Vec<_> = part.cases.iter().collect();
    cases.sort_by_key(|case| case.hidden);
    cases
}
