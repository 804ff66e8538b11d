//! Refusals after which one of the two programs asks again, and the other does not.
//!
//! From there on the script does not fit, so the case is judged as far as the refusal.

use super::change::{Change, Evidence, answered, cited, likeness};
use crate::compare::turns_down;
use crate::findings::OutputRule;
use crate::recording::adaptation::{Adaptation, prompt_key, screen_key};
use crate::recording::{Recording, Step};

/// A prompt, and the screen that answers what was typed there.
type Turn<'a> = [&'a Step; 2];

fn turns(run: &Recording) -> impl Iterator<Item = Turn<'_>> {
    answered(run).iter().zip(&run.steps[1..]).map(Into::into)
}

fn key(step: &Step) -> String {
    prompt_key(&step.output)
}

/// Whether the same prompt elsewhere leads on to another, so that this turn is an exception.
fn is_exception([asked, answer]: Turn, runs: &[&Recording]) -> bool {
    let mut all = runs.iter().flat_map(|run| turns(run));
    all.any(|[prompt, other]| {
        key(prompt) == key(asked) && screen_key(&other.output) != screen_key(&answer.output)
    })
}

/// A sentence that ends in the same prompt, or a request of its own that never comes where the reference's does.
fn asks_again([asked, answer]: Turn, other_answer: &Step) -> bool {
    let is_own_request =
        likeness(asked, answer) > likeness(other_answer, answer) || turns_down(&cited(answer));
    !key(answer).is_empty() && (key(asked) == key(answer) || is_own_request)
}

/// For each case, the first parting in it.
pub fn proposals(pairs: &[[&Recording; 2]]) -> Vec<Change> {
    let runs = [0, 1].map(|side| Vec::from_iter(pairs.iter().map(|pair| pair[side])));
    let in_pair = |&[wanted, given]: &[&Recording; 2]| {
        let both = turns(wanted).zip(turns(given));
        both.take_while(|(theirs, _)| theirs[1].typed.is_some())
            .find_map(|(theirs, own)| {
                let is_over = own[1].typed.is_none() && given.has_ended_well();
                let is_refusal = turns_down(&news(theirs[1], &wanted.steps[0]));
                let is_asked_again = [
                    asks_again(theirs, own[1]),
                    !is_over && asks_again(own, theirs[1]),
                ];
                let (rule, reason) = match is_asked_again {
                    // Without the words, a hint in a guessing game would pass for a refusal.
                    _ if !is_refusal => return None,
                    [false, true] => (OutputRule::Dialogue, "asks again after a refusal"),
                    [true, false] if !is_main_loop(theirs[0], &runs[0]) => {
                        (OutputRule::Retry, "does not ask again after a refusal")
                    }
                    _ => return None,
                };
                (is_exception(theirs, &runs[0]) && is_exception(own, &runs[1])).then(|| Change {
                    adaptation: Adaptation {
                        partings: [screen_key(&own[1].output)].into(),
                        ..Adaptation::default()
                    },
                    rule,
                    reason: format!(
                        "{reason}, at {}",
                        cited(if key(own[0]).is_empty() {
                            theirs[1]
                        } else {
                            own[0]
                        })
                    ),
                    evidence: Evidence::Prompt,
                })
            })
    };
    pairs.iter().filter_map(in_pair).collect()
}

/// The first prompt, if it also comes again where nothing was refused.
fn is_main_loop(asked: &Step, runs: &[&Recording]) -> bool {
    let mut all = runs.iter().flat_map(|run| turns(run));
    runs.iter().all(|run| key(&run.steps[0]) == key(asked))
        && all
            .any(|[_, next]| key(next) == key(asked) && !turns_down(&news(next, &runs[0].steps[0])))
}

/// The lines of a screen that the first screen, with its menu, does not have.
fn news(step: &Step, first: &Step) -> String {
    let [text, menu] = [step, first].map(|it| String::from_utf8_lossy(&it.output).into_owned());
    Vec::from_iter(text.lines().filter(|line| !menu.contains(line.trim()))).join("\n")
}
