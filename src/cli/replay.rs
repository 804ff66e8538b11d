use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;

use super::Exit;
use super::shared::{self, Engine, note, say};
use crate::build::Flavour;
use crate::files;
use crate::grade::Grader;
use crate::grade::assignment::Assignment;
use crate::grade::runner::Runner;
use crate::judge::memory;
use crate::recording::{Ending, Recording};
use crate::rng::DEFAULT_SEED;
use crate::run::model::RecordingConsole;
use crate::run::{self, ScriptTypist, Setup};
use crate::suite::{Case, expected};
use crate::text::{decode_output, list, read_file, screen};

/// Show one run of the reference or of a submission
#[derive(Args)]
#[command(after_help = "Examples:
  retake replay csed101-assn3 bingo/handout --out logs
  retake replay csed101-assn3 bingo/handout --submission class/kim
  retake replay my-suite --script try.in --submission solution.c")]
pub struct Replay {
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
    /// What time() starts at, to repeat a student's own run (with --rand msvc)
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..1 << 32))]
    clock: Option<u64>,
    #[command(flatten)]
    engine: Engine,
}

impl Replay {
    pub fn run(mut self) -> Result<Exit> {
        self.engine = self.engine.without_cache();
        let assignment = self.engine.open(&self.suite)?;
        let (index, case) = self.case(&assignment)?;
        let mut setup = Setup::new(assignment.part(index), &case, self.seed);
        setup.pins.clock = self.clock.unwrap_or(setup.pins.clock);
        let recording = match assignment
            .problem(index)
            .filter(|_| self.submission.is_none())
        {
            Some(problem) if self.script.is_none() => problem.record(setup)?,
            Some(problem) => {
                let (mut typist, inputs) = (ScriptTypist::new(&case.script, false), setup.inputs());
                let mut console = RecordingConsole::new(&mut typist, &inputs, setup.part.batch);
                problem
                    .play(&mut console, setup.pins.seed)
                    .with_context(|| {
                        self.script
                            .iter()
                            .map(|path| path.display().to_string())
                            .collect::<String>()
                    })?;
                console.finish()
            }
            None => self.engine.with(&assignment, self.seed, &[], |grader| {
                self.run_program(&grader, index, setup)
            })?,
        };
        self.show(&recording, if setup.part.batch { &case.script } else { "" })?;
        Ok(Exit::Done)
    }

    fn case(&self, assignment: &Assignment) -> Result<(usize, Case)> {
        let (suite, part) = (&assignment.suite, self.part.as_deref());
        let Some(path) = &self.script else {
            return suite
                .find_case(self.case.as_deref().unwrap_or_default(), part)
                .map(|(index, case)| (index, case.clone()));
        };
        let script = read_file(path, self.engine.code_page())?;
        let script = if script.is_empty() || script.ends_with('\n') {
            script
        } else {
            script + "\n"
        };
        let namesake = path
            .file_stem()
            .and_then(|name| suite.find_case(name.to_str()?, part).ok());
        let index = namesake.map_or_else(|| suite.part_index(part), |(index, _)| Ok(index))?;
        let like = namesake.map_or(&suite.parts[index].template, |(_, case)| case);
        Ok((
            index,
            Case {
                script,
                plan: None,
                ..like.clone()
            },
        ))
    }

    fn run_program(&self, grader: &Grader, index: usize, setup: Setup) -> Result<Recording> {
        let sources = match &self.submission {
            Some(path) => shared::sources_of(
                grader,
                index,
                &shared::submission(grader.assignment, path)?,
                path,
            )?,
            None => grader.assignment.reference(grader.builder, index)?,
        };
        let lender = self
            .reference_for
            .as_deref()
            .map(|name| grader.assignment.suite.part_index(Some(name)))
            .transpose()?;
        let sources = lender
            .and_then(|lender| grader.assignment.with_reference_of(lender, &sources))
            .unwrap_or(sources);
        let runner = Runner::new(grader, index, &sources)?;
        let recording = if self.script.is_some()
            || (self.submission.is_none() && setup.part.referee.is_none())
        {
            run::record(
                grader.builder,
                &*runner.program(runner.flavour())?,
                setup,
                &mut ScriptTypist::new(&setup.case.script, setup.case.end_of_input),
            )?
        } else {
            runner.run(setup)?.recording.clone()
        };
        Ok(if self.sanitize && sources.is_native() {
            runner
                .rerun(setup, &recording, Flavour::Sanitized)?
                .recording
                .clone()
        } else {
            recording
        })
    }

    fn show(&self, recording: &Recording, batch_input: &str) -> Result<()> {
        say(&screen::text_of(
            &recording.console(),
            self.engine.code_page(),
        ));
        if !recording.stderr.is_empty() {
            note(&format!(
                "Standard error:\n{}",
                decode_output(&recording.stderr, self.engine.code_page()).trim_end()
            ));
        }
        if recording.ending != Ending::Exited(0) {
            let verdict = crate::finding::Verdict::of_ending(recording.ending)
                .map_or(String::new(), |verdict| format!(" [{verdict}]"));
            note(&format!(
                "The program {}.{verdict}",
                recording.ending.explain()
            ));
        }
        recording
            .memory_faults
            .iter()
            .for_each(|fault| note(&memory::describe(fault)));
        self.save_script
            .iter()
            .try_for_each(|path| files::write(path, recording.script() + batch_input))?;
        let outputs = expected::outputs(recording);
        match &self.out {
            Some(out) => {
                self.submission
                    .iter()
                    .filter(|path| shared::resolve(path) == shared::resolve(out))
                    .try_for_each(|path| shared::ensure_outside(out, path))?;
                files::write_all(out, &outputs)?;
                note(&format!(
                    "Wrote {} in {}.",
                    list(outputs.keys()),
                    out.display()
                ));
            }
            None if !recording.files.is_empty() => note(&format!(
                "It wrote {}; --out DIR keeps them.",
                list(recording.files.keys())
            )),
            None => {}
        }
        Ok(())
    }
}
