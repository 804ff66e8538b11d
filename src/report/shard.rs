//! What a shard leaves for `merge`, and the merge itself.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::{Entry, Report};
use crate::cache::{pack, unpack};
use crate::text::list;

pub const FILE_NAME: &str = "shard.bin";

/// Only the build of retake that wrote one reads it, since no other would have graded the same.
#[derive(Serialize, Deserialize)]
pub struct Saved {
    pub build: String,
    /// Covers the suite, the class and the options.
    pub identity: String,
    pub index: usize,
    pub count: usize,
    /// The version of each compiler that was used.
    pub toolchains: BTreeMap<String, String>,
    pub suite_path: Option<PathBuf>,
    pub overridden_groups: Vec<String>,
    /// The report before any submission was added, as JSON.
    pub header: String,
    pub entries: Vec<SavedEntry>,
}

#[derive(Serialize, Deserialize)]
pub struct SavedEntry {
    report: String,
    details: Vec<u8>,
    code: Vec<(String, String)>,
}

impl SavedEntry {
    pub fn new(entry: &Entry) -> Result<Self> {
        Ok(Self {
            report: serde_json::to_string(&entry.report)?,
            details: entry.details.clone(),
            code: entry.code.clone(),
        })
    }
}

impl Saved {
    pub fn to_bytes(&self) -> Vec<u8> {
        pack(self)
    }

    fn read(folder: &Path) -> Result<Self> {
        let bytes = std::fs::read(folder.join(FILE_NAME)).with_context(|| {
            format!(
                "{} is not a finished shard; make one with `retake grade --shard K/N`",
                folder.display()
            )
        })?;
        let saved: Self = unpack(&bytes).with_context(|| {
            format!(
                "the shard in {} is damaged, or from another version of retake; grade it again",
                folder.display()
            )
        })?;
        ensure!(
            saved.build == env!("RETAKE_BUILD"),
            "the shard in {} was graded by another version of retake",
            folder.display()
        );
        Ok(saved)
    }
}

/// The whole class's report, its packed details, and where its suite is.
pub fn merge(folders: &[PathBuf]) -> Result<(Report, Vec<Vec<u8>>, Option<PathBuf>)> {
    let mut shards: BTreeMap<usize, (&PathBuf, Saved)> = BTreeMap::new();
    for folder in folders {
        let shard = Saved::read(folder)?;
        for (other_folder, other) in shards.values() {
            let pair = format!("{} and {}", other_folder.display(), folder.display());
            ensure!(
                other.count == shard.count,
                "{pair} split the class differently, into {} and {} shards",
                other.count,
                shard.count
            );
            ensure!(
                (&other.identity, &other.header) == (&shard.identity, &shard.header),
                "{pair} do not match: they were graded with different suites, submissions, seeds or options"
            );
            ensure!(
                other.index != shard.index,
                "{pair} are both shard {}/{}",
                shard.index,
                shard.count
            );
            if let Some((language, version)) =
                shard.toolchains.iter().find(|(language, version)| {
                    other
                        .toolchains
                        .get(*language)
                        .is_some_and(|known| known != *version)
                })
            {
                bail!(
                    "{pair} do not match: they used {} and {version}",
                    other.toolchains[language]
                );
            }
        }
        shards.insert(shard.index, (folder, shard));
    }
    let first = &shards.values().next().context("name at least one shard")?.1;
    let missing = list(
        (0..first.count)
            .take(100_000)
            .filter(|index| !shards.contains_key(index))
            .map(|index| format!("{index}/{}", first.count)),
    );
    ensure!(missing.is_empty(), "shards are missing: {missing}");
    let (mut report, groups, suite_path): (Report, _, _) = (
        serde_json::from_str(&first.header)?,
        first.overridden_groups.clone(),
        first.suite_path.clone(),
    );
    let entry = |SavedEntry {
                     report,
                     details,
                     code,
                 }| {
        Ok(Entry {
            report: serde_json::from_str(&report)?,
            details,
            code,
            missing_tool: None,
        })
    };
    let entries = shards
        .into_values()
        .flat_map(|(_, shard)| shard.entries)
        .map(entry)
        .collect::<Result<_>>()?;
    let details = report.fill(entries, &groups);
    Ok((report, details, suite_path))
}
