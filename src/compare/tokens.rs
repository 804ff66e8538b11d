//! Comparing by token, as the ICPC default validator does.

use crate::suite::spec::{Comparison, Mode};

/// Rust's own test leaves out the vertical tab.
fn is_space(letter: char) -> bool {
    matches!(letter, ' ' | '\t'..='\r')
}

fn number(token: &str) -> Option<f64> {
    token.parse().ok().filter(|value: &f64| value.is_finite())
}

/// A tolerance is for rounding, which a count does not suffer. The ICPC validator has no such rule.
fn are_counts(expected: &str, actual: &str, how: &Comparison) -> bool {
    let is_meant_for_counts = how.absolute_tolerance.is_some_and(|limit| limit >= 1.0);
    how.mode != Mode::Tokens
        && !is_meant_for_counts
        && [expected, actual]
            .iter()
            .all(|token| token.parse::<i128>().is_ok())
}

/// `None` when no tolerance applies to these tokens.
pub fn within_tolerance(expected: &str, actual: &str, how: &Comparison) -> Option<bool> {
    if are_counts(expected, actual, how) {
        return None;
    }
    let (absolute, relative) = (
        how.absolute_tolerance.or(how.tolerance),
        how.relative_tolerance.or(how.tolerance),
    );
    let expected = absolute.or(relative).and_then(|_| number(expected))?;
    Some(number(actual).is_some_and(|actual| {
        let error = (actual - expected).abs();
        absolute.is_some_and(|limit| error <= limit)
            || relative.is_some_and(|limit| error <= limit * expected.abs())
    }))
}

pub fn same_token(expected: &str, actual: &str, how: &Comparison) -> bool {
    within_tolerance(expected, actual, how).unwrap_or_else(|| {
        expected == actual || (!how.case_sensitive && expected.eq_ignore_ascii_case(actual))
    })
}

/// The byte offsets in both texts at which they first differ.
pub fn first_difference(expected: &str, actual: &str, how: &Comparison) -> Option<(usize, usize)> {
    let take = |text: &str, at: usize, spaces: bool| {
        text[at..]
            .find(|letter| is_space(letter) != spaces)
            .map_or(text.len(), |length| at + length)
    };
    let (mut left, mut right) = (0, 0);
    while left < expected.len() || right < actual.len() {
        let (left_start, right_start) = (take(expected, left, true), take(actual, right, true));
        if how.space_sensitive && expected[left..left_start] != actual[right..right_start] {
            return Some((left, right));
        }
        (left, right) = (
            take(expected, left_start, false),
            take(actual, right_start, false),
        );
        if !same_token(
            &expected[left_start..left],
            &actual[right_start..right],
            how,
        ) {
            return Some((left_start, right_start));
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    fn agree(expected: &str, actual: &str, how: Comparison) -> bool {
        first_difference(expected, actual, &how).is_none()
    }

    #[test]
    fn spacing_and_case_are_free_unless_asked_for() {
        assert!(agree("Yes 1\n", "\x0b yes\t1", Comparison::default()));
        assert!(!agree("1 2", "1", Comparison::default()));
        assert!(!agree(
            "Yes",
            "yes",
            Comparison {
                case_sensitive: true,
                ..Comparison::default()
            }
        ));
        assert!(!agree(
            "1\n",
            "1",
            Comparison {
                space_sensitive: true,
                ..Comparison::default()
            }
        ));
    }

    #[test]
    fn either_tolerance_suffices_and_infinity_is_text() {
        let loose = || Comparison {
            tolerance: Some(0.01),
            ..Comparison::default()
        };
        assert!(agree("1000 0", "1.005e3 0.009", loose()));
        assert!(!agree("1", "1.02", loose()));
        assert!(!agree("inf", "1e999", loose()) && !agree("1", "nan", loose()));
        assert!(!agree("1", "1.0", Comparison::default()));
    }
}
