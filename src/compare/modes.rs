//! Comparing screens or files with what was expected, in the mode that the suite chose.

use super::fair::{self, Pieces, Sample};
use super::outcome::{Difference, Outcome};
use super::screen::{Screen, size_of};
use super::{only, tokens};
use crate::judgement::Answers;
use crate::suite::spec::{Comparison, Mode};
use crate::text::quoted;

/// Longer output is data rather than prose, and weighing its every word would take a hundred times its size.
const LONGEST_WEIGHED: usize = 256 << 10;

/// Whether a sample goes through the fair comparison.
pub fn is_weighed(sample: &Sample) -> bool {
    let sizes = [Some(&sample.expected), sample.actual.as_ref()]
        .into_iter()
        .flatten();
    sample.how.mode == Mode::Fair
        && sample.how.only.is_empty()
        && sizes
            .into_iter()
            .all(|screens| size_of(screens) <= LONGEST_WEIGHED)
}

/// Compares one program's screens, or its files of one name. Gives an outcome for each sample.
pub fn compare(samples: Vec<Sample>, pieces: Option<&Pieces>, answers: &Answers) -> Vec<Outcome> {
    let mut outcomes: Vec<_> = samples.iter().map(|_| Outcome::default()).collect();
    let mut weighed = Vec::new();
    for (index, sample) in samples.into_iter().enumerate() {
        if is_weighed(&sample) {
            weighed.push((index, sample));
        } else if let Some(actual) = &sample.actual {
            outcomes[index].wrong = first_difference(&sample.expected, actual, sample.how);
        }
    }
    weighed.sort_by_key(|(_, sample)| sample.actual.is_none());
    let (indices, weighed): (Vec<_>, Vec<_>) = weighed.into_iter().unzip();
    for (index, outcome) in indices
        .into_iter()
        .zip(fair::judge(&weighed, pieces, answers))
    {
        outcomes[index] = outcome;
    }
    outcomes
}

fn first_difference(
    expected: &[Screen],
    actual: &[Screen],
    how: &Comparison,
) -> Option<Difference> {
    let separator = if how.mode == Mode::Exact { "" } else { "\n" };
    let [wanted, given] = [expected, actual].map(|screens| Joined::new(screens, separator));
    match how.mode {
        Mode::Ignore => None,
        _ if !how.only.is_empty() => only::first_difference(expected, actual, how),
        Mode::Exact => exact(&wanted, &given),
        Mode::Tokens | Mode::Fair => by_token(&wanted, &given, how),
        Mode::UnorderedLines => unordered(&wanted, &given, how),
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
