//! The steps of the fair comparison, in order.

use super::book::{Line, Run};
use super::layout::Drawings;
use super::literals::Pieces;
use super::messages::Messages;
use super::number::{self, Agreement, Notation};
use super::objection::{self, Objection, cite};
use super::outcomes::Outcomes;
use super::punctuation::Punctuation;
use super::reading::{Reading, Sample};
use super::slips::Slips;
use super::token::{self, Kind, Origin, Token};
use crate::compare::outcome::Outcome;
use crate::judgement::Answers;
use crate::suite::spec::Comparison;

/// One outcome for each sample that has an actual output. Those must come first.
pub fn judge(samples: &[Sample], own_pieces: Option<&Pieces>, answers: &Answers) -> Vec<Outcome> {
    let reading = Reading::best(samples, own_pieces);
    let evidence = reading.evidence();
    let drawings = Drawings::of(&evidence);
    let outcomes = Outcomes::of(&evidence, drawings.are_judged());
    let messages = Messages::of(&evidence, &outcomes, answers);
    let punctuation = Punctuation::of(&evidence);
    let is_mute = evidence.student.lines().next().is_none();
    let mut slips = Slips::default();
    let mut results = Vec::new();
    for (run, (expected, actual)) in evidence
        .reference
        .runs
        .iter()
        .zip(&evidence.student.runs)
        .enumerate()
    {
        let sample = &samples[run];
        if expected
            .lines
            .iter()
            .map(|line| line.text)
            .eq(actual.lines.iter().map(|line| line.text))
        {
            results.push(Outcome::default());
            continue;
        }
        let mut objections = evidence.check_values(run, sample.how);
        if objections.iter().all(|objection| objection.doubt.is_some()) {
            objections.extend(drawings.check(&evidence, run));
            objections.extend(punctuation.check(run));
            objections.extend(messages.check(run));
        }
        objections.extend(garbage(expected, actual));
        if is_mute {
            objections.push(
                Objection::new(expected.lines.first(), None, "")
                    .saying("nothing is printed".into(), None),
            );
        }
        let mut outcome = objection::settle(objections, answers);
        match &mut outcome.wrong {
            Some(wrong) => wrong.step = wrong.step.min(actual.steps.saturating_sub(1)),
            None => outcome.slips = slips.find(expected, actual, sample.how),
        }
        results.push(outcome);
    }
    results
}

/// Bytes that are no text and that no literal holds come from memory that was never set.
fn garbage(expected: &Run, actual: &Run) -> Option<Objection> {
    let is_garbage = |token: &Token| {
        token.text.starts_with(char::REPLACEMENT_CHARACTER) && token.origin == Origin::Computed
    };
    let has_garbage = |line: &&Line| line.tokens.iter().any(is_garbage);
    if expected
        .lines
        .iter()
        .any(|line| !line.text.is_ascii() && line.text.contains(char::REPLACEMENT_CHARACTER))
    {
        return None;
    }
    let line = actual.lines.iter().find(has_garbage).filter(|line| {
        line.tokens
            .iter()
            .all(|token| token.text.is_ascii() || is_garbage(token))
    })?;
    let summary = "bytes that are not text are printed; look for a variable that is never set";
    Some(Objection::new(None, Some(line), "garbage").saying(
        summary.into(),
        Some(format!("{} holds bytes that are not text", cite(line.text))),
    ))
}

/// Whether two short texts have the same numbers and, in any case, the same words and symbols.
pub fn same_values(expected: &str, actual: &str, how: &Comparison) -> bool {
    let [wanted, given] = [expected, actual].map(|text| token::split(text, Notation::Plain, None));
    wanted.len() == given.len()
        && wanted
            .iter()
            .zip(&given)
            .all(|(one, other)| match (one.kind, other.kind) {
                (Kind::Number, Kind::Number) => {
                    number::agreement(one.text, other.text, how) == Agreement::Equal
                }
                _ => {
                    one.text == other.text || (!how.case_sensitive && one.lower() == other.lower())
                }
            })
}
