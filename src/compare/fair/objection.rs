//! Reasons to fail a case, and the questions on which some of them hang.

use super::book::Line;
use crate::compare::outcome::{Difference, Outcome};
use crate::judgement::{Answers, Question};
use crate::text::{printable, shorten};

/// Something in a case that is wrong, or may be.
pub struct Objection {
    pub difference: Difference,
    /// With whether the case passes until it is answered. "The same" withdraws the objection.
    pub doubt: Option<(Question, bool)>,
}

/// A stretch of output inside a message.
pub fn cite(text: &str) -> String {
    format!("\"{}\"", printable(&shorten(text.trim(), 80)))
}

impl Objection {
    /// `essence` is what is wrong, free of the wording around it.
    pub fn new(expected: Option<&Line>, actual: Option<&Line>, essence: &str) -> Self {
        let step = actual.or(expected).map_or(0, |line| line.step);
        let [expected, actual] = [expected.map(|line| line.text), actual.map(|line| line.text)]
            .map(Option::unwrap_or_default);
        Self {
            difference: Difference::new(step, expected, actual, essence),
            doubt: None,
        }
    }

    /// `summary` holds for every student with this fault, and `message` for this run.
    pub fn saying(mut self, summary: String, message: Option<String>) -> Self {
        self.difference.summary = Some(summary);
        self.difference.message = message.unwrap_or(self.difference.message);
        self
    }

    pub fn asking(self, question: Question, passes_meanwhile: bool) -> Self {
        Self {
            doubt: Some((question, passes_meanwhile)),
            ..self
        }
    }
}

/// One sure objection settles a case, and then nothing is asked.
pub fn settle(objections: Vec<Objection>, answers: &Answers) -> Outcome {
    let mut outcome = Outcome::default();
    for Objection { difference, doubt } in objections {
        match doubt.map(|doubt| (answers.get(&doubt.0.id), doubt)) {
            None | Some((Some(false), _)) => {
                return Outcome {
                    wrong: Some(difference),
                    ..Outcome::default()
                };
            }
            Some((Some(true), _)) => {}
            Some((None, (question, passes_meanwhile))) => {
                if !passes_meanwhile {
                    outcome.wrong.get_or_insert(difference);
                }
                if outcome
                    .questions
                    .iter()
                    .all(|known| known.id != question.id)
                {
                    outcome.questions.push(question);
                }
            }
        }
    }
    outcome
}
