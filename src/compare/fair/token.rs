//! A line of output as numbers, words and symbols.

use std::ops::Range;

use super::number::{CURRENCIES, Notation};

/// A piece this long that ends inside a word is a prompt that runs into an answer.
const SHORTEST_PIECE_THAT_CUTS: usize = 8;
/// As the s of a plural.
const LONGEST_ENDING: usize = 2;

/// What a token of output is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Number,
    Word,
    Symbol,
}

/// Where a token came from, as far as the program's source tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Spelt,
    Computed,
    Unknown,
}

/// A number, word or symbol of output.
#[derive(Clone, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    /// Its place in the line, in bytes.
    pub start: usize,
    pub origin: Origin,
    /// The piece of a literal that it lies in, or nothing.
    pub piece: &'a str,
    /// That piece has words, and every run prints it.
    pub is_fixed: bool,
    pub is_value: bool,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn lower(&self) -> String {
        self.text.to_lowercase()
    }

    /// A word that is not a value.
    pub fn is_prose(&self) -> bool {
        self.kind == Kind::Word && !self.is_value
    }

    pub fn is_one_of(&self, symbols: &str) -> bool {
        self.kind == Kind::Symbol && symbols.contains(self.text)
    }
}

/// `pieces` are the places of the program's literals in the line, if its source is known.
pub fn split<'a>(
    line: &'a str,
    notation: Notation,
    pieces: Option<&[Range<usize>]>,
) -> Vec<Token<'a>> {
    let mut tokens = Vec::new();
    let mut later_pieces = pieces.unwrap_or_default();
    let mut at = 0;
    while let Some(first) = line[at..].chars().next() {
        if first.is_whitespace() {
            at += first.len_utf8();
            continue;
        }
        later_pieces = &later_pieces[later_pieces
            .iter()
            .take_while(|piece| piece.end <= at)
            .count()..];
        let piece = later_pieces.first().filter(|piece| piece.start <= at);
        let (kind, mut length) = next_token(line, at, notation);
        if let Some(piece) = piece
            && kind == Kind::Word
            && piece.len() >= SHORTEST_PIECE_THAT_CUTS
            && (piece.start < at
                || later_pieces
                    .get(1)
                    .is_some_and(|next| next.start == piece.end))
            && at + length > piece.end + LONGEST_ENDING
        {
            length = piece.end - at;
        }
        let holds_it = |piece: &&Range<usize>| {
            let ending = if kind == Kind::Word && piece.start < at {
                LONGEST_ENDING
            } else {
                0
            };
            at + length <= piece.end + ending
        };
        let piece = piece.filter(holds_it);
        tokens.push(Token {
            kind,
            text: &line[at..at + length],
            start: at,
            origin: match (pieces, piece) {
                (None, _) => Origin::Unknown,
                (_, None) => Origin::Computed,
                (_, Some(_)) => Origin::Spelt,
            },
            piece: piece.map_or("", |piece| &line[piece.clone()]),
            is_fixed: false,
            is_value: false,
        });
        at += length;
    }
    tokens
}

fn next_token(line: &str, at: usize, notation: Notation) -> (Kind, usize) {
    let (before, rest) = line.split_at(at);
    let first = rest.chars().next().unwrap_or_default();
    // The dashes of "1-100" and "--5" are no signs, and the dots of "no.5" and "...5" no points.
    let stands_free = !before.ends_with(|last: char| last.is_ascii_alphanumeric() || last == first);
    let unsigned = rest
        .strip_prefix(['-', '−'])
        .map(|unsigned| unsigned.strip_prefix(CURRENCIES).unwrap_or(unsigned));
    let sign = unsigned.map_or(0, |unsigned| rest.len() - unsigned.len());
    if first.is_ascii_digit() || (stands_free && (sign > 0 || first == '.')) {
        let digits = notation.length_of_number(&rest[sign..]);
        if digits > 0 {
            return (Kind::Number, sign + digits);
        }
    }
    if !first.is_alphabetic() {
        return (Kind::Symbol, first.len_utf8());
    }
    // East Asian scripts put no space after a word in another script.
    let is_east_asian = |letter: char| letter >= '\u{2e80}';
    let is_end =
        |letter: char| !letter.is_alphabetic() || is_east_asian(letter) != is_east_asian(first);
    (Kind::Word, rest.find(is_end).unwrap_or(rest.len()))
}
