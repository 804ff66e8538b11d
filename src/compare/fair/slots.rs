//! The places in a program's output where values go, and what its runs say about each.

use crate::findings::OutputRule;
use crate::output::TokenKind;
use std::collections::{BTreeSet, HashMap};

use super::book::{Book, RunCounts, TokenLine, comparable};
use super::token::{Origin, Term};

const WORDS_OF_CONTEXT: usize = 3;
/// An echo is looked for this far from either end of the input.
const FARTHEST_ECHO: usize = 12;
const MOST_SIGHTINGS: usize = 100;
const LONGEST_SCRIPT_SEARCHED: usize = 4096;

/// The text around a slot, by which it is known in every run.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Context {
    before: Vec<String>,
    symbols: String,
    after: Vec<String>,
    is_opening: bool,
    is_redrawn: bool,
}

/// What the values of a slot have to do with the input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SlotRole {
    /// Always the same.
    Constant,
    /// It counts 1, 2, 3, is part of a prompt, or is drawn again.
    Incidental,
    /// What was typed, always from the same place.
    Echo,
    /// Some of what was typed, one at a time and in order.
    Picked,
    Result,
}

/// One place for a value, or for a list of them.
pub struct ValueSlot {
    pub context: Context,
    /// The words that name it, as they were printed.
    pub label: Vec<String>,
    pub role: SlotRole,
    pub tally: RunCounts,
    /// The other slots on its lines.
    pub neighbours: BTreeSet<usize>,
    /// Its lines have words.
    pub has_prose: bool,
    /// Its lines are not the same in every run, apart from their values.
    pub is_conditional: bool,
}

/// One value of a run.
pub struct Value {
    pub slot: usize,
    pub line: usize,
    pub token: usize,
    /// It is the next item of the same list as the value before it.
    pub goes_on: bool,
    /// As `comparable` gives it.
    pub form: String,
}

/// A program's slots, and the values of each of its runs.
pub struct Slots {
    pub all: Vec<ValueSlot>,
    pub values: Vec<Vec<Value>>,
}

/// Stretches of a line's tokens that are values with only separators between.
fn lists(line: &TokenLine) -> Vec<Vec<usize>> {
    let mut lists: Vec<Vec<usize>> = Vec::new();
    let mut goes_on = false;
    for (at, token) in line.tokens.iter().enumerate() {
        match lists.last_mut() {
            Some(list) if token.is_value && goes_on => list.push(at),
            _ if token.is_value => lists.push(vec![at]),
            _ => {}
        }
        goes_on = token.is_value || (goes_on && token.is_one_of(",;|'\""));
    }
    lists
}

/// The words next to a value, nearest first, up to the end of their phrase.
fn nearby_words<'t>(
    tokens: impl Iterator<Item = &'t Term<'t>>,
    skips_punctuation: bool,
) -> Vec<String> {
    let mut words = Vec::new();
    for token in tokens.take_while(|token| !token.is_value) {
        if token.kind == TokenKind::Word {
            words.push(token.text.to_string());
        } else if token.is_one_of(":=?>.!,;") && !(skips_punctuation && words.is_empty()) {
            break;
        }
    }
    words
}

fn describe(line: &TokenLine, list: &[usize], ends_in_a_value: bool) -> (Context, Vec<String>) {
    let (earlier, later) = (
        &line.tokens[..list[0]],
        &line.tokens[list[list.len() - 1] + 1..],
    );
    let (mut before, after) = (
        nearby_words(earlier.iter().rev(), true),
        nearby_words(later.iter(), false),
    );
    let symbols = earlier.iter().rev().take_while(|token| token.is_mark());
    let symbols: String = symbols.take(2).map(|token| token.text).collect();
    let nearest = |words: &[String]| {
        let nearest = words.iter().take(WORDS_OF_CONTEXT);
        nearest.map(|word| word.to_lowercase()).collect()
    };
    let context = Context {
        before: nearest(&before),
        after: nearest(&after),
        symbols: symbols.clone(),
        is_opening: line.is_opening,
        is_redrawn: line.is_redrawn,
    };
    before.reverse();
    let is_first = !earlier.iter().rev().any(|token| token.is_value);
    let label = if !before.is_empty() && (ends_in_a_value || symbols.contains([':', '='])) {
        before
    } else if is_first {
        [before, after].concat()
    } else if ends_in_a_value {
        Vec::new()
    } else {
        after
    };
    (context, label)
}

impl Slots {
    pub fn of(book: &Book, is_reference: bool) -> Self {
        let mut slots = Self {
            all: Vec::new(),
            values: Vec::new(),
        };
        let mut known: HashMap<Context, usize> = HashMap::new();
        let mut line_tallies: Vec<RunCounts> = Vec::new();
        for (run_index, run) in book.runs.iter().enumerate() {
            let mut values = Vec::new();
            for (line_index, line) in run.lines.iter().enumerate() {
                let last = line.tokens.iter().rfind(|it| it.is_value || it.is_prose());
                let ends_in_a_value = last.is_some_and(|token| token.is_value);
                let mut on_line = BTreeSet::new();
                for list in lists(line) {
                    let (context, label) = describe(line, &list, ends_in_a_value);
                    let slot = *known.entry(context).or_insert_with_key(|context| {
                        slots
                            .all
                            .push(ValueSlot::new(context.clone(), label, line.has_prose()));
                        line_tallies.push(RunCounts::default());
                        slots.all.len() - 1
                    });
                    on_line.insert(slot);
                    for &token in &list {
                        slots.all[slot].tally.add(run_index);
                        let form = comparable(&line.tokens[token], book.notation);
                        values.push(Value {
                            slot,
                            line: line_index,
                            token,
                            goes_on: token != list[0],
                            form,
                        });
                    }
                }
                for &slot in &on_line {
                    line_tallies[slot].add(run_index);
                    let others = on_line.iter().filter(|&&other| other != slot);
                    slots.all[slot]
                        .neighbours
                        .extend(others.take(FARTHEST_ECHO));
                }
            }
            slots.values.push(values);
        }
        for (slot, tally) in slots.all.iter_mut().zip(line_tallies) {
            slot.is_conditional = !tally.is_constant(book.runs.len());
        }
        slots.classify(book, is_reference);
        slots
    }

    fn classify(&mut self, book: &Book, is_reference: bool) {
        let mut histories: Vec<Vec<Occurrence>> = self.all.iter().map(|_| Vec::new()).collect();
        let inputs = (book.runs.iter()).map(|run| Vec::from_iter(run.input.iter().flatten()));
        let inputs = Vec::from_iter(inputs);
        for (run, values) in self.values.iter().enumerate() {
            for list in values.chunk_by(|_, next| next.goes_on) {
                histories[list[0].slot].push(Occurrence {
                    run,
                    line: &book.runs[run].lines[list[0].line],
                    values: list,
                });
            }
        }
        for (slot, sightings) in self.all.iter_mut().zip(histories) {
            let history = SlotHistory {
                slot,
                sightings,
                book,
                inputs: &inputs,
            };
            slot.role = history.role(is_reference);
        }
    }
}

impl Context {
    pub fn starts_its_phrase(&self) -> bool {
        self.before.is_empty()
    }
}

impl ValueSlot {
    fn new(context: Context, label: Vec<String>, has_prose: bool) -> Self {
        Self {
            context,
            label,
            role: SlotRole::Result,
            tally: RunCounts::default(),
            neighbours: BTreeSet::new(),
            has_prose,
            is_conditional: false,
        }
    }

    pub fn name(&self) -> String {
        self.label.join(" ")
    }
}

/// A slot's value, or its list of them, at one place.
struct Occurrence<'a> {
    run: usize,
    line: &'a TokenLine<'a>,
    values: &'a [Value],
}

/// Every sighting of one slot.
struct SlotHistory<'a> {
    slot: &'a ValueSlot,
    sightings: Vec<Occurrence<'a>>,
    book: &'a Book<'a>,
    /// All that was typed in each run.
    inputs: &'a [Vec<&'a String>],
}

impl Occurrence<'_> {
    fn forms(&self) -> impl Iterator<Item = &String> {
        self.values.iter().map(|value| &value.form)
    }

    /// The input is kept as numbers and words, so a symbol that is in it is passed over.
    fn forms_to_find(&self, book: &Book) -> impl Iterator<Item = &String> {
        let script = book.runs[self.run].script;
        let is_typed_symbol = move |token: &Term| {
            token.kind == TokenKind::Symbol
                && script.len() < LONGEST_SCRIPT_SEARCHED
                && script.contains(token.text)
        };
        self.forms()
            .zip(self.tokens())
            .filter(move |(_, token)| !is_typed_symbol(token))
            .map(|(form, _)| form)
    }

    fn tokens(&self) -> impl Iterator<Item = &Term<'_>> {
        self.values
            .iter()
            .map(|value| &self.line.tokens[value.token])
    }

    /// A result may share a prompt's line, but not its sentence.
    fn is_in_prompt(&self) -> bool {
        let later = &self.line.tokens[self.values[0].token..];
        let asks = self.line.is_prompt && !later[later.len() - 1].is_value;
        asks && !later.iter().take(50).any(|token| token.is_one_of(".!"))
    }
}

/// A fraction may be shown with fewer decimals than it was typed with, and "encode" as "encoded".
fn repeats(typed: &str, shown: &str) -> bool {
    const ROUNDING: f64 = 0.0051;
    let is_rounded =
        || Some((typed.parse::<f64>().ok()? - shown.parse::<f64>().ok()?).abs() <= ROUNDING);
    let has_ending = |ending: &str| {
        ending.len() == 1 && typed.len() > 3 && shown.chars().all(char::is_alphabetic)
    };
    typed == shown
        || OutputRule::InflectedEcho.when(shown.strip_prefix(typed).is_some_and(has_ending))
        || (typed.contains('.') && OutputRule::RoundedEcho.when(is_rounded() == Some(true)))
}

fn begins_with<'s>(
    mut typed: impl Iterator<Item = &'s String>,
    mut shown: impl Iterator<Item = &'s String>,
) -> bool {
    shown.all(|form| typed.next().is_some_and(|typed| repeats(typed, form)))
}

impl SlotHistory<'_> {
    fn role(&self, is_reference: bool) -> SlotRole {
        if OutputRule::Constant.when(self.is_constant(is_reference)) {
            SlotRole::Constant
        } else if OutputRule::Echo.when(self.is_echo() && !self.is_shown_before_typed()) {
            SlotRole::Echo
        } else if self.slot.context.is_redrawn
            || OutputRule::InPrompt.when(self.sightings.iter().all(Occurrence::is_in_prompt))
            || OutputRule::Counter.when(self.is_counter())
        {
            SlotRole::Incidental
        } else if OutputRule::Picked.when(self.is_picked() && !self.is_shown_before_typed()) {
            SlotRole::Picked
        } else {
            SlotRole::Result
        }
    }

    fn by_run(&self) -> impl Iterator<Item = (usize, Vec<&String>)> {
        let runs = self.sightings.chunk_by(|a, b| a.run == b.run);
        runs.map(|sightings| {
            let forms = sightings.iter().flat_map(|it| it.forms_to_find(self.book));
            (sightings[0].run, forms.collect())
        })
    }

    /// A value that the reference worked out stays a result, even if no case changes it.
    fn is_constant(&self, is_reference: bool) -> bool {
        let first = &self.sightings[0];
        let tokens = || self.sightings.iter().flat_map(Occurrence::tokens);
        let all_are = |origin| tokens().all(|token| token.origin == origin);
        let is_evident = match is_reference {
            true => {
                self.slot.has_prose
                    && (all_are(Origin::Spelt)
                        || (all_are(Origin::Unknown) && self.slot.tally.runs() > 2))
            }
            false => all_are(Origin::Spelt) || self.slot.tally.runs() > 1,
        };
        is_evident && self.sightings.iter().all(|it| it.forms().eq(first.forms()))
    }

    fn is_shown_before_typed(&self) -> bool {
        let is_early = |sighting: &Occurrence| {
            let run = &self.book.runs[sighting.run];
            let typed = run.input.iter().take(sighting.line.step).flatten();
            let is_new = |form: &String| !typed.clone().any(|it| repeats(it, form));
            sighting.line.step + 1 < run.steps
                && sighting
                    .forms_to_find(self.book)
                    .take(FARTHEST_ECHO)
                    .any(is_new)
        };
        OutputRule::TypedBefore.when(self.sightings.iter().take(MOST_SIGHTINGS).any(is_early))
    }

    fn is_single_in_prose(&self) -> bool {
        self.slot.has_prose && self.sightings.iter().all(|it| it.values.len() == 1)
    }

    fn is_counter(&self) -> bool {
        let counts_from = |start: usize| {
            let is_count = |(form, count): (&String, usize)| form.parse() == Ok(count);
            self.by_run()
                .all(|(_, forms)| forms.into_iter().zip(start..).all(is_count))
        };
        let counts_down = || {
            self.by_run().all(|(_, forms)| {
                let counts = Vec::from_iter(forms.iter().map(|form| form.parse::<u32>().ok()));
                counts.windows(2).all(|pair| {
                    pair[1].is_some() && pair[0].and_then(|it| it.checked_sub(1)) == pair[1]
                })
            })
        };
        let is_once_a_turn = self
            .sightings
            .windows(2)
            .all(|two| two[0].run != two[1].run || two[0].line.step < two[1].line.step);
        self.is_single_in_prose()
            && self.sightings.len() > self.slot.tally.runs()
            && (counts_from(0)
                || counts_from(1)
                || OutputRule::Countdown.when(
                    is_once_a_turn
                        && self.sightings.len() > 2 * self.slot.tally.runs()
                        && counts_down(),
                ))
    }

    fn is_echo(&self) -> bool {
        let runs: Vec<_> = self.by_run().collect();
        (0..FARTHEST_ECHO).any(|offset| {
            let from_start = |(run, forms): &(usize, Vec<&String>)| {
                self.inputs[*run]
                    .get(offset..)
                    .is_some_and(|input| begins_with(input.iter().copied(), forms.iter().copied()))
            };
            let from_end = |(run, forms): &(usize, Vec<&String>)| {
                begins_with(
                    self.inputs[*run].iter().rev().skip(offset).copied(),
                    forms.iter().rev().copied(),
                )
            };
            let of_last_line = |sighting: &Occurrence| {
                let input = &self.book.runs[sighting.run].input;
                let typed = input.get(sighting.line.step.wrapping_sub(1));
                typed.is_some_and(|typed| {
                    begins_with(typed.iter().skip(offset), sighting.forms_to_find(self.book))
                })
            };
            let is_said_again = |sighting: &Occurrence| {
                begins_with(
                    self.inputs[sighting.run].iter().skip(offset).copied(),
                    sighting.forms_to_find(self.book),
                )
            };
            self.sightings.iter().all(is_said_again)
                || runs.iter().all(from_start)
                || runs.iter().all(from_end)
                || self.sightings.iter().all(of_last_line)
        })
    }

    fn is_picked(&self) -> bool {
        let is_in_order = |(run, mut forms): (usize, Vec<&String>)| {
            // An account's number is shown for as long as it is the one in use.
            if !self.slot.neighbours.is_empty() {
                forms.dedup();
            }
            let mut input = self.inputs[run].iter();
            forms
                .iter()
                .all(|form| input.any(|typed| repeats(typed, form)))
        };
        self.is_single_in_prose() && self.by_run().all(is_in_order)
    }
}
