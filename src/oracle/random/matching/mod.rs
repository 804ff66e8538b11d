//! The two questions: can the student do what the reference did, and the reference what the student did?
//!
//! A search that fails proves nothing by itself. It counts only if the same search finds the
//! program's own outputs again; otherwise the game that the student played instead is judged.

mod answers;
mod games;
mod hangs;
mod likeness;
mod standing;
mod state;

use std::collections::BTreeSet;

use anyhow::Result;

use self::state::Matching;
use super::comparison::GameComparison;
use super::faults;
use super::player::Steerer;
use super::reading::Vocabulary;
use super::reference::{case_of, effort_of, reference_of};
use super::verdicts::{CaseGame, PlayedGames};
use crate::base::cache::Key;
use crate::base::files::Files;
use crate::base::text::list;
use crate::run::Runner;
use crate::suite::JudgeSpec;

const WITHOUT_REFERENCE: &str = "this suite has no reference, so it checks that the program can play the stored games, \
    but not that it can play every rare one, nor that it draws nothing beyond them";
const NOT_STEERED: &str = "draws cannot be chosen in this language, so only the stored games were checked, \
    with the suite's seed";

/// Finds the run that stands for each case.
pub fn play(
    runner: &Runner,
    part: &JudgeSpec,
    files: &Files,
    part_key: Key,
    seed: u64,
) -> Result<PlayedGames> {
    let builder = runner.builder;
    let mut played = PlayedGames {
        games: vec![CaseGame::NATURAL; part.cases.len()],
        ..PlayedGames::default()
    };
    let (reference, survey) = (!files.is_empty())
        .then(|| reference_of(runner, part, files, Key::of(&(part_key, seed)), seed))
        .transpose()?
        .unzip();
    if survey.as_ref().is_some_and(|survey| !survey.varies) {
        return Ok(played);
    }
    let literals = runner.literals(part).to_vec();
    let spelt = part
        .cases
        .iter()
        .filter_map(|case| case.expected.as_ref()?.spelt.as_ref())
        .flatten();
    let theirs = reference.as_ref().map_or_else(
        || spelt.cloned().collect(),
        |reference| reference.literals.clone(),
    );
    let grammar = builder.language_of(runner.sources()).grammar();
    let effort = effort_of(grammar);
    let mut matching = Matching {
        runner,
        student: Steerer::new(
            builder,
            part,
            runner.program()?,
            literals.clone(),
            effort,
            seed,
        ),
        reference,
        vocabulary: Vocabulary::new(&literals, &theirs, part.output_code_page),
        comparison: GameComparison {
            part,
            literals,
            agreed: Vec::new(),
            further: Vec::new(),
        },
        is_trusted: [None; 2],
        has_fault: false,
        draws_alike: false,
        shares_draws: false,
        unreached: BTreeSet::new(),
        seed: 0,
    };
    for sample in survey
        .iter()
        .flat_map(|it| it.targets.iter().chain(&it.variations))
    {
        let expected = matching.expectation(sample.recording.clone());
        matching.comparison.learn(case_of(part, sample)?, expected);
    }
    matching.play_stored(survey.as_deref(), &mut played, seed)?;
    match &survey {
        Some(_) if grammar.is_none() && !matching.is_repeatable(&part.cases[0])? => {
            played.overall.notes.push(NOT_STEERED.into());
        }
        Some(survey) => matching.play_further(survey, &mut played)?,
        None => played.overall.notes.push(WITHOUT_REFERENCE.into()),
    }
    matching.play_hangs(survey.as_deref(), &mut played)?;
    if !matching.unreached.is_empty() {
        played.overall.notes.push(format!(
            "in {}, the program was judged on another game than the reference played",
            list(&matching.unreached)
        ));
    }
    faults::charge_once(&mut played.games);
    Ok(played)
}
