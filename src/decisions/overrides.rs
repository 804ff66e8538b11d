//! A person's changes to the marks, kept in a file of their own so that they outlive regrading.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::overrides_lock::{Fingerprints, Lock};
use crate::intake::Submission;
use crate::intake::directory::Directory;
use crate::judgement::Answers;
use crate::points::Points;
use crate::suite::{Criterion, PartRubric};
use crate::text::toml_file::TomlFile;
use crate::text::{CodePage, list, read_file, signature};

pub const FILE_NAME: &str = "overrides.toml";
const FORMAT: i64 = 1;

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

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenAnswer {
    question: String,
    same: bool,
    #[serde(rename = "comment")]
    _comment: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenCriterion {
    id: String,
    points: Points,
    title: Option<String>,
    default: Option<Points>,
}

/// Its JSON names it in the lock, so its fields and their order are part of that format.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenOverride {
    student: Option<toml::Value>,
    group: Option<String>,
    criterion: String,
    set: Option<Points>,
    adjust: Option<Points>,
    comment: String,
}

/// A criterion that only a person marks.
#[derive(Clone, Serialize, Deserialize)]
pub struct ManualCriterion {
    pub criterion: Criterion,
    /// What a student gets who has no override. Without it, they are queued for marking.
    pub default: Option<Points>,
}

/// One override, as it bears on one student.
#[derive(Clone, Serialize, Deserialize)]
pub struct Override {
    /// It holds only if the student has this group's fault.
    pub group: Option<String>,
    /// The student was in that group earlier, with the files that they have now.
    pub was_member: bool,
    pub criterion: String,
    pub change: Change,
    pub comment: String,
    /// The student's files have changed since it was made.
    pub is_stale: bool,
}

/// What an override does to a criterion's mark.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Change {
    Set(Points),
    Adjust(Points),
}

/// The report that the teacher last looked at, as far as overrides refer to it.
#[derive(Default)]
pub struct LastSeen {
    pub fingerprints: Fingerprints,
    /// The students of each group.
    pub groups: BTreeMap<String, Vec<String>>,
}

/// A checked `overrides.toml`.
#[derive(Default)]
pub struct Overrides {
    /// As it was written.
    pub text: String,
    pub manual_criteria: Vec<ManualCriterion>,
    /// Those for groups come first, so that one for a student has the last word.
    entries: Vec<Entry>,
    /// Overrides that match nobody.
    pub review: Vec<String>,
}

struct Entry {
    /// `None` for a group.
    student: Option<String>,
    template: Override,
    fingerprints: Fingerprints,
    members: BTreeSet<String>,
}

struct Loader<'a> {
    file: &'a TomlFile,
    /// Each criterion's id and maximum.
    maxima: Vec<(String, Points)>,
    class: &'a [Submission],
    directory: Directory<'a>,
    seen: &'a LastSeen,
    old_lock: Lock,
    lock: Lock,
    loaded: Overrides,
}

fn read(path: &Path, code_page: CodePage) -> Result<(TomlFile, WrittenFile)> {
    let file = TomlFile {
        name: path.display().to_string(),
        text: read_file(path, code_page)?,
    };
    let written = file.parse_version(FORMAT)?;
    Ok((file, written))
}

/// The file's answers. Unlike its overrides, they bear on judging, so they are read before it.
pub fn answers(path: &Path, code_page: CodePage) -> Result<Answers> {
    let (file, written) = read(path, code_page)?;
    let mut answers = Answers::new();
    for entry in written.answer {
        let (span, WrittenAnswer { question, same, .. }) = (entry.span(), entry.into_inner());
        if answers.insert(question.trim().into(), same) == Some(!same) {
            return Err(file.error_at(
                span,
                &format!("`{question}` has been answered the other way already"),
            ));
        }
    }
    Ok(answers)
}

impl Overrides {
    /// Also brings the lock beside the file up to date.
    pub fn load(
        path: &Path,
        rubric: &[PartRubric],
        class: &[Submission],
        seen: &LastSeen,
        code_page: CodePage,
    ) -> Result<Self> {
        let (file, written) = read(path, code_page)?;
        let lock_path = path.with_extension("lock");
        let mut maxima = Vec::new();
        for part in rubric {
            maxima.extend(
                part.criteria
                    .iter()
                    .map(|criterion| (part.criterion_id(&criterion.id), criterion.points)),
            );
        }
        let mut loader = Loader {
            file: &file,
            maxima,
            class,
            directory: Directory::of(class),
            seen,
            old_lock: Lock::read(&lock_path)?,
            lock: Lock::default(),
            loaded: Self::default(),
        };
        for criterion in written.criterion {
            loader.add_criterion(criterion.span(), criterion.into_inner())?;
        }
        for entry in written.overrides {
            loader.add_override(entry.span(), entry.into_inner())?;
        }
        if loader.lock != loader.old_lock {
            loader.lock.write(&lock_path)?;
        }
        let mut loaded = loader.loaded;
        loaded.entries.sort_by_key(|entry| entry.student.is_some());
        Ok(Self {
            text: file.text,
            ..loaded
        })
    }

    pub fn groups(&self) -> Vec<String> {
        self.entries
            .iter()
            .filter_map(|entry| entry.template.group.clone())
            .collect()
    }

    /// Those that name this student or their team's work, and those for groups.
    pub fn bearing_on(&self, work: &Submission) -> Vec<Override> {
        let (id, fingerprint) = (&work.student.id, work.fingerprint());
        let mut overrides = Vec::new();
        for entry in &self.entries {
            let id = match &entry.student {
                Some(named) if work.student.team.as_ref() == Some(named) => named,
                _ => id,
            };
            if entry.student.as_ref().is_none_or(|student| student == id) {
                let is_stale = entry
                    .fingerprints
                    .get(id)
                    .is_some_and(|then| *then != fingerprint);
                let was_member = entry.members.contains(id) && !is_stale;
                overrides.push(Override {
                    was_member,
                    is_stale,
                    ..entry.template.clone()
                });
            }
        }
        overrides
    }
}

impl Loader<'_> {
    fn add_criterion(&mut self, span: Range<usize>, written: WrittenCriterion) -> Result<()> {
        let WrittenCriterion {
            id,
            points,
            title,
            default,
        } = written;
        if self.maxima.iter().any(|(known, _)| *known == id) {
            return Err(self
                .file
                .error_at(span, &format!("there is a criterion `{id}` already")));
        }
        if !(Points::ZERO..=points).contains(&default.unwrap_or_default()) {
            return Err(self.file.error_at(
                span,
                "points cannot be negative, and the default cannot exceed them",
            ));
        }
        self.maxima.push((id.clone(), points));
        let criterion = Criterion {
            title: title.unwrap_or_else(|| id.clone()),
            id,
            points,
        };
        self.loaded
            .manual_criteria
            .push(ManualCriterion { criterion, default });
        Ok(())
    }

    fn add_override(&mut self, span: Range<usize>, written: WrittenOverride) -> Result<()> {
        let change = self
            .change_of(&written)
            .map_err(|message| self.file.error_at(span.clone(), &message))?;
        let mut targets: Vec<&Submission> = self.class.iter().collect();
        if let Some(key) = &written.student {
            let key = key.as_str().map_or_else(|| key.to_string(), String::from);
            targets = self
                .directory
                .find(&key)
                .into_iter()
                .map(|index| &self.class[index])
                .collect();
            if targets.len() > 1 {
                let ids = list(targets.iter().map(|work| &work.student.id));
                return Err(self.file.error_at(span, &format!("`{key}` could be {ids}")));
            }
            if targets.is_empty() {
                self.loaded.review.push(format!(
                    "an override names the student `{key}`, but no submission matches"
                ));
            }
        }
        let fingerprints = self.lock_fingerprints(&written, &targets)?;
        let Some(first) = targets.first() else {
            return Ok(());
        };
        let members = written
            .group
            .as_ref()
            .map(|group| self.lock_members(group))
            .unwrap_or_default();
        self.loaded.entries.push(Entry {
            student: written.student.is_some().then(|| first.student.id.clone()),
            template: Override {
                group: written.group,
                was_member: false,
                criterion: written.criterion,
                change,
                comment: written.comment,
                is_stale: false,
            },
            fingerprints,
            members,
        });
        Ok(())
    }

    fn change_of(&self, written: &WrittenOverride) -> Result<Change, String> {
        let Some((id, maximum)) = self.maxima.iter().find(|(id, _)| *id == written.criterion)
        else {
            let ids: Vec<_> = self.maxima.iter().map(|(id, _)| id.as_str()).collect();
            return Err(format!(
                "there is no criterion `{}`; there are {}",
                written.criterion,
                ids.join(", ")
            ));
        };
        let has_one_target = written.student.is_some() != written.group.is_some();
        match (has_one_target, written.set, written.adjust) {
            (true, Some(score), None) if (Points::ZERO..=*maximum).contains(&score) => {
                Ok(Change::Set(score))
            }
            (true, Some(_), None) => Err(format!("{id} is marked from 0 to {maximum}")),
            (true, None, Some(points)) => Ok(Change::Adjust(points)),
            _ => Err(
                "an override has one of `student` and `group`, and one of `set` and `adjust`"
                    .into(),
            ),
        }
    }

    /// The files that the students had when the override first appeared.
    fn lock_fingerprints(
        &mut self,
        written: &WrittenOverride,
        targets: &[&Submission],
    ) -> Result<Fingerprints> {
        let identity = signature(&serde_json::to_string(written)?);
        let mut fingerprints = self
            .old_lock
            .overrides
            .get(&identity)
            .cloned()
            .unwrap_or_default();
        if fingerprints.is_empty() {
            for work in targets {
                let seen = self.seen.fingerprints.get(&work.student.id).cloned();
                fingerprints.insert(
                    work.student.id.clone(),
                    seen.unwrap_or_else(|| work.fingerprint()),
                );
            }
        }
        self.lock.overrides.insert(identity, fingerprints.clone());
        Ok(fingerprints)
    }

    fn lock_members(&mut self, group: &str) -> BTreeSet<String> {
        let mut members = self
            .old_lock
            .members
            .get(group)
            .cloned()
            .unwrap_or_default();
        members.extend(self.seen.groups.get(group).into_iter().flatten().cloned());
        if !members.is_empty() {
            self.lock.members.insert(group.into(), members.clone());
        }
        members
    }
}
