//! One student's page: marks, replays and source.

use anyhow::Result;
use askama::Template;

use super::class::Report;
use super::editing::Editing;
use super::entry::Details;
use super::highlight::{self, Piece};
use super::html::{self, Linked, clean, diff_lines, number, prose, shade};
use super::source_links;
use crate::base::files::{base_name, safe_name};
use crate::base::text::{count, decode};
use crate::findings::{Exhibit, Verdict};
use crate::marks::score::{
    CommentReport, CriterionReport, FindingReport, PROVISIONAL, SubmissionReport,
};

const MOST_SOURCE_LINES: usize = 5000;

#[derive(Template)]
#[template(path = "student.html", config = "src/report/templates/askama.toml")]
struct StudentPage<'a> {
    report: &'a Report,
    work: &'a SubmissionReport,
    editing: Option<&'a Editing<'a>>,
    sources: Vec<Source<'a>>,
    exhibits: &'a [Exhibit],
    exhibits_json: String,
}

struct Source<'a> {
    path: &'a str,
    anchor: &'a str,
    lines: Vec<Line<'a>>,
}

struct Line<'a> {
    pieces: Vec<Piece>,
    /// The faults that are told here.
    findings: Vec<&'a FindingReport>,
    /// The summaries of the other charged faults that point at it.
    flags: Vec<&'a str>,
    comments: Vec<&'a CommentReport>,
}

impl StudentPage<'_> {
    fn root(&self) -> &str {
        "../"
    }

    fn linked(&self, text: &str) -> Linked {
        html::linked(text, "", &self.work.files)
    }

    fn can_play(&self, case: &str) -> bool {
        self.exhibits.iter().any(|exhibit| exhibit.case == case)
    }

    /// A fault of memory or of shuffling does not show in its case's run.
    fn is_exhibited(&self, finding: &FindingReport) -> bool {
        let mut cases = self.work.cases.iter();
        let case = cases.find(|it| Some(&it.id) == finding.case.as_ref() && self.can_play(&it.id));
        let is_on_screen =
            finding.is_of_wording || finding.step.is_some() || finding.output_file.is_some();
        case.is_some_and(|it| it.verdict != Verdict::Pass || is_on_screen)
    }

    fn is_in_source(&self, finding: &FindingReport) -> bool {
        let lines = self.sources.iter().flat_map(|source| &source.lines);
        lines
            .flat_map(|line| &line.findings)
            .any(|it| std::ptr::eq(*it, finding))
    }

    /// How likely `m` is to mean it.
    fn role_of(&self, criterion: &CriterionReport) -> &str {
        let is_manual = self
            .editing
            .is_some_and(|it| it.manual_criteria.contains(&criterion.id.as_str()));
        match (self.work.is_unmarked(criterion), is_manual) {
            (true, _) => "unmarked",
            (_, true) => "manual",
            _ => "",
        }
    }

    fn passed(&self) -> usize {
        self.work
            .cases
            .iter()
            .filter(|case| case.verdict == Verdict::Pass)
            .count()
    }

    /// While editing, a question is shown with its buttons instead.
    fn shows(&self, reason: &str) -> bool {
        self.editing.is_none() || !reason.starts_with(PROVISIONAL)
    }
}

fn source<'a>(path: &'a str, text: &str, work: &'a SubmissionReport) -> Source<'a> {
    let anchor = source_links::anchor(path, &work.files);
    let is_this_file = |file: &str| file == path || (file == base_name(path) && anchor == file);
    let mut lines: Vec<_> = (highlight::lines(path, text)
        .into_iter()
        .take(MOST_SOURCE_LINES))
    .map(|pieces| Line {
        pieces,
        findings: Vec::new(),
        flags: Vec::new(),
        comments: Vec::new(),
    })
    .collect();
    for finding in &work.findings {
        if let Some(at) = finding.at.as_ref().filter(|at| is_this_file(&at.file))
            && let Some(line) = lines.get_mut(at.line.wrapping_sub(1))
        {
            line.findings.push(finding);
        }
    }
    for finding in work.charged() {
        for (file, number) in finding
            .places
            .iter()
            .filter_map(|place| place.rsplit_once(':'))
        {
            let index = number
                .parse::<usize>()
                .ok()
                .and_then(|number| number.checked_sub(1));
            if is_this_file(file)
                && let Some(line) = index.and_then(|index| lines.get_mut(index))
                && line.findings.iter().all(|it| it.group != finding.group)
            {
                line.flags.push(&finding.summary);
            }
        }
    }
    for comment in &work.comments {
        if let Some(at) = comment.at.as_ref().filter(|at| is_this_file(&at.file))
            && let Some(line) = lines.get_mut(at.line - 1)
        {
            line.comments.push(comment);
        }
    }
    Source {
        path,
        anchor,
        lines,
    }
}

pub fn render(
    report: &Report,
    work: &SubmissionReport,
    details: &Details,
    editing: Option<&Editing>,
) -> Result<String> {
    let code_page = report.code_page();
    let sources = details
        .files
        .iter()
        .map(|(path, bytes)| source(path, &decode(bytes, code_page).text, work));
    let page = StudentPage {
        report,
        work,
        editing,
        sources: sources.collect(),
        exhibits: &details.exhibits,
        // Without a `<`, nothing in it can close the script element.
        exhibits_json: serde_json::to_string(&details.exhibits)?.replace('<', "\\u003c"),
    };
    Ok(page.render()?)
}
