//! What `grade` and `regrade` share: the teacher's files, progress, and the ending.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use clap::Args;
use indicatif::ProgressBar;

use super::shared::{self, Exit, note};
use crate::dossier::{Dossier, Input};
use crate::grade::class::{Effort, Graded, Watcher};
use crate::report::{Report, changes, folder, terminal};
use crate::text::count;

// A doc comment would become help text.
#[derive(Args)]
pub struct Decided {
    /// Marks set by hand [default: overrides.toml in the report's folder]
    #[arg(long, value_name = "FILE")]
    pub overrides: Option<PathBuf>,
    /// A sheet with an id column, a column for each criterion that you marked, and any comment
    #[arg(long, value_name = "SHEET")]
    marks: Option<PathBuf>,
    /// A sheet with an id column, to name students and show who handed in nothing
    #[arg(long, value_name = "SHEET")]
    roster: Option<PathBuf>,
    /// The deadline, such as '2026-05-17 23:59'
    #[arg(long, value_name = "TIME", help_heading = "Lateness")]
    due: Option<String>,
    /// The zone of times that name none [default: that of --due, the suite, or this machine]
    #[arg(long, value_name = "ZONE", help_heading = "Lateness")]
    timezone: Option<String>,
    /// A sheet with the columns id and submitted, or a Moodle worksheet
    #[arg(long, value_name = "SHEET", help_heading = "Lateness")]
    submitted: Option<PathBuf>,
    /// A sheet with the columns id and due, days or hours
    #[arg(long, value_name = "SHEET", help_heading = "Lateness")]
    extensions: Option<PathBuf>,
}

impl Decided {
    /// Each option that was given takes the place of the dossier's.
    pub fn add_to(self, dossier: &mut Dossier) {
        let settings = &mut dossier.settings;
        settings.due = self.due.or(settings.due.take());
        settings.timezone = self.timezone.or(settings.timezone.take());
        for (input, path) in [
            (Input::Overrides, self.overrides),
            (Input::Marks, self.marks),
            (Input::Roster, self.roster),
            (Input::Submitted, self.submitted),
            (Input::Extensions, self.extensions),
        ] {
            if let Some(path) = path {
                dossier.set_input(input, path);
            }
        }
    }
}

/// Shows progress, and the marks as soon as they are final.
#[derive(Default)]
pub struct Terminal<'a> {
    /// With a report to compare with, only what changed is shown.
    pub earlier: Option<&'a Report>,
    pub has_said_marks: AtomicBool,
}

impl Watcher for Terminal<'_> {
    fn begin(&self, stage: &str, submissions: usize) -> ProgressBar {
        let progress = shared::progress_bar(stage);
        progress.set_length(submissions as u64);
        progress
    }

    fn marks_are_known(&self, report: &Report) {
        if self.earlier.is_none() {
            shared::say_styled(&terminal::marks(report));
            self.has_said_marks.store(true, Ordering::Relaxed);
        }
    }
}

fn in_words(effort: Effort) -> String {
    format!(
        "{} and {}",
        count(effort.builds, "build"),
        count(effort.runs, "run")
    )
}

impl Terminal<'_> {
    /// Writes the report, or as much as an interruption left.
    pub fn conclude(self, out: &Path, graded: Graded) -> Result<Exit> {
        match graded {
            Graded::Whole {
                contents,
                grading,
                diagnosis,
            } => {
                note(&format!("Made {}.", in_words(grading)));
                if diagnosis.builds + diagnosis.runs > 0 {
                    note(&format!("Diagnosis took {}.", in_words(diagnosis)));
                }
                let marks = match self.earlier {
                    Some(earlier) => changes::describe(earlier, &contents.report, true),
                    None if self.has_said_marks.into_inner() => String::new(),
                    None => terminal::marks(&contents.report),
                };
                shared::publish(out, &contents, &marks)
            }
            Graded::Interrupted { report, wanted } => {
                let path = out.join(folder::PARTIAL_REPORT);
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
}
