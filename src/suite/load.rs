//! From `suite.toml` and the files beside it to a checked `Suite`.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use anyhow::Result;
use toml::Spanned;

use super::blessed;
use super::checked::{Layout, MANIFEST, Suite};
use super::part::{Case, DEFAULT_LIMITS, JudgeSpec, JudgedBy, Part, Tool};
use super::rubric::{self, CaseRubric, Criterion, PartRubric};
use super::spec::{
    self, CaseSpec, Check, Comparison, LimitsSpec, PartSpec, Protocol, SuiteSpec, ToolSpec,
};
use super::store::Store;
use crate::files::{self, Files, NamedFile};
use crate::lang::Amount;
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
            is_lone || !part.spec.name.is_empty(),
            span.clone(),
            "with several parts, each needs a name",
        )?;
        loader.require(
            parts.iter().all(|other| other.spec.name != part.spec.name),
            span,
            "another part has this name",
        )?;
        parts.push(part);
    }
    if let Some(points) = &spec.points {
        loader.adds_up(
            points,
            parts.iter().map(|part| part.rubric.points()).sum(),
            "parts",
        )?;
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
    for part in &mut parts {
        blessed::attach(&mut part.spec, &expected_store)?;
    }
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

fn apply(limits: Limits, spec: &LimitsSpec) -> Limits {
    let scaled = |amount: Option<Amount>, unit: u64| {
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

    fn file(&self, path: &Spanned<String>) -> Result<NamedFile> {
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
        Ok(NamedFile {
            name: files::base_name(&relative).into(),
            bytes,
        })
    }

    fn files(&self, paths: &[Spanned<String>]) -> Result<Files> {
        let entry = |path| self.file(path).map(|file| (file.name, file.bytes));
        paths.iter().map(entry).collect()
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
        for (what, patterns) in [
            ("a mask", &comparison.masks),
            ("a pattern of `only`", &comparison.only),
        ] {
            for pattern in patterns {
                regex::Regex::new(pattern).map_err(|error| {
                    self.manifest
                        .error_at(span.clone(), &format!("{what} is not valid: {error}"))
                })?;
            }
        }
        let is_list = |texts: &Vec<String>| {
            texts.len() > 1 && texts.iter().all(|text| !text.trim().is_empty())
        };
        self.require(
            comparison.same.iter().all(is_list),
            span.clone(),
            "each list of `same` needs two texts or more, and none that is empty",
        )?;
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

    fn part(&self, written: Spanned<PartSpec>, limits: Limits) -> Result<Part> {
        let (span, written) = (written.span(), written.into_inner());
        if let Some(name) = &written.name {
            self.require(
                is_plain_name(name.get_ref()),
                name.span(),
                "use only letters, digits, - and _ in a name",
            )?;
        }
        let mut spec = self.judge_spec(&written, span.clone(), limits)?;
        spec.cases = self.cases(&spec, &written.case)?;
        let rubric = self.rubric(&spec, &written)?;
        spec.criteria = rubric
            .criteria
            .iter()
            .map(|criterion| criterion.id.clone())
            .collect();
        self.check_references(&spec.criteria, &written)?;

        let planned = written
            .case
            .iter()
            .filter(|case| case.get_ref().plan.is_some());
        Ok(Part {
            spec,
            rubric,
            reference: self.files(&written.reference)?,
            generator: self.tool(
                written.generator.as_ref(),
                &[None],
                "a generator has no protocol",
            )?,
            span: written.model.as_ref().map_or(span, Spanned::span),
            plan_spans: planned
                .map(|case| (case.get_ref().name.clone(), case.span()))
                .collect(),
        })
    }

    /// Without its cases and criteria.
    fn judge_spec(
        &self,
        written: &PartSpec,
        span: Range<usize>,
        limits: Limits,
    ) -> Result<JudgeSpec> {
        let text =
            |value: &Option<Spanned<String>>| value.as_ref().map(|value| value.get_ref().clone());
        let checked = |how: &Spanned<Comparison>| self.comparison(how.get_ref(), how.span());
        let mut compare_files = BTreeMap::new();
        for (name, how) in &written.compare_files {
            compare_files.insert(name.clone(), checked(how)?);
        }
        let first_criterion = written
            .criterion
            .first()
            .map(|first| first.get_ref().id.as_str());
        Ok(JudgeSpec {
            answers: Default::default(),
            chance: None,
            name: text(&written.name).unwrap_or_default(),
            judged_by: self.judged_by(written, span)?,
            file: written.file.clone(),
            file_criterion: text(&written.file_criterion),
            supplied: self.files(&written.supplied)?,
            fallback: self.files(&written.fallback)?,
            driver: written
                .driver
                .as_ref()
                .map(|path| self.file(path))
                .transpose()?,
            data: self.data(written.data.as_ref())?,
            batch: written.batch,
            optimize: written.optimize,
            sanitized: written.sanitized,
            memory_criterion: text(&written.memory_criterion),
            compare_files,
            criteria: Vec::new(),
            cases: Vec::new(),
            rules: written
                .rule
                .iter()
                .map(|rule| rule.get_ref().clone())
                .collect(),
            template: Case {
                end_of_input: written.end_of_input,
                criterion: first_criterion.unwrap_or(rubric::DEFAULT_CRITERION).into(),
                compare: written
                    .compare
                    .as_ref()
                    .map(checked)
                    .transpose()?
                    .unwrap_or_default(),
                limits: apply(limits, &written.limits),
                ..Case::default()
            },
            code_page: self.code_page,
        })
    }

    fn judged_by(&self, written: &PartSpec, span: Range<usize>) -> Result<JudgedBy> {
        let is_dialogue = !written.batch;
        self.require(
            is_dialogue || written.referee.is_none(),
            span.clone(),
            "a referee needs a dialogue; remove `batch`",
        )?;
        let named = [
            written.model.is_some(),
            written.checker.is_some(),
            written.referee.is_some(),
        ];
        self.require(
            named.iter().filter(|&&is_named| is_named).count() <= 1,
            span,
            "a part takes only one of model, checker and referee",
        )?;

        let of_checkers = [Some(Protocol::Icpc), Some(Protocol::Testlib)];
        if let Some(tool) = self.tool(
            written.checker.as_ref(),
            &of_checkers,
            "a checker needs protocol = \"icpc\" or \"testlib\"",
        )? {
            return Ok(JudgedBy::Checker(tool));
        }
        let of_referees = [None, Some(Protocol::Retake), Some(Protocol::Icpc)];
        if let Some(tool) = self.tool(
            written.referee.as_ref(),
            &of_referees,
            "a referee's protocol is \"retake\" or \"icpc\"",
        )? {
            return Ok(JudgedBy::Referee(tool));
        }
        let Some(model) = &written.model else {
            return Ok(JudgedBy::StoredOutputs);
        };
        let mut settings = None;
        if let Some(path) = &written.settings {
            let text = crate::text::decode(&self.file(path)?.bytes, self.code_page).text;
            settings = Some(TomlFile {
                name: self.store.display(path.get_ref()),
                text,
            });
        }
        Ok(JudgedBy::Model {
            name: model.get_ref().clone(),
            settings,
        })
    }

    fn data(&self, folder: Option<&Spanned<String>>) -> Result<Files> {
        let Some(folder) = folder else {
            return self.store.read_folder("data");
        };
        let data = self.store.read_folder(folder.get_ref())?;
        let is_usable = files::stays_inside(folder.get_ref()) && !data.is_empty();
        self.require(
            is_usable,
            folder.span(),
            "the suite has no files in this folder",
        )?;
        Ok(data)
    }

    fn rubric(&self, spec: &JudgeSpec, written: &PartSpec) -> Result<PartRubric> {
        let listed: BTreeMap<_, _> = written
            .case
            .iter()
            .map(|case| (&case.get_ref().name, case.get_ref()))
            .collect();
        let mut cases = BTreeMap::new();
        for case in &spec.cases {
            let listed = listed.get(&case.name);
            let rubric = CaseRubric {
                criterion: case.criterion.clone(),
                weight: listed
                    .and_then(|listed| listed.points)
                    .unwrap_or(rubric::DEFAULT_WEIGHT),
                hint: listed.and_then(|listed| listed.hint.clone()),
            };
            cases.insert(case.name.clone(), rubric);
        }
        for percent in written.wording_percent.iter().chain(&written.slip_percent) {
            self.require(
                *percent.get_ref() <= 100,
                percent.span(),
                "a percentage is at most 100",
            )?;
        }
        let value_of =
            |percent: &Option<Spanned<u32>>| percent.as_ref().map(|percent| *percent.get_ref());
        let total_weight = cases.values().map(|case| case.weight).sum();
        Ok(PartRubric {
            name: spec.name.clone(),
            criteria: self.criteria(written, total_weight)?,
            wording_percent: value_of(&written.wording_percent)
                .unwrap_or(rubric::DEFAULT_WORDING_PERCENT),
            slip_percent: value_of(&written.slip_percent),
            cases,
        })
    }

    fn criteria(&self, spec: &PartSpec, total_weight: Points) -> Result<Vec<Criterion>> {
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
            let of_cases = has_points.then_some(total_weight);
            let points = spec
                .points
                .as_ref()
                .map(|points| *points.get_ref())
                .or(of_cases)
                .unwrap_or(rubric::DEFAULT_POINTS);
            criteria.push(Criterion::of_output(points));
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

    fn check_references(&self, ids: &[String], spec: &PartSpec) -> Result<()> {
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

        for (span, id) in keys.chain(of_cases).chain(of_rules) {
            self.require(
                ids.contains(id),
                span,
                &format!("this part has no criterion `{id}`; it has {}", list(ids)),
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

    fn cases(&self, part: &JudgeSpec, specs: &[Spanned<CaseSpec>]) -> Result<Vec<Case>> {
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
                .read_text(&format!("{folder}/{path}"), self.code_page)?;
            let mut case = Case {
                name: name.clone(),
                has_final_line_end: script.ends_with('\n'),
                script,
                ..part.template.clone()
            };
            if !part.batch {
                case.set_final_line_end(true);
            }
            cases.insert(name, case);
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
                spec.plan.is_none() || matches!(part.judged_by, JudgedBy::Model { .. }),
                span.clone(),
                "a plan needs a part with a model",
            )?;
            let script = self.store.display(&format!("{folder}/{name}.in"));
            let has_input = cases.contains_key(name)
                || spec.plan.is_some()
                || matches!(part.judged_by, JudgedBy::Referee(_));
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
