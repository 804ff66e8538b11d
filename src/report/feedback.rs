//! What one student is told: only their own work, and nothing of a hidden case.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::class::Report;
use crate::base::points::Points;
use crate::base::text::{count, list, pad, printable, shell_word, shorten, visible, wrap};
use crate::findings::Verdict;
use crate::marks::score::{CaseReport, FindingReport, SubmissionReport};

const WIDTH: usize = 80;
const MOST_LINES_SHOWN: usize = 30;
const LONGEST_LINE_SHOWN: usize = 60;
/// Further cases of one fault are only named.
const MOST_TOLD: usize = 8;
const MOST_WORDINGS: usize = 5;

fn labelled(label: &str, text: &str) -> String {
    wrap(
        &format!("      {label}{text}"),
        WIDTH,
        6 + label.len().min(10),
    ) + "\n"
}

fn indented(text: &str) -> String {
    text.lines()
        .map(|line| format!("        {line}\n"))
        .collect()
}

fn excerpt(finding: &FindingReport) -> String {
    let lines = Vec::from_iter(
        finding
            .excerpt
            .iter()
            .map(|(number, line)| (*number, line.replace('\t', "    "))),
    );
    let before_cell =
        (finding.at.as_ref().zip(finding.cell)).map_or(0, |(at, cell)| at.line - cell.line);
    let written = lines
        .iter()
        .filter(|it| !it.1.is_empty() && it.0 > before_cell);
    let margin = written
        .clone()
        .map(|it| it.1.len() - it.1.trim_start_matches(' ').len())
        .min()
        .unwrap_or(0);
    let show = |(number, line): &(usize, String)| {
        let sign = if finding.at.as_ref().is_some_and(|at| at.line == *number) {
            '>'
        } else {
            ' '
        };
        format!(
            "      {sign} {:>4} | {}\n",
            number - before_cell,
            &line[margin..]
        )
    };
    let cell = finding
        .cell
        .map(|it| format!("      In cell {} of your notebook:\n", it.cell));
    cell.into_iter().chain(written.map(show)).collect()
}

/// The end of what was typed, or the start of what was given all at once.
fn joined<'a>(lines: impl Iterator<Item = &'a str>, keeps_the_end: bool) -> String {
    let mut lines = Vec::from_iter(lines.map(|line| shorten(line, LONGEST_LINE_SHOWN)));
    if let Some(over @ 1..) = lines.len().checked_sub(MOST_LINES_SHOWN) {
        let cut = if keeps_the_end {
            0..over
        } else {
            MOST_LINES_SHOWN..lines.len()
        };
        lines.splice(cut, ["…".into()]);
    }
    lines.join(" ↵ ")
}

/// What a visible case gave the program.
fn tried(finding: &FindingReport) -> String {
    let mut text = String::from_iter(finding.case.iter().map(|case| labelled("case:     ", case)));
    if !finding.arguments.is_empty() {
        text += &labelled(
            "run with: ",
            &Vec::from_iter(finding.arguments.iter().map(|it| shell_word(it))).join(" "),
        );
    }
    // A lone call is in the message already.
    if let Some(input) = finding
        .input
        .as_ref()
        .filter(|it| !it.contains('(') || !finding.message.contains(*it))
    {
        text += &labelled("input:    ", &joined(input.lines(), false));
    }
    if finding
        .typed
        .last()
        .is_some_and(|last| !(last.contains(' ') && finding.message.starts_with(last)))
    {
        text += &labelled(
            "typed:    ",
            &joined(finding.typed.iter().map(String::as_str), true),
        );
    }
    if !finding.drawn.is_empty() {
        text += &labelled(
            "drawn:    ",
            &format!(
                "{} (your random numbers)",
                shorten(&finding.drawn.join(" "), 2 * WIDTH)
            ),
        );
    }
    text
}

fn difference(finding: &FindingReport) -> Option<String> {
    let (expected, actual) = finding.expected.as_ref().zip(finding.actual.as_ref())?;
    let looks_alike = expected.split_whitespace().eq(actual.split_whitespace());
    let show = |line: &str| match line.trim_end() {
        "" => "(nothing)".into(),
        _ if looks_alike => visible(line),
        line => line.into(),
    };
    let is_told = |line: &str| {
        finding.message.contains(if line.trim().is_empty() {
            "nothing"
        } else {
            line.trim()
        })
    };
    (!is_told(expected) || !is_told(actual)).then(|| {
        format!(
            "      expected: {}\n      actual:   {}\n",
            show(expected),
            show(actual)
        )
    })
}

/// The other cases of a fault. Without a fix to show that they are one fault, each says what it found.
fn other_cases(finding: &FindingReport, work: &SubmissionReport) -> String {
    let is_other = |case: &&CaseReport| {
        finding.cases.contains(&case.id) && Some(&case.id) != finding.case.as_ref()
    };
    let (hidden, visible): (Vec<_>, Vec<_>) = work
        .cases
        .iter()
        .filter(is_other)
        .partition(|case| case.hidden);
    let (mut text, mut told, mut names) = (
        String::new(),
        BTreeSet::from([&finding.message]),
        Vec::new(),
    );
    for case in visible {
        match case
            .message
            .as_ref()
            .filter(|_| finding.fix.is_none() && case.verdict != Verdict::BuildFailed)
        {
            Some(message) if told.len() <= MOST_TOLD && told.insert(message) => {
                text += &labelled(
                    "also:     ",
                    &format!("{}: {}", case.id, shorten(message, 2 * WIDTH)),
                );
            }
            _ => names.push(case.id.clone()),
        }
    }
    text.extend(named(names, hidden.len()).map(|names| labelled("also in:  ", &names)));
    text
}

fn named(visible: Vec<String>, hidden: usize) -> Option<String> {
    let all = [
        (!visible.is_empty()).then(|| list(&visible)),
        (hidden > 0).then(|| count(hidden, "hidden case")),
    ];
    Some(Vec::from_iter(all.into_iter().flatten()).join(" and ")).filter(|it| !it.is_empty())
}

/// `with_replay` is for someone who has the files that the command names.
pub fn finding(finding: &FindingReport, work: &SubmissionReport, with_replay: bool) -> String {
    let mut text = wrap(
        &format!("  {} {}", finding.cost(), finding.summary),
        WIDTH,
        6,
    ) + "\n";
    text.extend(
        finding
            .cause
            .iter()
            .map(|cause| labelled("", &format!("{cause}."))),
    );
    text += &excerpt(finding);
    if finding.hidden {
        text += &labelled(
            "",
            &format!(
                "This shows in {}.",
                count(finding.cases.len(), "hidden case")
            ),
        );
    } else {
        if finding.message.contains('\n') {
            text += &indented(&finding.message);
        } else if finding.message != finding.summary {
            // The input has a line of its own.
            let message = finding.message.split(", for the input ").next();
            text += &labelled("", message.unwrap_or_default());
        }
        text += &tried(finding);
        text.extend(difference(finding));
        if let Some(script) = &finding.shrunk {
            text += &format!("      A short input that shows it:\n{}", indented(script));
        }
        text.extend((!finding.is_of_wording).then(|| other_cases(finding, work)));
        if with_replay && let Some(command) = &finding.replay {
            text += &format!("      replay:   {command}\n");
        }
    }
    if finding.places.len() > 1 && finding.cell.is_none() {
        text += &labelled("lines:    ", &finding.places.join(", "));
    }
    text.extend(finding.hint.iter().map(|hint| labelled("hint:     ", hint)));
    printable(&text)
}

/// Many differences of wording as one item, so that they do not bury a fault. The likest lines are the examples.
fn wording(findings: &[&FindingReport]) -> String {
    let cost = match findings.iter().map(|it| it.points).sum() {
        Points::ZERO => "(no cost)".into(),
        points => format!("-{points}"),
    };
    let likeness = |finding: &FindingReport| {
        let (expected, actual) = finding.expected.as_ref().zip(finding.actual.as_ref())?;
        Some((100.0 * strsim::normalized_levenshtein(expected, actual)) as u32)
    };
    let mut examples = Vec::from_iter(findings.iter().filter(|it| !it.hidden));
    examples.sort_by_key(|it| (it.points == Points::ZERO, Reverse(likeness(it))));
    let examples = examples
        .iter()
        .take(MOST_WORDINGS)
        .map(|it| labelled("", &it.message));
    format!(
        "  {cost} the wording differs in {} lines, such as:\n{}",
        findings.len(),
        String::from_iter(examples)
    )
}

fn what_works(work: &SubmissionReport) -> Option<String> {
    let passed = work
        .cases
        .iter()
        .filter(|case| case.verdict == Verdict::Pass);
    let (waiting, passed): (Vec<&CaseReport>, Vec<_>) = passed.partition(|case| case.unsure);
    let (hidden, visible): (Vec<_>, Vec<&CaseReport>) =
        passed.into_iter().partition(|case| case.hidden);
    let (passed, all) = (hidden.len() + visible.len(), work.cases.len());
    let mut faults = work
        .findings
        .iter()
        .filter(|it| !it.is_of_wording)
        .peekable();
    let are_all_small =
        faults.peek().is_some() && faults.all(|it| it.fix.is_some() && !it.fix_is_borrowed);
    let mut text = match named(
        visible.iter().map(|case| case.id.clone()).collect(),
        hidden.len(),
    ) {
        Some(_) if passed == all => "Your program passes every case.".into(),
        Some(names) => format!("Your program passes {passed} of {all} cases: {names}."),
        None => String::new(),
    };
    if !waiting.is_empty() {
        text += &format!(
            " It gets the points of {} for now.",
            count(waiting.len(), if passed > 0 { "more case" } else { "case" })
        );
    }
    text.extend(are_all_small.then_some(" Small changes at the lines below make it work."));
    (!text.is_empty()).then(|| wrap(text.trim_start(), WIDTH, 0) + "\n")
}

pub fn render(report: &Report, work: &SubmissionReport, with_replay: bool) -> String {
    let describe = |found: &FindingReport| {
        if found.forgiven {
            return wrap(&format!("  {} {}", found.cost(), found.summary), WIDTH, 6) + "\n";
        }
        let mut text = finding(found, work, with_replay);
        if let Some(fix) = &found.fix
            && report.shows_fixes
            && !found.fix_is_borrowed
        {
            text += &format!("      A change that mends it:\n{}", indented(fix));
        }
        text
    };
    let mut text = format!("{}\n{}: {}\n", report.title, work.id, work.score_text());
    text.extend(
        work.sum()
            .map(|sum| wrap(&format!("Sum: {sum}"), WIDTH, 2) + "\n"),
    );
    text.extend(work.late.iter().map(|late| late.describe() + "\n"));
    if work.is_provisional() {
        text += "This mark is provisional: the course staff will decide on a difference in your\noutput. You need not do anything.\n";
    }
    text.extend(what_works(work));
    text.push('\n');
    text.extend(
        work.findings_under(None)
            .map(|found| describe(found) + "\n"),
    );
    for criterion in &work.criteria {
        let title = report.title_of(&criterion.id);
        let score = criterion
            .score
            .filter(|_| !work.is_unmarked(criterion))
            .map_or("?".into(), |score| score.to_string());
        let title = if work.is_unmarked(criterion) {
            format!("{title} (not marked yet)")
        } else {
            title.into()
        };
        let title = title.trim_start();
        let row = format!(
            "{} {score:>5} / {:<4} {title}",
            pad(&criterion.id, 22),
            criterion.max_score
        );
        // A lone criterion would only repeat the mark.
        text.extend(
            (work.criteria.len() > 1 || criterion.score.is_none())
                .then(|| format!("{}\n", row.trim_end())),
        );
        let (wordings, faults): (Vec<_>, Vec<_>) = (work.findings_under(Some(&criterion.id)))
            .partition(|it| it.is_of_wording && !it.forgiven);
        text.extend(faults.into_iter().map(describe));
        match wordings[..] {
            [_, _, _, ..] => text += &wording(&wordings),
            _ => text.extend(wordings.into_iter().map(describe)),
        }
        text.extend(
            work.overrides
                .iter()
                .filter(|made| made.criterion == criterion.id)
                .map(|made| wrap(&format!("  {}", made.describe()), WIDTH, 6) + "\n"),
        );
    }
    if !work.comments.is_empty() {
        text += "\nComments\n";
        for comment in &work.comments {
            text += &wrap(&format!("  {}", comment.describe()), WIDTH, 4);
            text.push('\n');
        }
    }
    printable(&text)
}
