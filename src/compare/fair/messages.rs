//! Comparing the messages of one case.

use std::collections::{BTreeMap, BTreeSet};

use super::meaning::Reading;
use super::objection::{Objection, cite};
use super::outcomes::{Need, Outcomes};
use super::pairing::Side;
use super::phrases::{Phrases, Saying};
use super::translation::{Sense, Translator};
use super::values::Evidence;
use crate::judgement::{Answers, Question};

/// A message may stand this many values away from its place.
const FARTHEST_FROM_ITS_VALUES: usize = 3;

/// The reference's messages, and what the student's phrases were found to mean.
pub struct Messages<'a> {
    evidence: &'a Evidence<'a>,
    outcomes: &'a Outcomes<'a>,
    phrases: Phrases<'a>,
    senses: Vec<Sense>,
    /// The messages that the student's program has a phrase for.
    spoken: BTreeSet<usize>,
    companions: Vec<BTreeMap<usize, bool>>,
}

/// One printing of a message by the reference.
#[derive(Clone, Copy)]
struct Wanted<'a> {
    message: usize,
    saying: &'a Saying<'a>,
}

impl<'a> Messages<'a> {
    pub fn of(evidence: &'a Evidence<'a>, outcomes: &'a Outcomes<'a>, answers: &Answers) -> Self {
        let phrases = Phrases::of(evidence, Side::Student);
        let senses = Translator {
            outcomes,
            phrases: &phrases,
            answers,
        }
        .translate();
        let spoken = senses
            .iter()
            .flat_map(|sense| &sense.messages)
            .copied()
            .collect();
        Self {
            evidence,
            outcomes,
            phrases,
            senses,
            spoken,
            companions: outcomes.companions(),
        }
    }

    pub fn check(&self, run: usize) -> Vec<Objection> {
        let sayings = self.outcomes.phrases.runs[run].iter();
        let all: Vec<_> = sayings
            .filter_map(|saying| {
                Some(Wanted {
                    message: self.outcomes.message_of[saying.phrase]?,
                    saying,
                })
            })
            .collect();
        let mut objections = Vec::from_iter(self.contradiction(run, &all));
        let mut wanted = Vec::new();
        for (at, &one) in all.iter().enumerate() {
            if self.outcomes.messages[one.message].need == Need::Nothing {
                continue;
            }
            match self.excuse(&all, at) {
                None => wanted.push(one),
                Some(doubt) if objections.len() < 5 => objections.extend(doubt),
                Some(_) => {}
            }
        }
        objections.extend(self.follow(run, &wanted));
        objections.extend(self.needless_refusal(run, &all));
        objections
    }

    /// Whether a message that the program never has may be done without, and on what condition.
    fn excuse(&self, all: &[Wanted], at: usize) -> Option<Option<Objection>> {
        let Wanted { message, .. } = all[at];
        if self.spoken.contains(&message) {
            return None;
        }
        let neighbours = [at.wrapping_sub(1), at + 1]
            .into_iter()
            .filter_map(|next| all.get(next));
        let implied = neighbours
            .filter(|next| {
                self.spoken.contains(&next.message)
                    && self.outcomes.messages[next.message].need != Need::Nothing
            })
            .find_map(|next| self.companions[message].get(&next.message));
        let is_perhaps = self.outcomes.messages[message].need == Need::Perhaps
            && !self.spoken.iter().any(|&other| {
                self.outcomes.phrase(other).is_label
                    && self.outcomes.are_alternatives(message, other)
            });
        if implied == Some(&true) {
            return Some(None);
        }
        let phrase = self.outcomes.phrase(message);
        let question = if phrase.labels_a_result {
            Question::new(
                "unlabelled",
                "",
                format!(
                    "May a right value go without the label that says which result it is, as in {}?",
                    cite(phrase.example)
                ),
            )
        } else {
            Question::new(
                "omission",
                &phrase.words.join(" "),
                format!("May {} be left out?", cite(phrase.example)),
            )
        };
        (implied.is_some() || is_perhaps)
            .then(|| Some(self.missing(all[at], None).asking(question, is_perhaps)))
    }

    /// Walks through the student's phrases, which must give the wanted messages in order and no others.
    fn follow(&self, run: usize, wanted: &[Wanted]) -> Vec<Objection> {
        let mut objections: Vec<Objection> = Vec::new();
        let mut next = 0;
        let mut last: Option<&Saying> = None;
        for saying in &self.phrases.runs[run] {
            let sense = &self.senses[saying.phrase];
            let is_needed =
                |message: &usize| self.outcomes.messages[*message].need != Need::Nothing;
            if !sense.messages.iter().any(is_needed) {
                continue;
            }
            if let Some(&one) = wanted.get(next)
                && sense.messages.contains(&one.message)
                && self.is_in_place(run, one.saying, saying)
            {
                if let Some((question, passes)) = &sense.doubt
                    && objections.len() < 5
                {
                    objections.push(
                        self.wrong(Some(one), saying)
                            .asking(question.clone(), *passes),
                    );
                }
                (next, last) = (next + 1, Some(saying));
                continue;
            }
            let restates = last.is_some_and(|last| {
                last.phrase != saying.phrase && self.senses[last.phrase].messages == sense.messages
            });
            if !sense.is_loose && !restates {
                let objection = self.wrong(wanted.get(next).copied(), saying);
                objections.push(match (&sense.doubt, self.reordering(run, wanted)) {
                    (_, Some(question)) => objection.asking(question, true),
                    (Some((question, _)), _) => objection.asking(question.clone(), false),
                    _ => objection,
                });
                return objections;
            }
        }
        if let Some(&one) = wanted.get(next) {
            let is_stray = |saying: &&Saying| {
                let sense = &self.senses[saying.phrase];
                !sense.is_loose
                    && sense.messages.is_empty()
                    && saying.line.step == one.saying.line.step
                    && sense.is_free
            };
            objections
                .push(self.missing(one, self.phrases.runs[run].iter().take(50).find(is_stray)));
        }
        objections
    }

    fn is_in_place(&self, run: usize, wanted: &Saying, given: &Saying) -> bool {
        let [steps, own_steps] =
            [Side::Reference, Side::Student].map(|side| self.evidence.book(side).runs[run].steps);
        // A program may read everything first and answer afterwards.
        let is_in_step = steps != own_steps
            || wanted.line.step == given.line.step
            || given.line.step + 1 == own_steps;
        let (a, b) = (&wanted.values, &given.values);
        let is_by_its_values = if wanted.is_list_item && b.is_empty() {
            a.start == b.start
        } else if a.is_empty() || b.is_empty() {
            a.start.abs_diff(b.start) <= FARTHEST_FROM_ITS_VALUES + a.len() + b.len()
                || self.phrases.all[given.phrase].tally.in_run(run) == 1
        } else {
            a.start < b.end && b.start < a.end
        };
        is_in_step && is_by_its_values
    }

    /// The question, if a run has the right messages in another order and none is an alternative to another.
    fn reordering(&self, run: usize, wanted: &[Wanted]) -> Option<Question> {
        let senses = self.phrases.runs[run]
            .iter()
            .map(|saying| &self.senses[saying.phrase]);
        let mut given: Vec<_> = senses
            .filter(|sense| sense.doubt.is_none())
            .filter_map(|sense| sense.messages.first().copied())
            .collect();
        given.retain(|&message| self.outcomes.messages[message].need != Need::Nothing);
        let mut needed: Vec<_> = wanted.iter().map(|one| one.message).collect();
        let was_in_order = given == needed;
        given.sort_unstable();
        needed.sort_unstable();
        let are_independent = || {
            needed.iter().enumerate().all(|(at, &one)| {
                needed[..at]
                    .iter()
                    .all(|&other| !self.outcomes.are_alternatives(one, other))
            })
        };
        let is_in_a_list = wanted.iter().any(|one| one.saying.is_list_item);
        (!was_in_order
            && !is_in_a_list
            && given == needed
            && needed.len() <= 8
            && are_independent())
        .then(|| {
            Question::new(
                "order",
                "",
                "May the right messages come in another order?".into(),
            )
        })
    }

    fn contradiction(&self, run: usize, all: &[Wanted]) -> Option<Objection> {
        let expected: BTreeMap<_, _> = all.iter().map(|&one| (one.message, one)).collect();
        self.phrases.runs[run].iter().find_map(|saying| {
            let (sense, phrase) = (
                &self.senses[saying.phrase],
                &self.phrases.all[saying.phrase],
            );
            if !sense.messages.is_empty()
                || phrase.is_prompt
                || sense.reading == Reading::Unknown && !sense.gist.has_everyday_result()
            {
                return None;
            }
            let is_denied = |&(&message, _): &(&usize, &Wanted)| {
                let is_constant = self.outcomes.messages[message].is_constant;
                let has_rival = || {
                    self.outcomes
                        .meanings
                        .gists
                        .get(message)
                        .is_some_and(|gist| {
                            gist.concepts.len() == 1
                                && sense.gist.concepts.len() == 1
                                && sense.gist.has_rival_of(gist)
                        })
                };
                // What is printed whatever the input contradicts only what is expected whatever the input.
                let counts = !sense.is_loose || (is_constant && !self.spoken.contains(&message));
                counts && (sense.reading == Reading::Denies(message) || has_rival())
            };
            expected
                .iter()
                .find(is_denied)
                .map(|(_, &one)| self.wrong(Some(one), saying))
        })
    }

    /// An error message where the reference has none.
    fn needless_refusal(&self, run: usize, all: &[Wanted]) -> Option<Objection> {
        let gists = &self.outcomes.meanings.gists;
        if all
            .iter()
            .any(|one| gists.get(one.message).is_none_or(|gist| gist.is_negative()))
        {
            return None;
        }
        let is_refusal = |saying: &&Saying| {
            let sense = &self.senses[saying.phrase];
            sense.gist.is_refusal
                && !sense.is_loose
                && sense.messages.is_empty()
                && sense.reading == Reading::Unknown
                && sense.is_free
        };
        let saying = self.phrases.runs[run].iter().take(1000).find(is_refusal)?;
        let text = format!(
            "May a program complain of input that it handles rightly, as with {}?",
            cite(saying.line.text)
        );
        Some(
            self.wrong(None, saying)
                .asking(Question::new("complaint", "", text), false),
        )
    }

    fn wrong(&self, wanted: Option<Wanted>, given: &Saying) -> Objection {
        let own = &self.phrases.all[given.phrase];
        let theirs = wanted.map(|one| self.outcomes.phrase(one.message));
        let is_new = |word: &&String| theirs.is_none_or(|theirs| !theirs.words.contains(word));
        let essence = own
            .words
            .iter()
            .find(is_new)
            .map_or(String::new(), |word| word.to_lowercase());
        let objection = Objection::new(
            wanted.map(|one| one.saying.line),
            Some(given.line),
            &essence,
        );
        match theirs {
            Some(theirs) if theirs.words == own.words => objection.saying(
                format!("{} comes at the wrong point", name(theirs.words.as_slice())),
                None,
            ),
            Some(theirs) => objection.saying(
                format!("another message stands for {}", name(&theirs.words)),
                None,
            ),
            None => objection.saying(
                "a message is printed where it does not belong".into(),
                Some(format!("{} does not belong here", cite(given.line.text))),
            ),
        }
    }

    fn missing(&self, wanted: Wanted, in_its_place: Option<&Saying>) -> Objection {
        if let Some(saying) = in_its_place {
            return self.wrong(Some(wanted), saying);
        }
        let message = format!("{} is missing", cite(wanted.saying.line.text));
        let summary = format!(
            "{} is missing",
            name(&self.outcomes.phrase(wanted.message).words)
        );
        Objection::new(Some(wanted.saying.line), None, "no message").saying(summary, Some(message))
    }
}

/// A message without its values, which differ from student to student.
fn name(words: &[String]) -> String {
    cite(&words.join(" "))
}
