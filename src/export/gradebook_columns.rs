//! Where the marks go in a gradebook of Canvas or Brightspace, or a Moodle worksheet.

use anyhow::{Result, bail, ensure};

use crate::intake::roster::is_row_of_maxima;
use crate::intake::worksheet;
use crate::judgement::Lms;
use crate::points::Points;
use crate::text::list;
use crate::text::sheet::{Row, Sheet};

/// The columns to fill in one LMS's file.
pub struct Columns {
    pub grade: usize,
    pub comments: Option<usize>,
    pub maximum: Option<Points>,
    pub lms: Lms,
    has_decimal_comma: bool,
    /// Says which column was taken, where no heading told.
    pub doubt: Option<String>,
}

impl Columns {
    fn new(lms: Lms, grade: usize, maximum: Option<Points>) -> Self {
        Self {
            grade,
            comments: None,
            maximum,
            lms,
            has_decimal_comma: false,
            doubt: None,
        }
    }

    pub fn spell(&self, score: Points) -> String {
        if self.has_decimal_comma {
            score.to_string().replace('.', ",")
        } else {
            score.to_string()
        }
    }
}

pub fn of(sheet: &Sheet, wanted: Option<&str>) -> Result<Columns> {
    if worksheet::id_column(sheet).is_some() {
        of_moodle(sheet, wanted)
    } else if sheet
        .column(&["OrgDefinedId", "End-of-Line Indicator"])
        .is_some()
    {
        of_brightspace(sheet, wanted)
    } else {
        of_canvas(sheet, wanted)
    }
}

fn points(text: &str) -> Option<Points> {
    Points::parse(text).filter(|points| *points > Points::ZERO)
}

pub fn holds_maxima(row: &Row) -> bool {
    (0..row.cells.len()).any(|column| is_row_of_maxima(&row.get(column)))
}

/// The title in a heading such as "Homework 3 (123)".
fn title_of(heading: &str) -> Option<&str> {
    let (title, id) = heading.trim().strip_suffix(')')?.rsplit_once('(')?;
    id.parse::<u64>().is_ok().then_some(title.trim())
}

fn of_canvas(sheet: &Sheet, wanted: Option<&str>) -> Result<Columns> {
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
    Ok(Columns::new(
        Lms::Canvas,
        grade,
        maxima.and_then(|row| points(&row.get(grade))),
    ))
}

fn of_moodle(sheet: &Sheet, wanted: Option<&str>) -> Result<Columns> {
    let maximum = sheet
        .column(&worksheet::MAXIMUM_HEADINGS)
        .or_else(|| worksheet::maximum_by_shape(sheet));
    let headed =
        sheet.require(&wanted.map_or(worksheet::GRADE_HEADINGS.to_vec(), |wanted| vec![wanted]));
    let (grade, doubt) = match (headed, maximum) {
        (Ok(grade), _) => (grade, None),
        // Moodle puts the grade just before its maximum.
        (Err(_), Some(maximum @ 2..)) if wanted.is_none() => {
            let heading = &sheet.header[maximum - 1];
            (
                maximum - 1,
                Some(format!(
                    "retake does not know this worksheet's language; it put the marks under `{heading}`, and wrote no comments"
                )),
            )
        }
        (Err(error), _) => return Err(error.context("name the grade's column with --column")),
    };
    let written_maximum = maximum
        .zip(sheet.rows.first())
        .map(|(column, row)| row.get(column))
        .unwrap_or_default();
    let is_comma_language = sheet.column(&worksheet::WITH_DECIMAL_COMMA).is_some();
    Ok(Columns {
        comments: sheet.column(&worksheet::COMMENT_HEADINGS),
        has_decimal_comma: written_maximum.contains(',')
            || (is_comma_language && !written_maximum.contains('.')),
        doubt,
        ..Columns::new(Lms::Moodle, grade, points(&written_maximum))
    })
}

/// Its headings are like `HW1 Points Grade <Numeric MaxPoints:100 Weight:10>`.
fn of_brightspace(sheet: &Sheet, wanted: Option<&str>) -> Result<Columns> {
    let item = |column: usize| {
        Some((
            column,
            sheet.header[column].split_once(" Points Grade")?.0.trim(),
        ))
    };
    let items: Vec<_> = (0..sheet.header.len()).filter_map(item).collect();
    ensure!(
        !items.is_empty(),
        "{} has no heading like \"HW1 Points Grade\"; export the gradebook with points",
        sheet.name
    );
    let wanted = wanted.unwrap_or_default().to_lowercase();
    let mut matching: Vec<_> = items
        .iter()
        .filter(|(_, title)| title.to_lowercase() == wanted)
        .collect();
    if matching.is_empty() {
        matching = items
            .iter()
            .filter(|(column, _)| sheet.header[*column].to_lowercase().contains(&wanted))
            .collect();
    }
    let [&(grade, _)] = matching[..] else {
        bail!(
            "say which column of {} to fill, with --column; its assignments are {}",
            sheet.name,
            list(items.iter().map(|(_, title)| format!("\"{title}\"")))
        )
    };
    let maximum = sheet.header[grade]
        .split_once("MaxPoints:")
        .and_then(|(_, rest)| points(rest.split([' ', '>']).next()?));
    Ok(Columns::new(Lms::Brightspace, grade, maximum))
}
