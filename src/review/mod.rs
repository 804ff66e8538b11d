//! `retake review`: a report that is edited in the browser.
//!
//! `overrides.toml` is the only state that matters. A decision is written there before it is
//! acknowledged; marks, pages and the static report all follow from that file.

mod attend;
mod decision;
mod downloads;
mod drafts;
mod history;
mod ledger;
mod markbook;
mod movement;
mod pages;
mod publisher;
mod server;
mod session;
mod splice;
mod student;

pub use attend::attend;
pub use server::Server;
