use std::path::Path;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::{Args, Command, Subcommand};

use super::shared::{Encoding, Exit, say};
use crate::base::files;
use crate::base::text::{CodePage, count, list};
use crate::judge::Assignment;
use crate::report::Report;
use crate::report::export::{
    Upload, feedback, gradebook, gradescope, repository, similarity, slurm, suite,
};
use crate::saved;

/// Send marks and feedback back to your LMS, or give students a copy of the suite
#[derive(Args)]
#[command(after_help = "Examples:
  retake export suite hw4 --out hw4-for-students
  retake export gradebook retake-report grades-from-canvas.csv --column 'Assignment 3' --out upload.csv
  retake export feedback retake-report --for moodle --out feedback.zip
  retake export gradescope hw4 --out autograder.zip
  retake export similarity retake-report --out for-jplag
  retake export slurm hw4 class.zip --shards 16 --out job -- --seed 7")]
pub struct Export {
    #[command(subcommand)]
    kind: ExportKind,
}

#[derive(Subcommand)]
enum ExportKind {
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
        /// Make it a repository's files, with a dev container and a workflow that shows feedback on each push
        #[arg(long, conflicts_with = "whole")]
        github: bool,
        /// A retake for another processor, from its release archive, to put in too
        #[arg(long, value_name = "FILE", requires = "github")]
        with_retake: Vec<PathBuf>,
        #[command(flatten)]
        encoding: Encoding,
    },
    /// Each student's feedback, in the zip that an LMS takes back
    Feedback {
        /// A report's folder, or its report.json
        report: PathBuf,
        /// Where the submissions came from
        #[arg(long = "for", value_name = "SYSTEM", value_enum)]
        system: feedback::System,
        /// The zip file to upload
        #[arg(long, value_name = "ZIP")]
        out: PathBuf,
        /// Also include feedback whose mark waits for a decision
        #[arg(long)]
        include_provisional: bool,
    },
    /// Your Canvas, Brightspace or Blackboard gradebook, or Moodle worksheet, with the marks filled in
    #[command(visible_aliases = ["canvas", "moodle", "brightspace", "blackboard"])]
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
        /// Also fill in marks that wait for a decision
        #[arg(long)]
        include_provisional: bool,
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
        /// A retake for another processor, from its release archive, to put in too
        #[arg(long, value_name = "FILE")]
        with_retake: Vec<PathBuf>,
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

/// A report whose marks may leave, and a warning if they are not the latest.
fn read_settled(path: &Path, includes_provisional: bool) -> Result<(Report, Option<String>)> {
    let report = Report::read(path)?;
    let folder = if path.is_dir() {
        path
    } else {
        path.parent().unwrap_or(path)
    };
    let changed = saved::unapplied_decisions(folder);
    let warning = (!changed.is_empty()).then(|| {
        format!(
            "{} has changed since the report was written; apply it with `retake regrade`",
            list(changed.iter().map(|path| path.display())),
        )
    });
    match warning {
        Some(warning) if !includes_provisional => bail!(warning),
        _ => Ok((report, warning)),
    }
}

/// Who is missing from an upload, and what else to know before making it.
fn say_gaps(label: &str, upload: &Upload, warning: Option<String>) {
    for line in &upload.unmatched {
        say(&format!("  {label}: {line}"));
    }
    for line in upload.notes.iter().chain(&warning) {
        say(&format!("warning: {line}"));
    }
    if upload.held_back > 0 {
        say(&format!(
            "Held back {} until you decide, with `retake review`; --include-provisional sends such marks as they are.",
            count(upload.held_back, "mark")
        ));
    }
    if !upload.advice.is_empty() {
        say(upload.advice);
    }
}

impl Export {
    /// `retake` is the whole command line's grammar.
    pub fn run(self, retake: Command) -> Result<Exit> {
        match self.kind {
            ExportKind::Suite {
                suite,
                out,
                whole,
                github,
                with_retake,
                encoding,
            } => {
                let suite = Assignment::open_ready(&suite, encoding.code_page)?.suite;
                let is_random = suite.parts.iter().any(|part| part.spec.controls_draws());
                let copy = if whole {
                    suite::whole(&suite)
                } else {
                    suite::for_students(&suite)
                }?;
                let copy = if github {
                    repository::files(&suite, copy, &with_retake)?
                } else {
                    copy
                };
                if whole {
                    files::write_new_private_folder(&out, &copy)?;
                } else {
                    files::write_new_folder(&out, &copy)?;
                }
                say(&format!(
                    "Wrote {} to {}.",
                    count(copy.len(), "file"),
                    out.display()
                ));
                if is_random && !whole {
                    say(
                        "The reference draws random numbers. Without it, this copy checks that a program can play the stored games, but not rare outcomes or draws beyond the range.",
                    );
                }
            }
            ExportKind::Feedback {
                report,
                system,
                out,
                include_provisional,
            } => {
                let (report, warning) = read_settled(&report, include_provisional)?;
                let parcel = feedback::pack(&report, system, include_provisional)?;
                files::write_private(&out, &parcel.bytes)?;
                say(&format!(
                    "Wrote feedback for {} to {}.",
                    count(parcel.count, "student"),
                    out.display()
                ));
                say_gaps("left out", &parcel, warning);
            }
            ExportKind::Gradebook {
                report,
                gradebook,
                out,
                column,
                scale,
                include_provisional,
                encoding,
            } => {
                ensure!(
                    files::resolve(&out) != files::resolve(&gradebook),
                    "--out would replace the gradebook itself; name another file"
                );
                let (report, warning) = read_settled(&report, include_provisional)?;
                let filled = gradebook::fill(
                    &report,
                    &gradebook,
                    column.as_deref(),
                    scale,
                    include_provisional,
                    encoding.code_page.or(report.code_page()),
                )?;
                files::write_private(&out, &filled.bytes)?;
                say(&format!(
                    "Filled in {} in {}.",
                    count(filled.count, "mark"),
                    out.display()
                ));
                say_gaps("not filled", &filled, warning);
            }
            ExportKind::Gradescope {
                suite,
                out,
                with_retake,
            } => {
                files::write_private(
                    &out,
                    gradescope::autograder(
                        &Assignment::open_ready(&suite, CodePage::default())?.suite,
                        &with_retake,
                    )?,
                )?;
                say(&format!(
                    "Wrote {}. Upload it under Configure Autograder.",
                    out.display()
                ));
            }
            ExportKind::Similarity { report, out } => {
                files::write_new_private_folder(&out, &similarity::files(&report)?)?;
                say(&format!(
                    "Wrote {0}. Give JPlag {0}/submissions, and Dolos {0}/info.csv.",
                    out.display()
                ));
                let starter = out.join(similarity::STARTER);
                if starter.exists() {
                    say(&format!(
                        "The starter code is in {}. Give JPlag that with --base-code, and Dolos its file with --ignore.",
                        starter.display()
                    ));
                }
            }
            ExportKind::Slurm {
                suite,
                submissions,
                out,
                shards,
                cores,
                options,
            } => {
                Assignment::open_ready(&suite, CodePage::default())?;
                ensure!(
                    submissions.exists(),
                    "there is no {}",
                    submissions.display()
                );
                let arguments = [vec![suite, submissions.display().to_string()], options].concat();
                // Better to hear of a wrong option now than from every task.
                let of_task =
                    ["retake", "grade", "--shard=0/1", "--jobs=1", "--out=."].map(String::from);
                retake.try_get_matches_from(of_task.iter().chain(&arguments))?;
                let job = slurm::Job {
                    retake: &std::env::current_exe()?,
                    arguments,
                    working_folder: &std::env::current_dir()?,
                    folder: &files::resolve(&out),
                    shards: shards.into(),
                    cores: cores.into(),
                };
                files::write_new_private_folder(&out, &job.files())?;
                say(&format!(
                    "Run `sh {0}/submit.sh`. The report will be in {0}/report.",
                    out.display()
                ));
            }
        }
        Ok(Exit::Done)
    }
}
