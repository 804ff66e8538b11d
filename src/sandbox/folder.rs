//! The folder that a program runs in: filling it, and safely taking back what was left there.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::Result;
use walkdir::WalkDir;

use super::launch::Limits;
use super::scratch::{Sandbox, fill};
use crate::base::files::Files;
use crate::base::parallel::lock;
use crate::base::text::{CodePage, decode_output};
use crate::recording::{CACHES, Limit};

/// Emptied and kept for another run when dropped.
pub struct WorkFolder {
    empty_folders: Arc<Mutex<Vec<PathBuf>>>,
    pub path: PathBuf,
    /// Names, sizes and hashes, to tell what the program left alone.
    inputs: Vec<(String, u64, blake3::Hash)>,
    is_known_empty: bool,
}

impl WorkFolder {
    pub fn new(sandbox: &Sandbox, inputs: &Files) -> Result<Self> {
        let reused = lock(&sandbox.empty_folders).pop();
        let mut folder = Self {
            empty_folders: sandbox.empty_folders.clone(),
            path: reused.map_or_else(|| sandbox.new_folder('w'), Ok)?,
            inputs: Vec::new(),
            is_known_empty: true,
        };
        folder.fill(inputs)?;
        Ok(folder)
    }

    /// For a folder that is empty.
    pub fn fill(&mut self, inputs: &Files) -> Result<()> {
        self.is_known_empty = false;
        self.inputs = inputs
            .iter()
            .map(|(name, bytes)| (name.clone(), bytes.len() as u64, blake3::hash(bytes)))
            .collect();
        fill(&self.path, inputs, 0o644)
    }

    pub fn clear(&mut self) -> io::Result<()> {
        if !self.is_known_empty {
            empty(&self.path)?;
            self.is_known_empty = true;
        }
        Ok(())
    }

    fn allowance(&self, limits: Limits) -> (u64, u64) {
        let entries: usize = self
            .inputs
            .iter()
            .map(|(name, ..)| name.split('/').count())
            .sum();
        (
            limits.files + entries as u64,
            limits.file_bytes + self.inputs.iter().map(|&(_, size, _)| size).sum::<u64>(),
        )
    }

    /// Safe while the program runs: it follows no link and opens no file.
    pub fn exceeded_limit(&self, limits: Limits) -> Option<Limit> {
        let (most_entries, most_bytes) = self.allowance(limits);
        let mut bytes = 0;
        for (seen, entry) in (1..).zip(WalkDir::new(&self.path).min_depth(1)) {
            let metadata = entry
                .ok()
                .and_then(|entry| fs::symlink_metadata(entry.path()).ok());
            let size = metadata
                .filter(fs::Metadata::is_file)
                .map_or(0, |metadata| metadata.len());
            bytes += size;
            if seen > most_entries {
                return Some(Limit::FileCount);
            } else if bytes > most_bytes {
                return Some(Limit::FileSize);
            }
        }
        None
    }

    /// The names of the inputs that are no longer there.
    pub fn removed(&self) -> Vec<String> {
        let names = self.inputs.iter().map(|(name, ..)| name);
        names
            .filter(|name| fs::symlink_metadata(self.path.join(name)).is_err())
            .cloned()
            .collect()
    }

    /// An input that is still a regular file of its size. All the program's processes must be gone.
    pub fn input_as_left(&self, name: &str) -> Option<(String, Vec<u8>)> {
        let (name, size, _) = self.inputs.iter().find(|(input, ..)| input == name)?;
        let path = self.path.join(name);
        fs::symlink_metadata(&path)
            .ok()
            .filter(|file| file.is_file() && file.len() == *size)?;
        Some((name.clone(), fs::read(path).ok()?))
    }

    /// The regular files that the program made or changed. All its processes must be gone.
    pub fn collect(
        &mut self,
        sandbox: &Sandbox,
        limits: Limits,
    ) -> io::Result<Result<Files, Limit>> {
        let (mut entries_left, mut bytes_left) = self.allowance(limits);
        let mut files = Files::new();
        let mut folders = vec![(self.path.clone(), String::new())];
        self.is_known_empty = true;
        while let Some((folder, prefix)) = folders.pop() {
            for entry in fs::read_dir(folder)? {
                self.is_known_empty = false;
                let (entry, Some(left)) = (entry?, entries_left.checked_sub(1)) else {
                    return Ok(Err(Limit::FileCount));
                };
                entries_left = left;
                let name = format!(
                    "{prefix}{}",
                    decode_output(entry.file_name().as_encoded_bytes(), CodePage::default())
                );
                let (path, metadata) = (entry.path(), entry.metadata()?);
                if path.as_os_str().len() >= libc::PATH_MAX as usize {
                    continue;
                }
                if metadata.is_dir() && name == CACHES {
                    continue;
                } else if metadata.is_dir() {
                    fs::set_permissions(&path, Permissions::from_mode(0o700))?;
                    folders.push((path, name + "/"));
                } else if metadata.is_file() {
                    let Some(left) = bytes_left.checked_sub(metadata.len()) else {
                        return Ok(Err(Limit::FileSize));
                    };
                    bytes_left = left;
                    if metadata.permissions().mode() & 0o400 == 0 {
                        fs::set_permissions(&path, Permissions::from_mode(0o600))?;
                    }
                    let bytes = fs::read(&path)?;
                    if !self
                        .inputs
                        .iter()
                        .any(|(input, _, hash)| *input == name && *hash == blake3::hash(&bytes))
                    {
                        // Shortening a path inside a binary file would break it.
                        let is_text = !bytes.contains(&0);
                        files.insert(
                            name,
                            if is_text {
                                sandbox.without_scratch_paths(bytes)
                            } else {
                                bytes
                            },
                        );
                    }
                }
            }
        }
        Ok(Ok(files))
    }
}

impl Drop for WorkFolder {
    fn drop(&mut self) {
        if self.clear().is_ok() {
            lock(&self.empty_folders).push(std::mem::take(&mut self.path));
        }
    }
}

/// Moves nested folders up before it clears them, so no depth or permission can get in the way.
fn empty(root: &Path) -> io::Result<()> {
    let mut folders = vec![root.to_path_buf()];
    let mut moved = 0;
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(&folder)?.collect::<io::Result<Vec<_>>>()? {
            if entry.file_type()?.is_dir() {
                moved += 1;
                let beside_root = root.with_extension(moved.to_string());
                fs::set_permissions(entry.path(), Permissions::from_mode(0o700))?;
                fs::rename(entry.path(), &beside_root)?;
                folders.push(beside_root);
            } else {
                fs::remove_file(entry.path())?;
            }
        }
        if folder != root {
            fs::remove_dir(folder)?;
        }
    }
    Ok(())
}
