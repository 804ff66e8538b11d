//! Python.

use std::path::PathBuf;
use std::sync::LazyLock;

use anyhow::{Context, Result};
use regex::Regex;

use super::language::{Allowance, Installation, Language, Start};
use super::source::{Gathered, Gathering, SourceFile, is_imported};
use super::spec::{BuildSpec, Built};
use super::staging::Staged;
use super::toolchain::{Toolchain, Tools, ask, on_path};
use crate::files::stem;
use crate::recording::{Ending, Recording};
use crate::sandbox::Finished;
use crate::syntax::Grammar;

const GRAMMAR: Grammar = Grammar {
    language: || tree_sitter_python::LANGUAGE.into(),
    strings: &["string"],
    characters: &[],
};

const CHECK_SYNTAX: &str = "import sys\nsys.tracebacklimit = 0\nfor name in sys.argv[1:]: compile(open(name, 'rb').read(), name, 'exec')";
const SAY_WHERE: &str =
    "import sys; print('Python', sys.version.split()[0]); print(sys.executable); print(sys.prefix)";

static CODING_COMMENT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\A((?:.*\n)?[ \t]*#.*coding[:=][ \t]*)[-\w.]+").expect("the pattern is valid")
});

/// Python 3, as `python3` on the path runs it.
pub struct Python;

impl Language for Python {
    fn name(&self) -> &str {
        "Python"
    }

    fn extensions(&self) -> Vec<String> {
        vec!["py".into()]
    }

    fn grammar(&self) -> Option<Grammar> {
        Some(GRAMMAR)
    }

    fn is_program(&self, file: &SourceFile, handed_in: &[SourceFile]) -> bool {
        stem(file.path) != "__init__" && !is_imported(file, handed_in)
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
        for file in &mut staged.files {
            // Staged text is UTF-8, whatever the file declares.
            file.text = CODING_COMMENT.replace(&file.text, "${1}utf-8").into_owned();
        }
        let arguments = ["-I", "-S", "-c", CHECK_SYNTAX, &staged.files[0].name].map(String::from);
        staged.compile(tools, &arguments)
    }

    fn start(&self, program: Installation) -> Result<Start> {
        let interpreter = &program.tools.toolchain.runner;
        let arguments = [
            &interpreter.display().to_string(),
            "-B",
            "-s",
            "-Xutf8",
            &program.path_of(program.entry),
        ]
        .map(String::from);
        Ok(Start {
            executable: interpreter.clone(),
            arguments: arguments.into(),
            environment: vec!["PYTHONHASHSEED=0".into()],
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
