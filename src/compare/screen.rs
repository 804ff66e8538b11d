//! A recording as the texts that are compared.

use std::borrow::Cow;
use std::cmp::Reverse;

use regex::{Captures, Regex};

use crate::recording::Step;
use crate::suite::spec::{Comparison, Mode};
use crate::text::{CodePage, decode_output, screen};

const MASKED: &str = "…";
const CLEARING: [&str; 4] = ["\x1b[2J", "\x1b[H", "\x1b[J", "\x1b[1;1H"];

/// What was shown before a line was typed, as text.
#[derive(Clone, Default)]
pub struct Screen {
    pub text: String,
    pub typed: Option<String>,
    pub was_cleared: bool,
}

/// Finds the texts that the teacher says mean the same, each with the first of its list.
struct Synonyms<'a> {
    pattern: Regex,
    firsts: Vec<&'a str>,
}

impl<'a> Synonyms<'a> {
    fn of(how: &'a Comparison) -> Option<Self> {
        let mut texts: Vec<_> = how
            .same
            .iter()
            .flat_map(|list| list.iter().map(|text| (text.trim(), list[0].trim())))
            .collect();
        texts.sort_by_key(|(text, _)| Reverse(text.len()));
        let alternative = |(text, _): &(&str, &str)| {
            let edge = |is_word: bool| if is_word { r"(?-u:\b)" } else { "" };
            let is_letter = |letter: char| letter.is_ascii_alphanumeric();
            let words: Vec<_> = text.split_whitespace().map(regex::escape).collect();
            format!(
                "({}{}{})",
                edge(text.starts_with(is_letter)),
                words.join("[ \t]+"),
                edge(text.ends_with(is_letter))
            )
        };
        texts.first()?;
        let alternatives: Vec<_> = texts.iter().map(alternative).collect();
        let flags = if how.mode == Mode::Exact || how.case_sensitive {
            ""
        } else {
            "(?i)"
        };
        Some(Self {
            pattern: Regex::new(&format!("{flags}{}", alternatives.join("|"))).ok()?,
            firsts: texts.into_iter().map(|(_, first)| first).collect(),
        })
    }

    fn unify<'t>(&self, text: &'t str) -> Cow<'t, str> {
        self.pattern.replace_all(text, |found: &Captures| {
            self.firsts[found
                .iter()
                .skip(1)
                .position(|group| group.is_some())
                .unwrap_or(0)]
        })
    }
}

pub fn screens(steps: &[Step], how: &Comparison, code_page: CodePage) -> Vec<Screen> {
    let masks: Vec<_> = how
        .masks
        .iter()
        .filter_map(|mask| Regex::new(mask).ok())
        .collect();
    let synonyms = Synonyms::of(how);
    let mut screens: Vec<Screen> = Vec::new();
    for step in steps {
        let printed = decode_output(&step.output, code_page);
        let mut text = match how.mode {
            Mode::Exact | Mode::Tokens => printed.to_string(),
            _ => screen::render(&printed).into_owned(),
        };
        for mask in &masks {
            text = mask.replace_all(&text, MASKED).into_owned();
        }
        if let Some(synonyms) = &synonyms {
            text = synonyms.unify(&text).into_owned();
        }
        // The end of input shows nothing, so it does not part two screens.
        let mut screen = screens
            .pop_if(|last| last.typed.is_none())
            .unwrap_or_default();
        screen.text += &text;
        screen.typed = step.line().map(String::from);
        screen.was_cleared |= CLEARING.iter().any(|code| printed.contains(code));
        screens.push(screen);
    }
    screens
}

pub fn size_of(screens: &[Screen]) -> usize {
    screens.iter().map(|screen| screen.text.len()).sum()
}
