//! What the outcome of a search means for a case: a pass, a fault or a question.

use anyhow::Result;

use super::state::{Matching, Miss, Reach};
use crate::base::text::quoted;
use crate::findings::{Finding, OutputRule, Question};
use crate::oracle::random::astray::Prompts;
use crate::oracle::random::comparison::RunPair;
use crate::oracle::random::faults::{self, SearchedSide};
use crate::oracle::random::player::is_sound;
use crate::oracle::random::player::{choices_of, draws_of};
use crate::oracle::random::reading::SharedTokens;
use crate::oracle::random::simulation::{self, Resemblance};
use crate::oracle::random::verdicts::CaseGame;
use crate::output::side_by_side;
use crate::recording::Recording;
use crate::run::Standing;
use crate::search::End;

impl<'a> Matching<'a> {
    /// Where one side cannot do what the other did, the other tries what it did instead. If that is
    /// possible, the logic agrees, and only the draws differ.
    pub(super) fn game_of(&mut self, side: SearchedSide, answer: Reach<'a>) -> Result<CaseGame> {
        let answer = match answer {
            // What it does with a script that no longer fits shows only that the search got no nearer.
            End::Exhausted(miss)
                if !is_sound(&miss.pair.actual) && self.is_astray(&miss.pair.actual) =>
            {
                End::OutOfBudget(miss)
            }
            answer => answer,
        };
        let (pair, standing) = match answer {
            End::Found(pair) => {
                self.comparison.agree(&pair);
                (pair, Standing::Compared)
            }
            End::OutOfBudget(Miss {
                pair, objection, ..
            }) => {
                let standing = match self.by_simulation(&pair, &objection)? {
                    Some(standing) => standing,
                    None if side == SearchedSide::Reference => self.unsure(&pair, objection),
                    None => match self.own_game_on_reference(&pair)? {
                        Some(answer @ End::Exhausted(_)) => {
                            return self.game_of(SearchedSide::Reference, answer);
                        }
                        Some(End::OutOfBudget(miss)) => self.unsure(&miss.pair, objection),
                        // A game that stops short of the ending says nothing of the ending.
                        Some(End::Found(own))
                            if own.actual.has_ended_well()
                                || !pair.expected.recording.has_ended_well() =>
                        {
                            self.unreached.insert(pair.case.name.clone());
                            Standing::Excused
                        }
                        Some(End::Found(_)) | None if is_stored(&pair) => {
                            self.unsure(&pair, objection)
                        }
                        Some(End::Found(_)) | None => Standing::Excused,
                    },
                };
                (pair, standing)
            }
            End::Exhausted(Miss {
                pair,
                objection,
                line,
            }) => {
                if side == SearchedSide::Student
                    && let Some(name) = self.lacked_name(&pair)?
                {
                    return self.without_name(pair, objection, &name);
                }
                let (pair, objection) = self.on_the_same_draws(side, pair, objection)?;
                let (other, instead) = if side == SearchedSide::Student {
                    (SearchedSide::Reference, &pair.actual)
                } else {
                    (SearchedSide::Student, &pair.expected.recording)
                };
                let can_ask =
                    self.reference.is_some() && !self.shares_draws && is_sound(&pair.actual);
                self.has_fault = true;
                let is_of_draws = can_ask
                    && match self.seek(other, pair.case, instead)? {
                        End::Found(found) => self.comparison.passes(&found)?,
                        _ => false,
                    };
                let standing = match (is_of_draws, is_sound(&pair.actual)) {
                    (true, _) => Standing::Failed(Box::new(faults::of_draws(
                        side,
                        &pair,
                        objection,
                        line,
                        self.runner.sources(),
                    ))),
                    (false, true) => {
                        Standing::Failed(Box::new(self.comparison.plainly(&pair, objection)))
                    }
                    (false, false) => Standing::Compared,
                };
                (pair, standing)
            }
        };
        let hang = (pair.actual.ending.limit()).and(self.student.hangs.get(&pair.case.name));
        let own = pair.actual.drawn.as_ref().map(|drawn| drawn.choices());
        Ok(CaseGame {
            draws: hang.cloned().unwrap_or(own),
            expected: Some(pair.expected),
            standing,
        })
    }

    fn is_astray(&self, run: &Recording) -> bool {
        Prompts::of(self.comparison.agreed.iter().map(|pair| &pair.actual)).is_astray(run)
    }

    /// Whether the reference can play the game that the student played instead. `None` if that would tell nothing.
    fn own_game_on_reference(&mut self, pair: &RunPair<'a>) -> Result<Option<Reach<'a>>> {
        let own = &pair.actual;
        if self.reference.is_none() || self.has_fault || !is_sound(own) || self.is_astray(own) {
            return Ok(None);
        }
        self.seek(SearchedSide::Reference, pair.case, own).map(Some)
    }

    /// A game that the student cannot play for lack of a name. One of their own shows whether the rest is right.
    fn without_name(
        &mut self,
        pair: RunPair<'a>,
        objection: Finding,
        name: &str,
    ) -> Result<CaseGame> {
        if let Some(answer @ End::Exhausted(_)) = self.own_game_on_reference(&pair)? {
            return self.game_of(SearchedSide::Reference, answer);
        }
        self.has_fault = true;
        let fault = faults::of_draws(
            SearchedSide::Student,
            &pair,
            objection,
            None,
            self.runner.sources(),
        );
        let message = format!("whatever the program draws, {} never comes", quoted(name));
        Ok(CaseGame {
            draws: Some(choices_of(&pair.actual)),
            expected: Some(pair.expected),
            standing: Standing::Failed(Box::new(Finding {
                difference: None,
                step: None,
                ..fault.saying(message)
            })),
        })
    }

    /// Where both programs draw alike, the same draws show a fault more plainly than the nearest game does.
    fn on_the_same_draws(
        &mut self,
        side: SearchedSide,
        pair: RunPair<'a>,
        objection: Finding,
    ) -> Result<(RunPair<'a>, Finding)> {
        let kinds = |run: &Recording| Vec::from_iter(draws_of(run).iter().map(|draw| draw.kind()));
        let (expected, actual) = (&pair.expected.recording, &pair.actual);
        if self.reference.is_none() || kinds(expected) != kinds(actual) || kinds(actual).is_empty()
        {
            return Ok((pair, objection));
        }
        let target = if side == SearchedSide::Student {
            expected
        } else {
            actual
        };
        let echo = self.player(side).echo(pair.case, draws_of(target))?;
        let same = self.pair_of(side, pair.case, target, echo);
        let shown = |pair: &RunPair| {
            [&pair.expected.recording, &pair.actual].map(|run| self.vocabulary.read(run))
        };
        let agreement = |[wanted, given]: [SharedTokens; 2]| wanted.first_difference(&given);
        let is_plainer =
            is_sound(&same.actual) && agreement(shown(&same)) >= agreement(shown(&pair));
        Ok(match self.comparison.objection(&same)? {
            Some(plainer) if is_plainer => (same, plainer),
            _ => (pair, objection),
        })
    }

    /// How a simulation stands, if many runs of it settle that.
    fn by_simulation(
        &mut self,
        pair: &RunPair<'a>,
        objection: &Finding,
    ) -> Result<Option<Standing>> {
        if !simulation::is_simulation(&pair.actual) {
            return Ok(None);
        }
        let Some(reference) = &mut self.reference else {
            return Ok(None);
        };
        Ok(
            match simulation::compare(reference, &mut self.student, pair.case)? {
                Resemblance::Alike => {
                    let code_page = self.student.part.output_code_page;
                    let actual = simulation::with_numbers_of(
                        &pair.expected.recording,
                        &pair.actual,
                        code_page,
                    );
                    let rest = self.comparison.objection(&RunPair {
                        actual,
                        ..pair.clone()
                    })?;
                    rest.is_none().then_some(Standing::Excused)
                }
                Resemblance::Apart(theirs, ours) => {
                    let message = format!(
                        "over many runs, a value averages {ours:.3} where it should average {theirs:.3}"
                    );
                    let summary = "the results of many draws are off".into();
                    Some(Standing::Failed(Box::new(Finding {
                        fault: "draws-biased".into(),
                        summary,
                        ..objection.clone().saying(message)
                    })))
                }
                Resemblance::Unknown => None,
            },
        )
    }

    /// A game of the student's that the reference was not seen to play. A person can tell from its screen.
    fn unsure(&self, pair: &RunPair, objection: Finding) -> Standing {
        let runs = [&pair.expected.recording, &pair.actual];
        let name = &pair.case.name;
        let example = match objection.difference.as_ref().map(|(_, own)| own.trim()) {
            Some(line) if line.contains(char::is_alphanumeric) => {
                format!("{} in case {name}", quoted(line))
            }
            _ => format!("case {name}"),
        };
        let text = format!(
            "Is this program's game right, with {example}? The nearest game of yours is beside it."
        );
        let code = self
            .runner
            .sources()
            .files
            .values()
            .map(|bytes| String::from_utf8_lossy(bytes));
        let question = Question {
            screens: Some(side_by_side(runs, self.part().output_code_page)),
            ..Question::new(OutputRule::Draws, &code.collect::<String>(), text).of_a_kind(example)
        };
        Standing::Unsure(question, Box::new(objection))
    }
}

fn is_stored(pair: &RunPair) -> bool {
    (pair.case.expected.as_ref()).is_some_and(|it| it.recording == pair.expected.recording)
}
