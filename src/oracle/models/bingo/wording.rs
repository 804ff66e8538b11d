//! Differences of wording and alignment on screen, kept apart from logic.

use super::game::{Boards, PLAYERS};
use super::layout;
use super::words::WordFile;
use crate::base::text::{quoted, shorten, signature, visible};
use crate::findings::{Cost, Finding};

const COST_OF_SLIP: u32 = 20;

/// The first instance of each distinct difference in one run.
#[derive(Default)]
pub struct WordingDifferences(pub Vec<Finding>);

/// A line that the screen should have, under a name that is the same whatever values it holds.
pub struct WantedLine(pub &'static str, pub String);

pub fn wanted(name: &'static str, text: &str) -> WantedLine {
    WantedLine(name, text.trim_end().into())
}

/// Numbers are logic, and judged there.
fn same_wording(a: &str, b: &str) -> bool {
    let form = |text| {
        str::split(text, |letter: char| letter.is_ascii_digit()).filter(|piece| !piece.is_empty())
    };
    a == b || (a.contains('~') || a.starts_with("Number of words")) && form(a).eq(form(b))
}

/// The line that stands for the missing one `at`: the one in its place, or one that is more like it than like any other.
fn counterpart<'a>(at: usize, missing: &[&WantedLine], lines: &[&'a str]) -> &'a str {
    let distance = |at: usize, line: &str| strsim::levenshtein(&missing[at].1, &shorten(line, 200));
    if missing.len() == lines.len() {
        return lines[at];
    }
    let is_its_own =
        |line: &&str| (0..missing.len()).all(|other| distance(at, line) <= distance(other, line));
    let own = lines.iter().copied().take(200).filter(is_its_own);
    own.min_by_key(|line| distance(at, line)).unwrap_or("")
}

impl WordingDifferences {
    pub fn add(
        &mut self,
        name: &str,
        summary: String,
        step: usize,
        explain: impl FnOnce(Finding) -> Finding,
    ) {
        let fault = if name.is_ascii() {
            name.replace(' ', "-")
        } else {
            signature(name)
        };
        if self
            .0
            .iter()
            .all(|difference| !difference.fault.is_named(&fault))
        {
            self.0.push(explain(
                Finding::new(
                    "format",
                    fault.as_str(),
                    Cost::Percent(COST_OF_SLIP),
                    summary,
                )
                .at_step(step),
            ));
        }
    }

    /// Checks that `lines` are the wanted ones and no others.
    pub fn lines(&mut self, step: usize, wanted: &[WantedLine], lines: &[&str]) {
        let mut unclaimed: Vec<&str> = lines.to_vec();
        let is_missing = |WantedLine(_, text): &&WantedLine| {
            unclaimed
                .iter()
                .position(|line| same_wording(text, line))
                .map(|at| unclaimed.remove(at))
                .is_none()
        };
        let missing: Vec<_> = wanted.iter().filter(is_missing).collect();
        for (at, WantedLine(name, text)) in missing.iter().enumerate() {
            self.add(
                name,
                format!("the {name} is worded differently"),
                step,
                |finding| {
                    let nearest = counterpart(at, &missing, &unclaimed);
                    let looks_alike = text.split_whitespace().eq(nearest.split_whitespace());
                    let [wanted, shown] = [text.as_str(), nearest].map(|text| {
                        quoted(&if looks_alike {
                            visible(text)
                        } else {
                            text.into()
                        })
                    });
                    finding
                        .differing(text, nearest)
                        .saying(if nearest.is_empty() {
                            format!("{wanted} is missing")
                        } else {
                            format!("{shown} should be {wanted}")
                        })
                },
            );
        }
        if missing.is_empty()
            && let Some(extra) = unclaimed.first()
        {
            let explain = |finding: Finding| {
                finding
                    .differing("", extra)
                    .saying(format!("{} is not in the handout", quoted(extra)))
            };
            self.add(
                "extra text",
                "text is printed that the handout does not have".into(),
                step,
                explain,
            );
        }
    }

    /// Any gap between the boards will do.
    pub fn boards(&mut self, step: usize, boards: &Boards, file: &WordFile, lines: &[&str]) {
        if self
            .0
            .iter()
            .any(|difference| difference.fault.is_named("boards"))
        {
            return;
        }
        let [left, right] = PLAYERS.map(|player| layout::board(boards, player, file, true));
        let fits = |line: &str, left: &str, right: &str| {
            line.strip_prefix(left)
                .is_some_and(|rest| rest.trim_start() == right)
        };
        for (at, (left, right)) in left
            .iter()
            .zip(&right)
            .enumerate()
            .filter(|(_, (left, right))| !left.contains('?') && !right.contains('?'))
        {
            let line = lines.get(at).copied().unwrap_or_default();
            if !fits(line, left, right) && !fits(line, right, left) {
                let message = "the boards' borders, marks or alignment differ from the handout's";
                return self.add("boards", message.into(), step, |finding| {
                    finding.differing(&format!("{left}   {right}"), line)
                });
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reworded_line_is_quoted_only_for_the_line_that_it_stands_for() {
        let menu = [
            wanted("title", "[ Bingo ]"),
            wanted("first item", "1. Start"),
        ];
        for (lines, title) in [
            (&["1) Start"][..], "\"[ Bingo ]\" is missing"),
            (
                &["Welcome to my little game", "1) Start"],
                "\"Welcome to my little game\" should be \"[ Bingo ]\"",
            ),
        ] {
            let mut found = WordingDifferences::default();
            found.lines(0, &menu, lines);
            assert_eq!(found.0[0].message, title);
        }
    }
}
