//! A suite together with the models that its parts name.

use anyhow::{Context, Result, bail, ensure};

use crate::build::{Builder, Sources, is_named, source_extensions};
use crate::intake::Wanted;
use crate::judge::Problem;
use crate::problems;
use crate::report::RubricEntry;
use crate::rng::DEFAULT_SEED;
use crate::run::Setup;
use crate::suite::{Case, Part, Suite};
use crate::text::{CodePage, list, shell_word};

pub struct Assignment {
    pub suite: Suite,
    pub code_page: CodePage,
    /// As the user named it.
    pub argument: String,
    problems: Vec<Option<Box<dyn Problem>>>,
}

impl Assignment {
    pub fn open(argument: &str, code_page: CodePage) -> Result<Self> {
        let mut suite = Suite::open(argument, code_page)?;
        let mut problems = Vec::new();
        for index in 0..suite.parts.len() {
            let span = suite.parts[index].span.clone();
            let problem = problems::for_part(&mut suite.parts[index], code_page)
                .map_err(|error| suite.error_at(span.clone(), &format!("{error:#}")))?;
            let part = &suite.parts[index];
            if let Some(problem) = &problem {
                let missing: Vec<_> = problem
                    .criteria()
                    .iter()
                    .filter(|&id| part.criteria.iter().all(|known| known.id != *id))
                    .collect();
                if !missing.is_empty() {
                    return Err(suite.error_at(
                        span,
                        &format!(
                            "this model needs the criteria {}; give one 0 points to leave it out",
                            list(missing)
                        ),
                    ));
                }
                for case in &part.cases {
                    problem
                        .validate(Setup::new(part, case, DEFAULT_SEED))
                        .map_err(|error| {
                            match case.span.clone().filter(|_| case.plan.is_some()) {
                                Some(span) => suite.error_at(span, &format!("{error:#}")),
                                None => error.context(suite.store.display(&format!(
                                    "{}/{}.in",
                                    part.cases_folder(),
                                    case.name
                                ))),
                            }
                        })?;
                }
            }
            problems.push(problem);
        }
        Ok(Self {
            suite,
            code_page,
            argument: argument.into(),
            problems,
        })
    }

    pub fn part(&self, index: usize) -> &Part {
        &self.suite.parts[index]
    }

    pub fn problem(&self, index: usize) -> Option<&dyn Problem> {
        self.problems[index].as_deref()
    }

    /// Stored outputs were made under the default seed, so only that one can be compared with them.
    pub fn setup<'a>(&'a self, index: usize, case: &'a Case, seed: u64) -> Setup<'a> {
        Setup::new(
            self.part(index),
            case,
            if self.part(index).needs_expected() {
                DEFAULT_SEED
            } else {
                seed
            },
        )
    }

    pub fn ensure_ready_to_grade(&self) -> Result<()> {
        let suite = shell_word(&self.argument);
        for part in &self.suite.parts {
            let folder = self.suite.store.display(&part.cases_folder());
            ensure!(
                !part.cases.is_empty(),
                "there are no cases in {folder}\nPut NAME.in files there, or make one with `retake record {suite} NAME`."
            );
            let unblessed: Vec<_> = part
                .cases
                .iter()
                .filter(|case| part.needs_expected() && case.expected.is_none())
                .map(|case| part.case_id(&case.name))
                .collect();
            if !unblessed.is_empty() {
                bail!(
                    "there is no expected output for {}\nMake it with `retake check {suite} --bless`.",
                    list(unblessed)
                );
            }
        }
        Ok(())
    }

    pub fn reference(&self, builder: &Builder, index: usize) -> Result<Sources> {
        let part = self.part(index);
        ensure!(
            !part.reference.is_empty(),
            "{} has no reference solution; to check a program of your own, pass --submission",
            self.suite.name
        );
        builder
            .select(part, &part.reference)
            .sources
            .with_context(|| {
                format!(
                    "the reference ({}) is no program in a language that the suite knows",
                    list(part.reference.keys())
                )
            })
    }

    /// The sources with part `lender`'s reference in place of the student's file for it, if they use that file.
    pub fn with_reference_of(&self, lender: usize, sources: &Sources) -> Option<Sources> {
        let lender = self.part(lender);
        let name = lender.file.as_ref()?;
        let path = sources
            .files
            .keys()
            .find(|path| **path != sources.units[0] && is_named(path, name))?;
        let mut mended = sources.clone();
        mended
            .files
            .insert(path.clone(), lender.reference.get(name)?.clone());
        Some(mended)
    }

    pub fn rubric(&self) -> Vec<RubricEntry> {
        let of_part = |part: &'_ Part| -> Vec<_> {
            part.criteria
                .iter()
                .map(|criterion| RubricEntry {
                    id: part.criterion_id(&criterion.id),
                    title: criterion.title.clone(),
                    max_score: criterion.points,
                })
                .collect()
        };
        self.suite.parts.iter().flat_map(of_part).collect()
    }

    pub fn wanted(&self, is_outputs: bool) -> Wanted {
        Wanted {
            extensions: source_extensions(&self.suite),
            file_names: self
                .suite
                .parts
                .iter()
                .filter_map(|part| part.file.clone())
                .collect(),
            report_extensions: self.suite.report_extensions.clone(),
            keeps_everything: is_outputs,
            code_page: self.code_page,
        }
    }
}
