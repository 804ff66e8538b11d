//! A run as plain data. This is what passes from running to judging.

pub mod adaptation;
pub mod draws;
pub mod events;
mod place;
mod run;

pub use place::Place;
pub use run::{CONSOLE, Ending, Limit, MemoryFault, MemoryFaultKind, Recording, Step, Typed};

/// A run's folder is also its home, so libraries keep their caches here. They are not output.
pub const CACHES: &str = ".cache";
