//! C.

use super::native::{Dialect, Native};
use crate::judgement::Ability;
use crate::syntax::Grammar;

pub const GRAMMAR: Grammar = Grammar {
    language: || tree_sitter_c::LANGUAGE.into(),
    strings: &["string_literal"],
    characters: &["char_literal"],
};

pub fn language() -> Native {
    Native::new(Dialect {
        name: "C",
        extensions: &["c"],
        grammar: GRAMMAR,
        abilities: &[
            Ability::MemoryChecks,
            Ability::SourceRules,
            Ability::Coverage,
            Ability::Mutants,
        ],
        compiler_variable: "CC",
        compilers: &["gcc", "cc"],
        gcc_language: "c",
        has_only_free_functions: true,
        standard,
    })
}

fn standard(gcc_version: Option<u32>, strict: bool) -> Vec<&'static str> {
    if strict {
        return Vec::new();
    }
    let mut flags = vec![
        "-std=gnu17",
        "-fcommon",
        "-fgnu89-inline",
        "-Ulinux",
        "-Uunix",
    ];
    if gcc_version.is_some_and(|version| version >= 14) {
        flags.push("-fpermissive");
    }
    flags
}
