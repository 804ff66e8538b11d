use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::shared::{self, Exit};
use crate::report::{folder, shard, terminal};

/// Join the shards of a class into the report of a single run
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
        let contents = shard::merge(&self.shards, &self.out)?;
        folder::prepare(&self.out)?;
        shared::publish(&self.out, &contents, &terminal::marks(&contents.report))
    }
}
