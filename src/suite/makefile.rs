//! Reading a teacher's Makefile.

use std::sync::LazyLock;

use regex::Regex;

use crate::base::files::extension;

/// What the first rule makes, following one that only names another.
pub fn program_of(text: &str) -> Option<String> {
    static VARIABLE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m)^(\w+)[ \t]*[:?]?=[ \t]*([^#\n]*)").expect("the pattern is valid")
    });
    static RULE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m)^([^\s:=#.%][^\s:=]*)[ \t]*:([^=\n].*)?((?:\n\t.*)*)")
            .expect("the pattern is valid")
    });
    static OUTPUT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\s-o\s*(\S+)").expect("the pattern is valid"));
    let mut expanded = text.to_string();
    for found in VARIABLE
        .captures_iter(text)
        .collect::<Vec<_>>()
        .iter()
        .rev()
    {
        for written in [format!("$({})", &found[1]), format!("${{{}}}", &found[1])] {
            expanded = expanded.replace(&written, found[2].trim());
        }
    }
    let rules: Vec<_> = RULE.captures_iter(&expanded).collect();
    let mut rule = rules.first()?;
    let needed = rule
        .get(2)
        .and_then(|needed| needed.as_str().split_whitespace().next());
    if !OUTPUT.is_match(&rule[3])
        && let Some(needed) = needed
            .filter(|name| extension(name).is_empty() || rule[3].is_empty() && rule[1] == *"all")
    {
        let Some(next) = rules.iter().find(|other| other[1] == *needed) else {
            return Some(needed.into());
        };
        rule = next;
    }
    let output = OUTPUT.captures(&rule[3]).map(|found| found[1].to_string());
    Some(
        output
            .filter(|name| !name.contains('$'))
            .unwrap_or_else(|| rule[1].into()),
    )
}
