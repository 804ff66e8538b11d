//! Source rules for C and C++, checked on the syntax tree of the preprocessed code, so that comments and
//! strings never trigger one and macros never hide one.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use crate::judgement::{Cost, Doubt, Finding, Judgement};

use crate::recording::Place;
use crate::suite::JudgeSpec;
use crate::suite::spec::{Check, Rule};
use crate::syntax::tokens::{self, Kind};
use crate::syntax::{Declared, Grammar, Parsed, Syntax};
use crate::text::list;

const DEFAULT_PERCENT: u32 = 25;
const MOST_PLACES: usize = 20;
const ALLOCATORS: [&str; 4] = ["malloc", "calloc", "realloc", "strdup"];

struct Breach {
    fault: String,
    summary: String,
    message: String,
    place: Option<Place>,
}

struct Code<'a> {
    /// Every named node of every file.
    nodes: Vec<Syntax<'a>>,
    /// By name. C++ can have several of one name.
    functions: BTreeMap<&'a str, Vec<Syntax<'a>>>,
    typedefs: BTreeMap<&'a str, Declared<'a>>,
}

fn breach(
    fault: &str,
    summary: impl Into<String>,
    message: impl Into<String>,
    at: Option<Syntax>,
) -> Breach {
    Breach {
        fault: fault.into(),
        summary: summary.into(),
        message: message.into(),
        place: at.map(Syntax::place),
    }
}

/// `expanded` holds the student's files after preprocessing, and `main_file` is as it was written.
pub fn check(
    part: &JudgeSpec,
    grammar: Grammar,
    expanded: &BTreeMap<String, String>,
    main_file: &str,
    judgement: &mut Judgement,
) -> Result<()> {
    let parsed = expanded
        .iter()
        .map(|(file, text)| Parsed::new(grammar, file, text))
        .collect::<Result<Vec<_>>>()?;
    let code = Code::new(&parsed);
    let separately_graded: Vec<&str> = part
        .rules
        .iter()
        .filter_map(|rule| rule.within.as_deref())
        .collect();
    for rule in &part.rules {
        let breaches = match rule.check {
            Check::NoGlobals => code.globals(),
            Check::NoGoto => code.all_of(&["goto_statement"], "goto"),
            Check::NoStructs => code.all_of(
                &["struct_specifier", "union_specifier", "class_specifier"],
                "struct",
            ),
            Check::NoCalls => code.forbidden_calls(rule, &separately_graded),
            Check::NotAllInMain => code.all_in_main(),
            Check::CalledOnceInMain => rule
                .names
                .iter()
                .filter_map(|name| code.not_once_in_main(name))
                .collect(),
            Check::Defines => rule
                .names
                .iter()
                .filter_map(|wanted| code.missing_macro(wanted))
                .collect(),
            Check::MainDeclares => code.missing_declarations(grammar, &rule.names)?,
            Check::DefinedAndUsed => rule
                .names
                .iter()
                .filter_map(|name| code.not_defined_and_used(name))
                .collect(),
            Check::OnTheHeap => code.fixed_arrays(&rule.names, &mut judgement.doubts),
            Check::HasComments => {
                let has_comment = tokens::all(grammar, main_file)
                    .iter()
                    .any(|token| token.kind == Kind::Comment);
                let message = format!(
                    "{} has no comments",
                    part.file.as_deref().unwrap_or("the source")
                );
                if has_comment {
                    Vec::new()
                } else {
                    vec![breach(
                        "no-comments",
                        "the source has no comments",
                        message,
                        None,
                    )]
                }
            }
        };
        for Breach {
            fault,
            summary,
            message,
            place,
        } in breaches.into_iter().take(MOST_PLACES)
        {
            let message = place
                .as_ref()
                .map_or(message.clone(), |place| format!("{place}: {message}"));
            let cost = if rule.check == Check::OnTheHeap {
                Cost::Part
            } else {
                Cost::Percent(rule.percent.unwrap_or(DEFAULT_PERCENT))
            };
            match &rule.criterion {
                Some(criterion) => judgement.findings.push(
                    Finding::new(criterion, fault.as_str(), cost, summary)
                        .saying(message)
                        .at(place),
                ),
                None => judgement.notes.push(message),
            }
        }
    }
    Ok(())
}

/// An identifier, or in C++ the name of a method that is called.
fn is_name(node: Syntax) -> bool {
    let is_called = || {
        node.ancestors()
            .nth(1)
            .and_then(|call| call.field("function"))
            .is_some_and(|called| called.text().ends_with(node.text()))
    };
    node.kind() == "identifier" || (node.kind() == "field_identifier" && is_called())
}

impl<'a> Code<'a> {
    fn new(parsed: &'a [Parsed<'a>]) -> Self {
        let nodes: Vec<_> = parsed
            .iter()
            .flat_map(|file| file.root().descendants())
            .collect();
        let declared_by = |kind: &'static str| {
            nodes
                .iter()
                .filter(move |node| node.kind() == kind)
                .flat_map(|&node| {
                    node.declared()
                        .into_iter()
                        .map(move |declared| (node, declared))
                })
        };
        let mut functions: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (node, declared) in declared_by("function_definition") {
            let name = declared.name.text();
            functions
                .entry(name.rsplit("::").next().unwrap_or(name))
                .or_default()
                .push(node);
        }
        Self {
            functions,
            typedefs: declared_by("type_definition")
                .map(|(_, declared)| (declared.name.text(), declared))
                .collect(),
            nodes,
        }
    }

    fn function(&self, name: &str) -> Option<Syntax<'a>> {
        self.functions.get(name)?.first().copied()
    }

    fn of_kind(&self, kind: &'static str) -> impl Iterator<Item = Syntax<'a>> {
        self.nodes
            .iter()
            .copied()
            .filter(move |node| node.kind() == kind)
    }

    /// Every mention of a name in a function's body, other than as something being declared.
    fn uses(
        within: Syntax<'a>,
        is_wanted: impl Fn(&str) -> bool,
    ) -> impl Iterator<Item = Syntax<'a>> {
        let mentions = within
            .field("body")
            .into_iter()
            .flat_map(Syntax::descendants)
            .filter(move |node| is_name(*node) && is_wanted(node.text()));
        mentions.filter(|node| {
            node.ancestors().next().is_none_or(|parent| {
                parent
                    .field("declarator")
                    .is_none_or(|declared| declared.node != node.node)
            })
        })
    }

    /// The function and, in turn, all that it uses, without entering any of `excluded`.
    fn reachable(&self, start: &'a str, excluded: &[&str]) -> Vec<Syntax<'a>> {
        let (mut seen, mut waiting) = (BTreeSet::from([start]), vec![start]);
        let mut found = Vec::new();
        while let Some(name) = waiting.pop() {
            for &function in self.functions.get(name).into_iter().flatten() {
                found.push(function);
                let callees = Self::uses(function, |name| {
                    self.functions.contains_key(name) && !excluded.contains(&name)
                });
                waiting.extend(callees.map(Syntax::text).filter(|name| seen.insert(name)));
            }
        }
        found
    }

    fn globals(&self) -> Vec<Breach> {
        let is_global = |node: &Syntax| {
            node.ancestors().all(|above| {
                !["function_definition", "compound_statement", "ERROR"].contains(&above.kind())
            })
        };
        let is_defined_here =
            |node: &Syntax| !node.text().starts_with("extern") || node.text().contains('=');
        let variables = self
            .of_kind("declaration")
            .filter(is_global)
            .filter(is_defined_here)
            .flat_map(Syntax::declared)
            .filter(|declared| !declared.is_function);
        variables
            .map(|Declared { name, .. }| {
                breach(
                    "global",
                    "a global variable is used",
                    format!("`{}` is a global variable", name.text()),
                    Some(name),
                )
            })
            .collect()
    }

    fn all_of(&self, kinds: &[&str], what: &str) -> Vec<Breach> {
        // `struct tm *now` only names one of the library's.
        let found = self.nodes.iter().filter(|node| {
            kinds.contains(&node.kind()) && (what != "struct" || node.field("body").is_some())
        });
        found
            .map(|&node| {
                breach(
                    what,
                    format!("{what} is used"),
                    format!("{what} is not allowed"),
                    Some(node),
                )
            })
            .collect()
    }

    fn forbidden_calls(&self, rule: &'a Rule, separately_graded: &[&str]) -> Vec<Breach> {
        let is_forbidden = |written: &str| {
            let name = written.strip_prefix("__builtin_").unwrap_or(written);
            rule.names
                .iter()
                .any(|pattern| match pattern.strip_suffix('*') {
                    Some(prefix) => {
                        name.starts_with(prefix) && !self.functions.contains_key(written)
                    }
                    None => {
                        name == pattern && (name == "main" || !self.functions.contains_key(written))
                    }
                })
        };
        let scope = rule.within.as_deref().map_or_else(
            || self.functions.values().flatten().copied().collect(),
            |name| self.reachable(name, separately_graded),
        );
        let variables: BTreeSet<_> = self
            .of_kind("declaration")
            .chain(self.of_kind("parameter_declaration"))
            .flat_map(Syntax::declared)
            .filter(|d| !d.is_function)
            .map(|d| d.name.text())
            .collect();
        let calls = scope
            .into_iter()
            .flat_map(|function| Self::uses(function, is_forbidden))
            .filter(|call| !variables.contains(call.text()));
        let caller = rule.within.as_deref().unwrap_or("the program");
        let first = rule.names[0].trim_end_matches('*');
        calls
            .map(|call| {
                breach(
                    &format!("calls-{first}"),
                    format!(
                        "{caller} calls {}",
                        if rule.names.len() > 1 {
                            "a forbidden function"
                        } else {
                            first
                        }
                    ),
                    format!("{caller} must not call {}", call.text()),
                    Some(call),
                )
            })
            .collect()
    }

    fn all_in_main(&self) -> Vec<Breach> {
        match self.reachable("main", &[])[..] {
            [main] => vec![breach(
                "functions",
                "everything is in main",
                "everything is in main",
                Some(main),
            )],
            _ => Vec::new(),
        }
    }

    fn not_once_in_main(&self, name: &str) -> Option<Breach> {
        let calls: Vec<_> = self
            .functions
            .iter()
            .flat_map(|(&caller, functions)| {
                functions.iter().map(move |&function| (caller, function))
            })
            .flat_map(|(caller, function)| {
                Self::uses(function, |used| used == name).map(move |call| (caller, call))
            })
            .collect();
        let is_in_loop = |call: Syntax| {
            call.ancestors().any(|above| {
                [
                    "for_statement",
                    "for_range_loop",
                    "while_statement",
                    "do_statement",
                ]
                .contains(&above.kind())
            })
        };
        let (message, at) = match calls[..] {
            [] => (format!("{name} is never called"), None),
            [("main", call)] if !is_in_loop(call) => return None,
            [("main", call)] => (format!("{name} is called inside a loop"), Some(call)),
            [(caller, call)] => (
                format!("{name} is called in {caller}, not in main"),
                Some(call),
            ),
            _ => (
                format!("{name} is called in {} places", calls.len()),
                calls
                    .iter()
                    .rev()
                    .find(|(caller, _)| *caller != "main")
                    .or(calls.last())
                    .map(|&(_, call)| call),
            ),
        };
        Some(breach(
            &format!("{name}-once"),
            format!("{name} is not called exactly once, in main"),
            message,
            at,
        ))
    }

    fn missing_macro(&self, wanted: &str) -> Option<Breach> {
        let (name, value) = wanted
            .split_once(' ')
            .map_or((wanted, None), |(name, value)| (name, Some(value.trim())));
        let found = self
            .of_kind("preproc_def")
            .find(|node| node.field("name").is_some_and(|found| found.text() == name));
        let given = found.map(|node| {
            node.field("value")
                .map_or("", |value| value.text().trim_matches([' ', '(', ')']))
        });
        let message = match (given, value) {
            (None, _) => format!("{name} is not defined"),
            (Some(given), Some(value)) if given != value => {
                format!("{name} is {given}, not {value}")
            }
            _ => return None,
        };
        Some(breach(
            "defines",
            "a required macro is missing or has another value",
            message,
            found,
        ))
    }

    /// The base type, pointer depth and array dimensions, through any typedef.
    fn type_of(&self, declared: &Declared<'a>) -> (&'a str, usize, usize) {
        let aliases = std::iter::successors(Some(declared), |declared| {
            self.typedefs.get(declared.base_type)
        })
        .take(8);
        aliases.fold(("", 0, 0), |(_, pointers, dimensions), alias| {
            (
                alias.base_type,
                pointers + alias.pointers,
                dimensions + alias.dimensions,
            )
        })
    }

    fn missing_declarations(&self, grammar: Grammar, wanted: &[String]) -> Result<Vec<Breach>> {
        let Some(main) = self.function("main") else {
            return Ok(Vec::new());
        };
        let present: Vec<_> = main
            .descendants()
            .filter(|node| node.kind() == "declaration")
            .flat_map(Syntax::declared)
            .collect();
        let globals: Vec<_> = self
            .globals()
            .into_iter()
            .map(|breach| breach.message)
            .collect();
        let mut breaches = Vec::new();
        for text in wanted {
            let statement = format!("{text};");
            let parsed = Parsed::new(grammar, "", &statement)?;
            for wanted in parsed
                .root()
                .children()
                .into_iter()
                .flat_map(Syntax::declared)
            {
                let name = wanted.name.text();
                let is_it = |found: &Declared<'a>| {
                    found.name.text() == name
                        && self.type_of(found)
                            == (wanted.base_type, wanted.pointers, wanted.dimensions)
                };
                if !present.iter().any(is_it) {
                    // Moving it out of main is one fault, which the rule against globals names better.
                    let fault = if globals
                        .iter()
                        .any(|message| message.starts_with(&format!("`{name}`")))
                    {
                        "global"
                    } else {
                        "declarations"
                    };
                    breaches.push(breach(
                        fault,
                        "main lacks a required declaration",
                        format!("main does not declare `{text}`"),
                        Some(main),
                    ));
                }
            }
        }
        Ok(breaches)
    }

    fn not_defined_and_used(&self, name: &str) -> Option<Breach> {
        let function = self.function(name);
        let message = match function {
            None => format!("{name} is not defined"),
            Some(function)
                if self.functions.contains_key("main")
                    && self
                        .reachable("main", &[])
                        .iter()
                        .all(|used| used.node != function.node) =>
            {
                format!("{name} is never used")
            }
            Some(_) => return None,
        };
        Some(breach(
            "functions",
            "a required function is missing or unused",
            message,
            function,
        ))
    }

    /// Zero only when it is beyond doubt; anything less is a doubt.
    fn fixed_arrays(&self, names: &[String], doubts: &mut Vec<Doubt>) -> Vec<Breach> {
        let variables: Vec<_> = self
            .of_kind("declaration")
            .flat_map(Syntax::declared)
            .filter(|declared| !declared.is_function)
            .collect();
        let is_named = |declared: &&Declared| names.iter().any(|name| name == declared.name.text());
        let arrays: Vec<_> = variables
            .iter()
            .filter(is_named)
            .filter(|declared| self.type_of(declared).2 > 0)
            .collect();
        let allocates = self.of_kind("new_expression").next().is_some()
            || self.functions.values().flatten().any(|&function| {
                Self::uses(function, |name| ALLOCATORS.contains(&name))
                    .next()
                    .is_some()
            });
        let is_table_of_words = |declared: &&Declared| {
            let (_, pointers, dimensions) = self.type_of(declared);
            dimensions >= 2 && pointers + dimensions >= 3
        };
        let tables: Vec<_> = variables.iter().filter(is_table_of_words).collect();
        let has_deep_pointer = variables
            .iter()
            .any(|declared| matches!(self.type_of(declared), (_, 3.., 0)));
        let all_are_arrays = names
            .iter()
            .all(|name| arrays.iter().any(|array| array.name.text() == name))
            && variables.iter().filter(is_named).count() == arrays.len();
        let suspect = arrays
            .first()
            .or(tables.first())
            .map(|declared| declared.name);
        match suspect {
            Some(array) if !allocates || all_are_arrays => {
                let summary = format!("{} must be allocated on the heap", list(names));
                return vec![breach(
                    "fixed-arrays",
                    &summary,
                    format!("`{}` is a fixed array; {summary}", array.text()),
                    Some(array),
                )];
            }
            Some(array) if !arrays.is_empty() || !has_deep_pointer || tables.len() > 1 => {
                doubts.push(Doubt::Rule(format!(
                    "{}: `{}` is a fixed array; if it holds {}, the part scores zero",
                    array.place(),
                    array.text(),
                    list(names)
                )));
            }
            None if !allocates => doubts.push(Doubt::Rule(format!(
                "nothing is allocated; if {} are fixed arrays, the part scores zero",
                list(names)
            ))),
            _ => {}
        }
        Vec::new()
    }
}
