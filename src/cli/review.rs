use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;

use super::host::Host;
use super::shared::{Exit, Machine, note, say};
use super::{grading, regrade};
use crate::grade::again;
use crate::report::editing::{Marker, Share};
use crate::review::{self, Server};
use crate::saved::{Dossier, Instructions, Judged};

/// Review a report in the browser: answer, forgive, mark and comment
#[derive(Args)]
#[command(after_help = "Examples:
  retake review retake-report
  retake review retake-report --marker Ann --share 1/3
  retake review retake-report --port 8080 --no-open     For use through ssh -L 8080:127.0.0.1:8080")]
pub struct Review {
    /// A report's folder
    report: PathBuf,
    /// Your name, which is saved with each decision
    #[arg(long, value_name = "NAME")]
    marker: Option<String>,
    /// Queue only your share of the class, such as 2/3 for the second of three markers
    #[arg(long, value_name = "K/N", requires = "marker")]
    share: Option<Share>,
    /// In a container: take connections from its published port, which you keep to 127.0.0.1
    #[arg(long, requires = "port")]
    in_container: bool,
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
        ensure!(
            !self.in_container || Host::find() == Host::Container,
            "this is no container, so --in-container would open the review to the network"
        );
        again::read_report(out)?;
        let claim = grading::claim(out)?;
        let reason = if Judged::read(out).is_none() {
            Some("Another version of retake made this report")
        } else {
            let lacks_overrides = Dossier::read(out)?.is_some_and(|kept| kept.lacks_overrides());
            lacks_overrides.then_some("A file of this report's overrides is gone")
        };
        if let Some(reason) = reason {
            note(&format!("{reason}, so it is graded again first."));
            let none = Instructions::default();
            regrade::in_place(out, again::reopen(out, None, &none)?, None, &none, machine)?;
            crate::base::interrupt::check()?;
        }
        drop(claim);
        let server = Server::start(self.port.unwrap_or(0), self.in_container)?;
        let marker = Marker {
            name: self.marker,
            share: self.share,
        };
        let mut doorway = None;
        review::attend(out, machine, &marker, &server, &mut |saved_to| {
            say(&server.address);
            note(&format!(
                "Decisions are saved to {} as you make them. Press Ctrl-C to stop.",
                saved_to.display()
            ));
            if !self.no_open && !self.in_container {
                doorway = server
                    .open_in_browser()
                    .inspect_err(|_| note("Open that address in a browser."))
                    .ok();
            }
        })?;
        Ok(Exit::Done)
    }
}
