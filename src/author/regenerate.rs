//! Making a suite's expected outputs again, to compare with the stored ones or to replace them.

use anyhow::{Error, Result, anyhow, ensure};

use crate::base::rng::DEFAULT_SEED;
use crate::judge::engine::Engine;
use crate::judge::reference::{self, Purpose};
use crate::judge::{Assignment, vetting};
use crate::lang::advice;
use crate::suite::Layout;
use crate::suite::bless::Regenerated;

fn with_advice(error: Error) -> Error {
    let said = format!("{error:#}");
    advice::for_failure(&said).map_or(error, |advice| anyhow!("{}\n{advice}", said.trim_end()))
}

/// What is wrong with a new suite's reference, if it does not build, with the way to mend it.
pub fn build_trouble(assignment: &Assignment, engine: Engine) -> Result<Option<String>> {
    let failure = engine.with_grading_context(assignment, DEFAULT_SEED, &[], |context| {
        Ok(context.reference(0)?.runner.built()?.failure.clone())
    })?;
    Ok(failure
        .map(|said| with_advice(anyhow!("The reference does not build yet:\n{said}")).to_string()))
}

pub fn outputs(assignment: &Assignment, engine: Engine, purpose: Purpose) -> Result<Regenerated> {
    let suite = &assignment.suite;
    ensure!(
        suite.layout == Layout::Manifest,
        "{} has no reference to make outputs from; to check a program, pass --submission",
        suite.name
    );
    if suite
        .parts
        .iter()
        .any(|part| part.spec.cases.is_empty() && part.spec.test_files().is_empty())
    {
        assignment.ensure_ready_to_grade()?;
    }
    let mut fresh = reference::outputs_of_oracles(assignment)?;
    let needs_programs = assignment
        .indices()
        .any(|index| !assignment.oracle(index).nature().solves_itself);
    if needs_programs {
        fresh.extend(
            engine
                .with_grading_context(assignment, DEFAULT_SEED, &[], |context| {
                    assignment
                        .indices()
                        .try_for_each(|index| vetting::ensure_buildable(context, index))?;
                    reference::outputs_of_references(context, purpose)
                })
                .map_err(with_advice)?,
        );
    }
    Ok(Regenerated {
        stored: suite.expected_store.read_folder("")?,
        fresh,
    })
}
