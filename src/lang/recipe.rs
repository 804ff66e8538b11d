//! What a suite adds to every build of a part.

use serde::Serialize;

use super::source::original_name;
use crate::files::{Files, extension};

/// The folder of a build that holds `Recipe::headers`.
pub const INCLUDE_FOLDER: &str = ".include";

/// A part's `build` table, with its files read.
#[derive(Clone, Default, PartialEq, Serialize)]
pub struct Recipe {
    pub flags: Vec<String>,
    pub libraries: Vec<String>,
    /// The files of the include folders, by their paths below those.
    pub headers: Files,
    /// Code that is built already: objects, static libraries and jars.
    pub archives: Files,
    /// The program that a Makefile leaves.
    pub make: Option<String>,
}

impl Recipe {
    pub fn is_archive(path: &str) -> bool {
        ["o", "a", "jar"].contains(&extension(path).as_str())
    }

    pub fn is_makefile(path: &str) -> bool {
        ["makefile", "gnumakefile"].contains(&original_name(path).0.as_str())
    }

    /// Students may use another language than the flags were meant for, so each compiler gets only its own.
    fn is_for_javac(&self) -> bool {
        const STARTS: [&str; 8] = [
            "--release",
            "-source",
            "--source",
            "-target",
            "-Xlint",
            "-Xdiags",
            "-parameters",
            "-deprecation",
        ];
        self.flags
            .iter()
            .any(|flag| STARTS.iter().any(|start| flag.starts_with(start)))
    }

    pub fn flags_of_javac(&self) -> &[String] {
        if self.is_for_javac() {
            &self.flags
        } else {
            &[]
        }
    }

    pub fn flags_of_gcc(&self, is_cpp: bool) -> impl Iterator<Item = &String> {
        let fits = move |flag: &&String| match flag.strip_prefix("-std=") {
            Some(standard) => standard.contains("++") == is_cpp,
            None => is_cpp || !flag.starts_with("-stdlib"),
        };
        let flags = if self.is_for_javac() {
            &[]
        } else {
            &self.flags[..]
        };
        flags.iter().filter(fits)
    }

    pub fn jars(&self) -> impl Iterator<Item = (&String, &Vec<u8>)> {
        self.archives
            .iter()
            .filter(|(name, _)| extension(name) == "jar")
    }

    /// What a C or C++ build needs in its folder.
    pub fn native_files(&self) -> Files {
        let headers = self
            .headers
            .iter()
            .map(|(path, bytes)| (format!("{INCLUDE_FOLDER}/{path}"), bytes.clone()));
        headers
            .chain(
                self.objects()
                    .map(|name| (name.clone(), self.archives[name].clone())),
            )
            .collect()
    }

    pub fn objects(&self) -> impl Iterator<Item = &String> {
        self.archives.keys().filter(|name| extension(name) != "jar")
    }
}
