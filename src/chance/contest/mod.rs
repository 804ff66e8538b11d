//! The two questions: can the student do what the reference did, and the reference what the student did?
//!
//! A search that fails proves nothing by itself. It counts only if the same search finds the
//! program's own outputs again; otherwise the case is unsure.

mod answers;
mod games;
mod standing;

use anyhow::Result;

use super::comparison::{Comparison, Pair};
use super::faults::{self, Side};
use super::player::Player;
use super::reading::Vocabulary;
use super::reference::{effort_of, reference_of};
use super::verdicts::{Game, Played};
use crate::cache::Key;
use crate::judgement::Finding;
use crate::oracle;
use crate::recording::Recording;
use crate::run::Runner;
use crate::suite::JudgeSpec;
use crate::suite::expected::Expected;

const WITHOUT_REFERENCE: &str = "this suite has no reference, so it checks that the program can play the stored games, \
    but not that it can play every rare one, nor that it draws nothing beyond them";

/// How one side's search for the other's output came out.
enum Answer<'a> {
    Reached(Pair<'a>),
    /// With the line of the draw that would have had to give more.
    Impossible(Pair<'a>, Finding, Option<usize>),
    Unknown(Pair<'a>, Finding),
}

struct Contest<'a> {
    runner: &'a Runner<'a>,
    student: Player<'a>,
    reference: Option<Player<'a>>,
    vocabulary: Vocabulary,
    comparison: Comparison<'a>,
    /// For each side, whether its search has been tried on its own outputs, and found them.
    is_trusted: [Option<bool>; 2],
    /// A fault is known, so that a further failure needs no long search.
    has_fault: bool,
    seed: u32,
}

/// Finds the run that stands for each case.
pub fn play(runner: &Runner, part: &JudgeSpec, part_key: Key, seed: u64) -> Result<Played> {
    let builder = runner.builder;
    let mut played = Played {
        games: vec![Game::NATURAL; part.cases.len()],
        ..Played::default()
    };
    let (reference, survey) = match part.chance.as_ref().filter(|files| !files.is_empty()) {
        Some(files) => reference_of(runner, part, files, Key::of(&(part_key, seed)), seed)
            .map(|(player, survey)| (Some(player), Some(survey)))?,
        None => (None, None),
    };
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
    let effort = effort_of(builder.language_of(runner.sources()).grammar());
    let mut contest = Contest {
        runner,
        student: Player::new(
            builder,
            part,
            runner.program()?,
            literals.clone(),
            effort,
            seed,
        ),
        reference,
        vocabulary: Vocabulary::new(&literals, &theirs, part.code_page),
        comparison: Comparison {
            part,
            literals,
            agreed: Vec::new(),
        },
        is_trusted: [None; 2],
        has_fault: false,
        seed: 0,
    };
    contest.play_stored(&mut played, seed)?;
    match survey {
        Some(survey) => contest.play_further(&survey, &mut played)?,
        None => played.notes.push(WITHOUT_REFERENCE.into()),
    }
    faults::charge_once(&mut played.games);
    Ok(played)
}

impl<'a> Contest<'a> {
    fn part(&self) -> &'a JudgeSpec {
        self.comparison.part
    }

    fn player(&mut self, side: Side) -> &mut Player<'a> {
        match (side, &mut self.reference) {
            (Side::Reference, Some(reference)) => reference,
            _ => &mut self.student,
        }
    }

    fn next_seed(&mut self) -> u32 {
        self.seed += 1;
        self.seed
    }

    fn expectation(&self, recording: Recording) -> Expected {
        let literals = self
            .reference
            .as_ref()
            .map_or(&[][..], |reference| &reference.literals);
        oracle::expectation(literals, recording, self.part().code_page)
    }
}
