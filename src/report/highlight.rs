//! A source file's lines, in pieces that a page can colour.

use crate::base::text::{printable, shorten};
use crate::lang::Languages;
use crate::source::syntax::tokens::{self, Kind, Token};

/// Of all four languages. One that is a plain name in some is only coloured amiss.
const KEYWORDS: &str = "and as assert auto bool boolean break case catch char class const continue def default del delete do double elif else enum except extends false False final finally float for from global goto if implements import in int is lambda long namespace new None not null nullptr or pass private protected public raise return short sizeof static struct switch template this throw throws true True try typedef unsigned using void while with yield";
const LARGEST_COLOURED: usize = 128 << 10;
const LONGEST_LINE: usize = 500;

/// Some text, and its class if it has one.
pub type Piece = (String, &'static str);

fn class_of(token: &Token) -> &'static str {
    match token.kind {
        Kind::Comment => "remark",
        Kind::String | Kind::Character => "literal",
        _ if token.text.starts_with(|it: char| it.is_ascii_digit()) => "literal",
        _ if token.text.starts_with('#') || KEYWORDS.split(' ').any(|it| it == token.text) => {
            "keyword"
        }
        _ => "",
    }
}

pub fn lines(path: &str, text: &str) -> Vec<Vec<Piece>> {
    let languages = Languages::new(&[]);
    // What is in no language is a header.
    let language = languages.of_path(path).or(languages.of_path("a.cpp"));
    let grammar = language.and_then(|id| languages.get(id).grammar());
    let grammar = grammar.filter(|_| text.len() <= LARGEST_COLOURED);
    let (mut stretches, mut done) = (Vec::new(), 0);
    for token in grammar.iter().flat_map(|&it| tokens::all(it, text)) {
        if !class_of(&token).is_empty() && token.start >= done {
            stretches.extend([
                (&text[done..token.start], ""),
                (token.text, class_of(&token)),
            ]);
            done = token.range().end;
        }
    }
    stretches.push((&text[done..], ""));
    let (mut lines, mut line, mut room) = (Vec::new(), Vec::new(), LONGEST_LINE);
    for (stretch, class) in stretches {
        for (index, piece) in stretch.split('\n').enumerate() {
            if index > 0 {
                lines.push(std::mem::take(&mut line));
                room = LONGEST_LINE;
            }
            if !piece.is_empty() && room > 0 {
                line.push((shorten(&printable(piece), room), class));
                room = room.saturating_sub(piece.chars().count());
            }
        }
    }
    lines.extend((!line.is_empty()).then_some(line));
    lines
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_comment_over_two_lines_is_coloured_in_both() {
        let lines = super::lines("a.c", "int n = 4; /* a\nb */\n\nf(\"if\");\n");
        let shown = lines.iter().map(|line| {
            String::from_iter(line.iter().map(|(text, class)| format!("[{class}]{text}")))
        });
        assert_eq!(
            Vec::from_iter(shown),
            [
                "[keyword]int[] n = [literal]4[]; [remark]/* a",
                "[remark]b */",
                "",
                "[]f([literal]\"if\"[]);"
            ]
        );
    }
}
