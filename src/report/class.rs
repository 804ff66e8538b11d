//! A whole class's marks, as they stand in `report.json`.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::entry::Entry;
use super::groups::{self, Group};
use super::input_questions;
use super::packed::PackedMarks;
use super::wording_questions::{self, ClassQuestion};
use crate::base::points::Points;
use crate::base::spool::Blob;
use crate::base::text::{CodePage, count};
use crate::findings::Searched;
use crate::findings::Verdict;
use crate::marks::decisions::LastSeen;
use crate::marks::decisions::overrides::Overrides;
use crate::marks::score::{RubricEntry, SubmissionReport};

pub const FORMAT: u32 = 1;
pub const FILE_NAME: &str = "report.json";

/// The marks of a class. It holds no measured time and no absolute path.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[schemars(title = "retake report.json")]
pub struct Report {
    pub format: u32,
    pub suite: String,
    pub title: String,
    pub seed: u64,
    /// False when programs ran without confinement, under --allow-unconfined.
    pub confined: bool,
    /// The options that change how programs are built, such as "--strict".
    pub options: Vec<String>,
    /// The options that brought in the teacher's decisions, such as "--due", without their values.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub decisions: Vec<String>,
    /// Students' feedback has the fixes that hold nobody else's code.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub shows_fixes: bool,
    /// "K/N" when this is one shard of a class.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<String>,
    pub rubric: Vec<RubricEntry>,
    #[schemars(with = "Vec<SubmissionReport>")]
    pub submissions: Vec<PackedMarks>,
    /// Students who share a fault, starting with the fault that cost the class most.
    pub groups: Vec<Group>,
    /// Programs that are the same apart from comments and spacing.
    pub identical: Vec<Identical>,
    /// Doubts that leave verdicts provisional, and inputs on which programs differ from the reference; the one that concerns most students first.
    #[serde(default)]
    pub questions: Vec<ClassQuestion>,
    /// What needs a person and concerns no one submission.
    pub review: Vec<String>,
}

/// Students whose code for one part is the same.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Identical {
    /// Empty when the suite has one unnamed part.
    pub part: String,
    pub submissions: Vec<String>,
}

impl Report {
    /// Reads `report.json`, or the one in a folder.
    pub fn read(path: &Path) -> Result<Self> {
        let path = if path.is_dir() {
            path.join(FILE_NAME)
        } else {
            path.into()
        };
        let text =
            crate::base::text::decode(&crate::base::files::read(&path)?, CodePage::default()).text;
        #[derive(Deserialize)]
        struct Versioned {
            format: u32,
        }
        let not_a_report = || format!("{} is not a report of retake's", path.display());
        ensure!(
            serde_json::from_str::<Versioned>(&text)
                .with_context(not_a_report)?
                .format
                <= FORMAT,
            "{} needs a newer retake",
            path.display()
        );
        serde_json::from_str(&text).with_context(not_a_report)
    }

    /// A report with no submissions yet, with what the overrides add to it.
    pub fn with_overrides(&self, overrides: &Overrides) -> Self {
        let mut report = self.clone();
        for manual in &overrides.manual_criteria {
            let criterion = manual.criterion.clone();
            report.rubric.push(RubricEntry {
                id: criterion.id,
                title: criterion.title,
                max_score: criterion.points,
            });
        }
        report.review.extend_from_slice(&overrides.review);
        report
    }

    pub fn last_seen(&self) -> LastSeen {
        LastSeen {
            fingerprints: self
                .works()
                .map(|work| (work.id, work.fingerprint))
                .collect(),
            groups: self
                .groups
                .iter()
                .map(|group| (group.id.clone(), group.submissions.clone()))
                .collect(),
        }
    }

    pub fn work(&self, id: &str) -> Option<SubmissionReport> {
        let index = self
            .submissions
            .binary_search_by(|work| work.id.as_str().cmp(id))
            .ok()?;
        Some(self.submissions[index].unpack())
    }

    /// Each submission's marks, unpacked one at a time.
    pub fn works(&self) -> impl Iterator<Item = SubmissionReport> {
        self.submissions.iter().map(PackedMarks::unpack)
    }

    /// Fills in the class from its entries, and returns their packed details in the same order.
    pub fn fill(&mut self, mut entries: Vec<Entry>, overridden_groups: &[String]) -> Vec<Blob> {
        entries.sort_unstable_by(|a, b| a.marks.id.cmp(&b.marks.id));
        self.identical = identical(&entries);
        self.questions = questions(&entries);
        let doubts = self
            .questions
            .iter()
            .filter(|asked| asked.doubts_the_reference);
        let doubts = doubts.map(|asked| {
            format!(
                "most of the class agrees on another result than your solution's; see question {}",
                asked.id
            )
        });
        self.review.splice(0..0, doubts);
        let details;
        (self.submissions, details) = entries
            .into_iter()
            .map(|entry| (entry.marks, entry.details))
            .unzip();
        self.groups = groups::of(self.works());
        // A shard has only some of the students.
        if self.shard.is_none() {
            self.review.extend(common_failure(self.works()));
            for id in overridden_groups {
                if !self.has_use_for_override_of(id) {
                    self.review.push(format!(
                        "an override names the group `{id}`, but nobody has that fault"
                    ));
                }
            }
        }
        details
    }

    fn has_use_for_override_of(&self, group: &str) -> bool {
        let mut applied = self.works().flat_map(|work| work.overrides);
        self.groups.iter().any(|known| known.id == group)
            || applied.any(|made| made.group.as_deref() == Some(group))
    }

    /// The code page that the class's files were read in.
    pub fn code_page(&self) -> CodePage {
        let named = |option: &String| option.strip_prefix("--encoding ")?.parse().ok();
        self.options.iter().find_map(named).unwrap_or_default()
    }

    /// The marks of those who have one.
    pub fn scores(&self) -> Vec<Points> {
        self.works().filter_map(|work| work.score).collect()
    }

    pub fn mean(&self) -> Points {
        Points::mean(self.scores().into_iter())
    }

    /// A criterion's title, unless it only repeats the id.
    pub fn title_of(&self, id: &str) -> &str {
        self.rubric
            .iter()
            .find(|entry| entry.id == id && entry.title != id)
            .map_or("", |entry| &entry.title)
    }

    pub fn max_score(&self) -> Points {
        self.rubric.iter().map(|entry| entry.max_score).sum()
    }

    pub fn has_harness_error(&self) -> bool {
        self.works()
            .flat_map(|work| work.cases)
            .any(|case| case.verdict == Verdict::HarnessError)
    }
}

/// What the class is asked, the most pressing first.
pub fn questions(entries: &[Entry]) -> Vec<ClassQuestion> {
    let mut questions = wording_questions::of(entries.iter().map(|entry| &entry.marks));
    for part in 0..entries.first().map_or(0, |entry| entry.searched.len()) {
        let searched =
            |entry: &Entry| crate::base::cache::unpack::<Option<Searched>>(&entry.searched[part])?;
        let class = Vec::from_iter(
            entries
                .iter()
                .filter_map(|entry| Some((entry.marks.id.as_str(), searched(entry)?))),
        );
        questions.extend(
            input_questions::of(&class)
                .into_iter()
                .map(|asked| ClassQuestion {
                    id: asked.id,
                    question: asked.text,
                    submissions: asked.students,
                    doubts_the_reference: asked.doubts_the_reference,
                    screens: Some(asked.screens),
                }),
        );
    }
    questions.sort_by_key(|asked| Reverse((asked.doubts_the_reference, asked.submissions.len())));
    questions
}

/// When most of a class fails a case in the same way, the suite is the likelier to be wrong.
fn common_failure(submissions: impl Iterator<Item = SubmissionReport>) -> Option<String> {
    const FEWEST_THAT_TELL: usize = 3;
    let (mut tried, mut failures) = (BTreeMap::new(), BTreeMap::new());
    for case in submissions
        .filter(|work| work.team.is_none())
        .flat_map(|work| work.cases)
    {
        if ![
            Verdict::Missing,
            Verdict::BuildFailed,
            Verdict::HarnessError,
        ]
        .contains(&case.verdict)
        {
            *tried.entry(case.id.clone()).or_insert(0) += 1;
        }
        if let Some(message) = case.message
            && !case.unsure
            && case.verdict != Verdict::Skipped
            && tried.contains_key(&case.id)
        {
            *failures.entry((case.id, message)).or_insert(0) += 1;
        }
    }
    failures
        .retain(|(case, _), students| *students >= FEWEST_THAT_TELL && 2 * *students > tried[case]);
    let ((case, message), students) = failures
        .iter()
        .rev()
        .max_by_key(|(_, students)| **students)?;
    let others = match failures.len() - 1 {
        0 => String::new(),
        others => format!(", and most fail {} alike", count(others, "other case")),
    };
    Some(format!(
        "{students} of {} students fail case {case} in the same way ({message}){others}; when most of a class fails alike, check the suite, the reference and the handout",
        tried[case]
    ))
}

fn identical(entries: &[Entry]) -> Vec<Identical> {
    let mut by_code: BTreeMap<_, Vec<String>> = BTreeMap::new();
    for entry in entries {
        for code in &entry.code {
            by_code
                .entry(code)
                .or_default()
                .push(entry.marks.id.clone());
        }
    }
    let mut sets = Vec::new();
    for ((part, _), submissions) in by_code {
        if submissions.len() > 1 {
            sets.push(Identical {
                part: part.clone(),
                submissions,
            });
        }
    }
    sets.sort_by(|a, b| a.submissions.cmp(&b.submissions));
    sets
}
