//! The Landlock ruleset: which files a program can reach.

use std::os::fd::{AsFd, OwnedFd};
use std::path::Path;

use anyhow::{Context, Result};
use landlock::{
    ABI, Access, AccessFs, BitFlags, PathBeneath, PathFd, Ruleset, RulesetAttr, RulesetCreatedAttr,
    Scope,
};

/// Not all of `/usr`: containers keep the user's work in `/usr/src` and `/usr/local`.
pub const SYSTEM_FOLDERS: &[&str] = &[
    "/usr/bin",
    "/usr/lib",
    "/usr/lib64",
    "/usr/libexec",
    "/usr/include",
    "/usr/share",
    "/usr/local/lib",
    "/usr/local/include",
    "/bin",
    "/lib",
    "/lib64",
];

const HANDLED: ABI = ABI::V3;

/// Opened once, since every run allows them.
pub struct SystemPaths(Vec<(PathFd, BitFlags<AccessFs>)>);

fn file_access() -> BitFlags<AccessFs> {
    AccessFs::ReadFile | AccessFs::WriteFile | AccessFs::Truncate
}

impl SystemPaths {
    pub fn open(pin_library: &Path) -> Self {
        // Where /bin and /lib are links into /usr, their targets are on the list already.
        let folders = SYSTEM_FOLDERS
            .iter()
            .map(Path::new)
            .filter(|folder| !folder.is_symlink());
        let read_only = [
            pin_library,
            Path::new("/etc/ld.so.cache"),
            Path::new("/dev/zero"),
        ];
        let paths = folders
            .map(|folder| (folder, AccessFs::from_read(HANDLED)))
            .chain(read_only.map(|file| (file, AccessFs::ReadFile.into())))
            .chain([(Path::new("/dev/null"), file_access())]);
        Self(
            paths
                .filter_map(|(path, access)| Some((PathFd::new(path).ok()?, access)))
                .collect(),
        )
    }

    pub fn ruleset(
        &self,
        own_folder: &Path,
        readable: &[&Path],
        terminal: Option<&OwnedFd>,
    ) -> Result<OwnedFd> {
        let own_access = AccessFs::from_all(HANDLED)
            & !(AccessFs::MakeChar | AccessFs::MakeBlock | AccessFs::MakeSock);
        let mut ruleset = Ruleset::default()
            .handle_access(AccessFs::from_all(HANDLED))?
            .scope(Scope::from_all(ABI::V6))?
            .create()?
            .add_rule(PathBeneath::new(PathFd::new(own_folder)?, own_access))?;
        for (path, access) in &self.0 {
            ruleset = ruleset.add_rule(PathBeneath::new(path.as_fd(), *access))?;
        }
        for path in readable.iter().filter_map(|path| PathFd::new(path).ok()) {
            ruleset = ruleset.add_rule(PathBeneath::new(path, AccessFs::from_read(HANDLED)))?;
        }
        if let Some(terminal) = terminal {
            // For programs that open /dev/stdin or /dev/stdout.
            ruleset = ruleset.add_rule(PathBeneath::new(terminal.as_fd(), file_access()))?;
        }
        Option::from(ruleset).context("the kernel made no Landlock ruleset")
    }
}
