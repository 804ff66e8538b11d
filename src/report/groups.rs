//! The students who share each fault.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::points::Points;
use crate::base::text::shorten;
use crate::marks::score::{FindingReport, SubmissionReport};

/// Students who share a fault.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Group {
    pub id: String,
    pub criterion: String,
    pub summary: String,
    pub submissions: Vec<String>,
    /// What it costs them in all.
    #[serde(default)]
    pub points: Points,
    /// What it costs each of them, if that is the same for all.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub price: Option<Points>,
    /// Those of them who have been forgiven it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub forgiven: Vec<String>,
    /// The submission whose finding is shown.
    pub example: String,
    pub message: String,
    /// What the example's code does, and where.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    /// The example's fix.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replay: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shrunk: Option<String>,
    /// Its students have other summaries, so this one is only an example.
    #[serde(skip)]
    pub is_varied: bool,
    /// It is own wording, which costs nobody anything.
    #[serde(skip)]
    pub is_free: bool,
}

/// A group while its members are gathered.
struct Tally {
    members: Vec<String>,
    forgiven: Vec<String>,
    cost: Points,
    prices: BTreeSet<Points>,
    is_varied: bool,
    /// A member with a fix, and then with the shortest input.
    example: (String, FindingReport),
}

/// Lower makes the better example.
fn unfitness(finding: &FindingReport) -> (bool, usize, usize) {
    (
        finding.fix.is_none(),
        finding.shrunk.as_ref().map_or(usize::MAX, String::len),
        finding.typed.len(),
    )
}

/// The group that cost the class most comes first.
pub fn of(submissions: impl Iterator<Item = SubmissionReport>) -> Vec<Group> {
    let mut by_id: BTreeMap<String, Tally> = BTreeMap::new();
    for work in submissions {
        for finding in work.findings {
            let tally = by_id.entry(finding.group.clone()).or_insert_with(|| Tally {
                members: Vec::new(),
                forgiven: Vec::new(),
                cost: Points::ZERO,
                prices: BTreeSet::new(),
                is_varied: false,
                example: (work.id.clone(), finding.clone()),
            });
            if tally.members.last() != Some(&work.id) {
                tally.members.push(work.id.clone());
                if finding.forgiven {
                    tally.forgiven.push(work.id.clone());
                }
            }
            tally.is_varied |= finding.summary != tally.example.1.summary;
            tally.cost = tally.cost + finding.points;
            tally
                .prices
                .extend((!finding.forgiven).then_some(finding.points));
            if unfitness(&finding) < unfitness(&tally.example.1) {
                tally.example = (work.id.clone(), finding);
            }
        }
    }
    let mut tallies: Vec<_> = by_id.into_values().collect();
    tallies.sort_by_key(|tally| Reverse((tally.cost, tally.members.len())));
    tallies.into_iter().map(Tally::into_group).collect()
}

impl Tally {
    fn into_group(self) -> Group {
        let (example, finding) = self.example;
        Group {
            is_varied: self.is_varied,
            is_free: finding.is_of_wording && self.cost == Points::ZERO && self.forgiven.is_empty(),
            id: finding.group,
            criterion: finding.criterion,
            summary: finding.summary,
            submissions: self.members,
            points: self.cost,
            price: self
                .prices
                .first()
                .copied()
                .filter(|_| self.prices.len() == 1),
            forgiven: self.forgiven,
            example,
            message: finding.message,
            cause: finding.cause,
            fix: finding.fix,
            replay: finding.replay,
            shrunk: finding.shrunk,
        }
    }
}

impl Group {
    /// What tells this group from another of `all` that has the same summary.
    pub fn distinction(&self, all: &[Self]) -> Option<String> {
        let is_namesake = |other: &Self| other.id != self.id && other.summary == self.summary;
        let first_line = self
            .message
            .lines()
            .next()
            .filter(|line| *line != self.summary)?;
        all.iter().any(is_namesake).then(|| shorten(first_line, 80))
    }

    pub fn is_forgiven(&self) -> bool {
        self.forgiven.len() == self.submissions.len()
    }

    /// What it costs, in words.
    pub fn cost(&self) -> String {
        let charged = self.submissions.len() - self.forgiven.len();
        let cost = match charged {
            0 => return "forgiven".into(),
            _ if self.points == Points::ZERO => "no cost".into(),
            1 => format!("−{}", self.points),
            _ if self.price.is_some() => format!("−{} each", self.price.unwrap_or_default()),
            _ => format!(
                "−{} in all, {} on average",
                self.points,
                self.points.share(1, charged as i64)
            ),
        };
        match self.forgiven.len() {
            0 => cost,
            forgiven => format!("{cost}; forgiven for {forgiven}"),
        }
    }
}
