//! One submission's marks: its parts, then a person's changes, then lateness.

use serde::{Deserialize, Serialize};

use super::by_hand;
use super::criteria;
use super::describe::Describer;
use super::marks::{
    CaseReport, CriterionReport, LateReport, PROVISIONAL, RubricEntry, SubmissionReport,
};
use super::replay::Replay;
use crate::base::points::Points;
use crate::base::text::CodePage;
use crate::findings::{Doubt, JudgedWork, PartOutcome, PartState, Verdict};
use crate::marks::decisions::Decisions;
use crate::marks::decisions::Effect;
use crate::marks::decisions::lateness::Lateness;
use crate::marks::score::criteria::Terms;
use crate::suite::PartRubric;
use crate::suite::spec::LatePolicy;

/// What scoring needs that is the same for the whole class.
#[derive(Clone, Serialize, Deserialize)]
pub struct Scheme {
    /// One for each part of the suite.
    pub rubric: Vec<PartRubric>,
    pub replay: Replay,
    /// That of the students' source files.
    #[serde(default)]
    pub code_page: CodePage,
    pub late: LatePolicy,
}

impl Scheme {
    pub fn entries(&self) -> Vec<RubricEntry> {
        let mut entries = Vec::new();
        for part in &self.rubric {
            for criterion in &part.criteria {
                entries.push(RubricEntry {
                    id: part.criterion_id(&criterion.id),
                    title: criterion.title.clone(),
                    max_score: criterion.points,
                });
            }
        }
        entries
    }

    /// The outcome that counts for each part that was judged.
    pub fn counted<'a>(
        &'a self,
        work: &'a JudgedWork,
    ) -> impl Iterator<Item = (&'a PartRubric, &'a PartOutcome)> {
        self.rubric
            .iter()
            .zip(&work.parts)
            .filter_map(|(part, judged)| match &judged.state {
                PartState::Judged(outcomes) => Some((part, best_of(part, outcomes)?)),
                _ => None,
            })
    }

    pub fn score(&self, work: &JudgedWork, decisions: &Decisions) -> SubmissionReport {
        let mut report = self.as_judged(work, decisions, Terms::NONE);
        let as_judged = report.criteria.clone();
        let overrides: Vec<_> = decisions
            .overrides
            .iter()
            .filter(|made| by_hand::holds_for(made, &report))
            .collect();
        let price = |group: &str| {
            overrides.iter().rev().find_map(|made| match made.effect {
                Effect::Price(price) if made.is_for(group) => Some(price),
                _ => None,
            })
        };
        let (mut pardons, priced) = (
            Vec::new(),
            Terms {
                price: &price,
                ..Terms::NONE
            },
        );
        if overrides
            .iter()
            .any(|made| matches!(made.effect, Effect::Price(_)))
        {
            report = self.as_judged(work, decisions, priced);
        }
        for made in overrides
            .iter()
            .filter(|made| made.effect == Effect::Forgive)
        {
            pardons.push(made);
            let is_forgiven = &|group: &str| pardons.iter().any(|made| made.is_for(group));
            let before = std::mem::replace(
                &mut report,
                self.as_judged(
                    work,
                    decisions,
                    Terms {
                        is_forgiven,
                        ..priced
                    },
                ),
            );
            by_hand::note_pardon(made, before, &mut report);
        }
        by_hand::apply(
            &mut report,
            &as_judged,
            &decisions.manual_criteria,
            &overrides,
        );
        add_up(&mut report, &decisions.lateness, &self.late);
        report
    }

    fn as_judged(
        &self,
        work: &JudgedWork,
        decisions: &Decisions,
        terms: Terms,
    ) -> SubmissionReport {
        let mut report = SubmissionReport {
            id: work.id.clone(),
            name: work.name.clone(),
            number: work.number.clone(),
            lms: work.lms,
            team: work.team.clone(),
            email: work.email.clone(),
            hand_in: work.hand_in.clone(),
            fingerprint: work.fingerprint.clone(),
            notes: work.notes.clone(),
            files: work.files.keys().cloned().collect(),
            ..SubmissionReport::default()
        };
        add_doubts(&mut report, &work.doubts);
        report.review.extend(decisions.lateness.review.clone());
        for (part, judged) in self.rubric.iter().zip(&work.parts) {
            add_doubts(&mut report, &judged.doubts);
            match &judged.state {
                PartState::Judged(outcomes) => {
                    if let Some(outcome) = best_of(part, outcomes) {
                        self.add_part(&mut report, work, part, outcome, terms);
                    }
                }
                PartState::Ungraded(verdict) => add_ungraded(&mut report, part, *verdict),
                PartState::Absent => {}
            }
        }
        if report.criteria.is_empty() {
            self.add_unknown_outputs(&mut report, work);
        }
        if work.lacks_report {
            report.notes.push("there is no written report".into());
        }
        report.accommodations.sort();
        report.accommodations.dedup();

        report
    }

    fn add_part(
        &self,
        report: &mut SubmissionReport,
        work: &JudgedWork,
        part: &PartRubric,
        outcome: &PartOutcome,
        terms: Terms,
    ) {
        let replay = (!work.is_outputs).then_some(&self.replay);
        let describer = Describer {
            work,
            code_page: self.code_page,
            part,
            outcome,
            replay,
        };
        for mut mark in criteria::marks(part, outcome, terms) {
            let id = part.criterion_id(&mark.criterion.id);
            let is_forfeit =
                mark.deductions.is_empty() && !mark.is_unreached && mark.score == Points::ZERO;
            if outcome.judgement.unmarked.contains(&mark.criterion.id) && !is_forfeit {
                report.criteria.push(CriterionReport {
                    id,
                    score: None,
                    max_score: mark.criterion.points,
                });
                continue;
            }
            // Of outputs, only what they can show is marked.
            if mark.is_unreached && work.is_outputs {
                continue;
            }
            if mark.is_unreached && mark.criterion.points > Points::ZERO {
                let mut finding = describer.unreached(mark.criterion);
                finding.forgiven = (terms.is_forgiven)(&finding.group);
                let price = if finding.forgiven {
                    Some(Points::ZERO)
                } else {
                    (terms.price)(&finding.group)
                };
                finding.points = price.map_or(finding.points, |price| price.min(finding.points));
                mark.score = mark.criterion.points - finding.points;
                report.findings.push(finding);
            }
            report.findings.extend(
                mark.deductions
                    .iter()
                    .map(|deduction| describer.deduction(deduction)),
            );
            report.criteria.push(CriterionReport {
                id,
                score: Some(mark.score),
                max_score: mark.criterion.points,
            });
        }
        report.cases.extend(describer.cases());
        add_doubts(report, &outcome.judgement.doubts);
        for question in outcome
            .judgement
            .cases
            .iter()
            .flat_map(|case| &case.questions)
        {
            if report.questions.iter().all(|known| known.id != question.id) {
                report.review.push(format!(
                    "{PROVISIONAL} {} is answered: {}",
                    question.id, question.text
                ));
                report.questions.push(question.clone());
            }
        }
        report.notes.extend_from_slice(&outcome.judgement.notes);
        report
            .accommodations
            .extend(outcome.accommodations.iter().cloned());
    }

    fn add_unknown_outputs(&self, report: &mut SubmissionReport, work: &JudgedWork) {
        add_doubts(report, &[Doubt::NoKnownOutput]);
        // They may be inside what could not be opened.
        let was_refused = work
            .doubts
            .iter()
            .any(|doubt| matches!(doubt, Doubt::Refused(_)));
        let score = (!was_refused).then_some(Points::ZERO);
        for entry in self.entries() {
            report.criteria.push(CriterionReport {
                id: entry.id,
                score,
                max_score: entry.max_score,
            });
        }
    }
}

/// The first of those that earn most, so a reference stands in for a student's file only where it helps.
fn best_of<'a>(part: &PartRubric, outcomes: &'a [PartOutcome]) -> Option<&'a PartOutcome> {
    if let [only] = outcomes {
        return Some(only);
    }
    let earned = |outcome: &&PartOutcome| -> Points {
        criteria::marks(part, outcome, Terms::NONE)
            .iter()
            .map(|mark| mark.score)
            .sum()
    };
    outcomes.iter().rev().max_by_key(earned)
}

fn add_doubts(report: &mut SubmissionReport, doubts: &[Doubt]) {
    report.review.extend(doubts.iter().map(Doubt::to_string));
}

fn add_ungraded(report: &mut SubmissionReport, part: &PartRubric, verdict: Verdict) {
    for criterion in &part.criteria {
        report.criteria.push(CriterionReport {
            id: part.criterion_id(&criterion.id),
            score: None,
            max_score: criterion.points,
        });
    }
    for name in part.cases.keys() {
        report
            .cases
            .push(CaseReport::new(part.case_id(name), verdict));
    }
}

fn add_up(report: &mut SubmissionReport, lateness: &Lateness, policy: &LatePolicy) {
    report.max_score = report
        .criteria
        .iter()
        .map(|criterion| criterion.max_score)
        .sum();
    let earned: Option<Points> = report
        .criteria
        .iter()
        .map(|criterion| criterion.score)
        .sum();
    let penalty = earned.unwrap_or_default().percent(lateness.percent);
    report.score = earned.map(|earned| earned - penalty);
    if lateness.seconds > 0
        && let Some((submitted, due)) = lateness.times.clone()
    {
        report.late = Some(LateReport {
            submitted,
            due,
            seconds: lateness.seconds,
            percent: lateness.percent,
            points: penalty,
            policy: format!(
                "Each started day costs {}% of the points earned, and all of them after {} hours",
                policy.percent_per_day, policy.zero_after_hours
            ),
        });
    }
}
