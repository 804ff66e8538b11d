//! Telling the machine's trouble from a program's own. The former is an error, so it is never
//! charged to a student and never cached.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use rustix::process::{Resource, getrlimit};

use super::launch::{Limits, OPEN_FILES};
use crate::recording::{Ending, Limit, Recording};

const MEBIBYTE: u64 = 1 << 20;
/// A compiler may write far more than it ever does.
const MOST_ROOM_DEMANDED: u64 = 16 * MEBIBYTE;
/// The JVM and the sanitizer reserve far more address space than they use.
const AMPLE_ADDRESS_SPACE: u64 = 32 << 30;
const AMPLE_PROCESSES: u64 = 1024;
const ADVICE_ON_DISK: &str = "free some space, or set TMPDIR to another disk";

/// What schedulers, shutdowns and the kernel's memory killer send. No fault of a program raises them.
const SIGNALS_FROM_OUTSIDE: [i32; 8] = [
    libc::SIGHUP,
    libc::SIGINT,
    libc::SIGQUIT,
    libc::SIGKILL,
    libc::SIGTERM,
    libc::SIGUSR1,
    libc::SIGUSR2,
    libc::SIGXCPU,
];
/// Keep in step with runtime/pin_process.c.
const OWN_SIGNAL_NOTE: &[u8] = b"retake: it sent a signal";

/// The hard limits of the shell that started retake, where they are low enough to matter.
/// A program inherits them, and nobody but root can lift them.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct ShellLimits {
    file_bytes: Option<u64>,
    stack_bytes: Option<u64>,
    /// The `ulimit` option of one that can make any program fail.
    general: Option<char>,
}

impl ShellLimits {
    pub fn probe() -> Self {
        let is_below = |resource, ample| {
            getrlimit(resource)
                .maximum
                .is_some_and(|limit| limit < ample)
        };
        let general = [
            ('v', Resource::As, AMPLE_ADDRESS_SPACE),
            ('d', Resource::Data, AMPLE_ADDRESS_SPACE),
            ('n', Resource::Nofile, OPEN_FILES),
            ('u', Resource::Nproc, AMPLE_PROCESSES),
        ];
        let first_low = general
            .into_iter()
            .find(|&(_, resource, ample)| is_below(resource, ample));
        Self {
            file_bytes: getrlimit(Resource::Fsize).maximum,
            stack_bytes: getrlimit(Resource::Stack).maximum,
            general: first_low.map(|(option, ..)| option),
        }
    }

    /// For a limit that a program may meet without any sign of it, as when `malloc` fails.
    pub fn warning(self) -> Option<String> {
        let option = self.general?;
        Some(format!(
            "programs ran under this shell's `ulimit -{option}`, which can make a right one fail; lift it and grade again"
        ))
    }

    /// Fails if one of these limits may be what ended a run.
    pub fn ensure_blameless(self, recording: &Recording, limits: Limits) -> Result<()> {
        let ending = recording.ending;
        let has_failed = matches!(ending, Ending::Signalled(_) | Ending::Exited(1..));
        let met_file_limit = self.file_bytes.is_some_and(|most| {
            let is_cut_short = recording
                .files
                .values()
                .any(|bytes| bytes.len() as u64 >= most);
            let says_so = recording.last_words().contains("File size limit exceeded")
                || recording.last_words().contains("File too large");
            most <= limits.file_bytes
                && (is_cut_short || says_so || ending.limit() == Some(Limit::FileSize))
        });
        let option = if met_file_limit {
            'f'
        } else if self
            .stack_bytes
            .is_some_and(|most| most < limits.stack_bytes)
            && ending == Ending::Signalled(libc::SIGSEGV)
        {
            's'
        } else if has_failed && let Some(option) = self.general {
            option
        } else {
            return Ok(());
        };
        bail!(
            "a program failed under this shell's `ulimit -{option}`, which is lower than it may need; lift it and grade again"
        )
    }
}

/// Fails if a program died of a signal that it did not send itself.
pub fn ensure_not_killed(ending: Ending, notes: &[u8]) -> Result<()> {
    match ending {
        Ending::Signalled(signal)
            if SIGNALS_FROM_OUTSIDE.contains(&signal)
                && memchr::memmem::find(notes, OWN_SIGNAL_NOTE).is_none() =>
        {
            Err(killed_from_outside(signal))
        }
        _ => Ok(()),
    }
}

pub fn killed_from_outside(signal: i32) -> anyhow::Error {
    anyhow::anyhow!("a program was ended from outside, by signal {signal}; grade again")
}

/// Fails unless the disk has room for all that a run may write.
pub fn ensure_room(folder: &Path, limits: Limits) -> Result<()> {
    let disk = rustix::fs::statvfs(folder).context("cannot ask about the scratch folder's disk")?;
    // Some file systems do not count one or the other, and report a total of 0.
    let has_bytes = disk.f_blocks == 0
        || disk.f_bavail.saturating_mul(disk.f_frsize) > limits.file_bytes.min(MOST_ROOM_DEMANDED);
    let has_entries = disk.f_files == 0 || disk.f_favail > limits.files.min(200);
    ensure!(
        has_bytes && has_entries,
        "the scratch folder's disk is nearly full; {ADVICE_ON_DISK}"
    );
    Ok(())
}

/// Fails if nothing more can be written. Unlike `ensure_room`, this also meets a quota.
pub fn ensure_writable(folder: &Path) -> Result<()> {
    let write = || tempfile::tempfile_in(folder)?.write_all(&[0; 8 << 10]);
    write().with_context(|| format!("the scratch folder's disk is full; {ADVICE_ON_DISK}"))
}
