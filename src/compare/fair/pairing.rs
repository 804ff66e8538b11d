//! Which of each program's slots are compared. It is decided once, for all cases, so that a stray
//! value can never stand in for a wrong one.

use crate::findings::OutputRule;
use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};

use super::labels;
use super::slots::{SlotRole, Slots, Value, ValueSlot};

/// Only this many slots of a side, the fullest, can be set aside one at a time.
const MOST_CANDIDATES: usize = 48;
/// Past this many values, ties are not broken by how many of them match.
const MOST_VALUES_WEIGHED: usize = 5000;
/// From this many runs on, an echo is no coincidence.
const RUNS_THAT_PROVE_AN_ECHO: usize = 3;

/// One of the two programs.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Side {
    Student,
    Reference,
}

/// The slots that are left out of the comparison.
#[derive(Clone, Default)]
pub struct SlotPairing {
    aside: BTreeSet<(Side, usize)>,
}

/// Both programs' slots.
#[derive(Clone, Copy)]
pub struct Sides<'a> {
    pub reference: &'a Slots,
    pub student: &'a Slots,
}

impl<'a> Sides<'a> {
    pub fn of(self, side: Side) -> &'a Slots {
        match side {
            Side::Student => self.student,
            Side::Reference => self.reference,
        }
    }

    fn runs(self) -> std::ops::Range<usize> {
        0..self.student.values.len()
    }

    /// Whether a student's slot may be left out with no question asked.
    pub fn is_harmless(self, slot: &ValueSlot) -> bool {
        match slot.role {
            SlotRole::Result => false,
            SlotRole::Picked => {
                let mut wanted = self.reference.all.iter();
                let is_none_due = wanted.all(|slot| slot.role < SlotRole::Picked);
                OutputRule::PickedAside.when(!slot.neighbours.is_empty() || is_none_due)
            }
            _ => true,
        }
    }

    /// The reference's values that only repeat what a reader knows already.
    pub fn is_optional(self, slot: &ValueSlot) -> bool {
        let is_result = |slot: &ValueSlot| slot.role >= SlotRole::Picked;
        let mut neighbours = slot.neighbours.iter().map(|&at| &self.reference.all[at]);
        let is_beside_result = OutputRule::BesideResult.when(neighbours.any(is_result));
        let is_in_message = OutputRule::InMessage.when(slot.is_conditional);
        let is_proven = || {
            OutputRule::ProvenEcho.when(slot.tally.runs() >= RUNS_THAT_PROVE_AN_ECHO)
                && self.reference.all.iter().any(is_result)
        };
        match slot.role {
            SlotRole::Constant => true,
            SlotRole::Incidental => is_beside_result || is_in_message,
            SlotRole::Echo if OutputRule::Extreme.when(labels::names_an_extreme(slot)) => false,
            SlotRole::Echo | SlotRole::Picked
                if OutputRule::Subject.when(labels::is_subject(slot)) =>
            {
                true
            }
            SlotRole::Echo => {
                is_beside_result || (slot.has_prose && (is_in_message || is_proven()))
            }
            SlotRole::Picked => is_in_message,
            SlotRole::Result => false,
        }
    }

    /// Whether a student's slot looks like the only one that could give one of the reference's results.
    fn is_claimed(self, index: usize) -> bool {
        let slot = &self.student.all[index];
        let wanted = self.reference.all.iter().take(MOST_CANDIDATES);
        let mut results = wanted.filter(|wanted| !self.is_optional(wanted));
        if slot.label.is_empty() {
            let is_in_a_row = !slot.has_prose && !slot.neighbours.is_empty();
            let mut later = self.student.all[index + 1..].iter();
            let is_last = later.all(|later| later.role != SlotRole::Result);
            return OutputRule::BareResult.when(slot.role == SlotRole::Result)
                && (is_in_a_row || is_last && results.any(|wanted| wanted.label.is_empty()));
        }
        if slot.role < SlotRole::Picked
            && (slot.role != SlotRole::Echo || !slot.neighbours.is_empty())
        {
            return false;
        }
        let others = || {
            let all = self.student.all.iter().enumerate();
            all.take(MOST_CANDIDATES).filter(|other| other.0 != index)
        };
        results.any(|wanted| {
            let likeness = labels::likeness(wanted, slot);
            let is_outranked = |&other: &usize| {
                slot.role < wanted.role && self.student.all[other].role == wanted.role
            };
            OutputRule::LikeLabel.when(likeness > 0 && !slot.neighbours.iter().any(is_outranked))
                && others().all(|(_, other)| {
                    other.role < slot.role || labels::likeness(wanted, other) < likeness
                })
        })
    }

    /// The slots that could be left out, the most innocent first.
    fn candidates(self) -> Vec<(Side, usize)> {
        let mut all = Vec::new();
        for (side, other) in [
            (Side::Student, Side::Reference),
            (Side::Reference, Side::Student),
        ] {
            let theirs: HashSet<_> = self.of(other).all.iter().map(|it| &it.context).collect();
            let mut own = Vec::from_iter(self.of(side).all.iter().enumerate());
            own.retain(|(_, slot)| !OutputRule::SameWords.when(theirs.contains(&slot.context)));
            own.sort_by_key(|(_, slot)| Reverse(slot.tally.total()));
            own.truncate(MOST_CANDIDATES);
            own.retain(|&(index, slot)| match side {
                Side::Student => !self.is_claimed(index),
                Side::Reference => self.is_optional(slot),
            });
            all.extend(own.iter().map(|(at, slot)| (slot.role, side, *at)));
        }
        all.sort_unstable();
        all.into_iter().map(|(_, side, at)| (side, at)).collect()
    }
}

impl SlotPairing {
    /// Starts from comparing everything and from comparing only results, and takes the better.
    pub fn find(sides: Sides) -> Self {
        let candidates = sides.candidates();
        let strict = Self::default().improved(sides, &candidates);
        let is_innocent = |&&(side, index): &&(Side, usize)| match side {
            Side::Student => sides.is_harmless(&sides.student.all[index]),
            Side::Reference => sides.reference.all[index].role < SlotRole::Picked,
        };
        let lenient = Self {
            aside: candidates.iter().filter(is_innocent).copied().collect(),
        }
        .improved(sides, &candidates);
        if OutputRule::OnlyResults.when(lenient.equal_runs(sides) > strict.equal_runs(sides)) {
            lenient
        } else {
            strict
        }
    }

    pub fn is_aside(&self, side: Side, slot: usize) -> bool {
        self.aside.contains(&(side, slot))
    }

    pub fn kept<'a>(&self, sides: Sides<'a>, side: Side, run: usize) -> Vec<&'a Value> {
        sides.of(side).values[run]
            .iter()
            .filter(|value| !self.is_aside(side, value.slot))
            .collect()
    }

    pub fn equal_runs(&self, sides: Sides) -> usize {
        let forms = |side, run| self.kept(sides, side, run).into_iter().map(|it| &it.form);
        sides
            .runs()
            .filter(|&run| forms(Side::Reference, run).eq(forms(Side::Student, run)))
            .count()
    }

    /// How many values agree, counting from both ends of each run.
    fn matches(&self, sides: Sides) -> usize {
        let mut matches = 0;
        for run in sides.runs() {
            let [wanted, given] =
                [Side::Reference, Side::Student].map(|side| self.kept(sides, side, run));
            let same = |(a, b): &(&&Value, &&Value)| a.form == b.form;
            matches += wanted.iter().zip(&given).filter(same).count();
            let from_end = wanted.iter().rev().zip(given.iter().rev());
            matches += from_end.filter(same).count();
        }
        matches
    }

    fn with(&self, candidate: (Side, usize)) -> Self {
        let mut next = self.clone();
        next.aside.insert(candidate);
        next
    }

    /// Sets slots aside for as long as that brings the numbers of values closer.
    fn improved(mut self, sides: Sides, candidates: &[(Side, usize)]) -> Self {
        let mut candidates = candidates.to_vec();
        candidates.retain(|candidate| !self.aside.contains(candidate));
        let is_small =
            sides.student.values.iter().map(Vec::len).sum::<usize>() <= MOST_VALUES_WEIGHED;
        let mut equal_runs = self.equal_runs(sides);
        loop {
            let count = |side, run| self.kept(sides, side, run).len() as isize;
            let surplus: Vec<_> = sides
                .runs()
                .map(|run| count(Side::Student, run) - count(Side::Reference, run))
                .collect();
            let gain = |(side, index): (Side, usize)| -> isize {
                let sign = if side == Side::Student { 1 } else { -1 };
                let tally = &sides.of(side).all[index].tally;
                let gains = surplus
                    .iter()
                    .enumerate()
                    .map(|(run, now)| now.abs() - (now - sign * tally.in_run(run) as isize).abs());
                gains.sum()
            };
            let merit = |&candidate: &(Side, usize)| {
                let (side, index) = candidate;
                let is_innocent = sides.of(side).all[index].role < SlotRole::Picked;
                let matches = is_small.then(|| self.with(candidate).matches(sides));
                Reverse((is_innocent, gain(candidate), matches))
            };
            // A run with a fault must not keep a harmless value in the comparison of the others.
            let mends_a_run =
                |it| is_small && gain(it) == 0 && self.with(it).equal_runs(sides) > equal_runs;
            let is_harmless = |(side, index): (Side, usize)| {
                side == Side::Student && !sides.student.all[index].label.is_empty()
            };
            let gainful = candidates
                .iter()
                .copied()
                .filter(|&it| gain(it) > 0 || (is_harmless(it) && mends_a_run(it)));
            let Some(best) = gainful.min_by_key(merit) else {
                return self;
            };
            candidates.retain(|&candidate| candidate != best);
            let next = self.with(best);
            let then_equal = next.equal_runs(sides);
            if then_equal >= equal_runs {
                (self, equal_runs) = (next, then_equal);
            }
        }
    }
}
