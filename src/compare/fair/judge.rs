//! The steps of the fair comparison, in order.

use std::collections::BTreeSet;
use std::ops::Range;

use super::book::{Book, Line, Run, Shown};
use super::labels::Labels;
use super::layout::Drawings;
use super::literals::{Literals, Pieces};
use super::messages::Messages;
use super::number::{self, Agreement, Notation};
use super::objection::{self, Objection, cite};
use super::outcomes::{Need, Outcomes};
use super::pairing::{Pairing, Side, Sides};
use super::phrases::Phrases;
use super::punctuation::Punctuation;
use super::roles;
use super::slips::Slips;
use super::slots::{Nature, Slots};
use super::token::{self, Kind, Origin, Token};
use super::values::{Evidence, name_of};
use crate::compare::outcome::Outcome;
use crate::compare::screen::Screen;
use crate::judgement::Answers;
use crate::suite::spec::Comparison;

/// What is known of where an expected output's text came from.
#[derive(Clone, Copy)]
pub enum Provenance<'a> {
    /// The pieces of the reference's literals that it shows.
    Spelt(&'a Pieces),
    /// Only the words that are in none of them, as the first release stored it.
    Computed(&'a BTreeSet<String>),
    Unknown,
}

/// One case.
pub struct Sample<'a> {
    pub expected: Vec<Screen>,
    /// `None` for a case that only teaches what the reference does.
    pub actual: Option<Vec<Screen>>,
    pub script: &'a str,
    pub how: &'a Comparison,
    pub provenance: Provenance<'a>,
}

/// Both programs' runs, read in one notation each.
struct Reading<'a> {
    books: [Book<'a>; 2],
    slots: [Slots; 2],
}

/// One outcome for each sample that has an actual output. Those must come first.
pub fn judge(samples: &[Sample], own_pieces: Option<&Pieces>, answers: &Answers) -> Vec<Outcome> {
    let reading = best_reading(samples, own_pieces);
    let evidence = reading.evidence();
    let drawings = Drawings::of(&evidence);
    let outcomes = outcomes_of(&evidence, &drawings);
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

fn outcomes_of<'a>(evidence: &Evidence<'a>, drawings: &Drawings) -> Outcomes<'a> {
    let has_results = evidence
        .sides
        .reference
        .all
        .iter()
        .any(|slot| slot.nature >= Nature::Picked);
    Outcomes::of(
        Phrases::of(evidence, Side::Reference),
        evidence.reference,
        has_results || drawings.are_judged(),
    )
}

fn notations_of<'a>(mut screens: impl Iterator<Item = &'a Screen>) -> &'static [Notation] {
    if screens.any(|screen| Notation::matters_in(&screen.text)) {
        &Notation::ALL
    } else {
        &[Notation::Plain]
    }
}

/// A comma between digits is read in whichever way makes most runs agree.
fn best_reading<'a>(samples: &'a [Sample], own_pieces: Option<&Pieces>) -> Reading<'a> {
    let of_reference = notations_of(samples.iter().flat_map(|sample| &sample.expected));
    let of_student = notations_of(
        samples
            .iter()
            .flat_map(|sample| sample.actual.iter().flatten()),
    );
    let mut best = Reading::new(samples, own_pieces, [Notation::Plain; 2]);
    if of_reference.len() * of_student.len() == 1 {
        return best;
    }
    let mut most = best.evidence().agreement();
    for pair in of_reference
        .iter()
        .flat_map(|&one| of_student.iter().map(move |&other| [one, other]))
        .filter(|[one, other]| one != other)
    {
        if most == best.books[1].runs.len() {
            break;
        }
        let reading = Reading::new(samples, own_pieces, pair);
        let agreement = reading.evidence().agreement();
        if agreement > most && reading.books.iter().all(Book::fits_its_notation) {
            (best, most) = (reading, agreement);
        }
    }
    best
}

impl<'a> Reading<'a> {
    fn new(samples: &'a [Sample], own_pieces: Option<&Pieces>, notations: [Notation; 2]) -> Self {
        let (mut spelt, mut computed) = (Some(BTreeSet::new()), Vec::new());
        let mut synonyms = BTreeSet::new();
        for sample in samples {
            synonyms.extend(sample.how.same.iter().filter_map(|texts| texts.first()));
            match (sample.provenance, &mut spelt) {
                (Provenance::Spelt(pieces), Some(all)) => all.extend(pieces),
                _ => spelt = None,
            }
            computed.push(if let Provenance::Computed(words) = sample.provenance {
                Some(words)
            } else {
                None
            });
        }
        let with_synonyms =
            |pieces: BTreeSet<&String>| Literals::new(pieces.union(&synonyms).copied());
        let literals = spelt.map(with_synonyms);
        let own_literals = own_pieces.map(|pieces| with_synonyms(pieces.iter().collect()));

        let expected = samples.iter().map(|sample| Shown {
            screens: &sample.expected,
            script: sample.script,
        });
        let actual = samples.iter().map_while(|sample| {
            Some(Shown {
                screens: sample.actual.as_ref()?,
                script: sample.script,
            })
        });
        let mut reference = Book::new(expected, literals.as_ref(), notations[0]);
        let mut student = Book::new(actual, own_literals.as_ref(), notations[1]);
        roles::mark_reference(&mut reference, &computed);
        roles::mark_student(&mut student, &reference);
        Self {
            slots: [Slots::of(&reference, true), Slots::of(&student, false)],
            books: [reference, student],
        }
    }

    fn evidence(&self) -> Evidence<'_> {
        let sides = Sides {
            reference: &self.slots[0],
            student: &self.slots[1],
        };
        Evidence {
            reference: &self.books[0],
            student: &self.books[1],
            pairing: Pairing::find(sides),
            labels: Labels::of(sides.reference),
            sides,
        }
    }
}

impl Evidence<'_> {
    fn agreement(&self) -> usize {
        self.pairing.equal_runs(self.sides)
    }
}

/// What is judged in the expected outputs of these cases, each thing in a few words.
#[derive(Default)]
pub struct Outline {
    pub values: Vec<String>,
    pub messages: Vec<String>,
    pub has_drawings: bool,
    /// Results that are the same in every case, so that a program need not work them out.
    pub constants: Vec<String>,
}

pub fn outline(samples: &[Sample]) -> Outline {
    let reading = Reading::new(samples, None, [Notation::Plain; 2]);
    let evidence = reading.evidence();
    let drawings = Drawings::of(&evidence);
    let mut outline = Outline {
        has_drawings: drawings.are_judged(),
        ..Outline::default()
    };
    let mut forms = vec![(None, BTreeSet::new()); evidence.sides.reference.all.len()];
    for placed in (0..samples.len()).flat_map(|run| evidence.kept(Side::Reference, run)) {
        let (first, seen) = &mut forms[placed.value.slot];
        first.get_or_insert(placed);
        seen.insert(&placed.value.form);
    }
    for (placed, seen) in forms
        .into_iter()
        .filter_map(|(first, seen)| Some((first?, seen)))
    {
        let name = name_of(placed)
            .unwrap_or_else(|| format!("those in lines like {}", cite(placed.line.text)));
        if placed.slot.nature == Nature::Constant || outline.values.contains(&name) {
            continue;
        }
        if seen.len() == 1 && placed.slot.tally.runs() > 1 {
            outline.constants.push(name.clone());
        }
        outline.values.push(name);
    }
    let outcomes = outcomes_of(&evidence, &drawings);
    for (index, message) in outcomes.messages.iter().enumerate() {
        let text = cite(outcomes.phrase(index).example);
        if message.need != Need::Nothing {
            outline.messages.push(text);
        } else if !outcomes.phrase(index).is_label {
            outline.constants.push(text);
        }
    }
    outline
}

/// The places of the numbers and words in a line that the reference's source does not spell out.
pub fn worked_out(line: &str, pieces: &Pieces) -> Vec<Range<usize>> {
    let spelt = Literals::new(pieces).find_in(line);
    let tokens = token::split(line, Notation::Plain, Some(&spelt)).into_iter();
    let values =
        tokens.filter(|token| token.kind != Kind::Symbol && token.origin == Origin::Computed);
    values.map(|token| token.start..token.end()).collect()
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
