//! All of one student's runs to findings, with each fault charged to one criterion.

use super::criteria::{self, log::Logs};
use super::observer::Observer;
use super::played::Played;
use super::{Bingo, Cost};
use crate::finding::{Finding, Judgement, Verdict};
use crate::judge::{Trial, memory};
use crate::recording::Ending;
use crate::text::screen::text_of;

/// Faults, each with those that it would cause as well.
const CONSEQUENCES: [(&str, &[&str]); 4] = [
    ("inverted", &["user-board", "computer-board"]),
    (
        "accepts-unknown",
        &[
            "accepts-marked",
            "accepts-computers",
            "ignores-case",
            "accepts-prefix",
        ],
    ),
    ("largest-size", &["only-size"]),
    ("smallest-size", &["only-size"]),
];

fn merge_consequences(judgement: &mut Judgement) {
    for (cause, consequences) in CONSEQUENCES {
        let Some(cause) = judgement
            .findings
            .iter()
            .find(|finding| finding.fault == cause)
            .cloned()
        else {
            continue;
        };
        for finding in judgement
            .findings
            .iter_mut()
            .filter(|finding| consequences.contains(&finding.fault.as_str()))
        {
            finding.criterion.clone_from(&cause.criterion);
            (finding.fault, finding.summary, finding.cost) =
                (cause.fault.clone(), cause.summary.clone(), cause.cost);
        }
    }
}

impl Bingo {
    pub(super) fn observe<'a>(&'a self, trial: &Trial<'a>, is_flipped: bool) -> Observer<'a> {
        let mut observer = Observer::new(&self.files, &trial.setup.case.name, is_flipped, true);
        let steps = &trial.recording.steps;
        for (index, step) in steps.iter().enumerate() {
            let typed = index
                .checked_sub(1)
                .and_then(|previous| steps[previous].line())
                .unwrap_or_default();
            let ending = Some(trial.recording.ending)
                .filter(|&ending| index + 1 == steps.len() && ending != Ending::WantsMoreInput);
            observer.see(typed, &text_of(&step.output, self.code_page), ending);
        }
        observer
    }

    pub(super) fn judge_runs(&self, trials: &[Trial]) -> Judgement {
        let turn_faults = |judgement: &Judgement| {
            judgement
                .findings
                .iter()
                .filter(|finding| finding.criterion.ends_with("-turn"))
                .count()
        };
        let straight = self.judge_sides(trials, false);
        if turn_faults(&straight) == 0 {
            return straight;
        }
        let mut flipped = self.judge_sides(trials, true);
        if 2 * turn_faults(&flipped) >= turn_faults(&straight) || flipped.has("boards", "swapped") {
            return straight;
        }
        let finding = Finding::new(
            "boards",
            "swapped",
            Cost::Percent(30),
            "the user's board is shown on the right",
        );
        flipped.findings.push(Finding {
            case: straight.findings.iter().find_map(|finding| {
                finding
                    .case
                    .clone()
                    .filter(|_| finding.criterion.ends_with("-turn"))
            }),
            ..finding
        });
        flipped
    }

    fn judge_sides(&self, trials: &[Trial], is_flipped: bool) -> Judgement {
        let mut judgement = Judgement::default();
        let logs = Logs {
            layout: &self.log_layout,
            code_page: self.code_page,
            is_flipped,
        };
        let (mut games, mut findings, mut slips) = (Vec::new(), Vec::new(), Vec::new());
        for trial in trials {
            let mut observer = self.observe(trial, is_flipped);
            observer
                .reached
                .iter()
                .for_each(|criterion| judgement.reach(criterion));
            judgement
                .review
                .extend(observer.review.iter().map(|reason| {
                    format!("{reason} (case {})", trial.setup.part.case_id(trial.name()))
                }));
            if !observer.games.is_empty() {
                judgement.reach("format");
            }
            findings.extend(logs.judge(
                &mut observer.games,
                &trial.recording.files,
                trial.recording.ending.is_exit(),
                &mut judgement,
            ));
            findings.extend(self.memory_and_breakage(trial, &observer, &mut judgement));
            let second_deal = observer.games.get(1).map(|game| game.deal_step);
            let is_later = |slip: &Finding| second_deal.is_some() && slip.step >= second_deal;
            slips.extend(
                observer
                    .slips
                    .0
                    .into_iter()
                    .map(|slip| (is_later(&slip), slip.in_case(trial.name()))),
            );
            findings.append(&mut observer.faults);
            games.append(&mut observer.games);
        }
        // A later game with a first one's file and size can only show what the first game left behind.
        let is_repeat = |game: &&Played| {
            game.is_later
                && games.iter().any(|first| {
                    !first.is_later
                        && (&first.file_name, first.deal.size) == (&game.file_name, game.deal.size)
                })
        };
        let (repeats, firsts): (Vec<_>, Vec<_>) = games.iter().partition(is_repeat);
        criteria::judge(&firsts, &mut judgement);
        let mut of_repeats = Judgement::default();
        criteria::judge(&repeats, &mut of_repeats);
        let (later, first): (Vec<_>, Vec<_>) =
            findings.into_iter().partition(|&(_, is_later)| is_later);
        judgement
            .findings
            .extend(first.into_iter().map(|(finding, _)| finding));
        for finding in later
            .into_iter()
            .map(|(finding, _)| finding)
            .chain(of_repeats.findings)
        {
            let known = judgement
                .findings
                .iter()
                .find(|known| known.criterion == finding.criterion && known.fault != "second-game");
            let like = known.cloned().unwrap_or_else(|| {
                Finding::new(
                    "menu",
                    "second-game",
                    Cost::Percent(40),
                    "a second game in one run goes wrong",
                )
            });
            let message = format!("in a second game, {}", finding.message);
            judgement.findings.push(Finding {
                criterion: like.criterion,
                fault: like.fault,
                summary: like.summary,
                cost: like.cost,
                message,
                ..finding
            });
        }
        slips.retain(|&(is_later, _)| !(is_later && judgement.has("menu", "second-game")));
        judgement
            .findings
            .extend(slips.into_iter().map(|(_, slip)| slip));
        merge_consequences(&mut judgement);
        judgement
            .review
            .dedup_by(|a, b| a.split(" (case").next() == b.split(" (case").next());
        judgement.review.truncate(3);
        for trial in trials {
            let cause = judgement.findings.iter().find(|finding| {
                finding.case.as_deref() == Some(trial.name()) && finding.criterion != "format"
            });
            // The referee stops a program itself once it has seen a fault.
            let abnormal = Verdict::of_ending(trial.recording.ending)
                .filter(|&verdict| verdict != Verdict::WantsMoreInput || cause.is_none());
            let verdict = abnormal.unwrap_or(if cause.is_some() {
                Verdict::Fail
            } else {
                Verdict::Pass
            });
            let message = cause
                .map(|finding| finding.message.clone())
                .or(abnormal.map(|_| format!("the program {}", trial.recording.ending.explain())));
            judgement.record(trial.name(), verdict, Some(trial.recording.ending), message);
        }
        judgement
    }

    /// A crash is charged to memory when the sanitizer names its cause, and otherwise to what the program was doing.
    fn memory_and_breakage(
        &self,
        trial: &Trial,
        observer: &Observer,
        judgement: &mut Judgement,
    ) -> Vec<(Finding, bool)> {
        // Past its proper end a game is outside the rules, and the missed end has been charged.
        let overrun = observer.games.last().and_then(Played::step_of_missed_end);
        let last_step = Some(trial.recording.steps.len() - 1);
        let was_refusing = observer
            .breakage
            .as_ref()
            .is_some_and(|breakage| breakage.was_refusing)
            || observer
                .faults
                .iter()
                .any(|(fault, _)| fault.criterion == "setup" && fault.step == last_step);
        let mut findings = Vec::new();
        if let Some(criterion) = trial
            .setup
            .part
            .memory_criterion
            .as_ref()
            .filter(|_| trial.sanitized.is_some() && !was_refusing)
        {
            findings = memory::findings(*trial, criterion, observer.has_exited_by_menu);
            findings.retain(|finding| overrun.is_none() || finding.step < overrun);
            if !observer.games.is_empty() {
                judgement.reach(criterion);
            }
        }
        let ending = trial.recording.ending;
        let is_explained = !ending.is_exit()
            && findings
                .iter()
                .any(|finding| finding.fault == memory::INVALID_ACCESS);
        let mut findings: Vec<_> = findings
            .into_iter()
            .map(|finding| (finding, false))
            .collect();
        if let Some(breakage) = observer
            .breakage
            .as_ref()
            .filter(|_| !is_explained && overrun.is_none())
        {
            let (fault, verb) = match Verdict::of_ending(ending) {
                None => ("ends-early".into(), "ends"),
                Some(Verdict::Crash) => (Verdict::Crash.to_string(), "crashes"),
                Some(Verdict::Timeout | Verdict::OutputLimit | Verdict::WantsMoreInput) => {
                    ("hangs".into(), "hangs")
                }
                Some(verdict) => (verdict.to_string(), "runs out of control"),
            };
            let during = if breakage.was_refusing {
                "on input that it should refuse"
            } else if breakage.criterion == "menu" {
                breakage.doing.as_str()
            } else {
                "in normal play"
            };
            let fault = if breakage.was_refusing {
                format!("{fault}-on-error")
            } else {
                fault
            };
            let finding = Finding::new(
                breakage.criterion,
                &fault,
                Cost::Percent(if breakage.was_refusing { 25 } else { 40 }),
                format!("the program {verb} {during}"),
            );
            let finding = finding
                .saying(format!(
                    "{}, the program {}",
                    breakage.doing,
                    ending.explain()
                ))
                .in_case(trial.name());
            findings.push((
                finding.at_step(trial.recording.steps.len() - 1),
                observer.is_later() && breakage.criterion != "menu" && observer.games.len() > 1,
            ));
        }
        findings
    }
}
