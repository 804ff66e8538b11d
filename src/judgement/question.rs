//! Doubts that the teacher settles once for a whole class.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::text::signature;

/// For each question's id, whether what the student printed counts as the same.
pub type Answers = BTreeMap<String, bool>;

/// Something that decides verdicts, and that the runs cannot tell.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Question {
    /// Teachers store it in `overrides.toml`, so it never changes.
    pub id: String,
    /// It is answered with yes or no, and quotes this student's output.
    pub text: String,
}

impl Question {
    /// Students with the same `kind` and `subject` share the question. Some kinds need no subject.
    pub fn new(kind: &str, subject: &str, text: String) -> Self {
        let id = if subject.is_empty() {
            kind.into()
        } else {
            format!("{kind}-{}", signature(subject))
        };
        Self { id, text }
    }
}
