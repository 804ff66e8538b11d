//! Which lines of the reference a case runs, by way of gcov.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::files::{Files, base_name};
use crate::judge::{Examiner, Tried};
use crate::judgement::Ability;
use crate::lang::Flavour;
use crate::recording::Place;

/// The lines of a program, and those of them that were run.
#[derive(Default)]
pub struct Coverage {
    /// Lines that hold code.
    pub lines: BTreeSet<Place>,
    pub covered: BTreeSet<Place>,
}

#[derive(Deserialize)]
struct GcovDocument {
    files: Vec<GcovFile>,
}

#[derive(Deserialize)]
struct GcovFile {
    file: String,
    lines: Vec<GcovLine>,
}

#[derive(Deserialize)]
struct GcovLine {
    line_number: usize,
    count: u64,
}

impl Coverage {
    /// Empty for a language whose lines cannot be counted.
    pub fn of(reference: &Examiner, tried: &Tried) -> Result<Self> {
        let mut coverage = Self::default();
        if !reference.runner.can(Ability::Coverage) {
            return Ok(coverage);
        }
        let output = ask_gcov(reference, tried)?;
        let documents = serde_json::Deserializer::from_slice(&output).into_iter::<GcovDocument>();
        let own_names: Vec<_> = reference
            .runner
            .sources()
            .files
            .keys()
            .map(|path| base_name(path))
            .collect();
        for file in documents
            .map_while(Result::ok)
            .flat_map(|document| document.files)
        {
            let name = base_name(&file.file);
            if !own_names.contains(&name) {
                continue;
            }
            for line in &file.lines {
                let place = Place {
                    file: name.into(),
                    line: line.line_number,
                };
                if line.count > 0 {
                    coverage.covered.insert(place.clone());
                }
                coverage.lines.insert(place);
            }
        }
        Ok(coverage)
    }

    pub fn add(&mut self, other: Self) {
        self.lines.extend(other.lines);
        self.covered.extend(other.covered);
    }
}

fn ask_gcov(reference: &Examiner, tried: &Tried) -> Result<Vec<u8>> {
    let (runner, sources) = (&reference.runner, reference.runner.sources());
    let tools = runner.builder.tools_for(sources)?;
    let gcov = tools
        .toolchain
        .companion("gcov")
        .context("gcov was not found; it comes with gcc")?;
    let built = runner.built_as(Flavour::Coverage)?;
    let run = reference.repeat_as(Flavour::Coverage, tried.setup, &tried.run.recording)?;

    let made = built.files.iter().chain(&run.recording.files);
    let counts = made.filter(|(name, _)| name.ends_with(".gcno") || name.ends_with(".gcda"));
    let inputs: Files = counts
        .chain(&sources.files)
        .map(|(path, bytes)| (base_name(path).into(), bytes.clone()))
        .collect();
    let mut arguments = vec!["--json-format".to_string(), "--stdout".into()];
    arguments.extend(
        inputs
            .keys()
            .filter(|name| name.ends_with(".gcda"))
            .map(|name| format!("./{name}")),
    );
    Ok(tools.run(&gcov, &arguments, &inputs, &[])?.console())
}
