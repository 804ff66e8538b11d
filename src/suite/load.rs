//! From `suite.toml` and the files beside it to a checked `Suite`.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use anyhow::{Context, Result};
use toml::Spanned;

use super::spec::{
    self, CaseSpec, Check, Comparison, LimitsSpec, PartSpec, Protocol, SuiteSpec, ToolSpec,
};
use super::{Case, Criterion, Layout, MANIFEST, Part, Store, Suite, Tool, expected};
use super::{DEFAULT_CRITERION, DEFAULT_LIMITS, DEFAULT_POINTS, DEFAULT_WORDING_PERCENT};
use crate::files::{self, Files};
use crate::points::Points;
use crate::sandbox::Limits;
use crate::text::toml_file::TomlFile;
use crate::text::{CodePage, list};

struct Loader<'a> {
    store: &'a Store,
    manifest: &'a TomlFile,
    code_page: CodePage,
}

pub fn suite(store: Store, code_page: CodePage) -> Result<Suite> {
    let manifest = TomlFile {
        name: store.display(MANIFEST),
        text: store.read_text(MANIFEST, code_page)?,
    };
    let spec: SuiteSpec = manifest.parse_version(spec::FORMAT)?;
    let loader = Loader {
        store: &store,
        manifest: &manifest,
        code_page,
    };
    loader.require(
        !spec.part.is_empty(),
        0..0,
        "a suite needs at least one [[part]]",
    )?;
    let is_lone = spec.part.len() == 1;
    let mut parts: Vec<Part> = Vec::new();
    for part in spec.part {
        let span = part
            .get_ref()
            .name
            .as_ref()
            .map_or(part.span(), Spanned::span);
        let part = loader.part(part, apply(DEFAULT_LIMITS, &spec.limits))?;
        loader.require(
            is_lone || !part.name.is_empty(),
            span.clone(),
            "with several parts, each needs a name",
        )?;
        loader.require(
            parts.iter().all(|other| other.name != part.name),
            span,
            "another part has this name",
        )?;
        parts.push(part);
    }
    if let Some(points) = &spec.points {
        loader.adds_up(points, parts.iter().map(Part::points).sum(), "parts")?;
    }
    for language in &spec.language {
        let commands = [
            Some(&language.get_ref().run),
            language.get_ref().build.as_ref(),
        ];
        let is_command =
            |command: &String| shlex::split(command).is_some_and(|words| !words.is_empty());
        loader.require(
            commands.into_iter().flatten().all(is_command),
            language.span(),
            "a command is empty or has an unclosed quote",
        )?;
    }
    let expected_store = store.expected();
    attach_expected(&mut parts, &expected_store, code_page)?;
    let name = spec.name.unwrap_or_else(|| store.name());
    Ok(Suite {
        title: spec.title.unwrap_or_else(|| name.clone()),
        name,
        layout: Layout::Manifest,
        parts,
        report_extensions: spec.report_extensions,
        rand: spec.rand,
        late: spec.late,
        languages: spec.language.into_iter().map(Spanned::into_inner).collect(),
        store,
        expected_store,
        manifest: Some(manifest),
    })
}

fn attach_expected(parts: &mut [Part], store: &Store, code_page: CodePage) -> Result<()> {
    if !parts.iter().any(Part::needs_expected) {
        return Ok(());
    }
    let paths = store.list("")?;
    for part in parts.iter_mut().filter(|part| part.needs_expected()) {
        let folders: Vec<_> = part
            .cases
            .iter()
            .map(|case| part.case_id(&case.name) + "/")
            .collect();
        for (case, folder) in part.cases.iter_mut().zip(folders) {
            let inside = paths[paths.partition_point(|path| *path < folder)..]
                .iter()
                .take_while(|path| path.starts_with(&folder));
            let files = inside
                .map(|path| Ok((path[folder.len()..].into(), store.read(path)?)))
                .collect::<Result<Files>>()?;
            case.expected =
                expected::from_files(files, (!part.batch).then_some(&case.script), code_page)
                    .with_context(|| {
                        format!(
                            "cannot use {}; delete it and bless again",
                            store.display(&folder)
                        )
                    })?;
        }
    }
    Ok(())
}

fn apply(limits: Limits, spec: &LimitsSpec) -> Limits {
    let scaled = |amount: Option<spec::Amount>, unit: u64| {
        amount.map(|amount| (amount.0 * unit as f64).ceil() as u64)
    };
    let cpu_ms = scaled(spec.cpu_seconds, 1000);
    Limits {
        cpu_ms: cpu_ms.unwrap_or(limits.cpu_ms),
        wall_ms: scaled(spec.wall_seconds, 1000)
            .or(cpu_ms.map(|cpu_ms| cpu_ms + 1000))
            .unwrap_or(limits.wall_ms),
        memory_bytes: scaled(spec.memory_mb, 1 << 20).unwrap_or(limits.memory_bytes),
        output_bytes: scaled(spec.output_mb, 1 << 20).unwrap_or(limits.output_bytes),
        file_bytes: scaled(spec.file_mb, 1 << 20).unwrap_or(limits.file_bytes),
        files: scaled(spec.files, 1).unwrap_or(limits.files),
        processes: scaled(spec.processes, 1).unwrap_or(limits.processes),
    }
}

fn is_plain_name(name: &str) -> bool {
    !name.is_empty()
        && name
            .chars()
            .all(|letter| letter.is_alphanumeric() || "-_".contains(letter))
}

impl Loader<'_> {
    fn require(&self, holds: bool, span: Range<usize>, message: &str) -> Result<()> {
        if holds {
            Ok(())
        } else {
            Err(self.manifest.error_at(span, message))
        }
    }

    fn adds_up(&self, stated: &Spanned<Points>, sum: Points, what: &str) -> Result<()> {
        self.require(
            *stated.get_ref() == sum,
            stated.span(),
            &format!(
                "the {what} add up to {sum} points, not {}",
                stated.get_ref()
            ),
        )
    }

    fn file(&self, path: &Spanned<String>) -> Result<(String, Vec<u8>)> {
        let relative = path.get_ref().replace('\\', "/");
        self.require(
            files::stays_inside(&relative),
            path.span(),
            "a suite's files must be inside its folder",
        )?;
        let bytes = self
            .store
            .read(&relative)
            .map_err(|error| self.manifest.error_at(path.span(), &format!("{error:#}")))?;
        Ok((files::base_name(&relative).into(), bytes))
    }

    fn files(&self, paths: &[Spanned<String>]) -> Result<Files> {
        paths.iter().map(|path| self.file(path)).collect()
    }

    fn tool(
        &self,
        spec: Option<&Spanned<ToolSpec>>,
        protocols: &[Option<Protocol>],
        advice: &str,
    ) -> Result<Option<Tool>> {
        let Some((span, spec)) = spec.map(|spec| (spec.span(), spec.get_ref())) else {
            return Ok(None);
        };
        self.require(
            !spec.files.is_empty(),
            span.clone(),
            "list the program's source files",
        )?;
        self.require(protocols.contains(&spec.protocol), span, advice)?;
        let protocol = spec.protocol.unwrap_or(Protocol::Retake);
        Ok(Some(Tool {
            files: self.files(&spec.files)?,
            protocol,
            args: spec.args.clone(),
        }))
    }

    fn comparison(&self, comparison: &Comparison, span: Range<usize>) -> Result<Comparison> {
        for mask in &comparison.masks {
            regex::Regex::new(mask).map_err(|error| {
                self.manifest
                    .error_at(span.clone(), &format!("a mask is not valid: {error}"))
            })?;
        }
        let tolerances = [
            comparison.tolerance,
            comparison.absolute_tolerance,
            comparison.relative_tolerance,
        ];
        self.require(
            tolerances
                .iter()
                .flatten()
                .all(|&tolerance| tolerance >= 0.0),
            span.clone(),
            "a tolerance cannot be negative",
        )?;
        let is_usable = comparison.mode != spec::Mode::Exact || tolerances == [None; 3];
        self.require(
            is_usable,
            span,
            "an exact comparison cannot have a tolerance; use mode = \"tokens\"",
        )?;
        Ok(comparison.clone())
    }

    fn part(&self, spec: Spanned<PartSpec>, limits: Limits) -> Result<Part> {
        let (span, spec) = (spec.span(), spec.into_inner());
        if let Some(name) = &spec.name {
            self.require(
                is_plain_name(name.get_ref()),
                name.span(),
                "use only letters, digits, - and _ in a name",
            )?;
        }
        if let Some(percent) = &spec.wording_percent {
            self.require(
                *percent.get_ref() <= 100,
                percent.span(),
                "a percentage is at most 100",
            )?;
        }
        let judges = [
            spec.model.is_some(),
            spec.checker.is_some(),
            spec.referee.is_some(),
        ];
        self.require(
            judges.iter().filter(|&&is_set| is_set).count() <= 1,
            span.clone(),
            "a part takes only one of model, checker and referee",
        )?;
        self.require(
            !(spec.batch && spec.referee.is_some()),
            span.clone(),
            "a referee needs a dialogue; remove `batch`",
        )?;
        let text =
            |value: &Option<Spanned<String>>| value.as_ref().map(|value| value.get_ref().clone());
        let data = self
            .store
            .read_folder(spec.data.as_ref().map_or("data", |folder| folder.get_ref()))?;
        if let Some(folder) = &spec.data {
            self.require(
                files::stays_inside(folder.get_ref()) && !data.is_empty(),
                folder.span(),
                "the suite has no files in this folder",
            )?;
        }
        let settings = spec.settings.as_ref().map(|path| -> Result<_> {
            let text = crate::text::decode(&self.file(path)?.1, self.code_page).text;
            Ok(TomlFile {
                name: self.store.display(path.get_ref()),
                text,
            })
        });
        let checked = |comparison: &Spanned<Comparison>| {
            self.comparison(comparison.get_ref(), comparison.span())
        };
        let mut part = Part {
            name: text(&spec.name).unwrap_or_default(),
            model: text(&spec.model),
            settings: settings.transpose()?,
            reference: self.files(&spec.reference)?,
            file: spec.file.clone(),
            file_criterion: text(&spec.file_criterion),
            supplied: self.files(&spec.supplied)?,
            fallback: self.files(&spec.fallback)?,
            driver: spec
                .driver
                .as_ref()
                .map(|path| self.file(path))
                .transpose()?,
            data,
            batch: spec.batch,
            optimize: spec.optimize,
            sanitized: spec.sanitized,
            memory_criterion: text(&spec.memory_criterion),
            wording_percent: spec
                .wording_percent
                .as_ref()
                .map_or(DEFAULT_WORDING_PERCENT, |percent| *percent.get_ref()),
            compare_files: spec
                .compare_files
                .iter()
                .map(|(name, how)| Ok((name.clone(), checked(how)?)))
                .collect::<Result<_>>()?,
            checker: self.tool(
                spec.checker.as_ref(),
                &[Some(Protocol::Icpc), Some(Protocol::Testlib)],
                "a checker needs protocol = \"icpc\" or \"testlib\"",
            )?,
            referee: self.tool(
                spec.referee.as_ref(),
                &[None, Some(Protocol::Retake), Some(Protocol::Icpc)],
                "a referee's protocol is \"retake\" or \"icpc\"",
            )?,
            generator: self.tool(
                spec.generator.as_ref(),
                &[None],
                "a generator has no protocol",
            )?,
            rules: spec
                .rule
                .iter()
                .map(|rule| rule.get_ref().clone())
                .collect(),
            template: Case {
                end_of_input: spec.end_of_input,
                criterion: spec
                    .criterion
                    .first()
                    .map_or(DEFAULT_CRITERION, |first| &first.get_ref().id)
                    .into(),
                compare: spec
                    .compare
                    .as_ref()
                    .map(checked)
                    .transpose()?
                    .unwrap_or_default(),
                limits: apply(limits, &spec.limits),
                ..Case::default()
            },
            span: spec.model.as_ref().map_or(span, Spanned::span),
            ..Part::default()
        };
        part.cases = self.cases(&part, &spec.case)?;
        part.criteria = self.criteria(&part, &spec)?;
        self.check_references(&part, &spec)?;
        Ok(part)
    }

    fn criteria(&self, part: &Part, spec: &PartSpec) -> Result<Vec<Criterion>> {
        let mut criteria: Vec<Criterion> = Vec::new();
        for criterion in &spec.criterion {
            let (span, spec::CriterionSpec { id, points, title }) =
                (criterion.span(), criterion.get_ref());
            self.require(
                is_plain_name(id),
                span.clone(),
                "use only letters, digits, - and _ in an id",
            )?;
            self.require(
                criteria.iter().all(|other| other.id != *id),
                span.clone(),
                &format!("`{id}` is listed twice"),
            )?;
            self.require(*points >= Points::ZERO, span, "points cannot be negative")?;
            criteria.push(Criterion {
                id: id.clone(),
                title: title.clone().unwrap_or_else(|| id.clone()),
                points: *points,
            });
        }
        if criteria.is_empty() {
            let has_points = spec.case.iter().any(|case| case.get_ref().points.is_some());
            let of_cases = has_points.then(|| part.cases.iter().map(|case| case.weight).sum());
            let points = spec
                .points
                .as_ref()
                .map(|points| *points.get_ref())
                .or(of_cases)
                .unwrap_or(DEFAULT_POINTS);
            criteria.push(Criterion {
                id: DEFAULT_CRITERION.into(),
                title: "Output".into(),
                points,
            });
        }
        if let Some(points) = &spec.points {
            self.require(
                *points.get_ref() >= Points::ZERO,
                points.span(),
                "points cannot be negative",
            )?;
            self.adds_up(
                points,
                criteria.iter().map(|criterion| criterion.points).sum(),
                "criteria",
            )?;
        }
        Ok(criteria)
    }

    fn check_references(&self, part: &Part, spec: &PartSpec) -> Result<()> {
        let keys = [&spec.file_criterion, &spec.memory_criterion]
            .into_iter()
            .flatten()
            .map(|id| (id.span(), id.get_ref()));
        let of_cases = spec
            .case
            .iter()
            .filter_map(|case| Some((case.span(), case.get_ref().criterion.as_ref()?)));
        let of_rules = spec
            .rule
            .iter()
            .filter_map(|rule| Some((rule.span(), rule.get_ref().criterion.as_ref()?)));
        let ids: Vec<_> = part
            .criteria
            .iter()
            .map(|criterion| &criterion.id)
            .collect();
        for (span, id) in keys.chain(of_cases).chain(of_rules) {
            self.require(
                ids.contains(&id),
                span,
                &format!("this part has no criterion `{id}`; it has {}", list(&ids)),
            )?;
        }
        for (span, rule) in spec.rule.iter().map(|rule| (rule.span(), rule.get_ref())) {
            let needs_names = !matches!(
                rule.check,
                Check::NoGlobals
                    | Check::NoGoto
                    | Check::NoStructs
                    | Check::NotAllInMain
                    | Check::HasComments
            );
            self.require(
                needs_names != rule.names.is_empty(),
                span.clone(),
                if needs_names {
                    "this check needs `names`"
                } else {
                    "this check takes no `names`"
                },
            )?;
            self.require(
                rule.percent.is_none_or(|percent| percent <= 100),
                span,
                "a percentage is at most 100",
            )?;
        }
        Ok(())
    }

    fn cases(&self, part: &Part, specs: &[Spanned<CaseSpec>]) -> Result<Vec<Case>> {
        let folder = part.cases_folder();
        let paths = self.store.list(&folder)?;
        let mut cases = BTreeMap::new();
        for path in paths
            .iter()
            .filter(|path| files::extension(path) == "in" && !path.contains(".files/"))
        {
            let name = path[..path.len() - ".in".len()].to_string();
            let script = self
                .store
                .read_script(&format!("{folder}/{path}"), self.code_page)?;
            cases.insert(
                name.clone(),
                Case {
                    name,
                    script,
                    ..part.template.clone()
                },
            );
        }
        let mut listed = BTreeSet::new();
        for (span, spec) in specs.iter().map(|spec| (spec.span(), spec.get_ref())) {
            let name = &spec.name;
            self.require(
                listed.insert(name),
                span.clone(),
                &format!("`{name}` is listed twice"),
            )?;
            self.require(
                files::stays_inside(name),
                span.clone(),
                "a case's name must be usable as a file name",
            )?;
            self.require(
                spec.points.is_none_or(|points| points >= Points::ZERO),
                span.clone(),
                "points cannot be negative",
            )?;
            self.require(
                spec.plan.is_none() || part.model.is_some(),
                span.clone(),
                "a plan needs a part with a model",
            )?;
            let script = self.store.display(&format!("{folder}/{name}.in"));
            let has_input =
                cases.contains_key(name) || spec.plan.is_some() || part.referee.is_some();
            self.require(
                has_input,
                span.clone(),
                &format!("there is no file {script}"),
            )?;
            let case = cases.remove(name).unwrap_or_else(|| Case {
                name: name.clone(),
                ..part.template.clone()
            });
            let case = Case {
                plan: spec.plan.clone(),
                args: spec.args.clone(),
                exit_code: spec.exit_code.map(i32::from),
                end_of_input: spec.end_of_input.unwrap_or(case.end_of_input),
                criterion: spec.criterion.clone().unwrap_or(case.criterion),
                hidden: spec.hidden,
                memory: spec.memory,
                compare: spec
                    .compare
                    .as_ref()
                    .map_or(Ok(case.compare), |how| self.comparison(how, span.clone()))?,
                limits: apply(case.limits, &spec.limits),
                weight: spec.points.unwrap_or(case.weight),
                hint: spec.hint.clone(),
                span: Some(span),
                ..case
            };
            cases.insert(name.clone(), case);
        }
        for path in &paths {
            if let Some((case, file)) = path
                .split_once(".files/")
                .and_then(|(name, file)| Some((cases.get_mut(name)?, file)))
            {
                case.files
                    .insert(file.into(), self.store.read(&format!("{folder}/{path}"))?);
            }
        }
        Ok(cases.into_values().collect())
    }
}
