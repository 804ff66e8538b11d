//! The modules that Python loads before a program, and the start of one that has a harness.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;
use serde_json::json;

use super::harness::Harness;
use super::python_imports;
use super::spec::BuildSpec;
use super::staging::{Staged, StagedFile};
use super::toolchain::{MissingTool, Tools};
use crate::base::text::decode;

/// The folder of what Python loads before the program.
pub const HOOKS: &str = ".retake";
/// It is there if none of the program's code could still run as Python ends. See runtime/pin_python.c.
pub const PLAIN: &str = ".retake/plain";
/// Loading these has no effect but on time, so it is done once for all of a program's runs.
const PRELOADED: &str = "collections copy csv datetime decimal fractions functools itertools json math mmap re statistics string typing";
const START: &str = "retake_start.py";
const DRAWS: &str = include_str!("../runtime/draws.py");
const FORKS: &str = include_str!("../runtime/forks.py");
const QUIET: &str = include_str!("../runtime/quiet.py");
const CALLS: &str = include_str!("../runtime/calls.py");
const GUARD: &str = include_str!("../runtime/guard.py");
const TESTS: &str = include_str!("../runtime/tests.py");
/// A student's module of such a name would take a framework's place.
const RESERVED: [&str; 7] = [
    "conftest",
    "pytest",
    "_pytest",
    "pluggy",
    "unittest",
    "sitecustomize",
    "retake_start",
];

static NEEDS_PYTEST: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^(?:(?:import|from) pytest\b|def test|class Test\w*(?:\(\))?:)")
        .expect("the pattern is valid")
});

/// Finalizers, suspended generators, and streams with a buffer of their own.
static RUNS_AT_THE_END: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"__del__|weakref|yield|async|KeyboardInterrupt|TextIOWrapper|fdopen|fileno|open\(\s*[12]\b|\.buffer|ctypes")
        .expect("the pattern is valid")
});

/// The modules of Python's own that a program seems to import, and has no file for.
fn preloaded(staged: &Staged) -> Vec<&'static str> {
    let lines = staged.files.iter().flat_map(|file| file.text.lines());
    let imports = lines.filter(|line| line.contains("import "));
    let words = BTreeSet::from_iter(imports.flat_map(|line| line.split([' ', ',', '.'])));
    let is_own = |name: &str| {
        staged
            .files
            .iter()
            .any(|file| file.name.split(['/', '.']).any(|it| it == name))
    };
    // A library's module may import any of the others.
    match PRELOADED
        .split(' ')
        .chain(["random", "numbers", "operator", "enum", "keyword", "bisect"])
        .any(is_own)
    {
        true => Vec::new(),
        false => PRELOADED
            .split(' ')
            .filter(|name| words.contains(name))
            .collect(),
    }
}

/// Adds what the build needs. `own` are the indices of the student's files.
pub fn add(
    staged: &mut Staged,
    spec: &BuildSpec,
    tools: Tools,
    controls_draws: bool,
) -> Result<()> {
    let preloaded = preloaded(staged);
    let is_plain = !matches!(spec.harness, Some(Harness::Tests(_)))
        && !staged
            .files
            .iter()
            .any(|file| RUNS_AT_THE_END.is_match(&file.text));
    let mut hooks = Vec::from_iter(controls_draws.then_some(("draws", DRAWS)));
    let starts_processes = |file: &StagedFile| {
        file.text.contains("multiprocessing") || file.text.contains("ProcessPoolExecutor")
    };
    if tools.toolchain.release() >= [3, 14] && staged.files.iter().any(starts_processes) {
        hooks.push(("forks", FORKS));
    }
    let first = usize::from(spec.driver.is_some());
    let own: Vec<_> = staged
        .files
        .drain(first..first + spec.sources.units.len())
        .collect();
    let is_allowed = |(index, file): &(usize, StagedFile)| {
        let is_reserved = file
            .name
            .split(['/', '.'])
            .any(|name| RESERVED.contains(&name));
        *index == 0 || !is_reserved || spec.harness.is_none()
    };
    let own: Vec<_> = own
        .into_iter()
        .enumerate()
        .filter(is_allowed)
        .map(|(_, file)| file)
        .collect();
    let modules: Vec<_> = own.iter().map(|file| file.name.clone()).collect();
    staged.files.splice(first..first, own);
    let users = spec
        .driver
        .as_ref()
        .map(|driver| driver.bytes.clone())
        .or_else(|| Some(spec.harness.as_ref()?.text(&spec.supplied)));
    if let Some(users) = users {
        let users = decode(&users, spec.options.code_page).text;
        let words: BTreeSet<_> = users
            .split(|letter: char| !letter.is_alphanumeric() && letter != '_')
            .collect();
        let mut settings = json!({ "modules": modules, "wanted": words });
        hooks.push(("quiet", QUIET));
        match &spec.harness {
            Some(Harness::Calls { scripts, .. }) => {
                settings["scripts"] = json!(scripts);
                hooks.push(("calls", CALLS));
            }
            Some(Harness::Tests(names)) => {
                let needs_pytest = NEEDS_PYTEST.is_match(&users);
                ensure_framework(needs_pytest, tools)?;
                (settings["tests"], settings["uses_pytest"]) = (json!(names), json!(needs_pytest));
                hooks.extend([("guard", GUARD), ("tests", TESTS)]);
            }
            None => {}
        }
        if let (Some(_), Some((name, _))) = (&spec.harness, hooks.last()) {
            staged.files.insert(
                0,
                StagedFile {
                    name: START.into(),
                    text: format!("import retake_{name}\n\nretake_{name}.main()\n"),
                },
            );
        }
        staged.files.push(StagedFile {
            name: format!("{HOOKS}/settings.json"),
            text: settings.to_string(),
        });
    }
    staged.files.extend(is_plain.then(|| StagedFile {
        name: PLAIN.into(),
        text: String::new(),
    }));
    if !hooks.is_empty() || !preloaded.is_empty() {
        let ours = hooks
            .iter()
            .map(|(name, _)| format!("import retake_{name}\n"));
        let imports = preloaded
            .iter()
            .map(|name| format!("import {name}\n"))
            .chain(ours)
            .collect();
        staged.files.push(StagedFile {
            name: format!("{HOOKS}/sitecustomize.py"),
            text: imports,
        });
    }
    for (name, text) in hooks {
        // The project's own checks know each under its short name.
        let text = text
            .replace("import quiet\n", "import retake_quiet as quiet\n")
            .replace("from guard import", "from retake_guard import");
        staged.files.push(StagedFile {
            name: format!("{HOOKS}/retake_{name}.py"),
            text,
        });
    }
    Ok(())
}

fn ensure_framework(needs_pytest: bool, tools: Tools) -> Result<()> {
    if needs_pytest && !python_imports::missing(&["pytest"], tools)?.is_empty() {
        let advice = "the tests need pytest, which python3 does not have; install it (apt install python3-pytest, or pip install pytest)";
        return Err(MissingTool(advice.into()).into());
    }
    Ok(())
}
