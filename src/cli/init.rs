use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;

use super::Exit;
use super::shared::say;
use crate::files::{self, Files};
use crate::suite::MANIFEST;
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
        let mut new = Files::new();
        for path in &self.reference {
            let name = path
                .file_name()
                .and_then(|name| name.to_str())
                .with_context(|| format!("{} is not a source file", path.display()))?;
            new.insert(format!("reference/{name}"), files::read(path)?);
        }
        let manifest = include_str!("../suite/template.toml")
            .replace("@BATCH@", &self.batch.to_string())
            .replace(
                "@REFERENCE@",
                &toml::Value::from(new.keys().cloned().collect::<Vec<_>>()).to_string(),
            );
        new.insert(MANIFEST.into(), manifest.into_bytes());
        new.insert(
            "suite.schema.json".into(),
            super::print::schema_text::<crate::suite::spec::SuiteSpec>()?.into_bytes(),
        );
        for (name, bytes) in &new {
            let path = self.dir.join(name);
            let is_free = !path.exists() || (name != MANIFEST && files::read(&path)? == *bytes);
            ensure!(
                is_free,
                "{} exists already; name a new folder",
                path.display()
            );
        }
        files::write_all(&self.dir, &new)?;
        std::fs::create_dir_all(self.dir.join("cases"))?;
        let dir = self.dir.to_string_lossy();
        let dir = shell_word(&dir);
        say(&format!(
            "Started {dir}/{MANIFEST}. Next:\n  retake record {dir} first      play it once, or put NAME.in files in {dir}/cases\n  \
             retake check {dir} --bless     keep the reference's outputs\n  retake grade {dir} SUBMISSIONS"
        ));
        Ok(Exit::Done)
    }
}
