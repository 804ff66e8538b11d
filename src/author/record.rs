//! Making a case by running the reference while a person types into it.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::base::files;
use crate::base::rng::DEFAULT_SEED;
use crate::base::text::{CodePage, decode, printable, screen};
use crate::judge::engine::Engine;
use crate::judge::{Assignment, reference};
use crate::lang::{Harness, Languages};
use crate::recording::{Recording, Typed};
use crate::run::console::Console;
use crate::run::{Runner, ScriptTypist, ScriptedRun, Setup, Typist};
use crate::suite::{Case, JudgeSpec, MANIFEST, arguments, edit};

/// A case that can be recorded.
pub struct NewCase<'a> {
    assignment: &'a Assignment,
    index: usize,
    /// As it is with a typed case. Without one, calls take the place of the program's main.
    part: JudgeSpec,
    case: Case,
    has_new_args: bool,
    path: PathBuf,
}

/// The person at the keyboard.
pub struct Person<'a> {
    console: &'a mut dyn Console,
    /// Their lines are piped in, so no terminal shows them.
    needs_echo: bool,
    code_page: CodePage,
    script: String,
    after_end: Option<ScriptTypist>,
}

impl<'a> Person<'a> {
    pub fn new(console: &'a mut dyn Console, needs_echo: bool, code_page: CodePage) -> Self {
        Self {
            console,
            needs_echo,
            code_page,
            script: String::new(),
            after_end: None,
        }
    }

    fn show(&mut self, output: &[u8]) -> Result<()> {
        self.console
            .print(&printable(&screen::text_of(output, self.code_page)))
    }
}

impl Typist for Person<'_> {
    fn answer(&mut self, screen: &[u8]) -> Result<Option<Typed>> {
        self.show(screen)?;
        if self.after_end.is_none()
            && let Some(line) = self.console.read_line()?
        {
            if self.needs_echo {
                self.show(format!("{line}\n").as_bytes())?;
            }
            self.script.extend([&line, "\n"]);
            return Ok(Some(Typed::Line(line)));
        }
        self.after_end
            .get_or_insert_with(|| ScriptTypist::with_end_of_input(""))
            .answer(screen)
    }
}

fn has_main(assignment: &Assignment, index: usize) -> bool {
    let languages = Languages::new(&assignment.suite.languages);
    let mut files = assignment.part(index).reference.iter();
    files.any(|(path, bytes)| {
        languages.starts_itself(path, decode(bytes, assignment.code_page).text)
    })
}

impl<'a> NewCase<'a> {
    /// `id` may start with a part's name.
    pub fn new(
        assignment: &'a Assignment,
        id: &str,
        part: Option<&str>,
        args: &[String],
        may_replace: bool,
    ) -> Result<Self> {
        let suite = &assignment.suite;
        let folder = suite.editable_folder()?;
        let (part_in_id, name) = match id.split_once('/') {
            Some((part, name)) if suite.parts.iter().any(|known| known.spec.name == part) => {
                (Some(part), name)
            }
            _ => (None, id),
        };
        let index = suite.part_index(part.or(part_in_id))?;
        let (part, name) = (assignment.spec(index), name.trim_end_matches(".in"));
        ensure!(
            files::stays_inside(name),
            "a case's name must be usable as a file name"
        );
        ensure!(
            part.harness.is_none() || (part.test_files().is_empty() && has_main(assignment, index)),
            "this part's cases are calls or tests, so nothing is typed; write them in an editor"
        );
        ensure!(
            !assignment.oracle(index).nature().needs_live_program,
            "a referee types for this part, so there is nothing to record"
        );
        ensure!(
            may_replace || part.case(name).is_none(),
            "there is a case {name} already; choose another name, or pass --force"
        );
        let mut case = part.case(name).unwrap_or(&part.template).clone();
        case.name = name.into();
        if !args.is_empty() {
            case.args = args.into();
        }
        Ok(Self {
            assignment,
            index,
            part: JudgeSpec {
                batch: part.batch && part.harness.as_ref().is_none_or(Harness::keeps_main),
                harness: None,
                ..part.clone()
            },
            has_new_args: !args.is_empty(),
            case,
            path: folder.join(part.cases_folder()).join(format!("{name}.in")),
        })
    }

    pub fn is_batch(&self) -> bool {
        self.part.batch
    }

    /// Returns where the script was saved.
    pub fn record(mut self, engine: Engine, person: &mut Person) -> Result<PathBuf> {
        let recording = if self.is_batch() {
            while let Some(Typed::Line(_)) = person.answer(b"")? {}
            self.case.script.clone_from(&person.script);
            self.run(engine, &mut ScriptTypist::new(&self.case.script))?
        } else {
            self.run(engine, person)?
        };
        if let Some(last) = recording.steps.last() {
            person.show(&last.output)?;
        }

        let has_own_typist = self.assignment.oracle(self.index).nature().solves_itself;
        let needs_end = person.after_end.is_some()
            && !(self.is_batch() || self.case.end_of_input || has_own_typist);
        self.case.end_of_input |= needs_end;
        reference::ensure_clean(&self.case.name, &self.case, &recording)?;
        if !self.has_new_args || !person.script.is_empty() || self.path.exists() {
            files::write(&self.path, &person.script)?;
        }
        if self.has_new_args {
            self.path.set_extension("args");
            files::write(&self.path, arguments::text(&self.case.args))?;
        }
        let suite = &self.assignment.suite;
        if needs_end && let Some(manifest) = &suite.manifest {
            let edited = edit::with_case_key(
                &manifest.text,
                self.index,
                &self.case.name,
                "end_of_input",
                true.into(),
            )?;
            files::write(&suite.editable_folder()?.join(MANIFEST), edited)?;
        }
        Ok(self.path)
    }

    fn run(&self, engine: Engine, typist: &mut dyn Typist) -> Result<Recording> {
        let setup = Setup::new(&self.part, &self.case, DEFAULT_SEED);
        if let Some(recording) = self
            .assignment
            .oracle(self.index)
            .solve(setup, Some(typist))?
        {
            return Ok(recording);
        }
        engine.with_grading_context(self.assignment, DEFAULT_SEED, &[], |context| {
            let sources = context.reference(self.index)?.runner.sources().clone();
            let program =
                Runner::new(context.builder, &self.part, sources, DEFAULT_SEED)?.program()?;
            ScriptedRun::of(setup).record(context.builder, &program, typist)
        })
    }
}
