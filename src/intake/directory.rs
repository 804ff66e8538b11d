//! Finding a student by any of the names and numbers that people use.

use std::collections::{BTreeMap, BTreeSet};

use unicode_normalization::UnicodeNormalization;

use super::clones;
use super::submission::Submission;
pub use super::submission::{BETWEEN_MEMBERS, Identity};

const SHORTEST_STUDENT_NUMBER: usize = 5;

/// Students by everything that they can be called.
pub struct Directory<'a> {
    pub students: Vec<Identity<'a>>,
    /// The surest keys first.
    levels: [BTreeMap<String, BTreeSet<usize>>; 4],
}

/// Case, spacing, punctuation, and the leading zeros that spreadsheets drop, do not count.
pub fn loose(text: &str) -> String {
    let text = text
        .trim()
        .strip_suffix(".0")
        .filter(|whole| whole.bytes().all(|byte| byte.is_ascii_digit()))
        .unwrap_or(text);
    let letters: String = text
        .nfc()
        .filter(|letter| letter.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect();
    if letters.bytes().all(|byte| byte.is_ascii_digit()) && letters.len() > 1 {
        letters.trim_start_matches('0').into()
    } else {
        letters
    }
}

fn members(all: Option<&str>) -> impl Iterator<Item = &str> {
    all.into_iter().flat_map(|all| all.split(BETWEEN_MEMBERS))
}

impl<'a> Directory<'a> {
    pub fn new(students: Vec<Identity<'a>>) -> Self {
        let mut levels: [BTreeMap<String, BTreeSet<usize>>; 4] = Default::default();
        let of_clones = clones::logins(&Vec::from_iter(students.iter().map(|it| it.id)));
        for (index, student) in students.iter().enumerate() {
            let numbers = members(student.number).chain(members(student.email));
            // A plain folder is often named like 20231234_kim.
            let inner_numbers = student
                .id
                .split(|letter: char| !letter.is_ascii_digit())
                .filter(|digits| digits.len() >= SHORTEST_STUDENT_NUMBER);
            let login = student.login_and_name().map(|(login, _)| login);
            let keys = [
                vec![student.id.to_string()],
                numbers.chain([student.id]).map(loose).collect(),
                inner_numbers
                    .chain(login)
                    .chain(of_clones[index].clone())
                    .map(loose)
                    .collect(),
                student.names().map(loose).collect(),
            ];
            for (level, keys) in levels.iter_mut().zip(keys) {
                for key in keys.into_iter().filter(|key| !key.is_empty()) {
                    level.entry(key).or_default().insert(index);
                }
            }
        }
        Self { students, levels }
    }

    pub fn of(submissions: &'a [Submission]) -> Self {
        Self::new(
            submissions
                .iter()
                .map(|work| work.student.identity())
                .collect(),
        )
    }

    /// Every student whom `key` most likely means.
    pub fn find(&self, key: &str) -> Vec<usize> {
        self.find_by_level(key).next().unwrap_or_default()
    }

    /// The students whom `key` could mean, the likeliest first.
    pub fn find_by_level(&self, key: &str) -> impl Iterator<Item = Vec<usize>> {
        let keys = [key.to_string(), loose(key), loose(key), loose(key)];
        let found = self
            .levels
            .iter()
            .zip(keys)
            .filter_map(|(level, key)| level.get(&key));
        found.map(|indices| indices.iter().copied().collect())
    }
}
