//! Finding compilers and interpreters, and the folders that they need to read.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, OnceLock};
use std::{env, fmt, fs};

use anyhow::{Context, Result};

use super::Language;
use crate::suite::spec::CustomLanguage;

pub struct Toolchain {
    /// Builds; for Python and for languages without a build step, the same as `runner`.
    pub compiler: PathBuf,
    pub runner: PathBuf,
    pub version: String,
    /// Changes when the tools do.
    pub identity: String,
    pub readable: Vec<PathBuf>,
    pub search_path: String,
}

/// A tool that the machine lacks, which no amount of regrading will fix.
#[derive(Debug)]
pub struct MissingTool(pub(super) String);

impl fmt::Display for MissingTool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for MissingTool {}

pub struct Toolchains {
    custom: Vec<CustomLanguage>,
    found: Vec<OnceLock<Result<Arc<Toolchain>, String>>>,
}

pub const BUILT_IN: [(Language, &str); 4] = [
    (Language::C, "C"),
    (Language::Cpp, "C++"),
    (Language::Python, "Python"),
    (Language::Java, "Java"),
];

impl Toolchains {
    pub fn new(custom: &[CustomLanguage]) -> Self {
        Self {
            custom: custom.to_vec(),
            found: (0..BUILT_IN.len() + custom.len())
                .map(|_| OnceLock::new())
                .collect(),
        }
    }

    pub fn versions(&self) -> std::collections::BTreeMap<String, String> {
        BUILT_IN
            .iter()
            .zip(&self.found)
            .filter_map(|((_, name), found)| {
                Some((
                    name.to_string(),
                    found.get()?.as_ref().ok()?.version.clone(),
                ))
            })
            .collect()
    }

    pub fn get(&self, language: Language) -> Result<&Arc<Toolchain>> {
        let slot = match language {
            Language::Custom(index) => BUILT_IN.len() + index,
            _ => BUILT_IN
                .iter()
                .position(|&(known, _)| known == language)
                .unwrap_or(0),
        };
        let find = || match language {
            Language::C => compiler(
                "CC",
                &["gcc", "cc"],
                "no C compiler was found; install gcc (apt install gcc), or set CC",
            ),
            Language::Cpp => compiler(
                "CXX",
                &["g++", "c++"],
                "no C++ compiler was found; install g++ (apt install g++), or set CXX",
            ),
            Language::Python => python(),
            Language::Java => java(),
            Language::Custom(index) => custom(&self.custom[index]),
        };
        let found = self.found[slot]
            .get_or_init(|| find().map(Arc::new).map_err(|error| format!("{error:#}")));
        found
            .as_ref()
            .map_err(|message| MissingTool(message.clone()).into())
    }
}

pub fn on_path(name: &str) -> Option<PathBuf> {
    let is_program = |path: &PathBuf| {
        fs::metadata(path).is_ok_and(|file| file.is_file() && file.mode() & 0o111 != 0)
    };
    let found = if name.contains('/') {
        Some(name.into()).filter(is_program)
    } else {
        env::split_paths(&env::var_os("PATH")?)
            .map(|folder| folder.join(name))
            .find(is_program)
    };
    std::path::absolute(found?).ok()
}

fn ask(tool: &Path, arguments: &[&str]) -> Result<String> {
    let output = Command::new(tool)
        .args(arguments)
        .env("LC_ALL", "C")
        .stdin(Stdio::null())
        .output();
    let output = output.with_context(|| format!("cannot run {}", tool.display()))?;
    anyhow::ensure!(
        output.status.success(),
        "{} does not work: {}",
        tool.display(),
        String::from_utf8_lossy(&output.stderr).trim()
    );
    Ok(String::from_utf8_lossy(&output.stdout).into())
}

/// The parts of the installation that a tool belongs to. Not the whole prefix: that can be a home folder.
fn installation_of(tool: &Path) -> Vec<PathBuf> {
    let real = tool.canonicalize().unwrap_or_else(|_| tool.into());
    let prefix = real
        .parent()
        .filter(|folder| folder.ends_with("bin"))
        .and_then(Path::parent);
    let entries = prefix
        .filter(|prefix| !["/", "/usr"].map(Path::new).contains(prefix))
        .and_then(|prefix| fs::read_dir(prefix).ok());
    let is_needed = |name: &str| {
        [
            "bin",
            "lib",
            "lib64",
            "libexec",
            "include",
            "conf",
            "pyvenv.cfg",
        ]
        .contains(&name)
            || name.contains("-linux-")
    };
    let needed = entries
        .into_iter()
        .flatten()
        .flatten()
        .filter(|entry| is_needed(&entry.file_name().to_string_lossy()));
    needed
        .map(|entry| entry.path())
        .chain([real.clone()])
        .collect()
}

impl Toolchain {
    fn new(
        compiler: PathBuf,
        runner: PathBuf,
        version: &str,
        also_readable: impl IntoIterator<Item = PathBuf>,
    ) -> Self {
        let version = version.lines().next().unwrap_or_default().to_string();
        let stamp =
            |path: &Path| fs::metadata(path).map_or((0, 0), |file| (file.size(), file.mtime()));
        let own_libc = fs::read_to_string("/proc/self/maps").unwrap_or_default();
        let own_libc = own_libc
            .split_whitespace()
            .find(|field| field.contains("/libc.so"))
            .unwrap_or_default();
        let mut readable: Vec<_> = installation_of(&compiler)
            .into_iter()
            .chain(installation_of(&runner))
            .chain(also_readable)
            .collect();
        readable.retain(|path| {
            !crate::sandbox::SYSTEM_FOLDERS
                .iter()
                .any(|folder| path.starts_with(folder))
        });
        readable.sort();
        readable.dedup();
        Self {
            identity: format!(
                "{version} {:?}",
                [stamp(&compiler), stamp(&runner), stamp(Path::new(own_libc))]
            ),
            search_path: format!(
                "{}:/usr/bin:/bin",
                compiler.parent().unwrap_or(Path::new("/usr/bin")).display()
            ),
            compiler,
            runner,
            version,
            readable,
        }
    }

    /// A companion of the compiler, such as `addr2line` or `gcov`.
    pub fn companion(&self, name: &str) -> Option<PathBuf> {
        env::split_paths(&self.search_path)
            .map(|folder| folder.join(name))
            .find(|path| path.is_file())
    }

    /// gcc's major version; `None` for any other compiler.
    pub fn gcc_version(&self) -> Option<u32> {
        let after_vendor = self
            .version
            .rsplit_once(") ")
            .filter(|_| !self.version.contains("clang"))?
            .1;
        after_vendor.split('.').next()?.parse().ok()
    }
}

fn compiler(variable: &str, names: &[&str], advice: &'static str) -> Result<Toolchain> {
    let path = match env::var(variable).ok().filter(|name| !name.is_empty()) {
        Some(name) => on_path(&name).with_context(|| {
            format!(
                "{variable} names `{name}`, which was not found; install gcc, or unset {variable}"
            )
        })?,
        None => names
            .iter()
            .find_map(|name| on_path(name))
            .context(advice)?,
    };
    let version = ask(&path, &["--version"]).context(advice)?;
    Ok(Toolchain::new(path.clone(), path, &version, []))
}

fn python() -> Result<Toolchain> {
    let launcher = on_path("python3").context("Python was not found; install python3")?;
    // The launcher may be a version manager's script, or a virtual environment's link.
    let answer = ask(
        &launcher,
        &[
            "-I",
            "-c",
            "import sys; print('Python', sys.version.split()[0]); print(sys.executable); print(sys.prefix)",
        ],
    )?;
    let mut lines = answer.lines().skip(1).map(PathBuf::from);
    let (interpreter, prefix) = lines
        .next()
        .zip(lines.next())
        .context("python3 did not say where it is")?;
    Ok(Toolchain::new(
        interpreter.clone(),
        interpreter,
        &answer,
        ["lib", "pyvenv.cfg"].map(|name| prefix.join(name)),
    ))
}

fn java() -> Result<Toolchain> {
    let compiler = on_path("javac")
        .context("no Java compiler was found; install a JDK (apt install default-jdk-headless)")?
        .canonicalize()?;
    let home = compiler
        .ancestors()
        .nth(2)
        .context("javac is not inside a JDK")?;
    let release = fs::read_to_string(home.join("release")).unwrap_or_default();
    let version = release
        .lines()
        .find_map(|line| line.strip_prefix("JAVA_VERSION="))
        .unwrap_or_default()
        .trim_matches('"');
    // Distributions move the JDK's settings to /etc.
    let settings = fs::read_dir("/etc")
        .into_iter()
        .flatten()
        .flatten()
        .filter(|entry| entry.file_name().to_string_lossy().starts_with("java"));
    Ok(Toolchain::new(
        compiler.clone(),
        compiler.with_file_name("java"),
        &format!("Java {version}"),
        settings.map(|entry| entry.path()),
    ))
}

fn custom(language: &CustomLanguage) -> Result<Toolchain> {
    let program_of = |command: &str| {
        let name = shlex::split(command)
            .and_then(|words| words.into_iter().next())
            .unwrap_or_default();
        if name.starts_with("./") || name.starts_with('{') {
            return Ok(PathBuf::new());
        }
        on_path(&name).with_context(|| {
            format!(
                "`{name}` was not found; install it to grade {} programs",
                language.name
            )
        })
    };
    let runner = program_of(&language.run)?;
    let compiler = language
        .build
        .as_deref()
        .map_or(Ok(runner.clone()), program_of)?;
    Ok(Toolchain::new(
        compiler,
        runner,
        &language.name,
        language.readable.iter().map(PathBuf::from),
    ))
}
