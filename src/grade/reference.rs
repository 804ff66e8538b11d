//! What the model or the reference solution makes of each case.

use std::collections::BTreeSet;

use anyhow::{Result, bail};

use super::Grader;
use super::assignment::Assignment;
use super::runner::Runner;
use crate::files::Files;
use crate::judge::against_expected;
use crate::parallel;
use crate::recording::{Ending, Recording};
use crate::rng::DEFAULT_SEED;
use crate::run::{self, ScriptTypist, Setup};
use crate::suite::{Case, expected};
use crate::text::screen;

/// A run of the reference, with no checker asked and no cache trusted.
pub fn record(reference: &Runner, setup: Setup) -> Result<Recording> {
    let (builder, program) = (
        &reference.grader.builder,
        reference.program(reference.flavour())?,
    );
    match &setup.part.referee {
        Some(tool) => Ok(run::referee::play(
            builder,
            &program,
            &*reference.grader.tool(reference.index)?,
            tool,
            setup,
        )?
        .0),
        None => run::record(
            builder,
            &program,
            setup,
            &mut ScriptTypist::new(&setup.case.script, setup.case.end_of_input),
        ),
    }
}

/// Whether a batch program wanted more than it got: then more input changes its output, which it
/// does not do for the whole case.
pub fn reads_past_end(reference: &Runner, setup: Setup, recording: &Recording) -> Result<bool> {
    let is_changed_by_more = |case: &Case, recording: &Recording| {
        let longer = Case {
            script: format!("{}7 7 7\n", case.script),
            ..case.clone()
        };
        anyhow::Ok(
            record(
                reference,
                Setup {
                    case: &longer,
                    ..setup
                },
            )?
            .console()
                != recording.console(),
        )
    };
    let Some(whole) = setup
        .part
        .case(&setup.case.name)
        .filter(|_| setup.part.batch)
    else {
        return Ok(false);
    };
    let Some(expected) = &whole.expected else {
        return Ok(false);
    };
    Ok(is_changed_by_more(setup.case, recording)?
        && !is_changed_by_more(whole, &expected.recording)?)
}

pub fn computed_words(reference: &Runner, recording: &Recording) -> BTreeSet<String> {
    let (part, code_page) = (reference.part(), reference.grader.assignment.code_page);
    let outputs = recording
        .steps
        .iter()
        .map(|step| &step.output)
        .chain(recording.files.values());
    let output: Vec<_> = outputs
        .map(|bytes| screen::text_of(bytes, code_page))
        .collect();
    let teachers = part
        .supplied
        .iter()
        .chain(part.driver.as_ref().map(|(name, bytes)| (name, bytes)));
    let teachers =
        teachers.map(|(name, bytes)| (name.as_str(), crate::text::decode(bytes, code_page).text));
    against_expected::computed_words(
        &output.join("\n"),
        &reference
            .sources
            .texts(code_page)
            .chain(teachers)
            .collect::<Vec<_>>(),
    )
}

fn under(id: &str, files: Files) -> impl Iterator<Item = (String, Vec<u8>)> {
    files
        .into_iter()
        .map(move |(name, bytes)| (format!("{id}/{name}"), bytes))
}

/// The expected outputs of the parts that have a model, which need no compiler.
pub fn outputs_of_models(assignment: &Assignment) -> Result<Files> {
    let mut outputs = Files::new();
    for (index, part) in assignment.suite.parts.iter().enumerate() {
        for (problem, case) in assignment
            .problem(index)
            .into_iter()
            .flat_map(|problem| part.cases.iter().map(move |case| (problem, case)))
        {
            outputs.extend(under(
                &part.case_id(&case.name),
                expected::to_files(&problem.record(Setup::new(part, case, DEFAULT_SEED))?, None)?,
            ));
        }
    }
    Ok(outputs)
}

/// The expected outputs of the parts that have no model.
pub fn outputs_of_references(grader: &Grader, jobs: usize) -> Result<Files> {
    let mut outputs = Files::new();
    for (index, part) in grader.assignment.suite.parts.iter().enumerate() {
        if part.model.is_some() || (part.referee.is_some() && part.reference.is_empty()) {
            continue;
        }
        let sources = grader.assignment.reference(grader.builder, index)?;
        let reference = Runner::new(grader, index, &sources)?;
        reference.program(reference.flavour())?;
        let files_of = |case: &Case| {
            let recording = record(&reference, Setup::new(part, case, DEFAULT_SEED))?;
            ensure_clean(&part.case_id(&case.name), case, &recording)?;
            expected::to_files(
                &recording,
                part.needs_expected()
                    .then(|| computed_words(&reference, &recording)),
            )
        };
        for (case, files) in part
            .cases
            .iter()
            .zip(parallel::map(&part.cases, jobs, files_of))
        {
            outputs.extend(under(&part.case_id(&case.name), files?));
        }
    }
    Ok(outputs)
}

/// Students must not be held to the output of a run that went wrong.
pub fn ensure_clean(id: &str, case: &Case, recording: &Recording) -> Result<()> {
    match (recording.ending, recording.uncaught_exception()) {
        (_, Some(exception)) => bail!("in case {id} the reference ended with {exception}"),
        (Ending::Exited(code), _) if case.exit_code.is_some_and(|wanted| wanted != code) => {
            bail!("in case {id} the reference exits with {code}, which is not the case's exit_code")
        }
        (Ending::Exited(_), _) => Ok(()),
        (Ending::WantsMoreInput, _) if !case.end_of_input => {
            bail!(
                "in case {id} the reference asks for more input than the script has\nAdd the missing lines or, if it reads to the end of input, set end_of_input = true in suite.toml."
            )
        }
        (ending, _) => match recording.memory_faults.first() {
            Some(fault) => {
                bail!(
                    "in case {id} the reference has a memory error: {}",
                    crate::judge::memory::describe(fault)
                )
            }
            None => bail!("in case {id} the reference {}", ending.explain()),
        },
    }
}
