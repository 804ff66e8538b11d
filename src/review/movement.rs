//! Whose marks a decision moves, and by how much.

use crate::base::points::Points;
use crate::base::text::count;

/// Each student's mark, in the report's order.
pub type Scores = Vec<Option<Points>>;

/// A class's marks before and after.
pub struct Movement(pub Scores, pub Scores);

impl Movement {
    /// Each with the marks before and after, and the change, as they are shown.
    pub fn movers(&self) -> impl Iterator<Item = (usize, [String; 3])> {
        let pairs = self.0.iter().zip(&self.1).enumerate();
        pairs
            .filter(|(_, (old, new))| old != new)
            .map(|(index, (old, new))| {
                let change = new.unwrap_or_default() - old.unwrap_or_default();
                let sign = if change > Points::ZERO { "+" } else { "" };
                let [old, new] = [old, new].map(crate::report::html::number);
                (index, [old, new, format!("{sign}{change}")])
            })
    }

    /// `None` if nobody moves.
    pub fn describe(&self) -> Option<String> {
        let mean = |scores: &Scores| Points::mean(scores.iter().flatten().copied());
        let moved = Some(self.movers().count()).filter(|&moved| moved > 0)?;
        Some(format!(
            "{} moved; the mean went from {} to {}",
            count(moved, "mark"),
            mean(&self.0),
            mean(&self.1)
        ))
    }
}
