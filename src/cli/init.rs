use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::shared::{Exit, say};
use crate::suite::{MANIFEST, init};
use crate::text::shell_word;

/// Start a suite from a reference solution
#[derive(Args)]
#[command(after_help = "Examples:
  retake init hw4 --reference solution.c
  retake init hw5 --reference main.py --reference shapes.py --batch")]
pub struct Init {
    /// The suite's folder
    dir: PathBuf,
    /// A source file of a correct solution; repeat it for each file
    #[arg(long, value_name = "FILE", required = true)]
    reference: Vec<PathBuf>,
    /// The program reads all its input without a dialogue
    #[arg(long)]
    batch: bool,
}

impl Init {
    pub fn run(self) -> Result<Exit> {
        init::start(&self.dir, &self.reference, self.batch)?;
        let dir = self.dir.to_string_lossy();
        let dir = shell_word(&dir);
        say(&format!(
            "Started {dir}/{MANIFEST}. Next:\n  retake record {dir} first      play it once, or put NAME.in files in {dir}/cases\n  \
             retake check {dir} --bless     keep the reference's outputs\n  retake grade {dir} SUBMISSIONS"
        ));
        Ok(Exit::Done)
    }
}
