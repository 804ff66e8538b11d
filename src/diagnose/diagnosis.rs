//! From a program's lost cases to their causes.
//!
//! Small edits of the student's own code come first. What they leave is described, and then pieces
//! of the reference are tried on it, and last those of classmates. These never change a mark.

use std::cell::Cell;
use std::collections::BTreeSet;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::fix_search::FixSearch;
use super::inquiry::Inquiry;
use super::instrumented_build::InstrumentedBuild;
use super::library::{INVENTED, Library};
use super::search::Suspects;
use super::tasks::Tasks;
use super::{broken, focus};
use crate::base::cache::Key;
use crate::findings::{Cause, Exhibit, Fault, Judgement, Task};
use crate::judge::editable::{self, parse};
use crate::judge::{Examiner, GradingContext};
use crate::lang::Patch;

/// So many failing cases are followed back from where they show.
const MOST_FOLLOWED: usize = 2;

/// The causes of one outcome's losses, with a run to show for each.
#[derive(Default, Serialize, Deserialize)]
pub struct Diagnosis {
    pub causes: Vec<Cause>,
    pub exhibits: Vec<Exhibit>,
    pub tasks: Vec<Task>,
    /// Differences of wording that the causes bring about.
    pub side_effects: BTreeSet<Fault>,
    /// For a program that does not build: the new text of each file, with which it does.
    pub mended: Option<Patch>,
}

/// Only the files at `own_paths` are edited; the others are the teacher's.
pub fn diagnose(
    context: GradingContext,
    library: &Library,
    index: usize,
    student: &Examiner,
    judgement: &Judgement,
    own_paths: &[&str],
) -> Result<Diagnosis> {
    let widened = library.widened(context, index)?;
    let answers = student.answers;
    let mut student = context.examiner_in(
        index,
        &widened.0,
        widened.1,
        student.runner.sources().clone(),
    )?;
    student.answers = answers;
    let student = &student;
    let (cache, part) = (context.builder.cache, context.assignment.part(index));
    let key = Key::of(&(
        "diagnosis",
        student.key(),
        &part.reference,
        &part.generator,
        own_paths,
        context.seed,
    ));
    let key_with_donors = || anyhow::Ok(Key::of(&(key, &*library.donors(index)?)));
    // One that needed no donor outlives a change in the class.
    let known = match cache.get::<Option<Diagnosis>>(key) {
        Some(None) => cache.get(key_with_donors()?),
        known => known.flatten(),
    };
    if let Some(known) = known {
        return Ok(known);
    }
    let has_used_donors = Cell::new(false);
    let sources = student.runner.sources();
    let grammar = context.builder.language_of(sources).grammar();
    let texts = editable::texts(student, sources, |path| own_paths.contains(&path));
    let files = parse(grammar, &texts)?;
    let reference = context
        .builder
        .select(student.part, &part.reference)
        .sources;
    let their_texts = (reference.iter()).flat_map(|it| editable::texts(student, it, |_| true));
    let their_texts = Vec::from_iter(their_texts);
    let solution = parse(
        reference
            .as_ref()
            .and_then(|it| context.builder.language_of(it).grammar()),
        &their_texts,
    )?;
    let tasks = Tasks::of(
        student.part,
        if solution.is_empty() {
            &files
        } else {
            &solution
        },
    );
    let diagnosis = if judgement.is_build_failure() {
        let (cause, mended) = broken::explain(student, texts.len() == sources.units.len())?;
        Diagnosis {
            causes: Vec::from_iter(cause),
            tasks: tasks.progress(student.part, [&solution, &files], judgement, &[]),
            mended,
            ..Diagnosis::default()
        }
    } else {
        let tried = student.try_all(1)?;
        let judgement = &student.judge_all(&tried)?;
        let is_same_language = reference
            .as_ref()
            .is_some_and(|it| it.language == sources.language);
        let inquiry = Inquiry {
            fixing: &FixSearch::new(context, index, student, judgement)?,
            library,
            files: &files,
            solution: if is_same_language { &solution } else { &[] },
            reference: reference.as_ref(),
            tasks: &tasks,
            has_used_donors: &has_used_donors,
        };
        Diagnosis {
            tasks: tasks.progress(student.part, [&solution, &files], judgement, &tried),
            ..inquiry.run()?
        }
    };
    if has_used_donors.get() {
        cache.put(key_with_donors()?, &diagnosis);
    }
    cache.put(key, &(!has_used_donors.get()).then_some(&diagnosis));
    Ok(diagnosis)
}

impl Inquiry<'_, '_> {
    fn run(&self) -> Result<Diagnosis> {
        let fixing = self.fixing;
        let mut open = fixing.judgement.losses();
        open.retain(|name, _| !name.starts_with(INVENTED));
        let Some(grammar) = self.files.first().map(|file| file.grammar) else {
            return self.with_exhibits(self.describe(None, &open, &[])?);
        };
        let warnings = self.warnings()?;
        let instrumented = InstrumentedBuild::new(fixing, self.files, self.own_edits()?)?;
        let mut shown = Vec::new();
        for probe in fixing.probes.iter().take(MOST_FOLLOWED) {
            shown.extend(focus::place_of(fixing, probe)?);
        }
        let suspects = Suspects {
            warned: warnings
                .iter()
                .map(|warning| warning.place.clone())
                .collect(),
            leading: focus::slice(self.files, &shown),
        };
        let mut chosen = self.search(&instrumented, &suspects)?;
        let mut mended = self.mended_by(&instrumented, &chosen)?;
        if !self.are_whole_tasks(&mended) {
            // An edit of no particular kind that mends only some cases may just fit them.
            let all = chosen.len();
            chosen.retain(|&edit| instrumented.edits[edit].bug.is_telling());
            if chosen.len() < all {
                mended = self.mended_by(&instrumented, &chosen)?;
            }
        }
        mended.retain(|name| !name.starts_with(INVENTED));
        if mended.is_empty() {
            chosen.clear();
        }
        let mut causes = self.causes_of_edits(&instrumented, &chosen, &mended)?;
        open.retain(|name, _| !mended.contains(*name));
        let side_effects = if open.is_empty() && !chosen.is_empty() {
            fixing.side_effects(&instrumented.patch(&chosen))
        } else {
            BTreeSet::new()
        };
        let mut rest = self.describe(Some(&instrumented), &open, &warnings)?;
        self.borrow(&instrumented, &chosen, self.solution, &mut rest, true)?;
        if rest.iter().any(|cause| cause.fix.is_none()) {
            self.has_used_donors.set(true);
            let (donors, own) = (
                self.library.donors(fixing.index)?,
                fixing.student.runner.sources(),
            );
            let of_language = donors.iter().filter(|donor| donor.language == own.language);
            let texts = Vec::from_iter(
                of_language.flat_map(|donor| editable::texts(fixing.student, donor, |_| true)),
            );
            self.borrow(
                &instrumented,
                &chosen,
                &parse(Some(grammar), &texts)?,
                &mut rest,
                false,
            )?;
        }
        for cause in rest {
            match causes.iter_mut().find(|known| known.id == cause.id) {
                // The fix of some of the cases is not the fix of all.
                Some(known) => {
                    known.cases.extend(cause.cases);
                    (known.fix, known.extent) = (cause.fix, cause.extent);
                }
                None => causes.push(cause),
            }
        }
        Ok(Diagnosis {
            side_effects,
            ..self.with_exhibits(causes)?
        })
    }

    fn with_exhibits(&self, causes: Vec<Cause>) -> Result<Diagnosis> {
        let mut exhibits = Vec::new();
        let examples: BTreeSet<_> = causes
            .iter()
            .filter_map(|cause| self.probe_of(cause.cases.first()?))
            .collect();
        for probe in examples.into_iter().map(|probe| &self.fixing.probes[probe]) {
            if let (Some(tried), Some(loss)) = (&probe.tried, probe.loss) {
                exhibits.push(self.fixing.student.exhibit(tried, loss)?);
            }
        }
        Ok(Diagnosis {
            causes,
            exhibits,
            ..Diagnosis::default()
        })
    }
}
