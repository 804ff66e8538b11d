//! Making cases, and keeping the few that add something.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use indicatif::ProgressBar;

use super::coverage::Coverage;
use super::{Auditor, Survivor};
use crate::files::Files;
use crate::grade::part::Tried;
use crate::grade::reference;
use crate::grade::runner::Runner;
use crate::recording::Ending;
use crate::rng::{self, Rng};
use crate::run::{self, Setup};
use crate::suite::Case;
use crate::suite::expected::Expected;
use crate::text::{CodePage, count, decode, list};
use crate::{judge, parallel};

pub struct Proposal {
    pub case: Case,
    pub reason: String,
}

/// What a candidate adds: survivors by index, and lines.
struct Gain {
    case: Case,
    catches: BTreeSet<usize>,
    reaches: BTreeSet<String>,
}

impl Auditor<'_> {
    fn scripts(&self, tries: usize) -> Result<BTreeSet<String>> {
        let (grader, part) = (self.reference.grader, self.reference.part());
        let seeds =
            (0..tries).map(|attempt| rng::derive(grader.seed, &format!("generate {attempt}")));
        let Some(tool) = &part.generator else {
            let problem = grader
                .assignment
                .problem(self.reference.index)
                .context("this part has no model and no generator; add generator = { files = [\"gen.py\"] } to it")?;
            return Ok(seeds
                .map(|seed| problem.generate(&mut Rng::new(seed)))
                .collect());
        };
        let generator = grader.builder.teachers_program("generator", &tool.files)?;
        let generate = |&seed: &u64| {
            let arguments = [&tool.args[..], &[(seed >> 33).to_string()]].concat();
            let run = run::tool(
                grader.builder,
                &generator,
                &arguments,
                &Files::new(),
                b"",
                Setup::new(part, &part.template, seed).pins,
            )?;
            ensure!(
                run.ending == Ending::Exited(0),
                "the generator {}: {}",
                run.ending.explain(),
                String::from_utf8_lossy(&run.stderr).trim()
            );
            let script = decode(&run.console(), CodePage::default()).text;
            Ok(if script.ends_with('\n') {
                script
            } else {
                script + "\n"
            })
        };
        parallel::map(&seeds.collect::<Vec<_>>(), self.jobs, generate)
            .into_iter()
            .collect()
    }

    /// `None` for a script that the reference cannot take.
    fn assess(&self, script: &str, survivors: &[Runner]) -> Result<Option<Gain>> {
        let (reference, part) = (self.reference, self.reference.part());
        let mut case = Case {
            name: format!("generated-{}", judge::signature(script)),
            ..part.script_case(script)
        };
        if let Some(problem) = reference.grader.assignment.problem(reference.index) {
            if problem.validate(self.setup(&case)).is_err() {
                return Ok(None);
            }
        } else {
            let recording = reference::record(reference, self.setup(&case))?;
            if reference::ensure_clean("", &case, &recording).is_err() {
                return Ok(None);
            }
            case.expected = Some(Expected {
                computed: Some(reference::computed_words(reference, &recording)),
                recording,
            });
        }
        if self.fails(reference, &case, true)? {
            return Ok(None);
        }
        let coverage = Coverage::of(reference, &Tried::new(reference, self.setup(&case))?)?;
        let mut catches = BTreeSet::new();
        for (index, survivor) in survivors.iter().enumerate() {
            catches.extend(self.fails(survivor, &case, false)?.then_some(index));
        }
        Ok(Some(Gain {
            catches,
            reaches: coverage
                .covered
                .difference(&self.coverage.covered)
                .map(ToString::to_string)
                .collect(),
            case,
        }))
    }

    /// The fewest and shortest of `tries` candidates that together add all that the candidates add.
    pub fn propose(
        &self,
        survivors: &[Survivor],
        tries: usize,
        progress: &ProgressBar,
    ) -> Result<Vec<Proposal>> {
        let scripts = Vec::from_iter(self.scripts(tries)?);
        let runners = survivors
            .iter()
            .map(|survivor| {
                Runner::new(
                    self.reference.grader,
                    self.reference.index,
                    &survivor.sources,
                )
            })
            .collect::<Result<Vec<_>>>()?;
        progress.inc_length(scripts.len() as u64);
        let gains = parallel::map(&scripts, self.jobs, |script| {
            self.assess(script, &runners).inspect(|_| progress.inc(1))
        });
        let mut gains: Vec<Gain> = gains
            .into_iter()
            .filter_map(Result::transpose)
            .collect::<Result<_>>()?;
        ensure!(
            !gains.is_empty(),
            "the reference ran cleanly on none of the {} generated",
            count(scripts.len(), "script")
        );
        let mut proposals = Vec::new();
        loop {
            gains.retain(|gain| !gain.catches.is_empty() || !gain.reaches.is_empty());
            gains.sort_by_key(|gain| {
                (
                    gain.catches.len(),
                    gain.reaches.len(),
                    std::cmp::Reverse(gain.case.script.len()),
                )
            });
            let Some(Gain {
                case,
                catches,
                reaches,
            }) = gains.pop()
            else {
                return Ok(proposals);
            };
            for other in &mut gains {
                (other.catches, other.reaches) =
                    (&other.catches - &catches, &other.reaches - &reaches);
            }
            let places: BTreeSet<_> = catches
                .iter()
                .map(|&index| format!("{}:{}", survivors[index].file, survivors[index].line))
                .collect();
            let reasons = [
                (!catches.is_empty()).then(|| {
                    format!(
                        "catches {} at {}",
                        count(catches.len(), "survivor"),
                        list(places)
                    )
                }),
                (!reaches.is_empty()).then(|| format!("reaches {}", list(reaches))),
            ];
            proposals.push(Proposal {
                case,
                reason: reasons.into_iter().flatten().collect::<Vec<_>>().join("; "),
            });
        }
    }
}
