//! A lexer for C-like source, for questions that must be answered before the code compiles.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A name, keyword or number.
    Word,
    String,
    Character,
    Comment,
    Symbol,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub start: usize,
    /// Braces and parentheses around it. A bracket is not inside itself.
    pub depth: usize,
    pub in_directive: bool,
}

impl Token<'_> {
    pub fn range(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    C,
    /// `#` starts a comment, and any quotes make a string.
    Python,
}

impl Syntax {
    pub fn of(path: &str) -> Self {
        if ["py", "rb", "sh", "pl"].contains(&crate::files::extension(path).as_str()) {
            Self::Python
        } else {
            Self::C
        }
    }
}

fn quoted_length(text: &str, quote: &str) -> usize {
    let bytes = text.as_bytes();
    let mut at = quote.len();
    while at < bytes.len() && (quote.len() > 1 || bytes[at] != b'\n') {
        if bytes[at..].starts_with(quote.as_bytes()) {
            return at + quote.len();
        }
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    at.min(bytes.len())
}

pub fn lex(source: &str, syntax: Syntax) -> Vec<Token<'_>> {
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let mut tokens = Vec::new();
    let (mut start, mut depth, mut in_directive) = (0, 0usize, false);
    while let Some(first) = source[start..].chars().next() {
        let rest = &source[start..];
        let line = || rest.find('\n').unwrap_or(rest.len());
        let (kind, length) = match (first, syntax) {
            _ if first.is_whitespace() || rest.starts_with("\\\n") => {
                in_directive &= first != '\n';
                start += if first == '\\' { 2 } else { first.len_utf8() };
                continue;
            }
            ('#', Syntax::Python) => (Kind::Comment, line()),
            ('/', Syntax::C) if rest.starts_with("//") => (Kind::Comment, line()),
            ('/', Syntax::C) if rest.starts_with("/*") => (
                Kind::Comment,
                rest[2..].find("*/").map_or(rest.len(), |end| end + 4),
            ),
            ('"' | '\'', Syntax::Python)
                if rest.starts_with("\"\"\"") || rest.starts_with("'''") =>
            {
                (Kind::String, quoted_length(rest, &rest[..3]))
            }
            ('\'', Syntax::C) => (Kind::Character, quoted_length(rest, "'")),
            ('"' | '\'', _) => (Kind::String, quoted_length(rest, &rest[..1])),
            _ if is_word(first) => (
                Kind::Word,
                rest.find(|letter| !is_word(letter)).unwrap_or(rest.len()),
            ),
            _ => (Kind::Symbol, first.len_utf8()),
        };
        in_directive |= first == '#' && syntax == Syntax::C;
        let nests = kind == Kind::Symbol && !in_directive;
        depth = depth.saturating_sub(usize::from(nests && matches!(first, '}' | ')')));
        tokens.push(Token {
            kind,
            text: &rest[..length],
            start,
            depth,
            in_directive,
        });
        depth += usize::from(nests && matches!(first, '{' | '('));
        start += length;
    }
    tokens
}

/// The tokens without comments.
pub fn code(source: &str, syntax: Syntax) -> Vec<Token<'_>> {
    lex(source, syntax)
        .into_iter()
        .filter(|token| token.kind != Kind::Comment)
        .collect()
}

/// A function's prototype or definition at the top level of a C file.
pub struct Function<'a> {
    pub name: &'a str,
    /// Token indices, from its return type to its closing parenthesis.
    pub signature: Range<usize>,
    /// Token indices between the braces of a definition.
    pub body: Option<Range<usize>>,
}

pub fn functions<'a>(tokens: &[Token<'a>]) -> Vec<Function<'a>> {
    let closing = |open: usize| {
        (open + 1..tokens.len()).find(|&at| tokens[at].depth == 0 && !tokens[at].in_directive)
    };
    let mut functions = Vec::new();
    let mut start = 0;
    for (at, token) in tokens
        .iter()
        .enumerate()
        .filter(|(_, token)| token.depth == 0)
    {
        if token.in_directive || matches!(token.text, ";" | "}") {
            start = at + 1;
        } else if token.text == "(" && at > start && tokens[at - 1].kind == Kind::Word {
            let Some(close) = closing(at) else { break };
            let body = match tokens.get(close + 1).map(|next| next.text) {
                Some("{") => Some(close + 2..closing(close + 1).unwrap_or(tokens.len())),
                Some(";") => None,
                _ => continue,
            };
            functions.push(Function {
                name: tokens[at - 1].text,
                signature: start..close + 1,
                body,
            });
        }
    }
    functions
}

pub fn defines_main(source: &str) -> bool {
    let is_main = |function: &Function| {
        ["main", "_tmain"].contains(&function.name) && function.body.is_some()
    };
    // Unbalanced braces hide a definition from `functions`, but the file is still the one to try.
    let tokens = code(source, Syntax::C);
    functions(&tokens).iter().any(is_main)
        || tokens.windows(3).any(|three| {
            ["int", "void"].contains(&three[0].text)
                && three[1].text == "main"
                && three[2].text == "("
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_and_strings_hide_what_is_in_them() {
        assert!(!defines_main(
            "// int main() {}\n/* int main() {} */ char *s = \"int main() {\\\"}\";"
        ));
        assert!(defines_main("#include <stdio.h>\nmain() { }"));
    }

    #[test]
    fn prototypes_and_definitions_are_told_apart() {
        let tokens = code(
            "#define N (3)\nint f(int);\nvoid g(void (*h)(int)) { f(1); }",
            Syntax::C,
        );
        let found: Vec<_> = functions(&tokens)
            .iter()
            .map(|function| (function.name, function.body.is_some()))
            .collect();
        assert_eq!(found, [("f", false), ("g", true)]);
    }
}
