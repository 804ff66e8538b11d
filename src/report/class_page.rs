//! `index.html`: the whole class.

use anyhow::Result;
use askama::Template;

use super::class::Report;
use super::editing::Editing;
use super::groups::Group;
use super::html::{self, Linked, clean, diff_lines, number, page_of, prose, shade};
use super::overview::Overview;
use crate::base::text::{count, shorten};
use crate::marks::score::{PROVISIONAL, SubmissionReport};

const LONGEST_SEARCHED_MESSAGE: usize = 600;

#[derive(Template)]
#[template(path = "class.html", config = "src/report/templates/askama.toml")]
struct ClassPage<'a> {
    report: &'a Report,
    editing: Option<&'a Editing<'a>>,
    class: Overview,
    faults: Vec<&'a Group>,
    free: Vec<&'a Group>,
    /// Each student who needs review, with the reasons.
    queue: Vec<(String, String)>,
}

impl ClassPage<'_> {
    fn root(&self) -> &str {
        ""
    }

    /// With links to the example's source.
    fn linked(&self, text: &str, group: &Group) -> Linked {
        let files = self.report.work(&group.example).map(|work| work.files);
        html::linked(text, &page_of(&group.example), &files.unwrap_or_default())
    }
}

/// All that a search finds a student by, besides the text of their row.
fn searchable(work: &SubmissionReport) -> String {
    let mut texts: Vec<_> = work.email.iter().chain(&work.review).cloned().collect();
    texts.push(work.id.clone());
    for finding in &work.findings {
        texts.extend(
            [&finding.summary, &finding.group]
                .into_iter()
                .chain(&finding.cause)
                .cloned(),
        );
        texts.push(shorten(&finding.message, LONGEST_SEARCHED_MESSAGE));
    }
    texts.extend(work.comments.iter().map(|comment| comment.text.clone()));
    texts.extend(work.overrides.iter().map(|made| made.comment.clone()));
    clean(&texts.join(" "))
}

/// Questions have a list of their own, so a student's reasons only point to it.
fn reasons(work: &SubmissionReport) -> String {
    let mut reasons: Vec<_> = work
        .review
        .iter()
        .map(|reason| {
            if reason.starts_with(PROVISIONAL) {
                "waits for an answer"
            } else {
                reason
            }
        })
        .collect();
    reasons.dedup();
    reasons.join("; ")
}

pub fn write(
    report: &Report,
    editing: Option<&Editing>,
    out: &mut dyn std::io::Write,
) -> Result<()> {
    let in_share = |index: usize| editing.is_none_or(|it| it.marker.has(index));
    let works = report.works().enumerate();
    let waiting = works.filter(|(index, work)| !work.review.is_empty() && in_share(*index));
    let class = Overview::of(report);
    let of_work = report
        .groups
        .iter()
        .filter(|group| !class.is_absence(group));
    let (free, faults) = of_work.partition(|group| group.is_free);
    let page = ClassPage {
        report,
        editing,
        class,
        faults,
        free,
        queue: waiting
            .map(|(_, work)| (work.id.clone(), reasons(&work)))
            .collect(),
    };
    Ok(page.write_into(out)?)
}
