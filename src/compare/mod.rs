//! Comparing one screen or one file with what was expected. These are pure functions of text.

mod bytes;
mod fair;
mod modes;
mod outcome;
mod screen;
mod tokens;

pub use bytes::{ByteOutcome, binary_share, compare_bytes, is_binary_file, is_stray};
pub use fair::{Context, Vocabulary, computed_words};
pub use modes::compare;
pub use outcome::Difference;
pub use screen::{is_large, screens};
