//! Judging functions by what they return, raise, change and print, against the reference's.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result, bail};
use regex::Regex;

use super::assessment::{Assessment, Blame, Opinion, Trial};
use super::contract::{Briefing, Nature, Oracle};
use super::stored::StoredOutputs;
use super::transcript::{self, BegunCall, CallOutcome};
use super::truth::Meaning;
use crate::base::text::{count, decode_output, list, quoted, shorten};
use crate::compare::{Returned, ValueMatch};
use crate::findings::{Cost, Fault, Finding, OutputRule, Question};
use crate::recording::{Ending, Place, Recording, Step, Typed};
use crate::run::{Run, Runner, Setup};
use crate::suite::expected::Expected;
use crate::suite::{Case, CaseKind, JudgeSpec};

/// For a part with `.calls` files. Its other cases are judged by their stored outputs.
pub struct Calls;

/// A fault's id and its summary. One without an id is known by the values that it gives.
type CallFault = (&'static str, &'static str);

const WRONG_VALUE: CallFault = ("", "a function returns a wrong value");
const WRONG_CHANGE: CallFault = ("", "a function leaves an argument with a wrong value");
const CHANGES_ARGUMENT: CallFault = (
    "changes-argument",
    "a function changes an argument that it should leave alone",
);
const PRINTS_FOR_RETURNING: CallFault = (
    "prints-for-returning",
    "a function prints its result instead of returning it",
);
const CANNOT_BE_CALLED: CallFault = (
    "cannot-be-called",
    "a function is missing, or takes other arguments",
);
const ENDS: CallFault = ("ends-in-call", "a function ends the program");

/// A call of the student's beside the reference's.
struct CallPair<'a> {
    part: &'a JudgeSpec,
    case: &'a Case,
    wanted: &'a BegunCall<'a>,
    given: &'a BegunCall<'a>,
}

/// What the values of one case come to.
#[derive(Default)]
struct Values {
    wrong: Option<Finding>,
    /// For each of `DOUBTS`, the first call that raises it.
    doubtful: BTreeMap<OutputRule, Finding>,
}

/// The differences that only the teacher can judge, with what they are asked.
const DOUBTS: [(OutputRule, &str); 4] = [
    (
        OutputRule::TupleOrList,
        "Is a list as good as a tuple, and the reverse?",
    ),
    (
        OutputRule::InPlace,
        "May a function that returns the right result leave its argument otherwise than yours does?",
    ),
    (
        OutputRule::TruthOrSign,
        "Is any true value as good as yours for a yes, and any number of the same sign for a comparison?",
    ),
    (
        OutputRule::OtherForm,
        "May an object or a table hold the right values in other words, under other names or in another order?",
    ),
];
/// What a call dies of when it reads, and nothing is typed.
const OUT_OF_INPUT: [&str; 2] = ["EOFError", "NoSuchElementException"];

/// An unfinished line that asks for something.
static PROMPT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^.*[:?>] ?$\n?").expect("the pattern is valid"));

fn text_of(recording: &Recording, part: &JudgeSpec) -> String {
    decode_output(&recording.output(), part.output_code_page).replace("\r\n", "\n")
}

fn expected_text(case: &Case, part: &JudgeSpec) -> Result<String> {
    let expected = case
        .expected
        .as_ref()
        .with_context(|| format!("case {} has no expected output", case.name))?;
    Ok(text_of(&expected.recording, part))
}

impl Oracle for Calls {
    fn nature(&self) -> Nature {
        StoredOutputs.nature()
    }

    fn assess(&self, trials: &[Trial]) -> Result<Assessment> {
        let (of_calls, others): (Vec<Trial>, Vec<_>) = trials
            .iter()
            .partition(|trial| trial.setup.case.kind == CaseKind::Calls);
        let Assessment { overall, opinions } = StoredOutputs.assess(&others)?;
        let (mut of_others, mut of_printing) = (
            opinions.into_iter(),
            opinions_of_printing(&of_calls)?.into_iter(),
        );
        let mut assessment = Assessment {
            overall,
            opinions: Vec::new(),
        };
        for trial in trials {
            let opinion = match trial.setup.case.kind {
                CaseKind::Calls => opinion_of(trial, of_printing.next().unwrap_or_default())?,
                _ => of_others.next().unwrap_or_default(),
            };
            assessment.add(trial, opinion);
        }
        Ok(assessment)
    }

    fn run(&self, runner: &Runner, setup: Setup) -> Result<Arc<Run>> {
        StoredOutputs.run(runner.for_case(setup.case), setup)
    }

    fn run_reference(&self, reference: &Runner, setup: Setup) -> Result<Recording> {
        let recording = StoredOutputs.run_reference(reference, setup)?;
        if setup.case.kind == CaseKind::Calls {
            let output = text_of(&recording, setup.part);
            let calls = transcript::read(&setup.case.script, &output);
            let failed = calls
                .iter()
                .find(|call| matches!(call.outcome, CallOutcome::Fails(_)))
                .map(|call| (call, call.outcome.describe()));
            // A run that is given less time, as in an audit, may well end early.
            let ended = match (calls.last(), recording.ending) {
                (Some(call), Ending::Signalled(_)) => Some((
                    call,
                    format!("fails: the reference {}", recording.ending.explain()),
                )),
                _ => None,
            };
            let is_starved = |call: &&BegunCall| {
                matches!(call.outcome, CallOutcome::Raises(kinds) if OUT_OF_INPUT.iter().any(|it| kinds.starts_with(it)))
                    && (setup.case.typed.is_empty() && reads_input(reference, setup.part))
            };
            let starved = calls.iter().find(is_starved).map(|call| {
                (
                    call,
                    "reads input, and none is typed; put each line to type above it, as `< 42`"
                        .into(),
                )
            });
            if let Some((call, trouble)) = failed.or(ended).or(starved) {
                bail!(
                    "{}:{}: `{}` {trouble}",
                    setup.part.file_of(setup.case),
                    call.number,
                    call.line
                );
            }
        }
        Ok(recording)
    }

    fn briefing(&self, part: &JudgeSpec) -> Result<Briefing> {
        let mut briefing = StoredOutputs.briefing(part)?;
        let mut judged = 0;
        for case in part
            .cases
            .iter()
            .filter(|case| case.kind == CaseKind::Calls)
        {
            let (output, before) = (expected_text(case, part)?, judged);
            for call in transcript::read(&case.script, &output) {
                judged += usize::from(
                    call.outcome != CallOutcome::Silent
                        || !call.changed.is_empty()
                        || !call.printed.is_empty(),
                );
            }
            if judged == before {
                briefing.warnings.push(format!(
                    "{} judges nothing; an expression is judged only if no `;` ends it",
                    part.file_of(case)
                ));
            }
        }
        briefing.facts.push(format!(
            "What is returned, raised, changed and printed is judged in {}",
            count(judged, "call")
        ));
        briefing.warnings.extend(self.blind_spots(part)?);
        Ok(briefing)
    }

    fn blind_spots(&self, part: &JudgeSpec) -> Result<Option<String>> {
        let mut opaque = Vec::new();
        for case in part.cases.iter().filter(|it| it.kind == CaseKind::Calls) {
            let output = expected_text(case, part)?;
            for call in transcript::read(&case.script, &output) {
                if matches!(call.outcome, CallOutcome::Returns(value) if Returned::read(value).has_object())
                {
                    opaque.push(format!("{}:{}", part.file_of(case), call.number));
                }
            }
        }
        Ok((!opaque.is_empty()).then(|| format!("an object is returned at {}, and its contents are not compared; if its class can print it, bless again, or else keep it in a variable, and add lines that read it", list(opaque))))
    }
}

/// An empty collection's iterator raises what Java's Scanner does.
fn reads_input(reference: &Runner, part: &JudgeSpec) -> bool {
    let sources = reference.sources();
    let texts = sources
        .units
        .iter()
        .map(|path| sources.text_of(path, part.code_page));
    texts
        .into_iter()
        .any(|text| ["input(", "System.in"].iter().any(|way| text.contains(way)))
}

/// What the calls print and write, compared as a dialogue in which each call is typed.
fn opinions_of_printing(trials: &[Trial]) -> Result<Vec<Opinion>> {
    let mut dialogues = Vec::new();
    for trial in trials {
        let Setup { part, case, .. } = trial.setup;
        let dialogue = |recording: &Recording| {
            let (output, mut steps) = (text_of(recording, part), vec![Step::default()]);
            for call in transcript::read(&case.script, &output) {
                let last = steps.len() - 1;
                steps[last].typed = Some(Typed::Line(call.line.into()));
                steps.push(Step {
                    output: match case.typed.is_empty() {
                        true => call.printed.into_bytes(),
                        false => PROMPT
                            .replace_all(&call.printed, "")
                            .into_owned()
                            .into_bytes(),
                    },
                    typed: None,
                });
            }
            Recording {
                steps,
                ..recording.clone()
            }
        };
        let expected = case.expected.as_ref().map(|expected| Expected {
            recording: dialogue(&expected.recording),
            ..expected.clone()
        });
        let (mut actual, mut is_noisy) = (dialogue(trial.recording), false);
        for (wanted, given) in expected
            .iter()
            .flat_map(|expected| &expected.recording.steps)
            .zip(&mut actual.steps)
        {
            // Where nothing is due, what is printed can only be a wording difference.
            if wanted.output.is_empty() {
                is_noisy |= !std::mem::take(&mut given.output).trim_ascii().is_empty();
            }
        }
        dialogues.push((
            Case {
                expected,
                ..case.clone()
            },
            actual,
            is_noisy,
        ));
    }
    let recast = trials
        .iter()
        .zip(&dialogues)
        .map(|(trial, (case, recording, _))| Trial {
            setup: Setup {
                case,
                ..trial.setup
            },
            recording,
            ..*trial
        });
    let mut opinions = StoredOutputs.assess(&recast.collect::<Vec<_>>())?.opinions;
    for (opinion, (case, actual, is_noisy)) in opinions.iter_mut().zip(&dialogues) {
        for finding in &mut opinion.findings {
            let call = finding
                .step
                .take()
                .and_then(|step| actual.steps.get(step.checked_sub(1)?)?.line());
            if let Some(call) = call {
                finding.message = format!(
                    "in what {call} prints, {}",
                    finding
                        .message
                        .split(", for the input")
                        .next()
                        .unwrap_or_default()
                );
            }
        }
        if opinion.failure.is_some() {
            opinion.failure = opinion
                .findings
                .first()
                .map(|finding| finding.message.clone());
        } else if *is_noisy {
            opinion.findings.push(Finding::new(
                &case.criterion,
                "prints-unasked",
                Cost::Wording,
                "a function prints something that is not asked for",
            ));
        }
    }
    Ok(opinions)
}

fn opinion_of(trial: &Trial, of_printing: Opinion) -> Result<Opinion> {
    let Setup { part, case, .. } = trial.setup;
    let (expected, actual) = (expected_text(case, part)?, text_of(trial.recording, part));
    let (wanted, given) = (
        transcript::read(&case.script, &expected),
        transcript::read(&case.script, &actual),
    );
    let mut values = Values::default();
    for (wanted, given) in wanted.iter().zip(&given) {
        CallPair {
            part,
            case,
            wanted,
            given,
        }
        .compare(&mut values, trial.recording);
    }
    if given.len() < wanted.len() {
        let during = given.last().map_or("before the first call".into(), |call| {
            format!("in {}", call.line)
        });
        let finding = Finding::new(&case.criterion, ENDS.0, Cost::Case, ENDS.1);
        values
            .wrong
            .get_or_insert(finding.saying(format!("the program ends {during}")));
    }
    let mut opinion = values
        .wrong
        .map_or(of_printing, |finding| Opinion::of(vec![finding]));
    for (rule, text) in DOUBTS {
        let Some(finding) = values
            .doubtful
            .remove(&rule)
            .filter(|_| opinion.failure.is_none())
        else {
            continue;
        };
        let question = Question::new(rule, "", format!("{text} Here {}.", finding.message));
        match question.answer_in(trial.answers) {
            Some(true) => {}
            Some(false) => opinion = Opinion::of(vec![finding]),
            None => opinion.questions.push(question),
        }
    }
    opinion.blame = given
        .last()
        .map_or(Blame::Case, |call| Blame::CaseDuring(call.line.into()));
    // What a function allocates for its caller is the caller's to free.
    opinion.memory.counts_leaks = case.script.contains("free") || case.script.contains("delete");
    Ok(opinion)
}

impl CallPair<'_> {
    fn compare(&self, values: &mut Values, run: &Recording) {
        let (line, outcome) = (self.wanted.line, self.given.outcome);
        let (agreement, fault) = self.of_outcomes();
        if agreement != ValueMatch::Same {
            let [wanted, given] = self.wanted.outcome.describe_beside(outcome);
            let message = match (outcome, fault) {
                (CallOutcome::Fails(_), _) => format!("{line} {given}"),
                (_, ENDS) => format!("the program ends in {line}"),
                (_, PRINTS_FOR_RETURNING) => format!(
                    "{line} prints {}, but should return it",
                    quoted(self.given.printed.trim())
                ),
                _ => format!(
                    "{line} {given}{}, where the reference {wanted}",
                    raised(outcome, run).map_or(String::new(), |(_, reason)| reason)
                ),
            };
            let finding = self
                .finding(fault, &message, &wanted, &given)
                .at(raised(outcome, run).and_then(|(place, _)| place));
            if self.means_the_same() {
                values.doubt(OutputRule::TruthOrSign, finding);
            } else {
                values.note(agreement, finding);
            }
        }
        for name in self.wanted.changed.keys().chain(self.given.changed.keys()) {
            let what = name
                .strip_prefix('#')
                .map_or(name.to_string(), |position| format!("argument {position}"));
            let (wanted, given) = (
                self.wanted.changed.get(name).copied(),
                self.given.changed.get(name).copied(),
            );
            let (agreement, message) = match (wanted, given) {
                (Some(wanted), Some(given)) => (
                    self.of_changes(wanted, given),
                    format!(
                        "{line} leaves {what} as {}, not {}",
                        shorten(given, 120),
                        shorten(wanted, 120)
                    ),
                ),
                (Some(wanted), None) => (
                    ValueMatch::Different,
                    format!(
                        "{line} should leave {what} as {}, but does not change it",
                        shorten(wanted, 120)
                    ),
                ),
                // Nothing can ever look at an argument that has no name.
                (None, _) if name.starts_with('#') => continue,
                (None, given) => (
                    ValueMatch::Different,
                    format!(
                        "{line} changes {what} to {}, but should leave it as it is",
                        shorten(given.unwrap_or_default(), 120)
                    ),
                ),
            };
            let fault = if wanted.is_none() {
                CHANGES_ARGUMENT
            } else {
                WRONG_CHANGE
            };
            let [wanted, given] = [wanted, given].map(|it| it.unwrap_or("unchanged"));
            let finding = self.finding(fault, &message, wanted, given);
            if agreement != ValueMatch::Same && name.starts_with('#') && self.returns_a_collection()
            {
                values.doubt(OutputRule::InPlace, finding);
            } else {
                values.note(agreement, finding);
            }
        }
    }

    fn means_the_same(&self) -> bool {
        let (CallOutcome::Returns(wanted), CallOutcome::Returns(given)) =
            (self.wanted.outcome, self.given.outcome)
        else {
            return false;
        };
        let of_calls = self
            .part
            .cases
            .iter()
            .filter(|it| it.kind == CaseKind::Calls);
        let transcripts = of_calls
            .filter_map(|it| Some((it.script.as_str(), expected_text(it, self.part).ok()?)));
        Meaning::shared_by(wanted, given)
            .any(|meaning| meaning.is_suggested(self.wanted.line, wanted, transcripts.clone()))
    }

    /// Then that is its result, and a solution that sorts in place only happens to change its argument.
    fn returns_a_collection(&self) -> bool {
        matches!(self.wanted.outcome, CallOutcome::Returns(value) if matches!(Returned::read(value), Returned::Many("[" | "(" | "{", _)))
    }

    fn finding(
        &self,
        (id, summary): CallFault,
        message: &str,
        wanted: &str,
        given: &str,
    ) -> Finding {
        let new = |fault| Finding::new(&self.case.criterion, fault, Cost::Case, summary);
        let finding = match id {
            "" => new(Fault::wrong_output(given)).by(OutputRule::Returned),
            _ => new(id.into()),
        };
        finding.saying(message).differing(wanted, given)
    }

    fn of_outcomes(&self) -> (ValueMatch, CallFault) {
        let fault = match (self.wanted.outcome, self.given.outcome) {
            (CallOutcome::Returns(wanted), CallOutcome::Returns(given)) => {
                let (is_void, wanted, given) = (
                    wanted == "nothing",
                    Returned::read(wanted),
                    Returned::read(given),
                );
                let has_effect = !self.wanted.printed.is_empty() || !self.wanted.changed.is_empty();
                if is_void || (wanted.is_nothing() && has_effect) {
                    return (ValueMatch::Same, WRONG_VALUE);
                }
                // It may be printed with fewer decimals, or none.
                let is_printed = |leaf: &&str| {
                    self.given
                        .printed
                        .contains(leaf.split('.').next().unwrap_or(leaf))
                };
                let prints_it = given.is_nothing()
                    && self.given.printed != self.wanted.printed
                    && wanted.leaves().iter().all(is_printed);
                return (
                    wanted.agreement(&given, &self.case.compare),
                    if prints_it {
                        PRINTS_FOR_RETURNING
                    } else {
                        WRONG_VALUE
                    },
                );
            }
            (CallOutcome::Raises(wanted), CallOutcome::Raises(given))
                if given
                    .split(" < ")
                    .any(|kind| Some(kind) == wanted.split(" < ").next()) =>
            {
                return (ValueMatch::Same, WRONG_VALUE);
            }
            (CallOutcome::Silent, CallOutcome::Silent) => return (ValueMatch::Same, WRONG_VALUE),
            (_, CallOutcome::Fails(_)) => CANNOT_BE_CALLED,
            (CallOutcome::Raises(_), CallOutcome::Raises(_)) => {
                ("", "a function raises the wrong kind of exception")
            }
            (CallOutcome::Raises(_), _) => {
                ("", "a function should raise an exception, and does not")
            }
            (_, CallOutcome::Raises(_)) => ("", "a function raises an exception"),
            _ => ENDS,
        };
        (ValueMatch::Different, fault)
    }

    fn of_changes(&self, wanted: &str, given: &str) -> ValueMatch {
        // In C, a function that returns a length says that the rest of its array does not count.
        let length = match self.wanted.outcome {
            CallOutcome::Returns(value) if self.case.script.contains(';') => {
                value.parse().ok().filter(|&length| length > 1)
            }
            _ => None,
        };
        let [wanted, given] =
            [wanted, given].map(|text| Returned::read(text).cut_to(length.unwrap_or(usize::MAX)));
        wanted.agreement(&given, &self.case.compare)
    }
}

impl Values {
    fn doubt(&mut self, rule: OutputRule, finding: Finding) {
        self.doubtful.entry(rule).or_insert(finding);
    }

    fn note(&mut self, agreement: ValueMatch, finding: Finding) {
        match agreement {
            ValueMatch::Same => {}
            ValueMatch::SameItems => self.doubt(OutputRule::TupleOrList, finding),
            ValueMatch::OtherForm => self.doubt(OutputRule::OtherForm, finding),
            ValueMatch::Different => drop(self.wrong.get_or_insert(finding)),
        }
    }
}

/// Where an exception was raised and, in brackets, its message, as the harness noted them.
fn raised(outcome: CallOutcome, run: &Recording) -> Option<(Option<Place>, String)> {
    let CallOutcome::Raises(kinds) = outcome else {
        return None;
    };
    let (errors, start) = (
        String::from_utf8_lossy(&run.stderr),
        format!("{} at ", kinds.split(" < ").next()?),
    );
    let (place, reason) = errors
        .lines()
        .find_map(|line| line.strip_prefix(&start)?.split_once(": "))?;
    let place = place.split_once(':').and_then(|(file, line)| {
        Some(Place {
            file: file.into(),
            line: line.parse().ok()?,
        })
    });
    Some((
        place,
        if reason.is_empty() {
            String::new()
        } else {
            format!(" ({})", shorten(reason, 80))
        },
    ))
}
