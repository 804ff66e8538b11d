use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;

use super::grading::{self, Decided, ProgressView};
use super::shared::{DiagnosisOptions, Exit, Machine, note};
use crate::base::files;
use crate::grade::again::{self, Reopened};
use crate::grade::class::Request;
use crate::grade::start::Start;
use crate::judge::engine::Engine;
use crate::saved::Instructions;

/// Grade again, after late work or a change, and say whose marks moved
#[derive(Args)]
#[command(after_help = "Examples:
  retake regrade retake-report
  retake regrade retake-report resubmissions.zip
  retake regrade retake-report --marks style.xlsx

A sheet or a file of overrides is added to those that the report remembers; --forget drops one.
A deadline or a roster takes the place of the remembered one.")]
pub struct Regrade {
    /// A report's folder
    report: PathBuf,
    /// Work that adds or replaces these students only, in any layout that `grade` takes
    more_submissions: Option<PathBuf>,
    /// The suite, if it has moved
    #[arg(long)]
    suite: Option<String>,
    #[command(flatten)]
    diagnosis: DiagnosisOptions,
    /// Try only the suite's cases, and no invented inputs
    #[arg(long)]
    no_search: bool,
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
        again::ensure_is_folder(&self.report)?;
        if let Some(source) = &self.more_submissions {
            files::ensure_outside(&self.report, source)?;
        }
        let _claim = grading::claim(&self.report)?;
        let instructions = self.decided.instructions();
        let mut reopened = again::reopen(&self.report, self.suite.as_deref(), &instructions)?;
        let settings = &mut reopened.dossier.settings;
        settings.skips_search |= self.no_search;
        settings.shows_fixes |= self.show_fixes;
        let was_wanted = settings.diagnoses || self.show_fixes || reopened.assignment.caps_slips();
        settings.diagnoses = self
            .diagnosis
            .as_before(was_wanted)
            .is_wanted_for(&reopened.assignment)?;
        in_place(
            &self.report,
            reopened,
            self.more_submissions.as_deref(),
            &instructions,
            self.machine.engine(),
        )
    }
}

/// The caller has claimed the folder.
pub fn in_place(
    out: &Path,
    mut reopened: Reopened,
    more: Option<&Path>,
    instructions: &Instructions,
    machine: Engine,
) -> Result<Exit> {
    let start = Start::of_report(out, &mut reopened, more, instructions)?;
    start.notes.iter().for_each(|sentence| note(sentence));
    let request = Request {
        submissions: more,
        out,
        shard: None,
    };
    let terminal = ProgressView {
        earlier: Some(&reopened.report),
        ..ProgressView::default()
    };
    let graded = request.grade(start, &mut reopened.assignment, machine, &terminal)?;
    terminal.conclude(out, graded)
}
