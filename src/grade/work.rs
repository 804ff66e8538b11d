//! Judging every part of one submission.

use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::{Result, anyhow, bail};

use crate::base::files::{Files, base_name};
use crate::base::interrupt::{self, Interrupted};
use crate::base::text::list;
use crate::diagnose::shrink;
use crate::findings::{
    Ability, Cost, Doubt, Fault, Finding, JudgedPart, JudgedWork, PartOutcome, PartState, Verdict,
};
use crate::intake::Submission;
use crate::judge::{self, GradingContext};
use crate::lang::{FOLDER_MARK, Lack, MissingTool, Sources};
use crate::saved::Approach;
use crate::suite::JudgeSpec;

const MISNAMED_PERCENT: u32 = 25;
const MOST_SHRUNK: usize = 4;
const MOST_OUTPUTS_SHOWN: usize = 10;
const LARGEST_OUTPUT_SHOWN: usize = 64 << 10;

/// One submission while its parts are judged.
struct Progress<'a> {
    context: GradingContext<'a>,
    approach: Approach,
    work: &'a Submission,
    files: Files,
    judged: JudgedWork,
}

/// Fails only when interrupted, or when the files cannot be read back. Any other trouble leaves a part ungraded, and says why.
pub fn judge(context: GradingContext, approach: Approach, work: &Submission) -> Result<JudgedWork> {
    interrupt::check()?;
    let mut files = work.contents()?;
    files.retain(|path, _| approach != Approach::Outputs || base_name(path) != FOLDER_MARK);
    let mut progress = Progress {
        context,
        approach,
        work,
        judged: before_any_part(context, approach, work, &files),
        files,
    };
    for index in context.assignment.indices() {
        let mut part = JudgedPart::default();
        let attempt = catch_unwind(AssertUnwindSafe(|| progress.judge_part(index, &mut part)));
        match attempt
            .unwrap_or_else(|_| Err(anyhow!("retake met an internal error; please report it")))
        {
            Ok(state) => part.state = state,
            Err(error) if error.is::<Interrupted>() => return Err(error),
            Err(error) => {
                progress.judged.missing_tool =
                    error.downcast_ref::<MissingTool>().map(ToString::to_string);
                part.doubts.push(Doubt::Ungraded(format!("{error:#}")));
                part.state = PartState::Ungraded(Verdict::HarnessError);
            }
        }
        progress.judged.parts.push(part);
    }
    Ok(progress.judged)
}

fn before_any_part(
    context: GradingContext,
    approach: Approach,
    work: &Submission,
    files: &Files,
) -> JudgedWork {
    let student = &work.student;
    let mut judged = JudgedWork {
        id: student.id.clone(),
        name: student.name.clone(),
        number: student.number.clone(),
        lms: student.lms,
        email: student.email.clone(),
        hand_in: student.hand_in.clone(),
        team: student.team.clone(),
        fingerprint: work.fingerprint(),
        is_outputs: approach == Approach::Outputs,
        doubts: work.refused.iter().cloned().map(Doubt::Refused).collect(),
        notes: work.notes.clone(),
        ..JudgedWork::default()
    };
    if judged.is_outputs {
        let small = files
            .iter()
            .filter(|(_, bytes)| bytes.len() < LARGEST_OUTPUT_SHOWN);
        judged.files = small
            .take(MOST_OUTPUTS_SHOWN)
            .map(|(path, bytes)| (path.clone(), bytes.clone()))
            .collect();
    } else if !work.files.is_empty()
        && work.known_fingerprint.is_none()
        && !context.assignment.suite.report_extensions.is_empty()
    {
        let wanted = context.assignment.wanted();
        judged.lacks_report = !work.paths().any(|path| wanted.is_report(path));
    }
    judged
}

impl Progress<'_> {
    fn judge_part(&mut self, index: usize, judged: &mut JudgedPart) -> Result<PartState> {
        let (context, work) = (self.context, self.work);
        if self.approach == Approach::Outputs {
            let outcome = judge::outputs::judge(context, index, &self.files)?;
            return Ok(outcome.map_or(PartState::Absent, |outcome| {
                PartState::Judged(vec![outcome])
            }));
        }
        let part = context.assignment.spec(index);
        let selection = context.builder.select(part, &self.files);
        let Some(sources) = selection.sources else {
            return Ok(missing(part, work, judged));
        };
        // A Makefile's program comes with every file, and only its code is shown.
        let is_shown =
            |path: &str| work.files.contains_key(path) || part.fallback.contains_key(path);
        let shown = sources.files.iter().filter(|(path, _)| is_shown(path));
        self.judged
            .files
            .extend(shown.map(|(path, bytes)| (path.clone(), bytes.clone())));
        if !part.starter.is_empty()
            && context.builder.select(part, &part.starter).code_fingerprint
                == selection.code_fingerprint
        {
            let summary = "only the starter code was handed in";
            let outcome = judge::forfeit(part, Verdict::Missing, summary.into(), summary.into());
            return Ok(PartState::Judged(vec![outcome]));
        }
        // Small functions come out alike by themselves.
        let is_distinctive = (part.given.driver.is_none() && part.harness.is_none())
            || context.assignment.suite.parts.len() == 1;
        if is_distinctive && work.student.team.is_none() {
            judged.code_fingerprint = Some(selection.code_fingerprint);
        }
        let is_name_free = work.student.has_lone_file && work.files.len() == 1;
        if !is_name_free {
            judged.doubts = selection.doubts;
        }

        let mut outcomes = self.outcomes(index, &sources)?;
        if outcomes.iter().all(has_failed) {
            judged.doubts.extend(selection.doubts_on_failure);
            match context.examiner(index, sources.clone())?.runner.lack()? {
                Some(Lack::Certain(cause)) => bail!("{cause}"),
                Some(Lack::Possible(cause)) => judged.doubts.push(Doubt::Lack(cause)),
                None => {}
            }
        }
        let is_unchecked = part.sanitized
            && part.memory_criterion.is_none()
            && !context.builder.can(&sources, Ability::MemoryChecks)
            && !context.builder.language_of(&sources).is_memory_safe();
        judged.doubts.extend(is_unchecked.then(|| Doubt::Unable {
            ability: Ability::MemoryChecks,
            file: sources.main_path().into(),
        }));
        for outcome in &mut outcomes {
            let given = sources.data.keys().map(|path| base_name(path));
            outcome
                .accommodations
                .extend(given.map(|name| format!("gave the program its own {name}")));
        }
        if let Some(criterion) = &part.file_criterion {
            for outcome in &mut outcomes {
                outcome.judgement.reach(criterion);
                if let (false, Some(name), Some(wanted)) =
                    (is_name_free, &selection.misnamed, &part.file)
                {
                    let finding = Finding::new(
                        criterion,
                        Fault::Misnamed,
                        Cost::Percent(MISNAMED_PERCENT),
                        "a file has the wrong name",
                    );
                    outcome
                        .judgement
                        .findings
                        .push(finding.saying(format!("{name} should be named {wanted}")));
                }
            }
        }
        Ok(PartState::Judged(outcomes))
    }

    /// A file that has lost points as an earlier part must not lose more in a part that uses it.
    /// So the program is also judged with each such file put right, and scoring takes the best.
    fn outcomes(&self, index: usize, sources: &Sources) -> Result<Vec<PartOutcome>> {
        let assignment = self.context.assignment;
        let part = assignment.spec(index);
        let mut outcomes = vec![self.outcome(index, sources.clone())?];
        for (earlier, judged) in self.judged.parts.iter().enumerate() {
            let stand_in = assignment.spec(earlier);
            let has_lost = matches!(&judged.state, PartState::Judged(its_outcomes) if !is_any_flawless(stand_in, its_outcomes));
            if !has_lost || is_any_flawless(part, &outcomes) {
                continue;
            }
            let Some(mended) = assignment.with_reference_of(earlier, sources) else {
                continue;
            };
            let mut outcome = self.outcome(index, mended)?;
            let file = stand_in.file.as_deref().unwrap_or_default();
            outcome.accommodations.insert(format!(
                "used a right {file} for {}, so that its fault costs once",
                part.name
            ));
            outcome.stand_in = Some(stand_in.name.clone());
            outcomes.push(outcome);
        }
        Ok(outcomes)
    }

    fn outcome(&self, index: usize, sources: Sources) -> Result<PartOutcome> {
        let plain = self.context.examiner(index, sources)?;
        let (examiner, mut outcome) = judge::dialogue::judge(plain, self.context.jobs)?;
        if self.approach != Approach::ProgramsAndShrinking {
            return Ok(outcome);
        }
        for findings in outcome.judgement.faults().iter().take(MOST_SHRUNK) {
            let example = findings[0];
            let case = example
                .case
                .as_ref()
                .and_then(|name| examiner.part.case(name));
            // A shorter form of a hidden case would still give it away.
            if case.is_some_and(|case| !case.hidden)
                && let Some(script) = shrink::shrink(self.context, index, &examiner, example)?
            {
                outcome.shrunk.insert(
                    (
                        example.criterion.clone(),
                        example.case.clone().unwrap_or_default(),
                        example.fault.clone(),
                    ),
                    script,
                );
            }
        }
        Ok(outcome)
    }
}

fn has_failed(outcome: &PartOutcome) -> bool {
    let judgement = &outcome.judgement;
    let mut cases = judgement.cases.iter();
    cases.any(|case| case.verdict != Verdict::Pass)
}

fn is_any_flawless(part: &JudgeSpec, outcomes: &[PartOutcome]) -> bool {
    outcomes.iter().any(|PartOutcome { judgement, .. }| {
        judgement.findings.is_empty()
            && part
                .criteria
                .iter()
                .all(|id| judgement.reached.contains(id))
    })
}

fn missing(part: &JudgeSpec, work: &Submission, judged: &mut JudgedPart) -> PartState {
    if !work.refused.is_empty() {
        // It may be inside what could not be opened.
        return PartState::Ungraded(Verdict::Missing);
    }
    let summary = format!(
        "{} was not handed in",
        part.file.as_deref().unwrap_or("a program")
    );
    let mut message = summary.clone();
    if work.paths().next().is_some() {
        message += &format!("; there is only {}", list(work.paths()));
        if work.files.is_empty() {
            judged.doubts.push(Doubt::NoSource(message.clone()));
        }
    }
    PartState::Judged(vec![judge::forfeit(
        part,
        Verdict::Missing,
        summary,
        message,
    )])
}
