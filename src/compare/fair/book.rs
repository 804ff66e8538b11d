//! All the runs of one program, as lines of tokens.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::literals::Literals;
use super::token::{self, Origin, Term};
use crate::compare::difference::Difference;
use crate::findings::OutputRule;
use crate::output::{Notation, Screenful, TokenKind, canonical};

/// One line of output that is not blank.
pub struct TokenLine<'a> {
    pub text: &'a str,
    pub tokens: Vec<Term<'a>>,
    pub step: usize,
    /// The last line before typing, if it asks for something.
    pub is_prompt: bool,
    /// It was shown before anything was typed.
    pub is_opening: bool,
    /// It was shown again after the screen was cleared.
    pub is_redrawn: bool,
}

/// One run of the program.
pub struct ParsedRun<'a> {
    pub lines: Vec<TokenLine<'a>>,
    pub steps: usize,
    pub script: &'a str,
    /// The numbers and words of each line of its input, as `comparable` gives them.
    pub input: Vec<Vec<String>>,
}

/// A program's runs. The student's are of the same cases as the reference's first ones.
pub struct Book<'a> {
    pub runs: Vec<ParsedRun<'a>>,
    pub notation: Notation,
}

/// In how many runs something shows, and whether equally often in each.
#[derive(Default)]
pub struct RunCounts(BTreeMap<usize, usize>);

impl RunCounts {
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
pub fn comparable(token: &Term, notation: Notation) -> String {
    match token.kind {
        TokenKind::Number => canonical(&notation.plain(token.text)),
        _ => token.text.into(),
    }
}

impl Difference {
    /// `essence` is what is wrong, free of the wording around it.
    pub(super) fn of(
        rule: OutputRule,
        [expected, actual]: [Option<&TokenLine>; 2],
        essence: &str,
    ) -> Self {
        let step = actual.or(expected).map_or(0, |line| line.step);
        let [expected, actual] = [expected, actual].map(|line| line.map_or("", |line| line.text));
        Self::new(rule, step, expected, actual, essence)
    }
}

impl TokenLine<'_> {
    pub fn has_prose(&self) -> bool {
        self.tokens.iter().any(Term::is_prose)
    }

    pub fn is_all_symbols(&self) -> bool {
        self.tokens.iter().all(Term::is_mark)
    }

    /// Whether white space or an end of the line is on both sides of a token.
    pub fn stands_alone(&self, token: &Term) -> bool {
        let is_clear = |letter: Option<char>| letter.is_none_or(char::is_whitespace);
        is_clear(self.text[..token.start].chars().next_back())
            && is_clear(self.text[token.end()..].chars().next())
    }
}

impl<'a> ParsedRun<'a> {
    pub fn new(
        screens: &'a [Screenful],
        script: &'a str,
        literals: Option<&Literals>,
        notation: Notation,
    ) -> Self {
        let mut lines: Vec<TokenLine> = Vec::new();
        for (step, screen) in screens.iter().enumerate() {
            let (first, mut seen) = (lines.len(), HashSet::new());
            let texts = screen.text.lines().map(str::trim_end);
            for text in texts.filter(|text| !text.is_empty()) {
                let pieces = literals.map(|literals| literals.find_in(text));
                lines.push(TokenLine {
                    text,
                    tokens: token::split(text, notation, pieces.as_deref()),
                    step,
                    is_prompt: false,
                    is_opening: step == 0 && screen.typed.is_some(),
                    is_redrawn: OutputRule::Redrawn.when(screen.was_cleared && !seen.insert(text)),
                });
            }
            if OutputRule::Prompt.when(screen.typed.is_some())
                && let Some(last) = lines[first..].last_mut()
            {
                last.is_prompt = last.text.ends_with([':', '?', '>'])
                    || !screen.text.trim_end_matches(' ').ends_with('\n');
            }
        }
        let typed = |line| {
            let tokens = token::split(line, Notation::Plain, None).into_iter();
            tokens
                .filter(|token| token.kind != TokenKind::Symbol)
                .map(|token| comparable(&token, Notation::Plain))
                .collect()
        };
        Self {
            lines,
            steps: screens.len(),
            script,
            input: script.lines().map(typed).collect(),
        }
    }

    pub fn tokens(&self) -> impl Iterator<Item = &Term<'a>> {
        self.lines.iter().flat_map(|line| &line.tokens)
    }

    pub fn tokens_mut(&mut self) -> impl Iterator<Item = &mut Term<'a>> {
        self.lines.iter_mut().flat_map(|line| &mut line.tokens)
    }

    pub fn typed_words(&self) -> HashSet<String> {
        self.input.iter().flatten().cloned().collect()
    }
}

impl<'a> Book<'a> {
    pub fn new(runs: Vec<ParsedRun<'a>>, notation: Notation) -> Self {
        let mut book = Self { runs, notation };
        book.mark_fixed_text();
        book
    }

    pub fn lines(&self) -> impl Iterator<Item = &TokenLine<'a>> {
        self.runs.iter().flat_map(|run| &run.lines)
    }

    /// Whether its notation explains every comma and point between digits.
    pub fn fits_its_notation(&self) -> bool {
        let cuts_a_number = |line: &TokenLine| {
            let mut numbers = line.tokens.iter().filter(|it| it.kind == TokenKind::Number);
            let rest = |number: &Term| &line.text.as_bytes()[number.end()..];
            numbers.any(|number| matches!(rest(number), [b'.' | b',', b'0'..=b'9', ..]))
        };
        matches!(self.notation, Notation::Plain | Notation::Dotted)
            || !self.lines().any(cuts_a_number)
    }

    /// How often each run shows each of the things that `keys` finds in a line.
    pub fn tally<K: Ord, I: IntoIterator<Item = K>>(
        &self,
        keys: impl Fn(&TokenLine<'a>) -> I,
    ) -> BTreeMap<K, RunCounts> {
        let mut tallies: BTreeMap<K, RunCounts> = BTreeMap::new();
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
        let stretch = |line: &TokenLine<'a>, token: &Term<'a>| match token.origin {
            Origin::Unknown => line.text,
            _ => token.piece,
        };
        let shown = self.tally(|line| {
            let mut stretches = Vec::from_iter(line.tokens.iter().map(|it| stretch(line, it)));
            stretches.dedup_by(|a, b| std::ptr::eq(*a, *b));
            stretches
        });
        let asking: BTreeSet<_> = self
            .lines()
            .filter(|line| line.is_opening || line.is_prompt)
            .flat_map(|line| line.tokens.iter().map(move |token| stretch(line, token)))
            .map(|text| (text.as_ptr(), text.len()))
            .collect();
        let is_asking = |text: &str| asking.contains(&(text.as_ptr(), text.len()));
        let without_digits = |text: &str| text.replace(|letter: char| letter.is_ascii_digit(), "");
        let mut variants: BTreeMap<String, usize> = BTreeMap::new();
        for text in shown.keys() {
            *variants.entry(without_digits(text)).or_default() += 1;
        }
        let has_source =
            (self.runs.iter().flat_map(ParsedRun::tokens)).all(|it| it.origin != Origin::Unknown);
        let mut fixed = HashSet::new();
        for (&text, tally) in &shown {
            let is_evident = is_asking(text) || (has_source && self.runs.len() > 1);

            if tally.runs() == self.runs.len()
                && is_evident
                && text.contains(char::is_alphabetic)
                && !OutputRule::SpeltValue.when(variants[&without_digits(text)] > 1)
                && OutputRule::FixedText.is_on()
            {
                fixed.insert(text);
            }
        }
        for line in self.runs.iter_mut().flat_map(|run| &mut run.lines) {
            let mut known = ("", false);
            let request = line
                .tokens
                .last()
                .filter(|it| line.is_prompt && it.origin == Origin::Spelt);
            let request = request
                .map(|it| it.piece)
                .filter(|it| it.contains(char::is_alphabetic));
            for at in 0..line.tokens.len() {
                let text = stretch(line, &line.tokens[at]);
                if !std::ptr::eq(text, known.0) {
                    known = (text, fixed.contains(text));
                }
                let is_in_request = line.tokens[at].kind == TokenKind::Number
                    && request.is_some_and(|it| std::ptr::eq(it, text));
                line.tokens[at].is_fixed = known.1 || OutputRule::PromptText.when(is_in_request);
            }
        }
    }
}
