//! Whether the words beside a right value call it something else.

use std::collections::{BTreeMap, BTreeSet};

use super::lexicon;
use super::slots::{Slot, Slots};

/// More slots than this are data rather than labelled results.
const MOST_LABELS: usize = 64;

/// What a student's label says about the value that the reference has in one of its slots.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Naming {
    /// Its own name, or none that the reference knows.
    Harmless,
    /// The name of this other slot.
    Other(usize),
    /// The opposite of its name, as "min" for "max".
    Opposite,
}

/// The words that tell the reference's slots apart.
pub struct Labels(Vec<BTreeSet<String>>);

fn concepts(slot: &Slot) -> BTreeSet<String> {
    let words = slot
        .label
        .iter()
        .map(|word| word.to_lowercase())
        .filter(|word| !lexicon::is_filler(word));
    words
        .map(|word| lexicon::sense(&word).map_or(word, |sense| sense.side.into()))
        .collect()
}

fn shared(wanted: &BTreeSet<String>, given: &BTreeSet<String>) -> usize {
    let is_given = |word: &&String| {
        given.contains(*word)
            || given
                .iter()
                .any(|other| lexicon::is_misspelling(word, other))
    };
    wanted.iter().filter(is_given).count()
}

pub fn names_an_extreme(slot: &Slot) -> bool {
    let concepts = concepts(slot);
    ["max", "min"]
        .iter()
        .any(|extreme| concepts.contains(*extreme))
        && slot.label.len() < 3
}

/// As the 7 of "7 is prime", where the words are the result. In "7 is greater", the number is.
pub fn is_subject(slot: &Slot) -> bool {
    let is_verdict = |word: &String| {
        lexicon::sense(word).is_some_and(|sense| !["max", "high", "you"].contains(&sense.row))
    };
    slot.context.starts_its_phrase() && concepts(slot).iter().any(is_verdict)
}

/// How many words two labels share.
pub fn likeness(wanted: &Slot, given: &Slot) -> usize {
    shared(&concepts(wanted), &concepts(given)) + usize::from(wanted.context == given.context)
}

impl Labels {
    pub fn of(reference: &Slots) -> Self {
        let mut labels: Vec<_> = reference
            .all
            .iter()
            .take(MOST_LABELS)
            .map(concepts)
            .collect();
        let distinct: BTreeSet<_> = labels.iter().cloned().collect();
        let mut uses: BTreeMap<String, usize> = BTreeMap::new();
        for word in distinct.into_iter().flatten() {
            *uses.entry(word).or_default() += 1;
        }
        for label in &mut labels {
            label.retain(|word| {
                uses[word] == 1 || lexicon::sense(word).is_some_and(|sense| sense.row == "max")
            });
        }
        Self(labels)
    }

    /// The one slot that a student's label fits best.
    pub fn named_by(&self, given: &Slot) -> Option<usize> {
        let given = concepts(given);
        let fit =
            |label: &BTreeSet<String>| (label.intersection(&given).count(), shared(label, &given));
        let best = self.0.iter().max_by_key(|label| fit(label))?;
        let is_clear = fit(best).1 > 0
            && self
                .0
                .iter()
                .all(|label| label == best || fit(label) < fit(best));
        self.0.iter().position(|label| is_clear && label == best)
    }

    pub fn naming(&self, slot: usize, given: &Slot) -> Naming {
        let words = concepts(given);
        let Some(own) = self
            .0
            .get(slot)
            .filter(|own| !own.is_empty() && shared(own, &words) == 0)
        else {
            return Naming::Harmless;
        };
        let is_opposite = |word: &String| {
            lexicon::sense(word).is_some_and(|sense| sense.row != "you")
                && words.iter().any(|other| lexicon::are_rivals(word, other))
        };
        if own.iter().any(is_opposite) {
            return Naming::Opposite;
        }
        self.named_by(given).map_or(Naming::Harmless, Naming::Other)
    }
}
