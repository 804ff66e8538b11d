use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::Exit;
use super::shared::{self, Engine, say};
use crate::grade::runner::Runner;
use crate::grade::{Grader, part, shrink};
use crate::intake::Submission;
use crate::rng::DEFAULT_SEED;
use crate::text::{count, shell_word};
use crate::{files, score};

/// Reduce each of a submission's faults to a short script that shows it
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
    engine: Engine,
}

impl Shrink {
    pub fn run(self) -> Result<Exit> {
        let assignment = self.engine.open(&self.suite)?;
        assignment.ensure_ready_to_grade()?;
        let work = shared::submission(&assignment, &self.submission)?;
        let mut written = BTreeSet::new();
        self.engine
            .with(&assignment, self.seed, &[&self.submission], |grader| {
                (0..assignment.suite.parts.len())
                    .try_for_each(|index| self.shrink_part(&grader, index, &work, &mut written))
            })?;
        if written.is_empty() {
            say("No case fails, so there is nothing to shrink.");
        }
        Ok(Exit::Done)
    }

    fn shrink_part(
        &self,
        grader: &Grader,
        index: usize,
        work: &Submission,
        written: &mut BTreeSet<PathBuf>,
    ) -> Result<()> {
        let sources = match shared::sources_of(grader, index, work, &self.submission) {
            Err(error) if grader.assignment.suite.parts.len() > 1 && !work.files.is_empty() => {
                say(&format!("{error:#}"));
                return Ok(());
            }
            sources => sources?,
        };
        let runner = Runner::new(grader, index, &sources)?;
        if let Some(message) = &runner.built(runner.flavour())?.failure {
            say(&format!("{} does not build:\n{message}", sources.units[0]));
            return Ok(());
        }
        let tried = part::try_all(&runner, self.engine.jobs())?;
        for findings in score::faults(runner.part(), &part::judge(&runner, &tried)?.findings) {
            let example = findings[0];
            let Some(failed) = tried
                .iter()
                .find(|tried| example.case.as_ref() == Some(&tried.setup.case.name))
            else {
                continue;
            };
            let script = shrink::shrink(&runner, failed, example)?;
            // The file's name gives a replay the case's clock, so a second script of one case goes in a folder.
            let name = format!("{}.in", files::base_name(&failed.setup.case.name));
            let path = Some(self.out.join(&name))
                .filter(|path| !written.contains(path))
                .unwrap_or_else(|| {
                    self.out
                        .join(files::safe_name(&format!(
                            "{}-{}",
                            example.criterion, example.fault
                        )))
                        .join(name)
                });
            files::write(&path, &script)?;
            let part = if runner.part().name.is_empty() {
                String::new()
            } else {
                format!(" --part {}", runner.part().name)
            };
            let seed = grader.seed_option(runner.part());
            let [file, submission] = [&path, &self.submission]
                .map(|path| shell_word(&path.to_string_lossy()).into_owned());
            say(&format!(
                "{}: {} ({})",
                runner.part().criterion_id(&example.criterion),
                example.summary,
                count(script.lines().count(), "line")
            ));
            script
                .lines()
                .take(40)
                .for_each(|line| say(&format!("    {line}")));
            say(&format!(
                "  retake replay {}{part} --script {file} --submission {submission}{seed}",
                shell_word(&self.suite)
            ));
            written.insert(path);
        }
        Ok(())
    }
}
