//! Python.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Result, bail};
use regex::Regex;

use super::harness::Harness;
use super::lack::Lack;
use super::language::{Allowance, Installation, Language, StartCommand};
use super::python_hooks::{self, HOOKS};
use super::source::{
    Gathered, Gathering, SourceFile, defines_any_of, is_imported, is_named_like_test,
};
use super::spec::{BuildSpec, Built, Flavour};
use super::staging::{Staged, StagedFile};
use super::toolchain::{Toolchain, Tools, ask, on_path};
use super::{cells, python_imports, python_newer, remarks};
use crate::base::files::{extension, stem};
use crate::findings::Ability;
use crate::recording::{Ending, Place, Recording};
use crate::sandbox::Finished;
use crate::source::syntax::{Effort, Grammar, Idiom, Parsed, ProbeCode, SwitchCode, Syntax};

pub const GRAMMAR: Grammar = Grammar {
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
        switches: SwitchCode {
            code: include_str!("../runtime/switches.py"),
            joint: "_",
            goes_last: false,
        },
        probe: ProbeCode {
            code: include_str!("../runtime/probe.py"),
            goes_last: false,
            around_call: ["retake_probe_leave(retake_probe_enter(#), ", ")"],
            around_print: None,
            input: None,
        },
        effort: Effort {
            budget: 400,
            build: 4,
            steps_per_run: 20_000,
        },
    },
};

const CHECK_SYNTAX: &str = "import sys\nsys.tracebacklimit = 0\nfor name in sys.argv[1:]:\n with open(name, 'rb') as file: compile(file.read(), name, 'exec')";
/// Its version, itself, its prefix, where `pip install --user` works, and then each folder of packages.
const SAY_WHERE: &str = "import os, site, sys
user = site.getusersitepackages()
has_user = sys.prefix == sys.base_prefix and os.path.isdir(user)
own = os.path.dirname(os.__file__)
print('Python', sys.version.split()[0])
print(sys.executable, sys.prefix, site.getuserbase() * has_user, user * has_user, sep='\\n')
print(*(folder for folder in sys.path if folder != own), sep='\\n')";
/// Whether these are shown, and in what colours, depends on the version.
const QUIET_OPTIONS: [&str; 2] = ["-Wignore::SyntaxWarning", "-Wignore::DeprecationWarning"];
/// One thread, no screen and the library's own fonts give the same results on every machine.
const FOR_LIBRARIES: [&str; 6] = [
    "RETAKE_LIBRARIES=1",
    "OPENBLAS_NUM_THREADS=1",
    "OMP_NUM_THREADS=1",
    "MPLBACKEND=Agg",
    "MPLCONFIGDIR=.cache/matplotlib",
    "MPL_IGNORE_SYSTEM_FONTS=1",
];
/// They import a module that many installations leave out, and that needs a screen.
const NEED_A_SCREEN: [&str; 2] = ["tkinter", "turtle"];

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

    fn is_memory_safe(&self) -> bool {
        true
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
        let lines: Vec<_> = answer.lines().collect();
        let [_, interpreter, prefix, user_base, ref packages @ ..] = lines[..] else {
            bail!("python3 did not say where it is");
        };
        let packages = packages.iter().map(PathBuf::from);
        let of_user = packages.clone().take(usize::from(!user_base.is_empty()));
        let own = ["lib", "pyvenv.cfg"].map(|name| Path::new(prefix).join(name));
        let mut toolchain = Toolchain::new(
            interpreter.into(),
            interpreter.into(),
            &answer,
            own.into_iter().chain(of_user),
        );
        toolchain.environment = vec![
            "PYTHON_COLORS=0".into(),
            match user_base {
                "" => "PYTHONNOUSERSITE=1".into(),
                folder => format!("PYTHONUSERBASE={folder}"),
            },
        ];
        Ok(toolchain.with_packages_in(packages))
    }

    fn build(&self, spec: &BuildSpec, tools: Tools) -> Result<Built> {
        let mut staged = Staged::of(spec);
        staged.name_for_driver(spec);
        staged.restore_module_names();
        for file in &mut staged.files {
            // Staged text is UTF-8, whatever the file declares.
            file.text = CODING_COMMENT.replace(&file.text, "${1}utf-8").into_owned();
        }
        let mut notes = Vec::new();
        for file in staged.files.iter_mut().filter(|file| is_module(file)) {
            let [_, minor] = tools.toolchain.release();
            notes.extend(python_newer::respell(GRAMMAR, &mut file.text, minor)?);
        }
        notes.into_iter().for_each(|note| staged.note(note));
        let has_tests = matches!(spec.harness, Some(Harness::Tests(_)));
        let names_a_script =
            |text: &str| has_tests && (text.contains(".py\"") || text.contains(".py'"));
        let mut texts = staged.files.iter().map(|file| &file.text);
        let is_in_run_folder = texts.any(|text| OWN_FOLDER.is_match(text) || names_a_script(text));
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
        // Python copies the environment as it starts, and a server's has no seed yet. Nor has it a run's folder.
        let is_forkable = !is_in_run_folder
            && staged
                .files
                .iter()
                .all(|file| !file.text.contains("environ"));
        let controls_draws = spec.controls_draws
            && staged
                .files
                .iter()
                .any(|file| self.draws_at_random(&file.text));
        python_hooks::add(&mut staged, spec, tools, controls_draws)?;
        let mut built = staged.clone().compile(tools, &arguments)?;
        while let Some(place) = built
            .failure
            .as_ref()
            .and_then(|said| self.error_places(said).pop())
            && let Some(file) = staged.files.iter_mut().find(|file| file.name == place.file)
            && let Some(rest) =
                cells::with_cell_broken(&file.text, place.line).filter(|it| *it != file.text)
        {
            file.text = rest;
            built = staged.clone().compile(tools, &arguments)?;
        }
        Ok(Built {
            is_in_run_folder,
            is_forkable,
            ..built
        })
    }

    fn lack(&self, spec: &BuildSpec, built: &Built, tools: Tools) -> Result<Option<Lack>> {
        let mut staged = Staged::of(spec);
        staged.name_for_driver(spec);
        staged.restore_module_names();
        let files = staged.files.iter().filter(|file| is_module(file));
        let modules = files.map(|file| Parsed::new(GRAMMAR, &file.name, &file.text));
        let modules = modules.collect::<Result<Vec<_>>>()?;
        let users = spec.harness.as_ref().map(|it| it.text(&spec.supplied));
        let loaded = python_imports::loaded(
            &modules,
            &String::from_utf8_lossy(&users.unwrap_or_default()),
        );
        let (version, [_, minor]) = (&tools.toolchain.version, tools.toolchain.release());
        let mut too_new = loaded.iter();
        let too_new = too_new.find_map(|module| python_newer::lack(module, minor, version));
        if too_new.is_some() || built.failure.is_some() {
            return Ok(too_new);
        }
        for module in loaded {
            let names = python_imports::foreign(module, &staged.files);
            if let Some(name) = names.iter().find(|name| NEED_A_SCREEN.contains(name)) {
                return Ok(Some(Lack::Possible(format!(
                    "{} imports {name}, but programs run without a screen",
                    module.file
                ))));
            }
            let mut missing = python_imports::missing(&names, tools)?;
            // A notebook goes on without the course's own helpers.
            missing.retain(|name| {
                !cells::is_script(module.text)
                    || python_hooks::LIBRARIES.iter().any(|it| it.0 == name)
            });
            if let Some(name) = missing.first() {
                let import = format!("{} imports {name}", module.file);
                let mut known = python_hooks::LIBRARIES.iter();
                return Ok(Some(match known.find(|library| library.0 == name) {
                    Some((_, package)) => Lack::Certain(format!(
                        "{import}, which is not installed here; run `python3 -m pip install {package}`, and grade again"
                    )),
                    None => Lack::of_package(&import),
                }));
            }
        }
        Ok(None)
    }

    fn start(&self, program: Installation) -> Result<StartCommand> {
        let interpreter = &program.tools.toolchain.runner;
        let script = if program.is_in_run_folder {
            format!("./{}", program.entry)
        } else {
            program.path_of(program.entry)
        };
        let arguments = [
            &interpreter.display().to_string(),
            "-B",
            QUIET_OPTIONS[0],
            QUIET_OPTIONS[1],
            "-Xutf8",
            &script,
        ]
        .map(String::from);
        let mut environment = vec!["PYTHONHASHSEED=0".into(), format!("RETAKE_SCRIPT={script}")];
        if program.folder.join(HOOKS).is_dir() {
            environment.push(format!("PYTHONPATH={}", program.path_of(HOOKS)));
        }
        environment.extend(
            program
                .folder
                .join(python_hooks::PLAIN)
                .is_file()
                .then(|| "RETAKE_PLAIN_SCRIPT=1".into()),
        );
        // Tests start `python3`, and mean this one.
        environment.push(format!("PATH={}", program.tools.toolchain.search_path));
        let runs_tests = program.folder.join(HOOKS).join("retake_tests.py").is_file();
        environment.extend(runs_tests.then(|| "RETAKE_TEST=1".into()));
        let has_libraries = program.folder.join(python_hooks::HAS_LIBRARIES).is_file();
        if has_libraries {
            environment.extend(FOR_LIBRARIES.map(String::from));
        }
        let (start_up_ms, extra_megabytes) = if has_libraries {
            (10_000, 512)
        } else {
            (100, 64)
        };
        Ok(StartCommand {
            rerun_arguments: Vec::new(),
            executable: interpreter.clone(),
            arguments: arguments.into(),
            environment,
            allowance: Allowance {
                time_factor: 3.0,
                start_up_ms,
                extra_memory_bytes: extra_megabytes << 20,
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

fn is_module(file: &StagedFile) -> bool {
    extension(&file.name) == "py"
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
