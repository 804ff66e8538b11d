//! Small faulty versions of a C program, made on its syntax tree.

use std::ops::Range;

use anyhow::Result;

use crate::lang::C_GRAMMAR;
use crate::syntax::{Parsed, Syntax};

/// One small change to one file.
pub struct Mutant {
    pub file: String,
    pub line: usize,
    pub kind: &'static str,
    range: Range<usize>,
    replacement: String,
}

/// Each operator, the kind of change, and what it becomes.
const OPERATORS: [(&str, &str, &[&str]); 25] = [
    ("<", "bound", &["<="]),
    ("<=", "bound", &["<"]),
    (">", "bound", &[">="]),
    (">=", "bound", &[">"]),
    ("<", "comparison", &[">"]),
    ("<=", "comparison", &["=="]),
    (">", "comparison", &["<"]),
    (">=", "comparison", &["=="]),
    ("==", "comparison", &["!="]),
    ("!=", "comparison", &["=="]),
    ("+", "operator", &["-"]),
    ("-", "operator", &["+"]),
    ("*", "operator", &["+"]),
    ("/", "operator", &["*"]),
    ("%", "operator", &["/"]),
    ("&&", "operator", &["||"]),
    ("||", "operator", &["&&"]),
    ("&", "operator", &["|"]),
    ("|", "operator", &["&"]),
    ("<<", "operator", &[">>"]),
    (">>", "operator", &["<<"]),
    ("++", "operator", &["--"]),
    ("--", "operator", &["++"]),
    ("+=", "operator", &["-=", "="]),
    ("-=", "operator", &["+="]),
];

impl Mutant {
    pub fn apply(&self, source: &str) -> String {
        [
            &source[..self.range.start],
            &self.replacement,
            &source[self.range.end..],
        ]
        .concat()
    }
}

pub fn mutants(file: &str, source: &str) -> Result<Vec<Mutant>> {
    let parsed = Parsed::new(C_GRAMMAR, file, source)?;
    let bodies = parsed
        .root()
        .descendants()
        .filter(|node| node.kind() == "function_definition")
        .filter_map(|function| function.field("body"));
    let mutant = |(kind, node, replacement): (_, Syntax, _)| Mutant {
        file: file.into(),
        line: node.place().line,
        kind,
        range: node.node.byte_range(),
        replacement,
    };
    Ok(bodies
        .flat_map(Syntax::descendants)
        .flat_map(changes)
        .map(mutant)
        .collect())
}

/// The kind of each change at this node, the node to replace, and its new text.
fn changes(node: Syntax) -> Vec<(&'static str, Syntax, String)> {
    match node.kind() {
        "binary_expression" | "update_expression" | "assignment_expression" => {
            let rows = node.field("operator").into_iter().flat_map(|operator| {
                OPERATORS
                    .iter()
                    .filter(move |(known, ..)| *known == operator.text())
                    .map(move |row| (operator, row))
            });
            rows.flat_map(|(operator, &(_, kind, others))| {
                others
                    .iter()
                    .map(move |other| (kind, operator, other.to_string()))
            })
            .collect()
        }
        "unary_expression" if node.text().starts_with(['!', '-']) => {
            vec![("operator", node, node.text()[1..].into())]
        }
        "true" => vec![("constant", node, "0".into())],
        "false" => vec![("constant", node, "1".into())],
        "number_literal" => {
            // A larger array is no fault.
            let may_grow = node
                .ancestors()
                .all(|above| above.kind() != "array_declarator");
            let values = node.text().parse::<i32>().into_iter().flat_map(|value| {
                [
                    may_grow.then(|| i64::from(value) + 1),
                    (value > 0).then(|| i64::from(value) - 1),
                ]
            });
            values
                .flatten()
                .map(|value| ("constant", node, value.to_string()))
                .collect()
        }
        "expression_statement" | "break_statement" | "continue_statement" if node.text() != ";" => {
            vec![("dropped statement", node, ";".into())]
        }
        "if_statement" | "conditional_expression" => node
            .field("condition")
            .map(|condition| {
                (
                    "swapped branches",
                    condition,
                    format!("(!({}))", condition.text()),
                )
            })
            .into_iter()
            .collect(),
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_is_mutated_but_not_comments_or_strings() {
        let source = "int f(int n) { /* n < 1 */ if (n < 1) puts(\"1 + 1\"); return n; }";
        let changed: Vec<_> = mutants("f.c", source)
            .unwrap()
            .iter()
            .map(|mutant| mutant.apply(source)[27..].to_string())
            .collect();
        let starts = [
            "if (!((n < 1))) puts",
            "if (n <= 1) puts",
            "if (n > 1) puts",
            "if (n < 2) puts",
            "if (n < 0) puts",
            "if (n < 1) ; return",
        ];
        assert!(
            changed.len() == starts.len()
                && changed
                    .iter()
                    .zip(starts)
                    .all(|(text, start)| text.starts_with(start)),
            "{changed:?}"
        );
    }
}
