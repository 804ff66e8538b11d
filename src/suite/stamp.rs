//! Telling whether a case's input is still the one that was blessed.

use serde::{Deserialize, Serialize};

const DIGEST_LENGTH: usize = 16;

/// The input of a case, as `run.json` remembers it.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    digest: String,
    /// Kept apart from the digest, because editors add and drop it unasked.
    pub final_line_end: bool,
}

impl Stamp {
    /// `others` is all the rest that a run is given.
    pub fn new<'a>(script: &'a str, others: impl IntoIterator<Item = &'a [u8]>) -> Self {
        let lines = script.strip_suffix('\n').unwrap_or(script).as_bytes();
        let mut hasher = blake3::Hasher::new();
        for bytes in [lines].into_iter().chain(others) {
            hasher
                .update(&(bytes.len() as u64).to_le_bytes())
                .update(bytes);
        }
        Self {
            digest: hasher.finalize().to_hex()[..DIGEST_LENGTH].into(),
            final_line_end: script.ends_with('\n'),
        }
    }
}
