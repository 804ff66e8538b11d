use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{Args, Subcommand};

use super::Exit;
use super::shared::{self, Encoding, say};
use crate::export::{gradebook, gradescope, similarity, slurm, suite};
use crate::files;
use crate::grade::assignment::Assignment;
use crate::report::Report;
use crate::text::{CodePage, count};

/// Write a suite or a report for another system
#[derive(Args)]
#[command(after_help = "Examples:
  retake export suite hw4 --out hw4-for-students
  retake export gradebook retake-report grades-from-canvas.csv --column 'Assignment 3' --out upload.csv
  retake export gradescope hw4 --out autograder.zip
  retake export similarity retake-report --out for-jplag
  retake export slurm hw4 class.zip --shards 16 --out job -- --seed 7")]
pub struct Export {
    #[command(subcommand)]
    kind: Kind,
}

#[derive(Subcommand)]
enum Kind {
    /// A copy of a suite for students, with no reference solution and no hidden cases
    Suite {
        /// A built-in suite's name, or a suite's folder
        suite: String,
        /// A new folder
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
        /// Keep everything, for changing a built-in suite
        #[arg(long)]
        whole: bool,
        #[command(flatten)]
        encoding: Encoding,
    },
    /// Your Canvas gradebook or Moodle worksheet, with the marks filled in
    #[command(visible_aliases = ["canvas", "moodle"])]
    Gradebook {
        /// A report's folder, or its report.json
        report: PathBuf,
        /// The CSV file that the LMS exported
        gradebook: PathBuf,
        /// The file to upload
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
        /// The heading of the column to fill, or part of it
        #[arg(long, value_name = "TEXT")]
        column: Option<String>,
        /// Convert marks to the gradebook's maximum
        #[arg(long)]
        scale: bool,
        #[command(flatten)]
        encoding: Encoding,
    },
    /// A Gradescope autograder, with this retake inside
    Gradescope {
        /// A built-in suite's name, or a suite's folder
        suite: String,
        /// The zip file to upload
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
    },
    /// The graded sources, in a folder that JPlag and Dolos read
    #[command(visible_aliases = ["jplag", "dolos"])]
    Similarity {
        /// A report's folder
        report: PathBuf,
        /// A new folder
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
    },
    /// A Slurm job array that grades in shards, and the job that merges them
    Slurm {
        /// A built-in suite's name, or a suite's folder
        suite: String,
        /// The class, on a disk that all nodes share
        submissions: PathBuf,
        /// A new folder on that disk, for the jobs, their logs and the report
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
        /// How many tasks to split the class into
        #[arg(long, value_name = "N", default_value_t = 8, value_parser = clap::value_parser!(u16).range(1..=1000))]
        shards: u16,
        /// Cores for each task
        #[arg(long, value_name = "N", default_value_t = 2, value_parser = clap::value_parser!(u16).range(1..))]
        cores: u16,
        /// More options for `retake grade`
        #[arg(last = true, value_name = "GRADE OPTIONS")]
        options: Vec<String>,
    },
}

fn ready(suite: &str, code_page: CodePage) -> Result<Assignment> {
    let assignment = Assignment::open(suite, code_page)?;
    assignment.ensure_ready_to_grade()?;
    Ok(assignment)
}

impl Export {
    pub fn run(self) -> Result<Exit> {
        match self.kind {
            Kind::Suite {
                suite,
                out,
                whole,
                encoding,
            } => {
                let suite = ready(&suite, encoding.code_page)?.suite;
                let copy = if whole {
                    suite::whole(&suite)
                } else {
                    suite::for_students(&suite)
                }?;
                files::write_new_folder(&out, &copy)?;
                say(&format!(
                    "Wrote {} to {}.",
                    count(copy.len(), "file"),
                    out.display()
                ));
            }
            Kind::Gradebook {
                report,
                gradebook,
                out,
                column,
                scale,
                encoding,
            } => {
                ensure!(
                    shared::resolve(&out) != shared::resolve(&gradebook),
                    "--out would replace the gradebook itself; name another file"
                );
                let filled = gradebook::fill(
                    &Report::read(&report)?,
                    &gradebook,
                    column.as_deref(),
                    scale,
                    encoding.code_page,
                )?;
                files::write(&out, &filled.bytes)?;
                say(&format!(
                    "Filled in {} in {}.",
                    count(filled.count, "mark"),
                    out.display()
                ));
                filled
                    .unmatched
                    .iter()
                    .for_each(|line| say(&format!("  not filled: {line}")));
                filled
                    .notes
                    .iter()
                    .for_each(|line| say(&format!("warning: {line}")));
            }
            Kind::Gradescope { suite, out } => {
                files::write(
                    &out,
                    gradescope::autograder(&ready(&suite, CodePage::default())?.suite)?,
                )?;
                say(&format!(
                    "Wrote {}. Upload it under Configure Autograder.",
                    out.display()
                ));
            }
            Kind::Similarity { report, out } => {
                let folder = if report.is_dir() {
                    &report
                } else {
                    report.parent().unwrap_or(&report)
                };
                files::write_new_folder(
                    &out,
                    &similarity::files(&Report::read(&report)?, folder)?,
                )?;
                say(&format!(
                    "Wrote {0}. Give JPlag {0}/submissions, and Dolos {0}/info.csv.",
                    out.display()
                ));
            }
            Kind::Slurm {
                suite,
                submissions,
                out,
                shards,
                cores,
                options,
            } => {
                ready(&suite, CodePage::default())?;
                ensure!(
                    submissions.exists(),
                    "there is no {}",
                    submissions.display()
                );
                let arguments = [vec![suite, submissions.display().to_string()], options].concat();
                // Better to hear of a wrong option now than from every task.
                <super::Cli as clap::Parser>::try_parse_from(
                    ["retake", "grade", "--shard=0/1", "--jobs=1", "--out=."]
                        .into_iter()
                        .chain(arguments.iter().map(String::as_str)),
                )?;
                let (retake, working_folder, folder) = (
                    &std::env::current_exe()?,
                    &std::env::current_dir()?,
                    &shared::resolve(&out),
                );
                files::write_new_folder(
                    &out,
                    &slurm::Job {
                        retake,
                        arguments,
                        working_folder,
                        folder,
                        shards: shards.into(),
                        cores: cores.into(),
                    }
                    .files(),
                )?;
                say(&format!(
                    "Run `sh {0}/submit.sh`. The report will be in {0}/report.",
                    out.display()
                ));
            }
        }
        Ok(Exit::Done)
    }
}
