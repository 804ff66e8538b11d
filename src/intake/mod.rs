//! From a folder or an archive to one submission for each student.

mod entries;
mod layouts;
pub mod roster;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, ensure};
use serde::Serialize;

use crate::files::{Files, extension};
use crate::text::{CodePage, count};
use entries::Content;

const MOST_KEPT_PER_STUDENT: usize = 32 << 20;

/// Which files grading needs. The rest are only listed.
pub struct Wanted {
    pub extensions: Vec<String>,
    pub file_names: Vec<String>,
    pub report_extensions: Vec<String>,
    /// For grading outputs, which can have any name.
    pub keeps_everything: bool,
    pub code_page: CodePage,
}

#[derive(Clone, Default, Serialize)]
pub struct Student {
    pub id: String,
    pub name: String,
    /// Whatever the LMS knows the student by.
    pub number: Option<String>,
    pub email: Option<String>,
    /// As the archive wrote it.
    pub submitted: Option<String>,
    /// Canvas says only whether work was late.
    pub marked_late: Option<bool>,
    /// The work is one file named after the student, so it cannot have the name that the suite asks for.
    pub has_lone_file: bool,
}

#[derive(Default, Serialize)]
pub struct Submission {
    pub student: Student,
    pub files: Files,
    pub other_files: Vec<String>,
    /// Entries that could not be taken, each with its cause.
    pub refused: Vec<String>,
    pub notes: Vec<String>,
}

pub struct Class {
    /// Sorted by id.
    pub submissions: Vec<Submission>,
    /// Entries that are nobody's.
    pub review: Vec<String>,
}

impl Wanted {
    fn keeps_source(&self, path: &str) -> bool {
        self.keeps_everything || self.extensions.contains(&extension(path))
    }

    fn keeps(&self, path: &str) -> bool {
        self.keeps_source(path) || layouts::is_metadata(path)
    }

    fn largest_file(&self, path: &str) -> u64 {
        if layouts::is_metadata(path) {
            256 << 20
        } else if self.keeps_everything {
            8 << 20
        } else {
            1 << 20
        }
    }

    pub fn is_report(&self, path: &str) -> bool {
        self.report_extensions.iter().any(|known| {
            known
                .trim_start_matches('.')
                .eq_ignore_ascii_case(&extension(path))
        })
    }
}

impl Student {
    pub fn new(name: &str, number: Option<&str>) -> Self {
        let id = number.map_or(name.into(), |number| format!("{name}_{number}"));
        Self {
            id,
            name: name.into(),
            number: number.map(String::from),
            ..Self::default()
        }
    }
}

impl Submission {
    fn add(&mut self, path: String, content: Content) {
        match content {
            Content::Refused(cause) => self.refused.push(format!("{path} {cause}")),
            _ if path.is_empty() => {}
            Content::Folder => {}
            Content::Listed => self.other_files.push(path),
            Content::Kept(bytes)
                if self.files.values().map(Vec::len).sum::<usize>() + bytes.len()
                    > MOST_KEPT_PER_STUDENT =>
            {
                self.refused.push(format!(
                    "{path} takes this submission past the limit of 32 MiB of files to grade"
                ));
            }
            Content::Kept(bytes) => {
                // A folder and an archive of one student can hold the same path.
                let mut paths = (0..).map(|copy| {
                    if copy == 0 {
                        path.clone()
                    } else {
                        format!("copy-{copy}/{path}")
                    }
                });
                let path = paths
                    .find(|path| self.files.get(path).is_none_or(|known| *known == bytes))
                    .unwrap_or_default();
                self.files.insert(path, bytes);
            }
        }
    }

    /// Changes when the content of the files does, however they were packed.
    pub fn fingerprint(&self) -> String {
        let hashes: std::collections::BTreeSet<_> = self
            .files
            .values()
            .map(|bytes| *blake3::hash(bytes).as_bytes())
            .collect();
        blake3::hash(&Vec::from_iter(hashes).concat()).to_hex()[..12].into()
    }
}

pub fn class(source: &Path, wanted: &Wanted) -> Result<Class> {
    let mut entries = entries::read(source, wanted)?;
    let claims = layouts::claims(&mut entries, wanted, source.is_file())?;
    let mut attempts: BTreeMap<String, BTreeMap<Option<String>, Submission>> = BTreeMap::new();
    let mut review = Vec::new();
    for (entry, claim) in entries.into_iter().zip(claims) {
        match (claim, entry.content) {
            (Some((student, path)), content) => {
                let attempt = attempts
                    .entry(student.id.clone())
                    .or_default()
                    .entry(student.submitted.clone());
                let submission = attempt.or_insert_with(|| Submission {
                    student: student.clone(),
                    ..Submission::default()
                });
                submission.student.has_lone_file |= student.has_lone_file;
                submission.student.marked_late =
                    submission.student.marked_late.max(student.marked_late);
                submission.add(path, content);
            }
            (None, Content::Refused(cause)) => review.push(format!("{} {cause}", entry.path)),
            (None, Content::Folder) => {}
            (None, _) if layouts::is_metadata(&entry.path) => {}
            (None, _) => review.push(format!(
                "{} belongs to no student, and was not graded",
                entry.path
            )),
        }
    }
    let latest = |mut attempts: BTreeMap<_, Submission>| {
        let made = attempts.len();
        let (_, mut last) = attempts.pop_last()?;
        last.notes.extend(
            (made > 1).then(|| format!("the last of {} was graded", count(made, "attempt"))),
        );
        if last.files.is_empty() && attempts.values().any(|earlier| !earlier.files.is_empty()) {
            last.refused
                .push("the last attempt has no source files, but an earlier one has".into());
        }
        Some(last)
    };
    let submissions: Vec<_> = attempts.into_values().filter_map(latest).collect();
    ensure!(
        !submissions.is_empty(),
        "there are no submissions in {}\nGive a folder or archive that holds a folder, archive or source file for each student.",
        source.display()
    );
    let is_bare_file = |work: &&Submission| {
        work.student.has_lone_file
            && wanted
                .file_names
                .iter()
                .any(|name| work.files.contains_key(name))
    };
    if let Some(work) = submissions.iter().find(is_bare_file) {
        review.push(format!("{} lies at the top, so this may be one student's work; for that, use `retake check SUITE --submission PATH`", crate::text::list(work.files.keys())));
    }
    Ok(Class {
        submissions,
        review,
    })
}

/// One student's folder, archive or file.
pub fn one(source: &Path, wanted: &Wanted) -> Result<Submission> {
    let name = source.canonicalize().unwrap_or_default();
    let name = name
        .file_name()
        .map_or("submission".into(), |name| name.to_string_lossy());
    let mut submission = Submission {
        student: Student::new(entries::without_archive_suffix(&name), None),
        ..Submission::default()
    };
    for entry in entries::read(source, wanted)? {
        submission.add(entry.path, entry.content);
    }
    Ok(submission)
}
