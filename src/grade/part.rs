//! Grading one part of one submission: build, run every case, judge.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::runner::{Run, Runner};
use super::{exhibit, shrink};
use crate::build::Language;
use crate::finding::{Cost, Finding, Judgement, Verdict};
use crate::judge::Trial;
use crate::recording::{Ending, Limit};
use crate::report::Exhibit;
use crate::run::Setup;
use crate::sandbox::Limits;
use crate::suite::Part;
use crate::{parallel, rules, score};

/// Once a program has used this much time in timeouts, its other cases get a short limit; once it
/// has used as much again, they are not run. Counting limits, not measured time, keeps this repeatable.
const HANG_ALLOWANCE_MS: u64 = 3000;
const FLOOD_BYTES_PER_MS: u64 = 1024;
const SHORT_LIMIT_DIVISOR: u64 = 10;
const MOST_SHRUNK: usize = 4;

#[derive(Default, Serialize, Deserialize)]
pub struct PartOutcome {
    pub judgement: Judgement,
    pub accommodations: BTreeSet<String>,
    pub exhibits: Vec<Exhibit>,
    /// What was typed in each case that did not pass.
    pub scripts: BTreeMap<String, String>,
    /// The shortest input found for a fault, by criterion and fault.
    pub shrunk: BTreeMap<(String, String), String>,
    /// The part whose reference stood in for one of the student's files.
    pub lender: Option<String>,
}

/// A case with its runs.
pub struct Tried<'a> {
    pub setup: Setup<'a>,
    pub run: Arc<Run>,
    pub sanitized: Option<Arc<Run>>,
}

impl<'a> Tried<'a> {
    pub fn new(runner: &Runner, setup: Setup<'a>) -> Result<Self> {
        let run = runner.run(setup)?;
        Ok(Self {
            setup,
            sanitized: runner.sanitize(setup, &run.recording)?,
            run,
        })
    }

    /// What a run that hung counts against the allowance. Flooding a pipe takes no time; a terminal does.
    fn time_lost(&self) -> Option<u64> {
        match self.run.recording.ending {
            Ending::Exceeded(Limit::CpuTime | Limit::WallTime, milliseconds) => Some(milliseconds),
            Ending::Exceeded(Limit::Output, bytes) if !self.setup.part.batch => {
                Some(bytes / FLOOD_BYTES_PER_MS)
            }
            _ => None,
        }
    }

    pub fn trial(&self) -> Trial<'_> {
        Trial {
            setup: self.setup,
            recording: &self.run.recording,
            ruling: self.run.ruling.as_ref(),
            sanitized: self.sanitized.as_ref().map(|run| &run.recording),
        }
    }
}

impl PartOutcome {
    /// A part that scores nothing because it could not be run at all.
    pub fn forfeit(part: &Part, verdict: Verdict, summary: String, message: String) -> Self {
        let mut judgement = Judgement::default();
        part.cases
            .iter()
            .for_each(|case| judgement.record(&case.name, verdict, None, None));
        judgement.findings.push(
            Finding::new(
                &part.criteria[0].id,
                &verdict.to_string(),
                Cost::Part,
                summary,
            )
            .saying(message),
        );
        Self {
            judgement,
            ..Self::default()
        }
    }
}

/// The cases that were run, in order. The rest were given up on.
pub fn try_all<'a>(runner: &Runner<'a>, jobs: usize) -> Result<Vec<Tried<'a>>> {
    let grader = runner.grader;
    let setups: Vec<_> = runner
        .part()
        .cases
        .iter()
        .map(|case| grader.assignment.setup(runner.index, case, grader.seed))
        .collect();
    // Cases run side by side only until one hangs, since from then on their order decides their limits.
    let must_stop = AtomicBool::new(jobs <= 1);
    let ahead = parallel::map(&setups, jobs, |&setup| {
        let tried = (!must_stop.load(Ordering::Relaxed)).then(|| Tried::new(runner, setup))?;
        must_stop.fetch_or(
            !tried
                .as_ref()
                .is_ok_and(|tried| tried.time_lost().is_none()),
            Ordering::Relaxed,
        );
        Some(tried)
    });
    let (mut all, mut spent, mut spent_in_haste) = (Vec::new(), 0, 0);
    for (setup, ahead) in setups.into_iter().zip(ahead) {
        let is_hasty = spent >= HANG_ALLOWANCE_MS;
        let cpu_ms = setup.limits.cpu_ms / SHORT_LIMIT_DIVISOR;
        let output_bytes = setup.limits.output_bytes
            / if setup.part.batch {
                1
            } else {
                SHORT_LIMIT_DIVISOR
            };
        let tried = match ahead {
            _ if spent_in_haste >= HANG_ALLOWANCE_MS => break,
            _ if is_hasty => Tried::new(
                runner,
                Setup {
                    limits: Limits {
                        cpu_ms,
                        wall_ms: cpu_ms,
                        output_bytes,
                        ..setup.limits
                    },
                    ..setup
                },
            )?,
            ahead => ahead.unwrap_or_else(|| Tried::new(runner, setup))?,
        };
        match tried.time_lost() {
            Some(lost) if is_hasty => spent_in_haste += lost.max(20),
            lost => {
                spent += lost.unwrap_or(0);
                all.push(tried);
            }
        }
    }
    Ok(all)
}

/// Judges what was run, and adds the source rules and the cases that were not.
pub fn judge(runner: &Runner, tried: &[Tried]) -> Result<Judgement> {
    let (part, grader) = (runner.part(), runner.grader);
    let problem = grader.assignment.problem(runner.index);
    let mut judgement = grader.judge(
        runner.index,
        &tried.iter().map(Tried::trial).collect::<Vec<_>>(),
    )?;
    let was_run: BTreeSet<_> = tried.iter().map(|tried| &tried.setup.case.name).collect();
    for case in part
        .cases
        .iter()
        .filter(|case| !was_run.contains(&case.name))
    {
        let reason = "the program had hung too often to be given the full time";
        judgement.record(&case.name, Verdict::Skipped, None, Some(reason.into()));
        if problem.is_none_or(|problem| problem.criteria().is_empty()) {
            judgement.findings.push(
                Finding::new(
                    &case.criterion,
                    &Verdict::Timeout.to_string(),
                    Cost::Case,
                    reason,
                )
                .in_case(&case.name)
                .at_step(usize::MAX),
            );
        }
    }
    judgement.cases.sort_by(|a, b| a.name.cmp(&b.name));
    if let Some(criterion) = part
        .memory_criterion
        .as_ref()
        .filter(|_| !runner.sources.is_native())
    {
        judgement.reach(criterion);
    }
    if runner.sources.language == Language::C && !part.rules.is_empty() {
        let main_file = crate::text::decode(
            &runner.sources.files[&runner.sources.units[0]],
            grader.assignment.code_page,
        )
        .text;
        rules::check(
            part,
            &runner.built(runner.flavour())?.expanded,
            &main_file,
            &mut judgement,
        )?;
    } else if !part.rules.is_empty() {
        part.rules
            .iter()
            .filter(|rule| rule.within.is_none())
            .filter_map(|rule| rule.criterion.as_ref())
            .for_each(|criterion| judgement.reach(criterion));
        judgement.review.push(format!(
            "{} is not C, so the source rules were not checked",
            runner.sources.units[0]
        ));
    }
    problem
        .into_iter()
        .for_each(|problem| problem.reconcile(&mut judgement));
    Ok(judgement)
}

pub fn grade(runner: &Runner, jobs: usize) -> Result<PartOutcome> {
    let (part, built) = (runner.part(), runner.built(runner.flavour())?);
    if let Some(message) = &built.failure {
        let summary = format!(
            "{} does not build",
            part.file.as_deref().unwrap_or("the program")
        );
        return Ok(PartOutcome {
            accommodations: built.accommodations.clone(),
            ..PartOutcome::forfeit(part, Verdict::BuildFailed, summary, message.clone())
        });
    }
    let tried = try_all(runner, jobs)?;
    let judgement = judge(runner, &tried)?;
    let mut outcome = exhibit::gather(
        runner.grader,
        runner.index,
        &tried.iter().map(Tried::trial).collect::<Vec<_>>(),
        judgement,
    )?;
    outcome.accommodations = built.accommodations.clone();
    for findings in score::faults(part, &outcome.judgement.findings)
        .into_iter()
        .filter(|_| runner.grader.shrinks)
        .take(MOST_SHRUNK)
    {
        let example = findings[0];
        // A shorter form of a hidden case would still give it away.
        if let Some(failed) = tried.iter().find(|tried| {
            example.case.as_ref() == Some(&tried.setup.case.name) && !tried.setup.case.hidden
        }) {
            outcome.shrunk.insert(
                (example.criterion.clone(), example.fault.clone()),
                shrink::shrink(runner, failed, example)?,
            );
        }
    }
    Ok(outcome)
}
