//! A whole class, in parallel, or one shard of it.

use std::str::FromStr;

use anyhow::Result;

use super::submission::Marking;
use crate::cache::Key;
use crate::intake::Submission;
use crate::parallel;
use crate::report::Entry;
use crate::score::lateness::Lateness;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Shard {
    pub index: usize,
    pub count: usize,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (index, count) = text.split_once('/').unwrap_or_default();
        let shard = index
            .parse()
            .ok()
            .zip(count.parse().ok())
            .map(|(index, count)| Self { index, count });
        shard
            .filter(|shard| shard.index < shard.count)
            .ok_or("a shard is K/N, where K counts from 0 and is below N")
    }
}

impl Shard {
    pub const WHOLE: Self = Self { index: 0, count: 1 };

    /// Its submissions, by their place in the class.
    pub fn members(self, class_size: usize) -> Vec<usize> {
        (self.index..class_size).step_by(self.count).collect()
    }
}

impl Marking<'_> {
    /// The entries that were finished, and whether that is all of them.
    pub fn mark_all(
        &self,
        class: &[(&Submission, &Lateness)],
        jobs: usize,
        on_finished: impl Fn() + Sync,
    ) -> (Vec<Entry>, bool) {
        // Cores that the students cannot keep busy go to their cases.
        let jobs_each = (jobs / class.len().max(1)).max(1);
        let entries = parallel::map(class, jobs, |(work, lateness)| {
            self.mark(work, lateness, jobs_each)
                .ok()
                .inspect(|_| on_finished())
        });
        let is_complete = entries.iter().all(Option::is_some);
        (entries.into_iter().flatten().collect(), is_complete)
    }

    /// Equal for runs whose shards may be merged.
    pub fn identity(&self, class: &[Submission], lateness: &[Lateness]) -> Result<String> {
        let (grader, suite) = (self.grader, &self.grader.assignment.suite);
        let weights: Vec<_> = suite
            .parts
            .iter()
            .map(|part| {
                (
                    part.wording_percent,
                    part.cases
                        .iter()
                        .map(|case| (case.weight, &case.hint))
                        .collect::<Vec<_>>(),
                )
            })
            .collect();
        let parts: Vec<_> = suite.parts.iter().map(Key::of).collect();
        let class: Vec<_> = class.iter().map(Key::of).collect();
        let options = (
            grader.seed,
            grader.shrinks,
            self.is_outputs,
            &self.replay_options,
            serde_json::to_string(self.overrides)?,
        );
        Ok(Key::of(&(parts, weights, class, lateness, options)).hex())
    }
}
