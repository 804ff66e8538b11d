//! Starting a suite from a reference solution, and the tests, examples and data that came with it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::checked::MANIFEST;
use super::load_build::keep_folders;
use super::spec::SuiteSpec;
use super::store::Store;
use super::{doctests, makefile};
use crate::base::files::{self, Files, base_name, extension};
use crate::base::text::{CodePage, decode, schema_text};
use crate::lang::{Languages, Recipe, is_data, notebook};

/// What a reference turned out to be.
pub enum Scaffolded {
    Program,
    /// It has no `main`, so its cases are calls.
    Functions,
    Tests,
    /// Cases came with it: so many files of them.
    WithCases(usize),
}

/// The teacher's files, each by its path below the folder of its kind.
#[derive(Default)]
struct Material {
    reference: Files,
    tests: Files,
    cases: Files,
    data: Files,
    /// The reference's source files, as students would name them.
    sources: Vec<String>,
    has_main: bool,
}

impl Material {
    fn sort(given: Files, languages: &Languages, code_page: CodePage) -> Result<Self> {
        let mut material = Self::default();
        let is_made = given.keys().any(|path| Recipe::is_makefile(path));
        let is_lone = given.len() == 1;
        let code = given.iter().filter(|(path, _)| languages.reads(path));
        let all_code = String::from_iter(code.map(|(_, bytes)| String::from_utf8_lossy(bytes)));
        for (path, bytes) in given {
            let opened = notebook::opened([(path.clone(), bytes.clone())].into(), code_page)?;
            let (name, code) = opened.into_iter().next().unwrap_or_default();
            let (text, kind) = (decode(&code, code_page).text, extension(&name));
            let may_be_test = ["py", "java"].contains(&kind.as_str()) && !is_lone;
            if may_be_test && languages.is_test(&name, text.clone()) {
                material.tests.insert(base_name(&path).into(), bytes);
                continue;
            }
            let examples = doctests::as_calls(&name, &text)?;
            let is_only_examples = !examples.is_empty() && kind != "py";
            material.cases.extend(examples);
            if ["in", "calls", "args"].contains(&kind.as_str())
                && !is_made
                && !all_code.contains(base_name(&path))
            {
                material.cases.insert(path, bytes);
            } else if is_only_examples || (name == "__init__.py" && text.trim().is_empty()) {
            } else if is_data(&path) && !is_made {
                material.data.insert(path, bytes);
            } else {
                if languages.of_path(&name).is_some() {
                    // A notebook's cells only try its functions out, and doctest's main only runs the examples.
                    let is_for_trying = (name != path && text.contains("\ndef "))
                        || text.contains("doctest.testmod");
                    material.has_main |= !is_for_trying && languages.starts_itself(&name, text);
                    material.sources.push(name);
                }
                material.reference.insert(path, bytes);
            }
        }
        // A part has tests or cases, not both.
        if !material.tests.is_empty() {
            material.cases.clear();
        }
        Ok(material)
    }
}

fn below(folder: &'static str, files: Files) -> impl Iterator<Item = (String, Vec<u8>)> {
    files
        .into_iter()
        .map(move |(path, bytes)| (format!("{folder}/{path}"), bytes))
}

/// Writes a new suite. It replaces no file that holds something else.
pub fn start(
    folder: &Path,
    paths: &[PathBuf],
    starter: &[PathBuf],
    is_batch: bool,
    code_page: CodePage,
) -> Result<Scaffolded> {
    let languages = Languages::new(&[]);
    let material = Material::sort(read_reference(paths, &languages)?, &languages, code_page)?;
    let Material {
        reference,
        tests,
        cases,
        data,
        sources,
        has_main,
    } = material;
    let starter = read_reference(starter, &languages)?;
    let listed = |folder: &str, files: &Files| {
        toml::Value::from(Vec::from_iter(
            files.keys().map(|name| format!("{folder}/{name}")),
        ))
    };
    let mut keys = if paths.iter().any(|path| path.is_dir()) {
        "reference = [\"reference\"]\n".into()
    } else {
        format!("reference = {}\n", listed("reference", &reference))
    };
    keys.extend((!starter.is_empty()).then_some("starter = [\"starter\"]\n"));
    let (started, kind_of_case) = if !tests.is_empty() {
        keys += &format!("tests = {}\n", listed("tests", &tests));
        (Scaffolded::Tests, "test")
    } else if has_main || sources.is_empty() {
        if let Some((path, text)) = reference
            .iter()
            .find(|(path, _)| !path.contains('/') && Recipe::is_makefile(path))
        {
            let program = makefile::program_of(&decode(text, code_page).text)
                .with_context(|| format!("{path} has no rule that makes a program"))?;
            keys += &format!(
                "# Students hand in a Makefile that leaves this program.\nbuild = {{ make = {} }}\n",
                toml::Value::from(program)
            );
        }
        keys += &format!(
            "# true: all input is given at once. false: a line is typed each time the program waits.\nbatch = {is_batch}\n"
        );
        (Scaffolded::Program, "cases/NAME.in")
    } else {
        if let [only] = &sources[..] {
            keys += &format!("file = {}\n", toml::Value::from(base_name(only)));
        }
        (Scaffolded::Functions, "cases/NAME.calls")
    };
    let started = match cases.len() {
        0 => started,
        count => Scaffolded::WithCases(count),
    };
    let folders = [
        ("reference", reference),
        ("tests", tests),
        ("cases", cases),
        ("data", data),
        ("starter", starter),
    ];
    let mut new = Files::from_iter(
        folders
            .into_iter()
            .flat_map(|(name, files)| below(name, files)),
    );
    new.insert(
        MANIFEST.into(),
        include_str!("template.toml")
            .replace("@KEYS@", &keys)
            .replace("@CASES@", kind_of_case)
            .into_bytes(),
    );
    new.insert(
        "suite.schema.json".into(),
        schema_text::<SuiteSpec>()?.into_bytes(),
    );
    for (name, bytes) in &new {
        let path = folder.join(name);
        let is_free = !path.exists() || (name != MANIFEST && files::read(&path)? == *bytes);
        ensure!(
            is_free,
            "{} exists already; name a new folder",
            path.display()
        );
    }
    files::write_all(folder, &new)?;
    if !matches!(started, Scaffolded::Tests) {
        std::fs::create_dir_all(folder.join("cases"))?;
    }
    Ok(started)
}

/// Of a folder, only what a build or the program reads.
fn read_reference(paths: &[PathBuf], languages: &Languages) -> Result<Files> {
    let mut reference = Files::new();
    for path in paths {
        if path.is_dir() {
            let store = Store::Disk(path.clone());
            let mut names = store.list("")?;
            let mut rules = String::new();
            for name in names.iter().filter(|name| Recipe::is_makefile(name)) {
                rules += &String::from_utf8_lossy(&store.read(name)?);
            }
            let is_code = |name: &str| languages.reads(name) || notebook::is_notebook(name);
            let mut code = String::new();
            for name in names.iter().filter(|name| is_code(name)) {
                code += &String::from_utf8_lossy(&store.read(name)?);
            }
            names.retain(|name| {
                is_code(name)
                    || (is_data(name) && code.contains(base_name(name)))
                    || Recipe::is_makefile(name)
                    || extension(name) == "mk"
                    || rules.contains(base_name(name))
            });
            ensure!(
                !names.is_empty(),
                "there is no source file in {}",
                path.display()
            );
            for name in names {
                reference.insert(name.clone(), store.read(&name)?);
            }
            reference.retain(|name, bytes| !Recipe::is_built(name, bytes));
            if !rules.is_empty() {
                keep_folders(path, &mut reference);
            }
        } else {
            let name = path.file_name().and_then(|name| name.to_str());
            reference.insert(
                name.with_context(|| format!("{} is not a source file", path.display()))?
                    .into(),
                files::read(path)?,
            );
        }
    }
    Ok(reference)
}
