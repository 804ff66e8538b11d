//! Judging by a teacher's unittest, pytest or JUnit tests, each in a run of its own.

use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result, bail, ensure};
use regex::bytes::Regex;
use serde::Serialize;

use super::assessment::{Assessment, Trial};
use super::contract::{Briefing, Nature, Oracle};
use crate::base::cache::Key;
use crate::base::files::Files;
use crate::base::rng::DEFAULT_SEED;
use crate::base::text::{count, list, shorten};
use crate::findings::{Cost, Doubt, Fault, Finding};
use crate::lang::CASE_FILE;
use crate::recording::Recording;
use crate::run::build::{Builder, Program};
use crate::run::{Conditions, Ruling, Run, RunSpec, Runner, Setup};
use crate::suite::JudgeSpec;
use crate::suite::test_list::{self, TestWorth};

/// Each case is one test.
pub struct Tests;

/// The harness reports after a token that it is given, and that the student's code is not.
#[derive(Serialize)]
struct TestRun<'a> {
    conditions: Conditions<'a>,
    token: String,
    criterion: &'a str,
    reference_share: Option<u32>,
    #[serde(skip)]
    tests: &'a Files,
    /// Code of the student's that could make any test pass.
    meddling: Option<String>,
}

/// In a report of a failure, this comes before the line of the test that failed.
const TRIED: char = '⇐';
const PASSED: &str = "passed";
const SKIPPED: &str = "skipped";
/// Takes the token's place in what is kept of a run.
const REPORT: &str = "The test: ";

/// Code that runs in a test's own process can always get at it. These are the ways there that the
/// harness does not catch, and that no exercise needs.
static MEDDLING: LazyLock<Regex> = LazyLock::new(|| {
    let ways = [
        r"\.retake|\bretake_\w+|\bpackage\s+(org\s*\.\s*junit|junit|retake)\b",
        r"\b(_getframe|currentframe|tb_frame|gi_frame|f_back|get_objects|get_referrers|setprofile|settrace)\b",
        r"\binspect\.stack\b|\bsetAccessible\b",
        r"\bboolean\s+equals\s*\([^)]*\)\s*\{\s*return\s+true\s*;",
    ];
    Regex::new(&ways.join("|")).expect("the pattern is valid")
});

fn meddling(runner: &Runner) -> Option<String> {
    let sources = runner.sources();
    sources.units.iter().find_map(|path| {
        let code = String::from_utf8_lossy(MEDDLING.find(sources.files.get(path)?)?.as_bytes());
        let code = Vec::from_iter(code.split_whitespace()).join(" ");
        Some(format!(
            "{path} has `{code}`, with which it could pass a test that it should fail"
        ))
    })
}

/// The millionths of a test that it gave itself, and the rest of its report.
fn partial_credit(report: &str) -> Option<(u32, &str)> {
    let (share, reason) = report.strip_prefix("scored ")?.split_once(' ')?;
    let kept = share.parse::<f64>().ok()? * f64::from(Finding::WHOLE);
    Some(((kept.round() as u32).min(Finding::WHOLE - 1), reason))
}

impl<'a> TestRun<'a> {
    fn new(runner: &Runner, setup: Setup<'a>) -> Self {
        // It differs from program to program, so none can have it written in.
        let token = Key::of(&(runner.sources(), &setup.part.given, &setup.case.script)).hex();
        let mut conditions = setup.conditions();
        conditions.files.to_mut().insert(
            CASE_FILE.into(),
            format!("{token}\n{}", setup.case.script).into_bytes(),
        );
        Self {
            conditions,
            token,
            criterion: &setup.case.criterion,
            reference_share: setup.case.reference_share,
            tests: &setup.part.given.supplied,
            meddling: meddling(runner),
        }
    }

    /// Java's harness has no source, so it names a file and a line.
    fn line_at(&self, tried: &str) -> String {
        let line = tried.split_once(':').and_then(|(file, number)| {
            let text = String::from_utf8_lossy(self.tests.get(file)?);
            Some(
                text.lines()
                    .nth(number.parse::<usize>().ok()?.checked_sub(1)?)?
                    .trim()
                    .to_string(),
            )
        });
        line.unwrap_or_else(|| tried.into())
    }

    /// The run, without its token, and what the harness reported.
    fn reports(&self, builder: &Builder, program: &Program) -> Result<(Recording, Vec<String>)> {
        let mut recording = self.conditions.record_alone(builder, program)?;
        let (output, start) = (
            String::from_utf8_lossy(&recording.output()).into_owned(),
            format!("{} ", self.token),
        );
        let reports = output
            .lines()
            .filter_map(|line| line.strip_prefix(&start))
            .map(String::from)
            .collect();
        recording.steps =
            Recording::of_output(output.replace(&start, REPORT).trim_start().into()).steps;
        Ok((recording, reports))
    }
}

impl RunSpec for TestRun<'_> {
    fn run(&self, builder: &Builder, program: &Program) -> Result<Run> {
        let (recording, reports) = self.reports(builder, program)?;
        let full = self.reference_share.unwrap_or(Finding::WHOLE);
        let is_enough = |report| partial_credit(report).is_some_and(|(kept, _)| kept >= full);
        let (kept, reason) = match reports.last().map(String::as_str) {
            Some(report) if report == PASSED || is_enough(report) => {
                let ruling = Ruling {
                    review: Vec::from_iter(self.meddling.clone()),
                    ..Ruling::default()
                };
                return Ok(Run { recording, ruling });
            }
            Some(SKIPPED) => (0, "the test was skipped"),
            Some(report) => {
                partial_credit(report).unwrap_or((0, report.trim_start_matches("failed").trim()))
            }
            None => (0, "the program ended before the test did"),
        };
        let (reason, tried) = reason.rsplit_once(TRIED).unwrap_or((reason, ""));
        let (reason, tried) = (reason.trim_end(), self.line_at(tried.trim()));
        let tried = if tried.is_empty() {
            tried
        } else {
            format!(", in `{}`", shorten(&tried, 200))
        };
        let finding = Finding::new(
            self.criterion,
            Fault::wrong_output(reason),
            Cost::Case,
            "a test fails",
        )
        .saying(shorten(reason, 300) + &tried);
        Ok(Run {
            recording,
            ruling: Ruling {
                findings: vec![Finding {
                    kept: (u64::from(kept) * u64::from(Finding::WHOLE) / u64::from(full)) as u32,
                    ..finding
                }],
                ..Ruling::default()
            },
        })
    }
}

impl Oracle for Tests {
    fn nature(&self) -> Nature {
        Nature {
            needs_live_program: true,
            ..Nature::default()
        }
    }

    fn assess(&self, trials: &[Trial]) -> Result<Assessment> {
        let mut assessment = Assessment::as_ruled(trials);
        let meddling = trials.iter().find_map(|trial| trial.ruling.review.first());
        assessment
            .overall
            .doubts
            .extend(meddling.cloned().map(Doubt::Rule));
        Ok(assessment)
    }

    fn run(&self, runner: &Runner, setup: Setup) -> Result<Arc<Run>> {
        runner
            .for_case(setup.case)
            .run(&TestRun::new(runner, setup))
    }

    fn run_reference(&self, reference: &Runner, setup: Setup) -> Result<Recording> {
        Ok(reference
            .run_afresh(&TestRun::new(reference, setup))?
            .recording)
    }

    /// A test that is skipped for the reference is no case, and one that fails is the suite's mistake.
    fn inventory(&self, reference: &Runner, part: &JudgeSpec) -> Result<Option<Files>> {
        let program = reference.program()?;
        let reports_of = |file: &str, test: &str| {
            let case = test_list::case(part, file, test);
            let case = part.case(&case.name).unwrap_or(&case);
            let (recording, reports) =
                TestRun::new(reference, Setup::new(part, case, DEFAULT_SEED))
                    .reports(reference.builder, &program)?;
            ensure!(
                recording.has_ended_well(),
                "with {file} {test} the reference {}\n{}",
                recording.ending.explain(),
                recording.last_words().trim()
            );
            Ok(reports)
        };
        let mut lists = Files::new();
        for file in part.test_files() {
            let mut tests = Vec::new();
            for report in reports_of(file, "")? {
                let found = report.strip_prefix("found ").with_context(|| {
                    format!(
                        "{file} cannot be loaded with the reference: {}",
                        report.trim_start_matches("failed ")
                    )
                })?;
                let (test, marking) = found.split_once('\t').unwrap_or((found, "{}"));
                let marking: TestWorth = serde_json::from_str(marking)
                    .with_context(|| format!("the weight of {test} in {file} cannot be used"))?;
                match reports_of(file, test)?
                    .last()
                    .map_or("it never finished", String::as_str)
                {
                    PASSED => tests.push((test.to_string(), marking)),
                    SKIPPED => {}
                    // A test may score on an open scale, such as of speed.
                    report
                        if !report.contains(TRIED)
                            && partial_credit(report).is_some_and(|it| it.0 > 0) =>
                    {
                        let reference_share = partial_credit(report).map(|(share, _)| share);
                        tests.push((
                            test.to_string(),
                            TestWorth {
                                reference_share,
                                ..marking
                            },
                        ));
                    }
                    failure => bail!(
                        "the reference does not pass {test} in {file}: {}",
                        partial_credit(failure)
                            .map_or(failure.trim_start_matches("failed "), |(_, reason)| reason)
                            .trim_end_matches([TRIED, ' '])
                    ),
                }
            }
            ensure!(
                !tests.is_empty(),
                "no test was found in {file}; a file that only helps the tests goes in `supplied`"
            );
            lists.insert(
                test_list::path(part, file),
                test_list::to_bytes(part, file, tests)?,
            );
        }
        Ok(Some(lists))
    }

    fn expected(&self, _: Trial) -> Result<Option<Recording>> {
        Ok(None)
    }

    fn briefing(&self, part: &JudgeSpec) -> Result<Briefing> {
        let names = part.cases.iter().map(|case| &case.name);
        Ok(Briefing {
            facts: vec![format!(
                "{}, each a case: {}",
                count(part.cases.len(), "test"),
                list(names)
            )],
            warnings: Vec::from_iter(self.blind_spots(part)?),
        })
    }

    fn blind_spots(&self, part: &JudgeSpec) -> Result<Option<String>> {
        let partial = part.cases.iter().filter(|it| it.reference_share.is_some());
        let names = list(partial.map(|case| &case.name));
        Ok((!names.is_empty()).then(|| {
            format!(
                "the reference earns only part of {names}, so its score there counts as full marks"
            )
        }))
    }
}
