//! From the screens of all cases to evidence about both programs.

use std::collections::BTreeSet;

use super::book::{Book, Shown};
use super::labels::Labels;
use super::literals::{Literals, Pieces};
use super::number::Notation;
use super::pairing::{Pairing, Side, Sides};
use super::roles;
use super::slots::Slots;
use super::values::Evidence;
use crate::compare::screen::Screen;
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

/// A choice in reading the runs that only both programs together can settle.
#[derive(Clone, Copy, Default)]
struct Way {
    /// The reference's, then the student's.
    notations: [Notation; 2],
    /// One program may work out a constant that the other writes into its text.
    counts_digits_beside_values: bool,
}

/// Both programs' runs, with their values and slots.
pub struct Reading<'a> {
    books: [Book<'a>; 2],
    slots: [Slots; 2],
}

fn notations_of<'a>(mut screens: impl Iterator<Item = &'a Screen>) -> &'static [Notation] {
    if screens.any(|screen| Notation::matters_in(&screen.text)) {
        &Notation::ALL
    } else {
        &[Notation::Plain]
    }
}

impl<'a> Reading<'a> {
    /// Starts from the plainest way to read the runs, and takes another only if more of them then agree.
    pub fn best(samples: &'a [Sample], own_pieces: Option<&Pieces>) -> Self {
        let mut way = Way::default();
        let mut best = Self::new(samples, own_pieces, way);
        if best.books.iter().any(roles::has_digits_beside_values) {
            let other = Way {
                counts_digits_beside_values: true,
                ..way
            };
            let reading = Self::new(samples, own_pieces, other);
            if reading.runs_of_equal_length() > best.runs_of_equal_length() {
                (best, way) = (reading, other);
            }
        }

        let of_reference = notations_of(samples.iter().flat_map(|sample| &sample.expected));
        let of_student = notations_of(
            samples
                .iter()
                .flat_map(|sample| sample.actual.iter().flatten()),
        );
        let pairs = of_reference
            .iter()
            .flat_map(|&one| of_student.iter().map(move |&other| [one, other]));
        for notations in pairs.filter(|[one, other]| one != other) {
            let most = best.equal_runs();
            if most == best.books[1].runs.len() {
                break;
            }
            let reading = Self::new(samples, own_pieces, Way { notations, ..way });
            if reading.books.iter().all(Book::fits_its_notation) && reading.equal_runs() > most {
                best = reading;
            }
        }
        best
    }

    fn equal_runs(&self) -> usize {
        let evidence = self.evidence();
        evidence.pairing.equal_runs(evidence.sides)
    }

    /// Runs that have as many values as they should, with none that would need a question.
    fn runs_of_equal_length(&self) -> usize {
        let evidence = self.evidence();
        let is_even = |&run: &usize| {
            let [wanted, given] =
                [Side::Reference, Side::Student].map(|side| evidence.kept(side, run));
            wanted.len() == given.len() && evidence.unexplained_extra(run, &wanted).is_none()
        };
        (0..self.books[1].runs.len()).filter(is_even).count()
    }

    fn new(samples: &'a [Sample], own_pieces: Option<&Pieces>, way: Way) -> Self {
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
        let mut reference = Book::new(expected, literals.as_ref(), way.notations[0]);
        let mut student = Book::new(actual, own_literals.as_ref(), way.notations[1]);
        roles::mark_reference(&mut reference, &computed);
        roles::mark_student(&mut student, &reference);
        if way.counts_digits_beside_values {
            roles::mark_digits_beside_values(&mut reference);
            roles::mark_digits_beside_values(&mut student);
        }
        Self {
            slots: [Slots::of(&reference, true), Slots::of(&student, false)],
            books: [reference, student],
        }
    }

    pub fn evidence(&self) -> Evidence<'_> {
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
