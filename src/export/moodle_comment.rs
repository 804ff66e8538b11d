//! A worksheet's comment: retake's own part is renewed, and the teacher's is kept.

use std::sync::LazyLock;

use regex::Regex;

use crate::score::SubmissionReport;
use crate::text::sheet;

const START: &str = "<div class=\"retake\">";
const END: &str = "</div>";

/// A comment that is retake's alone, though not marked so: it ends with a fault's cost or a late penalty.
static UNMARKED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:<p>)?[^<]*(?: \(-[\d.]+\)|min late: \d+% \([\d.]+ points\) off)(?:</p>)?$")
        .expect("the pattern is valid")
});

/// What the teacher wrote in Moodle.
fn teachers_part(cell: &str) -> String {
    let marked = cell
        .split_once(START)
        .and_then(|(before, rest)| Some((before, rest.split_once(END)?.1)));
    match marked {
        Some((before, after)) => format!("{before}{after}"),
        None if UNMARKED.is_match(cell.trim()) => String::new(),
        None => cell.into(),
    }
}

/// Moodle takes comments as HTML.
fn escaped(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
}

/// The cell with the report's current comment in the place of any earlier one.
pub fn renewed(cell: &str, work: &SubmissionReport) -> String {
    let mut lines: Vec<_> = work
        .charged()
        .map(|finding| format!("{} (-{})", finding.summary, finding.points))
        .collect();
    lines.extend(work.overrides.iter().map(|made| made.describe()));
    lines.extend(work.late.iter().map(|late| late.describe()));
    lines.extend(work.comments.iter().map(|comment| comment.describe()));
    let (kept, own) = (teachers_part(cell), escaped(&lines.join(". ")));
    if own.is_empty() {
        kept
    } else if kept.trim().is_empty() && UNMARKED.is_match(&own) {
        sheet::inert(&own)
    } else {
        format!("{kept}{START}{}{END}", crate::text::printable(&own))
    }
}
