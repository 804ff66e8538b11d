//! Which of the files in a download are read.

use super::names::is_metadata;
use crate::base::files::extension;
use crate::base::text::CodePage;
use crate::lang::{Languages, Recipe, is_data, notebook};

/// Which files grading needs. The rest are only listed.
pub struct Wanted {
    pub languages: Languages,
    pub file_names: Vec<String>,
    pub report_extensions: Vec<String>,
    /// For grading outputs, which can have any name.
    pub keeps_everything: bool,
    pub keeps_makefiles: bool,
    pub code_page: CodePage,
}

impl Wanted {
    pub(super) fn keeps_source(&self, path: &str) -> bool {
        self.keeps_everything || self.languages.reads(path) || notebook::is_notebook(path)
    }

    pub(super) fn keeps(&self, path: &str) -> bool {
        self.keeps_source(path)
            || is_metadata(path)
            || (self.keeps_makefiles && (Recipe::is_makefile(path) || extension(path) == "mk"))
    }

    /// Of the files that are not kept.
    pub(super) fn may_need(&self, path: &str) -> bool {
        is_data(path) || (self.keeps_makefiles && !Recipe::is_built(path, &[]))
    }

    pub(super) fn largest_file(&self, path: &str) -> u64 {
        if is_metadata(path) {
            256 << 20
        } else if notebook::is_notebook(path) {
            64 << 20
        } else if self.keeps_everything {
            8 << 20
        } else {
            1 << 20
        }
    }

    pub fn is_report(&self, path: &str) -> bool {
        self.report_extensions.iter().any(|known| {
            known
                .trim_start_matches('.')
                .eq_ignore_ascii_case(&extension(path))
        })
    }
}
