//! What a comparison finds.

use crate::base::text::{printable, shorten, visible};
use crate::findings::{Answers, OutputRule, Question};

/// What a difference does to its case.
#[derive(Clone, Debug, PartialEq)]
pub enum Consequence {
    Fails,
    /// The answer "the same" withdraws the difference, and any other makes it sure.
    FailsUntil(Question),
    PassesUntil(Question),
    Wording,
}

/// One place at which two outputs differ.
#[derive(Debug)]
pub struct Difference {
    pub rule: OutputRule,
    pub consequence: Consequence,
    pub step: usize,
    pub expected: String,
    pub actual: String,
    /// What is wrong, free of the wording around it.
    pub essence: String,
    pub message: String,
    /// The fault in general terms, where more is known than that the output is wrong.
    pub summary: Option<String>,
}

impl Consequence {
    /// A question that fails its case is not asked with those of its kind that pass, since one "yes" would pass it too.
    pub fn until(question: Question, passes_meanwhile: bool) -> Self {
        match passes_meanwhile {
            true => Self::PassesUntil(question),
            false if question.example.is_some() => {
                Self::FailsUntil(question.among(OutputRule::Doubtful))
            }
            false => Self::FailsUntil(question),
        }
    }

    pub fn question(&self) -> Option<&Question> {
        match self {
            Self::FailsUntil(question) | Self::PassesUntil(question) => Some(question),
            Self::Fails | Self::Wording => None,
        }
    }
}

/// A stretch of output inside a message.
pub fn cite(text: &str) -> String {
    format!("\"{}\"", printable(&shorten(text.trim(), 80)))
}

/// Leaves the first sure difference alone, or else those whose questions are open.
pub fn settle(differences: Vec<Difference>, answers: &Answers) -> Vec<Difference> {
    let mut open = Vec::new();
    for difference in differences.into_iter().filter(|it| it.rule.is_on()) {
        let question = difference.consequence.question();
        match question.map(|asked| (asked.rule.is_on(), asked.answer_in(answers))) {
            None | Some((_, Some(false))) => return vec![difference.so(Consequence::Fails)],
            Some((true, None)) => open.push(difference),
            Some(_) => {}
        }
    }
    open
}

impl Difference {
    pub fn new(rule: OutputRule, step: usize, expected: &str, actual: &str, essence: &str) -> Self {
        let (near_expected, near_actual) = crate::base::text::diff::fold_pair(expected, actual);
        let looks_alike = expected.split_whitespace().eq(actual.split_whitespace());
        let show = |text: &str| match text {
            "" => "nothing".into(),
            _ if looks_alike => format!("\"{}\"", visible(text)),
            _ => format!("\"{}\"", printable(text.trim_end())),
        };
        Self {
            rule,
            consequence: Consequence::Fails,
            step,
            expected: expected.into(),
            actual: actual.into(),
            essence: essence.into(),
            message: format!(
                "expected {}, got {}",
                show(&near_expected),
                show(&near_actual)
            ),
            summary: None,
        }
    }

    pub fn is_sure(&self) -> bool {
        self.consequence == Consequence::Fails
    }

    pub fn so(mut self, consequence: Consequence) -> Self {
        self.consequence = consequence;
        self
    }

    /// A summary holds for every student with this fault, and a message for this run.
    pub fn summed_up(mut self, summary: impl Into<String>) -> Self {
        self.summary = Some(summary.into());
        self
    }

    pub fn saying(self, message: String) -> Self {
        Self { message, ..self }
    }
}
