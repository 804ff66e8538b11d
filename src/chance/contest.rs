//! The two questions: can the student do what the reference did, and the reference what the student did?
//!
//! A search that fails proves nothing by itself. It counts only if the same search finds the
//! program's own outputs again; otherwise the case is unsure.

use std::collections::BTreeSet;

use anyhow::{Context, Result};

use super::comparison::{Comparison, Pair};
use super::crowd::{self, Likeness};
use super::faults::{self, Side};
use super::fit::{PAIRINGS, Pairing};
use super::player::{Player, Start, Strategy, choices_of, is_sound};
use super::reading::Vocabulary;
use super::reference::{
    Survey, case_of, effort_of, extra_games, has_habit, in_turn, lone_range, reference_of, varies,
};
use super::search::Nearest;
use super::survey::{self, Sample};
use super::target::Target;
use super::trust;
use super::verdicts::{Game, Played, Standing};
use crate::cache::Key;
use crate::draws::Plan;
use crate::judgement::{Cost, Doubt, Finding, Question};
use crate::oracle::{self, Oracle, StoredOutputs};
use crate::recording::Recording;
use crate::run::{Runner, Setup};
use crate::suite::expected::Expected;
use crate::suite::{Case, JudgeSpec};
use crate::text::quoted;

const UNSEEDED_PERCENT: u32 = 10;
const VARIATIONS_IN_BUDGET: usize = 3;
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
            trust::prepare(&mut self.student, &part.cases[0])?;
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
        if self.has_fault
            || is_unsure
            || samples
                .iter()
                .any(|sample| crowd::is_simulation(&sample.recording))
        {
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
            // A game that could not be searched to its end is better not begun.
            if self.player(side).runs_left() < 2 * self.player(side).effort.budget {
                continue;
            }
            if side == Side::Reference
                && !survey.reads_to_end
                && self.student.has_met_end(case, &sample.recording)?
            {
                continue;
            }
            let answer = self.seek(side, case, &sample.recording)?;
            if !self.is_kept_up(side, case, answer, played)? {
                return Ok(());
            }
        }
        self.play_variations(survey, played)?;
        if let (Some(ours), Some(theirs)) = (lone_range(&samples), survey.lone_range)
            && ours.abs_diff(theirs) == 1
        {
            played.doubts.push(Doubt::Draws(format!(
                "the program draws one of {ours} values and the reference one of {theirs}, but no case shows a difference; add cases that reach both ends of the range"
            )));
        }
        Ok(())
    }

    /// Says whether the game was reached. If not, it stands for its case.
    fn is_kept_up(
        &mut self,
        side: Side,
        case: &Case,
        answer: Answer<'a>,
        played: &mut Played,
    ) -> Result<bool> {
        let is_reached = matches!(answer, Answer::Reached(_));
        let game = self.game_of(side, answer)?;
        if !is_reached
            && let Some(index) = self
                .part()
                .cases
                .iter()
                .position(|other| other.name == case.name)
        {
            played.games[index] = game;
        }
        Ok(is_reached)
    }

    /// As many of the reference's short games as a small budget allows. Only a sure failure counts.
    fn play_variations(&mut self, survey: &Survey, played: &mut Played) -> Result<()> {
        let floor = self
            .student
            .runs_left()
            .saturating_sub(self.student.effort.budget / VARIATIONS_IN_BUDGET);
        let (mut draws_alike, mut doubtful) = (true, Vec::new());
        for sample in &survey.variations {
            if self.student.runs_left() <= floor {
                break;
            }
            let case = case_of(self.part(), sample)?;
            let target = Target::new(case, &self.vocabulary, &sample.recording);
            // Many students draw just as the reference does, and then no search is needed.
            if draws_alike
                && target.is_shown_by(
                    &self
                        .student
                        .play(case, &Plan::of(choices_of(&sample.recording)))?,
                )
            {
                continue;
            }
            draws_alike = false;
            let nearest = self.descend(Side::Student, case, &sample.recording, None)?;
            if nearest.distance > 0 {
                doubtful.push(self.pair_of(
                    Side::Student,
                    case,
                    &sample.recording,
                    nearest.recording,
                ));
            }
        }
        let objections = self.comparison.objections(&Vec::from_iter(&doubtful))?;
        for (pair, objection) in doubtful
            .into_iter()
            .zip(objections)
            .filter_map(|(pair, objection)| Some((pair, objection?)))
            .take(2)
        {
            let (case, answer) = (pair.case, self.insist(Side::Student, pair, objection)?);
            if matches!(answer, Answer::Impossible(..)) {
                self.is_kept_up(Side::Student, case, answer, played)?;
                break;
            }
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

    fn aim<'t>(
        &'t mut self,
        side: Side,
        case: &'t Case,
        target: &Recording,
    ) -> (Target<'t>, &'t mut Player<'a>) {
        let player = match (side, &mut self.reference) {
            (Side::Reference, Some(reference)) => reference,
            _ => &mut self.student,
        };
        (Target::new(case, &self.vocabulary, target), player)
    }

    fn descend(
        &mut self,
        side: Side,
        case: &Case,
        target: &Recording,
        how: Option<(Strategy, Option<usize>)>,
    ) -> Result<Nearest> {
        let seed = self.next_seed();
        let (target, player) = self.aim(side, case, target);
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
        let (draws_nothing, is_simulation) =
            (choices_of(own).is_empty(), crowd::is_simulation(own));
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
        if draws_nothing || is_simulation {
            return Ok(Answer::Unknown(pair, objection));
        }
        if self.has_fault {
            let nearest = self.descend(side, case, &target, None)?;
            let other = self.with_nearest(side, &pair, nearest.recording);
            return Ok(match self.comparison.objection(&other)? {
                None => Answer::Reached(other),
                Some(_) if self.player(side).is_spent() => Answer::Unknown(pair, objection),
                Some(objection) => Answer::Impossible(other, objection, nearest.line),
            });
        }
        if let Some(reached) = self.start_afresh(side, &pair, &target)? {
            return Ok(Answer::Reached(reached));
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
                if self.is_trusted[side as usize].is_none() {
                    self.is_trusted[side as usize] =
                        Some(trust::calibrate(self.player(side), case)?);
                }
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

    /// Quick searches from other draws, since one can be caught in a corner that the next never meets.
    fn start_afresh(
        &mut self,
        side: Side,
        pair: &Pair<'a>,
        target: &Recording,
    ) -> Result<Option<Pair<'a>>> {
        let own = self.player(side).skill.strategy;
        if own.start.is_for_shuffles() {
            return Ok(None);
        }
        let starts = [
            (Start::Ending, own.pairing),
            (own.start, Pairing::Prefix),
            (own.start, Pairing::Balanced),
        ];
        for (start, pairing) in starts {
            let (strategy, seed) = (Strategy { start, pairing }, self.next_seed());
            let (target, player) = self.aim(side, pair.case, target);
            let nearest = player.within(player.effort.budget / 5, |player| {
                target.descend(player, strategy, seed, None)
            })?;
            let other = self.with_nearest(side, pair, nearest.recording);
            if self.comparison.objection(&other)?.is_none() {
                self.player(side).skill.strategy = strategy;
                return Ok(Some(other));
            }
        }
        Ok(None)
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
                let standing = match self.by_crowd(&pair, &objection)? {
                    Some(standing) => standing,
                    None => self.unsure(side, &pair, objection),
                };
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
                    (true, _) => Standing::Failed(faults::of_draws(
                        side,
                        &pair,
                        objection,
                        line,
                        self.runner.sources(),
                    )),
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

    /// How a simulation stands, if many runs of it settle that.
    fn by_crowd(&mut self, pair: &Pair<'a>, objection: &Finding) -> Result<Option<Standing>> {
        let Some(reference) = self
            .reference
            .as_mut()
            .filter(|_| crowd::is_simulation(&pair.actual))
        else {
            return Ok(None);
        };
        Ok(
            match crowd::compare(reference, &mut self.student, pair.case)? {
                Likeness::Alike => {
                    let actual = crowd::with_numbers_of(&pair.expected.recording, &pair.actual);
                    let rest = self.comparison.objection(&Pair {
                        actual,
                        ..pair.clone()
                    })?;
                    rest.is_none().then_some(Standing::Excused)
                }
                Likeness::Apart(theirs, ours) => {
                    let message = format!(
                        "over many runs, a value averages {ours:.3} where it should average {theirs:.3}"
                    );
                    let summary = "the results of many draws are off".into();
                    Some(Standing::Failed(Finding {
                        fault: "draws-biased".into(),
                        summary,
                        ..objection.clone().saying(message)
                    }))
                }
                Likeness::Unknown => None,
            },
        )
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
}
