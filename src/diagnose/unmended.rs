//! What can be said of the cases that no small edit mends.

use std::collections::BTreeMap;

use anyhow::Result;

use super::causes::Explanation;
use super::inquiry::Inquiry;
use super::instrumented_build::InstrumentedBuild;
use super::origin::FailingRun;
use super::{mishaps, symptoms};
use crate::findings::{Cause, Finding};
use crate::lang::Remark;

impl<'i> Inquiry<'i, '_> {
    /// The causes of the cases that no small edit mends.
    pub(super) fn describe(
        &self,
        instrumented: Option<&InstrumentedBuild<'i, '_>>,
        open: &BTreeMap<&str, &Finding>,
        warnings: &[Remark],
    ) -> Result<Vec<Cause>> {
        let mut explained: BTreeMap<String, (Explanation, Vec<&str>)> = BTreeMap::new();
        let (mut by_summary, mut wrong_outputs): (BTreeMap<&str, Option<Explanation>>, _) =
            (BTreeMap::new(), Vec::new());
        for name in self.best_first(open.keys().copied()) {
            let Some((&name, &loss)) = open.get_key_value(name.as_str()) else {
                continue;
            };
            let like_it = by_summary.get(loss.summary.as_str()).cloned();
            // Watching a hang is dear, so one stands for all.
            let probe = self
                .probe_of(name)
                .filter(|&probe| like_it.is_none() || !self.fixing.probes[probe].has_hung());
            let explanation = match probe {
                Some(probe) => self.explain_probe(instrumented, probe)?,
                None if self.is_skipped(name) => by_summary
                    .values()
                    .flatten()
                    .find(|known| known.summary.ends_with("in time"))
                    .cloned(),
                None if loss.fault.is_unexplained() => None,
                None => like_it.flatten(),
            };
            by_summary
                .entry(&loss.summary)
                .or_insert_with(|| explanation.clone());
            match explanation {
                Some(found) => explained
                    .entry(found.id.clone())
                    .or_insert((found, Vec::new()))
                    .1
                    .push(name),
                None if loss.fault.is_unexplained() => wrong_outputs.push((name, loss)),
                None => {}
            }
        }
        let mut causes: Vec<_> = explained
            .into_values()
            .map(|(found, names)| found.of_cases(self.best_first(names.into_iter()), None))
            .collect();
        if !wrong_outputs.is_empty() {
            let (mut found, example) =
                symptoms::explain(self.fixing, &wrong_outputs, |probe, loss, shown| {
                    let run = FailingRun {
                        instrumented: instrumented?,
                        files: self.files,
                        probe,
                    };
                    run.origin(loss, shown)
                })?;
            if let Some(Remark { place, text, .. }) = warnings.first() {
                let printed = found
                    .account
                    .map_or(String::new(), |account| account + "; ");
                found.account = Some(format!("{printed}the compiler warns at {place}: {text}"));
            }
            let mut cases = self.best_first(wrong_outputs.iter().map(|(name, _)| *name));
            cases.sort_by_key(|name| name != example);
            causes.push(found.of_cases(cases, None));
        }
        Ok(causes)
    }

    fn is_skipped(&self, name: &str) -> bool {
        self.fixing
            .judgement
            .cases
            .iter()
            .any(|case| case.name == name && case.verdict == crate::findings::Verdict::Skipped)
    }

    fn explain_probe(
        &self,
        instrumented: Option<&InstrumentedBuild>,
        probe: usize,
    ) -> Result<Option<Explanation>> {
        let unset = instrumented.map_or(Ok(None), |instrumented| {
            mishaps::unset_memory(instrumented, probe)
        })?;
        unset.map_or_else(
            || mishaps::explain(self.fixing, instrumented, probe),
            |unset| Ok(Some(unset)),
        )
    }
}
