//! Numbers that differ, and may mean the same: as a yes, or as the result of a comparison.

use std::sync::LazyLock;

use regex::Regex;

use super::transcript::{self, CallOutcome};

static CALLED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(\w+)\s*\(").expect("the pattern is valid"));
static ASKS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:is|has|can|contains|are)(?:_|[A-Z]|$)").expect("the pattern is valid")
});

/// What may be all that counts of a function's result.
#[derive(Clone, Copy)]
pub enum Meaning {
    Truth,
    Sign,
}

fn number(value: &str) -> Option<i64> {
    match value {
        "true" | "True" => Some(1),
        "false" | "False" => Some(0),
        _ => value.parse().ok(),
    }
}

fn function_of(line: &str) -> &str {
    let found = CALLED.captures(line).and_then(|found| found.get(1));
    found.map_or("", |name| name.as_str())
}

impl Meaning {
    /// Those in which two results agree.
    pub fn shared_by(wanted: &str, given: &str) -> impl Iterator<Item = Self> {
        let both = number(wanted).zip(number(given));
        let truth = both.filter(|(a, b)| (*a == 0) == (*b == 0));
        let sign = both.filter(|(a, b)| a.signum() == b.signum());
        truth
            .map(|_| Self::Truth)
            .into_iter()
            .chain(sign.map(|_| Self::Sign))
    }

    /// By the function's name, or by all that the reference's returns in these scripts and outputs.
    pub fn is_suggested<'a>(
        self,
        line: &str,
        wanted: &str,
        transcripts: impl Iterator<Item = (&'a str, String)>,
    ) -> bool {
        let name = function_of(line);
        let (is_named_so, range) = match self {
            Self::Truth => (
                ASKS.is_match(name) || wanted.starts_with(char::is_alphabetic),
                0..=1,
            ),
            Self::Sign => (name.ends_with("cmp") || name.starts_with("compare"), -1..=1),
        };
        let is_in_range = |value: &Option<i64>| value.is_some_and(|it| range.contains(&it));
        if is_named_so || !is_in_range(&number(wanted)) {
            return is_named_so;
        }
        let mut results = Vec::new();
        for (script, output) in transcripts {
            for call in transcript::read(script, &output) {
                if let (CallOutcome::Returns(value), true) =
                    (call.outcome, function_of(call.line) == name)
                {
                    results.push(number(value));
                }
            }
        }
        results.iter().all(is_in_range) && range.into_iter().all(|it| results.contains(&Some(it)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_reference_says_what_counts() {
        for (line, results, given, is_same) in [
            ("is_letter('q')", "1024", "1", true),
            ("odd(-3)", "1 0", "-1", true),
            ("odd(3)", "1 0", "0", false),
            ("digits(7)", "1 3 0", "2", false),
            ("digits(7)", "1", "2", false),
            ("order(a, b)", "-1 0 1", "-7", true),
            ("order(a, b)", "-1 0 1", "7", false),
            ("a.compareTo(b)", "12", "1", true),
            ("issue(4)", "5", "6", false),
        ] {
            let wanted = results.split(' ').next().unwrap();
            let runs = (results.split(' ')).map(|it| (line, format!("» {line}\n⇒ returns {it}\n")));
            let mut meanings = Meaning::shared_by(wanted, given);
            assert_eq!(
                meanings.any(|it| it.is_suggested(line, wanted, runs.clone())),
                is_same,
                "{line} {given}"
            );
        }
    }
}
