//! Comparing screens and files with what was expected. These are pure functions of text.

mod bytes;
mod difference;
mod fair;
mod modes;
mod only;
mod returned;
mod screen;
mod symptom;
mod tokens;

pub use bytes::{ByteOutcome, binary_share, compare_bytes, is_binary_file, is_stray};
pub use difference::{Consequence, Difference};
pub use fair::{
    CaseOutputs, Pieces, offers_to_stop, outline, pieces_of, pieces_shown, turns_down, worked_out,
};
pub use modes::{compare, is_weighed};
pub use returned::{Returned, ValueMatch};
pub use screen::screens;
pub use symptom::{how_off, symptom};
