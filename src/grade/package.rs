//! Holding an ICPC package's own submissions to the verdicts that their folders name.

use std::collections::BTreeSet;

use anyhow::Result;

use super::Grader;
use crate::finding::Verdict::{self, Crash, Fail, MemoryLimit, OutputLimit, Timeout};
use crate::suite::icpc;
use crate::text::list;

/// For each submission, a line to show and whether it is as it should be; `None` if it was not checked.
pub fn verify(grader: &Grader, jobs: usize) -> Result<Vec<(Option<bool>, String)>> {
    let mut results = Vec::new();
    for example in icpc::examples(&grader.assignment.suite.store)? {
        let name = format!("{}/{}", example.folder, example.name);
        // At least one of these must come up, and no other.
        let allowed: &[Verdict] = match example.folder.as_str() {
            "accepted" => &[],
            "wrong_answer" => &[Fail, OutputLimit],
            "time_limit_exceeded" => &[Timeout],
            "run_time_error" => &[Crash, MemoryLimit, OutputLimit],
            "brute_force" => &[Timeout, Crash, MemoryLimit],
            "rejected" => &[Fail, Timeout, Crash, MemoryLimit, OutputLimit],
            _ => {
                results.push((
                    None,
                    format!("skipped  {name}: its folder names no verdict"),
                ));
                continue;
            }
        };
        let Some(sources) = grader
            .builder
            .select(grader.assignment.part(0), &example.files)
            .sources
        else {
            results.push((
                None,
                format!("skipped  {name}: it is not C, C++, Python or Java"),
            ));
            continue;
        };
        let cases = grader.grade_part(0, &sources, jobs)?.judgement.cases;
        let failed: Vec<_> = cases
            .iter()
            .filter(|case| ![Verdict::Pass, Verdict::Skipped].contains(&case.verdict))
            .collect();
        let is_right = failed.is_empty() == allowed.is_empty()
            && failed.iter().all(|case| allowed.contains(&case.verdict));
        let verdicts = list(
            failed
                .iter()
                .map(|case| case.verdict.to_string())
                .collect::<BTreeSet<_>>(),
        );
        let outcome = failed.first().map_or("passes everything".into(), |first| {
            format!("{verdicts}, first in {}", first.name)
        });
        results.push((
            Some(is_right),
            format!(
                "{:<8} {name}: {outcome}",
                if is_right { "ok" } else { "WRONG" }
            ),
        ));
    }
    Ok(results)
}
