//! What a page needs in order to be edited. A static page has none of it.

use std::collections::BTreeMap;
use std::str::FromStr;

use crate::base::text::count;

/// Who is reviewing, and which students are theirs.
#[derive(Clone, Default)]
pub struct Marker {
    pub name: Option<String>,
    pub share: Option<Share>,
}

/// Every `of`th student, from the `number`th.
#[derive(Clone, Copy)]
pub struct Share {
    pub number: usize,
    pub of: usize,
}

/// One line of the history.
pub struct ShownStep<'a> {
    pub index: usize,
    pub description: &'a str,
    pub is_undone: bool,
}

/// The state of a review, as one page shows it.
pub struct Editing<'a> {
    /// Changes whenever a page might.
    pub version: u64,
    pub marker: &'a Marker,
    pub students_left: usize,
    pub questions_left: usize,
    /// Of the marker's share.
    pub class_size: usize,
    /// The pages of the students before and after this page in the queue.
    pub neighbours: [Option<String>; 2],
    /// The latest first.
    pub history: Vec<ShownStep<'a>>,
    pub notices: Vec<&'a str>,
    /// The key and the description of each decision that belongs on this page.
    pub decisions: Vec<(String, String)>,
    /// Comments to use again, the commonest first.
    pub comments: Vec<&'a str>,
    pub manual_criteria: Vec<&'a str>,
    /// What was typed on this page and not sent, as JSON.
    pub drafts: String,
    /// The students of each group.
    pub groups: &'a BTreeMap<String, Vec<String>>,
}

impl Marker {
    pub fn has(&self, student: usize) -> bool {
        self.share.is_none_or(|it| student % it.of + 1 == it.number)
    }
}

impl FromStr for Share {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let halves = text.split_once('/');
        let share = halves.and_then(|(number, of)| {
            Some(Self {
                number: number.parse().ok()?,
                of: of.parse().ok()?,
            })
        });
        share
            .filter(|it| (1..=it.of).contains(&it.number))
            .ok_or("write 1/3, 2/3 or 3/3 for the shares of three markers")
    }
}

impl Editing<'_> {
    pub fn left(&self) -> String {
        let class = count(self.class_size, "student");
        match (self.students_left, self.questions_left) {
            (0, 0) => "Nothing left to review".into(),
            (0, questions) => format!("{} left", count(questions, "question")),
            (students, 0) => format!("{students} of {class} left"),
            (students, questions) => format!(
                "{students} of {class} left, {}",
                count(questions, "question")
            ),
        }
    }

    pub fn size_of(&self, group: &str) -> usize {
        self.groups.get(group).map_or(0, Vec::len)
    }
}
