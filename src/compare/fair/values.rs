//! Whether two stretches of output state the same values, however they are worded.

use std::collections::BTreeMap;
use std::ops::Range;

use super::vocabulary::{Context, Line};
use super::words::{self, Kind, Token};
use crate::compare::outcome::Difference;
use crate::compare::tokens::within_tolerance;
use crate::suite::spec::Comparison;

const MOST_LINES_SEARCHED: usize = 200;

type Checked<T = ()> = Result<T, Difference>;
type Located<'a> = (&'a Token<'a>, &'a Line<'a>);

/// Lines of expected and actual output that answer the same input.
pub struct Stretch<'a> {
    pub expected: &'a [Line<'a>],
    pub actual: &'a [Line<'a>],
    /// Everything that was typed before it.
    pub typed: &'a [Token<'a>],
    pub step: usize,
    pub how: &'a Comparison,
    pub context: Context<'a>,
}

/// A word of the expected output that carries meaning.
struct Wanted<'a> {
    token: &'a Token<'a>,
    line: &'a Line<'a>,
    /// The numbers on its line, counted over the stretch.
    numbers: Range<usize>,
    is_data: bool,
    /// A label such as `Max:` may be reworded, though not into its rival.
    is_optional: bool,
}

fn of_kind<'a>(lines: &'a [Line<'a>], kind: Kind) -> impl Iterator<Item = Located<'a>> {
    lines.iter().flat_map(move |line| {
        line.tokens
            .iter()
            .filter(move |token| token.kind == kind)
            .map(move |token| (token, line))
    })
}

fn beside<'a>((token, line): Located<'a>, offset: isize) -> Option<&'a Token<'a>> {
    line.tokens.get(
        line.tokens
            .iter()
            .position(|other| std::ptr::eq(other, token))?
            .checked_add_signed(offset)?,
    )
}

fn with_number_ranges<'a>(
    lines: &'a [Line<'a>],
) -> impl Iterator<Item = (&'a Line<'a>, Range<usize>)> {
    lines.iter().scan(0, |seen, line| {
        let start = *seen;
        *seen += line
            .tokens
            .iter()
            .filter(|token| token.kind == Kind::Number)
            .count();
        Some((line, start..*seen))
    })
}

impl<'a> Stretch<'a> {
    pub fn check(&self) -> Checked {
        let numbers_line_up = self.numbers()?;
        self.drawings()?;
        self.words(numbers_line_up)?;
        self.messages()
    }

    fn differ(&self, expected: Option<&Line>, actual: Option<&Line>, essence: &str) -> Difference {
        let text = |line: Option<&Line<'_>>| line.map_or(String::new(), |line| line.text.into());
        // With only one side known, show the line that stands in its place on the other.
        let counterpart = |line: &Line, own: &[Line], others: &'a [Line<'a>]| {
            let at = own.iter().position(|other| std::ptr::eq(other, line))?;
            others
                .get(at)
                .filter(|other| own.iter().all(|line| line.text != other.text))
        };
        let actual = actual.or_else(|| counterpart(expected?, self.expected, self.actual));
        let expected = expected.or_else(|| counterpart(actual?, self.actual, self.expected));
        // Two lines that look the same explain nothing; one that has no match does.
        let unmatched = |own: &'a [Line<'a>], others: &[Line]| {
            let times =
                |lines: &[Line], text| lines.iter().filter(|line| line.text == text).count();
            own.iter()
                .take(MOST_LINES_SEARCHED)
                .find(|line| times(own, line.text) > times(others, line.text))
        };
        let unmatched = (text(expected) == text(actual)).then(|| {
            (
                unmatched(self.expected, self.actual),
                unmatched(self.actual, self.expected),
            )
        });
        let (expected, actual) = unmatched
            .filter(|(a, b)| a.or(*b).is_some())
            .unwrap_or((expected, actual));
        Difference::new(
            actual.map_or(self.step, |line| line.step),
            &text(expected),
            &text(actual),
            essence,
        )
    }

    fn same_number(&self, expected: &Token, actual: &Token) -> bool {
        expected.text == actual.text
            || within_tolerance(expected.text, actual.text, self.how)
                .unwrap_or_else(|| words::canonical(expected.text) == words::canonical(actual.text))
    }

    fn same_numbers(&self, expected: &[Located], actual: &[Located]) -> bool {
        expected.len() == actual.len()
            && expected
                .iter()
                .zip(actual)
                .all(|(a, b)| self.same_number(a.0, b.0))
    }

    /// True if they agree one for one; false if they agree once prompts and repeated input are set aside.
    fn numbers(&self) -> Checked<bool> {
        let [expected, actual] = [self.expected, self.actual]
            .map(|lines| of_kind(lines, Kind::Number).collect::<Vec<_>>());
        if self.same_numbers(&expected, &actual) {
            return Ok(true);
        }
        let vocabulary = self.context.vocabulary;
        let is_scenery = |line: &Line| {
            vocabulary.is_common(line.text)
                && vocabulary.is_scenery(&vocabulary.shape(line, self.context.computed))
        };
        let (asked, stated): (Vec<Located>, Vec<Located>) =
            expected.iter().partition(|(_, line)| is_scenery(line));
        let only_scenery = self.expected.iter().all(is_scenery)
            && self.step == 0
            && self.expected.last().is_some_and(|line| line.is_prompt);
        let (own_asked, own_stated): (Vec<Located>, Vec<Located>) = actual
            .iter()
            .partition(|(_, line)| line.is_prompt || only_scenery || is_scenery(line));
        // A number added to a prompt or left out of it is wording; a different one is not.
        let (fewer, more) = if asked.len() < own_asked.len() {
            (&asked, &own_asked)
        } else {
            (&own_asked, &asked)
        };
        let mut more = more.iter();
        if fewer
            .iter()
            .all(|a| more.any(|b| self.same_number(a.0, b.0)))
            && (self.same_numbers(&stated, &own_stated)
                || self.same_numbers(self.without_echo(&stated), &own_stated)
                || self.same_numbers(&stated, self.without_echo(&own_stated))
                || self.same_numbers(&stated, self.without_heading(&own_stated)))
        {
            return Ok(false);
        }
        let at = expected
            .iter()
            .zip(&actual)
            .take_while(|(a, b)| self.same_number(a.0, b.0))
            .count();
        let essence = actual
            .get(at)
            .map_or(String::new(), |(token, _)| words::canonical(token.text));
        Err(self.differ(
            expected.get(at).map(|found| found.1),
            actual.get(at).map(|found| found.1),
            &essence,
        ))
    }

    /// Drops the 3 and 4 of "the sum of 3 and 4 is 7", or the 7 of "7 is prime": the last typed numbers, set in a sentence.
    fn without_echo<'n>(&self, numbers: &'n [Located<'n>]) -> &'n [Located<'n>] {
        let typed: Vec<_> = self
            .typed
            .iter()
            .filter(|token| token.kind == Kind::Number)
            .collect();
        let is_echo = |&length: &usize| {
            let leads_to_result = |after: &Token| match numbers.get(length) {
                Some((_, line)) => {
                    std::ptr::eq(*line, numbers[length - 1].1)
                        && (after.kind == Kind::Word || ["=", ":"].contains(&after.text))
                }
                None => ["is", "isn", "은", "는"].contains(&after.lower.as_str()),
            };
            beside(numbers[length - 1], 1).is_some_and(leads_to_result)
                && typed[typed.len() - length..]
                    .iter()
                    .zip(numbers)
                    .all(|(typed, (shown, _))| self.same_number(typed, shown))
        };
        &numbers[(1..=numbers.len().min(typed.len()).min(12))
            .rev()
            .find(is_echo)
            .unwrap_or(0)..]
    }

    /// Drops the 7 of a heading such as "Table of 7": a typed number, labelled like none of the results after it.
    fn without_heading<'n>(&self, numbers: &'n [Located<'n>]) -> &'n [Located<'n>] {
        let label = |number| {
            beside(number, -1)
                .filter(|token| token.kind == Kind::Word)
                .map(|token| &token.lower)
        };
        let is_new = |word: &String| {
            of_kind(self.expected, Kind::Word).all(|(known, _)| known.lower != *word)
        };
        match numbers {
            [first, rest @ ..]
                if !rest.is_empty()
                    && self
                        .typed
                        .iter()
                        .any(|typed| self.same_number(typed, first.0))
                    && label(*first).is_some_and(|word| {
                        is_new(word) && rest.iter().all(|&other| label(other) != Some(word))
                    })
                    && beside(*first, 1)
                        .is_none_or(|after| after.kind != Kind::Number && after.text != ",") =>
            {
                rest
            }
            _ => numbers,
        }
    }

    /// Star triangles and game boards, where position is the value.
    fn drawings(&self) -> Checked {
        let vocabulary = self.context.vocabulary;
        let only_drawings = !self.expected.is_empty()
            && self.expected.iter().all(|line| {
                line.is_drawing()
                    && (vocabulary.has_one_case() || !vocabulary.is_everywhere(line.text))
            });
        if (vocabulary.has_drawings || only_drawings)
            && self
                .expected
                .iter()
                .any(|line| line.step > 0 || !line.is_prompt)
        {
            let is_opening = self.step == 0
                && self.expected.last().is_some_and(|line| line.is_prompt)
                && self
                    .expected
                    .iter()
                    .all(|line| vocabulary.is_everywhere(line.text));
            let [expected, actual] = [self.expected, self.actual].map(|lines| {
                lines
                    .iter()
                    .filter(|line| line.is_drawing() && !is_opening)
                    .collect::<Vec<_>>()
            });
            let at = expected
                .iter()
                .zip(&actual)
                .take_while(|(a, b)| a.text == b.text)
                .count();
            if at < expected.len().max(actual.len()) {
                return Err(self.differ(
                    expected.get(at).copied(),
                    actual.get(at).copied(),
                    actual.get(at).map_or("", |line| line.text),
                ));
            }
        }
        let squeeze = |line: &Line| {
            line.tokens
                .iter()
                .map(|token| token.lower.as_str())
                .filter(|&text| text != ",")
                .collect::<String>()
        };
        let is_data = |token: &Token| vocabulary.is_data(token, self.context.computed);
        let is_board_row = |line: &&Line| {
            line.tokens
                .iter()
                .all(|token| token.kind == Kind::Symbol || is_data(token))
                && line.tokens.iter().any(is_data)
                && line
                    .tokens
                    .iter()
                    .filter(|token| token.kind == Kind::Symbol)
                    .count()
                    > 1
        };
        let mut rest = self.actual.iter();
        match self
            .expected
            .iter()
            .filter(is_board_row)
            .find(|row| !rest.any(|line| squeeze(line).ends_with(&squeeze(row))))
        {
            Some(row) => Err(self.differ(Some(row), None, "")),
            None => Ok(()),
        }
    }

    fn wanted_words(&self) -> Vec<Wanted<'a>> {
        let Context {
            vocabulary,
            computed,
            ..
        } = self.context;
        let mut wanted = Vec::new();
        for (line, numbers) in with_number_ranges(self.expected) {
            let shape = vocabulary.shape(line, computed);
            let (is_scenery, is_conditional) = (
                vocabulary.is_scenery(&shape),
                vocabulary.is_conditional(&shape),
            );
            let last_value = line.tokens.iter().rposition(|token| {
                token.kind == Kind::Number || vocabulary.is_data(token, computed)
            });
            for (at, token) in line
                .tokens
                .iter()
                .enumerate()
                .filter(|(_, token)| token.kind == Kind::Word)
            {
                let is_data = vocabulary.is_data(token, computed);
                let is_result = (is_conditional && vocabulary.results.contains(&token.lower))
                    || words::rivalry(&token.lower).is_some();
                if is_data || is_result {
                    let is_label = last_value.is_some_and(|last| at < last)
                        && !["not", "<", ">"].contains(&token.lower.as_str());
                    // "Wrong input" may become "Invalid input"; `messages` holds it to being a refusal.
                    let is_reworded_refusal = shape.len() > 1
                        && token.lower != "not"
                        && words::is_refusal(std::slice::from_ref(token));
                    // As "won" is in "500 won".
                    let is_unit = at > 0
                        && line.tokens[at - 1].kind == Kind::Number
                        && !vocabulary.results.contains(&token.lower)
                        && token.text.starts_with(char::is_alphabetic);
                    let is_optional = !is_data
                        && (is_scenery
                            || is_unit
                            || is_label
                            || is_reworded_refusal
                            || (!is_conditional && shape.len() > 4));
                    wanted.push(Wanted {
                        token,
                        line,
                        numbers: numbers.clone(),
                        is_data,
                        is_optional,
                    });
                }
            }
        }
        wanted
    }

    fn fits(&self, wanted: &Wanted, token: &Token) -> bool {
        let (intended, written) = (&wanted.token.lower, &token.lower);
        if wanted.is_data {
            return if self.context.computed.is_some() {
                wanted.token.text == token.text
            } else {
                intended == written
            };
        }
        let is_other_result = self.context.vocabulary.results.contains(written);
        match (words::rivalry(intended), words::rivalry(written)) {
            _ if intended == written => {
                !words::is_filler(token)
                    || wanted.token.text == token.text
                    || wanted.line.tokens.len() == 1
            }
            (Some(one), Some(other)) => one == other && !is_other_result,
            (_, None) => {
                !is_other_result
                    && (words::is_misspelling(intended, written)
                        || (intended == "not" && written == "t"))
            }
            (None, Some(_)) => false,
        }
    }

    /// Result words and computed words must all be there, in order, with no rival among them.
    fn words(&self, numbers_line_up: bool) -> Checked {
        let wanted = self.wanted_words();
        let mut wording: BTreeMap<&str, usize> = BTreeMap::new();
        of_kind(self.expected, Kind::Word)
            .for_each(|(token, _)| *wording.entry(&token.lower).or_default() += 1);
        wanted
            .iter()
            .for_each(|word| *wording.entry(&word.token.lower).or_default() -= 1);
        let rows: Vec<_> = wanted
            .iter()
            .filter_map(|word| Some((words::rivalry(&word.token.lower)?, word.line.is_prompt)))
            .collect();
        let has_results = wanted.iter().any(|word| {
            !word.is_data && self.context.vocabulary.results.contains(&word.token.lower)
        });
        let data = wanted
            .iter()
            .filter(|word| word.is_data)
            .map(|word| word.token)
            .chain(self.typed)
            .map(|token| token.lower.as_str());
        let has_data = wanted.iter().any(|word| word.is_data);
        let data: std::collections::BTreeSet<_> = if has_data {
            data.collect()
        } else {
            Default::default()
        };
        let mut next = 0;
        for (line, numbers) in with_number_ranges(self.actual) {
            for token in line.tokens.iter().filter(|token| token.kind == Kind::Word) {
                let is_placed = |word: &Wanted| {
                    !numbers_line_up
                        || numbers.is_empty()
                        || word.numbers.is_empty()
                        || numbers.start.max(word.numbers.start) < numbers.end.min(word.numbers.end)
                };
                let reachable = wanted[next..]
                    .iter()
                    .position(|word| !word.is_optional)
                    .map_or(wanted.len(), |at| next + at + 1);
                if let Some(at) = (next..reachable)
                    .find(|&at| self.fits(&wanted[at], token) && is_placed(&wanted[at]))
                {
                    next = at + 1;
                } else if let Some(left @ 1..) = wording.get_mut(token.lower.as_str()) {
                    *left -= 1;
                } else if !words::is_filler(token) {
                    let same_row = |(row, side): (usize, usize)| {
                        rows.iter().any(|&((wanted_row, _), in_prompt)| {
                            wanted_row == row && in_prompt == line.is_prompt
                        }) && !(line.is_prompt
                            && rows.iter().any(|&(known, _)| known == (row, side)))
                    };
                    let is_loaded = (has_results
                        && self.context.vocabulary.results.contains(&token.lower))
                        || data.contains(token.lower.as_str());
                    if words::rivalry(&token.lower).is_some_and(same_row)
                        || (is_loaded && !line.is_prompt)
                    {
                        return Err(self.differ(
                            wanted.get(next).map(|word| word.line),
                            Some(line),
                            &token.lower,
                        ));
                    }
                }
            }
        }
        match wanted[next..].iter().find(|word| !word.is_optional) {
            Some(missing) => Err(self.differ(
                Some(missing.line),
                None,
                &format!("no {}", missing.token.lower),
            )),
            None => Ok(()),
        }
    }

    /// A message that answers the input must be there in some form, and no other in its place.
    fn messages(&self) -> Checked {
        let Context {
            vocabulary,
            computed,
            ..
        } = self.context;
        let shapes: std::collections::BTreeSet<_> = self
            .expected
            .iter()
            .map(|line| vocabulary.shape(line, computed))
            .collect();
        let is_answer =
            |line: &&Line| line.step > 0 || self.expected.last().is_none_or(|last| !last.is_prompt);
        let [expected_refusal, refusal] = [self.expected, self.actual].map(|lines| {
            lines
                .iter()
                .filter(is_answer)
                .find(|line| words::is_refusal(&line.tokens))
        });
        let regret = || {
            self.actual
                .iter()
                .find(|line| !line.is_prompt && line.tokens.iter().any(words::is_regret))
        };
        let refusal = refusal.or_else(|| expected_refusal.and(regret()));
        if expected_refusal.xor(refusal).is_some_and(|line| {
            !line.is_prompt && !vocabulary.is_scenery(&vocabulary.shape(line, computed))
        }) {
            return Err(self.differ(
                expected_refusal,
                refusal,
                if refusal.is_some() {
                    "refusal"
                } else {
                    "no refusal"
                },
            ));
        }
        let is_misplaced = |line: &&Line| {
            let shape = vocabulary.shape(line, computed);
            vocabulary.is_conditional(&shape) && !shapes.contains(&shape)
        };
        if let Some(line) = self.actual.iter().find(is_misplaced) {
            return Err(self.differ(
                None,
                Some(line),
                &vocabulary.shape(line, computed).join(" "),
            ));
        }
        let written: std::collections::BTreeSet<_> = of_kind(self.actual, Kind::Word)
            .map(|(token, _)| token.lower.as_str())
            .collect();
        let is_written = |word: &String| {
            written.contains(word.as_str())
                || written.iter().any(|other| {
                    words::is_misspelling(word, other) || other.contains(word.as_str())
                })
        };
        // With one case to learn from, and no value in it, the words are all there is to go by.
        let is_only_words =
            vocabulary.has_one_case() && of_kind(self.expected, Kind::Number).next().is_none();
        let is_lost = |line: &&Line| {
            let shape = vocabulary.shape(line, computed);
            let has_value = line.tokens.iter().any(|token| {
                token.kind == Kind::Number
                    || vocabulary.is_data(token, computed)
                    || words::rivalry(&token.lower).is_some()
            });
            if words::is_refusal(&line.tokens) || has_value || vocabulary.is_scenery(&shape) {
                false
            } else {
                (vocabulary.is_conditional(&shape) && !shape.iter().any(is_written))
                    || (is_only_words
                        && self.wanted_words().is_empty()
                        && !shape.iter().all(is_written))
            }
        };
        self.expected.iter().find(is_lost).map_or(Ok(()), |line| {
            Err(self.differ(Some(line), None, "no message"))
        })
    }
}
