//! What a course already owns: its tests, notebooks, data, repositories and rules.

use serde_json::json;

use crate::support::{Desk, assert_has, edited, has, has_python_module, items};

/// Starts and blesses `suite` from these files.
fn started(files: &[(&str, &str)]) -> Desk {
    let desk = Desk::new();
    files.iter().for_each(|(name, text)| desk.write(name, text));
    let options = String::from_iter(files.iter().map(|it| format!(" --reference {}", it.0)));
    desk.run(&format!("init suite{options}")).ok();
    desk
}

/// Each student's verdict is `right`, `asked` or `wrong`.
#[track_caller]
fn assert_judged(desk: &Desk, file: &str, students: &[(&str, &str, &str)]) {
    desk.run("check suite --bless").ok();
    for (id, edits, _) in students {
        desk.write(
            &format!("class/{id}/{file}"),
            edited(&desk.read(file), edits),
        );
    }
    let report = desk.grade("suite class --no-diagnosis");
    for (id, _, wanted) in students {
        let work = items(&report.0["submissions"])
            .find(|it| it["id"] == *id)
            .unwrap();
        let verdict = match (
            work["score"] == work["max_score"],
            work["review"] == json!([]),
        ) {
            (true, true) => "right",
            (true, false) => "asked",
            (false, _) => "wrong",
        };
        assert_eq!(verdict, *wanted, "{work:#}");
    }
}

#[test]
fn doctests_become_cases_that_students_cannot_delete() {
    let desk = started(&[(
        "words.py",
        "def initials(name):\n    \"\"\"\n    >>> initials('Ada Quill')\n    'AQ'\n    \"\"\"\n    return ''.join(word[0] for word in name.split())\nif __name__ == '__main__':\n    import doctest; doctest.testmod()\n",
    )]);
    assert_eq!(
        desk.read("suite/cases/initials.calls"),
        "initials('Ada Quill')\n"
    );
    let students = [
        ("bare", ">>> => see", "right"),
        ("last", "word[0] => word[-1]¶\n>>> => see", "wrong"),
    ];
    assert_judged(&desk, "words.py", &students);
}

#[test]
fn tests_can_run_a_script_in_every_usual_way() {
    if !has_python_module("gradescope_utils") {
        return;
    }
    let tests = r#"import importlib, io, runpy, subprocess, unittest
from unittest.mock import patch
from gradescope_utils.autograder_utils.decorators import leaderboard, partial_credit
from gradescope_utils.autograder_utils.files import check_submitted_files

class Script(unittest.TestCase):
    def shows_half(self, start):
        with patch("sys.stdin", io.StringIO("9\n")), patch("sys.stdout", io.StringIO()) as screen:
            start()
        self.assertIn("4.5", screen.getvalue())
    def test_import(self): self.shows_half(lambda: importlib.import_module("half"))
    def test_runpy(self): self.shows_half(lambda: runpy.run_path("half.py"))
    def test_child(self):
        self.assertIn("4.5", subprocess.run(["python3", "half.py"], input="9\n", capture_output=True, text=True, timeout=5).stdout)
    def test_shell(self): self.assertIn("4.5", subprocess.getoutput("echo 9 | ./half.py"))
    def test_files(self): self.assertEqual(check_submitted_files(["half.py"]), [])
    @partial_credit(2)
    def test_speed(self, set_score=None): set_score(1.5)
    @leaderboard("stars")
    def test_board(self, set_leaderboard_value=None): set_leaderboard_value(3)
"#;
    let desk = started(&[
        (
            "half.py",
            "#!/usr/bin/env python3\nprint(int(input('n? ')) / 2)\n",
        ),
        ("test_half.py", tests),
    ]);
    assert_judged(
        &desk,
        "half.py",
        &[
            ("own", "/ 2 => * 0.5", "right"),
            ("floor", "/ 2 => // 2", "wrong"),
        ],
    );
    desk.report().assert_scores(&[("floor", 3.0), ("own", 7.0)]);
}

#[test]
fn a_notebook_is_reference_and_hand_in_and_its_fault_has_a_cell() {
    let notebook = |sign: &str| {
        let code = |source: &str| json!({ "cell_type": "code", "source": source, "outputs": [] });
        let function = format!(
            "def adults(ages):\n    count = 0\n    for age in ages:\n        if age {sign} 18:\n            count += 1\n    return count"
        );
        let cells = [
            json!({ "cell_type": "markdown", "source": ["# Week 2"] }),
            code("!pip install otter\nimport no_such_helper"),
            code(&function),
            code("adults = adults([1, 20])\nadults"),
            code("adults(["),
            code("def unfinished():\n     x = 1\n    return x"),
        ];
        json!({ "cells": cells }).to_string()
    };
    let desk = started(&[("lab.ipynb", &notebook(">="))]);
    desk.write("suite/cases/edge.calls", "adults([17, 18, 40])\n");
    desk.run("check suite --bless").ok();
    desk.write("class/ada/lab.ipynb", format!("\u{feff}{}", notebook(">=")));
    desk.write("class/ben/Copy of lab.ipynb", notebook(">"));
    desk.write("class/cy/lab.ipynb", "{\"cells\": [");
    let report = desk.grade("suite class");
    assert_eq!(report.0["submissions"][0]["score"], 100);
    assert_eq!(
        report.0["submissions"][1]["findings"][0]["cell"],
        json!({ "cell": 3, "line": 4 })
    );
    assert_has(
        &desk.read("retake-report/feedback/ben.txt"),
        "In cell 3 of your notebook",
    );
    assert_has(
        &report.0["submissions"][2]["review"].to_string(),
        "lab.ipynb is not a notebook",
    );
}

#[test]
fn frames_are_values_and_plots_are_their_data() {
    if !has_python_module("pandas") || !has_python_module("matplotlib") {
        return;
    }
    let source = "import pandas as pd\nimport matplotlib.pyplot as plt\n\ndef means():\n    return pd.read_csv('rain.csv').groupby('town')[['mm']].mean()\n\ndef draw():\n    plt.bar(means().index, means()['mm'])\n    plt.title('Rain')\n    plt.show()\n";
    let desk = started(&[
        ("rain.py", source),
        ("rain.csv", "town,mm\nAyr,1\nAyr,2\nAyr,7\nEly,4\n"),
    ]);
    desk.write(
        "suite/cases/means.calls",
        "means()\nmeans().to_numpy() / 3\n",
    );
    desk.write("suite/cases/draw.calls", "draw()\n");
    assert_judged(
        &desk,
        "rain.py",
        &[
            (
                "red",
                "['mm']) => ['mm'], color='red')\n.mean() => .mean() + 1e-12",
                "right",
            ),
            ("untitled", "plt.title('Rain') => pass", "asked"),
            ("median", ".mean() => .median()", "wrong"),
            ("doubled", "['mm']) => ['mm'] * 2)", "wrong"),
        ],
    );
    let page = desk.read("retake-report/students/doubled.html");
    assert_eq!(
        page.matches("\"iVBORw0KGgo").count(),
        2,
        "both pictures are in the page"
    );
}

#[test]
fn objects_are_compared_in_each_language() {
    let desk = started(&[(
        "Span.java",
        "class Span {\n int from, to;\n Span(int a, int b) { from = a; to = b; }\n Span wider() { return new Span(from - 1, to + 1); }\n}\n",
    )]);
    desk.write("suite/cases/wider.calls", "new Span(3, 8).wider()\n");
    if has("javac") {
        let students = [
            ("same", "", "right"),
            ("renamed", "from => low", "asked"),
            ("narrow", "to + 1 => to", "wrong"),
        ];
        assert_judged(&desk, "Span.java", &students);
    }
    let desk = started(&[(
        "cents.cpp",
        "#include <ostream>\nstruct Cents { int n; Cents operator+(Cents o) const; Cents operator*(int k) const; };\nstd::ostream &operator<<(std::ostream &out, Cents c) { return out << c.n << 'c'; }\nCents Cents::operator+(Cents o) const { return {n + o.n}; }\nCents Cents::operator*(int k) const { return {n * k}; }\n",
    )]);
    desk.write("suite/cases/add.calls", "Cents a{3};\na + a\n");
    desk.write("suite/cases/times.calls", "Cents a{3};\na * 5\n");
    let students = [
        ("minus", "n + o.n => n - o.n", "wrong"),
        ("unwritten", "Cents Cents::operator* => //", "wrong"),
    ];
    assert_judged(&desk, "cents.cpp", &students);
    desk.report()
        .assert_scores(&[("minus", 50.0), ("unwritten", 50.0)]);
}

#[test]
fn a_call_reads_what_is_typed_above_it() {
    let desk = started(&[(
        "ask.c",
        "#include <stdio.h>\nint is_adult(void) { int age; printf(\"Age: \"); scanf(\"%d\", &age); return age >= 18; }\n",
    )]);
    desk.write(
        "suite/cases/two.calls",
        "< 20\nis_adult()\n< 17\nis_adult()\n",
    );
    let students = [
        ("prompt", "Age: => How old are you?", "right"),
        ("truthy", "age >= 18 => age >= 18 ? age : 0", "asked"),
        ("low", "18 => 16", "wrong"),
    ];
    assert_judged(&desk, "ask.c", &students);

    let desk = started(&[("ask.py", "def ask():\n    return input()\n")]);
    desk.write("suite/cases/none.calls", "ask()\n");
    desk.run("check suite --bless")
        .exits(2)
        .says("cases/none.calls:1: `ask()` reads input");
}

#[test]
fn arguments_are_recorded_or_listed() {
    let desk = started(&[("add.py", "import sys\nprint(sum(map(int, sys.argv[1:])))\n")]);
    desk.run("record suite negative -- -4 1").ok();
    desk.write("suite/cases/sums.args", "\u{feff}1 2\r\n\r\n5 '6' 7");
    assert_judged(
        &desk,
        "add.py",
        &[("same", "", "right"), ("two", "[1:] => [1:3]", "wrong")],
    );
    assert_eq!(desk.read("suite/cases/negative.args"), "-4 1\n");
    assert!(!desk.path("suite/cases/negative.in").exists());
    desk.shell("retake export suite suite --out copy; retake check copy --submission add.py")
        .ok();
    assert_eq!(desk.read("copy/cases/sums-2.args"), "5 6 7\n");
}

#[test]
fn clones_have_their_roster_their_times_and_their_starter() {
    if !has("git") {
        return;
    }
    let desk = Desk::new();
    desk.write("sign.py", "def is_negative(n):\n    return n < 0\n");
    desk.write("given/sign.py", "def is_negative(n):\n    return False\n");
    desk.write("suite/cases/minus.calls", "is_negative(-2)\n");
    desk.write("suite/cases/plus.calls", "is_negative(2)\n");
    desk.write("roster.csv", "identifier,github_username,github_id,name\nAda Quill,a-q,1,\nBen Marsh,bm,2,\nCy Lund,cy,3,\nDara Rossi,dr,4,\nEli Voss,,,\n");
    desk.shell(
        "retake init suite --reference sign.py --starter given; retake check suite --bless
        clone() { mkdir -p class/hw-1-$1; cp $2 class/hw-1-$1; (cd class/hw-1-$1; git init -q; git add .
            GIT_COMMITTER_DATE=2026-03-$3T10:00:00Z git -c user.name=s -c user.email=s@example.org commit -qm Work); }
        clone a-q sign.py 01; clone bm sign.py 02; clone cy given/sign.py 01; clone dr given/sign.py 01",
    )
    .ok();
    let report =
        desk.grade("suite class --roster roster.csv --due '2026-03-01 23:59' --timezone UTC");
    let marks = items(&report.0["submissions"])
        .map(|it| format!("{} {}", it["name"].as_str().unwrap(), it["score"]));
    assert_eq!(
        Vec::from_iter(marks).join(", "),
        "Eli Voss 0, Ada Quill 100, Ben Marsh 80, Cy Lund 0, Dara Rossi 0"
    );
    assert_eq!(
        report.0["identical"],
        json!([{ "part": "", "submissions": ["hw-1-a-q", "hw-1-bm"] }])
    );
    desk.run("export similarity retake-report --out for-jplag")
        .ok()
        .says("--base-code");
}

#[test]
fn each_languages_linter_is_a_criterion() {
    for (linter, file, source, edit, check) in [
        (
            "ruff",
            "a.py",
            "print(1)\n",
            "print => import os¶print",
            "F401",
        ),
        (
            "clang-tidy",
            "a.c",
            "#include <stdio.h>\nint main(void) { puts(\"1\"); }\n",
            "puts => int idle; puts",
            "clang-diagnostic-unused-variable",
        ),
        (
            "checkstyle",
            "A.java",
            "class A { public static void main(String[] a) { System.out.println(1); } }\n",
            "class A => import java.util.List; class A",
            "UnusedImports",
        ),
    ] {
        if !has(linter) {
            continue;
        }
        let options = format!(
            "reference = ['{file}']\ncriterion = [{{ id = 'output', points = 80 }}, {{ id = 'style', points = 20 }}]\nrule = [{{ check = 'linter', criterion = 'style' }}]"
        );
        let desk = Desk::with_suite(&options, &[(file, source), ("cases/one.in", "")]);
        let report = desk.grade_edits(file, &[("clean", "", 100.0), ("untidy", edit, 95.0)]);
        assert_eq!(report.0["groups"][0]["id"], format!("style/lint-{check}"));
    }
}

#[test]
fn init_names_the_key_that_mends_a_build() {
    let desk = Desk::new();
    desk.write("hello.c", "#include <course.h>\nint main(void) {}\n");
    desk.run("init suite --reference hello.c")
        .ok()
        .says("supplied = [\"course.h\"]");
}
