//! The shapes that all four grammars have, whatever each of them calls its nodes.

use std::ops::Range;

use super::idiom::Idiom;
use super::tree::Syntax;

pub(super) const READING_CALLS: &str = "scanf scanf_s getchar getc fgetc gets gets_s fgets getline input readline \
    next nextInt nextLong nextDouble nextFloat nextLine readLine";
pub(super) const PRINTING_CALLS: &str =
    "printf puts putchar putc fputs fputc fprintf print println write";

/// Two operands and the operator between them. An assignment has this shape too.
#[derive(Clone, Copy)]
pub struct Operation<'a> {
    pub left: Syntax<'a>,
    pub operator: Syntax<'a>,
    pub right: Syntax<'a>,
}

/// A call of a function or a method.
pub struct Call<'a> {
    /// Without the object or namespace before it.
    pub name: Syntax<'a>,
    pub arguments: Vec<Syntax<'a>>,
}

impl Operation<'_> {
    pub fn is_comparison(self) -> bool {
        matches!(self.operator.text(), "<" | "<=" | ">" | ">=" | "==" | "!=")
    }

    pub fn is_logical(self) -> bool {
        matches!(self.operator.text(), "&&" | "||" | "and" | "or")
    }

    pub fn is_arithmetic(self) -> bool {
        matches!(self.operator.text(), "+" | "-" | "*" | "/" | "//" | "%")
    }
}

impl<'a> Syntax<'a> {
    pub fn idiom(self) -> &'static Idiom {
        self.source.grammar.idiom
    }

    pub fn range(self) -> Range<usize> {
        self.node.byte_range()
    }

    pub fn is(self, other: Self) -> bool {
        self.node == other.node
    }

    pub fn encloses(self, other: Self) -> bool {
        std::ptr::eq(self.source, other.source)
            && self.range().start <= other.range().start
            && other.range().end <= self.range().end
    }

    pub fn parent(self) -> Option<Self> {
        self.ancestors().next()
    }

    pub fn is_field(self, name: &str) -> bool {
        self.parent()
            .and_then(|parent| parent.field(name))
            .is_some_and(|field| field.is(self))
    }

    /// Its children without the comments.
    pub fn parts(self) -> Vec<Self> {
        let mut parts = self.children();
        parts.retain(|part| !part.kind().ends_with("comment"));
        parts
    }

    fn text_before_on_line(self) -> &'a str {
        let before = &self.source.text[..self.range().start];
        &before[before.rfind('\n').map_or(0, |end| end + 1)..]
    }

    /// Of the line that it starts on.
    pub fn indentation(self) -> &'a str {
        let before = self.text_before_on_line();
        &before[..before.len() - before.trim_start().len()]
    }

    pub fn starts_line(self) -> bool {
        self.text_before_on_line().trim().is_empty()
    }

    /// Its text as if it began at the left margin.
    pub fn dedented(self) -> String {
        self.text()
            .replace(&format!("\n{}", self.indentation()), "\n")
    }

    pub fn is_bracketed(self) -> bool {
        matches!(self.kind(), "parenthesized_expression" | "condition_clause")
    }

    /// Without the parentheses around it.
    pub fn bare(self) -> Self {
        let mut inner = self;
        while inner.is_bracketed()
            && let [only] = inner.parts()[..]
        {
            inner = only;
        }
        inner
    }

    /// Its text, in parentheses unless it can stand beside any operator.
    pub fn as_operand(self) -> String {
        if self.operation().is_some() || self.assignment().is_some() || self.is_choice() {
            format!("({})", self.text())
        } else {
            self.text().into()
        }
    }

    fn sides(self, left: Self, right: Self) -> Option<Operation<'a>> {
        let operator = Self {
            node: right.node.prev_sibling()?,
            ..self
        };
        Some(Operation {
            left,
            operator,
            right,
        })
    }

    pub fn operation(self) -> Option<Operation<'a>> {
        match self.kind() {
            "binary_expression"
            | "binary_operator"
            | "boolean_operator"
            | "comparison_operator" => {
                let [left, right] = self.parts()[..] else {
                    return None;
                };
                self.sides(left, right)
            }
            _ => None,
        }
    }

    /// Arithmetic with a constant of several digits, without its names and spaces, as `*60+`.
    pub fn formula(self) -> Option<String> {
        let has_constant = || {
            self.descendants()
                .any(|it| it.is_number() && it.text().len() > 1)
        };
        let is_kept = |letter: &char| letter.is_ascii_digit() || "+-*/%".contains(*letter);
        (self.operation()?.is_arithmetic() && has_constant())
            .then(|| self.text().chars().filter(is_kept).collect())
    }

    pub fn assignment(self) -> Option<Operation<'a>> {
        match self.kind() {
            "assignment_expression" | "assignment" | "augmented_assignment" => {
                self.sides(self.field("left")?, self.field("right")?)
            }
            _ => None,
        }
    }

    /// A name and the value that `=` gives it, in a declaration or in an assignment.
    pub fn setting(self) -> Option<(Self, Self)> {
        let (name, value) = match self.kind() {
            "init_declarator" => (self.field("declarator")?, self.field("value")?),
            "variable_declarator" => (self.field("name")?, self.field("value")?),
            _ => {
                let plain = self.assignment().filter(|it| it.operator.text() == "=")?;
                (plain.left, plain.right)
            }
        };
        name.is_name().then_some((name, value))
    }

    pub fn call(self) -> Option<Call<'a>> {
        let called = match self.kind() {
            "call_expression" | "call" => self.field("function")?,
            "method_invocation" => self.field("name")?,
            _ => return None,
        };
        let own_name = ["attribute", "field", "name"]
            .iter()
            .find_map(|name| called.field(name));
        Some(Call {
            name: own_name.unwrap_or(called),
            arguments: self.field("arguments")?.parts(),
        })
    }

    /// An array and the index into it.
    pub fn element(self) -> Option<(Self, Self)> {
        let is_element = matches!(
            self.kind(),
            "subscript_expression" | "array_access" | "subscript"
        );
        let (true, &[array, index]) = (is_element, &self.parts()[..]) else {
            return None;
        };
        match index.kind() {
            "subscript_argument_list" => Some((array, *index.parts().first()?)),
            "slice" => None,
            _ => Some((array, index)),
        }
    }

    pub fn is_name(self) -> bool {
        self.kind() == "identifier"
    }

    pub fn is_number(self) -> bool {
        matches!(
            self.kind(),
            "number_literal"
                | "integer"
                | "float"
                | "decimal_integer_literal"
                | "decimal_floating_point_literal"
        )
    }

    pub fn is_string(self) -> bool {
        self.source.grammar.strings.contains(&self.kind())
    }

    pub fn is_docstring(self) -> bool {
        !self.idiom().has_braces
            && self.is_string()
            && self
                .parent()
                .is_some_and(|parent| parent.kind() == "expression_statement")
    }

    pub fn is_character(self) -> bool {
        self.source.grammar.characters.contains(&self.kind())
    }

    /// `a ? b : c`.
    pub fn is_choice(self) -> bool {
        matches!(self.kind(), "conditional_expression" | "ternary_expression")
    }

    pub fn is_function(self) -> bool {
        matches!(
            self.kind(),
            "function_definition" | "method_declaration" | "constructor_declaration"
        )
    }

    /// The name of a function that this defines.
    pub fn function_name(self) -> Option<Self> {
        let declared = || Some(self.declared().first()?.name);
        self.is_function()
            .then(|| self.field("name").or_else(declared))?
    }

    pub fn is_loop(self) -> bool {
        matches!(
            self.kind(),
            "while_statement"
                | "do_statement"
                | "for_statement"
                | "for_range_loop"
                | "enhanced_for_statement"
        )
    }

    /// A list of statements.
    pub fn is_block(self) -> bool {
        matches!(
            self.kind(),
            "compound_statement" | "block" | "constructor_body" | "module"
        ) || self.is_switch_case()
    }

    pub fn is_switch_case(self) -> bool {
        matches!(
            self.kind(),
            "case_statement" | "switch_block_statement_group"
        )
    }

    pub fn is_declaration(self) -> bool {
        matches!(
            self.kind(),
            "declaration" | "local_variable_declaration" | "field_declaration"
        )
    }

    /// Nothing after it in its block runs.
    pub fn is_jump(self) -> bool {
        let word = self.kind().strip_suffix("_statement");
        matches!(
            word,
            Some("return" | "break" | "continue" | "goto" | "throw" | "raise" | "yield")
        )
    }

    /// Something that runs in its turn. Blocks and definitions are not.
    pub fn is_statement(self) -> bool {
        let is_in_block = || self.parent().is_some_and(Self::is_block);
        match self.kind().strip_suffix("_statement") {
            Some("expression" | "if" | "switch" | "try" | "with" | "pass") => true,
            _ if self.is_declaration() || self.kind() == "switch_expression" => is_in_block(),
            _ => self.is_loop() || self.is_jump(),
        }
    }

    /// The statements of a body, which may be a block or a lone statement.
    pub fn statements(self) -> Vec<Self> {
        let mut statements = if self.is_block() {
            self.parts()
        } else {
            vec![self]
        };
        statements.retain(|statement| statement.is_statement());
        statements
    }

    /// What a loop repeats, or what an `if` does when its test holds.
    pub fn body(self) -> Option<Self> {
        self.field("body").or_else(|| self.field("consequence"))
    }

    /// The statement after it in its block.
    pub fn next_statement(self) -> Option<Self> {
        let siblings = self.parent().filter(|parent| parent.is_block())?.parts();
        let at = siblings.iter().position(|sibling| sibling.is(self))?;
        siblings
            .get(at + 1)
            .copied()
            .filter(|next| next.is_statement())
    }

    /// The condition of an `if`, a loop or a choice.
    pub fn test(self) -> Option<Self> {
        self.field("condition").map(Self::bare)
    }

    /// The `if`, loop or choice that this decides, alone or as an operand of `and` and `or`.
    pub fn decides(self) -> Option<Self> {
        let mut whole = self;
        for above in self.ancestors() {
            if !above.is_bracketed() && !above.operation().is_some_and(Operation::is_logical) {
                let is_its_test = above.field("condition").is_some_and(|test| test.is(whole));
                return (is_its_test && !above.kind().starts_with("switch")).then_some(above);
            }
            whole = above;
        }
        None
    }

    pub fn function(self) -> Option<Self> {
        self.ancestors().find(|above| above.is_function())
    }

    fn uses(self, calls: &str, stream: &str) -> bool {
        let is_listed = |call: Call| {
            calls
                .split_whitespace()
                .any(|name| name == call.name.text())
        };
        self.descendants().any(|node| {
            node.call().is_some_and(is_listed) || (node.is_name() && node.text() == stream)
        })
    }

    pub fn reads_input(self) -> bool {
        self.uses(READING_CALLS, "cin")
    }

    pub fn prints(self) -> bool {
        self.uses(PRINTING_CALLS, "cout")
    }
}
