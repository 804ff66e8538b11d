//! What the report's pages share. Templates escape everything, and scripts write only text nodes.

use std::sync::LazyLock;

use askama::Template;
use regex::Regex;

use super::source_links;
use crate::base::files::safe_name;
use crate::base::points::Points;
use crate::base::text::printable;
use crate::marks::score::CriterionReport;

pub const STYLE: &str = include_str!("templates/report.css");
pub const SCRIPT: &str = concat!(
    include_str!("templates/page.js"),
    include_str!("templates/table.js"),
    include_str!("templates/player.js"),
    "arrive(performance.getEntriesByType(\"navigation\")[0]?.type === \"back_forward\");\n"
);
pub const REVIEW_SCRIPT: &str = concat!(
    include_str!("templates/drafts.js"),
    include_str!("templates/review.js"),
    include_str!("templates/keys.js")
);

static CODE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"`([^`\n]+)`").expect("the pattern is valid"));

/// A message in which each line of source that it names is a link, and backticks mark code.
#[derive(Template)]
#[template(
    ext = "html",
    source = r##"{% for (text, role) in pieces %}{% match role %}{% when Role::Line(id) %}<a href="{{ page }}#{{ id|urlencode }}">{{ text }}</a>{% when Role::Code %}<code>{{ text }}</code>{% when Role::Plain %}{{ text }}{% endmatch %}{% endfor %}"##
)]
pub struct Linked {
    page: String,
    pieces: Vec<(String, Role)>,
}

enum Role {
    Plain,
    Code,
    Line(String),
}

impl askama::filters::HtmlSafe for Linked {}

/// `page` shows the files at `paths`.
pub fn linked(text: &str, page: &str, paths: &[String]) -> Linked {
    let mut pieces = Vec::new();
    let quoted = CODE
        .find_iter(text)
        .map(|found| found.as_str().trim_matches('`'));
    for (plain, code) in CODE.split(text).zip(quoted.map(Some).chain([None])) {
        let around = source_links::pieces(plain, paths).into_iter();
        pieces
            .extend(around.map(|(text, id)| (printable(text), id.map_or(Role::Plain, Role::Line))));
        pieces.extend(code.map(|code| (printable(code), Role::Code)));
    }
    Linked {
        page: page.into(),
        pieces,
    }
}

pub fn prose(text: &str) -> Linked {
    linked(text, "", &[])
}

pub fn page_of(id: &str) -> String {
    format!("students/{}.html", safe_name(id))
}

pub fn clean(text: &str) -> String {
    printable(text)
}

/// Each changed or kept line of a diff, with its class.
pub fn diff_lines(diff: &str) -> Vec<(&'static str, String)> {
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

pub fn shade(criterion: &CriterionReport) -> &'static str {
    match criterion.score {
        Some(score) if score == criterion.max_score => "full",
        Some(score) if score > Points::ZERO => "part",
        _ => "none",
    }
}

pub fn number(points: &Option<Points>) -> String {
    points.map_or("–".into(), |points| points.to_string())
}
