use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;

use super::shared::{EngineOptions, Exit, note, say};
use crate::base::files;
use crate::base::rng::DEFAULT_SEED;
use crate::base::text::{CodePage, decode_output, list, screen};
use crate::findings::Verdict;
use crate::grade::accepted;
use crate::grade::replay::{Input, ReplayRequest};
use crate::invent;
use crate::recording::{Ending, Recording};
use crate::suite::expected;

/// Watch one test case run, with your solution or a student's program
#[derive(Args)]
#[command(after_help = "Examples:
  retake replay csed101-assn3 bingo/handout --out logs
  retake replay csed101-assn3 bingo/handout --submission class/kim
  retake replay my-suite --script try.in --submission solution.c")]
pub struct ReplayCommand {
    /// A built-in suite's name, or a suite's folder
    suite: String,
    /// A case's id
    #[arg(required_unless_present = "script", conflicts_with = "script")]
    case: Option<String>,
    /// A file of lines to type. One named like a case gets that case's clock and options
    #[arg(long, value_name = "FILE")]
    script: Option<PathBuf>,
    /// The part to run [default: the one worth most]
    #[arg(long, value_name = "NAME")]
    part: Option<String>,
    /// A student's folder, archive or file [default: the model or reference]
    #[arg(long, value_name = "PATH")]
    submission: Option<PathBuf>,
    /// Use the reference in place of the submission's file for this other part
    #[arg(long, value_name = "PART", requires = "submission")]
    reference_for: Option<String>,
    /// Follow the submission's own dialogue, as grading did; the screen shows the case's lines
    #[arg(long, requires = "submission")]
    adapted: bool,
    /// Decides the clock, shuffles and generated inputs
    #[arg(long, value_name = "N", default_value_t = DEFAULT_SEED)]
    seed: u64,
    /// Write console.txt and the files that the run made here
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Write the typed lines here, as a script
    #[arg(long, value_name = "FILE")]
    save_script: Option<PathBuf>,
    /// Run under the address sanitizer, and show what it finds
    #[arg(long)]
    sanitize: bool,
    /// Show what each line of the source read and printed, in place of the screen
    #[arg(long, conflicts_with = "sanitize")]
    trace: bool,
    /// What time() starts at, to repeat a student's own run (with --rand msvc)
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..1 << 32))]
    clock: Option<u64>,
    /// The choice for each random draw, counted from 0, as a report's command gives them
    #[arg(long, value_name = "N,N,…", value_delimiter = ',', value_parser = clap::value_parser!(u32).range(..1 << 31))]
    draws: Vec<u32>,
    #[command(flatten)]
    engine: EngineOptions,
}

impl ReplayCommand {
    pub fn run(self) -> Result<Exit> {
        let mut assignment = self.engine.open(&self.suite)?;
        // The name of an accepted input spells it out.
        if let Some(case) = &self.case {
            let (part, name) = case.rsplit_once('/').unwrap_or(("", case));
            assignment
                .answers
                .extend(invent::Input::of_id(name).map(|(_, input)| (input.id(part), true)));
            accepted::add(&mut assignment, self.engine.engine())?;
        }
        let request = ReplayRequest {
            input: match &self.script {
                Some(path) => Input::Script(path),
                None => Input::Case(self.case.as_deref().unwrap_or_default()),
            },
            part: self.part.as_deref(),
            submission: self.submission.as_deref(),
            stand_in: self.reference_for.as_deref(),
            is_adapted: self.adapted,
            seed: self.seed,
            clock: self.clock,
            sanitizes: self.sanitize,
            observes: self.trace,
            draws: &self.draws,
        };
        let replayed = request.run(&assignment, self.engine.engine())?;
        ensure!(
            !self.trace || replayed.recording.events.is_some(),
            "this run cannot be traced; --trace is for typed input to C, C++, Python and Java, read and printed by the usual calls"
        );
        show(&replayed.recording, assignment.code_page);
        if let Some(path) = &self.save_script {
            files::write(path, &replayed.script)?;
        }
        self.keep_files(&replayed.recording)?;
        Ok(Exit::Done)
    }

    fn keep_files(&self, recording: &Recording) -> Result<()> {
        let Some(out) = &self.out else {
            if !recording.files.is_empty() {
                note(&format!(
                    "It wrote {}; --out DIR keeps them.",
                    list(recording.files.keys())
                ));
            }
            return Ok(());
        };
        // A folder below the work is fine: a student replays in their own project.
        if let Some(work) = &self.submission
            && files::resolve(work) == files::resolve(out)
        {
            files::ensure_outside(out, work)?;
        }
        let outputs = expected::outputs(recording);
        files::write_all(out, &outputs)?;
        note(&format!(
            "Wrote {} in {}.",
            list(outputs.keys()),
            out.display()
        ));
        Ok(())
    }
}

fn show(recording: &Recording, code_page: CodePage) {
    match &recording.events {
        Some(events) => events.iter().for_each(|event| say(&event.to_string())),
        None => say(&screen::text_of(&recording.console(), code_page)),
    }
    if !recording.stderr.is_empty() {
        note(&format!(
            "Standard error:\n{}",
            decode_output(&recording.stderr, code_page).trim_end()
        ));
    }
    if recording.ending != Ending::Exited(0) {
        let verdict = Verdict::of_ending(recording.ending)
            .map_or(String::new(), |verdict| format!(" [{verdict}]"));
        note(&format!(
            "The program {}.{verdict}",
            recording.ending.explain()
        ));
    }
    for fault in &recording.memory_faults {
        note(&fault.to_string());
    }
}
