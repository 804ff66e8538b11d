//! The report: its data, which is `report.json`, and one file for each other form of it.

pub mod changes;
pub mod claim;
mod class;
pub mod class_page;
pub mod csv;
pub mod earlier;
pub mod editing;
mod entry;
pub mod explanation;
pub mod export;
pub mod feedback;
pub mod folder;
mod groups;
mod highlight;
pub mod html;
mod input_questions;
mod junit;
mod listing;
mod overview;
mod packed;
pub mod shard;
mod source_links;
pub mod student_page;
pub mod summary_page;
pub mod terminal;
mod wording_questions;

pub use class::{FORMAT, Report, questions};
pub use entry::{Details, Entry};
