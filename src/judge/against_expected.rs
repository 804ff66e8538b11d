//! Judging a part that has no model: by stored outputs, or by what a checker or referee ruled.

use anyhow::{Context as _, Result};

use super::compare::{self, Context, Difference, Screen};
use super::fair::Vocabulary;
pub use super::fair::computed_words;
use super::{Trial, memory, signature};
use crate::finding::{Cost, Finding, Judgement, Ruling, UNEXPLAINED, Verdict};
use crate::recording::{Ending, Step};
use crate::suite::expected::Expected;
use crate::suite::spec::{Comparison, Mode, Protocol};
use crate::suite::{Case, Part};
use crate::text::{CodePage, list};

pub struct Comparer<'a> {
    part: &'a Part,
    code_page: CodePage,
    vocabulary: std::sync::OnceLock<Vocabulary>,
}

fn as_steps(bytes: &[u8]) -> [Step; 1] {
    [Step {
        output: bytes.into(),
        typed: None,
    }]
}

impl<'a> Comparer<'a> {
    pub fn new(part: &'a Part, code_page: CodePage) -> Self {
        Self {
            part,
            code_page,
            vocabulary: std::sync::OnceLock::new(),
        }
    }

    fn how<'c>(&'c self, case: &'c Case, file: &str) -> &'c Comparison {
        self.part.compare_files.get(file).unwrap_or(&case.compare)
    }

    fn vocabulary(&self) -> &Vocabulary {
        self.vocabulary.get_or_init(|| {
            let output = |case: &'a Case| {
                let expected = case.expected.as_ref().filter(|_| {
                    case.compare.mode == Mode::Fair || !self.part.compare_files.is_empty()
                })?;
                let mut screens =
                    compare::screens(&expected.recording.steps, &case.compare, self.code_page);
                // A file is learnt as if it were printed last.
                let files = expected.recording.files.iter().flat_map(|(name, bytes)| {
                    compare::screens(&as_steps(bytes), self.how(case, name), self.code_page)
                });
                screens
                    .last_mut()?
                    .text
                    .extend(files.map(|screen| format!("\n{}", screen.text)));
                (!compare::is_large(&screens)).then_some((screens, expected.computed.as_ref()))
            };
            Vocabulary::learn(
                &self
                    .part
                    .cases
                    .iter()
                    .filter_map(output)
                    .collect::<Vec<(Vec<Screen>, _)>>(),
            )
        })
    }

    pub fn judge(&self, trials: &[Trial]) -> Result<Judgement> {
        let mut judgement = Judgement::default();
        for trial in trials {
            let criterion = &trial.setup.case.criterion;
            let (mut verdict, mut findings) = match trial.ruling {
                Some(ruling) => self.by_ruling(trial, ruling, &mut judgement),
                None => self.by_comparison(trial)?,
            };
            judgement.reach(criterion);
            if let Some(criterion) = self
                .part
                .memory_criterion
                .as_ref()
                .filter(|_| trial.sanitized.is_some())
            {
                judgement.reach(criterion);
                let faults = memory::findings(*trial, criterion, true);
                verdict = if verdict == Verdict::Pass && !faults.is_empty() {
                    Verdict::Fail
                } else {
                    verdict
                };
                // A crash has cost its case already.
                findings.extend(faults.into_iter().filter(|_| verdict != Verdict::Crash));
            }
            trial.conclude(&mut judgement, verdict, findings);
        }
        Ok(judgement)
    }

    fn by_ruling(
        &self,
        trial: &Trial,
        ruling: &Ruling,
        judgement: &mut Judgement,
    ) -> (Verdict, Vec<Finding>) {
        let case = trial.setup.case;
        if self
            .part
            .referee
            .as_ref()
            .is_some_and(|referee| referee.protocol == Protocol::Retake)
        {
            let is_judged = |id: &&String| {
                !ruling.unreached.contains(id) && self.part.memory_criterion.as_ref() != Some(id)
            };
            self.part
                .criteria
                .iter()
                .map(|criterion| &criterion.id)
                .filter(is_judged)
                .for_each(|id| judgement.reach(id));
        }
        judgement.review.extend(
            ruling
                .review
                .iter()
                .map(|reason| format!("{}: {reason}", self.part.case_id(&case.name))),
        );
        let is_explained = ruling.stopped
            && (trial.recording.ending == Ending::WantsMoreInput || !ruling.findings.is_empty());
        let abnormal = trial
            .abnormal_end(&case.criterion, Cost::Case)
            .or_else(|| wrong_exit_code(trial));
        match abnormal.filter(|_| !is_explained) {
            Some((verdict, finding)) => {
                let of_referee = ruling
                    .findings
                    .iter()
                    .filter(|finding| finding.cost != Cost::Case)
                    .cloned()
                    .collect::<Vec<_>>();
                (
                    verdict,
                    if of_referee.is_empty() {
                        vec![finding]
                    } else {
                        of_referee
                    },
                )
            }
            None if ruling.findings.is_empty() => (Verdict::Pass, Vec::new()),
            None => (Verdict::Fail, ruling.findings.clone()),
        }
    }

    fn by_comparison(&self, trial: &Trial) -> Result<(Verdict, Vec<Finding>)> {
        let case = trial.setup.case;
        if let Some((verdict, finding)) = trial
            .abnormal_end(&case.criterion, Cost::Case)
            .or_else(|| wrong_exit_code(trial).filter(|(verdict, _)| *verdict == Verdict::Crash))
        {
            return Ok((verdict, vec![finding]));
        }
        let expected = case
            .expected
            .as_ref()
            .with_context(|| format!("case {} has no expected output", case.name))?;
        let mut findings = self.differences(
            case,
            expected,
            &expected.recording.steps,
            &trial.recording.steps,
            &case.compare,
            None,
        );
        let written = &trial.recording.files;
        for (name, bytes) in expected
            .recording
            .files
            .iter()
            .filter(|(name, _)| self.how(case, name).mode != Mode::Ignore)
        {
            // Windows ignores the case of file names.
            let actual = written.get(name).or_else(|| {
                written
                    .iter()
                    .find(|(other, _)| other.eq_ignore_ascii_case(name))
                    .map(|(_, bytes)| bytes)
            });
            findings.extend(match actual {
                Some(actual) => self.differences(
                    case,
                    expected,
                    &as_steps(bytes),
                    &as_steps(actual),
                    self.how(case, name),
                    Some(name),
                ),
                None => {
                    let others: Vec<_> = written
                        .keys()
                        .filter(|other| !expected.recording.files.contains_key(*other))
                        .collect();
                    let instead = if others.is_empty() {
                        String::new()
                    } else {
                        format!("; the program wrote {}", list(others))
                    };
                    let summary = "an output file is not written";
                    vec![
                        Finding::new(&case.criterion, "file-missing", Cost::Case, summary)
                            .saying(format!("{name} is not written{instead}"))
                            .in_file(name),
                    ]
                }
            });
        }
        findings.extend(wrong_exit_code(trial).map(|(_, finding)| finding));
        Ok(
            match findings
                .iter()
                .position(|finding| finding.cost == Cost::Case)
            {
                Some(first) => (Verdict::Fail, vec![findings.swap_remove(first)]),
                None => (Verdict::Pass, findings),
            },
        )
    }

    fn differences(
        &self,
        case: &Case,
        expected: &Expected,
        wanted: &[Step],
        actual: &[Step],
        how: &Comparison,
        file: Option<&str>,
    ) -> Vec<Finding> {
        if wanted == actual {
            return Vec::new();
        }
        let [wanted, actual] =
            [wanted, actual].map(|steps| compare::screens(steps, how, self.code_page));
        let context = Context {
            vocabulary: self.vocabulary(),
            computed: expected.computed.as_ref(),
            script: &case.script,
        };
        let outcome = compare::compare(&wanted, &actual, how, context);
        let locate = |finding: Finding, difference: &Difference| {
            let finding = finding.differing(&difference.expected, &difference.actual);
            match file {
                Some(file) => finding
                    .saying(format!("in {file}, {}", difference.message))
                    .in_file(file),
                None => finding.saying(&difference.message).at_step(difference.step),
            }
        };
        let wrong = outcome.wrong.iter().map(|wrong| {
            let summary = format!("{} is wrong", file.unwrap_or("the output"));
            locate(
                Finding::new(
                    &case.criterion,
                    &format!("{UNEXPLAINED}{}", signature(&wrong.essence)),
                    Cost::Case,
                    summary,
                ),
                wrong,
            )
        });
        let slips = outcome.slips.iter().map(|slip| {
            locate(
                Finding::new(
                    &case.criterion,
                    &format!("wording-{}", signature(&slip.essence)),
                    Cost::Wording,
                    "the wording differs",
                ),
                slip,
            )
        });
        wrong.chain(slips).collect()
    }
}

fn wrong_exit_code(trial: &Trial) -> Option<(Verdict, Finding)> {
    let (case, Ending::Exited(actual)) = (trial.setup.case, trial.recording.ending) else {
        return None;
    };
    let wanted = case.exit_code.filter(|&wanted| wanted != actual)?;
    let finding = Finding::new(
        &case.criterion,
        "exit-code",
        Cost::Case,
        "the exit code is wrong",
    );
    Some((
        if wanted == 0 {
            Verdict::Crash
        } else {
            Verdict::Fail
        },
        finding.saying(format!("the exit code is {actual}, not {wanted}")),
    ))
}
