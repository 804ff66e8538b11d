use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::shared::{Exit, say};
use crate::report::{Report, changes};

/// Show whose marks differ between two reports, and why
#[derive(Args)]
#[command(after_help = "Example:\n  retake compare first-run/ regrade/")]
pub struct Compare {
    /// A report's folder, or its report.json
    earlier: PathBuf,
    /// Another
    later: PathBuf,
}

impl Compare {
    pub fn run(self) -> Result<Exit> {
        say(&changes::describe(
            &Report::read(&self.earlier)?,
            &Report::read(&self.later)?,
            false,
        ));
        Ok(Exit::Done)
    }
}
