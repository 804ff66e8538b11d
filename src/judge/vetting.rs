//! Before anyone is graded: is the suite still what the teacher meant?

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Result, bail, ensure};

use super::assignment::Assignment;
use super::context::GradingContext;
use super::examiner::Examiner;
use crate::base::interrupt::Interrupted;
use crate::base::parallel;
use crate::base::text::{list, shell_word};
use crate::findings::Verdict;
use crate::lang::{Harness, MissingTool};
use crate::run::Setup;
use crate::suite::{Case, JudgeSpec, Layout};

/// A relative tolerance from here on lets plainly wrong numbers pass.
const LOOSE_TOLERANCE: f64 = 0.2;
/// A coin falls the same way under so many seeds in one suite of 128.
const OTHER_SEEDS: u64 = 8;

/// What the teacher should know before trusting any mark. Fails if marks would surely be wrong.
pub fn warnings(context: GradingContext) -> Result<Vec<String>> {
    let mut warnings = loose_tolerances(context.assignment);
    warnings.extend(context.builder.sandbox.shell_limits.warning());
    for index in context.assignment.indices() {
        ensure_buildable(context, index)?;
        warnings.extend(try_reference(context, index)?);
        ensure_calls_are_certain(context, index)?;
        let part = context.assignment.spec(index);
        if part.harness.is_some() {
            warnings.extend(context.assignment.oracle(index).blind_spots(part)?);
        }
    }
    Ok(warnings)
}

/// What a suite adds to builds may fail on this machine, and that must not be every student's zero.
pub fn ensure_buildable(context: GradingContext, index: usize) -> Result<()> {
    let part = context.assignment.part(index);
    let Some(span) = &part.build_span else {
        return Ok(());
    };
    // Without a reference, or the tools of its language, there is nothing to try.
    let Ok(reference) = context.reference(index) else {
        return Ok(());
    };
    let trouble = match reference.runner.built() {
        Ok(built) => built
            .failure
            .as_ref()
            .map(|said| format!("the reference does not build with this:\n{said}")),
        Err(error) if error.is::<MissingTool>() => Some(error.to_string()),
        Err(error) => return Err(error),
    };
    trouble.map_or(Ok(()), |message| {
        Err(context.assignment.suite.error_at(span.clone(), &message))
    })
}

/// A call's value must be the reference's, so a right program that draws otherwise would fail one
/// that is left to chance.
fn ensure_calls_are_certain(context: GradingContext, index: usize) -> Result<()> {
    let part = context.assignment.spec(index);
    let (Some(Harness::Calls { .. }), Ok(reference)) = (&part.harness, context.reference(index))
    else {
        return Ok(());
    };
    let sources = reference.runner.sources();
    let language = context.builder.language_of(sources);
    let draws = |path: &String| language.draws_at_random(&sources.text_of(path, part.code_page));
    if !sources.units.iter().any(draws) {
        return Ok(());
    }
    for case in &part.cases {
        let mut outputs = BTreeSet::new();
        for seed in 0..OTHER_SEEDS {
            let tried = reference.try_without_sanitizer(Setup::new(part, case, seed))?;
            outputs.insert(tried.run.recording.output());
        }
        ensure!(
            outputs.len() == 1,
            "what the reference does in {} depends on its random numbers, so right programs would fail it\nCall only what does not draw, or test a property, as in `1 <= roll() <= 6`. Games with `.in` cases need a part without calls.",
            part.file_of(case)
        );
    }
    Ok(())
}

pub fn loose_tolerances(assignment: &Assignment) -> Vec<String> {
    let mut warnings = Vec::new();
    for index in assignment.indices() {
        let part = assignment.spec(index);
        let of_cases = part.cases.iter().map(|case| &case.compare);
        let loosest = of_cases
            .chain(part.compare_files.values())
            .filter_map(|how| how.relative_tolerance.or(how.tolerance))
            .fold(0.0, f64::max);
        if loosest >= LOOSE_TOLERANCE {
            warnings.push(format!(
                "a tolerance of {loosest} lets a number be {}% off and still pass; for a fixed margin, use absolute_tolerance",
                loosest * 100.0
            ));
        }
    }
    warnings.dedup();
    warnings
}

/// How a case's expected output stands to its input.
#[derive(Clone, Copy, PartialEq)]
enum Blessing {
    /// It was made from this input, or the case needs none.
    Current,
    Outdated,
    /// It may have been written by hand.
    Unknown,
}

fn blessing_of(part: &JudgeSpec, case: &Case) -> Blessing {
    match case.expected.as_ref().map(|expected| &expected.stamp) {
        Some(None) => Blessing::Unknown,
        Some(Some(stamp)) if *stamp != part.stamp_of(case) => Blessing::Outdated,
        _ => Blessing::Current,
    }
}

/// A case that the reference does not pass on this machine.
struct FailedCase<'a> {
    case: &'a Case,
    /// It did not come to its end, which no expected output can be to blame for.
    is_breakdown: bool,
    message: String,
}

/// What fails the reference here would fail right programs too, so nobody is graded then.
fn try_reference(context: GradingContext, index: usize) -> Result<Option<String>> {
    let part = context.assignment.spec(index);
    let ids = |cases: &[&Case]| list(cases.iter().map(|case| part.case_id(&case.name)));
    let suite = shell_word(&context.assignment.argument);
    let mend = format!("`retake check {suite} --bless`");
    let Some(failures) = failures_of_reference(context, index)? else {
        let mut edited = Vec::from_iter(&part.cases);
        edited.retain(|case| blessing_of(part, case) == Blessing::Outdated);
        ensure!(
            edited.is_empty(),
            "the input of {} has changed since its output was blessed, so right programs could fail\nRestore it, or run {mend} with the reference.",
            ids(&edited)
        );
        return Ok(None);
    };
    let cases_with = |blessing| {
        let cases = failures.iter().map(|failure| failure.case);
        Vec::from_iter(cases.filter(|case| blessing_of(part, case) == blessing))
    };
    let outdated = cases_with(Blessing::Outdated);
    ensure!(
        outdated.is_empty(),
        "the input of {} has changed since its output was blessed\nMake the output again with {mend}.",
        ids(&outdated)
    );
    let is_sure = |failure: &&FailedCase| {
        failure.is_breakdown || blessing_of(part, failure.case) == Blessing::Current
    };
    if let Some(FailedCase { case, message, .. }) = failures.iter().find(is_sure) {
        bail!(
            "the reference solution fails on this machine, as right programs would, so nobody was graded\nIn case {}, {message}\nInstall what it needs, or raise a limit that is too low. If its output is right as it is here, run {mend}.",
            part.case_id(&case.name)
        );
    }
    let doubtful = cases_with(Blessing::Unknown);
    Ok((!doubtful.is_empty() && context.assignment.suite.layout == Layout::Manifest).then(|| {
        format!(
            "the reference itself does not give the expected output of {}; if the input was edited, run {mend}",
            ids(&doubtful)
        )
    }))
}

/// `None` where the reference cannot be tried.
fn failures_of_reference(
    context: GradingContext<'_>,
    index: usize,
) -> Result<Option<Vec<FailedCase<'_>>>> {
    let Ok(reference) = context.reference(index) else {
        return Ok(None);
    };
    match failures(&reference, context.jobs) {
        Err(error) if error.is::<Interrupted>() => Err(error),
        // A missing tool, or a checker that breaks, leaves ungraded whoever else meets it.
        found => Ok(found.ok()),
    }
}

fn failures<'a>(reference: &Examiner<'a>, jobs: usize) -> Result<Vec<FailedCase<'a>>> {
    let part = reference.part;
    if let (Some(said), Some(case)) = (&reference.runner.built()?.failure, part.cases.first()) {
        return Ok(vec![FailedCase {
            case,
            is_breakdown: true,
            message: format!("it does not build:\n{said}"),
        }]);
    }
    // One hang settles it, and the rest would each take their whole time.
    let has_hung = AtomicBool::new(false);
    let tried = parallel::map(&Vec::from_iter(&part.cases), jobs, |&case| {
        if has_hung.load(Ordering::Relaxed) {
            return Ok(None);
        }
        let tried = reference.try_without_sanitizer(reference.setup(case))?;
        has_hung.fetch_or(tried.run.recording.ending.is_timeout(), Ordering::Relaxed);
        anyhow::Ok(Some(tried))
    });
    let tried: Vec<_> = tried
        .into_iter()
        .filter_map(Result::transpose)
        .collect::<Result<_>>()?;
    let mut failures = Vec::new();
    let judgement = reference.judge(&tried)?;
    for result in judgement.cases {
        let Some(case) = part.case(&result.name) else {
            continue;
        };
        let is_breakdown =
            ![Verdict::Pass, Verdict::Fail, Verdict::WantsMoreInput].contains(&result.verdict);
        // Another library draws other numbers from the same seed, and students are not held to these.
        let may_differ = reference.oracle.nature().has_many_right_outputs
            && blessing_of(part, case) == Blessing::Current;
        // A case that passes can still cost points for wording.
        let is_stale = blessing_of(part, case) == Blessing::Outdated
            && (judgement.findings.iter()).any(|it| it.case.as_ref() == Some(&case.name));
        if is_breakdown || is_stale || (result.verdict != Verdict::Pass && !may_differ) {
            failures.push(FailedCase {
                case,
                is_breakdown,
                message: result.message.unwrap_or_default(),
            });
        }
    }
    Ok(failures)
}
