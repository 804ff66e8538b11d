//! Grading one submission by itself, as a student or an autograder does.

use std::path::Path;

use anyhow::{Context, Result};

use super::diagnosis;
use super::work;
use crate::base::files::resolve;
use crate::diagnose::Library;
use crate::findings::JudgedWork;
use crate::intake::{self, Submission};
use crate::invent::Pools;
use crate::judge::engine::Engine;
use crate::judge::{Assignment, GradingContext, vetting};
use crate::lang::Sources;
use crate::marks::decisions::Decisions;
use crate::marks::score::{Replay, Scheme, SubmissionReport};
use crate::report::{self, Report};
use crate::saved::Approach;

/// One submission's marks, under a report that lists no others.
pub struct Checked {
    pub report: Report,
    pub work: SubmissionReport,
    pub judged: JudgedWork,
}

pub fn grade(
    assignment: &Assignment,
    engine: Engine,
    path: &Path,
    submission: &Submission,
    seed: u64,
    diagnoses: bool,
) -> Result<Checked> {
    engine.with_grading_context(assignment, seed, &[path], |context| {
        let scheme = scheme_at(assignment, engine, path);
        let mut report = empty_report(context, &scheme);
        report.review = vetting::warnings(context)?;
        let mut judged: JudgedWork = work::judge(context, Approach::Programs, submission)?;
        if diagnoses {
            let pools = Pools::new(context);
            let library = Library::new(context, &pools, &|_| Ok(Vec::new()));
            diagnosis::add(context, &library, submission, &mut judged)?;
        }
        Ok(Checked {
            report,
            work: scheme.score(&judged, &Decisions::default()),
            judged,
        })
    })
}

/// For work whose replay commands run in a report's folder.
pub(super) fn scheme(assignment: &Assignment, engine: Engine) -> Scheme {
    Scheme {
        rubric: assignment
            .suite
            .parts
            .iter()
            .map(|part| part.rubric.clone())
            .collect(),
        code_page: assignment.code_page,
        late: assignment.suite.late.clone(),
        replay: Replay {
            suite: assignment.suite.name.clone(),
            options: engine.replay_options(),
            submission: None,
        },
    }
}

/// For work whose replay commands run where this command does.
pub(super) fn scheme_at(assignment: &Assignment, engine: Engine, path: &Path) -> Scheme {
    let mut scheme = scheme(assignment, engine);
    scheme.replay.suite.clone_from(&assignment.argument);
    scheme.replay.submission = Some(path.display().to_string());
    scheme
}

/// A report with no submissions yet.
pub(super) fn empty_report(context: GradingContext, scheme: &Scheme) -> Report {
    let (suite, mut options) = (&context.assignment.suite, scheme.replay.options.clone());
    // The suite may have named it, and whatever reads the report's sources must know.
    let encoding = Engine::encoding_option(context.assignment.code_page);
    options.extend(encoding.filter(|option| !options.contains(option)));
    Report {
        format: report::FORMAT,
        suite: suite.name.clone(),
        title: suite.title.clone(),
        seed: context.seed,
        confined: context.builder.sandbox.protections.missing().is_none(),
        options,
        rubric: scheme.entries(),
        ..Report::default()
    }
}

/// One student's work, without the suite's own files if the suite lies inside it.
pub fn read(assignment: &Assignment, path: &Path) -> Result<Submission> {
    let mut work = intake::one(path, &assignment.wanted())?;
    if let Some(suite) = assignment.suite.store.on_disk()
        && let Ok(inside) = resolve(suite).strip_prefix(resolve(path))
        && inside != Path::new("")
    {
        work.files
            .retain(|file, _| !Path::new(file).starts_with(inside));
    }
    Ok(work)
}

/// A part's program, where the lack of one is an error.
pub(super) fn sources_of(
    context: GradingContext,
    index: usize,
    work: &Submission,
    path: &Path,
) -> Result<Sources> {
    let part = context.assignment.spec(index);
    context
        .builder
        .select(part, &work.contents()?)
        .sources
        .with_context(|| {
            let refusals: String = work
                .refused
                .iter()
                .map(|reason| format!("\n{reason}"))
                .collect();
            format!(
                "there is no {} in {}{refusals}",
                part.file.as_deref().unwrap_or("program"),
                path.display()
            )
        })
}
