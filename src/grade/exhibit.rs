//! The runs that a report shows: expected beside actual, folded around the difference.

use std::collections::BTreeSet;

use anyhow::Result;

use super::Grader;
use super::part::PartOutcome;
use crate::finding::{Finding, Judgement};
use crate::judge::Trial;
use crate::recording::Recording;
use crate::report::{Exhibit, Frame};
use crate::score;
use crate::text::diff::fold_texts;
use crate::text::{screen, shorten};

const MOST_EXHIBITS: usize = 8;
const MOST_STEPS: usize = 80;
const LONGEST_SCRIPT: usize = 64 << 10;

pub fn gather(
    grader: &Grader,
    index: usize,
    trials: &[Trial],
    judgement: Judgement,
) -> Result<PartOutcome> {
    let part = grader.assignment.part(index);
    let trial_of = |finding: &Finding| {
        trials
            .iter()
            .find(|trial| finding.case.as_deref() == Some(trial.name()))
    };
    let mut chosen: Vec<_> = score::faults(part, &judgement.findings)
        .iter()
        .filter_map(|findings| Some((trial_of(findings[0])?, findings[0].step)))
        .collect();
    let mut seen = BTreeSet::new();
    chosen.retain(|(trial, _)| seen.insert(trial.name()));
    if chosen.is_empty() {
        // So that a reviewer can see a program with no faults at work, too.
        chosen.extend(
            trials
                .iter()
                .find(|trial| !trial.recording.files.is_empty())
                .or(trials.first())
                .map(|trial| (trial, None)),
        );
    }
    let exhibits = chosen
        .into_iter()
        .take(MOST_EXHIBITS)
        .map(|(trial, step)| exhibit(grader, index, *trial, step))
        .collect::<Result<_>>()?;
    let with_findings: BTreeSet<_> = judgement
        .findings
        .iter()
        .filter_map(|finding| finding.case.as_deref())
        .collect();
    let script = |trial: &Trial| {
        (
            trial.name().to_string(),
            if part.batch {
                trial.setup.case.script.clone()
            } else {
                trial.recording.script()
            },
        )
    };
    let scripts = trials
        .iter()
        .filter(|trial| with_findings.contains(trial.name()))
        .map(script)
        .filter(|(_, script)| script.len() <= LONGEST_SCRIPT)
        .collect();
    Ok(PartOutcome {
        judgement,
        exhibits,
        scripts,
        ..PartOutcome::default()
    })
}

fn exhibit(grader: &Grader, index: usize, trial: Trial, focus: Option<usize>) -> Result<Exhibit> {
    let (part, case, actual) = (trial.setup.part, trial.setup.case, trial.recording);
    let expected = match grader.assignment.problem(index) {
        Some(problem) => Some(problem.expected(trial)?),
        None => case
            .expected
            .as_ref()
            .filter(|_| part.referee.is_none())
            .map(|expected| expected.recording.clone()),
    };
    let has_expected = expected.is_some();
    let expected = expected.unwrap_or_default();
    let text = |bytes: Option<&Vec<u8>>| {
        bytes.map_or(String::new(), |bytes| {
            screen::text_of(bytes, grader.assignment.code_page)
        })
    };
    let frame = |title: String, step, expected: Option<&Vec<u8>>, actual: Option<&Vec<u8>>| {
        let (expected, actual) = fold_texts(&text(expected), &text(actual));
        Frame {
            title,
            step,
            expected,
            actual,
        }
    };
    let count = actual.steps.len();
    let first = focus.unwrap_or(0).min(count).saturating_sub(MOST_STEPS - 5);
    let step_frame = |step: usize| {
        let typed = step.checked_sub(1).map(|before| {
            actual.steps[before]
                .line()
                .map_or("the end of input".into(), |line| {
                    format!("“{}”", shorten(line, 100))
                })
        });
        let title = typed.map_or(
            if part.batch { "Output" } else { "At the start" }.into(),
            |typed| format!("After typing {typed}"),
        );
        let output =
            |recording: &'_ Recording| recording.steps.get(step).map(|step| step.output.clone());
        frame(
            title,
            Some(step),
            output(&expected).as_ref(),
            output(actual).as_ref(),
        )
    };
    let mut frames: Vec<_> = (first..count.min(first + MOST_STEPS))
        .map(step_frame)
        .collect();
    let names: BTreeSet<_> = expected
        .files
        .keys()
        .chain(actual.files.keys())
        .take(10)
        .collect();
    frames.extend(names.into_iter().map(|name| {
        frame(
            name.clone(),
            None,
            expected.files.get(name),
            actual.files.get(name),
        )
    }));
    Ok(Exhibit {
        case: part.case_id(&case.name),
        input: part.batch.then(|| fold_texts(&case.script, &case.script).0),
        has_expected,
        frames,
        errors: fold_texts("", &text(Some(&actual.stderr))).1,
        ending: format!("The program {}.", actual.ending.explain()),
    })
}
