//! A class with everything that a person decided about it.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, ensure};

use super::one;
use crate::decisions::lateness::{Deadline, Lateness};
use crate::decisions::overrides::Overrides;
use crate::decisions::{Decisions, Lock, MarksSheet, Member, Roll};
use crate::dossier::{Dossier, Input};
use crate::engine::Engine;
use crate::intake::{Class, roster};
use crate::judge::Assignment;
use crate::report::Report;
use crate::score::Scheme;
use crate::spool::{Blob, Spool};
use crate::text::list;
use crate::text::toml_file::TomlFile;

/// What grading a class starts from.
pub struct Course {
    /// With those whom the roster adds.
    pub class: Class,
    pub lateness: Vec<Lateness>,
    pub overrides: Overrides,
    pub marks: MarksSheet,
    pub scheme: Scheme,
    /// The dossier's files, for the report's folder.
    pub kept: Vec<(String, Blob)>,
    pub spool: Spool,
}

impl Course {
    /// Writes nothing but the lock of the overrides, and that only once every input has been accepted.
    pub fn gather(
        mut dossier: Dossier,
        out: &Path,
        overrides_file: &TomlFile,
        earlier: &Report,
        assignment: &Assignment,
        engine: Engine,
    ) -> Result<Self> {
        let mut class = dossier.class.clone();
        if let Some(path) = dossier.input(Input::Roster) {
            roster::apply(path, &mut class, engine.code_page)?;
        }
        let lateness = lateness(&dossier, assignment, &mut class)?;
        let scheme = one::scheme(assignment, engine);
        let members: Vec<_> = class.submissions.iter().map(Member::of).collect();
        let overrides_path = dossier.overrides_path(out);
        let roll = Roll::new(
            &members,
            earlier.last_seen(),
            Lock::beside(&overrides_path)?,
        );
        let overrides = Overrides::parse(overrides_file, &scheme.rubric, &roll)?;
        let marks = dossier.marks(&overrides, &roll)?;
        if overrides_path.exists() {
            overrides.lock.write_beside(&overrides_path)?;
        }
        dossier.marks_lock.clone_from(&marks.lock);
        class.review.extend_from_slice(&marks.review);
        let spool = Spool::default();
        let kept = dossier.files(out, &spool)?;
        Ok(Self {
            class,
            lateness,
            overrides,
            marks,
            scheme,
            kept,
            spool,
        })
    }

    pub fn decisions(&self, index: usize, member: &Member) -> Decisions {
        Decisions::about(
            member,
            self.lateness[index].clone(),
            &self.overrides,
            &self.marks,
        )
    }
}

fn lateness(
    dossier: &Dossier,
    assignment: &Assignment,
    class: &mut Class,
) -> Result<Vec<Lateness>> {
    let (submitted, extensions) = (
        dossier.input(Input::Submitted),
        dossier.input(Input::Extensions),
    );
    let timezone = dossier.settings.timezone.as_deref();
    let Some(due) = &dossier.settings.due else {
        ensure!(
            submitted.is_none() && extensions.is_none() && timezone.is_none(),
            "--submitted, --extensions and --timezone need --due"
        );
        let known = class
            .submissions
            .iter()
            .map(|work| dossier.lateness.get(&work.student.id));
        return Ok(known
            .map(|lateness| lateness.cloned().unwrap_or_default())
            .collect());
    };
    let deadline = Deadline {
        due,
        timezone,
        submitted,
        extensions,
        code_page: dossier.settings.encoding,
    };
    deadline.assess(&assignment.suite.late, class)
}

/// Warnings, if the report in `out` holds something that grading `dossier` there will lose.
pub fn losses(dossier: &Dossier, out: &Path, earlier: &Report) -> Vec<String> {
    let mut options: BTreeSet<_> = earlier.decisions.iter().map(String::as_str).collect();
    let (resubmitted, mut replaced) = (Dossier::resubmitted_to(out), Vec::new());
    for work in earlier.works() {
        // Reports of the first release show their options only by their effects.
        if work.late.is_some() {
            options.insert("--due");
        }
        if work.notes.iter().any(|note| note == roster::ABSENT_NOTE) {
            options.insert("--roster");
        }
        let mut now = dossier
            .class
            .submissions
            .iter()
            .filter(|now| now.student.id == work.id);
        if resubmitted.contains(&work.id) && now.all(|now| now.fingerprint() != work.fingerprint) {
            replaced.push(work.id);
        }
    }
    for option in dossier.settings.decisions() {
        options.remove(option.as_str());
    }
    let mut warnings = Vec::new();
    if !options.is_empty() {
        warnings.push(format!(
            "the last report in this folder was graded with {}, and this one without; to keep their effect, grade again with them",
            list(options)
        ));
    }
    if !replaced.is_empty() {
        warnings.push(format!(
            "the last report in this folder had later work of {}, and this one has not; give it to `retake regrade` again",
            list(replaced)
        ));
    }
    warnings
}
