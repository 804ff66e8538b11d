//! Comparing the values that functions return, as the harnesses of all languages write them.

use std::sync::LazyLock;

use regex::Regex;

use super::tokens::within_tolerance;
use crate::suite::spec::Comparison;

/// Where a suite states none. A `float` has seven digits.
const RELATIVE_TOLERANCE: f64 = 1e-6;
const ABSOLUTE_TOLERANCE: f64 = 1e-9;
const DEEPEST: usize = 64;
const OBJECT: &str = "‹";
const TABLES: [&str; 2] = ["Series", "DataFrame"];

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[-+]?[\w.]+(?:[-+]\d+)?|<[^>]*>|\S"#)
        .expect("the pattern is valid")
});

static NUMBER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"-?\d+(?:\.\d+)?").expect("the pattern is valid"));

/// How one value stands to another, the best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ValueMatch {
    Same,
    /// The same items, as a list in one and a tuple in the other.
    SameItems,
    /// Objects or tables with the same values in other words, under other names or in another order.
    OtherForm,
    Different,
}

/// A value with its structure.
#[derive(Clone, Debug)]
pub enum Returned<'a> {
    Single(&'a str),
    /// With its opening bracket. A map's entry has a colon for that. An object has `‹`, and its type comes first.
    Many(&'a str, Vec<Returned<'a>>),
}

impl<'a> Returned<'a> {
    pub fn read(text: &'a str) -> Self {
        let mut items = items(&mut TOKEN.find_iter(text).map(|token| token.as_str()), 0);
        if items.len() == 1 {
            items.remove(0)
        } else {
            Self::Many("", items)
        }
    }

    pub fn is_nothing(&self) -> bool {
        matches!(self, Self::Single("nothing" | "None"))
    }

    /// Whether it holds something whose contents no harness shows.
    pub fn has_object(&self) -> bool {
        match self {
            Self::Single(text) => text.starts_with('<'),
            Self::Many(_, items) => items.iter().any(Self::has_object),
        }
    }

    /// The numbers and texts in it, without their quotes.
    pub fn leaves(&self) -> Vec<&'a str> {
        match self {
            Self::Single(text) => vec![text.trim_matches(['"', '\''])],
            Self::Many(OBJECT, items) => items.iter().skip(1).flat_map(Self::leaves).collect(),
            Self::Many(_, items) => items.iter().flat_map(Self::leaves).collect(),
        }
    }

    /// `self` is the expected one.
    pub fn agreement(&self, actual: &Self, how: &Comparison) -> ValueMatch {
        match (self, actual) {
            (Self::Single(wanted), Self::Single(given)) if is_same(wanted, given, how) => {
                ValueMatch::Same
            }
            (Self::Many(OBJECT, _), _) | (_, Self::Many(OBJECT, _)) => self.of_objects(actual, how),
            (Self::Many("{", wanted), Self::Many("{", given)) => in_any_order(wanted, given, how),
            (Self::Many(ours, wanted), Self::Many(theirs, given))
                if wanted.len() == given.len() && *ours != "{" && *theirs != "{" =>
            {
                let of_brackets = if ours == theirs {
                    ValueMatch::Same
                } else {
                    ValueMatch::SameItems
                };
                wanted
                    .iter()
                    .zip(given)
                    .map(|(item, other)| item.agreement(other, how))
                    .fold(of_brackets, ValueMatch::max)
            }
            _ => ValueMatch::Different,
        }
    }

    /// The columns, if it has any, and the rows of a pandas table. A map has rows too.
    fn table(&self) -> Option<(&[Self], &[Self])> {
        match self {
            Self::Many("{", rows) => Some((&[], rows)),
            Self::Many(OBJECT, parts) => match &parts[..] {
                [Self::Single(name), columns @ .., Self::Many("[", rows)]
                    if TABLES.contains(name) =>
                {
                    Some((columns, rows))
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// A row's label and its cells.
    fn entry(&self) -> Option<(&Self, &Self)> {
        match self {
            Self::Many(":", pair) => Some((pair.first()?, pair.last()?)),
            _ => None,
        }
    }

    /// One of the two is an object.
    fn of_objects(&self, actual: &Self, how: &Comparison) -> ValueMatch {
        let agree = |a: &[Self], b: &[Self]| {
            let same = |(a, b): (&Self, &Self)| a.agreement(b, how) == ValueMatch::Same;
            a.len() == b.len() && a.iter().zip(b).all(same)
        };
        let cells = |rows: &[Self]| {
            Vec::from_iter(rows.iter().filter_map(|row| Some(row.entry()?.1.clone())))
        };
        let is_numbered = |rows: &[Self]| {
            let is_number =
                |it: &Self| matches!(it, Self::Single(text) if text.parse::<i64>().is_ok());
            rows.iter()
                .all(|row| row.entry().is_some_and(|(label, _)| is_number(label)))
        };
        let is_other_form = match (self, actual, self.table(), actual.table()) {
            // Nothing is known of the one that is due.
            (Self::Single(due), ..) if due.starts_with('<') => return ValueMatch::Same,
            (_, Self::Single(given), ..) => given.starts_with('<'),
            (Self::Many(OBJECT, wanted), Self::Many(OBJECT, given), ..)
                if wanted
                    .get(1..)
                    .zip(given.get(1..))
                    .is_some_and(|(a, b)| agree(a, b)) =>
            {
                return ValueMatch::Same;
            }
            (Self::Many("[" | "(", wanted), _, _, Some(([], rows)))
                if agree(wanted, &cells(rows)) =>
            {
                return ValueMatch::Same;
            }
            (_, Self::Many("[" | "(", given), Some(([], rows)), _) => agree(&cells(rows), given),
            (.., Some((_, wanted)), Some((_, given))) => {
                in_any_order(wanted, given, how) == ValueMatch::Same
                    || ((is_numbered(wanted) || is_numbered(given))
                        && agree(&cells(wanted), &cells(given)))
            }
            (Self::Many(OBJECT, _), Self::Many(OBJECT, _), None, None) => {
                let [wanted, given] = [self, actual].map(Self::facts);
                let holds = |all: &[Self], some: &[Self]| {
                    some.iter().all(|it| {
                        all.iter()
                            .any(|other| it.agreement(other, how) == ValueMatch::Same)
                    })
                };
                let are_worded_alike = self.wording() == actual.wording();
                !are_worded_alike
                    && (holds(&given, &wanted) || (holds(&wanted, &given) && !given.is_empty()))
            }
            _ => false,
        };
        if is_other_form {
            ValueMatch::OtherForm
        } else {
            ValueMatch::Different
        }
    }

    /// The numbers that an object prints or holds.
    fn facts(&self) -> Vec<Self> {
        let numbers = self
            .leaves()
            .into_iter()
            .flat_map(|leaf| NUMBER.find_iter(leaf));
        numbers
            .map(|number| Self::Single(number.as_str()))
            .collect()
    }

    /// An object's text without its numbers, or the names of its fields.
    fn wording(&self) -> String {
        match self {
            Self::Single(text) => NUMBER.replace_all(text, "").into(),
            Self::Many(OBJECT, parts) => parts.iter().skip(1).map(Self::wording).collect(),
            Self::Many(":", pair) => pair.iter().take(1).map(Self::wording).collect(),
            Self::Many(_, items) => items.iter().map(Self::wording).collect(),
        }
    }

    /// Only its first items, if it has items.
    pub fn cut_to(mut self, length: usize) -> Self {
        if let Self::Many(_, items) = &mut self {
            items.truncate(length);
        }
        self
    }
}

fn in_any_order(wanted: &[Returned], given: &[Returned], how: &Comparison) -> ValueMatch {
    if wanted.len() != given.len() {
        return ValueMatch::Different;
    }
    let in_place = |(index, item): (usize, &Returned)| match item.agreement(&given[index], how) {
        ValueMatch::Different => (given.iter())
            .map(|other| item.agreement(other, how))
            .min()
            .unwrap_or(ValueMatch::Same),
        found => found,
    };
    let mut all = wanted.iter().enumerate().map(in_place);
    all.try_fold(ValueMatch::Same, |worst, one| {
        (one != ValueMatch::Different).then(|| worst.max(one))
    })
    .unwrap_or(ValueMatch::Different)
}

fn items<'a>(tokens: &mut dyn Iterator<Item = &'a str>, depth: usize) -> Vec<Returned<'a>> {
    let (mut found, mut key) = (Vec::new(), None);
    while let Some(token) = tokens.next() {
        let item = match token {
            "]" | ")" | "}" | "›" if depth > 0 => break,
            "," => continue,
            ":" => {
                key = found.pop();
                continue;
            }
            "[" | "(" | "{" | OBJECT if depth < DEEPEST => {
                Returned::Many(token, items(tokens, depth + 1))
            }
            _ => Returned::Single(token),
        };
        found.push(match key.take() {
            Some(key) => Returned::Many(":", vec![key, item]),
            None => item,
        });
    }
    found
}

/// As C and Python have it, a truth value or a letter is a number too.
fn as_number(token: &str) -> Option<String> {
    match token.chars().collect::<Vec<_>>()[..] {
        ['\'', letter, '\''] => Some(u32::from(letter).to_string()),
        _ if token.eq_ignore_ascii_case("true") => Some("1".into()),
        _ if token.eq_ignore_ascii_case("false") => Some("0".into()),
        _ => token.parse::<f64>().is_ok().then(|| token.into()),
    }
}

fn is_same(wanted: &str, given: &str, how: &Comparison) -> bool {
    let (Some(wanted), Some(given)) = (as_number(wanted), as_number(given)) else {
        return wanted == given;
    };
    let is_whole = |number: &str| {
        number
            .trim_start_matches('-')
            .bytes()
            .all(|byte| byte.is_ascii_digit())
    };
    if let Some(is_within) = within_tolerance(&wanted, &given, how) {
        return is_within;
    } else if is_whole(&wanted) && is_whole(&given) {
        return wanted == given;
    }
    let [left, right] = [&wanted, &given].map(|number| number.parse().unwrap_or(f64::NAN));
    // A count is exact, even where it was worked out with fractions.
    let margin = if is_whole(&wanted) {
        ABSOLUTE_TOLERANCE
    } else {
        ABSOLUTE_TOLERANCE.max(RELATIVE_TOLERANCE * left.abs())
    };
    left == right
        || (left.is_finite() && (left - right).abs() <= margin)
        || (left.is_nan() && right.is_nan())
}

#[cfg(test)]
mod tests {
    use super::ValueMatch::{Different, OtherForm, Same, SameItems};
    use super::*;

    #[test]
    fn values_are_compared_as_values() {
        for (wanted, given, agreement) in [
            ("2", "2.0", Same),
            ("0.30000000000000004", "0.3", Same),
            ("3.3333333333", "3.333333", Same),
            ("1e-20", "0.0", Same),
            ("1000000007", "1000000008", Different),
            ("1000000007", "1000000008.0", Different),
            ("inf", "5.0", Different),
            ("true", "1", Same),
            ("'a'", "97", Same),
            ("\"2\"", "2", Different),
            ("\"a, b\"", "\"a,b\"", Different),
            ("(1, 8)", "[1, 8]", SameItems),
            ("[1, 8]", "[8, 1]", Different),
            (r#"‹Ratio "5/6"›"#, r#"‹Fraction "5/6"›"#, Same),
            (r#"‹Ratio "5/6"›"#, r#"‹Ratio "6/5"›"#, Different),
            (r#"‹Ratio "5/6"›"#, r#"‹Ratio "5 over 6"›"#, OtherForm),
            (r#"‹Ratio "5/6"›"#, r#"‹Ratio "2 over 5"›"#, Different),
            (r#"‹Ratio "5/6"›"#, r#"‹Ratio {"a": 5, "b": 6}›"#, OtherForm),
            (r#"‹Ratio "5/6"›"#, "None", Different),
            (
                r#"‹P {"x": 1, "y": 2}›"#,
                r#"‹P {"x": 2, "y": 1}›"#,
                Different,
            ),
            (r#"‹P {"name": "Al"}›"#, r#"‹P {"name": "Bo"}›"#, Different),
            ("<Ratio>", r#"‹Ratio "2/5"›"#, Same),
            ("[4, 5]", "‹Series [0: 4, 1: 5]›", Same),
            ("‹Series [0: 4, 1: 5]›", "[4, 5]", OtherForm),
            ("‹Series [3: 4, 7: 5]›", "‹Series [0: 4, 1: 5]›", OtherForm),
            (
                r#"‹Series ["a": 4, "b": 5]›"#,
                r#"{"b": 5, "a": 4}"#,
                OtherForm,
            ),
            (
                r#"‹Series ["a": 4, "b": 5]›"#,
                r#"‹Series ["b": 4, "a": 5]›"#,
                Different,
            ),
            (
                r#"‹DataFrame ["n"] [0: (0.3)]›"#,
                r#"‹DataFrame ["n"] [0: (0.30000001)]›"#,
                Same,
            ),
            (
                r#"‹DataFrame ["n"] [0: (3)]›"#,
                r#"‹DataFrame ["m"] [0: (3)]›"#,
                OtherForm,
            ),
            (
                r#"‹DataFrame ["n"] [0: (3)]›"#,
                r#"‹DataFrame ["n"] [0: (4)]›"#,
                Different,
            ),
            ("[[1], []]", "[[], [1]]", Different),
            ("{(1, 2), (3, 4)}", "{(3, 4), (1, 2)}", Same),
            ("{\"a\": 1, \"b\": 2}", "{\"a\": 2, \"b\": 1}", Different),
        ] {
            let found =
                Returned::read(wanted).agreement(&Returned::read(given), &Comparison::default());
            assert_eq!(found, agreement, "{wanted} and {given}");
        }
    }
}
