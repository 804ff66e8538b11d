//! From `suite.toml` and the files beside it to a checked `Suite`.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::Result;
use toml::Spanned;

use super::checked::{Layout, MANIFEST, Suite};
use super::exclusions::Exclusions;
use super::loader::{Loader, apply, is_plain_name};
use super::part::{Case, DEFAULT_LIMITS, Given, JudgeSpec, JudgedBy, Part, Tool};
use super::spec::{self, Comparison, PartSpec, Protocol, SuiteSpec, ToolSpec};
use super::store::Store;
use super::{blessed, rubric, secrets};
use crate::base::text::CodePage;
use crate::base::text::toml_file::TomlFile;
use crate::lang::{Languages, Recipe};
use crate::sandbox::Limits;

pub fn suite(store: Store, code_page: CodePage) -> Result<Suite> {
    let manifest = TomlFile {
        name: store.display(MANIFEST),
        text: store.read_text(MANIFEST, code_page)?,
    };
    let spec: SuiteSpec = manifest.parse_version(spec::FORMAT)?;
    let code_page = code_page.or(spec.encoding);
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
    let languages: Vec<_> = spec.language.into_iter().map(Spanned::into_inner).collect();
    secrets::withhold_solutions(&mut parts, &Languages::new(&languages));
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
        languages,
        answers: spec
            .answer
            .into_iter()
            .map(|it| (it.question, it.same))
            .collect(),
        store,
        expected_store,
        manifest: Some(manifest),
    })
}

impl Loader<'_> {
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
        if let Some(table) = &written.build {
            self.add_build(&mut spec, table)?;
        }
        let reference = self.reference(&written.reference)?;
        self.add_tests(&mut spec, &written.tests, &reference)?;
        spec.cases = self.cases(&spec, &written.case)?;
        self.add_calls(&mut spec, span.clone())?;
        self.check_chains(&spec, &written.case)?;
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
            reference,
            build_span: written
                .build
                .as_ref()
                .map(Spanned::span)
                .or(written.tests.first().map(Spanned::span)),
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
            name: text(&written.name).unwrap_or_default(),
            judged_by: self.judged_by(written, span)?,
            file: written.file.clone(),
            file_criterion: text(&written.file_criterion),
            given: Given {
                supplied: self.files(&written.supplied)?,
                driver: written
                    .driver
                    .as_ref()
                    .map(|path| self.file(path))
                    .transpose()?,
            },
            given_by_language: BTreeMap::new(),
            fallback: self.files(&written.fallback)?,
            starter: self.reference(&written.starter)?,
            harness: None,
            recipe: Recipe::default(),
            exclude: Exclusions::default(),
            data: written.data.as_ref().map_or_else(
                || self.store.read_folder("data"),
                |folder| self.folder(folder),
            )?,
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
                worth: written
                    .checker
                    .is_some()
                    .then_some(rubric::DEFAULT_WEIGHT.as_f64()),
                ..Case::default()
            },
            code_page: self.code_page,
            output_code_page: self.code_page,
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
            !written.tests.is_empty(),
        ];
        self.require(
            named.iter().filter(|&&is_named| is_named).count() <= 1,
            span,
            "a part takes only one of model, checker, referee and tests",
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
            let text = crate::base::text::decode(&self.file(path)?.bytes, self.code_page).text;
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
}
