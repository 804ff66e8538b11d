//! Matching the names and numbers in a teacher's files to students.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Result, bail};
use unicode_normalization::UnicodeNormalization;

use super::submission::{Class, Student, Submission};
use crate::text::sheet::Sheet;
use crate::text::{CodePage, list, quoted};

pub const ID_HEADINGS: [&str; 8] = [
    "id",
    "student id",
    "sis user id",
    "identifier",
    "username",
    "학번",
    "student",
    "name",
];
const NAME_HEADINGS: [&str; 5] = ["name", "full name", "student", "이름", "성명"];

/// Students by everything that they can be called, the surest keys first.
#[derive(Default)]
pub struct Directory([BTreeMap<String, BTreeSet<usize>>; 4]);

/// Case, spacing, punctuation, and the leading zeros that spreadsheets drop, do not count.
fn loose(text: &str) -> String {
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

impl Directory {
    /// Each student's id, and their name, number and e-mail address where known.
    pub fn new<'a>(students: impl IntoIterator<Item = (&'a str, [Option<&'a str>; 3])>) -> Self {
        let mut directory = Self::default();
        for (index, (id, [name, number, email])) in students.into_iter().enumerate() {
            // A plain folder is often named like 20231234_kim.
            let inner_numbers = id
                .split(|letter: char| !letter.is_ascii_digit())
                .filter(|digits| digits.len() >= 5);
            let team = |all: Option<&'a str>| all.into_iter().flat_map(|all| all.split(" + "));
            let keys = [
                vec![id.to_string()],
                team(number)
                    .chain(team(email))
                    .chain([id])
                    .map(loose)
                    .collect(),
                inner_numbers.map(loose).collect(),
                team(name).map(loose).collect(),
            ];
            for (level, keys) in directory.0.iter_mut().zip(keys) {
                for key in keys.into_iter().filter(|key| !key.is_empty()) {
                    level.entry(key).or_default().insert(index);
                }
            }
        }
        directory
    }

    pub fn of(submissions: &[Submission]) -> Self {
        Self::new(submissions.iter().map(|Submission { student, .. }| {
            (
                student.id.as_str(),
                [
                    Some(student.name.as_str()),
                    student.number.as_deref(),
                    student.email.as_deref(),
                ],
            )
        }))
    }

    /// Every student whom `key` could mean.
    pub fn find(&self, key: &str) -> Vec<usize> {
        let loose = loose(key);
        let found = self
            .0
            .iter()
            .zip([key, &loose, &loose, &loose])
            .find_map(|(level, key)| level.get(key));
        found.into_iter().flatten().copied().collect()
    }

    /// Fails when `key` could mean several students. `place` says where it was written.
    pub fn find_one(
        &self,
        key: &str,
        submissions: &[Submission],
        place: &str,
    ) -> Result<Option<usize>> {
        match &self.find(key)[..] {
            [] => Ok(None),
            &[index] => Ok(Some(index)),
            several => bail!(
                "{place}: {} could be {}; use the whole id",
                quoted(key),
                list(several.iter().map(|&index| &submissions[index].student.id))
            ),
        }
    }
}

/// Adds an empty submission for everyone on the roster who handed in nothing.
pub fn apply(path: &Path, class: &mut Class, code_page: CodePage) -> Result<()> {
    let sheet = Sheet::read(path, code_page, &ID_HEADINGS)?;
    let (id_column, name_column) = (sheet.require(&ID_HEADINGS)?, sheet.column(&NAME_HEADINGS));
    let directory = Directory::of(&class.submissions);
    let ids: Vec<_> = ID_HEADINGS[..6]
        .iter()
        .filter_map(|heading| sheet.column(&[heading]))
        .chain([id_column])
        .collect();
    let by_id = |row| {
        ids.iter()
            .map(|&column| directory.find(&crate::text::sheet::Row::get(row, column)))
            .find(|found| !found.is_empty())
            .unwrap_or_default()
    };
    let mut listed: BTreeSet<usize> = sheet.rows.iter().flat_map(by_id).collect();
    let mut absent = BTreeMap::new();
    for row in sheet
        .rows
        .iter()
        .filter(|row| by_id(row).is_empty() && !row.get(id_column).is_empty())
    {
        let (id, name) = (
            row.get(id_column),
            name_column
                .map(|column| row.get(column))
                .filter(|name| !name.is_empty()),
        );
        // A namesake of someone who is already accounted for is another person.
        match name
            .iter()
            .flat_map(|name| directory.find(name))
            .find(|index| !listed.contains(index))
        {
            Some(index) => listed.extend([index]),
            None => drop(absent.insert(
                id.clone(),
                Student {
                    name: name.unwrap_or_else(|| id.clone()),
                    number: Some(id.clone()),
                    id,
                    ..Student::default()
                },
            )),
        }
    }
    for (_, submission) in class
        .submissions
        .iter_mut()
        .enumerate()
        .filter(|(index, _)| !listed.contains(index))
    {
        submission.notes.push("not on the roster".into());
    }
    class
        .submissions
        .extend(absent.into_values().map(|student| Submission {
            student,
            notes: vec!["handed in nothing".into()],
            ..Submission::default()
        }));
    class
        .submissions
        .sort_by(|a, b| a.student.id.cmp(&b.student.id));
    Ok(())
}
