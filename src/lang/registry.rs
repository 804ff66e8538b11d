//! The languages that one suite knows, and their toolchains once they are found.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use anyhow::Result;

use super::custom::CustomLanguage;
use super::language::Language;
use super::source::{LanguageId, SourceFile};
use super::toolchain::{MissingTool, Toolchain};
use super::{c, cpp, java, python};
use crate::base::files::extension;

/// The built-in languages, then the suite's own.
pub struct Languages(Vec<Known>);

struct Known {
    language: Box<dyn Language>,
    toolchain: OnceLock<Result<Arc<Toolchain>, String>>,
}

impl Languages {
    pub fn new(custom: &[CustomLanguage]) -> Self {
        let mut languages: Vec<Box<dyn Language>> = vec![
            Box::new(c::language()),
            Box::new(cpp::language()),
            Box::new(python::Python),
            Box::new(java::Java::default()),
        ];
        // Reversed, so that a search from the end meets them in the suite's order.
        for language in custom.iter().rev() {
            languages.push(Box::new(language.clone()));
        }
        let known = |language| Known {
            language,
            toolchain: OnceLock::new(),
        };
        Self(languages.into_iter().map(known).collect())
    }

    pub fn get(&self, id: LanguageId) -> &dyn Language {
        self.0[id.0].language.as_ref()
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = LanguageId> + use<> {
        (0..self.0.len()).map(LanguageId)
    }

    /// A suite's own language wins over a built-in one with the same extension.
    pub fn of_path(&self, path: &str) -> Option<LanguageId> {
        let extension = extension(path);
        self.ids()
            .rfind(|&id| self.get(id).extensions().contains(&extension))
    }

    /// Whether a build could need this file.
    pub fn reads(&self, path: &str) -> bool {
        let extension = extension(path);
        let includes_it = |known: &Known| {
            known
                .language
                .included_extensions()
                .contains(&extension.as_str())
                || known.language.resource_name(path).is_some()
        };
        self.of_path(path).is_some() || self.0.iter().any(includes_it)
    }

    fn alone(
        &self,
        path: &str,
        text: String,
        holds: fn(&dyn Language, &SourceFile) -> bool,
    ) -> bool {
        self.of_path(path).is_some_and(|language| {
            let file = SourceFile {
                path,
                language,
                text,
                is_program: false,
            };
            holds(self.get(language), &file)
        })
    }

    /// Whether a file, seen alone, could be a program.
    pub fn is_program(&self, path: &str, text: String) -> bool {
        self.alone(path, text, |language, file| language.is_program(file, &[]))
    }

    pub fn starts_itself(&self, path: &str, text: String) -> bool {
        self.alone(path, text, |language, file| language.starts_itself(file))
    }

    pub fn is_test(&self, path: &str, text: String) -> bool {
        self.alone(path, text, |language, file| language.is_test(file))
    }

    pub fn toolchain(&self, id: LanguageId) -> Result<&Arc<Toolchain>> {
        let Known {
            language,
            toolchain,
        } = &self.0[id.0];
        let find = || {
            language
                .find_toolchain()
                .map(Arc::new)
                .map_err(|error| format!("{error:#}"))
        };
        match toolchain.get_or_init(find) {
            Ok(toolchain) => Ok(toolchain),
            Err(advice) => Err(MissingTool(advice.clone()).into()),
        }
    }

    /// The version of each language's tools, for those that have been needed.
    pub fn versions(&self) -> BTreeMap<String, String> {
        let version = |known: &Known| {
            let toolchain = known.toolchain.get()?.as_ref().ok()?;
            Some((known.language.name().to_string(), toolchain.version.clone()))
        };
        self.0.iter().filter_map(version).collect()
    }
}
