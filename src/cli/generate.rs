use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;

use super::shared::{self, EngineOptions, Exit, say};
use crate::author::audit::generate::{Generated, Generation};
use crate::author::invented;
use crate::base::rng::DEFAULT_SEED;
use crate::base::text::{count, shell_word, shorten, wrap};
use crate::invent::{Chosen, USUAL_TRIES};
use crate::judge::Assignment;

const LINES_SHOWN: usize = 12;

/// Add test cases to a suite, invented from your solution
#[derive(Args)]
#[command(
    after_help = "Examples:\n  retake generate hw4\n  retake generate gears --tries 200 --out new-cases"
)]
pub struct Generate {
    /// A suite's folder, or a built-in suite's name
    suite: String,
    /// Write the scripts here [default: the suite's cases folder]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The part to make cases for [default: the one worth most]
    #[arg(long, value_name = "NAME")]
    part: Option<String>,
    /// How many candidates to make [default: 60, or 30 in Java]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    tries: Option<u16>,
    /// Decides a model's or a generator's candidates
    #[arg(long, value_name = "N", default_value_t = DEFAULT_SEED)]
    seed: u64,
    #[command(flatten)]
    engine: EngineOptions,
}

impl Generate {
    pub fn run(self) -> Result<Exit> {
        let assignment = self.engine.open(&self.suite)?;
        let index = assignment.suite.part_index(self.part.as_deref())?;
        if !assignment.oracle(index).nature().solves_itself
            && assignment.part(index).generator.is_none()
        {
            return self.invent(&assignment, index);
        }
        let request = Generation {
            part: self.part.as_deref(),
            out: self.out.as_deref(),
            tries: self.tries.map_or(USUAL_TRIES, usize::from),
            seed: self.seed,
        };
        let Generated { audit, proposals } = request.run(
            &assignment,
            self.engine.engine(),
            &shared::progress_bar("Mutants"),
        )?;
        for warning in &audit.warnings {
            say(&format!("warning: {warning}"));
        }
        for proposal in &proposals {
            show(
                &format!("{} {}", proposal.path.display(), proposal.reason),
                &proposal.script,
            );
        }
        say(&format!(
            "Kept {} of {} tried, against {}.",
            count(proposals.len(), "case"),
            request.tries,
            count(audit.survivors.len(), "surviving mutant")
        ));
        Ok(self.advise(!proposals.is_empty()))
    }

    fn invent(&self, assignment: &Assignment, index: usize) -> Result<Exit> {
        ensure!(
            assignment.spec(index).test_files().is_empty()
                && !assignment.oracle(index).nature().needs_live_program,
            "this part's cases are tests or a referee's games, which cannot be invented; `retake audit` shows the lines that need more"
        );
        let written = invented::add(
            assignment,
            index,
            self.engine.engine(),
            self.tries.map(usize::from),
            self.out.as_deref(),
        )?;
        say(&assumptions(&written.chosen));
        for (path, (_, input)) in written.paths.iter().zip(&written.chosen.cases) {
            let arguments = input
                .args
                .iter()
                .map(|argument| format!(" {}", shell_word(argument)));
            show(
                &format!("{}{}", path.display(), String::from_iter(arguments)),
                &input.script,
            );
        }
        say(&format!("Kept {}.", count(written.paths.len(), "case")));
        Ok(self.advise(!written.paths.is_empty()))
    }

    fn advise(&self, has_written: bool) -> Exit {
        if has_written && self.out.is_none() {
            say(&format!(
                "Delete any that you do not want, then run `retake check {} --bless`.",
                shell_word(&self.suite)
            ));
        }
        Exit::Done
    }
}

/// What is wrong with the reference, and what was taken to be its input.
pub fn assumptions(chosen: &Chosen) -> String {
    let warnings = chosen
        .warnings
        .iter()
        .map(|warning| format!("Warning: {warning}.\n"));
    let assumed = chosen
        .assumptions
        .iter()
        .map(|it| wrap(&format!("  {it}"), 80, 4) + "\n");
    let heading = if chosen.assumptions.is_empty() {
        "The solution takes no input.\n"
    } else {
        "Assumed about the input:\n"
    };
    format!(
        "{}{heading}{}",
        String::from_iter(warnings),
        String::from_iter(assumed)
    )
}

fn show(heading: &str, script: &str) {
    say(heading);
    let mut lines = script.lines();
    for line in lines.by_ref().take(LINES_SHOWN) {
        say(&format!("    {}", shorten(line, 76)));
    }
    if lines.next().is_some() {
        say("    …");
    }
}
