//! Child processes: confined, limited, pinned and recorded. All `unsafe` and Linux-only code is here.

mod filter;
mod folder;
mod reach;
mod session;
mod spawn;
mod sys;
mod terminal;
mod watch;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

pub use reach::SYSTEM_FOLDERS;
pub use session::{Finished, Session};
pub use sys::end_quietly_on_closed_pipe;

use crate::files::Files;

/// A loop that prints to a terminal reaches the limits on output and on time at about the same moment.
/// It gets this many times longer, so that its verdict does not depend on the machine.
const FLOOD_PATIENCE: u64 = 8;
const PIN_LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/pin.so"));

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limits {
    pub cpu_ms: u64,
    /// CPU time plus time spent asleep. Waiting for a busy processor does not count.
    pub wall_ms: u64,
    pub memory_bytes: u64,
    pub output_bytes: u64,
    pub file_bytes: u64,
    pub files: u64,
    pub processes: u64,
}

impl Limits {
    pub const COMPILER: Self = Self {
        cpu_ms: 20_000,
        wall_ms: 20_000,
        memory_bytes: 2 << 30,
        output_bytes: 32 << 20,
        file_bytes: 256 << 20,
        files: 2000,
        processes: 256,
    };
}

/// What a program's standard streams are connected to.
#[derive(Clone, Copy, Serialize)]
pub enum Wiring<'a> {
    /// All three on a terminal, so that prompts are flushed.
    Terminal,
    /// Typed input, but output through pipes, as in a programming contest.
    Interactive,
    Batch(&'a [u8]),
}

pub struct Launch<'a> {
    pub executable: &'a Path,
    /// Starts with the name that the program sees as its own.
    pub arguments: Vec<String>,
    pub environment: Vec<String>,
    /// Beyond the system's folders and its own.
    pub readable: Vec<&'a Path>,
    /// Put in its folder before it starts.
    pub inputs: &'a Files,
    pub wiring: Wiring<'a>,
    pub limits: Limits,
    pub pins: Option<Pins>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Pins {
    pub seed: u64,
    /// Seconds since 1970.
    pub clock: u64,
}

/// What this kernel lets an unprivileged process enforce.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Protections {
    /// The Landlock ABI version; 0 without Landlock.
    pub landlock: u32,
    pub seccomp: bool,
    /// Without it, waits are found by polling `/proc`.
    pub listener: bool,
    pub fixed_addresses: bool,
    close_range: bool,
}

impl Protections {
    pub fn probe() -> Self {
        let (seccomp, listener, fixed_addresses) = sys::probe_on_spare_thread();
        let close_range = sys::has_close_range();
        Self {
            landlock: sys::landlock_version(),
            seccomp,
            listener: listener && close_range,
            fixed_addresses,
            close_range,
        }
    }

    pub fn missing(self) -> Option<&'static str> {
        match (self.landlock > 0, self.seccomp) {
            (true, true) => None,
            (false, true) => Some("Landlock"),
            (true, false) => Some("seccomp"),
            (false, false) => Some("Landlock or seccomp"),
        }
    }
}

pub struct Sandbox {
    pub protections: Protections,
    scratch: TempDir,
    /// `scratch` with links resolved, as programs see it.
    root: PathBuf,
    pin_library: PathBuf,
    system: reach::SystemPaths,
    folders_made: AtomicUsize,
    empty_folders: Mutex<Vec<PathBuf>>,
}

/// Files that programs may read and run, removed when this is dropped.
pub struct Installed(PathBuf);

impl Installed {
    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for Installed {
    fn drop(&mut self) {
        // Whatever is left goes with the scratch folder.
        let _ = fs::remove_dir_all(&self.0);
    }
}

impl Sandbox {
    pub fn new(allow_unconfined: bool) -> Result<Self> {
        let protections = Protections::probe();
        if !allow_unconfined && let Some(missing) = protections.missing() {
            bail!(
                "this machine has no {missing}, so programs could read and change your files\n\
                 Use Linux 5.13 or later with Landlock enabled (`retake doctor` shows what is missing),\n\
                 or pass --allow-unconfined if you trust the programs."
            );
        }
        let scratch = tempfile::Builder::new()
            .prefix("retake-")
            .permissions(fs::Permissions::from_mode(0o700))
            .tempdir()
            .context(
                "cannot make a scratch folder; set TMPDIR to a folder that you can write to",
            )?;
        let root = scratch.path().canonicalize()?;
        // The loader splits LD_PRELOAD at these, and would carry on without pinning anything.
        if root.to_str().is_none_or(|path| path.contains([' ', ':']))
            || !sys::allows_programs(&root)
        {
            bail!(
                "programs cannot be run from {}\nSet TMPDIR to a folder that is not mounted noexec and has no space or colon in its path.",
                std::env::temp_dir().display()
            );
        }
        let pin_library = root.join("pin.so");
        fs::write(&pin_library, PIN_LIBRARY).context("cannot write to the scratch folder")?;
        sys::adopt_orphans();
        Ok(Self {
            protections,
            system: reach::SystemPaths::open(&pin_library),
            pin_library,
            scratch,
            root,
            folders_made: AtomicUsize::new(0),
            empty_folders: Mutex::default(),
        })
    }

    /// Runs a program that is typed nothing.
    pub fn run(&self, launch: &Launch) -> Result<Finished> {
        let mut session = Session::start(self, launch)?;
        session.wait()?;
        session.finish()
    }

    pub fn install(&self, files: &Files) -> Result<Installed> {
        let installed = Installed(self.new_folder('p')?);
        folder::fill(&installed.0, files, 0o700)?;
        Ok(installed)
    }

    /// Names have one length, so that a path never moves a program's stack.
    fn new_folder(&self, kind: char) -> Result<PathBuf> {
        let path = self.root.join(format!(
            "{kind}{:09}",
            self.folders_made.fetch_add(1, Ordering::Relaxed)
        ));
        fs::create_dir(&path)
            .with_context(|| format!("cannot write to {}", self.scratch.path().display()))?;
        Ok(path)
    }

    /// Takes scratch paths out of what a program printed, since they differ from run to run.
    fn without_scratch_paths(&self, output: Vec<u8>) -> Vec<u8> {
        let root = self.root.as_os_str().as_encoded_bytes();
        let find = |text: &[u8]| memchr::memmem::find(text, root);
        if find(&output).is_none() {
            return output;
        }
        let (mut cleaned, mut rest) = (Vec::new(), &output[..]);
        while let Some(at) = find(rest) {
            cleaned.extend(&rest[..at]);
            rest = &rest[at + root.len()..];
            cleaned.push(b'.');
            if rest.len() >= 11 && rest[2..11].iter().all(u8::is_ascii_digit) {
                rest = &rest[11..];
            }
        }
        cleaned.extend(rest);
        cleaned
    }
}
