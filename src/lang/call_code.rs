//! Turning `.calls` files into code, in the languages that have braces.
//!
//! Each call is on a line of its own, so that a compiler's error names the call. That call then
//! only reports the error, and the other cases build.

use std::collections::BTreeMap;

use anyhow::Result;

use super::harness::TYPED;
use super::remarks;
use crate::recording::Recording;
use crate::source::syntax::{Grammar, Parsed, Syntax, tokens};

/// How often a build is tried again without the calls that failed.
pub const MOST_ROUNDS: usize = 6;
/// Keep in step with the calls files in runtime/.
const MOST_WATCHED: usize = 32;

/// How one language shows values. Each function gives statements.
pub struct Spelling {
    /// Puts the value of an expression, which may have none.
    pub value: fn(&str) -> String,
    pub variable: fn(&CallVariable) -> String,
    /// Reports an exception that the statements throw.
    pub guarded: fn(&str) -> String,
    /// The head of a function without parameters or result.
    pub function: fn(&str) -> String,
}

/// One that a call declares.
pub struct CallVariable {
    pub name: String,
    pub dimensions: usize,
}

/// What a compiler has taught about one call.
enum Amendment {
    HasNoValue,
    Fails(String),
}

/// A part's calls, as far as they build with one program.
pub struct CallCode<'a> {
    grammar: Grammar,
    spelling: &'a Spelling,
    scripts: &'a BTreeMap<String, String>,
    /// By the script's key and the call's line in it.
    amendments: BTreeMap<(&'a str, usize), Amendment>,
    /// The call on each line of the last text, from the first line.
    lines: Vec<Option<(&'a str, usize, &'a str)>>,
}

impl<'a> CallCode<'a> {
    pub fn new(
        grammar: Grammar,
        spelling: &'a Spelling,
        scripts: &'a BTreeMap<String, String>,
    ) -> Self {
        Self {
            grammar,
            spelling,
            scripts,
            amendments: BTreeMap::new(),
            lines: Vec::new(),
        }
    }

    /// The scripts' includes and imports, then `before`, a function for each script, and `retake_calls` to choose one.
    /// `adapted` may rewrite each call.
    pub fn text(&mut self, before: &str, adapted: impl Fn(&str) -> String) -> Result<String> {
        let mut lines = Vec::new();
        for (key, number, line) in self
            .scripts
            .iter()
            .flat_map(|(key, script)| calls_of(key, script))
        {
            if is_preamble(line) && !self.amendments.contains_key(&(key, number)) {
                lines.push((line.to_string(), Some((key, number, line))));
            }
        }
        lines.extend(before.lines().map(|line| (line.to_string(), None)));
        // Each line of a function is guarded as one text, and split again.
        let guard = (self.spelling.guarded)("\n");
        let (opening, closing) = guard.split_once('\n').unwrap_or_default();
        for (key, script) in self.scripts {
            lines.push((
                format!(
                    "{} {{ {opening}",
                    (self.spelling.function)(&format!("retake_case_{key}"))
                ),
                None,
            ));
            let mut variables = Vec::new();
            for call in calls_of(key, script) {
                let (_, number, line) = call;
                let amendment = self.amendments.get(&(key.as_str(), number));
                let begin = format!("retake_begin({});", literal(line));
                if let Some(Amendment::Fails(reason)) = amendment {
                    lines.push((
                        format!(
                            "{begin} retake_put({}); retake_result(\"fails\");",
                            literal(reason)
                        ),
                        None,
                    ));
                    break;
                } else if !is_preamble(line) {
                    let code = self.code_of(&adapted(line), amendment.is_some(), &mut variables)?;
                    lines.push((format!("{begin} {code}"), Some(call)));
                }
            }
            lines.push((format!("{closing} }}"), None));
        }
        let choices: String = self
            .scripts
            .keys()
            .map(|key| format!("if (retake_is_case(\"{key}\")) retake_case_{key}(); "))
            .collect();
        lines.push((
            format!(
                "{} {{ {choices}}}",
                (self.spelling.function)("retake_calls")
            ),
            None,
        ));
        let texts: Vec<_>;
        (texts, self.lines) = lines.into_iter().unzip();
        Ok(texts.join("\n") + "\n")
    }

    fn code_of(
        &self,
        line: &str,
        has_no_value: bool,
        variables: &mut Vec<CallVariable>,
    ) -> Result<String> {
        let tokens = tokens::code(self.grammar, line);
        let code = &line[..tokens.last().map_or(0, |last| last.range().end)];
        let Spelling {
            value,
            variable: shown,
            guarded,
            ..
        } = self.spelling;
        let is_mentioned = |variable: &&CallVariable| {
            code.contains('(') && tokens.iter().any(|token| token.text == variable.name)
        };
        let (mut before, mut after) = (String::new(), String::new());
        // A statement that gives a variable its first value has nothing to compare with.
        let watched = variables.iter().filter(is_mentioned).filter(|variable| !matches!(&tokens[..], [first, second, ..] if first.text == variable.name && second.text == "="));
        for (slot, variable) in watched.take(MOST_WATCHED).enumerate() {
            before += &format!("{} retake_watch({slot}); ", shown(variable));
            after += &format!(
                " {} retake_changed({slot}, \"{}\");",
                shown(variable),
                variable.name
            );
        }
        let action = if code.ends_with([';', '}']) {
            let parsed = Parsed::new(self.grammar, "", code)?;
            let declared = parsed
                .root()
                .children()
                .into_iter()
                .filter(|node| node.is_declaration())
                .flat_map(Syntax::declared);
            variables.extend(
                declared
                    .filter(|it| !it.is_function)
                    .map(|it| CallVariable {
                        name: it.name.text().into(),
                        dimensions: it.dimensions,
                    }),
            );
            code.into()
        } else {
            let put = match variables.iter().rfind(|variable| variable.name == code) {
                Some(array) if array.dimensions > 0 => shown(array),
                _ if has_no_value => format!("{code}; retake_put(\"nothing\");"),
                _ => value(code),
            };
            guarded(&format!("{put} retake_result(\"returns\");"))
        };
        Ok(format!("{before}{action}{after}"))
    }

    /// Takes in what a failed build says of the last text, which was `file`. Says whether to build again.
    pub fn amend(&mut self, file: &str, built: &Recording) -> bool {
        let mut amendments = BTreeMap::new();
        for error in remarks::of(built)
            .into_iter()
            .filter(|remark| remark.is_error && remark.place.file == file)
        {
            if let Some(&Some((key, number, _))) = self.lines.get(error.place.line.wrapping_sub(1))
            {
                let is_void = error.text.contains("'void' type")
                    && !self.amendments.contains_key(&(key, number));
                amendments.entry((key, number)).or_insert(if is_void {
                    Amendment::HasNoValue
                } else {
                    Amendment::Fails(error.text)
                });
            }
        }
        for name in remarks::undefined_names(&String::from_utf8_lossy(&built.stderr)) {
            for &(key, number, line) in self.lines.iter().flatten() {
                if tokens::code(self.grammar, line)
                    .iter()
                    .any(|token| token.text == name)
                {
                    amendments.insert(
                        (key, number),
                        Amendment::Fails(format!("{name} is not defined")),
                    );
                }
            }
        }
        for (case, operator) in
            remarks::undefined_operators(&String::from_utf8_lossy(&built.stderr))
        {
            let calls = self.lines.iter().flatten().filter(|call| call.0 == case);
            let sign = &operator[..1];
            // Printing a result is an operator that no line spells.
            let is_result = |line: &str| sign == "<" && !line.ends_with([';', '}']);
            let user = calls
                .clone()
                .find(|call| call.2.contains(sign) || is_result(call.2));
            if let Some(&(key, number, _)) = user.or(calls.clone().next()) {
                amendments.insert(
                    (key, number),
                    Amendment::Fails(format!("operator{operator} is not defined")),
                );
            }
        }
        let has_amended = !amendments.is_empty();
        self.amendments.extend(amendments);
        has_amended
    }
}

fn calls_of<'a>(key: &'a str, script: &'a str) -> impl Iterator<Item = (&'a str, usize, &'a str)> {
    let lines = (1..).zip(script.lines().map(str::trim));
    lines
        .filter(|(_, line)| !line.is_empty() && !line.starts_with("//") && !line.starts_with(TYPED))
        .map(move |(number, line)| (key, number, line))
}

fn is_preamble(line: &str) -> bool {
    line.starts_with('#') || line.starts_with("import ") || line.starts_with("using namespace ")
}

fn literal(text: &str) -> String {
    format!(
        "\"{}\"",
        text.replace('\\', r"\\")
            .replace('"', "\\\"")
            .replace('\r', " ")
    )
}
