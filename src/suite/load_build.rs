//! A part's `build` table, and its reference's files.

use std::path::Path;

use anyhow::Result;
use toml::Spanned;
use walkdir::WalkDir;

use super::exclusions::Exclusions;
use super::loader::Loader;
use super::part::JudgeSpec;
use super::spec::BuildTable;
use crate::base::files::{self, Files};
use crate::lang::{Recipe, is_data, notebook};

/// Flags that would leave no program to run, or one whose clock cannot be pinned.
const REFUSED_FLAGS: [&str; 7] = [
    "-o",
    "-c",
    "-E",
    "-S",
    "-static",
    "-shared",
    "-fsyntax-only",
];

/// Adds a file for each folder below `root` that has none among the `reference`'s.
pub fn keep_folders(root: &Path, reference: &mut Files) {
    let entries = WalkDir::new(root).min_depth(1).into_iter();
    let entries = entries.filter_entry(|it| !files::is_litter(&it.file_name().to_string_lossy()));
    for entry in entries.flatten().filter(|it| it.file_type().is_dir()) {
        let folder = entry.path().strip_prefix(root).unwrap_or(entry.path());
        if !reference
            .keys()
            .any(|name| Path::new(name).starts_with(folder))
        {
            reference.insert(
                format!("{}/.gitkeep", folder.display()),
                "The Makefile may build into this folder.\n".into(),
            );
        }
    }
}

impl Loader<'_> {
    /// Adds what the table says to the spec.
    pub fn add_build(&self, spec: &mut JudgeSpec, table: &Spanned<BuildTable>) -> Result<()> {
        let (span, table) = (table.span(), table.get_ref());
        for flag in &table.flags {
            let text = flag.get_ref();
            self.require(
                !text.trim().is_empty() && (!text.contains(" -") || text.starts_with("-D")),
                flag.span(),
                "give each flag as a string of its own",
            )?;
            self.require(
                !REFUSED_FLAGS.contains(&text.as_str()),
                flag.span(),
                "retake decides what is made of the sources; leave this flag out",
            )?;
            let is_relative_folder = ["-I", "-L"].iter().any(|option| {
                text.strip_prefix(option)
                    .is_some_and(|path| !path.starts_with('/'))
            });
            self.require(!is_relative_folder, flag.span(), "builds run in a folder of their own; list the suite's headers in `include`, and its libraries in `sources`")?;
            spec.recipe.flags.push(text.clone());
        }
        for library in &table.libraries {
            let name = library.get_ref().trim_start_matches("-l");
            let is_name = !name.is_empty()
                && name
                    .chars()
                    .all(|letter| letter.is_alphanumeric() || "_+-.".contains(letter));
            self.require(is_name && !Recipe::is_archive(name), library.span(), "name one of the system's libraries, such as \"pthread\"; a file of the suite's goes in `sources`")?;
            spec.recipe.libraries.push(name.into());
        }
        for folder in &table.include {
            let mut headers = self.folder(folder)?;
            headers.retain(|path, _| {
                !Recipe::is_archive(path)
                    && !["c", "cc", "cpp", "java", "py"].contains(&files::extension(path).as_str())
            });
            // As with `supplied`, these replace a student's copies.
            let at_top = headers
                .iter()
                .filter(|(path, _)| !path.contains('/') && !Recipe::is_makefile(path));
            spec.given
                .supplied
                .extend(at_top.map(|(name, bytes)| (name.clone(), bytes.clone())));
            spec.recipe.headers.extend(headers);
        }
        for (name, bytes) in self.files(&table.sources)? {
            if Recipe::is_archive(&name) {
                &mut spec.recipe.archives
            } else {
                &mut spec.given.supplied
            }
            .insert(name, bytes);
        }
        for pattern in &table.exclude {
            Exclusions::new(vec![pattern.get_ref().clone()])
                .map_err(|error| self.manifest.error_at(pattern.span(), &error.to_string()))?;
        }
        spec.exclude = Exclusions::new(
            table
                .exclude
                .iter()
                .map(|pattern| pattern.get_ref().clone())
                .collect(),
        )?;
        if let Some(program) = &table.make {
            let name = program.get_ref().trim_start_matches("./");
            self.require(
                files::stays_inside(name) && !name.contains([' ', '=']),
                program.span(),
                "name the program that the Makefile leaves, such as \"hw4\"",
            )?;
            self.require(
                spec.given.driver.is_none(),
                span,
                "a Makefile decides what is built, so put the driver in `supplied` instead",
            )?;
            spec.recipe.make = Some(name.into());
        }
        Ok(())
    }

    /// A folder's files keep their paths below it. So do those beside a Makefile, which may name them.
    pub fn reference(&self, paths: &[Spanned<String>]) -> Result<Files> {
        let makefile = paths
            .iter()
            .map(Spanned::get_ref)
            .find(|path| Recipe::is_makefile(path));
        let root = makefile.map(|path| &path[..path.len() - files::base_name(path).len()]);
        let mut reference = Files::new();
        for path in paths {
            if self.store.is_folder(path.get_ref()) {
                reference.extend(self.folder(path)?);
                if let Some(suite) = self.store.on_disk()
                    && reference.keys().any(|path| Recipe::is_makefile(path))
                {
                    keep_folders(&suite.join(path.get_ref()), &mut reference);
                }
            } else {
                let file = self.file(path)?;
                let below_root = root.and_then(|root| path.get_ref().strip_prefix(root));
                reference.insert(below_root.map_or(file.name, String::from), file.bytes);
            }
        }
        // What it reads belongs in the suite's `data`, where every student's program finds it too.
        if !reference.keys().any(|path| Recipe::is_makefile(path)) {
            reference.retain(|path, _| !is_data(path));
        }
        notebook::opened(reference, self.code_page)
    }
}
