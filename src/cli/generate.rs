use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::Exit;
use super::shared::{self, Engine, say};
use crate::audit::{Audit, Auditor};
use crate::grade::runner::Runner;
use crate::rng::DEFAULT_SEED;
use crate::text::{count, shell_word, shorten};

const LINES_SHOWN: usize = 12;

/// Make cases, and keep those that catch a surviving mutant or reach new code
#[derive(Args)]
#[command(
    after_help = "Examples:\n  retake generate hw4\n  retake generate gears --tries 200 --out new-cases"
)]
pub struct Generate {
    /// A suite whose part has a model or a generator
    suite: String,
    /// Write the scripts here [default: the suite's cases folder]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The part to make cases for [default: the one worth most]
    #[arg(long, value_name = "NAME")]
    part: Option<String>,
    /// How many candidates to make
    #[arg(long, value_name = "N", default_value_t = 60, value_parser = clap::value_parser!(u16).range(1..))]
    tries: u16,
    /// Decides the candidates
    #[arg(long, value_name = "N", default_value_t = DEFAULT_SEED)]
    seed: u64,
    #[command(flatten)]
    engine: Engine,
}

impl Generate {
    pub fn run(self) -> Result<Exit> {
        let assignment = self.engine.open(&self.suite)?;
        let index = assignment.suite.part_index(self.part.as_deref())?;
        let part = assignment.part(index);
        anyhow::ensure!(
            part.model.is_some() || part.generator.is_some(),
            "this part has no model and no generator; add generator = {{ files = [\"gen.py\"] }} to it"
        );
        if !part.cases.is_empty() {
            assignment.ensure_ready_to_grade()?;
        }
        let folder = self.out.clone().map_or_else(
            || shared::editable_folder(&assignment).map(|suite| suite.join(part.cases_folder())),
            Ok,
        )?;
        let mut audit = Audit::default();
        let proposals = self.engine.with(&assignment, self.seed, &[], |grader| {
            let sources = assignment.reference(grader.builder, index)?;
            let reference = Runner::new(&grader, index, &sources)?;
            let auditor = Auditor::new(&reference, self.engine.jobs(), &mut audit.warnings)?;
            auditor.run(&mut audit, None, &shared::progress_bar("Mutants", 0))?;
            auditor.propose(
                &audit.survivors,
                self.tries.into(),
                &shared::progress_bar("Candidates", 0),
            )
        })?;
        audit
            .warnings
            .iter()
            .for_each(|warning| say(&format!("warning: {warning}")));
        for proposal in &proposals {
            let (path, script) = (
                folder.join(format!("{}.in", proposal.case.name)),
                &proposal.case.script,
            );
            crate::files::write(&path, script)?;
            say(&format!("{} {}", path.display(), proposal.reason));
            let more = (script.lines().count() > LINES_SHOWN).then_some("…");
            script
                .lines()
                .take(LINES_SHOWN)
                .chain(more)
                .for_each(|line| say(&format!("    {}", shorten(line, 76))));
        }
        say(&format!(
            "Kept {} of {} tried, against {}.",
            count(proposals.len(), "case"),
            self.tries,
            count(audit.survivors.len(), "surviving mutant")
        ));
        if !proposals.is_empty() && self.out.is_none() {
            say(&format!(
                "Delete any that you do not want, then run `retake check {} --bless`.",
                shell_word(&self.suite)
            ));
        }
        Ok(Exit::Done)
    }
}
