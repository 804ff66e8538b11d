use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;

use super::grading::{Decided, Terminal};
use super::shared::{Diagnosis, Exit, Machine, note};
use crate::engine::Engine;
use crate::grade::again::{self, Reopened};
use crate::grade::class::Request;

/// Grade a report again as it was made, with any later hand-ins, and say what changed
#[derive(Args)]
#[command(after_help = "Examples:
  retake regrade retake-report
  retake regrade retake-report resubmissions.zip
  retake regrade retake-report --marks style.xlsx

An option that you give takes the place of the one that the report remembers.")]
pub struct Regrade {
    /// A report's folder
    report: PathBuf,
    /// Work that adds or replaces these students only, in any layout that `grade` takes
    more_submissions: Option<PathBuf>,
    /// The suite, if it has moved
    #[arg(long)]
    suite: Option<String>,
    #[command(flatten)]
    diagnosis: Diagnosis,
    /// Put each fix in the student's feedback, unless it holds another's code
    #[arg(long, conflicts_with = "no_diagnosis")]
    show_fixes: bool,
    #[command(flatten)]
    decided: Decided,
    #[command(flatten)]
    machine: Machine,
}

impl Regrade {
    pub fn run(self) -> Result<Exit> {
        let mut reopened = again::reopen(
            &self.report,
            self.suite.as_deref(),
            self.decided.overrides.is_some(),
        )?;
        let settings = &mut reopened.dossier.settings;
        settings.shows_fixes |= self.show_fixes;
        let is_needed = self.show_fixes || reopened.assignment.has_slips();
        settings.diagnoses = self.diagnosis.is_wanted_for(&reopened.assignment)?
            && (settings.diagnoses || is_needed);
        self.decided.add_to(&mut reopened.dossier);
        in_place(
            &self.report,
            reopened,
            self.more_submissions.as_deref(),
            self.machine.engine(),
        )
    }
}

pub fn in_place(
    out: &Path,
    reopened: Reopened,
    more: Option<&Path>,
    machine: Engine,
) -> Result<Exit> {
    let Reopened {
        report,
        mut dossier,
        mut assignment,
    } = reopened;
    for sentence in dossier
        .changed_sheets(out)
        .into_iter()
        .chain(dossier.restore_overrides(out)?)
    {
        note(&sentence);
    }
    let request = Request {
        submissions: more,
        out,
        shard: None,
    };
    let terminal = Terminal {
        earlier: Some(&report),
        ..Terminal::default()
    };
    let graded = request.grade(dossier, &mut assignment, machine, &terminal)?;
    terminal.conclude(out, graded)
}
