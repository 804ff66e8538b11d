//! Asking the suite's own comparison whether a student's run matches one of the reference's.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::player::is_sound;
use crate::base::text::screen::text_of;
use crate::base::text::{letters_of, quoted};
use crate::findings::{Answers, Cost, Fault, Finding, Verdict};
use crate::oracle::Opinion;
use crate::oracle::{Trial, discreet, stored};
use crate::recording::{Ending, Recording};
use crate::run::{Ruling, Setup};
use crate::suite::expected::Expected;
use crate::suite::{Case, JudgeSpec};

const MOST_FURTHER: usize = 12;

/// A student's run, and the run of the reference that it is held against.
#[derive(Clone)]
pub struct RunPair<'a> {
    pub case: &'a Case,
    pub expected: Expected,
    pub actual: Recording,
}

impl RunPair<'_> {
    pub fn is_very_same(&self) -> bool {
        let expected = &self.expected.recording;
        (&expected.steps, &expected.files) == (&self.actual.steps, &self.actual.files)
    }
}

/// The comparison, with the pairs that show how the student words things.
pub struct GameComparison<'a> {
    pub part: &'a JudgeSpec,
    pub literals: Vec<String>,
    pub agreed: Vec<RunPair<'a>>,
    /// Runs of the reference with lines that no stored game has.
    pub further: Vec<Case>,
}

fn lines_said<'r>(
    runs: impl IntoIterator<Item = &'r Recording>,
    part: &JudgeSpec,
) -> BTreeSet<String> {
    let texts = runs
        .into_iter()
        .map(|run| text_of(&run.console(), part.output_code_page));
    texts
        .flat_map(|text| Vec::from_iter(text.lines().map(letters_of)))
        .collect()
}

impl<'a> GameComparison<'a> {
    /// Takes in a run of the reference, if it says something new. An outcome that no run shows would pass for wording.
    pub fn learn(&mut self, case: &Case, expected: Expected) {
        let known = self.part.cases.iter().chain(&self.further);
        let said = lines_said(
            known.filter_map(|it| Some(&it.expected.as_ref()?.recording)),
            self.part,
        );
        if self.further.len() < MOST_FURTHER
            && !lines_said([&expected.recording], self.part).is_subset(&said)
        {
            self.further.push(Case {
                name: format!("{}/further {}", case.name, self.further.len()),
                expected: Some(expected),
                hidden: false,
                ..case.clone()
            });
        }
    }

    /// Keeps a few pairs as evidence of the student's wording, and each with a new line.
    pub fn agree(&mut self, pair: &RunPair<'a>) {
        let is_known = self.agreed.iter().any(|known| {
            known.case.name == pair.case.name && known.actual.steps == pair.actual.steps
        });
        let has_room = self.agreed.len() < 2 * self.part.cases.len();
        if !is_known && (has_room || self.has_new_line(pair)) {
            self.agreed.push(pair.clone());
        }
    }

    fn has_new_line(&self, pair: &RunPair) -> bool {
        let said = lines_said(
            self.agreed.iter().map(|known| &known.expected.recording),
            self.part,
        );
        !lines_said([&pair.expected.recording], self.part).is_subset(&said)
    }

    /// What is surely wrong with each pair, when all are judged together.
    pub fn objections(&self, pairs: &[&RunPair<'a>]) -> Result<Vec<Option<Finding>>> {
        let mut objections = Vec::new();
        for (pair, opinion) in pairs.iter().zip(self.opinions(pairs)?) {
            let is_sure = opinion.questions.is_empty();
            let wrong = opinion
                .findings
                .into_iter()
                .find(|finding| is_sure && finding.cost == Cost::Case)
                .map(|finding| discreet(pair.case, finding));
            objections.push(wrong.or_else(|| other_ending(pair)));
        }
        Ok(objections)
    }

    /// Whether nothing speaks against a pair, not even until a question is answered.
    pub fn passes(&self, pair: &RunPair<'a>) -> Result<bool> {
        Ok(self.opinions(&[pair])?[0].failure.is_none())
    }

    /// The same for pairs that are judged together, and must also end alike.
    pub fn all_pass(&self, pairs: &[&RunPair<'a>]) -> Result<bool> {
        let opinions = self.opinions(pairs)?;
        Ok(opinions.iter().all(|it| it.failure.is_none())
            && pairs.iter().all(|it| other_ending(it).is_none()))
    }

    fn opinions(&self, pairs: &[&RunPair<'a>]) -> Result<Vec<Opinion>> {
        let all: Vec<_> = pairs.iter().copied().chain(&self.agreed).collect();
        let (mut games, mut uses) = (Vec::new(), BTreeMap::new());
        for pair in &all {
            let (expected, mut actual) = (pair.expected.clone(), pair.actual.clone());
            // A dialogue that the script's end cuts short is compared as far as it goes.
            if actual.ending == Ending::WantsMoreInput {
                actual.has_parted = expected.recording.ending == actual.ending;
                actual.ending = Ending::default();
            }
            let used: &mut usize = uses.entry(&pair.case.name).or_default();
            let name = if *used == 0 {
                pair.case.name.clone()
            } else {
                format!("{}/{used}", pair.case.name)
            };
            *used += 1;
            games.push((
                Case {
                    name,
                    expected: Some(expected),
                    hidden: false,
                    ..pair.case.clone()
                },
                actual,
            ));
        }
        // What is searched for does not hang on an answer, so none makes a search run again.
        let (ruling, answers) = (Ruling::default(), Answers::new());
        let trials: Vec<_> = games
            .iter()
            .map(|(case, recording)| Trial {
                setup: Setup::new(self.part, case, 0),
                recording,
                ruling: &ruling,
                sanitized: None,
                literals: Some(&self.literals),
                answers: &answers,
            })
            .collect();
        Ok(stored::assess(&trials, &self.further)?.opinions)
    }

    /// Where the first thing to differ is a whole message, the values after it are not the point.
    pub fn plainly(&self, pair: &RunPair, objection: Finding) -> Finding {
        let text = |bytes: &[u8]| text_of(bytes, self.part.output_code_page);
        let said = lines_said(
            self.agreed.iter().chain([pair]).map(|pair| &pair.actual),
            self.part,
        );
        let expected = self
            .agreed
            .iter()
            .chain([pair])
            .map(|pair| &pair.expected.recording);
        let theirs = lines_said(expected, self.part);
        for (step, (wanted, given)) in pair
            .expected
            .recording
            .steps
            .iter()
            .zip(&pair.actual.steps)
            .enumerate()
        {
            let (wanted, given) = (text(&wanted.output), text(&given.output));
            // Unless the student says the same elsewhere, it may be just other wording.
            match wanted
                .lines()
                .zip(given.lines())
                .find(|(wanted, given)| wanted != given)
            {
                Some((wanted, given))
                    if letters_of(wanted) != letters_of(given)
                        && theirs.contains(&letters_of(given))
                        && said.contains(&letters_of(wanted)) =>
                {
                    let message = format!(
                        "expected {}, got {}",
                        quoted(wanted.trim()),
                        quoted(given.trim())
                    );
                    let summary = "the same draws lead to another outcome".into();
                    return Finding {
                        summary,
                        ..objection
                            .saying(message)
                            .differing(wanted, given)
                            .at_step(step)
                    };
                }
                Some(_) => break,
                None => {}
            }
        }
        objection
    }

    pub fn objection(&self, pair: &RunPair<'a>) -> Result<Option<Finding>> {
        Ok(self.objections(&[pair])?.remove(0))
    }
}

/// Right programs read the same lines, whatever they draw.
fn other_ending(
    RunPair {
        case,
        expected,
        actual,
    }: &RunPair,
) -> Option<Finding> {
    let expected = &expected.recording;
    let is_same = is_sound(actual) && actual.has_ended_well() == expected.has_ended_well();
    let verdict = Verdict::of_ending(actual.ending).unwrap_or(Verdict::Fail);
    let summary = if actual.has_ended_well() {
        "the program ends too soon".into()
    } else {
        format!("the program {}", actual.ending.explain())
    };
    let finding = Finding::new(
        &case.criterion,
        Fault::NoResult(verdict),
        Cost::Case,
        summary,
    );
    (!is_same).then(|| {
        finding.at_step(
            actual
                .steps
                .len()
                .min(expected.steps.len())
                .saturating_sub(1),
        )
    })
}
