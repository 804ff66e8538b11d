use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;

use super::generate;
use super::grading::{self, Decided, ProgressView};
use super::shared::{DiagnosisOptions, EngineOptions, Exit, note};
use crate::author::invented::{self, Written};
use crate::base::files;
use crate::base::rng::DEFAULT_SEED;
use crate::base::text::{count, list};
use crate::grade::class::{Request, Shard};
use crate::grade::start::Start;
use crate::judge::Assignment;
use crate::lang::{Languages, notebook};
use crate::report::folder;
use crate::saved::{Approach, Settings};

/// Grade a folder or archive of submissions
#[derive(Args)]
#[command(after_help = "Examples:
  retake grade solution.c submissions.zip
  retake grade csed101-assn3 submissions.zip
  retake grade my-suite class/ --due '2026-05-17 23:59' --timezone Asia/Seoul --submitted times.csv
  retake grade gears class/ --shrink --out week3

Grading the same class into the same folder again keeps its decisions, sheets, deadline and later work.")]
pub struct Grade {
    /// Your solution's source file, a suite's folder, or a built-in suite's name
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
    diagnosis: DiagnosisOptions,
    /// Try only the suite's cases, and no invented inputs
    #[arg(long)]
    no_search: bool,
    /// Put each fix in the student's feedback, unless it holds another's code
    #[arg(long, conflicts_with_all = ["outputs", "no_diagnosis"])]
    show_fixes: bool,
    /// Grade only every Nth submission, from the Kth, counting from 0
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    #[command(flatten)]
    decided: Decided,
    #[command(flatten)]
    engine: EngineOptions,
}

impl Grade {
    fn assignment(&self) -> Result<Assignment> {
        let solution = Path::new(&self.suite);
        let is_source = Languages::new(&[]).of_path(&self.suite).is_some()
            || notebook::is_notebook(&self.suite);
        if !solution.is_file() || !is_source {
            return self.engine.open_ready(&self.suite);
        }
        ensure!(
            self.submissions.exists(),
            "there is no {}",
            self.submissions.display()
        );
        let _claim = grading::claim(&self.out)?;
        let (suite, written) = invented::suite_of_solution(
            solution,
            &self.out.join(folder::SUITE),
            self.engine.engine(),
        )?;
        note(&match written {
            Some(Written { chosen, .. }) => format!(
                "{}Invented {}: {}.\nThey are in {suite}/cases, where you can change them.\n",
                generate::assumptions(&chosen),
                count(chosen.cases.len(), "case"),
                list(chosen.cases.iter().map(|(name, _)| name))
            ),
            None => format!("Grading with the cases in {suite}."),
        });
        self.engine.open_ready(&suite)
    }

    pub fn run(self) -> Result<Exit> {
        files::ensure_outside(&self.out, &self.submissions)?;
        let mut assignment = self.assignment()?;
        let engine = self.engine.engine();
        let settings = Settings {
            seed: self.seed,
            approach: match (self.outputs, self.shrink) {
                (true, _) => Approach::Outputs,
                (false, true) => Approach::ProgramsAndShrinking,
                (false, false) => Approach::Programs,
            },
            diagnoses: self.diagnosis.is_wanted_for(&assignment)?,
            skips_search: self.no_search,
            shows_fixes: self.show_fixes,
            strict: engine.strict,
            rand: engine.rand,
            encoding: engine.code_page,
            ..Settings::default()
        };
        let _claim = grading::claim(&self.out)?;
        let instructions = self.decided.instructions();
        let shard = self.shard.map(|shard| shard.to_string());
        let start = Start::of_download(
            &self.out,
            &self.submissions,
            shard.as_deref(),
            settings,
            &instructions,
            &assignment,
        )?;
        let encoding = start.dossier.settings.encoding;
        if encoding != engine.code_page {
            assignment = Assignment::open_ready(&assignment.argument, encoding)?;
        }
        start.notes.iter().for_each(|sentence| note(sentence));
        let request = Request {
            submissions: Some(&self.submissions),
            out: &self.out,
            shard: self.shard,
        };
        let terminal = ProgressView::default();
        let graded = request.grade(start, &mut assignment, engine, &terminal)?;
        terminal.conclude(&self.out, graded)
    }
}
