//! What the words of a student's phrase say about which of the reference's messages it is.

use crate::findings::OutputRule;
use std::collections::{BTreeMap, BTreeSet};

use super::lexicon;

/// A phrase with more words of its own may share some with a message by chance.
const MOST_ADDED_WORDS: usize = 3;

/// A phrase without its fillers, synonyms and misspellings.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Gist {
    pub concepts: Vec<String>,
    pub is_denial: bool,
    /// It says that something is wrong or invalid.
    pub is_refusal: bool,
    /// It asks for something to be typed, as "Please enter a number" does.
    pub is_request: bool,
    is_regret: bool,
    /// It says what cannot or must be.
    is_rule: bool,
    /// It has a word such as "higher" or "smaller", or says where to go.
    is_comparative: bool,
}

/// What a phrase's words show. The index is a message's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpretation {
    Is(usize),
    Denies(usize),
    /// It has some of that message's own words, and none of another's.
    Leans(usize),
    Unknown,
}

/// The gists of the reference's messages.
pub struct Meanings {
    pub gists: Vec<Gist>,
    vocabulary: BTreeSet<String>,
    /// For each message, the concepts that no other has, apart from its own denial.
    own: Vec<BTreeSet<String>>,
}

impl Gist {
    /// A word that is near to one of `vocabulary` is taken for it.
    fn new(words: &[String], vocabulary: &BTreeSet<String>) -> Self {
        let mut gist = Self::default();
        let (mut has_not, mut is_flipped) = (false, false);
        for word in words {
            gist.is_refusal |= lexicon::is_refusal(word);
            // "Bad" alone is a grade.
            gist.is_regret |= lexicon::is_regret(word) && words != ["bad"];
            gist.is_rule |= lexicon::is_rule(word);
            gist.is_comparative |= ["go", "aim"].contains(&word.as_str())
                || word.ends_with("er")
                    && lexicon::sense(word).is_some_and(|sense| sense.row == "high");
            // "No solution" denies; a bare "no" is the opposite of "yes".
            if lexicon::is_denial(word) || (word == "no" && words.len() > 1) {
                has_not = true;
            } else if !lexicon::is_filler(word) {
                let (concept, is_opposite) = concept_of(word, vocabulary);
                is_flipped ^= is_opposite;
                gist.concepts.push(concept);
            }
        }
        let has = |any: &[&str]| words.iter().any(|word| any.contains(&word.as_str()));
        let asks_for_better = OutputRule::Request.when(
            has(&["valid", "correct"]) && has(&["please", "enter"]) && !has_not && !is_flipped,
        );
        let verbs = ["enter", "choose", "select", "type", "input"];
        let is_an_order = words.len() > 2 && verbs.contains(&words[0].as_str());
        gist.is_request =
            OutputRule::Request.when(is_an_order || (has(&["please"]) && has(&verbs)));
        gist.is_refusal |= asks_for_better;
        gist.is_denial = has_not != is_flipped || asks_for_better;
        gist.take_the_users_side();
        gist
    }

    /// "The computer wins" is "you lose".
    fn take_the_users_side(&mut self) {
        if let [who, what] = &mut self.concepts[..]
            && ["computer", "I"].contains(&who.as_str())
            && ["win", "lose"].contains(&what.as_str())
            && OutputRule::OtherSide.is_on()
        {
            *what = if what == "win" { "lose" } else { "win" }.into();
            *who = "you".into();
        }
    }

    pub fn turns_down(&self) -> bool {
        self.is_refusal || self.is_regret || self.is_rule
    }

    pub fn names_a_result(&self) -> bool {
        self.has_everyday_result() || self.is_negative() || self.is_rule
    }

    fn set(&self) -> BTreeSet<&String> {
        self.concepts.iter().collect()
    }

    pub fn is_negative(&self) -> bool {
        self.is_denial || self.is_refusal || self.is_regret
    }

    pub fn is_yes_or_no(&self) -> bool {
        self.concepts == ["yes"]
    }

    /// How a game or a test came out, which is a result even beside a refusal.
    pub fn names_an_outcome(&self) -> bool {
        let mut senses = self.concepts.iter().filter_map(|it| lexicon::sense(it));
        senses.any(|sense| ["win", "pass", "success", "accepted", "correct"].contains(&sense.row))
    }

    pub fn has_everyday_result(&self) -> bool {
        self.concepts
            .iter()
            .any(|concept| lexicon::sense(concept).is_some_and(|sense| sense.row != "you"))
    }

    /// "Too high" may be put as "lower", or as "your guess is higher"; the words cannot tell which is meant.
    fn may_be_advice_for(&self, other: &Self) -> bool {
        let has_too = |gist: &Self| gist.concepts.iter().any(|concept| concept == "too");
        let advice = if has_too(self) { other } else { self };
        OutputRule::Advice.when(has_too(self) != has_too(other) && advice.is_comparative)
    }

    /// It has the opposite of one of the other's words, and not that word too.
    pub fn has_rival_of(&self, other: &Self) -> bool {
        let lacked = (other.concepts.iter()).filter(|concept| !self.concepts.contains(concept));
        let mut pairs =
            lacked.flat_map(|theirs| self.concepts.iter().map(move |ours| (ours, theirs)));
        !self.may_be_advice_for(other)
            && self.is_denial == other.is_denial
            && OutputRule::Rival.when(pairs.any(|(ours, theirs)| lexicon::are_rivals(ours, theirs)))
    }

    /// The same for all wordings that differ only in fillers, case and synonyms.
    pub fn key(&self) -> String {
        format!("{} {}", self.is_denial, self.concepts.join(" "))
    }
}

/// With whether the word denies that concept.
fn concept_of(word: &str, vocabulary: &BTreeSet<String>) -> (String, bool) {
    let word = lexicon::without_copula(word);
    if let Some(stem) = lexicon::stems(word).find(|stem| vocabulary.contains(*stem))
        && lexicon::sense(word).is_none()
    {
        return (concept_of(stem, &BTreeSet::new()).0, true);
    }
    let is_known = vocabulary.contains(word) || lexicon::sense(word).is_some();
    let mut near = vocabulary
        .iter()
        .filter(|known| !is_known && lexicon::is_misspelling(known, word));
    let word = match (near.next(), near.next()) {
        (Some(only), None) => only,
        _ => word,
    };
    match lexicon::sense(word) {
        Some(sense) if sense.is_complement => (sense.row.into(), true),
        Some(sense) => (sense.side.into(), false),
        None => (word.into(), false),
    }
}

impl Meanings {
    pub fn new(messages: &[&[String]]) -> Self {
        let words = messages.iter().copied().flatten();
        let vocabulary =
            BTreeSet::from_iter(words.map(|word| lexicon::without_copula(word).into()));
        let gists = Vec::from_iter(messages.iter().map(|words| Gist::new(words, &vocabulary)));
        let mut users: BTreeMap<&String, BTreeSet<BTreeSet<&String>>> = BTreeMap::new();
        for gist in &gists {
            for concept in &gist.concepts {
                users.entry(concept).or_default().insert(gist.set());
            }
        }
        let own_of = |gist: &Gist| {
            let concepts = gist.concepts.iter().cloned();
            concepts.filter(|it| users[it].len() == 1).collect()
        };
        let own = gists.iter().map(own_of).collect();
        Self {
            gists,
            vocabulary,
            own,
        }
    }

    pub fn gist_of(&self, words: &[String]) -> Gist {
        Gist::new(words, &self.vocabulary)
    }

    pub fn has_all_own_words(&self, gist: &Gist, message: usize) -> bool {
        self.own[message]
            .iter()
            .all(|own| gist.concepts.contains(own))
    }

    /// The message that says the same with a "not" more or less.
    pub fn twin_of(&self, message: usize) -> Option<usize> {
        let gist = &self.gists[message];
        self.gists
            .iter()
            .position(|other| other.is_denial != gist.is_denial && other.set() == gist.set())
    }

    pub fn read(&self, gist: &Gist) -> Interpretation {
        let is_known = |it: &&String| self.gists.iter().any(|gist| gist.concepts.contains(it));
        let known: Vec<_> = gist.concepts.iter().filter(is_known).collect();
        if known.is_empty() {
            return Interpretation::Unknown;
        }
        let is_a_story =
            OutputRule::Story.when(gist.concepts.len() > known.len() + MOST_ADDED_WORDS);
        let found = self.with_same_words(gist, &known);
        let found = found.map(|it| (it, !is_a_story || self.gists[it].has_everyday_result()));
        let has_only_known = known.len() == gist.concepts.len();
        let Some((message, is_firm)) = found.or_else(|| self.with_own_words(gist, has_only_known))
        else {
            return Interpretation::Unknown;
        };
        let (wanted, twin) = (&self.gists[message], self.twin_of(message));
        let is_soft = |it: &Gist| {
            OutputRule::SoftRefusal.when((it.is_refusal || it.is_regret) && !it.is_denial)
        };
        let has_same_sign = gist.is_denial == wanted.is_denial
            || (gist.is_rule && wanted.is_rule && twin.is_none())
            || (gist.is_negative() && wanted.is_negative() && (is_soft(gist) || is_soft(wanted)));
        let has_own_words = gist
            .concepts
            .iter()
            .any(|concept| !known.contains(&concept) && !lexicon::is_refusal(concept));
        // "Division by zero" has no "not", and still means "Cannot divide by zero".
        let may_be_reworded = twin.is_none()
            && has_own_words
            && (gist.is_refusal || wanted.is_denial && !gist.is_denial);
        let is_firm = is_firm && (wanted.is_refusal || !OutputRule::Reworded.when(may_be_reworded));
        match twin {
            _ if gist.may_be_advice_for(wanted) => Interpretation::Unknown,
            _ if gist.has_rival_of(wanted) => Interpretation::Denies(message),
            Some(_) if !is_firm => Interpretation::Unknown,
            Some(twin) if gist.is_denial != wanted.is_denial => Interpretation::Is(twin),
            _ if has_same_sign && is_firm && (gist.is_negative() || !wanted.is_refusal) => {
                Interpretation::Is(message)
            }
            _ if has_same_sign => Interpretation::Leans(message),
            _ if is_firm => Interpretation::Denies(message),
            _ => Interpretation::Unknown,
        }
    }

    /// The message that has just these of the reference's concepts. Their order decides among several.
    fn with_same_words(&self, gist: &Gist, known: &[&String]) -> Option<usize> {
        let set: BTreeSet<_> = known.iter().copied().collect();
        let alike: Vec<_> = (0..self.gists.len())
            .filter(|&index| self.gists[index].set() == set)
            .collect();
        let is_in_order =
            |&&index: &&usize| self.gists[index].concepts.iter().eq(known.iter().copied());
        let first = &self.gists[*alike.first()?].concepts;
        let is_order_free =
            first.len() == set.len() && alike.iter().all(|&it| self.gists[it].concepts == *first);
        let is_pronoun =
            set.len() == 1 && gist.concepts.len() > 1 && set.contains(&"you".to_string());
        let best = alike
            .iter()
            .filter(is_in_order)
            .min_by_key(|&&index| self.gists[index].is_denial != gist.is_denial);
        match best {
            _ if OutputRule::Pronoun.when(is_pronoun) => None,
            None if is_order_free => alike.first().copied(),
            best => best.copied(),
        }
    }

    /// The one message whose own concepts the phrase has most of, and whether it has enough.
    fn with_own_words(&self, gist: &Gist, has_only_known: bool) -> Option<(usize, bool)> {
        let hits = |index: usize| {
            self.own[index]
                .iter()
                .filter(|own| gist.concepts.contains(own) && *own != "you")
                .count()
        };
        // "Your guess is too low" has all of "Too low", and only a word of "Guess again".
        let is_whole = |index: usize| {
            let wanted = &self.gists[index];
            OutputRule::WholeResult
                .when(wanted.has_everyday_result() && wanted.set().is_subset(&gist.set()))
        };
        let best = (0..self.gists.len()).max_by_key(|&index| (hits(index), is_whole(index)))?;
        let is_rival = |index: usize| {
            self.gists[index].set() != self.gists[best].set()
                && (!is_whole(best) || self.gists[index].names_a_result())
                && hits(index) > 0
                && 2 * hits(index) >= hits(best)
        };
        if hits(best) == 0 || (0..self.gists.len()).any(is_rival) {
            return None;
        }
        // A letter or a word with a rival among the messages is the whole point of its own.
        let has_rival = |concept: &str| {
            let mut all = self.gists.iter().flat_map(|gist| &gist.concepts);
            all.any(|other| lexicon::are_rivals(concept, other))
        };
        let is_complement =
            |concept: &str| lexicon::sense(concept).is_some() && self.twin_of(best).is_some();
        let is_letter =
            |concept: &str| concept.len() == 1 && !concept.starts_with(char::is_lowercase);
        let is_strong = |concept: &&String| {
            *concept != "you"
                && (is_letter(concept) || has_rival(concept) || is_complement(concept))
        };
        let strong: Vec<_> = self.own[best].iter().filter(is_strong).collect();
        let has_strong = !strong.is_empty() && strong.iter().all(|own| gist.concepts.contains(own));
        let lacks_strong = !strong.is_empty() && !has_strong;
        let is_a_story = OutputRule::Story
            .when(gist.concepts.len() > self.gists[best].concepts.len() + MOST_ADDED_WORDS);
        let has_most = 2 * hits(best) > self.own[best].len() && !is_a_story;
        let is_firm = has_strong || (!lacks_strong && (has_most || has_only_known));
        OutputRule::OwnWords.is_on().then_some((best, is_firm))
    }
}
