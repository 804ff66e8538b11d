//! Judging one program for one part: build it, run every case, and ask the oracle.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use anyhow::Result;

use super::patience::{self, Patience};
use super::{conclude, exhibit, idle};
use crate::base::cache::Key;
use crate::base::parallel;
use crate::findings::{
    Ability, Answers, Cost, Doubt, Exhibit, Fault, Finding, Judgement, PartOutcome, Verdict,
};
use crate::judge::rules;
use crate::lang::{Flavour, Sources};
use crate::oracle::{Adapted, Oracle, Trial};
use crate::recording::{Ending, Recording};
use crate::run::{Observer, Run, Runner, ScriptedRun, Setup};
use crate::source::syntax::Effort;
use crate::suite::spec::{Check, Rule};
use crate::suite::{Case, Given, JudgeSpec};

/// One program before one part's oracle. Its fields are all that judging sees, and they are also
/// the judgement's key in the cache.
pub struct Examiner<'a> {
    pub part: &'a JudgeSpec,
    pub part_key: Key,
    /// Made from `part` alone.
    pub oracle: &'a dyn Oracle,
    pub runner: Runner<'a>,
    pub seed: u64,
    pub answers: &'a Answers,
    /// Made from the other fields, without the answers.
    pub(super) adapted: OnceLock<Option<Adapted>>,
    pub(super) observer: OnceLock<Option<Observer>>,
}

/// A case with its runs.
#[derive(Clone)]
pub struct Tried<'a> {
    pub setup: Setup<'a>,
    pub run: Arc<Run>,
    pub sanitized: Option<Arc<Run>>,
    literals: Option<Arc<[String]>>,
}

impl Tried<'_> {
    fn trial<'t>(&'t self, answers: &'t Answers) -> Trial<'t> {
        Trial {
            answers,
            setup: self.setup,
            recording: &self.run.recording,
            ruling: &self.run.ruling,
            sanitized: self.sanitized.as_ref().map(|run| &run.recording),
            literals: self.literals.as_deref(),
        }
    }

    fn has_hung(&self) -> bool {
        patience::time_lost(self.setup, self.run.recording.ending).is_some()
    }
}

/// A part that scores nothing because it could not be run at all.
pub fn forfeit(
    part: &JudgeSpec,
    verdict: Verdict,
    summary: String,
    message: String,
) -> PartOutcome {
    let finding = Finding::new(
        &part.criteria[0],
        Fault::NoResult(verdict),
        Cost::Part,
        summary,
    );
    let judgement = Judgement {
        cases: part
            .cases
            .iter()
            .map(|case| conclude::result_of(case, verdict, None))
            .collect(),
        findings: vec![finding.saying(message)],
        ..Judgement::default()
    };
    PartOutcome {
        judgement,
        ..PartOutcome::default()
    }
}

impl<'a> Examiner<'a> {
    pub fn key(&self) -> Key {
        let Self {
            part: _,
            part_key,
            oracle: _,
            runner,
            seed,
            answers,
            adapted: _,
            observer: _,
        } = self;
        Key::of(&("outcome", part_key, runner.key(), seed, answers))
    }

    /// The whole judgement, from the cache if it is there.
    pub fn outcome(&self, jobs: usize) -> Result<PartOutcome> {
        self.runner.builder.cache.get_or_make(self.key(), || {
            let built = self.runner.built()?;
            let outcome = if let Some(message) = &built.failure {
                let summary = format!(
                    "{} does not build",
                    self.part.file.as_deref().unwrap_or("the program")
                );
                forfeit(self.part, Verdict::BuildFailed, summary, message.clone())
            } else {
                let tried = self.try_all(jobs)?;
                let trials = self.trials(&tried);
                exhibit::gather(self.oracle, &trials, self.judge_all(&tried)?)?
            };
            Ok(PartOutcome {
                accommodations: built.accommodations.clone(),
                is_batch: self.part.batch,
                seed: self.seed,
                ..outcome
            })
        })
    }

    pub fn setup<'c>(&self, case: &'c Case) -> Setup<'c>
    where
        'a: 'c,
    {
        Setup::new(self.part, case, self.seed)
    }

    /// Runs a case, and again under the sanitizer where the part or a crash calls for it.
    pub fn try_case<'c>(&self, setup: Setup<'c>) -> Result<Tried<'c>> {
        let mut tried = self.try_without_sanitizer(setup)?;
        if self.wants_sanitizer(setup.case, tried.run.recording.ending) {
            tried.sanitized =
                Some(self.repeat_as(Flavour::Sanitized, setup, &tried.run.recording)?);
        }
        Ok(tried)
    }

    pub fn try_without_sanitizer<'c>(&self, setup: Setup<'c>) -> Result<Tried<'c>> {
        Ok(self.tried(setup, self.oracle.run(&self.runner, setup)?))
    }

    /// A run, to be judged as this program's.
    pub fn tried<'c>(&self, setup: Setup<'c>, run: Arc<Run>) -> Tried<'c> {
        Tried {
            setup,
            run,
            sanitized: None,
            literals: (self.oracle.nature().demands_expected)
                .then(|| self.runner.literals(self.part)),
        }
    }

    /// A run as a report shows it, around what `focus` found.
    pub fn exhibit(&self, tried: &Tried, focus: &Finding) -> Result<Exhibit> {
        exhibit::exhibit(self.oracle, tried.trial(self.answers), Some(focus))
    }

    /// For an edited copy of this program, which is only tried once.
    pub fn of_edited(&self, sources: Sources) -> Result<Self> {
        let mut edited = self.of_other(sources)?;
        edited.runner = edited.runner.in_passing();
        Ok(edited)
    }

    pub fn of_other(&self, sources: Sources) -> Result<Self> {
        Ok(Self {
            runner: Runner::new(self.runner.builder, self.part, sources, self.seed)?,
            adapted: OnceLock::new(),
            observer: OnceLock::new(),
            ..*self
        })
    }

    /// Drops the answers unless they change what this program loses, and gives its judgement then.
    /// What is cached under its key, such as a diagnosis, thus outlasts an answer.
    pub fn with_answers_that_matter(mut self, judgement: &Judgement) -> Result<(Self, Judgement)> {
        static NONE: Answers = Answers::new();
        let answers = std::mem::replace(&mut self.answers, &NONE);
        if !answers.is_empty() {
            let unanswered = self.outcome(1)?.judgement;
            if unanswered.losses() == judgement.losses() {
                return Ok((self, unanswered));
            }
        }
        self.answers = answers;
        Ok((self, judgement.clone()))
    }

    /// How much a search of this program may do.
    pub fn effort(&self) -> Effort {
        let language = self.runner.builder.language_of(self.runner.sources());
        language
            .grammar()
            .map_or(Effort::NONE, |grammar| grammar.idiom.effort)
    }

    /// One of this program's runs, with its events if they can be observed. The first costs a build.
    pub fn observed(&self, setup: Setup, mut recording: Recording) -> Result<Recording> {
        if self.observer.get().is_none() {
            let observer = Observer::of(&self.runner, self.part, self.seed)?;
            self.observer.get_or_init(|| observer);
        }
        if let Some(Some(observer)) = self.observer.get() {
            recording.events = observer.events_of(self.runner.builder, setup, &recording)?;
        }
        Ok(recording)
    }

    /// Types the very same lines into another build.
    pub fn repeat_as(
        &self,
        flavour: Flavour,
        setup: Setup,
        recording: &Recording,
    ) -> Result<Arc<Run>> {
        self.runner
            .run_as(flavour, &ScriptedRun::repeating(setup, recording))
    }

    fn wants_sanitizer(&self, case: &Case, ending: Ending) -> bool {
        let is_possible = self.part.memory_criterion.is_some()
            && self.runner.can(Ability::MemoryChecks)
            && ending.limit().is_none();
        let has_crashed = matches!(ending, Ending::Signalled(_));
        let is_chosen = || {
            case.memory
                || self.part.case(&case.name).is_none()
                || self.part.cases.iter().all(|case| !case.memory)
        };
        is_possible && (has_crashed || is_chosen())
    }

    fn trials<'t>(&'t self, tried: &'t [Tried]) -> Vec<Trial<'t>> {
        tried
            .iter()
            .map(|tried| tried.trial(self.answers))
            .collect()
    }

    fn adapted(&self) -> Result<Option<&Adapted>> {
        if self.adapted.get().is_none() {
            let adapted = self
                .oracle
                .adapt(&self.runner, self.part, self.part_key, self.seed)?;
            self.adapted.get_or_init(|| adapted);
        }
        Ok(self.adapted.get().and_then(Option::as_ref))
    }

    /// The part's cases, as the oracle has fitted them to this program.
    pub fn cases(&self) -> Result<&[Case]> {
        Ok(self
            .adapted()?
            .map_or(&self.part.cases, |adapted| &adapted.cases))
    }

    /// A run of one of `cases`, with what the oracle knew of it beforehand.
    pub fn with_standing<'c>(&self, mut tried: Tried<'c>) -> Result<Tried<'c>> {
        if let Some(Adapted {
            cases, standings, ..
        }) = self.adapted()?
            && let Some(index) = cases
                .iter()
                .position(|case| case.name == tried.setup.case.name)
        {
            Arc::make_mut(&mut tried.run).ruling.standing = standings[index].clone();
        }
        Ok(tried)
    }

    /// The cases that were run, in order. The rest were given up on.
    pub fn try_all(&self, jobs: usize) -> Result<Vec<Tried<'_>>> {
        self.try_some(jobs, |_| true)
    }

    pub fn try_some(
        &self,
        jobs: usize,
        is_wanted: impl Fn(&Case) -> bool,
    ) -> Result<Vec<Tried<'_>>> {
        let cases = self.cases()?.iter().filter(|case| is_wanted(case));
        let setups = Vec::from_iter(cases.map(|case| self.setup(case)));
        let mut patience = Patience::default();
        let mut all = Vec::new();
        for (&setup, ahead) in setups.iter().zip(self.try_ahead(&setups, jobs)) {
            if patience.is_gone_for(setup) {
                continue;
            }
            let tried = if patience.is_short() {
                self.try_case(patience::hurried(setup))?
            } else {
                ahead.unwrap_or_else(|| self.try_case(setup))?
            };
            if patience.accepts(setup, tried.run.recording.ending) {
                all.push(self.with_standing(tried)?);
            }
        }
        Ok(all)
    }

    /// Cases run side by side only until one hangs, since from then on their order decides their limits.
    fn try_ahead<'c>(&self, setups: &[Setup<'c>], jobs: usize) -> Vec<Option<Result<Tried<'c>>>> {
        let must_stop = AtomicBool::new(jobs <= 1);
        parallel::map(setups, jobs, |&setup| {
            if must_stop.load(Ordering::Relaxed) {
                return None;
            }
            let tried = self.try_case(setup);
            if tried.as_ref().map_or(true, Tried::has_hung) {
                must_stop.store(true, Ordering::Relaxed);
            }
            Some(tried)
        })
    }

    /// Judges some runs by themselves, without the source rules.
    pub fn judge(&self, tried: &[Tried]) -> Result<Judgement> {
        conclude::judge(self.oracle, &self.trials(tried))
    }

    /// Judges what was run, and adds the cases that were not, and the source rules.
    pub fn judge_all(&self, tried: &[Tried]) -> Result<Judgement> {
        let mut judgement = self.judge(tried)?;
        if let Some(Adapted { overall, .. }) = self.adapted()? {
            judgement.findings.extend_from_slice(&overall.findings);
            judgement.doubts.extend_from_slice(&overall.doubts);
            judgement.notes.extend_from_slice(&overall.notes);
        }
        self.add_skipped_cases(tried, &mut judgement);
        if let Some(criterion) = &self.part.memory_criterion
            && !self.runner.can(Ability::MemoryChecks)
        {
            judgement.reach(criterion);
            judgement.doubts.push(self.unable(Ability::MemoryChecks));
        }
        if !self.part.rules.is_empty() {
            self.add_source_rules(&mut judgement)?;
        }
        self.oracle.reconcile(&mut judgement);
        idle::withhold_unearned(&self.trials(tried), &mut judgement);
        self.leave_unfollowed_unmarked(&mut judgement);
        Ok(judgement)
    }

    fn add_skipped_cases(&self, tried: &[Tried], judgement: &mut Judgement) {
        const REASON: &str = "the program had hung too often to be given the full time";
        let was_run: BTreeSet<_> = tried.iter().map(|tried| &tried.setup.case.name).collect();
        let skipped: Vec<_> = self
            .part
            .cases
            .iter()
            .filter(|case| !was_run.contains(&case.name))
            .collect();
        if !skipped.is_empty() {
            judgement.doubts.push(Doubt::Skipped(skipped.len()));
        }
        for case in skipped {
            judgement.cases.push(conclude::result_of(
                case,
                Verdict::Skipped,
                Some(REASON.into()),
            ));
            if self.oracle.nature().criteria.is_empty() {
                let finding = Finding::new(
                    &case.criterion,
                    Fault::NoResult(Verdict::Timeout),
                    Cost::Case,
                    REASON,
                );
                judgement.findings.push(finding.in_case(&case.name));
            }
        }
        judgement.cases.sort_by(|a, b| a.name.cmp(&b.name));
    }

    fn unable(&self, ability: Ability) -> Doubt {
        Doubt::Unable {
            ability,
            file: self.runner.sources().main_path().into(),
        }
    }

    fn add_source_rules(&self, judgement: &mut Judgement) -> Result<()> {
        let sources = self.runner.sources();
        let grammar = self.runner.builder.language_of(sources).grammar();
        let can_check = self.runner.can(Ability::SourceRules);
        for rule in &self.part.rules {
            let Some(id) = &rule.criterion else { continue };
            let is_also_run = self.oracle.nature().criteria.contains(&id.as_str())
                || self.part.cases.iter().any(|case| case.criterion == *id);
            if !can_check && !is_also_run {
                judgement.unmarked.insert(id.clone());
            }
            // A rule about one function is no evidence that the function works.
            if can_check && (rule.within.is_none() || !is_also_run) {
                judgement.reach(id);
            }
        }
        let (true, Some(grammar)) = (can_check, grammar) else {
            judgement.doubts.push(self.unable(Ability::SourceRules));
            return Ok(());
        };
        let main_file = sources.text_of(sources.main_path(), self.part.code_page);
        let remarks_for = |rule: &Rule| {
            let mut remarks = match rule.check {
                Check::Linter => self.runner.lint(&rule.names)?,
                _ => self.runner.built_as(Flavour::Lint)?.remarks.clone(),
            };
            let Given { supplied, driver } = &self.part.given;
            let given = supplied
                .keys()
                .chain(driver.iter().map(|driver| &driver.name));
            let is_own = |file: &String| {
                given.clone().all(|name| name != file) && !file.to_lowercase().starts_with("retake")
            };
            remarks.retain(|remark| is_own(&remark.place.file));
            Ok(remarks)
        };
        rules::check(
            self.part,
            grammar,
            &self.runner.built()?.expanded,
            &main_file,
            &remarks_for,
            judgement,
        )
    }

    /// A model that lost the thread of a dialogue cannot say that the rest is missing.
    fn leave_unfollowed_unmarked(&self, judgement: &mut Judgement) {
        if !judgement
            .doubts
            .iter()
            .any(|doubt| matches!(doubt, Doubt::LostThread { .. }))
        {
            return;
        }
        let unreached = self
            .part
            .criteria
            .iter()
            .filter(|id| !judgement.reached.contains(*id));
        judgement.unmarked.extend(unreached.cloned());
    }
}
