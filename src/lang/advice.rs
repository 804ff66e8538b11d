//! The key of `suite.toml`, or the command, that would mend a reference which does not build or start.

use regex::Regex;

use super::python_hooks::LIBRARIES;

/// What a tool says, and the advice. `$1` is what the pattern captures.
const ADVICE: [(&str, &str); 8] = [
    (
        r"fatal error: '?([^:']+)'?:? (?:No such file|file not found)",
        "If $1 is the course's, put it in the suite and add `supplied = [\"$1\"]` to the part, or name its folder in `build = { include = [\"…\"] }`.",
    ),
    (
        r"undefined reference to [`'‘](?:initscr|endwin|printw)",
        "Add `build = { libraries = [\"ncurses\"] }` to the part.",
    ),
    (
        r"undefined reference to [`'‘]main",
        "It has no main: write cases/NAME.calls, or name a file that has one with `driver`.",
    ),
    (
        r"undefined reference to [`'‘]([\w:]+)",
        "Name the file that defines $1 in `build = { sources = [\"…\"] }`, or its library in `build = { libraries = [\"…\"] }`.",
    ),
    (
        r"(-std=\S*\+\+\d\w)",
        "Add `build = { flags = [\"$1\"] }` to the part.",
    ),
    (
        r"package ([\w.]+) does not exist",
        "Put the jar that has $1 in the suite, and name it in `build = { sources = [\"….jar\"] }`.",
    ),
    (
        r"symbol:\s+(?:class|variable) ([A-Z]\w*)",
        "If the class $1 is the course's, put its file in the suite and add `supplied = [\"$1.java\"]` to the part.",
    ),
    (
        r"FileNotFound\w+:.*?([\w.-]+\.\w+)\W+(?:No such file.*)?(?m:$)",
        "Put $1 in the suite's data folder, where every run finds it.",
    ),
];

pub fn for_failure(said: &str) -> Option<String> {
    let find = |pattern: &str| Regex::new(pattern).ok()?.captures(said);
    if let Some(found) = find(r"No module named '(\w+)") {
        let module = &found[1];
        let package = LIBRARIES
            .iter()
            .find(|it| it.0 == module)
            .map_or(module, |it| it.1);
        return Some(format!(
            "Run `python3 -m pip install {}`. If {module} is the course's, put it in the suite and add `supplied = [\"{module}.py\"]` to the part.",
            package.replace('_', "-")
        ));
    }
    ADVICE.iter().find_map(|(pattern, advice)| {
        let subject = find(pattern)?.get(1).map_or("", |it| it.as_str());
        Some(advice.replace("$1", subject))
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_usual_failure_names_its_key() {
        for (said, key) in [
            (
                "a.c:1:10: fatal error: cs50.h: No such file or directory",
                "supplied = [\"cs50.h\"]",
            ),
            (
                "a.c:(.text+0x9): undefined reference to `get_int'",
                "defines get_int in `build = { sources",
            ),
            (
                "only available with -std=c++20 or",
                "flags = [\"-std=c++20\"]",
            ),
            (
                "A.java:1: error: package edu.algs4 does not exist",
                "jar that has edu.algs4",
            ),
            (
                "ModuleNotFoundError: No module named 'gradescope_utils'",
                "pip install gradescope-utils",
            ),
            (
                "FileNotFoundError: [Errno 2] No such file or directory: 'rain.csv'",
                "Put rain.csv in",
            ),
        ] {
            assert!(super::for_failure(said).unwrap().contains(key), "{said}");
        }
        assert_eq!(super::for_failure("a.c:3: error: expected ';'"), None);
    }
}
