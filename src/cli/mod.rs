//! The command line: one file for each command.

mod audit;
mod cache;
mod check;
mod compare;
mod doctor;
mod export;
mod generate;
mod grade;
mod grading;
mod host;
mod init;
mod keep;
mod machine;
mod merge;
mod play;
mod print;
mod record;
mod regrade;
mod replay;
mod review;
mod shared;
mod shrink;

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use crate::base::interrupt::Interrupted;
use shared::{Exit, OwnFailure};

const EXAMPLES: &str = "A usual week:
  retake grade solution.c submissions.zip        Grade a class from your solution alone
  retake review retake-report                    Decide what is left, and send the marks back
  retake regrade retake-report late-work.zip     Add work that came later

To choose the test cases yourself:
  retake init my-suite --reference solution.c    Start a suite: a folder of test cases
  retake grade my-suite submissions.zip          Grade with that suite

SUITE is such a folder, or a built-in one: csed101-assn3, crypt-kicker or gears.
Exit codes: 0 done, 1 check found a difference, 2 bad usage or suite,
3 retake failed on some work, 130 interrupted.";

/// Grades students' programs from your own solution, fairly and repeatably
#[derive(Parser)]
#[command(name = "retake", version, after_help = EXAMPLES, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Grade(grade::Grade),
    Review(review::Review),
    Regrade(regrade::Regrade),
    Export(export::Export),
    Init(init::Init),
    Record(record::RecordCommand),
    Check(check::CheckCommand),
    Replay(replay::ReplayCommand),
    Doctor(doctor::Doctor),
    Generate(generate::Generate),
    Audit(audit::AuditCommand),
    Keep(keep::Keep),
    Compare(compare::Compare),
    Shrink(shrink::Shrink),
    Merge(merge::Merge),
    Play(play::Play),
    Cache(cache::CacheCommand),
    Schema(print::Schema),
    Completions(print::Completions),
    Man(print::Man),
}

impl Command {
    fn run(self) -> Result<Exit> {
        match self {
            Self::Grade(command) => command.run(),
            Self::Review(command) => command.run(),
            Self::Regrade(command) => command.run(),
            Self::Keep(command) => command.run(),
            Self::Replay(command) => command.run(),
            Self::Check(command) => command.run(),
            Self::Play(command) => command.run(),
            Self::Init(command) => command.run(),
            Self::Record(command) => command.run(),
            Self::Audit(command) => command.run(),
            Self::Generate(command) => command.run(),
            Self::Shrink(command) => command.run(),
            Self::Compare(command) => command.run(),
            Self::Merge(command) => command.run(),
            Self::Export(command) => command.run(Cli::command()),
            Self::Doctor(command) => command.run(),
            Self::Cache(command) => command.run(),
            Self::Schema(command) => command.run(),
            Self::Completions(command) => command.run(Cli::command()),
            Self::Man(command) => command.run(Cli::command()),
        }
    }
}

pub fn run(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    let result = match Cli::try_parse_from(arguments) {
        Ok(cli) => cli.command.run(),
        Err(error) => {
            let _ = error.print();
            Ok(if error.use_stderr() {
                Exit::BadUsage
            } else {
                Exit::Done
            })
        }
    };
    let exit = result.unwrap_or_else(|error| {
        if error.is::<Interrupted>() || crate::base::interrupt::check().is_err() {
            shared::note("Interrupted.");
            return Exit::Interrupted;
        }
        shared::note(&format!("error: {error:#}"));
        if error.is::<OwnFailure>() {
            Exit::Failed
        } else {
            Exit::BadUsage
        }
    });
    ExitCode::from(exit as u8)
}
