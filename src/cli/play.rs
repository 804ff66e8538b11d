use anyhow::{Context, Result};
use clap::Args;
use clap::builder::PossibleValuesParser;

use super::Exit;
use crate::problems::{self, MODELS};
use crate::rng::DEFAULT_SEED;
use crate::run::model::RealConsole;
use crate::suite::Suite;
use crate::text::CodePage;

/// Run a built-in model on this terminal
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
        let suite = MODELS
            .iter()
            .find(|(model, _)| *model == self.model)
            .map_or("", |(_, suite)| suite);
        let parts = Suite::built_in(suite)?.parts;
        let mut part = parts
            .into_iter()
            .find(|part| part.model.as_ref() == Some(&self.model))
            .context("no built-in suite has this model")?;
        let problem = problems::for_part(&mut part, CodePage::default())?
            .context("this part has no model")?;
        problem.play(&mut RealConsole::new(&part.data), self.seed)?;
        Ok(Exit::Done)
    }
}
