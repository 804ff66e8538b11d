//! How late each submission is, and what that costs.
//!
//! Lateness is elapsed time, so a day that daylight saving shortens or lengthens still counts 24 hours.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Context, Result, bail, ensure};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::base::files::base_name;
use crate::base::text::sheet::{Row, Sheet};
use crate::base::text::time::{Moment, zone_named};
use crate::base::text::{CodePage, list, quoted};
use crate::intake::directory::Directory;
use crate::intake::matching::{ID_HEADINGS, People};
use crate::intake::worksheet;
use crate::intake::{Class, Submission};
use crate::suite::spec::LatePolicy;

const DAY: i64 = 24 * 3600;
const DRAFT: &str =
    "Moodle lists this as a draft that was never handed in; its last change was taken as its time";
const TIME_HEADINGS: [&str; 4] = [
    "submitted",
    "submitted at",
    "submission_timestamp",
    "제출일시",
];

/// The deadline and the sheets about it, as the command line gives them.
pub struct Deadline<'a> {
    pub due: &'a str,
    pub timezone: Option<&'a str>,
    /// Where two sheets list a student, the later sheet counts.
    pub submitted: Vec<&'a Path>,
    pub extensions: Vec<&'a Path>,
    pub code_page: CodePage,
}

/// How late one submission is.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Lateness {
    /// When the work was handed in and when it was due, in UTC.
    pub times: Option<(String, String)>,
    pub seconds: i64,
    pub percent: u32,
    pub review: Option<String>,
}

/// How late one student's attempts are.
#[derive(Default)]
pub struct Timing {
    pub last: Lateness,
    /// For each smaller penalty, the last attempt that has it.
    pub cheaper: Vec<(Submission, Lateness)>,
}

/// A moment by which work is due.
#[derive(Clone, Copy, PartialEq)]
struct Due {
    at: Timestamp,
    /// It was given without seconds, so all of its minute is in time.
    is_to_the_minute: bool,
}

impl Due {
    /// Any doubt goes to the student: of two moments that the clock shows alike, the later.
    fn parse(text: &str, zone: &TimeZone) -> Result<Self> {
        static SECONDS: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"\d:\d\d:\d\d").expect("the pattern is valid"));
        let moment = Moment::parse(text)?;
        Ok(Self {
            at: moment.resolve(zone)?[1],
            is_to_the_minute: moment.has_time && !SECONDS.is_match(text),
        })
    }

    fn lateness_of(self, time: Timestamp, policy: &LatePolicy) -> Lateness {
        let elapsed = (time.as_second() - self.at.as_second()).max(0);
        let counted = if self.is_to_the_minute {
            elapsed - elapsed % 60
        } else {
            elapsed
        };
        Lateness {
            times: Some((time.to_string(), self.at.to_string())),
            seconds: if counted == 0 { 0 } else { elapsed },
            percent: penalty(policy, counted),
            review: None,
        }
    }
}

impl Deadline<'_> {
    /// One for each submission of the class, in order. The members of a team share one.
    pub fn assess(&self, policy: &LatePolicy, class: &mut Class) -> Result<Vec<Timing>> {
        let zone = self.zone(policy)?;
        let due = Due::parse(self.due, &zone).context("--due is wrong")?;
        let handed_in = |text: &str| {
            let moment = Moment::parse(text)?;
            ensure!(moment.has_time, "{} has no time of day", quoted(text));
            Ok(moment.resolve(&zone)?[0])
        };
        let headings = [&TIME_HEADINGS[..], &worksheet::TIME_HEADINGS].concat();
        let times = self.read_sheets(&self.submitted, &headings, class, |sheet, row| {
            let text = row.get(sheet.require(&headings)?);
            // Moodle writes a dash for no time.
            if text.is_empty() || text == "-" {
                return Ok(None);
            }
            Ok(Some((handed_in(&text)?, worksheet::is_draft(sheet, row))))
        })?;
        let known_doubts = class.review.len();
        let mut extensions = self.read_sheets(
            &self.extensions,
            &["due", "days", "hours"],
            class,
            |sheet, row| extended(sheet, row, due, &zone),
        )?;
        let stray_extension = class.review.get(known_doubts).map(|doubt| {
            format!("this is late, and an extension may have been meant for it ({doubt})")
        });
        for (&index, own) in extensions.iter_mut().filter(|(_, own)| own.at < due.at) {
            *own = due;
            let note = "the extension ends before the class's deadline, so that deadline was used";
            class.submissions[index].notes.push(note.into());
        }

        let mut all = Vec::new();
        for index in 0..class.submissions.len() {
            let owner = owner_of(&class.submissions, index);
            let work = &class.submissions[owner];
            let due = extensions.get(&owner).unwrap_or(&due);
            let in_archive = |work: &Submission| handed_in(work.student.submitted.as_ref()?).ok();
            let time = times.get(&owner).copied();
            let mut last = match time.or_else(|| Some((in_archive(work)?, false))) {
                Some((time, is_draft)) => Lateness {
                    review: is_draft.then(|| DRAFT.into()),
                    ..due.lateness_of(time, policy)
                },
                None => unknown_lateness(work),
            };
            if last.percent > 0 && last.review.is_none() && !extensions.contains_key(&owner) {
                last.review.clone_from(&stray_extension);
            }
            let dated = work
                .attempts
                .iter()
                .filter_map(|attempt| Some((in_archive(attempt)?, attempt)));
            let mut dated: Vec<_> = dated.collect();
            dated.sort_by_key(|(time, _)| *time);
            let mut cheaper = BTreeMap::new();
            for (time, attempt) in dated {
                let lateness = due.lateness_of(time, policy);
                if lateness.percent < last.percent {
                    let work = class.submissions[index].with_files_of(attempt);
                    cheaper.insert(lateness.percent, (work, lateness));
                }
            }
            all.push(Timing {
                last,
                cheaper: cheaper.into_values().rev().collect(),
            });
        }
        Ok(all)
    }

    fn zone(&self, policy: &LatePolicy) -> Result<TimeZone> {
        let of_due = Moment::parse(self.due).context("--due is wrong")?.zone();
        match (self.timezone, of_due, &policy.timezone) {
            (Some(name), ..) => zone_named(name),
            (None, Some(zone), _) => Ok(zone),
            (None, None, Some(name)) => zone_named(name),
            (None, None, None) => Ok(TimeZone::system()),
        }
    }

    /// The value that the sheets give for each submission that they list.
    fn read_sheets<T: Copy + PartialEq>(
        &self,
        paths: &[&Path],
        value_headings: &[&str],
        class: &mut Class,
        value_of: impl Fn(&Sheet, &Row) -> Result<Option<T>>,
    ) -> Result<BTreeMap<usize, T>> {
        let mut values = BTreeMap::new();
        for path in paths {
            values.extend(self.read_sheet(path, value_headings, class, &value_of)?);
        }
        Ok(values)
    }

    fn read_sheet<T: Copy + PartialEq>(
        &self,
        path: &Path,
        value_headings: &[&str],
        class: &mut Class,
        value_of: impl Fn(&Sheet, &Row) -> Result<Option<T>>,
    ) -> Result<BTreeMap<usize, T>> {
        let mut values = BTreeMap::new();
        let sheet = Sheet::read(path, self.code_page, &ID_HEADINGS, value_headings)?;
        sheet.require(value_headings)?;
        let (people, directory) = (People::of(&sheet), Directory::of(&class.submissions));
        for (row, found) in sheet
            .rows
            .iter()
            .zip(people.matches(&sheet.rows, &directory))
        {
            let (id, place) = (people.id(row), sheet.place(row));
            if found.submissions.is_empty() && people.is_summary(row) {
                continue;
            }
            let value = sheet.ensure_fits(row).and_then(|()| value_of(&sheet, row));
            let Some(value) = value.with_context(|| place.clone())? else {
                continue;
            };
            match found.submissions[..] {
                [] if id.is_empty() => class.review.push(format!(
                    "{}, line {}: the row names no student, and was not read",
                    base_name(&sheet.name),
                    row.line
                )),
                [] => class.review.push(format!(
                    "{}: no submission matches {}",
                    base_name(&sheet.name),
                    quoted(&id)
                )),
                [index] => {
                    let earlier = values.insert(owner_of(&class.submissions, index), value);
                    ensure!(
                        earlier.is_none_or(|earlier| earlier == value),
                        "{place}: {id} is listed twice, with different times"
                    );
                }
                _ => bail!(
                    "{place}: {} could be {}; use the whole id",
                    quoted(&id),
                    list(
                        found
                            .submissions
                            .iter()
                            .map(|&index| directory.students[index].id)
                    )
                ),
            }
        }
        Ok(values)
    }
}

/// The submission itself or, for a member of a team, the team's.
fn owner_of(class: &[Submission], index: usize) -> usize {
    let team = class[index].student.team.as_ref();
    team.and_then(|id| class.binary_search_by(|work| work.student.id.cmp(id)).ok())
        .unwrap_or(index)
}

fn unknown_lateness(work: &Submission) -> Lateness {
    let review = match work.student.marked_late {
        Some(true) => Some(
            "Canvas marks this LATE but gives no time, so no penalty was applied; give the time with --submitted",
        ),
        None if !work.files.is_empty() => Some(
            "there is no time for this hand-in, so no late penalty was applied; give it with --submitted",
        ),
        _ => None,
    };
    Lateness {
        review: review.map(String::from),
        ..Lateness::default()
    }
}

fn extended(sheet: &Sheet, row: &Row, due: Due, zone: &TimeZone) -> Result<Option<Due>> {
    let cell = |heading| {
        sheet
            .column(&[heading])
            .map(|column| row.get(column))
            .filter(|text| !text.is_empty())
    };
    if let Some(text) = cell("due") {
        return Due::parse(&text, zone).map(Some);
    }
    let amount = |heading| {
        let parse = |text: String| {
            text.replace(',', ".")
                .parse::<f64>()
                .ok()
                .filter(|amount| (0.0..=9000.0).contains(amount))
                .with_context(|| format!("{} is not a number of {heading}", quoted(&text)))
        };
        cell(heading).map(parse).transpose()
    };
    let (days, hours) = match (amount("days")?, amount("hours")?) {
        (None, None) => return Ok(None),
        (days, hours) => (days.unwrap_or(0.0), hours.unwrap_or(0.0)),
    };
    // Whole days keep the time on the clock, as a student would expect.
    let whole_days = due
        .at
        .to_zoned_datetime(zone.clone())
        .checked_add(jiff::Span::new().try_days(days as i64)?)?;
    let rest = SignedDuration::from_secs(((days.fract() * 24.0 + hours) * 3600.0) as i64);
    Ok(Some(Due {
        at: whole_days.timestamp().checked_add(rest)?,
        ..due
    }))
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
