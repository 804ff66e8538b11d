//! A part's cases, from its folder and its entries in `suite.toml`.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use anyhow::{Context, Result, ensure};
use toml::Spanned;

use super::loader::{Loader, apply};
use super::part::{Case, CaseKind, JudgeSpec, JudgedBy};
use super::spec::CaseSpec;
use super::{arguments, test_list};
use crate::base::files::{self, Files};
use crate::base::points::Points;
use crate::base::text::{list, signature};
use crate::lang::{CASE_FILE, Harness, typed_in};

const LARGEST_CALLS: usize = 1 << 20;

impl Loader<'_> {
    pub fn cases(&self, part: &JudgeSpec, specs: &[Spanned<CaseSpec>]) -> Result<Vec<Case>> {
        let folder = part.cases_folder();
        let paths = self.store.list(&folder)?;
        let mut cases = self.scripts(part, &paths)?;
        let mut is_listed_wholly = true;
        for file in part.test_files() {
            ensure!(
                cases
                    .values()
                    .all(|case: &Case| case.kind == CaseKind::Test),
                "{} has cases, and its part has `tests`; give each kind a part of its own",
                self.store.display(&folder)
            );
            let tests = test_list::read(part, file, &self.store.expected())?;
            is_listed_wholly &= tests.is_some();
            for (test, marking) in tests.into_iter().flatten() {
                let case = Case {
                    hidden: marking.hidden,
                    reference_share: marking.reference_share,
                    worth: marking.weight.map(Points::as_f64),
                    ..test_list::case(part, file, &test)
                };
                cases.insert(case.name.clone(), case);
            }
        }
        // Until then, nobody knows which tests there are.
        if !is_listed_wholly {
            return Ok(Vec::new());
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
            let lack = match part.test_files() {
                [] => format!("there is no file {script}"),
                _ => format!("there is no such test; there are {}", list(cases.keys())),
            };
            self.require(has_input, span.clone(), &lack)?;
            let case = cases.remove(name).unwrap_or_else(|| Case {
                name: name.clone(),
                ..part.template.clone()
            });
            let case = Case {
                plan: spec.plan.clone(),
                args: if spec.args.is_empty() {
                    case.args
                } else {
                    spec.args.clone()
                },
                exit_code: spec.exit_code.map(i32::from),
                after: spec.after.clone(),
                worth: case
                    .worth
                    .map(|worth| spec.points.map_or(worth, Points::as_f64)),
                end_of_input: spec.end_of_input.unwrap_or(case.end_of_input),
                criterion: spec.criterion.clone().unwrap_or(case.criterion),
                hidden: spec.hidden || case.hidden,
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

    fn scripts(&self, part: &JudgeSpec, paths: &[String]) -> Result<BTreeMap<String, Case>> {
        let mut cases = BTreeMap::new();
        for path in paths.iter().filter(|path| !path.contains(".files/")) {
            let kind = match files::extension(path).as_str() {
                "in" => CaseKind::Input,
                "calls" => CaseKind::Calls,
                _ => continue,
            };
            let name = path
                .rsplit_once('.')
                .map_or("", |(name, _)| name)
                .to_string();
            let path = format!("{}/{path}", part.cases_folder());
            let script = self.store.read_text(&path, self.code_page)?;
            let mut case = Case {
                name: name.clone(),
                kind,
                has_final_line_end: script.ends_with('\n'),
                script,
                ..part.template.clone()
            };
            if kind == CaseKind::Calls {
                let is_call = |line: &str| !line.is_empty() && !line.starts_with(['#', '/', '<']);
                ensure!(
                    case.script.lines().map(str::trim).any(is_call),
                    "{} has no call",
                    self.store.display(&path)
                );
                ensure!(
                    case.script.len() <= LARGEST_CALLS,
                    "{} is larger than the limit of 1 MiB",
                    self.store.display(&path)
                );
                (case.has_final_line_end, case.typed) = (true, typed_in(&case.script));
                case.files
                    .insert(CASE_FILE.into(), signature(&name).into_bytes());
            }
            if !part.batch || kind == CaseKind::Calls {
                case.set_final_line_end(true);
            }
            ensure!(
                cases.insert(name, case).is_none(),
                "{} has the name of another case; rename one",
                self.store.display(&path)
            );
        }
        for path in paths.iter().filter(|path| arguments::is_file_of(path)) {
            let whole = format!("{}/{path}", part.cases_folder());
            let text = self.store.read_text(&whole, self.code_page)?;
            for (name, args) in
                arguments::cases(path, &text).with_context(|| self.store.display(&whole))?
            {
                let case = cases.entry(name.clone()).or_insert_with(|| Case {
                    name,
                    ..part.template.clone()
                });
                ensure!(
                    case.args.is_empty() && case.kind == CaseKind::Input,
                    "{} gives arguments to {}, which has some already, or is a .calls file; rename one",
                    self.store.display(&whole),
                    case.name
                );
                case.args = args;
            }
        }
        Ok(cases)
    }

    pub fn add_tests(
        &self,
        part: &mut JudgeSpec,
        paths: &[Spanned<String>],
        reference: &Files,
    ) -> Result<()> {
        let mut names = Vec::new();
        for path in paths {
            let file = self.file(path)?;
            self.require(
                ["py", "java"].contains(&files::extension(&file.name).as_str()),
                path.span(),
                "a test file is Python, for unittest or pytest, or Java, for JUnit; `retake init` makes cases of doctests",
            )?;
            self.require(
                part.given.driver.is_none() && part.recipe.make.is_none(),
                path.span(),
                "tests run by themselves, without a `driver` or a Makefile",
            )?;
            // It holds fixtures, and no tests.
            names.extend((file.name != "conftest.py").then(|| file.name.clone()));
            part.given.supplied.insert(file.name, file.bytes);
        }
        if !names.is_empty() {
            (part.judged_by, part.harness, part.batch) =
                (JudgedBy::Tests, Some(Harness::Tests(names)), true);
            // The tests import the student's file by the name of the reference's.
            if part.file.is_none() && reference.len() == 1 {
                part.file = reference
                    .keys()
                    .next()
                    .map(|path| files::base_name(path).into());
            }
        }
        Ok(())
    }

    pub fn add_calls(&self, part: &mut JudgeSpec, span: Range<usize>) -> Result<()> {
        let of_calls = part
            .cases
            .iter()
            .filter(|case| case.kind == CaseKind::Calls);
        let scripts: BTreeMap<_, _> = of_calls
            .map(|case| (signature(&case.name), case.script.clone()))
            .collect();
        if !scripts.is_empty() {
            let is_plain = matches!(part.judged_by, JudgedBy::StoredOutputs)
                && part.given.driver.is_none()
                && part.recipe.make.is_none();
            self.require(is_plain, span, "retake makes the calls of .calls files itself, so their part can have no driver, Makefile, checker, referee or model")?;
            let keeps_main = scripts.len() < part.cases.len();
            part.batch |= !keeps_main;
            part.harness = Some(Harness::Calls {
                scripts,
                keeps_main,
            });
        }
        Ok(())
    }

    pub fn check_chains(&self, part: &JudgeSpec, specs: &[Spanned<CaseSpec>]) -> Result<()> {
        for spec in specs {
            let (Some(earlier), Some(case)) =
                (&spec.get_ref().after, part.case(&spec.get_ref().name))
            else {
                continue;
            };
            let is_scripted = matches!(
                part.judged_by,
                JudgedBy::StoredOutputs | JudgedBy::Checker(_)
            );
            self.require(
                is_scripted,
                spec.span(),
                "`after` is for cases with scripts, not for a model or a referee",
            )?;
            self.require(
                part.case(earlier).is_some(),
                spec.span(),
                &format!("`after` names `{earlier}`, and this part has no such case"),
            )?;
            self.require(
                part.before(case).len() < part.cases.len(),
                spec.span(),
                "`after` leads round in a circle",
            )?;
        }
        Ok(())
    }
}
