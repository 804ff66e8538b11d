//! All the runs of one program, as lines of tokens.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::literals::Literals;
use super::number::{Notation, canonical};
use super::token::{self, Kind, Origin, Token};
use crate::compare::screen::Screen;

/// One line of output that is not blank.
pub struct Line<'a> {
    pub text: &'a str,
    pub tokens: Vec<Token<'a>>,
    pub step: usize,
    /// The last line before typing, if it asks for something.
    pub is_prompt: bool,
    /// It was shown before anything was typed.
    pub is_opening: bool,
    /// It was shown again after the screen was cleared.
    pub is_redrawn: bool,
}

/// One run of the program.
pub struct Run<'a> {
    pub lines: Vec<Line<'a>>,
    pub steps: usize,
    pub script: &'a str,
    /// The numbers and words of each line of its input, as `comparable` gives them.
    pub input: Vec<Vec<String>>,
}

/// A program's runs. The student's are of the same cases as the reference's first ones.
pub struct Book<'a> {
    pub runs: Vec<Run<'a>>,
    pub notation: Notation,
}

/// What one run showed, and what it was given.
#[derive(Clone, Copy)]
pub struct Shown<'a> {
    pub screens: &'a [Screen],
    pub script: &'a str,
}

/// In how many runs something shows, and whether equally often in each.
#[derive(Default)]
pub struct Tally(BTreeMap<usize, usize>);

impl Tally {
    pub fn add(&mut self, run: usize) {
        *self.0.entry(run).or_default() += 1;
    }

    pub fn runs(&self) -> usize {
        self.0.len()
    }

    pub fn total(&self) -> usize {
        self.0.values().sum()
    }

    pub fn in_run(&self, run: usize) -> usize {
        self.0.get(&run).copied().unwrap_or(0)
    }

    pub fn is_constant(&self, runs: usize) -> bool {
        self.runs() == runs && self.0.values().min() == self.0.values().max()
    }
}

/// A token in the form in which an echo of it is recognised.
pub fn comparable(token: &Token, notation: Notation) -> String {
    match token.kind {
        Kind::Number => canonical(&notation.plain(token.text)),
        _ => token.text.into(),
    }
}

impl Line<'_> {
    pub fn has_prose(&self) -> bool {
        self.tokens.iter().any(Token::is_prose)
    }

    pub fn is_all_symbols(&self) -> bool {
        self.tokens
            .iter()
            .all(|token| token.kind == Kind::Symbol && !token.is_value)
    }

    /// Whether white space or an end of the line is on both sides of a token.
    pub fn stands_alone(&self, token: &Token) -> bool {
        let is_clear = |letter: Option<char>| letter.is_none_or(char::is_whitespace);
        is_clear(self.text[..token.start].chars().next_back())
            && is_clear(self.text[token.end()..].chars().next())
    }
}

impl<'a> Run<'a> {
    fn new(shown: Shown<'a>, literals: Option<&Literals>, notation: Notation) -> Self {
        let mut lines: Vec<Line> = Vec::new();
        for (step, screen) in shown.screens.iter().enumerate() {
            let (first, mut seen) = (lines.len(), HashSet::new());
            for text in screen
                .text
                .lines()
                .map(str::trim_end)
                .filter(|text| !text.is_empty())
            {
                let pieces = literals.map(|literals| literals.find_in(text));
                lines.push(Line {
                    text,
                    tokens: token::split(text, notation, pieces.as_deref()),
                    step,
                    is_prompt: false,
                    is_opening: step == 0 && screen.typed.is_some(),
                    is_redrawn: screen.was_cleared && !seen.insert(text),
                });
            }
            if screen.typed.is_some()
                && let Some(last) = lines[first..].last_mut()
            {
                last.is_prompt = last.text.ends_with([':', '?', '>'])
                    || !screen.text.trim_end_matches(' ').ends_with('\n');
            }
        }
        let typed = |line| {
            let tokens = token::split(line, Notation::Plain, None).into_iter();
            tokens
                .filter(|token| token.kind != Kind::Symbol)
                .map(|token| comparable(&token, Notation::Plain))
                .collect()
        };
        Self {
            lines,
            steps: shown.screens.len(),
            script: shown.script,
            input: shown.script.lines().map(typed).collect(),
        }
    }

    pub fn tokens(&self) -> impl Iterator<Item = &Token<'a>> {
        self.lines.iter().flat_map(|line| &line.tokens)
    }

    pub fn tokens_mut(&mut self) -> impl Iterator<Item = &mut Token<'a>> {
        self.lines.iter_mut().flat_map(|line| &mut line.tokens)
    }

    pub fn typed_words(&self) -> HashSet<String> {
        self.input.iter().flatten().cloned().collect()
    }
}

impl<'a> Book<'a> {
    pub fn new(
        runs: impl IntoIterator<Item = Shown<'a>>,
        literals: Option<&Literals>,
        notation: Notation,
    ) -> Self {
        let runs = runs
            .into_iter()
            .map(|shown| Run::new(shown, literals, notation))
            .collect();
        let mut book = Self { runs, notation };
        book.mark_fixed_text();
        book
    }

    pub fn lines(&self) -> impl Iterator<Item = &Line<'a>> {
        self.runs.iter().flat_map(|run| &run.lines)
    }

    /// Whether its notation explains every comma and point between digits.
    pub fn fits_its_notation(&self) -> bool {
        let is_cut_short = |line: &Line, token: &Token| {
            token.kind == Kind::Number
                && matches!(
                    line.text.as_bytes()[token.end()..],
                    [b'.' | b',', b'0'..=b'9', ..]
                )
        };
        self.notation == Notation::Plain
            || !self
                .lines()
                .any(|line| line.tokens.iter().any(|token| is_cut_short(line, token)))
    }

    /// How often each run shows each of the things that `keys` finds in a line.
    pub fn tally<K: Ord, I: IntoIterator<Item = K>>(
        &self,
        keys: impl Fn(&Line<'a>) -> I,
    ) -> BTreeMap<K, Tally> {
        let mut tallies: BTreeMap<K, Tally> = BTreeMap::new();
        for (index, run) in self.runs.iter().enumerate() {
            for key in run.lines.iter().flat_map(&keys) {
                tallies.entry(key).or_default().add(index);
            }
        }
        tallies
    }

    /// Prose that every run prints is decoration, with any digits in it. Without the source, only
    /// the lines that open every run are known to be such.
    fn mark_fixed_text(&mut self) {
        let stretch = |line: &Line<'a>, token: &Token<'a>| match token.origin {
            Origin::Unknown => line.text,
            _ => token.piece,
        };
        let shown = self.tally(|line| {
            let mut stretches: Vec<_> = line
                .tokens
                .iter()
                .map(|token| stretch(line, token))
                .collect();
            stretches.dedup_by(|a, b| std::ptr::eq(*a, *b));
            stretches
        });
        let asking: BTreeSet<_> = self
            .lines()
            .filter(|line| line.is_opening || line.is_prompt)
            .flat_map(|line| line.tokens.iter().map(move |token| (line, token)))
            .map(|(line, token)| stretch(line, token))
            .map(|text| (text.as_ptr(), text.len()))
            .collect();
        let is_asking = |text: &str| asking.contains(&(text.as_ptr(), text.len()));
        let without_digits = |text: &str| text.replace(|letter: char| letter.is_ascii_digit(), "");
        let mut variants: BTreeMap<String, usize> = BTreeMap::new();
        for text in shown.keys() {
            *variants.entry(without_digits(text)).or_default() += 1;
        }
        let has_source = self
            .lines()
            .flat_map(|line| &line.tokens)
            .all(|token| token.origin != Origin::Unknown);
        let mut fixed = HashSet::new();
        for (&text, tally) in &shown {
            let is_evident = is_asking(text) || (has_source && self.runs.len() > 1);
            // "Fare: 5" beside "Fare: 9" states a value, however it got there.
            if tally.runs() == self.runs.len()
                && is_evident
                && text.contains(char::is_alphabetic)
                && variants[&without_digits(text)] == 1
            {
                fixed.insert(text);
            }
        }
        for line in self.runs.iter_mut().flat_map(|run| &mut run.lines) {
            let mut known = ("", false);
            for at in 0..line.tokens.len() {
                let text = stretch(line, &line.tokens[at]);
                if !std::ptr::eq(text, known.0) {
                    known = (text, fixed.contains(text));
                }
                line.tokens[at].is_fixed = known.1;
            }
        }
    }
}
