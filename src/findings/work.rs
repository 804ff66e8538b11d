//! All that was found out about one submission. It can be saved, and scored later.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::cause::{Cause, Task};
use super::discrepancy::Searched;
use super::doubt::Doubt;
use super::fault::Fault;
use super::part::Judgement;
use super::verdict::Verdict;
use crate::base::files::Files;
use crate::recording::adaptation::Adaptation;
use crate::recording::draws::Drawn;

/// An LMS that names hand-ins by an id of its own, which is not the student number.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Lms {
    Canvas,
    Moodle,
    Brightspace,
}

/// One student's submission, judged but not yet scored.
#[derive(Default, Serialize, Deserialize)]
pub struct JudgedWork {
    pub id: String,
    pub name: String,
    pub number: Option<String>,
    pub lms: Option<Lms>,
    pub email: Option<String>,
    /// What the LMS called the hand-in.
    pub hand_in: Option<String>,
    /// The id of the submission that this one is a team member's copy of.
    pub team: Option<String>,
    /// Changes when the content of the student's files does.
    pub fingerprint: String,
    /// It is outputs rather than code, so only what they can show is marked.
    pub is_outputs: bool,
    pub doubts: Vec<Doubt>,
    /// For the teacher, without points.
    pub notes: Vec<String>,
    /// The suite asks for a written report, and there is none.
    pub lacks_report: bool,
    /// The files that were graded.
    pub files: Files,
    /// One for each part of the suite, in order.
    pub parts: Vec<JudgedPart>,
    /// What to install, where a missing tool left a part ungraded.
    pub missing_tool: Option<String>,
}

/// One part of a judged submission.
#[derive(Default, Serialize, Deserialize)]
pub struct JudgedPart {
    pub state: PartState,
    pub doubts: Vec<Doubt>,
    /// The same for programs that differ only in comments and spacing.
    pub code_fingerprint: Option<String>,
    /// `None` unless the program passes every case, and was searched for other inputs that it fails on.
    pub searched: Option<Searched>,
}

/// Whether a part could be judged.
#[derive(Default, Serialize, Deserialize)]
pub enum PartState {
    /// The student's own program first, then that program with each earlier part's file put right.
    Judged(Vec<PartOutcome>),
    /// It gets no mark, rather than a zero; its cases get this verdict.
    Ungraded(Verdict),
    /// None of the handed-in outputs belongs to it.
    #[default]
    Absent,
}

/// The judgement of one program, with what a report shows of its runs.
#[derive(Default, Serialize, Deserialize)]
pub struct PartOutcome {
    pub judgement: Judgement,
    /// Empty until it has been diagnosed.
    pub causes: Vec<Cause>,
    /// Empty until it has been diagnosed.
    pub tasks: Vec<Task>,
    /// For a program that does not build: how it does once its slips are mended.
    pub mended: Option<Box<PartOutcome>>,
    /// What was done to make the code build and run.
    pub accommodations: BTreeSet<String>,
    pub exhibits: Vec<Exhibit>,
    /// What was typed in each case that has a finding.
    pub scripts: BTreeMap<String, String>,
    /// The arguments of each of those cases that has any.
    pub arguments: BTreeMap<String, Vec<String>>,
    /// What was drawn in each of those cases, where retake chose it.
    pub drawn: BTreeMap<String, Drawn>,
    /// The shortest input found for a fault, by its criterion and the case that it was made from.
    pub shrunk: BTreeMap<(String, String, Fault), String>,
    /// The part whose reference stood in for one of the student's files.
    pub stand_in: Option<String>,
    /// How the scripts were typed, if the program's dialogue differs from the reference's.
    #[serde(default)]
    pub adaptation: Option<Adaptation>,
    /// All input was given at once, so steps mean nothing to a reader.
    pub is_batch: bool,
    /// What the cases were run with.
    pub seed: u64,
}

/// One run, for stepping through.
#[derive(Clone, Serialize, Deserialize)]
pub struct Exhibit {
    pub case: String,
    pub input: Option<String>,
    pub has_expected: bool,
    pub frames: Vec<Frame>,
    pub errors: String,
    pub ending: String,
}

/// One screen, or one file, of an exhibit.
#[derive(Clone, Serialize, Deserialize)]
pub struct Frame {
    pub title: String,
    pub step: Option<usize>,
    pub expected: String,
    pub actual: String,
    /// The line of each text that holds the wrong value, counting from 0.
    pub focus: [Option<usize>; 2],
    /// For a PNG file, the expected and the actual picture in Base64.
    pub pictures: [Option<String>; 2],
}
