//! A teacher's program at the keyboard: a referee that speaks JSON lines, or an ICPC interactive validator.
//!
//! It runs in a session of its own, so we know when it waits for us as exactly as we know it of the student.

use std::collections::VecDeque;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Setup, TOOL_LIMITS, Typist, checker, launch};
use crate::build::{Builder, Program};
use crate::finding::{Cost, Finding, Ruling};
use crate::recording::{Ending, Limit, Recording, Typed};
use crate::sandbox::{Session, Wiring};
use crate::suite::Tool;
use crate::suite::spec::Protocol;
use crate::text::{quoted, screen};

const PROTOCOL_VERSION: u32 = 1;
const MOST_TYPED_LINES: usize = 1_000_000;

/// One line from a referee.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "snake_case")]
enum Message {
    Type(String),
    EndOfInput(bool),
    Stop(bool),
    Finding(Reported),
    Unreached(String),
    Review(String),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Reported {
    criterion: Option<String>,
    fault: String,
    message: String,
    summary: Option<String>,
    percent: Option<u32>,
}

struct Referee<'a> {
    builder: &'a Builder<'a>,
    setup: Setup<'a>,
    protocol: Protocol,
    session: Session<'a>,
    is_listening: bool,
    /// Said by the referee and not yet acted on.
    heard: Vec<u8>,
    /// Printed by the student, without its line end so far.
    partial: Vec<u8>,
    to_type: VecDeque<Typed>,
    step: usize,
    ruling: Ruling,
}

pub fn play(
    builder: &Builder,
    student: &Program,
    referee: &Program,
    tool: &Tool,
    setup: Setup,
) -> Result<(Recording, Ruling)> {
    let (arguments, inputs) = match tool.protocol {
        Protocol::Icpc => (
            checker::icpc_arguments(tool, setup.case),
            checker::case_files(setup.case),
        ),
        _ => (tool.args.clone(), setup.inputs().into_owned()),
    };
    // A seed of its own, or it would draw the very numbers that the student's program draws.
    let seed = crate::rng::derive(setup.pins.seed, "referee");
    let pins = crate::sandbox::Pins {
        seed,
        clock: setup.pins.clock + seed % 1000 + 1,
    };
    let session = Session::start(
        builder.sandbox,
        &launch(
            referee,
            &arguments,
            &inputs,
            Wiring::Interactive,
            TOOL_LIMITS,
            pins,
        ),
    )?;
    let (heard, partial, to_type, ruling) = Default::default();
    let mut referee = Referee {
        builder,
        setup,
        protocol: tool.protocol,
        session,
        is_listening: false,
        heard,
        partial,
        to_type,
        step: 0,
        ruling,
    };
    referee.listen()?;
    if tool.protocol != Protocol::Icpc {
        // 32 bits, since JSON numbers beyond 53 lose digits in some languages.
        referee.tell(&json!({ "protocol": PROTOCOL_VERSION, "case": setup.case.name, "seed": seed as u32, "script": setup.case.script }))?;
    }
    let mut recording = super::record(builder, student, setup, &mut referee)?;
    let ruling = referee.conclude(&mut recording)?;
    Ok((recording, ruling))
}

impl Typist for Referee<'_> {
    fn answer(&mut self, screen: &[u8]) -> Result<Option<Typed>> {
        ensure!(
            self.step < MOST_TYPED_LINES,
            "on case {} the suite's referee never stops typing",
            self.setup.case.name
        );
        if self.protocol == Protocol::Icpc {
            self.pass_on(screen)?;
            if self.to_type.is_empty() && !self.is_listening && !self.ruling.stopped {
                self.ruling.stopped = true;
                self.to_type.push_back(Typed::EndOfInput);
            }
        } else {
            self.tell(&json!({ "screen": self.text_of(screen) }))?;
        }
        self.step += 1;
        Ok(self.to_type.pop_front())
    }
}

impl Referee<'_> {
    fn text_of(&self, bytes: &[u8]) -> String {
        screen::text_of(bytes, self.builder.options.code_page)
    }

    /// Lets the referee run until it waits or ends, and takes in the whole lines that it printed.
    fn listen(&mut self) -> Result<()> {
        self.is_listening = self.session.wait()?;
        self.heard.extend(self.session.screen());
        let whole = self
            .heard
            .iter()
            .rposition(|&byte| byte == b'\n')
            .map_or(0, |end| end + 1);
        let heard: Vec<u8> = self
            .heard
            .drain(
                ..if self.is_listening {
                    whole
                } else {
                    self.heard.len()
                },
            )
            .collect();
        for line in String::from_utf8_lossy(&heard).lines() {
            if self.protocol == Protocol::Icpc {
                self.to_type.push_back(Typed::Line(line.into()));
            } else if !line.trim().is_empty() {
                self.obey(line).with_context(|| {
                    format!(
                        "on case {} the suite's referee said {}",
                        self.setup.case.name,
                        quoted(line)
                    )
                })?;
            }
        }
        Ok(())
    }

    fn send(&mut self, typed: Typed) -> Result<()> {
        if self.is_listening {
            self.session.answer(typed)?;
            self.listen()?;
        }
        Ok(())
    }

    fn tell(&mut self, message: &Value) -> Result<()> {
        self.send(Typed::Line(message.to_string()))
    }

    fn pass_on(&mut self, output: &[u8]) -> Result<()> {
        self.partial.extend(output);
        let whole = self
            .partial
            .iter()
            .rposition(|&byte| byte == b'\n')
            .map_or(0, |end| end + 1);
        let lines: Vec<u8> = self.partial.drain(..whole).collect();
        String::from_utf8_lossy(&lines)
            .lines()
            .try_for_each(|line| self.send(Typed::Line(line.into())))
    }

    fn obey(&mut self, line: &str) -> Result<()> {
        let known = |criterion: String| {
            ensure!(
                self.setup
                    .part
                    .criteria
                    .iter()
                    .any(|known| known.id == criterion),
                "the part has no criterion `{criterion}`"
            );
            Ok(criterion)
        };
        match serde_json::from_str(line)? {
            Message::Type(text) => self
                .to_type
                .extend(text.split('\n').map(|line| Typed::Line(line.into()))),
            Message::EndOfInput(is_set) => self.to_type.extend(is_set.then_some(Typed::EndOfInput)),
            Message::Stop(is_set) => self.ruling.stopped |= is_set,
            Message::Unreached(criterion) => self.ruling.unreached.push(known(criterion)?),
            Message::Review(reason) => self.ruling.review.push(reason),
            Message::Finding(found) => {
                let criterion = known(
                    found
                        .criterion
                        .unwrap_or_else(|| self.setup.case.criterion.clone()),
                )?;
                let cost = Cost::Percent(found.percent.unwrap_or(100).min(100));
                let finding = Finding::new(
                    &criterion,
                    &found.fault,
                    cost,
                    found
                        .summary
                        .unwrap_or_else(|| found.fault.replace('-', " ")),
                );
                self.ruling
                    .findings
                    .push(finding.saying(found.message).at_step(self.step));
            }
        }
        Ok(())
    }

    fn conclude(mut self, recording: &mut Recording) -> Result<Ruling> {
        let last_screen = recording
            .steps
            .last()
            .map(|step| step.output.clone())
            .unwrap_or_default();
        let (was_waiting, was_listening) = (
            recording.ending == Ending::WantsMoreInput,
            self.is_listening,
        );
        // A program that we stopped has had its last screen passed on already.
        let unseen = if was_waiting { &[][..] } else { &last_screen };
        if self.protocol == Protocol::Icpc {
            let ends_mid_line =
                !unseen.ends_with(b"\n") && (!unseen.is_empty() || !self.partial.is_empty());
            self.pass_on(&[unseen, if ends_mid_line { b"\n" } else { b"" }].concat())?;
        } else {
            let files: serde_json::Map<_, _> = recording
                .files
                .iter()
                .map(|(name, bytes)| (name.clone(), self.text_of(bytes).into()))
                .collect();
            let exit_code = if let Ending::Exited(code) = recording.ending {
                Some(code)
            } else {
                None
            };
            self.tell(&json!({ "ended": recording.ending.explain(), "exit_code": exit_code, "screen": self.text_of(unseen), "files": files }))?;
        }
        for _ in 0..super::MOST_ENDS_OF_INPUT {
            self.send(Typed::EndOfInput)?;
        }
        let (case, run) = (self.setup.case, self.session.finish()?.recording);
        if self.protocol != Protocol::Icpc {
            if run.ending != Ending::Exited(0) {
                let said = String::from_utf8_lossy(&run.stderr);
                bail!(
                    "on case {} the suite's referee {}: {}",
                    case.name,
                    run.ending.explain(),
                    said.lines().last().unwrap_or("it said nothing")
                );
            }
            return Ok(self.ruling);
        }
        if was_waiting && was_listening {
            // Each waits for the other, as when the output is never flushed.
            recording.ending = Ending::Exceeded(Limit::WallTime, self.setup.limits.wall_ms);
        }
        let mut ruling = checker::icpc_ruling("interactive validator", case, &run)?;
        // A rejection that came first explains whatever the program did next.
        ruling.stopped = !was_listening && !ruling.findings.is_empty();
        Ok(ruling)
    }
}
