//! Where the place of a thing on the screen is its value: drawings and grids.

use std::collections::{BTreeMap, BTreeSet};
use std::iter::zip;

use super::book::{Book, ParsedRun, TokenLine};
use super::pairing::Side;
use super::token::Term;
use super::values::{Alignment, Placed, by_line};
use crate::compare::difference::{Consequence, Difference, cite};
use crate::findings::{OutputRule, Question};

const SHORTEST_RULER: usize = 3;
const SHORTEST_FRAME: usize = 20;

/// A line of a drawing or a grid.
#[derive(Clone, Copy)]
struct DrawnRow<'a> {
    line: &'a TokenLine<'a>,
    /// Without its indentation.
    text: &'a str,
    /// Unknown where the row follows a prompt on its line.
    indent: Option<usize>,
}

/// The rows of symbols that each program draws in each run, without banners and rulers.
pub struct Drawings<'a> {
    reference: Vec<Vec<DrawnRow<'a>>>,
    student: Vec<Vec<DrawnRow<'a>>>,
    /// The reference sets its values out in rows and columns.
    has_grid: bool,
}

impl DrawnRow<'_> {
    /// A literal holds all of it, so the program did not work it out.
    fn is_written_out(&self) -> bool {
        let piece = self.line.tokens.last().map_or("", |token| token.piece);
        (SHORTEST_RULER..=piece.len()).contains(&self.text.len())
    }
}

/// The line as a row, if it has no words but those of a prompt at its start.
fn row_of<'a>(line: &'a TokenLine<'a>) -> Option<(DrawnRow<'a>, &'a [Term<'a>])> {
    let prompt = match line.tokens.iter().rposition(Term::is_prose) {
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
    let row = DrawnRow {
        line,
        text: &line.text[start..],
        indent: (prompt == 0).then_some(start),
    };
    (!line.is_prompt).then_some((row, tokens))
}

fn rows_of_symbols<'a>(run: &'a ParsedRun<'a>) -> impl Iterator<Item = DrawnRow<'a>> {
    let rows = run.lines.iter().filter_map(row_of);
    rows.filter(|(_, tokens)| tokens.iter().all(Term::is_mark))
        .map(|(row, _)| row)
}

/// A banner is the same in every run, and written out or drawn in symbols of its own. A ruler has one
/// length, and stands alone.
fn drawn<'a>(book: &'a Book<'a>) -> Vec<Vec<DrawnRow<'a>>> {
    let runs = book.runs.iter();
    let mut rows: Vec<Vec<DrawnRow>> = runs.map(|run| rows_of_symbols(run).collect()).collect();
    let tallies = book.tally(|line| [line.text]);
    let is_constant =
        |row: &DrawnRow| book.runs.len() > 1 && tallies[row.line.text].is_constant(book.runs.len());
    let mut varying: BTreeMap<char, BTreeSet<&str>> = BTreeMap::new();
    let mut stacked = BTreeSet::new();
    for run in &rows {
        for row in run.iter().filter(|row| !is_constant(row)) {
            for symbol in row.text.chars().filter(|symbol| !symbol.is_whitespace()) {
                varying.entry(symbol).or_default().insert(row.text);
            }
        }
        let is_next =
            |pair: &&[DrawnRow]| std::ptr::from_ref(pair[0].line).wrapping_add(1) == pair[1].line;
        for pair in run.windows(2).filter(is_next) {
            stacked.extend([pair[0].text, pair[1].text]);
        }
    }
    let openings = book.tally(|line| line.is_opening.then_some(line.text));
    let frames_a_menu = |row: &DrawnRow| {
        let is_plain = BTreeSet::from_iter(row.text.chars()).len() == 1;
        is_plain
            && openings
                .get(row.line.text)
                .is_some_and(|it| it.runs() == book.runs.len())
    };
    let is_decoration = |row: &DrawnRow| {
        let symbols = || row.text.chars().filter(|symbol| !symbol.is_whitespace());
        let is_written_out = row.is_written_out();
        let is_banner = (is_constant(row) && symbols().any(|it| !varying.contains_key(&it)))
            || (is_written_out && (is_constant(row) || row.line.is_opening))
            || (frames_a_menu(row) && (is_written_out || row.text.len() >= SHORTEST_FRAME));
        let has_one_length = symbols().all(|it| varying.get(&it).is_none_or(|all| all.len() == 1));
        let is_ruler = row.text.len() >= SHORTEST_RULER
            && !stacked.contains(row.text)
            && (is_written_out || (has_one_length && tallies[row.line.text].total() > 1));
        OutputRule::Banner.when(is_banner) || OutputRule::Ruler.when(is_ruler)
    };
    for run in &mut rows {
        run.retain(|row| !is_decoration(row));
    }
    rows
}

/// The lines that hold values and no words, each with how many values it has.
fn rows_of_values<'a>(values: &[Placed<'a>]) -> (Vec<DrawnRow<'a>>, Vec<usize>) {
    by_line(values)
        .filter_map(|on_line| Some((row_of(on_line[0].line)?.0, on_line.len())))
        .unzip()
}

impl<'a> Drawings<'a> {
    pub fn of(alignment: &Alignment<'a>) -> Self {
        let is_grid = |run: usize| {
            let (rows, lengths) = rows_of_values(&alignment.kept(Side::Reference, run));
            let bare = Vec::from_iter(zip(rows, lengths).filter(|(row, _)| row.indent.is_some()));
            let is_pattern = bare.len() > 2 && grows_evenly(bare.iter().map(|(row, _)| row));
            OutputRule::Pattern.when(is_pattern)
                || bare.iter().filter(|(_, values)| *values > 1).count() > 1
        };
        Self {
            reference: drawn(alignment.reference),
            student: drawn(alignment.student),
            has_grid: (0..alignment.reference.runs.len()).any(is_grid),
        }
    }

    pub fn are_judged(&self) -> bool {
        self.has_grid || self.reference.iter().any(|rows| !rows.is_empty())
    }

    /// For a run whose values are right.
    pub fn check(&self, alignment: &Alignment<'a>, run: usize) -> Vec<Difference> {
        let [wanted, given] = alignment.both_kept(run);
        let mut found = Vec::new();
        if self.reference.iter().any(|rows| !rows.is_empty()) {
            found.extend(self.check_drawing(alignment, run));
        }
        if self.has_grid {
            found.extend(check_grid(&wanted, &given));
        }
        found
    }

    fn check_drawing(&self, alignment: &Alignment, run: usize) -> Option<Difference> {
        let (wanted, given) = (&self.reference[run], &self.student[run]);
        // A student's drawing may have been taken for decoration, as when only one case was run.
        let whole: Vec<_> = rows_of_symbols(&alignment.student.runs[run]).collect();
        let at = first_difference(wanted, given)?;
        let is_right = OutputRule::AllRows.when(first_difference(wanted, &whole).is_none());
        let is_empty_list = |row: &DrawnRow| ["[]", "()", "{}"].contains(&row.text);
        let has_brackets = |line: &TokenLine| line.text.contains(['[', '(', '{']);
        let is_left_out = given.is_empty()
            && wanted.iter().all(is_empty_list)
            && !alignment.student.lines().any(has_brackets);
        if is_right || OutputRule::EmptyList.when(is_left_out) {
            return None;
        }
        let mut wrong = wrong_row(OutputRule::Drawing, wanted, given, at);
        if is_shifted(wanted, given) {
            wrong.consequence = Consequence::FailsUntil(shift_question());
        } else if self.student.iter().all(Vec::is_empty)
            && wanted.iter().all(DrawnRow::is_written_out)
        {
            let question = Question::new(
                OutputRule::Pictures,
                "",
                "May the pictures be left out?".into(),
            );
            wrong.consequence = Consequence::until(question.of_a_kind("no pictures".into()), false);
        }
        Some(wrong)
    }
}

/// As the rows 1, 22 and 333 do.
fn grows_evenly<'r>(rows: impl Iterator<Item = &'r DrawnRow<'r>>) -> bool {
    let widths: Vec<_> = rows.map(|row| row.text.len()).collect();
    let steps = BTreeSet::from_iter(widths.windows(2).map(|pair| pair[0].abs_diff(pair[1])));
    steps.len() == 1 && !steps.contains(&0)
}

fn first_difference(wanted: &[DrawnRow], given: &[DrawnRow]) -> Option<usize> {
    let is_same = |(a, b): &(&DrawnRow, &DrawnRow)| {
        a.text == b.text && a.indent.zip(b.indent).is_none_or(|(a, b)| a == b)
    };
    let at = wanted.iter().zip(given).take_while(is_same).count();
    (at < wanted.len().max(given.len())).then_some(at)
}

fn have_same_texts(wanted: &[DrawnRow], given: &[DrawnRow]) -> bool {
    wanted.len() == given.len() && zip(wanted, given).all(|(a, b)| a.text == b.text)
}

fn is_shifted(wanted: &[DrawnRow], given: &[DrawnRow]) -> bool {
    let shifts = zip(wanted, given).filter_map(|(a, b)| Some(b.indent?.wrapping_sub(a.indent?)));
    have_same_texts(wanted, given) && BTreeSet::from_iter(shifts).len() == 1
}

fn shift_question() -> Question {
    let text = "May a right drawing stand further left or right as a whole?";
    Question::new(OutputRule::Shift, "", text.into())
}

fn wrong_row(rule: OutputRule, wanted: &[DrawnRow], given: &[DrawnRow], at: usize) -> Difference {
    let lines = [wanted, given].map(|rows| rows.get(at).map(|row| row.line));
    Difference::of(rule, lines, lines[1].map_or("", |line| line.text)).summed_up(match rule {
        OutputRule::Drawing => "the drawing is wrong",
        _ => "the values are not laid out as they should be",
    })
}

fn check_grid(wanted: &[Placed], given: &[Placed]) -> Option<Difference> {
    // Only values that both programs leave without words are placed by the grid alone.
    let [ours, theirs] = [wanted, given].map(|values| {
        by_line(values).flat_map(|on_line| vec![row_of(on_line[0].line).is_some(); on_line.len()])
    });
    let in_grid = Vec::from_iter(zip(ours, theirs).map(|(a, b)| a && b));
    let [(wanted, lengths), (given, own_lengths)] = [wanted, given].map(|values| {
        let bare = zip(values, &in_grid).filter_map(|(placed, is_in)| is_in.then_some(*placed));
        rows_of_values(&Vec::from_iter(bare))
    });
    if lengths != own_lengths {
        let same = zip(lengths, own_lengths).take_while(|(a, b)| a == b);
        return Some(wrong_row(
            OutputRule::GridRows,
            &wanted,
            &given,
            same.count(),
        ));
    }
    let at = first_difference(&wanted, &given)?;
    let wrong = wrong_row(OutputRule::GridShape, &wanted, &given, at);
    let is_ragged = lengths.iter().min() != lengths.iter().max()
        || (lengths[0] == 1 && grows_evenly(wanted.iter()));
    let steps = |rows: &[DrawnRow]| -> Vec<_> {
        rows.windows(2)
            .map(|pair| Some(pair[0].indent?.cmp(&pair[1].indent?)))
            .collect()
    };
    let has_same_slope =
        zip(steps(&wanted), steps(&given)).all(|(a, b)| a.zip(b).is_none_or(|(a, b)| a == b));
    let is_indented = BTreeSet::from_iter(wanted.iter().filter_map(|row| row.indent)).len() > 1;
    let is_hollow = |rows: &[DrawnRow]| rows.iter().any(|row| row.text.contains("    "));
    if !is_ragged {
        None
    } else if is_shifted(&wanted, &given) {
        is_indented.then(|| wrong.so(Consequence::PassesUntil(shift_question())))
    } else if have_same_texts(&wanted, &given) || (is_indented && !has_same_slope) {
        Some(wrong)
    } else if is_indented || is_hollow(&wanted) {
        let [own, theirs] = [given[at].text, wanted[at].text].map(cite);
        let text = format!("May the rows be spaced otherwise, as {own} for {theirs}?");
        let question = Question::new(OutputRule::Spacing, "", text);
        Some(wrong.so(Consequence::FailsUntil(question)))
    } else {
        None
    }
}
