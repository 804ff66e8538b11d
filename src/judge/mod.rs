//! From recordings to findings. Nothing here starts a process.

pub mod against_expected;
mod compare;
mod fair;
pub mod memory;
mod tokens;

use anyhow::Result;

use crate::files::Files;
use crate::finding::{Finding, Judgement, Ruling, Verdict};
use crate::recording::Recording;
use crate::rng::Rng;
use crate::run::model::{Console, RecordingConsole};
use crate::run::{ScriptTypist, Setup, Typist};

/// One case, run.
#[derive(Clone, Copy)]
pub struct Trial<'a> {
    pub setup: Setup<'a>,
    pub recording: &'a Recording,
    pub ruling: Option<&'a Ruling>,
    /// The same input again, under the sanitizer.
    pub sanitized: Option<&'a Recording>,
}

/// An assignment whose rules we know, and so can play and judge without stored outputs.
pub trait Problem: Send + Sync {
    /// The criteria that its findings go to. Empty if they go to each case's own.
    fn criteria(&self) -> &'static [&'static str] {
        &[]
    }

    fn play(&self, console: &mut dyn Console, seed: u64) -> Result<()>;

    /// Fails for a case that is not valid.
    fn typist<'a>(&'a self, setup: Setup<'a>) -> Result<Box<dyn Typist + 'a>> {
        Ok(Box::new(ScriptTypist::new(&setup.case.script, false)))
    }

    fn validate(&self, setup: Setup) -> Result<()> {
        self.record(setup).map(drop)
    }

    fn judge(&self, trials: &[Trial]) -> Result<Judgement>;

    /// Judges output files that do not belong to any case. `None` if they are judged case by case.
    fn judge_loose_outputs(&self, _outputs: &Files) -> Option<Judgement> {
        None
    }

    /// Drops findings of the source rules that repeat a fault in behaviour.
    fn reconcile(&self, _judgement: &mut Judgement) {}

    /// What a right program would have shown in this trial.
    fn expected(&self, trial: Trial) -> Result<Recording> {
        self.record(trial.setup)
    }

    /// A random, valid script.
    fn generate(&self, rng: &mut Rng) -> String;

    /// Valid scripts that are simpler than this one, the simplest first.
    fn simpler(&self, script: &str) -> Vec<String>;

    /// Lower is simpler.
    fn weigh(&self, script: &str) -> (usize, usize, usize) {
        (0, script.lines().count(), script.len())
    }

    /// The model's own run of a case.
    fn record(&self, setup: Setup) -> Result<Recording> {
        let (mut typist, inputs) = (self.typist(setup)?, setup.inputs());
        let mut console = RecordingConsole::new(typist.as_mut(), &inputs, setup.part.batch);
        self.play(&mut console, setup.pins.seed)?;
        Ok(console.finish())
    }
}

impl Trial<'_> {
    pub fn name(&self) -> &str {
        &self.setup.case.name
    }

    /// The verdict and finding for a run that did not end by itself.
    pub fn abnormal_end(
        &self,
        criterion: &str,
        cost: crate::finding::Cost,
    ) -> Option<(Verdict, Finding)> {
        let recording = self.recording;
        let exception = recording.uncaught_exception();
        let verdict =
            Verdict::of_ending(recording.ending).or(exception.as_ref().map(|_| Verdict::Crash))?;
        let fault = recording.memory_faults.iter().find(|fault| !fault.is_leak);
        let summary = match (&exception, fault) {
            (Some(exception), _) => format!(
                "the program ended with {}",
                crate::text::shorten(exception.split(':').next().unwrap_or_default(), 80)
            ),
            (_, Some(_)) => "the program uses memory that is not its own".into(),
            _ => format!("the program {}", recording.ending.explain()),
        };
        let message = match (exception, fault) {
            (Some(exception), _) => format!(
                "the program ended with {}",
                crate::text::shorten(&exception, 200)
            ),
            (_, Some(fault)) => memory::describe(fault),
            _ => summary.clone(),
        };
        let finding = Finding::new(criterion, &verdict.to_string(), cost, summary)
            .saying(message)
            .in_case(self.name());
        // What matters is the last line that it was given.
        Some((
            verdict,
            finding
                .at_step(recording.steps.len() - 1)
                .at(fault.and_then(|fault| fault.place.clone())),
        ))
    }

    /// Enters this case with its findings, the first of which explains its verdict.
    pub fn conclude(&self, judgement: &mut Judgement, verdict: Verdict, findings: Vec<Finding>) {
        let message = findings
            .first()
            .filter(|_| verdict != Verdict::Pass)
            .map(|finding| finding.message.clone());
        judgement.record(self.name(), verdict, Some(self.recording.ending), message);
        judgement.findings.extend(
            findings
                .into_iter()
                .map(|finding| finding.in_case(self.name())),
        );
    }
}

/// A short, stable name for some wrong output, so that students who print the same are grouped.
pub fn signature(text: &str) -> String {
    blake3::hash(text.as_bytes()).to_hex()[..8].into()
}
