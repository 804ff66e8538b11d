//! `overrides.toml` on disk, with the steps that can be undone.

use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::splice;
use crate::decisions::written::Record;
use crate::files;
use crate::text::toml_file::TomlFile;
use crate::text::{CodePage, decode, read_limited};

/// One entry added, removed or replaced.
#[derive(Clone)]
pub struct Swap {
    pub old: Option<Record>,
    pub new: Option<Record>,
}

/// What one press of a button did.
pub struct Step {
    pub description: String,
    pub swaps: Vec<Swap>,
}

/// The file, as it was last read or written.
pub struct Ledger {
    pub path: PathBuf,
    pub file: TomlFile,
    bytes: Vec<u8>,
    code_page: CodePage,
}

impl Step {
    pub fn reversed(&self) -> Vec<Swap> {
        let back = |swap: &Swap| Swap {
            old: swap.new.clone(),
            new: swap.old.clone(),
        };
        self.swaps.iter().rev().map(back).collect()
    }
}

impl Ledger {
    pub fn open(path: &Path, code_page: CodePage) -> Result<Self> {
        let file = TomlFile {
            name: path.display().to_string(),
            text: String::new(),
        };
        let mut ledger = Self {
            path: path.into(),
            file,
            bytes: Vec::new(),
            code_page,
        };
        ledger.refresh()?;
        Ok(ledger)
    }

    fn read(&self) -> Result<Vec<u8>> {
        if self.path.exists() {
            read_limited(&self.path)
        } else {
            Ok(Vec::new())
        }
    }

    /// Takes in what an editor has saved, and says whether there was anything.
    pub fn refresh(&mut self) -> Result<bool> {
        let bytes = self.read()?;
        if bytes == self.bytes {
            return Ok(false);
        }
        self.file.text = decode(&bytes, self.code_page).text;
        self.bytes = bytes;
        Ok(true)
    }

    /// The file as it would be after these swaps.
    pub fn after(&self, swaps: &[Swap]) -> Result<TomlFile> {
        let mut file = self.file.clone();
        for swap in swaps {
            file.text = match (&swap.old, &swap.new) {
                (Some(old), new) => splice::replace(&file, old, new.as_ref())?,
                (None, Some(new)) => splice::append(&file.text, new)?,
                (None, None) => continue,
            };
        }
        Ok(file)
    }

    /// Writes UTF-8, with the line ends, byte-order mark and permissions that the file had.
    pub fn save(&mut self, file: TomlFile) -> Result<()> {
        const MARK: &str = "\u{feff}";
        let mut text = file.text.clone();
        if self.bytes.contains(&b'\r') {
            text = text.replace('\n', "\r\n");
        }
        if self.bytes.starts_with(MARK.as_bytes()) {
            text.insert_str(0, MARK);
        }
        self.write(text.as_bytes())
            .with_context(|| format!("cannot write {}", self.path.display()))?;
        (self.file, self.bytes) = (file, text.into_bytes());
        Ok(())
    }

    fn write(&self, bytes: &[u8]) -> Result<()> {
        // A link is followed, so that it is not replaced by a file.
        let path = files::resolve(&self.path);
        let mut staged = tempfile::Builder::new()
            .prefix(".retake-")
            .permissions(fs::Permissions::from_mode(0o666))
            .tempfile_in(path.parent().unwrap_or(&path))?;
        if let Ok(metadata) = path.metadata() {
            staged.as_file().set_permissions(metadata.permissions())?;
        }
        staged.write_all(bytes)?;
        staged.as_file().sync_data()?;
        ensure!(
            self.read()? == self.bytes,
            "it was saved by another program just now; try again"
        );
        staged.persist(path)?;
        Ok(())
    }
}
