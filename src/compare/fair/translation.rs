//! Which of the reference's messages each of a student's phrases stands for, in all cases alike.
//!
//! A phrase means the message that is due at the moments when it is printed. Words settle what they
//! can; where they cannot tell a result from its alternatives, the teacher is asked.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::lexicon;
use super::meaning::{Gist, Interpretation};
use super::outcomes::{MOST_MESSAGES_READ, Outcomes};
use super::phrases::{Phrase, Phrases};
use super::redundancy::Redundancy;
use super::values::Alignment;
use crate::compare::difference::{Consequence, cite};
use crate::findings::{Answers, OutputRule, Question};

/// Only this many unknown phrases, the commonest, are tried for a lacking message.
const MOST_TRIED: usize = 40;

/// What one of the student's phrases means.
pub struct PhraseSense {
    pub gist: Gist,
    pub reading: Interpretation,
    /// The messages that it stands for. Several only where one refusal serves for all.
    pub messages: Vec<usize>,
    /// What becomes of the cases that rest on it, unless it is sure.
    pub doubt: Option<Consequence>,
    /// It is a prompt, a label or constant, so it is never one message too many.
    pub is_loose: bool,
    /// It is in the student's own words, and no mere prompt, so it could stand for any message.
    pub is_free: bool,
}

/// How often something is printed at each step of each run.
type Moments = BTreeMap<(usize, usize), usize>;

/// How well a phrase's printings make up for a lacking message.
#[derive(Clone, Copy, Default)]
struct PhraseFit {
    overlap: usize,
    /// Printings of the phrase where the message is not lacking.
    excess: usize,
    /// Places where the message is lacking and the phrase is too.
    shortfall: usize,
    /// Printings where the reference refuses nothing.
    outside_refusals: usize,
}

/// The student's phrases, while their senses are found.
struct Translator<'a> {
    outcomes: &'a Outcomes<'a>,
    phrases: &'a Phrases<'a>,
    answers: &'a Answers,
    /// For each run, whether the student's steps answer to the reference's.
    in_step: Vec<bool>,
    redundancy: Redundancy,
}

/// One sense for each of the student's phrases, and the messages that this program can do without.
pub fn translate(
    alignment: &Alignment,
    outcomes: &Outcomes,
    phrases: &Phrases,
    answers: &Answers,
) -> (Vec<PhraseSense>, Redundancy) {
    let is_last =
        |&(run, step): &(usize, usize)| step == 0 || step + 1 == alignment.student.runs[run].steps;
    let answers_last = phrases
        .all
        .iter()
        .all(|it| it.is_prompt || it.moments.keys().all(is_last));
    let mut translator = Translator {
        outcomes,
        phrases,
        answers,
        in_step: Vec::from_iter(
            (0..phrases.runs.len()).map(|run| alignment.is_in_step(run) && !answers_last),
        ),
        redundancy: Redundancy::default(),
    };
    let theirs = outcomes.phrases.all.iter().map(|phrase| &phrase.words);
    let mut verbatim = HashMap::new();
    for (words, &message) in theirs.zip(&outcomes.message_of) {
        let known: &mut Option<usize> = verbatim.entry(words).or_default();
        *known = known.or(message);
    }
    let by_words = |(index, phrase): (usize, &Phrase)| {
        let is_read = index < 5 * MOST_MESSAGES_READ;
        translator.by_words(phrase, verbatim.get(&phrase.words).copied(), is_read)
    };
    let mut senses: Vec<_> = phrases.all.iter().enumerate().map(by_words).collect();
    translator.doubt_foreign_words(&mut senses);
    translator.by_answers(&mut senses);
    let spoken = BTreeSet::from_iter(senses.iter().flat_map(|it| &it.messages).copied());
    translator.redundancy = Redundancy::of(alignment, outcomes, phrases, &spoken);
    let mut refused = BTreeSet::new();
    for _ in 0..2 * MOST_TRIED {
        let Some((phrase, message, fit)) = translator.best_fit(&senses, &refused) else {
            break;
        };
        if !translator.adopt(&mut senses, phrase, message, fit) {
            refused.insert((phrase, message));
        }
    }
    (senses, translator.redundancy)
}

impl Translator<'_> {
    fn by_words(
        &self,
        phrase: &Phrase,
        verbatim: Option<Option<usize>>,
        is_read: bool,
    ) -> PhraseSense {
        let runs = self.phrases.runs.len();
        let meanings = &self.outcomes.meanings;
        let gist = if is_read {
            meanings.gist_of(&phrase.words)
        } else {
            Gist::default()
        };
        let is_constant = runs > 1 && phrase.is_constant(runs);
        let is_scenery = OutputRule::Scenery.when(phrase.is_prompt && phrase.tally.runs() == runs);
        let reading = match verbatim {
            Some(Some(message)) if !is_scenery => Interpretation::Is(message),
            None if !is_scenery => meanings.read(&gist),
            _ => Interpretation::Unknown,
        };
        let may_stand_for = |message: usize| {
            let wanted = &self.outcomes.messages[message];
            if verbatim.is_some() {
                return true;
            }
            let theirs = self.outcomes.phrase(message);
            let is_never_due = || {
                let due = self.moments(theirs);
                self.moments(phrase).keys().all(|it| !due.contains_key(it))
            };
            let names_its_result =
                gist.has_everyday_result() && meanings.gists[message].has_everyday_result();
            let is_an_addition = self.outcomes.companions(message).next().is_some()
                && meanings.gists[message] != gist;
            let is_scrap = (is_an_addition || !meanings.has_all_own_words(&gist, message))
                && !names_its_result;
            let lacks_value = theirs.labels_a_result && !phrase.is_label;
            let is_enough = !OutputRule::ConstantPhrase.when(is_constant)
                || wanted.is_constant
                || (!phrase.is_label && meanings.gists[message] == gist);
            is_enough
                && !OutputRule::AgainstTheRuns.when((is_scrap || lacks_value) && is_never_due())
        };
        PhraseSense {
            messages: match reading {
                Interpretation::Is(message) if may_stand_for(message) => vec![message],
                _ => Vec::new(),
            },
            reading,
            doubt: None,
            is_loose: phrase.is_prompt || (verbatim.is_none() && (is_constant || phrase.is_label)),
            is_free: verbatim.is_none() && !is_scenery && is_read,
            gist,
        }
    }

    /// In a language whose denials are unknown, one more word may be a "not". So only its moments
    /// can say what such a phrase means.
    fn doubt_foreign_words(&self, senses: &mut [PhraseSense]) {
        let theirs = BTreeSet::from_iter(self.outcomes.phrases.all.iter().flat_map(|it| &it.words));
        let all = self.phrases.all.iter().flat_map(|it| &it.words);
        if theirs
            .iter()
            .copied()
            .chain(all)
            .any(|word| lexicon::is_known(&word.to_lowercase()))
        {
            return;
        }
        let is_read = |at: &usize| senses[*at].is_free && !senses[*at].messages.is_empty();
        let read = Vec::from_iter((0..senses.len()).filter(is_read).take(MOST_TRIED));
        for &at in &read {
            let is_in_all = |word| {
                read.len() > 1
                    && read
                        .iter()
                        .all(|&other| self.phrases.all[other].words.contains(word))
            };
            let is_foreign = |word| {
                !is_in_all(word)
                    && !theirs
                        .iter()
                        .any(|it| *it == word || lexicon::is_misspelling(it, word))
            };
            if OutputRule::ForeignWord.when(self.phrases.all[at].words.iter().any(is_foreign)) {
                (senses[at].reading, senses[at].messages) = (Interpretation::Unknown, Vec::new());
            }
        }
    }

    fn question(&self, sense: &PhraseSense, phrase: usize, message: usize) -> Question {
        let own = cite(self.phrases.all[phrase].example);
        let theirs = cite(self.outcomes.phrase(message).example);
        let wanted = &self.outcomes.meanings.gists[message];
        let subject = format!("{}\n{}", sense.gist.key(), wanted.key());
        let text = format!("Does {own} mean {theirs}?");
        Question::new(OutputRule::Meaning, &subject, text).of_a_kind(format!("{own} for {theirs}"))
    }

    fn by_answers(&self, senses: &mut [PhraseSense]) {
        if self.answers.is_empty() {
            return;
        }
        for (phrase, sense) in senses.iter_mut().enumerate().filter(|it| it.1.is_free) {
            let is_confirmed = |&message: &usize| {
                self.answers.get(&self.question(sense, phrase, message).id) == Some(&true)
            };
            let confirmed: Vec<_> = (0..self.outcomes.meanings.gists.len())
                .filter(is_confirmed)
                .collect();
            if let Some(&first) = confirmed.first() {
                (sense.reading, sense.messages) = (Interpretation::Is(first), confirmed);
            }
        }
    }

    /// A run whose steps do not answer to each other is one moment.
    fn moments(&self, phrase: &Phrase) -> Moments {
        let mut moments = Moments::new();
        for (&(run, step), times) in phrase.moments.range(..(self.in_step.len(), 0)) {
            let step = if OutputRule::Moment.when(self.in_step[run]) {
                step
            } else {
                0
            };
            *moments.entry((run, step)).or_default() += times;
        }
        moments
    }

    fn results(&self) -> impl Iterator<Item = usize> {
        let all = 0..self.outcomes.meanings.gists.len();
        all.filter(|it| self.outcomes.is_needed(*it) && !self.redundancy.courtesies.contains(it))
    }

    /// Where each message is due, and no phrase gives it.
    fn lacking(&self, senses: &[PhraseSense]) -> BTreeMap<usize, Moments> {
        let due = |message| (message, self.moments(self.outcomes.phrase(message)));
        let mut lacking = BTreeMap::from_iter(self.results().map(due));
        for (sense, phrase) in senses.iter().zip(&self.phrases.all) {
            for message in &sense.messages {
                let Some(due) = lacking.get_mut(message) else {
                    continue;
                };
                for (moment, printed) in self.moments(phrase) {
                    due.entry(moment)
                        .and_modify(|times| *times = times.saturating_sub(printed));
                }
            }
        }
        // One sentence of refusal does for all that are due with it.
        let refusing = senses
            .iter()
            .zip(&self.phrases.all)
            .filter(|it| it.0.messages.iter().any(|&it| self.outcomes.is_refusal(it)));
        let refusing =
            refusing.filter(|(_, phrase)| phrase.moments.keys().all(|(_, step)| *step > 0));
        let refused =
            BTreeSet::from_iter(refusing.flat_map(|(_, phrase)| self.moments(phrase).into_keys()));
        for (_, due) in lacking
            .iter_mut()
            .filter(|it| self.outcomes.is_refusal(*it.0))
        {
            due.retain(|moment, _| !OutputRule::WholeRefusal.when(refused.contains(moment)));
        }
        lacking.retain(|_, due| due.values().any(|&times| times > 0));
        lacking
    }

    fn best_fit(
        &self,
        senses: &[PhraseSense],
        refused: &BTreeSet<(usize, usize)>,
    ) -> Option<(usize, usize, PhraseFit)> {
        let lacking = self.lacking(senses);
        let is_open = |sense: &PhraseSense| {
            (sense.is_free || !sense.messages.is_empty())
                && sense.doubt.is_none()
                && sense
                    .messages
                    .iter()
                    .all(|&it| self.outcomes.is_refusal(it))
        };
        let refusals =
            (0..self.outcomes.meanings.gists.len()).filter(|&it| self.outcomes.is_refusal(it));
        let refusals =
            Moments::from_iter(refusals.flat_map(|it| self.moments(self.outcomes.phrase(it))));
        let open = senses.iter().enumerate().filter(|it| is_open(it.1));
        let mut best = None;
        for (index, sense) in open.take(MOST_TRIED) {
            let phrase = &self.phrases.all[index];
            let printed = self.moments(phrase);
            let is_constant =
                self.phrases.runs.len() > 1 && phrase.is_constant(self.phrases.runs.len());
            for (&message, times) in lacking.iter().take(MOST_TRIED) {
                let is_possible = !refused.contains(&(index, message))
                    && !sense.messages.contains(&message)
                    && (!OutputRule::ConstantPhrase.when(is_constant)
                        || self.outcomes.messages[message].is_constant)
                    && !matches!(sense.reading, Interpretation::Denies(denied) if denied == message);
                let fit = PhraseFit::of(&printed, times, &refusals);
                let rank = (
                    !sense.is_loose,
                    sense.messages.is_empty(),
                    std::cmp::Reverse(fit.excess + fit.shortfall),
                    self.is_supported(sense, message),
                    fit.overlap,
                );
                if is_possible
                    && fit.overlap > 0
                    && best.as_ref().is_none_or(|(known, _)| rank > *known)
                {
                    best = Some((rank, (index, message, fit)));
                }
            }
        }
        best.map(|(_, found)| found)
    }

    /// Whether it is a choice between yes and no, so that a "not" alone tells which.
    fn is_decided_by_sign(&self, sense: &PhraseSense, message: usize) -> bool {
        let meanings = &self.outcomes.meanings;
        let wanted = &meanings.gists[message];
        let has_twin = || meanings.twin_of(message).is_some();
        OutputRule::YesOrNo.when(wanted.is_yes_or_no() || (sense.gist.is_yes_or_no() && has_twin()))
    }

    fn is_supported(&self, sense: &PhraseSense, message: usize) -> bool {
        let wanted = &self.outcomes.meanings.gists[message];
        let are_refusals = (wanted.is_refusal && sense.gist.is_negative())
            || (sense.gist.is_refusal && wanted.is_negative());
        let has_same_sign =
            self.is_decided_by_sign(sense, message) && sense.gist.is_denial == wanted.is_denial;
        let gists = self.outcomes.meanings.gists.iter();
        let negatives = gists.filter(|gist| gist.is_negative());
        let is_the_only_denial = sense.gist.is_denial && wanted.is_denial && negatives.count() == 1;
        OutputRule::Leaning.when(sense.reading == Interpretation::Leans(message))
            || OutputRule::OnlyDenial.when(is_the_only_denial)
            || OutputRule::Refusals
                .when(are_refusals && self.outcomes.meanings.twin_of(message).is_none())
            || has_same_sign
    }

    /// It only shares a line with a message that has its phrase, so nothing need stand for it.
    fn is_detail(&self, senses: &[PhraseSense], message: usize) -> bool {
        let is_spoken = |other| senses.iter().any(|it| it.messages.contains(&other));
        self.outcomes.is_detail(message, is_spoken)
    }

    /// Takes a phrase for a message, unless the evidence is against it.
    fn adopt(
        &self,
        senses: &mut [PhraseSense],
        phrase: usize,
        message: usize,
        fit: PhraseFit,
    ) -> bool {
        let sense = &senses[phrase];
        let wanted = &self.outcomes.meanings.gists[message];
        let is_opposed = sense.gist.has_rival_of(wanted)
            || (self.is_decided_by_sign(sense, message) && !self.is_supported(sense, message));
        let is_refusal = self.outcomes.is_refusal(message);
        // With no alternative that it could be mistaken for, the moment alone says what a phrase means.
        let is_rival = |other| {
            other != message
                && !self.outcomes.phrase(other).is_label
                && self.outcomes.are_alternatives(message, other)
        };
        let is_the_only_one = fit.shortfall == 0
            && !self.outcomes.phrase(message).is_label
            && !self.results().any(is_rival)
            && self.outcomes.has_other_results;
        let has_no_alternative = (self.redundancy.implied.contains(&message) || is_the_only_one)
            && fit.excess == 0
            && (wanted.is_negative() || !sense.gist.is_refusal);
        let is_placed = OutputRule::RefusalInPlace
            .when(is_refusal && fit.outside_refusals == 0 && !sense.is_loose)
            || OutputRule::NoAlternative.when(has_no_alternative);
        let is_inconsistent = fit.excess > 0 && fit.excess + fit.shortfall >= fit.overlap;
        let is_supported = self.is_supported(sense, message) || (is_placed && !is_opposed);
        let has_own_phrase = senses
            .iter()
            .any(|other| other.messages.contains(&message) && !other.is_loose);
        let fails = OutputRule::Inconsistent.when(is_inconsistent)
            || OutputRule::Opposed.when(is_opposed)
            || has_own_phrase;
        let question = self.question(sense, phrase, message);
        let leans_elsewhere = matches!(sense.reading, Interpretation::Leans(other) if other != message)
            && fit.excess > 0
            && !is_placed;
        let is_second_sense = !(sense.messages.is_empty() || is_supported && is_refusal);
        if self.answers.get(&question.id) == Some(&false)
            || OutputRule::LeansElsewhere.when(leans_elsewhere)
            || is_second_sense
            || OutputRule::Detail.when(
                fit.excess > 0
                    && !sense.gist.has_everyday_result()
                    && self.is_detail(senses, message),
            )
            || OutputRule::OnlyALabel.when(sense.is_loose && fit.excess > 0)
            || OutputRule::SecondPhrase.when(has_own_phrase && !is_supported)
        {
            return false;
        }

        // A label's value has been checked, and a plain "yes" could be anything without its "no".
        let is_label = self.outcomes.phrase(message).labels_a_result
            && fit.excess + fit.shortfall == 0
            && !is_opposed;
        let is_bare_claim = wanted.is_yes_or_no()
            && !wanted.is_denial
            && !senses.iter().any(|it| it.gist.is_denial && it.is_free);
        let is_sure = OutputRule::LabelInPlace.when(is_label)
            || (is_supported && sense.is_free && !OutputRule::BareClaim.when(is_bare_claim));
        let question = match fit.excess {
            0 => question,
            _ => question.among(OutputRule::Doubtful),
        };
        let sense = &mut senses[phrase];
        sense.messages.push(message);
        sense.doubt = (!is_sure).then(|| Consequence::until(question, !fails));
        true
    }
}

impl PhraseFit {
    fn of(printed: &Moments, lacking: &Moments, refusals: &Moments) -> Self {
        let shared = |(moment, times): (_, &usize)| *times.min(lacking.get(moment).unwrap_or(&0));
        let overlap = printed.iter().map(shared).sum();
        Self {
            overlap,
            excess: printed.values().sum::<usize>() - overlap,
            shortfall: lacking.values().sum::<usize>() - overlap,
            outside_refusals: printed
                .keys()
                .filter(|it| !refusals.contains_key(it))
                .count(),
        }
    }
}
