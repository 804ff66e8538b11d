//! Running cases against one program. It is built only when a run is not in the cache.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Result, anyhow};
use serde::{Deserialize, Serialize};

use super::Grader;
use crate::build::{Built, Flavour, Program, Sources};
use crate::cache::Key;
use crate::finding::Ruling;
use crate::recording::{Ending, Recording};
use crate::run::{self, ScriptTypist, Setup, Typist};
use crate::suite::Part;

#[derive(Serialize, Deserialize)]
pub struct Run {
    pub recording: Recording,
    pub ruling: Option<Ruling>,
}

pub struct Runner<'a> {
    pub grader: &'a Grader<'a>,
    pub index: usize,
    pub sources: &'a Sources,
    builds: Mutex<Vec<(Flavour, Arc<Built>)>>,
    programs: Mutex<Vec<Arc<Program>>>,
    /// All of a program's runs are one cache entry: a file each would cost as much as a small run.
    key: Key,
    stored: BTreeMap<Key, Arc<Run>>,
    used: Mutex<BTreeMap<Key, Arc<Run>>>,
    has_new_runs: AtomicBool,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<'a> Runner<'a> {
    pub fn new(grader: &'a Grader<'a>, index: usize, sources: &'a Sources) -> Result<Self> {
        let key = Key::of(&(
            "runs",
            grader.builder.key(grader.assignment.part(index), sources)?,
            grader.run_keys[index],
            grader.seed,
        ));
        let (builds, programs, used, has_new_runs) = Default::default();
        Ok(Self {
            grader,
            index,
            sources,
            builds,
            programs,
            key,
            stored: grader.cache.get(key).unwrap_or_default(),
            used,
            has_new_runs,
        })
    }

    pub fn part(&self) -> &'a Part {
        self.grader.assignment.part(self.index)
    }

    /// The build that behaviour is judged on.
    pub fn flavour(&self) -> Flavour {
        if self.part().sanitized && self.sources.is_native() {
            Flavour::Sanitized
        } else {
            Flavour::Plain
        }
    }

    pub fn built(&self, flavour: Flavour) -> Result<Arc<Built>> {
        let mut builds = lock(&self.builds);
        if let Some((_, built)) = builds.iter().find(|(known, _)| *known == flavour) {
            return Ok(built.clone());
        }
        let built = Arc::new(
            self.grader
                .builder
                .build(self.part(), self.sources, flavour)?,
        );
        builds.push((flavour, built.clone()));
        Ok(built)
    }

    /// Fails, with the compiler's message, for a program that does not build.
    pub fn program(&self, flavour: Flavour) -> Result<Arc<Program>> {
        let mut programs = lock(&self.programs);
        if let Some(program) = programs.iter().find(|program| program.flavour == flavour) {
            return Ok(program.clone());
        }
        let built = self.built(flavour)?;
        if let Some(message) = &built.failure {
            let how = if flavour == self.flavour() {
                ""
            } else {
                " with instrumentation"
            };
            return Err(anyhow!(
                "{} does not build{how}:\n{message}",
                self.sources.units[0]
            ));
        }
        let program = Arc::new(self.grader.builder.install(
            self.sources.language,
            flavour,
            &built,
        )?);
        programs.push(program.clone());
        Ok(program)
    }

    /// Runs a case the way that grading does.
    pub fn run(&self, setup: Setup) -> Result<Arc<Run>> {
        let (part, case, builder) = (self.part(), setup.case, &self.grader.builder);
        let for_tools = (part.checker.is_some() || part.referee.is_some()).then_some((
            &case.expected,
            &case.checker_args,
            &case.criterion,
        ));
        self.cached(
            setup,
            &(&case.script, &case.plan, case.end_of_input, for_tools),
            || {
                let program = self.program(self.flavour())?;
                if let Some(tool) = &part.referee {
                    let (recording, ruling) = run::referee::play(
                        builder,
                        &program,
                        &*self.grader.tool(self.index)?,
                        tool,
                        setup,
                    )?;
                    return Ok(Run {
                        recording,
                        ruling: Some(ruling),
                    });
                }
                let mut typist: Box<dyn Typist> = match self.grader.assignment.problem(self.index) {
                    _ if part.batch => Box::new(ScriptTypist::new("", false)),
                    Some(problem) => problem.typist(setup)?,
                    None => Box::new(ScriptTypist::new(&case.script, case.end_of_input)),
                };
                let recording = run::record(builder, &program, setup, typist.as_mut())?;
                let ruling = self.grader.consult_checker(self.index, setup, &recording)?;
                Ok(Run { recording, ruling })
            },
        )
    }

    /// Types the very same lines into another build.
    pub fn rerun(&self, setup: Setup, recording: &Recording, flavour: Flavour) -> Result<Arc<Run>> {
        let script = if self.part().batch {
            setup.case.script.clone()
        } else {
            recording.script()
        };
        let had_end = recording
            .steps
            .iter()
            .any(|step| step.typed == Some(crate::recording::Typed::EndOfInput));
        self.cached(setup, &(flavour, &script, had_end), || {
            let recording = run::record(
                self.grader.builder,
                &*self.program(flavour)?,
                setup,
                &mut ScriptTypist::new(&script, had_end),
            )?;
            Ok(Run {
                recording,
                ruling: None,
            })
        })
    }

    /// The run under the sanitizer, where the part or a crash calls for one.
    pub fn sanitize(&self, setup: Setup, recording: &Recording) -> Result<Option<Arc<Run>>> {
        let part = self.part();
        let is_wanted = setup.case.memory
            || matches!(recording.ending, Ending::Signalled(_))
            || part.cases.iter().all(|case| !case.memory)
            || part.case(&setup.case.name).is_none();
        let is_possible = part.memory_criterion.is_some()
            && self.sources.is_native()
            && recording.ending.limit().is_none();
        (is_wanted && is_possible)
            .then(|| self.rerun(setup, recording, Flavour::Sanitized))
            .transpose()
    }

    fn cached(
        &self,
        setup: Setup,
        input: &impl Serialize,
        make: impl FnOnce() -> Result<Run>,
    ) -> Result<Arc<Run>> {
        let key = Key::of(&(
            input,
            &setup.case.name,
            &setup.case.args,
            &setup.case.files,
            setup.pins,
            setup.limits,
        ));
        let known = self
            .stored
            .get(&key)
            .cloned()
            .or_else(|| lock(&self.used).get(&key).cloned());
        let run = match known {
            Some(run) => run,
            None => {
                let run = Arc::new(make()?);
                self.grader.runs_made.fetch_add(1, Ordering::Relaxed);
                self.has_new_runs.store(true, Ordering::Relaxed);
                run
            }
        };
        lock(&self.used).insert(key, run.clone());
        Ok(run)
    }
}

impl Drop for Runner<'_> {
    /// Also runs after Ctrl-C, which is how an interrupted run resumes.
    fn drop(&mut self) {
        if *self.has_new_runs.get_mut() && self.grader.cache.folder().is_some() {
            let mut runs = std::mem::take(&mut *lock(&self.used));
            // Runs of cases that are gone stay only while they are not the greater part.
            let room = 2 * self.part().cases.len().max(runs.len());
            runs.extend(std::mem::take(&mut self.stored).into_iter().take(room));
            self.grader.cache.put(self.key, &runs);
        }
    }
}
