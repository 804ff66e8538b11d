//! What a comparison finds.

use crate::judgement::Question;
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
    /// The fault in general terms, where more is known than that the output is wrong.
    pub summary: Option<String>,
}

/// The first wrong value, if any, and the slips of wording.
#[derive(Debug, Default)]
pub struct Outcome {
    pub wrong: Option<Difference>,
    pub slips: Vec<Difference>,
    /// With any, it is provisional whether anything is wrong.
    pub questions: Vec<Question>,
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
            summary: None,
        }
    }
}
