//! A person's changes to the marks, kept in a file of their own so that they outlive regrading.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use toml::Spanned;

use crate::files;
use crate::intake::Submission;
use crate::intake::roster::Directory;
use crate::points::Points;
use crate::report::{CriterionReport, OverrideReport, RubricEntry, SubmissionReport};
use crate::text::toml_file::TomlFile;
use crate::text::{CodePage, list, read_file};

pub const FILE_NAME: &str = "overrides.toml";
const FORMAT: i64 = 1;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    #[serde(rename = "format")]
    _format: Option<i64>,
    #[serde(default)]
    criterion: Vec<Spanned<ManualCriterion>>,
    #[serde(default, rename = "override")]
    overrides: Vec<Spanned<Override>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ManualCriterion {
    id: String,
    points: Points,
    title: Option<String>,
    /// What a student gets who has no override. Without it, they are queued for marking.
    default: Option<Points>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Override {
    student: Option<toml::Value>,
    group: Option<String>,
    criterion: String,
    set: Option<Points>,
    adjust: Option<Points>,
    comment: String,
}

/// The files that each student had when each override first appeared.
#[derive(Default, PartialEq, Clone, Serialize, Deserialize)]
struct Lock {
    format: i64,
    overrides: BTreeMap<String, BTreeMap<String, String>>,
}

#[derive(Default, Serialize)]
pub struct Overrides {
    pub manual: Vec<(RubricEntry, Option<Points>)>,
    /// Those for groups come first, so that one for a student has the last word.
    entries: Vec<Entry>,
    pub review: Vec<String>,
}

#[derive(Serialize)]
struct Entry {
    written: Override,
    student: Option<String>,
    fingerprints: BTreeMap<String, String>,
}

impl Overrides {
    /// `seen` gives the fingerprints in the report that the teacher last looked at.
    pub fn load(
        path: &Path,
        rubric: &[RubricEntry],
        class: &[Submission],
        seen: impl FnOnce() -> BTreeMap<String, String>,
        code_page: CodePage,
    ) -> Result<Self> {
        let file = TomlFile {
            name: path.display().to_string(),
            text: read_file(path, code_page)?,
        };
        let written: Written = file.parse_version(FORMAT)?;
        let mut loaded = Self::default();
        let mut rubric = rubric.to_vec();
        for (span, manual) in written
            .criterion
            .into_iter()
            .map(|manual| (manual.span(), manual.into_inner()))
        {
            if rubric.iter().any(|known| known.id == manual.id) {
                return Err(file.error_at(
                    span,
                    &format!("there is a criterion `{}` already", manual.id),
                ));
            } else if manual.points < Points::ZERO
                || manual
                    .default
                    .is_some_and(|default| default < Points::ZERO || default > manual.points)
            {
                return Err(file.error_at(
                    span,
                    "points cannot be negative, and the default cannot exceed them",
                ));
            }
            rubric.push(RubricEntry {
                title: manual.title.unwrap_or_else(|| manual.id.clone()),
                id: manual.id,
                max_score: manual.points,
            });
            loaded
                .manual
                .extend(rubric.last().map(|entry| (entry.clone(), manual.default)));
        }

        let lock_path = path.with_extension("lock");
        let old_lock: Lock = match std::fs::read(&lock_path) {
            Ok(bytes) => serde_json::from_slice(&bytes)
                .with_context(|| format!("{} is damaged; delete it", lock_path.display()))?,
            Err(_) => Lock {
                format: FORMAT,
                ..Lock::default()
            },
        };
        let (mut lock, directory, seen) = (
            Lock {
                format: FORMAT,
                ..Lock::default()
            },
            Directory::of(class),
            std::cell::LazyCell::new(seen),
        );
        for (span, written) in written
            .overrides
            .into_iter()
            .map(|entry| (entry.span(), entry.into_inner()))
        {
            let fail = |message: &str| Err(file.error_at(span.clone(), message));
            let Some(criterion) = rubric.iter().find(|known| known.id == written.criterion) else {
                return fail(&format!(
                    "there is no criterion `{}`; there are {}",
                    written.criterion,
                    rubric
                        .iter()
                        .map(|known| known.id.as_str())
                        .collect::<Vec<_>>()
                        .join(", ")
                ));
            };
            if written.student.is_some() == written.group.is_some()
                || written.set.is_some() == written.adjust.is_some()
            {
                return fail(
                    "an override has one of `student` and `group`, and one of `set` and `adjust`",
                );
            } else if written
                .set
                .is_some_and(|score| score < Points::ZERO || score > criterion.max_score)
            {
                return fail(&format!(
                    "{} is marked from 0 to {}",
                    criterion.id, criterion.max_score
                ));
            }
            let key = written
                .student
                .as_ref()
                .map(|key| key.as_str().map_or_else(|| key.to_string(), String::from));
            let targets: Vec<&Submission> = match key.as_ref().map(|key| (key, directory.find(key)))
            {
                None => class.iter().collect(),
                Some((key, found)) if found.len() > 1 => {
                    return fail(&format!(
                        "`{key}` could be {}",
                        list(found.iter().map(|&index| &class[index].student.id))
                    ));
                }
                Some((_, found)) => found.iter().map(|&index| &class[index]).collect(),
            };
            let identity = crate::judge::signature(&serde_json::to_string(&written)?);
            let fingerprint = |work: &&Submission| {
                (
                    work.student.id.clone(),
                    seen.get(&work.student.id)
                        .cloned()
                        .unwrap_or_else(|| work.fingerprint()),
                )
            };
            let fingerprints = old_lock
                .overrides
                .get(&identity)
                .filter(|known| !known.is_empty())
                .cloned()
                .unwrap_or_else(|| targets.iter().map(fingerprint).collect());
            lock.overrides.insert(identity, fingerprints.clone());
            match (key, targets.first()) {
                (Some(key), None) => loaded.review.push(format!(
                    "an override names the student `{key}`, but no submission matches"
                )),
                (key, target) => loaded.entries.push(Entry {
                    written,
                    student: key.and(target).map(|work| work.student.id.clone()),
                    fingerprints,
                }),
            }
        }
        if lock != old_lock {
            files::write(&lock_path, serde_json::to_string_pretty(&lock)? + "\n")?;
        }
        loaded.entries.sort_by_key(|entry| entry.student.is_some());
        Ok(loaded)
    }

    pub fn groups(&self) -> Vec<String> {
        self.entries
            .iter()
            .filter_map(|entry| entry.written.group.clone())
            .collect()
    }

    pub fn apply(&self, report: &mut SubmissionReport) {
        for (entry, default) in &self.manual {
            let is_marked = default.is_some()
                || self
                    .entries
                    .iter()
                    .any(|other| other.written.criterion == entry.id && other.concerns(report));
            report
                .review
                .extend((!is_marked).then(|| format!("{} has not been marked yet", entry.id)));
            report.criteria.push(CriterionReport {
                id: entry.id.clone(),
                score: Some(default.unwrap_or_default()),
                max_score: entry.max_score,
            });
        }
        for entry in &self.entries {
            let Override {
                criterion,
                set,
                adjust,
                comment,
                group,
                ..
            } = &entry.written;
            let Some(marked) = Some(entry.concerns(report))
                .filter(|&concerns| concerns)
                .and_then(|_| {
                    report
                        .criteria
                        .iter_mut()
                        .find(|known| known.id == *criterion)
                })
            else {
                continue;
            };
            // An adjustment needs a mark to start from.
            let Some(to) = set.or(marked.score.map(|from| from + adjust.unwrap_or_default()))
            else {
                continue;
            };
            let to = to.clamp(Points::ZERO, marked.max_score);
            let is_stale = entry
                .fingerprints
                .get(&report.id)
                .is_some_and(|then| *then != report.fingerprint);
            report.review.extend(is_stale.then(|| {
                format!("the files have changed since the override of {criterion}; edit the override to confirm it")
            }));
            report.overrides.push(OverrideReport {
                criterion: criterion.clone(),
                from: marked.score.replace(to),
                to,
                comment: comment.clone(),
                group: group.clone(),
                stale: is_stale,
            });
        }
    }
}

impl Entry {
    fn concerns(&self, report: &SubmissionReport) -> bool {
        self.student.as_ref() == Some(&report.id)
            || report
                .findings
                .iter()
                .any(|finding| Some(&finding.group) == self.written.group.as_ref())
    }
}
