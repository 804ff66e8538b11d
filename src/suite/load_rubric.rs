//! A part's criteria and weights, and what refers to them.

use std::collections::BTreeMap;

use anyhow::Result;
use toml::Spanned;

use super::loader::{Loader, is_plain_name};
use super::part::{Case, CaseKind, JudgeSpec, JudgedBy};
use super::rubric::{self, CaseRubric, Criterion, PartRubric};
use super::spec::{self, Check, PartSpec};
use crate::base::points::Points;
use crate::base::text::list;

fn own_weight(case: &Case) -> Option<Points> {
    let weight = case.worth.filter(|_| case.kind == CaseKind::Test)?;
    Points::from_f64(weight).ok()
}

impl Loader<'_> {
    pub fn rubric(&self, spec: &JudgeSpec, written: &PartSpec) -> Result<PartRubric> {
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
                    .or(own_weight(case))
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
        let has_points = listed.values().any(|case| case.points.is_some())
            || spec.cases.iter().any(|case| own_weight(case).is_some());
        let of_cases = has_points.then(|| cases.values().map(|case| case.weight).sum());
        Ok(PartRubric {
            name: spec.name.clone(),
            criteria: self.criteria(written, of_cases)?,
            marking: match spec.judged_by {
                JudgedBy::Model { .. } => rubric::Marking::Cases,
                _ => written.marking,
            },
            wording_percent: value_of(&written.wording_percent)
                .unwrap_or(rubric::DEFAULT_WORDING_PERCENT),
            slip_percent: value_of(&written.slip_percent),
            groups: BTreeMap::new(),
            cases,
        })
    }

    pub fn criteria(&self, spec: &PartSpec, of_cases: Option<Points>) -> Result<Vec<Criterion>> {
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

    pub fn check_references(&self, ids: &[String], spec: &PartSpec) -> Result<()> {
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
                    | Check::NoWarnings
            );
            self.require(
                needs_names != rule.names.is_empty()
                    || matches!(rule.check, Check::NoLoops | Check::Linter),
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
}
