//! Where a failure shows in the code, and which statements lead there.

use std::collections::BTreeSet;

use anyhow::Result;

use super::fix_search::{FixSearch, Probe};
use crate::base::files::base_name;
use crate::judge::editable::own_place;
use crate::recording::Place;
use crate::recording::events::Event;
use crate::source::syntax::{Parsed, Syntax};

/// How many assignments back a value is followed.
const DEPTH: usize = 2;

/// The line that raised an exception, or else the last one to print some of the wrong line.
pub fn place_of(fixing: &FixSearch, probe: &Probe) -> Result<Option<Place>> {
    let (student, Some(own), Some(loss)) = (fixing.student, probe.recording(), probe.loss) else {
        return Ok(None);
    };
    if own.uncaught_error.is_some() {
        let language = fixing.context.builder.language_of(student.runner.sources());
        return Ok(own_place(student, language.error_places(&own.last_words())));
    }
    let wrong = loss
        .difference
        .as_ref()
        .map_or("", |(_, actual)| actual.trim());
    if loss.place.is_some() || wrong.is_empty() {
        return Ok(loss.place.clone());
    }
    let observed = student.observed(student.setup(probe.case), own.clone())?;
    let mut shown = String::new();
    let place = observed.events.iter().flatten().find_map(|event| {
        let Event::Printed { place, text } = event else {
            return None;
        };
        shown += &String::from_utf8_lossy(text);
        shown.contains(wrong).then(|| place.clone())
    });
    Ok(own_place(student, place.flatten()))
}

pub fn place_at(node: Syntax) -> Place {
    Place {
        file: base_name(node.source.file).into(),
        ..node.place()
    }
}

/// The names that a statement sets.
pub fn targets(statement: Syntax<'_>) -> impl Iterator<Item = &str> {
    let set = statement.descendants().filter_map(|it| {
        it.setting()
            .map(|it| it.0)
            .or(it.assignment().map(|it| it.left))
    });
    set.flat_map(names)
}

pub fn names(node: Syntax<'_>) -> impl Iterator<Item = &str> {
    node.descendants()
        .filter(|it| it.is_name() && !it.is_field("function"))
        .map(Syntax::text)
}

/// The lines of these places, of the tests around them, and of the statements that set what they use.
pub fn slice(files: &[Parsed], places: &[Place]) -> BTreeSet<Place> {
    let mut lines = BTreeSet::new();
    for file in files {
        let simple = file
            .root()
            .descendants()
            .filter(|it| it.is_statement() && it.body().is_none());
        let simple = Vec::from_iter(simple);
        let mut reached = Vec::from_iter(
            simple
                .iter()
                .copied()
                .filter(|&it| places.contains(&place_at(it))),
        );
        for _ in 0..=DEPTH {
            let tests = reached
                .iter()
                .filter_map(|it| it.ancestors().find_map(Syntax::test));
            let found = Vec::from_iter(reached.iter().copied().chain(tests));
            lines.extend(found.iter().copied().map(place_at));
            let used = BTreeSet::from_iter(found.into_iter().flat_map(names));
            let sets_one = |statement: &Syntax| targets(*statement).any(|name| used.contains(name));
            reached = simple.iter().copied().filter(sets_one).collect();
        }
    }
    lines
}
