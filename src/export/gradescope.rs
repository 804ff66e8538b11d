//! A Gradescope autograder, and the `results.json` that it writes.

use std::io::{Cursor, Write};

use anyhow::{Context, Result};
use serde_json::{Value, json};
use zip::write::SimpleFileOptions;

use crate::report::{Report, feedback};
use crate::score::{CriterionReport, SubmissionReport};
use crate::suite::{JudgedBy, Part, Suite};

pub fn autograder(suite: &Suite) -> Result<Vec<u8>> {
    let needs_only_c = |Part { spec, .. }: &Part| {
        let has_teachers_program =
            matches!(spec.judged_by, JudgedBy::Checker(_) | JudgedBy::Referee(_));
        spec.file.as_ref().is_some_and(|file| file.ends_with(".c")) && !has_teachers_program
    };
    let is_all_c = suite.parts.iter().all(needs_only_c);
    let packages = if is_all_c {
        "build-essential"
    } else if suite
        .parts
        .iter()
        .any(|part| !part.spec.test_files().is_empty())
    {
        "build-essential python3 python3-pytest default-jdk-headless junit4 junit5"
    } else {
        "build-essential python3 default-jdk-headless"
    };
    let own_program = std::env::current_exe()
        .and_then(std::fs::read)
        .context("cannot read retake's own program")?;
    let programs = [
        (
            "setup.sh",
            include_str!("gradescope_setup.sh")
                .replace("@PACKAGES@", packages)
                .into_bytes(),
        ),
        (
            "run_autograder",
            include_bytes!("gradescope_run.sh").to_vec(),
        ),
        ("retake", own_program),
    ];
    let programs = programs
        .into_iter()
        .map(|(name, bytes)| (name.to_string(), bytes, 0o755));
    let data = super::suite::whole(suite)?
        .into_iter()
        .map(|(name, bytes)| (format!("suite/{name}"), bytes, 0o644));
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes, mode) in programs.chain(data) {
        zip.start_file(
            name,
            SimpleFileOptions::DEFAULT
                .compression_method(zip::CompressionMethod::Deflated)
                .compression_level(Some(2))
                .unix_permissions(mode),
        )?;
        zip.write_all(&bytes)?;
    }
    Ok(zip.finish()?.into_inner())
}

pub fn results(report: &Report, work: &SubmissionReport) -> Value {
    let test = |criterion: &CriterionReport| {
        let title = report
            .rubric
            .iter()
            .find(|entry| entry.id == criterion.id)
            .map_or("", |entry| &entry.title);
        let findings = work.findings_in(&criterion.id);
        let mut test = json!({
            "name": format!("{}: {title}", criterion.id),
            "output": findings.map(|finding| feedback::finding(finding, false)).collect::<String>(),
        });
        // Gradescope would add up the scores that there are, and show the sum as the mark.
        if let (Some(score), Some(_)) = (criterion.score, work.score) {
            test["score"] = json!(score);
            test["max_score"] = json!(criterion.max_score);
            test["status"] = json!(if score == criterion.max_score {
                "passed"
            } else {
                "failed"
            });
        }
        test
    };
    // Reasons for review can quote a hidden case, so they stay in the log, which only staff see.
    let output = match (work.score, work.review.is_empty()) {
        (None, _) => {
            "This work could not be graded, so it has no score yet. Tell the course staff."
        }
        (_, false) => "The course staff should look at this submission, so this score may change.",
        (_, true) => "",
    };
    let mut results = json!({
        "output": output,
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "stdout_visibility": "hidden",
                "tests": work.criteria.iter().map(test).collect::<Vec<_>>(),
    });
    if let Some(score) = work.score {
        results["score"] = json!(score);
    }
    results
}
