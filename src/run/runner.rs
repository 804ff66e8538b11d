//! Running cases against one program. It is built only when a run is not in the cache.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use anyhow::{Result, bail};

use super::spec::{Run, RunSpec};
use super::visible;
use crate::base::cache::Key;
use crate::base::parallel::lock;
use crate::findings::Ability;
use crate::lang::{BuildSpec, Built, Flavour, Lack, Remark, Sources};
use crate::run::build::{Builder, Program};
use crate::suite::spec::Check;
use crate::suite::{Case, JudgeSpec};

type Runs = BTreeMap<Key, Arc<Run>>;

/// One program, with its builds and its runs so far.
pub struct Runner<'a> {
    pub builder: &'a Builder<'a>,
    /// The build that behaviour is judged on.
    spec: BuildSpec,
    builds: Mutex<Vec<(Flavour, Arc<Built>)>>,
    programs: Mutex<Vec<(Flavour, Arc<Program>)>>,
    /// All of a program's runs are one cache entry: a file each would cost as much as a small run.
    key: Key,
    case_count: usize,
    stored: OnceLock<Runs>,
    used: Mutex<Runs>,
    has_new_runs: AtomicBool,
    literals: OnceLock<Arc<[String]>>,
    /// Nothing of it is kept, here or in the cache.
    is_passing: bool,
    /// The same program without the hidden calls or tests, which it could read and print.
    for_visible_cases: Option<Box<Self>>,
}

impl<'a> Runner<'a> {
    /// Runs are kept together for each part and `seed`, so that those of others do not crowd them out.
    pub fn new(
        builder: &'a Builder<'a>,
        part: &JudgeSpec,
        sources: Sources,
        seed: u64,
    ) -> Result<Self> {
        let spec = builder.spec_for(part, sources)?;
        let visible = visible::spec(builder, part, &spec)?;
        let mut runner = Self::of(builder, part, spec, seed);
        runner.for_visible_cases =
            visible.map(|spec| Box::new(Self::of(builder, part, spec, seed)));
        Ok(runner)
    }

    /// For a build under the sanitizer that also stops at an overflow, and whose unset variables are zero.
    pub fn strict(
        builder: &'a Builder<'a>,
        part: &JudgeSpec,
        sources: Sources,
        seed: u64,
    ) -> Result<Self> {
        let spec = BuildSpec {
            flavour: Flavour::Strict,
            ..builder.spec_for(part, sources)?
        };
        Ok(Self::of(builder, part, spec, seed))
    }

    fn of(builder: &'a Builder<'a>, part: &JudgeSpec, spec: BuildSpec, seed: u64) -> Self {
        Self {
            builder,
            key: Key::of(&(
                "runs",
                &spec,
                &spec.sources.adaptation,
                builder.machine(),
                builder.teachers_tools(part),
                (part.rules.iter().any(|rule| rule.check == Check::Linter)).then(|| {
                    builder
                        .linter(&spec.sources)
                        .ok()
                        .map(|it| it.identity().to_string())
                }),
                &part.name,
                seed,
            )),
            spec,
            builds: Mutex::default(),
            programs: Mutex::default(),
            case_count: part.cases.len(),
            stored: OnceLock::new(),
            used: Mutex::default(),
            has_new_runs: AtomicBool::new(false),
            literals: OnceLock::new(),
            is_passing: false,
            for_visible_cases: None,
        }
    }

    /// The runner whose build holds no more of the suite than this case's reader may see.
    pub fn for_case(&self, case: &Case) -> &Self {
        let visible = self.for_visible_cases.as_deref();
        visible.filter(|_| !case.hidden).unwrap_or(self)
    }

    /// For a program that is only tried once, as an edited one is.
    pub fn in_passing(mut self) -> Self {
        // What it prints reaches no student.
        (self.is_passing, self.for_visible_cases) = (true, None);
        self
    }

    /// For a program that is not judged on its speed or by the source rules.
    pub fn built_quickly(mut self) -> Self {
        (self.spec.optimize, self.spec.keeps_expanded) = (false, false);
        self.spec.ignores_warnings = true;
        self.in_passing()
    }

    /// Stands for the program, its tools and this machine.
    pub fn key(&self) -> Key {
        self.key
    }

    pub fn sources(&self) -> &Sources {
        &self.spec.sources
    }

    pub fn literals(&self, part: &JudgeSpec) -> Arc<[String]> {
        self.literals
            .get_or_init(|| self.builder.literals(part, self.sources()).into())
            .clone()
    }

    pub fn can(&self, ability: Ability) -> bool {
        self.builder.can(self.sources(), ability)
    }

    /// The build that behaviour is judged on.
    pub fn built(&self) -> Result<Arc<Built>> {
        self.built_as(self.spec.flavour)
    }

    pub fn built_as(&self, flavour: Flavour) -> Result<Arc<Built>> {
        let mut builds = lock(&self.builds);
        if let Some((_, built)) = builds.iter().find(|(known, _)| *known == flavour) {
            return Ok(built.clone());
        }
        let spec = self.spec_as(flavour);
        let built = Arc::new(if self.is_passing {
            self.builder.build_afresh(&spec)?
        } else {
            self.builder.build(&spec)?
        });
        builds.push((flavour, built.clone()));
        Ok(built)
    }

    /// What its language's linter finds, with these checks or else its usual ones.
    pub fn lint(&self, checks: &[String]) -> Result<Vec<Remark>> {
        if self.is_passing {
            return Ok(Vec::new());
        }
        let linter = self.builder.linter(self.sources())?;
        let key = Key::of(&("lint", &self.spec, checks, linter.identity()));
        (self.builder.cache)
            .get_or_make(key, || linter.run(self.builder.sandbox, &self.spec, checks))
    }

    /// For a program that has failed: what it needs, and this machine does not have.
    pub fn lack(&self) -> Result<Option<Lack>> {
        self.builder.lack(&self.spec, || self.built())
    }

    /// Fails, with the compiler's message, for a program that does not build.
    pub fn program(&self) -> Result<Arc<Program>> {
        self.program_as(self.spec.flavour)
    }

    pub fn run(&self, run: &impl RunSpec) -> Result<Arc<Run>> {
        self.run_as(self.spec.flavour, run)
    }

    pub fn run_as(&self, flavour: Flavour, spec: &impl RunSpec) -> Result<Arc<Run>> {
        let make = || {
            let run = spec.run(self.builder, &*self.program_as(flavour)?)?;
            self.builder.runs_made.fetch_add(1, Ordering::Relaxed);
            anyhow::Ok(Arc::new(run))
        };
        if self.is_passing {
            return make();
        }
        let key = Key::of(&(flavour, std::any::type_name_of_val(spec), spec));
        let stored = self
            .stored
            .get_or_init(|| self.builder.cache.get(self.key).unwrap_or_default());
        let known = stored
            .get(&key)
            .cloned()
            .or_else(|| lock(&self.used).get(&key).cloned());
        let run = match known {
            Some(run) => run,
            None => {
                let run = make()?;
                self.has_new_runs.store(true, Ordering::Relaxed);
                run
            }
        };
        lock(&self.used).insert(key, run.clone());
        Ok(run)
    }

    /// A run that no cache is trusted for.
    pub fn run_afresh(&self, spec: &impl RunSpec) -> Result<Run> {
        spec.run(self.builder, &*self.program()?)
    }

    fn spec_as(&self, flavour: Flavour) -> BuildSpec {
        let keeps_expanded = self.spec.keeps_expanded && flavour == self.spec.flavour;
        BuildSpec {
            flavour,
            keeps_expanded,
            ..self.spec.clone()
        }
    }

    fn program_as(&self, flavour: Flavour) -> Result<Arc<Program>> {
        let mut programs = lock(&self.programs);
        if let Some((_, program)) = programs.iter().find(|(known, _)| *known == flavour) {
            return Ok(program.clone());
        }
        let built = self.built_as(flavour)?;
        if let Some(message) = &built.failure {
            let how = if flavour == self.spec.flavour {
                ""
            } else {
                " with instrumentation"
            };
            let cause = self.lack()?.map(|lack| format!("\n{lack}"));
            bail!(
                "{} does not build{how}:\n{message}{}",
                self.sources().main_path(),
                cause.unwrap_or_default()
            );
        }
        let program = Arc::new(self.builder.install(&self.spec_as(flavour), &built)?);
        programs.push((flavour, program.clone()));
        Ok(program)
    }
}

impl Drop for Runner<'_> {
    /// Also runs after Ctrl-C, which is how an interrupted run resumes.
    fn drop(&mut self) {
        let cache = self.builder.cache;
        if *self.has_new_runs.get_mut() && cache.folder().is_some() {
            let mut runs = std::mem::take(&mut *lock(&self.used));
            // Runs of cases that are gone stay only while they are not the greater part.
            let room = 2 * self.case_count.max(runs.len());
            runs.extend(self.stored.take().into_iter().flatten().take(room));
            cache.put(self.key, &runs);
        }
    }
}
