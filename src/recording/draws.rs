//! A program's random draws as data: those that retake chooses, and those that were made.
//!
//! Both are in one file in the run's folder. Keep its layout in step with the draws files in runtime/.

use serde::{Deserialize, Serialize};

pub const FILE: &str = ".retake-draws";
/// Later draws are neither chosen nor noted.
pub const MOST_DRAWS: usize = 1024;
/// As a choice, the last of any range.
pub const TOP: u32 = 0x7fff_ffff;
const FRACTION: u32 = u32::MAX;
/// Set in a site that is an address, not a line.
const BY_ADDRESS: u32 = 1 << 31;
const HEADER_WORDS: usize = 5;
const UNSEEDED: u32 = 1;
const RESEEDED: u32 = 2;

/// What a run is to draw.
#[derive(Clone, Default, Serialize)]
pub struct Plan {
    /// Each is taken modulo its draw's range.
    pub forced: Vec<u32>,
    /// Decides the draws after those, so that a loop which draws until it is content does end.
    pub seed: u32,
    pub unforced: Unforced,
}

/// Where the draws come from that are not forced.
#[derive(Clone, Copy, Default, Serialize)]
pub enum Unforced {
    #[default]
    Seeded,
    /// The same, but a library's shuffle leaves them in place.
    Still,
    /// From the program's own generator, where its draws can be told as choices.
    Own,
}

/// One draw that a program made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Draw {
    /// Below its range, or else out of 2³¹.
    pub choice: u32,
    range: u32,
    site: u32,
    /// What the program gets for choice 0.
    pub low: i32,
}

/// What one run drew.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Drawn {
    pub draws: Vec<Draw>,
    /// It made more draws than are noted.
    pub is_cut_short: bool,
    /// It drew before any call of `srand`.
    pub is_unseeded: bool,
    /// It gave `srand` the same seed again, after drawing.
    pub is_reseeded: bool,
}

impl Plan {
    pub fn of(forced: Vec<u32>) -> Self {
        Self {
            forced,
            ..Self::default()
        }
    }

    /// With no draw chosen.
    pub fn seeded(seed: u32) -> Self {
        Self {
            seed,
            ..Self::default()
        }
    }

    /// As a search plans a run, so that a library's shuffle moves only what is asked for.
    pub fn still(forced: Vec<u32>, seed: u32) -> Self {
        Self {
            forced,
            seed,
            unforced: Unforced::Still,
        }
    }

    pub fn file(&self) -> Vec<u8> {
        let forced = &self.forced[..self.forced.len().min(MOST_DRAWS)];
        let mut words = vec![forced.len() as u32, self.seed, self.unforced as u32, 0, 0];
        words.extend(forced.iter().flat_map(|&choice| [choice, 0, 0, 0]));
        let mut file: Vec<_> = words.into_iter().flat_map(u32::to_ne_bytes).collect();
        file.resize(4 * (HEADER_WORDS + 4 * MOST_DRAWS), 0);
        file
    }
}

/// Whether a plan's file leaves nothing to the program's own generator.
pub fn are_all_chosen(file: &[u8]) -> bool {
    file.as_chunks()
        .0
        .get(2)
        .is_some_and(|&word| u32::from_ne_bytes(word) != Unforced::Own as u32)
}

impl Draw {
    /// How many choices it has, where that is known.
    pub fn range(self) -> Option<u32> {
        Some(self.range).filter(|range| ![0, FRACTION].contains(range))
    }

    pub fn is_fraction(self) -> bool {
        self.range == FRACTION
    }

    pub fn line(self) -> Option<usize> {
        (self.site & BY_ADDRESS == 0 && self.site > 0).then_some(self.site as usize)
    }

    /// The choice of another program's draw that lies as far into its range.
    pub fn scaled_to(self, other: Self) -> u32 {
        let (choice, whole) = (u64::from(self.choice), u64::from(TOP) + 1);
        match (self.range().map(u64::from), other.range().map(u64::from)) {
            (None, Some(range)) if self.is_fraction() => (choice * range / whole) as u32,
            (Some(range), None) if other.is_fraction() => {
                ((2 * choice + 1) * whole / (2 * range)) as u32
            }
            _ => self.choice,
        }
    }

    /// The same for draws that one call makes from one range.
    pub fn kind(self) -> (u32, u32) {
        (self.site, self.range)
    }
}

impl std::fmt::Display for Draw {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.is_fraction() {
            write!(
                f,
                "{:.3}",
                (f64::from(self.choice) / f64::from(TOP) * 1000.0).floor() / 1000.0
            )
        } else {
            write!(f, "{}", i64::from(self.choice) + i64::from(self.low))
        }
    }
}

impl Drawn {
    /// The program could write anything there, so nothing in it is trusted.
    pub fn read(file: &[u8]) -> Self {
        let words: Vec<_> = file
            .as_chunks()
            .0
            .iter()
            .map(|&word| u32::from_ne_bytes(word))
            .collect();
        let Some((&[.., made, habits], records)) = words.split_first_chunk::<HEADER_WORDS>() else {
            return Self::default();
        };
        let draw = |&[choice, range, site, low]: &[u32; 4]| Draw {
            choice: choice.min(TOP),
            range,
            site,
            low: low.cast_signed(),
        };
        Self {
            draws: records
                .as_chunks()
                .0
                .iter()
                .take(MOST_DRAWS.min(made as usize))
                .map(draw)
                .collect(),
            is_cut_short: made as usize > MOST_DRAWS,
            is_unseeded: habits & UNSEEDED != 0,
            is_reseeded: habits & RESEEDED != 0,
        }
    }

    /// What to force, for the same run again.
    pub fn choices(&self) -> Vec<u32> {
        self.draws.iter().map(|draw| draw.choice).collect()
    }
}
