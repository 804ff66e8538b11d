//! The reference's messages: the phrases by which it tells one outcome from another.

use crate::findings::OutputRule;
use std::collections::{BTreeMap, BTreeSet};

use super::book::Book;
use super::lexicon;
use super::meaning::Meanings;
use super::menus::farewells;
use super::phrases::{Phrase, Phrases};
use super::slots::SlotRole;
use super::values::Alignment;

/// Beyond this many, the rarest messages are recognised only by their very words.
pub const MOST_MESSAGES_READ: usize = 200;

const MOST_SENTENCES: usize = 6;

/// How far a student's program must have a message.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Need {
    /// Every case has it. It may be left out, but not contradicted.
    Nothing,
    /// It may be a prompt, or one of several labels for a result. Leaving it out altogether is a question.
    Perhaps,
    Always,
}

/// One of the reference's phrases that says something.
pub struct KnownMessage {
    pub phrase: usize,
    pub need: Need,
    /// No case is without it, or has it more often than another.
    pub is_constant: bool,
    /// The phrases that it comes after. Messages that share one are alternatives.
    predecessors: BTreeSet<Option<usize>>,
}

/// All that the reference's text says.
pub struct Outcomes<'a> {
    pub phrases: Phrases<'a>,
    /// The commonest first.
    pub messages: Vec<KnownMessage>,
    pub meanings: Meanings,
    /// For each phrase, its message.
    pub message_of: Vec<Option<usize>>,
    /// How often two messages share a line.
    meetings: BTreeMap<(usize, usize), usize>,
    refusals: BTreeSet<usize>,
    /// Values or drawings, beside the messages.
    pub has_other_results: bool,
}

impl<'a> Outcomes<'a> {
    pub fn of(alignment: &Alignment<'a>, has_drawings: bool) -> Self {
        let (book, phrases) = (alignment.reference, Phrases::of(alignment, None));
        let mut slots = alignment.sides.reference.all.iter();
        let has_other_results = has_drawings || slots.any(|slot| slot.role >= SlotRole::Picked);
        let runs = book.runs.len();
        let mut predecessors: Vec<BTreeSet<Option<usize>>> =
            vec![BTreeSet::new(); phrases.all.len()];
        for sayings in &phrases.runs {
            let mut before = None;
            for saying in sayings {
                predecessors[saying.phrase].insert(before);
                before = Some(saying.phrase);
            }
        }
        let varies = |phrase: &Phrase| !phrase.is_prompt && !phrase.is_constant(runs);
        let mut labels_after: BTreeMap<Option<usize>, Vec<&Phrase>> = BTreeMap::new();
        for (phrase, before) in phrases.all.iter().zip(&predecessors) {
            for &predecessor in before.iter().filter(|_| varies(phrase) && phrase.is_label) {
                labels_after.entry(predecessor).or_default().push(phrase);
            }
        }
        let has_only_words = !has_other_results && !phrases.all.iter().any(varies);

        let (mut messages, farewells) = (Vec::new(), farewells(alignment, &phrases));
        for (index, (phrase, predecessors)) in phrases.all.iter().zip(predecessors).enumerate() {
            let is_verdict = |word: &String| {
                lexicon::is_denial(word)
                    || (lexicon::sense(word).is_some() && !phrase.labels_a_result)
            };
            // A bare result cannot be taken for "… was not found".
            let is_rival = |other: &&&Phrase| {
                other.labels_a_result
                    || !phrase.labels_a_result
                    || !other.words.iter().any(|it| lexicon::is_denial(it))
            };
            let mut alternatives = predecessors
                .iter()
                .filter_map(|before| labels_after.get(before));
            let has_rival = phrase.words.iter().any(is_verdict)
                || alternatives.any(|labels| labels.iter().filter(is_rival).count() > 1);
            let need = match (varies(phrase), phrase.is_label) {
                _ if phrase.is_prompt || farewells.contains(&index) => continue,
                (true, true) if OutputRule::PlainLabel.when(!has_rival) => continue,
                (true, true) if phrase.labels_a_result => Need::Perhaps,
                (true, false) if keeps_pace_with_input(phrase, book) => Need::Perhaps,
                (true, _) => Need::Always,
                (false, _) if OutputRule::OnlyWords.when(has_only_words) => Need::Always,
                (false, _) if phrase.labels_a_result => continue,
                (false, _) => Need::Nothing,
            };
            messages.push(KnownMessage {
                phrase: index,
                need,
                is_constant: !varies(phrase),
                predecessors,
            });
        }
        messages.sort_by_key(|message| {
            let runs = phrases.all[message.phrase].tally.runs();
            (message.need == Need::Nothing, std::cmp::Reverse(runs))
        });
        let read = |messages: &[KnownMessage]| {
            let words = messages
                .iter()
                .take(MOST_MESSAGES_READ)
                .map(|message| &phrases.all[message.phrase].words[..]);
            Meanings::new(&words.collect::<Vec<_>>())
        };
        // Constant text is a message only if it could be contradicted.
        let meanings = read(&messages);
        let mut gists = meanings.gists.iter();
        messages.retain(|message| {
            let could_be_denied = gists
                .next()
                .is_some_and(|gist| gist.has_everyday_result() || gist.is_denial);
            message.need != Need::Nothing || could_be_denied
        });
        let meanings = read(&messages);
        let mut message_of = vec![None; phrases.all.len()];
        for (index, message) in messages.iter_mut().enumerate() {
            message_of[message.phrase] = Some(index);
            let is_label = phrases.all[message.phrase].is_label;
            message.need = match message.need {
                Need::Nothing if OutputRule::BothWays.when(meanings.twin_of(index).is_some()) => {
                    Need::Always
                }
                Need::Nothing if OutputRule::OneCase.when(runs == 1 && !is_label) => Need::Perhaps,
                need => need,
            };
        }
        let said = Vec::from_iter(messages.iter().map(|it| &phrases.all[it.phrase]));
        Self {
            meetings: meetings(&phrases, &message_of),
            refusals: super::refusals::of(&meanings, &said, phrases.runs.len()),
            phrases,
            messages,
            meanings,
            message_of,
            has_other_results,
        }
    }

    pub fn phrase(&self, message: usize) -> &Phrase<'a> {
        &self.phrases.all[self.messages[message].phrase]
    }

    pub fn is_needed(&self, message: usize) -> bool {
        self.messages[message].need != Need::Nothing
    }

    pub fn are_alternatives(&self, one: usize, other: usize) -> bool {
        !self.messages[one]
            .predecessors
            .is_disjoint(&self.messages[other].predecessors)
    }

    /// The messages that are on its line wherever it is.
    fn beside(&self, message: usize) -> impl Iterator<Item = usize> {
        let (times, all) = (
            self.phrase(message).tally.total(),
            (message, 0)..(message + 1, 0),
        );
        let always = self
            .meetings
            .range(all)
            .filter(move |(_, met)| **met == times);
        always
            .map(|((_, other), _)| *other)
            .filter(move |&other| other != message)
    }

    /// Those that it is never without, and that are never without it.
    pub fn companions(&self, message: usize) -> impl Iterator<Item = usize> {
        let times = self.phrase(message).tally.total();
        self.beside(message)
            .filter(move |&other| self.phrase(other).tally.total() == times)
    }

    /// It names no everyday result, and only adds to a message that `is_spoken`.
    pub fn is_detail(&self, message: usize, is_spoken: impl Fn(usize) -> bool) -> bool {
        let gist = self.meanings.gists.get(message);
        gist.is_some_and(|it| !it.has_everyday_result()) && self.beside(message).any(is_spoken)
    }

    /// It is part of what is said when input is turned down.
    pub fn is_refusal(&self, message: usize) -> bool {
        self.refusals.contains(&message)
    }
}

fn meetings(phrases: &Phrases, message_of: &[Option<usize>]) -> BTreeMap<(usize, usize), usize> {
    let mut meetings = BTreeMap::new();
    let runs = phrases.runs.iter();
    let lines = runs.flat_map(|run| run.chunk_by(|a, b| std::ptr::eq(a.line, b.line)));
    for line in lines.filter(|line| line.len() <= MOST_SENTENCES) {
        let messages = || line.iter().filter_map(|saying| message_of[saying.phrase]);
        for pair in messages().flat_map(|one| messages().map(move |other| (one, other))) {
            *meetings.entry(pair).or_default() += 1;
        }
    }
    meetings
}

/// In a batch, a prompt that ends its line shows only by coming once for each thing that is read.
fn keeps_pace_with_input(phrase: &Phrase, book: &Book) -> bool {
    let keeps_pace = |size: &dyn Fn(&[Vec<String>]) -> usize| {
        let runs = book.runs.iter().enumerate();
        let leads: BTreeSet<_> = runs
            .map(|(index, run)| size(&run.input) as isize - phrase.tally.in_run(index) as isize)
            .collect();
        leads.len() == 1
    };
    OutputRule::BatchPrompt.when(phrase.tally.runs() == book.runs.len())
        && (keeps_pace(&<[_]>::len) || keeps_pace(&|input| input.iter().map(Vec::len).sum()))
}
