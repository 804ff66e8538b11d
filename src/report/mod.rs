//! The report: its data, which is `report.json`, and one file for each other form of it.

pub mod changes;
mod class;
mod csv;
mod entry;
pub mod feedback;
pub mod folder;
mod groups;
mod html;
mod junit;
mod packed;
pub mod shard;
pub mod terminal;

pub use class::{FORMAT, Report};
pub use entry::Entry;
