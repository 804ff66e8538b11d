//! Marks that a person gave in a spreadsheet.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, bail, ensure};

use super::effect::{Change, Effect, Override};
use super::overrides::Overrides;
use super::overrides_lock::Fingerprints;
use super::roll::Roll;
use crate::files::base_name;
use crate::intake::matching::{ID_HEADINGS, People};
use crate::points::Points;
use crate::suite::Criterion;
use crate::text::sheet::{Row, Sheet};
use crate::text::{CodePage, count, list, quoted, signature};

const COMMENT_HEADINGS: [&str; 3] = ["comment", "comments", "feedback"];
/// A copy of `grades.csv` makes a handy sheet, and has these besides its criteria.
const OWN_HEADINGS: [&str; 6] = [
    "score",
    "max_score",
    "late_percent",
    "faults",
    "overrides",
    "review",
];
const MOST_MISTAKES_SHOWN: usize = 20;

/// A checked sheet of marks.
#[derive(Default)]
pub struct MarksSheet {
    /// By the student's id.
    pub(super) marks: BTreeMap<String, Vec<Override>>,
    /// The files that each student had when their row was first read, by a signature of the row.
    pub lock: Fingerprints,
    pub review: Vec<String>,
}

/// The columns that hold marks and comments.
struct Columns<'a> {
    criteria: Vec<(usize, &'a Criterion)>,
    comment: Option<usize>,
}

impl MarksSheet {
    /// Fails with every row that is wrong, so that a sheet is applied whole or not at all.
    pub fn read(
        path: &Path,
        code_page: CodePage,
        overrides: &Overrides,
        roll: &Roll,
        lock: &Fingerprints,
    ) -> Result<Self> {
        let sheet = Sheet::read(path, code_page, &ID_HEADINGS)?;
        let (people, columns) = (
            People::of(&sheet),
            Columns::of(&sheet, &overrides.criteria)?,
        );
        let mut read = Self {
            review: columns.unused(&sheet, &people, overrides)?,
            ..Self::default()
        };
        let mut mistakes = Vec::new();
        for (row, found) in sheet
            .rows
            .iter()
            .zip(people.matches(&sheet.rows, &roll.directory))
        {
            let marks = columns.marks(&sheet, row);
            let student = quoted(&people.id(row));
            let added = match (marks, &found.submissions[..]) {
                (Err(mistake), _) => Err(mistake),
                (Ok(marks), _) if marks.is_empty() => Ok(()),
                (_, []) => Err(format!("no student matches {student}")),
                (Ok(marks), &[index]) => read.add(marks, index, roll, lock),
                (_, several) => {
                    let ids = several.iter().map(|&index| &roll.members[index].student.id);
                    Err(format!(
                        "{student} could be {}; use the whole id",
                        list(ids)
                    ))
                }
            };
            mistakes.extend(
                added
                    .err()
                    .map(|mistake| format!("{}: {mistake}", sheet.place(row))),
            );
        }
        if mistakes.len() > MOST_MISTAKES_SHOWN {
            let more = mistakes.split_off(MOST_MISTAKES_SHOWN).len();
            mistakes.push(format!("and {}", count(more, "more row")));
        }
        ensure!(
            mistakes.is_empty(),
            "{}\nNo mark of the sheet was applied.",
            mistakes.join("\n")
        );
        Ok(read)
    }

    fn add(
        &mut self,
        mut marks: Vec<Override>,
        index: usize,
        roll: &Roll,
        lock: &Fingerprints,
    ) -> Result<(), String> {
        let member = &roll.members[index];
        let id = &member.student.id;
        let key = signature(&serde_json::to_string(&(id, &marks)).expect("marks are plain data"));
        let then = lock.get(&key).unwrap_or(&member.fingerprint);
        for mark in &mut marks {
            mark.is_stale = *then != member.fingerprint;
        }
        self.lock.insert(key, then.clone());
        let known = self.marks.entry(id.clone()).or_default();
        for mark in marks {
            if known
                .iter()
                .any(|earlier| earlier.effect == mark.effect && earlier.comment == mark.comment)
            {
                continue;
            }
            if let Effect::Mark { criterion, .. } = &mark.effect
                && known.iter().any(|earlier| earlier.marks(criterion))
            {
                return Err(format!(
                    "{id} has another mark for {criterion} in an earlier row"
                ));
            }
            known.push(mark);
        }
        Ok(())
    }
}

impl<'a> Columns<'a> {
    fn of(sheet: &Sheet, criteria: &'a [Criterion]) -> Result<Self> {
        let mut found: Vec<(usize, &Criterion)> = Vec::new();
        for criterion in criteria {
            let Some(column) = sheet.column(&[&criterion.id, &criterion.title]) else {
                continue;
            };
            if let Some((_, other)) = found.iter().find(|(known, _)| *known == column) {
                bail!(
                    "{}: the column `{}` could be {} or {}; use the criterion's id",
                    sheet.name,
                    sheet.header[column],
                    other.id,
                    criterion.id
                );
            }
            ensure!(
                sheet
                    .header
                    .iter()
                    .filter(|heading| heading.trim() == sheet.header[column].trim())
                    .count()
                    == 1,
                "{} has two columns named `{}`",
                sheet.name,
                sheet.header[column]
            );
            found.push((column, criterion));
        }
        let comment = sheet
            .column(&COMMENT_HEADINGS)
            .filter(|column| found.iter().all(|(known, _)| known != column));
        Ok(Self {
            criteria: found,
            comment,
        })
    }

    /// A warning for each column that is not read. One that looks meant for a criterion is an error.
    fn unused(&self, sheet: &Sheet, people: &People, overrides: &Overrides) -> Result<Vec<String>> {
        let has_column = |criterion: &Criterion| {
            self.criteria
                .iter()
                .any(|(_, known)| known.id == criterion.id)
        };
        let lacks_a_criterion = self.criteria.is_empty()
            || overrides
                .manual_criteria
                .iter()
                .any(|manual| !has_column(&manual.criterion));
        let mut warnings = Vec::new();
        for (column, heading) in sheet.header.iter().enumerate() {
            let is_read = self.comment == Some(column)
                || people.reads(column)
                || self.criteria.iter().any(|(known, _)| *known == column);
            let cells: Vec<_> = sheet
                .rows
                .iter()
                .map(|row| row.get(column))
                .filter(|cell| !cell.is_empty())
                .collect();
            if is_read
                || cells.is_empty()
                || (OWN_HEADINGS.contains(&heading.as_str()) && !self.criteria.is_empty())
            {
                continue;
            }
            ensure!(
                !(lacks_a_criterion && cells.iter().all(|cell| Points::parse(cell).is_some())),
                "{}: the column `{heading}` is no criterion; there are {}\nRename or remove it, or add a [[criterion]] to overrides.toml.",
                sheet.name,
                list(overrides.criteria.iter().map(|criterion| &criterion.id))
            );
            warnings.push(format!(
                "{}: the column `{heading}` is no criterion, and was not read",
                base_name(&sheet.name)
            ));
        }
        Ok(warnings)
    }

    fn marks(&self, sheet: &Sheet, row: &Row) -> Result<Vec<Override>, String> {
        if (sheet.header.len()..row.cells.len()).any(|column| !row.get(column).is_empty()) {
            return Err("the row has more cells than the header; put quotes around a mark or a comment that holds the separator".into());
        }
        let mut marks = Vec::new();
        for &(
            column,
            Criterion {
                id,
                points: maximum,
                ..
            },
        ) in &self.criteria
        {
            let cell = row.get(column);
            if cell.is_empty() {
                continue;
            }
            let score =
                Points::parse(&cell).filter(|score| (Points::ZERO..=*maximum).contains(score));
            let score = score.ok_or_else(|| {
                format!(
                    "{id} is marked from 0 to {maximum}, and {} is not that",
                    quoted(&cell)
                )
            })?;
            marks.push(Override::new(
                Effect::Mark {
                    criterion: id.clone(),
                    change: Change::Set(score),
                },
                String::new(),
            ));
        }
        let comment = self
            .comment
            .and_then(|column| row.cells.get(column))
            .map_or("", |cell| cell.trim());
        if !comment.is_empty() {
            marks.push(Override::new(Effect::Comment(None), comment.into()));
        }
        Ok(marks)
    }
}
