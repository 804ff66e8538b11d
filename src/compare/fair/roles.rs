//! Which tokens are values. The rest is text.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::book::{Book, Line};
use super::lexicon;
use super::number::Notation;
use super::token::{self, Kind, Origin, Token};

/// These frame the cells of a board, and are none themselves.
const FRAMES: &str = "|,;:+=()[]{}'\"";

/// Marks the reference's values. `computed` has, for each run that was blessed without its
/// literals, the words that they lack.
pub fn mark_reference(book: &mut Book, computed: &[Option<&BTreeSet<String>>]) {
    let spread = book.tally(|line| {
        line.tokens
            .iter()
            .filter(|token| token.kind == Kind::Word)
            .map(Token::lower)
            .collect::<Vec<_>>()
    });
    let runs = book.runs.len();
    let varies = |token: &Token| {
        spread
            .get(&token.lower())
            .is_none_or(|tally| tally.runs() < runs)
    };
    for (run, computed) in book.runs.iter_mut().zip(computed) {
        let typed = run.typed_words();
        let words = computed.iter().flat_map(|words| words.iter());
        let listed: HashSet<_> = words
            .flat_map(|word| token::split(word, Notation::Plain, None))
            .map(|token| token.text)
            .collect();
        for token in run.tokens_mut() {
            if token.kind == Kind::Word && token.origin == Origin::Unknown && computed.is_some() {
                token.origin = if listed.contains(token.text) {
                    Origin::Computed
                } else {
                    Origin::Spelt
                };
            }
            token.is_value = match (token.kind, token.origin) {
                (Kind::Number, _) => !token.is_fixed,
                (Kind::Symbol, _) | (_, Origin::Spelt) => false,
                _ if typed.contains(token.text) && token.origin == Origin::Computed => true,
                (_, Origin::Computed) => !lexicon::is_truth(&token.lower()),
                (_, Origin::Unknown) => {
                    let is_everyday = lexicon::sense(&token.lower()).is_some()
                        || lexicon::is_denial(&token.lower());
                    (runs == 1 || varies(token)) && (!is_everyday || typed.contains(token.text))
                }
            };
        }
        for line in &mut run.lines {
            mark_words_from_a_table(line, &varies);
            mark_lone_symbols(line, |token| token.origin == Origin::Computed);
        }
    }
    mark_fields(book);
    let cells = cells_of(book);
    mark_cells(book, &cells);
    let bars = bars_of(book);
    mark_bars(book, &bars);
}

/// Marks the student's values: what the program worked out, and what stands for one of the reference's.
pub fn mark_student(book: &mut Book, reference: &Book) {
    let all = || {
        reference
            .lines()
            .flat_map(|line| &line.tokens)
            .filter(|token| token.kind != Kind::Number)
    };
    let data: HashSet<_> = all()
        .filter(|token| token.is_value)
        .map(|token| token.text)
        .collect();
    let text: HashSet<_> = all()
        .filter(|token| !token.is_value)
        .map(Token::lower)
        .collect();
    for (run, wanted) in book.runs.iter_mut().zip(&reference.runs) {
        let typed = run.typed_words();
        let values = wanted
            .tokens()
            .filter(|token| token.is_value && token.kind != Kind::Number);
        let (exact, loose): (HashSet<_>, HashSet<_>) =
            values.map(|token| (token.text, token.lower())).unzip();
        let is_value = |token: &Token| {
            let is_wanted = exact.contains(token.text)
                || (token.text.len() > 1 && loose.contains(&token.lower()));
            let is_only_text = || text.contains(&token.lower()) && !data.contains(token.text);
            match token.origin {
                _ if token.is_fixed => false,
                _ if is_wanted => true,
                Origin::Computed => !is_only_text() && !lexicon::is_truth(&token.lower()),
                Origin::Spelt => data.contains(token.text) && !text.contains(&token.lower()),
                Origin::Unknown => {
                    (data.contains(token.text) || typed.contains(token.text))
                        && !text.contains(&token.lower())
                }
            }
        };
        for line in &mut run.lines {
            for token in &mut line.tokens {
                token.is_value = match token.kind {
                    Kind::Number => !token.is_fixed,
                    Kind::Word => is_value(token),
                    Kind::Symbol => false,
                };
            }
            mark_lone_symbols(line, is_value);
        }
    }
    mark_fields(book);
    mark_cells(book, &cells_of(reference));
    mark_bars(book, &bars_of(reference));
}

fn is_digit_in_text(token: &Token) -> bool {
    token.kind == Kind::Number && !token.is_value
}

fn has_values(line: &Line) -> bool {
    line.tokens.iter().any(|token| token.is_value)
}

pub fn has_digits_beside_values(book: &Book) -> bool {
    book.lines()
        .any(|line| has_values(line) && line.tokens.iter().any(is_digit_in_text))
}

/// Takes the numbers in fixed text for values too, on lines that have others.
pub fn mark_digits_beside_values(book: &mut Book) {
    let lines = book.runs.iter_mut().flat_map(|run| &mut run.lines);
    for token in lines
        .filter(|line| has_values(line))
        .flat_map(|line| &mut line.tokens)
    {
        token.is_value |= is_digit_in_text(token);
    }
}

/// Words that are each a literal of their own and come side by side, as in "one two three".
fn mark_words_from_a_table(line: &mut Line, varies: &impl Fn(&Token) -> bool) {
    let is_entry = |token: &Token| {
        token.kind == Kind::Word
            && token.piece == token.text
            && !lexicon::is_denial(&token.lower())
            && !lexicon::is_filler(&token.lower())
    };
    let words: Vec<_> = (0..line.tokens.len())
        .filter(|&at| line.tokens[at].kind == Kind::Word)
        .collect();
    let is_list = words.windows(2).any(|pair| {
        pair.iter()
            .all(|&at| is_entry(&line.tokens[at]) && varies(&line.tokens[at]))
    });
    for token in &mut line.tokens {
        token.is_value |= is_list && is_entry(token);
    }
}

fn mark_lone_symbols(line: &mut Line, is_value: impl Fn(&Token) -> bool) {
    if line.is_all_symbols() {
        return;
    }
    for at in 0..line.tokens.len() {
        let token = &line.tokens[at];
        if token.kind == Kind::Symbol
            && !token.is_one_of("|")
            && line.stands_alone(token)
            && is_value(token)
        {
            line.tokens[at].is_value = true;
        }
    }
}

/// The words before a token that could be a single computed character, as in "The checksum is #".
fn field_of<'a>(line: &Line<'a>, at: usize) -> Option<&'a str> {
    let (before, token) = (line.tokens[..at].last()?, &line.tokens[at]);
    let first = &line.tokens[at.saturating_sub(3)];
    let is_set_off = before.end() < token.start || before.is_one_of(":='\"");
    let is_last = line.tokens.len() - at <= 2
        && line.tokens[at + 1..]
            .iter()
            .all(|next| next.is_one_of(".'\"!"));
    let has_label = line.tokens[at.saturating_sub(3)..at]
        .iter()
        .all(|token| !token.is_value);
    let context = &line.text[first.start..token.start];
    (is_set_off && is_last && has_label && context.contains(char::is_alphabetic)).then_some(context)
}

/// Where one character follows the same words and is a value in some runs, it is one in all.
fn mark_fields(book: &mut Book) {
    let mut fields: BTreeMap<&str, (BTreeSet<&str>, bool)> = BTreeMap::new();
    for line in book.lines() {
        for at in line.tokens.len().saturating_sub(2)..line.tokens.len() {
            if let Some(field) = field_of(line, at) {
                let token = &line.tokens[at];
                let (seen, has_value) = fields.entry(field).or_default();
                seen.insert(token.text);
                *has_value |=
                    token.is_value || (token.kind == Kind::Symbol && token.origin != Origin::Spelt);
            }
        }
    }
    fields.retain(|_, (seen, has_value)| {
        *has_value && seen.len() > 1 && seen.iter().all(|text| text.chars().count() == 1)
    });
    for line in book.runs.iter_mut().flat_map(|run| &mut run.lines) {
        for at in line.tokens.len().saturating_sub(2)..line.tokens.len() {
            line.tokens[at].is_value |=
                field_of(line, at).is_some_and(|field| fields.contains_key(field));
        }
    }
}

/// The symbols that fill a board beside its values, as the dots of "X . .".
fn cells_of<'a>(book: &Book<'a>) -> BTreeSet<&'a str> {
    let mut cells = BTreeSet::new();
    for line in book
        .lines()
        .filter(|line| !line.has_prose() && !line.is_all_symbols())
    {
        let inner: Vec<_> = line
            .tokens
            .iter()
            .filter(|token| !token.is_one_of("|"))
            .collect();
        for pair in inner.windows(2) {
            let is_ruler = pair[0].is_one_of("-_") && pair[0].end() == pair[1].start;
            if pair[0].kind == Kind::Symbol
                && pair[0].text == pair[1].text
                && !pair[0].is_one_of(FRAMES)
                && !is_ruler
            {
                cells.insert(pair[0].text);
            }
        }
    }
    cells
}

fn mark_cells(book: &mut Book, cells: &BTreeSet<&str>) {
    let lines = book.runs.iter_mut().flat_map(|run| &mut run.lines);
    for line in lines.filter(|line| !line.has_prose() && !line.is_all_symbols()) {
        for token in &mut line.tokens {
            token.is_value |= cells.contains(token.text);
        }
    }
}

/// How many times a line's last symbol stands at its end, if words or numbers come before.
fn bar_of<'a>(line: &Line<'a>) -> Option<(&'a str, usize)> {
    let last = line
        .tokens
        .last()
        .filter(|token| token.kind == Kind::Symbol)?;
    let length = line
        .tokens
        .iter()
        .rev()
        .take_while(|token| token.text == last.text)
        .count();
    let is_drawn = last.piece.len() <= last.text.len() + 1 && !last.is_one_of(FRAMES);
    (is_drawn && line.tokens.iter().any(|token| token.kind != Kind::Symbol))
        .then_some((last.text, length))
}

/// The symbols that end lines in bars of varying length, as in a histogram.
fn bars_of<'a>(book: &Book<'a>) -> BTreeSet<&'a str> {
    let mut lengths: BTreeMap<&str, BTreeSet<usize>> = BTreeMap::new();
    for (symbol, length) in book.lines().filter_map(bar_of) {
        lengths.entry(symbol).or_default().insert(length);
    }
    lengths.retain(|_, lengths| lengths.len() > 1);
    lengths.into_keys().collect()
}

fn mark_bars(book: &mut Book, bars: &BTreeSet<&str>) {
    for line in book.runs.iter_mut().flat_map(|run| &mut run.lines) {
        let length = bar_of(line)
            .filter(|(symbol, _)| bars.contains(symbol))
            .map_or(0, |(_, length)| length);
        for token in line.tokens.iter_mut().rev().take(length) {
            token.is_value = true;
        }
    }
}
