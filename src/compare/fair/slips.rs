//! Slips of wording in a case that passes. Blank lines and trailing spaces are free.

use std::collections::{BTreeSet, HashSet};

use similar::{Algorithm, DiffTag};

use super::book::{Line, Run};
use super::lexicon::FILLERS;
use super::token::{Kind, Token};
use crate::compare::outcome::Difference;
use crate::suite::spec::Comparison;
use crate::text::shorten;

const MOST_SLIPS: usize = 10;
const MOST_LINES_EXAMINED: usize = 200;
const MOST_TOKENS_DIFFED: usize = 100;
const LINES_SEARCHED_EACH_WAY: usize = 3;

/// Some tokens of a line, and what the student has in their place.
type Edit = (Vec<String>, Vec<String>);

/// The slips of one program, so that the same edit in another message is the same slip.
#[derive(Default)]
pub struct Slips(Vec<(String, BTreeSet<Edit>)>);

/// A line's own words, with `#` for each run of values. Stored overrides name slips by its signature.
fn shape(line: &Line) -> String {
    let is_filler = |token: &Token| {
        FILLERS.contains(&token.lower().as_str())
            && (token.text.len() > 1 || token.text == token.lower())
    };
    let kept = line
        .tokens
        .iter()
        .filter(|token| token.kind != Kind::Symbol && !is_filler(token));
    let mut words: Vec<_> = kept
        .map(|token| {
            if token.kind == Kind::Number || token.is_value {
                "#".into()
            } else {
                token.lower()
            }
        })
        .collect();
    words.dedup_by(|a, b| a == "#" && b == "#");
    words.join(" ")
}

fn edits(expected: &Line, actual: &Line) -> BTreeSet<Edit> {
    let [wanted, given] = [expected, actual].map(|line| {
        let tokens = line.tokens.iter().take(MOST_TOKENS_DIFFED);
        tokens
            .map(|token| if token.is_value { "#" } else { token.text }.to_string())
            .collect::<Vec<_>>()
    });
    let operations = similar::capture_diff_slices(Algorithm::Myers, &wanted, &given);
    let changes = operations
        .iter()
        .filter(|operation| operation.tag() != DiffTag::Equal);
    let edits: BTreeSet<_> = changes
        .map(|change| {
            (
                wanted[change.old_range()].to_vec(),
                given[change.new_range()].to_vec(),
            )
        })
        .collect();
    // With the same tokens, only spacing or the form of a number differs.
    if edits.is_empty() {
        BTreeSet::from([Edit::default()])
    } else {
        edits
    }
}

impl Slips {
    pub fn find(&mut self, expected: &Run, actual: &Run, how: &Comparison) -> Vec<Difference> {
        let has_tolerance = how
            .tolerance
            .or(how.absolute_tolerance)
            .or(how.relative_tolerance)
            .is_some();
        // Numbers that are allowed to differ are no slip.
        let form = |line: &Line| match has_tolerance {
            true => line
                .text
                .replace(|letter: char| letter.is_ascii_digit() || letter == '.', ""),
            false => line.text.into(),
        };
        let [wanted, given] = [&expected.lines, &actual.lines]
            .map(|lines| lines.iter().map(form).collect::<HashSet<_>>());
        let mut slips: Vec<Difference> = Vec::new();
        let lacking = expected
            .lines
            .iter()
            .enumerate()
            .filter(|(_, line)| !given.contains(&form(line)));
        for (at, line) in lacking.take(MOST_LINES_EXAMINED) {
            let in_step = at
                - expected
                    .lines
                    .partition_point(|other| other.step < line.step);
            let of_step =
                &actual.lines[actual.lines.partition_point(|other| other.step < line.step)..];
            let nearby = of_step
                .iter()
                .take_while(|other| other.step == line.step)
                .skip(in_step.saturating_sub(LINES_SEARCHED_EACH_WAY));
            let nearest = nearby
                .take(2 * LINES_SEARCHED_EACH_WAY + 1)
                .filter(|other| !wanted.contains(&form(other)))
                .min_by_key(|other| {
                    strsim::levenshtein(&shorten(line.text, 200), &shorten(other.text, 200))
                });
            let essence = self.identify(line, nearest);
            if slips.len() < MOST_SLIPS && slips.iter().all(|slip| slip.essence != essence) {
                slips.push(Difference::new(
                    line.step,
                    line.text,
                    nearest.map_or("", |line| line.text),
                    &essence,
                ));
            }
        }
        if slips.is_empty()
            && let Some(extra) = actual
                .lines
                .iter()
                .find(|line| !wanted.contains(&form(line)))
        {
            slips.push(Difference::new(extra.step, "", extra.text, "extra text"));
        }
        slips
    }

    /// A slip is known by the first message that shows it.
    fn identify(&mut self, expected: &Line, actual: Option<&Line>) -> String {
        let shape = shape(expected);
        let edits = actual
            .map(|actual| edits(expected, actual))
            .unwrap_or_default();
        let is_same = |(known, its_edits): &&(String, BTreeSet<Edit>)| {
            *known == shape || (!edits.is_empty() && edits.is_subset(its_edits))
        };
        if let Some((known, _)) = self.0.iter().find(is_same) {
            return known.clone();
        }
        if self.0.len() < MOST_LINES_EXAMINED {
            self.0.push((shape.clone(), edits));
        }
        shape
    }
}
