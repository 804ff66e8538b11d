//! Fixes with pieces of right programs, and how much of the code they replace.

use std::collections::BTreeSet;

use anyhow::Result;

use super::causes::Explanation;
use super::closeness::unshared;
use super::inquiry::Inquiry;
use super::instrumented_build::InstrumentedBuild;
use super::search::{EditSearch, Suspects};
use super::symptoms;
use crate::findings::{Cause, Extent};
use crate::judge::editable::parse;
use crate::lang::Patch;
use crate::search::End;
use crate::source::edits::{self, Edit};
use crate::source::syntax::Parsed;

impl<'i, 'a> Inquiry<'i, 'a> {
    /// Gives the causes that are left a fix with pieces of right programs, if one mends their whole task.
    pub(super) fn borrow(
        &self,
        own: &InstrumentedBuild<'i, 'a>,
        chosen: &[usize],
        donors: &[Parsed],
        rest: &mut [Cause],
        is_for_marks: bool,
    ) -> Result<()> {
        let fixing = self.fixing;
        let failing: Vec<_> = rest
            .iter()
            .filter(|cause| cause.fix.is_none())
            .flat_map(|cause| &cause.cases)
            .filter_map(|name| self.probe_of(name))
            .collect();
        let mut edits: Vec<Edit> = chosen.iter().map(|&edit| own.edits[edit].clone()).collect();
        for file in self.files {
            edits.extend(edits::borrowed(file, donors, |node| {
                failing
                    .iter()
                    .any(|&probe| own.reaches_node(own.traces[probe].as_ref(), node))
            }));
        }
        if edits.len() == chosen.len() || failing.is_empty() {
            return Ok(());
        }
        fixing.search.budget.grant(fixing.effort.budget / 3);
        let instrumented = InstrumentedBuild::new(fixing, self.files, edits)?;
        let search = EditSearch::new(&instrumented, self.tasks, &Suspects::default())
            .starting_with((0..chosen.len()).collect())?;
        let (End::Found(found) | End::Exhausted(found) | End::OutOfBudget(found)) = search.run()?;
        let pieces = Vec::from_iter(found.iter().copied().filter(|&edit| edit >= chosen.len()));
        if pieces.is_empty() {
            return Ok(());
        }
        let mended = self.mended_by(&instrumented, &found)?;
        let is_mended = |cause: &&mut Cause| {
            let tasks =
                BTreeSet::from_iter(cause.cases.iter().map(|name| self.tasks.of_case(name)));
            let mut losses = fixing.judgement.losses().into_keys();
            cause.fix.is_none()
                && losses
                    .all(|name| mended.contains(name) || !tasks.contains(self.tasks.of_case(name)))
        };
        for cause in rest.iter_mut().filter(is_mended) {
            cause.fix = Some(self.fix(&instrumented, &found));
            if is_for_marks {
                cause.extent = Some(self.extent_of(&instrumented.patch(&pieces), &cause.cases)?);
            }
            let is_symptom = cause.account.as_ref().is_none_or(|account| {
                account.contains(symptoms::ONLY_SHOWS) || account.starts_with("the compiler")
            });
            // A piece that only prints may be there to put the wording right.
            let mut located = pieces.iter().map(|&piece| &instrumented.edits[piece]);
            let located = located.find(|it| {
                it.subject.body().is_some() || !it.subject.prints() || pieces.len() == 1
            });
            if let Some(located) = located.filter(|_| is_symptom).map(Explanation::of_edit) {
                (cause.place, cause.account) = (located.place, located.account);
            }
        }
        Ok(())
    }

    fn extent_of(&self, patch: &Patch, cases: &[String]) -> Result<Extent> {
        let text_of = |file: &Parsed| {
            (
                file.file.into(),
                patch
                    .0
                    .get(file.file)
                    .map_or(file.text, String::as_str)
                    .into(),
            )
        };
        let texts = Vec::from_iter(self.files.iter().map(text_of));
        let mended = parse(self.files.first().map(|file| file.grammar), &texts)?;
        let [old, new] = [self.files, &mended].map(|files| self.tasks.tokens_of(cases, files));
        Ok(Extent::Rewrite(
            (100 * unshared(&old, &new).1 / new.len().max(1)) as u32,
        ))
    }
}
