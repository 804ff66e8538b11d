//! Python.

use std::path::PathBuf;
use std::sync::LazyLock;

use anyhow::{Context, Result};
use regex::Regex;

use super::harness::Harness;
use super::language::{Allowance, Installation, Language, Start};
use super::python_hooks::{self, HOOKS};
use super::remarks;
use super::source::{
    Gathered, Gathering, SourceFile, defines_any_of, is_imported, is_named_like_test,
};
use super::spec::{BuildSpec, Built, Flavour};
use super::staging::Staged;
use super::toolchain::{Toolchain, Tools, ask, on_path};
use crate::files::stem;
use crate::judgement::Ability;
use crate::recording::{Ending, Place, Recording};
use crate::sandbox::Finished;
use crate::syntax::{Board, Effort, Grammar, Idiom, Parsed, Syntax};

const GRAMMAR: Grammar = Grammar {
    language: || tree_sitter_python::LANGUAGE.into(),
    strings: &["string"],
    characters: &[],
    idiom: &Idiom {
        has_braces: false,
        has_pointers: false,
        and: "and",
        or: "or",
        not: "not ",
        nothing: "pass",
        absolute: "abs",
        power: "pow",
        widest_integer: "int",
        constant: None,
        same_text: None,
        board: Board {
            code: include_str!("../runtime/board.py"),
            joint: "_",
            goes_last: false,
        },
        effort: Effort {
            budget: 400,
            build: 4,
            steps_per_run: 20_000,
        },
    },
};

const CHECK_SYNTAX: &str = "import sys\nsys.tracebacklimit = 0\nfor name in sys.argv[1:]: compile(open(name, 'rb').read(), name, 'exec')";
const SAY_WHERE: &str =
    "import sys; print('Python', sys.version.split()[0]); print(sys.executable); print(sys.prefix)";

static CODING_COMMENT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\A((?:.*\n)?[ \t]*#.*coding[:=][ \t]*)[-\w.]+").expect("the pattern is valid")
});

static TEST_FRAMEWORK: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^(?:import|from) (?:unittest|pytest|setuptools)\b")
        .expect("the pattern is valid")
});
static OWN_FOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"__file__|path\[0\]|argv\[0\]").expect("the pattern is valid"));

/// Python 3, as `python3` on the path runs it.
pub struct Python;

impl Language for Python {
    fn name(&self) -> &str {
        "Python"
    }

    fn extensions(&self) -> Vec<String> {
        vec!["py".into()]
    }

    fn abilities(&self) -> &[Ability] {
        &[Ability::SourceRules]
    }

    fn grammar(&self) -> Option<Grammar> {
        Some(GRAMMAR)
    }

    fn is_program(&self, file: &SourceFile, handed_in: &[SourceFile]) -> bool {
        stem(file.path) != "__init__" && !is_imported(file, handed_in)
    }

    fn is_test(&self, file: &SourceFile) -> bool {
        let has_assertions = file.text.contains("assert") || file.text.contains("def test");
        // A module may hold its own tests, and still be what the others import.
        let is_named_so =
            is_named_like_test(file.path) || ["conftest", "setup"].contains(&stem(file.path));
        is_named_so && (has_assertions || TEST_FRAMEWORK.is_match(&file.text))
    }

    fn serves(&self, file: &SourceFile, driver: &str) -> bool {
        defines_any_of(GRAMMAR, file, driver)
            || driver.contains(&format!("import {}", stem(file.path)))
    }

    fn starts_itself(&self, file: &SourceFile) -> bool {
        let acts = |statement: Syntax| match statement.kind() {
            "expression_statement" => {
                statement.reads_input()
                    || statement
                        .parts()
                        .first()
                        .is_some_and(|first| first.call().is_some())
            }
            kind => kind.ends_with("_statement") && !kind.contains("import"),
        };
        Parsed::new(GRAMMAR, "", &file.text)
            .is_ok_and(|parsed| parsed.root().parts().into_iter().any(acts))
    }

    fn gather(&self, gathering: &Gathering) -> Gathered {
        let mut modules = gathering.others.clone();
        modules.retain(|other| gathering.is_below_main(other));
        gathering.main_with(&modules)
    }

    fn find_toolchain(&self) -> Result<Toolchain> {
        let launcher = on_path("python3").context("Python was not found; install python3")?;
        // The launcher may be a version manager's script, or a virtual environment's link.
        let answer = ask(&launcher, &["-I", "-c", SAY_WHERE])?;
        let mut paths = answer.lines().skip(1).map(PathBuf::from);
        let (interpreter, prefix) = paths
            .next()
            .zip(paths.next())
            .context("python3 did not say where it is")?;
        let environment = ["lib", "pyvenv.cfg"].map(|name| prefix.join(name));
        Ok(Toolchain::new(
            interpreter.clone(),
            interpreter,
            &answer,
            environment,
        ))
    }

    fn build(&self, spec: &BuildSpec, tools: Tools) -> Result<Built> {
        let mut staged = Staged::of(spec);
        staged.name_for_driver(spec);
        staged.restore_module_names();
        for file in &mut staged.files {
            // Staged text is UTF-8, whatever the file declares.
            file.text = CODING_COMMENT.replace(&file.text, "${1}utf-8").into_owned();
        }
        let is_in_run_folder = staged
            .files
            .iter()
            .any(|file| OWN_FOLDER.is_match(&file.text));
        let is_started =
            spec.driver.is_none() && spec.harness.as_ref().is_none_or(Harness::keeps_main);
        if is_started && !spec.options.strict && skip_final_pause(&mut staged.files[0].text)? {
            staged.note("did not wait at an input() that only pauses".into());
        }

        let mut arguments =
            Vec::from(["-I", "-S", "-Walways", "-c", CHECK_SYNTAX].map(String::from));
        // A further module that does not parse is no fault unless something imports it.
        let checked = usize::from(spec.driver.is_some())
            + if spec.flavour == Flavour::Lint {
                spec.sources.units.len()
            } else {
                1
            };
        arguments.extend(staged.source_names().into_iter().take(checked));
        // Python copies the environment as it starts, and a server's has no seed yet.
        let is_forkable = staged
            .files
            .iter()
            .all(|file| !file.text.contains("environ"));
        let controls_draws = spec.controls_draws
            && staged
                .files
                .iter()
                .any(|file| self.draws_at_random(&file.text));
        python_hooks::add(&mut staged, spec, tools, controls_draws)?;
        Ok(Built {
            is_in_run_folder,
            is_forkable,
            ..staged.compile(tools, &arguments)?
        })
    }

    fn start(&self, program: Installation) -> Result<Start> {
        let interpreter = &program.tools.toolchain.runner;
        let script = if program.is_in_run_folder {
            format!("./{}", program.entry)
        } else {
            program.path_of(program.entry)
        };
        let arguments = [
            &interpreter.display().to_string(),
            "-B",
            "-s",
            "-Xutf8",
            &script,
        ]
        .map(String::from);
        let mut environment = vec!["PYTHONHASHSEED=0".into(), format!("RETAKE_SCRIPT={script}")];
        if program.folder.join(HOOKS).is_dir() {
            environment.push(format!("PYTHONPATH={}", program.path_of(HOOKS)));
        }
        Ok(Start {
            executable: interpreter.clone(),
            arguments: arguments.into(),
            environment,
            allowance: Allowance {
                time_factor: 3.0,
                start_up_ms: 100,
                extra_memory_bytes: 64 << 20,
                ..Allowance::NONE
            },
        })
    }

    fn explain(&self, finished: Finished, _: Installation) -> Result<Recording> {
        let mut recording = finished.recording;
        recording.uncaught_error = uncaught_exception(&recording);
        Ok(recording)
    }

    fn sources_of_chance(&self) -> &[&str] {
        &["random", "secrets"]
    }

    fn error_places(&self, said: &str) -> Vec<Place> {
        static FRAME: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"File "([^"]+)", line (\d+)"#).expect("the pattern is valid")
        });
        let mut places = remarks::places(&FRAME, said);
        places.reverse();
        places
    }
}

/// Turns an `input(…)` that is the program's last act, and whose result is dropped, into `print(…)`.
fn skip_final_pause(source: &mut String) -> Result<bool> {
    const MOST_NESTED: usize = 8;
    let parsed = Parsed::new(GRAMMAR, "", source)?;
    let mut last = last_statement(parsed.root());
    for _ in 0..MOST_NESTED {
        let Some(statement) = last else { break };
        let called = statement
            .children()
            .first()
            .and_then(|call| call.field("function"));
        last = match (statement.kind(), called) {
            ("expression_statement", Some(name)) if name.text() == "input" => {
                source.replace_range(name.node.byte_range(), "print");
                return Ok(true);
            }
            ("expression_statement", Some(name)) => {
                body_of_function_called_once(parsed.root(), name.text()).and_then(last_statement)
            }
            ("if_statement", _)
                if statement
                    .field("condition")
                    .is_some_and(|test| test.text().contains("__name__")) =>
            {
                statement.field("consequence").and_then(last_statement)
            }
            _ => None,
        };
    }
    Ok(false)
}

fn last_statement(block: Syntax) -> Option<Syntax> {
    block
        .children()
        .into_iter()
        .rfind(|statement| statement.kind() != "comment")
}

fn body_of_function_called_once<'a>(module: Syntax<'a>, name: &str) -> Option<Syntax<'a>> {
    let mentions = module
        .descendants()
        .filter(|node| node.kind() == "identifier" && node.text() == name);
    let [definition, _call] = mentions.collect::<Vec<_>>()[..] else {
        return None;
    };
    definition.ancestors().next()?.field("body")
}

/// The last line of the traceback that ended a run.
pub fn uncaught_exception(recording: &Recording) -> Option<String> {
    if recording.ending != Ending::Exited(1) {
        return None;
    }
    let said = recording.last_words();
    let (_, traceback) = said.split_once("Traceback (most recent call last):")?;
    traceback.lines().last().map(String::from)
}
