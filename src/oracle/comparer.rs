//! From the screens and files of a program's runs to opinions.

use std::borrow::Cow;
use std::collections::BTreeMap;

use anyhow::Result;
use regex::bytes::{NoExpand, Regex};

use super::assessment::{Assessment, Opinion};
use super::plots;
use crate::base::files;
use crate::base::interrupt;
use crate::base::text::{list, shorten, signature};
use crate::compare::{self, ByteOutcome, CaseOutputs, Consequence, Difference, Pieces};
use crate::findings::{Answers, Cost, Doubt, Fault, Finding, OutputRule, Question};
use crate::recording::{CACHES, Ending, Recording, Step};
use crate::suite::expected::Expected;
use crate::suite::spec::{Comparison, Mode};
use crate::suite::{Case, JudgeSpec};

/// Under the `fair` comparison, a screen with less than this that is not text is still prose.
const MOST_BINARY_IN_PROSE: f64 = 0.1;
/// Cases are weighed together up to this much output, which bounds the memory that it takes.
const MOST_BYTES_TOGETHER: usize = 1 << 20;
const MOST_LINES_SHOWN: usize = 8;
const LONGEST_LINE_SHOWN: usize = 100;
const LONGEST_INPUT_QUOTED: usize = 40;

/// One case, with a run if there is one to judge.
#[derive(Clone, Copy)]
pub struct Compared<'a> {
    pub case: &'a Case,
    pub expected: &'a Expected,
    pub actual: Option<&'a Recording>,
}

/// A case's screen, or one of its text files.
pub struct ComparedText<'a> {
    index: usize,
    compared: Compared<'a>,
    file: Option<&'a str>,
    how: &'a Comparison,
    wanted: Cow<'a, [Step]>,
    given: Option<Cow<'a, [Step]>>,
}

impl<'a> Compared<'a> {
    pub fn of(case: &'a Case) -> Option<Self> {
        Some(Self {
            case,
            expected: case.expected.as_ref()?,
            actual: None,
        })
    }

    fn written(self, name: &str) -> Option<&'a Vec<u8>> {
        let files = &self.actual?.files;
        // Windows ignores the case of file names.
        let is_alike = |(other, _): &(&String, _)| other.eq_ignore_ascii_case(name);
        files
            .get(name)
            .or_else(|| Some(files.iter().find(is_alike)?.1))
    }
}

/// One opinion for each case.
pub fn compare(
    part: &JudgeSpec,
    cases: &[Compared],
    pieces: Option<&Pieces>,
    answers: &Answers,
) -> Result<Assessment> {
    let (mut assessment, groups) = gather(part, cases, answers);
    for batch in groups.iter().flat_map(|outputs| batches(outputs)) {
        if !batch.iter().any(ComparedText::differs) {
            continue;
        }
        interrupt::check()?;
        let samples = batch.iter().map(|output| output.sample(part)).collect();
        for (output, found) in batch.iter().zip(compare::compare(samples, pieces, answers)) {
            output.add_to(&mut assessment.opinions[output.index], part, found);
        }
    }
    for (compared, opinion) in cases.iter().zip(&mut assessment.opinions) {
        if !compared.case.end_of_input && compared.actual.is_some_and(Recording::had_end_of_input) {
            let criterion = &compared.case.criterion;
            let summary = "the program waits for more input than it needs";
            let finding = Finding::new(criterion, "reads-ahead", Cost::Wording, summary)
                .saying("a scanf format ends in white space, so it waits for another line");
            add(
                opinion,
                finding.by(OutputRule::ReadsAhead),
                &Consequence::Wording,
            );
        }
    }
    Ok(assessment)
}

/// The texts to compare: all screens, then the files of each name. What is not text is settled here.
pub fn gather<'a>(
    part: &'a JudgeSpec,
    cases: &[Compared<'a>],
    answers: &Answers,
) -> (Assessment, Vec<Vec<ComparedText<'a>>>) {
    let mut assessment = Assessment::default();
    let mut by_name: BTreeMap<Option<&str>, Vec<ComparedText>> = BTreeMap::new();
    for (index, &compared) in cases.iter().enumerate() {
        let (case, mut opinion) = (compared.case, Opinion::default());
        let doubts = &mut assessment.overall.doubts;
        let mut by_bytes =
            |opinion: &mut Opinion, file: Option<&str>, [wanted, given]: [&[u8]; 2]| {
                match compare::compare_bytes(wanted, given) {
                    ByteOutcome::Same => {}
                    ByteOutcome::SameWhereSet => {
                        doubts.push(Doubt::UnsetBytes(file.unwrap_or("the output").into()))
                    }
                    ByteOutcome::Different(found) => {
                        add(opinion, finding_of(case, &found, file), &Consequence::Fails)
                    }
                }
            };
        let (wanted, how) = (&compared.expected.recording, &compared.case.compare);
        let most_binary = if how.mode == Mode::Fair {
            MOST_BINARY_IN_PROSE
        } else {
            0.0
        };
        let other = compared.actual.filter(|it| it.steps != wanted.steps);
        let parted =
            (compared.actual).filter(|it| it.has_parted && it.steps.len() <= wanted.steps.len());
        if how.mode == Mode::Ignore {
        } else if let Some(actual) = other
            && compare::binary_share(&wanted.output(), part.output_code_page) > most_binary
        {
            by_bytes(&mut opinion, None, [&wanted.output(), &actual.output()]);
        } else {
            let renamed = |actual: &'a Recording| {
                with_name_of_reference(actual, wanted)
                    .map_or(Cow::Borrowed(&actual.steps[..]), Cow::Owned)
            };
            let mut screen = ComparedText {
                index,
                compared,
                file: None,
                how,
                wanted: wanted.steps[..].into(),
                given: compared.actual.map(renamed),
            };
            let end_after =
                |steps: &[Step], count| Cow::Owned(Recording::first_steps(steps, count));
            if let Some(actual) = parted {
                screen.wanted = end_after(&wanted.steps, actual.steps.len());
            } else if wanted.ending == Ending::WantsMoreInput {
                screen.wanted = end_after(&wanted.steps, wanted.steps.len());
            }
            if let Some(given) = screen.given.as_mut().filter(|_| parted.is_some()) {
                *given = end_after(given, given.len());
            }
            by_name.entry(None).or_default().push(screen);
        }
        for (name, bytes) in wanted.files.iter().filter(|_| parted.is_none()) {
            let how = part.compare_files.get(name).unwrap_or(how);
            // Outputs that were blessed with a library's cache in them still have it.
            if name.split('/').next() == Some(CACHES) || plots::is_description(&wanted.files, name)
            {
                continue;
            }
            if let Some(given) = compared.actual.map(|it| &it.files)
                && let Some(own) = plots::counterpart(name, [&wanted.files, given])
                && (plots::is_picture(&wanted.files, name) || plots::is_picture(given, own))
            {
                let is_same = given[own] == *bytes || how.mode == Mode::Ignore;
                let found = plots::difference([(&wanted.files, name), (given, own)], how, answers);
                if let Some(found) = found.filter(|_| !is_same) {
                    add(
                        &mut opinion,
                        finding_of(case, &found, Some(name)),
                        &found.consequence,
                    );
                }
                continue;
            }
            let written = compared.written(name);
            let is_free = !part.compare_files.contains_key(name)
                && how.mode != Mode::Ignore
                && part.may_be_saved_state(compared.case, name);
            let answer = is_free.then(|| answers.get(&own_format(name).id));
            match (compared.actual, written) {
                (_, None) if is_input_but_for_line_ends(part, compared.case, name, bytes) => {}
                _ if answer == Some(Some(&true)) => {}
                (Some(_), _) if answer == Some(None) => {
                    if !written.is_some_and(|written| has_same_words(bytes, written)) {
                        ask(&mut opinion, &own_format(name));
                    }
                }
                (None, _) if answer == Some(None) => {}
                _ if how.mode == Mode::Ignore => {}
                (Some(actual), None) => {
                    let finding = missing_file(compared, name, actual);
                    add(&mut opinion, finding, &Consequence::Fails);
                }
                _ if compare::is_binary_file(bytes, part.output_code_page) => {
                    by_bytes(&mut opinion, Some(name), [bytes, written.unwrap_or(bytes)])
                }
                _ => by_name.entry(Some(name)).or_default().push(ComparedText {
                    index,
                    compared,
                    file: Some(name),
                    how,
                    wanted: as_steps(bytes),
                    given: written.map(|written| as_steps(written)),
                }),
            }
        }
        assessment.opinions.push(opinion);
    }
    // Files that are named after the input can still learn from each other.
    let (lone, mut groups): (Vec<_>, Vec<_>) = by_name
        .into_values()
        .partition(|outputs| outputs.len() == 1 && outputs[0].file.is_some() && cases.len() > 1);
    groups.push(lone.into_iter().flatten().collect());
    (assessment, groups)
}

/// A later screen shows that some of a saved file is right, but only the teacher knows whether the rest is a result.
fn own_format(file: &str) -> Question {
    let text = format!(
        "May a program keep {file} in a form of its own? A later case loads it, and that case's screen is judged. Answer no if the assignment says what the file must hold."
    );
    Question::new(OutputRule::Saved, file, text)
}

fn has_same_words(one: &[u8], other: &[u8]) -> bool {
    fn words(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
        (bytes.split(u8::is_ascii_whitespace)).filter(|word| !word.is_empty())
    }
    words(one).eq(words(other))
}

/// A file that is opened for both reading and writing loses its CRs, though nothing may be written.
fn is_input_but_for_line_ends(part: &JudgeSpec, case: &Case, name: &str, bytes: &[u8]) -> bool {
    let input = case.files.get(name).or(part.data.get(name));
    input.is_some_and(|input| input.iter().filter(|&&byte| byte != b'\r').eq(bytes))
}

fn as_steps(bytes: &[u8]) -> Cow<'static, [Step]> {
    Recording::of_output(bytes.into()).steps.into()
}

pub fn batches<'o, 'a>(outputs: &'o [ComparedText<'a>]) -> Vec<&'o [ComparedText<'a>]> {
    let mut batches = Vec::new();
    let (mut start, mut size) = (0, 0);
    for (at, output) in outputs.iter().enumerate() {
        let given = output.given.as_deref().unwrap_or_default();
        let steps = output.wanted.iter().chain(given);
        size += steps.map(|step| step.output.len()).sum::<usize>();
        if size >= MOST_BYTES_TOGETHER || at + 1 == outputs.len() {
            batches.push(&outputs[start..=at]);
            (start, size) = (at + 1, 0);
        }
    }
    batches
}

impl<'a> ComparedText<'a> {
    fn differs(&self) -> bool {
        self.given
            .as_ref()
            .is_some_and(|given| *given != self.wanted)
    }

    pub fn sample(&self, part: &JudgeSpec) -> CaseOutputs<'a> {
        let screens = |steps: &[Step]| compare::screens(steps, self.how, part.output_code_page);
        let Compared { case, expected, .. } = self.compared;
        CaseOutputs {
            expected: screens(&self.wanted),
            actual: self.given.as_deref().map(screens),
            script: &case.script,
            how: self.how,
            spelt: expected.spelt.as_ref(),
        }
    }

    /// What was given before a difference showed, if that is short enough to quote.
    fn input_before(&self, part: &JudgeSpec, step: usize) -> Option<String> {
        let case = self.compared.case;
        let lines = if part.batch || self.file.is_some() {
            usize::MAX
        } else {
            step
        };
        let typed = case.script.lines().take(lines.min(LONGEST_INPUT_QUOTED));
        let given = case.args.iter().map(String::as_str).chain(typed);
        let input = given.map(str::trim).collect::<Vec<_>>().join(" ↵ ");
        (!input.is_empty() && input == shorten(&input, LONGEST_INPUT_QUOTED)).then_some(input)
    }

    fn screens_at(&self, part: &JudgeSpec, step: usize) -> [String; 2] {
        let typed = self
            .input_before(part, step)
            .map(|input| format!("[typed: {input}]\n"));
        [&self.wanted[..], self.given.as_deref().unwrap_or_default()].map(|steps| {
            let shown = steps.get(step).map_or(&[][..], |step| &step.output);
            let text = crate::base::text::screen::text_of(shown, part.output_code_page);
            let lines = text
                .lines()
                .filter(|line| !line.trim().is_empty())
                .take(MOST_LINES_SHOWN);
            let lines = Vec::from_iter(lines.map(|line| shorten(line, LONGEST_LINE_SHOWN)));
            typed.clone().unwrap_or_default() + &lines.join("\n")
        })
    }

    fn add_to(&self, opinion: &mut Opinion, part: &JudgeSpec, mut found: Vec<Difference>) {
        found.extend((self.given.as_ref()).and_then(|given| stray_byte(&self.wanted, given)));
        for mut difference in found {
            if difference.summary.is_some()
                && let Some(input) = self.input_before(part, difference.step)
            {
                difference.message += &format!(", for the input {input}");
            }
            if let Consequence::FailsUntil(question) | Consequence::PassesUntil(question) =
                &mut difference.consequence
            {
                question.screens = Some(self.screens_at(part, difference.step));
            }
            let finding = finding_of(self.compared.case, &difference, self.file);
            add(opinion, finding, &difference.consequence);
        }
    }
}

/// The first sure fault stands alone, and leaves nothing to ask. Only a case that passes has its wording charged.
fn add(opinion: &mut Opinion, finding: Finding, consequence: &Consequence) {
    match consequence {
        Consequence::Fails if !is_settled(opinion) => *opinion = Opinion::of(vec![finding]),
        Consequence::FailsUntil(question) if opinion.failure.is_none() => {
            ask(opinion, question);
            opinion.failure = Some(finding.message.clone());
            opinion.findings = vec![finding];
        }
        Consequence::FailsUntil(question) | Consequence::PassesUntil(question) => {
            ask(opinion, question)
        }
        Consequence::Wording if opinion.failure.is_none() => opinion.findings.push(finding),
        Consequence::Fails | Consequence::Wording => {}
    }
}

fn is_settled(opinion: &Opinion) -> bool {
    opinion.failure.is_some() && opinion.questions.is_empty()
}

fn ask(opinion: &mut Opinion, question: &Question) {
    if !is_settled(opinion) && opinion.questions.iter().all(|it| it.id != question.id) {
        opinion.questions.push(question.clone());
    }
}

fn missing_file(compared: Compared, name: &str, actual: &Recording) -> Finding {
    let mut message = format!("{name} is not written");
    let wanted = &compared.expected.recording.files;
    let others = list(actual.files.keys().filter(|it| !wanted.contains_key(*it)));
    if !others.is_empty() {
        message += &format!("; the program wrote {others}");
    }
    let (criterion, summary) = (&compared.case.criterion, "an output file is not written");
    let finding = Finding::new(criterion, Fault::FileNotWritten, Cost::Case, summary);
    finding
        .by(OutputRule::FileMissing)
        .saying(message)
        .in_file(name)
}

fn finding_of(case: &Case, difference: &Difference, file: Option<&str>) -> Finding {
    let place = file.map_or(String::new(), |file| format!("in {file}, "));
    let found = |fault, cost, summary: &str| Finding {
        step: file.is_none().then_some(difference.step),
        file: file.map(String::from),
        ..Finding::new(&case.criterion, fault, cost, summary)
            .by(difference.rule)
            .differing(&difference.expected, &difference.actual)
            .saying(format!("{place}{}", difference.message))
    };
    if difference.consequence == Consequence::Wording {
        let fault = Fault::Wording(signature(&difference.essence));
        return found(fault, Cost::Wording, "the wording differs");
    }
    let summary = (difference.summary.clone())
        .unwrap_or_else(|| compare::symptom(&difference.expected, &difference.actual));
    let fault = Fault::wrong_output(&difference.essence);
    discreet(case, found(fault, Cost::Case, &format!("{place}{summary}")))
}

/// A summary is shown even for a hidden case, so it must not quote that case's messages or name its files.
pub fn discreet(case: &Case, mut finding: Finding) -> Finding {
    if case.hidden
        && let Some((expected, actual)) = &finding.difference
    {
        let place = finding.file.as_ref().map_or("", |_| "in a file, ");
        finding.summary = format!("{place}{}", compare::symptom(expected, actual));
    }
    finding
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

/// A byte that a screen does not show, such as a string's terminator.
fn stray_byte(wanted: &[Step], actual: &[Step]) -> Option<Difference> {
    let first_in = |steps: &[Step]| {
        steps.iter().enumerate().find_map(|(index, step)| {
            let is_stray = |byte: &&u8| compare::is_stray(char::from(**byte));
            Some((index, *step.output.iter().find(is_stray)?))
        })
    };
    let (step, byte) = first_in(actual)?;
    let shown = format!("\\x{byte:02x}");
    let stray = Difference::new(OutputRule::StrayByte, step, "", &shown, "stray byte").saying(
        format!("it prints the byte {byte:#04x}, which a screen does not show"),
    );
    first_in(wanted)
        .is_none()
        .then(|| stray.so(Consequence::Wording))
}
