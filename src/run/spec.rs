//! What goes into a run, and what comes out of it.

use std::borrow::Cow;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::adapted::AdaptedTypist;
use super::typist::{ScriptTypist, Typist};
use crate::base::files::Files;
use crate::base::rng::DEFAULT_SEED;
use crate::findings::{Finding, Question};
use crate::recording::draws::{self, Drawn};
use crate::recording::{Recording, Typed};
use crate::run::build::{Builder, Program};
use crate::sandbox::{Finished, Limits, NeedsOwnProcess, Pins, Session, Wiring};
use crate::suite::spec::Protocol;
use crate::suite::{Case, CaseKind, JudgeSpec, JudgedBy};

/// The pinned clock lies within some years of this moment, 2020-01-01.
const EARLIEST_CLOCK: u64 = 1_577_836_800;
/// How the names of the files start that retake itself puts in a run's folder.
const OWN_FILES: &str = ".retake-";
const TEACHERS_LIMITS: Limits = Limits {
    cpu_ms: 10_000,
    wall_ms: 10_000,
    ..Limits::COMPILER
};

/// One way to run a program. Its fields are all that the run can see, and they are also its key
/// in the cache; so nothing that matters can be left out of the key.
pub trait RunSpec: Serialize {
    fn run(&self, builder: &Builder, program: &Program) -> Result<Run>;
}

/// A finished run.
#[derive(Clone, Serialize, Deserialize)]
pub struct Run {
    pub recording: Recording,
    pub ruling: Ruling,
}

/// What a checker, a referee or a search of the draws said about one run. Empty where there is none.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ruling {
    pub findings: Vec<Finding>,
    /// Criteria that the run gave no evidence for.
    pub unreached: Vec<String>,
    /// Reasons why a person should look.
    pub review: Vec<String>,
    /// The referee ended the run on purpose.
    pub stopped: bool,
    pub standing: Standing,
}

/// What a search of a program's draws came to, for the run that it ended with.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Standing {
    /// The run is judged as any other is.
    #[default]
    Compared,
    /// So it is, but if it fails, this is why.
    Explained(Box<Finding>),
    /// It fails, for this reason alone.
    Failed(Box<Finding>),
    /// The search gave no answer. It passes, unless a person says no; then it fails for this reason.
    Unsure(Question, Box<Finding>),
    /// Other runs stand in for it: many of a simulation, or another game.
    Excused,
}

/// A case with its seed, clock and limits. Run specs are made from it.
#[derive(Clone, Copy)]
pub struct Setup<'a> {
    pub part: &'a JudgeSpec,
    pub case: &'a Case,
    pub pins: Pins,
    pub limits: Limits,
}

/// Everything about a process but the program and the typist.
#[derive(Serialize)]
pub struct Conditions<'a> {
    pub arguments: Vec<String>,
    /// Put in its folder before it starts.
    pub files: Cow<'a, Files>,
    pub wiring: Wiring<'a>,
    pub limits: Limits,
    pub pins: Pins,
}

/// A run in which the lines of a script are typed.
#[derive(Serialize)]
pub struct ScriptedRun<'a> {
    pub conditions: Conditions<'a>,
    script: Cow<'a, str>,
    end_of_input: bool,
    /// The runs that come before it in the same folder. Each after the first has only its case's own files.
    earlier: Vec<Self>,
}

impl From<Recording> for Run {
    fn from(recording: Recording) -> Self {
        Self {
            recording,
            ruling: Ruling::default(),
        }
    }
}

impl<'a> Setup<'a> {
    pub fn new(part: &'a JudgeSpec, case: &'a Case, run_seed: u64) -> Self {
        let seed = crate::base::rng::derive(run_seed, &part.case_id(&case.name));
        let pins = Pins {
            seed,
            clock: EARLIEST_CLOCK + seed % (1 << 28),
        };
        Self {
            part,
            case,
            pins,
            limits: case.limits,
        }
    }

    /// The part's data, with the case's own files over it.
    pub fn inputs(&self) -> Cow<'a, Files> {
        if self.case.files.is_empty() {
            return Cow::Borrowed(&self.part.data);
        }
        let mut inputs = self.part.data.clone();
        inputs.extend(self.case.files.clone());
        Cow::Owned(inputs)
    }

    pub fn conditions(&self) -> Conditions<'a> {
        let is_contest_dialogue = matches!(&self.part.judged_by, JudgedBy::Referee(tool) if tool.protocol == Protocol::Icpc);
        let wiring = if self.case.kind != CaseKind::Input {
            Wiring::Batch(self.case.typed.as_bytes())
        } else if self.part.batch {
            Wiring::Batch(self.case.script.as_bytes())
        } else if is_contest_dialogue {
            Wiring::Interactive
        } else {
            Wiring::Terminal
        };
        Conditions {
            arguments: self.case.args.clone(),
            files: self.inputs(),
            wiring,
            limits: self.limits,
            pins: self.pins,
        }
    }

    /// The input that a run of this case was given, whoever typed it.
    pub fn input_of(&self, recording: &Recording) -> String {
        if self.part.is_batch(self.case) {
            self.case.script.clone()
        } else {
            recording.script()
        }
    }
}

impl<'a> Conditions<'a> {
    /// For one of the teacher's programs.
    pub fn of_tool(arguments: Vec<String>, files: Files, wiring: Wiring<'a>, pins: Pins) -> Self {
        Self {
            arguments,
            files: Cow::Owned(files),
            wiring,
            limits: TEACHERS_LIMITS,
            pins,
        }
    }

    fn with_files<'f>(&'f self, files: &'f Files) -> Conditions<'f> {
        Conditions {
            arguments: self.arguments.clone(),
            files: Cow::Borrowed(files),
            ..*self
        }
    }

    pub fn start<'s>(&self, builder: &Builder<'s>, program: &Program) -> Result<Session<'s>> {
        let files = program.folder_with(&self.files);
        let launch = program.launch(&self.arguments, &files, self.wiring, self.limits, self.pins);
        Session::start(builder.sandbox, &launch)
    }

    pub fn record(
        &self,
        builder: &Builder,
        program: &Program,
        typist: &mut dyn Typist,
    ) -> Result<Recording> {
        let Some(adaptation) = &program.adaptation else {
            return self.record_as_typed(builder, program, typist);
        };
        let mut typist = AdaptedTypist::new(adaptation, typist);
        let recording = self.record_as_typed(builder, program, &mut typist)?;
        Ok(typist.into_scripted(recording))
    }

    fn record_as_typed(
        &self,
        builder: &Builder,
        program: &Program,
        typist: &mut dyn Typist,
    ) -> Result<Recording> {
        let files = program.folder_with(&self.files);
        let launch = program.launch(&self.arguments, &files, self.wiring, self.limits, self.pins);
        let mut answers = Vec::new();
        if let Some(forks) = &program.forks {
            match converse(
                Session::fork(builder.sandbox, &launch, forks)?,
                typist,
                &mut answers,
            ) {
                Err(error) if error.is::<NeedsOwnProcess>() => forks.refuse(),
                result => return self.explain(builder, program, result?),
            }
        }
        if let Some(rerunners) = program.rerunners_for(&files) {
            match converse(
                Session::rerun(builder.sandbox, &launch, rerunners)?,
                typist,
                &mut answers,
            ) {
                Err(error) if error.is::<NeedsOwnProcess>() => rerunners.note_setback(),
                result => return self.explain(builder, program, result?),
            }
        }
        let finished = converse(
            Session::start(builder.sandbox, &launch)?,
            typist,
            &mut answers,
        )?;
        self.explain(builder, program, finished)
    }

    fn explain(
        &self,
        builder: &Builder,
        program: &Program,
        finished: Finished,
    ) -> Result<Recording> {
        let mut recording = builder.explain(program, finished)?;
        if self.files.contains_key(draws::FILE) {
            recording.drawn = Some(Drawn::read(
                &recording.files.remove(draws::FILE).unwrap_or_default(),
            ));
        }
        Ok(recording)
    }

    /// Runs a program that is typed nothing.
    pub fn record_alone(&self, builder: &Builder, program: &Program) -> Result<Recording> {
        self.record(builder, program, &mut ScriptTypist::new(""))
    }
}

/// Types the `answers` that an abandoned run was given, and then adds the typist's to them.
fn converse(
    mut session: Session,
    typist: &mut dyn Typist,
    answers: &mut Vec<Typed>,
) -> Result<Finished> {
    let mut answered = 0;
    while session.wait()? {
        if answered == answers.len() {
            let Some(typed) = typist.answer(session.screen())? else {
                break;
            };
            answers.push(typed);
        }
        session.answer(answers[answered].clone())?;
        answered += 1;
    }
    session.finish()
}

impl<'a> ScriptedRun<'a> {
    pub fn of(setup: Setup<'a>) -> Self {
        let mut earlier = Vec::new();
        for case in setup.part.before(setup.case) {
            earlier.push(Self::alone(Setup {
                limits: setup.limits,
                ..Setup::new(setup.part, case, DEFAULT_SEED)
            }));
        }
        Self {
            earlier,
            ..Self::alone(setup)
        }
    }

    fn alone(setup: Setup<'a>) -> Self {
        let mut conditions = setup.conditions();
        if setup.case.after.is_some() {
            conditions.files = Cow::Borrowed(&setup.case.files);
        }
        Self {
            conditions,
            script: setup.case.script.as_str().into(),
            end_of_input: setup.case.end_of_input,
            earlier: Vec::new(),
        }
    }

    /// Types the very same lines as in an earlier run.
    pub fn repeating(setup: Setup<'a>, recording: &Recording) -> Self {
        Self {
            script: recording.script().into(),
            end_of_input: recording.had_end_of_input(),
            ..Self::of(setup)
        }
    }

    /// Makes the earlier runs, and then this one with any typist.
    pub fn record(
        &self,
        builder: &Builder,
        program: &Program,
        typist: &mut dyn Typist,
    ) -> Result<Recording> {
        if self.earlier.is_empty() {
            return self.conditions.record(builder, program, typist);
        }
        let mut folder = Files::new();
        for run in &self.earlier {
            // A program that is steered through a file needs that file in every run.
            let steering = self
                .conditions
                .files
                .iter()
                .filter(|(name, _)| name.starts_with(OWN_FILES));
            folder.extend(
                run.conditions
                    .files
                    .iter()
                    .chain(steering)
                    .map(|(name, bytes)| (name.clone(), bytes.clone())),
            );
            let recording =
                run.conditions
                    .with_files(&folder)
                    .record(builder, program, &mut run.typist())?;
            folder.retain(|name, _| !recording.removed.contains(name));
            folder.extend(recording.files);
        }
        folder.extend(self.conditions.files.clone().into_owned());
        self.conditions
            .with_files(&folder)
            .record(builder, program, typist)
    }

    fn typist(&self) -> ScriptTypist {
        if self.end_of_input {
            ScriptTypist::with_end_of_input(&self.script)
        } else {
            ScriptTypist::new(&self.script)
        }
    }
}

impl RunSpec for ScriptedRun<'_> {
    fn run(&self, builder: &Builder, program: &Program) -> Result<Run> {
        self.record(builder, program, &mut self.typist())
            .map(Run::from)
    }
}
