//! A scratch folder to run the real binary in, and readers for what it writes.

use std::collections::BTreeMap;
use std::fs;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub const RETAKE: &str = env!("CARGO_BIN_EXE_retake");

pub const SUM: &str = r#"#include <stdio.h>
int main(void) {
    int a, b;
    printf("Enter two numbers: ");
    scanf("%d %d", &a, &b);
    printf("Sum: %d\n", a + b);
    return 0;
}
"#;

pub type Files = BTreeMap<String, Vec<u8>>;

pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn fixture(path: &str) -> String {
    fs::read_to_string(repository("fixtures").join(path)).unwrap()
}

pub fn files_under(folder: &Path) -> Files {
    let entries = walkdir::WalkDir::new(folder)
        .into_iter()
        .map(Result::unwrap);
    let name = |path: &Path| {
        path.strip_prefix(folder)
            .unwrap()
            .to_str()
            .unwrap()
            .to_string()
    };
    entries
        .filter(|entry| entry.file_type().is_file())
        .map(|file| (name(file.path()), fs::read(file.path()).unwrap()))
        .collect()
}

/// Applies edits written as `old => new`, one a line, with `¶` for a line end. Each must find its place.
pub fn edited(source: &str, edits: &str) -> String {
    edits
        .lines()
        .map(str::trim)
        .filter(|edit| !edit.is_empty())
        .fold(source.into(), |source, edit| {
            let edit = edit.replace('¶', "\n");
            let (old, new) = edit.split_once(" =>").expect(&edit);
            assert!(source.contains(old), "nothing to edit for {old:?}");
            source.replace(old, new.trim_start_matches(' '))
        })
}

/// A C program with the usual headers and this body of `main`.
pub fn c_main(body: &str) -> String {
    let headers = "errno fcntl signal stdio stdlib string sys/stat sys/wait time unistd".split(' ');
    let includes: String = headers
        .map(|name| format!("#include <{name}.h>\n"))
        .collect();
    format!("{includes}int main(int argc, char **argv) {{\n{body}\nreturn 0;\n}}\n")
}

pub fn zip<N: AsRef<str>, B: AsRef<[u8]>>(files: impl IntoIterator<Item = (N, B)>) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(name.as_ref(), zip::write::SimpleFileOptions::DEFAULT)
            .unwrap();
        zip.write_all(bytes.as_ref()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

pub fn cp949(text: &str) -> Vec<u8> {
    encoding_rs::EUC_KR.encode(text).0.into_owned()
}

pub fn utf16(text: &str) -> Vec<u8> {
    "\u{feff}"
        .encode_utf16()
        .chain(text.encode_utf16())
        .flat_map(u16::to_le_bytes)
        .collect()
}

/// The ways in which Windows editors save one text.
pub fn as_saved_on_windows(text: &str) -> [Vec<u8>; 4] {
    let text = text.replace('\n', "\r\n");
    [
        format!("\u{feff}{text}").into(),
        cp949(&text),
        utf16(&text),
        text.trim_end().into(),
    ]
}

/// Whether a tool beyond Rust and gcc is there. Without it a test is skipped, except under CI.
pub fn has(tool: &str) -> bool {
    let is_there = std::env::split_paths(&std::env::var_os("PATH").unwrap())
        .any(|folder| folder.join(tool).is_file());
    is_installed(tool, is_there)
}

pub fn has_python_module(name: &str) -> bool {
    let import = Command::new("python3")
        .args(["-c", &format!("import {name}")])
        .output();
    is_installed(name, import.is_ok_and(|output| output.status.success()))
}

pub fn is_installed(tool: &str, is_there: bool) -> bool {
    assert!(
        is_there || std::env::var_os("CI").is_none(),
        "{tool} must be installed under CI"
    );
    if !is_there {
        // Straight to the stream, which the test harness does not capture.
        let test = std::thread::current();
        let _ = writeln!(
            std::io::stderr(),
            "skipped {}: {tool} is not installed",
            test.name().unwrap_or_default()
        );
    }
    is_there
}

pub fn is_root() -> bool {
    std::os::unix::fs::MetadataExt::uid(&fs::metadata("/proc/self").unwrap()) == 0
}

/// A working folder with a cache of its own.
pub struct Desk {
    folder: TempDir,
    /// A command that retake is started through.
    pub launcher: Vec<String>,
    pub program: PathBuf,
}

pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Desk {
    pub fn new() -> Self {
        let desk = Self {
            folder: TempDir::new().unwrap(),
            launcher: Vec::new(),
            program: RETAKE.into(),
        };
        fs::create_dir(desk.path(".tmp")).unwrap();
        desk
    }

    /// With a blessed suite `sum` of three dialogues.
    pub fn with_sum_suite() -> Self {
        let desk = Self::new();
        desk.suite(
            "sum",
            SUM,
            "",
            &[
                ("small", "1 2\n"),
                ("negative", "-5 3\n"),
                ("large", "700 800\n"),
            ],
        );
        desk
    }

    /// With a `suite` that expects one shuffled game of Bingo byte for byte, and `copies` that each play it.
    /// A copy only points to one built program, so its run needs no build.
    pub fn with_copies_of_one_game(copies: usize) -> Self {
        let (desk, source) = (Self::new(), fixture("csed101-assn3/reference/assn3.c"));
        desk.write("assn3.c", &source);
        desk.shell(
            "retake replay csed101-assn3 321-color --submission assn3.c --save-script typed.in; gcc -w -o game assn3.c",
        )
        .ok();
        desk.write(
            "suite/data/color.txt",
            fixture("csed101-assn3/data/color.txt"),
        );
        let language = format!(
            "[[language]]\nname = 'built'\nextensions = ['run']\nrun = {:?}",
            desk.path("game")
        );
        let options = format!("name = 'bingo'\ncompare = {{ mode = 'exact' }}\n{language}");
        desk.suite(
            "suite",
            &source,
            &options,
            &[("bingo/321-color", &desk.read("typed.in"))],
        );
        // With no reference to search, each copy is run just once.
        desk.edit(
            "suite/suite.toml",
            "reference = [\"solution.c\"] => # no reference",
        );
        (0..copies).for_each(|copy| desk.write(&format!("copies/{copy}.run"), ""));
        desk
    }

    /// With a blessed `suite` of one part, from these lines of its suite.toml and its files.
    pub fn with_suite(options: &str, files: &[(&str, &str)]) -> Self {
        let desk = Self::new();
        desk.write(
            "suite/suite.toml",
            format!("format = 1\n[[part]]\n{options}\n"),
        );
        for (path, text) in files {
            desk.write(&format!("suite/{path}"), text);
        }
        desk.run("check suite --bless").ok();
        desk
    }

    /// Grades edits of the `suite`'s reference `file`, each with the score that it must get.
    #[track_caller]
    pub fn grade_edits(&self, file: &str, students: &[(&str, &str, f64)]) -> Report {
        for (id, edits, _) in students {
            self.write(
                &format!("class/{id}/{file}"),
                edited(&self.read(&format!("suite/{file}")), edits),
            );
        }
        let report = self.grade("suite class --no-diagnosis");
        report.assert_scores(&Vec::from_iter(
            students.iter().map(|&(id, _, score)| (id, score)),
        ));
        report
    }

    /// Makes and blesses a suite of one part, with `options` as further lines of its suite.toml.
    pub fn suite(&self, name: &str, reference: &str, options: &str, cases: &[(&str, &str)]) {
        self.write(
            &format!("{name}/suite.toml"),
            format!("format = 1\n[[part]]\nreference = [\"solution.c\"]\n{options}\n"),
        );
        self.write(&format!("{name}/solution.c"), reference);
        cases
            .iter()
            .for_each(|(case, script)| self.write(&format!("{name}/cases/{case}.in"), script));
        self.run(&format!("check {name} --bless")).ok();
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.folder.path().join(path)
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), bytes).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).expect(path)
    }

    pub fn edit(&self, path: &str, edits: &str) {
        self.write(path, edited(&self.read(path), edits));
    }

    pub fn json(&self, path: &str) -> Value {
        serde_json::from_str(&self.read(path)).unwrap()
    }

    /// Copies a folder of the repository.
    pub fn copy(&self, from: &str, to: &str) {
        files_under(&repository(from))
            .iter()
            .for_each(|(name, bytes)| self.write(&format!("{to}/{name}"), bytes));
    }

    /// A CSED101 submission: the sample solution with these edits of assn3.c.
    pub fn bingo_student(&self, folder: &str, edits: &str) {
        self.write(
            &format!("{folder}/assn3.c"),
            edited(&fixture("csed101-assn3/reference/assn3.c"), edits),
        );
        self.write(
            &format!("{folder}/mystring.c"),
            fixture("csed101-assn3/reference/mystring.c"),
        );
    }

    fn program(&self, words: impl IntoIterator<Item = String>) -> Command {
        let mut words = self.launcher.iter().cloned().chain(words);
        let mut command = Command::new(words.next().unwrap());
        command
            .args(words)
            .current_dir(self.path(""))
            .stdin(Stdio::null());
        command
            .env("XDG_CACHE_HOME", self.path(".cache"))
            .env("TMPDIR", self.path(".tmp"));
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn command(&self, arguments: &str) -> Command {
        self.program(
            [self.program.display().to_string()]
                .into_iter()
                .chain(shlex::split(arguments).unwrap()),
        )
    }

    pub fn run(&self, arguments: &str) -> Ran {
        Ran::of(&mut self.command(arguments))
    }

    pub fn run_with_input(&self, arguments: &str, input: impl AsRef<[u8]>) -> Ran {
        self.write(".input", input);
        Ran::of(
            self.command(arguments)
                .stdin(fs::File::open(self.path(".input")).unwrap()),
        )
    }

    /// Runs shell commands, with retake on the path.
    pub fn shell(&self, script: &str) -> Ran {
        let path = format!(
            "{}:{}",
            self.program.parent().unwrap().display(),
            std::env::var("PATH").unwrap()
        );
        Ran::of(
            self.program(["sh", "-ec", script].map(String::from))
                .env("PATH", path),
        )
    }

    #[track_caller]
    pub fn grade(&self, arguments: &str) -> Report {
        self.search(&format!("{arguments} --no-search"))
    }

    /// Grades with the search for other inputs, which most tests have no use for.
    #[track_caller]
    pub fn search(&self, arguments: &str) -> Report {
        self.run(&format!("grade {arguments}")).ok();
        self.report()
    }

    pub fn report(&self) -> Report {
        Report(self.json("retake-report/report.json"))
    }
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn ok(self) -> Self {
        self.exits(0)
    }

    /// On either stream, however the lines are wrapped.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        let unwrapped = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
        assert_has(
            &unwrapped(&format!("{}{}", self.stdout, self.stderr)),
            &unwrapped(text),
        );
        self
    }
}

#[track_caller]
pub fn assert_has(text: &str, wanted: &str) {
    assert!(!wanted.trim().is_empty(), "every text has the empty one");
    assert!(text.contains(wanted), "{wanted:?} is not in:\n{text}");
}

pub struct Report(pub Value);

pub fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().unwrap().iter()
}

/// One field of each item of a list.
pub fn column<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    items(list)
        .map(|item| item[field].as_str().unwrap_or_default())
        .collect()
}

impl Report {
    pub fn ids(&self) -> Vec<&str> {
        column(&self.0["submissions"], "id")
    }

    #[track_caller]
    pub fn of(&self, id: &str) -> &Value {
        let found = items(&self.0["submissions"]).find(|work| work["id"] == id);
        found.unwrap_or_else(|| panic!("{id} is not among {:?}", self.ids()))
    }

    pub fn scores(&self) -> Vec<Option<f64>> {
        items(&self.0["submissions"])
            .map(|work| work["score"].as_f64())
            .collect()
    }

    /// The criteria in which points were lost.
    pub fn losses(&self, id: &str) -> Vec<&str> {
        let short = items(&self.of(id)["criteria"])
            .filter(|criterion| criterion["score"] != criterion["max_score"]);
        short
            .map(|criterion| criterion["id"].as_str().unwrap())
            .collect()
    }

    pub fn faults(&self, id: &str) -> Vec<&str> {
        column(&self.of(id)["findings"], "group")
    }

    pub fn verdicts(&self, id: &str) -> Vec<&str> {
        column(&self.of(id)["cases"], "verdict")
    }

    /// Every finding's message, and every reason for review.
    pub fn reasons(&self, id: &str) -> String {
        format!(
            "{} {}",
            column(&self.of(id)["findings"], "message").join("\n"),
            self.of(id)["review"]
        )
    }

    #[track_caller]
    pub fn assert_scores(&self, wanted: &[(&str, f64)]) {
        let wrong = wanted
            .iter()
            .filter(|(id, score)| self.of(id)["score"].as_f64() != Some(*score));
        let wrong: Vec<_> = wrong
            .map(|(id, score)| {
                format!(
                    "{id}: {}, not {score}: {}",
                    self.of(id)["score"],
                    self.reasons(id)
                )
            })
            .collect();
        assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    }
}

/// For what another process does. It gives up after a minute.
#[track_caller]
pub fn wait_until(condition: impl Fn() -> bool) {
    let pause = || std::thread::sleep(std::time::Duration::from_millis(10));
    assert!((0..6000).any(|_| condition() || (pause(), false).1));
}
