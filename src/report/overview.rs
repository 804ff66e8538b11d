//! A class at a glance: who is in it, and how its marks and cases came out.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::class::Report;
use super::groups::Group;
use crate::base::points::Points;
use crate::base::text::printable;
use crate::findings::Verdict;
use crate::intake::roster::ABSENT_NOTE;

const BARS: i64 = 10;
const MOST_CASES: usize = 10;

/// The figures are of those who handed something in. Students are listed by id.
#[derive(Default)]
pub struct Overview {
    pub handed_in: usize,
    pub absent: Vec<String>,
    pub ungraded: Vec<String>,
    /// Each with the percentage that it cost.
    pub late: Vec<(String, u32)>,
    pub waiting: usize,
    pub mean: Points,
    pub median: Points,
    pub bars: Vec<Bar>,
    /// The cases that most programs failed, each with how many did.
    pub hardest: Vec<(String, usize)>,
    names: BTreeMap<String, String>,
}

pub struct Bar {
    pub from: Points,
    pub count: usize,
    /// As a percentage of the tallest.
    pub height: usize,
}

impl Overview {
    pub fn of(report: &Report) -> Self {
        let (mut class, mut scores) = (Self::default(), Vec::new());
        let (mut failures, mut namesakes) =
            (BTreeMap::<_, usize>::new(), BTreeMap::<_, usize>::new());
        for work in report.works() {
            class.names.insert(work.id.clone(), work.title().into());
            *namesakes.entry(work.title().to_string()).or_default() += 1;
            class.waiting += usize::from(!work.review.is_empty());
            if work.notes.iter().any(|note| note == ABSENT_NOTE) {
                class.absent.push(work.id);
                continue;
            }
            class.handed_in += 1;
            scores.extend(work.score);
            class
                .ungraded
                .extend(work.score.is_none().then(|| work.id.clone()));
            class
                .late
                .extend(work.late.map(|late| (work.id.clone(), late.percent)));
            let not_run = [
                Verdict::Pass,
                Verdict::Missing,
                Verdict::BuildFailed,
                Verdict::HarnessError,
            ];
            for case in work
                .cases
                .into_iter()
                .filter(|it| !not_run.contains(&it.verdict))
            {
                *failures.entry(case.id).or_default() += 1;
            }
        }
        for (id, name) in &mut class.names {
            if namesakes[name] > 1 && id != name {
                *name = format!("{name} ({id})");
            }
        }
        class.hardest = failures.into_iter().collect();
        class
            .hardest
            .sort_by_key(|&(_, students)| Reverse(students));
        class.hardest.truncate(MOST_CASES);
        scores.sort();
        let middle = [scores.len().saturating_sub(1) / 2, scores.len() / 2]
            .map(|at| scores.get(at).copied().unwrap_or_default());
        class.median = (middle[0] + middle[1]).share(1, 2);
        class.mean = Points::mean(scores.iter().copied());
        class.bars = bars(&scores, report.max_score());
        class
    }

    /// Whether its fault is only that its students handed in nothing.
    pub fn is_absence(&self, group: &Group) -> bool {
        group.submissions.iter().all(|id| self.absent.contains(id))
    }

    pub fn name_of(&self, id: &str) -> String {
        printable(self.names.get(id).map_or(id, String::as_str))
    }
}

fn bars(scores: &[Points], max: Points) -> Vec<Bar> {
    let bar_of =
        |score: &Points| (score.hundredths() * BARS / max.hundredths().max(1)).min(BARS - 1);
    let counts: Vec<_> = (0..BARS)
        .map(|bar| scores.iter().filter(|score| bar_of(score) == bar).count())
        .collect();
    let tallest = counts.iter().copied().max().unwrap_or(0).max(1);
    let bar = |(&count, bar)| Bar {
        from: max.share(bar, BARS),
        count,
        height: count * 100 / tallest,
    };
    counts.iter().zip(0..).map(bar).collect()
}
