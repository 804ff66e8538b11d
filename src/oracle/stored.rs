//! Judging by the reference's stored outputs.

use std::sync::OnceLock;

use anyhow::{Context as _, Result};

use super::assessment::{Assessment, Opinion, Trial};
use super::contract::{Nature, Oracle};
use crate::compare::{self, Context, Difference, Vocabulary};
use crate::judgement::{Cost, Fault, Finding};
use crate::recording::{Recording, Step};
use crate::suite::expected::Expected;
use crate::suite::spec::{Comparison, Mode};
use crate::suite::{Case, JudgeSpec};
use crate::text::{list, signature};

/// Compares each run with what the reference printed and wrote.
#[derive(Default)]
pub struct StoredOutputs {
    vocabulary: OnceLock<Vocabulary>,
}

/// One case, with what it should show.
struct Comparer<'a> {
    oracle: &'a StoredOutputs,
    part: &'a JudgeSpec,
    case: &'a Case,
    expected: &'a Expected,
}

impl Oracle for StoredOutputs {
    fn nature(&self) -> Nature {
        Nature {
            needs_expected: true,
            demands_expected: true,
            ..Nature::default()
        }
    }

    fn assess(&self, trials: &[Trial]) -> Result<Assessment> {
        let mut assessment = Assessment::default();
        for trial in trials {
            let (part, case) = (trial.setup.part, trial.setup.case);
            let expected = case
                .expected
                .as_ref()
                .with_context(|| format!("case {} has no expected output", case.name))?;
            let opinion = if trial.recording.has_ended_well() {
                Comparer {
                    oracle: self,
                    part,
                    case,
                    expected,
                }
                .opinion(trial.recording)
            } else {
                Opinion::default()
            };
            assessment.add(trial, opinion);
        }
        Ok(assessment)
    }
}

fn as_steps(bytes: &[u8]) -> [Step; 1] {
    [Step {
        output: bytes.into(),
        typed: None,
    }]
}

fn comparison_of<'a>(part: &'a JudgeSpec, case: &'a Case, file: &str) -> &'a Comparison {
    part.compare_files.get(file).unwrap_or(&case.compare)
}

fn learn(part: &JudgeSpec) -> Vocabulary {
    let mut outputs = Vec::new();
    for case in &part.cases {
        let Some(expected) = &case.expected else {
            continue;
        };
        if case.compare.mode != Mode::Fair && part.compare_files.is_empty() {
            continue;
        }
        let mut screens =
            compare::screens(&expected.recording.steps, &case.compare, part.code_page);
        let Some(last) = screens.last_mut() else {
            continue;
        };
        // A file is learnt as if it were printed last.
        for (name, bytes) in &expected.recording.files {
            for screen in compare::screens(
                &as_steps(bytes),
                comparison_of(part, case, name),
                part.code_page,
            ) {
                last.text.extend(["\n", &screen.text]);
            }
        }
        if !compare::is_large(&screens) {
            outputs.push((screens, expected.computed.as_ref()));
        }
    }
    Vocabulary::learn(&outputs)
}

impl Comparer<'_> {
    fn opinion(&self, actual: &Recording) -> Opinion {
        let wanted = &self.expected.recording;
        let mut findings = self.differences(&wanted.steps, &actual.steps, &self.case.compare, None);
        for (name, bytes) in &wanted.files {
            findings.extend(self.file_differences(name, bytes, actual));
        }
        match findings
            .iter()
            .position(|finding| finding.cost == Cost::Case)
        {
            Some(first) => Opinion::of(vec![findings.swap_remove(first)]),
            None => Opinion {
                findings,
                ..Opinion::default()
            },
        }
    }

    fn file_differences(&self, name: &str, wanted: &[u8], actual: &Recording) -> Vec<Finding> {
        let how = comparison_of(self.part, self.case, name);
        if how.mode == Mode::Ignore {
            return Vec::new();
        }
        // Windows ignores the case of file names.
        let in_any_case = || {
            actual
                .files
                .iter()
                .find(|(other, _)| other.eq_ignore_ascii_case(name))
        };
        if let Some((_, written)) = actual.files.get_key_value(name).or_else(in_any_case) {
            return self.differences(&as_steps(wanted), &as_steps(written), how, Some(name));
        }
        let mut message = format!("{name} is not written");
        let others: Vec<_> = actual
            .files
            .keys()
            .filter(|other| !self.expected.recording.files.contains_key(*other))
            .collect();
        if !others.is_empty() {
            message += &format!("; the program wrote {}", list(others));
        }
        let finding = Finding::new(
            &self.case.criterion,
            Fault::FileNotWritten,
            Cost::Case,
            "an output file is not written",
        );
        vec![finding.saying(message).in_file(name)]
    }

    fn differences(
        &self,
        wanted: &[Step],
        actual: &[Step],
        how: &Comparison,
        file: Option<&str>,
    ) -> Vec<Finding> {
        if wanted == actual {
            return Vec::new();
        }
        let [wanted, actual] =
            [wanted, actual].map(|steps| compare::screens(steps, how, self.part.code_page));
        let context = Context {
            vocabulary: self.oracle.vocabulary.get_or_init(|| learn(self.part)),
            computed: self.expected.computed.as_ref(),
            script: &self.case.script,
        };
        let outcome = compare::compare(&wanted, &actual, how, context);

        let finding = |fault, cost, summary: &str, difference: &Difference| {
            let finding = Finding::new(&self.case.criterion, fault, cost, summary)
                .differing(&difference.expected, &difference.actual);
            match file {
                Some(file) => finding
                    .saying(format!("in {file}, {}", difference.message))
                    .in_file(file),
                None => finding.saying(&difference.message).at_step(difference.step),
            }
        };
        let mut findings = Vec::new();
        if let Some(wrong) = &outcome.wrong {
            let summary = format!("{} is wrong", file.unwrap_or("the output"));
            findings.push(finding(
                Fault::wrong_output(&wrong.essence),
                Cost::Case,
                &summary,
                wrong,
            ));
        }
        for slip in &outcome.slips {
            findings.push(finding(
                Fault::Wording(signature(&slip.essence)),
                Cost::Wording,
                "the wording differs",
                slip,
            ));
        }
        findings
    }
}
