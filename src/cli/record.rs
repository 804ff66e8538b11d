use std::io::IsTerminal;

use anyhow::Result;
use clap::Args;

use super::shared::{EngineOptions, Exit, note, say};
use crate::author::record::{NewCase, Person};
use crate::base::files::Files;
use crate::base::text::shell_word;
use crate::run::console::RealConsole;
use crate::suite;

/// Make a test case by running your solution and typing into it
#[derive(Args)]
#[command(
    after_help = "Examples:\n  retake record hw4 negative-numbers\n  retake record hw5 two-files -- -n first.txt second.txt"
)]
pub struct RecordCommand {
    /// A suite's folder
    suite: String,
    /// The new case's name
    case: String,
    /// The program's command-line arguments
    #[arg(last = true, value_name = "ARGUMENT")]
    arguments: Vec<String>,
    /// The part that it belongs to [default: the one worth most]
    #[arg(long, value_name = "NAME")]
    part: Option<String>,
    /// Replace a case of that name
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    engine: EngineOptions,
}

impl RecordCommand {
    pub fn run(self) -> Result<Exit> {
        let assignment = self.engine.open(&suite::prefer_checkout(&self.suite))?;
        let case = NewCase::new(
            &assignment,
            &self.case,
            self.part.as_deref(),
            &self.arguments,
            self.force,
        )?;
        if case.is_batch() {
            note("Type the whole input, then Ctrl-D.");
        }
        let no_files = Files::new();
        let mut console = RealConsole::new(&no_files);
        let mut person = Person::new(
            &mut console,
            !std::io::stdin().is_terminal(),
            assignment.code_page,
        );
        let path = case.record(self.engine.engine(), &mut person)?;
        say(&format!(
            "\nSaved {}. `retake check {} --bless` keeps its outputs.",
            path.display(),
            shell_word(&self.suite)
        ));
        Ok(Exit::Done)
    }
}
