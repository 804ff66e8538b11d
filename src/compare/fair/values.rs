//! Comparing the values of one case.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::book::{Book, TokenLine};
use super::labels::{self, Labels, Naming};
use super::lexicon;
use super::number::{self, Likeness};
use super::pairing::{Side, Sides, SlotPairing};
use super::slots::{SlotRole, Value, ValueSlot};
use super::token::{Origin, Term};
use crate::base::text::{printable, shorten};
use crate::compare::difference::{Consequence, Difference, cite};
use crate::findings::{OutputRule, Question};
use crate::output::TokenKind;
use crate::suite::spec::Comparison;

const MOST_LINES_SEARCHED: usize = 20;
/// In words. A longer label is a sentence, which cannot be the subject of another.
const LONGEST_NAME: usize = 4;

/// Both programs' runs, with what was learnt from all of them.
pub struct Alignment<'a> {
    pub reference: &'a Book<'a>,
    pub student: &'a Book<'a>,
    pub sides: Sides<'a>,
    pub pairing: SlotPairing,
    pub labels: Labels,
}

/// A value that is compared, in its surroundings.
#[derive(Clone, Copy)]
pub struct Placed<'a> {
    pub value: &'a Value,
    pub slot: &'a ValueSlot,
    pub line: &'a TokenLine<'a>,
    pub token: &'a Term<'a>,
}

pub fn by_line<'v, 'a>(values: &'v [Placed<'a>]) -> impl Iterator<Item = &'v [Placed<'a>]> {
    values.chunk_by(|a, b| a.value.line == b.value.line)
}

impl<'a> Alignment<'a> {
    pub fn book(&self, side: Side) -> &'a Book<'a> {
        match side {
            Side::Student => self.student,
            Side::Reference => self.reference,
        }
    }

    /// Whether both programs read as many lines in a run, so that their steps answer to each other.
    pub fn is_in_step(&self, run: usize) -> bool {
        self.student
            .runs
            .get(run)
            .is_some_and(|own| own.steps == self.reference.runs[run].steps)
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

    pub fn all(&self, side: Side, run: usize) -> Vec<Placed<'a>> {
        let values = self.sides.of(side).values[run].iter();
        values.map(|value| self.place(side, run, value)).collect()
    }

    /// What the student shows where the reference has a line that they lack: their first line there that is news.
    pub fn in_place_of(&self, run: usize, due: &TokenLine) -> Option<&'a TokenLine<'a>> {
        let (theirs, own) = (&self.reference.runs[run], &self.student.runs[run]);
        let is_known = |line: &TokenLine| {
            line.is_prompt || line.is_opening || theirs.lines.iter().any(|it| it.text == line.text)
        };
        let at_that_step = own
            .lines
            .iter()
            .filter(|line| line.step == due.step.min(own.steps.saturating_sub(1)));
        at_that_step
            .take(MOST_LINES_SEARCHED)
            .find(|line| !is_known(line) && !line.is_all_symbols())
    }

    /// The values of one run that are compared.
    pub fn kept(&self, side: Side, run: usize) -> Vec<Placed<'a>> {
        let kept = self.pairing.kept(self.sides, side, run).into_iter();
        kept.map(|value| self.place(side, run, value)).collect()
    }

    /// The reference's, and the student's.
    pub fn both_kept(&self, run: usize) -> [Vec<Placed<'a>>; 2] {
        [Side::Reference, Side::Student].map(|side| self.kept(side, run))
    }

    /// The line and token of each value that is not compared because it never changes.
    pub fn constants_aside(&self, side: Side, run: usize) -> HashSet<(usize, usize)> {
        let slots = self.sides.of(side);
        let is_aside = |value: &&Value| {
            self.pairing.is_aside(side, value.slot)
                && slots.all[value.slot].role == SlotRole::Constant
        };
        let aside = slots.values[run].iter().filter(is_aside);
        aside.map(|value| (value.line, value.token)).collect()
    }

    pub fn check_values(&self, run: usize, how: &Comparison) -> Vec<Difference> {
        let [wanted, given] = self.both_kept(run);
        let mut found = self.compare(run, &wanted, &given, how);
        if OutputRule::LabelOrder.when(found.iter().any(Difference::is_sure))
            && let Some(sorted) = self.in_order_of_labels(&wanted, &given)
        {
            found = self.compare(run, &wanted, &sorted, how);
        }
        let noughts = self.noughts_left_out(run);
        if found.iter().any(Difference::is_sure)
            && let Some(first) = noughts.first()
        {
            let mut rest = wanted.clone();
            rest.retain(|one| {
                noughts
                    .iter()
                    .all(|nought| !std::ptr::eq(nought.value, one.value))
            });
            let text = format!(
                "May a line be left out that only shows a 0 or counts the turns, as {}?",
                cite(first.line.text)
            );
            let question = Question::new(OutputRule::Nought, "", text)
                .of_a_kind(format!("{} left out", cite(first.line.text)));
            // At the end it is likelier to be the result itself.
            let is_mid_dialogue = noughts
                .iter()
                .all(|it| it.line.step + 1 < self.reference.runs[run].steps);
            let until = Consequence::until(question.among(OutputRule::Omission), is_mid_dialogue);
            let at = wanted
                .iter()
                .position(|one| std::ptr::eq(first.value, one.value));
            found = self.compare(run, &rest, &given, how);
            found.push(
                self.miscount(run, &wanted, &given, at.unwrap_or(0), true)
                    .so(until),
            );
        }
        found.extend(self.unexplained_extra(run, &wanted));
        found
    }

    /// The zeros and counts of turns that the reference shows in mid-dialogue, at steps where the student shows no number.
    pub fn noughts_left_out(&self, run: usize) -> Vec<Placed<'a>> {
        let [wanted, given] = self.both_kept(run);
        if !self.is_in_step(run) || wanted.len() <= given.len() {
            return Vec::new();
        }
        let shown = BTreeSet::from_iter(
            given
                .iter()
                .filter(|it| it.token.kind == TokenKind::Number)
                .map(|it| it.line.step),
        );
        let is_left_out = |one: &Placed| {
            let step = one.line.step;
            (one.value.form == "0" || one.slot.role == SlotRole::Incidental)
                && one.slot.has_prose
                && step > 0
                && (step + 1 < self.reference.runs[run].steps
                    || self.student.runs[run]
                        .lines
                        .last()
                        .is_some_and(|it| it.step == step))
                && !shown.contains(&step)
        };
        let is_ever_shown = self
            .student
            .runs
            .iter()
            .enumerate()
            .any(|(run, _)| !self.kept(Side::Student, run).is_empty());
        wanted
            .into_iter()
            .filter(|one| OutputRule::Nought.when(is_ever_shown && is_left_out(one)))
            .collect()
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
    ) -> Vec<Difference> {
        let mut found = Vec::new();
        let name = |placed| name_of(placed).unwrap_or("a value".into());
        for (at, (&one, &other)) in wanted.iter().zip(given).enumerate() {
            let wrong = || {
                let (lines, own, theirs) = ([one.line, other.line], shown(other), shown(one));
                Difference::of(
                    OutputRule::WrongValue,
                    lines.map(Some),
                    &other.value.form.to_lowercase(),
                )
                .summed_up(format!("{} is wrong", name(one)))
                .saying(format!("{} is {own}, not {theirs}", full_name(wanted, at)))
            };
            let (rule, what) = match self.likeness(one, other, how) {
                Likeness::Different if self.is_of_other_step(run, [wanted, given], at) => {
                    return vec![self.miscount(
                        run,
                        wanted,
                        given,
                        at,
                        one.line.step < other.line.step,
                    )];
                }
                // A number in a message is no result that could be wrong.
                Likeness::Different
                    if one.slot.role == SlotRole::Constant
                        && other.slot.role > SlotRole::Constant =>
                {
                    let lines = [one.line, other.line].map(Some);
                    return vec![
                        Difference::of(OutputRule::WrongMessage, lines, "a result")
                            .summed_up("a result is printed in the place of a message"),
                    ];
                }
                Likeness::Different => return vec![wrong()],
                Likeness::Rounded if found.is_empty() => (
                    OutputRule::Decimals,
                    "have more or fewer decimals than expected",
                ),
                Likeness::Padded if found.len() < 2 => (OutputRule::Zeros, "start with zeros"),
                _ => continue,
            };
            let (own, theirs) = (shown(other), shown(one));
            let text = format!("May a number {what}, as {own} for {theirs}?");
            let until =
                Consequence::until(Question::new(rule, "", text), rule == OutputRule::Decimals);
            found.push(wrong().so(until));
        }
        let shared = wanted.len().min(given.len());
        if wanted.len() != given.len() {
            return vec![self.miscount(run, wanted, given, shared, wanted.len() > shared)];
        }
        found.extend(self.false_extreme(run, wanted, given));
        found.extend(self.misnamed(wanted, given));
        found
    }

    /// Right values that each come one typed line late, as when a state is shown before it is changed.
    pub fn lag(&self, run: usize) -> Option<Difference> {
        let [wanted, given] = self.both_kept(run);
        let (one, other) = (wanted.first()?, given.first()?);
        let is_late = wanted
            .iter()
            .zip(&given)
            .all(|(one, other)| other.line.step == one.line.step + 1);
        let text = "May each result be shown only after the next line has been typed?";
        (self.is_in_step(run) && is_late && other.line.step < given.last()?.line.step).then(|| {
            Difference::of(OutputRule::Lag, [Some(one.line), Some(other.line)], "lag")
                .summed_up("each result is shown one input too late")
                .saying(format!(
                    "{} is shown one input too late",
                    cite(other.line.text)
                ))
                .so(Consequence::FailsUntil(Question::new(
                    OutputRule::Lag,
                    "",
                    text.into(),
                )))
        })
    }

    /// Whether two values answer different typed lines, in programs that answer as they go.
    fn is_of_other_step(&self, run: usize, [wanted, given]: [&[Placed]; 2], at: usize) -> bool {
        let is_same_step = |at: usize| wanted[at].line.step == given[at].line.step;
        self.is_in_step(run)
            && wanted.len() != given.len()
            && !is_same_step(at)
            && (0..at).all(is_same_step)
    }

    fn miscount(
        &self,
        run: usize,
        wanted: &[Placed],
        given: &[Placed],
        at: usize,
        is_missing: bool,
    ) -> Difference {
        if is_missing {
            let missing = wanted[at];
            let in_its_place = self.student.runs[run]
                .lines
                .get(missing.value.line)
                .filter(|line| !self.is_in_step(run) || line.step == missing.line.step);
            let (which, value) = (full_name(wanted, at), shown(missing));
            return Difference::of(
                OutputRule::MissingValue,
                [Some(missing.line), in_its_place],
                "",
            )
            .summed_up(format!(
                "{} is missing",
                name_of(missing).unwrap_or("a value".into())
            ))
            .saying(format!("{which} is missing; it should be {value}"));
        }
        let extra = given[at];
        let in_its_place = self.reference.runs[run].lines.get(extra.value.line);
        let (lines, line) = ([in_its_place, Some(extra.line)], cite(extra.line.text));
        Difference::of(OutputRule::SurplusValue, lines, &extra.value.form)
            .saying(format!("{} is one value too many, in {line}", shown(extra)))
            .summed_up("too many values are printed")
    }

    /// A typed number that only the student calls the smallest or the largest, though the run has a better.
    fn false_extreme(&self, run: usize, wanted: &[Placed], given: &[Placed]) -> Option<Difference> {
        let ([one], [other]) = (wanted, given) else {
            return None;
        };
        let is_largest =
            labels::extreme_of(other.slot).filter(|_| labels::names_something_else(one.slot))?;
        let typed = self.student.runs[run].input.iter().flatten();
        let typed = Vec::from_iter(typed.filter_map(|it| it.parse::<f64>().ok()));
        let value = other
            .value
            .form
            .parse::<f64>()
            .ok()
            .filter(|it| typed.contains(it))?;
        // The first may be a count, and the last an end mark.
        let mut inner = typed.get(1..typed.len() - 1)?.iter();
        let [own, theirs] = [other, one].map(|placed| cite(placed.line.text));
        let question = Question::new(
            OutputRule::Label,
            &format!("{}\n{}", other.slot.name(), one.slot.name()).to_lowercase(),
            format!("Does {own} mean {theirs}?"),
        );
        OutputRule::FalseExtreme
            .when(inner.any(|&it| if is_largest { it > value } else { it < value }))
            .then(|| {
                Difference::of(
                    OutputRule::WrongLabel,
                    [Some(one.line), Some(other.line)],
                    &other.slot.name().to_lowercase(),
                )
                .summed_up(format!("{} has a wrong label", one.slot.name()))
                .so(Consequence::PassesUntil(question))
            })
    }

    pub fn likeness(&self, wanted: Placed, given: Placed, how: &Comparison) -> Likeness {
        if wanted.token.text == given.token.text {
            return Likeness::Same;
        }
        if wanted.token.kind != TokenKind::Number || given.token.kind != TokenKind::Number {
            return match OutputRule::SpeltWord.when(is_same_word(wanted.token, given.token)) {
                true => Likeness::Same,
                false => Likeness::Different,
            };
        }
        let expected = self.reference.notation.plain(wanted.token.text);
        let actual = self.student.notation.plain(given.token.text);
        let likeness = number::likeness(&expected, &actual, how);
        let is_other_width = expected.len() != actual.len() && !expected.contains('.');
        match (number::is_padded(&expected), number::is_padded(&actual)) {
            _ if likeness != Likeness::Same => likeness,
            (true, false) if OutputRule::Padding.when(!may_drop_zeros(wanted)) => {
                Likeness::Different
            }
            (true, true) if OutputRule::Padding.when(is_other_width) => Likeness::Different,
            (false, true) if !is_field(given) => Likeness::Padded,
            _ => Likeness::Same,
        }
    }

    /// Right values in the right order, but under each other's names.
    fn misnamed(&self, wanted: &[Placed], given: &[Placed]) -> Option<Difference> {
        let mut seen = BTreeSet::new();
        let mut taken = BTreeMap::new();
        let is_of_other_kind = |slot: usize, one: Placed| {
            wanted
                .iter()
                .any(|it| it.value.slot == slot && it.token.kind != one.token.kind)
        };
        for (&one, &other) in wanted.iter().zip(given) {
            if seen.insert((one.value.slot, other.value.slot)) && !one.slot.is_conditional {
                match self.labels.naming(one.value.slot, other.slot) {
                    Naming::Harmless => {}
                    Naming::Other(rival)
                        if OutputRule::OtherKind.when(is_of_other_kind(rival, one)) => {}
                    naming => drop(taken.insert(one.value.slot, (naming, one, other))),
                }
            }
        }
        let forms = |slot: usize| {
            let own = wanted.iter().filter(move |it| it.value.slot == slot);
            own.map(|placed| &placed.value.form)
        };
        for (&slot, &(naming, one, other)) in &taken {
            let named = self.labels.named_by(other.slot);
            if OutputRule::EqualValues.when(named.is_some_and(|named| forms(named).eq(forms(slot))))
            {
                continue;
            }
            let [own, theirs] = [other, one].map(|placed| cite(&placed.slot.name()));
            let (lines, essence) = ([one.line, other.line], other.slot.name().to_lowercase());
            let mut wrong = Difference::of(OutputRule::WrongLabel, lines.map(Some), &essence)
                .summed_up(format!("{} has another value's label", one.slot.name()))
                .saying(format!("{} is called {own}, not {theirs}", shown(other)));
            if matches!(naming, Naming::Other(rival) if !taken.contains_key(&rival)) {
                let subject = format!("{own}\n{theirs}").to_lowercase();
                let text = format!("Does the label {own} mean {theirs}?");
                let question = Question::new(OutputRule::Label, &subject, text)
                    .of_a_kind(format!("the label {own} for {theirs}"));
                wrong.consequence = Consequence::until(question, false);
            }
            return Some(wrong);
        }
        None
    }

    /// A value that the reference does not print, and that nothing in the input explains.
    pub fn unexplained_extra(&self, run: usize, wanted: &[Placed]) -> Option<Difference> {
        let restated: HashSet<_> = wanted.iter().map(|placed| &placed.value.form).collect();
        let given = self.kept(Side::Student, run);
        let are_named = wanted
            .iter()
            .zip(&given)
            .all(|(one, other)| labels::likeness(one.slot, other.slot) > 0);
        let is_unexplained = |value: &&Value| {
            let has_label = !self.sides.student.all[value.slot].label.is_empty();
            let placed = self.place(Side::Student, run, value);
            let is_in_text = placed.token.origin == Origin::Spelt && placed.slot.has_prose;
            self.pairing.is_aside(Side::Student, value.slot)
                && !OutputRule::SpeltExtra.when(is_in_text)
                && !OutputRule::LabelledExtra.when(are_named && has_label)
                && !OutputRule::Restated.when(restated.contains(&value.form))
                && !self.sides.is_harmless(&self.sides.student.all[value.slot])
        };
        let value = self.sides.student.values[run].iter().find(is_unexplained)?;
        let line = self.place(Side::Student, run, value).line;
        let example = cite(line.text);
        let text =
            format!("May a program print more values beside the right ones, as in {example}?");
        let until = Consequence::PassesUntil(Question::new(OutputRule::ExtraValues, "", text));
        let extra = Difference::of(OutputRule::SurplusValue, [None, Some(line)], "extra values")
            .summed_up("values are printed that were not asked for");
        Some(extra.so(until))
    }
}

fn shown(placed: Placed) -> String {
    match placed.token.kind {
        TokenKind::Number => shorten(placed.token.text, 60),
        _ => cite(placed.token.text),
    }
}

/// A word that both programs worked out must be exact. One that was typed into a source is wording too.
fn is_same_word(wanted: &Term, given: &Term) -> bool {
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
        && placed.slot.role < SlotRole::Result;
    let after = placed.line.text[placed.token.end()..].trim_start();
    let is_unit = first == last && words[first].len() == 1 && after.starts_with(&words[first]);
    let name = printable(&shorten(
        &words[first..=last].join(" ").replace(" s ", "'s "),
        50,
    ));
    (!is_subject && !is_unit).then(|| match last - first < LONGEST_NAME {
        true => name,
        false => format!("the value in \"{name}\""),
    })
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
    let before = before.strip_suffix([':', '/', '-', '.']).unwrap_or("");
    let after = after.strip_prefix([':', '/', '-', '.']).unwrap_or("");
    OutputRule::DateField.when(before.ends_with(is_digit) || after.starts_with(is_digit))
}

/// People write 9:05 and 1/5/2026, but not 9:5.
fn may_drop_zeros(placed: Placed) -> bool {
    let before = &placed.line.text[..placed.token.start];
    is_field(placed)
        && !before
            .strip_suffix(':')
            .is_some_and(|hours| hours.ends_with(|letter: char| letter.is_ascii_digit()))
}
