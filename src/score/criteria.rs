//! The mark for each criterion of one part.

use std::collections::BTreeMap;

use crate::judgement::{Cost, Fault, Finding, Judgement};
use crate::points::Points;
use crate::suite::{Criterion, PartRubric};

/// One fault, charged once.
pub struct Deduction<'a> {
    /// What students who share it are grouped by.
    pub fault: Fault,
    pub points: Points,
    /// The example comes first.
    pub findings: Vec<&'a Finding>,
}

/// What is left of a criterion, and what was taken from it.
pub struct Mark<'a> {
    pub criterion: &'a Criterion,
    pub score: Points,
    pub deductions: Vec<Deduction<'a>>,
    /// No case gave evidence for it, and no finding says why.
    pub is_unreached: bool,
}

pub fn marks<'a>(part: &'a PartRubric, judgement: &'a Judgement) -> Vec<Mark<'a>> {
    let faults = judgement.faults();
    let forfeit = faults
        .iter()
        .find(|findings| findings[0].cost == Cost::Part);
    let mark_of = |criterion: &'a Criterion| {
        let is_own = |findings: &&Vec<&Finding>| findings[0].criterion == criterion.id;
        let Some(forfeit) = forfeit else {
            return mark(
                part,
                criterion,
                judgement,
                faults.iter().filter(is_own).cloned().collect(),
            );
        };
        let mut deductions = Vec::new();
        if is_own(&forfeit) {
            deductions.push(Deduction {
                fault: forfeit[0].fault.clone(),
                points: part.points(),
                findings: forfeit.clone(),
            });
        }
        Mark {
            criterion,
            score: Points::ZERO,
            deductions,
            is_unreached: false,
        }
    };
    part.criteria.iter().map(mark_of).collect()
}

fn mark<'a>(
    part: &'a PartRubric,
    criterion: &'a Criterion,
    judgement: &Judgement,
    mut faults: Vec<Vec<&'a Finding>>,
) -> Mark<'a> {
    faults.sort_by_key(|findings| findings[0].cost == Cost::Wording);
    let is_reached = judgement.reached.contains(&criterion.id);
    let mut account = Account {
        part,
        criterion,
        score: criterion.points,
        lost_weight: 0,
        slips: 0,
        before_wording: None,
    };
    let mut deductions = Vec::new();
    for findings in faults {
        let cost = if is_reached {
            account.cost_of(&findings)
        } else {
            account.score
        };
        let points = cost.min(account.score);
        account.score = account.score - points;
        deductions.push(Deduction {
            fault: shared_fault(&findings, judgement),
            points,
            findings,
        });
    }
    Mark {
        criterion,
        score: if is_reached {
            account.score
        } else {
            Points::ZERO
        },
        is_unreached: !is_reached && deductions.is_empty(),
        deductions,
    }
}

/// One criterion's points while its faults are charged. Rounding running totals, rather than each
/// cost, keeps the costs adding up to the whole.
struct Account<'a> {
    part: &'a PartRubric,
    criterion: &'a Criterion,
    score: Points,
    lost_weight: i64,
    slips: u32,
    before_wording: Option<Points>,
}

impl Account<'_> {
    fn cost_of(&mut self, findings: &[&Finding]) -> Points {
        match findings[0].cost {
            Cost::Part => self.score,
            Cost::Percent(0) => Points::ZERO,
            Cost::Percent(percent) => self.criterion.points.percent(percent).max(Points::SMALLEST),
            Cost::Case => self.cost_of_cases(findings),
            Cost::Wording => self.cost_of_slip(),
        }
    }

    fn cost_of_cases(&mut self, findings: &[&Finding]) -> Points {
        let own_cases = self
            .part
            .cases
            .values()
            .filter(|case| case.criterion == self.criterion.id);
        let total_weight: i64 = own_cases.map(|case| case.weight.hundredths()).sum();
        let lost_cases = findings
            .iter()
            .filter_map(|finding| self.part.cases.get(finding.case.as_ref()?));
        let weight: i64 = lost_cases.map(|case| case.weight.hundredths()).sum();
        if weight == 0 {
            return Points::ZERO;
        }
        let before = self.criterion.points.share(self.lost_weight, total_weight);
        self.lost_weight += weight;
        let after = self.criterion.points.share(self.lost_weight, total_weight);
        (after - before).max(Points::SMALLEST)
    }

    fn cost_of_slip(&mut self) -> Points {
        let earned = *self.before_wording.get_or_insert(self.score);
        let cost_of = |slips: u32| earned.percent(slips.min(self.part.wording_percent));
        self.slips += 1;
        cost_of(self.slips) - cost_of(self.slips - 1)
    }
}

/// Wrong outputs with no known cause count as the same fault when the same cases get the same
/// values. Only the oldest of those cases count, so that a new case changes no id.
fn shared_fault(findings: &[&Finding], judgement: &Judgement) -> Fault {
    if !findings[0].fault.is_unexplained() {
        return findings[0].fault.clone();
    }
    let rounds: BTreeMap<_, _> = judgement
        .cases
        .iter()
        .map(|case| (case.name.as_str(), case.round))
        .collect();
    let mut by_round: BTreeMap<u32, Vec<String>> = BTreeMap::new();
    for finding in findings {
        let case = finding.case.as_deref().unwrap_or_default();
        let round = rounds.get(case).copied().unwrap_or(0);
        by_round
            .entry(round)
            .or_default()
            .push(format!("{case} {}", finding.fault));
    }
    let mut evidence = by_round.into_values().next().unwrap_or_default();
    evidence.sort();
    Fault::wrong_output(&evidence.join("\n"))
}
