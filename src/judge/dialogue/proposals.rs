//! The changes of a script that a program's prompts suggest.

use std::collections::{BTreeMap, BTreeSet};

use super::change::{Change, Evidence, answered, cited, likeness};
use super::parting;
use super::spelling;
use crate::base::text::screen::text_of;
use crate::base::text::{CodePage, quoted};
use crate::compare::offers_to_stop;
use crate::findings::OutputRule;
use crate::output::{Choice, choices};
use crate::recording::adaptation::{Adaptation, Reply, prompt_key, prompt_of};
use crate::recording::{Ending, Recording, Step};
use crate::suite::Case;

const FARTHEST_AHEAD: usize = 4;
/// A name, the Enter key alone, and a number of rounds.
const FILLERS: [&str; 3] = ["Sam", "", "1"];

/// The reference's runs and a program's, case by case.
pub struct Dialogues<'a> {
    pairs: Vec<[&'a Recording; 2]>,
    adaptation: &'a Adaptation,
    /// For each program, the first choices that it listed at each prompt.
    menus: [BTreeMap<String, Vec<Choice>>; 2],
}

impl<'a> Dialogues<'a> {
    pub fn new(
        cases: &[&'a Case],
        runs: &'a [Recording],
        adaptation: &'a Adaptation,
        code_page: CodePage,
    ) -> Self {
        let pairs = cases.iter().zip(runs);
        let pairs = Vec::from_iter(
            pairs.filter_map(|(case, run)| Some([&case.expected.as_ref()?.recording, run])),
        );
        let menus = [0, 1].map(|side| {
            let mut menus = BTreeMap::new();
            for step in pairs.iter().flat_map(|pair| answered(pair[side])) {
                let menu = || choices(&text_of(&step.output, code_page));
                menus.entry(prompt_key(&step.output)).or_insert_with(menu);
            }
            menus
        });
        Self {
            pairs,
            adaptation,
            menus,
        }
    }

    /// Sets of alternatives, those with the plainest evidence first.
    pub fn proposals(&self, literals: &[String]) -> Vec<Vec<Change>> {
        let mut all = Vec::from([self.no_end(), self.other_order()].map(Vec::from_iter));
        if let Some([_, given]) = self.pairs.first().filter(|_| !all[1].is_empty()) {
            all[1].extend(self.offer_first(&given.steps[0]));
        }
        let mut seen = BTreeSet::from_iter(self.adaptation.replies.keys().cloned());
        for [wanted, given] in &self.pairs {
            for (at, (theirs, own)) in answered(wanted).iter().zip(answered(given)).enumerate() {
                if !prompt_of(&own.output).is_empty() && seen.insert(prompt_key(&own.output)) {
                    let next = given.steps.get(at + 1);
                    let is_due_next =
                        next.is_some_and(|it| likeness(theirs, it) > likeness(theirs, own));
                    all.push(Vec::from_iter(self.other_spelling(theirs, own, literals)));
                    let place = all.len() - usize::from(is_due_next);
                    let mut extra = self.extra_question(theirs, own, is_due_next, at);
                    extra.extend(self.offer_first(own).filter(|_| at == 0));
                    all.insert(place, extra);
                }
            }
        }
        all.push(Vec::from_iter(self.later_ending()));
        all.extend(
            parting::proposals(&self.pairs)
                .into_iter()
                .map(|it| vec![it]),
        );
        all
    }

    fn menu(&self, side: usize, step: &Step) -> &[Choice] {
        self.menus[side]
            .get(&prompt_key(&step.output))
            .map_or(&[], Vec::as_slice)
    }

    /// The reference prompts for ever, and only stops without a word when its input ends.
    fn no_end(&self) -> Option<Change> {
        let ends_at_a_prompt = |run: &Recording| {
            let last = run.steps.last().map(|step| prompt_key(&step.output));
            last.is_some_and(|key| !key.is_empty() && self.menus[0].contains_key(&key))
        };
        let is_caught_out = |run: &Recording| run.had_end_of_input() && !run.has_ended_well();
        (self.pairs.iter())
            .any(|[wanted, given]| ends_at_a_prompt(wanted) && is_caught_out(given))
            .then(|| Change {
                adaptation: Adaptation {
                    stops_at_end: true,
                    ..Adaptation::default()
                },
                rule: OutputRule::Dialogue,
                reason: "does not expect its input to end".into(),
                evidence: Evidence::Prompt,
            })
    }

    /// A prompt that is more like a later one of the reference's than like the one that is due.
    fn other_order(&self) -> Option<Change> {
        self.pairs.iter().find_map(|[wanted, given]| {
            let mut due = Vec::from_iter(answered(wanted));
            for (own, next) in answered(given).iter().zip(given.steps.iter().skip(1)) {
                let near = 0..due.len().min(FARTHEST_AHEAD + 1);
                let ahead = near.rev().max_by_key(|&at| likeness(due[at], own))?;
                let is_new = !self
                    .adaptation
                    .replies
                    .contains_key(&prompt_key(&own.output));
                if ahead > 0 && is_new {
                    // In a loop, a later prompt comes early only because the program has gone astray.
                    let asks_it_later = given.steps.iter().any(|it| {
                        !std::ptr::eq(it, own) && likeness(due[0], it) > likeness(due[0], own)
                    });
                    let is_in_loop = answered(given)
                        .iter()
                        .take_while(|it| !std::ptr::eq(*it, own))
                        .any(|it| prompt_key(&it.output) == prompt_key(&own.output));
                    let reason = format!("asks {} before {}", cited(own), cited(due[0]));
                    return (asks_it_later && !is_in_loop)
                        .then(|| Change::at(own, Reply::Early(ahead), reason));
                }
                // After an extra question, all the others only seem to come early.
                if ahead == 0 && likeness(due[0], next) > likeness(due[0], own) {
                    return None;
                }
                due.remove(ahead);
            }
            None
        })
    }

    fn other_spelling(&self, theirs: &Step, own: &Step, literals: &[String]) -> Option<Change> {
        let steps = self.pairs.iter().flat_map(|pair| answered(pair[0]));
        let alike = steps.filter(|step| prompt_key(&step.output) == prompt_key(&theirs.output));
        let typed = BTreeSet::from_iter(alike.filter_map(Step::line).map(str::trim));
        let mut listed = spelling::in_other_capitals(&typed, &prompt_of(&own.output), literals);
        let evidence = if listed.is_empty() {
            Evidence::Prompt
        } else {
            Evidence::Source
        };
        if listed.is_empty() {
            listed = self.menu(1, own).to_vec();
        }
        let mut spellings = spelling::of(&typed, self.menu(0, theirs), &listed, literals);
        // Only the words tell "Quit?" from an "Again?" whose condition is reversed.
        let [wanted, given] = [theirs, own].map(|it| offers_to_stop(&prompt_of(&it.output)));
        if wanted != given
            && let Some(turned) = spelling::turned_round(&typed, &spellings, &listed)
        {
            spellings = turned;
        }
        let (word, spelt) = spellings.first_key_value()?;
        let reason = format!("wants {} for {}", quoted(spelt), quoted(word));
        Some(Change {
            evidence,
            ..Change::at(own, Reply::Spelt(spellings), reason)
        })
    }

    /// A question that the reference does not ask, as for a name or for another round.
    fn extra_question(
        &self,
        theirs: &Step,
        own: &Step,
        is_due_next: bool,
        at: usize,
    ) -> Vec<Change> {
        let reason = || format!("also asks {}", cited(own));
        let change = |reply| Change::at(own, reply, reason());
        if let [yes, no] = self.menu(1, own)
            && [yes, no]
                .iter()
                .all(|it| it.key == it.label && Some(it.key.as_str()) != own.line())
            && (self.menu(0, theirs).len() != 2 || is_due_next)
        {
            let first = if at == 0 {
                Reply::Once(yes.key.clone())
            } else {
                Reply::Stop
            };
            return vec![change(first), change(Reply::Filler(yes.key.clone()))];
        }
        let never_ends = at == 0 && self.pairs.iter().all(|pair| !pair[1].has_ended_well());
        let is_asked_by_reference = self.menus[0].contains_key(&prompt_key(&own.output));
        let fillers = FILLERS
            .iter()
            .filter(|_| (is_due_next || never_ends) && !is_asked_by_reference);
        fillers
            .map(|&line| Change {
                evidence: if is_due_next {
                    Evidence::Prompt
                } else {
                    Evidence::None
                },
                ..change(Reply::Filler(line.into()))
            })
            .collect()
    }

    /// The reference offers each further round, and the program offers the first too.
    fn offer_first(&self, own: &Step) -> Option<Change> {
        let mut typed = self
            .pairs
            .iter()
            .flat_map(|pair| pair[0].typed_lines().skip(1));
        let yes = typed.find(|line| ["y", "yes"].contains(&line.to_lowercase().as_str()))?;
        let is_new = self.adaptation.opening.is_none()
            && !self.menus[0].contains_key(&prompt_key(&own.output));
        is_new.then(|| Change {
            adaptation: Adaptation {
                opening: Some(self.menu(1, own).first().map_or(yes, |it| &it.key).into()),
                ..Adaptation::default()
            },
            rule: OutputRule::Dialogue,
            reason: format!("starts by asking {}", cited(own)),
            evidence: Evidence::None,
        })
    }

    /// The program waits where the reference has ended. That is a fault only if the reference
    /// loops too, and this input is what ends its loop.
    fn later_ending(&self) -> Option<Change> {
        let repeats = |run: &Recording, key: &str| {
            answered(run)
                .iter()
                .filter(|it| prompt_key(&it.output) == key)
                .count()
                > 1
        };
        let (mut adaptation, mut reason) = (Adaptation::default(), None);
        for [wanted, given] in &self.pairs {
            let (Some(last), Some(waiting)) = (answered(wanted).last(), given.steps.last()) else {
                continue;
            };
            let (key, last_key) = (prompt_key(&waiting.output), prompt_key(&last.output));
            let has_loop =
                !last_key.is_empty() && self.pairs.iter().any(|pair| repeats(pair[0], &last_key));
            let is_new = !self.menus[1].contains_key(&key);
            let starts_again = key == prompt_key(&given.steps[0].output)
                && !self
                    .pairs
                    .iter()
                    .any(|[run, _]| repeats(run, &prompt_key(&run.steps[0].output)));
            // It has shown nothing since the last line, so it wants that line's sequel.
            let is_mute = text_lines(waiting) < 2 && waiting.output.last() != Some(&b'\n');
            let lacks_result =
                is_mute && wanted.steps.last().is_some_and(|step| text_lines(step) > 0);
            if given.ending == Ending::WantsMoreInput
                && (is_new || starts_again || !has_loop)
                && !key.is_empty()
                && !(lacks_result && is_new)
            {
                reason.get_or_insert_with(|| format!("goes on to ask {}", cited(waiting)));
                adaptation.last_prompts.insert(key);
            }
        }
        Some(Change {
            adaptation,
            rule: OutputRule::Dialogue,
            reason: reason?,
            evidence: Evidence::Prompt,
        })
    }
}

fn text_lines(step: &Step) -> usize {
    let lines = step.output.split(|&byte| byte == b'\n');
    lines.filter(|line| !line.trim_ascii().is_empty()).count()
}
