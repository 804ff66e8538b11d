//! Which other files a C or C++ program needs.

use std::collections::BTreeSet;

use super::dialect::Dialect;
use super::outline::defined_functions;
use crate::files::{extension, folder_of};
use crate::lang::source::{Gathered, Gathering, SourceFile, original_name, rank};
use crate::syntax::tokens;

pub const HEADERS: [&str; 4] = ["h", "hpp", "hh", "inc"];

pub fn gather(dialect: &Dialect, gathering: &Gathering) -> Gathered {
    let (included, mut rest): (Vec<_>, Vec<_>) = gathering
        .without_copies(|_| true)
        .into_iter()
        .partition(|other| includes(gathering.main, other));
    rest.retain(|other| !other.is_program);

    let mut units = vec![gathering.main];
    while let Some(next) = rest
        .iter()
        .position(|other| is_needed(dialect, other, &units, gathering))
    {
        units.push(rest.remove(next));
    }
    let included = headers(gathering)
        .into_iter()
        .chain(included.iter().map(|other| other.path));
    Gathered {
        included: included.map(String::from).collect(),
        ..gathering.main_with(&units[1..])
    }
}

fn includes(file: &SourceFile, other: &SourceFile) -> bool {
    let quoted_name = format!("{}\"", original_name(other.path).0);
    let mut directives = file
        .text
        .lines()
        .filter(|line| line.trim_start().starts_with('#'));
    directives.any(|line| line.to_lowercase().contains(&quoted_name))
}

/// The likeliest copy of each header.
fn headers<'a>(gathering: &Gathering<'a>) -> Vec<&'a str> {
    let mut headers = gathering.paths.clone();
    headers.retain(|path| HEADERS.contains(&extension(path).as_str()));
    headers.sort_by_cached_key(|path| {
        (
            folder_of(path) != folder_of(gathering.main.path),
            rank(path),
        )
    });
    let mut names = BTreeSet::new();
    headers.retain(|path| names.insert(original_name(path).0));
    headers
}

/// Whether `other` defines something that the chosen files use and do not define.
fn is_needed(
    dialect: &Dialect,
    other: &SourceFile,
    chosen: &[&SourceFile],
    gathering: &Gathering,
) -> bool {
    // Methods and tables leave no such trace, so they are taken if they lie beside the main file.
    let is_beside = folder_of(other.path) == folder_of(gathering.main.path);
    if !dialect.has_only_free_functions {
        return is_beside;
    }
    let offered = defined_functions(dialect.grammar, &other.text);
    if offered.is_empty() {
        return is_beside && !gathering.is_main_named;
    }
    let texts = || chosen.iter().map(|unit| unit.text.as_str());
    let defined: BTreeSet<_> = texts()
        .flat_map(|text| defined_functions(dialect.grammar, text))
        .collect();
    let mentions = texts()
        .chain([gathering.driver])
        .flat_map(|text| tokens::code(dialect.grammar, text));
    let used: BTreeSet<_> = mentions.map(|token| token.text).collect();
    offered
        .iter()
        .any(|name| used.contains(name) && !defined.contains(name))
}
