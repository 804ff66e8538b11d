use anyhow::Result;
use clap::Args;
use clap::builder::PossibleValuesParser;

use super::shared::Exit;
use crate::base::rng::DEFAULT_SEED;
use crate::oracle::models::{self, MODELS};

/// Play a built-in suite's program, such as Bingo
#[derive(Args)]
#[command(after_help = "Examples:
  retake play bingo --seed 7       Word files: color.txt, animal.txt, food.txt, or your own
  echo 'mystrcmp \"csed\" \"cse\"' | retake play mystring
  retake play gears < case.in")]
pub struct Play {
    #[arg(value_parser = PossibleValuesParser::new(MODELS.map(|(model, _)| model)))]
    model: String,
    /// Decides the shuffles
    #[arg(long, value_name = "N", default_value_t = DEFAULT_SEED)]
    seed: u64,
}

impl Play {
    pub fn run(self) -> Result<Exit> {
        crate::sandbox::end_quietly_on_closed_pipe();
        models::play(&self.model, self.seed)?;
        Ok(Exit::Done)
    }
}
