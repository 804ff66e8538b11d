//! A part's cases, from its folder and its entries in `suite.toml`.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use toml::Spanned;

use super::loader::{Loader, apply};
use super::part::{Case, JudgeSpec, JudgedBy};
use super::spec::CaseSpec;
use crate::files;
use crate::points::Points;

impl Loader<'_> {
    pub fn cases(&self, part: &JudgeSpec, specs: &[Spanned<CaseSpec>]) -> Result<Vec<Case>> {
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
                after: spec.after.clone(),
                worth: spec
                    .points
                    .map(Points::as_f64)
                    .filter(|_| case.worth.is_some())
                    .or(case.worth),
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
