//! `summary.html`: one page for the lecturer to print.

use std::cmp::Reverse;

use anyhow::Result;
use askama::Template;

use super::class::Report;
use super::editing::Editing;
use super::groups::Group;
use super::html::{clean, diff_lines, prose};
use super::overview::Overview;
use crate::base::text::count;

const MOST_FAULTS: usize = 8;

#[derive(Template)]
#[template(path = "summary.html", config = "src/report/templates/askama.toml")]
struct SummaryPage<'a> {
    report: &'a Report,
    editing: Option<&'a Editing<'a>>,
    class: Overview,
    commonest: Vec<&'a Group>,
}

impl SummaryPage<'_> {
    fn root(&self) -> &str {
        ""
    }
}

pub fn render(report: &Report) -> Result<String> {
    let class = Overview::of(report);
    let is_of_work = |group: &&Group| !group.is_free && !class.is_absence(group);
    let mut commonest = Vec::from_iter(report.groups.iter().filter(is_of_work));
    commonest.sort_by_key(|group| Reverse(group.submissions.len()));
    commonest.truncate(MOST_FAULTS);
    let page = SummaryPage {
        report,
        editing: None,
        class,
        commonest,
    };
    Ok(page.render()?)
}
