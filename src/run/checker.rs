//! Asking a teacher's checker about an output, in the ICPC or the testlib protocol.
//!
//! Any answer outside the protocol is an error, which leaves the work ungraded.

use anyhow::{Result, bail};

use super::Setup;
use crate::build::{Builder, Program};
use crate::files::Files;
use crate::finding::{Cost, Finding, Ruling};
use crate::recording::{Ending, Recording};
use crate::suite::spec::Protocol;
use crate::suite::{Case, Tool};
use crate::text::{CodePage, decode_output, shorten};

const ICPC_ACCEPTED: i32 = 42;
const ICPC_REJECTED: i32 = 43;

fn output_of(recording: &Recording) -> Vec<u8> {
    recording
        .steps
        .iter()
        .flat_map(|step| &step.output)
        .copied()
        .collect()
}

/// The files that both protocols start from.
pub(super) fn case_files(case: &Case) -> Files {
    let answer = case
        .expected
        .as_ref()
        .map(|expected| output_of(&expected.recording))
        .unwrap_or_default();
    [
        ("input", case.script.clone().into_bytes()),
        ("answer", answer),
        ("feedback/.keep", Vec::new()),
    ]
    .map(|(name, bytes)| (name.into(), bytes))
    .into()
}

pub(super) fn icpc_arguments(tool: &Tool, case: &Case) -> Vec<String> {
    [
        &["input", "answer", "feedback/"].map(String::from)[..],
        &tool.args,
        &case.checker_args,
    ]
    .concat()
}

fn said(bytes: &[u8]) -> String {
    shorten(decode_output(bytes, CodePage::default()).trim(), 400)
}

fn rejection(case: &Case, reason: &str) -> Ruling {
    let message = if reason.is_empty() {
        "the checker rejects the output".into()
    } else {
        format!("the checker says: {reason}")
    };
    let finding = Finding::new(
        &case.criterion,
        "rejected",
        Cost::Case,
        "the checker rejects the output",
    )
    .saying(message);
    Ruling {
        findings: vec![finding],
        ..Ruling::default()
    }
}

fn fault<T>(what: &str, case: &Case, run: &Recording, expected_codes: &str) -> Result<T> {
    let last_words = if run.stderr.is_empty() {
        String::new()
    } else {
        format!(": {}", said(&run.stderr))
    };
    let ending = if run.ending == Ending::Exited(0) {
        "ended with exit code 0".into()
    } else {
        run.ending.explain()
    };
    bail!(
        "on case {} the suite's {what} {ending}, where its protocol wants {expected_codes}{last_words}",
        case.name
    )
}

pub(super) fn icpc_ruling(what: &str, case: &Case, run: &Recording) -> Result<Ruling> {
    let message = ["teammessage.txt", "judgemessage.txt"]
        .iter()
        .find_map(|name| run.files.get(&format!("feedback/{name}")));
    match run.ending {
        Ending::Exited(ICPC_ACCEPTED) => Ok(Ruling::default()),
        Ending::Exited(ICPC_REJECTED) => Ok(rejection(case, &said(message.unwrap_or(&run.stderr)))),
        _ => fault(what, case, run, "exit code 42 or 43"),
    }
}

pub fn consult(
    builder: &Builder,
    checker: &Program,
    tool: &Tool,
    setup: Setup,
    recording: &Recording,
) -> Result<Ruling> {
    let (case, output) = (setup.case, output_of(recording));
    let mut files = case_files(case);
    files.extend(
        recording
            .files
            .iter()
            .map(|(name, bytes)| (format!("files/{name}"), bytes.clone())),
    );
    if tool.protocol == Protocol::Icpc {
        return icpc_ruling(
            "checker",
            case,
            &super::tool(
                builder,
                checker,
                &icpc_arguments(tool, case),
                &files,
                &output,
                setup.pins,
            )?,
        );
    }
    files.insert("output".into(), output);
    let arguments = [
        &["input", "output", "answer"].map(String::from)[..],
        &tool.args,
    ]
    .concat();
    let run = super::tool(builder, checker, &arguments, &files, b"", setup.pins)?;
    // Interpreters also exit with 1 when the checker itself throws.
    match run.ending {
        Ending::Exited(0) => Ok(Ruling::default()),
        Ending::Exited(1 | 2 | 4 | 8) if run.uncaught_exception().is_none() => {
            Ok(rejection(case, &said(&run.stderr)))
        }
        _ => fault("checker", case, &run, "exit code 0, 1, 2, 4 or 8"),
    }
}
