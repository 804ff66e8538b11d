//! The tests that blessing found in one of a teacher's files. Only the framework can tell what they are.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::part::{Case, CaseKind, JudgeSpec};
use super::store::Store;
use crate::base::files::stem;
use crate::base::points::Points;
use crate::base::text::{decode, signature};

const FORMAT: u32 = 1;

/// What gradescope-utils' decorators say of a test.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct TestWorth {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub weight: Option<Points>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub hidden: bool,
    /// The millionths of its partial credit that the reference earns, if not all.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reference_share: Option<u32>,
}

/// A file's tests by name, in the order in which they were found.
pub type Found = Vec<(String, TestWorth)>;

#[derive(Serialize, Deserialize)]
struct TestList {
    format: u32,
    /// Of the file that the tests were found in.
    digest: String,
    tests: Vec<String>,
    /// Present where the file may have decorators, unless an earlier release listed it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    markings: Option<BTreeMap<String, TestWorth>>,
}

/// Where the list is, among the expected outputs.
pub fn path(part: &JudgeSpec, file: &str) -> String {
    part.case_id(&format!("{file}.json"))
}

fn text_of(part: &JudgeSpec, file: &str) -> String {
    decode(&part.given.supplied[file], part.code_page).text
}

fn digest(part: &JudgeSpec, file: &str) -> String {
    signature(&text_of(part, file))
}

fn may_hide_tests(part: &JudgeSpec, file: &str) -> bool {
    let text = text_of(part, file);
    text.contains("gradescope_utils")
        && (text.contains("visibility") || text.contains("hide_errors"))
}

pub fn to_bytes(part: &JudgeSpec, file: &str, tests: Found) -> Result<Vec<u8>> {
    let mut markings = BTreeMap::from_iter(tests.clone());
    markings.retain(|_, marking| *marking != TestWorth::default());
    let list = TestList {
        format: FORMAT,
        digest: digest(part, file),
        tests: tests.into_iter().map(|(name, _)| name).collect(),
        markings: (!markings.is_empty() || may_hide_tests(part, file)).then_some(markings),
    };
    Ok((serde_json::to_string_pretty(&list)? + "\n").into_bytes())
}

/// `None` unless the file has been blessed as it now is.
pub fn read(part: &JudgeSpec, file: &str, expected: &Store) -> Result<Option<Found>> {
    let path = path(part, file);
    let Ok(text) = expected.read_text(&path, part.code_page) else {
        return Ok(None);
    };
    let list: TestList = serde_json::from_str(&text).with_context(|| {
        format!(
            "{} is damaged; delete it and bless again",
            expected.display(&path)
        )
    })?;
    ensure!(
        list.format == FORMAT,
        "{} needs a newer retake",
        expected.display(&path)
    );
    // Where it is not known which tests are hidden, all are.
    let plain = TestWorth {
        hidden: list.markings.is_none() && may_hide_tests(part, file),
        ..TestWorth::default()
    };
    let markings = list.markings.unwrap_or_default();
    let marked = |name: String| {
        let marking = markings.get(&name).copied().unwrap_or(plain);
        (name, marking)
    };
    Ok((list.digest == digest(part, file)).then(|| list.tests.into_iter().map(marked).collect()))
}

/// Without a test's name, the case that lists the file's tests.
pub fn case(part: &JudgeSpec, file: &str, test: &str) -> Case {
    Case {
        name: format!("{}.{test}", stem(file)),
        kind: CaseKind::Test,
        script: format!("{file}\n{test}"),
        ..part.template.clone()
    }
}
