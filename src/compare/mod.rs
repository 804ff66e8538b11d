//! Comparing screens and files with what was expected. These are pure functions of text.

mod bytes;
mod fair;
mod modes;
mod only;
mod outcome;
mod returned;
mod screen;
mod symptom;
mod tokens;

pub use bytes::{ByteOutcome, binary_share, compare_bytes, is_binary_file, is_stray};
pub use fair::{Pieces, Provenance, Sample, outline, pieces_of, pieces_shown, worked_out};
pub use modes::{compare, is_weighed};
pub use outcome::{Difference, Outcome};
pub use returned::{Agreement, Returned};
pub use screen::screens;
pub use symptom::{how_off, numbers, symptom};
