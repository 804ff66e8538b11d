//! Following a student's dialogue where it differs harmlessly from the reference's.
//!
//! A change of the scripts needs evidence in the prompts, so that it cannot hide a fault in logic.
//! It is kept only if the cases then get further, and the teacher is asked about it.

mod change;
mod parting;
mod proposals;
mod spelling;

use anyhow::Result;

use super::examiner::Examiner;
use crate::base::cache::Key;
use crate::findings::{CaseResult, Judgement, OutputRule, PartOutcome, Question, Verdict};
use crate::lang::Sources;
use crate::output::side_by_side;
use crate::recording::adaptation::Adaptation;
use crate::recording::{Ending, Recording};
use crate::suite::expected::Expected;
use crate::suite::{Case, CaseKind};
use change::{Change, Evidence};
use proposals::Dialogues;

const MOST_CASES: usize = 10;
const MOST_TRIALS: usize = 12;

/// Each completes "The program …", and belongs to the question of its rule.
type Reasons = Vec<(OutputRule, String)>;

/// An adaptation, with what it makes of the cases that it is tried on.
struct Attempt {
    adaptation: Adaptation,
    reasons: Reasons,
    runs: Vec<Recording>,
    /// How many runs pass, and how many come to their end.
    merit: (usize, usize),
}

/// A program's judgement, with the examiner that follows its dialogue.
pub fn judge(plain: Examiner, jobs: usize) -> Result<(Examiner, PartOutcome)> {
    let mut allowed = vec![OutputRule::Dialogue, OutputRule::Retry];
    allowed.retain(|rule| plain.answers.get(rule.id()) != Some(&false));
    if !allowed.is_empty() && never_ends_by_itself(&plain)? {
        // Searching its draws for an ending that cannot come would take the whole budget.
        let cases = Vec::from_iter(typed_cases(&plain).take(MOST_CASES));
        if let Some((examiner, reasons, followed)) = follow(&plain, &cases, &allowed, jobs)?
            && passes(&followed.judgement) == followed.judgement.cases.len()
        {
            let followed = with_questions(&plain, &examiner, &reasons, followed, None)?;
            return Ok((examiner, followed));
        }
    }
    let outcome = plain.outcome(jobs)?;
    let cases = cases_to_try(&plain, &outcome.judgement);
    if !allowed.is_empty()
        && !cases.is_empty()
        && let Some((examiner, reasons, followed)) = follow(&plain, &cases, &allowed, jobs)?
        && progress(&followed.judgement) > progress(&outcome.judgement)
    {
        let followed = with_questions(
            &plain,
            &examiner,
            &reasons,
            followed,
            Some(&outcome.judgement),
        )?;
        return Ok((examiner, followed));
    }
    Ok((plain, outcome))
}

/// Whether a random program waits for more at the end of every script, under its own draws.
fn never_ends_by_itself(plain: &Examiner) -> Result<bool> {
    if !is_dialogue(plain) || !plain.oracle.nature().has_many_right_outputs {
        return Ok(false);
    }
    plain.runner.builder.cache.get_or_make(
        Key::of(&("never ends", plain.runner.key(), plain.part_key)),
        || {
            if plain.runner.built()?.failure.is_some() {
                return Ok(false);
            }
            for case in typed_cases(plain) {
                if plain
                    .try_without_sanitizer(plain.setup(case))?
                    .run
                    .recording
                    .ending
                    != Ending::WantsMoreInput
                {
                    return Ok(false);
                }
            }
            Ok(true)
        },
    )
}

/// `None` if no change of the scripts helps.
fn follow<'a>(
    plain: &Examiner<'a>,
    cases: &[&Case],
    allowed: &[OutputRule],
    jobs: usize,
) -> Result<Option<(Examiner<'a>, Reasons, PartOutcome)>> {
    let names = Vec::from_iter(cases.iter().map(|case| &case.name));
    let key = Key::of(&("adaptation", plain.key(), names));
    let (adaptation, reasons): (_, Reasons) =
        plain.runner.builder.cache.get_or_make(key, || {
            let best = discover(plain, cases, allowed)?;
            Ok((best.adaptation, best.reasons))
        })?;
    if reasons.is_empty() {
        return Ok(None);
    }
    let examiner = adapted(plain, &adaptation)?;
    let outcome = examiner.outcome(jobs)?;
    Ok(Some((examiner, reasons, outcome)))
}

/// Asks about each case that passes now, and did not `before`.
fn with_questions(
    plain: &Examiner,
    examiner: &Examiner,
    reasons: &Reasons,
    mut followed: PartOutcome,
    before: Option<&Judgement>,
) -> Result<PartOutcome> {
    for rule in [OutputRule::Dialogue, OutputRule::Retry] {
        let own = reasons
            .iter()
            .filter(|it| it.0 == rule)
            .map(|it| it.1.as_str());
        let mut own = Vec::from_iter(own);
        own.dedup();
        if own.is_empty() {
            continue;
        }
        let reason = format!("the program {}", own.join(", and "));
        let lead = match rule {
            OutputRule::Retry => "After a refusal, may a program go on where yours asks again?",
            _ => "May a program with right results lead its dialogue otherwise than yours?",
        };
        let question =
            Question::new(rule, "", format!("{lead} Here {reason}.")).of_a_kind(reason.clone());
        let is_open = question.answer_in(plain.answers).is_none();
        for (at, case) in followed.judgement.cases.iter_mut().enumerate() {
            if is_open
                && case.verdict == Verdict::Pass
                && !before.is_some_and(|it| is_played(&it.cases[at]))
            {
                case.questions.push(Question {
                    screens: screens(plain, &case.name)?,
                    ..question.clone()
                });
            }
        }
        followed
            .accommodations
            .insert(format!("followed the dialogue, since {reason}"));
    }
    followed
        .adaptation
        .clone_from(&examiner.runner.sources().adaptation);
    Ok(followed)
}

/// The reference's screen and the program's, when both are typed the same lines.
fn screens(plain: &Examiner, name: &str) -> Result<Option<[String; 2]>> {
    let Some(case) = plain.part.case(name) else {
        return Ok(None);
    };
    let own = plain.try_without_sanitizer(plain.setup(case))?.run;
    let shown =
        |it: &Expected| side_by_side([&it.recording, &own.recording], plain.part.output_code_page);
    Ok(case.expected.as_ref().map(shown))
}

/// It passes, and not only because no game was found that would show more.
fn is_played(case: &CaseResult) -> bool {
    case.verdict == Verdict::Pass && case.questions.iter().all(|it| it.rule != OutputRule::Draws)
}

fn passes(judgement: &Judgement) -> usize {
    judgement
        .cases
        .iter()
        .filter(|case| is_played(case))
        .count()
}

/// Where no more cases pass, a run that comes to its end still shows the real difference.
fn progress(judgement: &Judgement) -> (usize, usize) {
    let ended = judgement
        .cases
        .iter()
        .filter(|case| case.verdict == Verdict::Fail);
    (passes(judgement), ended.count())
}

fn is_dialogue(plain: &Examiner) -> bool {
    plain.oracle.nature().demands_expected && !plain.part.batch && plain.part.harness.is_none()
}

/// A hidden one is left out, since the student reads what was done.
fn typed_cases<'a>(plain: &Examiner<'a>) -> impl Iterator<Item = &'a Case> + use<'a> {
    (plain.part.cases.iter()).filter(|case| case.kind == CaseKind::Input && !case.hidden)
}

/// None unless some case fails.
fn cases_to_try<'a>(plain: &Examiner<'a>, judgement: &Judgement) -> Vec<&'a Case> {
    if !is_dialogue(plain)
        || judgement.is_build_failure()
        || passes(judgement) == judgement.cases.len()
    {
        return Vec::new();
    }
    let is_quick = |case: &&Case| {
        let result = judgement.cases.iter().find(|it| it.name == case.name);
        result.is_some_and(|it| !it.has_hung())
    };
    typed_cases(plain)
        .filter(is_quick)
        .take(MOST_CASES)
        .collect()
}

fn adapted<'a>(plain: &Examiner<'a>, adaptation: &Adaptation) -> Result<Examiner<'a>> {
    plain.of_other(Sources {
        adaptation: Some(adaptation.clone()),
        ..plain.runner.sources().clone()
    })
}

fn attempt(examiner: &Examiner, cases: &[&Case], reasons: Reasons) -> Result<Attempt> {
    let tried = cases
        .iter()
        .map(|case| examiner.try_without_sanitizer(examiner.setup(case)));
    let tried = tried.collect::<Result<Vec<_>>>()?;
    let runs = Vec::from_iter(tried.iter().map(|it| it.run.recording.clone()));
    Ok(Attempt {
        adaptation: examiner
            .runner
            .sources()
            .adaptation
            .clone()
            .unwrap_or_default(),
        reasons,
        merit: (
            passes(&examiner.judge(&tried)?),
            runs.iter().filter(|run| run.has_ended_well()).count(),
        ),
        runs,
    })
}

/// Makes one change after another, since each lets the dialogue get further.
fn discover(plain: &Examiner, cases: &[&Case], allowed: &[OutputRule]) -> Result<Attempt> {
    let (literals, mut tried) = (plain.runner.literals(plain.part), Vec::new());
    let is_random = plain.oracle.nature().has_many_right_outputs;
    let mut best = attempt(plain, cases, Vec::new())?;
    loop {
        let dialogues = Dialogues::new(
            cases,
            &best.runs,
            &best.adaptation,
            plain.part.output_code_page,
        );
        let mut alternatives = dialogues.proposals(&literals).into_iter();
        let is_new = |changes: &Vec<Change>| {
            changes.first().is_some_and(|change| {
                // Only a program that plays other cases through can be seen to part at a refusal.
                let is_too_soon = !change.adaptation.partings.is_empty() && best.merit.0 == 0;
                allowed.contains(&change.rule) && !tried.contains(change) && !is_too_soon
            })
        };
        let Some(changes) = alternatives
            .find(is_new)
            .filter(|_| tried.len() < MOST_TRIALS)
        else {
            return Ok(best);
        };
        let least = match changes[0].evidence {
            Evidence::None => best.merit.0 + 1,
            // Under its own draws, a random program passes only by luck.
            Evidence::Prompt if !is_random => best.merit.0,
            Evidence::Prompt | Evidence::Source => 0,
        };
        let mut attempts = Vec::new();
        for change in changes {
            let (mut adaptation, mut reasons) = (best.adaptation.clone(), best.reasons.clone());
            adaptation.add(&change.adaptation);
            reasons.push((change.rule, change.reason.clone()));
            attempts.push(attempt(&adapted(plain, &adaptation)?, cases, reasons)?);
            tried.push(change);
        }
        let first_best = attempts.into_iter().rev().max_by_key(|it| it.merit);
        if let Some(next) = first_best.filter(|it| it.merit.0 >= least) {
            best = next;
        }
    }
}
