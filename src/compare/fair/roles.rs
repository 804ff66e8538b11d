//! Which tokens are values. The rest is text.

use crate::findings::OutputRule;
use crate::output::TokenKind;
use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::book::{Book, ParsedRun, TokenLine};
use super::lexicon;
use super::token::{Origin, Term};

/// These frame the cells of a board, and are none themselves.
const FRAMES: &str = "|,;:+=()[]{}'\"";

fn is_truth(token: &Term) -> bool {
    OutputRule::Truth.when(lexicon::is_truth(&token.lower()))
}

pub fn mark_reference(book: &mut Book) {
    let spread = book.tally(|line| {
        let words = line
            .tokens
            .iter()
            .filter(|token| token.kind == TokenKind::Word);
        Vec::from_iter(words.map(Term::lower))
    });
    let runs = book.runs.len();
    let varies = |token: &Term| spread.get(&token.lower()).is_none_or(|it| it.runs() < runs);
    for run in &mut book.runs {
        let typed = run.typed_words();
        for token in run.tokens_mut() {
            token.is_value = match (token.kind, token.origin) {
                (TokenKind::Number, _) => !token.is_fixed,
                (TokenKind::Symbol, _) | (_, Origin::Spelt) => false,
                _ if typed.contains(token.text) && token.origin == Origin::Computed => true,
                (_, Origin::Computed) => !is_truth(token),
                (_, Origin::Unknown) => {
                    let is_everyday = lexicon::sense(&token.lower()).is_some()
                        || lexicon::is_denial(&token.lower());
                    OutputRule::VaryingWord.when(runs == 1 || varies(token))
                        && (!is_everyday || typed.contains(token.text))
                }
            };
        }
        for line in &mut run.lines {
            mark_words_from_a_table(line, &varies);
            mark_lone_symbols(line, |token| token.origin == Origin::Computed);
        }
    }
    mark_blanks(book, &blanks_of(book));
    mark_fields(book);
    mark_cells(book, &cells_of(book));
    mark_bars(book, &bars_of(book));
}

/// Marks the student's values: what the program worked out, and what stands for one of the reference's.
pub fn mark_student(book: &mut Book, reference: &Book) {
    let all = reference.lines().flat_map(|line| &line.tokens);
    let (data, text): (Vec<_>, Vec<_>) = all
        .filter(|token| token.kind != TokenKind::Number)
        .partition(|token| token.is_value);
    let data: HashSet<_> = data.into_iter().map(|token| token.text).collect();
    let text: HashSet<_> = text.into_iter().map(Term::lower).collect();
    fix_opening(book, reference);
    for (run, wanted) in book.runs.iter_mut().zip(&reference.runs) {
        let typed = run.typed_words();
        let values = wanted
            .tokens()
            .filter(|token| token.is_value && token.kind != TokenKind::Number);
        let (exact, loose): (HashSet<_>, HashSet<_>) =
            values.map(|token| (token.text, token.lower())).unzip();
        let is_value = |token: &Term| {
            let is_wanted = exact.contains(token.text)
                || (token.text.len() > 1 && loose.contains(&token.lower()));
            let is_only_text = || text.contains(&token.lower()) && !data.contains(token.text);
            match token.origin {
                _ if token.is_fixed => false,
                _ if OutputRule::WantedWord.when(is_wanted) => true,
                Origin::Computed => !OutputRule::ProseWord.when(is_only_text()) && !is_truth(token),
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
                    TokenKind::Number => !token.is_fixed,
                    TokenKind::Word => is_value(token),
                    TokenKind::Symbol => false,
                };
            }
            for at in 1..line.tokens.len() {
                let is_unit = data.is_empty()
                    && line.tokens[at - 1].kind == TokenKind::Number
                    && line.tokens[at].kind == TokenKind::Word
                    && line.tokens[at].text.len() == 1;
                line.tokens[at].is_value &=
                    !OutputRule::Unit.when(is_unit && !typed.contains(line.tokens[at].text));
            }
            mark_lone_symbols(line, is_value);
        }
        mark_written_out(run, wanted);
    }
    mark_blanks(book, &blanks_of(reference));
    mark_fields(book);
    mark_cells(book, &cells_of(reference));
    mark_bars(book, &bars_of(reference));
}

/// The digits of a logo or of a menu of symbols are no values.
fn fix_opening(book: &mut Book, reference: &Book) {
    let runs = book.runs.len();
    let mut lines = book.tally(|line| line.is_opening.then_some(line.text));
    let has_no_values = !reference
        .lines()
        .any(|line| line.is_opening && has_values(line));
    let is_dialogue = reference.runs.iter().all(|run| run.steps > 1);
    lines.retain(|_, tally| {
        OutputRule::Opening.when(has_no_values && is_dialogue && tally.runs() == runs)
    });
    let all = book.runs.iter_mut().flat_map(|run| &mut run.lines);
    for line in all.filter(|line| lines.contains_key(line.text)) {
        line.tokens
            .iter_mut()
            .for_each(|token| token.is_fixed = true);
    }
}

/// A number that the reference works out at the start, and that the student has only in a like line of text.
fn mark_written_out(run: &mut ParsedRun, wanted: &ParsedRun) {
    let words = |line: &TokenLine| {
        BTreeSet::from_iter(
            line.tokens
                .iter()
                .filter(|it| it.is_prose())
                .map(Term::lower),
        )
    };
    for line in wanted
        .lines
        .iter()
        .take_while(|line| line.is_opening)
        .filter(|line| has_values(line))
    {
        let (theirs, opening) = (
            words(line),
            run.lines.iter_mut().take_while(|it| it.is_opening),
        );
        let likest = opening
            .map(|own| (words(own).intersection(&theirs).count(), own))
            .max_by_key(|(shared, _)| *shared);
        if let Some((1.., own)) = likest
            && !has_values(own)
            && OutputRule::WrittenOut.is_on()
        {
            let is_wanted =
                |text: &str| line.tokens.iter().any(|it| it.is_value && it.text == text);
            own.tokens.iter_mut().for_each(|token| {
                token.is_value = is_digit_in_text(token) && is_wanted(token.text)
            });
        }
    }
}

fn is_digit_in_text(token: &Term) -> bool {
    token.kind == TokenKind::Number && !token.is_value
}

fn has_values(line: &TokenLine) -> bool {
    line.tokens.iter().any(|token| token.is_value)
}

pub fn has_digits_beside_values(book: &Book) -> bool {
    book.lines()
        .any(|line| has_values(line) && line.tokens.iter().any(is_digit_in_text))
}

/// Takes the numbers in fixed text for values too, on lines that have others.
pub fn mark_digits_beside_values(book: &mut Book) {
    let lines = book.runs.iter_mut().flat_map(|run| &mut run.lines);
    let with_values = lines.filter(|line| has_values(line));
    for token in with_values.flat_map(|line| &mut line.tokens) {
        token.is_value |= is_digit_in_text(token);
    }
}

/// Words that are each a literal of their own and come side by side, as in "one two three".
fn mark_words_from_a_table(line: &mut TokenLine, varies: &impl Fn(&Term) -> bool) {
    let is_entry = |token: &Term| {
        token.kind == TokenKind::Word
            && token.piece == token.text
            && !lexicon::is_denial(&token.lower())
            && !lexicon::is_filler(&token.lower())
    };
    let words: Vec<_> = (0..line.tokens.len())
        .filter(|&at| line.tokens[at].kind == TokenKind::Word)
        .collect();
    let is_list = words.windows(2).any(|pair| {
        pair.iter()
            .all(|&at| is_entry(&line.tokens[at]) && varies(&line.tokens[at]))
    });
    for token in &mut line.tokens {
        token.is_value |= OutputRule::WordTable.when(is_list && is_entry(token));
    }
}

fn mark_lone_symbols(line: &mut TokenLine, is_value: impl Fn(&Term) -> bool) {
    if line.is_all_symbols() {
        return;
    }
    for at in 0..line.tokens.len() {
        let token = &line.tokens[at];
        if token.kind == TokenKind::Symbol
            && !token.is_one_of("|")
            && line.stands_alone(token)
            && OutputRule::LoneSymbol.when(is_value(token))
        {
            line.tokens[at].is_value = true;
        }
    }
}

/// The words before a token that could be a single computed character, as in "The checksum is #".
fn field_of<'a>(line: &TokenLine<'a>, at: usize) -> Option<&'a str> {
    let (before, token) = (line.tokens[..at].last()?, &line.tokens[at]);
    let label = &line.tokens[at.saturating_sub(3)..at];
    let is_set_off = before.end() < token.start || before.is_one_of(":='\"");
    let is_last = line.tokens[at + 1..].iter().all(|it| it.is_one_of(".'\"!"));
    let has_label = label.iter().all(|token| !token.is_value);
    let context = &line.text[label[0].start..token.start];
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
                *has_value |= token.is_value
                    || (token.kind == TokenKind::Symbol && token.origin != Origin::Spelt);
            }
        }
    }
    fields.retain(|_, (seen, has_value)| {
        *has_value && seen.len() > 1 && seen.iter().all(|text| text.chars().count() == 1)
    });
    for line in book.runs.iter_mut().flat_map(|run| &mut run.lines) {
        for at in line.tokens.len().saturating_sub(2)..line.tokens.len() {
            line.tokens[at].is_value |= field_of(line, at)
                .is_some_and(|field| OutputRule::Character.when(fields.contains_key(field)));
        }
    }
}

fn is_letter_value(token: &Term) -> bool {
    token.is_value && token.kind == TokenKind::Word && token.text.chars().count() == 1
}

/// The symbols that stand for the hidden letters of a word, as in "_ a _ _".
fn blanks_of<'a>(book: &Book<'a>) -> BTreeSet<&'a str> {
    let in_line = |line: &TokenLine<'a>| {
        let is_blank = |it: &Term| it.kind == TokenKind::Symbol && line.stands_alone(it);
        let threes = line.tokens.windows(3).filter(|three| is_blank(&three[1]));
        let beside_letter = threes.filter(|three| {
            [0, 2]
                .iter()
                .any(|&at| is_letter_value(&three[at]) && three[2 - at].text == three[1].text)
        });
        Vec::from_iter(beside_letter.map(|three| three[1].text))
    };
    book.lines().flat_map(in_line).collect()
}

fn mark_blanks(book: &mut Book, blanks: &BTreeSet<&str>) {
    for line in book.runs.iter_mut().flat_map(|run| &mut run.lines) {
        let is_in_word =
            |it: &Term| is_letter_value(it) || (blanks.contains(it.text) && line.stands_alone(it));
        let pairs =
            (1..line.tokens.len()).filter(|&at| line.tokens[at - 1..=at].iter().all(is_in_word));
        for at in Vec::from_iter(pairs.filter(|_| OutputRule::Blanks.when(!blanks.is_empty()))) {
            (line.tokens[at - 1].is_value, line.tokens[at].is_value) = (true, true);
        }
    }
}

fn is_board(line: &TokenLine) -> bool {
    !line.has_prose() && !line.is_all_symbols()
}

/// The symbols that fill a board beside its values, as the dots of "X . .".
fn cells_of<'a>(book: &Book<'a>) -> BTreeSet<&'a str> {
    let mut cells = BTreeSet::new();
    for line in book.lines().filter(|line| is_board(line)) {
        let inner = Vec::from_iter(line.tokens.iter().filter(|token| !token.is_one_of("|")));
        for pair in inner.windows(2) {
            let is_ruler = pair[0].is_one_of("-_") && pair[0].end() == pair[1].start;
            if pair[0].kind == TokenKind::Symbol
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
    for line in lines.filter(|line| is_board(line)) {
        for token in &mut line.tokens {
            token.is_value |= OutputRule::Cells.when(cells.contains(token.text));
        }
    }
}

/// How many times a line's last symbol stands at its end, if words or numbers come before.
fn bar_of<'a>(line: &TokenLine<'a>) -> Option<(&'a str, usize)> {
    let last = line
        .tokens
        .last()
        .filter(|it| it.kind == TokenKind::Symbol)?;
    let from_end = line.tokens.iter().rev();
    let length = from_end.take_while(|token| token.text == last.text).count();
    let is_drawn = last.piece.len() <= last.text.len() + 1 && !last.is_one_of(FRAMES);
    (is_drawn
        && line
            .tokens
            .iter()
            .any(|token| token.kind != TokenKind::Symbol))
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
            .filter(|(symbol, _)| OutputRule::Bars.when(bars.contains(symbol)))
            .map_or(0, |(_, length)| length);
        for token in line.tokens.iter_mut().rev().take(length) {
            token.is_value = true;
        }
    }
}
