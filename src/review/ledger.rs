//! The files of overrides on disk.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::splice;
use crate::base::files;
use crate::base::text::toml_file::TomlFile;
use crate::base::text::{CodePage, decode, read_limited};
use crate::marks::decisions::written::Record;

/// One entry added, removed or replaced.
#[derive(Clone)]
pub struct Swap {
    pub old: Option<Record>,
    pub new: Option<Record>,
}

/// Every file of the report's overrides. An entry is changed where it stands.
pub struct Ledger {
    files: Vec<LedgerFile>,
    /// The one that takes new entries.
    main: usize,
}

/// One file, as it was last read or written.
struct LedgerFile {
    path: PathBuf,
    file: TomlFile,
    bytes: Vec<u8>,
    code_page: CodePage,
}

/// `new` takes the place of the last of `old`, and the rest go.
pub fn swaps(mut old: Vec<&Record>, new: Option<Record>) -> Vec<Swap> {
    let last = Swap {
        old: old.pop().cloned(),
        new,
    };
    let mut swaps: Vec<_> = old
        .into_iter()
        .map(|record| Swap {
            old: Some(record.clone()),
            new: None,
        })
        .collect();
    if last.old != last.new {
        swaps.push(last);
    }
    swaps
}

impl Ledger {
    /// The report's own file comes last. It takes new entries unless just one other was named.
    pub fn open(paths: &[PathBuf], code_page: CodePage) -> Result<Self> {
        let files = paths.iter().map(|path| LedgerFile::open(path, code_page));
        Ok(Self {
            files: files.collect::<Result<_>>()?,
            main: if paths.len() > 2 { paths.len() - 1 } else { 0 },
        })
    }

    pub fn main_path(&self) -> &Path {
        &self.files[self.main].path
    }

    pub fn main_text(&self) -> &str {
        &self.files[self.main].file.text
    }

    pub fn paths(&self) -> Vec<PathBuf> {
        self.files.iter().map(|kept| kept.path.clone()).collect()
    }

    pub fn files(&self) -> Vec<TomlFile> {
        self.files.iter().map(|kept| kept.file.clone()).collect()
    }

    pub fn texts(&self) -> Vec<String> {
        self.files
            .iter()
            .map(|kept| kept.file.text.clone())
            .collect()
    }

    /// Takes in what an editor has saved, and says whether there was anything.
    pub fn refresh(&mut self) -> Result<bool> {
        self.files
            .iter_mut()
            .try_fold(false, |is_changed, kept| Ok(kept.refresh()? || is_changed))
    }

    /// The files as they would be after these swaps.
    pub fn after(&self, swaps: &[Swap]) -> Result<Vec<TomlFile>> {
        let mut files = self.files();
        for Swap { old, new } in swaps {
            let Some(old) = old else {
                if let Some(new) = new {
                    files[self.main].text = splice::append(&files[self.main].text, new)?;
                }
                continue;
            };
            // Several files may have the same entry.
            let mut texts: Vec<_> = files
                .iter()
                .map(|file| splice::replace(file, old, new.as_ref()))
                .collect();
            if texts.iter().all(Result::is_err) {
                texts.swap_remove(self.main)?;
            }
            for (file, text) in files.iter_mut().zip(texts) {
                if let Ok(text) = text {
                    file.text = text;
                }
            }
        }
        Ok(files)
    }

    pub fn save(&mut self, files: Vec<TomlFile>) -> Result<()> {
        for (kept, file) in self.files.iter_mut().zip(files) {
            if file.text != kept.file.text {
                kept.save(file)?;
            }
        }
        Ok(())
    }
}

impl LedgerFile {
    fn open(path: &Path, code_page: CodePage) -> Result<Self> {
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

    fn refresh(&mut self) -> Result<bool> {
        let bytes = self.read()?;
        if bytes == self.bytes {
            return Ok(false);
        }
        self.file.text = decode(&bytes, self.code_page).text;
        self.bytes = bytes;
        Ok(true)
    }

    /// Writes UTF-8, with the line ends, byte-order mark and permissions that the file had.
    fn save(&mut self, file: TomlFile) -> Result<()> {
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
