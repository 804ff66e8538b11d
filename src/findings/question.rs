//! Doubts that the teacher settles once for a whole class.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::rule::OutputRule;
use crate::base::text::signature;

/// For each question's id, whether what the student printed counts as the same.
pub type Answers = BTreeMap<String, bool>;

/// Something that decides verdicts, and that the runs cannot tell.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Question {
    /// Teachers store it in `overrides.toml`, so it never changes.
    pub id: String,
    /// It is answered with yes or no, and quotes this student's output.
    pub text: String,
    pub rule: OutputRule,
    /// This student's difference in a few words, for a question about all of its kind.
    #[serde(default)]
    pub example: Option<String>,
    /// The kind that it is asked with, where that is not its own rule.
    #[serde(default)]
    pub kind: Option<OutputRule>,
    /// The ends of the reference's screen and the student's, where the difference shows.
    #[serde(default)]
    pub screens: Option<[String; 2]>,
}

impl Question {
    /// Students with the same `rule` and `subject` share the question. Some rules need no subject.
    pub fn new(rule: OutputRule, subject: &str, text: String) -> Self {
        let id = if subject.is_empty() {
            rule.id().into()
        } else {
            format!("{}-{}", rule.id(), signature(subject))
        };
        Self {
            id,
            text,
            rule,
            example: None,
            kind: None,
            screens: None,
        }
    }

    /// Lets the class be asked about it together with the others of its rule.
    pub fn of_a_kind(self, example: String) -> Self {
        Self {
            example: Some(example),
            ..self
        }
    }

    /// Has it asked with the questions of another rule, which ask much the same.
    pub fn among(self, kind: OutputRule) -> Self {
        Self {
            kind: Some(kind),
            ..self
        }
    }

    pub fn kind(&self) -> OutputRule {
        self.kind.unwrap_or(self.rule)
    }

    /// An answer to this very question goes before one about its kind.
    pub fn answer_in(&self, answers: &Answers) -> Option<bool> {
        let of_kind = || self.example.as_ref().and(answers.get(self.kind().id()));
        answers.get(&self.id).or_else(of_kind).copied()
    }
}
