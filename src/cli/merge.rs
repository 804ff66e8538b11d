use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::grading;
use super::shared::Exit;
use crate::grade::occupant::Occupant;
use crate::report::{folder, shard, terminal};

/// Join the reports of a class that was graded in shards
#[derive(Args)]
#[command(after_help = "Example:\n  retake merge shard-0 shard-1 shard-2 --out report")]
pub struct Merge {
    /// The --out folders of `grade --shard`
    #[arg(value_name = "DIR", required = true)]
    shards: Vec<PathBuf>,
    /// The folder for the report
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

impl Merge {
    pub fn run(self) -> Result<Exit> {
        let _claim = grading::claim(&self.out)?;
        let (contents, dossier) = shard::merge(&self.shards, &self.out)?;
        let displaced = Occupant::of(&self.out)
            .map(|occupant| occupant.make_way_for(&dossier, &contents.overrides_texts))
            .transpose()?;
        folder::prepare(&self.out)?;
        dossier.adopt_overrides(&self.out, &contents.overrides_texts)?;
        let marks = terminal::marks(&contents.report);
        grading::publish(&self.out, &contents, &displaced.unwrap_or_default(), &marks)
    }
}
