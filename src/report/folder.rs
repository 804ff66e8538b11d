//! Writing a report's folder, so that a crash or a full disk leaves the earlier report intact.
//!
//! Everything is written beside its place first and renamed only once all of it is there.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::{BufWriter, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::claim::Claim;
use super::class::{FILE_NAME, FORMAT, Report};
use super::entry::Details;
use super::listing::{self, Listing};
use super::{class_page, csv, earlier, feedback, html, junit, student_page, summary_page};
use crate::base::files::{self, safe_name};
use crate::base::spool::Blob;
use crate::marks::score::SubmissionReport;
use crate::saved::{JUDGED, Judged, WriteStamp, applied_overrides};

const STAGING: &str = ".retake-staging";
pub const PARTIAL_REPORT: &str = "report.partial.json";
/// The suite that is made from a lone solution.
pub const SUITE: &str = "suite";
pub const SHARD: &str = "shard.bin";
const TOP_LEVEL: [&str; 7] = [
    FILE_NAME,
    "grades.csv",
    "junit.xml",
    "index.html",
    "summary.html",
    "report.css",
    "report.js",
];

/// The folder of the suite that the report in `folder` calls `name`.
pub fn suite_path(folder: &Path, name: &str) -> Option<PathBuf> {
    let listing = Listing::read(folder);
    if listing.suite == name {
        listing.suite_path
    } else {
        None
    }
}

fn ensure_ours(folder: &Path, name: &str, ours: &Listing) -> Result<()> {
    let path = folder.join(name);
    ensure!(
        ours.files.contains(name) || fs::symlink_metadata(&path).is_err(),
        "{} was not written by retake, and would be replaced; choose another --out",
        path.display()
    );
    Ok(())
}

/// Finds out before grading, rather than after, whether the report can be written.
pub fn prepare(folder: &Path) -> Result<()> {
    tempfile::tempfile_in(folder)
        .with_context(|| format!("cannot write to {}; choose another --out", folder.display()))?;
    let ours = Listing::read(folder);
    TOP_LEVEL
        .iter()
        .try_for_each(|name| ensure_ours(folder, name, &ours))
}

/// Closes a report to other accounts, however it was made. A folder that also holds other things stays as open as it was.
pub fn make_private(folder: &Path) {
    let listed = Listing::read(folder).files;
    let mut ours: BTreeSet<_> = listed
        .iter()
        .filter_map(|name| name.split('/').next())
        .collect();
    ours.extend([
        listing::FILE_NAME,
        PARTIAL_REPORT,
        STAGING,
        "overrides.toml",
        "overrides.lock",
        SUITE,
    ]);
    if !listed.is_empty() {
        ours.insert(earlier::FOLDER);
    }
    let mut holds_only_ours = true;
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if !ours.contains(&*entry.file_name().to_string_lossy()) {
            holds_only_ours = false;
        } else if !entry.path().is_symlink() {
            files::make_private(&entry.path());
        }
    }
    if holds_only_ours {
        files::make_private(folder);
    }
}

struct Writer<'a> {
    folder: &'a Path,
    old: Listing,
    written: BTreeSet<String>,
    staged: Vec<String>,
    hashes: BTreeMap<String, String>,
}

impl Writer<'_> {
    fn staging_path(&self, index: usize) -> PathBuf {
        self.folder.join(STAGING).join(index.to_string())
    }

    /// For a file that a person may take for theirs to edit.
    fn add_editable(&mut self, name: String, bytes: &[u8]) -> Result<()> {
        self.hashes.insert(name.clone(), listing::hash(bytes));
        self.add(name, bytes)
    }

    fn add(&mut self, name: String, bytes: &[u8]) -> Result<()> {
        let is_unchanged = self.old.files.contains(&name)
            && fs::read(self.folder.join(&name)).is_ok_and(|old| old == bytes);
        if is_unchanged {
            self.written.insert(name);
            return Ok(());
        }
        self.stream(name, |out| Ok(out.write_all(bytes)?))
    }

    /// For a file that grows with the class.
    fn stream(
        &mut self,
        name: String,
        render: impl FnOnce(&mut dyn Write) -> Result<()>,
    ) -> Result<()> {
        if !self.written.insert(name.clone()) {
            return Ok(());
        }
        ensure_ours(self.folder, &name, &self.old)?;
        let write = || -> Result<()> {
            let mut options = fs::File::options();
            options.write(true).create(true).truncate(true).mode(0o600);
            let mut out = BufWriter::new(options.open(self.staging_path(self.staged.len()))?);
            render(&mut out)?;
            out.flush()?;
            // Network disks report being full only now.
            if name == FILE_NAME {
                out.get_ref().sync_data()?;
            }
            Ok(())
        };
        write().with_context(|| format!("cannot write {}", self.folder.join(&name).display()))?;
        self.staged.push(name);
        Ok(())
    }

    fn commit(&mut self, mut listing: Listing) -> Result<()> {
        listing.hashes.append(&mut self.hashes);
        let parents: BTreeSet<_> = self
            .staged
            .iter()
            .map(|name| files::folder_of(name))
            .collect();
        parents
            .into_iter()
            .try_for_each(|parent| files::make_private_folder(&self.folder.join(parent)))
            .with_context(|| format!("cannot write to {}", self.folder.display()))?;
        let stale = &self.old.files - &self.written;
        listing.files = std::mem::take(&mut self.written);
        listing.files.extend(stale.iter().cloned());
        listing.write(self.folder)?;
        for (index, name) in self.staged.iter().enumerate() {
            fs::rename(self.staging_path(index), self.folder.join(name))
                .with_context(|| format!("cannot write {}", self.folder.join(name).display()))?;
        }
        for name in stale.iter().filter(|name| files::stays_inside(name)) {
            let _ = fs::remove_file(self.folder.join(name));
            files::remove_empty_parents(self.folder, name);
        }
        let _ = fs::remove_file(self.folder.join(PARTIAL_REPORT));
        listing.files.retain(|name| !stale.contains(name));
        if stale.is_empty() {
            Ok(())
        } else {
            listing.write(self.folder)
        }
    }
}

impl Drop for Writer<'_> {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(self.folder.join(STAGING));
    }
}

pub fn write_json(report: &Report, out: &mut dyn Write) -> Result<()> {
    serde_json::to_writer_pretty(&mut *out, report)?;
    Ok(out.write_all(b"\n")?)
}

/// A report, with all else that goes into its folder.
pub struct Contents {
    pub report: Report,
    /// Each submission's packed details, in the report's order.
    pub details: Vec<Blob>,
    /// Where the suite is, unless it is built in.
    pub suite_path: Option<PathBuf>,
    /// What `merge` needs, when this is one shard of a class.
    pub shard: Option<Vec<u8>>,
    /// The dossier's files.
    pub dossier: Vec<(String, Blob)>,
    /// `None` leaves the saved judgements as they are.
    pub judged: Option<Judged>,
    /// The text of each file of overrides.
    pub overrides_texts: Vec<String>,
}

impl<'a> Writer<'a> {
    fn open(folder: &'a Path) -> Result<Self> {
        files::make_private_folder(&folder.join(STAGING))
            .with_context(|| format!("cannot write to {}", folder.display()))?;
        Ok(Self {
            folder,
            old: Listing::read(folder),
            written: BTreeSet::new(),
            staged: Vec::new(),
            hashes: BTreeMap::new(),
        })
    }

    fn add_student(
        &mut self,
        report: &Report,
        work: &SubmissionReport,
        packed: &Blob,
    ) -> Result<()> {
        let (details, name) = (Details::unpack(packed)?, safe_name(&work.id));
        self.add(
            format!("students/{name}.html"),
            student_page::render(report, work, &details, None)?.as_bytes(),
        )?;
        self.add_editable(
            format!("feedback/{name}.txt"),
            feedback::render(report, work, false).as_bytes(),
        )?;
        for (top, files) in [("sources", &details.files), ("scripts", &details.scripts)] {
            for (path, bytes) in files::writable(files) {
                self.add(format!("{top}/{name}/{path}"), bytes)?;
            }
        }
        Ok(())
    }

    /// All that is not one student's.
    fn add_class(&mut self, contents: &Contents) -> Result<()> {
        let report = &contents.report;
        for (name, blob) in &contents.dossier {
            self.add(name.clone(), &blob.read()?)?;
        }
        if let Some(bytes) = &contents.shard {
            self.add(SHARD.into(), bytes)?;
        }
        self.add("report.css".into(), html::STYLE.as_bytes())?;
        self.add("report.js".into(), html::SCRIPT.as_bytes())?;
        self.stream("index.html".into(), |out| {
            class_page::write(report, None, out)
        })?;
        self.add(
            "summary.html".into(),
            summary_page::render(report)?.as_bytes(),
        )?;
        self.add_editable("grades.csv".into(), &csv::render(report)?)?;
        self.stream("junit.xml".into(), |out| junit::write(report, out))?;
        self.stream(FILE_NAME.into(), |out| write_json(report, out))?;
        for (index, text) in contents.overrides_texts.iter().enumerate() {
            self.add(applied_overrides(index), text.as_bytes())?;
        }
        // Last, since a review that is under way starts again when it sees this change.
        match &contents.judged {
            Some(judged) => self.stream(JUDGED.into(), |out| judged.write(out)),
            None => Ok(()),
        }
    }
}

/// The caller has a [`Claim`] on the folder.
pub fn write(folder: &Path, contents: &Contents) -> Result<()> {
    let mut writer = Writer::open(folder)?;
    for (work, packed) in contents.report.works().zip(&contents.details) {
        writer.add_student(&contents.report, &work, packed)?;
    }
    writer.add_class(contents)?;
    writer.commit(Listing {
        format: FORMAT,
        suite: contents.report.suite.clone(),
        suite_path: contents.suite_path.clone(),
        ..Listing::default()
    })
}

/// Writes the class's files and those of the `changed` students, and gives the judgements' new stamp.
/// A folder that was graded again since `stamp` is left alone.
pub fn update(
    folder: &Path,
    contents: &Contents,
    changed: &BTreeSet<usize>,
    stamp: WriteStamp,
) -> Result<WriteStamp> {
    let _claim = Claim::take(folder, &|| ())?;
    if WriteStamp::of(folder) != stamp {
        return Ok(stamp);
    }
    earlier::keep_edited(folder)?;
    let mut writer = Writer::open(folder)?;
    let mut renewed = BTreeSet::new();
    for &index in changed {
        let work = contents.report.submissions[index].unpack();
        writer.add_student(&contents.report, &work, &contents.details[index])?;
        renewed.insert(safe_name(&work.id));
    }
    writer.add_class(contents)?;
    let is_outdated = |name: &str| {
        let owner = name
            .strip_prefix("scripts/")
            .and_then(|rest| rest.split('/').next());
        owner.is_some_and(|owner| renewed.contains(owner))
    };
    writer.written.extend(
        writer
            .old
            .files
            .iter()
            .filter(|name| !is_outdated(name))
            .cloned(),
    );
    writer.commit(Listing::read(folder))?;
    Ok(WriteStamp::of(folder))
}
