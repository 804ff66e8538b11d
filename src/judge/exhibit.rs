//! The runs that a report shows: expected beside actual, folded around the difference.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::base::text::diff::{self, Folded};
use crate::base::text::{screen, shorten};
use crate::findings::Cost;
use crate::findings::Finding;
use crate::findings::{Exhibit, Frame, Judgement, PartOutcome, Verdict};
use crate::oracle::{Oracle, Trial, plots};
use crate::suite::CaseKind;

const MOST_EXAMPLES: usize = 8;
const MOST_STEPS: usize = 80;
/// The other cases that fail are shown more briefly, to keep a page small.
const MOST_FURTHER: usize = 200;
const MOST_STEPS_OF_FURTHER: usize = 12;
const STEPS_AFTER_FOCUS: usize = 5;
const MOST_FILES: usize = 10;
const LARGEST_PICTURE: usize = 1 << 20;
const LONGEST_SCRIPT: usize = 64 << 10;

/// A judgement together with the runs that show its faults.
pub fn gather(oracle: &dyn Oracle, trials: &[Trial], judgement: Judgement) -> Result<PartOutcome> {
    let (mut exhibits, mut shown) = (Vec::new(), BTreeSet::new());
    for (trial, focus) in worth_showing(trials, &judgement)
        .into_iter()
        .take(MOST_EXAMPLES)
    {
        shown.insert(trial.setup.case.name.as_str());
        exhibits.push(exhibit(oracle, trial, focus)?);
    }
    let failed = judgement
        .cases
        .iter()
        .filter(|it| it.verdict != Verdict::Pass || !it.questions.is_empty());
    for case in failed
        .filter(|it| !shown.contains(it.name.as_str()))
        .take(MOST_FURTHER)
    {
        let mut findings = judgement.findings.iter();
        let focus =
            findings.find(|it| it.case.as_ref() == Some(&case.name) && it.cost != Cost::Wording);
        if let Some(&trial) = trials.iter().find(|trial| trial.name() == case.name) {
            exhibits.push(with_steps(oracle, trial, focus, MOST_STEPS_OF_FURTHER)?);
        }
    }
    let with_findings: BTreeSet<_> = judgement
        .findings
        .iter()
        .filter_map(|finding| finding.case.as_deref())
        .collect();
    let (mut scripts, mut arguments, mut drawn) =
        (BTreeMap::new(), BTreeMap::new(), BTreeMap::new());
    for trial in trials
        .iter()
        .filter(|trial| with_findings.contains(trial.name()))
    {
        drawn.extend(
            trial
                .recording
                .drawn
                .clone()
                .map(|made| (trial.name().to_string(), made)),
        );
        let (case, script) = (trial.setup.case, trial.setup.input_of(trial.recording));
        if !case.args.is_empty() {
            arguments.insert(case.name.clone(), case.args.clone());
        }
        if script.len() <= LONGEST_SCRIPT && case.kind != CaseKind::Test {
            scripts.insert(trial.name().to_string(), script);
        }
    }
    Ok(PartOutcome {
        judgement,
        exhibits,
        scripts,
        arguments,
        drawn,
        ..PartOutcome::default()
    })
}

/// The example of each fault. A case that shows several is shown for a wrong result rather than for wording.
fn worth_showing<'a, 'j>(
    trials: &[Trial<'a>],
    judgement: &'j Judgement,
) -> Vec<(Trial<'a>, Option<&'j Finding>)> {
    let mut examples: Vec<_> = judgement
        .faults()
        .into_iter()
        .map(|findings| findings[0])
        .collect();
    examples.sort_by_key(|example| example.cost == Cost::Wording);
    let mut chosen: Vec<(Trial, _)> = Vec::new();
    for example in examples {
        let is_its_case = |trial: &Trial| example.case.as_deref() == Some(trial.name());
        if !chosen.iter().any(|(trial, _)| is_its_case(trial)) {
            let trial = trials.iter().find(|trial| is_its_case(trial));
            chosen.extend(trial.map(|&trial| (trial, Some(example))));
        }
    }
    if chosen.is_empty() {
        // So that a reviewer can see a program with no faults at work, too.
        let with_files = trials
            .iter()
            .find(|trial| !trial.recording.files.is_empty());
        chosen.extend(with_files.or(trials.first()).map(|&trial| (trial, None)));
    }
    chosen
}

pub fn exhibit(oracle: &dyn Oracle, trial: Trial, focus: Option<&Finding>) -> Result<Exhibit> {
    with_steps(oracle, trial, focus, MOST_STEPS)
}

fn with_steps(
    oracle: &dyn Oracle,
    trial: Trial,
    focus: Option<&Finding>,
    most_steps: usize,
) -> Result<Exhibit> {
    let (part, case, actual) = (trial.setup.part, trial.setup.case, trial.recording);
    let expected = oracle.expected(trial)?;
    let has_expected = expected.is_some();
    let expected = expected.unwrap_or_default();
    let text = |bytes: Option<&Vec<u8>>| {
        bytes.map_or(String::new(), |bytes| {
            screen::text_of(bytes, part.output_code_page)
        })
    };
    let frame = |title: String, step: Option<usize>, expected, actual| {
        let (expected, actual) = (text(expected), text(actual));
        let texts = [expected.as_str(), &actual];
        let is_here = |finding: &&Finding| match &finding.file {
            Some(file) => step.is_none() && *file == title,
            None => step.is_some() && finding.step == step,
        };
        let difference = focus
            .filter(is_here)
            .and_then(|finding| finding.difference.as_ref());
        let lines = difference.map_or([None; 2], |(wanted, given)| {
            diff::locate(texts, [wanted, given])
        });
        let Folded {
            texts: [expected, actual],
            focus,
        } = diff::fold_texts(texts, lines);
        Frame {
            title,
            step,
            expected,
            actual,
            focus,
            pictures: Default::default(),
        }
    };

    let mut frames = Vec::new();
    let first = focus
        .and_then(|finding| finding.step)
        .unwrap_or(0)
        .min(actual.steps.len())
        .saturating_sub(most_steps - STEPS_AFTER_FOCUS);
    for (index, step) in actual.steps.iter().enumerate().skip(first).take(most_steps) {
        let wanted = expected.steps.get(index).map(|step| &step.output);
        frames.push(frame(
            title_of_step(trial, index),
            Some(index),
            wanted,
            Some(&step.output),
        ));
    }
    let both = [&expected.files, &actual.files];
    let names: BTreeSet<_> = (both.into_iter())
        .flat_map(|files| files.keys().filter(|it| !plots::is_description(files, it)))
        .take(MOST_FILES)
        .collect();
    for name in names {
        let own = plots::counterpart(name, both).unwrap_or(name);
        let files = [expected.files.get(name), actual.files.get(own)];
        let pictures = files.map(|bytes| picture(bytes?));
        let text_of = |side: usize| files[side].filter(|_| pictures[side].is_none());
        let texts = frame(name.clone(), None, text_of(0), text_of(1));
        frames.push(Frame { pictures, ..texts });
    }
    Ok(Exhibit {
        case: part.case_id(&case.name),
        input: (part.batch && case.kind == CaseKind::Input).then(|| diff::fold_text(&case.script)),
        has_expected,
        frames,
        errors: diff::fold_text(&text(Some(&actual.stderr))),
        ending: format!("The program {}.", actual.ending.explain()),
    })
}

fn picture(bytes: &[u8]) -> Option<String> {
    (bytes.starts_with(b"\x89PNG") && bytes.len() <= LARGEST_PICTURE)
        .then(|| STANDARD.encode(bytes))
}

fn title_of_step(trial: Trial, index: usize) -> String {
    match index
        .checked_sub(1)
        .map(|before| trial.recording.steps[before].line())
    {
        None if trial.setup.part.is_batch(trial.setup.case) => "Output".into(),
        None => "At the start".into(),
        Some(None) => "After typing the end of input".into(),
        Some(Some(line)) => format!("After typing “{}”", shorten(line, 100)),
    }
}
