use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::shared::{EngineOptions, Exit, note, say};
use crate::author::regenerate;
use crate::base::text::{count, shell_word};
use crate::suite::init::Scaffolded;
use crate::suite::{MANIFEST, init};

/// Start a suite from a reference solution
#[derive(Args)]
#[command(after_help = "Examples:
  retake init hw4 --reference solution.c
  retake init hw5 --reference main.py --reference shapes.py --batch
  retake init hw6 --reference solution/")]
pub struct Init {
    /// The suite's folder
    dir: PathBuf,
    /// A correct solution, as a file, notebook or folder. Give the option again for each other file, and for your tests, doctests and data
    #[arg(long, value_name = "PATH", required = true)]
    reference: Vec<PathBuf>,
    /// The code that students were given to start from: a file or a folder
    #[arg(long, value_name = "PATH")]
    starter: Vec<PathBuf>,
    /// The program reads all its input without a dialogue
    #[arg(long)]
    batch: bool,
    #[command(flatten)]
    engine: EngineOptions,
}

impl Init {
    pub fn run(self) -> Result<Exit> {
        let started = init::start(
            &self.dir,
            &self.reference,
            &self.starter,
            self.batch,
            self.engine.engine().code_page,
        )?;
        let dir = self.dir.to_string_lossy();
        let dir = shell_word(&dir);
        let (first, blessing) = match started {
            Scaffolded::Program => (
                format!(
                    "retake record {dir} first      play it once, or put NAME.in or NAME.args files in {dir}/cases\n  "
                ),
                "keep the reference's outputs",
            ),
            Scaffolded::Functions => (
                format!(
                    "write {dir}/cases/NAME.calls   the reference has no main, so each line calls a function\n  "
                ),
                "keep what the reference returns",
            ),
            Scaffolded::WithCases(files) => (
                format!(
                    "look over {dir}/cases          it has {} made from what you gave\n  ",
                    count(files, "file")
                ),
                "keep what the reference gives",
            ),
            Scaffolded::Tests => (
                String::new(),
                "find the tests, and try them on the reference",
            ),
        };
        say(&format!(
            "Started {dir}/{MANIFEST}. Next:\n  {first}retake check {dir} --bless     {blessing}\n  retake grade {dir} SUBMISSIONS"
        ));
        // Functions are built with their calls, and a machine's trouble is for the next command to tell.
        if !matches!(started, Scaffolded::Functions)
            && let Ok(assignment) = self.engine.open(&self.dir.to_string_lossy())
            && let Ok(Some(trouble)) = regenerate::build_trouble(&assignment, self.engine.engine())
        {
            note(&format!("\n{trouble}"));
        }
        Ok(Exit::Done)
    }
}
