//! The steps of the fair comparison, in order.

use super::book::{ParsedRun, TokenLine};
use super::layout::Drawings;
use super::literals::Pieces;
use super::messages::Messages;
use super::names::Names;
use super::number::{self, Likeness};
use super::outcomes::Outcomes;
use super::punctuation::Punctuation;
use super::reading::{CaseOutputs, ParsedRuns};
use super::rearranged;
use super::token::{self, Origin, Term};
use super::wording::WordingDifferences;
use crate::compare::difference::{Consequence, Difference, cite, settle};
use crate::findings::{Answers, OutputRule};
use crate::output::{Notation, TokenKind};
use crate::suite::spec::Comparison;

/// The differences of each sample that has an actual output. Those must come first.
pub fn judge(
    samples: &[CaseOutputs],
    own_pieces: Option<&Pieces>,
    answers: &Answers,
) -> Vec<Vec<Difference>> {
    let reading = ParsedRuns::best(samples, own_pieces);
    let alignment = reading.alignment();
    let drawings = Drawings::of(&alignment);
    let outcomes = Outcomes::of(&alignment, drawings.are_judged());
    let hows = Vec::from_iter(samples.iter().map(|sample| sample.how));
    let runs = 0..alignment.student.runs.len();
    let in_order = Vec::from_iter(runs.map(|run| alignment.check_values(run, hows[run])));
    let (of_values, is_rearranged) = match drawings.are_judged() {
        true => (in_order, false),
        false => rearranged::check(&alignment, &hows, in_order),
    };
    let messages = Messages::of(&alignment, &outcomes, answers, is_rearranged);
    let punctuation = Punctuation::of(&alignment);
    let names = Names::of(&alignment);
    let is_mute = alignment.student.lines().next().is_none();
    let mut wording = WordingDifferences::default();
    let judge_run = |(run, mut found): (usize, Vec<Difference>)| {
        let [expected, actual] =
            [alignment.reference, alignment.student].map(|book| &book.runs[run]);
        let [wanted, given] = [expected, actual].map(|run| run.lines.iter().map(|line| line.text));
        if wanted.eq(given) {
            return settle(Vec::from_iter(alignment.lag(run)), answers);
        }
        if !found.iter().any(Difference::is_sure) {
            if !is_rearranged {
                found.extend(alignment.lag(run));
                found.extend(drawings.check(&alignment, run));
                found.extend(punctuation.check(run));
            }
            found.extend(messages.check(run));
            found.extend(names.check(expected, actual));
        }
        found.extend(garbage(expected, actual));
        if is_mute {
            let silence = Difference::of(OutputRule::Silence, [expected.lines.first(), None], "");
            found.push(silence.summed_up("nothing is printed"));
        }
        let mut found = settle(found, answers);
        for difference in &mut found {
            difference.step = difference.step.min(actual.steps.saturating_sub(1));
        }
        if found
            .iter()
            .all(|it| matches!(it.consequence, Consequence::PassesUntil(_)))
        {
            found.extend(wording.find(expected, actual, samples[run].how));
        }
        found
    };
    of_values.into_iter().enumerate().map(judge_run).collect()
}

/// Bytes that are no text and that no literal holds come from memory that was never set.
fn garbage(expected: &ParsedRun, actual: &ParsedRun) -> Option<Difference> {
    let is_garbage = |token: &Term| {
        token.text.starts_with(char::REPLACEMENT_CHARACTER) && token.origin == Origin::Computed
    };
    let has_garbage = |line: &&TokenLine| line.tokens.iter().any(is_garbage);
    let is_damaged = |line: &TokenLine| line.text.contains(char::REPLACEMENT_CHARACTER);
    let line = actual.lines.iter().find(has_garbage)?;
    let is_plain = |token: &Term| token.text.is_ascii() || is_garbage(token);
    (!expected.lines.iter().any(is_damaged) && line.tokens.iter().all(is_plain)).then(|| {
        Difference::of(OutputRule::Garbage, [None, Some(line)], "garbage")
            .summed_up("bytes that are not text are printed; look for a variable that is never set")
            .saying(format!("{} holds bytes that are not text", cite(line.text)))
    })
}

/// Whether two short texts have the same numbers and, in any case, the same words and symbols.
pub fn same_values(expected: &str, actual: &str, how: &Comparison) -> bool {
    let [wanted, given] = [expected, actual].map(|text| token::split(text, Notation::Plain, None));
    let is_same = |(one, other): (&Term, &Term)| match (one.kind, other.kind) {
        (TokenKind::Number, TokenKind::Number) => {
            number::likeness(one.text, other.text, how) == Likeness::Same
        }
        _ => one.text == other.text || (!how.case_sensitive && one.lower() == other.lower()),
    };
    wanted.len() == given.len() && wanted.iter().zip(&given).all(is_same)
}
