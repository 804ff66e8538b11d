//! From findings to points.

pub mod lateness;
pub mod overrides;

use crate::finding::{Cost, Finding, Judgement, UNEXPLAINED};
use crate::points::Points;
use crate::suite::{Criterion, Part};

/// One fault, charged once.
pub struct Deduction<'a> {
    pub fault: String,
    pub points: Points,
    /// The example comes first.
    pub findings: Vec<&'a Finding>,
}

pub struct Mark<'a> {
    pub criterion: &'a Criterion,
    pub score: Points,
    pub deductions: Vec<Deduction<'a>>,
    /// No case gave evidence for it, and no finding says why.
    pub is_unreached: bool,
}

/// A part's findings by fault. Each list starts with its best example: not hidden, and early in its run.
pub fn faults<'a>(
    part: &Part,
    findings: impl IntoIterator<Item = &'a Finding>,
) -> Vec<Vec<&'a Finding>> {
    let mut faults: Vec<Vec<&Finding>> = Vec::new();
    for finding in findings {
        let is_same = |other: &Finding| {
            other.criterion == finding.criterion
                && (other.fault == finding.fault
                    || (other.is_unexplained() && finding.is_unexplained()))
        };
        match faults.iter_mut().find(|known| is_same(known[0])) {
            Some(known) => known.push(finding),
            None => faults.push(vec![finding]),
        }
    }
    for findings in &mut faults {
        let case = |finding: &Finding| finding.case.as_deref().and_then(|name| part.case(name));
        findings.sort_by_key(|finding| {
            (
                case(finding).is_some_and(|case| case.hidden),
                finding.step,
                case(finding).map(|case| case.script.len()),
            )
        });
    }
    faults
}

pub fn marks<'a>(part: &'a Part, judgement: &'a Judgement) -> Vec<Mark<'a>> {
    let forfeit = faults(
        part,
        judgement
            .findings
            .iter()
            .filter(|finding| finding.cost == Cost::Part),
    )
    .into_iter()
    .next();
    let mark = |criterion: &'a Criterion| match &forfeit {
        Some(findings) => {
            let deduction = (findings[0].criterion == criterion.id).then(|| Deduction {
                fault: findings[0].fault.clone(),
                points: part.points(),
                findings: findings.clone(),
            });
            Mark {
                criterion,
                score: Points::ZERO,
                deductions: deduction.into_iter().collect(),
                is_unreached: false,
            }
        }
        None => mark(part, criterion, judgement),
    };
    part.criteria.iter().map(mark).collect()
}

fn mark<'a>(part: &'a Part, criterion: &'a Criterion, judgement: &'a Judgement) -> Mark<'a> {
    let mut faults = faults(
        part,
        judgement
            .findings
            .iter()
            .filter(|finding| finding.criterion == criterion.id),
    );
    faults.sort_by_key(|findings| findings[0].cost == Cost::Wording);
    let is_reached = judgement.reached.contains(&criterion.id);
    let total_weight: i64 = part
        .cases
        .iter()
        .filter(|case| case.criterion == criterion.id)
        .map(|case| case.weight.hundredths())
        .sum();
    let (mut score, mut deductions) = (criterion.points, Vec::new());
    let (mut lost_weight, mut slips, mut before_wording) = (0, 0, None);
    for findings in faults {
        let cost = match findings[0].cost {
            _ if !is_reached => score,
            Cost::Part => score,
            Cost::Percent(0) => Points::ZERO,
            Cost::Percent(percent) => criterion.points.percent(percent).max(Points::SMALLEST),
            // Rounding the running total keeps the parts adding up to the whole.
            Cost::Case => {
                let before = criterion.points.share(lost_weight, total_weight);
                let weight: i64 = findings
                    .iter()
                    .filter_map(|finding| part.case(finding.case.as_deref()?))
                    .map(|case| case.weight.hundredths())
                    .sum();
                lost_weight += weight;
                (criterion.points.share(lost_weight, total_weight) - before).max(if weight > 0 {
                    Points::SMALLEST
                } else {
                    Points::ZERO
                })
            }
            Cost::Wording => {
                let earned: Points = *before_wording.get_or_insert(score);
                slips += 1;
                earned.percent(slips.min(part.wording_percent))
                    - earned.percent((slips - 1).min(part.wording_percent))
            }
        };
        let points = cost.min(score);
        score = score - points;
        deductions.push(Deduction {
            fault: name(&findings),
            points,
            findings,
        });
    }
    Mark {
        criterion,
        score: if is_reached { score } else { Points::ZERO },
        is_unreached: !is_reached && deductions.is_empty(),
        deductions,
    }
}

/// Wrong outputs with no known cause count as the same fault when the same cases get the same values.
fn name(findings: &[&Finding]) -> String {
    if !findings[0].is_unexplained() {
        return findings[0].fault.clone();
    }
    let mut evidence: Vec<_> = findings
        .iter()
        .map(|finding| {
            format!(
                "{} {}",
                finding.case.as_deref().unwrap_or_default(),
                finding.fault
            )
        })
        .collect();
    evidence.sort();
    format!(
        "{UNEXPLAINED}{}",
        crate::judge::signature(&evidence.join("\n"))
    )
}
