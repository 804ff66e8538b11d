use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;

use super::shared::{self, Engine, note, say};
use super::{Exit, OwnFailure};
use crate::grade::assignment::Assignment;
use crate::grade::submission::Marking;
use crate::grade::{Grader, package, reference};
use crate::report::feedback;
use crate::rng::DEFAULT_SEED;
use crate::score::lateness::Lateness;
use crate::score::overrides::Overrides;
use crate::suite::Layout;
use crate::suite::bless::{Change, Changes};
use crate::text::{count, diff, shell_word};

/// Regenerate a suite's expected outputs and compare them, or grade one submission
#[derive(Args)]
#[command(after_help = "Examples:
  retake check csed101-assn3                 Has any output changed?
  retake check my-suite --bless              Accept the reference's outputs
  retake check my-suite --submission .       Grade your own work")]
pub struct Check {
    /// A built-in suite's name, or a suite's folder
    suite: String,
    /// Grade this folder, archive or file; exit with 1 unless it gets full marks
    #[arg(long, value_name = "PATH")]
    submission: Option<PathBuf>,
    /// Rewrite the expected outputs, and say what changed
    #[arg(long, conflicts_with = "submission")]
    bless: bool,
    /// Decides clocks, shuffles and generated inputs
    #[arg(long, value_name = "N", requires = "submission")]
    seed: Option<u64>,
    /// Also write the marks as Gradescope's results.json
    #[arg(long, value_name = "FILE", requires = "submission")]
    gradescope: Option<PathBuf>,
    #[command(flatten)]
    engine: Engine,
}

impl Check {
    pub fn run(self) -> Result<Exit> {
        let suite = if self.submission.is_some() {
            self.suite.clone()
        } else {
            shared::prefer_checkout(&self.suite)
        };
        let assignment = self.engine.open(&suite)?;
        let seed = self.seed.unwrap_or(DEFAULT_SEED);
        match (&self.submission, assignment.suite.layout) {
            (Some(path), _) => self.engine.with(&assignment, seed, &[path], |grader| {
                self.grade_one(&grader, path)
            }),
            (None, Layout::IcpcPackage) if !self.bless => {
                self.engine.with(&assignment, seed, &[], |grader| {
                    self.verify_package(&grader)
                })
            }
            (None, _) => self.regenerate(&assignment),
        }
    }

    fn grade_one(&self, grader: &Grader, path: &Path) -> Result<Exit> {
        grader.assignment.ensure_ready_to_grade()?;
        let report = self.engine.empty_report(grader);

        let marking = Marking {
            grader,
            overrides: &Overrides::default(),
            is_outputs: false,
            replay_suite: self.suite.clone(),
            replay_options: self.engine.options(),
            replay_path: Some(path.display().to_string()),
        };
        let entry = marking.mark(
            &shared::submission(grader.assignment, path)?,
            &Lateness::default(),
            self.engine.jobs(),
        )?;
        let work = entry.report;
        self.gradescope.iter().try_for_each(|file| {
            crate::files::write(
                file,
                crate::export::gradescope::results(&report, &work).to_string(),
            )
        })?;
        entry
            .missing_tool
            .map_or(Ok(()), |advice| Err(anyhow::anyhow!(advice)))?;
        say(&feedback::render(&report, &work, true));
        work.review
            .iter()
            .for_each(|reason| say(&format!("Needs review: {reason}")));
        work.notes
            .iter()
            .for_each(|text| say(&format!("Note: {text}")));
        Ok(match work.score {
            None if work
                .cases
                .iter()
                .any(|case| case.verdict == crate::finding::Verdict::HarnessError) =>
            {
                Exit::Failed
            }
            Some(score) if score == work.max_score => Exit::Done,
            _ => Exit::Differs,
        })
    }

    fn verify_package(&self, grader: &Grader) -> Result<Exit> {
        let results = package::verify(grader, self.engine.jobs())?;
        results.iter().for_each(|(_, line)| say(line));
        let wrong = results
            .iter()
            .filter(|(is_right, _)| *is_right == Some(false))
            .count();
        say(&format!(
            "{} checked, {wrong} not as their folders say.",
            count(
                results
                    .iter()
                    .filter(|(is_right, _)| is_right.is_some())
                    .count(),
                "submission"
            )
        ));
        Ok(if wrong == 0 {
            Exit::Done
        } else {
            Exit::Differs
        })
    }

    fn regenerate(&self, assignment: &Assignment) -> Result<Exit> {
        let suite = &assignment.suite;
        ensure!(
            suite.layout == Layout::Manifest,
            "{} has no reference to make outputs from; to check a program, pass --submission",
            suite.name
        );
        let folder = self
            .bless
            .then(|| shared::editable_folder(assignment))
            .transpose()?
            .and(suite.expected_store.on_disk());
        if suite.parts.iter().any(|part| part.cases.is_empty()) {
            assignment.ensure_ready_to_grade()?;
        }
        let mut fresh = reference::outputs_of_models(assignment)?;
        if suite.parts.iter().any(|part| part.model.is_none()) {
            fresh.extend(self.engine.with(assignment, DEFAULT_SEED, &[], |grader| {
                reference::outputs_of_references(&grader, self.engine.jobs())
            })?);
        }
        let stored = suite.expected_store.read_folder("")?;
        let changes = Changes::between(&stored, &fresh);
        for (path, change) in &changes.0 {
            let [before, after] = [&stored, &fresh].map(|files| {
                String::from_utf8_lossy(files.get(*path).map_or(&[][..], Vec::as_slice))
            });
            let labels = match change {
                Change::Missing => ["missing", "added"],
                Change::Stray => ["stray", "removed"],
                Change::Different => ["differs", "changed"],
            };
            say(&format!(
                "{:<8} {}",
                labels[usize::from(self.bless)],
                suite.expected_store.display(path)
            ));
            if *change == Change::Different {
                say(&if before == after {
                    "The files differ in bytes that are not UTF-8.".into()
                } else {
                    diff::unified(&before, &after)
                });
            }
        }
        if let Some(folder) = folder {
            changes
                .apply(folder, &fresh)
                .context(OwnFailure("the expected outputs were not all written"))?;
        }
        let (total, changed) = (count(fresh.len(), "file"), changes.0.len());
        say(&match (changed, self.bless) {
            (0, _) => format!("All {total} match."),
            (_, true) => format!("Blessed {total}, with {}.", count(changed, "change")),
            (_, false) => format!(
                "{} (- stored, + regenerated).",
                count(changed, "difference")
            ),
        });
        if changed == 0 || self.bless {
            return Ok(Exit::Done);
        }
        note(&format!(
            "If the new outputs are right, run `retake check {} --bless`.",
            shell_word(&self.suite)
        ));
        Ok(Exit::Differs)
    }
}
