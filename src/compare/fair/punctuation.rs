//! Punctuation that a program worked out rather than wrote: in a text that it transforms, or
//! around a list that its language prints.

use std::collections::{BTreeMap, BTreeSet};

use super::book::{Book, TokenLine};
use super::pairing::Side;
use super::slots::SlotRole;
use super::token::{Origin, Term};
use super::values::{Alignment, Placed, by_line};
use crate::compare::difference::{Consequence, Difference, cite};
use crate::findings::{OutputRule, Question};
use crate::output::TokenKind;

const BRACKETS: &str = "()[]{}'";
const OPENING: &str = "([{";
const GROUPING: &str = "the values are not grouped as they should be";
const SPELLING: &str = "the text has the wrong punctuation or spacing";

/// Checks the runs of one student whose values are right.
pub struct Punctuation<'a> {
    alignment: &'a Alignment<'a>,
    /// The student's brackets are no mere way of showing every list, so each one counts.
    are_brackets_telling: bool,
}

/// The symbols of a run's lines of words, each with how many values come before it.
type Marks<'a> = BTreeMap<(usize, &'a str), (usize, &'a TokenLine<'a>)>;

fn opens_a_list(token: &Term) -> bool {
    token.is_one_of(OPENING) && token.origin == Origin::Computed
}

fn is_computed_word(placed: &Placed) -> bool {
    placed.token.kind == TokenKind::Word && placed.token.origin == Origin::Computed
}

fn runs_with_lists(book: &Book) -> usize {
    book.runs
        .iter()
        .filter(|run| run.tokens().any(opens_a_list))
        .count()
}

impl<'a> Punctuation<'a> {
    pub fn of(alignment: &'a Alignment<'a>) -> Self {
        let own = runs_with_lists(alignment.student);
        let are_brackets_telling = own > 0
            && (own < alignment.student.runs.len() || runs_with_lists(alignment.reference) > 0);
        Self {
            alignment,
            are_brackets_telling,
        }
    }

    pub fn check(&self, run: usize) -> Vec<Difference> {
        let [wanted, given] = self.alignment.both_kept(run);
        let script = self.alignment.student.runs[run].script;
        let found = [
            wrong_brackets(&wanted, &given),
            self.other_brackets(run, &wanted, &given),
            wrong_marks(&wanted, &given, script),
            wrong_gap(&wanted, &given, script),
            wrong_operator(&wanted, &given),
        ];
        found.into_iter().flatten().collect()
    }

    /// As `[5]` for `5`.
    fn other_brackets(
        &self,
        run: usize,
        wanted: &[Placed],
        given: &[Placed],
    ) -> Option<Difference> {
        if !self.are_brackets_telling {
            return None;
        }
        let [expected, actual] =
            [(Side::Reference, wanted), (Side::Student, given)].map(|(side, kept)| {
                let lines = self.alignment.book(side).runs[run].lines.iter().enumerate();
                let is_result = |(index, line): &(usize, &TokenLine)| {
                    let is_computed = |it: &Term| !it.is_value && it.origin == Origin::Computed;
                    let value = kept.binary_search_by_key(index, |placed| placed.value.line);
                    value.is_ok() || line.tokens.iter().all(is_computed)
                };
                Vec::from_iter(lines.filter(is_result).map(|(_, line)| line))
            });
        let counts = |lines: &[&TokenLine]| {
            let tokens = || lines.iter().flat_map(|line| &line.tokens);
            [
                tokens().filter(|token| opens_a_list(token)).count(),
                tokens().filter(|token| token.is_one_of(OPENING)).count(),
            ]
        };
        let ([least, most], [own_least, own_most]) = (counts(&expected), counts(&actual));
        let lines = [expected, actual].map(|lines| lines.first().copied());
        (own_least > most || own_most < least)
            .then(|| Difference::of(OutputRule::ListCount, lines, "brackets").summed_up(GROUPING))
    }
}

/// As in `6 + 2 = 3` for `6 / 2 = 3`.
fn wrong_operator(wanted: &[Placed], given: &[Placed]) -> Option<Difference> {
    let after = |two: &[Placed]| {
        let is_sum = two[0].value.line == two[1].value.line
            && two[0].value.token + 2 == two[1].value.token
            && !two[0].slot.has_prose;
        let sign = two[0].line.tokens.get(two[0].value.token + 1)?;
        let is_spaced = is_sum && two[0].line.stands_alone(sign);
        ["+", "-−", "*×", "/÷"]
            .iter()
            .position(|signs| is_spaced && sign.is_one_of(signs))
    };
    let mut both = wanted.windows(2).zip(given.windows(2));
    let (one, other) =
        both.find(|(one, other)| after(one).zip(after(other)).is_some_and(|(a, b)| a != b))?;
    let lines = [one[0].line, other[0].line].map(Some);
    Some(
        Difference::of(OutputRule::Operator, lines, "operator")
            .summed_up("a sum is shown with the wrong sign"),
    )
}

/// The marks on lines of worked-out words. A list that a language printed is no such line.
fn marks<'a>(
    values: &[Placed<'a>],
    is_kept: impl Fn(&Term) -> bool,
    skips_lists: bool,
) -> Marks<'a> {
    let mut marks = Marks::new();
    let mut before = 0;
    for on_line in by_line(values) {
        let line = on_line[0].line;
        let has_words = on_line.iter().any(is_computed_word);
        let first = line.tokens.iter().find(|it| it.origin == Origin::Computed);
        let is_list = first.is_some_and(opens_a_list);
        for (at, token) in line.tokens.iter().enumerate() {
            if token.is_mark() && is_kept(token) && (!skips_lists || (has_words && !is_list)) {
                let place = before + on_line.partition_point(|placed| placed.value.token < at);
                marks.entry((place, token.text)).or_insert((0, line)).0 += 1;
            }
        }
        before += on_line.len();
    }
    marks
}

fn wrong_marks(wanted: &[Placed], given: &[Placed], script: &str) -> Option<Difference> {
    let typed: BTreeSet<_> = script.chars().collect();
    let is_typed = |symbol: &str| symbol.chars().all(|letter| typed.contains(&letter));
    let is_computed = |token: &Term| token.origin == Origin::Computed;
    let first_lacking = |needed: Marks, other: &[Placed]| {
        let offered = marks(other, |_| true, false);
        let is_lacking = |key, times| offered.get(key).is_none_or(|(own, _)| own < times);
        let ((place, symbol), _) = needed.iter().find(|(key, it)| is_lacking(*key, &it.0))?;
        Some((*place, is_typed(symbol)))
    };
    let is_copied = |token: &Term| is_computed(token) && is_typed(token.text);
    let (place, is_from_input) = first_lacking(marks(wanted, is_computed, true), given)
        .or_else(|| first_lacking(marks(given, is_copied, true), wanted))?;
    let at = place.min(wanted.len() - 1);
    let lines = [wanted[at].line, given[at].line];
    Some(set_apart(
        OutputRule::Marks,
        lines,
        "punctuation",
        is_from_input,
    ))
}

fn set_apart(rule: OutputRule, lines: [&TokenLine; 2], essence: &str, is_sure: bool) -> Difference {
    let mut wrong = Difference::of(rule, lines.map(Some), essence).summed_up(SPELLING);
    if !is_sure {
        let [theirs, own] = lines.map(|line| cite(line.text));
        let text = format!("May words be set apart otherwise, as in {own} for {theirs}?");
        wrong.consequence =
            Consequence::FailsUntil(Question::new(OutputRule::Separators, "", text));
    }
    wrong
}

/// What lies between two values: `None` for a line end or for words.
fn gap<'a>(pair: &[Placed<'a>]) -> Option<&'a str> {
    let text = pair[0].line.text;
    let between = (pair[0].value.line == pair[1].value.line)
        .then(|| &text[pair[0].token.end()..pair[1].token.start])?;
    (!between.contains(char::is_alphanumeric)).then_some(between)
}

/// Between words of the input, the spacing may be the very exercise.
fn wrong_gap(wanted: &[Placed], given: &[Placed], script: &str) -> Option<Difference> {
    let typed_gaps = script.split(|letter: char| letter.is_alphanumeric() || letter == '\n');
    let odd_gaps: BTreeSet<_> = typed_gaps
        .filter(|gap| gap.contains("  ") || gap.contains('\t'))
        .collect();
    for (theirs, own) in wanted.windows(2).zip(given.windows(2)) {
        if !theirs.iter().chain(own).all(is_computed_word) || gap(theirs) == gap(own) {
            continue;
        }
        let is_long = theirs.iter().any(|placed| placed.token.text.len() > 1);
        let is_echo = own[0].slot.role == SlotRole::Echo;
        let rule = match (gap(theirs), gap(own)) {
            (Some(one), Some(other)) if one.trim() == other.trim() => (odd_gaps.contains(one)
                || odd_gaps.contains(other))
            .then_some(OutputRule::TypedSpacing),
            (Some(one), Some(_)) if is_long && !one.contains([' ', ',', '\t', '|']) => {
                Some(OutputRule::JoinedWords)
            }
            (None, Some(_)) if is_echo && theirs[0].value.line != theirs[1].value.line => {
                Some(OutputRule::UnbrokenInput)
            }
            _ => None,
        };
        if let Some(rule) = rule {
            let lines = [theirs[1].line, own[1].line];
            return Some(set_apart(
                rule,
                lines,
                "spacing",
                rule == OutputRule::TypedSpacing,
            ));
        }
    }
    None
}

/// Brackets that a language printed tell a list from a tuple, and bars tell which cell is meant.
fn wrong_brackets(wanted: &[Placed], given: &[Placed]) -> Option<Difference> {
    let lines = |values: &[Placed]| Vec::from_iter(by_line(values).map(<[_]>::len));
    let lengths = lines(wanted);
    if lengths != lines(given) {
        return None;
    }
    let skeleton = |line: &TokenLine, is_kept: &dyn Fn(&Term) -> bool| -> String {
        let tokens = line
            .tokens
            .iter()
            .filter(|token| token.is_value || is_kept(token));
        tokens
            .map(|token| if token.is_value { "#" } else { token.text })
            .collect()
    };
    let is_bracket = |token: &Term| token.is_one_of(BRACKETS) && token.origin != Origin::Spelt;
    let is_bar = |token: &Term| token.is_one_of("|");
    let mut at = 0;
    for length in lengths {
        let (expected, actual) = (wanted[at].line, given[at].line);
        at += length;
        let count = |line: &TokenLine, is_it: &dyn Fn(&Term) -> bool| {
            line.tokens.iter().filter(|token| is_it(token)).count()
        };
        let is_opening = |token: &Term| is_bracket(token) && token.is_one_of("([{");
        let has_brackets = count(expected, &is_opening) > 0
            && count(actual, &|token| {
                is_opening(token) && token.origin == Origin::Computed
            }) > 0;
        let has_bars = !expected.has_prose() && count(expected, &is_bar) == count(actual, &is_bar);
        let differs = |is_kept: &dyn Fn(&Term) -> bool| {
            skeleton(expected, is_kept) != skeleton(actual, is_kept)
        };
        let rule = if has_brackets && differs(&is_bracket) {
            OutputRule::Brackets
        } else if has_bars && count(expected, &is_bar) > 0 && differs(&is_bar) {
            OutputRule::CellBars
        } else {
            continue;
        };
        let (lines, essence) = (
            [Some(expected), Some(actual)],
            skeleton(actual, &is_bracket),
        );
        return Some(Difference::of(rule, lines, &essence).summed_up(GROUPING));
    }
    None
}
