use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use clap::Args;
use indicatif::ProgressBar;

use super::shared::{self, Diagnosis, EngineOptions, Exit, note};
use crate::decisions::lateness::Deadline;
use crate::grade::class::{Approach, Effort, Graded, Request, Shard, Watcher};
use crate::report::{Report, folder, terminal};
use crate::rng::DEFAULT_SEED;
use crate::text::count;

/// Grade a folder or archive of submissions
#[derive(Args)]
#[command(after_help = "Examples:
  retake grade csed101-assn3 submissions.zip
  retake grade my-suite class/ --due '2026-05-17 23:59' --timezone Asia/Seoul --submitted times.csv
  retake grade gears class/ --shrink --out week3")]
pub struct Grade {
    /// A built-in suite's name, or a suite's folder
    suite: String,
    /// An LMS export, or a folder with a folder, archive or file for each student
    submissions: PathBuf,
    /// The folder for the report
    #[arg(long, value_name = "DIR", default_value = "retake-report")]
    out: PathBuf,
    /// Decides clocks, shuffles and generated inputs
    #[arg(long, value_name = "N", default_value_t = DEFAULT_SEED)]
    seed: u64,
    /// Grade handed-in outputs and logs, without running code
    #[arg(long)]
    outputs: bool,
    /// Find a short input for each fault, for groups and feedback
    #[arg(long, conflicts_with = "outputs")]
    shrink: bool,
    #[command(flatten)]
    diagnosis: Diagnosis,
    /// Put each fix in the student's feedback, unless it holds another's code
    #[arg(long, conflicts_with_all = ["outputs", "no_diagnosis"])]
    show_fixes: bool,
    /// Marks set by hand [default: overrides.toml in the report's folder]
    #[arg(long, value_name = "FILE")]
    overrides: Option<PathBuf>,
    /// A sheet with an id column, to show who handed in nothing
    #[arg(long, value_name = "CSV")]
    roster: Option<PathBuf>,
    /// Grade only every Nth submission, from the Kth, counting from 0
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    /// The deadline, such as '2026-05-17 23:59'
    #[arg(long, value_name = "TIME", help_heading = "Lateness")]
    due: Option<String>,
    /// The zone of times that name none [default: that of --due, the suite, or this machine]
    #[arg(long, value_name = "ZONE", requires = "due", help_heading = "Lateness")]
    timezone: Option<String>,
    /// A sheet with the columns id and submitted
    #[arg(long, value_name = "CSV", requires = "due", help_heading = "Lateness")]
    submitted: Option<PathBuf>,
    /// A sheet with the columns id and due, days or hours
    #[arg(long, value_name = "CSV", requires = "due", help_heading = "Lateness")]
    extensions: Option<PathBuf>,
    #[command(flatten)]
    engine: EngineOptions,
}

/// Shows progress, and the marks as soon as they are final.
#[derive(Default)]
struct Terminal {
    has_said_marks: AtomicBool,
}

impl Watcher for Terminal {
    fn begin(&self, stage: &str, submissions: usize) -> ProgressBar {
        let progress = shared::progress_bar(stage);
        progress.set_length(submissions as u64);
        progress
    }

    fn marks_are_known(&self, report: &Report) {
        shared::say_styled(&terminal::marks(report));
        self.has_said_marks.store(true, Ordering::Relaxed);
    }
}

impl Grade {
    pub fn run(self) -> Result<Exit> {
        let mut assignment = self.engine.open_ready(&self.suite)?;
        let (terminal, diagnoses) = (
            Terminal::default(),
            self.diagnosis.is_wanted_for(&assignment)?,
        );
        match self
            .request(diagnoses)
            .grade(&mut assignment, self.engine.engine(), &terminal)?
        {
            Graded::Whole {
                contents,
                grading,
                diagnosis,
            } => {
                let in_words = |effort: Effort| {
                    format!(
                        "{} and {}",
                        count(effort.builds, "build"),
                        count(effort.runs, "run")
                    )
                };
                note(&format!("Made {}.", in_words(grading)));
                if diagnosis.builds + diagnosis.runs > 0 {
                    note(&format!("Diagnosis took {}.", in_words(diagnosis)));
                }
                shared::publish(&self.out, &contents, terminal.has_said_marks.into_inner())
            }
            Graded::Interrupted { report, wanted } => {
                let path = self.out.join(folder::PARTIAL_REPORT);
                let mut json = Vec::new();
                folder::write_json(&report, &mut json)?;
                crate::files::write(&path, json)?;
                let finished = report.submissions.len();
                note(&format!(
                    "Interrupted. {finished} of {wanted} are in {}; run the same command to go on.",
                    path.display()
                ));
                Ok(Exit::Interrupted)
            }
        }
    }

    fn request(&self, diagnoses: bool) -> Request<'_> {
        Request {
            submissions: &self.submissions,
            out: &self.out,
            seed: self.seed,
            diagnoses,
            shows_fixes: self.show_fixes,
            approach: match (self.outputs, self.shrink) {
                (true, _) => Approach::Outputs,
                (false, true) => Approach::ProgramsAndShrinking,
                (false, false) => Approach::Programs,
            },
            overrides: self.overrides.as_deref(),
            roster: self.roster.as_deref(),
            deadline: self.due.as_deref().map(|due| Deadline {
                due,
                timezone: self.timezone.as_deref(),
                submitted: self.submitted.as_deref(),
                extensions: self.extensions.as_deref(),
                code_page: self.engine.engine().code_page,
            }),
            shard: self.shard,
        }
    }
}
