//! Asking the suite's own comparison whether a student's run matches one of the reference's.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::player::is_sound;
use crate::judgement::{Cost, Fault, Finding, Verdict};
use crate::oracle::{Oracle, StoredOutputs, Trial};
use crate::recording::{Ending, Recording};
use crate::run::{Ruling, Setup};
use crate::suite::expected::Expected;
use crate::suite::{Case, JudgeSpec};
use crate::text::quoted;

/// A student's run, and the run of the reference that it is held against.
#[derive(Clone)]
pub struct Pair<'a> {
    pub case: &'a Case,
    pub expected: Expected,
    pub actual: Recording,
}

/// The comparison, with the pairs that show how the student words things.
pub struct Comparison<'a> {
    pub part: &'a JudgeSpec,
    pub literals: Vec<String>,
    pub agreed: Vec<Pair<'a>>,
}

impl<'a> Comparison<'a> {
    /// What is surely wrong with each pair, when all are judged together.
    pub fn objections(&self, pairs: &[&Pair<'a>]) -> Result<Vec<Option<Finding>>> {
        let all: Vec<_> = pairs.iter().copied().chain(&self.agreed).collect();
        let (mut games, mut uses) = (Vec::new(), BTreeMap::new());
        for pair in &all {
            let (mut expected, mut actual) = (pair.expected.clone(), pair.actual.clone());
            // Two dialogues that the script's end cuts short are compared as far as they go.
            for recording in [&mut expected.recording, &mut actual]
                .into_iter()
                .filter(|it| it.ending == Ending::WantsMoreInput)
            {
                recording.ending = Ending::default();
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
        let ruling = Ruling::default();

        let trials: Vec<_> = games
            .iter()
            .map(|(case, recording)| Trial {
                setup: Setup::new(self.part, case, 0),
                recording,
                ruling: &ruling,
                sanitized: None,
                literals: Some(&self.literals),
            })
            .collect();
        let mut objections = Vec::new();
        for (pair, opinion) in pairs.iter().zip(StoredOutputs.assess(&trials)?.opinions) {
            let is_sure = opinion.questions.is_empty();
            let wrong = opinion
                .findings
                .into_iter()
                .find(|finding| is_sure && finding.cost == Cost::Case);
            objections.push(wrong.or_else(|| other_ending(pair)));
        }
        Ok(objections)
    }

    /// Where the first thing to differ is a whole message, the values after it are not the point.
    pub fn plainly(&self, pair: &Pair, objection: Finding) -> Finding {
        let words = |line: &str| {
            line.chars()
                .filter(|letter| letter.is_alphabetic())
                .collect::<String>()
        };
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let outputs = self
            .agreed
            .iter()
            .chain([pair])
            .map(|pair| text(&pair.actual.console()));
        let said: BTreeSet<_> = outputs
            .flat_map(|output| Vec::from_iter(output.lines().map(words)))
            .collect();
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
                    if words(wanted) != words(given) && said.contains(&words(wanted)) =>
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

    pub fn objection(&self, pair: &Pair<'a>) -> Result<Option<Finding>> {
        Ok(self.objections(&[pair])?.remove(0))
    }
}

/// Right programs read the same lines, whatever they draw.
fn other_ending(
    Pair {
        case,
        expected,
        actual,
    }: &Pair,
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
