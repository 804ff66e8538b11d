//! Java.

use std::collections::BTreeSet;
use std::fs;

use anyhow::{Context, Result};

use super::language::{Allowance, Installation, Language, Start};
use super::source::{Gathered, Gathering, SourceFile};
use super::spec::{BuildSpec, Built};
use super::staging::Staged;
use super::toolchain::{Toolchain, Tools, on_path};
use crate::files::stem;
use crate::recording::{Ending, Recording};
use crate::sandbox::Finished;
use crate::syntax::Grammar;
use crate::syntax::tokens::{self, Kind};

const GRAMMAR: Grammar = Grammar {
    language: || tree_sitter_java::LANGUAGE.into(),
    strings: &["string_literal"],
    characters: &["character_literal"],
};

/// One collector thread and one compiler thread: the JVM starts faster and the same way every time.
const JVM_OPTIONS: [&str; 4] = [
    "-XX:+UseSerialGC",
    "-XX:-UsePerfData",
    "-XX:ActiveProcessorCount=1",
    "-Dfile.encoding=UTF-8",
];
const COMPILER_OPTIONS: [&str; 7] = [
    "-J-XX:TieredStopAtLevel=1",
    "-encoding",
    "UTF-8",
    "-proc:none",
    "-nowarn",
    "-d",
    ".",
];
const PROGRAM_OPTIONS: [&str; 4] = [
    "-Dstdout.encoding=UTF-8",
    "-XX:MaxRAM=4g",
    "-Xms16m",
    "-Xss64m",
];

/// Java, as the JDK of the `javac` on the path runs it.
pub struct Java;

impl Language for Java {
    fn name(&self) -> &str {
        "Java"
    }

    fn extensions(&self) -> Vec<String> {
        vec!["java".into()]
    }

    fn grammar(&self) -> Option<Grammar> {
        Some(GRAMMAR)
    }

    fn is_program(&self, file: &SourceFile, _: &[SourceFile]) -> bool {
        self.essence(&file.text)
            .windows(3)
            .any(|three| matches!(three, ["void" | "int", "main", "("]))
    }

    fn gather(&self, gathering: &Gathering) -> Gathered {
        let mentioned = BTreeSet::from_iter(self.essence(&gathering.main.text));
        let mut classes = gathering.without_copies(|other| other.is_program);
        classes.retain(|other| !other.is_program || mentioned.contains(stem(other.path)));
        gathering.main_with(&classes)
    }

    fn find_toolchain(&self) -> Result<Toolchain> {
        let compiler = on_path("javac")
            .context(
                "no Java compiler was found; install a JDK (apt install default-jdk-headless)",
            )?
            .canonicalize()?;
        let home = compiler
            .ancestors()
            .nth(2)
            .context("javac is not inside a JDK")?;
        let release = fs::read_to_string(home.join("release")).unwrap_or_default();
        let version = release
            .lines()
            .find_map(|line| line.strip_prefix("JAVA_VERSION="));
        let version = format!("Java {}", version.unwrap_or_default().trim_matches('"'));
        // Distributions move the JDK's settings to /etc.
        let in_etc = fs::read_dir("/etc").into_iter().flatten().flatten();
        let settings = in_etc
            .filter(|entry| entry.file_name().to_string_lossy().starts_with("java"))
            .map(|entry| entry.path());
        let runner = compiler.with_file_name("java");
        Ok(Toolchain::new(compiler, runner, &version, settings))
    }

    fn build(&self, spec: &BuildSpec, tools: Tools) -> Result<Built> {
        let mut staged = Staged::of(spec);
        for file in &mut staged.files {
            file.name = Outline::of(&file.text).path(&file.name);
        }
        let entry = Outline::of(&staged.files[0].text).main_class();
        let mut arguments = Vec::from(JVM_OPTIONS.map(|option| format!("-J{option}")));
        arguments.extend(COMPILER_OPTIONS.map(String::from));
        arguments.extend(staged.source_names());
        Ok(Built {
            entry,
            ..staged.compile(tools, &arguments)?
        })
    }

    fn start(&self, program: Installation) -> Result<Start> {
        let runner = &program.tools.toolchain.runner;
        let mut arguments = vec![runner.display().to_string()];
        arguments.extend(
            JVM_OPTIONS
                .into_iter()
                .chain(PROGRAM_OPTIONS)
                .map(String::from),
        );
        arguments.extend(["-cp".into(), program.path_of(""), program.entry.into()]);
        Ok(Start {
            executable: runner.clone(),
            arguments,
            environment: vec!["RETAKE_JVM=1".into()],
            allowance: Allowance {
                time_factor: 2.0,
                start_up_ms: 700,
                extra_memory_bytes: 512 << 20,
                extra_threads: 48,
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

/// The exception that ended a run, with its message.
pub fn uncaught_exception(recording: &Recording) -> Option<String> {
    if recording.ending != Ending::Exited(1) {
        return None;
    }
    let said = recording.last_words();
    let (_, trace) = said.split_once("Exception in thread \"main\" ")?;
    trace.lines().next().map(String::from)
}

/// What a Java file must be called and how to start it, whatever the student called it.
#[derive(Default)]
struct Outline<'a> {
    package: Vec<&'a str>,
    public_class: Option<&'a str>,
    /// Outermost first.
    class_with_main: Vec<&'a str>,
}

impl<'a> Outline<'a> {
    fn of(text: &'a str) -> Self {
        let tokens = tokens::code(GRAMMAR, text);
        let mut outline = Self::default();
        let (mut enclosing, mut is_public) = (Vec::new(), false);
        for (at, pair) in tokens.windows(2).enumerate() {
            let (token, next) = (pair[0], pair[1]);
            match token.text {
                "package" if token.depth == 0 => {
                    let name = tokens[at + 1..]
                        .iter()
                        .map(|token| token.text)
                        .take_while(|&text| text != ";");
                    outline.package = name.filter(|&text| text != ".").collect();
                }
                "public" if token.depth == 0 => is_public = true,
                "class" | "interface" | "enum" | "record"
                    if next.kind == Kind::Word && token.depth <= enclosing.len() =>
                {
                    enclosing.truncate(token.depth);
                    enclosing.push(next.text);
                    if std::mem::take(&mut is_public) {
                        outline.public_class.get_or_insert(next.text);
                    }
                }
                "void" if next.text == "main" && outline.class_with_main.is_empty() => {
                    outline.class_with_main = enclosing.iter().copied().take(token.depth).collect();
                }
                _ => {}
            }
        }
        outline
    }

    fn path(&self, given: &str) -> String {
        let name = format!("{}.java", self.public_class.unwrap_or(stem(given)));
        let mut parts = self.package.clone();
        parts.retain(|part| {
            part.chars()
                .all(|letter| letter.is_alphanumeric() || letter == '_')
        });
        parts.push(&name);
        parts.join("/")
    }

    fn main_class(&self) -> String {
        let class = if self.class_with_main.is_empty() {
            self.public_class.unwrap_or("Main").into()
        } else {
            self.class_with_main.join("$")
        };
        let qualified = [&self.package[..], &[&class]].concat().join(".");
        // A leading dash would be read as an option.
        qualified.trim_start_matches(['-', '@']).into()
    }
}
