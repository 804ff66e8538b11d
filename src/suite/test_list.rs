//! The tests that blessing found in one of a teacher's files. Only the framework can tell what they are.

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::part::{Case, CaseKind, JudgeSpec};
use super::store::Store;
use crate::files::stem;
use crate::text::{decode, signature};

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct TestList {
    format: u32,
    /// Of the file that the tests were found in.
    digest: String,
    tests: Vec<String>,
}

/// Where the list is, among the expected outputs.
pub fn path(part: &JudgeSpec, file: &str) -> String {
    part.case_id(&format!("{file}.json"))
}

fn digest(part: &JudgeSpec, file: &str) -> String {
    signature(&decode(&part.given.supplied[file], part.code_page).text)
}

pub fn to_bytes(part: &JudgeSpec, file: &str, tests: Vec<String>) -> Result<Vec<u8>> {
    let list = TestList {
        format: FORMAT,
        digest: digest(part, file),
        tests,
    };
    Ok((serde_json::to_string_pretty(&list)? + "\n").into_bytes())
}

/// `None` unless the file has been blessed as it now is.
pub fn read(part: &JudgeSpec, file: &str, expected: &Store) -> Result<Option<Vec<String>>> {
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
    Ok((list.digest == digest(part, file)).then_some(list.tests))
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
