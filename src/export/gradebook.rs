//! Filling marks into the gradebook file that a teacher exported from Canvas or Moodle.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail};

use crate::intake::roster::Directory;
use crate::points::Points;
use crate::report::Report;
use crate::score::SubmissionReport;
use crate::text::sheet::{self, Row, Sheet};
use crate::text::{CodePage, list};

const MOODLE_ID: [&str; 3] = ["Identifier", "식별자", "식별번호"];
const CANVAS_IDS: [&str; 3] = ["ID", "SIS User ID", "SIS Login ID"];

/// A gradebook with the marks in it, and what the teacher should know of that.
pub struct Filled {
    pub bytes: Vec<u8>,
    pub count: usize,
    /// Everyone who did not match or got no mark, with the reason.
    pub unmatched: Vec<String>,
    pub notes: Vec<String>,
}

/// Where things are in one LMS's file.
struct Columns {
    /// The surest first.
    ids: Vec<usize>,
    name: Option<usize>,
    grade: usize,
    comments: Option<usize>,
    maximum: Option<f64>,
}

fn amount(text: &str) -> Option<f64> {
    text.replace(',', ".")
        .parse()
        .ok()
        .filter(|&amount| amount > 0.0)
}

fn is_canvas_heading_row(row: &Row) -> bool {
    row.get(0).is_empty() || is_row_of_maxima(row)
}

fn is_row_of_maxima(row: &Row) -> bool {
    (0..row.cells.len()).any(|column| row.get(column) == "Points Possible")
}

fn canvas(sheet: &Sheet, wanted: Option<&str>) -> Result<Columns> {
    let has_id = |heading: &str| {
        heading
            .trim()
            .strip_suffix(')')
            .and_then(|rest| rest.rsplit_once('('))
            .is_some_and(|(_, id)| id.parse::<u64>().is_ok())
    };
    let assignments: Vec<_> = (0..sheet.header.len())
        .filter(|&column| has_id(&sheet.header[column]))
        .collect();
    let names = || {
        list(
            assignments
                .iter()
                .map(|&column| format!("\"{}\"", sheet.header[column])),
        )
    };
    let matching: Vec<_> = match wanted {
        None => assignments.clone(),
        Some(wanted) => {
            let is_exact = |&column: &usize| {
                [
                    sheet.header[column].trim(),
                    sheet.header[column]
                        .rsplit_once(" (")
                        .map_or("", |(title, _)| title),
                ]
                .iter()
                .any(|title| title.eq_ignore_ascii_case(wanted))
            };
            let exact: Vec<_> = (0..sheet.header.len()).filter(is_exact).collect();
            if exact.is_empty() {
                assignments
                    .iter()
                    .copied()
                    .filter(|&column| {
                        sheet.header[column]
                            .to_lowercase()
                            .contains(&wanted.to_lowercase())
                    })
                    .collect()
            } else {
                exact
            }
        }
    };
    anyhow::ensure!(
        !matching.is_empty() || !assignments.is_empty(),
        "{} has no heading like \"Title (123)\"; name the column to fill with --column",
        sheet.name
    );
    let [grade] = matching[..] else {
        bail!(
            "say which column of {} to fill, with --column; its assignments are {}",
            sheet.name,
            names()
        )
    };
    let maximum = sheet
        .rows
        .iter()
        .find(|row| is_row_of_maxima(row))
        .and_then(|row| amount(&row.get(grade)));
    Ok(Columns {
        ids: CANVAS_IDS
            .iter()
            .filter_map(|heading| sheet.column(&[heading]))
            .collect(),
        name: sheet.column(&["Student"]),
        grade,
        comments: None,
        maximum,
    })
}

fn moodle(sheet: &Sheet, id: usize, wanted: Option<&str>) -> Result<Columns> {
    let grade = sheet
        .require(&wanted.map_or(vec!["Grade", "성적"], |wanted| vec![wanted]))
        .context("name the grade's column with --column")?;
    let maximum = sheet
        .column(&["Maximum Grade", "최고 성적", "최대 성적"])
        .and_then(|column| amount(&sheet.rows.first()?.get(column)));
    let ids = [
        Some(id),
        sheet.column(&["ID number", "학번"]),
        sheet.column(&["Email address", "이메일 주소"]),
    ]
    .into_iter()
    .flatten()
    .collect();
    Ok(Columns {
        ids,
        name: sheet.column(&["Full name", "이름", "성명"]),
        grade,
        comments: sheet.column(&["Feedback comments", "피드백 코멘트"]),
        maximum,
    })
}

fn comment(work: &SubmissionReport) -> String {
    let faults = work
        .findings
        .iter()
        .map(|finding| format!("{} (-{})", finding.summary, finding.points));
    let lines: Vec<_> = faults
        .chain(work.overrides.iter().map(|made| made.describe()))
        .chain(work.late.iter().map(|late| late.describe()))
        .collect();
    // Moodle takes comments as HTML.
    sheet::inert(
        &lines
            .join(". ")
            .replace('&', "&amp;")
            .replace('<', "&lt;")
            .replace('>', "&gt;"),
    )
}

pub fn fill(
    report: &Report,
    path: &Path,
    column: Option<&str>,
    scale: bool,
    code_page: CodePage,
) -> Result<Filled> {
    let mut sheet = Sheet::read(path, code_page, &[&MOODLE_ID[..], &CANVAS_IDS].concat())?;
    let moodle_id = sheet.column(&MOODLE_ID);
    let columns =
        moodle_id.map_or_else(|| canvas(&sheet, column), |id| moodle(&sheet, id, column))?;
    let directory = Directory::new(report.submissions.iter().map(|work| {
        (
            work.id.as_str(),
            [
                Some(work.name.as_str()),
                work.number.as_deref(),
                work.email.as_deref(),
            ],
        )
    }));
    let students: Vec<usize> = (0..sheet.rows.len())
        .filter(|&at| {
            moodle_id.is_some()
                || !is_canvas_heading_row(&sheet.rows[at])
                || columns
                    .ids
                    .iter()
                    .any(|&id| !sheet.rows[at].get(id).is_empty())
        })
        .collect();
    let by_id = |row: &Row| {
        // Moodle writes "Participant 123".
        let key = |column: usize| {
            if Some(column) == moodle_id {
                row.get(column)
                    .replace(|letter: char| !letter.is_ascii_digit(), "")
            } else {
                row.get(column)
            }
        };
        columns
            .ids
            .iter()
            .map(|&column| directory.find(&key(column)))
            .find(|found| !found.is_empty())
            .unwrap_or_default()
    };
    let mut matches: BTreeMap<usize, Vec<usize>> = students
        .iter()
        .map(|&at| (at, by_id(&sheet.rows[at])))
        .collect();
    let label = |row: &Row| {
        columns
            .name
            .into_iter()
            .chain(columns.ids.first().copied())
            .map(|column| row.get(column))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let name_of = |at: usize| columns.name.map(|column| sheet.rows[at].get(column));
    // A name counts only when nobody shares it, and no number has settled the matter.
    for &at in &students {
        let is_unique = students
            .iter()
            .filter(|&&other| name_of(other) == name_of(at))
            .count()
            == 1;
        if !is_unique || !matches[&at].is_empty() {
            continue;
        }
        let found = name_of(at)
            .map(|name| directory.find(&name))
            .unwrap_or_default();
        if !found.is_empty()
            && !matches
                .values()
                .flatten()
                .any(|index| found.contains(index))
        {
            matches.insert(at, found);
        }
    }

    let mut filled = Filled {
        bytes: Vec::new(),
        count: 0,
        unmatched: Vec::new(),
        notes: Vec::new(),
    };
    let maximum = columns
        .maximum
        .and_then(|maximum| Points::from_f64(maximum).ok())
        .filter(|&maximum| maximum != report.max_score());
    if !scale && let Some(maximum) = maximum {
        filled.notes.push(format!(
            "the gradebook marks out of {maximum} and the report out of {}; --scale converts",
            report.max_score()
        ));
    }
    for (&at, found) in &matches {
        let row = &mut sheet.rows[at];
        let reason = match found[..] {
            [] => "has no submission".into(),
            [index] => match (&report.submissions[index], report.submissions[index].score) {
                _ if row.get(columns.grade).eq_ignore_ascii_case("EX") => {
                    "is excused, and was left so".into()
                }
                (work, Some(score)) => {
                    let score = match maximum {
                        Some(maximum) if scale => {
                            maximum.share(score.hundredths(), work.max_score.hundredths())
                        }
                        _ => score,
                    };
                    row.cells
                        .resize(row.cells.len().max(sheet.header.len()), String::new());
                    row.cells[columns.grade] = score.to_string();
                    columns
                        .comments
                        .filter(|&column| row.get(column).is_empty())
                        .into_iter()
                        .for_each(|column| row.cells[column] = comment(work));
                    filled.count += 1;
                    continue;
                }
                (_, None) => "was not graded".into(),
            },
            _ => format!(
                "could be {}",
                list(found.iter().map(|&index| &report.submissions[index].id))
            ),
        };
        filled.unmatched.push(format!("{} {reason}", label(row)));
    }
    let unlisted = report
        .submissions
        .iter()
        .enumerate()
        .filter(|(index, _)| !matches.values().any(|found| found[..] == [*index]));
    filled.unmatched.extend(
        unlisted.map(|(_, work)| format!("the submission {} has no row in the gradebook", work.id)),
    );
    // Moodle reads only commas.
    let delimiter = if moodle_id.is_none() && sheet.delimiter == b';' {
        b';'
    } else {
        b','
    };
    filled.bytes = sheet::write(
        [sheet.header]
            .into_iter()
            .chain(sheet.rows.into_iter().map(|row| row.cells)),
        delimiter,
    )?;
    Ok(filled)
}
