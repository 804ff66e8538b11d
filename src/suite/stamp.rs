//! Telling whether a case's input is still the one that was blessed.

use serde::{Deserialize, Serialize};

use super::part::{Case, JudgeSpec};

const DIGEST_LENGTH: usize = 16;

/// The input of a case, as `run.json` remembers it.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    digest: String,
    /// Kept apart from the digest, because editors add and drop it unasked.
    pub final_line_end: bool,
}

impl Stamp {
    pub fn of(part: &JudgeSpec, case: &Case) -> Self {
        let mut hasher = blake3::Hasher::new();
        let mut add = |bytes: &[u8]| {
            hasher
                .update(&(bytes.len() as u64).to_le_bytes())
                .update(bytes);
        };
        add(&[part.batch.into(), case.end_of_input.into()]);
        add(case
            .script
            .strip_suffix('\n')
            .unwrap_or(&case.script)
            .as_bytes());
        add(case.args.join("\0").as_bytes());
        for (name, bytes) in part.data.iter().chain(&case.files) {
            add(name.as_bytes());
            add(bytes);
        }
        Self {
            digest: hasher.finalize().to_hex()[..DIGEST_LENGTH].into(),
            final_line_end: case.script.ends_with('\n'),
        }
    }
}
