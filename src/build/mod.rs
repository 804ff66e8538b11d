//! From source files to a program that the sandbox can run.

mod c;
mod msvc;
mod other;
mod select;
pub mod toolchain;

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Result, anyhow};
use serde::{Deserialize, Serialize};

pub use select::{Selection, is_named, original_name, source_extensions};

use crate::cache::{Cache, Key};
use crate::files::Files;
use crate::recording::{Ending, Recording};
use crate::sandbox::{Installed, Launch, Limits, Sandbox, Wiring};
use crate::suite::spec::{CustomLanguage, Rand};
use crate::suite::{Part, Suite};
use crate::text::{CodePage, decode, decode_output};
use toolchain::{Toolchain, Toolchains};

const MOST_MESSAGE_LINES: usize = 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum Language {
    C,
    Cpp,
    Python,
    Java,
    /// An index into the suite's own languages.
    Custom(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Flavour {
    Plain,
    Sanitized,
    /// Counts the lines that run.
    Coverage,
    /// Only for telling whether two sources mean the same.
    Optimized,
}

/// The files of one program, as they were handed in.
#[derive(Clone, Debug, Serialize)]
pub struct Sources {
    pub language: Language,
    pub files: Files,
    /// The paths to compile; the first is the main file.
    pub units: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// No allowances for code written on Visual Studio.
    pub strict: bool,
    pub rand: Rand,
    pub code_page: CodePage,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Built {
    /// The compiler's message, if it failed.
    pub failure: Option<String>,
    pub files: Files,
    /// The file or class to run.
    pub entry: String,
    pub accommodations: BTreeSet<String>,
    /// The student's own lines after preprocessing, by file, for parts with source rules.
    pub expanded: BTreeMap<String, String>,
}

pub struct Program {
    pub language: Language,
    pub flavour: Flavour,
    pub executable: PathBuf,
    pub arguments: Vec<String>,
    pub environment: Vec<String>,
    pub installed: Installed,
    pub toolchain: Arc<Toolchain>,
    time_factor: f64,
}

pub struct Builder<'a> {
    pub sandbox: &'a Sandbox,
    pub options: Options,
    pub builds_made: AtomicUsize,
    cache: &'a Cache,
    suite: &'a Suite,
    toolchains: Toolchains,
    shared: c::Shared,
}

impl Sources {
    pub fn is_native(&self) -> bool {
        matches!(self.language, Language::C | Language::Cpp)
    }

    pub fn texts(&self, code_page: CodePage) -> impl Iterator<Item = (&str, String)> {
        self.files
            .iter()
            .map(move |(path, bytes)| (path.as_str(), decode(bytes, code_page).text))
    }
}

impl<'a> Builder<'a> {
    pub fn new(sandbox: &'a Sandbox, cache: &'a Cache, suite: &'a Suite, options: Options) -> Self {
        let toolchains = Toolchains::new(&suite.languages);
        Self {
            sandbox,
            cache,
            suite,
            options,
            builds_made: AtomicUsize::new(0),
            toolchains,
            shared: c::Shared::default(),
        }
    }

    pub fn select(&self, part: &Part, files: &Files) -> Selection {
        let mut files = Cow::Borrowed(files);
        for (name, bytes) in &part.fallback {
            if !files.keys().any(|path| is_named(path, name)) {
                files.to_mut().insert(name.clone(), bytes.clone());
            }
        }
        select::for_part(self.suite, part, &files, self.options.code_page)
    }

    pub fn toolchain(&self, language: Language) -> Result<&Arc<Toolchain>> {
        self.toolchains.get(language)
    }

    /// The version of each language's tools, for those that have been needed.
    pub fn toolchain_versions(&self) -> BTreeMap<String, String> {
        self.toolchains.versions()
    }

    fn custom(&self, language: Language) -> Option<&CustomLanguage> {
        if let Language::Custom(index) = language {
            self.suite.languages.get(index)
        } else {
            None
        }
    }

    /// Covers everything that can change what the sources build to.
    pub fn key(&self, part: &Part, sources: &Sources) -> Result<Key> {
        let Options {
            strict,
            rand,
            code_page,
        } = self.options;
        let toolchain = (
            &self.toolchain(sources.language)?.identity,
            self.custom(sources.language),
        );
        let of_part = (
            &part.supplied,
            &part.driver,
            part.optimize,
            part.rules.is_empty(),
            part.memory_criterion.is_some(),
        );
        Ok(Key::of(&(
            sources,
            toolchain,
            of_part,
            strict,
            rand,
            code_page.name(),
        )))
    }

    pub fn build(&self, part: &Part, sources: &Sources, flavour: Flavour) -> Result<Built> {
        self.cache.get_or_make(
            Key::of(&("build", self.key(part, sources)?, flavour)),
            || {
                self.builds_made.fetch_add(1, Ordering::Relaxed);
                if sources.is_native() {
                    c::build(self, part, sources, flavour)
                } else {
                    other::build(self, part, sources)
                }
            },
        )
    }

    pub fn install(&self, language: Language, flavour: Flavour, built: &Built) -> Result<Program> {
        let (toolchain, installed) = (
            self.toolchain(language)?,
            self.sandbox.install(&built.files)?,
        );
        let (executable, arguments, time_factor) = match language {
            Language::C | Language::Cpp => (
                installed.path().join(&built.entry),
                vec![format!("./{}", built.entry)],
                1.0,
            ),
            _ => other::command(
                language,
                self.custom(language),
                toolchain,
                installed.path(),
                &built.entry,
            )?,
        };
        let mut environment = vec!["PATH=/usr/bin:/bin".to_string(), "LC_ALL=C.UTF-8".into()];
        environment.extend((!self.options.strict).then(|| "RETAKE_WINDOWS=1".into()));
        environment.extend(
            match (language, flavour) {
                (Language::Python, _) => &["PYTHONHASHSEED=0"][..],
                (Language::Java, _) => &["RETAKE_JVM=1"],
                // Node.js will not start if it is refused OpenSSL's settings.
                (Language::Custom(_), _) => &["OPENSSL_CONF=/dev/null"],
                (_, Flavour::Sanitized) => &[c::SANITIZER_OPTIONS],
                (_, Flavour::Coverage) => &["GCOV_PREFIX=.", "GCOV_PREFIX_STRIP=99"],
                _ => &[],
            }
            .iter()
            .map(|setting| setting.to_string()),
        );
        Ok(Program {
            language,
            flavour,
            executable,
            arguments,
            environment,
            installed,
            toolchain: toolchain.clone(),
            time_factor,
        })
    }

    /// Builds one of the teacher's own programs, whose failure is an error in the suite.
    pub fn teachers_program(&self, what: &str, files: &Files) -> Result<Program> {
        let part = Part {
            optimize: true,
            ..Part::default()
        };
        let sources = self
            .select(&part, files)
            .sources
            .ok_or_else(|| anyhow!("the {what} is in no language that the suite knows"))?;
        let built = self.build(&part, &sources, Flavour::Plain)?;
        match &built.failure {
            Some(message) => Err(anyhow!("the {what} does not build:\n{message}")),
            None => self.install(sources.language, Flavour::Plain, &built),
        }
    }

    /// Runs a compiler or one of its companions, confined, in a folder that holds `inputs`.
    pub fn run_tool(
        &self,
        toolchain: &Toolchain,
        tool: &Path,
        arguments: &[String],
        inputs: &Files,
        also: &[&Path],
    ) -> Result<Recording> {
        let launch = Launch {
            executable: tool,
            arguments: [&[tool.display().to_string()], arguments].concat(),
            environment: vec![
                format!("PATH={}", toolchain.search_path),
                "LC_ALL=C.UTF-8".into(),
            ],
            readable: toolchain
                .readable
                .iter()
                .map(PathBuf::as_path)
                .chain(also.iter().copied())
                .collect(),
            inputs,
            wiring: Wiring::Batch(b""),
            limits: Limits::COMPILER,
            pins: None,
        };
        let recording = self.sandbox.run(&launch)?.recording;
        let says =
            |phrase: &str| memchr::memmem::find(&recording.stderr, phrase.as_bytes()).is_some();
        // Our own trouble must not be recorded as the student's.
        if recording.ending != Ending::Exited(0)
            && (says(": No space left on device") || says(": Disk quota exceeded"))
        {
            return Err(anyhow!("the scratch folder's disk is full"));
        }
        Ok(recording)
    }
}

/// What a failed compiler said, short and free of the temporary names that differ from run to run.
fn failure_of(recording: &Recording) -> Option<String> {
    static TEMPORARY: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
        regex::Regex::new(r"(\./)?\bcc\w{6}\.[os]\b:? ?|/\S*/(bin/ld|lib/gcc/)\S*:? ?")
            .expect("the pattern is valid")
    });
    let said = [recording.console(), recording.stderr.clone()].concat();
    let said = decode_output(&said, CodePage::default());
    match recording.ending {
        Ending::Exited(0) => None,
        Ending::Exited(_) if !said.trim().is_empty() => {
            let lines: Vec<_> = said
                .lines()
                .filter(|line| !line.starts_with("collect2:"))
                .collect();
            // Warnings can bury the error.
            let first_error = lines
                .iter()
                .position(|line| line.contains("error") || line.contains("undefined reference"))
                .unwrap_or(0);
            let start = if first_error > MOST_MESSAGE_LINES / 3 {
                first_error
            } else {
                0
            };
            let shown = lines[start..]
                .iter()
                .take(MOST_MESSAGE_LINES)
                .map(|line| crate::text::shorten(&TEMPORARY.replace_all(line, ""), 300));
            Some(shown.collect::<Vec<_>>().join("\n"))
        }
        ending => Some(format!("the compiler {}", ending.explain())),
    }
}

impl Program {
    /// A case's limits, scaled for this language and build.
    pub fn scale(&self, limits: Limits) -> Limits {
        let is_sanitized = self.flavour == Flavour::Sanitized;
        let (extra_memory, extra_threads, start_up_ms) = match self.language {
            Language::Java => (512 << 20, 48, 700),
            Language::Custom(_) => (256 << 20, 48, 200),
            Language::Python => (64 << 20, 0, 100),
            Language::C | Language::Cpp => {
                (if is_sanitized { limits.memory_bytes } else { 0 }, 0, 0)
            }
        };
        let scale =
            |milliseconds: u64| (milliseconds as f64 * self.time_factor) as u64 + start_up_ms;
        Limits {
            cpu_ms: scale(limits.cpu_ms),
            wall_ms: scale(limits.wall_ms),
            memory_bytes: limits.memory_bytes + extra_memory,
            processes: limits.processes + extra_threads,
            ..limits
        }
    }
}
