//! Where the place of a thing on the screen is its value: drawings and grids.

use std::collections::{BTreeMap, BTreeSet};

use super::book::{Book, Line, Run};
use super::objection::{Objection, cite};
use super::pairing::Side;
use super::token::{Kind, Token};
use super::values::{Evidence, Placed};
use crate::judgement::Question;

const SHORTEST_RULER: usize = 3;

/// A line of a drawing or a grid.
#[derive(Clone, Copy)]
struct Row<'a> {
    line: &'a Line<'a>,
    /// Without its indentation.
    text: &'a str,
    /// Unknown where the row follows a prompt on its line.
    indent: Option<usize>,
}

/// The rows of symbols that each program draws in each run, without banners and rulers.
pub struct Drawings<'a> {
    reference: Vec<Vec<Row<'a>>>,
    student: Vec<Vec<Row<'a>>>,
    /// The reference sets its values out in rows and columns.
    has_grid: bool,
}

/// The line as a row, if it has no words but those of a prompt at its start.
fn row_of<'a>(line: &'a Line<'a>) -> Option<(Row<'a>, &'a [Token<'a>])> {
    let prompt = match line.tokens.iter().rposition(Token::is_prose) {
        None => 0,
        Some(last) => {
            let piece = line.tokens[last].piece;
            let rest_of_piece = line.tokens[last..]
                .iter()
                .take_while(|token| !piece.is_empty() && std::ptr::eq(token.piece, piece))
                .count();
            let end = last + rest_of_piece.max(2);
            line.tokens
                .get(end - 1)
                .filter(|token| token.is_one_of(":?>."))?;
            end
        }
    };
    let tokens = &line.tokens[prompt..];
    let start = tokens.first()?.start;
    let row = Row {
        line,
        text: &line.text[start..],
        indent: (prompt == 0).then_some(start),
    };
    (!line.is_prompt).then_some((row, tokens))
}

fn rows_of_symbols<'a>(run: &'a Run<'a>) -> impl Iterator<Item = Row<'a>> {
    let rows = run.lines.iter().filter_map(row_of);
    rows.filter(|(_, tokens)| {
        tokens
            .iter()
            .all(|token| token.kind == Kind::Symbol && !token.is_value)
    })
    .map(|(row, _)| row)
}

/// A banner is the same in every run, and written out or drawn in symbols of its own. A ruler has one
/// length, and stands alone.
fn drawn<'a>(book: &'a Book<'a>) -> Vec<Vec<Row<'a>>> {
    let rows: Vec<Vec<Row>> = book
        .runs
        .iter()
        .map(|run| rows_of_symbols(run).collect())
        .collect();
    let tallies = book.tally(|line| [line.text]);
    let is_constant =
        |row: &Row| book.runs.len() > 1 && tallies[row.line.text].is_constant(book.runs.len());
    let mut varying: BTreeMap<char, BTreeSet<&str>> = BTreeMap::new();
    let mut stacked = BTreeSet::new();
    for run in &rows {
        for row in run.iter().filter(|row| !is_constant(row)) {
            for symbol in row.text.chars().filter(|symbol| !symbol.is_whitespace()) {
                varying.entry(symbol).or_default().insert(row.text);
            }
        }
        for pair in run.windows(2).filter(|pair| {
            std::ptr::eq(
                std::ptr::from_ref(pair[0].line).wrapping_add(1),
                pair[1].line,
            )
        }) {
            stacked.extend([pair[0].text, pair[1].text]);
        }
    }
    let is_decoration = |row: &Row| {
        let symbols: BTreeSet<_> = row
            .text
            .chars()
            .filter(|symbol| !symbol.is_whitespace())
            .collect();
        let is_written_out = row.text.len() >= SHORTEST_RULER
            && row
                .line
                .tokens
                .last()
                .is_some_and(|token| token.piece.len() >= row.text.len());
        let is_banner =
            is_constant(row) && symbols.iter().any(|symbol| !varying.contains_key(symbol));
        let has_one_length = symbols
            .iter()
            .all(|symbol| varying.get(symbol).is_none_or(|texts| texts.len() == 1));
        let is_ruler = row.text.len() >= SHORTEST_RULER
            && !stacked.contains(row.text)
            && (is_written_out || (has_one_length && tallies[row.line.text].total() > 1));
        is_banner || is_ruler || (is_written_out && (is_constant(row) || row.line.is_opening))
    };
    rows.iter()
        .map(|run| {
            run.iter()
                .filter(|row| !is_decoration(row))
                .copied()
                .collect()
        })
        .collect()
}

/// The lines that hold values and no words, each with how many values it has.
fn rows_of_values<'a>(values: &[Placed<'a>]) -> Vec<Option<(Row<'a>, usize)>> {
    let lines = values.chunk_by(|a, b| a.value.line == b.value.line);
    lines
        .map(|on_line| Some((row_of(on_line[0].line)?.0, on_line.len())))
        .collect()
}

impl<'a> Drawings<'a> {
    pub fn of(evidence: &Evidence<'a>) -> Self {
        let is_grid = |run: usize| {
            let rows = rows_of_values(&evidence.kept(Side::Reference, run));
            let bare: Vec<_> = rows
                .iter()
                .flatten()
                .filter(|(row, _)| row.indent.is_some())
                .collect();
            let is_pattern = bare.len() > 2 && grows_evenly(bare.iter().map(|(row, _)| row));
            is_pattern || bare.iter().filter(|(_, values)| *values > 1).count() > 1
        };
        Self {
            reference: drawn(evidence.reference),
            student: drawn(evidence.student),
            has_grid: (0..evidence.reference.runs.len()).any(is_grid),
        }
    }

    pub fn are_judged(&self) -> bool {
        self.has_grid || self.reference.iter().any(|rows| !rows.is_empty())
    }

    /// For a run whose values are right.
    pub fn check(&self, evidence: &Evidence<'a>, run: usize) -> Vec<Objection> {
        let (wanted, given) = (
            evidence.kept(Side::Reference, run),
            evidence.kept(Side::Student, run),
        );
        let mut objections = Vec::new();
        if self.reference.iter().any(|rows| !rows.is_empty()) {
            objections.extend(self.check_drawing(evidence, run));
        }
        if self.has_grid {
            objections.extend(check_grid(&wanted, &given));
        }
        objections
    }

    fn check_drawing(&self, evidence: &Evidence, run: usize) -> Option<Objection> {
        let (wanted, given) = (&self.reference[run], &self.student[run]);
        // A student's drawing may have been taken for decoration, as when only one case was run.
        let whole: Vec<_> = rows_of_symbols(&evidence.student.runs[run]).collect();
        let at = first_difference(wanted, given)?;
        first_difference(wanted, &whole)?;
        let is_empty_list = |row: &Row| ["[]", "()", "{}"].contains(&row.text);
        if given.is_empty()
            && wanted.iter().all(is_empty_list)
            && !evidence
                .student
                .lines()
                .any(|line| line.text.contains(['[', '(', '{']))
        {
            return None;
        }
        let objection = wrong_row(wanted.get(at), given.get(at), "the drawing is wrong");
        Some(if is_shifted(wanted, given) {
            objection.asking(shift_question(), false)
        } else {
            objection
        })
    }
}

/// As the rows 1, 22 and 333 do.
fn grows_evenly<'r>(rows: impl Iterator<Item = &'r Row<'r>>) -> bool {
    let widths: Vec<_> = rows.map(|row| row.text.len()).collect();
    let steps: BTreeSet<_> = widths
        .windows(2)
        .map(|pair| pair[0].abs_diff(pair[1]))
        .collect();
    steps.len() == 1 && !steps.contains(&0)
}

fn first_difference(wanted: &[Row], given: &[Row]) -> Option<usize> {
    let is_same = |(a, b): &(&Row, &Row)| {
        a.text == b.text && a.indent.zip(b.indent).is_none_or(|(a, b)| a == b)
    };
    let at = wanted.iter().zip(given).take_while(is_same).count();
    (at < wanted.len().max(given.len())).then_some(at)
}

fn is_shifted(wanted: &[Row], given: &[Row]) -> bool {
    let shifts = wanted
        .iter()
        .zip(given)
        .filter_map(|(a, b)| Some(b.indent? as isize - a.indent? as isize));
    wanted
        .iter()
        .map(|row| row.text)
        .eq(given.iter().map(|row| row.text))
        && BTreeSet::from_iter(shifts).len() == 1
}

fn shift_question() -> Question {
    Question::new(
        "shift",
        "",
        "May a right drawing stand further left or right as a whole?".into(),
    )
}

fn wrong_row(wanted: Option<&Row>, given: Option<&Row>, summary: &str) -> Objection {
    let essence = given.map_or("", |row| row.line.text);
    Objection::new(
        wanted.map(|row| row.line),
        given.map(|row| row.line),
        essence,
    )
    .saying(summary.into(), None)
}

fn check_grid(wanted: &[Placed], given: &[Placed]) -> Option<Objection> {
    const SUMMARY: &str = "the values are not laid out as they should be";
    // Only values that both programs leave without words are placed by the grid alone.
    let is_bare = |values: &[Placed]| -> Vec<bool> {
        let lines = values.chunk_by(|a, b| a.value.line == b.value.line);
        lines
            .flat_map(|on_line| {
                std::iter::repeat_n(row_of(on_line[0].line).is_some(), on_line.len())
            })
            .collect()
    };
    let in_grid: Vec<_> = is_bare(wanted)
        .into_iter()
        .zip(is_bare(given))
        .map(|(a, b)| a && b)
        .collect();
    let [wanted, given] = [wanted, given].map(|values| {
        let bare: Vec<_> = values
            .iter()
            .zip(&in_grid)
            .filter(|(_, is_in)| **is_in)
            .map(|(placed, _)| *placed)
            .collect();
        rows_of_values(&bare)
            .into_iter()
            .flatten()
            .unzip::<_, _, Vec<_>, Vec<_>>()
    });
    let ((wanted, lengths), (given, own_lengths)) = (wanted, given);
    if lengths != own_lengths {
        let at = lengths
            .iter()
            .zip(&own_lengths)
            .take_while(|(a, b)| a == b)
            .count();
        return Some(wrong_row(wanted.get(at), given.get(at), SUMMARY));
    }
    let at = first_difference(&wanted, &given)?;
    let objection = wrong_row(wanted.get(at), given.get(at), SUMMARY);
    let is_ragged = lengths.iter().min() != lengths.iter().max()
        || (lengths[0] == 1 && grows_evenly(wanted.iter()));
    let steps = |rows: &[Row]| -> Vec<_> {
        rows.windows(2)
            .map(|pair| Some(pair[0].indent?.cmp(&pair[1].indent?)))
            .collect()
    };
    let has_same_slope = steps(&wanted)
        .into_iter()
        .zip(steps(&given))
        .all(|(a, b)| a.zip(b).is_none_or(|(a, b)| a == b));
    let has_same_rows = wanted
        .iter()
        .map(|row| row.text)
        .eq(given.iter().map(|row| row.text));
    let is_indented = wanted
        .iter()
        .filter_map(|row| row.indent)
        .collect::<BTreeSet<_>>()
        .len()
        > 1;
    let is_hollow = |rows: &[Row]| rows.iter().any(|row| row.text.contains("    "));
    if !is_ragged {
        None
    } else if is_shifted(&wanted, &given) {
        is_indented.then(|| objection.asking(shift_question(), true))
    } else if has_same_rows || (is_indented && !has_same_slope) {
        Some(objection)
    } else if is_indented || is_hollow(&wanted) {
        let text = format!(
            "May the rows be spaced otherwise, as {} for {}?",
            cite(given[at].text),
            cite(wanted[at].text)
        );
        Some(objection.asking(Question::new("spacing", "", text), false))
    } else {
        None
    }
}
