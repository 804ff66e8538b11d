//! The class as it was handed in, with the options and the teacher's sheets.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::settings::{Input, Settings};
use crate::decisions::lateness::Lateness;
use crate::decisions::overrides::{self, Overrides};
use crate::decisions::{Fingerprints, MarksSheet, Roll};
use crate::files;
use crate::intake::{Class, Student, Submission};
use crate::spool::{Blob, Spool};
use crate::text::toml_file::TomlFile;
use crate::text::{read_file, read_limited};

/// All of a dossier lies here, in the report's folder.
pub const FOLDER: &str = ".retake";
const MANIFEST: &str = ".retake/class.json";
/// The text of the overrides that the report's marks reflect.
pub const APPLIED_OVERRIDES: &str = ".retake/overrides.applied";
const FORMAT: u32 = 1;

/// All that grading a class needs, but for the suite.
#[derive(Default)]
pub struct Dossier {
    pub settings: Settings,
    /// Before the roster has added anybody.
    pub class: Class,
    /// Those whose work came later, with `regrade`.
    pub resubmitted: BTreeSet<String>,
    /// From a report that did not keep its deadline. It holds until there is a new one.
    pub lateness: BTreeMap<String, Lateness>,
    pub marks_lock: Fingerprints,
    /// The report's own copies of inputs that are no longer where they were.
    pub(super) stand_ins: BTreeMap<Input, PathBuf>,
    /// The overrides that the report remembers are no longer where they were.
    pub(super) lacks_overrides: bool,
}

/// `class.json`. Its paths are relative to the report's folder, so that a course's folder can move.
#[derive(Serialize, Deserialize)]
struct Manifest {
    format: u32,
    settings: Settings,
    hand_ins: Vec<HandIn>,
    review: Vec<String>,
    resubmitted: BTreeSet<String>,
    lateness: BTreeMap<String, Lateness>,
    marks_lock: Fingerprints,
}

#[derive(Serialize, Deserialize)]
struct HandIn {
    student: Student,
    /// Each file's name in `files/`.
    files: BTreeMap<String, String>,
    other_files: Vec<String>,
    refused: Vec<String>,
    notes: Vec<String>,
    fingerprint: Option<String>,
}

type PathChange = fn(&Path, &Path) -> PathBuf;

fn name_of(blob: &Blob) -> String {
    blob.hash.to_hex()[..32].into()
}

/// The copy keeps the file's name, which the report's warnings quote.
fn copy_of(input: Input, original: &Path) -> String {
    let name = original.file_name().unwrap_or_default().to_string_lossy();
    format!("{FOLDER}/{}/{name}", input.name())
}

/// The settings with their paths changed in relation to the report's `folder`.
fn with_paths(
    settings: &Settings,
    folder: &Path,
    of_suite: PathChange,
    of_input: PathChange,
) -> Settings {
    Settings {
        suite: settings.suite.as_deref().map(|path| of_suite(folder, path)),
        inputs: settings
            .inputs
            .iter()
            .map(|(&input, path)| (input, of_input(folder, path)))
            .collect(),
        ..settings.clone()
    }
}

impl Manifest {
    /// `None` for a report of a release that kept none.
    fn read(folder: &Path) -> Result<Option<Self>> {
        #[derive(Deserialize)]
        struct Versioned {
            format: u32,
        }
        let path = folder.join(MANIFEST);
        if !path.exists() {
            return Ok(None);
        }
        let bytes = files::read(&path)?;
        let damaged = || {
            format!(
                "{} is damaged; make the report again with `retake grade`",
                path.display()
            )
        };
        let Versioned { format } = serde_json::from_slice(&bytes).with_context(damaged)?;
        ensure!(format <= FORMAT, "{} needs a newer retake", path.display());
        let mut manifest: Self = serde_json::from_slice(&bytes).with_context(damaged)?;
        manifest.settings = with_paths(
            &manifest.settings,
            folder,
            files::find_beside,
            files::resolve_from,
        );
        Ok(Some(manifest))
    }
}

impl HandIn {
    fn of(work: &Submission) -> Self {
        Self {
            student: work.student.clone(),
            files: work
                .files
                .iter()
                .map(|(path, blob)| (path.clone(), name_of(blob)))
                .collect(),
            other_files: work.other_files.clone(),
            refused: work.refused.clone(),
            notes: work.notes.clone(),
            fingerprint: work.known_fingerprint.clone(),
        }
    }

    fn read(self, folder: &Path, spool: &Spool) -> Result<Submission> {
        let mut kept = BTreeMap::new();
        for (path, name) in self.files {
            let stored = folder
                .join(FOLDER)
                .join("files")
                .join(files::base_name(&name));
            let blob = files::read(&stored).ok().map(|bytes| spool.put(bytes));
            let blob = blob.filter(|blob| name_of(blob) == name).with_context(|| {
                format!("{}, the copy of {}'s {path}, is missing or damaged; make the report again with `retake grade`", stored.display(), self.student.id)
            })?;
            kept.insert(path, blob);
        }
        Ok(Submission {
            student: self.student,
            files: kept,
            other_files: self.other_files,
            refused: self.refused,
            notes: self.notes,
            known_fingerprint: self.fingerprint,
        })
    }
}

impl Dossier {
    pub fn new(settings: Settings) -> Self {
        Self {
            settings,
            ..Self::default()
        }
    }

    /// `None` for a report of a release that kept none.
    pub fn read(folder: &Path) -> Result<Option<Self>> {
        let Some(manifest) = Manifest::read(folder)? else {
            return Ok(None);
        };
        let spool = Spool::default();
        let submissions = manifest
            .hand_ins
            .into_iter()
            .map(|hand_in| hand_in.read(folder, &spool));
        let mut dossier = Self {
            class: Class {
                submissions: submissions.collect::<Result<_>>()?,
                review: manifest.review,
            },
            settings: manifest.settings,
            resubmitted: manifest.resubmitted,
            lateness: manifest.lateness,
            marks_lock: manifest.marks_lock,
            ..Self::default()
        };
        dossier.lacks_overrides = dossier
            .input(Input::Overrides)
            .is_some_and(|path| !path.is_file());
        dossier.use_copies(folder, |original| !original.is_file());
        Ok(Some(dossier))
    }

    /// Takes another file for this input.
    pub fn set_input(&mut self, input: Input, path: PathBuf) {
        self.settings.inputs.insert(input, path);
        self.stand_ins.remove(&input);
        self.lacks_overrides &= input != Input::Overrides;
    }

    /// Those who resubmitted to the report in `folder`.
    pub fn resubmitted_to(folder: &Path) -> BTreeSet<String> {
        Manifest::read(folder)
            .ok()
            .flatten()
            .map(|manifest| manifest.resubmitted)
            .unwrap_or_default()
    }

    /// Reads the chosen sheets as they were when the report was made.
    pub fn use_copies(&mut self, folder: &Path, is_chosen: impl Fn(&Path) -> bool) {
        for (&input, original) in &self.settings.inputs {
            if input != Input::Overrides && is_chosen(original) {
                self.stand_ins
                    .insert(input, folder.join(copy_of(input, original)));
            }
        }
    }

    /// Overrides go on being edited, so those that are gone come back as a file in the report's folder.
    pub fn restore_overrides(&mut self, folder: &Path) -> Result<Option<String>> {
        if !self.lacks_overrides {
            return Ok(None);
        }
        let Some(original) = self.input(Input::Overrides) else {
            return Ok(None);
        };
        let own = folder.join(overrides::FILE_NAME);
        let applied = files::read(&folder.join(APPLIED_OVERRIDES))?;
        ensure!(
            !own.exists() || files::read(&own)? == applied,
            "{} is gone, and {} differs from it; name the one to use with `retake regrade --overrides`",
            original.display(),
            own.display()
        );
        let note = format!(
            "{} is gone; its decisions are now in {}.",
            original.display(),
            own.display()
        );
        files::write(&own, applied)?;
        self.settings.inputs.remove(&Input::Overrides);
        Ok(Some(note))
    }

    /// A sentence for each sheet that is not as the report last read it.
    pub fn changed_sheets(&self, folder: &Path) -> Vec<String> {
        let mut notes = Vec::new();
        for (&input, original) in &self.settings.inputs {
            let Ok(copy) = files::read(&folder.join(copy_of(input, original))) else {
                continue;
            };
            if self.stand_ins.contains_key(&input) {
                notes.push(format!(
                    "{} is gone, so the report's copy of it is used.",
                    original.display()
                ));
            } else if read_limited(original).is_ok_and(|now| now != copy) {
                notes.push(format!(
                    "{} has changed, and is read again.",
                    original.display()
                ));
            }
        }
        notes
    }

    pub fn input(&self, input: Input) -> Option<&Path> {
        self.stand_ins
            .get(&input)
            .or(self.settings.inputs.get(&input))
            .map(PathBuf::as_path)
    }

    /// The file that is, or would be, read for the report in `folder`.
    pub fn overrides_path(&self, folder: &Path) -> PathBuf {
        self.input(Input::Overrides)
            .map_or_else(|| folder.join(overrides::FILE_NAME), PathBuf::from)
    }

    /// Only the report's own file may be missing; it is then empty.
    pub fn overrides_file(&self, folder: &Path) -> Result<TomlFile> {
        let path = self.overrides_path(folder);
        if self.input(Input::Overrides).is_none() && !path.exists() {
            return Ok(TomlFile::default());
        }
        TomlFile::read(&path, self.settings.encoding)
    }

    pub fn marks(&self, overrides: &Overrides, roll: &Roll) -> Result<MarksSheet> {
        match self.input(Input::Marks) {
            Some(path) => MarksSheet::read(
                path,
                self.settings.encoding,
                overrides,
                roll,
                &self.marks_lock,
            ),
            None => Ok(MarksSheet::default()),
        }
    }

    /// Its files, by their paths in `folder`.
    pub fn files(&self, folder: &Path, spool: &Spool) -> Result<Vec<(String, Blob)>> {
        let manifest = Manifest {
            format: FORMAT,
            settings: with_paths(&self.settings, folder, files::beside, files::relative_to),
            hand_ins: self.class.submissions.iter().map(HandIn::of).collect(),
            review: self.class.review.clone(),
            resubmitted: self.resubmitted.clone(),
            lateness: self.lateness.clone(),
            marks_lock: self.marks_lock.clone(),
        };
        let mut all = Vec::new();
        for blob in self
            .class
            .submissions
            .iter()
            .flat_map(|work| work.files.values())
        {
            all.push((format!("{FOLDER}/files/{}", name_of(blob)), blob.clone()));
        }
        for (&input, original) in &self.settings.inputs {
            // A pipe has been read already, and has nothing more to give.
            if let Some(path) = self
                .input(input)
                .filter(|path| input != Input::Overrides && path.is_file())
            {
                all.push((copy_of(input, original), spool.put(read_limited(path)?)));
            }
        }
        all.push((MANIFEST.into(), spool.put(serde_json::to_vec(&manifest)?)));
        Ok(all)
    }
}

/// A warning, if the overrides say something else than when the report in `folder` was written.
pub fn unapplied_decisions(folder: &Path) -> Option<String> {
    let settings = Manifest::read(folder).ok()??.settings;
    let path = settings
        .inputs
        .get(&Input::Overrides)
        .cloned()
        .unwrap_or_else(|| folder.join(overrides::FILE_NAME));
    let applied = read_file(&folder.join(APPLIED_OVERRIDES), settings.encoding).ok()?;
    (read_file(&path, settings.encoding).ok()? != applied).then(|| {
        format!(
            "{} has changed since the report was written; apply it with `retake regrade`",
            path.display()
        )
    })
}
