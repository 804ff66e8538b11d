//! Comparing one screen or one file with what was expected, in the mode that the suite chose.

use std::collections::BTreeSet;

use regex::Regex;

use super::{fair, tokens};
use crate::recording::Step;
use crate::suite::spec::{Comparison, Mode};
use crate::text::{CodePage, decode_output, quoted, screen, visible};

const MASKED: &str = "…";

/// What was shown before a line was typed, as text.
#[derive(Clone, Default)]
pub struct Screen {
    pub text: String,
    pub typed: Option<String>,
}

#[derive(Debug)]
pub struct Difference {
    pub step: usize,
    pub expected: String,
    pub actual: String,
    /// What is wrong, free of the wording around it.
    pub essence: String,
    pub message: String,
}

#[derive(Debug, Default)]
pub struct Outcome {
    pub wrong: Option<Difference>,
    pub slips: Vec<Difference>,
}

/// The rest of a case, for the fair comparison.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub vocabulary: &'a fair::Vocabulary,
    pub computed: Option<&'a BTreeSet<String>>,
    pub script: &'a str,
}

pub fn screens(steps: &[Step], how: &Comparison, code_page: CodePage) -> Vec<Screen> {
    let masks: Vec<_> = how
        .masks
        .iter()
        .filter_map(|mask| Regex::new(mask).ok())
        .collect();
    let screen = |step: &Step| {
        let text = decode_output(&step.output, code_page);
        let text = match how.mode {
            Mode::Exact | Mode::Tokens => text.into_owned(),
            _ => screen::render(&text).into_owned(),
        };
        let text = masks.iter().fold(text, |text, mask| {
            mask.replace_all(&text, MASKED).into_owned()
        });
        Screen {
            text,
            typed: step.line().map(String::from),
        }
    };
    let mut screens: Vec<Screen> = Vec::new();
    for screen in steps.iter().map(screen) {
        // The end of input shows nothing, so it does not part two screens.
        match screens.last_mut().filter(|last| last.typed.is_none()) {
            Some(last) => {
                *last = Screen {
                    text: std::mem::take(&mut last.text) + &screen.text,
                    typed: screen.typed,
                }
            }
            None => screens.push(screen),
        }
    }
    screens
}

/// Output this long is data rather than prose, and weighing its every word would take a hundred times its size.
pub fn is_large(screens: &[Screen]) -> bool {
    screens
        .iter()
        .map(|screen| screen.text.len())
        .sum::<usize>()
        > 256 << 10
}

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
