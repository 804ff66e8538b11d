use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::shared::{EngineOptions, Exit, say};
use crate::base::rng::DEFAULT_SEED;
use crate::base::text::count;
use crate::grade::short_scripts::{self, Shrunk};

const LINES_SHOWN: usize = 40;

/// Find a short input that shows each of a program's bugs
#[derive(Args)]
#[command(
    after_help = "Example:\n  retake shrink csed101-assn3 --submission class/kim --out short"
)]
pub struct Shrink {
    /// A built-in suite's name, or a suite's folder
    suite: String,
    /// A student's folder, archive or file
    #[arg(long, value_name = "PATH")]
    submission: PathBuf,
    /// The folder for the scripts
    #[arg(long, value_name = "DIR", default_value = "retake-shrunk")]
    out: PathBuf,
    /// The seed that the submission was graded with
    #[arg(long, value_name = "N", default_value_t = DEFAULT_SEED)]
    seed: u64,
    #[command(flatten)]
    engine: EngineOptions,
}

impl Shrink {
    pub fn run(self) -> Result<Exit> {
        let assignment = self.engine.open_ready(&self.suite)?;
        let results = short_scripts::write(
            &assignment,
            self.engine.engine(),
            &self.submission,
            self.seed,
            &self.out,
        )?;
        for result in &results {
            match result {
                Shrunk::Unusable(reason) => say(reason),
                Shrunk::Script {
                    criterion,
                    summary,
                    script,
                    replay,
                } => {
                    say(&format!(
                        "{criterion}: {summary} ({})",
                        count(script.lines().count(), "line")
                    ));
                    for line in script.lines().take(LINES_SHOWN) {
                        say(&format!("    {line}"));
                    }
                    say(&format!("  {replay}"));
                }
            }
        }
        if !results
            .iter()
            .any(|result| matches!(result, Shrunk::Script { .. }))
        {
            say("No case fails, so there is nothing to shrink.");
        }
        Ok(Exit::Done)
    }
}
