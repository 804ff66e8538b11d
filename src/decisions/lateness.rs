//! How late each submission is, and what that costs.
//!
//! Lateness is elapsed time, so a day that daylight saving shortens or lengthens still counts 24 hours.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::intake::Class;
use crate::intake::roster::{Directory, ID_HEADINGS};
use crate::suite::spec::LatePolicy;
use crate::text::sheet::{Row, Sheet};
use crate::text::time::{Moment, zone_named};
use crate::text::{CodePage, quoted};

const DAY: i64 = 24 * 3600;
const TIME_HEADINGS: [&str; 3] = ["submitted", "submitted at", "제출일시"];

/// The deadline and the sheets about it, as the command line gives them.
pub struct Deadline<'a> {
    pub due: &'a str,
    pub timezone: Option<&'a str>,
    pub submitted: Option<&'a Path>,
    pub extensions: Option<&'a Path>,
    pub code_page: CodePage,
}

/// How late one submission is.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Lateness {
    /// When the work was handed in and when it was due, in UTC.
    pub times: Option<(String, String)>,
    pub seconds: i64,
    pub percent: u32,
    pub review: Option<String>,
}

impl Deadline<'_> {
    /// One for each submission of the class, in order.
    pub fn assess(&self, policy: &LatePolicy, class: &mut Class) -> Result<Vec<Lateness>> {
        let due = Moment::parse(self.due).context("--due is wrong")?;
        let named = self.timezone.map(zone_named).transpose()?.or(due.zone());
        let zone = named.map_or_else(
            || {
                policy
                    .timezone
                    .as_deref()
                    .map_or_else(|| Ok(TimeZone::system()), zone_named)
            },
            Ok,
        )?;
        // Any doubt goes to the student: the later deadline, and the earlier hand-in.
        let due = due.resolve(&zone).context("--due is wrong")?[1];
        let handed_in = |text: &str| {
            let moment = Moment::parse(text)?;
            ensure!(moment.has_time, "{} has no time of day", quoted(text));
            Ok(moment.resolve(&zone)?[0])
        };
        let mut times: Vec<Option<Timestamp>> = class
            .submissions
            .iter()
            .map(|work| handed_in(work.student.submitted.as_ref()?).ok())
            .collect();
        let mut dues = vec![due; times.len()];
        self.read_sheet(self.submitted, &TIME_HEADINGS, class, |sheet, row| {
            let text = row.get(sheet.require(&TIME_HEADINGS)?);
            (!text.is_empty()).then(|| handed_in(&text)).transpose()
        })?
        .into_iter()
        .for_each(|(index, time)| times[index] = Some(time));
        self.read_sheet(
            self.extensions,
            &["due", "days", "hours"],
            class,
            |sheet, row| extended(sheet, row, due, &zone),
        )?
        .into_iter()
        .for_each(|(index, time)| dues[index] = time);

        let assess = |((work, time), own_due): (
            (&crate::intake::Submission, Option<Timestamp>),
            Timestamp,
        )| {
            let Some(time) = time else {
                let review = match work.student.marked_late {
                    Some(true) => Some(
                        "Canvas marks this LATE but gives no time, so no penalty was applied; give the time with --submitted",
                    ),
                    None if !work.files.is_empty() => Some(
                        "there is no time for this hand-in, so no late penalty was applied; give it with --submitted",
                    ),
                    _ => None,
                };
                return Lateness {
                    review: review.map(String::from),
                    ..Lateness::default()
                };
            };
            let seconds = (time.as_second() - own_due.as_second()).max(0);
            Lateness {
                times: Some((time.to_string(), own_due.to_string())),
                seconds,
                percent: penalty(policy, seconds),
                review: None,
            }
        };
        Ok(class
            .submissions
            .iter()
            .zip(times)
            .zip(dues)
            .map(assess)
            .collect())
    }

    fn read_sheet(
        &self,
        path: Option<&Path>,
        value_headings: &[&str],
        class: &mut Class,
        value: impl Fn(&Sheet, &Row) -> Result<Option<Timestamp>>,
    ) -> Result<Vec<(usize, Timestamp)>> {
        let Some(path) = path else {
            return Ok(Vec::new());
        };
        let sheet = Sheet::read(path, self.code_page, &ID_HEADINGS)?;
        sheet.require(value_headings)?;
        let (id_column, directory) = (
            sheet.require(&ID_HEADINGS)?,
            Directory::of(&class.submissions),
        );
        let mut found: Vec<(usize, Timestamp)> = Vec::new();
        for row in &sheet.rows {
            let (id, place) = (row.get(id_column), sheet.place(row));
            let Some(time) = value(&sheet, row).with_context(|| place.clone())? else {
                continue;
            };
            match directory.find_one(&id, &class.submissions, &place)? {
                Some(index)
                    if found
                        .iter()
                        .any(|&(other, earlier)| other == index && earlier != time) =>
                {
                    bail!("{place}: {id} is listed twice, with different times")
                }
                Some(index) => found.push((index, time)),
                None => class.review.push(format!(
                    "{}: no submission matches {}",
                    crate::files::base_name(&sheet.name),
                    quoted(&id)
                )),
            }
        }
        Ok(found)
    }
}

fn extended(
    sheet: &Sheet,
    row: &Row,
    due: Timestamp,
    zone: &TimeZone,
) -> Result<Option<Timestamp>> {
    let cell = |heading| {
        sheet
            .column(&[heading])
            .map(|column| row.get(column))
            .filter(|text| !text.is_empty())
    };
    if let Some(text) = cell("due") {
        return Ok(Some(Moment::parse(&text)?.resolve(zone)?[1]));
    }
    let amount = |heading| {
        let parse = |text: String| {
            text.replace(',', ".")
                .parse()
                .ok()
                .filter(|amount| (0.0..=9000.0).contains(amount))
                .with_context(|| format!("{} is not a number of {heading}", quoted(&text)))
        };
        cell(heading).map(parse).transpose()
    };
    let (days, hours): (Option<f64>, Option<f64>) = (amount("days")?, amount("hours")?);
    // Whole days keep the time on the clock, as a student would expect.
    let whole_days = due
        .to_zoned_datetime(zone.clone())
        .checked_add(jiff::Span::new().try_days(days.unwrap_or(0.0) as i64)?)?;
    let rest = SignedDuration::from_secs(
        ((days.unwrap_or(0.0).fract() * 24.0 + hours.unwrap_or(0.0)) * 3600.0) as i64,
    );
    Ok(days
        .or(hours)
        .map(|_| whole_days.timestamp().checked_add(rest))
        .transpose()?)
}

fn penalty(policy: &LatePolicy, seconds: i64) -> u32 {
    if seconds <= i64::from(policy.grace_minutes) * 60 {
        0
    } else if seconds >= i64::from(policy.zero_after_hours) * 3600 {
        100
    } else {
        ((seconds + DAY - 1) / DAY * i64::from(policy.percent_per_day)).min(100) as u32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_started_day_costs_a_fifth_and_three_days_cost_all() {
        let percents = [0, 1, DAY, DAY + 1, 3 * DAY - 1, 3 * DAY]
            .map(|seconds| penalty(&LatePolicy::default(), seconds));
        assert_eq!(percents, [0, 20, 20, 40, 60, 100]);
    }
}
