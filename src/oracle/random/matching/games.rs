//! Which games are played: the stored ones, the reference's rarer ones, and the student's own.

use anyhow::{Context, Result};

use super::likeness::{self, Echo};
use super::state::{Matching, Reach};
use crate::findings::{Cost, Doubt, Finding};
use crate::oracle::random::astray::Prompts;
use crate::oracle::random::comparison::RunPair;
use crate::oracle::random::faults::SearchedSide;
use crate::oracle::random::odds;
use crate::oracle::random::player::is_sound;
use crate::oracle::random::reference::{
    ReferenceSurvey, case_of, extra_games, has_habit, in_turn, lone_range, varies,
};
use crate::oracle::random::simulation;
use crate::oracle::random::survey::{self, SampleRun};
use crate::oracle::random::target::Target;
use crate::oracle::random::trust;
use crate::oracle::random::verdicts::PlayedGames;
use crate::oracle::{Oracle, StoredOutputs};
use crate::recording::Recording;
use crate::recording::draws::Plan;
use crate::run::{Setup, Standing};
use crate::search::End;
use crate::suite::Case;

const UNSEEDED_PERCENT: u32 = 10;
const VARIATIONS_IN_BUDGET: usize = 3;

impl<'a> Matching<'a> {
    /// Can the student play each stored game? Their own draws are tried first, since those may be the reference's.
    pub(super) fn play_stored(
        &mut self,
        survey: Option<&ReferenceSurvey>,
        played: &mut PlayedGames,
        seed: u64,
    ) -> Result<()> {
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
                if has_hung {
                    self.student.note_hang(case, None);
                }
            }
            pairs.push(RunPair {
                case,
                expected,
                actual,
            });
        }
        let natural = self.comparison.objections(&Vec::from_iter(&pairs))?;
        self.draws_alike = natural.iter().all(Option::is_none);
        if !self.draws_alike {
            let open = self.echo_stored(survey, &mut pairs)?;
            self.draws_alike = open.is_empty();
            if !self.draws_alike && !self.shares_draws {
                trust::prepare(&mut self.student, &part.cases[0])?;
            }
            // One case alone can pass on too little evidence, so each is searched that is not the very same.
            for at in open {
                let (pair, seed) = (&mut pairs[at], self.next_seed());
                if self.shares_draws || self.lacked_name(pair)?.is_some() {
                    if pair.actual.drawn.is_none() {
                        pair.actual = self.student.play(pair.case, &Plan::seeded(seed))?;
                    }
                    continue;
                }
                let target = Target::new(pair.case, &self.vocabulary, &pair.expected.recording);
                // A long game that cannot be played must leave runs for the others.
                let share = self.student.runs_left() / 2;
                let nearest = self
                    .student
                    .within(share, |student| target.approach(student, seed))?;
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
        let mut open: Vec<_> = pairs
            .into_iter()
            .zip(objections)
            .zip(&mut played.games)
            .collect();
        // A short game is settled in the fewest runs.
        open.sort_by_key(|((pair, _), _)| pair.expected.recording.steps.len());
        for ((pair, objection), game) in open {
            let answer = match objection {
                None => End::Found(pair),
                Some(objection) => self.insist(SearchedSide::Student, pair, objection)?,
            };
            *game = self.game_of(SearchedSide::Student, answer)?;
            game.expected = None;
            if let Standing::Failed(finding) = &game.standing {
                game.standing = Standing::Explained(finding.clone());
            }
        }
        Ok(())
    }

    /// Tries the draws under which the reference plays each stored game, and gives those that this leaves open.
    fn echo_stored(
        &mut self,
        survey: Option<&ReferenceSurvey>,
        pairs: &mut [RunPair<'a>],
    ) -> Result<Vec<usize>> {
        let (mut open, mut echoes, mut echoed) = (Vec::new(), Vec::new(), pairs.to_vec());
        let (mut shown, mut is_each_echoed) = (Vec::new(), true);
        for (at, pair) in pairs.iter().enumerate().filter(|it| !it.1.is_very_same()) {
            let Some(draws) = survey.and_then(|it| it.stored_draws.get(&pair.case.name)) else {
                is_each_echoed = false;
                open.push(at);
                continue;
            };
            let (game, run) = (
                &pair.expected.recording,
                self.student.echo(pair.case, draws)?,
            );
            match Target::new(pair.case, &self.vocabulary, game).is_shown_by(&run) {
                true => shown.push(at),
                false => open.push(at),
            }
            echoed[at].actual = run.clone();
            echoes.push(Echo { game, draws, run });
        }
        self.shares_draws = likeness::shares_draws(&echoes, &self.vocabulary);
        // Its own words may hide from the search that these are the same games.
        if is_each_echoed && self.comparison.all_pass(&Vec::from_iter(&echoed))? {
            shown.append(&mut open);
        }
        for at in shown
            .into_iter()
            .chain(open.iter().copied().filter(|_| self.shares_draws))
        {
            pairs[at] = echoed[at].clone();
        }
        Ok(open)
    }

    /// The reference's rarer games, and then the student's own. The first that fails stands for its case.
    pub(super) fn play_further(
        &mut self,
        survey: &ReferenceSurvey,
        played: &mut PlayedGames,
    ) -> Result<()> {
        let (part, most) = (self.part(), extra_games(self.student.effort));
        let runs = self.student.effort.budget / 12;
        let mut samples = survey::explore(&mut self.student, &in_turn(part), runs)?;
        self.note_habits(survey, &samples, played);
        if self.has_fault
            || samples
                .iter()
                .any(|sample| simulation::is_simulation(&sample.recording))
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
        let prompts = Prompts::of(known.iter().copied());
        samples.retain(|sample| !prompts.is_astray(&sample.recording));
        let most_of_own = most.min(
            self.reference
                .as_ref()
                .map_or(0, |reference| extra_games(reference.effort)),
        );
        let own = survey::most_telling(&samples, &known, most_of_own, part.output_code_page);
        let theirs = survey
            .targets
            .iter()
            .take(most)
            .map(|sample| (SearchedSide::Student, sample));
        for (side, sample) in
            theirs.chain(own.iter().map(|sample| (SearchedSide::Reference, sample)))
        {
            let case = case_of(part, sample)?;
            // A game that could not be searched to its end is better not begun.
            if self.player(side).runs_left() < 2 * self.player(side).effort.budget {
                continue;
            }
            if side == SearchedSide::Reference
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
        if let Some((name, fair)) = &survey.top_share
            && let Some(case) = part.case(name).filter(|_| !self.has_fault)
            && let Some(share) = odds::loaded_share(&mut self.student, case, *fair)?
        {
            played.overall.doubts.push(Doubt::Draws(format!(
                "the draws seem loaded: {:.0}% of the runs of case {name} are the very same game, against {:.0}% of the reference's",
                100.0 * share, 100.0 * fair
            )));
        }
        if let (Some(ours), Some(theirs)) = (lone_range(&samples), survey.lone_range)
            && ours.abs_diff(theirs) == 1
        {
            played.overall.doubts.push(Doubt::Draws(format!(
                "the program draws one of {ours} values and the reference one of {theirs}, but no case shows a difference; add cases that reach both ends of the range"
            )));
        }
        Ok(())
    }

    /// Says whether the game was reached, or nothing speaks against it. If not, it stands for its case.
    fn is_kept_up(
        &mut self,
        side: SearchedSide,
        case: &Case,
        answer: Reach<'a>,
        played: &mut PlayedGames,
    ) -> Result<bool> {
        let is_reached = answer.is_found();
        let game = self.game_of(side, answer)?;
        let is_reached = is_reached || game.standing == Standing::Excused;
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
    fn play_variations(
        &mut self,
        survey: &ReferenceSurvey,
        played: &mut PlayedGames,
    ) -> Result<()> {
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
            if draws_alike
                && self
                    .echo(SearchedSide::Student, case, &sample.recording)?
                    .is_some()
            {
                continue;
            }
            draws_alike = false;
            let nearest = self.descend(SearchedSide::Student, case, &sample.recording, None)?;
            if nearest.distance > 0 {
                doubtful.push(self.pair_of(
                    SearchedSide::Student,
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
            let (case, answer) = (
                pair.case,
                self.insist(SearchedSide::Student, pair, objection)?,
            );
            if matches!(answer, End::Exhausted(_)) {
                self.is_kept_up(SearchedSide::Student, case, answer, played)?;
                break;
            }
        }
        Ok(())
    }

    fn note_habits(
        &self,
        survey: &ReferenceSurvey,
        samples: &[SampleRun],
        played: &mut PlayedGames,
    ) {
        if !survey.is_unseeded && has_habit(samples, |drawn| drawn.is_unseeded) && varies(samples) {
            let finding = Finding::new(
                &self.part().template.criterion,
                "draws-unseeded",
                Cost::Percent(UNSEEDED_PERCENT),
                "every run draws the same numbers",
            );
            played.overall.findings.push(
                finding.saying(
                    "the program draws before it calls srand, so every run is the same game",
                ),
            );
        }
        if has_habit(samples, |drawn| drawn.is_reseeded) {
            played.overall.doubts.push(Doubt::Draws("srand is called again between draws; within one second of the clock, that repeats the same numbers".into()));
        }
    }
}
