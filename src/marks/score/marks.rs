//! One submission's marks, as they stand in `report.json`.

use std::cmp::Ordering;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::points::Points;
use crate::base::text::signature;
use crate::findings::{Lms, Question, Verdict};
use crate::recording::{Limit, Place};

/// Ends the group of a criterion that no case gave evidence for.
pub const NOT_REACHED: &str = "/not-reached";

/// Ends the reason for review of a criterion that waits for a person's mark.
pub const NOT_MARKED: &str = "has not been marked yet";

/// Starts the reason for review of a student whom a question concerns.
pub const PROVISIONAL: &str = "provisional until question";

/// One criterion, and the most that it gives.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct RubricEntry {
    pub id: String,
    pub title: String,
    pub max_score: Points,
}

/// One student's marks, with the reasons for them.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct SubmissionReport {
    pub id: String,
    pub name: String,
    /// What the LMS knows the student by.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub number: Option<String>,
    /// Present where `number` is that LMS's own id, and not a student number.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lms: Option<Lms>,
    /// For a member of a team, the id of the submission that the team handed in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub team: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub email: Option<String>,
    /// What Canvas or Brightspace called the hand-in, as far as feedback must be named after it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hand_in: Option<String>,
    /// Final, after overrides and lateness. Null when the work could not be graded.
    pub score: Option<Points>,
    pub max_score: Points,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub late: Option<LateReport>,
    pub criteria: Vec<CriterionReport>,
    /// One for each fault.
    pub findings: Vec<FindingReport>,
    pub overrides: Vec<OverrideReport>,
    /// What a person wrote to the student.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub comments: Vec<CommentReport>,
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
    /// The report lists them once, for the whole class.
    #[serde(skip)]
    pub questions: Vec<Question>,
}

/// A person's words about the work, which change no mark.
#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CommentReport {
    pub text: String,
    /// The line that it is about.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<Place>,
}

/// How late the work was, and what that cost.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct LateReport {
    pub submitted: String,
    /// After any extension.
    pub due: String,
    pub seconds: i64,
    pub percent: u32,
    /// Taken from the sum of the criteria.
    pub points: Points,
    /// The suite's rule, in words.
    #[serde(default)]
    pub policy: String,
}

/// The mark for one criterion.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct CriterionReport {
    pub id: String,
    /// After overrides. Null when its part could not be graded.
    pub score: Option<Points>,
    pub max_score: Points,
}

/// How one case went.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct CaseReport {
    pub id: String,
    pub verdict: Verdict,
    /// The verdict is provisional, until a question is answered.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unsure: bool,
    /// Its details are not for students.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub hidden: bool,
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

/// One fault, and what it cost.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct FindingReport {
    pub criterion: String,
    /// The id of its group.
    pub group: String,
    /// What it costs.
    pub points: Points,
    /// A person has forgiven it, so it costs nothing.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub forgiven: bool,
    /// The values are right, and only the text around them differs.
    #[serde(rename = "wording", skip_serializing_if = "std::ops::Not::not")]
    pub is_of_wording: bool,
    /// It costs every criterion of its part, as when the part does not build.
    pub forfeits_part: bool,
    /// The fault in general terms.
    pub summary: String,
    /// What happened in `case`.
    pub message: String,
    /// The line to blame, where it is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<Place>,
    /// Where that line is, if its file stands for a notebook.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cell: Option<CellPlace>,
    /// What the code does there. It gives away neither the fix nor a hidden case.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    /// A unified diff of the student's source, which was built and passed all of `cases`, with their other fixes where a case needs them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
    /// The fix holds code of the reference or of another student, so it is not for students.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub fix_is_borrowed: bool,
    /// The groups that its cases are in without diagnosis, which an override may name.
    #[serde(skip)]
    pub plain_groups: Vec<String>,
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
    /// All the input or the calls of `case`, where they were not typed a line at a time.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input: Option<String>,
    /// The command-line arguments of `case`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub arguments: Vec<String>,
    /// The student's line `at`, with its neighbours, each after its number.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub excerpt: Vec<(usize, String)>,
    /// What the program's calls for random numbers gave in `case`, where retake chose that.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub drawn: Vec<String>,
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

/// A line of a notebook. Cells are numbered from the top, with those of text.
#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
pub struct CellPlace {
    pub cell: usize,
    pub line: usize,
}

impl std::fmt::Display for CellPlace {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "cell {}, line {}", self.cell, self.line)
    }
}

/// A mark that a person changed.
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
    /// The criterion is marked by hand, and had no mark before.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub first_mark: bool,
}

impl CommentReport {
    pub fn describe(&self) -> String {
        match &self.at {
            Some(place) => format!("{place}: {}", self.text),
            None => self.text.clone(),
        }
    }
}

impl CaseReport {
    pub fn new(id: String, verdict: Verdict) -> Self {
        Self {
            id,
            verdict,
            unsure: false,
            hidden: false,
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
    pub fn is_provisional(&self) -> bool {
        self.cases.iter().any(|case| case.unsure)
    }
    pub fn score_text(&self) -> String {
        self.score.map_or("not graded".into(), |score| {
            format!("{score} / {}", self.max_score)
        })
    }

    /// How the mark comes about, as "100 - 10 - 15 = 75". `None` if nothing was taken or given.
    pub fn sum(&self) -> Option<String> {
        let (score, late) = (
            self.score?,
            self.late.as_ref().map_or(Points::ZERO, |late| late.points),
        );
        let (wording, faults): (Vec<_>, Vec<&FindingReport>) =
            self.charged().partition(|it| it.is_of_wording);
        let mut costs = Vec::from_iter(faults.iter().map(|it| it.points));
        costs.push(wording.iter().map(|it| it.points).sum());
        costs.retain(|&it| it > Points::ZERO);
        let mut terms = String::from_iter(costs.iter().map(|cost| format!(" - {cost}")));
        let (judged, earned) = (self.max_score - costs.into_iter().sum(), score + late);
        match earned.cmp(&judged) {
            Ordering::Less => terms += &format!(" - {} (by hand)", judged - earned),
            Ordering::Greater => terms += &format!(" + {} (by hand)", earned - judged),
            Ordering::Equal => {}
        }
        terms.extend((late > Points::ZERO).then(|| format!(" - {late} (late)")));
        (!terms.is_empty()).then(|| format!("{}{terms} = {score}", self.max_score))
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

    pub fn charged(&self) -> impl DoubleEndedIterator<Item = &FindingReport> {
        self.findings.iter().filter(|finding| !finding.forgiven)
    }

    /// What people call the student.
    pub fn title(&self) -> &str {
        if self.name.is_empty() {
            &self.id
        } else {
            &self.name
        }
    }

    /// The mark that a person gave this very student.
    pub fn hand_mark(&self, criterion: &str) -> Option<&OverrideReport> {
        let mut all = self.overrides.iter();
        all.rfind(|made| made.criterion == criterion && made.group.is_none())
    }

    /// Changes when that mark or its reason does.
    pub fn state_of_hand_mark(&self, criterion: &str) -> String {
        let state = |made: &OverrideReport| signature(&format!("{} {}", made.to, made.comment));
        self.hand_mark(criterion).map(state).unwrap_or_default()
    }

    pub fn is_unmarked(&self, criterion: &CriterionReport) -> bool {
        criterion.score.is_none()
            || self
                .review
                .contains(&format!("{} {NOT_MARKED}", criterion.id))
    }

    /// Whether a person changed a mark that retake gave.
    pub fn is_overridden(&self) -> bool {
        self.overrides.iter().any(|made| !made.first_mark)
    }

    /// The reasons for review that looking at the work can settle; the others need an answer or a mark.
    pub fn dismissible(&self) -> Vec<String> {
        let is_marked = self
            .criteria
            .iter()
            .all(|criterion| criterion.score.is_some());
        let can_be_settled = |reason: &&String| {
            is_marked && !reason.starts_with(PROVISIONAL) && !reason.ends_with(NOT_MARKED)
        };
        self.review.iter().filter(can_be_settled).cloned().collect()
    }

    /// The fault that cost most. A criterion that was not reached only follows from one.
    pub fn main_finding(&self) -> Option<&FindingReport> {
        self.charged()
            .rev()
            .max_by_key(|finding| (!finding.group.ends_with(NOT_REACHED), finding.points))
    }
}

impl FindingReport {
    /// It is a student's own wording, in a part that only notes that.
    pub fn is_free(&self) -> bool {
        self.is_of_wording && self.points == Points::ZERO
    }

    /// Its cost, as it is shown before its summary.
    pub fn cost(&self) -> String {
        if self.forgiven {
            "(forgiven)".into()
        } else if self.is_free() {
            "(no cost)".into()
        } else if self.points == Points::ZERO {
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
        let deed = if self.first_mark {
            format!("{} marked by hand, {}", self.criterion, self.to)
        } else if self.from == Some(self.to) {
            format!("{} stays at {}", self.criterion, self.to)
        } else {
            format!("{} changed by hand{from} to {}", self.criterion, self.to)
        };
        if self.comment.is_empty() {
            deed
        } else {
            format!("{deed}: {}", self.comment)
        }
    }
}
