//! What can be said of a wrong output that no small edit mends. All of it is observed, none guessed.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::causes::Explanation;
use super::fix_search::FixSearch;
use super::focus;
use crate::compare::how_off;
use crate::findings::{Finding, Verdict};
use crate::invent::TRAITS;
use crate::recording::Place;

/// Ends an account that names where a fault shows, and not where it is.
pub const ONLY_SHOWS: &str = "start looking there";
/// A single failing input has some trait by chance, unless this many passing ones all lack it.
const PASSING_FOR_ONE: usize = 5;

/// One explanation for all these losses, and the case that shows it best.
pub fn explain<'l>(
    fixing: &FixSearch,
    losses: &[(&'l str, &Finding)],
    origin: impl Fn(usize, &Finding, Option<&Place>) -> Option<(Place, &'static str)>,
) -> Result<(Explanation, &'l str)> {
    let is_hidden = |name: &str| {
        fixing
            .student
            .part
            .case(name)
            .is_none_or(|case| case.hidden)
    };
    let mut by_summary: BTreeMap<&str, Vec<_>> = BTreeMap::new();
    for &(name, finding) in losses {
        by_summary
            .entry(&finding.summary)
            .or_default()
            .push((name, finding));
    }
    let (summary, alike) = by_summary
        .into_iter()
        .max_by_key(|(_, alike)| (alike.iter().any(|(name, _)| !is_hidden(name)), alike.len()))
        .unwrap_or_default();
    let how = |(_, finding): &(&str, &Finding)| {
        finding
            .difference
            .as_ref()
            .and_then(|(expected, actual)| how_off(expected, actual))
    };
    let mut summary = match (
        summary.strip_suffix("is wrong"),
        Vec::from_iter(BTreeSet::from_iter(alike.iter().map(how))).as_slice(),
    ) {
        (Some(subject), [Some(how)]) => format!("{subject}{how}"),
        _ => summary.into(),
    };
    // What only hidden cases show is not for students.
    if losses.iter().any(|(name, _)| !is_hidden(name))
        && let Some(shared) = shared_trait(fixing, losses)
    {
        summary += &format!(" when the input {shared}");
    }
    let example = fixing.probes.iter().enumerate().find_map(|(index, probe)| {
        Some((
            index,
            alike.iter().find(|(name, _)| *name == probe.case.name)?,
        ))
    });
    let place = example.map(|(index, _)| focus::place_of(fixing, &fixing.probes[index]));
    let place = place.transpose()?.flatten();
    let name = example
        .map(|(_, loss)| loss)
        .or(alike.first())
        .map_or("", |(name, _)| name);
    let has_raised = example.is_some_and(|(_, (_, finding))| finding.place.is_some());
    let origin = example
        .filter(|_| !has_raised)
        .and_then(|(index, (_, loss))| origin(index, loss, place.as_ref()));
    let (place, does) = match origin {
        Some((place, does)) => (Some(place), does),
        None if has_raised => (place, "raises the exception"),
        None => (place, "prints the wrong line"),
    };
    Ok((
        Explanation::new(&summary, place, &format!("{does}; {ONLY_SHOWS}")),
        name,
    ))
}

/// One that every failing input has, and at most a quarter of the passing ones.
fn shared_trait(fixing: &FixSearch, losses: &[(&str, &Finding)]) -> Option<&'static str> {
    let script = |name: &str| {
        fixing
            .student
            .part
            .case(name)
            .map(|case| case.script.as_str())
    };
    let passed = fixing
        .judgement
        .cases
        .iter()
        .filter(|case| case.verdict == Verdict::Pass);
    let passing: Vec<_> = passed.filter_map(|case| script(&case.name)).collect();
    let tells = |has: fn(&str) -> bool| {
        let also_passing = passing.iter().filter(|script| has(script)).count();
        let is_no_accident = (losses.len() > 1 && passing.len() > 1)
            || (passing.len() >= PASSING_FOR_ONE && also_passing == 0);
        is_no_accident
            && 4 * also_passing <= passing.len()
            && losses.iter().all(|(name, _)| script(name).is_some_and(has))
    };
    TRAITS.iter().find(|it| tells(it.is_in)).map(|it| it.words)
}
