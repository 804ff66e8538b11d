//! What the reference says when it turns input down. However many sentences that takes, it is one thing.

use std::collections::BTreeSet;

use super::meaning::Meanings;
use super::phrases::Phrase;
use crate::findings::OutputRule;

/// The messages that refuse, and those that only ever come with one of them.
/// `phrases` has one for each message.
pub fn of(meanings: &Meanings, phrases: &[&Phrase], runs: usize) -> BTreeSet<usize> {
    let gists = &meanings.gists;
    // With a "yes" that it is the "no" to, it is a result.
    let mut all = Vec::from_iter((0..gists.len()).filter(|&it| meanings.twin_of(it).is_none()));
    let is_exception = |message: usize| phrases[message].tally.runs() < runs;
    let refuses = |&message: &usize| {
        gists[message].turns_down() || (gists[message].is_request && is_exception(message))
    };
    let mut refusals = BTreeSet::from_iter(all.extract_if(.., |it| refuses(it)));
    // A run with nothing typed is one moment, and all its results would come with its refusal.
    let refusing = refusals.iter().map(|&it| &phrases[it].moments);
    let refusing = Vec::from_iter(refusing.filter(|it| it.keys().all(|(_, step)| *step > 0)));
    refusals.extend(all.into_iter().filter(|&message| {
        let Phrase {
            moments,
            labels_a_result,
            ..
        } = phrases[message];
        // One of several that may follow the same "Wrong!" is a result.
        let is_its_sequel = refusing
            .iter()
            .any(|it| it.keys().all(|at| moments.contains_key(at)));
        let is_never_alone = moments
            .keys()
            .all(|at| refusing.iter().any(|it| it.contains_key(at)));
        OutputRule::BesideRefusal.when(
            is_its_sequel
                && is_never_alone
                && !labels_a_result
                && !gists[message].names_an_outcome(),
        )
    }));
    refusals
}
