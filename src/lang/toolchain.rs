//! Finding compilers and interpreters, and the folders that they need to read.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::{env, fmt, fs};

use anyhow::{Context, Result};

use regex::Regex;

use super::installed;
use crate::base::files::Files;
use crate::base::text::{CodePage, decode_output, shorten};
use crate::recording::{Ending, Recording};
use crate::sandbox::{Launch, Limits, Sandbox, Session, Wiring, killed_from_outside};

const MOST_MESSAGE_LINES: usize = 30;
/// Starts the failure of a compiler that said nothing of its own.
pub const COMPILER_STOPPED: &str = "the compiler ";

/// One language's tools on this machine.
pub struct Toolchain {
    /// Builds; for Python and for languages without a build step, the same as `runner`.
    pub compiler: PathBuf,
    pub runner: PathBuf,
    pub version: String,
    /// Changes when the tools do, or the packages that they find.
    pub identity: String,
    pub readable: Vec<PathBuf>,
    pub search_path: String,
    /// For the tools, and for the programs that they run.
    pub environment: Vec<String>,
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

/// A toolchain, with the sandbox to run it in.
#[derive(Clone, Copy)]
pub struct Tools<'a> {
    pub sandbox: &'a Sandbox,
    pub toolchain: &'a Toolchain,
}

impl<'a> Tools<'a> {
    pub fn launch(
        self,
        tool: &'a Path,
        arguments: &[String],
        inputs: &'a Files,
        also_readable: &[&'a Path],
    ) -> Launch<'a> {
        let own_folders = self.toolchain.readable.iter().map(PathBuf::as_path);
        Launch {
            executable: tool,
            arguments: [&[tool.display().to_string()], arguments].concat(),
            environment: [
                format!("PATH={}", self.toolchain.search_path),
                "LC_ALL=C.UTF-8".into(),
                // Compilers write this into what they make, in place of the scratch folder's path.
                "PWD=/proc/self/cwd".into(),
                // A linker spends a third of its time on the first touch of small pages.
                "GLIBC_TUNABLES=glibc.malloc.hugetlb=1:glibc.malloc.top_pad=8388608".into(),
            ]
            .into_iter()
            .chain(self.toolchain.environment.iter().cloned())
            .collect(),
            readable: own_folders.chain(also_readable.iter().copied()).collect(),
            inputs,
            wiring: Wiring::Batch(b""),
            limits: Limits::COMPILER,
            pins: None,
        }
    }

    /// Runs a compiler or one of its companions, confined, in a folder that holds `inputs`.
    pub fn run(
        self,
        tool: &Path,
        arguments: &[String],
        inputs: &Files,
        also_readable: &[&Path],
    ) -> Result<Recording> {
        let launch = self.launch(tool, arguments, inputs, also_readable);
        let recording = Session::run(self.sandbox, &launch)?.recording;
        // Our own trouble must not be recorded as the student's.
        let says =
            |phrase: &str| memchr::memmem::find(&recording.stderr, phrase.as_bytes()).is_some();
        let is_disk_full = says(": No space left on device") || says(": Disk quota exceeded");
        anyhow::ensure!(
            recording.ending == Ending::Exited(0) || !is_disk_full,
            "the scratch folder's disk is full"
        );
        // gcc outlives the programs that it starts, and reports how they died.
        for (name, signal) in [
            ("Terminated", libc::SIGTERM),
            ("Killed", libc::SIGKILL),
            ("Hangup", libc::SIGHUP),
            ("Interrupt", libc::SIGINT),
        ] {
            let reports_it = says(&format!("error: {name} signal terminated program"))
                || says(&format!("terminated with signal {signal} "));
            // A JVM catches the signal and exits with this code.
            if reports_it || recording.ending == Ending::Exited(128 + signal) {
                return Err(killed_from_outside(signal));
            }
        }
        Ok(recording)
    }
}

/// What a failed compiler said, short and free of the temporary names that differ from run to run.
pub fn failure_of(recording: &Recording) -> Option<String> {
    static TEMPORARY: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(\./)?\bcc\w{6}\.[os]\b:? ?|/\S*/(bin/ld|lib/gcc/)\S*:? ?")
            .expect("the pattern is valid")
    });
    if recording.ending == Ending::Exited(0) {
        return None;
    }
    let said = [recording.console(), recording.stderr.clone()].concat();
    let said = decode_output(&said, CodePage::default());
    if !recording.ending.is_exit() || said.trim().is_empty() {
        return Some(format!("{COMPILER_STOPPED}{}", recording.ending.explain()));
    }
    let lines: Vec<_> = said
        .lines()
        .filter(|line| !line.starts_with("collect2:"))
        .collect();
    // Warnings can bury the error.
    let is_error = |line: &&str| line.contains("error") || line.contains("undefined reference");
    let first_error = lines.iter().position(is_error).unwrap_or(0);
    let start = if first_error > MOST_MESSAGE_LINES / 3 {
        first_error
    } else {
        0
    };
    let shown = lines[start..].iter().take(MOST_MESSAGE_LINES);
    let shown: Vec<_> = shown
        .map(|line| shorten(&TEMPORARY.replace_all(line, ""), 300))
        .collect();
    Some(shown.join("\n"))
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

/// What a tool says of itself. It runs unconfined, so it is never given a student's files.
pub fn ask(tool: &Path, arguments: &[&str]) -> Result<String> {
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
    pub fn new(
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
            environment: Vec::new(),
        }
    }

    /// Makes its identity change with the system's packages, and with all that these folders hold.
    pub fn with_packages_in(mut self, folders: impl IntoIterator<Item = PathBuf>) -> Self {
        self.identity += &installed::digest(folders);
        self
    }

    /// The same for all that it can read of its own, and for what is put in `/usr/local` by hand.
    pub fn with_all_packages(self, folders: &[&str]) -> Self {
        let by_hand = ["/usr/local/include", "/usr/local/lib"].iter();
        let all = by_hand.chain(folders).map(PathBuf::from);
        let all: Vec<_> = all.chain(self.readable.clone()).collect();
        self.with_packages_in(all)
    }

    /// The numbers of a version such as "Python 3.11.7". The newest, if it has none.
    pub fn release(&self) -> [u32; 2] {
        let mut numbers = self
            .version
            .split(|letter: char| !letter.is_ascii_digit())
            .filter_map(|number| number.parse().ok());
        std::array::from_fn(|_| numbers.next().unwrap_or(u32::MAX))
    }

    /// A companion of the compiler, such as `addr2line` or `gcov`.
    pub fn companion(&self, name: &str) -> Option<PathBuf> {
        env::split_paths(&self.search_path)
            .map(|folder| folder.join(name))
            .find(|path| path.is_file())
    }

    /// gcc's major version; `None` for any other compiler.
    pub fn gcc_version(&self) -> Option<u32> {
        if self.version.contains("clang") {
            return None;
        }
        let (_, after_vendor) = self.version.rsplit_once(") ")?;
        after_vendor.split('.').next()?.parse().ok()
    }
}
