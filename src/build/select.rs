//! Which of a submission's files make up a part's program.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::{Language, Sources};
use crate::files::{Files, base_name, extension, folder_of, stem};
use crate::suite::{Part, Suite};
use crate::text::tokens::{self, Syntax};
use crate::text::{CodePage, decode, list};

const HEADERS: [&str; 4] = ["h", "hpp", "hh", "inc"];
const EXTENSIONS: [(&str, Language); 7] = [
    ("c", Language::C),
    ("cpp", Language::Cpp),
    ("cc", Language::Cpp),
    ("cxx", Language::Cpp),
    ("c++", Language::Cpp),
    ("py", Language::Python),
    ("java", Language::Java),
];

/// What an LMS or a file manager adds to a repeated name: `-1`, ` (2)`, or a UUID.
static COPY_SUFFIX: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?:-([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d{1,3})| ?\((\d{1,3})\))+$")
        .expect("the pattern is valid")
});

#[derive(Default)]
pub struct Selection {
    /// `None` when nothing that was handed in fits.
    pub sources: Option<Sources>,
    /// The name that the file has, when it is not the one asked for.
    pub misnamed: Option<String>,
    pub review: Vec<String>,
}

struct Candidate<'a> {
    path: &'a str,
    language: Language,
    text: String,
    is_program: bool,
}

pub fn source_extensions(suite: &Suite) -> Vec<String> {
    let known = HEADERS
        .into_iter()
        .chain(EXTENSIONS.map(|(extension, _)| extension))
        .map(String::from);
    known
        .chain(
            suite
                .languages
                .iter()
                .flat_map(|language| &language.extensions)
                .map(|e| e.trim_start_matches('.').to_lowercase()),
        )
        .collect()
}

fn language_of(suite: &Suite, path: &str) -> Option<Language> {
    let extension = extension(path);
    let is_it = |other: &String| {
        other
            .trim_start_matches('.')
            .eq_ignore_ascii_case(&extension)
    };
    let custom = suite
        .languages
        .iter()
        .position(|language| language.extensions.iter().any(is_it));
    custom.map(Language::Custom).or_else(|| {
        EXTENSIONS
            .iter()
            .find(|(known, _)| *known == extension)
            .map(|&(_, language)| language)
    })
}

/// A file's name in lower case without a copy suffix, and which copy it is.
pub fn original_name(path: &str) -> (String, u32) {
    let stem = stem(path).to_lowercase();
    let Some(suffix) = COPY_SUFFIX.captures(&stem) else {
        return (base_name(path).to_lowercase(), 0);
    };
    let copy = suffix
        .get(1)
        .or(suffix.get(2))
        .and_then(|number| number.as_str().parse().ok())
        .unwrap_or(u32::MAX);
    (
        format!(
            "{}.{}",
            &stem[..stem.len() - suffix[0].len()],
            extension(path)
        ),
        copy,
    )
}

pub fn is_named(path: &str, wanted: &str) -> bool {
    base_name(path).eq_ignore_ascii_case(wanted) || original_name(path).0 == wanted.to_lowercase()
}

/// Lower is likelier to be the file that the student meant.
fn rank(path: &str) -> impl Ord + use<> {
    let is_aside = |folder: &str| {
        [
            "debug", "release", "x64", "old", "bak", "backup", "test", "tests",
        ]
        .contains(&folder)
    };
    let (name, copy) = original_name(path);
    (
        folder_of(path).to_lowercase().split('/').any(is_aside),
        stem(&name) != "main",
        path.matches('/').count(),
        Reverse(copy),
        path.to_string(),
    )
}

fn words(text: &str) -> BTreeSet<&str> {
    tokens::code(text, Syntax::C)
        .into_iter()
        .map(|token| token.text)
        .collect()
}

fn is_imported(module: &Candidate, all: &[Candidate]) -> bool {
    let imports = |line: &str| {
        let mut words = line
            .split(|letter: char| !letter.is_alphanumeric() && letter != '_')
            .filter(|word| !word.is_empty());
        let is_import = matches!(words.next(), Some("import" | "from")) || line.contains("require");
        is_import && words.any(|word| word == stem(module.path))
    };
    stem(module.path) == "__init__"
        || all
            .iter()
            .any(|other| other.path != module.path && other.text.lines().any(imports))
}

pub fn for_part(suite: &Suite, part: &Part, files: &Files, code_page: CodePage) -> Selection {
    let candidate = |(path, bytes): (&'_ String, &Vec<u8>)| {
        Some((language_of(suite, path)?, decode(bytes, code_page).text))
    };
    let mut all: Vec<Candidate> = files
        .iter()
        .filter_map(|file| {
            candidate(file).map(|(language, text)| Candidate {
                path: file.0,
                language,
                text,
                is_program: false,
            })
        })
        .collect();
    all.sort_by_cached_key(|candidate| rank(candidate.path));
    for index in 0..all.len() {
        all[index].is_program = match all[index].language {
            Language::C | Language::Cpp | Language::Java => tokens::defines_main(&all[index].text),
            Language::Python | Language::Custom(_) => !is_imported(&all[index], &all),
        };
    }
    let is_ours = |candidate: &Candidate| {
        part.supplied
            .keys()
            .chain(part.driver.iter().map(|(name, _)| name))
            .any(|name| is_named(candidate.path, name))
    };
    let mut selection = Selection::default();
    let mut choices: Vec<_> = all
        .iter()
        .filter(|candidate| {
            part.file
                .as_ref()
                .is_some_and(|file| is_named(candidate.path, file))
        })
        .collect();
    if choices.is_empty() {
        let is_claimed = |candidate: &Candidate| {
            suite
                .parts
                .iter()
                .filter_map(|part| part.file.as_ref())
                .any(|file| is_named(candidate.path, file))
        };
        let free = || {
            all.iter()
                .filter(|candidate| !is_claimed(candidate) && !is_ours(candidate))
        };
        choices = match &part.driver {
            Some((_, driver)) => free()
                .filter(|candidate| serves(candidate, &decode(driver, code_page).text))
                .collect(),
            None => free().filter(|candidate| candidate.is_program).collect(),
        };
        if choices.is_empty() && suite.parts.len() == 1 {
            // Building it gives the student a better message than "missing".
            choices.extend(free().next());
        }
        if let (Some(wanted), Some(chosen)) = (&part.file, choices.first()) {
            selection.review.push(format!(
                "there is no {wanted}, so {} was graded in its place",
                chosen.path
            ));
            selection.misnamed = Some(base_name(chosen.path).into());
        }
    }
    let Some(&main) = choices.first() else {
        return selection;
    };
    let rivals: Vec<_> = choices
        .iter()
        .filter(|other| other.text != main.text)
        .map(|other| other.path)
        .collect();
    if !rivals.is_empty() {
        selection.review.push(format!(
            "{} was graded, but it could also have been {}",
            main.path,
            list(rivals)
        ));
    }
    let others: Vec<_> = all
        .iter()
        .filter(|other| other.path != main.path && !is_ours(other))
        .collect();
    selection.sources = Some(gather(main, &others, files, part));
    selection
}

/// Whether a file holds functions that the driver calls.
fn serves(candidate: &Candidate, driver: &str) -> bool {
    let called = words(driver);
    match candidate.language {
        Language::C | Language::Cpp => defined_functions(&candidate.text)
            .iter()
            .any(|name| *name != "main" && called.contains(name)),
        _ => true,
    }
}

fn defined_functions(text: &str) -> Vec<&str> {
    let functions = tokens::functions(&tokens::code(text, Syntax::C));
    functions
        .into_iter()
        .filter(|function| function.body.is_some())
        .map(|function| function.name)
        .collect()
}

/// The main file with the other files that it needs.
fn gather(main: &Candidate, others: &[&Candidate], files: &Files, part: &Part) -> Sources {
    let is_native = matches!(main.language, Language::C | Language::Cpp);
    let mut others: Vec<_> = others
        .iter()
        .copied()
        .filter(|other| other.language == main.language)
        .collect();
    others.sort_by_key(|other| folder_of(other.path) != folder_of(main.path));
    let mut names = BTreeSet::from([original_name(main.path).0]);
    others.retain(|other| {
        main.language == Language::Python
            || names.insert(original_name(other.path).0)
            || !is_native && !other.is_program
    });
    let mut units = vec![main];
    let mut extras: Vec<&str> = Vec::new();
    if is_native {
        let is_included = |other: &Candidate| {
            let names_it = |line: &str| {
                line.trim_start().starts_with('#')
                    && line
                        .to_lowercase()
                        .contains(&format!("{}\"", original_name(other.path).0))
            };
            main.text.lines().any(names_it)
        };
        let (included, mut rest): (Vec<_>, Vec<_>) =
            others.into_iter().partition(|other| is_included(other));
        rest.retain(|other| !other.is_program);
        while let Some(next) = rest.iter().position(|other| is_needed(other, &units, part)) {
            units.push(rest.remove(next));
        }
        let mut headers: Vec<_> = files
            .keys()
            .filter(|path| HEADERS.contains(&extension(path).as_str()))
            .collect();
        headers.sort_by_cached_key(|path| (folder_of(path) != folder_of(main.path), rank(path)));
        headers.retain(|path| {
            !part.supplied.keys().any(|name| is_named(path, name))
                && names.insert(original_name(path).0)
        });
        extras.extend(
            headers
                .into_iter()
                .map(String::as_str)
                .chain(included.iter().map(|other| other.path)),
        );
    } else {
        let is_used = |other: &Candidate| {
            main.language != Language::Java
                || !other.is_program
                || words(&main.text).contains(stem(other.path))
        };
        let is_near = |other: &Candidate| {
            main.language == Language::Java || other.path.starts_with(folder_of(main.path))
        };
        units.extend(
            others
                .into_iter()
                .filter(|other| is_used(other) && is_near(other)),
        );
    }
    let units: Vec<String> = units.iter().map(|unit| unit.path.into()).collect();
    let files = units
        .iter()
        .map(String::as_str)
        .chain(extras)
        .map(|path| (path.into(), files[path].clone()))
        .collect();
    Sources {
        language: main.language,
        files,
        units,
    }
}

/// Whether `other` defines something that the chosen files use and do not define.
fn is_needed(other: &Candidate, chosen: &[&Candidate], part: &Part) -> bool {
    let defined: BTreeSet<_> = chosen
        .iter()
        .flat_map(|unit| defined_functions(&unit.text))
        .collect();
    let offered = defined_functions(&other.text);
    if other.language == Language::Cpp || offered.is_empty() {
        // Methods and tables are beyond this lexer, so take what lies beside the main file.
        return folder_of(other.path) == folder_of(chosen[0].path)
            && (other.language == Language::Cpp || part.file.is_none());
    }
    let driver = part
        .driver
        .as_ref()
        .map(|(_, bytes)| String::from_utf8_lossy(bytes))
        .unwrap_or_default();
    let used: BTreeSet<_> = chosen
        .iter()
        .flat_map(|unit| words(&unit.text))
        .chain(words(&driver))
        .collect();
    offered
        .iter()
        .any(|name| used.contains(name) && !defined.contains(name))
}
