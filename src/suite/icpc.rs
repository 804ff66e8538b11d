//! An ICPC/Kattis problem package, in the legacy or the 2025-09 layout, as a suite.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::checked::{Layout, Suite};
use super::part::{Case, DEFAULT_LIMITS, JudgeSpec, JudgedBy, Part, Tool};
use super::plain;
use super::spec::{Comparison, Mode, Protocol};
use super::store::Store;
use crate::files::{self, Files};
use crate::sandbox::Limits;
use crate::text::CodePage;

pub const MANIFEST: &str = "problem.yaml";

/// One of the package's own solutions, and the folder that says what it should get.
pub struct Example {
    pub folder: String,
    pub name: String,
    pub files: Files,
}

fn read_yaml(store: &Store, path: &str, code_page: CodePage) -> Result<Value> {
    let text = store.read_text(path, code_page)?;
    if text
        .lines()
        .all(|line| line.trim().is_empty() || line.trim_start().starts_with('#'))
    {
        return Ok(Value::Null);
    }
    serde_saphyr::from_str(&text).with_context(|| format!("cannot read {}", store.display(path)))
}

/// A setting that can be a list or a string of words.
fn words(value: &Value) -> Vec<String> {
    match value {
        Value::Array(items) => items
            .iter()
            .map(|item| item.as_str().map_or_else(|| item.to_string(), String::from))
            .collect(),
        Value::String(text) => text.split_whitespace().map(String::from).collect(),
        _ => Vec::new(),
    }
}

pub fn suite(store: Store, code_page: CodePage) -> Result<Suite> {
    let problem = read_yaml(&store, MANIFEST, code_page)?;
    let kinds = [words(&problem["type"]), words(&problem["validation"])].concat();
    if let Some(kind) = kinds
        .iter()
        .find(|kind| !["pass-fail", "interactive", "default", "custom"].contains(&kind.as_str()))
    {
        bail!(
            "{} describes a `{kind}` problem; retake grades only pass-fail and interactive ones",
            store.display(MANIFEST)
        );
    }
    let is_interactive = kinds.iter().any(|kind| kind == "interactive");
    let validator = validator(&store)?;
    ensure!(
        validator.is_some() || !(is_interactive || kinds.iter().any(|kind| kind == "custom")),
        "{} needs an output validator, and the package has none",
        store.display(MANIFEST)
    );
    let template = Case {
        exit_code: Some(0),
        limits: limits(&store, &problem, code_page),
        ..Case::default()
    };
    let mut cases = Vec::new();
    let mut settings = Settings {
        store: &store,
        code_page,
        paths: store.list("data")?,
        read: BTreeMap::new(),
    };
    for group in ["sample", "secret"] {
        for mut case in plain::cases(&store, &format!("data/{group}/"), &template, code_page)? {
            case.name = format!("{group}/{}", case.name);
            case.hidden = group == "secret";
            case.args = settings.nearest(&case.name, &["args"])?;
            case.files = store.read_folder(&format!("data/{}.files", case.name))?;
            case.checker_args = words(&problem["validator_flags"]);
            case.checker_args.extend(settings.nearest(
                &case.name,
                &["output_validator_args", "output_validator_flags"],
            )?);
            if validator.is_none() {
                case.compare = comparison(&case.checker_args)
                    .with_context(|| format!("the validator flags of {} are wrong", case.name))?;
            }
            cases.push(case);
        }
    }
    ensure!(
        !cases.is_empty(),
        "{} has no .in files under sample or secret",
        store.display("data")
    );
    let judged_by = match validator {
        Some(tool) if is_interactive => JudgedBy::Referee(tool),
        Some(tool) => JudgedBy::Checker(tool),
        None => JudgedBy::StoredOutputs,
    };
    let accepted = examples(&store)?
        .into_iter()
        .filter(|example| example.folder == "accepted");
    // C first, since only C can be audited.
    let rank = |example: &Example| {
        ["c", "cc", "cpp", "py", "java"].iter().position(|known| {
            example
                .files
                .keys()
                .any(|name| files::extension(name) == *known)
        })
    };
    let reference = accepted
        .filter(|example| rank(example).is_some())
        .min_by_key(rank)
        .map(|example| example.files)
        .unwrap_or_default();
    let template = Case {
        compare: cases[0].compare.clone(),
        checker_args: cases[0].checker_args.clone(),
        ..template
    };
    let spec = JudgeSpec {
        judged_by,
        batch: !is_interactive,
        optimize: true,
        cases,
        template,
        code_page,
        ..JudgeSpec::default()
    };
    let part = Part {
        reference,
        ..Part::with_default_rubric(spec)
    };
    let mut suite = Suite::of_part(store, Layout::IcpcPackage, part);
    if let Some(title) = problem["name"].as_str().or(problem["name"]["en"].as_str()) {
        suite.title = title.into();
    }
    Ok(suite)
}

fn limits(store: &Store, problem: &Value, code_page: CodePage) -> Limits {
    let stated = |key: &str| {
        problem["limits"][key]
            .as_f64()
            .filter(|value| (0.001..=1e5).contains(value))
    };
    let from_file = || {
        store
            .read_text(".timelimit", code_page)
            .ok()?
            .trim()
            .parse()
            .ok()
            .filter(|value| (0.001..=1e5).contains(value))
    };
    let cpu_ms = stated("time_limit")
        .or_else(from_file)
        .map_or(DEFAULT_LIMITS.cpu_ms, |seconds| (seconds * 1000.0) as u64);
    Limits {
        cpu_ms,
        wall_ms: cpu_ms + 1000,
        memory_bytes: (stated("memory").unwrap_or(2048.0) as u64) << 20,
        output_bytes: (stated("output").unwrap_or(8.0).ceil() as u64) << 20,
        ..DEFAULT_LIMITS
    }
}

/// The programs in a folder: each file or subfolder is one.
fn programs(store: &Store, folder: &str) -> Result<BTreeMap<String, Files>> {
    let mut programs = BTreeMap::<String, Files>::new();
    for (path, bytes) in store.read_folder(folder)? {
        let (program, file) = path.split_once('/').unwrap_or((&path, &path));
        programs
            .entry(program.into())
            .or_default()
            .insert(file.into(), bytes);
    }
    Ok(programs)
}

fn validator(store: &Store) -> Result<Option<Tool>> {
    let mut files = store.read_folder("output_validator")?;
    if files.is_empty() {
        let mut legacy = programs(store, "output_validators")?;
        ensure!(
            legacy.len() <= 1,
            "{} holds several validators; retake runs only one",
            store.display("output_validators")
        );
        files = legacy
            .pop_first()
            .map(|(_, files)| files)
            .unwrap_or_default();
    }
    Ok((!files.is_empty()).then(|| Tool {
        files,
        protocol: Protocol::Icpc,
        args: Vec::new(),
    }))
}

pub fn examples(store: &Store) -> Result<Vec<Example>> {
    let mut folders: Vec<_> = store
        .list("submissions")?
        .iter()
        .filter_map(|path| Some(path.split_once('/')?.0.to_string()))
        .collect();
    folders.dedup();
    let mut examples = Vec::new();
    for folder in folders {
        let programs = programs(store, &format!("submissions/{folder}"))?
            .into_iter()
            .filter(|(name, _)| !name.starts_with('.'));
        examples.extend(programs.map(|(name, files)| Example {
            folder: folder.clone(),
            name,
            files,
        }));
    }
    Ok(examples)
}

/// Settings of cases and groups, where the nearest one holds.
struct Settings<'a> {
    store: &'a Store,
    code_page: CodePage,
    paths: Vec<String>,
    read: BTreeMap<String, Value>,
}

impl Settings<'_> {
    fn nearest(&mut self, case: &str, keys: &[&str]) -> Result<Vec<String>> {
        let folders = case
            .rmatch_indices('/')
            .map(|(at, _)| &case[..=at])
            .chain([""]);
        let of_groups = folders.flat_map(|folder| {
            ["test_group.yaml", "testdata.yaml"].map(|name| format!("{folder}{name}"))
        });
        for path in [format!("{case}.yaml")]
            .into_iter()
            .chain(of_groups)
            .filter(|path| self.paths.binary_search(path).is_ok())
        {
            if !self.read.contains_key(&path) {
                self.read.insert(
                    path.clone(),
                    read_yaml(self.store, &format!("data/{path}"), self.code_page)?,
                );
            }
            if let Some(value) = keys.iter().find_map(|key| self.read[&path].get(key)) {
                return Ok(words(value));
            }
        }
        Ok(Vec::new())
    }
}

/// The default validator's flags as a comparison.
fn comparison(flags: &[String]) -> Result<Comparison> {
    let mut comparison = Comparison {
        mode: Mode::Tokens,
        ..Comparison::default()
    };
    let mut flags = flags.iter();
    while let Some(flag) = flags.next() {
        let mut tolerance = || {
            flags
                .next()
                .and_then(|text| text.parse().ok())
                .map(Some)
                .with_context(|| format!("{flag} needs a number"))
        };
        match flag.as_str() {
            "case_sensitive" => comparison.case_sensitive = true,
            "space_change_sensitive" => comparison.space_sensitive = true,
            "float_tolerance" => comparison.tolerance = tolerance()?,
            "float_absolute_tolerance" => comparison.absolute_tolerance = tolerance()?,
            "float_relative_tolerance" => comparison.relative_tolerance = tolerance()?,
            _ => bail!("the default validator has no flag `{flag}`"),
        }
    }
    Ok(comparison)
}
