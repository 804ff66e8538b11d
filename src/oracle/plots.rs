//! Comparing plots by what was plotted. Keep in step with runtime/plots.py.

use crate::base::files::Files;
use crate::base::text::{list, shorten};
use crate::compare::{Consequence, Difference, Returned, ValueMatch};
use crate::findings::{Answers, OutputRule, Question};
use crate::suite::spec::Comparison;

/// Ends the name of the file that says what the picture beside it shows.
const SUFFIX: &str = ".plot";
/// Starts the name of a picture that the program only showed.
const UNNAMED: &str = "figure-";

/// What one figure shows.
struct Plot<'a> {
    /// Those that it has of a title, axis labels and a legend.
    labels: Vec<&'a str>,
    /// Each with its kind, such as "bars".
    series: Vec<(&'a str, &'a str)>,
}

impl<'a> Plot<'a> {
    fn of(files: &'a Files, picture: &str) -> Option<Self> {
        let text = str::from_utf8(files.get(&format!("{picture}{SUFFIX}"))?).ok()?;
        let mut lines = text.lines();
        let labels = lines.next()?.split(", ").filter(|it| !it.is_empty());
        Some(Self {
            labels: labels.collect(),
            series: lines.filter_map(|line| line.split_once(": ")).collect(),
        })
    }

    fn describe(&self) -> String {
        let each = |(kind, values): &(&str, &str)| format!("{kind} {}", shorten(values, 80));
        match &self.series[..] {
            [] => "nothing".into(),
            series => list(series.iter().map(each)),
        }
    }

    /// Whether each of its series is in the other.
    fn is_in(&self, other: &Self, how: &Comparison, minds_kinds: bool) -> bool {
        self.series.iter().all(|(kind, values)| {
            other.series.iter().any(|(other_kind, other_values)| {
                (!minds_kinds || kind == other_kind)
                    && Returned::read(values).agreement(&Returned::read(other_values), how)
                        == ValueMatch::Same
            })
        })
    }
}

pub fn is_description(files: &Files, name: &str) -> bool {
    name.strip_suffix(SUFFIX)
        .is_some_and(|picture| files.contains_key(picture))
}

pub fn is_picture(files: &Files, name: &str) -> bool {
    files.contains_key(&format!("{name}{SUFFIX}"))
}

/// The student's picture for one of the reference's. One that is only shown may have any name.
pub fn counterpart<'a>(name: &'a str, [wanted, given]: [&'a Files; 2]) -> Option<&'a str> {
    if given.contains_key(name) {
        return Some(name);
    }
    let unmatched = |of: &'a Files, other: &'a Files| {
        of.keys()
            .filter(move |it| is_picture(of, it) && !other.contains_key(*it))
    };
    let mut pairs = unmatched(wanted, given).zip(unmatched(given, wanted));
    let (_, own) = pairs.find(|(it, _)| *it == name && name.starts_with(UNNAMED))?;
    Some(own)
}

/// `None` if the two pictures, by their names among their runs' files, show the same.
pub fn difference(
    [wanted, given]: [(&Files, &str); 2],
    how: &Comparison,
    answers: &Answers,
) -> Option<Difference> {
    let [wanted, given] = [wanted, given].map(|(files, name)| Plot::of(files, name));
    let found = |wanted: &str, given: &str, message: String| Difference {
        summary: Some("a plot differs".into()),
        ..Difference::new(OutputRule::Plot, 0, wanted, given, given).saying(message)
    };
    let asked = |difference: Difference| {
        let text = format!(
            "May a plot differ from yours in its form or its labels? Here {}.",
            difference.message
        );
        let question = Question::new(OutputRule::Plot, "", text);
        match question.answer_in(answers) {
            Some(true) => None,
            Some(false) => Some(difference.so(Consequence::Fails)),
            None => Some(difference.so(Consequence::PassesUntil(question))),
        }
    };
    let (Some(wanted), Some(given)) = (wanted, given) else {
        let message = "only one of the two pictures is known to be a plot, so compare them by eye";
        return asked(found("", "", message.into()));
    };
    let (due, shown) = (wanted.describe(), given.describe());
    let message = format!("the plot shows {shown}, where the reference's shows {due}");
    if !wanted.is_in(&given, how, false) {
        return Some(found(&due, &shown, message).so(Consequence::Fails));
    } else if !wanted.is_in(&given, how, true) || !given.is_in(&wanted, how, true) {
        return asked(found(&due, &shown, message));
    }
    let lacking = list(wanted.labels.iter().filter(|it| !given.labels.contains(it)));
    if lacking.is_empty() {
        return None;
    }
    asked(found(&lacking, "", format!("the plot has no {lacking}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn data_decide_and_form_is_asked_about() {
        let files = |text: &str| Files::from([("a.png.plot".into(), text.into())]);
        let wanted = files("title\nline: [[0, 1.5], [1, 4]]\nbars: [3, 4]\n");
        for (given, verdict) in [
            (
                "title, legend\nbars: [3.0, 4]\nline: [[0, 1.5], [1, 4]]",
                "same",
            ),
            ("\nline: [[0, 1.5], [1, 4]]\nbars: [3, 4]", "asked"),
            ("title\npoints: [[0, 1.5], [1, 4]]\nbars: [3, 4]", "asked"),
            ("title\nline: [[0, 1.5], [1, 4]]\nbars: [4, 3]", "fails"),
            ("title\n", "fails"),
        ] {
            let both = [(&wanted, "a.png"), (&files(given), "a.png")];
            let found = match difference(both, &Comparison::default(), &Answers::new()) {
                None => "same",
                Some(it) if it.consequence == Consequence::Fails => "fails",
                Some(_) => "asked",
            };
            assert_eq!(found, verdict, "{given}");
        }
    }
}
