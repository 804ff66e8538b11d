use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::Args;

use super::shared::{DiagnosisOptions, EngineOptions, Exit, OwnFailure, note, say};
use crate::author::package::{self, Agreement};
use crate::author::regenerate;
use crate::base::files;
use crate::base::rng::DEFAULT_SEED;
use crate::base::text::{count, shell_word, wrap};
use crate::findings::PartState;
use crate::grade::one;
use crate::judge::reference::Purpose;
use crate::judge::{Assignment, vetting};
use crate::report::export::gradescope;
use crate::report::{explanation, feedback};
use crate::suite::bless::FileChange;
use crate::suite::{self, Layout};

/// Check a suite, save its expected output with --bless, or grade one program with --submission
#[derive(Args)]
#[command(after_help = "Examples:
  retake check csed101-assn3                 Has any output changed?
  retake check my-suite --bless              Accept the reference's outputs
  retake check my-suite --submission .       Grade your own work")]
pub struct CheckCommand {
    /// A built-in suite's name, or a suite's folder
    suite: String,
    /// Grade this folder, archive or file; exit with 1 unless it gets full marks
    #[arg(long, value_name = "PATH")]
    submission: Option<PathBuf>,
    /// Rewrite the expected outputs, and say what changed
    #[arg(long, conflicts_with = "submission")]
    bless: bool,
    /// Say which rule gave each case its verdict, hidden cases included
    #[arg(long, requires = "submission", conflicts_with = "gradescope")]
    explain: bool,
    /// Decides clocks, shuffles and generated inputs
    #[arg(long, value_name = "N", requires = "submission")]
    seed: Option<u64>,
    /// Also write the marks as Gradescope's results.json
    #[arg(long, value_name = "FILE", requires = "submission")]
    gradescope: Option<PathBuf>,
    #[command(flatten)]
    diagnosis: DiagnosisOptions,
    #[command(flatten)]
    engine: EngineOptions,
}

impl CheckCommand {
    pub fn run(self) -> Result<Exit> {
        if let Some(path) = &self.submission {
            return self.grade_one(&self.engine.open_ready(&self.suite)?, path);
        }
        let assignment = self.engine.open(&suite::prefer_checkout(&self.suite))?;
        if assignment.suite.layout == Layout::IcpcPackage && !self.bless {
            self.verify_package(&assignment)
        } else {
            self.regenerate(&assignment)
        }
    }

    fn grade_one(&self, assignment: &Assignment, path: &Path) -> Result<Exit> {
        let (submission, mut engine) = (one::read(assignment, path)?, self.engine.engine());
        // Opened first, as retake may then give up the right to.
        let open = |file: &PathBuf| {
            files::write(file, gradescope::failure().to_string())?;
            let opened = File::options().write(true).open(file);
            opened.with_context(|| format!("cannot write {}", file.display()))
        };
        let results = self.gradescope.as_ref().map(open).transpose()?;
        if results.is_some() {
            engine.keep_suite_from_programs(assignment)?;
        }
        let checked = one::grade(
            assignment,
            engine,
            path,
            &submission,
            self.seed.unwrap_or(DEFAULT_SEED),
            self.diagnosis.is_wanted_for(assignment)?,
        )?;
        let (report, work) = (&checked.report, &checked.work);
        if let Some(mut file) = results {
            file.set_len(0)?;
            file.write_all(gradescope::results(report, work).to_string().as_bytes())?;
        }
        if let Some(advice) = &checked.judged.missing_tool {
            bail!("{advice}");
        }
        for (index, part) in checked.judged.parts.iter().enumerate() {
            if self.explain
                && let PartState::Judged(outcomes) = &part.state
            {
                say(&explanation::render(assignment.spec(index), &outcomes[0]));
            }
        }
        say(&feedback::render(report, work, true));
        for reason in report.review.iter().chain(&work.review) {
            say(&format!("Needs review: {reason}"));
        }
        let accommodations = work.accommodations.iter().filter(|_| self.explain);
        for text in work.notes.iter().chain(accommodations) {
            say(&format!("Note: {text}"));
        }
        Ok(match work.score {
            None if report.has_harness_error() => Exit::Failed,
            Some(score) if score == work.max_score => Exit::Done,
            _ => Exit::Differs,
        })
    }

    fn verify_package(&self, assignment: &Assignment) -> Result<Exit> {
        let results = self.engine.engine().with_grading_context(
            assignment,
            DEFAULT_SEED,
            &[],
            package::verify,
        )?;
        for result in &results {
            let label = match result.agreement {
                Agreement::Agrees => "ok",
                Agreement::Differs => "WRONG",
                Agreement::NotChecked => "skipped",
            };
            say(&format!("{label:<8} {}: {}", result.name, result.detail));
        }
        let number_that = |agreement| {
            results
                .iter()
                .filter(|result| result.agreement == agreement)
                .count()
        };
        let wrong = number_that(Agreement::Differs);
        let checked = count(number_that(Agreement::Agrees) + wrong, "submission");
        say(&format!(
            "{checked} checked, {wrong} not as their folders say."
        ));
        Ok(if wrong == 0 {
            Exit::Done
        } else {
            Exit::Differs
        })
    }

    fn regenerate(&self, assignment: &Assignment) -> Result<Exit> {
        let store = &assignment.suite.expected_store;
        if self.bless && assignment.suite.layout == Layout::Manifest {
            assignment.suite.editable_folder()?;
        }
        for warning in vetting::loose_tolerances(assignment) {
            note(&format!("Warning: {warning}."));
        }
        let purpose = if self.bless {
            Purpose::Blessing
        } else {
            Purpose::Checking
        };
        let outputs = regenerate::outputs(assignment, self.engine.engine(), purpose)?;
        let changes = outputs.changes();
        for &(path, change) in &changes {
            let label = match (change, self.bless) {
                (FileChange::Missing, false) => "missing",
                (FileChange::Missing, true) => "added",
                (FileChange::Stray, false) => "stray",
                (FileChange::Stray, true) => "removed",
                (FileChange::Different, false) => "differs",
                (FileChange::Different, true) => "changed",
            };
            say(&format!("{label:<8} {}", store.display(path)));
            if change == FileChange::Different {
                say(&outputs.diff(path));
            }
        }
        if self.bless
            && let Some(folder) = store.on_disk()
        {
            outputs
                .bless(folder)
                .context(OwnFailure("the expected outputs were not all written"))?;
        }

        let total = count(outputs.fresh.len(), "file");
        if changes.is_empty() {
            say(&format!("All {total} match."));
        } else if self.bless {
            say(&format!(
                "Blessed {total}, with {}.",
                count(changes.len(), "change")
            ));
        } else {
            say(&format!(
                "{} (- stored, + regenerated).",
                count(changes.len(), "difference")
            ));
            note(&format!(
                "If the new outputs are right, run `retake check {} --bless`.",
                shell_word(&self.suite)
            ));
            return Ok(Exit::Differs);
        }
        if self.bless {
            self.brief()?;
        }
        Ok(Exit::Done)
    }

    /// Says what students will be held to by the outputs that were just blessed.
    fn brief(&self) -> Result<()> {
        let assignment = self.engine.open(&suite::prefer_checkout(&self.suite))?;
        for index in assignment.indices() {
            let part = assignment.spec(index);
            let briefing = assignment.oracle(index).briefing(part)?;
            let owner = if part.name.is_empty() {
                String::new()
            } else {
                format!("{}: ", part.name)
            };
            let warnings = briefing
                .warnings
                .iter()
                .map(|warning| format!("Warning: {warning}"));
            for sentence in briefing.facts.into_iter().chain(warnings) {
                say(&wrap(&format!("{owner}{sentence}."), 80, 2));
            }
        }
        Ok(())
    }
}
