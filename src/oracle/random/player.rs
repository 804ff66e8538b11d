//! One program, run again and again with chosen draws, within a budget.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::choices::DrawHints;
use super::fit::TokenPairing;
use crate::base::cache::Key;
use crate::base::rng::DEFAULT_SEED;
use crate::recording::draws::{self, Draw, Plan, Unforced};
use crate::recording::{Ending, Recording};
use crate::run::build::{Builder, Program};
use crate::run::{Run, RunSpec, ScriptedRun, Setup};
use crate::sandbox::Wiring;
use crate::search::{self, Budget, Choices, Search};
use crate::source::syntax::Effort;
use crate::suite::{Case, JudgeSpec};

/// A search may spend this many times what a search for a fix may.
const BUDGET_FACTOR: usize = 5;
/// Chosen draws can make a right program loop, so such a run gets a share of the time.
const TIME_DIVISOR: u64 = 8;
const LEAST_OUTPUT: usize = 16 << 10;

/// What the draws are before a search changes any.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum FirstDraws {
    Random,
    /// Those that give the last screen, where many games show their secret.
    Ending,
    /// The last of each range, with which one common shuffle moves nothing.
    Top,
    /// 0, 1, 2 and so on, with which another moves nothing.
    Counting,
    /// The same from the other end.
    Countdown,
    Zero,
}

/// A way of searching.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Strategy {
    pub start: FirstDraws,
    pub pairing: TokenPairing,
}

/// What is known of how to steer one program.
#[derive(Clone, Serialize, Deserialize)]
pub struct SteeringHints {
    pub draws: DrawHints,
    /// The start under which the cards were learnt. Under another, the cards have other names.
    pub dealt_from: Option<FirstDraws>,
    pub strategy: Strategy,
    /// How often every way of pairing has been tried on one target.
    pub comparisons: usize,
    /// The draw that put the first token right.
    pub first_mover: usize,
}

/// A program whose draws are chosen.
pub struct Steerer<'a> {
    pub builder: &'a Builder<'a>,
    pub part: &'a JudgeSpec,
    pub program: Arc<Program>,
    pub literals: Vec<String>,
    pub hints: SteeringHints,
    pub effort: Effort,
    /// For each case, the first draws under which it was stopped at a limit. `None` for its own.
    pub hangs: BTreeMap<String, Option<Vec<u32>>>,
    /// Some run came to its end with no more draws than are noted.
    has_short_games: bool,
    seed: u64,
    search: Search,
    /// One limit for all cases, since each other limit needs a fork server of its own.
    most_output: u64,
}

impl FirstDraws {
    pub fn is_for_shuffles(self) -> bool {
        !matches!(self, Self::Random | Self::Ending)
    }
}

impl Default for SteeringHints {
    fn default() -> Self {
        Self {
            draws: DrawHints::default(),
            dealt_from: None,
            strategy: Strategy {
                start: FirstDraws::Random,
                pairing: TokenPairing::Balanced,
            },
            comparisons: 0,
            first_mover: 0,
        }
    }
}

/// Whether a run came to its end, or to the end of a script that was made for other draws.
pub fn is_sound(recording: &Recording) -> bool {
    recording.has_ended_well() || recording.ending == Ending::WantsMoreInput
}

pub fn draws_of(recording: &Recording) -> &[Draw] {
    recording.drawn.as_ref().map_or(&[], |drawn| &drawn.draws)
}

pub fn choices_of(recording: &Recording) -> Vec<u32> {
    recording
        .drawn
        .as_ref()
        .map(draws::Drawn::choices)
        .unwrap_or_default()
}

impl<'a> Steerer<'a> {
    pub fn new(
        builder: &'a Builder<'a>,
        part: &'a JudgeSpec,
        program: Arc<Program>,
        literals: Vec<String>,
        effort: Effort,
        seed: u64,
    ) -> Self {
        let stored = part
            .cases
            .iter()
            .filter_map(|case| Some(case.expected.as_ref()?.recording.output().len()));
        let most_output = (8 * stored.max().unwrap_or(0) + LEAST_OUTPUT) as u64;
        Self {
            builder,
            part,
            program,
            literals,
            most_output,
            hints: SteeringHints::default(),
            effort,
            hangs: BTreeMap::new(),
            has_short_games: false,
            seed,
            search: Search::new(Budget::new(BUDGET_FACTOR * effort.budget, effort)),
        }
    }

    pub fn is_spent(&self) -> bool {
        self.search.budget.is_spent()
    }

    pub fn play(&mut self, case: &Case, plan: &Plan) -> Result<Recording> {
        let make = |case: &Case| {
            let mut setup = Setup::new(self.part, case, self.seed);
            setup.limits.output_bytes = setup.limits.output_bytes.min(self.most_output);
            setup.limits.cpu_ms = setup.limits.cpu_ms.div_ceil(TIME_DIVISOR);
            self.make(&ScriptedRun::of(setup)).map(Arc::new)
        };
        let run = self
            .search
            .run(Key::of(&()), Choices::of(case).drawing(plan), make)?;
        let mut recording = run.recording.clone();
        let is_long = (recording.drawn.as_ref()).is_some_and(|drawn| drawn.is_cut_short);
        if recording.ending.limit().is_none() {
            self.has_short_games |= !is_long;
        } else {
            // A simulation is slow for having its draws noted, which is no fault of its own.
            if !is_long || self.has_short_games {
                self.note_hang(case, Some(choices_of(&recording)));
            }
            // Varying the draws of a hang would spend the budget on more hangs.
            recording.drawn = Some(draws::Drawn::default());
        }
        Ok(recording)
    }

    /// A run on another program's draws. Most students draw just as the reference does, or from a range
    /// where it draws a fraction, and then one run settles a game.
    pub fn echo(&mut self, case: &Case, theirs: &[Draw]) -> Result<Recording> {
        let plain = Vec::from_iter(theirs.iter().map(|draw| draw.choice));
        let first = self.play(case, &Plan::of(plain.clone()))?;
        let own = draws_of(&first);
        let kinds = own.iter().chain(own.last().into_iter().cycle());
        let scaled = Vec::from_iter(
            theirs
                .iter()
                .zip(kinds)
                .map(|(draw, &own)| draw.scaled_to(own)),
        );
        if own.is_empty() || scaled == plain {
            return Ok(first);
        }
        self.play(case, &Plan::of(scaled))
    }

    fn make(&self, run: &ScriptedRun) -> Result<Run> {
        self.builder.runs_made.fetch_add(1, Ordering::Relaxed);
        run.run(self.builder, &self.program)
    }

    pub fn note_hang(&mut self, case: &Case, draws: Option<Vec<u32>>) {
        self.hangs.entry(case.name.clone()).or_insert(draws);
    }

    /// Whether a run that was stopped is also stopped with all of the case's time. Unless the case is
    /// read to its end, it is typed, so that a program which only wants more input can ask for it.
    pub fn hangs_in_full(&self, case: &Case, reads_to_end: bool) -> Result<bool> {
        let case = Case {
            end_of_input: case.end_of_input && reads_to_end,
            ..case.clone()
        };
        let mut run = ScriptedRun::of(Setup::new(self.part, &case, self.seed));
        if !reads_to_end {
            run.conditions.wiring = Wiring::Terminal;
        }
        Ok(self.make(&run)?.recording.ending.limit().is_some())
    }

    /// A run that nothing steers, with the case's own limits.
    pub fn play_in_full(&self, case: &Case, seed: u32) -> Result<Recording> {
        let case = Choices::of(case).drawing(&Plan::seeded(seed)).as_case();
        Ok(self
            .make(&ScriptedRun::of(Setup::new(self.part, &case, self.seed)))?
            .recording)
    }

    /// What the program draws by itself, as when its outputs were stored.
    pub fn own_draws(&self, case: &Case) -> Result<Vec<u32>> {
        let plan = Plan {
            unforced: Unforced::Own,
            ..Plan::default()
        };
        let case = Choices::of(case).drawing(&plan).as_case();
        let run = self.make(&ScriptedRun::of(Setup::new(self.part, &case, DEFAULT_SEED)))?;
        Ok(choices_of(&run.recording))
    }

    /// Does something that may well lead nowhere, with no more than so many of the runs that are left.
    pub fn within<T>(&mut self, runs: usize, work: impl FnOnce(&mut Self) -> T) -> T {
        let reserve = self.search.budget.set_aside_all_but(runs);
        let result = work(self);
        self.search.budget.restore(reserve);
        result
    }

    /// How many runs are left of the budget.
    pub fn runs_left(&self) -> usize {
        self.search.budget.left()
    }

    /// Whether a run met the end of its input. What a program does there is its own affair.
    pub fn has_met_end(&mut self, case: &Case, recording: &Recording) -> Result<bool> {
        let plan = Plan::of(choices_of(recording));
        search::has_run_out(self.part, case, recording, |longer| {
            self.play(longer, &plan)
        })
    }
}
