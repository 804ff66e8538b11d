//! One `Language` each for C, C++, Python, Java and the languages that a suite adds.
//!
//! No other module asks which language a program is in. It asks the language what it can do.

pub mod advice;
mod c;
mod call_code;
pub mod cells;
mod cpp;
mod custom;
mod harness;
mod installed;
mod java;
mod java_compact;
mod java_draws;
mod java_harness;
mod java_newer;
mod java_outline;
mod java_reruns;
mod lack;
mod language;
mod linter;
mod native;
pub mod notebook;
mod patch;
mod python;
mod python_hooks;
mod python_imports;
mod python_newer;
mod recipe;
mod registry;
mod remarks;
mod rewrite;
mod source;
mod spec;
mod staging;
mod toolchain;
mod warm_javac;

pub use custom::{Amount, CustomLanguage};
pub use harness::{CASE_FILE, Harness, typed_in};
pub use installed::digest as digest_of_installed;
pub use lack::Lack;
pub use language::{Installation, Language, StartCommand};
pub use linter::Linter;
pub use patch::Patch;
pub use recipe::{FOLDER_MARK, Recipe};
pub use registry::Languages;
pub use remarks::Remark;
pub use source::{
    Gathering, LanguageId, SourceFile, earlier_names, is_data, is_named, original_name, rank,
};
pub use spec::{BuildSpec, Built, Flavour, Options, Rand, Reruns, Sources};
pub use toolchain::{MissingTool, Toolchain, Tools};

/// For tests, the grammar of a file in one of the built-in languages.
#[cfg(test)]
pub fn grammar_of(file: &str) -> crate::source::syntax::Grammar {
    let languages = Languages::new(&[]);
    let language = languages.get(languages.of_path(file).unwrap());
    language.grammar().unwrap()
}
