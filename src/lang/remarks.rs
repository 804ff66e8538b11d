//! The lines that compilers and interpreters point at.

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::base::files::base_name;
use crate::base::text::shorten;
use crate::recording::{Place, Recording};

const MOST_REMARKS: usize = 2000;

/// One error or warning of a compiler.
#[derive(Clone, Serialize, Deserialize)]
pub struct Remark {
    pub place: Place,
    pub is_error: bool,
    pub text: String,
}

/// Those in the form `file:line: error: text`, which gcc, javac and most others use.
pub fn of(compiled: &Recording) -> Vec<Remark> {
    static REMARK: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m)^([^:\n]+):(\d+)(?::\d+)?: (?:fatal )?(error|warning|\w+Warning): (.*)")
            .expect("the pattern is valid")
    });
    let said = [compiled.console(), compiled.stderr.clone()].concat();
    let said = String::from_utf8_lossy(&said);
    let remark = |found: regex::Captures| {
        // javac names the symbol that it cannot find some lines further on.
        let symbol = said[found.get_match().end()..]
            .lines()
            .take(4)
            .find_map(|line| line.trim().strip_prefix("symbol:"));
        let symbol = match symbol {
            Some(symbol) if &found[4] == "cannot find symbol" => format!(": {}", symbol.trim()),
            _ => String::new(),
        };
        Some(Remark {
            place: place(&found)?,
            is_error: &found[3] == "error",
            text: shorten(&format!("{}{symbol}", &found[4]), 200),
        })
    };
    REMARK
        .captures_iter(&said)
        .filter_map(remark)
        .take(MOST_REMARKS)
        .collect()
}

/// The findings of ruff, clang-tidy or Checkstyle. Each text ends in its check's name, in brackets.
pub fn of_linter(said: &str) -> Vec<Remark> {
    static FINDING: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m)^(?:\[WARN\] )?([^:\n]+):(\d+)(?::\d+)?: (?:([A-Z]+\d+) (?:\[\*\] )?(.*)|(?:warning: )?(.*) \[([\w.,-]+)\])$")
            .expect("the pattern is valid")
    });
    let remark = |found: regex::Captures| {
        let (check, text) = found
            .get(3)
            .zip(found.get(4))
            .or(found.get(6).zip(found.get(5)))?;
        (!text.as_str().starts_with("error: ")).then_some(Remark {
            place: place(&found)?,
            is_error: false,
            text: format!("{} [{}]", shorten(text.as_str(), 200), check.as_str()),
        })
    };
    FINDING
        .captures_iter(said)
        .filter_map(remark)
        .take(MOST_REMARKS)
        .collect()
}

pub fn undefined_names(said: &str) -> Vec<&str> {
    static UNDEFINED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"undefined reference to [`'‘](?:\w+::)*(\w+)").expect("the pattern is valid")
    });
    UNDEFINED
        .captures_iter(said)
        .filter_map(|found| Some(found.get(1)?.as_str()))
        .collect()
}

/// The signs of the C++ operators that the linker missed, each after the key of the case that uses it.
pub fn undefined_operators(said: &str) -> Vec<(&str, &str)> {
    static MENTION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?:[Ii]n function [`'‘]|:function )(\w+)|undefined reference to [`'‘].*?\boperator(\(\)|[[:punct:]&&[^(_]]+)")
            .expect("the pattern is valid")
    });
    let (mut case, mut operators) = (None, Vec::new());
    for found in MENTION.captures_iter(said) {
        match found.get(1) {
            Some(function) => case = function.as_str().strip_prefix("retake_case_"),
            None => operators.extend(case.zip(found.get(2).map(|sign| sign.as_str()))),
        }
    }
    operators
}

/// `pattern` captures a file and a line.
pub fn places(pattern: &Regex, said: &str) -> Vec<Place> {
    pattern
        .captures_iter(said)
        .filter_map(|found| place(&found))
        .collect()
}

fn place(found: &regex::Captures) -> Option<Place> {
    Some(Place {
        file: base_name(&found[1]).into(),
        line: found[2].parse().ok()?,
    })
}
