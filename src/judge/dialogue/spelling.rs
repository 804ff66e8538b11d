//! How a program spells the choices that a script types: `y` for `yes`, or letters for numbers.

use std::collections::{BTreeMap, BTreeSet};

use crate::compare::offers_to_stop;
use crate::output::{Choice, TokenKind, lexemes};

/// Words that begin with so many like letters are taken for the same.
const STEM: usize = 4;

fn stems(text: &str) -> BTreeSet<String> {
    let words = lexemes(text).filter(|it| it.kind == TokenKind::Word && it.text.len() > 2);
    words
        .map(|word| word.text.to_lowercase().chars().take(STEM).collect())
        .collect()
}

/// How many words two texts share.
pub fn resemblance(one: &str, other: &str) -> usize {
    stems(one).intersection(&stems(other)).count()
}

fn abbreviates(one: &str, other: &str) -> bool {
    let [one, other] = [one, other].map(str::to_lowercase);
    let is_word = |text: &str| !text.is_empty() && text.chars().all(char::is_alphabetic);
    is_word(&one) && is_word(&other) && (one.starts_with(&other) || other.starts_with(&one))
}

/// The words of a prompt that are typed with other capitals, which the program does not test for.
pub fn in_other_capitals(typed: &BTreeSet<&str>, prompt: &str, literals: &[String]) -> Vec<Choice> {
    let is_tested = |word: &str| {
        literals
            .iter()
            .any(|it| it.trim_matches(['"', '\'']) == word)
    };
    let is_meant = |word: &&str| {
        is_tested(word)
            && typed
                .iter()
                .any(|line| !is_tested(line) && line.to_lowercase() == word.to_lowercase())
    };
    let words = BTreeSet::from_iter(lexemes(prompt).map(|it| it.text).filter(is_meant));
    Vec::from_iter(words.into_iter().map(|word| Choice {
        key: word.into(),
        label: word.into(),
    }))
}

/// The program's own spelling of each line that is `typed` at one prompt, where it has another.
pub fn of(
    typed: &BTreeSet<&str>,
    theirs: &[Choice],
    own: &[Choice],
    literals: &[String],
) -> BTreeMap<String, String> {
    let spelt = |line: &str| own_spelling(line, theirs, own, literals);
    let spellings = BTreeMap::from_iter(
        typed
            .iter()
            .map(|&line| (line, spelt(line).unwrap_or(line))),
    );
    // Cases that type both `Y` and `y` mean to tell them apart.
    let is_distinct = BTreeSet::from_iter(spellings.values()).len() == spellings.len();
    let changed = spellings
        .into_iter()
        .filter(|(line, spelt)| is_distinct && line != spelt);
    changed
        .map(|(line, spelt)| (line.into(), spelt.into()))
        .collect()
}

/// Yes for no and no for yes, in the program's own spelling. `None` unless those are the only choices.
pub fn turned_round(
    typed: &BTreeSet<&str>,
    spellings: &BTreeMap<String, String>,
    own: &[Choice],
) -> Option<BTreeMap<String, String>> {
    let spelt = |line: &str| spellings.get(line).cloned().unwrap_or(line.into());
    let mut keys = BTreeSet::from_iter(typed.iter().map(|line| spelt(line)));
    keys.extend(own.iter().map(|choice| choice.key.clone()));
    let is_pair = keys.len() == 2
        && ["yes", "no"]
            .iter()
            .all(|word| keys.iter().any(|key| abbreviates(key, word)));
    let other = |&line: &&str| {
        Some((
            line.into(),
            keys.iter().find(|&key| *key != spelt(line))?.clone(),
        ))
    };
    typed
        .iter()
        .map(other)
        .collect::<Option<_>>()
        .filter(|_| is_pair)
}

fn own_spelling<'a>(
    line: &str,
    theirs: &[Choice],
    own: &'a [Choice],
    literals: &'a [String],
) -> Option<&'a str> {
    let place = theirs.iter().position(|choice| choice.key == line);
    let meaning = place.map_or(line, |place| &theirs[place].label);
    let fit = |choice: &Choice| {
        let is_short_for = abbreviates(&choice.label, meaning)
            || (meaning == line && abbreviates(&choice.key, line));
        let is_also_the_end = offers_to_stop(&choice.label) && offers_to_stop(meaning);
        (
            resemblance(&choice.label, meaning) + usize::from(is_short_for || is_also_the_end),
            choice.key == line,
        )
    };
    if let Some(best) = own.iter().max_by_key(|choice| fit(choice))
        && fit(best) > (0, false)
        && own
            .iter()
            .all(|other| other.key == best.key || fit(other) < fit(best))
    {
        return Some(&best.key);
    }
    // "1 if yes" leaves any other number for no.
    if let [only] = own
        && only.key == "1"
        && line.chars().all(char::is_alphabetic)
    {
        return Some("0");
    }
    let has_other_keys = own
        .iter()
        .all(|choice| theirs.iter().all(|it| it.key != choice.key));
    if own.len() == theirs.len()
        && has_other_keys
        && let Some(place) = place
    {
        return Some(&own[place].key);
    }
    let mut words = literals
        .iter()
        .map(|literal| literal.trim_matches(['"', '\'']));
    let is_known = words.clone().any(|word| word == line);
    words.find(|word| !is_known && place.is_some() && own.is_empty() && abbreviates(word, meaning))
}

#[cfg(test)]
mod tests {
    use super::of;
    use crate::output::choices;

    #[test]
    fn lines_are_spelt_as_the_program_lists_them() {
        for (typed, theirs, own, wanted) in [
            ("yes no", "(yes/no)", "(y/n)", "no=n yes=y"),
            ("1 2 7", "1. Add\n2. Quit", "a) Insert\nb) Leave", "1=a 2=b"),
            ("0 1", "tea (0), milk (1)", "1. Tea\n2. Milk", "0=1 1=2"),
            ("1 2", "1. Tea\n2. Milk", "Tea or milk?", "1=tea"),
            ("y n", "(y or n)", "Again? (1 if yes)", "n=0 y=1"),
            ("1 2", "1. Add\n2. Quit", "1. Insert\n2. Leave", ""),
            ("3 -1", "Item (-1 to end):", "Item, or 0 to quit:", "-1=0"),
            ("y Y", "(y/n)", "(y/n)", ""),
            ("12 tea", "Item:", "Name:", ""),
        ] {
            let found = of(
                &typed.split(' ').collect(),
                &choices(theirs),
                &choices(own),
                &["'tea'".into()],
            );
            let found = found.iter().map(|(line, spelt)| format!("{line}={spelt}"));
            assert_eq!(Vec::from_iter(found).join(" "), wanted, "{own}");
        }
    }
}
