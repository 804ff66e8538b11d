//! What the choices that were typed say about the reference's text.

use std::collections::{BTreeMap, BTreeSet};

use super::book::ParsedRun;
use super::pairing::Side;
use super::phrases::{Phrase, Phrases};
use super::values::Alignment;
use crate::findings::OutputRule;
use crate::output::{Choice, choices, lexemes};

/// A choice is looked for only so many steps before what it brings.
const FARTHEST_CHOICE: usize = 6;

/// The choices that a step lists, and the place of the one that was typed.
fn choice_at(run: &ParsedRun, step: usize) -> Option<(Vec<Choice>, usize)> {
    let typed = run.script.lines().nth(step)?.trim();
    let shown = run.lines.iter().filter(|line| line.step == step);
    let menu = choices(&Vec::from_iter(shown.map(|line| line.text)).join("\n"));
    let place = menu.iter().position(|choice| choice.key == typed)?;
    Some((menu, place))
}

/// It always has a word of the choice that brought it, as "The circle's area is" does.
pub fn repeats_the_choice(alignment: &Alignment, phrase: &Phrase) -> bool {
    let names_choice = |run: usize, step: usize| {
        choice_at(&alignment.reference.runs[run], step).is_some_and(|(menu, place)| {
            let has = |choice: &Choice, word: &str| {
                lexemes(&choice.label).any(|it| it.text.eq_ignore_ascii_case(word))
            };
            let is_own = |word: &String| menu.iter().filter(|it| has(it, word)).count() == 1;
            phrase
                .words
                .iter()
                .any(|word| has(&menu[place], word) && is_own(word))
        })
    };
    OutputRule::Chosen.when(phrase.moments.keys().all(|&(run, step)| {
        (step.saturating_sub(FARTHEST_CHOICE)..step).any(|earlier| names_choice(run, earlier))
    }))
}

/// The text that answers the one listed choice that does nothing else, if that is the menu's last.
pub fn farewells(alignment: &Alignment, phrases: &Phrases) -> BTreeSet<usize> {
    let mut answers: BTreeMap<String, (bool, BTreeSet<usize>)> = BTreeMap::new();
    for (index, (run, sayings)) in alignment
        .reference
        .runs
        .iter()
        .zip(&phrases.runs)
        .enumerate()
    {
        let Some(step) = run.steps.checked_sub(2) else {
            continue;
        };
        let has_value = alignment
            .kept(Side::Reference, index)
            .iter()
            .any(|it| it.line.step > step);
        if let Some((menu, place)) = choice_at(run, step).filter(|_| !has_value) {
            let said = sayings
                .iter()
                .filter(|it| it.line.step > step)
                .map(|it| it.phrase);
            let key = menu[place].key.clone();
            let is_exit = menu.len() > 2 && (place + 1 == menu.len() || key == "0");
            let (_, known) = answers
                .entry(key)
                .or_insert_with(|| (is_exit, said.clone().collect()));
            known.retain(|&phrase| said.clone().any(|it| it == phrase));
        }
    }
    match answers.pop_first() {
        Some((_, (true, said))) if OutputRule::Farewell.when(answers.is_empty()) => said,
        _ => BTreeSet::new(),
    }
}
