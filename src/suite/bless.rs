//! Differences between stored and regenerated outputs, and accepting the new ones.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use crate::files::{self, Files};

#[derive(Clone, Copy, PartialEq)]
pub enum Change {
    Missing,
    Stray,
    Different,
}

pub struct Changes<'a>(pub Vec<(&'a String, Change)>);

impl<'a> Changes<'a> {
    pub fn between(stored: &'a Files, fresh: &'a Files) -> Self {
        let changed = fresh
            .iter()
            .filter(|(path, bytes)| stored.get(*path) != Some(bytes));
        let changed = changed.map(|(path, _)| {
            (
                path,
                if stored.contains_key(path) {
                    Change::Different
                } else {
                    Change::Missing
                },
            )
        });
        Self(
            stored
                .keys()
                .filter(|path| !fresh.contains_key(*path))
                .map(|path| (path, Change::Stray))
                .chain(changed)
                .collect(),
        )
    }

    pub fn apply(&self, folder: &Path, fresh: &Files) -> Result<()> {
        for &(path, change) in &self.0 {
            if change != Change::Stray {
                files::write(&folder.join(path), &fresh[path])?;
            } else if Path::new(path)
                .ancestors()
                .skip(1)
                .all(|above| above == Path::new("") || !folder.join(above).is_symlink())
            {
                // What a link leads to is not ours to remove.
                fs::remove_file(folder.join(path))
                    .with_context(|| format!("cannot remove {}", folder.join(path).display()))?;
                files::remove_empty_parents(folder, path);
            }
        }
        Ok(())
    }
}
