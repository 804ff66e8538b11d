//! What a matching holds while it is played.

use std::collections::BTreeSet;

use crate::findings::Finding;
use crate::oracle;
use crate::oracle::random::comparison::{GameComparison, RunPair};
use crate::oracle::random::faults::SearchedSide;
use crate::oracle::random::player::Steerer;
use crate::oracle::random::reading::Vocabulary;
use crate::recording::Recording;
use crate::run::Runner;
use crate::search::End;
use crate::suite::JudgeSpec;
use crate::suite::expected::Expected;

/// How one side's search for the other's output came out.
pub type Reach<'a> = End<RunPair<'a>, Miss<'a>>;

/// The nearest that a search came, and what is wrong with that.
pub struct Miss<'a> {
    pub pair: RunPair<'a>,
    pub objection: Finding,
    /// That of the draw which would have had to give more.
    pub line: Option<usize>,
}

impl<'a> Miss<'a> {
    pub fn new(pair: RunPair<'a>, objection: Finding, line: Option<usize>) -> Self {
        Self {
            pair,
            objection,
            line,
        }
    }
}

/// A student's program and the reference, with what is known of them so far.
pub struct Matching<'a> {
    pub runner: &'a Runner<'a>,
    pub student: Steerer<'a>,
    pub reference: Option<Steerer<'a>>,
    pub vocabulary: Vocabulary,
    pub comparison: GameComparison<'a>,
    /// For each side, whether its search has been tried on its own outputs, and found them.
    pub is_trusted: [Option<bool>; 2],
    /// A fault is known, so that a further failure needs no long search.
    pub has_fault: bool,
    /// Under its own draws, the student played every stored game.
    pub draws_alike: bool,
    /// On the reference's draws, the student shows the same but for a few values.
    pub shares_draws: bool,
    /// The cases with a game that the search did not find, though nothing is known against the program.
    pub unreached: BTreeSet<String>,
    pub seed: u32,
}

impl<'a> Matching<'a> {
    pub fn part(&self) -> &'a JudgeSpec {
        self.comparison.part
    }

    pub fn player(&mut self, side: SearchedSide) -> &mut Steerer<'a> {
        match (side, &mut self.reference) {
            (SearchedSide::Reference, Some(reference)) => reference,
            _ => &mut self.student,
        }
    }

    pub fn next_seed(&mut self) -> u32 {
        self.seed += 1;
        self.seed
    }

    pub fn expectation(&self, recording: Recording) -> Expected {
        let literals = self
            .reference
            .as_ref()
            .map_or(&[][..], |reference| &reference.literals);
        oracle::expectation(literals, recording, self.part().output_code_page)
    }
}
