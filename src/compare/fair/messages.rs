//! Comparing the messages of one case.

use std::collections::{BTreeMap, BTreeSet};

use super::meaning::{Gist, Interpretation};
use super::menus::repeats_the_choice;
use super::outcomes::{Need, Outcomes};
use super::pairing::Side;
use super::phrases::{Phrases, Saying};
use super::redundancy::Redundancy;
use super::translation::{PhraseSense, translate};
use super::values::Alignment;
use crate::compare::difference::{Consequence, Difference, cite};
use crate::findings::{Answers, OutputRule, Question};

/// A message may stand this many values away from its place.
const FARTHEST_FROM_ITS_VALUES: usize = 3;

/// In words that tell something. A longer sentence has an "unable" by chance.
const LONGEST_COMPLAINT: usize = 8;

/// The reference's messages, and what the student's phrases were found to mean.
pub struct Messages<'a> {
    alignment: &'a Alignment<'a>,
    outcomes: &'a Outcomes<'a>,
    phrases: Phrases<'a>,
    senses: Vec<PhraseSense>,
    /// The messages that the student's program has a phrase for.
    spoken: BTreeSet<usize>,
    redundancy: Redundancy,
    /// The student's values are not in the reference's order, so they place no message.
    is_rearranged: bool,
}

/// One printing of a message by the reference.
#[derive(Clone, Copy)]
struct DueMessage<'a> {
    message: usize,
    saying: &'a Saying<'a>,
}

impl<'a> Messages<'a> {
    pub fn of(
        alignment: &'a Alignment<'a>,
        outcomes: &'a Outcomes<'a>,
        answers: &Answers,
        is_rearranged: bool,
    ) -> Self {
        let phrases = Phrases::of(alignment, Some(&outcomes.phrases));
        let (senses, redundancy) = translate(alignment, outcomes, &phrases, answers);
        let spoken = BTreeSet::from_iter(senses.iter().flat_map(|it| &it.messages).copied());
        Self {
            alignment,
            outcomes,
            phrases,
            senses,
            spoken,
            redundancy,
            is_rearranged,
        }
    }

    pub fn check(&self, run: usize) -> Vec<Difference> {
        let wanted_of = |saying: &'a Saying| {
            let message = self.outcomes.message_of[saying.phrase]?;
            Some(DueMessage { message, saying })
        };
        let all = Vec::from_iter(self.outcomes.phrases.runs[run].iter().filter_map(wanted_of));
        let mut found = Vec::from_iter(self.contradiction(run, &all));
        let mut wanted = Vec::new();
        let noughts = self.alignment.noughts_left_out(run);
        let is_due = |one: &&DueMessage| {
            self.is_result(one.message)
                && noughts
                    .iter()
                    .all(|it| !std::ptr::eq(it.line, one.saying.line))
        };
        let said = self.said_in(run);
        let refused = self.refused_in(run, &all, &said);
        for line in all.chunk_by(|a, b| std::ptr::eq(a.saying.line, b.saying.line)) {
            let moment = self.moment(run, line[0].saying);
            let said = said.get(&moment);
            let refuses = line.iter().any(|one| self.outcomes.is_refusal(one.message));
            for &one in line.iter().filter(is_due) {
                let is_left_out = said.is_some_and(|said| !said.contains(&one.message));
                let is_refusal = self.outcomes.is_refusal(one.message);
                let phrase = self.outcomes.phrase(one.message);
                if (is_refusal && refused.contains(&moment))
                    || OutputRule::BesideRefusal.when(refuses && is_left_out && !is_refusal)
                    || (phrase.labels_a_result
                        && !self.spoken.contains(&one.message)
                        && repeats_the_choice(self.alignment, phrase))
                {
                    continue;
                }
                let is_excusable = (is_left_out && self.is_too_late(one, &all))
                    || (is_refusal && self.has_sign_for(run, one));
                match self.omission(run, one, is_left_out && line.len() > 1, is_excusable) {
                    None => wanted.push(one),
                    Some(doubt) if found.len() < 5 => found.push(doubt),
                    Some(_) => {}
                }
            }
        }
        found.extend(self.follow(run, &wanted, &refused));
        found.extend(self.misplaced_courtesy(run, &all));
        found.extend(self.needless_refusal(run, &all));
        found
    }

    fn is_result(&self, message: usize) -> bool {
        let is_mere_label = self.is_rearranged
            && self.outcomes.phrase(message).labels_a_result
            && !self
                .outcomes
                .meanings
                .gists
                .get(message)
                .is_some_and(Gist::names_a_result);
        !is_mere_label
            && self.outcomes.is_needed(message)
            && !self.redundancy.courtesies.contains(&message)
    }

    /// It follows from the rest of the screen, and its words name no result.
    fn is_idle(&self, message: usize) -> bool {
        self.redundancy.implied.contains(&message)
            && !self.outcomes.meanings.gists[message].names_a_result()
    }

    fn misplaced(&self, saying: &Saying) -> Question {
        let example = cite(self.phrases.all[saying.phrase].example);
        let text = format!("May {example} also be printed where your solution does not print it?");
        Question::new(OutputRule::Misplaced, "", text)
            .of_a_kind(format!("{example} added"))
            .among(OutputRule::Omission)
    }

    /// A run whose steps do not answer to each other is one moment.
    fn moment(&self, run: usize, saying: &Saying) -> Option<usize> {
        self.alignment.is_in_step(run).then_some(saying.line.step)
    }

    /// The messages of each moment at which the student says more than a prompt.
    fn said_in(&self, run: usize) -> BTreeMap<Option<usize>, BTreeSet<usize>> {
        let mut said: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
        for saying in &self.phrases.runs[run] {
            let sense = &self.senses[saying.phrase];
            if !sense.is_loose || !sense.messages.is_empty() {
                said.entry(self.moment(run, saying))
                    .or_default()
                    .extend(&sense.messages);
            }
        }
        said
    }

    /// The moments at which both programs refuse. One with a sentence of its own for each refusal must not mix them up.
    fn refused_in(
        &self,
        run: usize,
        all: &[DueMessage],
        said: &BTreeMap<Option<usize>, BTreeSet<usize>>,
    ) -> BTreeSet<Option<usize>> {
        let is_named = |message: &usize| {
            self.senses
                .iter()
                .any(|it| it.reading == Interpretation::Is(*message))
        };
        let mut due: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
        for one in all
            .iter()
            .filter(|one| self.outcomes.is_refusal(one.message))
        {
            due.entry(self.moment(run, one.saying))
                .or_default()
                .insert(one.message);
        }
        due.retain(|moment, due| {
            let said = said.get(moment).into_iter().flatten().copied();
            let said = BTreeSet::from_iter(said.filter(|&it| self.outcomes.is_refusal(it)));
            let is_mixed_up =
                said.difference(due).any(is_named) && due.difference(&said).any(is_named);
            OutputRule::WholeRefusal
                .when(moment.is_some_and(|step| step > 0) && !said.is_empty() && !is_mixed_up)
        });
        due.into_keys().collect()
    }

    /// The student answers that line with symbols alone, such as `[]` or `???`, which are no ruler.
    fn has_sign_for(&self, run: usize, due: DueMessage) -> bool {
        let [own, theirs] = [self.alignment.student, self.alignment.reference];
        let is_new = |text: &str| {
            own.runs
                .iter()
                .any(|run| run.lines.iter().all(|it| it.text != text))
                && theirs.lines().all(|it| it.text != text)
        };
        let mut lines = own.runs[run]
            .lines
            .iter()
            .filter(|line| line.step == due.saying.line.step);
        OutputRule::SignOfRefusal.when(lines.any(|line| line.is_all_symbols() && is_new(line.text)))
    }

    /// It mostly guides the next line typed, as "Too high." does, and here another result ends the run.
    fn is_too_late(&self, due: DueMessage, all: &[DueMessage]) -> bool {
        let is_last =
            |run: usize, step: usize| step + 1 == self.alignment.reference.runs[run].steps;
        let moments = self.outcomes.phrase(due.message).moments.keys();
        let (last, earlier): (Vec<_>, Vec<&(_, _)>) = moments.partition(|it| is_last(it.0, it.1));
        let step = due.saying.line.step;
        let is_ending = |other: &DueMessage| {
            let mut moments = self.outcomes.phrase(other.message).moments.keys();
            other.saying.line.step == step
                && self.spoken.contains(&other.message)
                && moments.all(|it| is_last(it.0, it.1))
        };
        OutputRule::TooLate.when(earlier.len() > 2 * last.len() && all.iter().any(is_ending))
    }

    /// The question, if a message might be done without. One that the program has elsewhere must be
    /// `a_sentence_short` of a line that is otherwise answered, or be excusable here.
    fn omission(
        &self,
        run: usize,
        due: DueMessage,
        a_sentence_short: bool,
        is_excusable: bool,
    ) -> Option<Difference> {
        let message = due.message;
        let is_implied = self.redundancy.implied.contains(&message);
        let is_idle = self.is_idle(message);
        if self.spoken.contains(&message)
            && !is_excusable
            && !OutputRule::Detail.when(is_idle && a_sentence_short)
        {
            return None;
        }
        let is_perhaps = self.outcomes.messages[message].need == Need::Perhaps
            && !self.spoken.iter().any(|&other| {
                self.outcomes.phrase(other).is_label
                    && self.outcomes.are_alternatives(message, other)
            });
        let is_spoken = |other| self.spoken.contains(&other);
        let is_detail =
            is_excusable || OutputRule::Detail.when(self.outcomes.is_detail(message, is_spoken));
        let passes =
            is_perhaps || is_idle || is_detail || (is_implied && self.outcomes.is_refusal(message));
        let phrase = self.outcomes.phrase(message);
        let example = cite(phrase.example);
        let question = if phrase.labels_a_result {
            let text = format!(
                "May a right value go without the label that says which result it is, as in {example}?"
            );
            Question::new(OutputRule::Unlabelled, "", text)
        } else {
            let text = format!("May {example} be left out?");
            Question::new(OutputRule::Omission, &phrase.words.join(" "), text)
                .of_a_kind(format!("{example} left out"))
        };
        (is_implied || is_perhaps || is_detail).then(|| {
            self.missing(run, due)
                .so(Consequence::until(question, passes))
        })
    }

    /// A courtesy of the reference's where it has none. In the place of another, it may be a swapped result.
    fn misplaced_courtesy(&self, run: usize, all: &[DueMessage]) -> Option<Difference> {
        let given = &self.phrases.runs[run];
        let place = |saying: &Saying| self.moment(run, saying);
        let due = BTreeSet::from_iter(all.iter().map(|one| (place(one.saying), one.message)));
        let meant = |saying: &Saying| self.senses[saying.phrase].messages.first().copied();
        let is_misplaced = |saying: &&Saying| {
            let sense = &self.senses[saying.phrase];
            !sense.is_loose
                && !sense.is_free
                && meant(saying).is_some_and(|it| {
                    !self.outcomes.is_refusal(it)
                        && self.redundancy.courtesies.contains(&it)
                        && !due.contains(&(place(saying), it))
                })
        };
        let saying = given.iter().find(is_misplaced)?;
        let said_here = BTreeSet::from_iter(
            given
                .iter()
                .filter(|it| place(it) == place(saying))
                .filter_map(meant),
        );
        let replaced = all.iter().find(|one| {
            place(one.saying) == place(saying)
                && self.redundancy.courtesies.contains(&one.message)
                && !said_here.contains(&one.message)
        });
        let question = self.misplaced(saying);
        let is_swapped = replaced.is_some_and(|one| self.spoken.contains(&one.message));
        Some(
            self.wrong(replaced.copied(), saying)
                .so(Consequence::until(question, !is_swapped)),
        )
    }

    /// Walks through the student's phrases, which must give the wanted messages in order and no others.
    fn follow(
        &self,
        run: usize,
        wanted: &[DueMessage],
        refused: &BTreeSet<Option<usize>>,
    ) -> Vec<Difference> {
        let mut found: Vec<Difference> = Vec::new();
        let mut next = 0;
        let mut last: Option<&Saying> = None;
        for saying in &self.phrases.runs[run] {
            let sense = &self.senses[saying.phrase];
            if !sense.messages.iter().any(|&it| self.is_result(it)) {
                continue;
            }
            if refused.contains(&self.moment(run, saying))
                && sense
                    .messages
                    .iter()
                    .all(|&it| self.outcomes.is_refusal(it))
            {
                found.extend(
                    sense
                        .doubt
                        .clone()
                        .map(|doubt| self.wrong(None, saying).so(doubt)),
                );
                continue;
            }
            if let Some(&one) = wanted.get(next)
                && sense.messages.contains(&one.message)
                && self.is_in_place(run, one.saying, saying)
            {
                if let Some(doubt) = sense.doubt.as_ref().filter(|_| found.len() < 5) {
                    found.push(self.wrong(Some(one), saying).so(doubt.clone()));
                }
                (next, last) = (next + 1, Some(saying));
                continue;
            }
            let restates = last.is_some_and(|last| {
                last.phrase != saying.phrase && self.senses[last.phrase].messages == sense.messages
            });
            if !sense.is_loose && !OutputRule::Restating.when(restates) {
                let is_idle = sense.messages.iter().all(|&it| self.is_idle(it));
                if is_idle && found.len() < 5 {
                    found.push(
                        self.wrong(None, saying)
                            .so(Consequence::PassesUntil(self.misplaced(saying))),
                    );
                    continue;
                }
                let wrong = self.wrong(wanted.get(next).copied(), saying);
                let doubt = sense.doubt.as_ref().and_then(Consequence::question);
                found.push(wrong.so(match (doubt, self.reordering(run, wanted)) {
                    (_, Some(question)) => Consequence::PassesUntil(question),
                    (Some(question), _) => Consequence::until(question.clone(), false),
                    _ => Consequence::Fails,
                }));
                return found;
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
            let stray = self.phrases.runs[run].iter().take(50).find(is_stray);
            found
                .push(stray.map_or_else(|| self.missing(run, one), |it| self.wrong(Some(one), it)));
        }
        found
    }

    fn is_in_place(&self, run: usize, wanted: &Saying, given: &Saying) -> bool {
        let [steps, own_steps] =
            [Side::Reference, Side::Student].map(|side| self.alignment.book(side).runs[run].steps);

        let is_in_step = steps != own_steps
            || wanted.line.step == given.line.step
            || OutputRule::AnswersLast.when(given.line.step + 1 == own_steps);
        let (a, b) = (&wanted.values, &given.values);
        let is_by_its_values = if wanted.is_list_item && b.is_empty() {
            a.start == b.start
        } else if a.is_empty() || b.is_empty() {
            a.start.abs_diff(b.start) <= FARTHEST_FROM_ITS_VALUES + a.len() + b.len()
                || self.phrases.all[given.phrase].tally.in_run(run) == 1
        } else {
            a.start < b.end && b.start < a.end
        };
        !OutputRule::InStep.when(!is_in_step)
            && !OutputRule::ByItsValues.when(!is_by_its_values && !self.is_rearranged)
    }

    /// The question, if a run has the right messages in another order and none is an alternative to another.
    fn reordering(&self, run: usize, wanted: &[DueMessage]) -> Option<Question> {
        let senses = self.phrases.runs[run]
            .iter()
            .map(|saying| &self.senses[saying.phrase]);
        let mut given: Vec<_> = senses
            .filter(|sense| sense.doubt.is_none())
            .filter_map(|sense| sense.messages.first().copied())
            .collect();
        given.retain(|&message| self.is_result(message));
        let mut needed: Vec<_> = wanted.iter().map(|one| one.message).collect();
        let was_in_order = given == needed;
        given.sort_unstable();
        needed.sort_unstable();
        let is_independent = |at: usize| {
            let mut earlier = needed[..at].iter();
            !earlier.any(|&other| self.outcomes.are_alternatives(needed[at], other))
        };
        let is_in_a_list = wanted.iter().any(|one| one.saying.is_list_item);
        let is_reordered = !was_in_order && !is_in_a_list && given == needed && needed.len() <= 8;
        let text = "May the right messages come in another order?";
        (is_reordered && (0..needed.len()).all(is_independent))
            .then(|| Question::new(OutputRule::Order, "", text.into()))
    }

    fn contradiction(&self, run: usize, all: &[DueMessage]) -> Option<Difference> {
        let expected: BTreeMap<_, _> = all.iter().map(|&one| (one.message, one)).collect();
        self.phrases.runs[run].iter().find_map(|saying| {
            let sense = &self.senses[saying.phrase];
            if !sense.messages.is_empty()
                || !sense.is_free
                || self.phrases.all[saying.phrase].is_prompt
                || sense.reading == Interpretation::Unknown && !sense.gist.has_everyday_result()
            {
                return None;
            }
            let is_denied = |one: &&DueMessage| {
                let message = one.message;
                let is_constant = self.outcomes.messages[message].is_constant;
                let gist = self.outcomes.meanings.gists.get(message);
                let is_rival = |gist: &Gist| {
                    gist.concepts.len() == 1
                        && sense.gist.concepts.len() == 1
                        && sense.gist.has_rival_of(gist)
                };
                // What is printed whatever the input contradicts only what is expected whatever the input.
                let counts = !sense.is_loose || (is_constant && !self.spoken.contains(&message));
                let is_about_it = !self.outcomes.is_refusal(message)
                    || (sense.gist.has_everyday_result()
                        && self.moment(run, saying) == self.moment(run, one.saying));
                counts
                    && is_about_it
                    && (sense.reading == Interpretation::Denies(message)
                        || gist.is_some_and(is_rival))
            };
            let mut wrong = self.wrong(Some(*expected.values().find(is_denied)?), saying);
            wrong.rule = OutputRule::Contradiction;
            Some(wrong)
        })
    }

    /// An error message where the reference has none.
    fn needless_refusal(&self, run: usize, all: &[DueMessage]) -> Option<Difference> {
        let gists = &self.outcomes.meanings.gists;
        let is_negative = |one: &DueMessage| {
            self.outcomes.is_refusal(one.message)
                || gists.get(one.message).is_none_or(Gist::is_negative)
        };
        if all.iter().any(is_negative) {
            return None;
        }
        let unspoken = all.iter().filter(|one| {
            self.outcomes.is_needed(one.message) && !self.spoken.contains(&one.message)
        });
        let unspoken = BTreeSet::from_iter(unspoken.map(|one| self.moment(run, one.saying)));
        let shown = self
            .alignment
            .kept(Side::Reference, run)
            .into_iter()
            .map(|it| it.line);
        let shown = BTreeSet::from_iter(
            shown
                .chain(all.iter().map(|one| one.saying.line))
                .map(|line| line.step),
        );
        let is_refusal = |saying: &&Saying| {
            let sense = &self.senses[saying.phrase];
            let is_ignored = self
                .moment(run, saying)
                .is_some_and(|step| step > 0 && !shown.contains(&step));
            sense.gist.is_refusal
                && !OutputRule::SilentRefusal.when(is_ignored)
                && !OutputRule::Story.when(sense.gist.concepts.len() > LONGEST_COMPLAINT)
                && !unspoken.contains(&self.moment(run, saying))
                && !sense.is_loose
                && sense.messages.is_empty()
                && sense.reading == Interpretation::Unknown
                && sense.is_free
        };
        let saying = self.phrases.runs[run].iter().take(1000).find(is_refusal)?;
        let line = cite(saying.line.text);
        let text =
            format!("May a program complain of input that it handles rightly, as with {line}?");
        let question = Question::new(OutputRule::Complaint, "", text)
            .of_a_kind(format!("{line} beside a right answer"));
        Some(
            self.wrong(None, saying)
                .so(Consequence::until(question, false)),
        )
    }

    fn wrong(&self, wanted: Option<DueMessage>, given: &Saying) -> Difference {
        let own = &self.phrases.all[given.phrase];
        let theirs = wanted.map(|one| self.outcomes.phrase(one.message));
        let is_new = |word: &&String| theirs.is_none_or(|theirs| !theirs.words.contains(word));
        let new_word = own.words.iter().find(is_new);
        let essence = new_word.map_or(String::new(), |word| word.to_lowercase());
        let lines = [wanted.map(|one| one.saying.line), Some(given.line)];
        let wrong = Difference::of(OutputRule::WrongMessage, lines, &essence);
        match theirs.map(|theirs| (name(&theirs.words), theirs.words == own.words)) {
            Some((name, true)) => wrong.summed_up(format!("{name} comes at the wrong point")),
            Some((name, false)) => {
                wrong.summed_up(format!("a wrong message is printed in the place of {name}"))
            }
            None => wrong
                .summed_up("a message is printed where it does not belong")
                .saying(format!("{} does not belong here", cite(given.line.text))),
        }
    }

    fn missing(&self, run: usize, DueMessage { message, saying }: DueMessage) -> Difference {
        let name = name(&self.outcomes.phrase(message).words);
        Difference::of(
            OutputRule::MissingMessage,
            [
                Some(saying.line),
                self.alignment.in_place_of(run, saying.line),
            ],
            "no message",
        )
        .summed_up(format!("{name} is missing"))
        .saying(format!("{} is missing", cite(saying.line.text)))
    }
}

/// A message without its values, which differ from student to student.
fn name(words: &[String]) -> String {
    cite(&words.join(" "))
}
