use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::shared::{self, EngineOptions, Exit, say};
use crate::author::audit;
use crate::base::rng::DEFAULT_SEED;
use crate::base::text::{list, wrap};

/// Plant small bugs in your solution, and list those that no test case notices
#[derive(Args)]
#[command(
    after_help = "Examples:\n  retake audit hw4\n  retake audit csed101-assn3 --part bingo --most 100"
)]
pub struct AuditCommand {
    /// A built-in suite's name, or a suite's folder
    suite: String,
    /// The folder for audit.json
    #[arg(long, value_name = "DIR", default_value = "retake-audit")]
    out: PathBuf,
    /// Audit only this part
    #[arg(long, value_name = "NAME")]
    part: Option<String>,
    /// Try at most this many mutants of each part, chosen by the seed
    #[arg(long, value_name = "N")]
    most: Option<usize>,
    /// Decides clocks, shuffles and the choice of mutants
    #[arg(long, value_name = "N", default_value_t = DEFAULT_SEED)]
    seed: u64,
    #[command(flatten)]
    engine: EngineOptions,
}

impl AuditCommand {
    pub fn run(self) -> Result<Exit> {
        let assignment = self.engine.open_ready(&self.suite)?;
        let only = self
            .part
            .as_deref()
            .map(|name| assignment.suite.part_index(Some(name)))
            .transpose()?;
        let mut audit = audit::Audit::new(&assignment.suite.name, self.seed);
        let result =
            self.engine
                .engine()
                .with_grading_context(&assignment, self.seed, &[], |context| {
                    audit.add_parts(context, only, self.most, &shared::progress_bar("Mutants"))
                });
        for survivor in &audit.survivors {
            let coverage = if survivor.covered {
                "a case runs this line"
            } else {
                "no case runs this line"
            };
            say(&format!(
                "{}:{}: {} survives; {coverage}\n{}",
                survivor.file, survivor.line, survivor.kind, survivor.diff
            ));
        }
        for warning in &audit.warnings {
            say(&wrap(&format!("warning: {warning}"), 80, 2));
        }
        result?;
        let path = self.out.join("audit.json");
        crate::base::files::write(&path, serde_json::to_string_pretty(&audit)? + "\n")?;
        let percent = 100.0 * audit.caught as f64 / audit.mutants.max(1) as f64;
        say(&format!(
            "\nCaught {} of {} mutants ({percent:.1}%).",
            audit.caught, audit.mutants
        ));
        say(&format!(
            "Not counted: {} that do not compile, {} that compile to the same code.",
            audit.not_compiling, audit.same_code
        ));
        let uncovered = if audit.uncovered.is_empty() {
            String::new()
        } else {
            format!("; not {}", list(&audit.uncovered))
        };
        say(&wrap(
            &format!(
                "Cases run {} of {} lines{uncovered}.",
                audit.lines_covered, audit.lines
            ),
            80,
            2,
        ));
        say(&format!("Wrote {}", path.display()));
        Ok(Exit::Done)
    }
}
