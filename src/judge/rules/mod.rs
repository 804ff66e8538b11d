//! Source rules, checked on syntax trees so that comments and strings never trigger one. C and C++
//! are preprocessed first, so that macros never hide one.

mod calls;
mod code;
mod declarations;
mod repetition;

use std::collections::BTreeMap;

use anyhow::Result;
use code::{Breach, Code, breach};

use crate::base::text::list;
use crate::findings::{Cost, Doubt, Finding, Judgement};
use crate::lang::{Linter, Remark};
use crate::source::syntax::tokens::{self, Kind};
use crate::source::syntax::{Grammar, Parsed};
use crate::suite::JudgeSpec;
use crate::suite::spec::{Check, Rule};

const DEFAULT_PERCENT: u32 = 25;
const MOST_PLACES: usize = 20;

/// `expanded` holds the student's files after preprocessing, and `main_file` is as it was written.
pub fn check(
    part: &JudgeSpec,
    grammar: Grammar,
    expanded: &BTreeMap<String, String>,
    main_file: &str,
    remarks_for: &dyn Fn(&Rule) -> Result<Vec<Remark>>,
    judgement: &mut Judgement,
) -> Result<()> {
    let parsed = expanded
        .iter()
        .map(|(file, text)| Parsed::new(grammar, file, text))
        .collect::<Result<Vec<_>>>()?;
    let code = Code::new(grammar, &parsed);
    let separately_graded: Vec<&str> = part
        .rules
        .iter()
        .filter_map(|rule| rule.within.as_deref())
        .collect();
    for rule in &part.rules {
        let breaches = match rule.check {
            Check::MainDeclares | Check::OnTheHeap if !grammar.idiom.has_pointers => {
                judgement.doubts.push(Doubt::Rule(format!(
                    "the rule about {} is for C and C++, so it was not checked",
                    list(&rule.names)
                )));
                Vec::new()
            }
            Check::Linter => remarks_for(rule)?
                .into_iter()
                .map(|finding| {
                    let name = Linter::check_of(&finding);
                    Breach {
                        place: Some(finding.place.clone()),
                        ..breach(
                            &format!("lint-{name}"),
                            format!("the linter finds {name}"),
                            &finding.text,
                            None,
                        )
                    }
                })
                .collect(),
            Check::Recursive => rule
                .names
                .iter()
                .filter_map(|name| code.not_recursive(name))
                .collect(),
            Check::NoLoops => code.loops(&rule.names),
            Check::NoWarnings => remarks_for(rule)?
                .iter()
                .map(|warning| Breach {
                    place: Some(warning.place.clone()),
                    ..breach("warnings", "the compiler warns", &warning.text, None)
                })
                .collect(),
            Check::NoGlobals => code.globals(),
            Check::NoGoto => code.gotos(),
            Check::NoStructs => code.types(),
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
                    .any(|token| token.kind == Kind::Comment)
                    || code.nodes.iter().any(|&node| node.is_docstring());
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

#[cfg(test)]
mod tests;
