//! Applying a person's decisions to one submission's marks.

use super::marks::{CommentReport, CriterionReport, NOT_MARKED, OverrideReport, SubmissionReport};
use crate::base::points::Points;
use crate::marks::decisions::{Effect, ManualCriterion, MarkChange, Override};

pub fn holds_for(made: &Override, report: &SubmissionReport) -> bool {
    let mut groups = report
        .findings
        .iter()
        .flat_map(|finding| finding.plain_groups.iter().chain([&finding.group]));
    made.group.is_none() || groups.any(|group| made.is_for(group))
}

/// Records what one more pardon made of the marks.
pub fn note_pardon(made: &Override, before: SubmissionReport, after: &mut SubmissionReport) {
    after.overrides = before.overrides;
    let is_its_own = |groups: &[String], group: &str| {
        made.is_for(group) || groups.iter().any(|group| made.is_for(group))
    };
    let Some(finding) = after
        .findings
        .iter()
        .find(|finding| is_its_own(&finding.plain_groups, &finding.group))
    else {
        return;
    };
    let comment = if made.comment.is_empty() {
        format!("forgiven that {}", finding.summary)
    } else {
        made.comment.clone()
    };
    for criterion in &after.criteria {
        let from = before
            .criteria
            .iter()
            .find(|old| old.id == criterion.id)
            .and_then(|old| old.score);
        if let Some(to) = criterion.score
            && (from != Some(to) || criterion.id == finding.criterion)
        {
            after.overrides.push(OverrideReport {
                criterion: criterion.id.clone(),
                from,
                to,
                comment: comment.clone(),
                group: made.group.clone(),
                stale: false,
                first_mark: false,
            });
        }
    }
}

/// Everything but pardons and prices, which scoring has taken into account.
pub fn apply(
    report: &mut SubmissionReport,
    as_judged: &[CriterionReport],
    manual_criteria: &[ManualCriterion],
    overrides: &[&Override],
) {
    let mut unmarked = Vec::new();
    for ManualCriterion { criterion, default } in manual_criteria {
        if default.is_none() {
            unmarked.push(&criterion.id);
            if !overrides.iter().any(|made| made.marks(&criterion.id)) {
                report.review.push(format!("{} {NOT_MARKED}", criterion.id));
            }
        }
        report.criteria.push(CriterionReport {
            id: criterion.id.clone(),
            score: Some(default.unwrap_or_default()),
            max_score: criterion.points,
        });
    }
    for made in overrides {
        match &made.effect {
            Effect::Mark { criterion, change } => {
                let is_first = unmarked.contains(&criterion);
                unmarked.retain(|id| *id != criterion);
                change_mark(report, made, criterion, *change, is_first);
            }
            // Its line may now hold anything, so the student is not told.
            Effect::Comment(Some(place)) if made.is_stale => report.review.push(format!(
                "the files have changed since the comment on {place}, so it is left out: {}",
                made.comment
            )),
            Effect::Comment(at) if !made.comment.is_empty() => {
                report.comments.push(CommentReport {
                    text: made.comment.clone(),
                    at: at.clone(),
                })
            }
            Effect::Price(_) if !made.comment.is_empty() => report.comments.push(CommentReport {
                text: made.comment.clone(),
                at: None,
            }),
            Effect::Comment(_) | Effect::Forgive | Effect::Price(_) | Effect::Reviewed(_) => {}
        }
    }
    flag_overtaken(report, as_judged);
    for made in overrides.iter().filter(|made| !made.is_stale) {
        if let Effect::Reviewed(reasons) = &made.effect {
            dismiss(report, reasons);
        }
    }
}

fn change_mark(
    report: &mut SubmissionReport,
    made: &Override,
    criterion: &str,
    change: MarkChange,
    first_mark: bool,
) {
    let Some(marked) = report
        .criteria
        .iter_mut()
        .find(|known| known.id == criterion)
    else {
        return;
    };
    let to = match (change, marked.score) {
        (MarkChange::Set(score), _) => score,
        (MarkChange::Adjust(points), Some(from)) => {
            (from + points).clamp(Points::ZERO, marked.max_score)
        }
        // An adjustment needs a mark to start from.
        (MarkChange::Adjust(_), None) => return,
    };
    if made.is_stale {
        report.review.push(format!("the files have changed since the override of {criterion}; set the mark again in the review, or edit the override, to confirm it"));
    }
    report.overrides.push(OverrideReport {
        criterion: criterion.into(),
        from: marked.score.replace(to),
        to,
        comment: made.comment.clone(),
        group: made.group.clone(),
        stale: made.is_stale,
        first_mark,
    });
}

/// A mark that was raised by hand may since have been passed by what the class was forgiven.
fn flag_overtaken(report: &mut SubmissionReport, as_judged: &[CriterionReport]) {
    for criterion in as_judged {
        if let Some(made) = report.hand_mark(&criterion.id)
            && let Some(from) = made.from.filter(|&from| from > made.to)
            && criterion.score.is_some_and(|judged| judged <= made.to)
        {
            let reason = format!(
                "{} was set to {} by hand, and would now be {from} without that",
                criterion.id, made.to
            );
            report.review.push(reason);
        }
    }
}

/// Only the reasons that the person saw go, so a new one is not hidden.
fn dismiss(report: &mut SubmissionReport, seen: &[String]) {
    for reason in report
        .dismissible()
        .into_iter()
        .filter(|reason| seen.contains(reason))
    {
        report.review.retain(|other| *other != reason);
        report.notes.push(format!("reviewed: {reason}"));
    }
}
