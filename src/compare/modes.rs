//! Comparing one screen or one file with what was expected, in the mode that the suite chose.

use super::fair::{self, Context};
use super::outcome::{Difference, Outcome};
use super::screen::{Screen, is_large};
use super::tokens;
use crate::suite::spec::{Comparison, Mode};
use crate::text::quoted;

pub fn compare(
    expected: &[Screen],
    actual: &[Screen],
    how: &Comparison,
    context: Context,
) -> Outcome {
    let wrong = match how.mode {
        Mode::Fair if !is_large(expected) && !is_large(actual) => {
            return fair::compare(expected, actual, how, context);
        }
        Mode::Ignore => None,
        Mode::Exact => exact(&Joined::new(expected, ""), &Joined::new(actual, "")),
        Mode::Tokens | Mode::Fair => by_token(
            &Joined::new(expected, "\n"),
            &Joined::new(actual, "\n"),
            how,
        ),
        Mode::UnorderedLines => unordered(
            &Joined::new(expected, "\n"),
            &Joined::new(actual, "\n"),
            how,
        ),
    };
    Outcome {
        wrong,
        slips: Vec::new(),
    }
}

/// Screens as one text, which still knows where each began.
struct Joined {
    text: String,
    starts: Vec<usize>,
}

impl Joined {
    fn new(screens: &[Screen], separator: &str) -> Self {
        let mut joined = Self {
            text: String::new(),
            starts: Vec::new(),
        };
        for screen in screens {
            joined.starts.push(joined.text.len());
            joined.text.extend([
                screen.text.as_str(),
                if screen.typed.is_some() {
                    separator
                } else {
                    ""
                },
            ]);
        }
        joined
    }

    fn step_at(&self, offset: usize) -> usize {
        self.starts
            .partition_point(|&start| start <= offset)
            .saturating_sub(1)
    }

    /// With its line end.
    fn line_at(&self, offset: usize) -> &str {
        let start = self.text[..offset]
            .rfind('\n')
            .map_or(0, |end| end + 1)
            .max(
                self.starts
                    .get(self.step_at(offset))
                    .map_or(0, |&start| start),
            );
        self.text[start..]
            .split_inclusive('\n')
            .next()
            .unwrap_or_default()
    }
}

fn exact(expected: &Joined, actual: &Joined) -> Option<Difference> {
    let same: usize = expected
        .text
        .chars()
        .zip(actual.text.chars())
        .take_while(|(a, b)| a == b)
        .map(|(a, _)| a.len_utf8())
        .sum();
    (expected.text != actual.text).then(|| {
        Difference::new(
            actual.step_at(same),
            expected.line_at(same),
            actual.line_at(same),
            actual.line_at(same),
        )
    })
}

fn by_token(expected: &Joined, actual: &Joined, how: &Comparison) -> Option<Difference> {
    let (left, right) = tokens::first_difference(&expected.text, &actual.text, how)?;
    let token = actual.text[right..]
        .split_whitespace()
        .next()
        .unwrap_or_default();
    Some(Difference::new(
        actual.step_at(right),
        expected.line_at(left),
        actual.line_at(right),
        token,
    ))
}

fn unordered(expected: &Joined, actual: &Joined, how: &Comparison) -> Option<Difference> {
    let [wanted, mut given] = [expected, actual].map(|joined| {
        let mut lines: Vec<_> = joined
            .text
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty())
            .collect();
        // Sorted alike, the match is nearly always the first that is tried.
        lines.sort_by_cached_key(|line| {
            std::cmp::Reverse(line.to_lowercase().split_whitespace().collect::<String>())
        });
        lines
    });
    let step = actual.step_at(actual.text.len());
    for line in wanted.into_iter().rev() {
        match given
            .iter()
            .rposition(|other| tokens::first_difference(line, other, how).is_none())
        {
            Some(at) => given.remove(at),
            None => {
                return Some(Difference {
                    message: format!("the line {} is missing", quoted(line)),
                    ..Difference::new(step, line, "", line)
                });
            }
        };
    }
    given.last().map(|line| Difference {
        message: format!("the line {} is not expected", quoted(line)),
        ..Difference::new(step, "", line, line)
    })
}
