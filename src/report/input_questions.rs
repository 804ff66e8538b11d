//! From what the search of each program found to a few questions for the whole class.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use crate::base::text::{count, printable, shorten};
use crate::findings::{Discrepancy, Searched};

const MOST_QUESTIONS: usize = 8;
/// Fewer students than this are no majority that says anything of an input.
const FEWEST_THAT_TELL: usize = 3;

/// A question about one input.
#[derive(Debug, PartialEq)]
pub struct InputQuestion {
    pub id: String,
    pub text: String,
    pub students: Vec<String>,
    /// What the reference came to, and what most of them did.
    pub screens: [String; 2],
    /// Most of the class agrees on another result than the reference's.
    pub doubts_the_reference: bool,
}

/// The students who differ on one input.
type Differing<'a> = Vec<(&'a str, &'a Discrepancy)>;

/// The commonest result, and how many have it.
fn commonest<'a>(differing: &Differing<'a>) -> (&'a str, usize) {
    let mut tally: BTreeMap<_, (&str, usize)> = BTreeMap::new();
    for (_, found) in differing {
        // Students word the same number in their own ways.
        let numbers = Vec::from_iter(crate::output::values(&found.actual).map(f64::to_bits));
        let words = if numbers.is_empty() {
            found.actual.to_lowercase()
        } else {
            String::new()
        };
        tally
            .entry((numbers, words))
            .or_insert((&found.actual, 0))
            .1 += 1;
    }
    tally
        .into_values()
        .rev()
        .max_by_key(|it| it.1)
        .unwrap_or_default()
}

fn question(differing: &Differing, searched: usize, doubts_the_reference: bool) -> InputQuestion {
    let (found, (actual, alike)) = (differing[0].1, commonest(differing));
    let get = |students: usize| {
        format!(
            "{} get{}",
            count(students, "student"),
            if students == 1 { "s" } else { "" }
        )
    };
    let others = if alike < differing.len() {
        " or another result"
    } else {
        ""
    };
    let agreeing = match searched - differing.len() {
        agreeing @ 1.. if found.was_tried_on_all => format!(
            "{} {}, as your solution does",
            get(agreeing),
            found.expected
        ),
        _ => format!("your solution gives {}", found.expected),
    };
    let warning = if doubts_the_reference {
        "Your solution may be wrong here. "
    } else {
        ""
    };
    let input = shorten(&found.input, 200);
    InputQuestion {
        id: found.id.clone(),
        text: printable(&format!(
            "{warning}Is `{input}` a fair input? {} {actual}{others}; {agreeing}.",
            get(differing.len())
        )),
        screens: [&found.expected, actual].map(|result| format!("[given: {input}]\n{result}")),
        students: differing.iter().map(|(id, _)| id.to_string()).collect(),
        doubts_the_reference,
    }
}

/// `class` is each student whose program for one part was searched.
pub fn of(class: &[(&str, Searched)]) -> Vec<InputQuestion> {
    let mut by_input: BTreeMap<&str, Differing> = BTreeMap::new();
    let mut settled = BTreeSet::new();
    for (student, searched) in class {
        for found in &searched.discrepancies {
            match found.is_refused {
                true => drop(settled.insert(*student)),
                false => by_input
                    .entry(&found.id)
                    .or_default()
                    .push((student, found)),
            }
        }
    }
    let is_most = |students: usize| students >= FEWEST_THAT_TELL && 2 * students > class.len();
    let is_open = |differing: &Differing, settled: &BTreeSet<&str>| {
        differing
            .iter()
            .filter(|it| !settled.contains(it.0))
            .count()
    };
    // An input that few programs take as the reference does is unfair, or the reference is wrong.
    let is_agreed = |differing: &Differing| is_most(commonest(differing).1);
    let is_vetoed =
        |it: &Differing| is_agreed(it) || (is_most(it.len()) && 4 * it.len() >= 3 * class.len());
    let (vetoed, fair): (Vec<_>, Vec<_>) = by_input.into_values().partition(is_vetoed);
    let agreed = vetoed
        .iter()
        .filter(|it| is_agreed(it) && is_open(it, &settled) > 0);
    let simplest = agreed.min_by_key(|it| (it[0].1.novelties, it[0].1.weight));
    let mut questions = Vec::from_iter(simplest.map(|it| question(it, class.len(), true)));
    while questions.len() < MOST_QUESTIONS {
        let merit = |it: &&Differing| {
            (
                is_open(it, &settled),
                Reverse((it[0].1.novelties, it[0].1.weight)),
            )
        };
        let Some(best) = fair
            .iter()
            .rev()
            .max_by_key(merit)
            .filter(|it| is_open(it, &settled) > 0)
        else {
            break;
        };
        settled.extend(best.iter().map(|it| it.0));
        // Each program shrinks its own input, so the result serves only where all came to the same.
        let shrunk_of = |(student, _): &(&str, _)| {
            let (student, searched) = class.iter().find(|(id, _)| id == student)?;
            Some((*student, searched.shrunk.as_ref()?))
        };
        let shrunk: Option<Differing> = best.iter().map(shrunk_of).collect();
        let shrunk = shrunk.filter(|all| {
            all.iter()
                .all(|it| it.1.id == all[0].1.id && it.1.novelties <= best[0].1.novelties)
        });
        let asked = question(shrunk.as_ref().unwrap_or(best), class.len(), false);
        if questions.iter().all(|known| known.id != asked.id) {
            questions.push(asked);
        }
    }
    questions
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each student is the inputs that they differ on, each a digit and their result; `!` marks a refused one.
    fn asked(class: &[&'static str]) -> String {
        let searched = |&(name, student): &(&'static str, &&str)| {
            let found = |text: &str| Discrepancy {
                id: text[..1].into(),
                weight: [text[..1].parse().unwrap(), 0, 0],
                actual: text[1..2].into(),
                is_refused: text.ends_with('!'),
                ..Discrepancy::default()
            };
            (
                name,
                Searched {
                    discrepancies: student.split_whitespace().map(found).collect(),
                    shrunk: None,
                },
            )
        };
        let named = Vec::from_iter(["a", "b", "c", "d", "e"].into_iter().zip(class));
        let described = of(&Vec::from_iter(named.iter().map(searched)))
            .into_iter()
            .map(|it| {
                format!(
                    "{}{}:{}",
                    it.id,
                    if it.doubts_the_reference { "?" } else { "" },
                    it.students.concat()
                )
            });
        Vec::from_iter(described).join(" ")
    }

    #[test]
    fn the_fewest_and_simplest_inputs_are_asked_about() {
        let rows: [(&[&str], &str); 6] = [
            (&["", ""], ""),
            (&["1x 2x 3x", "2x 3x", "", "", "4x"], "2:ab 4:e"),
            (&["1x! 2x", "", "3x"], "3:c"),
            (&["1x", "1y", "1z", ""], ""),
            (&["1x 2y", "1x", "1x", ""], "1?:abc 2:a"),
            (&["1x! 2x", "1x! 2x", "1x! 2x"], ""),
        ];
        for (class, wanted) in rows {
            assert_eq!(asked(class), wanted, "{class:?}");
        }
    }
}
