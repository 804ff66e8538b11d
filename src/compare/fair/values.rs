//! Comparing the values of one case.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::book::{Book, Line};
use super::labels::{Labels, Naming};
use super::lexicon;
use super::number::{self, Agreement};
use super::objection::{Objection, cite};
use super::pairing::{Pairing, Side, Sides};
use super::slots::{Nature, Slot, Value};
use super::token::{Kind, Origin, Token};
use crate::judgement::Question;
use crate::suite::spec::Comparison;
use crate::text::{printable, shorten};

/// Both programs' runs, with what was learnt from all of them.
pub struct Evidence<'a> {
    pub reference: &'a Book<'a>,
    pub student: &'a Book<'a>,
    pub sides: Sides<'a>,
    pub pairing: Pairing,
    pub labels: Labels,
}

/// How a student's value stands to the reference's.
enum Likeness {
    Same,
    Rounded,
    /// It starts with zeros that the reference's has not.
    Padded,
    Different,
}

/// A value that is compared, in its surroundings.
#[derive(Clone, Copy)]
pub struct Placed<'a> {
    pub value: &'a Value,
    pub slot: &'a Slot,
    pub line: &'a Line<'a>,
    pub token: &'a Token<'a>,
}

impl<'a> Evidence<'a> {
    pub fn book(&self, side: Side) -> &'a Book<'a> {
        match side {
            Side::Student => self.student,
            Side::Reference => self.reference,
        }
    }

    fn place(&self, side: Side, run: usize, value: &'a Value) -> Placed<'a> {
        let slots = self.sides.of(side);
        let line = &self.book(side).runs[run].lines[value.line];
        Placed {
            value,
            slot: &slots.all[value.slot],
            line,
            token: &line.tokens[value.token],
        }
    }

    /// The values of one run that are compared.
    pub fn kept(&self, side: Side, run: usize) -> Vec<Placed<'a>> {
        let kept = self.pairing.kept(self.sides, side, run).into_iter();
        kept.map(|value| self.place(side, run, value)).collect()
    }

    /// The line and token of each value that is not compared because it never changes.
    pub fn constants_aside(&self, side: Side, run: usize) -> HashSet<(usize, usize)> {
        let slots = self.sides.of(side);
        let is_aside = |value: &&Value| {
            self.pairing.is_aside(side, value.slot)
                && slots.all[value.slot].nature == Nature::Constant
        };
        slots.values[run]
            .iter()
            .filter(is_aside)
            .map(|value| (value.line, value.token))
            .collect()
    }

    pub fn check_values(&self, run: usize, how: &Comparison) -> Vec<Objection> {
        let (wanted, given) = (
            self.kept(Side::Reference, run),
            self.kept(Side::Student, run),
        );
        let mut objections = self.compare(run, &wanted, &given, how);
        if objections.iter().any(|objection| objection.doubt.is_none())
            && let Some(sorted) = self.in_order_of_labels(&wanted, &given)
        {
            objections = self.compare(run, &wanted, &sorted, how);
        }
        objections.extend(self.unexplained_extra(run, &wanted));
        objections
    }

    /// Results that have the reference's labels may come in any order.
    fn in_order_of_labels(
        &self,
        wanted: &[Placed],
        given: &[Placed<'a>],
    ) -> Option<Vec<Placed<'a>>> {
        let lists =
            |values: &[Placed]| values.chunk_by(|a, b| a.value.slot == b.value.slot).count();
        let mut order: BTreeMap<usize, usize> = BTreeMap::new();
        for (at, placed) in wanted.iter().enumerate() {
            order.entry(placed.value.slot).or_insert(at);
        }
        if wanted.len() != given.len()
            || lists(wanted) != order.len()
            || lists(given) != order.len()
        {
            return None;
        }
        let mut sorted = BTreeMap::new();
        for list in given.chunk_by(|a, b| a.value.slot == b.value.slot) {
            sorted.insert(order.get(&self.labels.named_by(list[0].slot)?)?, list);
        }
        (sorted.len() == order.len()).then(|| sorted.into_values().flatten().copied().collect())
    }

    fn compare(
        &self,
        run: usize,
        wanted: &[Placed],
        given: &[Placed],
        how: &Comparison,
    ) -> Vec<Objection> {
        let mut objections = Vec::new();
        for (at, (&one, &other)) in wanted.iter().zip(given).enumerate() {
            let wrong = || {
                let message = format!(
                    "{} is {}, not {}",
                    full_name(wanted, at),
                    shown(other),
                    shown(one)
                );
                let objection = Objection::new(
                    Some(one.line),
                    Some(other.line),
                    &other.value.form.to_lowercase(),
                );
                objection.saying(
                    format!("{} is wrong", name_of(one).unwrap_or("a value".into())),
                    Some(message),
                )
            };
            let ask = |kind: &str, what: &str| {
                Question::new(
                    kind,
                    "",
                    format!(
                        "May a number {what}, as {} for {}?",
                        shown(other),
                        shown(one)
                    ),
                )
            };
            match self.likeness(one, other, how) {
                Likeness::Different => return vec![wrong()],
                Likeness::Rounded if objections.is_empty() => {
                    objections.push(wrong().asking(
                        ask("decimals", "have more or fewer decimals than expected"),
                        true,
                    ));
                }
                Likeness::Padded if objections.len() < 2 => {
                    objections.push(wrong().asking(ask("zeros", "start with zeros"), false))
                }
                _ => {}
            }
        }
        let shared = wanted.len().min(given.len());
        if let Some(&missing) = wanted.get(shared) {
            let in_its_place = self.student.runs[run].lines.get(missing.value.line);
            let message = format!(
                "{} is missing; it should be {}",
                full_name(wanted, shared),
                shown(missing)
            );
            let objection = Objection::new(Some(missing.line), in_its_place, "");
            return vec![objection.saying(
                format!(
                    "{} is missing",
                    name_of(missing).unwrap_or("a value".into())
                ),
                Some(message),
            )];
        } else if let Some(&extra) = given.get(shared) {
            let in_its_place = self.reference.runs[run].lines.get(extra.value.line);
            let message = format!(
                "{} is one value too many, in {}",
                shown(extra),
                cite(extra.line.text)
            );
            let objection = Objection::new(in_its_place, Some(extra.line), &extra.value.form);
            return vec![objection.saying("too many values are printed".into(), Some(message))];
        }
        objections.extend(self.misnamed(wanted, given));
        objections
    }

    fn likeness(&self, wanted: Placed, given: Placed, how: &Comparison) -> Likeness {
        if wanted.token.text == given.token.text {
            return Likeness::Same;
        }
        if wanted.token.kind != Kind::Number || given.token.kind != Kind::Number {
            return if is_same_word(wanted.token, given.token) {
                Likeness::Same
            } else {
                Likeness::Different
            };
        }
        let expected = self.reference.notation.plain(wanted.token.text);
        let actual = self.student.notation.plain(given.token.text);
        match number::agreement(&expected, &actual, how) {
            Agreement::Different => Likeness::Different,
            Agreement::Rounded => Likeness::Rounded,
            Agreement::Equal => match (number::is_padded(&expected), number::is_padded(&actual)) {
                (true, false) if !may_drop_zeros(wanted) => Likeness::Different,
                (true, true) if expected.len() != actual.len() && !expected.contains('.') => {
                    Likeness::Different
                }
                (false, true) if !is_field(given) => Likeness::Padded,
                _ => Likeness::Same,
            },
        }
    }

    /// Right values in the right order, but under each other's names.
    fn misnamed(&self, wanted: &[Placed], given: &[Placed]) -> Option<Objection> {
        let mut seen = BTreeSet::new();
        let mut taken = BTreeMap::new();
        for (&one, &other) in wanted.iter().zip(given) {
            if seen.insert((one.value.slot, other.value.slot)) && !one.slot.is_conditional {
                match self.labels.naming(one.value.slot, other.slot) {
                    Naming::Harmless => {}
                    naming => drop(taken.insert(one.value.slot, (naming, one, other))),
                }
            }
        }
        let forms = |slot: usize| {
            wanted
                .iter()
                .filter(move |placed| placed.value.slot == slot)
                .map(|placed| &placed.value.form)
        };
        for (&slot, &(naming, one, other)) in &taken {
            let message = format!(
                "{} is called {}, not {}",
                shown(other),
                cite(&other.slot.name()),
                cite(&one.slot.name())
            );
            let objection = Objection::new(
                Some(one.line),
                Some(other.line),
                &other.slot.name().to_lowercase(),
            )
            .saying(
                format!("{} has another value's label", one.slot.name()),
                Some(message),
            );
            let named = self.labels.named_by(other.slot);
            if named.is_some_and(|named| forms(named).eq(forms(slot))) {
                continue;
            }
            return Some(match naming {
                Naming::Other(rival) if !taken.contains_key(&rival) => {
                    let [own, theirs] = [other, one].map(|placed| cite(&placed.slot.name()));
                    let subject = format!("{own}\n{theirs}").to_lowercase();
                    objection.asking(
                        Question::new(
                            "label",
                            &subject,
                            format!("Does the label {own} mean {theirs}?"),
                        ),
                        false,
                    )
                }
                _ => objection,
            });
        }
        None
    }

    /// A value that the reference does not print, and that nothing in the input explains.
    pub fn unexplained_extra(&self, run: usize, wanted: &[Placed]) -> Option<Objection> {
        let restated: HashSet<_> = wanted.iter().map(|placed| &placed.value.form).collect();
        let is_unexplained = |value: &&Value| {
            self.pairing.is_aside(Side::Student, value.slot)
                && !restated.contains(&value.form)
                && !self.sides.is_harmless(&self.sides.student.all[value.slot])
        };
        let extra = self.place(
            Side::Student,
            run,
            self.sides.student.values[run].iter().find(is_unexplained)?,
        );
        let text = format!(
            "May a program print more values beside the right ones, as in {}?",
            cite(extra.line.text)
        );
        let objection = Objection::new(None, Some(extra.line), "extra values");
        Some(
            objection
                .saying("values are printed that were not asked for".into(), None)
                .asking(Question::new("extra-values", "", text), true),
        )
    }
}

fn shown(placed: Placed) -> String {
    match placed.token.kind {
        Kind::Number => shorten(placed.token.text, 60),
        _ => cite(placed.token.text),
    }
}

/// A word that both programs worked out must be exact. One that was typed into a source is wording too.
fn is_same_word(wanted: &Token, given: &Token) -> bool {
    let [intended, written] = [wanted.lower(), given.lower()];
    let is_spelt = given.origin == Origin::Spelt || wanted.origin == Origin::Spelt;
    if intended == written {
        wanted.origin == Origin::Unknown || (is_spelt && intended.len() > 1)
    } else {
        is_spelt
            && wanted.origin != Origin::Computed
            && lexicon::is_misspelling(&intended, &written)
    }
}

/// What the reference calls a value. In "7 is odd", it calls it nothing.
pub fn name_of(placed: Placed) -> Option<String> {
    let words = &placed.slot.label;
    let is_telling = |word: &String| !lexicon::is_filler(&word.to_lowercase());
    let (first, last) = (
        words.iter().position(is_telling)?,
        words.iter().rposition(is_telling)?,
    );
    let is_subject = placed.value.token == 0
        && placed.slot.is_conditional
        && placed.slot.nature < Nature::Result;
    (!is_subject).then(|| printable(&shorten(&words[first..=last].join(" "), 50)))
}

/// The name, and the place among its like if it has any.
fn full_name(all: &[Placed], at: usize) -> String {
    let name = name_of(all[at]);
    let is_like = |other: &&Placed| name.is_none() || other.value.slot == all[at].value.slot;
    let place = all[..=at].iter().filter(is_like).count();
    match (all.iter().filter(is_like).count(), &name) {
        (1, None) => "the value".into(),
        (1, Some(name)) => name.clone(),
        (total, None) => format!("value {place} of {total}"),
        (total, Some(name)) => format!("{name} (value {place} of {total})"),
    }
}

/// One of the numbers of a time or a date.
fn is_field(placed: Placed) -> bool {
    let text = placed.line.text;
    let (before, after) = (&text[..placed.token.start], &text[placed.token.end()..]);
    let is_digit = |letter: char| letter.is_ascii_digit();
    before
        .strip_suffix([':', '/', '-', '.'])
        .is_some_and(|before| before.ends_with(is_digit))
        || after
            .strip_prefix([':', '/', '-', '.'])
            .is_some_and(|after| after.starts_with(is_digit))
}

/// People write 9:05 and 1/5/2026, but not 9:5.
fn may_drop_zeros(placed: Placed) -> bool {
    let before = &placed.line.text[..placed.token.start];
    is_field(placed)
        && !before
            .strip_suffix(':')
            .is_some_and(|hours| hours.ends_with(|letter: char| letter.is_ascii_digit()))
}
