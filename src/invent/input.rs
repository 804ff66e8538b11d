//! An input that no file of the suite holds, and the id that spells it out.

use std::collections::BTreeSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde::{Deserialize, Serialize};

use crate::base::text::{shell_word, signature};
use crate::findings::INPUT_QUESTION;
use crate::lang::{CASE_FILE, typed_in};
use crate::output::values;
use crate::suite::{Case, CaseKind, JudgeSpec};

/// An id names a case, and so a file.
const LONGEST_ID: usize = 220;
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.');

/// Something about an input that may be what a program stumbles on.
pub struct Trait {
    /// Completes "when the input …".
    pub words: &'static str,
    pub is_in: fn(&str) -> bool,
}

pub const TRAITS: [Trait; 8] = [
    Trait {
        words: "is empty",
        is_in: |script| script.trim().is_empty(),
    },
    Trait {
        words: "has a negative number",
        is_in: |script| values(script).any(|value| value < 0.0),
    },
    Trait {
        words: "has a 0",
        is_in: |script| values(script).any(|value| value == 0.0),
    },
    Trait {
        words: "has two equal numbers",
        is_in: |script| {
            BTreeSet::from_iter(values(script).map(f64::to_bits)).len() < values(script).count()
        },
    },
    Trait {
        words: "has a fraction",
        is_in: |script| values(script).any(|value| value.fract() != 0.0),
    },
    Trait {
        words: "has a very large number",
        is_in: |script| values(script).any(|value| value.abs() >= 1e9),
    },
    Trait {
        words: "has several words on a line",
        is_in: |script| {
            let has_words = |line: &str| {
                line.split_whitespace().count() > 1 && line.contains(char::is_alphabetic)
            };
            script.lines().any(has_words)
        },
    },
    Trait {
        words: "has a capital letter",
        is_in: |script| script.contains(char::is_uppercase),
    },
];

/// What is typed, or the calls that are made, and the arguments.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Input {
    /// Each line has its line end.
    pub script: String,
    pub args: Vec<String>,
    pub is_calls: bool,
    /// The end of input is signalled after the script.
    pub ends: bool,
}

impl Input {
    pub fn of(case: &Case) -> Self {
        Self {
            script: crate::base::text::with_final_line_end(case.script.clone()),
            args: case.args.clone(),
            is_calls: case.kind == CaseKind::Calls,
            ends: case.end_of_input,
        }
    }

    /// An answer names an input by this alone, so it outlasts any change in how inputs are invented.
    /// It is `input-[PART:][=]LINE,LINE,…[+ARGUMENT…][@]`, with `_` for a space and `%` before other signs.
    pub fn id(&self, part: &str) -> String {
        let spelt = |text: &str| {
            let encoded = utf8_percent_encode(text, ESCAPED).to_string();
            encoded.replace("%20", "_").replace("%0A", ",")
        };
        let mut id = String::from(INPUT_QUESTION);
        id.extend((!part.is_empty()).then(|| format!("{part}:")));
        id.extend(self.is_calls.then_some('='));
        // Only an empty last line needs its line end spelt.
        let bare = self
            .script
            .strip_suffix('\n')
            .filter(|rest| !rest.is_empty() && !rest.ends_with('\n'));
        id += &spelt(bare.unwrap_or(&self.script));
        id.extend(
            self.args
                .iter()
                .map(|argument| format!("+{}", spelt(argument))),
        );
        id.extend(self.ends.then_some('@'));
        id
    }

    /// With the name of its part.
    pub fn of_id(id: &str) -> Option<(&str, Self)> {
        let rest = id.strip_prefix(INPUT_QUESTION)?;
        let (part, rest) = rest.split_once(':').unwrap_or(("", rest));
        let read = |text: &str| {
            let text = text.replace('_', " ").replace(',', "\n");
            Some(percent_decode_str(&text).decode_utf8().ok()?.into_owned())
        };
        let mut texts = rest
            .trim_start_matches('=')
            .trim_end_matches('@')
            .split('+');
        let input = Self {
            script: crate::base::text::with_final_line_end(read(texts.next()?)?),
            args: texts.map(read).collect::<Option<_>>()?,
            is_calls: rest.starts_with('='),
            ends: rest.ends_with('@'),
        };
        (input.id(part) == id).then_some((part, input))
    }

    pub fn is_short(&self) -> bool {
        self.id("").len() <= LONGEST_ID
    }

    /// It has the files and the options of the part's first case of its kind.
    pub fn case(&self, part: &JudgeSpec) -> Case {
        self.case_named(self.id(""), part)
    }

    pub fn case_named(&self, name: String, part: &JudgeSpec) -> Case {
        let kind = if self.is_calls {
            CaseKind::Calls
        } else {
            CaseKind::Input
        };
        let mut alike = part
            .cases
            .iter()
            .filter(|case| case.kind == kind && case.after.is_none());
        let like = alike.find(|case| !case.hidden).unwrap_or(&part.template);
        let mut files = like.files.clone();
        files.extend(
            self.is_calls
                .then(|| (CASE_FILE.into(), signature(&name).into_bytes())),
        );
        Case {
            name,
            kind,
            script: self.script.clone(),
            typed: if self.is_calls {
                typed_in(&self.script)
            } else {
                String::new()
            },
            args: self.args.clone(),
            end_of_input: self.ends,
            files,
            criterion: like.criterion.clone(),
            compare: like.compare.clone(),
            ..part.template.clone()
        }
    }

    /// On one line.
    pub fn describe(&self) -> String {
        let args = self.args.iter().map(|argument| shell_word(argument));
        let args = (!self.args.is_empty())
            .then(|| format!("arguments {}", Vec::from_iter(args).join(" ")));
        let lines = args
            .into_iter()
            .chain(self.script.lines().map(String::from));
        Vec::from_iter(lines).join(if self.is_calls { " " } else { " ↵ " })
    }

    /// One bit for each of `TRAITS`.
    pub fn traits(&self) -> u8 {
        let text = format!("{} {}", self.args.join("\n"), self.script);
        let own = TRAITS
            .iter()
            .enumerate()
            .filter(|(_, it)| (it.is_in)(text.trim_start()));
        own.fold(0, |bits, (index, _)| bits | 1 << index)
    }

    /// Lower is simpler.
    pub fn weight(&self) -> crate::search::Weight {
        let text = format!("{} {}", self.args.join(" "), self.script);
        let size =
            values(&text).map(|value| value.abs().min(1e9) as usize + usize::from(value < 0.0));
        [text.split_whitespace().count(), text.len(), size.sum()]
    }
}
