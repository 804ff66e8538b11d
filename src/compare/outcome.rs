//! What a comparison finds.

use crate::text::visible;

/// One place at which two outputs differ.
#[derive(Debug)]
pub struct Difference {
    pub step: usize,
    pub expected: String,
    pub actual: String,
    /// What is wrong, free of the wording around it.
    pub essence: String,
    pub message: String,
}

/// The first wrong value, if any, and the slips of wording.
#[derive(Debug, Default)]
pub struct Outcome {
    pub wrong: Option<Difference>,
    pub slips: Vec<Difference>,
}

impl Difference {
    pub fn new(step: usize, expected: &str, actual: &str, essence: &str) -> Self {
        let (near_expected, near_actual) = crate::text::diff::fold_pair(expected, actual);
        let looks_alike = expected.split_whitespace().eq(actual.split_whitespace());
        let show = |text: &str| match text {
            "" => "nothing".into(),
            _ if looks_alike => format!("\"{}\"", visible(text)),
            _ => format!("\"{}\"", crate::text::printable(text.trim_end())),
        };
        let message = format!(
            "expected {}, got {}",
            show(&near_expected),
            show(&near_actual)
        );
        Self {
            step,
            expected: expected.into(),
            actual: actual.into(),
            essence: essence.into(),
            message,
        }
    }
}
