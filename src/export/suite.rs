//! A copy of a suite: whole, or for students, with no reference solution and no hidden case.

use anyhow::{Result, bail, ensure};
use toml_edit::{DocumentMut, Item, TableLike};

use crate::files::{Files, base_name, extension};
use crate::suite::edit::{remove_cases, tables};
use crate::suite::{Case, CaseKind, JudgeSpec, Layout, MANIFEST, Part, Suite, blessed, test_list};

const READ_OF_A_PACKAGE: [&str; 6] = [
    "problem.yaml",
    "include/",
    ".timelimit",
    "data/",
    "output_validator",
    "submissions/accepted/",
];
const SECRET_IN_A_PACKAGE: [&str; 2] = ["data/secret/", "submissions/"];

/// A copy while it is being gathered.
struct Copy<'a> {
    suite: &'a Suite,
    is_for_students: bool,
    files: Files,
}

/// Everything that grading reads. Anything else in the folder, such as submissions, is left behind.
pub fn whole(suite: &Suite) -> Result<Files> {
    copy(suite, false)
}

pub fn for_students(suite: &Suite) -> Result<Files> {
    copy(suite, true)
}

fn copy(suite: &Suite, is_for_students: bool) -> Result<Files> {
    let mut copy = Copy {
        suite,
        is_for_students,
        files: Files::new(),
    };
    match &suite.manifest {
        Some(manifest) => copy.take_listed(manifest.text.parse()?)?,
        None => copy.take_by_layout()?,
    }
    Ok(copy.files)
}

impl Copy<'_> {
    fn take(&mut self, path: &str) -> Result<()> {
        self.files.insert(path.into(), self.suite.store.read(path)?);
        Ok(())
    }

    fn take_file_or_folder(&mut self, path: &str) -> Result<()> {
        if !self.suite.store.is_folder(path) {
            return self.take(path);
        }
        self.suite
            .store
            .list(path)?
            .iter()
            .try_for_each(|name| self.take(&format!("{path}/{name}")))
    }

    fn take_by_layout(&mut self) -> Result<()> {
        for path in self.suite.store.list("")? {
            let is_in = |places: &[&str]| places.iter().any(|place| path.starts_with(place));
            let is_needed = match self.suite.layout {
                Layout::IcpcPackage if self.is_for_students && is_in(&SECRET_IN_A_PACKAGE) => false,
                Layout::IcpcPackage => is_in(&READ_OF_A_PACKAGE),
                _ => ["in", "out", "ans"].contains(&extension(&path).as_str()),
            };
            if is_needed {
                self.take(&path)?;
            }
        }
        Ok(())
    }

    fn take_listed(&mut self, mut document: DocumentMut) -> Result<()> {
        document["name"] = toml_edit::value(&self.suite.name);
        for (table, part) in tables(document.get_mut("part"))
            .into_iter()
            .zip(&self.suite.parts)
        {
            if self.is_for_students {
                withhold(table, part)?;
            }
            for path in named_files(table) {
                self.take_file_or_folder(path.replace('\\', "/").trim_end_matches('/'))?;
            }
            let data = table.get("data").and_then(Item::as_str).unwrap_or("data");
            for name in part.spec.data.keys() {
                self.take(&format!("{data}/{name}"))?;
            }
            self.take_cases(&part.spec)?;
        }
        self.files
            .insert(MANIFEST.into(), document.to_string().into_bytes());
        Ok(())
    }

    fn take_cases(&mut self, part: &JudgeSpec) -> Result<()> {
        let is_for_students = self.is_for_students;
        let is_given = |name: &str| {
            part.case(name)
                .is_some_and(|case| !(is_for_students && case.hidden))
        };
        let folder = part.cases_folder();
        for path in self.suite.store.list(&folder)? {
            let case = match path.split_once(".files/") {
                Some((case, _)) => case,
                None if ["in", "calls"].contains(&extension(&path).as_str()) => {
                    path.rsplit_once('.').map_or("", |(case, _)| case)
                }
                None => continue,
            };
            if is_given(case) {
                self.take(&format!("{folder}/{path}"))?;
            }
        }
        for file in part
            .test_files()
            .iter()
            .filter(|file| !(is_for_students && is_hidden_file(part, file)))
        {
            let path = test_list::path(part, file);
            self.files.insert(
                format!("expected/{path}"),
                self.suite.expected_store.read(&path)?,
            );
        }
        for case in part
            .cases
            .iter()
            .filter(|case| is_given(&case.name) && case.kind != CaseKind::Test)
        {
            let id = part.case_id(&case.name);
            for (name, bytes) in blessed::files_of(part, &case.name, &self.suite.expected_store)? {
                self.files.insert(format!("expected/{id}/{name}"), bytes);
            }
        }
        Ok(())
    }
}

/// Takes out of a part's table what students must not have.
fn withhold(table: &mut dyn TableLike, Part { spec, rubric, .. }: &Part) -> Result<()> {
    table.remove("reference");
    table.remove("generator");
    if spec.cases.iter().all(|case| !case.hidden) {
        return Ok(());
    }
    ensure!(
        spec.cases.iter().any(|case| !case.hidden),
        "every case of {} is hidden, so students would have nothing to run",
        spec.cases_folder()
    );
    if let Some(case) = spec
        .cases
        .iter()
        .find(|case| !case.hidden && spec.before(case).iter().any(|earlier| earlier.hidden))
    {
        bail!(
            "the case {} comes after a hidden one, so students could not run it; hide both or neither",
            spec.case_id(&case.name)
        );
    }
    for file in spec.test_files() {
        let is_shown = tests_in(spec, file).all(|case| !case.hidden);
        ensure!(
            is_shown || is_hidden_file(spec, file),
            "{file} has both hidden and visible tests, and students get whole files; move the hidden ones to a file of their own"
        );
    }
    if let Some(paths) = table.get_mut("tests").and_then(Item::as_array_mut) {
        let is_hidden = |path: &str| {
            spec.test_files()
                .iter()
                .any(|file| file == base_name(path) && is_hidden_file(spec, file))
        };
        paths.retain(|path| !path.as_str().is_some_and(is_hidden));
    }
    remove_cases(table, &|name: &str| {
        spec.case(name).is_some_and(|case| case.hidden)
    });
    if table.get("criterion").is_none() {
        // Otherwise the total would shrink to the points of the cases that are left.
        table.insert("points", toml_edit::value(rubric.points().as_f64()));
    }
    Ok(())
}

fn tests_in<'a>(part: &'a JudgeSpec, file: &'a str) -> impl Iterator<Item = &'a Case> {
    part.cases
        .iter()
        .filter(move |case| case.script.lines().next() == Some(file))
}

fn is_hidden_file(part: &JudgeSpec, file: &str) -> bool {
    tests_in(part, file).all(|case| case.hidden)
}

/// The paths that a part's table gives.
fn named_files(table: &dyn TableLike) -> Vec<&str> {
    let own = [
        "reference",
        "supplied",
        "fallback",
        "driver",
        "settings",
        "tests",
    ]
    .map(|key| table.get(key));
    let of_tools = ["checker", "referee", "generator"].map(|key| table.get(key)?.get("files"));
    let of_build = ["include", "sources"].map(|key| table.get("build")?.get(key));
    let mut paths = Vec::new();
    for item in own.into_iter().chain(of_tools).chain(of_build).flatten() {
        match item.as_array() {
            Some(array) => paths.extend(array.iter().filter_map(|value| value.as_str())),
            None => paths.extend(item.as_str()),
        }
    }
    paths
}
