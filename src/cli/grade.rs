use std::path::PathBuf;
use std::sync::atomic::Ordering;

use anyhow::{Context, Result, bail};
use clap::Args;

use super::shared::{self, Engine, note, say, say_styled};
use super::{Exit, OwnFailure};
use crate::grade::Grader;
use crate::grade::class::Shard;
use crate::grade::submission::Marking;
use crate::intake::{self, Class, roster};
use crate::report::shard::{Saved, SavedEntry};
use crate::report::{Report, folder, terminal};
use crate::rng::DEFAULT_SEED;
use crate::score::lateness::{Deadline, Lateness};
use crate::score::overrides::{self, Overrides};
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
    engine: Engine,
}

impl Grade {
    pub fn run(mut self) -> Result<Exit> {
        self.engine = self.engine.trusting(self.outputs);
        let (assignment, code_page) = (self.engine.open(&self.suite)?, self.engine.code_page());
        assignment.ensure_ready_to_grade()?;
        let mut class = intake::class(&self.submissions, &assignment.wanted(self.outputs))?;
        self.roster
            .iter()
            .try_for_each(|path| roster::apply(path, &mut class, code_page))?;
        let lateness = match &self.due {
            None => vec![Lateness::default(); class.submissions.len()],
            Some(due) => {
                let (timezone, submitted, extensions) = (
                    self.timezone.as_deref(),
                    self.submitted.as_deref(),
                    self.extensions.as_deref(),
                );
                Deadline {
                    due,
                    timezone,
                    submitted,
                    extensions,
                    code_page,
                }
                .assess(&assignment.suite.late, &mut class)?
            }
        };
        let last_seen = || {
            Report::read(&self.out)
                .map(|report| report.submissions)
                .unwrap_or_default()
                .into_iter()
                .map(|work| (work.id, work.fingerprint))
                .collect()
        };
        let path = self
            .overrides
            .clone()
            .or(Some(self.out.join(overrides::FILE_NAME)).filter(|path| path.exists()));
        let overrides = path
            .map(|path| {
                Overrides::load(
                    &path,
                    &assignment.rubric(),
                    &class.submissions,
                    last_seen,
                    code_page,
                )
            })
            .transpose()?
            .unwrap_or_default();
        shared::ensure_outside(&self.out, &self.submissions)?;
        self.engine.with(
            &assignment,
            self.seed,
            &[&self.submissions, &self.out],
            |mut grader| {
                grader.shrinks = self.shrink;
                folder::prepare(&self.out)?;
                self.grade(&grader, &class, &lateness, &overrides)
            },
        )
    }

    fn grade(
        &self,
        grader: &Grader,
        class: &Class,
        lateness: &[Lateness],
        overrides: &Overrides,
    ) -> Result<Exit> {
        let mut report = self.engine.empty_report(grader);
        report
            .rubric
            .extend(overrides.manual.iter().map(|(entry, _)| entry.clone()));
        report.review = [&class.review[..], &overrides.review].concat();

        let marking = Marking {
            grader,
            overrides,
            is_outputs: self.outputs,
            replay_suite: report.suite.clone(),
            replay_options: self.engine.options(),
            replay_path: None,
        };
        let shard = self.shard.unwrap_or(Shard::WHOLE);
        let members: Vec<_> = shard
            .members(class.submissions.len())
            .into_iter()
            .map(|index| (&class.submissions[index], &lateness[index]))
            .collect();
        let progress = shared::progress_bar("Grading", members.len());
        let (entries, is_complete) =
            marking.mark_all(&members, self.engine.jobs(), || progress.inc(1));
        drop(progress);
        if !is_complete {
            report.fill(entries, &[]);
            let path = self.out.join(folder::PARTIAL_REPORT);
            crate::files::write(&path, folder::to_json(&report)?)?;
            note(&format!(
                "Interrupted. {} of {} are in {}; run the same command to go on.",
                report.submissions.len(),
                members.len(),
                path.display()
            ));
            return Ok(Exit::Interrupted);
        }
        let mut attempted = entries
            .iter()
            .filter(|entry| !entry.report.files.is_empty());
        if let Some(advice) = attempted
            .clone()
            .find_map(|entry| entry.missing_tool.as_ref())
            .filter(|_| attempted.all(|entry| entry.missing_tool.is_some()))
        {
            bail!("{advice}");
        }

        let suite_path = grader.assignment.suite.store.on_disk().map(shared::resolve);
        let saved = |_| {
            let saved = Saved {
                build: env!("RETAKE_BUILD").into(),
                identity: marking.identity(&class.submissions, lateness)?,
                index: shard.index,
                count: shard.count,
                toolchains: grader.builder.toolchain_versions(),
                suite_path: suite_path.clone(),
                overridden_groups: overrides.groups(),
                header: serde_json::to_string(&report)?,
                entries: entries.iter().map(SavedEntry::new).collect::<Result<_>>()?,
            };
            anyhow::Ok(saved.to_bytes())
        };
        let saved = self.shard.map(saved).transpose()?;
        report.shard = self
            .shard
            .map(|shard| format!("{}/{}", shard.index, shard.count));
        let details = report.fill(entries, &overrides.groups());
        let (builds, runs) = (
            grader.builder.builds_made.load(Ordering::Relaxed),
            grader.runs_made.load(Ordering::Relaxed),
        );
        note(&format!(
            "Made {} and {}.",
            count(builds, "build"),
            count(runs, "run")
        ));
        publish(&self.out, &report, &details, suite_path, saved)
    }
}

pub fn publish(
    out: &std::path::Path,
    report: &Report,
    details: &[Vec<u8>],
    suite_path: Option<PathBuf>,
    shard: Option<Vec<u8>>,
) -> Result<Exit> {
    folder::write(out, report, details, suite_path, shard)
        .context(OwnFailure("the report was not written"))?;
    say_styled(&terminal::summary(report));
    say(&format!("\nReport: {}", out.join("index.html").display()));
    Ok(if report.has_harness_error() {
        Exit::Failed
    } else {
        Exit::Done
    })
}
