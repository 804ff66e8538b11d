//! A file to give back to an LMS.

use crate::score::SubmissionReport;

/// The file, and what the teacher should know of it.
#[derive(Default)]
pub struct Upload {
    pub bytes: Vec<u8>,
    /// How many students it serves.
    pub count: usize,
    /// Everyone whom it does not, with the reason.
    pub unmatched: Vec<String>,
    pub notes: Vec<String>,
}

impl Upload {
    /// Counts one more student. `deed` says what was done for them.
    pub fn add(&mut self, deed: &str, work: &SubmissionReport) {
        self.count += 1;
        if let Some(reason) = work.review.first() {
            let state = if work.is_provisional() {
                "is provisional, and needs"
            } else {
                "still needs"
            };
            self.notes
                .push(format!("{deed}, but {state} review: {reason}"));
        }
    }
}
