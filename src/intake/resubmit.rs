//! Putting later hand-ins in the place of earlier ones.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};

use super::directory::Directory;
use super::submission::{Class, Student, Submission};
use crate::text::list;

/// Adds `more` to the class, and gives the ids of those whose files are new.
pub fn resubmit(class: &mut Class, more: Class) -> Result<BTreeSet<String>> {
    let directory = Directory::of(&class.submissions);
    let (mut replacements, mut newcomers) = (BTreeMap::new(), Vec::new());
    for work in more.submissions {
        let Some(index) = owner(&work.student, &directory)? else {
            newcomers.push(work);
            continue;
        };
        let id = work.student.id.clone();
        if let Some(rival) = replacements.insert(index, work) {
            bail!(
                "{} and {id} would both replace {}; keep one",
                rival.student.id,
                directory.students[index].id
            );
        }
    }
    let mut changed: BTreeSet<_> = newcomers
        .iter()
        .map(|work| work.student.id.clone())
        .collect();
    for (index, work) in replacements {
        let earlier = &mut class.submissions[index];
        if work.fingerprint() != earlier.fingerprint() {
            changed.insert(earlier.student.id.clone());
        }
        *earlier = in_place_of(earlier, work);
    }
    class.submissions.extend(newcomers);
    class
        .submissions
        .sort_by(|a, b| a.student.id.cmp(&b.student.id));
    for reason in more.review {
        if !class.review.contains(&reason) {
            class.review.push(reason);
        }
    }
    Ok(changed)
}

/// Work that an LMS has numbered belongs to that number. Only a plain name is looked up as a person would.
fn owner(student: &Student, directory: &Directory) -> Result<Option<usize>> {
    let known = &directory.students;
    if let Some(index) = known.iter().position(|other| other.id == student.id) {
        return Ok(Some(index));
    }
    let found = match &student.number {
        None => directory.find(&student.id),
        Some(number) => {
            let mut found = directory.find(number);
            found.retain(|&index| {
                known[index].lms == student.lms && known[index].number == Some(number)
            });
            found
        }
    };
    match found[..] {
        [] => Ok(None),
        [index] => Ok(Some(index)),
        _ => bail!(
            "{} could be {}; name the work by the whole id",
            student.id,
            list(found.iter().map(|&index| known[index].id))
        ),
    }
}

/// The student stays who they were, so overrides and sheets go on finding them.
fn in_place_of(earlier: &Submission, mut work: Submission) -> Submission {
    let (old, new) = (earlier.student.clone(), work.student.clone());
    if new.id != old.id {
        work.notes.push(format!("handed in again as {}", new.id));
    }
    if new.submitted.is_none() && old.submitted.is_some() {
        work.notes
            .push("the later hand-in has no time, so the earlier one's counts".into());
    }
    work.student = Student {
        submitted: new.submitted.or(old.submitted),
        marked_late: new.marked_late.or(old.marked_late),
        hand_in: new.hand_in.or(old.hand_in),
        has_lone_file: new.has_lone_file,
        lms: old.lms.or(new.lms),
        ..old
    };
    work
}
