//! A copy of a suite: whole, or for students, with no reference solution and no hidden case.

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};
use toml_edit::{DocumentMut, Item, TableLike};

use crate::base::files::{Files, base_name, extension};
use crate::suite::edit::{remove_entries, tables};
use crate::suite::secrets::{Secrets, is_header};
use crate::suite::{
    Case, CaseKind, JudgeSpec, JudgedBy, Layout, MANIFEST, Part, Suite, arguments, blessed,
    test_list,
};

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
    /// Those of the files that were taken only for lying in a folder.
    swept: BTreeSet<String>,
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
        swept: BTreeSet::new(),
    };
    match &suite.manifest {
        Some(manifest) => copy.take_listed(manifest.text.parse()?)?,
        None => copy.take_by_layout()?,
    }
    if is_for_students {
        copy.ensure_nothing_secret()?;
    }
    Ok(copy.files)
}

/// One spelling for each path, so that no file is taken twice.
fn plain_path(path: &str) -> String {
    let steps = path.split(['/', '\\']);
    Vec::from_iter(steps.filter(|step| !["", "."].contains(step))).join("/")
}

impl Copy<'_> {
    fn take(&mut self, path: &str) -> Result<()> {
        let path = plain_path(path);
        self.files
            .insert(path.clone(), self.suite.store.read(&path)?);
        Ok(())
    }

    fn sweep(&mut self, folder: &str, name: &str) -> Result<()> {
        let path = plain_path(&format!("{folder}/{name}"));
        if !self.files.contains_key(&path) {
            self.take(&path)?;
            self.swept.insert(path);
        }
        Ok(())
    }

    /// Students get only what a build can use of a folder of headers, which may hold anything else too.
    fn take_headers(&mut self, folder: &str, part: &Part) -> Result<()> {
        let headers = &part.spec.recipe.headers;
        let is_included = |name: &str| {
            let sources = headers.values().chain(part.reference.values());
            let mut lines = sources.flat_map(|bytes| bytes.split(|&byte| byte == b'\n'));
            lines.any(|line| {
                let line = String::from_utf8_lossy(line);
                line.trim_start().starts_with('#') && line.contains(base_name(name))
            })
        };
        for name in self.suite.store.list(&plain_path(folder))? {
            if headers.contains_key(&name)
                && (!self.is_for_students || is_header(&name) || is_included(&name))
            {
                self.sweep(folder, &name)?;
            }
        }
        Ok(())
    }

    fn ensure_nothing_secret(&self) -> Result<()> {
        // A visible case may well show much of what a hidden one does.
        let mut given = self.files.clone();
        given.retain(|path, _| self.swept.contains(path) || !is_of_a_case(self.suite, path));
        let secrets = Secrets::of(self.suite);
        match secrets.first_in(&given, |path| self.swept.contains(path)) {
            Some((path, secret)) => bail!(
                "{} holds {secret}, and students would get it\nMove it out of what the suite gives to programs. A file that only a hidden case needs goes in that case's NAME.files folder, and one that students may have does not belong in `reference`.",
                self.suite.store.display(path)
            ),
            None => Ok(()),
        }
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
        let mut cases = self.suite.parts.iter().flat_map(|part| &part.spec.cases);
        if self.is_for_students && cases.any(|case| case.hidden) {
            // The parts of the copy may add up to less.
            document.remove("points");
        }
        for (table, part) in tables(document.get_mut("part"))
            .into_iter()
            .zip(&self.suite.parts)
        {
            if self.is_for_students {
                withhold(table, part)?;
            }
            for path in named_files(table) {
                self.take_file_or_folder(&plain_path(path))?;
            }
            let include = table.get("build").and_then(|build| build.get("include"));
            for folder in paths_in(include) {
                self.take_headers(folder, part)?;
            }
            let data = table.get("data").and_then(Item::as_str).unwrap_or("data");
            for name in part.spec.data.keys() {
                self.sweep(data, name)?;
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
            if arguments::is_file_of(&path) {
                // Each case gets a file of its own, since some of a file's may be hidden.
                let text = self
                    .suite
                    .store
                    .read_text(&format!("{folder}/{path}"), part.code_page)?;
                for (name, args) in arguments::cases(&path, &text)?
                    .iter()
                    .filter(|it| is_given(&it.0))
                {
                    self.files.insert(
                        format!("{folder}/{name}.args"),
                        arguments::text(args).into(),
                    );
                }
            }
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
    remove_entries(table.get_mut("case"), "name", &|name: &str| {
        spec.case(name).is_some_and(|case| case.hidden)
    });
    if table.get("criterion").is_none() {
        // Otherwise the total would shrink to the points of the cases that are left.
        table.insert("points", toml_edit::value(rubric.points().as_f64()));
    } else if spec.criteria.iter().any(|id| is_out_of_reach(spec, id)) {
        remove_entries(table.get_mut("criterion"), "id", &|id| {
            is_out_of_reach(spec, id)
        });
        table.remove("points");
        if spec
            .memory_criterion
            .as_ref()
            .is_some_and(|id| is_out_of_reach(spec, id))
        {
            table.remove("memory_criterion");
        }
    }
    Ok(())
}

/// Whether only hidden cases can show a criterion, so that the students' copy could never give its points.
fn is_out_of_reach(part: &JudgeSpec, id: &str) -> bool {
    let is_named = |criterion: &Option<String>| criterion.as_deref() == Some(id);
    let has_memory_cases = part.cases.iter().any(|case| case.memory);
    let counts_in_it = |case: &&Case| {
        case.criterion == id
            || (is_named(&part.memory_criterion) && (case.memory || !has_memory_cases))
    };
    let cases = Vec::from_iter(part.cases.iter().filter(counts_in_it));
    let has_other_evidence = matches!(
        part.judged_by,
        JudgedBy::Referee(_) | JudgedBy::Model { .. }
    ) || is_named(&part.file_criterion)
        || part.rules.iter().any(|rule| is_named(&rule.criterion));
    !has_other_evidence && !cases.is_empty() && cases.iter().all(|case| case.hidden)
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
        "starter",
        "driver",
        "settings",
        "tests",
    ]
    .map(|key| table.get(key));
    let of_tools = ["checker", "referee", "generator"].map(|key| table.get(key)?.get("files"));
    let sources = table.get("build").and_then(|build| build.get("sources"));
    let items = own.into_iter().chain(of_tools).chain([sources]);
    items.flat_map(paths_in).collect()
}

fn paths_in(item: Option<&Item>) -> Vec<&str> {
    match item.and_then(Item::as_array) {
        Some(array) => array.iter().filter_map(|value| value.as_str()).collect(),
        None => Vec::from_iter(item.and_then(Item::as_str)),
    }
}

fn is_of_a_case(suite: &Suite, path: &str) -> bool {
    match suite.layout {
        Layout::Manifest => path.starts_with("cases/") || path.starts_with("expected/"),
        Layout::IcpcPackage => path.starts_with("data/sample/"),
        Layout::PlainFolder => true,
    }
}
