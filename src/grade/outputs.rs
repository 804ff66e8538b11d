//! Grading outputs that students handed in, without running any code.

use anyhow::Result;

use super::part::PartOutcome;
use super::{Grader, exhibit};
use crate::files::{Files, base_name, folder_of, stem};
use crate::finding::{Cost, Finding, Verdict};
use crate::judge::Trial;
use crate::recording::{CONSOLE, Ending, Recording};
use crate::suite::{Case, Part, expected};
use crate::text::decode;

/// A case's files: from a folder named for it, or a loose file that has its name or one of its files'.
fn files_of(part: &Part, case: &Case, outputs: &Files) -> Files {
    let id = part.case_id(&case.name).to_lowercase();
    let is_its_folder = |folder: &str| folder == id || folder.ends_with(&format!("/{id}"));
    let in_folder = outputs
        .iter()
        .filter(|(path, _)| is_its_folder(&folder_of(path).to_lowercase()));
    let mut files: Files = in_folder
        .map(|(path, bytes)| {
            (
                if base_name(path).eq_ignore_ascii_case(CONSOLE) {
                    CONSOLE
                } else {
                    base_name(path)
                }
                .into(),
                bytes.clone(),
            )
        })
        .collect();
    if files.is_empty() {
        let is_its_screen = |path: &&String| {
            stem(path).eq_ignore_ascii_case(base_name(&case.name)) && !path.ends_with(".in")
        };
        files.extend(
            outputs
                .keys()
                .find(is_its_screen)
                .map(|path| (CONSOLE.into(), outputs[path].clone())),
        );
        let writers = |name: &String| {
            part.cases
                .iter()
                .filter(|other| {
                    other
                        .expected
                        .as_ref()
                        .is_some_and(|expected| expected.recording.files.contains_key(name))
                })
                .count()
        };
        for name in case
            .expected
            .iter()
            .flat_map(|expected| expected.recording.files.keys())
            .filter(|name| writers(name) == 1)
        {
            files.extend(
                outputs
                    .iter()
                    .find(|(path, _)| base_name(path).eq_ignore_ascii_case(name))
                    .map(|(_, bytes)| (name.clone(), bytes.clone())),
            );
        }
    }
    files.remove(expected::DETAILS);
    files
}

/// `None` when none of the outputs belongs to this part.
pub fn grade(grader: &Grader, index: usize, outputs: &Files) -> Result<Option<PartOutcome>> {
    let (part, problem, code_page) = (
        grader.assignment.part(index),
        grader.assignment.problem(index),
        grader.assignment.code_page,
    );
    if let Some(judgement) = problem.and_then(|problem| problem.judge_loose_outputs(outputs)) {
        return Ok(
            (!judgement.cases.is_empty() || !judgement.review.is_empty()).then(|| PartOutcome {
                judgement,
                ..PartOutcome::default()
            }),
        );
    }
    let (mut runs, mut missing) = (Vec::new(), Vec::new());
    for case in part.cases.iter().filter(|_| part.referee.is_none()) {
        let (mut files, setup) = (
            files_of(part, case, outputs),
            grader.assignment.setup(index, case, grader.seed),
        );
        if files.is_empty() {
            missing.push(case);
            continue;
        }
        let right = problem.map_or_else(
            || {
                Ok(case
                    .expected
                    .as_ref()
                    .map(|expected| expected.recording.clone())
                    .unwrap_or_default())
            },
            |problem| problem.record(setup),
        )?;
        // Where only the files were handed in, the screen is not held against them.
        let console = files.get(CONSOLE).map_or_else(
            || right.console(),
            |bytes| decode(bytes, code_page).text.into_bytes(),
        );
        files.insert(CONSOLE.into(), console);
        let script = (!part.batch).then(|| right.script());
        let recording = expected::from_files(files, script.as_deref(), code_page)?
            .map(|read| read.recording)
            .unwrap_or_default();
        if problem.is_some() && recording.script() != right.script() {
            missing.push(case);
            continue;
        }
        let recording = Recording {
            ending: Ending::Exited(case.exit_code.unwrap_or(0)),
            ..recording
        };
        runs.push((
            setup,
            grader.consult_checker(index, setup, &recording)?,
            recording,
        ));
    }
    if runs.is_empty() {
        return Ok(None);
    }
    let trials: Vec<_> = runs
        .iter()
        .map(|(setup, ruling, recording)| Trial {
            setup: *setup,
            recording,
            ruling: ruling.as_ref(),
            sanitized: None,
        })
        .collect();
    let mut judgement = grader.judge(index, &trials)?;
    for case in missing {
        let summary = "an output is missing, or is not of the case's input";
        judgement.record(&case.name, Verdict::Missing, None, Some(summary.into()));
        judgement.reach(&case.criterion);
        judgement.findings.push(
            Finding::new(&case.criterion, "missing", Cost::Case, summary).in_case(&case.name),
        );
    }
    judgement.cases.sort_by(|a, b| a.name.cmp(&b.name));
    exhibit::gather(grader, index, &trials, judgement).map(Some)
}
