//! Before anyone is graded: is the suite still what the teacher meant?

use anyhow::{Result, ensure};

use super::assignment::Assignment;
use super::bench::Bench;
use crate::interrupt::Interrupted;
use crate::lang::{Harness, MissingTool};
use crate::suite::{Case, Layout};
use crate::text::{list, shell_word};

/// A relative tolerance from here on lets plainly wrong numbers pass.
const LOOSE_TOLERANCE: f64 = 0.2;

/// What the teacher should know before trusting any mark. Fails if marks would surely be wrong.
pub fn warnings(bench: Bench) -> Result<Vec<String>> {
    let mut warnings = loose_tolerances(bench.assignment);
    warnings.extend(bench.builder.sandbox.shell_limits.warning());
    if bench.assignment.suite.layout == Layout::Manifest {
        for index in bench.assignment.indices() {
            ensure_buildable(bench, index)?;
            warnings.extend(chance_in_calls(bench, index));
            warnings.extend(stale_outputs(bench, index)?);
        }
    }
    Ok(warnings)
}

/// What a suite adds to builds may fail on this machine, and that must not be every student's zero.
pub fn ensure_buildable(bench: Bench, index: usize) -> Result<()> {
    let part = bench.assignment.part(index);
    let Some(span) = &part.build_span else {
        return Ok(());
    };
    // Without a reference, or the tools of its language, there is nothing to try.
    let Ok(reference) = bench.reference(index) else {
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
        Err(bench.assignment.suite.error_at(span.clone(), &message))
    })
}

fn chance_in_calls(bench: Bench, index: usize) -> Option<String> {
    let part = bench.assignment.part(index);
    let Some(Harness::Calls { .. }) = part.spec.harness else {
        return None;
    };
    let sources = bench.builder.select(&part.spec, &part.reference).sources?;
    let language = bench.builder.language_of(&sources);
    let file = sources
        .units
        .iter()
        .find(|path| language.draws_at_random(&sources.text_of(path, part.spec.code_page)))?;
    Some(format!(
        "{file} draws random numbers, but its part has calls, whose values must be the reference's; call only what does not draw, or test a property, as in `1 <= roll() <= 6`"
    ))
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

/// Where a stamp does not vouch for a case, the reference is asked whether its outputs still hold.
fn stale_outputs(bench: Bench, index: usize) -> Result<Option<String>> {
    let part = bench.assignment.spec(index);
    let (mut edited, mut unstamped) = (Vec::new(), Vec::new());
    for case in &part.cases {
        match case.expected.as_ref().map(|expected| &expected.stamp) {
            Some(None) => unstamped.push(case),
            Some(Some(stamp)) if *stamp != part.stamp_of(case) => edited.push(case),
            _ => {}
        }
    }
    let ids = |cases: &[&Case]| list(cases.iter().map(|case| part.case_id(&case.name)));
    let mend = format!(
        "`retake check {} --bless`",
        shell_word(&bench.assignment.argument)
    );

    let Some(outdated) = failed_by_reference(bench, index, &edited)? else {
        return Ok(Some(format!(
            "the input of {} has changed since its output was blessed, so right programs may fail; restore it, or run {mend}",
            ids(&edited)
        )));
    };
    ensure!(
        outdated.is_empty(),
        "the input of {} has changed since its output was blessed\nMake the output again with {mend}.",
        ids(&outdated)
    );
    // These may have been written by hand on purpose, so grading goes on.
    let doubtful = failed_by_reference(bench, index, &unstamped)?.unwrap_or_default();
    Ok((!doubtful.is_empty()).then(|| {
        format!(
            "the reference itself does not give the expected output of {}; if the input was edited, run {mend}",
            ids(&doubtful)
        )
    }))
}

/// `None` where the reference cannot be run.
fn failed_by_reference<'a>(
    bench: Bench,
    index: usize,
    cases: &[&'a Case],
) -> Result<Option<Vec<&'a Case>>> {
    if cases.is_empty() {
        return Ok(Some(Vec::new()));
    }
    let attempt = || {
        let reference = bench.reference(index)?;
        let mut failed = Vec::new();
        for &case in cases {
            let tried = reference.try_without_sanitizer(reference.setup(case))?;
            if !reference.judge(&[tried])?.findings.is_empty() {
                failed.push(case);
            }
        }
        anyhow::Ok(failed)
    };
    match attempt() {
        Err(error) if error.is::<Interrupted>() => Err(error),
        outcome => Ok(outcome.ok()),
    }
}
