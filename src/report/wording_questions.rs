//! The students' doubts about wording and dialogue, as few questions for the class.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::packed::PackedMarks;
use crate::findings::{INPUT_QUESTION, OutputRule, Question};

/// From so many questions of one kind on, the class is asked about the kind.
const FEWEST_POOLED: usize = 2;
const MOST_EXAMPLES: usize = 8;

/// One doubt, asked once for the whole class.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct ClassQuestion {
    /// What an `[[answer]]` in `overrides.toml` names.
    pub id: String,
    /// It is answered with `same = true` for yes. It quotes the first of the submissions.
    pub question: String,
    pub submissions: Vec<String>,
    /// It is about an input on which most of the class agrees against the reference.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub doubts_the_reference: bool,
    /// What the reference showed, and what the first of the submissions did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub screens: Option<[String; 2]>,
}

impl ClassQuestion {
    /// Such a question changes no mark, and holds none back, until it is answered.
    pub fn is_about_an_input(&self) -> bool {
        self.id.starts_with(INPUT_QUESTION)
    }
}

pub fn of<'a>(class: impl Iterator<Item = &'a PackedMarks>) -> Vec<ClassQuestion> {
    let all = class.flat_map(|work| work.questions.iter().map(move |asked| (&work.id, asked)));
    let all = Vec::from_iter(all);
    let mut kinds: BTreeMap<OutputRule, BTreeMap<&str, usize>> = BTreeMap::new();
    let mut ids: BTreeMap<OutputRule, BTreeSet<&str>> = BTreeMap::new();
    for (_, asked) in &all {
        if let Some(example) = &asked.example {
            *kinds
                .entry(asked.kind())
                .or_default()
                .entry(example)
                .or_default() += 1;
            ids.entry(asked.kind()).or_default().insert(&asked.id);
        }
    }
    let is_pooled = |asked: &Question| {
        asked.example.is_some()
            && (ids[&asked.kind()].len() >= FEWEST_POOLED
                || (asked.id == asked.kind().id() && kinds[&asked.kind()].len() >= FEWEST_POOLED))
    };
    let mut by_id: BTreeMap<&str, ClassQuestion> = BTreeMap::new();
    for (student, asked) in all {
        let id = if is_pooled(asked) {
            asked.kind().id()
        } else {
            &asked.id
        };
        let question = by_id.entry(id).or_insert_with(|| ClassQuestion {
            id: id.into(),
            question: match is_pooled(asked) {
                true => about_the_kind(asked.kind(), &kinds[&asked.kind()]),
                false => asked.text.clone(),
            },
            submissions: Vec::new(),
            doubts_the_reference: false,
            screens: asked.screens.clone(),
        });
        if question.submissions.last() != Some(student) {
            question.submissions.push(student.clone());
        }
    }
    by_id.into_values().collect()
}

/// With the commonest examples.
fn about_the_kind(rule: OutputRule, examples: &BTreeMap<&str, usize>) -> String {
    let lead = match rule {
        OutputRule::Meaning => {
            "May a message be put in other words, if it comes just where yours does?"
        }
        OutputRule::Omission => {
            "May a message be left out or added, if the rest of the screen tells the same?"
        }
        OutputRule::Dialogue => {
            "May a program with right results lead its dialogue otherwise than yours?"
        }
        OutputRule::Retry => "After a refusal, may a program go on where yours asks again?",
        OutputRule::Doubtful => {
            "These look like faults, and fail for now. Are they all right after all?"
        }
        _ => "Are these games right? Each student's page has one, beside the nearest of yours.",
    };
    let mut commonest = Vec::from_iter(examples);
    commonest.sort_by_key(|(_, students)| std::cmp::Reverse(**students));
    let shown = Vec::from_iter(
        commonest
            .iter()
            .take(MOST_EXAMPLES)
            .map(|(example, _)| **example),
    );
    let more = match examples.len() - shown.len() {
        0 => String::new(),
        more => format!("; and {more} more, each on its student's page"),
    };
    format!("{lead} Here: {}{more}.", shown.join("; "))
}
