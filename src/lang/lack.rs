//! What a program needs and this machine does not have.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::spec::{BuildSpec, Built};
use super::toolchain::COMPILER_STOPPED;
use crate::base::text::{CodePage, decode};

/// Why a program may have failed through no fault of its own. It is displayed as the teacher reads it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Lack {
    /// The program cannot be judged here.
    Certain(String),
    /// It may as well be the student's mistake, as a misspelt import is.
    Possible(String),
}

/// Something in a program that the toolchain is too old for.
pub struct Novelty<'a> {
    pub file: &'a str,
    pub line: usize,
    pub what: &'a str,
    /// The first toolchain that has it, such as "Java 21".
    pub needs: String,
}

impl Novelty<'_> {
    /// A program that no toolchain would take, as far as can be told, keeps its mark.
    pub fn lack(&self, toolchain: &str, has_other_errors: bool) -> Lack {
        let Self {
            file,
            line,
            what,
            needs,
        } = self;
        let cause = format!(
            "{file}:{line} uses {what}, which needs {needs} or later, and this machine has {toolchain}"
        );
        if has_other_errors {
            Lack::Possible(format!("{cause}; it also seems to have a syntax error"))
        } else {
            Lack::Certain(format!("{cause}; install that, and grade again"))
        }
    }
}

impl Lack {
    /// A guessed code page may have cut a letter in two, and left a backslash that spoils a string.
    pub fn of_encoding(spec: &BuildSpec) -> Option<Self> {
        let code_page = Some(spec.options.code_page).filter(|&page| page == CodePage::default())?;
        spec.sources.files.iter().find_map(|(path, bytes)| {
            let decoded = decode(bytes, code_page);
            let mut pieces = decoded.text.split('\\');
            let mut before = pieces.next()?;
            let is_cut = pieces.any(|after| {
                let follows_letter = std::mem::replace(&mut before, after).ends_with(|last: char| !last.is_ascii());
                follows_letter && !after.starts_with(['n', 't', '\n'])
            });
            let guess = decoded.encoding.filter(|_| is_cut)?;
            Some(Self::Possible(format!(
                "{path} was read as {guess}, which may be the wrong code page; name the right one with --encoding, and grade again"
            )))
        })
    }

    /// A compiler that was stopped found no error, and a faster machine may let it finish.
    pub fn of_compiler(built: &Built) -> Option<Self> {
        let failure = built
            .failure
            .as_ref()
            .filter(|it| it.starts_with(COMPILER_STOPPED))?;
        Some(Self::Possible(format!(
            "{failure}, which may be this machine's fault"
        )))
    }

    /// `use_of_it` is such as "main.py imports numpy".
    pub fn of_package(use_of_it: &str) -> Self {
        Self::Possible(format!(
            "{use_of_it}, which is neither handed in nor installed here; if the course allows it, install it and grade again"
        ))
    }
}

impl fmt::Display for Lack {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Certain(cause) | Self::Possible(cause)) = self;
        f.write_str(cause)
    }
}
