//! Reducing a failure to the shortest input that shows the same finding.

use std::collections::BTreeSet;

use anyhow::Result;

use crate::cache::Key;
use crate::judge::{Bench, Examiner, reference};
use crate::judgement::Finding;
use crate::problems::with_runs_removed;
use crate::recording::Ending;
use crate::run::Setup;
use crate::suite::expected::Expected;
use crate::suite::{Case, CaseKind};

const MOST_ATTEMPTS: usize = 1500;
/// Every attempt that hangs takes a whole time limit.
const MOST_TIMEOUTS: usize = 4;

struct Search<'a> {
    student: &'a Examiner<'a>,
    /// For a part that is judged against its reference's output.
    reference: Option<Examiner<'a>>,
    original: Setup<'a>,
    target: &'a Finding,
    tried: BTreeSet<String>,
    timeouts: usize,
}

/// The lines to type; `None` for a finding of no case. They replay the fault under the failed
/// case's name, which fixes the seed.
pub fn shrink(
    bench: Bench,
    index: usize,
    student: &Examiner,
    target: &Finding,
) -> Result<Option<String>> {
    let Some(case) = target
        .case
        .as_deref()
        .and_then(|name| student.part.case(name))
    else {
        return Ok(None);
    };
    // A shorter script would need a search of its own, and other calls a build.
    if student.part.chance.is_some() || case.kind != CaseKind::Input {
        return Ok(None);
    }
    let reference_files = &bench.assignment.part(index).reference;
    let key = Key::of(&("shrunk", student.key(), reference_files, target));
    let script = bench.builder.cache.get_or_make(key, || {
        let original = student.setup(case);
        let script = original.input_of(&student.try_without_sanitizer(original)?.run.recording);
        let needs_reference = student.oracle.nature().needs_expected;
        if needs_reference && reference_files.is_empty() {
            return Ok(script);
        }
        let reference = needs_reference
            .then(|| bench.reference(index))
            .transpose()?;
        let mut search = Search {
            student,
            reference,
            original,
            target,
            tried: BTreeSet::new(),
            timeouts: 0,
        };
        search.shortest(script)
    })?;
    Ok(Some(script))
}

/// Long runs go first; then every short run, since one menu action often spans two or three lines.
fn without_lines<'a>(lines: &'a [&'a str]) -> impl Iterator<Item = String> + 'a {
    let short = (2..=4).flat_map(move |length| {
        (0..lines.len().saturating_sub(length - 1))
            .map(move |at| [&lines[..at], &lines[at + length..]].concat())
    });
    with_runs_removed(lines)
        .chain(short)
        .map(|lines| lines.concat())
}

impl Search<'_> {
    fn shortest(&mut self, mut best: String) -> Result<String> {
        while let Some(simpler) = self.simpler_than(&best)? {
            best = simpler;
        }
        Ok(best)
    }

    fn simpler_than(&mut self, script: &str) -> Result<Option<String>> {
        let oracle = self.student.oracle;
        let weight = oracle.weigh(script);
        let is_lighter = |candidate: &String| oracle.weigh(candidate) < weight;
        let lines: Vec<_> = script.split_inclusive('\n').collect();
        let candidates: Box<dyn Iterator<Item = String>> = match oracle.simpler(script) {
            Some(valid) => Box::new(valid.into_iter()),
            None => Box::new(without_lines(&lines)),
        };
        for candidate in candidates.filter(is_lighter).take(MOST_ATTEMPTS) {
            if let Some(typed) = self.attempt(candidate)?.filter(is_lighter) {
                return Ok(Some(typed));
            }
        }
        Ok(None)
    }

    /// What was typed, if this script shows the fault.
    fn attempt(&mut self, script: String) -> Result<Option<String>> {
        if self.tried.len() >= MOST_ATTEMPTS
            || self.timeouts >= MOST_TIMEOUTS
            || !self.tried.insert(script.clone())
        {
            return Ok(None);
        }
        let mut case = Case {
            script,
            plan: None,
            memory: self.target.fault.is_of_memory(),
            expected: None,
            ..self.original.case.clone()
        };
        if self.reference.is_some() {
            case.expected = self.expectation(Setup {
                case: &case,
                ..self.original
            })?;
            if case.expected.is_none() {
                return Ok(None);
            }
        }
        let tried = self.student.try_case(Setup {
            case: &case,
            ..self.original
        })?;
        self.timeouts += usize::from(tried.run.recording.ending.is_timeout());
        let typed = tried.setup.input_of(&tried.run.recording);
        let judgement = self.student.judge(&[tried])?;
        // One run alone can leave a doubt that all the cases together do not.
        let is_sure = judgement.cases.iter().all(|case| case.questions.is_empty());
        let shows_it = judgement
            .findings
            .iter()
            .any(|finding| finding.shows(self.target));
        Ok((is_sure && shows_it).then_some(typed))
    }

    /// The reference's output, if it takes this input cleanly.
    fn expectation(&mut self, setup: Setup) -> Result<Option<Expected>> {
        let Some(solution) = &self.reference else {
            return Ok(None);
        };
        let recording = reference::record(solution, setup)?;
        self.timeouts += usize::from(recording.ending.is_timeout());
        let has_read_all = setup.input_of(&recording) == setup.case.script;
        // A program that scans past the end of its input prints whatever its variables held.
        let is_clean = recording.ending == Ending::Exited(setup.case.exit_code.unwrap_or(0))
            && has_read_all
            && !reference::reads_past_end(solution, setup, &recording)?;
        Ok(is_clean.then(|| reference::expectation(solution, recording)))
    }
}
