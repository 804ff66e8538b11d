//! One submission, from its files to its entry in the report.

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::{Result, anyhow};

use super::part::PartOutcome;
use super::{Grader, outputs};
use crate::build::Sources;
use crate::build::toolchain::MissingTool;
use crate::files::{self, Files};
use crate::finding::{Cost, Finding, Verdict};
use crate::intake::Submission;
use crate::interrupt::Interrupted;
use crate::points::Points;
use crate::report::{
    CaseReport, CriterionReport, Details, Entry, FindingReport, LateReport, SubmissionReport,
};
use crate::score::lateness::Lateness;
use crate::score::overrides::Overrides;
use crate::score::{self, Deduction};
use crate::suite::Part;
use crate::text::tokens::{self, Syntax};
use crate::text::{list, shell_word};

const MISNAMED_PERCENT: u32 = 25;

/// What is the same for every submission of a class.
pub struct Marking<'a> {
    pub grader: &'a Grader<'a>,
    pub overrides: &'a Overrides,
    pub is_outputs: bool,
    /// How replay commands name the suite, and the options that they must repeat.
    pub replay_suite: String,
    pub replay_options: Vec<String>,
    /// Where replay commands find the work, when not in a report's `sources` folder.
    pub replay_path: Option<String>,
}

struct Draft<'a> {
    marking: &'a Marking<'a>,
    report: SubmissionReport,
    details: Details,
    code: Vec<(String, String)>,
    missing_tool: Option<String>,
}

impl Marking<'_> {
    /// Fails only when interrupted. Any other trouble leaves the work ungraded, and says why.
    pub fn mark(&self, work: &Submission, lateness: &Lateness, jobs: usize) -> Result<Entry> {
        crate::interrupt::check()?;
        let student = &work.student;
        let report = SubmissionReport {
            id: student.id.clone(),
            name: student.name.clone(),
            number: student.number.clone(),
            email: student.email.clone(),
            fingerprint: work.fingerprint(),
            review: work
                .refused
                .iter()
                .chain(&lateness.review)
                .cloned()
                .collect(),
            notes: work.notes.clone(),
            ..SubmissionReport::default()
        };
        let mut draft = Draft {
            marking: self,
            report,
            details: Details::default(),
            code: Vec::new(),
            missing_tool: None,
        };
        for (index, part) in self.grader.assignment.suite.parts.iter().enumerate() {
            let graded = catch_unwind(AssertUnwindSafe(|| draft.grade(index, work, jobs)));
            match graded
                .unwrap_or_else(|_| Err(anyhow!("retake met an internal error; please report it")))
            {
                Err(error) if error.is::<Interrupted>() => return Err(error),
                Err(error) => {
                    draft.missing_tool =
                        error.downcast_ref::<MissingTool>().map(ToString::to_string);
                    draft
                        .report
                        .review
                        .push(format!("could not be graded: {error:#}"));
                    draft.add_ungraded(part, Verdict::HarnessError);
                }
                Ok(()) => {}
            }
        }
        Ok(draft.finish(work, lateness))
    }
}

/// The same for programs that differ only in comments and spacing.
fn code_fingerprint(sources: &Sources, grader: &Grader) -> String {
    let units = sources.units.iter().map(|path| {
        (
            path,
            crate::text::decode(&sources.files[path], grader.assignment.code_page).text,
        )
    });
    let mut hasher = blake3::Hasher::new();
    for (path, text) in units {
        for token in tokens::code(&text, Syntax::of(path)) {
            hasher.update(token.text.as_bytes()).update(b"\0");
        }
    }
    hasher.finalize().to_hex()[..16].into()
}

impl Draft<'_> {
    fn grade(&mut self, index: usize, work: &Submission, jobs: usize) -> Result<()> {
        let grader = self.marking.grader;
        let part = grader.assignment.part(index);
        if self.marking.is_outputs {
            let outcome = outputs::grade(grader, index, &work.files)?;
            outcome
                .into_iter()
                .for_each(|outcome| self.add(part, outcome));
            return Ok(());
        }
        let selection = grader.builder.select(part, &work.files);
        let Some(sources) = selection.sources else {
            let summary = format!(
                "{} was not handed in",
                part.file.as_deref().unwrap_or("a program")
            );
            let others: Vec<_> = work.files.keys().chain(&work.other_files).collect();
            if work.refused.is_empty() {
                let message = if others.is_empty() {
                    summary.clone()
                } else {
                    format!("{summary}; there is only {}", list(&others))
                };
                self.report
                    .review
                    .extend((!others.is_empty() && work.files.is_empty()).then(|| message.clone()));
                self.add(
                    part,
                    PartOutcome::forfeit(part, Verdict::Missing, summary, message),
                );
            } else {
                // It may be inside what could not be opened.
                self.add_ungraded(part, Verdict::Missing);
            }
            return Ok(());
        };
        self.details.files.extend(sources.files.clone());
        // Small functions come out alike by themselves.
        if part.driver.is_none() || grader.assignment.suite.parts.len() == 1 {
            self.code
                .push((part.name.clone(), code_fingerprint(&sources, grader)));
        }
        let is_name_free = work.student.has_lone_file && work.files.len() == 1;
        self.report
            .review
            .extend(selection.review.into_iter().filter(|_| !is_name_free));
        let mut outcome = self.charged_once(index, &sources, jobs)?;
        if let Some(((name, criterion), wanted)) = selection
            .misnamed
            .zip(part.file_criterion.as_ref())
            .zip(part.file.as_ref())
            .filter(|_| !is_name_free)
        {
            let finding = Finding::new(
                criterion,
                "file-name",
                Cost::Percent(MISNAMED_PERCENT),
                "a file has the wrong name",
            );
            outcome
                .judgement
                .findings
                .push(finding.saying(format!("{name} should be named {wanted}")));
        }
        part.file_criterion
            .iter()
            .for_each(|criterion| outcome.judgement.reach(criterion));
        self.add(part, outcome);
        Ok(())
    }

    /// A file that has lost points as an earlier part must not lose more in a part that uses it.
    fn charged_once(&self, index: usize, sources: &Sources, jobs: usize) -> Result<PartOutcome> {
        let (grader, assignment) = (self.marking.grader, self.marking.grader.assignment);
        let part = assignment.part(index);
        let earned = |outcome: &PartOutcome| {
            score::marks(part, &outcome.judgement)
                .iter()
                .map(|mark| mark.score)
                .sum::<Points>()
        };
        let mut best = grader.grade_part(index, sources, jobs)?;
        for (at, lender) in assignment.suite.parts[..index].iter().enumerate() {
            let has_lost = lender.criteria.iter().any(|criterion| {
                self.report
                    .findings_in(&lender.criterion_id(&criterion.id))
                    .next()
                    .is_some()
            });
            let Some(mended) = assignment
                .with_reference_of(at, sources)
                .filter(|_| has_lost && earned(&best) < part.points())
            else {
                continue;
            };
            let mut outcome = grader.grade_part(index, &mended, jobs)?;
            if earned(&outcome) > earned(&best) {
                outcome.accommodations.insert(format!(
                    "used a right {} for {}, so that its fault costs once",
                    lender.file.as_deref().unwrap_or_default(),
                    part.name
                ));
                best = PartOutcome {
                    lender: Some(lender.name.clone()),
                    ..outcome
                };
            }
        }
        Ok(best)
    }

    fn add_ungraded(&mut self, part: &Part, verdict: Verdict) {
        self.report
            .criteria
            .extend(part.criteria.iter().map(|criterion| CriterionReport {
                id: part.criterion_id(&criterion.id),
                score: None,
                max_score: criterion.points,
            }));
        self.report.cases.extend(
            part.cases
                .iter()
                .map(|case| CaseReport::new(part.case_id(&case.name), verdict)),
        );
    }

    fn add(&mut self, part: &Part, outcome: PartOutcome) {
        let judgement = &outcome.judgement;
        // Of outputs, only what they can show is marked.
        for mark in score::marks(part, judgement)
            .into_iter()
            .filter(|mark| !(self.marking.is_outputs && mark.is_unreached))
        {
            let id = part.criterion_id(&mark.criterion.id);
            if mark.is_unreached && mark.criterion.points > Points::ZERO {
                let summary = "no case got far enough to show this".to_string();
                let group = format!("{id}{}", crate::report::NOT_REACHED);
                self.report.findings.push(FindingReport {
                    criterion: id.clone(),
                    group,
                    points: mark.criterion.points,
                    message: summary.clone(),
                    summary,
                    ..FindingReport::default()
                });
            }
            for deduction in &mark.deductions {
                let finding = self.describe(part, deduction, &outcome);
                self.report.findings.push(finding);
            }
            self.report.criteria.push(CriterionReport {
                id,
                score: Some(mark.score),
                max_score: mark.criterion.points,
            });
        }
        let first_findings: BTreeMap<_, _> = judgement
            .findings
            .iter()
            .rev()
            .map(|finding| ((&finding.case, &finding.message), finding))
            .collect();
        for case in &judgement.cases {
            let name = Some(case.name.clone());
            let finding = case
                .message
                .as_ref()
                .and_then(|message| first_findings.get(&(&name, message)));
            let (expected, actual) = finding
                .and_then(|finding| finding.difference.clone())
                .unzip();
            let step = finding
                .and_then(|finding| finding.step)
                .filter(|&step| !part.batch && step != usize::MAX);
            let typed = step.and_then(|step| {
                outcome
                    .scripts
                    .get(&case.name)?
                    .lines()
                    .nth(step.checked_sub(1)?)
                    .map(String::from)
            });
            let entry = CaseReport::new(part.case_id(&case.name), case.verdict);
            self.report.cases.push(CaseReport {
                limit: case.limit,
                message: case.message.clone(),
                step,
                typed,
                expected,
                actual,
                ..entry
            });
        }
        self.report.review.extend_from_slice(&judgement.review);
        self.report.notes.extend_from_slice(&judgement.notes);
        self.report.accommodations.extend(outcome.accommodations);
        self.details.exhibits.extend(outcome.exhibits);
    }

    fn describe(
        &mut self,
        part: &Part,
        deduction: &Deduction,
        outcome: &PartOutcome,
    ) -> FindingReport {
        let (example, marking) = (deduction.findings[0], self.marking);
        let case = example.case.as_deref().and_then(|name| part.case(name));
        let id_of = |name: &String| part.case_id(name);
        let criterion = part.criterion_id(&example.criterion);
        let step = example
            .step
            .filter(|&step| !part.batch && step != usize::MAX);
        let script = example
            .case
            .as_ref()
            .and_then(|name| outcome.scripts.get(name))
            .filter(|_| !marking.is_outputs);
        if let Some((case, script)) = case.zip(script) {
            self.details.scripts.insert(
                format!("{}.in", id_of(&case.name)),
                script.clone().into_bytes(),
            );
        }
        let path = marking
            .replay_path
            .clone()
            .unwrap_or_else(|| format!("sources/{}", files::safe_name(&self.report.id)));
        let sanitize = if part.memory_criterion.as_ref() == Some(&example.criterion) {
            " --sanitize"
        } else {
            ""
        };
        let seed = marking.grader.seed_option(part);
        let lender = outcome
            .lender
            .as_ref()
            .map_or(String::new(), |part| format!(" --reference-for {part}"));
        let command = |case: &crate::suite::Case| {
            let (suite, id) = (shell_word(&marking.replay_suite), id_of(&case.name));
            let options: String = marking
                .replay_options
                .iter()
                .map(|option| format!(" {option}"))
                .collect();
            format!(
                "retake replay {suite} {} --submission {}{seed}{options}{lender}{sanitize}",
                shell_word(&id),
                shell_word(&path)
            )
        };
        let places: BTreeSet<_> = deduction
            .findings
            .iter()
            .filter_map(|finding| finding.place.clone())
            .collect();
        let (expected, actual) = example.difference.clone().unzip();
        FindingReport {
            group: if example.cost == Cost::Part {
                format!(
                    "{}/{}",
                    if part.name.is_empty() {
                        &criterion
                    } else {
                        &part.name
                    },
                    deduction.fault
                )
            } else {
                format!("{criterion}/{}", deduction.fault)
            },
            criterion,
            points: deduction.points,
            forfeits_part: example.cost == Cost::Part,
            summary: example.summary.clone(),
            message: example.message.clone(),
            hint: deduction
                .findings
                .iter()
                .filter(|finding| finding.cost != Cost::Wording)
                .find_map(|finding| part.case(finding.case.as_deref()?)?.hint.clone()),
            case: example.case.as_ref().map(id_of),
            cases: deduction
                .findings
                .iter()
                .filter_map(|finding| finding.case.as_ref())
                .collect::<BTreeSet<_>>()
                .into_iter()
                .map(id_of)
                .collect(),
            hidden: case.is_some_and(|case| case.hidden),
            step,
            typed: step.zip(script).map_or(Vec::new(), |(step, script)| {
                script.lines().take(step).map(String::from).collect()
            }),
            output_file: example.file.clone(),
            expected,
            actual,
            places: places.iter().map(ToString::to_string).collect(),
            replay: case.filter(|_| !marking.is_outputs).map(command),
            shrunk: outcome
                .shrunk
                .get(&(example.criterion.clone(), example.fault.clone()))
                .cloned(),
        }
    }

    fn finish(mut self, work: &Submission, lateness: &Lateness) -> Entry {
        let (assignment, report) = (self.marking.grader.assignment, &mut self.report);
        let has_report = || {
            work.files
                .keys()
                .chain(&work.other_files)
                .any(|path| assignment.wanted(false).is_report(path))
        };
        if self.marking.is_outputs {
            self.details.files = work
                .files
                .iter()
                .filter(|(_, bytes)| bytes.len() < 64 << 10)
                .take(10)
                .map(|(path, bytes)| (path.clone(), bytes.clone()))
                .collect::<Files>();
            if report.criteria.is_empty() {
                report
                    .review
                    .push("none of the files is an output that the suite knows".into());
                let score = work.refused.is_empty().then_some(Points::ZERO);
                report
                    .criteria
                    .extend(
                        assignment
                            .rubric()
                            .into_iter()
                            .map(|entry| CriterionReport {
                                id: entry.id,
                                score,
                                max_score: entry.max_score,
                            }),
                    );
            }
        } else if !assignment.suite.report_extensions.is_empty()
            && !work.files.is_empty()
            && !has_report()
        {
            report.notes.push("there is no written report".into());
        }
        report.files = self.details.files.keys().cloned().collect();
        report.accommodations.sort();
        report.accommodations.dedup();
        self.marking.overrides.apply(report);
        report.max_score = report
            .criteria
            .iter()
            .map(|criterion| criterion.max_score)
            .sum();
        let earned: Option<Points> = report
            .criteria
            .iter()
            .map(|criterion| criterion.score)
            .sum();
        let penalty = earned.unwrap_or_default().percent(lateness.percent);
        report.score = earned.map(|earned| earned - penalty);
        report.late =
            lateness
                .times
                .clone()
                .filter(|_| lateness.seconds > 0)
                .map(|(submitted, due)| LateReport {
                    submitted,
                    due,
                    seconds: lateness.seconds,
                    percent: lateness.percent,
                    points: penalty,
                });
        Entry {
            report: self.report,
            details: crate::cache::pack(&self.details),
            code: self.code,
            missing_tool: self.missing_tool,
        }
    }
}
