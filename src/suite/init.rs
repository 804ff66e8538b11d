//! Starting a suite from a reference solution.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::checked::MANIFEST;
use super::spec::SuiteSpec;
use crate::files::{self, Files};
use crate::text::schema_text;

/// Writes a new suite with no cases. It replaces no file that holds something else.
pub fn start(folder: &Path, reference: &[PathBuf], is_batch: bool) -> Result<()> {
    let mut new = Files::new();
    for path in reference {
        let name = path.file_name().and_then(|name| name.to_str());
        let name = name.with_context(|| format!("{} is not a source file", path.display()))?;
        new.insert(format!("reference/{name}"), files::read(path)?);
    }
    let listed = toml::Value::from(new.keys().cloned().collect::<Vec<_>>());
    let manifest = include_str!("template.toml")
        .replace("@BATCH@", &is_batch.to_string())
        .replace("@REFERENCE@", &listed.to_string());
    new.insert(MANIFEST.into(), manifest.into_bytes());
    new.insert(
        "suite.schema.json".into(),
        schema_text::<SuiteSpec>()?.into_bytes(),
    );

    for (name, bytes) in &new {
        let path = folder.join(name);
        let is_free = !path.exists() || (name != MANIFEST && files::read(&path)? == *bytes);
        ensure!(
            is_free,
            "{} exists already; name a new folder",
            path.display()
        );
    }
    files::write_all(folder, &new)?;
    Ok(std::fs::create_dir_all(folder.join("cases"))?)
}
