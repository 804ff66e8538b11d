//! Results in a layout of the student's own, as on a bill with more lines or fewer.
//!
//! Values are otherwise compared in order. Where that fails, each of the reference's labelled results is
//! looked for among all that the student shows at that moment. That is weaker evidence, so it is a question.

use std::collections::{BTreeMap, BTreeSet};

use super::labels::{self, Naming};
use super::number::Likeness;
use super::pairing::Side;
use super::slots::SlotRole;
use super::values::{Alignment, Placed, name_of};
use crate::base::text::letters_of;
use crate::compare::difference::{Consequence, Difference, cite};
use crate::findings::{OutputRule, Question};
use crate::suite::spec::Comparison;

/// With more values in a run, one is found by chance.
const MOST_VALUES: usize = 200;

/// One run's results, each with the student's value that equals it.
struct Search<'a> {
    results: Vec<(Placed<'a>, Option<Placed<'a>>)>,
    /// What the student worked out beside those, and the reference shows nowhere.
    others: Vec<Placed<'a>>,
}

/// What differs in each run: what comparing `in_order` found, unless another layout explains more.
/// With that comes whether one does.
pub fn check(
    alignment: &Alignment,
    hows: &[&Comparison],
    in_order: Vec<Vec<Difference>>,
) -> (Vec<Vec<Difference>>, bool) {
    let runs = 0..in_order.len();
    let count = |side, run| alignment.all(side, run).len();
    // As many values in another order are swapped ones.
    let has_other_count = runs
        .clone()
        .any(|run| count(Side::Student, run) != count(Side::Reference, run));
    let searches = OutputRule::Rearranged
        .when(failures(&in_order) > 0 && has_other_count)
        .then(|| {
            runs.map(|run| search(alignment, run, hows[run]))
                .collect::<Option<Vec<_>>>()
        });
    let Some(searches) = searches.flatten() else {
        return (in_order, false);
    };
    let results = || searches.iter().flat_map(|it| &it.results);
    let mut partners: BTreeMap<usize, Vec<Option<usize>>> = BTreeMap::new();
    for (result, found) in results() {
        partners
            .entry(result.value.slot)
            .or_default()
            .push(found.map(|it| it.value.slot));
    }
    let is_left_out =
        |slot: &usize| 2 * partners[slot].iter().flatten().count() < partners[slot].len();
    let left_out = BTreeSet::from_iter(partners.keys().copied().filter(is_left_out));
    // One that keeps to the reference's own words was written to the same statement, and lacks a part of it.
    let has_own_words =
        results().any(|(one, found)| found.is_some_and(|it| it.slot.context != one.slot.context));
    if !has_own_words && !left_out.is_empty() {
        return (in_order, false);
    }
    let known = BTreeSet::from_iter(partners.values().flatten().flatten());
    // Such a value may be a wrong result, where that seems to be left out.
    let has_stranger = searches
        .iter()
        .flat_map(|it| &it.others)
        .any(|it| !known.contains(&it.value.slot));
    let is_clear = left_out.is_empty() || (left_out.len() < partners.len() && !has_stranger);
    let mut found = Vec::from_iter(
        searches
            .iter()
            .map(|it| Vec::from_iter(it.difference(&partners, &left_out))),
    );
    let is_mostly_there =
        3 * results().filter(|it| it.1.is_some()).count() >= 2 * results().count();
    if is_mostly_there && !left_out.is_empty() {
        for difference in found.iter_mut().flatten().filter(|it| it.is_sure()) {
            difference.consequence = Consequence::until(leaving_out(&difference.expected), false);
        }
    }
    match (is_clear || is_mostly_there) && failures(&found) < failures(&in_order) {
        true => (found, true),
        false => (in_order, false),
    }
}

fn failures(runs: &[Vec<Difference>]) -> usize {
    runs.iter()
        .filter(|found| found.iter().any(Difference::is_sure))
        .count()
}

fn leaving_out(line: &str) -> Question {
    let example = cite(line);
    Question::new(
        OutputRule::Omission,
        &letters_of(line),
        format!("May {example} be left out?"),
    )
    .of_a_kind(format!("{example} left out"))
}

/// `None` for a run in which order or number is itself a result: a list, or a result that comes too often.
fn search<'a>(alignment: &Alignment<'a>, run: usize, how: &Comparison) -> Option<Search<'a>> {
    let [all, mut given] = [Side::Reference, Side::Student].map(|side| alignment.all(side, run));
    let wanted = Vec::from_iter(
        all.iter()
            .copied()
            .filter(|it| !alignment.sides.is_optional(it.slot)),
    );
    let is_repeated = |one: &Placed| {
        let [theirs, own] = [&all, &given].map(|side| {
            side.iter()
                .filter(|it| it.slot.context == one.slot.context)
                .count()
        });
        own > theirs
    };
    if given.len() > MOST_VALUES
        || wanted
            .iter()
            .any(|it| !it.line.has_prose() || it.value.goes_on || is_repeated(it))
    {
        return None;
    }
    let is_equal =
        |one: Placed, other: Placed| alignment.likeness(one, other, how) != Likeness::Different;
    let is_stranger = |other: &Placed| {
        other.slot.role == SlotRole::Result
            && other.value.form != "0"
            && !all.iter().any(|&one| is_equal(one, *other))
    };
    let mut results = Vec::new();
    for one in wanted {
        let is_it = |other: &Placed| {
            let is_in_step = !alignment.is_in_step(run) || other.line.step >= one.line.step;
            let is_anothers = other.slot.context != one.slot.context
                && all.iter().any(|it| {
                    it.slot.context == other.slot.context && !other.slot.label.is_empty()
                });
            let is_outdone = given.iter().any(|rival| {
                is_stranger(rival)
                    && labels::likeness(one.slot, rival.slot)
                        > labels::likeness(one.slot, other.slot)
            });
            is_equal(one, *other)
                && (other.slot.role >= SlotRole::Picked || one.slot.role < SlotRole::Result)
                && !is_outdone
                && is_in_step
                && other.line.has_prose()
                && !is_anothers
                && alignment.labels.naming(one.value.slot, other.slot) != Naming::Opposite
        };
        let best = (0..given.len())
            .filter(|&at| is_it(&given[at]))
            .min_by_key(|&at| (given[at].line.step, std::cmp::Reverse(given[at].slot.role)));
        results.push((one, best.map(|at| given.remove(at))));
    }
    let is_doubled = |other: &Placed| {
        let mut found = results.iter().filter_map(|it| it.1);
        other.value.form != "0"
            && !all.iter().any(|&one| is_equal(one, *other))
            && found.any(|it| it.value.slot == other.value.slot)
    };
    if results.iter().all(|it| it.1.is_some()) && given.iter().any(is_doubled) {
        return None;
    }
    given.retain(is_stranger);
    Some(Search {
        results,
        others: given,
    })
}

impl Search<'_> {
    fn difference(
        &self,
        partners: &BTreeMap<usize, Vec<Option<usize>>>,
        left_out: &BTreeSet<usize>,
    ) -> Option<Difference> {
        let lacking = self
            .results
            .iter()
            .filter(|it| it.1.is_none())
            .map(|it| it.0);
        let Some(one) = lacking.min_by_key(|it| left_out.contains(&it.value.slot)) else {
            let (one, other) = self.results.last()?;
            let text = "May the right results come among other values, or in another order?";
            let question = Question::new(OutputRule::ExtraValues, "", text.into());
            let difference = Difference::of(
                OutputRule::SurplusValue,
                [Some(one.line), other.map(|it| it.line)],
                "extra values",
            );
            return Some(
                difference
                    .summed_up("the results are not laid out as they should be")
                    .so(Consequence::PassesUntil(question)),
            );
        };
        let name = name_of(one).unwrap_or("a value".into());
        let partner = self
            .others
            .iter()
            .find(|it| partners[&one.value.slot].contains(&Some(it.value.slot)));
        if let Some(other) = partner {
            let wrong = Difference::of(
                OutputRule::WrongValue,
                [Some(one.line), Some(other.line)],
                &other.value.form,
            );
            return Some(wrong.summed_up(format!("{name} is wrong")).saying(format!(
                "{name} is {}, not {}",
                other.token.text, one.token.text
            )));
        }
        let missing = Difference::of(OutputRule::MissingValue, [Some(one.line), None], "")
            .summed_up(format!("{name} is missing"))
            .saying(format!(
                "{name} is missing; it should be {}",
                one.token.text
            ));
        if !left_out.contains(&one.value.slot) {
            return Some(missing);
        }
        Some(missing.so(Consequence::until(leaving_out(one.line.text), false)))
    }
}
