//! The entries of `overrides.toml`, as they are written.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::{Error, Result};
use serde::{Deserialize, Serialize};
use toml::Spanned;

use crate::base::points::Points;
use crate::base::text::signature;
use crate::base::text::toml_file::TomlFile;
use crate::findings::Answers;
pub use crate::suite::spec::WrittenAnswer;

pub const FORMAT: i64 = 1;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenFile {
    #[serde(rename = "format")]
    _format: Option<i64>,
    #[serde(default)]
    criterion: Vec<Spanned<WrittenCriterion>>,
    #[serde(default, rename = "override")]
    overrides: Vec<Spanned<WrittenOverride>>,
    #[serde(default)]
    answer: Vec<Spanned<WrittenAnswer>>,
}

/// A `[[criterion]]`.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WrittenCriterion {
    pub id: String,
    pub points: Points,
    pub title: Option<String>,
    pub default: Option<Points>,
}

/// An `[[override]]`. Its JSON names it in the lock, so a new field must be left out when unset.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WrittenOverride {
    pub student: Option<toml::Value>,
    pub group: Option<String>,
    pub criterion: Option<String>,
    pub set: Option<Points>,
    pub adjust: Option<Points>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub forgive: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<Points>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reviewed: Option<Vec<String>>,
    pub comment: Option<String>,
    /// The fingerprint of later files, for which a marker has let it stand.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confirmed: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by: Option<String>,
}

/// One entry of any kind.
#[derive(Clone, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Record {
    Criterion(WrittenCriterion),
    Override(WrittenOverride),
    Answer(WrittenAnswer),
}

impl Record {
    /// The student whom it names, as written.
    pub fn student(&self) -> Option<String> {
        match self {
            Self::Override(made) => made.student_name(),
            _ => None,
        }
    }

    /// The array of tables that it stands in.
    pub fn table(&self) -> &'static str {
        match self {
            Self::Criterion(_) => "criterion",
            Self::Override(_) => "override",
            Self::Answer(_) => "answer",
        }
    }

    /// Changes when any of its fields does.
    pub fn key(&self) -> String {
        signature(&serde_json::to_string(self).expect("records are plain data"))
    }

    /// What it does, in a few words and without saying to whom.
    pub fn describe(&self) -> String {
        let (deed, comment) = match self {
            Self::Criterion(new) => (
                format!("added the criterion {}, of {} points", new.id, new.points),
                &new.title,
            ),
            Self::Answer(answer) => (
                format!("answered {}", if answer.same { "yes" } else { "no" }),
                &answer.comment,
            ),
            Self::Override(made) => (made.describe(), &made.comment),
        };
        let deed = match self.author() {
            Some(author) => format!("{author} {deed}"),
            None => deed,
        };
        match comment.as_deref() {
            None | Some("") => deed,
            Some(comment) => format!("{deed}: {comment}"),
        }
    }

    fn author(&self) -> Option<&str> {
        match self {
            Self::Criterion(_) => None,
            Self::Override(made) => made.by.as_deref(),
            Self::Answer(answer) => answer.by.as_deref(),
        }
    }

    pub fn sign(&mut self, marker: Option<&str>) {
        match self {
            Self::Criterion(_) => {}
            Self::Override(WrittenOverride { by, .. }) | Self::Answer(WrittenAnswer { by, .. }) => {
                *by = marker.map(String::from)
            }
        }
    }
}

impl WrittenOverride {
    /// A student's number may be written without quotes.
    pub fn student_name(&self) -> Option<String> {
        let name = self.student.as_ref()?;
        Some(name.as_str().map_or_else(|| name.to_string(), String::from))
    }

    /// Whether both can hold for the same students. Two adjustments would add up, though each marker meant one.
    pub fn agrees_with(&self, other: &Self) -> bool {
        match (self.forgive, other.forgive) {
            (Some(a), Some(b)) => a == b,
            _ if self.cost.is_some() && other.cost.is_some() => self.cost == other.cost,
            _ if self.criterion.is_none() || self.criterion != other.criterion => true,
            _ => self.set.is_some() && self.set == other.set,
        }
    }

    fn describe(&self) -> String {
        let criterion = self.criterion.as_deref().unwrap_or_default();
        let group = self.group.as_deref().unwrap_or_default();
        let for_group = if group.is_empty() {
            String::new()
        } else {
            format!(" for {group}")
        };
        if self.forgive == Some(true) {
            format!("forgave {group}")
        } else if let Some(points) = self.cost {
            format!("priced {group} at {points}")
        } else if let Some(points) = self.set {
            format!("set {criterion} to {points}{for_group}")
        } else if let Some(points) = self.adjust {
            format!("adjusted {criterion} by {points}{for_group}")
        } else if let (Some(file), Some(line)) = (&self.file, self.line) {
            format!("commented on {file}:{line}")
        } else if self.reviewed.is_some() {
            "reviewed".into()
        } else {
            format!("commented{for_group}")
        }
    }
}

/// A file's entries, each kind in its written order. Criteria come first, since overrides name them.
pub fn records(file: &TomlFile) -> Result<Vec<Spanned<Record>>> {
    fn each<T>(
        entries: Vec<Spanned<T>>,
        kind: fn(T) -> Record,
    ) -> impl Iterator<Item = Spanned<Record>> {
        entries
            .into_iter()
            .map(move |entry| Spanned::new(entry.span(), kind(entry.into_inner())))
    }
    let written: WrittenFile = file.parse_version(FORMAT)?;
    Ok(each(written.criterion, Record::Criterion)
        .chain(each(written.overrides, Record::Override))
        .chain(each(written.answer, Record::Answer))
        .collect())
}

impl WrittenAnswer {
    pub fn add_to(&self, answers: &mut Answers) -> Result<(), String> {
        let known = answers
            .entry(self.question.trim().into())
            .or_insert(self.same);
        if *known == self.same {
            Ok(())
        } else {
            Err(format!(
                "`{}` has been answered the other way already",
                self.question
            ))
        }
    }
}

/// An entry of one of several files.
pub struct PlacedEntry<'a> {
    pub file: &'a TomlFile,
    span: Range<usize>,
    pub record: Record,
}

impl PlacedEntry<'_> {
    pub fn error(&self, message: &str) -> Error {
        self.file.error_at(self.span.clone(), message)
    }

    /// Names both entries.
    pub fn conflict_with(&self, other: &Self) -> Error {
        let line = other
            .file
            .text
            .bytes()
            .take(other.span.start)
            .filter(|&byte| byte == b'\n')
            .count()
            + 1;
        self.error(&format!(
            "this differs from {}, line {line} ({}); change one of them, or leave a file out with --forget",
            other.file.name,
            other.record.describe()
        ))
    }
}

/// The entries of all files, criteria first. What an earlier file says already is left out, as markers often
/// start from copies of one file.
pub fn of_all(files: &[TomlFile]) -> Result<Vec<PlacedEntry<'_>>> {
    let (mut all, mut first_with) = (Vec::<PlacedEntry>::new(), BTreeMap::<_, usize>::new());
    for file in files {
        let start = all.len();
        for record in records(file)? {
            let (span, record) = (record.span(), record.into_inner());
            let placed = PlacedEntry { file, span, record };
            let subject = match &placed.record {
                Record::Criterion(new) => new.id.clone(),
                Record::Answer(answer) => answer.question.trim().into(),
                made => made.key(),
            };
            let first = *first_with
                .entry((placed.record.table(), subject))
                .or_insert(all.len());
            if first >= start {
                all.push(placed);
                continue;
            }
            let agrees = match (&placed.record, &all[first].record) {
                (Record::Criterion(a), Record::Criterion(b)) => {
                    (a.points, a.default) == (b.points, b.default)
                }
                (Record::Answer(a), Record::Answer(b)) => a.same == b.same,
                _ => true,
            };
            if !agrees {
                return Err(placed.conflict_with(&all[first]));
            }
        }
    }
    all.sort_by_key(|placed| !matches!(placed.record, Record::Criterion(_)));
    Ok(all)
}

/// The files' answers. Unlike their overrides, they bear on judging, so they are read before it.
pub fn answers(files: &[TomlFile]) -> Result<Answers> {
    let mut answers = Answers::new();
    for placed in of_all(files)? {
        if let Record::Answer(answer) = &placed.record {
            answer
                .add_to(&mut answers)
                .map_err(|message| placed.error(&message))?;
        }
    }
    Ok(answers)
}
