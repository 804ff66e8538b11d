//! A Gradescope autograder, and the `results.json` that it writes.

use std::io::{Cursor, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use zip::write::SimpleFileOptions;

use super::{image_needs, portable};
use crate::base::files::Files;
use crate::marks::score::{CriterionReport, SubmissionReport};
use crate::report::{Report, feedback};
use crate::suite::Suite;

/// A suite can have this file, for packages that students may use though the reference does not.
const REQUIREMENTS: &str = "requirements.txt";

/// `others` are builds of retake for other processors.
pub fn autograder(suite: &Suite, others: &[PathBuf]) -> Result<Vec<u8>> {
    let own_program = (portable::programs(others)?.remove(portable::X86_64))
        .with_context(|| format!("Gradescope's machines are x86-64. {}", portable::ADVICE))?;
    let programs = [
        ("setup.sh", include_bytes!("gradescope_setup.sh").to_vec()),
        (
            "run_autograder",
            include_bytes!("gradescope_run.sh").to_vec(),
        ),
        ("retake", own_program),
    ];
    let programs = programs
        .into_iter()
        .map(|(name, bytes)| (name.to_string(), bytes, 0o755));
    let whole = super::suite::whole(suite)?;
    let mut data = Vec::from(image_needs::lists(suite, &whole));
    data.extend(
        suite
            .store
            .read(REQUIREMENTS)
            .map(|bytes| (REQUIREMENTS.into(), bytes)),
    );
    let reference = Files::from_iter(suite.parts.iter().flat_map(|part| part.reference.clone()));
    for (folder, files) in [("suite", whole), ("reference", reference)] {
        data.extend(
            files
                .into_iter()
                .map(|(name, bytes)| (format!("{folder}/{name}"), bytes)),
        );
    }
    let data = data.into_iter().map(|(name, bytes)| (name, bytes, 0o644));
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

/// Stands until there are results. One with no score is no zero.
pub fn failure() -> Value {
    json!({
        "output_format": "text",
        "output": "The autograder failed, which is not your fault. Tell the course staff.",
    })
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
            "output": findings.map(|finding| feedback::finding(finding, work, false)).collect::<String>(),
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
