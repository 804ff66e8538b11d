use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::regrade;
use super::shared::{Exit, Machine, note, say};
use crate::dossier::Judged;
use crate::grade::again;
use crate::review::{self, Server};

/// Review a report in the browser: answer, forgive, mark and comment
#[derive(Args)]
#[command(after_help = "Examples:
  retake review retake-report
  retake review retake-report --port 8080 --no-open     For use through ssh -L 8080:127.0.0.1:8080")]
pub struct Review {
    /// A report's folder
    report: PathBuf,
    /// The port on this machine [default: any that is free]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Only print the address
    #[arg(long)]
    no_open: bool,
    #[command(flatten)]
    machine: Machine,
}

impl Review {
    pub fn run(self) -> Result<Exit> {
        let (out, machine) = (&self.report, self.machine.engine());
        again::read_report(out)?;
        if Judged::read(out).is_none() {
            note("Another version of retake made this report, so it is graded again first.");
            regrade::in_place(out, again::reopen(out, None, false)?, None, machine)?;
            crate::interrupt::check()?;
        }
        let server = Server::start(self.port.unwrap_or(0))?;
        let mut doorway = None;
        review::attend(out, machine, &server, &mut |saved_to| {
            say(&server.address);
            note(&format!(
                "Decisions are saved to {} as you make them. Press Ctrl-C to stop.",
                saved_to.display()
            ));
            if !self.no_open {
                doorway = server
                    .open_in_browser()
                    .inspect_err(|_| note("Open that address in a browser."))
                    .ok();
            }
        })?;
        Ok(Exit::Done)
    }
}
