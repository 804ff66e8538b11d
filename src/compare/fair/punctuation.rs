//! Punctuation that a program worked out rather than wrote: in a text that it transforms, or
//! around a list that its language prints.

use std::collections::{BTreeMap, BTreeSet};

use super::book::{Book, Line};
use super::objection::{Objection, cite};
use super::pairing::Side;
use super::slots::Nature;
use super::token::{Kind, Origin, Token};
use super::values::{Evidence, Placed};
use crate::judgement::Question;

const BRACKETS: &str = "()[]{}'";
const OPENING: &str = "([{";
const GROUPING: &str = "the values are not grouped as they should be";
const SPELLING: &str = "the text has the wrong punctuation or spacing";

/// Checks the runs of one student whose values are right.
pub struct Punctuation<'a> {
    evidence: &'a Evidence<'a>,
    /// The student's brackets are no mere way of showing every list, so each one counts.
    are_brackets_telling: bool,
}

/// The symbols of a run's lines of words, each with how many values come before it.
type Marks<'a> = BTreeMap<(usize, &'a str), (usize, &'a Line<'a>)>;

fn opens_a_list(token: &Token) -> bool {
    token.is_one_of(OPENING) && token.origin == Origin::Computed
}

fn runs_with_lists(book: &Book) -> usize {
    book.runs
        .iter()
        .filter(|run| run.tokens().any(opens_a_list))
        .count()
}

fn by_line<'v, 'a>(values: &'v [Placed<'a>]) -> impl Iterator<Item = &'v [Placed<'a>]> {
    values.chunk_by(|a, b| a.value.line == b.value.line)
}

impl<'a> Punctuation<'a> {
    pub fn of(evidence: &'a Evidence<'a>) -> Self {
        let own = runs_with_lists(evidence.student);
        let are_brackets_telling = own > 0
            && (own < evidence.student.runs.len() || runs_with_lists(evidence.reference) > 0);
        Self {
            evidence,
            are_brackets_telling,
        }
    }

    pub fn check(&self, run: usize) -> Vec<Objection> {
        let [wanted, given] =
            [Side::Reference, Side::Student].map(|side| self.evidence.kept(side, run));
        let script = self.evidence.student.runs[run].script;
        let objections = [
            wrong_brackets(&wanted, &given),
            self.other_brackets(run, &wanted, &given),
            wrong_marks(&wanted, &given, script),
            wrong_gap(&wanted, &given, script),
        ];
        objections.into_iter().flatten().collect()
    }

    /// As `[5]` for `5`.
    fn other_brackets(&self, run: usize, wanted: &[Placed], given: &[Placed]) -> Option<Objection> {
        if !self.are_brackets_telling {
            return None;
        }
        let [expected, actual] =
            [(Side::Reference, wanted), (Side::Student, given)].map(|(side, kept)| {
                let lines = self.evidence.book(side).runs[run].lines.iter().enumerate();
                let is_result = |(index, line): &(usize, &Line)| {
                    kept.binary_search_by_key(index, |placed| placed.value.line)
                        .is_ok()
                        || line
                            .tokens
                            .iter()
                            .all(|token| !token.is_value && token.origin == Origin::Computed)
                };
                lines
                    .filter(is_result)
                    .map(|(_, line)| line)
                    .collect::<Vec<_>>()
            });
        let counts = |lines: &[&Line]| {
            let tokens = || lines.iter().flat_map(|line| &line.tokens);
            [
                tokens().filter(|token| opens_a_list(token)).count(),
                tokens().filter(|token| token.is_one_of(OPENING)).count(),
            ]
        };
        let ([least, most], [own_least, own_most]) = (counts(&expected), counts(&actual));
        (own_least > most || own_most < least).then(|| {
            Objection::new(
                expected.first().copied(),
                actual.first().copied(),
                "brackets",
            )
            .saying(GROUPING.into(), None)
        })
    }
}

/// The marks on lines of worked-out words. A list that a language printed is no such line.
fn marks<'a>(
    values: &[Placed<'a>],
    is_kept: impl Fn(&Token) -> bool,
    skips_lists: bool,
) -> Marks<'a> {
    let mut marks = Marks::new();
    let mut before = 0;
    for on_line in by_line(values) {
        let line = on_line[0].line;
        let has_words = on_line.iter().any(|placed| {
            placed.token.kind == Kind::Word && placed.token.origin == Origin::Computed
        });
        let is_list = line
            .tokens
            .iter()
            .find(|token| token.origin == Origin::Computed)
            .is_some_and(opens_a_list);
        for (at, token) in line.tokens.iter().enumerate() {
            if token.kind == Kind::Symbol
                && !token.is_value
                && is_kept(token)
                && (!skips_lists || (has_words && !is_list))
            {
                let place = before + on_line.partition_point(|placed| placed.value.token < at);
                marks.entry((place, token.text)).or_insert((0, line)).0 += 1;
            }
        }
        before += on_line.len();
    }
    marks
}

fn wrong_marks(wanted: &[Placed], given: &[Placed], script: &str) -> Option<Objection> {
    let typed: BTreeSet<_> = script.chars().collect();
    let is_typed = |symbol: &str| symbol.chars().all(|letter| typed.contains(&letter));
    let is_computed = |token: &Token| token.origin == Origin::Computed;
    let first_lacking = |needed: Marks, offered: Marks| {
        let mut lacking = needed
            .into_iter()
            .filter(|(key, (times, _))| offered.get(key).is_none_or(|(own, _)| own < times));
        lacking
            .next()
            .map(|((place, symbol), _)| (place, is_typed(symbol)))
    };
    let dropped = first_lacking(
        marks(wanted, is_computed, true),
        marks(given, |_| true, false),
    );
    let kept = || {
        first_lacking(
            marks(
                given,
                |token| is_computed(token) && is_typed(token.text),
                true,
            ),
            marks(wanted, |_| true, false),
        )
    };
    let (place, is_from_input) = dropped.or_else(kept)?;
    let at = place.min(wanted.len() - 1);
    let objection = Objection::new(Some(wanted[at].line), Some(given[at].line), "punctuation")
        .saying(SPELLING.into(), None);
    Some(if is_from_input {
        objection
    } else {
        objection.asking(separator_question(wanted[at], given[at]), false)
    })
}

fn separator_question(wanted: Placed, given: Placed) -> Question {
    let text = format!(
        "May words be set apart otherwise, as in {} for {}?",
        cite(given.line.text),
        cite(wanted.line.text)
    );
    Question::new("separators", "", text)
}

/// What lies between two values: `None` for a line end or for words.
fn gap<'a>(pair: &[Placed<'a>]) -> Option<&'a str> {
    let text = pair[0].line.text;
    let between = (pair[0].value.line == pair[1].value.line)
        .then(|| &text[pair[0].token.end()..pair[1].token.start])?;
    (!between.contains(char::is_alphanumeric)).then_some(between)
}

/// Between words of the input, the spacing may be the very exercise.
fn wrong_gap(wanted: &[Placed], given: &[Placed], script: &str) -> Option<Objection> {
    let typed_gaps = script.split(|letter: char| letter.is_alphanumeric() || letter == '\n');
    let odd_gaps: BTreeSet<_> = typed_gaps
        .filter(|gap| gap.contains("  ") || gap.contains('\t'))
        .collect();
    let is_word = |placed: &Placed| {
        placed.token.kind == Kind::Word && placed.token.origin == Origin::Computed
    };
    for (theirs, own) in wanted.windows(2).zip(given.windows(2)) {
        if !theirs.iter().all(is_word) || !own.iter().all(is_word) || gap(theirs) == gap(own) {
            continue;
        }
        let objection = || {
            Objection::new(Some(theirs[1].line), Some(own[1].line), "spacing")
                .saying(SPELLING.into(), None)
        };
        let is_long = theirs.iter().any(|placed| placed.token.text.len() > 1);
        match (gap(theirs), gap(own)) {
            (Some(one), Some(other))
                if one.trim() == other.trim()
                    && [one, other].iter().any(|gap| odd_gaps.contains(gap)) =>
            {
                return Some(objection());
            }
            (Some(one), Some(other))
                if one.trim() != other.trim()
                    && is_long
                    && !one.contains(' ')
                    && !one.contains([',', '\t', '|']) =>
            {
                return Some(objection().asking(separator_question(theirs[1], own[1]), false));
            }
            // The program prints its input as it came, where the reference breaks it into lines.
            (None, Some(_))
                if theirs[0].value.line != theirs[1].value.line
                    && own[0].slot.nature == Nature::Echo =>
            {
                return Some(objection().asking(separator_question(theirs[1], own[1]), false));
            }
            _ => {}
        }
    }
    None
}
/// Brackets that a language printed tell a list from a tuple, and bars tell which cell is meant.
fn wrong_brackets(wanted: &[Placed], given: &[Placed]) -> Option<Objection> {
    let lines = |values: &[Placed]| {
        values
            .chunk_by(|a, b| a.value.line == b.value.line)
            .map(<[_]>::len)
            .collect::<Vec<_>>()
    };
    let lengths = lines(wanted);
    if lengths != lines(given) {
        return None;
    }
    let skeleton = |line: &Line, is_kept: &dyn Fn(&Token) -> bool| -> String {
        let tokens = line
            .tokens
            .iter()
            .filter(|token| token.is_value || is_kept(token));
        tokens
            .map(|token| if token.is_value { "#" } else { token.text })
            .collect()
    };
    let is_bracket = |token: &Token| token.is_one_of(BRACKETS) && token.origin != Origin::Spelt;
    let is_bar = |token: &Token| token.is_one_of("|");
    let mut at = 0;
    for length in lengths {
        let (expected, actual) = (wanted[at].line, given[at].line);
        at += length;
        let count = |line: &Line, is_it: &dyn Fn(&Token) -> bool| {
            line.tokens.iter().filter(|token| is_it(token)).count()
        };
        let is_opening = |token: &Token| is_bracket(token) && token.is_one_of("([{");
        let has_brackets = count(expected, &is_opening) > 0
            && count(actual, &|token| {
                is_opening(token) && token.origin == Origin::Computed
            }) > 0;
        let has_bars = !expected.has_prose() && count(expected, &is_bar) == count(actual, &is_bar);
        let differs = |is_kept: &dyn Fn(&Token) -> bool| {
            skeleton(expected, is_kept) != skeleton(actual, is_kept)
        };
        if (has_brackets && differs(&is_bracket))
            || (has_bars && count(expected, &is_bar) > 0 && differs(&is_bar))
        {
            let summary = GROUPING.into();
            return Some(
                Objection::new(Some(expected), Some(actual), &skeleton(actual, &is_bracket))
                    .saying(summary, None),
            );
        }
    }
    None
}
