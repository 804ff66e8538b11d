//! Java.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Context, Result};
use regex::Regex;

use super::harness::Harness;
use super::java_newer::FailedBuild;
use super::java_outline::JavaOutline;
use super::lack::Lack;
use super::language::{Allowance, Installation, Language, StartCommand};
use super::source::{Gathered, Gathering, SourceFile, defines_any_of};
use super::spec::{BuildSpec, Built, Flavour};
use super::staging::Staged;
use super::toolchain::{Toolchain, Tools, ask, on_path};
use super::warm_javac::WarmJavac;
use super::{java_compact, java_draws, java_harness, java_reruns, remarks};
use crate::base::files::{Files, base_name};
use crate::findings::Ability;
use crate::recording::{Ending, Place, Recording};
use crate::sandbox::{Finished, killed_from_outside};
use crate::source::syntax::{Effort, Grammar, Idiom, Parsed, ProbeCode, SwitchCode, Syntax};

pub const GRAMMAR: Grammar = Grammar {
    language: || tree_sitter_java::LANGUAGE.into(),
    strings: &["string_literal"],
    characters: &["character_literal"],
    idiom: &Idiom {
        has_braces: true,
        has_pointers: false,
        and: "&&",
        or: "||",
        not: "!",
        nothing: ";",
        absolute: "Math.abs",
        power: "Math.pow",
        widest_integer: "long",
        constant: Some("final"),
        same_text: Some(|left, right| format!("{left}.equals({right})")),
        switches: SwitchCode {
            code: include_str!("../runtime/Switches.java"),
            joint: ".",
            goes_last: true,
        },
        probe: ProbeCode {
            code: include_str!("../runtime/Probe.java"),
            goes_last: true,
            around_call: ["retake_probe.leave(retake_probe.enter(#), ", ")"],
            around_print: Some(["{ retake_probe.enter(#); ", " retake_probe.enter(0); }"]),
            input: Some(("System.in", ["retake_probe.counted(", ")"])),
        },
        effort: Effort {
            budget: 150,
            build: 3,
            steps_per_run: 1_000_000,
        },
    },
};

/// One collector thread and one compiler thread: the JVM starts faster and the same way every time.
const JVM_OPTIONS: [&str; 4] = [
    "-XX:+UseSerialGC",
    "-XX:-UsePerfData",
    "-XX:ActiveProcessorCount=1",
    "-Dfile.encoding=UTF-8",
];
const COMPILERS_JVM_OPTION: &str = "-XX:TieredStopAtLevel=1";
/// Joining strings inline spares every run the start of the JVM's machinery for doing so.
const COMPILER_OPTIONS: [&str; 6] = [
    "-encoding",
    "UTF-8",
    "-proc:none",
    "-XDstringConcat=inline",
    "-d",
    ".",
];
/// Where Maven and Gradle keep what a program loads from among its classes.
const RESOURCES: &str = "src/main/resources/";
const PROGRAM_OPTIONS: [&str; 9] = [
    // From Java 22 to 24, the console is otherwise one that redraws its line.
    "-Djdk.console=java.base",
    // A short run would end before what is compiled for it pays. Loops are compiled as early as ever.
    "-XX:Tier3InvocationThreshold=10000",
    "-XX:Tier3MinInvocationThreshold=5000",
    "-XX:Tier3CompileThreshold=60000",
    "-Djava.io.tmpdir=.",
    "-Dstdout.encoding=UTF-8",
    "-XX:MaxRAM=4g",
    "-Xms16m",
    "-Xss64m",
];

/// Java, as the JDK of the `javac` on the path runs it.
#[derive(Default)]
pub struct Java {
    warm: WarmJavac,
}

impl Language for Java {
    fn name(&self) -> &str {
        "Java"
    }

    fn extensions(&self) -> Vec<String> {
        vec!["java".into()]
    }

    fn abilities(&self) -> &[Ability] {
        &[Ability::SourceRules]
    }

    fn grammar(&self) -> Option<Grammar> {
        Some(GRAMMAR)
    }

    fn is_program(&self, file: &SourceFile, _: &[SourceFile]) -> bool {
        self.essence(&file.text)
            .windows(3)
            .any(|three| matches!(three, ["void" | "int", "main", "("]))
    }

    /// Students try a class out in a `main` of its own. One that reads input, where its user does not, is no trial.
    fn is_helper(&self, file: &SourceFile, handed_in: &[SourceFile]) -> bool {
        let uses = |user: &SourceFile, used: &SourceFile| {
            let others = handed_in
                .iter()
                .filter(|other| other.language == user.language && other.path != user.path);
            let gathered = self.gather(&Gathering {
                main: user,
                others: others.collect(),
                headers: Vec::new(),
                teachers_code: String::new(),
                is_main_named: false,
            });
            gathered.units.iter().any(|path| path == used.path)
        };
        let reads = |code: &str| {
            ["System.in", "readln", "console()"]
                .iter()
                .any(|sign| code.contains(sign))
        };
        let main_reads = Parsed::new(GRAMMAR, "", &file.text)
            .is_ok_and(|parsed| body_of_main(&parsed).is_some_and(|body| reads(body.text())));
        let mut others = handed_in.iter().filter(|other| {
            other.is_program && other.language == file.language && other.path != file.path
        });
        others.any(|other| {
            (!main_reads || reads(&other.text)) && uses(other, file) && !uses(file, other)
        })
    }

    fn is_memory_safe(&self) -> bool {
        true
    }

    fn is_test(&self, file: &SourceFile) -> bool {
        let imports_framework = |line: &str| {
            line.starts_with("import ") && (line.contains("junit.") || line.contains("org.testng"))
        };
        file.path.contains("src/test/")
            || (file.text.lines().any(imports_framework) && !self.is_program(file, &[]))
    }

    fn resource_name<'a>(&self, path: &'a str) -> Option<&'a str> {
        Some(path.split_once(RESOURCES)?.1)
    }

    fn serves(&self, file: &SourceFile, driver: &str) -> bool {
        defines_any_of(GRAMMAR, file, driver)
    }

    /// The files that declare a class which the program names, and so on in turn.
    fn gather(&self, gathering: &Gathering) -> Gathered {
        let mut mentioned = BTreeSet::from_iter(self.essence(&gathering.main.text));
        mentioned.extend(self.essence(&gathering.teachers_code));
        let mut declared =
            BTreeSet::from_iter(JavaOutline::of(GRAMMAR, &gathering.main.text).qualified_classes());
        let mut rest: Vec<_> = gathering
            .others
            .iter()
            .map(|&other| (other, JavaOutline::of(GRAMMAR, &other.text)))
            .collect();
        let mut classes = Vec::new();
        loop {
            // Another copy of a class that is already there would only break the build.
            rest.retain(|(_, outline)| {
                outline
                    .qualified_classes()
                    .all(|class| !declared.contains(&class))
            });
            let is_needed = |(_, outline): &(_, JavaOutline)| {
                outline
                    .classes
                    .iter()
                    .any(|class| mentioned.contains(class))
            };
            let Some(next) = rest.iter().position(is_needed) else {
                break;
            };
            let (file, outline) = rest.remove(next);
            mentioned.extend(self.essence(&file.text));
            declared.extend(outline.qualified_classes());
            classes.push(file);
        }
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
        // Asking takes a JVM's start, so it is left for a JDK without that file.
        let version = match version {
            Some(number) => format!("Java {}", number.trim_matches('"')),
            None => ask(&compiler, &["-version"])?.replace("javac", "Java"),
        };
        // Distributions move the JDK's settings to /etc.
        let in_etc = fs::read_dir("/etc").into_iter().flatten().flatten();
        let settings = in_etc
            .filter(|entry| entry.file_name().to_string_lossy().starts_with("java"))
            .map(|entry| entry.path());
        let runner = compiler.with_file_name("java");
        Ok(Toolchain::new(compiler, runner, &version, settings)
            .with_packages_in(["/usr/share/java".into()]))
    }

    fn build(&self, spec: &BuildSpec, tools: Tools) -> Result<Built> {
        let mut staged = Staged::of(spec);
        for file in &mut staged.files {
            file.name = JavaOutline::of(GRAMMAR, &file.text).path(&file.name);
        }
        if !spec.options.strict
            && spec.driver.is_none()
            && spec.harness.as_ref().is_none_or(Harness::keeps_main)
            && skip_final_pause(&mut staged.files[0].text)?
        {
            staged.note("did not wait at a read that only pauses".into());
        }
        if newest_allowed(spec) >= java_compact::RELEASE {
            let is_used = spec.driver.is_some() || spec.harness.is_some();
            let class = spec.file_name.as_deref().filter(|_| is_used);
            java_compact::respell(GRAMMAR, &mut staged, class)?;
        }
        let is_controlled = spec.controls_draws
            && staged
                .files
                .iter()
                .any(|file| self.draws_at_random(&file.text));
        if is_controlled {
            java_draws::control(&mut staged);
        }
        let entry = JavaOutline::of(GRAMMAR, &staged.files[0].text).main_class();
        let libraries: Vec<_> = spec.recipe.jars().map(|(name, _)| name.clone()).collect();
        let compile = |staged, libraries: &[String]| self.compile(staged, spec, tools, libraries);
        let built = match &spec.harness {
            Some(Harness::Calls { scripts, .. }) => {
                java_harness::with_calls(GRAMMAR, staged, scripts, &libraries, &compile)?
            }
            Some(Harness::Tests(names)) => {
                java_harness::with_tests(GRAMMAR, staged, spec, names, &libraries, &compile)?
            }
            None => Built {
                entry,
                ..self.compile_program(staged, spec, tools, &libraries, is_controlled)?
            },
        };
        if is_controlled && built.failure.is_some() {
            // Our renaming must never be why a program does not build.
            return self.build(
                &BuildSpec {
                    controls_draws: false,
                    ..spec.clone()
                },
                tools,
            );
        }
        Ok(built)
    }

    fn lack(&self, spec: &BuildSpec, built: &Built, tools: Tools) -> Result<Option<Lack>> {
        let Some(said) = &built.failure else {
            return Ok(None);
        };
        let text_of = |path| spec.sources.text_of(path, spec.options.code_page);
        let units = spec.sources.units.iter();
        let texts: Vec<_> = units
            .map(|path| (base_name(path), java_compact::for_parsing(&text_of(path))))
            .collect();
        let files = texts
            .iter()
            .map(|(name, text)| Parsed::new(GRAMMAR, name, text));
        let [release, _] = tools.toolchain.release();
        let failure = FailedBuild {
            said,
            errors: built.errors().collect(),
            toolchain: &tools.toolchain.version,
            releases: release.saturating_add(1)..=newest_allowed(spec),
        };
        Ok(failure.lack(&files.collect::<Result<Vec<_>>>()?))
    }

    fn start(&self, program: Installation) -> Result<StartCommand> {
        let runner = &program.tools.toolchain.runner;
        let mut arguments = vec![runner.display().to_string()];
        arguments.extend(
            JVM_OPTIONS
                .into_iter()
                .chain(PROGRAM_OPTIONS)
                .map(String::from),
        );
        // Tests are written with `assert` in mind.
        arguments.extend(program.entry.starts_with("retake.").then(|| "-ea".into()));
        arguments.extend([
            "-cp".into(),
            class_path(&program.path_of(""), program.libraries),
        ]);
        // A new JVM seldom runs long enough to drop an exception's trace.
        let rerunner = [
            "-XX:-OmitStackTraceInFastThrow",
            java_reruns::CLASS,
            program.entry,
        ];
        let rerun_arguments = [&arguments[..], &rerunner.map(String::from)].concat();
        arguments.push(program.entry.into());
        Ok(StartCommand {
            executable: runner.clone(),
            arguments,
            rerun_arguments,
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
        // The JVM catches these signals, and exits with 128 more than their number.
        for signal in [libc::SIGHUP, libc::SIGINT, libc::SIGTERM] {
            if recording.ending == Ending::Exited(128 + signal) {
                return Err(killed_from_outside(signal));
            }
        }
        recording.uncaught_error = uncaught_exception(&recording);
        Ok(recording)
    }

    fn sources_of_chance(&self) -> &[&str] {
        &java_draws::NAMES
    }

    fn error_places(&self, said: &str) -> Vec<Place> {
        // A frame of the JDK's own has its module before a slash.
        static FRAME: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"\tat [^/(\n]+\(([^:()]+):(\d+)\)").expect("the pattern is valid")
        });
        remarks::places(&FRAME, said)
    }
}

impl Java {
    /// So that one JVM can make all its runs, where that changes nothing.
    fn compile_program(
        &self,
        staged: Staged,
        spec: &BuildSpec,
        tools: Tools,
        libraries: &[String],
        has_chosen_draws: bool,
    ) -> Result<Built> {
        if libraries.is_empty()
            && spec.flavour != Flavour::Lint
            && spec.recipe.flags_of_javac().is_empty()
        {
            let mut prepared = staged.clone();
            let has_renamed = java_reruns::prepare(&mut prepared);
            let mut built = self.compile(prepared, spec, tools, libraries)?.0;
            // The compiler must quote the student's own lines, and none of ours.
            if built
                .failure
                .as_ref()
                .is_none_or(|said| !has_renamed && !said.contains("Rerun"))
            {
                let tokens = Vec::from_iter(
                    staged
                        .files
                        .iter()
                        .flat_map(|file| self.essence(&file.text)),
                );
                built.reruns = java_reruns::of(&built, &tokens, has_chosen_draws);
                return Ok(built);
            }
        }
        Ok(self.compile(staged, spec, tools, libraries)?.0)
    }

    fn compile(
        &self,
        staged: Staged,
        spec: &BuildSpec,
        tools: Tools,
        libraries: &[String],
    ) -> Result<(Built, Recording)> {
        let jvm_options = [&JVM_OPTIONS[..], &[COMPILERS_JVM_OPTION]].concat();
        let mut arguments = Vec::from(COMPILER_OPTIONS.map(String::from));
        arguments.extend(["-cp".into(), class_path(".", libraries)]);
        arguments.extend(
            spec.recipe
                .flags_of_javac()
                .iter()
                .filter(|flag| *flag != "-Werror" || !spec.ignores_warnings)
                .cloned(),
        );
        if spec.flavour == Flavour::Lint {
            arguments.push("-Xlint:all,-path,-serial,-options,-auxiliaryclass".into());
        } else if spec.recipe.flags_of_javac().is_empty() {
            arguments.push("-nowarn".into());
        }
        arguments.extend(staged.source_names());
        let mut others: Files = spec
            .recipe
            .jars()
            .map(|(name, bytes)| (name.clone(), bytes.clone()))
            .collect();
        // The warm compiler would remember a jar of the same name from an earlier build.
        let may_be_warm = others.is_empty();
        for (path, bytes) in &spec.sources.files {
            others.extend(
                self.resource_name(path)
                    .map(|name| (name.into(), bytes.clone())),
            );
        }
        let mut said = Recording::default();
        let built = staged.with_files(others).compile_by(|files| {
            said = match may_be_warm
                .then(|| self.warm.compile(tools, &jvm_options, &arguments, files))
                .flatten()
            {
                Some(result) => result,
                None => {
                    arguments.splice(..0, jvm_options.iter().map(|option| format!("-J{option}")));
                    tools.run(&tools.toolchain.compiler, &arguments, files, &[])?
                }
            };
            Ok(said.clone())
        })?;
        Ok((
            Built {
                libraries: libraries.into(),
                ..built
            },
            said,
        ))
    }
}

fn newest_allowed(spec: &BuildSpec) -> u32 {
    spec.recipe.java_release().unwrap_or(u32::MAX)
}

fn body_of_main<'a>(file: &'a Parsed) -> Option<Syntax<'a>> {
    let is_main = |node: &Syntax| {
        node.kind() == "method_declaration"
            && node.field("name").is_some_and(|name| name.text() == "main")
    };
    file.root().descendants().find(is_main)?.field("body")
}

fn class_path(folder: &str, libraries: &[String]) -> String {
    let libraries = libraries
        .iter()
        .map(|name| Path::new(folder).join(name).display().to_string());
    [folder.to_string()]
        .into_iter()
        .chain(libraries)
        .collect::<Vec<_>>()
        .join(":")
}

/// Takes out a read at the end of `main` whose result is dropped, which only holds the window open.
fn skip_final_pause(source: &mut String) -> Result<bool> {
    let parsed = Parsed::new(GRAMMAR, "", source)?;
    let Some(body) = body_of_main(&parsed) else {
        return Ok(false);
    };
    let mut pauses = Vec::new();
    for statement in body
        .children()
        .into_iter()
        .rev()
        .filter(|node| !node.kind().ends_with("comment"))
    {
        let call = statement
            .children()
            .first()
            .copied()
            .filter(|call| call.kind() == "method_invocation");
        match call.and_then(|call| call.field("name")).map(Syntax::text) {
            Some("close") => {}
            Some("nextLine" | "readLine" | "readln" | "read")
                if statement.text().ends_with("();") =>
            {
                pauses.push(statement.node.byte_range())
            }
            _ => break,
        }
    }
    for range in &pauses {
        // The call stays, since its exceptions may be declared or caught.
        source.insert_str(range.start, "if (false) ");
    }
    Ok(!pauses.is_empty())
}

/// The exception that ended a run, with its message.
pub fn uncaught_exception(recording: &Recording) -> Option<String> {
    if recording.ending != Ending::Exited(1) {
        return None;
    }
    let said = recording.last_words();
    if said.starts_with("Error: Main method") {
        return Some(
            "no main method: Java starts at `public static void main(String[] args)`".into(),
        );
    }
    let (_, trace) = said.split_once("Exception in thread \"main\" ")?;
    trace.lines().next().map(String::from)
}
