//! What a run of a `.calls` file prints: each call after `»`, and what came of it after `⇒`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

use crate::base::text::shorten;

const LONGEST_VALUE: usize = 120;
const SHOWN_BEFORE: usize = 40;

static RESULT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"⇒ (returns|raises|fails|leaves) (.*)\n").expect("the pattern is valid")
});

/// How a call came out.
#[derive(Clone, Copy, PartialEq)]
pub enum CallOutcome<'a> {
    /// It is a statement, or the run ended in it.
    Silent,
    Returns(&'a str),
    /// The exception's type, and then those that it derives from, each after ` < `.
    Raises(&'a str),
    /// The line does not fit the program, for this reason.
    Fails(&'a str),
}

/// One line of a `.calls` file that was begun.
pub struct BegunCall<'a> {
    pub number: usize,
    pub line: &'a str,
    pub printed: String,
    pub outcome: CallOutcome<'a>,
    /// The new values of what it changed. An argument without a name is `#` and its position.
    pub changed: BTreeMap<&'a str, &'a str>,
}

pub fn read<'a>(script: &'a str, output: &'a str) -> Vec<BegunCall<'a>> {
    let (mut begun, mut rest) = (Vec::new(), 0);
    for (number, line) in (1..).zip(script.lines().map(str::trim)) {
        let marker = format!("» {line}\n");
        if let Some(start) = output[rest..].find(&marker).map(|at| rest + at) {
            rest = start + marker.len();
            begun.push((number, line, start..rest));
        }
    }
    let mut calls = Vec::new();
    for (index, (number, line, marker)) in begun.iter().enumerate() {
        let text = &output[marker.end
            ..begun
                .get(index + 1)
                .map_or(output.len(), |(.., next)| next.start)];
        let mut call = BegunCall {
            number: *number,
            line,
            printed: RESULT.replace_all(text, "").into_owned(),
            outcome: CallOutcome::Silent,
            changed: BTreeMap::new(),
        };
        for (_, [verb, value]) in RESULT.captures_iter(text).map(|found| found.extract()) {
            match verb {
                "returns" => call.outcome = CallOutcome::Returns(value),
                "raises" => call.outcome = CallOutcome::Raises(value),
                "fails" => call.outcome = CallOutcome::Fails(value),
                _ => call.changed.extend(value.split_once(" = ")),
            }
        }
        calls.push(call);
    }
    calls
}

impl CallOutcome<'_> {
    /// Both outcomes. Long values start near where they differ.
    pub fn describe_beside(self, other: Self) -> [String; 2] {
        if let (Self::Returns(one), Self::Returns(another)) = (self, other)
            && let shared = one
                .char_indices()
                .zip(another.chars())
                .take_while(|((_, a), b)| a == b)
            && let shared = Vec::from_iter(shared.map(|((at, _), _)| at))
            && shared.len() > LONGEST_VALUE - SHOWN_BEFORE
        {
            let start = shared[shared.len() - SHOWN_BEFORE];
            return [one, another]
                .map(|value| format!("returns …{}", shorten(&value[start..], LONGEST_VALUE)));
        }
        [self, other].map(Self::describe)
    }

    /// Completes "the call …".
    pub fn describe(self) -> String {
        match self {
            Self::Silent => "comes to its end".into(),
            Self::Returns(value) => format!("returns {}", shorten(value, LONGEST_VALUE)),
            Self::Raises(kinds) => {
                format!("raises {}", kinds.split(" < ").next().unwrap_or_default())
            }
            Self::Fails(reason) => format!("cannot be made: {reason}"),
        }
    }
}
