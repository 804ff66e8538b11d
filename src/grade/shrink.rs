//! Reducing a failure to the shortest input that shows the same finding.

use std::collections::BTreeSet;

use anyhow::Result;

use super::part::Tried;
use super::runner::Runner;
use crate::finding::Finding;
use crate::problems::with_runs_removed;
use crate::run::Setup;
use crate::suite::Case;
use crate::suite::expected::Expected;

const MOST_ATTEMPTS: usize = 1500;
/// Every attempt that hangs takes a whole time limit.
const MOST_TIMEOUTS: usize = 4;

struct Search<'a> {
    runner: &'a Runner<'a>,
    /// For a part that is judged against its reference's output.
    reference: Option<&'a Runner<'a>>,
    original: Setup<'a>,
    target: &'a Finding,
    tried: BTreeSet<String>,
    timeouts: usize,
}

/// The lines to type. They replay the fault under the failed case's name, which fixes the seed.
pub fn shrink(runner: &Runner, failed: &Tried, target: &Finding) -> Result<String> {
    let (grader, part) = (runner.grader, runner.part());
    let problem = grader.assignment.problem(runner.index);
    let mut best = if part.batch {
        failed.setup.case.script.clone()
    } else {
        failed.run.recording.script()
    };
    if part.referee.is_some() || (problem.is_none() && part.reference.is_empty()) {
        return Ok(best);
    }
    let sources = problem
        .is_none()
        .then(|| grader.assignment.reference(grader.builder, runner.index))
        .transpose()?;
    let reference = sources
        .as_ref()
        .map(|sources| Runner::new(grader, runner.index, sources))
        .transpose()?;
    let mut search = Search {
        runner,
        reference: reference.as_ref(),
        original: failed.setup,
        target,
        tried: BTreeSet::new(),
        timeouts: 0,
    };
    let weigh = |script: &str| {
        problem.map_or((0, script.lines().count(), 0), |problem| {
            problem.weigh(script)
        })
    };
    'smaller: loop {
        let lines: Vec<_> = best.split_inclusive('\n').collect();
        let candidates: Box<dyn Iterator<Item = String>> = match problem {
            Some(problem) => Box::new(problem.simpler(&best).into_iter()),
            None => Box::new(without_lines(&lines)),
        };
        for candidate in candidates
            .filter(|candidate| weigh(candidate) < weigh(&best))
            .take(MOST_ATTEMPTS)
            .collect::<Vec<_>>()
        {
            if let Some(typed) = search
                .attempt(candidate)?
                .filter(|typed| weigh(typed) < weigh(&best))
            {
                best = typed;
                continue 'smaller;
            }
        }
        return Ok(best);
    }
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
    /// What was typed, if this script shows the fault.
    fn attempt(&mut self, script: String) -> Result<Option<String>> {
        if self.tried.len() >= MOST_ATTEMPTS
            || self.timeouts >= MOST_TIMEOUTS
            || !self.tried.insert(script.clone())
        {
            return Ok(None);
        }
        let (grader, part) = (self.runner.grader, self.runner.part());
        let is_about_memory = part.memory_criterion.as_ref() == Some(&self.target.criterion);
        let mut case = Case {
            script,
            plan: None,
            memory: is_about_memory,
            expected: None,
            ..self.original.case.clone()
        };
        if let Some(reference) = self.reference {
            case.expected = self.expectation(
                reference,
                Setup {
                    case: &case,
                    ..self.original
                },
            )?;
            if case.expected.is_none() {
                return Ok(None);
            }
        }
        let tried = Tried::new(
            self.runner,
            Setup {
                case: &case,
                ..self.original
            },
        )?;
        self.timeouts += usize::from(tried.run.recording.ending.is_timeout());
        let shows_it = grader
            .judge(self.runner.index, &[tried.trial()])?
            .findings
            .iter()
            .any(|finding| finding.shows(self.target));
        Ok(shows_it.then(|| {
            if part.batch {
                case.script.clone()
            } else {
                tried.run.recording.script()
            }
        }))
    }

    /// The reference's output, if it takes this input cleanly.
    fn expectation(&mut self, reference: &Runner, setup: Setup) -> Result<Option<Expected>> {
        let recording = super::reference::record(reference, setup)?;
        self.timeouts += usize::from(recording.ending.is_timeout());
        let wanted_code = crate::recording::Ending::Exited(setup.case.exit_code.unwrap_or(0));
        let has_read_all = setup.part.batch || recording.script() == setup.case.script;
        // A program that scans past the end of its input prints whatever its variables held.
        let is_clean = recording.ending == wanted_code
            && has_read_all
            && !super::reference::reads_past_end(reference, setup, &recording)?;
        Ok(is_clean.then(|| Expected {
            computed: Some(super::reference::computed_words(reference, &recording)),
            recording,
        }))
    }
}
