//! What a suite needs installed on a fresh Debian or Ubuntu, as far as this machine can tell.

use std::collections::BTreeSet;
use std::process::Command;
use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::base::files::{Files, extension};
use crate::suite::{JudgedBy, Part, Suite};

const SAY_DISTRIBUTIONS: &str = "import sys; from importlib import metadata
owners = metadata.packages_distributions()
for name in sys.argv[1:]:
    for owner in owners.get(name, []): print(f'{owner}=={metadata.version(owner)}')";

static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^[ \t]*(?:from[ \t]+(\w+)|import[ \t]+([\w., \t]+))")
        .expect("the pattern is valid")
});

/// Empty where the command fails. Whatever is then left out shows when the set-up tries the reference.
fn answer_of<'a>(command: impl IntoIterator<Item = &'a str>) -> String {
    let mut words = command.into_iter();
    let output = Command::new(words.next().unwrap_or_default())
        .args(words)
        .output();
    output.map_or(String::new(), |output| {
        String::from_utf8_lossy(&output.stdout).trim().into()
    })
}

/// The Debian package that has a file which matches this pattern.
fn package_with(pattern: &str) -> Option<String> {
    Some(
        answer_of(["dpkg-query", "--search", pattern])
            .split_once(':')?
            .0
            .into(),
    )
    .filter(|name: &String| !name.contains(' '))
}

/// The two lists that a set-up script installs from. `files` are those whose imports count.
pub fn lists(suite: &Suite, files: &Files) -> [(String, Vec<u8>); 2] {
    [
        ("packages.txt", debian_packages(suite)),
        ("imported.txt", python_packages(files)),
    ]
    .map(|(file, names)| {
        let lines = String::from_iter(names.into_iter().map(|name| name + "\n"));
        (file.into(), lines.into_bytes())
    })
}

fn debian_packages(suite: &Suite) -> BTreeSet<String> {
    let needs_only_c = |Part { spec, .. }: &Part| {
        let has_teachers_program =
            matches!(spec.judged_by, JudgedBy::Checker(_) | JudgedBy::Referee(_));
        spec.file.as_ref().is_some_and(|file| file.ends_with(".c")) && !has_teachers_program
    };
    let mut known = vec!["build-essential"];
    if !suite.parts.iter().all(needs_only_c) {
        known.extend(["python3", "python3-pip", "default-jdk-headless"]);
    }
    if suite
        .parts
        .iter()
        .any(|part| !part.spec.test_files().is_empty())
    {
        known.extend(["python3-pytest", "junit4", "junit5"]);
    }
    let libraries = suite
        .parts
        .iter()
        .flat_map(|part| &part.spec.recipe.libraries);
    let commands = (suite.languages.iter())
        .flat_map(|language| language.build.iter().chain([&language.run]))
        .filter_map(|command| command.split_whitespace().next());
    let patterns = libraries
        .map(|name| format!("*/lib{name}.so"))
        .chain(commands.map(|name| format!("*/bin/{name}")));
    let found = patterns.filter_map(|pattern| package_with(&pattern));
    known.into_iter().map(String::from).chain(found).collect()
}

fn imported_modules(files: &Files) -> BTreeSet<String> {
    let mut modules = BTreeSet::new();
    for (_, code) in files
        .iter()
        .filter(|(path, _)| ["py", "calls"].contains(&extension(path).as_str()))
    {
        for found in IMPORT.captures_iter(code) {
            let names = String::from_utf8_lossy(found.extract::<1>().1[0]);
            let first_word = |name: &str| Some(name.trim().split(['.', ' ']).next()?.to_string());
            modules.extend(names.split(',').filter_map(first_word));
        }
    }
    modules
}

/// The installed packages that these files import, each as `name==version`.
fn python_packages(files: &Files) -> BTreeSet<String> {
    let modules = imported_modules(files);
    if modules.is_empty() {
        return modules;
    }
    let command = ["python3", "-I", "-c", SAY_DISTRIBUTIONS].into_iter();
    let answer = answer_of(command.chain(modules.iter().map(String::as_str)));
    answer.lines().map(String::from).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_import_is_found() {
        let code = "import os, numpy as np\nfrom scipy.stats import norm\ndef f():\n    import PIL.Image\nfrom . import own\n";
        let files = Files::from([
            ("a.py".into(), code.into()),
            ("b.java".into(), "import java.util.*;".into()),
        ]);
        assert_eq!(
            Vec::from_iter(imported_modules(&files)),
            ["PIL", "numpy", "os", "scipy"]
        );
    }
}
