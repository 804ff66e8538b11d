//! What each override referred to when it first appeared, kept beside `overrides.toml`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::files;

const FORMAT: i64 = 1;

/// The fingerprint of each student's files, by the student's id.
pub type Fingerprints = BTreeMap<String, String>;

/// The contents of `overrides.lock`.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Lock {
    format: i64,
    /// The files that each student had, by a signature of the override.
    pub overrides: BTreeMap<String, Fingerprints>,
    /// The students who have been seen in each overridden group.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub members: BTreeMap<String, BTreeSet<String>>,
}

impl Default for Lock {
    fn default() -> Self {
        Self {
            format: FORMAT,
            overrides: BTreeMap::new(),
            members: BTreeMap::new(),
        }
    }
}

impl Lock {
    pub fn beside(overrides: &Path) -> Result<Self> {
        let path = overrides.with_extension("lock");
        let Ok(bytes) = std::fs::read(&path) else {
            return Ok(Self::default());
        };
        serde_json::from_slice(&bytes)
            .with_context(|| format!("{} is damaged; delete it", path.display()))
    }

    pub fn write_beside(&self, overrides: &Path) -> Result<()> {
        if Self::beside(overrides).is_ok_and(|kept| kept == *self) {
            return Ok(());
        }
        files::write(
            &overrides.with_extension("lock"),
            serde_json::to_string_pretty(self)? + "\n",
        )
    }
}
