//! From a folder or an archive to one submission for each student.

pub mod attempts;
mod clones;
pub mod directory;
mod entries;
mod layouts;
pub mod matching;
mod names;
mod notebooks;
pub mod resubmit;
pub mod roster;
mod submission;
mod wanted;
pub mod worksheet;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

pub use submission::{Class, Student, Submission};
pub use wanted::Wanted;

use entries::{ArchiveEntry, Content};

pub fn class(source: &Path, wanted: &Wanted) -> Result<Class> {
    let mut entries = without_environments(entries::read(source, wanted)?);
    let claims = layouts::claims(&mut entries, wanted, source.is_file())?;
    let mut by_student: BTreeMap<String, Vec<Submission>> = BTreeMap::new();
    let mut review = Vec::new();
    for (entry, claim) in entries.into_iter().zip(claims) {
        match (claim, entry.content) {
            (Some((student, path)), content) => {
                let submission =
                    attempt_of(&student, by_student.entry(student.id.clone()).or_default());
                submission.student.has_lone_file |= student.has_lone_file;
                submission.student.marked_late =
                    submission.student.marked_late.max(student.marked_late);
                // Canvas shows feedback under its attachment's name, so a source file suits best.
                if submission.files.is_empty() && matches!(content, Content::Kept(_)) {
                    submission.student.hand_in = student.hand_in;
                }
                submission.add(path, content);
            }
            (None, Content::Refused(cause)) => review.push(format!("{} {cause}", entry.path)),
            (None, Content::Folder) => {}
            (None, _) if names::is_metadata(&entry.path) => {}
            (None, _) => review.push(format!(
                "{} belongs to no student, and was not graded",
                entry.path
            )),
        }
    }
    for work in by_student.values_mut().flatten() {
        notebooks::open(work, wanted);
    }
    let mut submissions: Vec<_> = by_student
        .into_values()
        .filter_map(attempts::last_of)
        .collect();
    ensure!(
        !submissions.is_empty(),
        "there are no submissions in {}\nGive a folder or archive that holds a folder, archive or source file for each student.",
        source.display()
    );
    clones::date(source, &mut submissions);
    let is_bare_file = |work: &&Submission| {
        work.student.has_lone_file
            && wanted
                .file_names
                .iter()
                .any(|name| work.files.contains_key(name))
    };
    if let Some(work) = submissions.iter().find(is_bare_file) {
        review.push(format!("{} lies at the top, so this may be one student's work; for that, use `retake check SUITE --submission PATH`", crate::base::text::list(work.files.keys())));
    }
    Ok(Class {
        submissions,
        review,
    })
}

/// The attempt that was made at the student's time, which is added if it is new.
fn attempt_of<'a>(student: &Student, attempts: &'a mut Vec<Submission>) -> &'a mut Submission {
    let known = attempts
        .iter()
        .position(|attempt| attempt.student.submitted == student.submitted);
    let index = known.unwrap_or(attempts.len());
    if known.is_none() {
        attempts.reserve_exact(1);
        attempts.push(Submission {
            student: student.clone(),
            ..Submission::default()
        });
    }
    &mut attempts[index]
}

/// Later hand-ins for `earlier`: some students' work, or one student's under their name.
pub fn more(source: &Path, wanted: &Wanted, earlier: &Class) -> Result<Class> {
    let more = class(source, wanted)?;
    let directory = directory::Directory::of(&earlier.submissions);
    let is_known = |work: &Submission| !directory.find(&work.student.id).is_empty();
    if !more.submissions.iter().any(is_known)
        && more
            .submissions
            .iter()
            .all(|work| work.student.number.is_none())
    {
        let alone = one(source, wanted)?;
        if is_known(&alone) {
            return Ok(Class {
                submissions: vec![alone],
                review: Vec::new(),
            });
        }
    }
    Ok(more)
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
    for entry in without_environments(entries::read(source, wanted)?) {
        submission.add(entry.path, entry.content);
    }
    notebooks::open(&mut submission, wanted);
    Ok(submission)
}

/// Leaves out what Python put in a virtual environment. Students do keep programs at its top.
fn without_environments(mut entries: Vec<ArchiveEntry>) -> Vec<ArchiveEntry> {
    const OWN_FOLDERS: [&str; 7] = [
        "bin", "Scripts", "lib", "lib64", "Lib", "include", "Include",
    ];
    let mut litter = BTreeSet::new();
    for root in entries
        .iter()
        .filter_map(|entry| entry.path.strip_suffix("pyvenv.cfg"))
    {
        litter.extend(OWN_FOLDERS.map(|folder| PathBuf::from(format!("{root}{folder}"))));
    }
    entries.retain(|entry| {
        !Path::new(&entry.path)
            .ancestors()
            .any(|folder| litter.contains(folder))
    });
    entries
}

#[cfg(test)]
mod tests;
