//! The report: its data, which is `report.json`, and one file for each other form of it.

pub mod changes;
mod csv;
pub mod feedback;
pub mod folder;
mod html;
mod junit;
pub mod shard;
pub mod terminal;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::files::Files;
use crate::finding::Verdict;
use crate::points::Points;
use crate::recording::Limit;

pub const FORMAT: u32 = 1;
pub const FILE_NAME: &str = "report.json";
pub const NOT_REACHED: &str = "/not-reached";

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
    /// "K/N" when this is one shard of a class.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<String>,
    pub rubric: Vec<RubricEntry>,
    pub submissions: Vec<SubmissionReport>,
    /// Students who share a fault, starting with the fault that cost the class most.
    pub groups: Vec<Group>,
    /// Programs that are the same apart from comments and spacing.
    pub identical: Vec<Identical>,
    /// What needs a person and concerns no one submission.
    pub review: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct RubricEntry {
    pub id: String,
    pub title: String,
    pub max_score: Points,
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct SubmissionReport {
    pub id: String,
    pub name: String,
    /// What the LMS knows the student by.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub number: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub email: Option<String>,
    /// Final, after overrides and lateness. Null when the work could not be graded.
    pub score: Option<Points>,
    pub max_score: Points,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub late: Option<LateReport>,
    pub criteria: Vec<CriterionReport>,
    /// One for each fault.
    pub findings: Vec<FindingReport>,
    pub overrides: Vec<OverrideReport>,
    /// Reasons why a person should look.
    pub review: Vec<String>,
    /// For the teacher, without points.
    pub notes: Vec<String>,
    /// What was done to make code from Visual Studio build and run.
    pub accommodations: Vec<String>,
    /// The files that were graded.
    pub files: Vec<String>,
    /// Changes when the content of the student's source files does.
    pub fingerprint: String,
    pub cases: Vec<CaseReport>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct LateReport {
    pub submitted: String,
    /// After any extension.
    pub due: String,
    pub seconds: i64,
    pub percent: u32,
    /// Taken from the sum of the criteria.
    pub points: Points,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct CriterionReport {
    pub id: String,
    /// After overrides. Null when its part could not be graded.
    pub score: Option<Points>,
    pub max_score: Points,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct CaseReport {
    pub id: String,
    pub verdict: Verdict,
    /// Which limit stopped the run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub limit: Option<Limit>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// How many lines had been typed when it went wrong.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub step: Option<usize>,
    /// The last of those lines.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub typed: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expected: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub actual: Option<String>,
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct FindingReport {
    pub criterion: String,
    /// The id of its group.
    pub group: String,
    /// What it costs.
    pub points: Points,
    /// It costs every criterion of its part, as when the part does not build.
    pub forfeits_part: bool,
    /// The fault in general terms.
    pub summary: String,
    /// What happened in `case`.
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
    /// The case that serves as the example.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub case: Option<String>,
    /// Every case that shows it.
    pub cases: Vec<String>,
    /// The example is a hidden case, so its details are not for students.
    pub hidden: bool,
    /// How many lines had been typed when it showed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<usize>,
    /// Those lines.
    pub typed: Vec<String>,
    /// The file that the program wrote, when the fault is there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output_file: Option<String>,
    /// The first difference.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub actual: Option<String>,
    /// Lines of the source, as "file:line".
    pub places: Vec<String>,
    /// A command to run in the report's folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replay: Option<String>,
    /// With --shrink: the shortest input found that shows it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shrunk: Option<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct OverrideReport {
    pub criterion: String,
    pub from: Option<Points>,
    pub to: Points,
    pub comment: String,
    /// The group that it was made for.
    pub group: Option<String>,
    /// The student's files have changed since it was made.
    pub stale: bool,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Group {
    pub id: String,
    pub criterion: String,
    pub summary: String,
    pub submissions: Vec<String>,
    /// The submission whose finding is shown.
    pub example: String,
    pub message: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replay: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shrunk: Option<String>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Identical {
    /// Empty when the suite has one unnamed part.
    pub part: String,
    pub submissions: Vec<String>,
}

/// A graded submission, with what its pages need beyond the report.
pub struct Entry {
    pub report: SubmissionReport,
    /// Packed `Details`, which keeps a large class small in memory.
    pub details: Vec<u8>,
    /// For each part, a fingerprint of the code without comments and spacing.
    pub code: Vec<(String, String)>,
    pub missing_tool: Option<String>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Details {
    pub files: Files,
    pub scripts: Files,
    pub exhibits: Vec<Exhibit>,
}

/// One run, for stepping through.
#[derive(Serialize, Deserialize)]
pub struct Exhibit {
    pub case: String,
    pub input: Option<String>,
    pub has_expected: bool,
    pub frames: Vec<Frame>,
    pub errors: String,
    pub ending: String,
}

/// One screen, or one file.
#[derive(Serialize, Deserialize)]
pub struct Frame {
    pub title: String,
    pub step: Option<usize>,
    pub expected: String,
    pub actual: String,
}

impl CaseReport {
    pub fn new(id: String, verdict: Verdict) -> Self {
        Self {
            id,
            verdict,
            limit: None,
            message: None,
            step: None,
            typed: None,
            expected: None,
            actual: None,
        }
    }
}

impl SubmissionReport {
    pub fn score_text(&self) -> String {
        self.score.map_or("not graded".into(), |score| {
            format!("{score} / {}", self.max_score)
        })
    }

    pub fn criterion(&self, id: &str) -> Option<&CriterionReport> {
        self.criteria.iter().find(|criterion| criterion.id == id)
    }

    pub fn findings_in<'a>(
        &'a self,
        criterion: &'a str,
    ) -> impl Iterator<Item = &'a FindingReport> {
        self.findings
            .iter()
            .filter(move |finding| finding.criterion == criterion)
    }

    /// The findings of one criterion or, for `None`, those that forfeit a whole part.
    pub fn findings_under<'a>(
        &'a self,
        criterion: Option<&'a str>,
    ) -> impl Iterator<Item = &'a FindingReport> {
        self.findings.iter().filter(move |finding| {
            (!finding.forfeits_part).then_some(&*finding.criterion) == criterion
        })
    }

    /// The fault that cost most. A criterion that was not reached only follows from one.
    pub fn main_finding(&self) -> Option<&FindingReport> {
        self.findings
            .iter()
            .rev()
            .max_by_key(|finding| (!finding.group.ends_with(NOT_REACHED), finding.points))
    }
}

impl FindingReport {
    /// Its cost, as it is shown before its summary.
    pub fn cost(&self) -> String {
        if self.points == Points::ZERO {
            "(no further cost)".into()
        } else {
            format!("-{}", self.points)
        }
    }
}

impl LateReport {
    pub fn describe(&self) -> String {
        let minutes = (self.seconds + 59) / 60;
        format!(
            "{} h {} min late: {}% ({} points) off",
            minutes / 60,
            minutes % 60,
            self.percent,
            self.points
        )
    }
}

impl OverrideReport {
    pub fn describe(&self) -> String {
        let from = self
            .from
            .map_or(String::new(), |from| format!(" from {from}"));
        format!(
            "{} changed by hand{from} to {}: {}",
            self.criterion, self.to, self.comment
        )
    }
}

impl Report {
    /// Reads `report.json`, or the one in a folder.
    pub fn read(path: &Path) -> Result<Self> {
        let path = if path.is_dir() {
            path.join(FILE_NAME)
        } else {
            path.into()
        };
        let text = crate::text::decode(
            &crate::files::read(&path)?,
            crate::text::CodePage::default(),
        )
        .text;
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

    /// Fills in the class from its entries, and returns their packed details in the same order.
    pub fn fill(&mut self, mut entries: Vec<Entry>, overridden_groups: &[String]) -> Vec<Vec<u8>> {
        entries.sort_by(|a, b| a.report.id.cmp(&b.report.id));
        let mut by_code: BTreeMap<_, Vec<String>> = BTreeMap::new();
        let mut by_group: BTreeMap<_, Vec<(&String, &FindingReport)>> = BTreeMap::new();
        for Entry { report, code, .. } in &entries {
            code.iter()
                .for_each(|code| by_code.entry(code).or_default().push(report.id.clone()));
            report.findings.iter().for_each(|finding| {
                by_group
                    .entry(&finding.group)
                    .or_default()
                    .push((&report.id, finding))
            });
        }
        self.identical = by_code
            .into_iter()
            .filter(|(_, ids)| ids.len() > 1)
            .map(|((part, _), submissions)| Identical {
                part: part.clone(),
                submissions,
            })
            .collect();
        self.identical
            .sort_by(|a, b| a.submissions.cmp(&b.submissions));
        let group = |members: &Vec<(&String, &FindingReport)>| {
            let length =
                |finding: &FindingReport| finding.shrunk.as_ref().map_or(usize::MAX, String::len);
            let &(example, finding) = members
                .iter()
                .min_by_key(|(_, finding)| (length(finding), finding.typed.len()))?;
            let FindingReport {
                group: id,
                criterion,
                summary,
                message,
                replay,
                shrunk,
                ..
            } = finding.clone();
            Some((
                members
                    .iter()
                    .map(|(_, finding)| finding.points)
                    .sum::<Points>(),
                Group {
                    id,
                    criterion,
                    summary,
                    submissions: members.iter().map(|(id, _)| id.to_string()).collect(),
                    example: example.clone(),
                    message,
                    replay,
                    shrunk,
                },
            ))
        };
        let mut groups: Vec<_> = by_group.values().filter_map(group).collect();
        groups.sort_by_key(|(points, group)| std::cmp::Reverse((*points, group.submissions.len())));
        self.groups = groups.into_iter().map(|(_, group)| group).collect();
        let unmatched = overridden_groups
            .iter()
            .filter(|id| self.shard.is_none() && !by_group.contains_key(id));
        self.review
            .extend(unmatched.map(|id| {
                format!("an override names the group `{id}`, but nobody has that fault")
            }));
        let details;
        (self.submissions, details) = entries
            .into_iter()
            .map(|entry| (entry.report, entry.details))
            .unzip();
        details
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
        self.submissions
            .iter()
            .flat_map(|submission| &submission.cases)
            .any(|case| case.verdict == Verdict::HarnessError)
    }
}
