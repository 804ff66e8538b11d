//! Moments as people and spreadsheets write them.

use std::sync::LazyLock;

use anyhow::{Context, Result, bail, ensure};
use jiff::Timestamp;
use jiff::civil::{Date, DateTime, Time};
use jiff::tz::{AmbiguousOffset, Offset, TimeZone};
use regex::Regex;

use super::quoted;

static MOMENT: LazyLock<Regex> = LazyLock::new(|| {
    let date = r"(?<a>\d{1,4})\s*[-/.년]\s*(?<b>\d{1,2})\s*[-/.월]\s*(?<c>\d{1,4})[.일]?";
    let time = r"(?<before>오전|오후|am|pm)?\s*(?<hour>\d{1,2}):(?<minute>\d\d)(?::(?<second>\d\d)(?:[.,]\d+)?)?\s*(?<after>am|pm)?";
    let zone =
        r"(?<offset>z|utc|gmt|[-+]\d\d(?::?\d\d)?)?\s*\[?(?<zone>[a-z_]+(?:/[-+\w]+)+|utc)?\]?";
    Regex::new(&format!(r"(?i)^{date}(?:[t,\s]+{time})?\s*{zone}$")).expect("the pattern is valid")
});

pub struct Moment {
    local: DateTime,
    offset: Option<Offset>,
    zone: Option<TimeZone>,
    pub has_time: bool,
}

pub fn zone_named(name: &str) -> Result<TimeZone> {
    TimeZone::get(name).ok().with_context(|| {
        format!(
            "there is no time zone {}; names look like Asia/Seoul",
            quoted(name)
        )
    })
}

/// "Sunday, 17 May 2026" and "May 17, 2026" as "2026-5-17"; the rest of the text stays.
fn with_month_as_number(text: &str) -> String {
    const MONTHS: &str = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec";
    static NAMED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(&format!(
            r"(?i)^(?:[a-z]+,? )??(?:(\d\d?)[ -])?({MONTHS})[a-z]*\.?[ -](?:(\d\d?),? )?(\d{{4}})"
        ))
        .expect("the pattern is valid")
    });
    let as_digits = |found: &regex::Captures| {
        let month = MONTHS
            .find(&found[2].to_lowercase())
            .map_or(0, |at| at / 4 + 1);
        format!(
            "{}-{month}-{}",
            &found[4],
            found.get(1).or(found.get(3)).map_or("", |day| day.as_str())
        )
    };
    NAMED.replace(text, as_digits).into_owned()
}

impl Moment {
    /// A date alone means its last second.
    pub fn parse(text: &str) -> Result<Self> {
        let advice = || {
            format!(
                "{} is not a time; write it like 2026-05-17 23:59",
                quoted(text)
            )
        };
        let in_digits = with_month_as_number(text.trim());
        let found = MOMENT.captures(&in_digits).with_context(advice)?;
        let number = |name: &str| {
            found
                .name(name)
                .and_then(|digits| digits.as_str().parse::<i16>().ok())
                .unwrap_or(0)
        };
        let (year, month, day) = match (number("a"), number("b"), number("c")) {
            (year @ 1000.., month, day) => (year, month, day),
            (day @ 13.., month, year @ 1000..) | (month, day @ 13.., year @ 1000..) => {
                (year, month, day)
            }
            (month, day, year @ 1000..) if month == day => (year, month, day),
            _ => bail!(
                "{} could be read day first or month first; write it like 2026-05-17 23:59",
                quoted(text)
            ),
        };
        let half = found
            .name("before")
            .or(found.name("after"))
            .map(|half| half.as_str().to_lowercase());
        let hour = half.map_or(number("hour"), |half| {
            number("hour") % 12
                + if ["pm", "오후"].contains(&half.as_str()) {
                    12
                } else {
                    0
                }
        });
        let has_time = found.name("hour").is_some();
        let (hour, minute, second) = if has_time {
            (hour, number("minute"), number("second"))
        } else {
            (23, 59, 59)
        };
        let small = |value: i16| i8::try_from(value).unwrap_or(-1);
        let date = Date::new(year, small(month), small(day))
            .ok()
            .with_context(advice)?;
        let local = date.to_datetime(
            Time::new(small(hour), small(minute), small(second), 0)
                .ok()
                .with_context(advice)?,
        );
        let offset = found.name("offset").map(|offset| {
            let digits = format!(
                "{:0<4}",
                offset
                    .as_str()
                    .replace(|letter: char| !letter.is_ascii_digit(), "")
            );
            let seconds = digits[..2].parse::<i32>().unwrap_or(0) * 3600
                + digits[2..].parse::<i32>().unwrap_or(0) * 60;
            Offset::from_seconds(if offset.as_str().starts_with('-') {
                -seconds
            } else {
                seconds
            })
            .ok()
            .with_context(advice)
        });
        Ok(Self {
            local,
            offset: offset.transpose()?,
            zone: found
                .name("zone")
                .map(|name| zone_named(name.as_str()))
                .transpose()?,
            has_time,
        })
    }

    /// The zone that it names itself, if any.
    pub fn zone(&self) -> Option<TimeZone> {
        self.zone.clone().or(self.offset.map(TimeZone::fixed))
    }

    /// The earliest and the latest instant that it can mean; they differ in the hour that daylight saving repeats.
    pub fn resolve(&self, default_zone: &TimeZone) -> Result<[Timestamp; 2]> {
        let zone = self
            .offset
            .map(TimeZone::fixed)
            .or(self.zone.clone())
            .unwrap_or_else(|| default_zone.clone());
        let ambiguous = zone.to_ambiguous_timestamp(self.local);
        ensure!(
            !matches!(ambiguous.offset(), AmbiguousOffset::Gap { .. }),
            "{} never happened: the clocks skipped it for daylight saving",
            self.local
        );
        Ok([ambiguous.earlier()?, ambiguous.later()?])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_gives_the_same_instant() {
        let seoul = TimeZone::fixed(Offset::constant(9));
        let spellings = [
            "2026-05-17 23:59",
            "2026-05-17T14:59:00Z",
            "2026-05-17 07:59:00.123456000 -07:00",
            "2026/5/17 11:59 PM",
            "2026. 5. 17. 오후 11:59:00",
            "5/17/2026 23:59",
            "17.05.2026 23:59",
            "Sunday, 17 May 2026, 11:59 PM",
            "May 17, 2026 23:59",
        ];
        for text in spellings {
            assert_eq!(
                Moment::parse(text).unwrap().resolve(&seoul).unwrap()[0].to_string(),
                "2026-05-17T14:59:00Z",
                "{text}"
            );
        }
    }

    #[test]
    fn doubtful_dates_are_refused() {
        for text in [
            "01/02/2026 10:00",
            "2026-02-30",
            "45000.5",
            "2026-05-17 25:00",
            "2026-05-17 10:00 Mars/Olympus",
        ] {
            assert!(Moment::parse(text).is_err(), "{text}");
        }
    }
}
