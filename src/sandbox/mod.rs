//! Child processes: confined, limited, pinned and recorded. All `unsafe` and Linux-only code is here.

mod filter;
mod folder;
mod launch;
mod process;
mod protections;
mod reach;
mod rerun;
mod resident;
mod scratch;
mod server;
mod session;
mod spawn;
mod streams;
mod sys;
mod terminal;
mod trouble;
mod watch;
mod watchdog;

pub use launch::{Launch, Limits, Pins, Wiring};
pub use protections::Protections;
pub use reach::SYSTEM_FOLDERS;
pub use rerun::Rerunners;
pub use resident::Resident;
pub use scratch::{Installed, Sandbox};
pub use server::{Forks, NeedsOwnProcess};
pub use session::{Finished, Session};
pub use sys::{become_nobody, end_quietly_on_closed_pipe};
pub use trouble::killed_from_outside;
