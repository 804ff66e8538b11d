//! Making cases, and keeping the few that add something.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use indicatif::ProgressBar;

use super::auditor::{Audit, Auditor, Survivor};
use super::coverage::Coverage;
use crate::engine::Engine;
use crate::judge::{Assignment, Examiner, fresh_cases};
use crate::lang::Harness;
use crate::suite::Case;
use crate::text::{count, list, signature};
use crate::{files, parallel};

/// The cases to make.
pub struct Request<'a> {
    pub part: Option<&'a str>,
    /// `None` for the suite's own folder of cases.
    pub out: Option<&'a Path>,
    pub tries: usize,
    pub seed: u64,
}

/// The cases that were kept and written, and the audit that they were measured against.
pub struct Generated {
    pub audit: Audit,
    pub proposals: Vec<Proposal>,
}

/// A case that catches or reaches something new.
pub struct Proposal {
    pub path: PathBuf,
    pub script: String,
    pub reason: String,
}

/// What a candidate adds: survivors by index, and lines.
struct Gain {
    case: Case,
    catches: BTreeSet<usize>,
    reaches: BTreeSet<String>,
}

impl Request<'_> {
    pub fn run(
        &self,
        assignment: &Assignment,
        engine: Engine,
        progress: &ProgressBar,
    ) -> Result<Generated> {
        let index = assignment.suite.part_index(self.part)?;
        let part = assignment.part(index);
        ensure!(
            part.spec.harness.as_ref().is_none_or(Harness::keeps_main),
            "this part's cases are calls or tests, which cannot be generated; `retake audit` shows the lines that need more"
        );
        ensure!(
            assignment.oracle(index).nature().solves_itself || part.generator.is_some(),
            "this part has no model and no generator; add generator = {{ files = [\"gen.py\"] }} to it"
        );
        if !part.spec.cases.is_empty() {
            assignment.ensure_ready_to_grade()?;
        }
        let folder = match self.out {
            Some(out) => out.to_path_buf(),
            None => assignment
                .suite
                .editable_folder()?
                .join(part.spec.cases_folder()),
        };

        let mut audit = Audit::default();
        let gains = engine.with_bench(assignment, self.seed, &[], |bench| {
            let auditor = Auditor::new(bench, index, &mut audit.warnings)?;
            auditor.run(&mut audit, None, progress)?;
            progress.set_message("Candidates");
            auditor.gains(&audit.survivors, self.tries, progress)
        })?;
        let mut proposals = Vec::new();
        for gain in fewest_that_add_all(gains) {
            let path = folder.join(format!("{}.in", gain.case.name));
            files::write(&path, &gain.case.script)?;
            proposals.push(Proposal {
                path,
                reason: gain.reason(&audit.survivors),
                script: gain.case.script,
            });
        }
        Ok(Generated { audit, proposals })
    }
}

/// Takes the best candidate, and the shortest of equals, until the rest add nothing.
fn fewest_that_add_all(mut gains: Vec<Gain>) -> Vec<Gain> {
    let mut kept = Vec::new();
    loop {
        gains.retain(|gain| !gain.catches.is_empty() || !gain.reaches.is_empty());
        gains.sort_by_key(|gain| {
            (
                gain.catches.len(),
                gain.reaches.len(),
                Reverse(gain.case.script.len()),
            )
        });
        let Some(best) = gains.pop() else { return kept };
        for other in &mut gains {
            other.catches = &other.catches - &best.catches;
            other.reaches = &other.reaches - &best.reaches;
        }
        kept.push(best);
    }
}

impl Gain {
    fn reason(&self, survivors: &[Survivor]) -> String {
        let mut reasons = Vec::new();
        if !self.catches.is_empty() {
            let caught = self.catches.iter().map(|&index| &survivors[index]);
            let places: BTreeSet<_> = caught
                .map(|survivor| format!("{}:{}", survivor.file, survivor.line))
                .collect();
            reasons.push(format!(
                "catches {} at {}",
                count(self.catches.len(), "survivor"),
                list(places)
            ));
        }
        if !self.reaches.is_empty() {
            reasons.push(format!("reaches {}", list(&self.reaches)));
        }
        reasons.join("; ")
    }
}

impl Auditor<'_> {
    fn gains(
        &self,
        survivors: &[Survivor],
        tries: usize,
        progress: &ProgressBar,
    ) -> Result<Vec<Gain>> {
        let scripts = Vec::from_iter(fresh_cases::scripts(self.bench, self.index, tries)?);
        let examiner_of =
            |survivor: &Survivor| self.bench.examiner(self.index, survivor.sources.clone());
        let survivors: Vec<_> = survivors.iter().map(examiner_of).collect::<Result<_>>()?;
        progress.inc_length(scripts.len() as u64);
        let assess = |script: &String| {
            self.gain_of(script, &survivors)
                .inspect(|_| progress.inc(1))
        };
        let mut gains = Vec::new();
        for gain in parallel::map(&scripts, self.bench.jobs, assess) {
            gains.extend(gain?);
        }
        ensure!(
            !gains.is_empty(),
            "the reference ran cleanly on none of the {} generated",
            count(scripts.len(), "script")
        );
        Ok(gains)
    }

    /// `None` for a script that the reference cannot take.
    fn gain_of(&self, script: &str, survivors: &[Examiner]) -> Result<Option<Gain>> {
        let Some(case) = self.case_of(script)? else {
            return Ok(None);
        };
        let tried = [self.reference.try_case(self.setup(&case))?];
        if self.has_new_fault(&self.reference.judge(&tried)?) {
            return Ok(None);
        }
        let covered = Coverage::of(&self.counter, &tried[0])?.covered;
        let reaches = covered
            .difference(&self.coverage.covered)
            .map(ToString::to_string)
            .collect();
        let mut catches = BTreeSet::new();
        for (index, survivor) in survivors.iter().enumerate() {
            if self.fails(survivor, &case)? {
                catches.insert(index);
            }
        }
        Ok(Some(Gain {
            case,
            catches,
            reaches,
        }))
    }

    fn case_of(&self, script: &str) -> Result<Option<Case>> {
        let solution = &self.reference;
        let case = Case {
            name: format!("generated-{}", signature(script)),
            script: script.into(),
            ..solution.part.template.clone()
        };
        fresh_cases::completed(solution, self.setup(&case))
    }
}
