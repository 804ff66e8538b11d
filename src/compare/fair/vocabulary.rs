//! What a part's expected outputs, taken together, say about which words are results.

use std::collections::{BTreeMap, BTreeSet};

use super::words::{self, Kind, Token};
use crate::compare::screen::Screen;

/// Beyond this many different messages, the rarest are not searched for contrasts.
const MOST_CONTRASTED: usize = 300;
const VALUE: &str = "#";

/// One line of output that is not blank.
pub struct Line<'a> {
    pub text: &'a str,
    pub tokens: Vec<Token<'a>>,
    /// The last line before typing, if it asks for something.
    pub is_prompt: bool,
    pub step: usize,
}

impl Line<'_> {
    pub fn is_drawing(&self) -> bool {
        !self.is_prompt && self.tokens.iter().all(|token| token.kind == Kind::Symbol)
    }
}

pub fn lines(screen: &Screen, step: usize) -> Vec<Line<'_>> {
    let texts = screen
        .text
        .lines()
        .map(str::trim_end)
        .filter(|text| !text.is_empty());
    let mut lines: Vec<_> = texts
        .map(|text| Line {
            text,
            tokens: words::split(text),
            is_prompt: false,
            step,
        })
        .collect();
    if screen.typed.is_some()
        && let Some(last) = lines.last_mut()
    {
        last.is_prompt = last.text.ends_with([':', '?', '>'])
            || !screen.text.trim_end_matches(' ').ends_with('\n');
    }
    lines
}

/// A line's own words, with `#` for each run of values.
pub type Shape = Vec<String>;

/// What a part's expected outputs say about its messages.
#[derive(Default)]
pub struct Vocabulary {
    cases: usize,
    /// For each shape, how often each case shows it.
    counts: BTreeMap<Shape, BTreeMap<usize, usize>>,
    /// Shown before anything is typed, or as a prompt.
    scenery: BTreeSet<Shape>,
    /// How many cases show each line or word.
    spread: BTreeMap<String, usize>,
    /// Words that tell two similar messages apart.
    pub results: BTreeSet<String>,
    /// Messages that are also printed with a "not" more or less.
    deniable: BTreeSet<Shape>,
    pub has_drawings: bool,
}

impl Vocabulary {
    pub fn learn(outputs: &[(Vec<Screen>, Option<&BTreeSet<String>>)]) -> Self {
        let all: Vec<Vec<Line>> = outputs
            .iter()
            .map(|(screens, _)| {
                screens
                    .iter()
                    .zip(0..)
                    .flat_map(|(screen, step)| lines(screen, step))
                    .collect()
            })
            .collect();
        let mut learnt = Self {
            cases: outputs.len(),
            ..Self::default()
        };
        for lines in &all {
            let words = lines
                .iter()
                .flat_map(|line| &line.tokens)
                .filter(|token| token.kind == Kind::Word)
                .map(|token| token.lower.as_str());
            for text in words
                .chain(lines.iter().map(|line| line.text))
                .collect::<BTreeSet<_>>()
            {
                *learnt.spread.entry(text.into()).or_default() += 1;
            }
        }
        let mut drawings = BTreeSet::new();
        for (case, (lines, (screens, computed))) in all.iter().zip(outputs).enumerate() {
            for line in lines {
                let shape = learnt.shape(line, *computed);
                if line.is_prompt
                    || (line.step == 0 && screens.len() > 1 && learnt.is_everywhere(line.text))
                {
                    learnt.scenery.insert(shape.clone());
                } else if line.is_drawing()
                    && (learnt.cases == 1 || !learnt.is_everywhere(line.text))
                {
                    drawings.insert(line.text);
                }
                *learnt
                    .counts
                    .entry(shape)
                    .or_default()
                    .entry(case)
                    .or_default() += 1;
            }
        }
        learnt.has_drawings = drawings.len() > if learnt.cases == 1 { 2 } else { 1 };
        learnt.deniable = learnt.denials();
        learnt.results = learnt.contrasts();
        learnt
    }

    pub fn has_one_case(&self) -> bool {
        self.cases == 1
    }

    pub fn is_everywhere(&self, text: &str) -> bool {
        self.spread.get(text) == Some(&self.cases)
    }

    pub fn is_common(&self, text: &str) -> bool {
        self.spread
            .get(text)
            .is_some_and(|&cases| 2 * cases >= self.cases)
    }

    /// Whether the reference worked a word out. Without its source, any word that some case lacks may be.
    pub fn is_data(&self, token: &Token, computed: Option<&BTreeSet<String>>) -> bool {
        token.kind == Kind::Word
            && match computed {
                Some(computed) => computed.contains(token.text),
                None => self.cases == 1 || !self.is_everywhere(&token.lower),
            }
    }

    pub fn shape(&self, line: &Line, computed: Option<&BTreeSet<String>>) -> Shape {
        let kept = line
            .tokens
            .iter()
            .filter(|token| token.kind != Kind::Symbol && !words::is_filler(token));
        let mut shape: Shape = kept
            .map(|token| {
                if token.kind == Kind::Number || self.is_data(token, computed) {
                    VALUE.into()
                } else {
                    token.lower.clone()
                }
            })
            .collect();
        shape.dedup_by(|a, b| a == VALUE && b == VALUE);
        shape
    }

    pub fn is_scenery(&self, shape: &Shape) -> bool {
        self.scenery.contains(shape)
    }

    /// Whether the reference prints this message only in answer to some inputs.
    pub fn is_conditional(&self, shape: &Shape) -> bool {
        let varies = |counts: &BTreeMap<usize, usize>| {
            counts.len() < self.cases || counts.values().min() != counts.values().max()
        };
        shape.iter().any(|word| word != VALUE)
            && !self.is_scenery(shape)
            && (self.counts.get(shape).is_some_and(varies) || self.deniable.contains(shape))
    }

    fn denials(&self) -> BTreeSet<Shape> {
        let with_its_opposite = |denial: &Shape| {
            let claim: Shape = denial
                .iter()
                .filter(|word| *word != "not")
                .cloned()
                .collect();
            (claim != *denial && self.counts.contains_key(&claim)).then(|| [claim, denial.clone()])
        };
        self.counts
            .keys()
            .filter_map(with_its_opposite)
            .flatten()
            .collect()
    }

    fn contrasts(&self) -> BTreeSet<String> {
        let mut messages: Vec<_> = self
            .counts
            .iter()
            .filter(|(shape, _)| self.is_conditional(shape))
            .collect();
        messages.sort_by_key(|(_, counts)| std::cmp::Reverse(counts.len()));
        messages.truncate(MOST_CONTRASTED);
        let mut results = BTreeSet::new();
        for (index, (a, counts)) in messages.iter().enumerate() {
            // Messages that always come together are not alternatives.
            for (b, _) in messages[..index]
                .iter()
                .filter(|(b, other)| other != counts || self.deniable.contains(*b))
            {
                let start = a.iter().zip(*b).take_while(|(a, b)| a == b).count();
                let end = a[start..]
                    .iter()
                    .rev()
                    .zip(b[start..].iter().rev())
                    .take_while(|(a, b)| a == b)
                    .count();
                match (&a[start..a.len() - end], &b[start..b.len() - end]) {
                    ([one], [other]) => results.extend([one, other]),
                    // "not prime" against "prime": the word after the extra one places it.
                    ([extra], []) | ([], [extra]) => results.extend(
                        [extra]
                            .into_iter()
                            .chain(a.get(a.len() - end).or(a[..start].last())),
                    ),
                    _ => {}
                }
            }
        }
        results
            .into_iter()
            .filter(|word| *word != VALUE)
            .cloned()
            .collect()
    }
}

/// The rest of a case, for the fair comparison.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub vocabulary: &'a Vocabulary,
    pub computed: Option<&'a BTreeSet<String>>,
    pub script: &'a str,
}
