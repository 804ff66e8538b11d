//! Putting a cause into words, and giving it an id that others with the same bug share.

use crate::base::text::{shorten, signature};
use crate::findings::{Cause, Fix};
use crate::recording::Place;
use crate::source::edits::Edit;

const LONGEST_ID: usize = 90;
const LONGEST_QUOTE: usize = 50;
/// Summaries, each with the words that its id is made of. Overrides store ids, so those stay.
const STORED_WORDS: [(&str, &str); 5] = [
    (
        "a wrong message is printed in the place of",
        "another message stands for",
    ),
    ("the value in \"", "\""),
    (
        "the wrong message is printed",
        "other text is printed than is due",
    ),
    (
        "a function raises the wrong kind of exception",
        "another exception is raised than is due",
    ),
    (
        "a function should raise an exception, and does not",
        "no exception is raised where one is due",
    ),
];

/// A cause, before its cases are known.
#[derive(Clone)]
pub struct Explanation {
    pub id: String,
    pub summary: String,
    pub place: Option<Place>,
    pub account: Option<String>,
}

/// Words as part of an id. What they lose on the way is kept as a signature.
fn slug(words: &str) -> String {
    let stored = STORED_WORDS
        .iter()
        .fold(words.into(), |text: String, (now, stored)| {
            text.replace(now, stored)
        });
    let words = stored.trim_start_matches("the program ");
    let pieces: Vec<_> = words
        .split(|letter: char| !letter.is_alphanumeric())
        .filter(|piece| !piece.is_empty())
        .collect();
    let slug = pieces.join("-").to_lowercase();
    if slug.is_empty() || slug.chars().count() > LONGEST_ID {
        let start: String = slug.chars().take(LONGEST_ID).collect();
        return format!("{start}{}", &signature(words)[..4]);
    }
    slug
}

/// An operator or a constant as part of an id.
fn spelt_out(detail: &str) -> String {
    const SIGNS: [(char, &str); 10] = [
        ('+', "plus"),
        ('-', "minus"),
        ('*', "times"),
        ('/', "over"),
        ('%', "modulo"),
        ('=', "equals"),
        ('&', "and"),
        ('|', "or"),
        ('<', "less"),
        ('>', "greater"),
    ];
    let spell = |sign: char| {
        SIGNS
            .iter()
            .find(|(known, _)| *known == sign)
            .map_or(sign.to_string(), |(_, name)| format!(" {name} "))
    };
    slug(&detail.chars().map(spell).collect::<String>())
}

impl Explanation {
    /// `does` follows the place.
    pub fn new(summary: &str, place: Option<Place>, does: &str) -> Self {
        Self {
            id: slug(summary),
            summary: summary.into(),
            account: place.as_ref().map(|place| format!("{place} {does}")),
            place,
        }
    }

    pub fn called(self, name: &str) -> Self {
        Self {
            id: slug(name),
            ..self
        }
    }

    pub fn of_edit(edit: &Edit) -> Self {
        let code = edit
            .subject
            .text()
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ");
        let does = edit
            .bug
            .does
            .replace("{}", &format!("`{}`", shorten(&code, LONGEST_QUOTE)));
        let id = match edit.detail {
            "" => edit.bug.id.into(),
            detail => format!("{}-{}", edit.bug.id, spelt_out(detail)),
        };
        Self {
            id,
            ..Self::new(
                &edit
                    .bug
                    .summary
                    .replace("{}", &shorten(edit.detail, LONGEST_QUOTE)),
                Some(edit.place()),
                &does,
            )
        }
    }

    pub fn of_cases(self, cases: Vec<String>, fix: Option<Fix>) -> Cause {
        Cause {
            id: self.id,
            summary: self.summary,
            account: self.account,
            place: self.place,
            cases,
            fix,
            extent: None,
        }
    }
}
