//! Testing the tests: which faulty versions of the reference does a suite let through?

mod coverage;
pub mod generate;
mod mutate;

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use indicatif::ProgressBar;
use serde::Serialize;

use crate::build::{Flavour, Language, Sources};
use crate::files::base_name;
use crate::finding::Judgement;
use crate::grade::part::{self, Tried};
use crate::grade::reference;
use crate::grade::runner::Runner;
use crate::judge::memory;
use crate::parallel;
use crate::recording::Place;
use crate::rng::{self, Rng};
use crate::run::Setup;
use crate::sandbox::Limits;
use crate::suite::Case;
use crate::text::{decode, list};
use coverage::Coverage;
use mutate::Mutant;

/// Many mutants loop for ever, so they get a share of the time if the reference needs far less still.
const MUTANT_TIME_DIVISOR: u64 = 4;

#[derive(Default, Serialize)]
pub struct Audit {
    pub format: u32,
    pub suite: String,
    pub seed: u64,
    /// Those that compile, and not to the same code as the reference.
    pub mutants: usize,
    pub caught: usize,
    pub not_compiling: usize,
    pub same_code: usize,
    pub lines: usize,
    pub lines_covered: usize,
    pub uncovered: Vec<String>,
    pub warnings: Vec<String>,
    pub survivors: Vec<Survivor>,
}

#[derive(Serialize)]
pub struct Survivor {
    pub file: String,
    pub line: usize,
    pub kind: &'static str,
    /// Whether any case runs its line.
    pub covered: bool,
    pub diff: String,
    #[serde(skip)]
    pub sources: Sources,
}

enum Fate {
    DoesNotCompile,
    SameCode,
    Caught,
    Survives(Sources),
}

pub struct Auditor<'a> {
    pub reference: &'a Runner<'a>,
    pub jobs: usize,
    /// The reference's own faults, which say nothing about a mutant.
    known_faults: BTreeSet<(String, String, Option<String>)>,
    /// The criteria that the reference gives evidence for.
    reached: BTreeSet<String>,
    time_divisor: u64,
    coverage: Coverage,
}

fn faults(judgement: &Judgement) -> impl Iterator<Item = (String, String, Option<String>)> {
    judgement.findings.iter().map(|finding| {
        (
            finding.criterion.clone(),
            finding.fault.clone(),
            finding.case.clone(),
        )
    })
}

impl<'a> Auditor<'a> {
    /// Runs the reference itself first, and notes what is wrong with it.
    pub fn new(reference: &'a Runner<'a>, jobs: usize, warnings: &mut Vec<String>) -> Result<Self> {
        let (part, name) = (reference.part(), &reference.sources.units[0]);
        reference.program(reference.flavour())?;
        let tried = part::try_all(reference, jobs)?;
        let judgement = part::judge(reference, &tried)?;
        for findings in crate::score::faults(part, &judgement.findings) {
            warnings.push(format!(
                "{name} fails its own suite: {} ({})",
                findings[0].message,
                list(findings.iter().filter_map(|finding| finding.case.as_ref()))
            ));
        }
        let mut auditor = Self {
            reference,
            jobs,
            known_faults: faults(&judgement).collect(),
            reached: judgement.reached.clone(),
            time_divisor: MUTANT_TIME_DIVISOR,
            coverage: Coverage::default(),
        };
        let examine = |tried: &Tried| -> Result<_> {
            let (recording, case) = (&tried.run.recording, tried.setup.case);
            let typed = Case {
                script: if part.batch {
                    case.script.clone()
                } else {
                    recording.script()
                },
                end_of_input: true,
                ..case.clone()
            };
            let again = |setup: Setup| {
                reference::record(
                    reference,
                    Setup {
                        case: &typed,
                        ..setup
                    },
                )
            };
            let hurried = again(Setup {
                limits: shortened(tried.setup.limits, 4 * MUTANT_TIME_DIVISOR),
                ..tried.setup
            })?;
            let is_repeatable = hurried.ending.is_timeout()
                || !recording.ending.is_exit()
                || (hurried.console(), &hurried.files) == (recording.console(), &recording.files);
            // Stored outputs hold students to the reference's own way of drawing numbers.
            let pins = Setup::new(
                part,
                case,
                rng::derive(reference.grader.seed, "another day"),
            )
            .pins;
            let is_steady = !part.needs_expected()
                || part.checker.is_some()
                || again(Setup {
                    pins,
                    ..tried.setup
                })?
                .console()
                    == recording.console();
            if !reference.sources.is_native() {
                return Ok((
                    hurried.ending.is_timeout(),
                    is_repeatable,
                    is_steady,
                    None,
                    Coverage::default(),
                ));
            }
            let fault = reference
                .rerun(tried.setup, recording, Flavour::Sanitized)?
                .recording
                .memory_faults
                .first()
                .map(memory::describe);
            Ok((
                hurried.ending.is_timeout(),
                is_repeatable,
                is_steady,
                fault,
                Coverage::of(reference, tried)?,
            ))
        };
        let mut seen = BTreeSet::new();
        for (tried, result) in tried.iter().zip(parallel::map(&tried, jobs, examine)) {
            let (is_slow, is_repeatable, is_steady, fault, coverage) = result?;
            auditor.time_divisor = if is_slow { 1 } else { auditor.time_divisor };
            auditor.coverage.add(coverage);
            let found = [
                (!is_repeatable).then(|| "is not repeatable: two runs of one case differ".to_string()),
                (is_repeatable && !is_steady).then(|| "is not repeatable without the pinned clock and seed, so a right program that draws differently would fail; use a mask, a checker or a referee".into()),
                fault.map(|fault| format!("has a memory error at {fault}")),
            ];
            warnings.extend(
                found
                    .into_iter()
                    .flatten()
                    .filter(|warning| seen.insert(warning.clone()))
                    .map(|warning| format!("{name} {warning} ({})", tried.setup.case.name)),
            );
        }
        Ok(auditor)
    }

    fn text_of(&self, path: &str) -> String {
        decode(
            &self.reference.sources.files[path],
            self.reference.grader.assignment.code_page,
        )
        .text
    }

    /// Adds this part's mutants to `audit`. With `most`, the seed chooses which.
    pub fn run(
        &self,
        audit: &mut Audit,
        most: Option<usize>,
        progress: &ProgressBar,
    ) -> Result<()> {
        let sources = self.reference.sources;
        ensure!(
            sources.language == Language::C,
            "mutants can be made only of C, and {} is not",
            sources.units[0]
        );
        let mut mutants = Vec::new();
        for path in &sources.units {
            mutants.extend(mutate::mutants(path, &self.text_of(path))?);
        }
        if let Some(most) = most {
            Rng::new(self.reference.grader.seed).shuffle(&mut mutants);
            mutants.truncate(most);
            mutants.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
        }
        progress.inc_length(mutants.len() as u64);
        let fates = parallel::map(&mutants, self.jobs, |mutant| {
            self.fate(mutant).inspect(|_| progress.inc(1))
        });
        for (mutant, fate) in mutants.iter().zip(fates) {
            match fate? {
                Fate::DoesNotCompile => audit.not_compiling += 1,
                Fate::SameCode => audit.same_code += 1,
                Fate::Caught => audit.caught += 1,
                Fate::Survives(sources) => {
                    let (original, place) = (
                        self.text_of(&mutant.file),
                        Place {
                            file: base_name(&mutant.file).into(),
                            line: mutant.line,
                        },
                    );
                    let changed = mutant.apply(&original);
                    let diff = similar::TextDiff::from_lines(&original, &changed);
                    let lines = diff
                        .iter_all_changes()
                        .filter(|change| change.tag() != similar::ChangeTag::Equal);
                    let diff = lines
                        .map(|change| format!("{} {}\n", change.tag(), change.value().trim()))
                        .collect();
                    let covered = self.coverage.covered.contains(&place)
                        || !self.coverage.lines.contains(&place);
                    audit.survivors.push(Survivor {
                        file: place.file,
                        line: mutant.line,
                        kind: mutant.kind,
                        covered,
                        diff,
                        sources,
                    });
                }
            }
        }
        audit.mutants = audit.caught + audit.survivors.len();
        audit.lines += self.coverage.lines.len();
        audit.lines_covered += self.coverage.covered.len();
        audit.uncovered.extend(
            self.coverage
                .lines
                .difference(&self.coverage.covered)
                .map(Place::to_string),
        );
        Ok(())
    }

    fn fate(&self, mutant: &Mutant) -> Result<Fate> {
        let mut sources = self.reference.sources.clone();
        sources.files.insert(
            mutant.file.clone(),
            mutant.apply(&self.text_of(&mutant.file)).into_bytes(),
        );
        let runner = Runner::new(self.reference.grader, self.reference.index, &sources)?;
        let is_same = |flavour| {
            anyhow::Ok(runner.built(flavour)?.files == self.reference.built(flavour)?.files)
        };
        if runner.built(runner.flavour())?.failure.is_some() {
            return Ok(Fate::DoesNotCompile);
        } else if is_same(runner.flavour())? {
            return Ok(Fate::SameCode);
        }
        // The sanitizer's build is the dearest, so it waits until every plain run has passed.
        for case in &runner.part().cases {
            if self.fails(&runner, case, false)? {
                return Ok(Fate::Caught);
            }
        }
        let tried = runner
            .part()
            .cases
            .iter()
            .map(|case| Tried::new(&runner, self.setup(case)))
            .collect::<Result<Vec<_>>>()?;
        let judgement = part::judge(&runner, &tried)?;
        if faults(&judgement).any(|fault| !self.known_faults.contains(&fault))
            || !judgement.reached.is_superset(&self.reached)
        {
            return Ok(Fate::Caught);
        }
        let fate = if is_same(Flavour::Optimized)? {
            Fate::SameCode
        } else {
            Fate::Survives(sources.clone())
        };
        Ok(fate)
    }

    fn setup<'c>(&'c self, case: &'c Case) -> Setup<'c> {
        let setup = self.reference.grader.assignment.setup(
            self.reference.index,
            case,
            self.reference.grader.seed,
        );
        Setup {
            limits: shortened(setup.limits, self.time_divisor),
            ..setup
        }
    }

    fn fails(&self, runner: &Runner, case: &Case, with_sanitizer: bool) -> Result<bool> {
        let setup = self.setup(case);
        let tried = if with_sanitizer {
            Tried::new(runner, setup)?
        } else {
            Tried {
                setup,
                run: runner.run(setup)?,
                sanitized: None,
            }
        };
        Ok(
            faults(&runner.grader.judge(runner.index, &[tried.trial()])?)
                .any(|fault| !self.known_faults.contains(&fault)),
        )
    }
}

fn shortened(limits: Limits, divisor: u64) -> Limits {
    Limits {
        cpu_ms: limits.cpu_ms / divisor,
        wall_ms: limits.wall_ms / divisor,
        ..limits
    }
}
