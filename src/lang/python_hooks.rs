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
use crate::base::files::stem;
use crate::base::text::decode;

/// The folder of what Python loads before the program.
pub const HOOKS: &str = ".retake";
/// It is there if none of the program's code could still run as Python ends. See runtime/pin_python.c.
pub const PLAIN: &str = ".retake/plain";
/// Loading these has no effect but on time, so it is done once for all of a program's runs.
const PRELOADED: &str = "collections copy csv datetime decimal fractions functools itertools json math mmap re statistics string typing";
/// It is there if the program imports one of `LIBRARIES`.
pub const HAS_LIBRARIES: &str = ".retake/libraries";
/// These take up to seconds to load, which is also done once. Each has the name that installs it.
pub const LIBRARIES: [(&str, &str); 6] = [
    ("numpy", "numpy"),
    ("pandas", "pandas"),
    ("matplotlib", "matplotlib"),
    ("scipy", "scipy"),
    ("seaborn", "seaborn"),
    ("sklearn", "scikit-learn"),
];
const VALUES: &str = include_str!("../runtime/values.py");
const PLOTS: &str = include_str!("../runtime/plots.py");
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

/// The modules that a program seems to import, and has no file for: Python's own, and the libraries.
fn preloaded(staged: &Staged) -> [Vec<&'static str>; 2] {
    let lines = staged.files.iter().flat_map(|file| file.text.lines());
    let imports = lines.filter(|line| line.contains("import ") && !line.starts_with('#'));
    let words = BTreeSet::from_iter(imports.flat_map(|line| line.split([' ', ',', '.'])));
    let is_own = |name: &str| {
        staged
            .files
            .iter()
            .any(|file| file.name.split(['/', '.']).any(|it| it == name))
    };
    let libraries = LIBRARIES.map(|(name, _)| name);
    let needed_by_them = ["random", "numbers", "operator", "enum", "keyword", "bisect"];
    if PRELOADED
        .split(' ')
        .chain(needed_by_them)
        .chain(libraries)
        .any(is_own)
    {
        return Default::default();
    }
    let mut both = [PRELOADED.split(' ').collect(), libraries.to_vec()];
    for names in &mut both {
        names.retain(|name| words.contains(name));
    }
    both
}

/// The student's modules that the teacher's code takes names from, and so does not run as scripts.
fn used_as_libraries<'a>(modules: &'a [String], users: &str) -> Vec<&'a str> {
    let is_used = |name: &&str| {
        let is_owner = |(at, found): (usize, &str)| {
            let is_whole = !users[..at].ends_with(|it: char| it.is_alphanumeric() || it == '_');
            is_whole && !users[at + found.len()..].starts_with("py")
        };
        users.contains(&format!("from {name} import"))
            || users.contains(&format!("import {name} as"))
            || users.match_indices(&format!("{name}.")).any(is_owner)
    };
    modules
        .iter()
        .map(|path| stem(path))
        .filter(is_used)
        .collect()
}

/// Adds what the build needs. `own` are the indices of the student's files.
pub fn add(
    staged: &mut Staged,
    spec: &BuildSpec,
    tools: Tools,
    controls_draws: bool,
) -> Result<()> {
    let [preloaded, libraries] = preloaded(staged);
    let has_text = |text: &str| staged.files.iter().any(|file| file.text.contains(text));
    let plots = libraries.iter().any(|&name| match name {
        "pandas" => has_text(".plot") || has_text(".hist("),
        name => ["matplotlib", "seaborn"].contains(&name),
    }) && !matches!(spec.harness, Some(Harness::Tests(_)));
    let is_plain = !matches!(spec.harness, Some(Harness::Tests(_)))
        && !plots
        && !staged
            .files
            .iter()
            .any(|file| RUNS_AT_THE_END.is_match(&file.text));
    let mut hooks = Vec::from_iter(controls_draws.then_some(("draws", DRAWS)));
    if plots || matches!(spec.harness, Some(Harness::Calls { .. })) {
        hooks.push(("values", VALUES));
    }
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
        let mut settings = json!({ "modules": modules, "wanted": words, "libraries": used_as_libraries(&modules, &users) });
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
    for (name, is_so) in [(PLAIN, is_plain), (HAS_LIBRARIES, !libraries.is_empty())] {
        staged.files.extend(is_so.then(|| StagedFile {
            name: name.into(),
            text: String::new(),
        }));
    }
    if !hooks.is_empty() || !preloaded.is_empty() || !libraries.is_empty() {
        let always = preloaded.iter().map(|name| format!("import {name}\n"));
        let ours = hooks
            .iter()
            .map(|(name, _)| format!("import retake_{name}\n"));
        // One that is missing is for the program itself to meet.
        let if_there = plots
            .then_some(&"retake_plots")
            .into_iter()
            .chain(&libraries);
        let if_there =
            if_there.map(|name| format!("try: import {name}\nexcept ImportError: pass\n"));
        let imports = always.chain(if_there).chain(ours).collect();
        hooks.extend(plots.then_some(("plots", PLOTS)));
        staged.files.push(StagedFile {
            name: format!("{HOOKS}/sitecustomize.py"),
            text: imports,
        });
    }
    for (name, text) in hooks {
        // The project's own checks know each under its short name.
        let text = text
            .replace("import quiet\n", "import retake_quiet as quiet\n")
            .replace("from guard import", "from retake_guard import")
            .replace("from values import", "from retake_values import");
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
