//! What was typed on each page and not sent, kept in the report's folder so that it outlives the review.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::base::files;
use crate::saved;

/// By the page, and then by the field's id.
pub struct Drafts {
    path: PathBuf,
    pages: BTreeMap<String, BTreeMap<String, String>>,
}

impl Drafts {
    pub fn read(out: &Path) -> Self {
        let path = out.join(saved::FOLDER).join("drafts.json");
        let bytes = std::fs::read(&path).unwrap_or_default();
        Self {
            pages: serde_json::from_slice(&bytes).unwrap_or_default(),
            path,
        }
    }

    /// As JSON.
    pub fn of(&self, page: &str) -> String {
        serde_json::json!(self.pages.get(page).unwrap_or(&BTreeMap::new())).to_string()
    }

    pub fn keep(&mut self, page: &str, json: &[u8]) -> Result<()> {
        self.pages
            .insert(page.into(), serde_json::from_slice(json)?);
        self.pages.retain(|_, fields| !fields.is_empty());
        files::write_private(&self.path, serde_json::to_vec(&self.pages)?)
    }
}
