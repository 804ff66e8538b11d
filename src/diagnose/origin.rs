//! Where to look, when no fix is found: the line that worked out a wrong value, or chose a wrong message.

use std::collections::BTreeSet;

use super::focus::{names, place_at, targets};
use super::instrumented_build::InstrumentedBuild;
use crate::findings::{Finding, OutputRule};
use crate::output::{TokenKind, lexemes};
use crate::recording::Place;
use crate::source::syntax::{Parsed, Syntax};

/// How many times a value is followed from a mere name, or a call, to where that got it.
const MOST_HOPS: usize = 3;

/// One failing run of a program.
pub struct FailingRun<'f, 'r, 'a> {
    pub instrumented: &'f InstrumentedBuild<'r, 'a>,
    pub files: &'r [Parsed<'r>],
    pub probe: usize,
}

fn words(text: &str) -> BTreeSet<String> {
    let words = lexemes(text).filter(|it| it.kind == TokenKind::Word && it.text.len() > 1);
    words.map(|word| word.text.to_lowercase()).collect()
}

fn calculates(statement: Syntax) -> bool {
    // A `+` that joins text works nothing out.
    let is_sum = |node: Syntax| {
        node.operation().is_some_and(|it| it.is_arithmetic())
            && !node.descendants().any(Syntax::is_string)
    };
    let accumulates = |node: Syntax| {
        node.assignment()
            .is_some_and(|it| it.operator.text() != "=")
    };
    statement
        .descendants()
        .any(|node| is_sum(node) || accumulates(node))
}

fn test_around(statement: Syntax<'_>) -> Option<Syntax<'_>> {
    statement
        .ancestors()
        .find(|it| it.test().is_some() || it.is_switch_case())
}

impl<'r> FailingRun<'_, 'r, '_> {
    /// A place, and what its line did. `shown` is where the wrong line was printed, if one was.
    pub fn origin(&self, loss: &Finding, shown: Option<&Place>) -> Option<(Place, &'static str)> {
        self.instrumented.traces[self.probe].as_ref()?;
        let printer = shown.and_then(|place| {
            self.statements().find(|&it| {
                (place_at(it).line..=place_at(it).line + it.text().matches('\n').count())
                    .contains(&place.line)
                    && place_at(it).file == place.file
            })
        });
        let (node, does) = match (loss.rule?, printer) {
            (OutputRule::WrongValue, Some(printer)) => (
                self.source_of(printer)?,
                "works out the value that is wrong",
            ),
            (OutputRule::MissingMessage | OutputRule::MissingValue, _) => {
                match self.due_printer(&loss.difference.as_ref()?.0) {
                    Some(printer) => (
                        test_around(printer)?,
                        "decides whether the missing line is printed",
                    ),
                    None => (self.only_in_failing()?, "runs only in the cases that fail"),
                }
            }
            (_, Some(printer)) => (
                test_around(printer).filter(|it| !it.is_loop())?,
                "decides that the wrong line is printed",
            ),
            _ => return None,
        };
        Some((place_at(node), does))
    }

    fn statements(&self) -> impl Iterator<Item = Syntax<'r>> {
        let all = self.files.iter().flat_map(|file| file.root().descendants());
        all.filter(|it| it.is_statement() && it.body().is_none())
    }

    fn has_run_in(&self, probe: usize, node: Syntax<'r>) -> bool {
        self.instrumented
            .reaches_node(self.instrumented.traces[probe].as_ref(), node)
    }

    fn passing_runs_through(&self, node: Syntax<'r>) -> usize {
        let probes = self.instrumented.fixing.probes.iter().enumerate();
        probes
            .filter(|(at, it)| it.loss.is_none() && self.has_run_in(*at, node))
            .count()
    }

    /// The nearest statement that did a sum for it. Of several, the one that the fewest passing cases run.
    fn source_of(&self, printer: Syntax<'r>) -> Option<Syntax<'r>> {
        let mut reached = printer;
        for _ in 0..MOST_HOPS {
            if calculates(reached) {
                break;
            }
            let used = BTreeSet::from_iter(names(reached));
            let called = BTreeSet::from_iter(
                reached
                    .descendants()
                    .filter_map(|it| Some(it.call()?.name.text())),
            );
            let gives = |it: &Syntax| {
                let function = it
                    .function()
                    .and_then(Syntax::function_name)
                    .filter(|_| it.kind() == "return_statement");
                targets(*it).any(|name| used.contains(name))
                    || function.is_some_and(|name| called.contains(name.text()))
            };
            let sources = self.statements().filter(|it| {
                gives(it)
                    && !it.is(reached)
                    && !it.reads_input()
                    && self.has_run_in(self.probe, *it)
            });
            let Some(source) = sources.max_by_key(|&it| {
                (
                    std::cmp::Reverse(self.passing_runs_through(it)),
                    calculates(it),
                )
            }) else {
                break;
            };
            reached = source;
        }
        (!reached.is(printer) || calculates(printer)).then_some(reached)
    }

    /// The statement with most of a line's words, if that is at least half of them.
    fn due_printer(&self, line: &str) -> Option<Syntax<'r>> {
        let wanted = words(line);
        let shared = |it: Syntax| {
            let literals = it.descendants().filter(|it| it.is_string());
            BTreeSet::from_iter(literals.flat_map(|it| words(it.text())))
                .intersection(&wanted)
                .count()
        };
        let printers = self
            .statements()
            .filter(|it| it.prints() && 2 * shared(*it) >= wanted.len().max(1));
        printers.max_by_key(|&it| (shared(it), !self.has_run_in(self.probe, it)))
    }

    fn only_in_failing(&self) -> Option<Syntax<'r>> {
        self.instrumented
            .fixing
            .probes
            .iter()
            .find(|it| it.loss.is_none())?;
        self.statements()
            .find(|&it| self.has_run_in(self.probe, it) && self.passing_runs_through(it) == 0)
    }
}
