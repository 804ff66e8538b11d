//! File operations that never leave half a file behind.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

/// Contents by relative path, with `/` between folders.
pub type Files = BTreeMap<String, Vec<u8>>;

/// One file that is known by its name alone.
#[derive(Clone, serde::Serialize)]
pub struct NamedFile {
    pub name: String,
    pub bytes: Vec<u8>,
}

/// Writes a file whole or not at all, making its folder if need be.
pub fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    let attempt = || -> Result<()> {
        let folder = path
            .parent()
            .filter(|folder| !folder.as_os_str().is_empty())
            .unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        let mut file = tempfile::Builder::new()
            .prefix(".retake-")
            .permissions(fs::Permissions::from_mode(0o666))
            .tempfile_in(folder)?;
        file.write_all(bytes.as_ref())?;
        file.persist(path)?;
        Ok(())
    };
    attempt().with_context(|| format!("cannot write {}", path.display()))
}

pub fn write_all(folder: &Path, files: &Files) -> Result<()> {
    files
        .iter()
        .try_for_each(|(name, bytes)| write(&folder.join(name), bytes))
}

/// Writes a set of files where they can overwrite nothing.
pub fn write_new_folder(folder: &Path, files: &Files) -> Result<()> {
    if fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_some()) {
        bail!("{} is not empty; name a new folder", folder.display());
    }
    write_all(folder, files)
}

/// Removes the folders between `folder` and a file that was in it, as far as they are empty.
pub fn remove_empty_parents(folder: &Path, file: &str) {
    for parent in Path::new(file)
        .ancestors()
        .skip(1)
        .filter(|parent| *parent != Path::new(""))
    {
        let _ = fs::remove_dir(folder.join(parent));
    }
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

pub fn base_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// In lower case, without the dot.
pub fn extension(path: &str) -> String {
    base_name(path)
        .rsplit_once('.')
        .map_or(String::new(), |(_, extension)| extension.to_lowercase())
}

pub fn stem(path: &str) -> &str {
    let name = base_name(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// What systems and tools leave beside people's files.
pub fn is_litter(name: &str) -> bool {
    name.starts_with("._")
        || name.starts_with(".retake-")
        || name.ends_with(":Zone.Identifier")
        || [
            "__MACOSX",
            ".DS_Store",
            "Thumbs.db",
            "desktop.ini",
            ".git",
            ".vs",
            ".vscode",
            ".idea",
            ".mvn",
            ".gradle",
            "__pycache__",
            ".ipynb_checkpoints",
            "site-packages",
            "node_modules",
            "CMakeFiles",
        ]
        .contains(&name)
}

/// Whether a relative path stays inside the folder that it is joined to.
pub fn stays_inside(path: &str) -> bool {
    !path.is_empty()
        && !path.starts_with('/')
        && !path.contains('\0')
        && path.split('/').all(|part| part != "..")
}

/// A file name for any text. Different texts get different names, even where case is ignored.
pub fn safe_name(text: &str) -> String {
    let keep = |letter: char| letter.is_alphanumeric() || "_-".contains(letter);
    let name: String = text
        .chars()
        .take(50)
        .map(|letter| if keep(letter) { letter } else { '_' })
        .collect();
    if name == text && !text.is_empty() && !text.starts_with('-') && name == name.to_lowercase() {
        name
    } else {
        format!(
            "{}.{}",
            name.trim_start_matches('-'),
            &blake3::hash(text.as_bytes()).to_hex()[..8]
        )
        .trim_start_matches('.')
        .into()
    }
}

/// An absolute path with links resolved, as far as it exists.
pub fn resolve(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let resolved_from = |above: &Path| {
        let mut resolved = above.canonicalize().ok()?;
        resolved.extend(path.strip_prefix(above).ok()?);
        Some(resolved)
    };
    path.ancestors().find_map(resolved_from).unwrap_or(path)
}

/// The way from `folder` to `path`.
pub fn relative_to(folder: &Path, path: &Path) -> PathBuf {
    let (from, to) = (resolve(folder), resolve(path));
    let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
    let up = from.iter().skip(shared).map(|_| "..".into());
    let down = to
        .iter()
        .skip(shared)
        .map(|name| name.to_string_lossy().into_owned());
    up.chain(down).collect()
}

/// Undoes `relative_to`.
pub fn resolve_from(folder: &Path, relative: &Path) -> PathBuf {
    resolve(&folder.join(relative))
}

/// The way down to `path` from the nearest folder above `folder` that has it. Unlike `relative_to`, it is the
/// same however deep `folder` lies.
pub fn beside(folder: &Path, path: &Path) -> PathBuf {
    let relative = relative_to(folder, path);
    let down: PathBuf = relative.iter().skip_while(|name| *name == "..").collect();
    if !down.as_os_str().is_empty() && find_beside(folder, &down) == resolve(path) {
        down
    } else {
        relative
    }
}

/// Undoes `beside`.
pub fn find_beside(folder: &Path, way: &Path) -> PathBuf {
    let folder = resolve(folder);
    let mut places = folder.ancestors().map(|above| above.join(way));
    let found = places.find(|place| place.exists());
    resolve(&found.unwrap_or_else(|| folder.with_file_name(way)))
}

/// Refuses an output folder that lies among the students' work.
pub fn ensure_outside(out: &Path, submissions: &Path) -> Result<()> {
    if resolve(out).starts_with(resolve(submissions)) {
        bail!(
            "{} is inside {}, which retake never changes; choose another --out",
            out.display(),
            submissions.display()
        );
    }
    Ok(())
}
