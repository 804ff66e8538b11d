//! Numbers as people and programming languages write them.

use std::sync::LazyLock;

use regex::Regex;

use crate::compare::tokens::within_tolerance;
use crate::suite::spec::Comparison;

/// These may stand between a number and its sign.
pub const CURRENCIES: [char; 5] = ['$', '€', '£', '¥', '₩'];
/// Doubles that agree this closely differ only by the order of their operations.
const ROUNDING_NOISE: f64 = 1e-12;

/// What a comma between digits means. One program means the same by it throughout.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Notation {
    /// It parts two numbers.
    #[default]
    Plain,
    /// As in 1,234.5.
    Thousands,
    /// As in 1.234,5.
    DecimalComma,
}

/// How a number stands to the expected one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Agreement {
    Equal,
    /// One is the other, rounded to fewer decimals.
    Rounded,
    Different,
}

impl Notation {
    pub const ALL: [Self; 3] = [Self::Plain, Self::Thousands, Self::DecimalComma];

    pub fn matters_in(text: &str) -> bool {
        text.as_bytes()
            .windows(3)
            .any(|three| three[1] == b',' && three[0].is_ascii_digit() && three[2].is_ascii_digit())
    }

    /// The length of the unsigned number that `text` starts with.
    pub fn length_of_number(self, text: &str) -> usize {
        static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
            [
                r"[0-9]+(\.[0-9]+([eE][0-9]{1,3}\b)?)?|\.[0-9]+",
                r"([0-9]{1,3}(,[0-9]{3})+\b|[0-9]+)(\.[0-9]+)?|\.[0-9]+",
                r"([0-9]{1,3}(\.[0-9]{3})+\b|[0-9]+)(,[0-9]+)?",
            ]
            .map(|digits| {
                Regex::new(&format!("(?-u)^({digits})([eE][-+][0-9]+)?"))
                    .expect("the pattern is valid")
            })
        });
        let digits = text.bytes().take_while(u8::is_ascii_digit).count();
        if !text[digits..].starts_with(['.', ',', 'e', 'E']) {
            return digits;
        }
        PATTERNS[self as usize]
            .find(text)
            .map_or(0, |found| found.end())
    }

    /// The number as a program would parse it.
    pub fn plain(self, number: &str) -> String {
        let number = number.replace('−', "-").replace(CURRENCIES, "");
        match self {
            Self::Plain => number,
            Self::Thousands => number.replace(',', ""),
            Self::DecimalComma => number.replace('.', "").replace(',', "."),
        }
    }
}

/// A plain number without the zeros that only formatting adds. It stays text, so no digit is lost.
pub fn canonical(number: &str) -> String {
    if number.contains(['e', 'E']) {
        return number
            .parse::<f64>()
            .map_or_else(|_| number.into(), |value| value.to_string());
    }
    let digits = if number.contains('.') {
        number.trim_end_matches('0').trim_end_matches('.')
    } else {
        number
    };
    match digits.trim_start_matches(['-', '0']) {
        "" => "0".into(),
        digits => format!(
            "{}{}{digits}",
            if number.starts_with('-') { "-" } else { "" },
            if digits.starts_with('.') { "0" } else { "" }
        ),
    }
}

/// As in 007, but not in 0 or 0.5.
pub fn is_padded(number: &str) -> bool {
    matches!(
        number.trim_start_matches('-').as_bytes(),
        [b'0', b'0'..=b'9', ..]
    )
}

pub fn decimals(number: &str) -> usize {
    number
        .split_once('.')
        .map_or(0, |(_, fraction)| fraction.len())
}

pub fn agreement(expected: &str, actual: &str, how: &Comparison) -> Agreement {
    if expected == actual || canonical(expected) == canonical(actual) {
        return Agreement::Equal;
    }
    if let Some(is_within) = within_tolerance(expected, actual, how) {
        return if is_within {
            Agreement::Equal
        } else {
            Agreement::Different
        };
    }
    let (Ok(wanted), Ok(given)) = (expected.parse::<f64>(), actual.parse::<f64>()) else {
        return Agreement::Different;
    };
    let error = (wanted - given).abs();
    let [fewer, more] = {
        let (one, other) = (decimals(expected), decimals(actual));
        [one.min(other), one.max(other)]
    };
    if fewer > 0 && more > 9 && error <= ROUNDING_NOISE * wanted.abs() {
        Agreement::Equal
    } else if 0 < fewer && fewer < more && error <= 0.500_001 * 0.1_f64.powi(fewer as i32) {
        Agreement::Rounded
    } else {
        Agreement::Different
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formatting_is_not_value() {
        let table = [
            ("0.25", ".25", Agreement::Equal),
            ("25.00", ".25", Agreement::Different),
            ("12500000.0", "1.25E7", Agreement::Equal),
            ("0.00", "-0.0", Agreement::Equal),
            ("0.3", "0.30000000000000004", Agreement::Equal),
            ("3.33", "3.333333", Agreement::Rounded),
            ("3.4", "3", Agreement::Different),
            (
                "123456789012345678901",
                "123456789012345678902",
                Agreement::Different,
            ),
        ];
        for (expected, actual, wanted) in table {
            assert_eq!(
                agreement(expected, actual, &Comparison::default()),
                wanted,
                "{actual}"
            );
        }
    }
}
