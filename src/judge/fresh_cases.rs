//! Cases beyond the suite's own, with what the reference makes of them.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};

use super::bench::Bench;
use super::examiner::Examiner;
use super::reference;
use crate::files::Files;
use crate::parallel;
use crate::recording::Ending;
use crate::rng::{self, Rng};
use crate::run::{Conditions, Setup};
use crate::sandbox::Wiring;
use crate::suite::expected::Expected;
use crate::suite::{Case, Tool};
use crate::text::{CodePage, decode, with_final_line_end};

/// From the part's generator or its model. Empty if it has neither.
pub fn scripts(bench: Bench, index: usize, tries: usize) -> Result<BTreeSet<String>> {
    let seeds: Vec<_> = (0..tries)
        .map(|attempt| rng::derive(bench.seed, &format!("generate {attempt}")))
        .collect();
    let oracle = bench.assignment.oracle(index);
    match &bench.assignment.part(index).generator {
        Some(tool) => parallel::map(&seeds, bench.jobs, |&seed| {
            ask_generator(bench, index, tool, seed)
        })
        .into_iter()
        .collect(),
        None => Ok(seeds
            .into_iter()
            .filter_map(|seed| oracle.generate(&mut Rng::new(seed)))
            .collect()),
    }
}

fn ask_generator(bench: Bench, index: usize, tool: &Tool, seed: u64) -> Result<String> {
    let (builder, part) = (bench.builder, bench.assignment.spec(index));
    let generator = builder.teachers_program("generator", &tool.files)?;
    // 31 bits, which any language reads as an int.
    let arguments = [&tool.args[..], &[(seed >> 33).to_string()]].concat();
    let pins = Setup::new(part, &part.template, seed).pins;
    let run = Conditions::of_tool(arguments, Files::new(), Wiring::Batch(b""), pins)
        .record_alone(builder, &generator)?;
    ensure!(
        run.ending == Ending::Exited(0),
        "the generator {}: {}",
        run.ending.explain(),
        String::from_utf8_lossy(&run.stderr).trim()
    );
    Ok(with_final_line_end(
        decode(&run.console(), CodePage::default()).text,
    ))
}

/// The case with the reference's outputs, where it needs any. `None` if the reference cannot take it.
pub fn completed(solution: &Examiner, setup: Setup) -> Result<Option<Case>> {
    if solution.oracle.validate(setup).is_err() {
        return Ok(None);
    }
    let mut expected: Option<Expected> = None;
    if !solution.oracle.nature().solves_itself {
        let recording = reference::record(solution, setup)?;
        if reference::ensure_clean("", setup.case, &recording).is_err() {
            return Ok(None);
        }
        expected = Some(reference::expectation(solution, recording));
    }
    Ok(Some(Case {
        expected,
        ..setup.case.clone()
    }))
}
