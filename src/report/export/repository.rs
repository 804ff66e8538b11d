//! What makes the students' copy a repository that checks itself: a dev container and a GitHub Actions workflow.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::{image_needs, portable};
use crate::base::files::Files;
use crate::suite::Suite;

/// Hidden, so that what it holds is not taken for the student's work.
const FOLDER: &str = ".retake-check";

/// `copy` is the students' copy of the suite, and `others` are builds of retake for other processors.
pub fn files(suite: &Suite, copy: Files, others: &[PathBuf]) -> Result<Files> {
    let programs = portable::programs(others)?;
    ensure!(
        programs.contains_key(portable::X86_64),
        "GitHub's machines are x86-64. {}",
        portable::ADVICE
    );
    let mut own = Vec::from(image_needs::lists(suite, &copy));
    own.extend([
        (
            "setup.sh".into(),
            include_bytes!("repository_setup.sh").into(),
        ),
        (
            "check.sh".into(),
            include_bytes!("repository_check.sh").into(),
        ),
    ]);
    own.extend(
        programs
            .into_iter()
            .map(|(processor, bytes)| (format!("retake-{processor}"), bytes)),
    );
    own.extend(
        copy.into_iter()
            .map(|(path, bytes)| (format!("suite/{path}"), bytes)),
    );
    let mut files = Files::from_iter(
        own.into_iter()
            .map(|(path, bytes)| (format!("{FOLDER}/{path}"), bytes)),
    );
    for (path, text) in [
        (
            ".github/workflows/feedback.yml",
            include_str!("repository_workflow.yml"),
        ),
        (
            ".devcontainer/devcontainer.json",
            include_str!("repository_devcontainer.json"),
        ),
        (
            ".retake-check/.gitattributes",
            "# Windows must not change these files' line ends.\n* -text\n",
        ),
    ] {
        files.insert(path.into(), text.into());
    }
    Ok(files)
}
