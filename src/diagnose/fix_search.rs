//! One failing program, the cases that it is studied on, and the budget for that.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::Result;

use super::closeness::OutputSketch;
use crate::base::cache::Key;
use crate::base::text::CodePage;
use crate::findings::{Cost, Fault, Finding, Judgement, OutputRule, Question, Verdict};
use crate::judge::{Examiner, GradingContext, Tried};
use crate::lang::Patch;
use crate::recording::Recording;
use crate::run::{Run, Setup};
use crate::search::{Budget, Search};
use crate::source::syntax::Effort;
use crate::suite::Case;

/// Questions that no edit can bring about by hiding a fault.
const HARMLESS: [OutputRule; 3] = [OutputRule::Meaning, OutputRule::InPlace, OutputRule::Nought];
const MOST_FAILING: usize = 12;
const MOST_PASSING: usize = 20;

/// A case that edits are tried on.
pub struct Probe<'a> {
    pub case: &'a Case,
    /// `None` if the case passes.
    pub loss: Option<&'a Finding>,
    pub verdict: Verdict,
    /// The student's own run, unless it hung.
    pub tried: Option<Tried<'a>>,
    gist: Option<OutputSketch>,
    expected: Option<OutputSketch>,
    code_page: CodePage,
}

/// The means to try changes to one program.
pub struct FixSearch<'a> {
    pub context: GradingContext<'a>,
    pub index: usize,
    pub student: &'a Examiner<'a>,
    pub judgement: &'a Judgement,
    /// Those that fail come first, and the best examples first among them.
    pub probes: Vec<Probe<'a>>,
    pub effort: Effort,
    pub search: Search,
    verdicts: RefCell<BTreeMap<(usize, Key), bool>>,
    /// For each patch that was verified, the differences of wording that it leaves.
    wording_left: RefCell<BTreeMap<Key, BTreeSet<Fault>>>,
}

impl Probe<'_> {
    pub fn recording(&self) -> Option<&Recording> {
        Some(&self.tried.as_ref()?.run.recording)
    }

    pub fn has_hung(&self) -> bool {
        self.tried.is_none()
    }

    /// How far a run of it is from right, where the right output is known.
    pub fn distance_of(&self, recording: &Recording) -> Option<usize> {
        Some(
            OutputSketch::of(recording, self.code_page)
                .distance_to(self.expected.as_ref()?)
                .measure(),
        )
    }
}

impl<'a> FixSearch<'a> {
    pub fn new(
        context: GradingContext<'a>,
        index: usize,
        student: &'a Examiner<'a>,
        judgement: &'a Judgement,
    ) -> Result<Self> {
        let effort = student.effort();
        let losses = judgement.losses();
        let (mut failing, mut passing, mut seen) = (Vec::new(), Vec::new(), BTreeMap::new());
        let mut results: Vec<_> = judgement
            .cases
            .iter()
            .filter(|result| result.questions.is_empty() || result.verdict == Verdict::Pass)
            .collect();
        results.sort_by_key(|result| {
            (
                result.is_hidden,
                result.verdict == Verdict::Skipped,
                result.script_length,
            )
        });
        for result in results {
            match losses.get(result.name.as_str()) {
                // One of each kind of failure goes before the second of any.
                Some(&loss) => failing.push((
                    *seen
                        .entry(&loss.summary)
                        .and_modify(|count| *count += 1)
                        .or_insert(0),
                    result,
                    Some(loss),
                )),
                None => passing.push((0, result, None)),
            }
        }
        failing.sort_by_key(|&(repeats, ..)| repeats);
        failing.truncate(MOST_FAILING);
        let stride = passing.len().div_ceil(MOST_PASSING).max(1);
        let mut probes = Vec::new();
        for (_, result, loss) in failing
            .into_iter()
            .chain(passing.into_iter().step_by(stride))
        {
            let Some(case) = student
                .cases()?
                .iter()
                .find(|case| case.name == result.name)
            else {
                continue;
            };
            let has_hung = result.has_hung();
            let tried = (!has_hung)
                .then(|| student.try_without_sanitizer(student.setup(case)))
                .transpose()?;
            let expected = if student.oracle.nature().demands_expected {
                case.expected.as_ref()
            } else {
                None
            };
            let code_page = student.part.output_code_page;
            probes.push(Probe {
                case,
                loss,
                verdict: result.verdict,
                gist: (tried.as_ref()).map(|it| OutputSketch::of(&it.run.recording, code_page)),
                expected: expected.map(|it| OutputSketch::of(&it.recording, code_page)),
                code_page,
                tried,
            });
        }
        Ok(Self {
            context,
            index,
            student,
            judgement,
            probes,
            effort,
            search: Search::new(Budget::new(effort.budget, effort)),
            verdicts: RefCell::default(),
            wording_left: RefCell::default(),
        })
    }

    /// `None` if it does not build.
    pub fn build(&self, patch: &Patch) -> Result<Option<Examiner<'a>>> {
        self.search.budget.spend_on_builds(1);
        let examiner = self
            .student
            .of_edited(patch.applied_to(self.student.runner.sources()))?;
        Ok(examiner
            .runner
            .built()?
            .failure
            .is_none()
            .then_some(examiner))
    }

    /// Whether a run of a probe would pass, among the student's runs of the others.
    pub fn passes(&self, index: usize, run: &Arc<Run>) -> Result<bool> {
        let (probe, recording) = (&self.probes[index], &run.recording);
        if !recording.has_ended_well() {
            return Ok(false);
        }
        // An instrumented program draws on other lines.
        if probe.recording().is_some_and(|own| {
            (&own.steps, &own.files, &own.stderr, own.ending)
                == (
                    &recording.steps,
                    &recording.files,
                    &recording.stderr,
                    recording.ending,
                )
        }) {
            return Ok(probe.loss.is_none());
        }
        if let (Some(_), Some(failing), Some(expected)) = (probe.loss, &probe.gist, &probe.expected)
            && !has_tolerance(probe.case)
            && !OutputSketch::of(recording, probe.code_page).may_pass(failing, expected)
        {
            return Ok(false);
        }
        let key = (index, Key::of(recording));
        if let Some(&known) = self.verdicts.borrow().get(&key) {
            return Ok(known);
        }
        let passes = self.count_passing(&[(probe.case, run.clone())])? == 1;
        self.verdicts.borrow_mut().insert(key, passes);
        Ok(passes)
    }

    /// How many of these runs pass. The student's passing runs show how the program words things.
    pub fn count_passing(&self, runs: &[(&Case, Arc<Run>)]) -> Result<usize> {
        let is_other = |probe: &&Probe| {
            probe.loss.is_none() && runs.iter().all(|(case, _)| case.name != probe.case.name)
        };
        let mut tried: Vec<Tried> = self
            .probes
            .iter()
            .filter(is_other)
            .filter_map(|probe| probe.tried.clone())
            .collect();
        for (case, run) in runs {
            tried.push(self.student.tried(
                Setup::new(self.student.part, case, self.student.seed),
                run.clone(),
            ));
        }
        self.search.budget.spend(1);
        let judgement = self.student.judge(&tried)?;
        let lost = lost_cases(&judgement);
        Ok(runs
            .iter()
            .filter(|(case, _)| !lost.contains(case.name.as_str()))
            .count())
    }

    /// Builds a patch and grades it as a submission. Gives the lost cases that it mends, and none
    /// if it breaks anything. Where it is known that it `still_hangs`, the cases that hung are not waited for.
    pub fn verify(&self, patch: &Patch, still_hangs: bool) -> Result<BTreeSet<String>> {
        let Some(edited) = self.build(patch)? else {
            return Ok(BTreeSet::new());
        };
        let hung = self
            .judgement
            .cases
            .iter()
            .filter(|it| still_hangs && it.has_hung());
        let hung = BTreeSet::from_iter(hung.map(|case| case.name.as_str()));
        let judgement =
            edited.judge_all(&edited.try_some(1, |case| !hung.contains(case.name.as_str()))?)?;
        (self.wording_left.borrow_mut()).insert(Key::of(patch), wording_differences(&judgement));
        let (before, mut after) = (lost_cases(self.judgement), lost_cases(&judgement));
        let is_known = |finding: &Finding| {
            self.judgement
                .findings
                .iter()
                .any(|known| known.fault == finding.fault)
        };
        let adds_fault = judgement
            .findings
            .iter()
            .any(|finding| matches!(finding.cost, Cost::Percent(_)) && !is_known(finding));
        if adds_fault || !after.is_subset(&before) {
            return Ok(BTreeSet::new());
        }
        // An edit that silences a wrong line passes for now, and has mended nothing.
        let asked = BTreeSet::from_iter(
            self.judgement
                .cases
                .iter()
                .flat_map(|it| &it.questions)
                .map(|it| &it.id),
        );
        let is_new = |question: &Question| {
            !asked.contains(&question.id) && !HARMLESS.contains(&question.rule)
        };
        after.extend(
            judgement
                .cases
                .iter()
                .filter(|case| case.questions.iter().any(is_new))
                .map(|case| case.name.as_str()),
        );
        Ok(self
            .judgement
            .losses()
            .into_keys()
            .filter(|name| !after.contains(name))
            .map(String::from)
            .collect())
    }

    /// The differences of wording that go away with a fix, such as the prompt of a round that a loop left out.
    pub fn side_effects(&self, verified: &Patch) -> BTreeSet<Fault> {
        let left = self.wording_left.borrow();
        left.get(&Key::of(verified))
            .map_or(BTreeSet::new(), |left| {
                &wording_differences(self.judgement) - left
            })
    }
}

fn wording_differences(judgement: &Judgement) -> BTreeSet<Fault> {
    let findings = judgement.findings.iter();
    let of_wording = findings.filter(|finding| finding.cost == Cost::Wording);
    of_wording.map(|finding| finding.fault.clone()).collect()
}

fn lost_cases(judgement: &Judgement) -> BTreeSet<&str> {
    let losses = judgement
        .findings
        .iter()
        .filter(|finding| finding.cost == Cost::Case);
    losses
        .filter_map(|finding| finding.case.as_deref())
        .collect()
}

fn has_tolerance(case: &Case) -> bool {
    let how = &case.compare;
    how.tolerance
        .or(how.absolute_tolerance)
        .or(how.relative_tolerance)
        .is_some()
        || !how.masks.is_empty()
        || !how.only.is_empty()
}
