//! Every file of a folder or archive, with inner archives opened. None is unpacked under its name.

use std::fs::{self, File};
use std::io::{self, BufReader, Cursor, Read, Seek};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use unicode_normalization::UnicodeNormalization;
use walkdir::WalkDir;

use super::wanted::Wanted;
use crate::base::files::{self, base_name, extension};
use crate::base::spool::{Blob, Spool};
use crate::base::text::{CodePage, decode_output};
use crate::lang::{Recipe, notebook};

const MEBIBYTE: u64 = 1 << 20;
const LARGEST_INNER_ARCHIVE: u64 = 100 * MEBIBYTE;
/// For one of a student's archives, with all that is inside it.
const MOST_UNPACKED: u64 = 200 * MEBIBYTE;
const MOST_INNER_ENTRIES: usize = 5000;
const DEEPEST_NESTING: usize = 4;
const DEEPEST_FOLDER: usize = 40;
const UTF8_FLAG: u16 = 1 << 11;
const MOST_KEPT: u64 = 2048 * MEBIBYTE;
const LARGEST_EXTRA: u64 = 8 * MEBIBYTE;
const MOST_EXTRA: u64 = 2048 * MEBIBYTE;
const UNSUPPORTED: [&str; 7] = ["7z", "rar", "egg", "alz", "xz", "bz2", "zst"];
const ARCHIVES: [&str; 4] = [".tar.gz", ".tgz", ".tar", ".zip"];

/// What was found at a path.
pub enum Content {
    Kept(Blob),
    /// No source, but a Makefile or the program may read it. Past a limit, it is only listed.
    Extra(Blob),
    /// A file that grading does not read.
    Listed,
    Folder,
    Refused(String),
}

/// One file or folder of a download.
pub struct ArchiveEntry {
    /// An inner archive is a folder in this path.
    pub path: String,
    pub content: Content,
}

struct Unpacker<'a> {
    wanted: &'a Wanted,
    entries: Vec<ArchiveEntry>,
    kept: u64,
    extra: u64,
    spool: Spool,
    /// What is left for the inner archive that is being opened.
    allowance: (u64, usize),
}

pub fn is_archive(path: &str) -> bool {
    without_archive_suffix(path).len() < path.len()
}

pub fn is_unsupported_archive(path: &str) -> bool {
    UNSUPPORTED.contains(&extension(path).as_str())
}

pub fn without_archive_suffix(path: &str) -> &str {
    let start_of = |suffix: &str| {
        path.len().checked_sub(suffix.len()).filter(|&at| {
            path.get(at..)
                .is_some_and(|end| end.eq_ignore_ascii_case(suffix))
        })
    };
    &path[..ARCHIVES
        .into_iter()
        .find_map(start_of)
        .unwrap_or(path.len())]
}

pub fn read(source: &Path, wanted: &Wanted) -> Result<Vec<ArchiveEntry>> {
    let mut unpacker = Unpacker {
        wanted,
        entries: Vec::new(),
        kept: 0,
        extra: 0,
        spool: Spool::default(),
        allowance: (0, 0),
    };
    let name = source.file_name().map_or_else(String::new, |name| {
        decode_name(name.as_encoded_bytes(), wanted.code_page)
    });
    let metadata = fs::metadata(source)
        .with_context(|| format!("cannot read {}; check the path", source.display()))?;
    if metadata.is_dir() {
        unpacker.folder(source)?;
    } else {
        ensure!(
            metadata.is_file(),
            "{} is neither a file nor a folder",
            source.display()
        );
        ensure!(
            !is_unsupported_archive(&name),
            "{} is a kind of archive that retake cannot open; unpack it first",
            source.display()
        );
        let file = File::open(source)
            .with_context(|| format!("cannot read {}; check its permissions", source.display()))?;
        if is_archive(&name) {
            unpacker
                .archive(&name, BufReader::new(file), "", 0)
                .with_context(|| format!("cannot open {}; download it again", source.display()))?;
        } else {
            unpacker.file(name, 0, metadata.len(), || Ok(file))?;
        }
    }
    Ok(unpacker.entries)
}

fn decode_name(name: &[u8], code_page: CodePage) -> String {
    let parts: Vec<_> = name
        .split(|&byte| byte == b'/')
        .map(|part| decode_output(part, code_page))
        .collect();
    parts.join("/").nfc().collect()
}

fn is_litter(path: &str) -> bool {
    path.split('/').any(files::is_litter)
}

impl Unpacker<'_> {
    fn push(&mut self, path: String, content: Content) {
        self.entries.push(ArchiveEntry { path, content });
    }

    fn folder(&mut self, root: &Path) -> Result<()> {
        fs::read_dir(root)
            .with_context(|| format!("cannot read {}; check its permissions", root.display()))?;
        let code_page = self.wanted.code_page;
        let relative = |path: &Path| {
            decode_name(
                path.strip_prefix(root)
                    .unwrap_or(path)
                    .as_os_str()
                    .as_encoded_bytes(),
                code_page,
            )
        };
        let walk = WalkDir::new(root)
            .min_depth(1)
            .max_depth(DEEPEST_FOLDER)
            .sort_by_file_name()
            .into_iter();
        for entry in
            walk.filter_entry(|entry| !files::is_litter(&entry.file_name().to_string_lossy()))
        {
            match entry {
                Err(error) => {
                    let cause = error
                        .io_error()
                        .map_or_else(|| "unknown cause".into(), |error| error.kind().to_string());
                    self.push(
                        relative(error.path().unwrap_or(root)),
                        Content::Refused(format!("cannot be read ({cause})")),
                    );
                }
                Ok(entry) if entry.file_type().is_dir() && entry.depth() == DEEPEST_FOLDER => {
                    self.push(
                        relative(entry.path()),
                        Content::Refused(format!(
                            "is nested more than {DEEPEST_FOLDER} folders deep"
                        )),
                    );
                }
                Ok(entry) if entry.file_type().is_dir() => {
                    self.push(relative(entry.path()), Content::Folder)
                }
                Ok(entry) if entry.file_type().is_file() => {
                    let size = entry.metadata().map_or(0, |metadata| metadata.len());
                    self.file(relative(entry.path()), 0, size, || File::open(entry.path()))?;
                }
                Ok(entry) => self.push(
                    relative(entry.path()),
                    Content::Refused("is a link or a special file, and is not followed".into()),
                ),
            }
        }
        Ok(())
    }

    /// Fails only for a limit that concerns more than this file.
    fn file<R: Read>(
        &mut self,
        path: String,
        nesting: usize,
        size: u64,
        open: impl FnOnce() -> io::Result<R>,
    ) -> Result<()> {
        let is_inner_archive = is_archive(&path);
        let largest = if is_inner_archive {
            LARGEST_INNER_ARCHIVE
        } else {
            self.wanted.largest_file(&path)
        };
        let mut bytes = Vec::new();
        // The stated size can be a lie.
        let unread = if is_unsupported_archive(&path) {
            Some(Content::Refused(format!(
                "is a .{} archive, which retake cannot open; ask for a zip, or unpack it",
                extension(&path)
            )))
        } else if !is_inner_archive && !self.wanted.keeps(&path) {
            Some(self.extra(&path, size, open))
        } else if size <= largest
            && let Err(error) =
                open().and_then(|file| file.take(largest + 1).read_to_end(&mut bytes))
        {
            let cause = if error.raw_os_error().is_some() {
                error.kind().to_string()
            } else {
                error.to_string()
            };
            Some(Content::Refused(format!("cannot be read ({cause})")))
        } else if size.max(bytes.len() as u64) > largest {
            Some(Content::Refused(format!(
                "is larger than the limit of {} MiB",
                largest / MEBIBYTE
            )))
        } else {
            None
        };
        if nesting > 0 {
            self.allowance.0 = self
                .allowance
                .0
                .checked_sub(bytes.len() as u64)
                .context("it unpacks to more than the limit of 200 MiB")?;
        }
        match unread {
            Some(content) => self.push(path, content),
            None if is_inner_archive => return self.inner_archive(path, &bytes, nesting),
            None => {
                // Only its code is kept, without its pictures.
                if notebook::is_notebook(&path) && !self.wanted.keeps_everything {
                    match notebook::script(&bytes, self.wanted.code_page) {
                        Ok(script) => bytes = script.into(),
                        Err(error) => {
                            self.push(path, Content::Refused(format!("{error:#}")));
                            return Ok(());
                        }
                    }
                }
                self.kept += bytes.len() as u64;
                ensure!(
                    self.kept <= MOST_KEPT,
                    "the files to grade come to more than the limit of 2 GiB"
                );
                self.push(path, Content::Kept(self.spool.put(bytes)));
            }
        }
        Ok(())
    }

    fn extra<R: Read>(
        &mut self,
        path: &str,
        size: u64,
        open: impl FnOnce() -> io::Result<R>,
    ) -> Content {
        if size > LARGEST_EXTRA || self.extra > MOST_EXTRA || !self.wanted.may_need(path) {
            return Content::Listed;
        }
        let mut bytes = Vec::new();
        let read = open().and_then(|file| file.take(size + 1).read_to_end(&mut bytes));
        self.extra += bytes.len() as u64;
        if read.is_err() || bytes.len() as u64 > size || Recipe::is_built(path, &bytes) {
            return Content::Listed;
        }
        Content::Extra(self.spool.put(bytes))
    }

    fn inner_archive(&mut self, path: String, bytes: &[u8], nesting: usize) -> Result<()> {
        if nesting == 0 {
            self.allowance = (MOST_UNPACKED, MOST_INNER_ENTRIES);
        }
        let (entries_before, kept_before) = (self.entries.len(), self.kept);
        let opened = if nesting == DEEPEST_NESTING {
            Err(anyhow::anyhow!(
                "archives are nested more than {DEEPEST_NESTING} deep"
            ))
        } else {
            self.archive(&path, Cursor::new(bytes), &format!("{path}/"), nesting + 1)
        };
        match opened {
            Ok(()) => self.push(path, Content::Folder),
            Err(error) => {
                self.entries.truncate(entries_before);
                self.kept = kept_before;
                self.push(
                    path,
                    Content::Refused(format!("cannot be opened: {error:#}")),
                );
            }
        }
        Ok(())
    }

    /// A member's path, unless it is litter or is refused for leading outside.
    fn admit(&mut self, prefix: &str, name: &str, nesting: usize) -> Result<Option<String>> {
        if nesting > 0 {
            self.allowance.1 = self.allowance.1.checked_sub(1).with_context(|| {
                format!("it has more than the limit of {MOST_INNER_ENTRIES} entries")
            })?;
        }
        let name: String = name.replace('\\', "/").nfc().collect();
        let tidy = name
            .split('/')
            .filter(|part| !["", "."].contains(part))
            .collect::<Vec<_>>()
            .join("/");
        let is_absolute = name.starts_with('/') || name.get(1..3) == Some(":/");
        if tidy.is_empty() || is_litter(&tidy) {
            return Ok(None);
        } else if is_absolute || !files::stays_inside(&tidy) {
            self.push(
                format!(
                    "{prefix}{}{tidy}",
                    if is_absolute && nesting == 0 {
                        "../"
                    } else {
                        ""
                    }
                ),
                Content::Refused("has a path that leads outside the archive".into()),
            );
            return Ok(None);
        } else if tidy.split('/').any(|part| part.len() > 255) || prefix.len() + tidy.len() > 2000 {
            self.push(
                format!("{prefix}{}", crate::base::text::shorten(&tidy, 200)),
                Content::Refused("has too long a name".into()),
            );
            return Ok(None);
        }
        Ok(Some(format!("{prefix}{tidy}")))
    }

    fn archive(
        &mut self,
        name: &str,
        mut reader: impl Read + Seek,
        prefix: &str,
        nesting: usize,
    ) -> Result<()> {
        // Students rename archives, so go by the content.
        let mut magic = Vec::new();
        reader.by_ref().take(4).read_to_end(&mut magic)?;
        reader.rewind()?;
        match &magic[..] {
            [] => bail!("it is empty"),
            [0x1f, 0x8b, ..] => {
                let limit = if nesting == 0 {
                    u64::MAX
                } else {
                    MOST_UNPACKED
                };
                self.tar(
                    flate2::read::MultiGzDecoder::new(reader).take(limit),
                    prefix,
                    nesting,
                )
                .context("it is damaged, or unpacks to more than the limit of 200 MiB")
            }
            b"Rar!" | b"7z\xbc\xaf" | b"EGGA" | b"ALZ\x01" => {
                bail!("it is a renamed RAR, 7z, EGG or ALZ archive")
            }
            _ if !magic.starts_with(b"PK") && extension(base_name(name)) == "tar" => {
                self.tar(reader, prefix, nesting)
            }
            _ => self.zip(reader, prefix, nesting),
        }
    }

    fn zip(&mut self, reader: impl Read + Seek, prefix: &str, nesting: usize) -> Result<()> {
        let mut archive =
            zip::ZipArchive::new(reader).context("it is damaged or not a zip file")?;
        // One name can be valid UTF-8 by chance, and is too short to tell its code page from.
        let mut legacy_names = Vec::from_iter(archive.file_names_raw());
        legacy_names.retain(|name| str::from_utf8(name).is_err());
        let is_all_utf8 = legacy_names.is_empty();
        let code_page = self.wanted.code_page.settled_by(&legacy_names.join(&b'\n'));
        for index in 0..archive.len() {
            let member = archive.by_index_data(index).context("it is damaged")?;
            let raw = member.name_raw();
            let is_utf8 = is_all_utf8
                || (member.flags().as_u16() & UTF8_FLAG != 0 && str::from_utf8(raw).is_ok());
            let name = if is_utf8 {
                String::from_utf8_lossy(raw)
            } else {
                code_page.decode(raw)
            }
            .into_owned();
            let (size, is_link, is_locked) =
                (member.size(), member.is_symlink(), member.encrypted());
            let Some(path) = self.admit(prefix, &name, nesting)? else {
                continue;
            };
            if name.ends_with(['/', '\\']) {
                self.push(path, Content::Folder);
            } else if is_link || is_locked {
                self.push(
                    path,
                    Content::Refused(
                        if is_link {
                            "is a link, and is not followed"
                        } else {
                            "needs a password"
                        }
                        .into(),
                    ),
                );
            } else {
                self.file(path, nesting, size, || {
                    archive.by_index(index).map_err(io::Error::other)
                })?;
            }
        }
        Ok(())
    }

    fn tar(&mut self, reader: impl Read, prefix: &str, nesting: usize) -> Result<()> {
        for member in tar::Archive::new(reader).entries()? {
            let member = member?;
            let kind = member.header().entry_type();
            let name = decode_name(&member.path_bytes(), self.wanted.code_page);
            if kind.is_pax_global_extensions() {
                continue;
            }
            let Some(path) = self.admit(prefix, &name, nesting)? else {
                continue;
            };
            if kind.is_dir() {
                self.push(path, Content::Folder);
            } else if kind.is_file() {
                self.file(path, nesting, member.size(), || Ok(member))?;
            } else {
                self.push(
                    path,
                    Content::Refused("is a link or a special file, and is not followed".into()),
                );
            }
        }
        Ok(())
    }
}
