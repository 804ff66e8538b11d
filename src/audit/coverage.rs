//! Which lines of the reference a case runs, by way of gcov.

use std::collections::BTreeSet;

use anyhow::{Context, Result};

use crate::build::Flavour;
use crate::files::{Files, base_name};
use crate::grade::part::Tried;
use crate::grade::runner::Runner;
use crate::recording::Place;

#[derive(Default)]
pub struct Coverage {
    /// Lines that hold code.
    pub lines: BTreeSet<Place>,
    pub covered: BTreeSet<Place>,
}

impl Coverage {
    pub fn of(reference: &Runner, tried: &Tried) -> Result<Self> {
        let (builder, built) = (
            &reference.grader.builder,
            reference.built(Flavour::Coverage)?,
        );
        let toolchain = builder.toolchain(reference.sources.language)?;
        let gcov = toolchain
            .companion("gcov")
            .context("gcov was not found; it comes with gcc")?;
        let run = reference.rerun(tried.setup, &tried.run.recording, Flavour::Coverage)?;
        let is_gcov_file =
            |(name, _): &(&String, &Vec<u8>)| name.ends_with(".gcno") || name.ends_with(".gcda");
        let mut inputs: Files = built
            .files
            .iter()
            .chain(&run.recording.files)
            .filter(is_gcov_file)
            .map(|(name, bytes)| (base_name(name).into(), bytes.clone()))
            .collect();
        let arguments: Vec<_> = ["--json-format", "--stdout"]
            .map(String::from)
            .into_iter()
            .chain(
                inputs
                    .keys()
                    .filter(|name| name.ends_with(".gcda"))
                    .map(|name| format!("./{name}")),
            )
            .collect();
        inputs.extend(
            reference
                .sources
                .files
                .iter()
                .map(|(path, bytes)| (base_name(path).into(), bytes.clone())),
        );
        let output = builder
            .run_tool(toolchain, &gcov, &arguments, &inputs, &[])?
            .console();
        let mut coverage = Self::default();
        for document in serde_json::Deserializer::from_slice(&output)
            .into_iter::<serde_json::Value>()
            .map_while(Result::ok)
        {
            for file in document["files"].as_array().into_iter().flatten() {
                let name = base_name(file["file"].as_str().unwrap_or_default());
                for line in file["lines"].as_array().into_iter().flatten().filter(|_| {
                    reference
                        .sources
                        .files
                        .keys()
                        .any(|path| base_name(path) == name)
                }) {
                    let place = Place {
                        file: name.into(),
                        line: line["line_number"].as_u64().unwrap_or(0) as usize,
                    };
                    coverage
                        .covered
                        .extend((line["count"].as_u64() > Some(0)).then(|| place.clone()));
                    coverage.lines.insert(place);
                }
            }
        }
        Ok(coverage)
    }

    pub fn add(&mut self, other: Self) {
        self.lines.extend(other.lines);
        self.covered.extend(other.covered);
    }
}
