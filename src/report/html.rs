//! The pages of the report. Templates escape everything, and the script writes only text nodes.

use anyhow::Result;
use askama::Template;

use super::class::Report;
use super::entry::Details;
use crate::files::{base_name, safe_name};
use crate::judgement::Verdict;
use crate::points::Points;
use crate::score::{CriterionReport, FindingReport, SubmissionReport};
use crate::text::{decode, printable, shorten};

pub const STYLE: &str = include_str!("templates/report.css");
pub const SCRIPT: &str = include_str!("templates/report.js");
const BARS: i64 = 10;
const MOST_SOURCE_LINES: usize = 5000;

#[derive(Template)]
#[template(path = "class.html", config = "src/report/templates/askama.toml")]
struct ClassPage<'a> {
    report: &'a Report,
    bars: Vec<Bar>,
    mean: Points,
    median: Points,
    /// Each student who needs review, with the reasons.
    queue: Vec<(String, String)>,
}

struct Bar {
    label: String,
    count: usize,
    /// As a percentage of the tallest.
    height: usize,
}

#[derive(Template)]
#[template(path = "student.html", config = "src/report/templates/askama.toml")]
struct StudentPage<'a> {
    report: &'a Report,
    work: &'a SubmissionReport,
    sources: Vec<Source<'a>>,
    exhibited: Vec<&'a str>,
    exhibits_json: String,
}

struct Source<'a> {
    path: &'a str,
    /// Each line, with the summaries of the findings that point at it.
    lines: Vec<(String, Vec<&'a str>)>,
}

fn page_of(id: &str) -> String {
    format!("students/{}.html", safe_name(id))
}

fn clean(text: &str) -> String {
    printable(text)
}

/// Each changed or kept line of a diff, with its class.
fn diff_lines(diff: &str) -> Vec<(&'static str, String)> {
    let class = |line: &str| match line.as_bytes().first() {
        Some(b'+') => "added",
        Some(b'-') => "removed",
        Some(b' ') => "kept",
        _ => "muted",
    };
    let lines = diff
        .lines()
        .filter(|line| !line.starts_with("--- a/") && !line.starts_with("+++ b/"));
    lines
        .map(|line| (class(line), printable(line.trim_end_matches('\r'))))
        .collect()
}

fn shade(criterion: &CriterionReport) -> &'static str {
    match criterion.score {
        Some(score) if score == criterion.max_score => "full",
        Some(score) if score > Points::ZERO => "part",
        _ => "none",
    }
}

fn number(points: &Option<Points>) -> String {
    points.map_or("–".into(), |points| points.to_string())
}

impl StudentPage<'_> {
    fn is_exhibited(&self, finding: &FindingReport) -> bool {
        finding
            .case
            .as_deref()
            .is_some_and(|case| self.exhibited.contains(&case))
    }

    fn passed(&self) -> usize {
        self.work
            .cases
            .iter()
            .filter(|case| case.verdict == Verdict::Pass)
            .count()
    }
}

pub fn class_page(report: &Report, out: &mut dyn std::io::Write) -> Result<()> {
    let mut scores = report.scores();
    scores.sort();
    let max = report.max_score();
    let bar_of =
        |score: &Points| (score.hundredths() * BARS / max.hundredths().max(1)).min(BARS - 1);
    let counts: Vec<_> = (0..BARS)
        .map(|bar| scores.iter().filter(|score| bar_of(score) == bar).count())
        .collect();
    let tallest = counts.iter().copied().max().unwrap_or(0).max(1);
    let bars = counts.iter().zip(0..).map(|(&count, bar)| Bar {
        label: max.share(bar, BARS).to_string(),
        count,
        height: count * 100 / tallest,
    });
    let middle = [scores.len().saturating_sub(1) / 2, scores.len() / 2]
        .map(|at| scores.get(at).copied().unwrap_or_default());
    let page = ClassPage {
        report,
        bars: bars.collect(),
        mean: report.mean(),
        median: (middle[0] + middle[1]).share(1, 2),
        queue: report
            .works()
            .filter(|work| !work.review.is_empty())
            .map(|work| (work.id, work.review.join("; ")))
            .collect(),
    };
    Ok(page.write_into(out)?)
}

pub fn student_page(report: &Report, work: &SubmissionReport, details: &Details) -> Result<String> {
    let code_page = report.code_page();
    let sources = details.files.iter().map(|(path, bytes)| {
        let prefix = format!("{}:", base_name(path));
        let flagged = work.findings.iter().flat_map(|finding| {
            finding
                .places
                .iter()
                .map(move |place| (place, finding.summary.as_str()))
        });
        let flagged: Vec<(usize, &str)> = flagged
            .filter_map(|(place, summary)| {
                Some((place.strip_prefix(&prefix)?.parse().ok()?, summary))
            })
            .collect();
        let line = |(text, number)| {
            (
                shorten(&printable(text), 500),
                flagged
                    .iter()
                    .filter(|&&(at, _)| at == number)
                    .map(|&(_, summary)| summary)
                    .collect(),
            )
        };
        Source {
            path,
            lines: decode(bytes, code_page)
                .text
                .lines()
                .zip(1..=MOST_SOURCE_LINES)
                .map(line)
                .collect(),
        }
    });
    let page = StudentPage {
        report,
        work,
        sources: sources.collect(),
        exhibited: details
            .exhibits
            .iter()
            .map(|exhibit| exhibit.case.as_str())
            .collect(),
        // Without a `<`, nothing in it can close the script element.
        exhibits_json: serde_json::to_string(&details.exhibits)?.replace('<', "\\u003c"),
    };
    Ok(page.render()?)
}
