//! An output as the tokens that two programs could have in common, however each words things.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::LazyLock;

use regex::Regex;

use crate::base::text::CodePage;
use crate::output::{self, TokenKind};
use crate::recording::Recording;

const DECIMALS: i32 = 2;
/// Aligning costs the square of this.
const MOST_IN_STEP: usize = 600;

/// The words of two programs' literals.
pub struct Vocabulary {
    shared: BTreeSet<String>,
    either: BTreeSet<String>,
    /// The words that are a literal by themselves, as the hands of a game are.
    pub names: BTreeMap<u64, String>,
    code_page: CodePage,
}

/// A number, a word that both programs have, or one letter or sign of something worked out.
#[derive(Clone, Copy)]
pub struct SharedToken {
    pub id: u64,
    pub number: Option<f64>,
    /// Counted through the whole output.
    pub line: usize,
    pub step: usize,
    /// It is a sign in a drawing, such as a board.
    pub is_cell: bool,
    /// It is a number or a name, and so no mere wording.
    pub is_drawn: bool,
}

/// Each step ends in a token for what came next: another step, or an ending.
pub struct SharedTokens {
    pub tokens: Vec<SharedToken>,
}

fn id_of(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

fn words_of<'a>(literals: impl IntoIterator<Item = &'a String>) -> BTreeSet<String> {
    static NOT_TEXT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(\x1b|\\(0?33|x1[bB]|e|u001[bB]))\[[0-9;]*[A-Za-z]|\\.|%[-0-9.l]*[a-z]|\{[^{}'"]*\}"#).expect("the pattern is valid")
    });
    let mut words = BTreeSet::new();
    for literal in literals {
        let text = NOT_TEXT.replace_all(literal, " ").to_lowercase();
        words.extend(output::lexemes(&text).map(|word| word.text.into()));
    }
    words
}

impl Vocabulary {
    pub fn new(ours: &[String], theirs: &[String], code_page: CodePage) -> Self {
        let names = ours.iter().chain(theirs).filter_map(|literal| {
            let mut words = words_of([literal]);
            words.retain(|word| word.contains(char::is_alphabetic));
            words.pop_first().filter(|_| words.is_empty())
        });
        let (ours, theirs) = (words_of(ours), words_of(theirs));
        Self {
            names: names.map(|name| (id_of(name.as_str()), name)).collect(),
            shared: &ours & &theirs,
            either: &ours | &theirs,
            code_page,
        }
    }

    pub fn is_spelt(&self, word: &str) -> bool {
        self.either.contains(word)
    }

    pub fn read(&self, recording: &Recording) -> SharedTokens {
        let (mut tokens, mut line) = (Vec::new(), 0);
        let mut lines = output::lines(recording, self.code_page).peekable();
        for step in 0..recording.steps.len() {
            let (start, is_last) = (tokens.len(), step + 1 == recording.steps.len());
            while let Some(printed) = lines.next_if(|printed| printed.step == step) {
                line += 1;
                let is_drawing = !printed.text.contains(char::is_alphabetic);
                self.read_line(&printed.text.to_lowercase(), is_drawing, |id, number| {
                    tokens.push(SharedToken {
                        id,
                        number,
                        line,
                        step,
                        is_cell: is_drawing && number.is_none(),
                        is_drawn: number.is_some() || self.names.contains_key(&id),
                    })
                });
            }
            tokens.truncate(start + MOST_IN_STEP);
            line += 1;
            // A dialogue that is cut short looks like one that goes on.
            let goes_on = !is_last || recording.ending == crate::recording::Ending::WantsMoreInput;
            tokens.push(SharedToken {
                id: id_of((goes_on, goes_on || recording.has_ended_well())),
                number: None,
                line,
                step,
                is_cell: false,
                is_drawn: false,
            });
        }
        SharedTokens { tokens }
    }

    fn read_line(&self, line: &str, is_drawing: bool, mut add: impl FnMut(u64, Option<f64>)) {
        for lexeme in output::lexemes(line) {
            let text = lexeme.text;
            if let Some(number) = lexeme.value() {
                let rounded = output::rounded(number, DECIMALS);
                add(id_of(rounded.to_string()), Some(rounded));
            } else if lexeme.kind == TokenKind::Symbol {
                if is_drawing && !",;:|[]()-=".contains(text)
                    || "+*/".contains(text)
                    || !text.is_ascii()
                {
                    add(id_of(text), None);
                }
            } else if self.shared.contains(text) {
                add(id_of(text), None);
            } else if !self.either.contains(text)
                || (text.len() == 1 && !["a", "i"].contains(&text))
            {
                for letter in text.chars() {
                    add(id_of(letter.to_string()), None);
                }
            }
        }
    }
}

impl SharedTokens {
    pub fn steps(&self) -> impl Iterator<Item = &[SharedToken]> {
        self.tokens.chunk_by(|one, next| one.step == next.step)
    }

    /// Its last line and any last board, which tell of the secret rather than of the last move.
    pub fn ending(&self) -> Self {
        let step = self.steps().last().unwrap_or_default();
        let line = step.iter().rev().nth(1).map_or(0, |token| token.line);
        let is_kept = |token: &&SharedToken| token.line >= line || token.is_cell;
        Self {
            tokens: step.iter().filter(is_kept).copied().collect(),
        }
    }

    /// The first number or name of each step but the last, which is most often what was drawn.
    pub fn first_values(&self) -> Vec<u64> {
        let first = self
            .steps()
            .filter_map(|step| step.iter().find(|token| token.is_drawn));
        let last = self.tokens.last().map(|token| token.step);
        first
            .filter(|token| Some(token.step) != last)
            .map(|token| token.id)
            .collect()
    }

    pub fn names(&self) -> BTreeSet<u64> {
        let names = self
            .tokens
            .iter()
            .filter(|it| it.is_drawn && it.number.is_none());
        names.map(|token| token.id).collect()
    }

    /// The index of the first token that differs.
    pub fn first_difference(&self, other: &Self) -> Option<usize> {
        let same = self
            .tokens
            .iter()
            .zip(&other.tokens)
            .take_while(|(ours, theirs)| ours.id == theirs.id)
            .count();
        (same < self.tokens.len().max(other.tokens.len())).then_some(same)
    }
}
