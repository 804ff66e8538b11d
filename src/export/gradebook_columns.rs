//! Where the marks go in a Canvas gradebook or a Moodle worksheet.

use anyhow::{Context, Result, bail, ensure};

use crate::intake::roster::is_row_of_maxima;
use crate::points::Points;
use crate::text::list;
use crate::text::sheet::{Row, Sheet};

/// The columns to fill in one LMS's file.
pub struct Columns {
    pub grade: usize,
    pub comments: Option<usize>,
    pub maximum: Option<Points>,
}

fn points(text: &str) -> Option<Points> {
    let points = Points::from_f64(text.replace(',', ".").parse().ok()?).ok()?;
    (points > Points::ZERO).then_some(points)
}

pub fn holds_maxima(row: &Row) -> bool {
    (0..row.cells.len()).any(|column| is_row_of_maxima(&row.get(column)))
}

/// The title in a heading such as "Homework 3 (123)".
fn title_of(heading: &str) -> Option<&str> {
    let (title, id) = heading.trim().strip_suffix(')')?.rsplit_once('(')?;
    id.parse::<u64>().is_ok().then_some(title.trim())
}

pub fn of_canvas(sheet: &Sheet, wanted: Option<&str>) -> Result<Columns> {
    let headed = |fits: &dyn Fn(&str) -> bool| -> Vec<usize> {
        (0..sheet.header.len())
            .filter(|&column| fits(sheet.header[column].trim()))
            .collect()
    };
    let assignments = headed(&|heading| title_of(heading).is_some());
    let mut matching = assignments.clone();
    if let Some(wanted) = wanted.map(str::to_lowercase) {
        matching = headed(&|heading| {
            [heading, title_of(heading).unwrap_or(heading)]
                .iter()
                .any(|text| text.to_lowercase() == wanted)
        });
        if matching.is_empty() {
            matching = headed(&|heading| {
                title_of(heading).is_some() && heading.to_lowercase().contains(&wanted)
            });
        }
    }
    ensure!(
        !matching.is_empty() || !assignments.is_empty(),
        "{} has no heading like \"Title (123)\"; name the column to fill with --column",
        sheet.name
    );
    let [grade] = matching[..] else {
        bail!(
            "say which column of {} to fill, with --column; its assignments are {}",
            sheet.name,
            list(
                assignments
                    .iter()
                    .map(|&column| format!("\"{}\"", sheet.header[column]))
            )
        )
    };
    let maxima = sheet.rows.iter().find(|row| holds_maxima(row));
    Ok(Columns {
        grade,
        comments: None,
        maximum: maxima.and_then(|row| points(&row.get(grade))),
    })
}

pub fn of_moodle(sheet: &Sheet, wanted: Option<&str>) -> Result<Columns> {
    let grade = sheet
        .require(&wanted.map_or(vec!["Grade", "성적"], |wanted| vec![wanted]))
        .context("name the grade's column with --column")?;
    let maximum = sheet.column(&["Maximum Grade", "최고 성적", "최대 성적"]);
    Ok(Columns {
        grade,
        comments: sheet.column(&["Feedback comments", "피드백 코멘트"]),
        maximum: maximum.and_then(|column| points(&sheet.rows.first()?.get(column))),
    })
}
