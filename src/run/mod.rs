//! Running one case, against a program or a model, to get a recording.

pub mod checker;
pub mod model;
pub mod referee;
mod sanitizer;

use std::borrow::Cow;
use std::path::PathBuf;

use anyhow::Result;

use crate::build::{Builder, Flavour, Program};
use crate::files::Files;
use crate::recording::{Recording, Typed};
use crate::sandbox::{Launch, Limits, Pins, Session, Wiring};
use crate::suite::spec::Protocol;
use crate::suite::{Case, Part};

/// The pinned clock lies within some years of this moment, 2020-01-01.
const EARLIEST_CLOCK: u64 = 1_577_836_800;
/// Python and Java ask again after the end of input; a program that goes on asking never stops.
const MOST_ENDS_OF_INPUT: usize = 20;

/// Whoever sits at the keyboard.
pub trait Typist {
    /// The answer to a program that waits after showing `screen`; `None` stops it.
    fn answer(&mut self, screen: &[u8]) -> Result<Option<Typed>>;
}

pub struct ScriptTypist {
    lines: std::vec::IntoIter<String>,
    ends_of_input: usize,
}

impl ScriptTypist {
    pub fn new(script: &str, end_of_input: bool) -> Self {
        let lines = script
            .lines()
            .map(String::from)
            .collect::<Vec<_>>()
            .into_iter();
        Self {
            lines,
            ends_of_input: if end_of_input { MOST_ENDS_OF_INPUT } else { 0 },
        }
    }
}

impl Typist for ScriptTypist {
    fn answer(&mut self, _: &[u8]) -> Result<Option<Typed>> {
        Ok(self.lines.next().map(Typed::Line).or_else(|| {
            self.ends_of_input = self.ends_of_input.checked_sub(1)?;
            Some(Typed::EndOfInput)
        }))
    }
}

/// Everything about a run but the program and the typist.
#[derive(Clone, Copy)]
pub struct Setup<'a> {
    pub part: &'a Part,
    pub case: &'a Case,
    pub pins: Pins,
    pub limits: Limits,
}

impl<'a> Setup<'a> {
    pub fn new(part: &'a Part, case: &'a Case, run_seed: u64) -> Self {
        let seed = crate::rng::derive(run_seed, &part.case_id(&case.name));
        Self {
            part,
            case,
            pins: Pins {
                seed,
                clock: EARLIEST_CLOCK + seed % (1 << 28),
            },
            limits: case.limits,
        }
    }

    pub fn inputs(&self) -> Cow<'a, Files> {
        if self.case.files.is_empty() {
            Cow::Borrowed(&self.part.data)
        } else {
            Cow::Owned(
                self.part
                    .data
                    .clone()
                    .into_iter()
                    .chain(self.case.files.clone())
                    .collect(),
            )
        }
    }
}

fn launch<'a>(
    program: &'a Program,
    arguments: &[String],
    inputs: &'a Files,
    wiring: Wiring<'a>,
    limits: Limits,
    pins: Pins,
) -> Launch<'a> {
    Launch {
        executable: &program.executable,
        arguments: [&program.arguments, arguments].concat(),
        environment: program.environment.clone(),
        readable: program
            .toolchain
            .readable
            .iter()
            .map(PathBuf::as_path)
            .chain([program.installed.path()])
            .collect(),
        inputs,
        wiring,
        limits: program.scale(limits),
        pins: Some(pins),
    }
}

/// Runs one of the teacher's programs on `input`, to its end.
pub fn tool(
    builder: &Builder,
    program: &Program,
    arguments: &[String],
    inputs: &Files,
    input: &[u8],
    pins: Pins,
) -> Result<Recording> {
    Ok(builder
        .sandbox
        .run(&launch(
            program,
            arguments,
            inputs,
            Wiring::Batch(input),
            TOOL_LIMITS,
            pins,
        ))?
        .recording)
}

const TOOL_LIMITS: Limits = Limits {
    cpu_ms: 10_000,
    wall_ms: 10_000,
    ..Limits::COMPILER
};

pub fn record(
    builder: &Builder,
    program: &Program,
    setup: Setup,
    typist: &mut dyn Typist,
) -> Result<Recording> {
    let wiring = match &setup.part.referee {
        _ if setup.part.batch => Wiring::Batch(setup.case.script.as_bytes()),
        Some(referee) if referee.protocol == Protocol::Icpc => Wiring::Interactive,
        _ => Wiring::Terminal,
    };
    let inputs = setup.inputs();
    let mut session = Session::start(
        builder.sandbox,
        &launch(
            program,
            &setup.case.args,
            &inputs,
            wiring,
            setup.limits,
            setup.pins,
        ),
    )?;
    while session.wait()? {
        let Some(typed) = typist.answer(session.screen())? else {
            break;
        };
        session.answer(typed)?;
    }
    let mut finished = session.finish()?;
    if program.flavour == Flavour::Sanitized {
        sanitizer::attach_report(
            builder,
            program,
            &String::from_utf8_lossy(&finished.notes),
            &mut finished.recording,
        )?;
    }
    Ok(finished.recording)
}
