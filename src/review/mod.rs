//! `retake review`: a report that is edited in the browser.
//!
//! `overrides.toml` is the only state that matters. A decision is written there before it is
//! acknowledged; marks, pages and the static report all follow from that file.

mod attend;
mod decision;
mod ledger;
mod markbook;
mod pages;
mod publisher;
mod server;
mod session;
mod splice;

pub use attend::attend;
pub use server::Server;
