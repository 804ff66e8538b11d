use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::shared::{self, EngineOptions, Exit, note};
use crate::decisions::lateness::Deadline;
use crate::grade::class::{Approach, Graded, Request, Shard};
use crate::report::folder;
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

impl Grade {
    pub fn run(self) -> Result<Exit> {
        let mut assignment = self.engine.open_ready(&self.suite)?;
        let progress = shared::progress_bar("Grading");
        match self
            .request()
            .grade(&mut assignment, self.engine.engine(), &progress)?
        {
            Graded::Whole {
                contents,
                builds,
                runs,
            } => {
                note(&format!(
                    "Made {} and {}.",
                    count(builds, "build"),
                    count(runs, "run")
                ));
                shared::publish(&self.out, &contents)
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

    fn request(&self) -> Request<'_> {
        Request {
            submissions: &self.submissions,
            out: &self.out,
            seed: self.seed,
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
