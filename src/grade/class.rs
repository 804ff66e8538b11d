//! A whole class, in parallel, or one shard of it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::atomic::Ordering;

use anyhow::{Context, Result, bail};
use indicatif::ProgressBar;

pub use super::work::Approach;
use super::{diagnosis, one, work};
use crate::cache::{self, Key};
use crate::decisions::Decisions;
use crate::decisions::lateness::{Deadline, Lateness};
use crate::decisions::overrides::{self, LastSeen, Overrides};
use crate::diagnose::Library;
use crate::engine::Engine;
use crate::intake::{self, Class, Wanted, roster};
use crate::interrupt::Interrupted;
use crate::judge::{Assignment, Bench, vetting};
use crate::judgement::JudgedWork;
use crate::report::folder::{self, Contents};
use crate::report::{Entry, Report, shard};
use crate::score::{RubricEntry, Scheme};
use crate::spool::{Blob, Spool};
use crate::text::list;
use crate::{files, parallel};

/// Every `count`th submission of a class, from the one at `index`.
#[derive(Clone, Copy)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (index, count) = text.split_once('/').unwrap_or_default();
        match (index.parse(), count.parse()) {
            (Ok(index), Ok(count)) if index < count => Ok(Self { index, count }),
            _ => Err("a shard is K/N, where K counts from 0 and is below N"),
        }
    }
}

/// What to grade, and what the teacher has to say about it.
pub struct Request<'a> {
    pub submissions: &'a Path,
    /// The report's folder.
    pub out: &'a Path,
    pub seed: u64,
    pub approach: Approach,
    pub diagnoses: bool,
    pub shows_fixes: bool,
    /// `None` for the file in the report's folder, if there is one.
    pub overrides: Option<&'a Path>,
    pub roster: Option<&'a Path>,
    pub deadline: Option<Deadline<'a>>,
    pub shard: Option<Shard>,
}

/// Whoever waits for a class to be graded.
pub trait Watcher: Sync {
    /// Begins a stage, such as "Grading", of this many submissions.
    fn begin(&self, stage: &str, submissions: usize) -> ProgressBar;
    /// The marks are final, and diagnosis is about to start.
    fn marks_are_known(&self, report: &Report);
}

/// How many builds and runs a stage made.
#[derive(Clone, Copy, Default)]
pub struct Effort {
    pub builds: usize,
    pub runs: usize,
}

/// How grading a class ended.
pub enum Graded {
    Whole {
        contents: Contents,
        grading: Effort,
        diagnosis: Effort,
    },
    /// The report has only those who were finished, of `wanted`.
    Interrupted { report: Report, wanted: usize },
}

/// A class with everything that a person decided about it.
struct Course {
    class: Class,
    lateness: Vec<Lateness>,
    overrides: Overrides,
    scheme: Scheme,
    spool: Spool,
}

/// One submission, done.
struct Finished {
    member: usize,
    entry: Entry,
    /// Its packed judgement, while that waits for diagnosis.
    undiagnosed: Option<Blob>,
    was_attempted: bool,
    missing_tool: Option<String>,
    /// For a shard: its judgement and decisions, packed.
    saved: Option<Vec<u8>>,
}

impl Request<'_> {
    /// Writes nothing but the lock of the overrides; the caller publishes the report.
    pub fn grade(
        &self,
        assignment: &mut Assignment,
        mut engine: Engine,
        watcher: &dyn Watcher,
    ) -> Result<Graded> {
        if let Some(path) = self.overrides_file() {
            assignment.take_answers(&overrides::answers(&path, engine.code_page)?);
        }
        // Outputs are only read.
        engine.allows_unconfined |= self.approach == Approach::Outputs;
        let mut course = self.course(assignment, engine)?;
        files::ensure_outside(self.out, self.submissions)?;
        engine.with_bench(
            assignment,
            self.seed,
            &[self.submissions, self.out],
            |bench| {
                course.class.review.splice(0..0, vetting::warnings(bench)?);
                folder::prepare(self.out)?;
                self.grade_course(bench, &course, watcher)
            },
        )
    }

    fn course(&self, assignment: &Assignment, engine: Engine) -> Result<Course> {
        let wanted = Wanted {
            keeps_everything: self.approach == Approach::Outputs,
            ..assignment.wanted()
        };
        let mut class = intake::class(self.submissions, &wanted)?;
        if let Some(path) = self.roster {
            roster::apply(path, &mut class, engine.code_page)?;
        }
        let lateness = match &self.deadline {
            Some(deadline) => deadline.assess(&assignment.suite.late, &mut class)?,
            None => vec![Lateness::default(); class.submissions.len()],
        };
        let scheme = one::scheme(assignment, engine);
        let earlier = Report::read(self.out).unwrap_or_default();
        if earlier.suite == assignment.suite.name && self.shard.is_none() {
            class.review.extend(self.dropped_decisions(&earlier));
        }
        let overrides = match self.overrides_file() {
            Some(path) => Overrides::load(
                &path,
                &scheme.rubric,
                &class.submissions,
                &last_seen(earlier),
                engine.code_page,
            )?,
            None => Overrides::default(),
        };
        Ok(Course {
            class,
            lateness,
            overrides,
            scheme,
            spool: Spool::default(),
        })
    }

    fn overrides_file(&self) -> Option<PathBuf> {
        let in_report = Some(self.out.join(overrides::FILE_NAME)).filter(|path| path.exists());
        self.overrides.map(PathBuf::from).or(in_report)
    }

    fn decisions(&self) -> Vec<String> {
        let deadline = self.deadline.as_ref();
        let options = [
            ("--due", deadline.is_some()),
            (
                "--submitted",
                deadline.is_some_and(|deadline| deadline.submitted.is_some()),
            ),
            (
                "--extensions",
                deadline.is_some_and(|deadline| deadline.extensions.is_some()),
            ),
            ("--roster", self.roster.is_some()),
            ("--overrides", self.overrides.is_some()),
        ];
        let given = options.into_iter().filter(|&(_, is_given)| is_given);
        given.map(|(option, _)| option.into()).collect()
    }

    /// A warning, if the report that is about to be replaced was made with options that are now left out.
    fn dropped_decisions(&self, earlier: &Report) -> Option<String> {
        let mut dropped: BTreeSet<_> = earlier.decisions.iter().map(String::as_str).collect();
        // Reports of the first release show them only by their effects.
        for work in earlier.works() {
            if work.late.is_some() {
                dropped.insert("--due");
            }
            if work.notes.iter().any(|note| note == roster::ABSENT_NOTE) {
                dropped.insert("--roster");
            }
        }
        for option in self.decisions() {
            dropped.remove(option.as_str());
        }
        (!dropped.is_empty()).then(|| {
            format!(
                "the last report in this folder was graded with {}, and this one without; to keep their effect, grade again with them",
                list(dropped)
            )
        })
    }

    fn grade_course(&self, bench: Bench, course: &Course, watcher: &dyn Watcher) -> Result<Graded> {
        let Shard { index, count } = self.shard.unwrap_or(Shard { index: 0, count: 1 });
        let members: Vec<_> = (index..course.class.submissions.len())
            .step_by(count)
            .collect();

        // Cores that the students cannot keep busy go to their cases.
        let bench_for_each = Bench {
            jobs: (bench.jobs / members.len().max(1)).max(1),
            ..bench
        };
        let mut finished = in_stage(
            watcher.begin("Grading", members.len()),
            &members,
            bench.jobs,
            |&member| {
                let judged = work::judge(
                    bench_for_each,
                    self.approach,
                    &course.class.submissions[member],
                )?;
                let waits = self.diagnoses && diagnosis::is_needed(&judged);
                Ok(self.finish(course, member, judged, waits))
            },
        )?;
        let grading = Effort::so_far(bench);
        let mut report = course.header(bench);
        (report.decisions, report.shows_fixes) = (self.decisions(), self.shows_fixes);
        if finished.len() == members.len() {
            ensure_tools_exist(&finished)?;
            self.diagnose(bench, course, &report, &mut finished, watcher)?;
        }
        let is_whole =
            finished.len() == members.len() && finished.iter().all(|one| one.undiagnosed.is_none());
        if course.marks_wait_for_diagnosis(bench) {
            finished.retain(|one| one.undiagnosed.is_none());
        }
        let (entries, saved): (Vec<_>, Vec<_>) = finished
            .into_iter()
            .map(|one| (one.entry, one.saved))
            .unzip();
        if !is_whole {
            report.fill(entries, &[]);
            return Ok(Graded::Interrupted {
                report,
                wanted: members.len(),
            });
        }
        let suite_path = bench.assignment.suite.store.on_disk().map(files::resolve);
        let mut shard = None;
        if self.shard.is_some() {
            shard = Some(cache::pack(&shard::Saved {
                build: env!("RETAKE_BUILD").into(),
                identity: self.identity(bench, course).hex(),
                index,
                count,
                toolchains: bench.builder.languages.versions(),
                suite_path: suite_path.clone(),
                overridden_groups: course.overrides.groups(),
                header: serde_json::to_string(&report)?,
                scheme: course.scheme.clone(),
                students: saved.into_iter().flatten().collect(),
            }));
            report.shard = Some(format!("{index}/{count}"));
        }
        let details = report.fill(entries, &course.overrides.groups());
        Ok(Graded::Whole {
            contents: Contents {
                report,
                details,
                suite_path,
                shard,
            },
            grading,
            diagnosis: Effort::so_far(bench).since(grading),
        })
    }

    /// Those that an interruption leaves out stay as they are.
    fn diagnose(
        &self,
        bench: Bench,
        course: &Course,
        header: &Report,
        finished: &mut [Finished],
        watcher: &dyn Watcher,
    ) -> Result<()> {
        let waiting: Vec<_> = finished
            .iter()
            .enumerate()
            .filter_map(|(index, one)| Some((index, one.member, one.undiagnosed.clone()?)))
            .collect();
        if waiting.is_empty() {
            return Ok(());
        }
        if !course.marks_wait_for_diagnosis(bench) {
            let mut marks = header.clone();
            marks.fill(finished.iter().map(|one| one.entry.clone()).collect(), &[]);
            watcher.marks_are_known(&marks);
        }
        let (class, alone) = (&course.class.submissions, Bench { jobs: 1, ..bench });
        let find_donors = |index| diagnosis::donors(alone, class, index);
        let library = Library::new(bench.assignment.suite.parts.len(), &find_donors);
        let diagnosed = in_stage(
            watcher.begin("Diagnosing", waiting.len()),
            &waiting,
            bench.jobs,
            |(index, member, packed)| {
                let mut judged: JudgedWork =
                    cache::unpack(&packed.read()?).context("a temporary file is damaged")?;
                diagnosis::add(alone, &library, &class[*member], &mut judged)?;
                Ok((*index, self.finish(course, *member, judged, false)))
            },
        )?;
        for (index, one) in diagnosed {
            finished[index] = one;
        }
        Ok(())
    }

    fn finish(
        &self,
        course: &Course,
        member: usize,
        judged: JudgedWork,
        waits_for_diagnosis: bool,
    ) -> Finished {
        let submission = &course.class.submissions[member];
        let decisions = Decisions {
            lateness: course.lateness[member].clone(),
            manual_criteria: course.overrides.manual_criteria.clone(),
            overrides: course.overrides.bearing_on(submission),
        };
        Finished {
            member,
            undiagnosed: waits_for_diagnosis.then(|| course.spool.put(cache::pack(&judged))),
            entry: Entry::new(&course.scheme, &judged, &decisions, &course.spool),
            was_attempted: !judged.files.is_empty(),
            saved: self
                .shard
                .is_some()
                .then(|| cache::pack(&(&judged, &decisions))),
            missing_tool: judged.missing_tool,
        }
    }

    /// Equal for runs whose shards may be merged.
    fn identity(&self, bench: Bench, course: &Course) -> Key {
        let parts: Vec<_> = bench
            .assignment
            .indices()
            .map(|index| bench.assignment.spec_key(index))
            .collect();
        let Course {
            class,
            lateness,
            overrides,
            scheme,
            spool: _,
        } = course;
        Key::of(&(
            parts,
            scheme,
            &class.submissions,
            lateness,
            &overrides.text,
            self.seed,
            self.approach,
            self.diagnoses,
        ))
    }
}

impl Effort {
    fn so_far(bench: Bench) -> Self {
        Self {
            builds: bench.builder.builds_made.load(Ordering::Relaxed),
            runs: bench.builder.runs_made.load(Ordering::Relaxed),
        }
    }

    fn since(self, earlier: Self) -> Self {
        Self {
            builds: self.builds - earlier.builds,
            runs: self.runs - earlier.runs,
        }
    }
}

/// The results of the items that were done before any interruption.
fn in_stage<T: Sync, R: Send>(
    progress: ProgressBar,
    items: &[T],
    jobs: usize,
    work: impl Fn(&T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let results = parallel::map(items, jobs, |item| work(item).inspect(|_| progress.inc(1)));
    progress.finish_and_clear();
    results
        .into_iter()
        .filter(|result| {
            !result
                .as_ref()
                .is_err_and(|error| error.is::<Interrupted>())
        })
        .collect()
}

impl Course {
    /// An override may name a group that only diagnosis makes.
    fn marks_wait_for_diagnosis(&self, bench: Bench) -> bool {
        bench.assignment.has_slips() || !self.overrides.groups().is_empty()
    }

    /// The report before any submission is added.
    fn header(&self, bench: Bench) -> Report {
        let mut report = one::empty_report(bench, &self.scheme);
        for manual in &self.overrides.manual_criteria {
            let criterion = manual.criterion.clone();
            report.rubric.push(RubricEntry {
                id: criterion.id,
                title: criterion.title,
                max_score: criterion.points,
            });
        }
        report.review = [&self.class.review[..], &self.overrides.review].concat();
        report
    }
}

fn last_seen(report: Report) -> LastSeen {
    LastSeen {
        fingerprints: report
            .works()
            .map(|work| (work.id, work.fingerprint))
            .collect(),
        groups: report
            .groups
            .into_iter()
            .map(|group| (group.id, group.submissions))
            .collect(),
    }
}

/// A tool that nobody could be graded without is the user's error, not a report of blanks.
fn ensure_tools_exist(finished: &[Finished]) -> Result<()> {
    let attempted = finished.iter().filter(|one| one.was_attempted);
    let advice: Option<Vec<_>> = attempted.map(|one| one.missing_tool.as_ref()).collect();
    match advice.as_deref() {
        Some([first, ..]) => bail!("{first}"),
        _ => Ok(()),
    }
}
