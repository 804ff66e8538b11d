//! Learning more about a fault than that it is there.

mod board;
mod broken;
mod causes;
mod closeness;
mod diagnosis;
mod editable;
mod hints;
mod lab;
mod library;
mod lines;
mod mishaps;
mod patch;
mod rig;
mod search;
pub mod shrink;
mod symptoms;
mod weave;

pub use diagnosis::diagnose;
pub use library::Library;
pub use lines::LineCounter;
