use std::io::IsTerminal;

use anyhow::{Result, ensure};
use clap::Args;

use super::Exit;
use super::shared::{self, Engine, note, say};
use crate::files::{self, Files};
use crate::grade::reference;
use crate::grade::runner::Runner;
use crate::recording::{Recording, Typed};
use crate::rng::DEFAULT_SEED;
use crate::run::model::{Console, RealConsole, RecordingConsole};
use crate::run::{self, ScriptTypist, Setup, Typist};
use crate::suite::{Case, MANIFEST};
use crate::text::{CodePage, screen, shell_word};

/// Make a case by running the reference and typing into it
#[derive(Args)]
#[command(after_help = "Example:\n  retake record hw4 negative-numbers")]
pub struct Record {
    /// A suite's folder
    suite: String,
    /// The new case's name
    case: String,
    /// The part that it belongs to [default: the one worth most]
    #[arg(long, value_name = "NAME")]
    part: Option<String>,
    /// Replace a case of that name
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    engine: Engine,
}

/// The person at the real keyboard.
struct Person<'a> {
    console: RealConsole<'a>,
    code_page: CodePage,
    script: String,
    after_end: Option<ScriptTypist>,
}

impl Person<'_> {
    fn show(&mut self, output: &[u8]) -> Result<()> {
        self.console.print(&crate::text::printable(&screen::text_of(
            output,
            self.code_page,
        )))
    }
}

impl Typist for Person<'_> {
    fn answer(&mut self, screen: &[u8]) -> Result<Option<Typed>> {
        self.show(screen)?;
        if self.after_end.is_none()
            && let Some(line) = self.console.read_line()?
        {
            if !std::io::stdin().is_terminal() {
                self.show(format!("{line}\n").as_bytes())?;
            }
            self.script.extend([&line, "\n"]);
            return Ok(Some(Typed::Line(line)));
        }
        self.after_end
            .get_or_insert_with(|| ScriptTypist::new("", true))
            .answer(screen)
    }
}

impl Record {
    pub fn run(self) -> Result<Exit> {
        let assignment = self.engine.open(&shared::prefer_checkout(&self.suite))?;
        let (suite, folder) = (&assignment.suite, shared::editable_folder(&assignment)?);
        let in_id = self
            .case
            .split_once('/')
            .filter(|(part, _)| suite.parts.iter().any(|known| known.name == *part));
        let index = suite.part_index(self.part.as_deref().or(in_id.map(|(part, _)| part)))?;
        let (part, name) = (
            assignment.part(index),
            in_id
                .map_or(self.case.as_str(), |(_, name)| name)
                .trim_end_matches(".in"),
        );
        ensure!(
            files::stays_inside(name),
            "a case's name must be usable as a file name"
        );
        ensure!(
            part.referee.is_none(),
            "a referee types for this part, so there is nothing to record"
        );
        let path = folder.join(part.cases_folder()).join(format!("{name}.in"));
        ensure!(
            self.force || part.case(name).is_none(),
            "there is a case {name} already; choose another name, or pass --force"
        );
        let mut case = Case {
            name: name.into(),
            ..part.case(name).unwrap_or(&part.template).clone()
        };

        let no_files = Files::new();
        let mut person = Person {
            console: RealConsole::new(&no_files),
            code_page: self.engine.code_page(),
            script: String::new(),
            after_end: None,
        };
        if part.batch {
            note("Type the whole input, then Ctrl-D.");
            while let Some(Typed::Line(_)) = person.answer(b"")? {}
            case.script.clone_from(&person.script);
        }
        let setup = Setup::new(part, &case, DEFAULT_SEED);
        let mut script = ScriptTypist::new(&case.script, false);
        let typist: &mut dyn Typist = if part.batch { &mut script } else { &mut person };
        let recording: Recording = match assignment.problem(index) {
            Some(problem) => {
                let inputs = setup.inputs();
                let mut console = RecordingConsole::new(typist, &inputs, part.batch);
                problem
                    .play(&mut console, setup.pins.seed)
                    .map(|()| console.finish())?
            }
            None => self.engine.with(&assignment, DEFAULT_SEED, &[], |grader| {
                let sources = assignment.reference(grader.builder, index)?;
                let runner = Runner::new(&grader, index, &sources)?;
                run::record(
                    grader.builder,
                    &*runner.program(runner.flavour())?,
                    setup,
                    typist,
                )
            })?,
        };
        recording
            .steps
            .last()
            .into_iter()
            .try_for_each(|last| person.show(&last.output))?;
        let needs_end =
            !part.batch && person.after_end.is_some() && !case.end_of_input && part.model.is_none();
        case.end_of_input |= needs_end;
        reference::ensure_clean(name, &case, &recording)?;
        files::write(&path, &person.script)?;
        if let Some(manifest) = suite.manifest.as_ref().filter(|_| needs_end) {
            files::write(
                &folder.join(MANIFEST),
                crate::suite::edit::with_end_of_input(&manifest.text, index, name)?,
            )?;
        }
        say(&format!(
            "\nSaved {}. `retake check {} --bless` keeps its outputs.",
            path.display(),
            shell_word(&self.suite)
        ));
        Ok(Exit::Done)
    }
}
