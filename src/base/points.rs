//! Marks as whole hundredths, so that sums are exact and the same on every machine.

use std::borrow::Cow;
use std::fmt;
use std::iter::Sum;
use std::ops::{Add, Sub};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

const LARGEST: f64 = 1e6;

/// A mark, in whole hundredths.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Points(i64);

impl Points {
    pub const ZERO: Self = Self(0);
    pub const SMALLEST: Self = Self(1);

    pub const fn whole(points: i64) -> Self {
        Self(points * 100)
    }

    /// Zero if there are none.
    pub fn mean(all: impl Iterator<Item = Self> + Clone) -> Self {
        all.clone().sum::<Self>().share(1, all.count() as i64)
    }

    /// `numerator / denominator` of these points, to the nearest hundredth.
    pub fn share(self, numerator: i64, denominator: i64) -> Self {
        if denominator == 0 {
            return Self::ZERO;
        }
        let (scaled, denominator) = (
            i128::from(self.0) * i128::from(numerator),
            i128::from(denominator),
        );
        Self((2 * scaled + denominator).div_euclid(2 * denominator) as i64)
    }

    pub fn percent(self, percent: u32) -> Self {
        self.share(percent.into(), 100)
    }

    pub fn hundredths(self) -> i64 {
        self.0
    }

    pub fn as_f64(self) -> f64 {
        self.0 as f64 / 100.0
    }

    /// A mark as a person or a spreadsheet writes it, with a decimal point or comma.
    pub fn parse(text: &str) -> Option<Self> {
        let value: f64 = text.trim().replace(',', ".").parse().ok()?;
        Self::from_f64((value * 100.0).round() / 100.0).ok()
    }

    pub fn from_f64(value: f64) -> Result<Self, String> {
        let hundredths = (value * 100.0).round();
        if !value.is_finite() || value.abs() > LARGEST {
            Err(format!("points must lie within {LARGEST} of zero"))
        } else if (value * 100.0 - hundredths).abs() > 1e-6 {
            Err("points can have at most two decimals".into())
        } else {
            Ok(Self(hundredths as i64))
        }
    }
}

impl Add for Points {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl Sub for Points {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0)
    }
}

impl Sum for Points {
    fn sum<I: Iterator<Item = Self>>(points: I) -> Self {
        points.fold(Self::ZERO, Add::add)
    }
}

impl fmt::Display for Points {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.as_f64().to_string())
    }
}

impl Serialize for Points {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() && self.0 % 100 == 0 {
            serializer.serialize_i64(self.0 / 100)
        } else {
            serializer.serialize_f64(self.as_f64())
        }
    }
}

impl<'de> Deserialize<'de> for Points {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_f64(f64::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}

impl JsonSchema for Points {
    fn inline_schema() -> bool {
        true
    }
    fn schema_name() -> Cow<'static, str> {
        "Points".into()
    }
    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "number" })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shares_round_to_the_nearest_hundredth() {
        assert_eq!(Points::whole(1).share(2, 3).to_string(), "0.67");
        assert_eq!(Points::whole(75).percent(20).to_string(), "15");
        assert_eq!(
            (0..10)
                .map(|_| Points::from_f64(0.1).unwrap())
                .sum::<Points>(),
            Points::whole(1)
        );
    }

    #[test]
    fn odd_numbers_are_refused() {
        for value in [f64::NAN, f64::INFINITY, 1e9, 0.001] {
            assert!(Points::from_f64(value).is_err(), "{value}");
        }
    }
}
