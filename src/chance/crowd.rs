//! Simulations, whose results come of more draws than a search can steer. Many runs of each program
//! are compared instead.

use std::sync::LazyLock;

use anyhow::Result;
use regex::bytes::{Captures, Regex};

use super::player::{Player, draws_of};
use crate::recording::Recording;
use crate::suite::Case;

/// From this many draws on, a run is taken for a simulation.
const LEAST_DRAWS: usize = 300;
const RUNS: u32 = 16;
/// Means that are this many standard errors apart are not alike.
const ERRORS_ALLOWED: f64 = 4.5;

static NUMBER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"-?[0-9]+(?:\.([0-9]+))?").expect("the pattern is valid"));

/// How two programs' results stand to each other.
pub enum Likeness {
    Alike,
    /// Every run of one is beyond every run of the other. With each one's mean, the reference's first.
    Apart(f64, f64),
    Unknown,
}

/// The number that one place of the output holds, in many runs.
#[derive(Clone, Default)]
struct Column {
    values: Vec<f64>,
    /// The most that printing may have changed one by.
    rounding: f64,
}

pub fn is_simulation(recording: &Recording) -> bool {
    draws_of(recording).len() >= LEAST_DRAWS
}

pub fn compare(reference: &mut Player, student: &mut Player, case: &Case) -> Result<Likeness> {
    let (Some(theirs), Some(ours)) = (columns(reference, case)?, columns(student, case)?) else {
        return Ok(Likeness::Unknown);
    };
    if theirs.len() != ours.len() {
        return Ok(Likeness::Unknown);
    }
    if theirs
        .iter()
        .zip(&ours)
        .all(|(their, our)| their.is_like(our))
    {
        return Ok(Likeness::Alike);
    }
    // The student may print the same values in another order.
    let is_unmatched = |their: &Column| ours.iter().all(|our| their.is_apart_from(our));
    let apart = theirs
        .iter()
        .zip(&ours)
        .find(|(their, _)| is_unmatched(their));
    Ok(apart.map_or(Likeness::Unknown, |(their, our)| {
        Likeness::Apart(their.mean(), our.mean())
    }))
}

/// The student's run with the reference's numbers in place of its own, so that the rest can be compared.
pub fn with_numbers_of(expected: &Recording, actual: &Recording) -> Recording {
    let (output, mut mended) = (expected.output(), actual.clone());
    let mut numbers = NUMBER.find_iter(&output);
    for step in &mut mended.steps {
        let next = |own: &Captures| {
            numbers
                .next()
                .map_or(own[0].to_vec(), |number| number.as_bytes().to_vec())
        };
        step.output = NUMBER.replace_all(&step.output, next).into_owned();
    }
    mended
}

/// `None` unless all runs end well and print as many numbers.
fn columns(player: &mut Player, case: &Case) -> Result<Option<Vec<Column>>> {
    let mut columns: Vec<Column> = Vec::new();
    for run in 0..RUNS {
        let recording = player.play_in_full(case, 2000 + run)?;
        let output = recording.output();
        let found: Vec<_> = NUMBER.captures_iter(&output).collect();
        if !recording.has_ended_well() || (run > 0 && found.len() != columns.len()) {
            return Ok(None);
        }
        columns.resize(found.len(), Column::default());
        for (column, number) in columns.iter_mut().zip(found) {
            column
                .values
                .push(String::from_utf8_lossy(&number[0]).parse()?);
            column.rounding = number
                .get(1)
                .map_or(0.0, |decimals| 0.5 / 10_f64.powi(decimals.len() as i32));
        }
    }
    Ok(Some(columns))
}

impl Column {
    fn mean(&self) -> f64 {
        self.values.iter().sum::<f64>() / self.values.len() as f64
    }

    fn variance(&self) -> f64 {
        let mean = self.mean();
        self.values
            .iter()
            .map(|value| (value - mean).powi(2))
            .sum::<f64>()
            / (self.values.len() - 1) as f64
    }

    fn is_like(&self, other: &Self) -> bool {
        let error = ((self.variance() + other.variance()) / f64::from(RUNS)).sqrt();
        // A constant is not like something that plainly varies.
        let (least, most) = (
            self.variance().min(other.variance()),
            self.variance().max(other.variance()),
        );
        let rounding = self.rounding.max(other.rounding);
        let varies_alike = most.sqrt() <= 5.0 * least.sqrt() + 4.0 * rounding + 1e-9
            || most < 1.0 && rounding == 0.0;
        varies_alike
            && (self.mean() - other.mean()).abs() <= ERRORS_ALLOWED * error + rounding + 1e-9
    }

    fn is_apart_from(&self, other: &Self) -> bool {
        let rounding = self.rounding.max(other.rounding);
        let is_below = |low: &Self, high: &Self| {
            low.values
                .iter()
                .all(|one| high.values.iter().all(|next| one + rounding < *next))
        };
        is_below(self, other) || is_below(other, self)
    }
}
