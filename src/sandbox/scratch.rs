//! The scratch folder, in which programs are installed and run.

use std::fs::{self, OpenOptions};
use std::io::{ErrorKind, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, bail};
use tempfile::TempDir;

use super::protections::Protections;
use super::trouble::ShellLimits;
use super::watchdog::Watchdog;
use super::{reach, sys};
use crate::base::files::Files;

const PIN_LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/pin.so"));
const PRIVATE: u32 = 0o700;
const UNLISTED: u32 = 0o300;

/// The scratch folder and the protections that all processes of one command share.
pub struct Sandbox {
    pub protections: Protections,
    pub shell_limits: ShellLimits,
    scratch: TempDir,
    /// After `scratch`, which it clears if retake is killed first.
    pub(super) watchdog: Watchdog,
    /// `scratch` with links resolved, as programs see it.
    pub(super) root: PathBuf,
    pub(super) pin_library: PathBuf,
    pub(super) system: reach::SystemPaths,
    pub(super) empty_folders: Arc<Mutex<Vec<PathBuf>>>,
    pub(super) allows_forks: bool,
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

impl Drop for Sandbox {
    fn drop(&mut self) {
        // It cannot be removed unless it can be listed.
        let _ = fs::set_permissions(self.scratch.path(), fs::Permissions::from_mode(PRIVATE));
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
            .permissions(fs::Permissions::from_mode(PRIVATE))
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
        // Without Landlock, a program is kept from the reference's and the checkers' folders only
        // by not knowing their names.
        if protections.landlock == 0 {
            fs::set_permissions(&root, fs::Permissions::from_mode(UNLISTED))?;
        }
        Ok(Self {
            protections,
            shell_limits: ShellLimits::probe(),
            system: reach::SystemPaths::open(&pin_library),
            pin_library,
            watchdog: Watchdog::start(&root)?,
            scratch,
            root,
            empty_folders: Arc::default(),
            allows_forks: protections.listener && std::env::var_os("RETAKE_NO_FORK").is_none(),
        })
    }

    pub fn install(&self, files: &Files) -> Result<Installed> {
        let installed = Installed(self.new_folder('p')?);
        fill(&installed.0, files, 0o700)?;
        Ok(installed)
    }

    /// Names have one length, so that a path never moves a program's stack.
    pub(super) fn new_folder(&self, kind: char) -> Result<PathBuf> {
        loop {
            let number = getrandom::u32()? % 1_000_000_000;
            let path = self.root.join(format!("{kind}{number:09}"));
            match fs::create_dir(&path) {
                Ok(()) => return Ok(path),
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                Err(error) => bail!("cannot write to {}: {error}", self.root.display()),
            }
        }
    }

    /// Takes scratch paths out of what a program printed, since they differ from run to run.
    pub(super) fn without_scratch_paths(&self, output: Vec<u8>) -> Vec<u8> {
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

pub fn fill(folder: &Path, files: &Files, mode: u32) -> Result<()> {
    for (name, bytes) in files {
        let path = folder.join(name);
        let write = || {
            if name.contains('/')
                && let Some(parent) = path.parent()
            {
                fs::create_dir_all(parent)?;
            }
            OpenOptions::new()
                .write(true)
                .create_new(true)
                // A script may be started by its name.
                .mode(if bytes.starts_with(b"#!") {
                    mode | 0o111
                } else {
                    mode
                })
                .open(&path)?
                .write_all(bytes)
        };
        write().with_context(|| format!("cannot write {name} to the scratch folder"))?;
    }
    Ok(())
}
