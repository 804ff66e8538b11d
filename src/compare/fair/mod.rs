//! The default comparison: values must agree, and the wording around them is judged apart.

mod values;
mod vocabulary;
mod words;

use std::collections::BTreeSet;

pub use vocabulary::{Context, Vocabulary};

use super::outcome::{Difference, Outcome};
use super::screen::Screen;
use crate::suite::spec::Comparison;

use values::Stretch;
use vocabulary::Line;

const MOST_SLIPS: usize = 10;

/// The words of `output` that none of the reference's string literals holds.
pub fn computed_words(output: &str, literals: &[&str]) -> BTreeSet<String> {
    static NOT_TEXT: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
        regex::Regex::new(r"\\.|%[-+#0-9.*]*[hlz]*[a-zA-Z]|\{[^}]*\}")
            .expect("the pattern is valid")
    });
    let mut literal = BTreeSet::new();
    for text in literals {
        let text = NOT_TEXT.replace_all(text, " ");
        literal.extend(words::split(&text).iter().map(|word| word.text.to_string()));
    }
    let is_computed = |word: &words::Token| {
        word.kind == words::Kind::Word
            && word.text.starts_with(char::is_alphabetic)
            && !literal.contains(word.text)
    };
    words::split(output)
        .into_iter()
        .filter(is_computed)
        .map(|word| word.text.into())
        .collect()
}

pub fn compare(
    expected: &[Screen],
    actual: &[Screen],
    how: &Comparison,
    context: Context,
) -> Outcome {
    if expected.len() == actual.len() && expected.iter().zip(actual).all(|(a, b)| a.text == b.text)
    {
        return Outcome::default();
    }
    let [expected_lines, actual_lines] = [expected, actual].map(|screens| {
        screens
            .iter()
            .zip(0..)
            .flat_map(|(screen, step)| vocabulary::lines(screen, step))
            .collect::<Vec<_>>()
    });
    let script = words::split(context.script);
    let mut typed = 0;
    let mut check_step = |step: usize| {
        let last = actual.len() - 1;
        // Without a dialogue, all input comes first.
        let known = if expected.len() == 1 {
            script.len()
        } else {
            typed
        };
        typed += expected
            .get(step)
            .and_then(|screen| screen.typed.as_deref())
            .map_or(0, |line| words::split(line).len());
        let (expected, actual) = (of_step(&expected_lines, step), of_step(&actual_lines, step));
        Stretch {
            expected,
            actual,
            typed: &script[..known.min(script.len())],
            step: step.min(last),
            how,
            context,
        }
        .check()
    };
    if let Err(wrong) = (0..expected.len().max(actual.len())).try_for_each(&mut check_step) {
        // A program may read everything first and answer afterwards.
        let whole = Stretch {
            expected: &expected_lines,
            actual: &actual_lines,
            typed: &script,
            step: 0,
            how,
            context,
        };
        if expected.len() == 1 || expected.len() > actual.len() || whole.check().is_err() {
            return Outcome {
                wrong: Some(wrong),
                slips: Vec::new(),
            };
        }
    }
    Outcome {
        wrong: None,
        slips: slips(&expected_lines, &actual_lines, how, context),
    }
}

fn of_step<'a>(lines: &'a [Line<'a>], step: usize) -> &'a [Line<'a>] {
    &lines[lines.partition_point(|line| line.step < step)
        ..lines.partition_point(|line| line.step <= step)]
}

/// One slip for each message that is not printed as expected. Blank lines and trailing spaces are free.
fn slips(
    expected: &[Line],
    actual: &[Line],
    how: &Comparison,
    context: Context,
) -> Vec<Difference> {
    let has_tolerance = how
        .tolerance
        .or(how.absolute_tolerance)
        .or(how.relative_tolerance)
        .is_some();
    // Numbers that are allowed to differ are no slip.
    let form = |line: &Line| {
        if has_tolerance {
            line.text
                .replace(|letter: char| letter.is_ascii_digit() || letter == '.', "")
        } else {
            line.text.into()
        }
    };
    let [wanted, given] =
        [expected, actual].map(|lines| lines.iter().map(form).collect::<BTreeSet<_>>());
    let mut seen = BTreeSet::new();
    let mut slips = Vec::new();
    for (at, line) in expected
        .iter()
        .enumerate()
        .filter(|(_, line)| !given.contains(&form(line)))
    {
        let essence = context.vocabulary.shape(line, context.computed).join(" ");
        if slips.len() < MOST_SLIPS && seen.insert(essence.clone()) {
            let start = expected.partition_point(|other| other.step < line.step);
            let unexpected = of_step(actual, line.step)
                .iter()
                .skip((at - start).saturating_sub(3))
                .take(7)
                .filter(|other| !wanted.contains(&form(other)));
            let nearest = unexpected.min_by_key(|other| {
                strsim::levenshtein(
                    &crate::text::shorten(line.text, 200),
                    &crate::text::shorten(other.text, 200),
                )
            });
            slips.push(Difference::new(
                line.step,
                line.text,
                nearest.map_or("", |line| line.text),
                &essence,
            ));
        }
    }
    if let Some(extra) = actual
        .iter()
        .find(|line| slips.is_empty() && !wanted.contains(&form(line)))
    {
        slips.push(Difference::new(extra.step, "", extra.text, "extra text"));
    }
    slips
}

#[cfg(test)]
mod tests;
