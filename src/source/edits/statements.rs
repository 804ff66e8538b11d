//! Edits that add, drop or move a statement.

use super::bug;
use super::edit::Change;
use super::proposer::Proposer;
use crate::source::syntax::{Holds, Syntax, Variable};

/// Longer statements are not moved or copied.
const LONGEST_MOVED: usize = 1500;

/// The test of an `if` or a loop, or else the statement itself.
fn head(statement: Syntax) -> Syntax {
    statement
        .test()
        .or(statement.field("right"))
        .unwrap_or(statement)
}

/// The last statement of a loop's body, or of the last branch of an `if`.
fn last_inside(statement: Syntax) -> Option<Syntax> {
    let last_clause = statement
        .parts()
        .pop()
        .filter(|last| last.kind().ends_with("_clause"));
    let body = match last_clause {
        Some(clause) => clause.body().or_else(|| clause.parts().pop())?,
        None => statement.field("alternative").or(statement.body())?,
    };
    body.statements().pop()
}

/// The variable that `x = …`, `x += …` or `x++` changes.
fn changed_by(node: Syntax) -> Option<Syntax> {
    match node.assignment() {
        Some(assignment) => Some(assignment.left),
        None if node.kind() == "update_expression" => node.parts().pop(),
        None => None,
    }
}

impl<'a> Proposer<'_, 'a> {
    pub(super) fn statements(&mut self, node: Syntax<'a>) {
        if node.is_switch_case()
            && let Some(last) = last_of_case(node).filter(|last| !last.is_jump())
        {
            self.add(
                bug::MISSING_BREAK,
                last,
                vec![Change::After(last, "break;".into())],
            );
        }
        if node.is_function() {
            self.missing_return(node);
            self.special_cases(node);
        }
        if !node.is_statement() {
            return;
        }
        let is_droppable = matches!(
            node.kind(),
            "expression_statement" | "break_statement" | "continue_statement"
        );
        let is_docstring = node.parts().first().is_some_and(|it| it.is_string());
        if is_droppable && node.text() != ";" && !is_docstring {
            self.add(bug::NEEDLESS_STATEMENT, node, vec![Change::Remove(node)])
                .mutation = Some("dropped statement");
        } else if node.kind() == "if_statement" && !node.descendants().any(Syntax::is_jump) {
            self.add(
                bug::NEEDLESS_STATEMENT,
                head(node),
                vec![Change::Remove(node)],
            );
        }
        if node.is_loop() {
            self.repetition(node);
            self.terminator(node);
        }
        if !node.is_declaration() && node.text().len() <= LONGEST_MOVED {
            self.moves(node);
        }
    }

    fn moves(&mut self, node: Syntax<'a>) {
        let inner = if node.is_loop() || node.kind() == "if_statement" {
            last_inside(node)
        } else {
            None
        };
        if let Some(last) = inner
            && !last.is_declaration()
            && last.kind() != "break_statement"
            && last.kind() != "continue_statement"
        {
            self.add(
                bug::INSIDE_BLOCK,
                head(last),
                vec![Change::Remove(last), Change::After(node, last.dedented())],
            );
        }
        // Indentation alone makes Python's blocks, so two lines slip in or out together.
        let statements = node
            .body()
            .filter(|_| node.is_loop() && !self.idiom.has_braces)
            .map(Syntax::statements);
        if let Some([.., _, one, other]) = statements.as_deref() {
            let moved = format!("{}\n{}", one.dedented(), other.dedented());
            self.add(
                bug::INSIDE_BLOCK,
                head(*one),
                vec![
                    Change::Remove(*one),
                    Change::Remove(*other),
                    Change::After(node, moved),
                ],
            );
        }
        if let Some(&last) = statements.iter().flatten().last()
            && let Some(one) = node.next_statement()
            && let Some(other) = one.next_statement().filter(|it| !it.is_jump())
        {
            let moved = format!("{}\n{}", one.dedented(), other.dedented());
            self.add(
                bug::OUTSIDE_BLOCK,
                head(one),
                vec![
                    Change::After(last, moved),
                    Change::Remove(one),
                    Change::Remove(other),
                ],
            );
        }
        self.stray_semicolon(node);
        let Some(next) = node
            .next_statement()
            .filter(|next| !next.is_declaration() && next.text().len() <= LONGEST_MOVED)
        else {
            return;
        };
        if next.is_jump() || node.is_jump() {
            return;
        }
        if let Some(last) = inner.filter(|last| !last.is_jump()) {
            self.add(
                bug::OUTSIDE_BLOCK,
                head(next),
                vec![Change::After(last, next.dedented()), Change::Remove(next)],
            );
        }
        self.add(
            bug::WRONG_ORDER,
            head(node),
            vec![
                Change::Replace(node, next.dedented()),
                Change::Replace(next, node.dedented()),
            ],
        );
        // Each run of `if`s from this one on, as one chain.
        let (mut chain, mut removals, mut last) = (node.dedented(), Vec::new(), node);
        let is_open_if =
            |it: Syntax| it.kind() == "if_statement" && it.field("alternative").is_none();
        while is_open_if(last)
            && let Some(following) = last
                .next_statement()
                .filter(|it| it.kind() == "if_statement")
        {
            chain += if self.idiom.has_braces {
                "\nelse "
            } else {
                "\nel"
            };
            chain += &following.dedented();
            removals.push(Change::Remove(following));
            last = following;
            if chain.len() > LONGEST_MOVED {
                break;
            }
            self.add(
                bug::MISSING_ELSE,
                head(next),
                [&[Change::Replace(node, chain.clone())], &removals[..]].concat(),
            );
        }
    }

    fn stray_semicolon(&mut self, node: Syntax<'a>) {
        let siblings = node.parent().map_or(Vec::new(), Syntax::parts);
        let meant = siblings
            .iter()
            .skip_while(|sibling| !sibling.is(node))
            .nth(1);
        if let (Some(";"), Some(&meant)) = (node.body().map(Syntax::text), meant)
            && let Some(start) = node.dedented().strip_suffix(';')
        {
            let gap = if meant.starts_line() { "\n" } else { " " };
            let joined = format!("{}{gap}{}", start.trim_end(), meant.dedented());
            self.add(
                bug::STRAY_SEMICOLON,
                head(node),
                vec![Change::Replace(node, joined), Change::Remove(meant)],
            );
        }
    }

    fn repetition(&mut self, node: Syntax<'a>) {
        let Some(body) = node.body() else { return };
        let statements = body.statements();
        let (Some(&first), Some(&last)) = (statements.first(), statements.last()) else {
            return;
        };
        if node.kind() == "while_statement"
            && let Some(test) = node.test()
        {
            if self.idiom.has_braces && node.text().len() <= LONGEST_MOVED {
                let body = body
                    .text()
                    .replace(&format!("\n{}", node.indentation()), "\n");
                self.replace(
                    bug::SKIPS_ONLY_ROUND,
                    test,
                    node,
                    format!("do {body} while ({});", test.text()),
                );
            }
            let is_changed = |name: Syntax| {
                node.descendants()
                    .filter_map(changed_by)
                    .any(|it| it.text() == name.text())
            };
            let tested: Vec<_> = test
                .descendants()
                .filter(|&name| self.variables.named(name).is_some())
                .collect();
            if !tested.iter().any(|&name| is_changed(name)) && !last.is_jump() {
                for (name, step) in tested.iter().flat_map(|name| [(name, "+="), (name, "-=")]) {
                    let step = self.idiom.statement(&format!("{} {step} 1", name.text()));
                    self.add(bug::NO_PROGRESS, test, vec![Change::After(last, step)]);
                }
            }
        }
        // What an inner loop changes, and this one never starts afresh.
        let inner_loops = body.descendants().filter(|inner| inner.is_loop());
        for name in inner_loops
            .filter_map(Syntax::body)
            .flat_map(Syntax::descendants)
            .filter_map(changed_by)
        {
            let Some(variable) = self
                .variables
                .named(name)
                .filter(|it| !node.encloses(it.name))
            else {
                continue;
            };
            let start = variable
                .first_value
                .filter(|value| value.parts().is_empty())
                .map_or("0", Syntax::text);
            let reset = self.idiom.statement(&format!("{} = {start}", name.text()));
            self.add(
                bug::NOT_RESET,
                head(node),
                vec![Change::Before(first, reset)],
            );
        }
    }

    fn terminator(&mut self, node: Syntax<'a>) {
        if !self.idiom.has_pointers {
            return;
        }
        for store in node.descendants().filter(|it| it.assignment().is_some()) {
            let Some(target) = changed_by(store).filter(|target| !target.is_name()) else {
                continue;
            };
            let Some(text) = self
                .variables
                .behind(target)
                .filter(|it| it.holds == Holds::Text)
            else {
                continue;
            };
            let name = text.name.text();
            let mut ends = vec![format!("*{name}")];
            if target.element().is_some() {
                let lengths = self
                    .variables
                    .at(node.range().end + 1)
                    .filter(|it| it.holds == Holds::Whole);
                ends = lengths
                    .map(|length| format!("{name}[{}]", length.name.text()))
                    .collect();
            }
            for end in ends {
                self.add(
                    bug::NO_TERMINATOR,
                    store,
                    vec![Change::After(node, format!("{end} = '\\0';"))],
                );
            }
        }
    }

    /// A function that answers with constants may lack its answer for the smallest arguments.
    fn special_cases(&mut self, function: Syntax<'a>) {
        let Some(first) = function.body().and_then(|body| {
            body.statements()
                .into_iter()
                .find(|it| !it.is_declaration())
        }) else {
            return;
        };
        let returned = function
            .descendants()
            .filter(|it| it.kind() == "return_statement")
            .flat_map(Syntax::parts);
        let truths = returned
            .map(Syntax::bare)
            .filter(|it| matches!(it.kind(), "true" | "false"));
        let mut answers: Vec<_> = truths.map(Syntax::text).collect();
        if answers.is_empty() {
            answers = vec!["0", "1"];
        }
        let is_parameter = |it: &&Variable| {
            function.encloses(it.name)
                && function.body().is_some_and(|body| !body.encloses(it.name))
        };
        let parameters = self
            .variables
            .0
            .iter()
            .filter(is_parameter)
            .filter(|it| matches!(it.holds, Holds::Whole | Holds::Unknown));
        let is_indexed = |it: &Variable| {
            function
                .descendants()
                .filter_map(Syntax::element)
                .any(|(list, _)| list.text() == it.name.text())
        };
        for parameter in parameters.filter(|it| !is_indexed(it)) {
            for (test, answer) in ["< 2", "== 0", "< 0"]
                .into_iter()
                .flat_map(|test| answers.iter().map(move |answer| (test, answer)))
            {
                let guard = self.idiom.when(
                    &format!("{} {test}", parameter.name.text()),
                    &self.idiom.statement(&format!("return {answer}")),
                );
                self.add(
                    bug::MISSING_CASE,
                    head(first),
                    vec![Change::Before(first, guard)],
                );
            }
        }
    }

    fn missing_return(&mut self, function: Syntax<'a>) {
        let is_void = function.field("type").is_some_and(|it| it.text() == "void");
        let is_main = function
            .declared()
            .first()
            .is_some_and(|it| it.name.text() == "main");
        // Java's compiler has seen to it.
        if is_void || is_main || (self.idiom.has_braces && !self.idiom.has_pointers) {
            return;
        }
        for statement in function
            .descendants()
            .filter(|it| it.kind() == "expression_statement" && it.next_statement().is_none())
        {
            if let [call] = statement.parts()[..]
                && call.call().is_some()
                && !call.prints()
                && !call.reads_input()
            {
                self.rewrite(
                    bug::MISSING_RETURN,
                    statement,
                    format!("return {}", statement.dedented()),
                );
            }
        }
        let Some(last) = function
            .body()
            .and_then(|body| body.statements().pop())
            .filter(|last| !last.is_jump())
        else {
            return;
        };
        for variable in self
            .variables
            .at(last.range().end)
            .filter(|it| function.encloses(it.name))
        {
            let returned = self
                .idiom
                .statement(&format!("return {}", variable.name.text()));
            self.add(
                bug::MISSING_RETURN,
                head(last),
                vec![Change::After(last, returned)],
            );
        }
    }
}

/// Looks inside the braces that a case may have.
fn last_of_case(case: Syntax) -> Option<Syntax> {
    let last = case.parts().pop()?;
    last.statements().pop()
}
