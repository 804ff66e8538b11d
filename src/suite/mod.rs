//! Suites: `suite.toml` folders, the built-in three, ICPC packages and folders of `.in` files.

pub mod bless;
pub mod edit;
pub mod expected;
pub mod icpc;
mod load;
mod plain;
pub mod spec;
mod store;

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Error, Result, anyhow, bail};
use serde::Serialize;

pub use store::{BUILT_IN, Store};

use crate::files::Files;
use crate::points::Points;
use crate::sandbox::Limits;
use crate::text::toml_file::TomlFile;
use crate::text::{CodePage, list};
use expected::Expected;
use spec::{Comparison, CustomLanguage, LatePolicy, Protocol, Rand, Rule};

pub const MANIFEST: &str = "suite.toml";
const DEFAULT_CRITERION: &str = "output";
const DEFAULT_POINTS: Points = Points::whole(100);
const DEFAULT_WORDING_PERCENT: u32 = 5;

pub const DEFAULT_LIMITS: Limits = Limits {
    cpu_ms: 2000,
    wall_ms: 3000,
    memory_bytes: 256 << 20,
    output_bytes: 1 << 20,
    file_bytes: 8 << 20,
    files: 100,
    processes: 16,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    Manifest,
    IcpcPackage,
    PlainFolder,
}

pub struct Suite {
    pub name: String,
    pub title: String,
    pub layout: Layout,
    pub parts: Vec<Part>,
    pub report_extensions: Vec<String>,
    pub rand: Rand,
    pub late: LatePolicy,
    pub languages: Vec<CustomLanguage>,
    pub store: Store,
    pub expected_store: Store,
    pub manifest: Option<TomlFile>,
}

/// Serialising a part or a case gives what can change a judgement; points and hints cannot.
#[derive(Default, Serialize)]
pub struct Part {
    /// Empty for a lone, unnamed part.
    pub name: String,
    pub model: Option<String>,
    pub settings: Option<TomlFile>,
    #[serde(skip)]
    pub reference: Files,
    pub file: Option<String>,
    pub file_criterion: Option<String>,
    pub supplied: Files,
    pub fallback: Files,
    pub driver: Option<(String, Vec<u8>)>,
    pub data: Files,
    pub batch: bool,
    pub optimize: bool,
    pub sanitized: bool,
    pub memory_criterion: Option<String>,
    #[serde(skip)]
    pub wording_percent: u32,
    pub compare_files: BTreeMap<String, Comparison>,
    pub checker: Option<Tool>,
    pub referee: Option<Tool>,
    #[serde(skip)]
    pub generator: Option<Tool>,
    pub criteria: Vec<Criterion>,
    pub cases: Vec<Case>,
    pub rules: Vec<Rule>,
    /// What a script that is not one of the cases runs with.
    pub template: Case,
    #[serde(skip)]
    pub span: Range<usize>,
}

#[derive(Serialize)]
pub struct Criterion {
    pub id: String,
    #[serde(skip)]
    pub title: String,
    #[serde(skip)]
    pub points: Points,
}

#[derive(Clone, Serialize)]
pub struct Case {
    pub name: String,
    /// With LF line ends.
    pub script: String,
    pub plan: Option<Vec<String>>,
    pub args: Vec<String>,
    pub files: Files,
    pub exit_code: Option<i32>,
    pub end_of_input: bool,
    pub criterion: String,
    pub hidden: bool,
    pub memory: bool,
    pub compare: Comparison,
    pub checker_args: Vec<String>,
    pub limits: Limits,
    pub expected: Option<Expected>,
    #[serde(skip)]
    pub weight: Points,
    #[serde(skip)]
    pub hint: Option<String>,
    #[serde(skip)]
    pub span: Option<Range<usize>>,
}

#[derive(Serialize)]
pub struct Tool {
    pub files: Files,
    pub protocol: Protocol,
    pub args: Vec<String>,
}

impl Default for Case {
    fn default() -> Self {
        Self {
            name: "script".into(),
            script: String::new(),
            plan: None,
            args: Vec::new(),
            files: Files::new(),
            exit_code: None,
            end_of_input: false,
            criterion: DEFAULT_CRITERION.into(),
            hidden: false,
            memory: false,
            compare: Comparison::default(),
            checker_args: Vec::new(),
            limits: DEFAULT_LIMITS,
            expected: None,
            weight: Points::whole(1),
            hint: None,
            span: None,
        }
    }
}

impl Suite {
    /// Opens a folder, or a built-in suite by name.
    pub fn open(argument: &str, code_page: CodePage) -> Result<Self> {
        let path = Path::new(argument);
        let folder = if path.ends_with(MANIFEST) {
            path.parent()
                .filter(|p| *p != Path::new(""))
                .unwrap_or(Path::new("."))
        } else {
            path
        };
        if folder.join(MANIFEST).exists() {
            load::suite(Store::Disk(folder.into()), code_page)
        } else if BUILT_IN.contains(&argument) {
            Self::built_in(argument)
        } else if folder.join(icpc::MANIFEST).exists() {
            icpc::suite(Store::Disk(folder.into()), code_page)
        } else if folder.is_dir() {
            plain::suite(Store::Disk(folder.into()), code_page)
        } else {
            bail!(
                "there is no suite `{argument}`\nName a built-in one ({}) or a folder; `retake init` starts a new one.",
                list(BUILT_IN)
            )
        }
    }

    pub fn built_in(name: &str) -> Result<Self> {
        load::suite(
            Store::BuiltIn(format!("fixtures/{name}")),
            CodePage::default(),
        )
    }

    /// A suite of one unnamed part, for layouts that have no `suite.toml`.
    fn of_part(store: Store, layout: Layout, mut part: Part) -> Self {
        part.criteria = vec![Criterion {
            id: DEFAULT_CRITERION.into(),
            title: "Output".into(),
            points: DEFAULT_POINTS,
        }];
        part.wording_percent = DEFAULT_WORDING_PERCENT;
        Self {
            name: store.name(),
            title: store.name(),
            layout,
            parts: vec![part],
            report_extensions: Vec::new(),
            rand: Rand::default(),
            late: LatePolicy::default(),
            languages: Vec::new(),
            expected_store: store.clone(),
            store,
            manifest: None,
        }
    }

    pub fn error_at(&self, span: Range<usize>, message: &str) -> Error {
        self.manifest.as_ref().map_or_else(
            || anyhow!("{message}"),
            |manifest| manifest.error_at(span, message),
        )
    }

    /// The index of the part with this name. Without a name, of the part that is worth most.
    pub fn part_index(&self, name: Option<&str>) -> Result<usize> {
        let names = || {
            list(
                self.parts
                    .iter()
                    .map(|part| &part.name)
                    .filter(|name| !name.is_empty()),
            )
        };
        match name {
            Some(name) => self
                .parts
                .iter()
                .position(|part| part.name == name)
                .with_context(|| match names() {
                    names if names.is_empty() => {
                        format!("{} has only one part; leave out --part", self.name)
                    }
                    names => format!("{} has no part `{name}`; its parts are {names}", self.name),
                }),
            None => Ok((0..self.parts.len())
                .rev()
                .max_by_key(|&index| self.parts[index].points())
                .unwrap_or(0)),
        }
    }

    /// Finds a case by its id, or by its name where that is enough.
    pub fn find_case(&self, wanted: &str, part: Option<&str>) -> Result<(usize, &Case)> {
        let only = part.map(|name| self.part_index(Some(name))).transpose()?;
        let all = || {
            let parts = self
                .parts
                .iter()
                .enumerate()
                .filter(|&(index, _)| only.is_none_or(|only| only == index));
            parts.flat_map(|(index, part)| part.cases.iter().map(move |case| (index, case)))
        };
        let id = |&(index, case): &(usize, &Case)| self.parts[index].case_id(&case.name);
        let by_name: Vec<_> = all().filter(|(_, case)| case.name == wanted).collect();
        match (all().find(|found| id(found) == wanted), &by_name[..]) {
            (Some(found), _) | (None, &[found]) => Ok(found),
            (None, []) => {
                let mut ids: Vec<_> = all().map(|found| id(&found)).collect();
                ids.sort_by_key(|id| {
                    strsim::levenshtein(
                        crate::files::base_name(id),
                        crate::files::base_name(wanted),
                    )
                });
                bail!(
                    "{} has no case `{wanted}`; the nearest are {}",
                    self.name,
                    list(ids)
                )
            }
            (None, several) => bail!(
                "`{wanted}` could be {}; give the whole id",
                list(several.iter().map(id))
            ),
        }
    }
}

impl Part {
    pub fn points(&self) -> Points {
        self.criteria.iter().map(|criterion| criterion.points).sum()
    }

    pub fn case_id(&self, case: &str) -> String {
        if self.name.is_empty() {
            case.into()
        } else {
            format!("{}/{case}", self.name)
        }
    }

    pub fn criterion_id(&self, criterion: &str) -> String {
        if self.name.is_empty() {
            criterion.into()
        } else {
            format!("{}.{criterion}", self.name)
        }
    }

    pub fn cases_folder(&self) -> String {
        if self.name.is_empty() {
            "cases".into()
        } else {
            format!("cases/{}", self.name)
        }
    }

    pub fn case(&self, name: &str) -> Option<&Case> {
        self.cases
            .binary_search_by(|case| case.name.as_str().cmp(name))
            .ok()
            .map(|index| &self.cases[index])
    }

    pub fn script_case(&self, script: &str) -> Case {
        Case {
            script: script.into(),
            ..self.template.clone()
        }
    }

    /// Whether runs are compared with stored outputs, rather than judged by a model or a referee.
    pub fn needs_expected(&self) -> bool {
        self.model.is_none() && self.referee.is_none()
    }
}
