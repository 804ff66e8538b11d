//! The two questions: can the student do what the reference did, and the reference what the student did?
//!
//! A search that fails proves nothing by itself. It counts only if the same search finds the
//! program's own outputs again; otherwise the case is unsure.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::comparison::{Comparison, Pair};
use super::fit::{PAIRINGS, Pairing};
use super::player::{Player, Skill, Start, Strategy, choices_of, is_sound};
use super::reading::Vocabulary;
use super::search::{Nearest, Target};
use super::survey::{self, Sample};
use super::verdicts::{Game, Played, Standing};
use crate::cache::Key;
use crate::compare::numbers;
use crate::draws::Plan;
use crate::files::{Files, base_name};
use crate::judgement::{Cost, Doubt, Finding, Question};
use crate::oracle::{self, Oracle, StoredOutputs};
use crate::recording::{Place, Recording};
use crate::run::{Runner, Setup};
use crate::suite::expected::Expected;
use crate::suite::{Case, JudgeSpec};
use crate::syntax::Effort;
use crate::text::quoted;

const WRONG_DRAWS_PERCENT: u32 = 25;
const NO_DRAWS_PERCENT: u32 = 50;
const UNSEEDED_PERCENT: u32 = 10;
/// How many of its own outputs a search must find again to be trusted.
const PROOFS: u32 = 2;
/// For a language that retake has no grammar of, whose draws it cannot choose either.
const LEAST_EFFORT: Effort = Effort {
    budget: 20,
    build: 1,
    steps_per_run: 1,
};
const WITHOUT_REFERENCE: &str = "this suite has no reference, so it checks that the program can play the stored games, \
    but not that it can play every rare one, nor that it draws nothing beyond them";

/// What is learnt of the reference once, for every student.
#[derive(Serialize, Deserialize)]
struct Survey {
    /// Runs that show what the stored ones do not.
    targets: Vec<Sample>,
    /// The cases on which it does not always end well.
    fragile: BTreeSet<String>,
    varies: bool,
    is_unseeded: bool,
    reads_to_end: bool,
    /// The range of its one draw, if it makes just one.
    lone_range: Option<u32>,
    skill: Skill,
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Student,
    Reference,
}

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
    /// The first fault in the draws. Any other costs no more.
    fault_in_draws: Option<Finding>,
    seed: u32,
}

fn effort_of(runner_language: Option<crate::syntax::Grammar>) -> Effort {
    runner_language.map_or(LEAST_EFFORT, |grammar| grammar.idiom.effort)
}

/// How many further games are played, each way.
fn extra_games(effort: Effort) -> usize {
    (effort.budget / 60).clamp(3, 8)
}

fn lone_range(samples: &[Sample]) -> Option<u32> {
    let range = |sample: &Sample| match sample.recording.drawn.as_ref()?.draws[..] {
        [only] => only.range(),
        _ => None,
    };
    let first = range(samples.first()?)?;
    samples
        .iter()
        .all(|sample| range(sample) == Some(first))
        .then_some(first)
}

fn varies(samples: &[Sample]) -> bool {
    let differs = |one: &Sample, other: &Sample| {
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

fn has_habit(samples: &[Sample], habit: impl Fn(&crate::draws::Drawn) -> bool) -> bool {
    samples
        .iter()
        .filter_map(|sample| sample.recording.drawn.as_ref())
        .any(habit)
}

/// The visible cases come first, so that a fault is shown on one of those where it can be.
fn in_turn(part: &JudgeSpec) -> Vec<&Case> {
    let mut cases: Vec<_> = part.cases.iter().collect();
    cases.sort_by_key(|case| case.hidden);
    cases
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
        fault_in_draws: None,
        seed: 0,
    };
    contest.play_stored(&mut played, seed)?;
    match survey {
        Some(survey) => contest.play_further(&survey, &mut played)?,
        None => played.notes.push(WITHOUT_REFERENCE.into()),
    }
    Ok(played)
}

fn reference_of<'a>(
    runner: &'a Runner,
    part: &'a JudgeSpec,
    files: &Files,
    key: Key,
    seed: u64,
) -> Result<(Player<'a>, Arc<Survey>)> {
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
        Player::new(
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
            .get_or_make(survey_key, || Survey::of(fresh()))
    })?;
    let mut player = fresh();
    player.skill = survey.skill.clone();
    Ok((player, survey))
}

impl Survey {
    fn of(mut reference: Player) -> Result<Self> {
        let (part, cases) = (reference.part, in_turn(reference.part));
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
        let sound: Vec<_> = samples
            .iter()
            .filter(|sample| is_sound(&sample.recording))
            .cloned()
            .collect();
        let (mut targets, vocabulary) = (
            Vec::new(),
            Vocabulary::new(&reference.literals, &reference.literals, part.code_page),
        );
        for sample in survey::most_telling(
            &sound,
            &stored,
            extra_games(Effort {
                budget: usize::MAX,
                ..reference.effort
            }),
        ) {
            let case = case_of(part, &sample)?;
            let is_whole = sample
                .recording
                .drawn
                .as_ref()
                .is_some_and(|drawn| !drawn.is_cut_short);
            if is_whole && (reads_to_end || !reference.has_met_end(case, &sample.recording)?) {
                if targets.len() < 2 {
                    Target::new(case, &vocabulary, &sample.recording)
                        .approach(&mut reference, 1)?;
                }
                targets.push(sample);
            }
        }
        Ok(Self {
            targets,
            fragile: samples
                .iter()
                .filter(|sample| !is_sound(&sample.recording))
                .map(|sample| sample.case.clone())
                .collect(),
            varies: varies(&samples),
            is_unseeded: has_habit(&samples, |drawn| drawn.is_unseeded),
            reads_to_end,
            lone_range: lone_range(&samples),
            skill: reference.skill,
        })
    }
}

fn case_of<'a>(part: &'a JudgeSpec, sample: &Sample) -> Result<&'a Case> {
    part.case(&sample.case).context("a run is of no case")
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

    /// Can the student play each stored game? Their own draws are tried first, since those may be the reference's.
    fn play_stored(&mut self, played: &mut Played, seed: u64) -> Result<()> {
        let (part, mut pairs, mut has_hung) = (self.part(), Vec::new(), false);
        for case in &part.cases {
            let expected = case
                .expected
                .clone()
                .with_context(|| format!("case {} has no expected output", case.name))?;
            let mut actual = Recording {
                ending: crate::recording::Ending::Stuck,
                ..Recording::of_output(Vec::new())
            };
            if !has_hung {
                actual = StoredOutputs
                    .run(self.runner, Setup::new(part, case, seed))?
                    .recording
                    .clone();
                has_hung = actual.ending.limit().is_some();
            }
            pairs.push(Pair {
                case,
                expected,
                actual,
            });
        }
        let natural = self.comparison.objections(&Vec::from_iter(&pairs))?;
        if natural.iter().any(Option::is_some) {
            // One case alone can pass on too little evidence, so each is searched that is not the very same.
            for pair in pairs
                .iter_mut()
                .filter(|pair| pair.actual.steps != pair.expected.recording.steps)
            {
                let seed = self.next_seed();
                let nearest = Target::new(pair.case, &self.vocabulary, &pair.expected.recording)
                    .approach(&mut self.student, seed)?;
                if is_sound(&nearest.recording) || !pair.actual.has_ended_well() {
                    pair.actual = nearest.recording;
                }
            }
        }
        let objections = self.comparison.objections(&Vec::from_iter(&pairs))?;
        self.comparison.agreed = pairs
            .iter()
            .zip(&objections)
            .filter(|(_, objection)| objection.is_none())
            .map(|(pair, _)| pair.clone())
            .collect();
        for ((pair, objection), game) in pairs.into_iter().zip(objections).zip(&mut played.games) {
            let answer = match objection {
                None => Answer::Reached(pair),
                Some(objection) => self.insist(Side::Student, pair, objection)?,
            };
            *game = Game {
                expected: None,
                ..self.game_of(Side::Student, answer)?
            };
        }
        Ok(())
    }

    /// The reference's rarer games, and then the student's own. The first that fails stands for its case.
    fn play_further(&mut self, survey: &Survey, played: &mut Played) -> Result<()> {
        let (part, most) = (self.part(), extra_games(self.student.effort));
        let runs = self.student.effort.budget / 12;
        let mut samples = survey::explore(&mut self.student, &in_turn(part), runs)?;
        self.note_habits(survey, &samples, played);
        let is_unsure = played
            .games
            .iter()
            .any(|game| matches!(game.standing, Standing::Unsure(_)));
        if self.has_fault || is_unsure || has_habit(&samples, |drawn| drawn.is_cut_short) {
            return Ok(());
        }
        samples.retain(|sample| {
            is_sound(&sample.recording)
                || !(survey.fragile.contains(&sample.case)
                    || sample.recording.ending.limit().is_some())
        });
        let known: Vec<_> = self
            .comparison
            .agreed
            .iter()
            .map(|pair| &pair.actual)
            .collect();
        let most_of_own = most.min(
            self.reference
                .as_ref()
                .map_or(0, |reference| extra_games(reference.effort)),
        );
        let own = survey::most_telling(&samples, &known, most_of_own);
        let theirs = survey
            .targets
            .iter()
            .take(most)
            .map(|sample| (Side::Student, sample));
        for (side, sample) in theirs.chain(own.iter().map(|sample| (Side::Reference, sample))) {
            let case = case_of(part, sample)?;
            if side == Side::Reference
                && !survey.reads_to_end
                && self.student.has_met_end(case, &sample.recording)?
            {
                continue;
            }
            let answer = self.seek(side, case, &sample.recording)?;
            let is_reached = matches!(answer, Answer::Reached(_));
            let game = self.game_of(side, answer)?;
            if let Some(index) = part
                .cases
                .iter()
                .position(|other| other.name == case.name)
                .filter(|_| !is_reached)
            {
                played.games[index] = game;
                return Ok(());
            }
        }
        if let (Some(ours), Some(theirs)) = (lone_range(&samples), survey.lone_range)
            && ours.abs_diff(theirs) == 1
        {
            played.doubts.push(Doubt::Draws(format!(
                "the program draws one of {ours} values and the reference one of {theirs}, but no case shows a difference; add cases that reach both ends of the range"
            )));
        }
        Ok(())
    }

    fn note_habits(&self, survey: &Survey, samples: &[Sample], played: &mut Played) {
        if !survey.is_unseeded && has_habit(samples, |drawn| drawn.is_unseeded) && varies(samples) {
            let finding = Finding::new(
                &self.part().template.criterion,
                "draws-unseeded",
                Cost::Percent(UNSEEDED_PERCENT),
                "every run draws the same numbers",
            );
            played.findings.push(
                finding.saying(
                    "the program draws before it calls srand, so every run is the same game",
                ),
            );
        }
        if has_habit(samples, |drawn| drawn.is_reseeded) {
            played.doubts.push(Doubt::Draws("srand is called again between draws; within one second of the clock, that repeats the same numbers".into()));
        }
    }

    fn pair_of(
        &self,
        side: Side,
        case: &'a Case,
        target: &Recording,
        nearest: Recording,
    ) -> Pair<'a> {
        let (expected, actual) = if side == Side::Student {
            (target.clone(), nearest)
        } else {
            (nearest, target.clone())
        };
        Pair {
            case,
            expected: self.expectation(expected),
            actual,
        }
    }

    /// The pair with another run of the side that searches.
    fn with_nearest(&self, side: Side, pair: &Pair<'a>, nearest: Recording) -> Pair<'a> {
        match side {
            Side::Student => Pair {
                actual: nearest,
                ..pair.clone()
            },
            Side::Reference => Pair {
                expected: self.expectation(nearest),
                ..pair.clone()
            },
        }
    }

    fn descend(
        &mut self,
        side: Side,
        case: &Case,
        target: &Recording,
        how: Option<(Strategy, Option<usize>)>,
    ) -> Result<Nearest> {
        let seed = self.next_seed();
        let target = Target::new(case, &self.vocabulary, target);
        let player = match (side, &mut self.reference) {
            (Side::Reference, Some(reference)) => reference,
            _ => &mut self.student,
        };
        match how {
            Some((strategy, step)) => target.descend(player, strategy, seed, step),
            None => target.approach(player, seed),
        }
    }

    /// Can one side do what the other did?
    fn seek(&mut self, side: Side, case: &'a Case, target: &Recording) -> Result<Answer<'a>> {
        let nearest = self.descend(side, case, target, None)?;
        let pair = self.pair_of(side, case, target, nearest.recording);
        match self.comparison.objection(&pair)? {
            None => Ok(Answer::Reached(pair)),
            Some(objection) => self.insist(side, pair, objection),
        }
    }

    /// Goes on where a quick search has failed.
    fn insist(
        &mut self,
        side: Side,
        mut pair: Pair<'a>,
        mut objection: Finding,
    ) -> Result<Answer<'a>> {
        let (case, target) = (
            pair.case,
            if side == Side::Student {
                pair.expected.recording.clone()
            } else {
                pair.actual.clone()
            },
        );
        let own = if side == Side::Student {
            &pair.actual
        } else {
            &pair.expected.recording
        };
        let (draws_nothing, is_cut_short) = (
            choices_of(own).is_empty(),
            own.drawn.as_ref().is_some_and(|drawn| drawn.is_cut_short),
        );
        if side == Side::Student && draws_nothing && (!is_sound(own) || self.is_repeatable(case)?) {
            let is_slow = own.drawn.is_none()
                && own.has_ended_well()
                && !is_sound(&self.student.play(case, &Plan::default())?);
            return Ok(if is_slow {
                Answer::Unknown(pair, objection)
            } else {
                Answer::Impossible(pair, objection, None)
            });
        }
        if draws_nothing || is_cut_short {
            return Ok(Answer::Unknown(pair, objection));
        }
        if self.has_fault {
            let nearest = self.descend(side, case, &target, None)?;
            let other = self.with_nearest(side, &pair, nearest.recording);
            return Ok(match self.comparison.objection(&other)? {
                None => Answer::Reached(other),
                Some(_) if self.player(side).is_spent() => {
                    Answer::Impossible(pair, objection, None)
                }
                Some(objection) => Answer::Impossible(other, objection, nearest.line),
            });
        }
        let (mut distance, mut line, mut is_open) = (usize::MAX, None, false);
        let mut queue = vec![self.player(side).skill.strategy];
        let mut tried = Vec::new();
        while let Some(strategy) = queue.pop().filter(|_| !self.player(side).is_spent()) {
            // One long search from each start is enough.
            let is_new_start = tried
                .iter()
                .all(|known: &Strategy| known.start != strategy.start);
            let from = is_new_start.then(|| {
                if tried.is_empty() {
                    objection.step.unwrap_or(0)
                } else {
                    0
                }
            });
            tried.push(strategy);
            let nearest = self.descend(side, case, &target, Some((strategy, from)))?;
            is_open |= nearest.was_blind || nearest.was_partial;
            let other = self.with_nearest(side, &pair, nearest.recording);
            let Some(new_objection) = self.comparison.objection(&other)? else {
                return Ok(Answer::Reached(other));
            };
            if nearest.distance < distance {
                (distance, line, pair, objection) =
                    (nearest.distance, nearest.line, other, new_objection);
            }
            if tried.len() == 1 {
                self.calibrate(side, case)?;
                let proven = self.player(side).skill.strategy;
                queue = PAIRINGS
                    .map(|pairing| Strategy { pairing, ..proven })
                    .into_iter()
                    .filter(|&it| it != proven && it != strategy)
                    .collect();
                queue.truncate(usize::from(nearest.stubborn > 0) * PAIRINGS.len());
                queue.push(proven);
            }
        }
        let is_sure = self.is_trusted[side as usize] != Some(false)
            && !is_open
            && !self.player(side).is_spent();
        Ok(if is_sure {
            Answer::Impossible(pair, objection, line)
        } else {
            Answer::Unknown(pair, objection)
        })
    }

    /// Whether the student's program gives the same under another seed and clock.
    fn is_repeatable(&self, case: &Case) -> Result<bool> {
        let mut consoles = BTreeSet::new();
        for seed in 1..=4 {
            consoles.insert(
                StoredOutputs
                    .run(self.runner, Setup::new(self.part(), case, seed))?
                    .recording
                    .console(),
            );
        }
        Ok(consoles.len() == 1)
    }

    /// Looks for a strategy that finds a side's own outputs again.
    fn calibrate(&mut self, side: Side, case: &Case) -> Result<()> {
        if self.is_trusted[side as usize].is_some() {
            return Ok(());
        }
        let player = self.player(side);
        let (vocabulary, own) = (
            Vocabulary::new(&player.literals, &player.literals, player.part.code_page),
            player.skill.strategy,
        );
        let mut targets = Vec::new();
        for proof in 0..PROOFS {
            let recording = player.play(
                case,
                &Plan {
                    seed: 500 + proof,
                    ..Plan::default()
                },
            )?;
            targets.push(Target::new(case, &vocabulary, &recording));
        }
        let starts = [Start::Random, Start::Top, Start::Counting, Start::Zero];
        let others = starts.into_iter().flat_map(|start| {
            [own.pairing, Pairing::Loose, Pairing::Prefix]
                .map(|pairing| Strategy { start, pairing })
        });
        let mut others: Vec<_> = others.collect();
        others.sort_by_key(|strategy| strategy.pairing != own.pairing);
        let (mut tried, mut is_trusted) = (Vec::new(), false);
        for strategy in [own].into_iter().chain(others) {
            if is_trusted || player.is_spent() || tried.contains(&strategy) {
                continue;
            }
            tried.push(strategy);
            (player.skill.strategy, is_trusted) = (strategy, true);
            for (seed, target) in (600..).zip(&targets) {
                is_trusted =
                    is_trusted && target.descend(player, strategy, seed, Some(0))?.distance == 0;
            }
        }
        if !is_trusted {
            player.skill.strategy = own;
        }
        self.is_trusted[side as usize] = Some(is_trusted);
        Ok(())
    }

    /// Where one side cannot do what the other did, the other tries what it did instead. If that is
    /// possible, the logic agrees, and only the draws differ.
    fn game_of(&mut self, side: Side, answer: Answer<'a>) -> Result<Game> {
        let (pair, standing) = match answer {
            Answer::Reached(pair) => {
                self.comparison.agreed.extend(
                    Some(pair.clone())
                        .filter(|_| self.comparison.agreed.len() < 2 * self.part().cases.len()),
                );
                (pair, Standing::Compared)
            }
            Answer::Unknown(pair, objection) => {
                let standing = self.unsure(side, &pair, objection);
                (pair, standing)
            }
            Answer::Impossible(pair, objection, line) => {
                let (other, instead) = if side == Side::Student {
                    (Side::Reference, &pair.actual)
                } else {
                    (Side::Student, &pair.expected.recording)
                };
                let can_ask = self.reference.is_some() && is_sound(&pair.actual);
                self.has_fault = true;
                let is_of_draws =
                    can_ask && matches!(self.seek(other, pair.case, instead)?, Answer::Reached(_));
                let standing = match (is_of_draws, is_sound(&pair.actual)) {
                    (true, _) => {
                        Standing::Failed(self.fault_of_draws(side, &pair, objection, line))
                    }
                    (false, true) => Standing::Failed(self.comparison.plainly(&pair, objection)),
                    (false, false) => Standing::Compared,
                };
                (pair, standing)
            }
        };
        Ok(Game {
            draws: pair.actual.drawn.as_ref().map(|drawn| drawn.choices()),
            expected: Some(pair.expected),
            standing,
        })
    }

    fn unsure(&self, side: Side, pair: &Pair, objection: Finding) -> Standing {
        let (expected, actual) = objection.difference.clone().unwrap_or_default();
        let (name, line) = (
            &pair.case.name,
            if side == Side::Student {
                expected
            } else {
                actual
            },
        );
        let what = if line.is_empty() {
            "the same game".into()
        } else {
            quoted(line.trim())
        };
        let text = match side {
            Side::Student => format!(
                "Can this program come to {what} in case {name}, as the reference can? The search of its draws did not settle it."
            ),
            Side::Reference => format!(
                "Is it right that this program can come to {what} in case {name}? The search of the reference's draws did not settle it."
            ),
        };
        let code = self
            .runner
            .sources()
            .files
            .values()
            .map(|bytes| String::from_utf8_lossy(bytes));
        let question = Question::new("draws", &code.collect::<String>(), text);
        match self.part().answers.get(&question.id) {
            Some(true) => Standing::Excused,
            Some(false) => Standing::Failed(objection),
            None => Standing::Unsure(question),
        }
    }

    fn fault_of_draws(
        &mut self,
        side: Side,
        pair: &Pair,
        objection: Finding,
        line: Option<usize>,
    ) -> Finding {
        let (expected, actual) = objection.difference.clone().unwrap_or_default();
        let shown = |line: &str, otherwise: &str| {
            if line.trim().is_empty() {
                otherwise.to_string()
            } else {
                quoted(line.trim())
            }
        };
        let (wanted, given) = (shown(&expected, "this game"), shown(&actual, "this game"));
        let draws = pair
            .actual
            .drawn
            .as_ref()
            .map_or(&[][..], |drawn| &drawn.draws);
        let (name, percent, summary, message) = match side {
            Side::Student if draws.is_empty() => (
                "draws-nothing",
                NO_DRAWS_PERCENT,
                "nothing is left to chance",
                format!("the program draws no random number, so it never comes to {wanted}"),
            ),
            Side::Student => (
                "draws-too-little",
                WRONG_DRAWS_PERCENT,
                "a result that should be possible never comes",
                format!(
                    "whatever the program draws, it never comes to {wanted}; the nearest is {given}"
                ),
            ),
            Side::Reference if has_new_repeat(&expected, &actual) => (
                "draws-repeat",
                WRONG_DRAWS_PERCENT,
                "the same value can be drawn twice",
                format!("the program can come to {given}, which has a value twice"),
            ),
            Side::Reference => (
                "draws-too-much",
                WRONG_DRAWS_PERCENT,
                "a result can come that should be impossible",
                format!("the program can come to {given}, which a right one never does"),
            ),
        };
        let lines: BTreeSet<_> = draws.iter().map(|draw| draw.line()).collect();
        let line = line.filter(|_| side == Side::Student).or(lines
            .first()
            .copied()
            .flatten()
            .filter(|_| lines.len() == 1));
        let sources = self.runner.sources();
        let place = line.filter(|_| sources.files.len() == 1).map(|line| Place {
            file: base_name(sources.main_path()).into(),
            line,
        });
        let finding = Finding {
            fault: name.into(),
            cost: Cost::Percent(percent),
            summary: summary.into(),
            message,
            place,
            ..objection
        };
        let first = self.fault_in_draws.get_or_insert_with(|| finding.clone());
        Finding {
            criterion: first.criterion.clone(),
            fault: first.fault.clone(),
            cost: first.cost,
            summary: first.summary.clone(),
            ..finding
        }
    }
}

/// Whether a line's values are all ones that the other line could have, but for one that comes twice.
fn has_new_repeat(expected: &str, actual: &str) -> bool {
    let wanted: BTreeSet<_> = numbers(expected).collect();
    let given: Vec<_> = numbers(actual).collect();
    BTreeSet::from_iter(&given).len() < given.len().min(wanted.len())
        && given.iter().all(|number| wanted.contains(number))
}
