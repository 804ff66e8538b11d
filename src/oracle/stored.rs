//! Judging by the reference's stored outputs.

use std::sync::{Arc, LazyLock, OnceLock};

use anyhow::{Context as _, Result};
use regex::bytes::{NoExpand, Regex};

use super::assessment::{Assessment, Opinion, Trial};
use super::contract::{Nature, Oracle};
use crate::compare::{self, ByteOutcome, Context, Difference, Vocabulary};
use crate::judgement::{Cost, Doubt, Fault, Finding};
use crate::recording::{Recording, Step};
use crate::run::{Run, Runner, ScriptedRun, Setup};
use crate::sandbox::Wiring;
use crate::suite::expected::Expected;
use crate::suite::spec::{Comparison, Mode};
use crate::suite::{Case, JudgeSpec};
use crate::text::{list, signature};
use crate::{files, interrupt};

/// Under the `fair` comparison, a screen with less than this that is not text is still prose.
const MOST_BINARY_IN_PROSE: f64 = 0.1;

/// Compares each run with what the reference printed and wrote.
#[derive(Default)]
pub struct StoredOutputs {
    /// Visible cases learn from each other alone, so that the students' copy judges them alike.
    visible_vocabulary: OnceLock<Vocabulary>,
    whole_vocabulary: OnceLock<Vocabulary>,
}

/// One case, with what it should show.
struct Comparer<'a> {
    oracle: &'a StoredOutputs,
    part: &'a JudgeSpec,
    case: &'a Case,
    expected: &'a Expected,
    doubts: Vec<Doubt>,
}

impl Oracle for StoredOutputs {
    fn nature(&self) -> Nature {
        Nature {
            needs_expected: true,
            demands_expected: true,
            ..Nature::default()
        }
    }

    fn assess(&self, trials: &[Trial]) -> Result<Assessment> {
        let mut assessment = Assessment::default();
        for trial in trials {
            interrupt::check()?;
            let mut comparer = self.comparer(trial.setup)?;
            assessment.add(trial, comparer.opinion(trial.recording));
            for doubt in comparer.doubts {
                if !assessment.overall.doubts.contains(&doubt) {
                    assessment.overall.doubts.push(doubt);
                }
            }
        }
        Ok(assessment)
    }

    /// A terminal mixes standard error into the screen. Where that may be all that is amiss, the
    /// case runs again with the two apart.
    fn run(&self, runner: &Runner, setup: Setup) -> Result<Arc<Run>> {
        let mut scripted = ScriptedRun::of(setup);
        let mixed = runner.run(&scripted)?;
        if setup.part.batch || setup.case.expected.is_none() || !may_use_standard_error(runner) {
            return Ok(mixed);
        }
        let badness = |run: &Run| {
            let opinion = self.comparer(setup)?.opinion(&run.recording);
            let has_failed = opinion.failure.is_some() || !run.recording.has_ended_well();
            anyhow::Ok((has_failed, opinion.findings.len()))
        };
        let as_mixed = badness(&mixed)?;
        if as_mixed == (false, 0) || !mixed.recording.has_ended_well() {
            return Ok(mixed);
        }
        scripted.conditions.wiring = Wiring::TerminalWithoutErrors;
        let apart = runner.run(&scripted)?;
        let as_apart = badness(&apart)?;
        Ok(if !as_apart.0 && as_apart < as_mixed {
            apart
        } else {
            mixed
        })
    }
}

impl StoredOutputs {
    fn comparer<'a>(&'a self, Setup { part, case, .. }: Setup<'a>) -> Result<Comparer<'a>> {
        let expected = case
            .expected
            .as_ref()
            .with_context(|| format!("case {} has no expected output", case.name))?;
        Ok(Comparer {
            oracle: self,
            part,
            case,
            expected,
            doubts: Vec::new(),
        })
    }

    fn vocabulary(&self, part: &JudgeSpec, case: &Case) -> &Vocabulary {
        let known = if case.hidden {
            &self.whole_vocabulary
        } else {
            &self.visible_vocabulary
        };
        known.get_or_init(|| learn(part, case.hidden))
    }
}

fn may_use_standard_error(runner: &Runner) -> bool {
    static MENTION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)stderr|\b(cerr|clog|perror|logging)\b|System\s*\.\s*err")
            .expect("the pattern is valid")
    });
    runner
        .sources()
        .files
        .values()
        .any(|source| MENTION.is_match(source))
}

/// A usage message shows the program's own file name, which is the student's to choose.
fn with_name_of_reference(actual: &Recording, wanted: &Recording) -> Option<Vec<Step>> {
    let own_name = files::base_name(&actual.own_name);
    let extension = files::extension(own_name);
    let is_shown = |step: &Step| memchr::memmem::find(&step.output, own_name.as_bytes()).is_some();
    if extension.is_empty()
        || !actual.steps.iter().any(is_shown)
        || wanted.steps.iter().any(is_shown)
    {
        return None;
    }
    let any_name = Regex::new(&format!(r"[\w-]+\.{}\b", regex::escape(&extension))).ok()?;
    let theirs = wanted
        .steps
        .iter()
        .find_map(|step| any_name.find(&step.output))?;
    let ours = Regex::new(&regex::escape(own_name)).ok()?;
    let rename = |step: &Step| Step {
        output: ours
            .replace_all(&step.output, NoExpand(theirs.as_bytes()))
            .into(),
        typed: step.typed.clone(),
    };
    Some(actual.steps.iter().map(rename).collect())
}

fn as_steps(bytes: &[u8]) -> [Step; 1] {
    [Step {
        output: bytes.into(),
        typed: None,
    }]
}

fn comparison_of<'a>(part: &'a JudgeSpec, case: &'a Case, file: &str) -> &'a Comparison {
    part.compare_files.get(file).unwrap_or(&case.compare)
}

fn learn(part: &JudgeSpec, includes_hidden: bool) -> Vocabulary {
    let mut outputs = Vec::new();
    for case in &part.cases {
        let Some(expected) = &case.expected else {
            continue;
        };
        let is_unused = case.compare.mode != Mode::Fair && part.compare_files.is_empty();
        if is_unused || (case.hidden && !includes_hidden) {
            continue;
        }
        let mut screens =
            compare::screens(&expected.recording.steps, &case.compare, part.code_page);
        let Some(last) = screens.last_mut() else {
            continue;
        };
        // A file is learnt as if it were printed last.
        for (name, bytes) in &expected.recording.files {
            if compare::is_binary_file(bytes, part.code_page) {
                continue;
            }
            for screen in compare::screens(
                &as_steps(bytes),
                comparison_of(part, case, name),
                part.code_page,
            ) {
                last.text.extend(["\n", &screen.text]);
            }
        }
        if !compare::is_large(&screens) {
            outputs.push((screens, expected.computed.as_ref()));
        }
    }
    Vocabulary::learn(&outputs)
}

impl Comparer<'_> {
    fn opinion(&mut self, actual: &Recording) -> Opinion {
        if !actual.has_ended_well() {
            return Opinion::default();
        }
        let wanted = &self.expected.recording;
        let mut findings = self.screen_differences(actual);
        for (name, bytes) in &wanted.files {
            findings.extend(self.file_differences(name, bytes, actual));
        }
        match findings
            .iter()
            .position(|finding| finding.cost == Cost::Case)
        {
            Some(first) => Opinion::of(vec![findings.swap_remove(first)]),
            None => Opinion {
                findings,
                ..Opinion::default()
            },
        }
    }

    fn screen_differences(&mut self, actual: &Recording) -> Vec<Finding> {
        let (wanted, how) = (&self.expected.recording, &self.case.compare);
        if wanted.steps == actual.steps || how.mode == Mode::Ignore {
            return Vec::new();
        }
        let most_binary = if how.mode == Mode::Fair {
            MOST_BINARY_IN_PROSE
        } else {
            0.0
        };
        let wanted_bytes = wanted.output();
        if compare::binary_share(&wanted_bytes, self.part.code_page) > most_binary {
            return self.byte_differences(&wanted_bytes, &actual.output(), None);
        }
        let renamed = with_name_of_reference(actual, wanted);
        self.differences(
            &wanted.steps,
            renamed.as_ref().unwrap_or(&actual.steps),
            how,
            None,
        )
    }

    fn byte_differences(
        &mut self,
        wanted: &[u8],
        actual: &[u8],
        file: Option<&str>,
    ) -> Vec<Finding> {
        match compare::compare_bytes(wanted, actual) {
            ByteOutcome::Same => Vec::new(),
            ByteOutcome::SameWhereSet => {
                self.doubts
                    .push(Doubt::UnsetBytes(file.unwrap_or("the output").into()));
                Vec::new()
            }
            ByteOutcome::Different(difference) => vec![self.wrong(&difference, file)],
        }
    }

    fn file_differences(&mut self, name: &str, wanted: &[u8], actual: &Recording) -> Vec<Finding> {
        let how = comparison_of(self.part, self.case, name);
        if how.mode == Mode::Ignore {
            return Vec::new();
        }
        // Windows ignores the case of file names.
        let in_any_case = || {
            actual
                .files
                .iter()
                .find(|(other, _)| other.eq_ignore_ascii_case(name))
        };
        if let Some((_, written)) = actual.files.get_key_value(name).or_else(in_any_case) {
            return if compare::is_binary_file(wanted, self.part.code_page) {
                self.byte_differences(wanted, written, Some(name))
            } else {
                self.differences(&as_steps(wanted), &as_steps(written), how, Some(name))
            };
        }
        let mut message = format!("{name} is not written");
        let others: Vec<_> = actual
            .files
            .keys()
            .filter(|other| !self.expected.recording.files.contains_key(*other))
            .collect();
        if !others.is_empty() {
            message += &format!("; the program wrote {}", list(others));
        }
        let finding = Finding::new(
            &self.case.criterion,
            Fault::FileNotWritten,
            Cost::Case,
            "an output file is not written",
        );
        vec![finding.saying(message).in_file(name)]
    }

    fn differences(
        &self,
        wanted: &[Step],
        actual: &[Step],
        how: &Comparison,
        file: Option<&str>,
    ) -> Vec<Finding> {
        if wanted == actual {
            return Vec::new();
        }
        let stray = stray_byte(wanted, actual);
        let [wanted, actual] =
            [wanted, actual].map(|steps| compare::screens(steps, how, self.part.code_page));
        let context = Context {
            vocabulary: self.oracle.vocabulary(self.part, self.case),
            computed: self.expected.computed.as_ref(),
            script: &self.case.script,
        };
        let outcome = compare::compare(&wanted, &actual, how, context);
        if let Some(wrong) = &outcome.wrong {
            return vec![self.wrong(wrong, file)];
        }
        let slips = outcome.slips.iter().chain(&stray);
        slips.map(|slip| self.slip(slip, file)).collect()
    }

    fn wrong(&self, difference: &Difference, file: Option<&str>) -> Finding {
        let fault = Fault::wrong_output(&difference.essence);
        let summary = format!("{} is wrong", file.unwrap_or("the output"));
        locate(
            Finding::new(&self.case.criterion, fault, Cost::Case, summary),
            difference,
            file,
        )
    }

    fn slip(&self, difference: &Difference, file: Option<&str>) -> Finding {
        let fault = Fault::Wording(signature(&difference.essence));
        let finding = Finding::new(
            &self.case.criterion,
            fault,
            Cost::Wording,
            "the wording differs",
        );
        locate(finding, difference, file)
    }
}

fn locate(finding: Finding, difference: &Difference, file: Option<&str>) -> Finding {
    let finding = finding.differing(&difference.expected, &difference.actual);
    match file {
        Some(file) => finding
            .saying(format!("in {file}, {}", difference.message))
            .in_file(file),
        None => finding.saying(&difference.message).at_step(difference.step),
    }
}

/// A byte that a screen does not show, such as a string's terminator.
fn stray_byte(wanted: &[Step], actual: &[Step]) -> Option<Difference> {
    let first_in = |steps: &[Step]| {
        steps.iter().enumerate().find_map(|(index, step)| {
            let byte = step
                .output
                .iter()
                .find(|&&byte| compare::is_stray(byte.into()))?;
            Some((index, *byte))
        })
    };
    let (step, byte) = first_in(actual)?;
    first_in(wanted).is_none().then(|| Difference {
        message: format!("it prints the byte {byte:#04x}, which a screen does not show"),
        ..Difference::new(step, "", &format!("\\x{byte:02x}"), "stray byte")
    })
}
