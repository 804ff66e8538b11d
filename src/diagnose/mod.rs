//! Learning more about a fault than that it is there.

mod borrowing;
mod broken;
mod causes;
mod closeness;
mod constructs;
mod diagnosis;
mod fix_search;
mod focus;
mod hints;
mod inquiry;
mod instrumented_build;
mod library;
mod mishaps;
mod origin;
mod search;
pub mod shrink;
mod symptoms;
mod tasks;
mod unmended;

pub use diagnosis::diagnose;
pub use library::Library;
