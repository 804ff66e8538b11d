//! One part's deductions and cases, in the words of the report.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::criteria::Deduction;
use super::marks::{CaseReport, CellPlace, FindingReport, NOT_REACHED};
use super::replay::Replay;
use crate::base::files::base_name;
use crate::base::text::{CodePage, decode, shorten};
use crate::findings::{Cost, Finding, JudgedWork, PartOutcome};
use crate::lang::cells;
use crate::recording::Place;
use crate::suite::{Criterion, PartRubric};

const LONGEST_LINE_QUOTED: usize = 100;
const LONGEST_INPUT: usize = 1000;

/// One part of one student's work, ready to be put into words.
pub struct Describer<'a> {
    pub work: &'a JudgedWork,
    pub code_page: CodePage,
    pub part: &'a PartRubric,
    pub outcome: &'a PartOutcome,
    /// `None` for outputs, which have no run to replay.
    pub replay: Option<&'a Replay>,
}

impl Describer<'_> {
    pub fn unreached(&self, criterion: &Criterion) -> FindingReport {
        let id = self.part.criterion_id(&criterion.id);
        let summary = "no case got far enough to show this".to_string();
        FindingReport {
            group: format!("{id}{NOT_REACHED}"),
            criterion: id,
            points: criterion.points,
            message: summary.clone(),
            summary,
            ..FindingReport::default()
        }
    }

    pub fn deduction(&self, deduction: &Deduction) -> FindingReport {
        let charge = &deduction.charge;
        let (part, example) = (self.part, charge.example());
        if let Some(outcome) = self
            .outcome
            .mended
            .as_deref()
            .filter(|_| example.cost != Cost::Part)
        {
            // The files that were handed in do not build, so there is nothing to replay.
            let report = Describer { outcome, ..*self }.deduction(deduction);
            return FindingReport {
                replay: None,
                ..report
            };
        }
        let fix = charge.cause.and_then(|cause| cause.fix.as_ref());
        let at = charge
            .cause
            .and_then(|cause| cause.place.as_ref())
            .or(example.place.as_ref());
        let criterion = part.criterion_id(&example.criterion);
        let forfeits_part = example.cost == Cost::Part;
        let mut groups = charge.groups(part);
        let cases: BTreeSet<_> = deduction
            .charge
            .findings
            .iter()
            .filter_map(|finding| finding.case.as_ref())
            .collect();
        let places: BTreeSet<_> = deduction
            .charge
            .findings
            .iter()
            // A run can report any place, and so pass on its input.
            .filter(|finding| finding.fault.is_of_memory() || !self.is_hidden(finding))
            .filter_map(|finding| finding.place.as_ref())
            .chain(at)
            .collect();
        let (expected, actual) = example.difference.clone().unzip();
        FindingReport {
            group: groups.remove(0),
            plain_groups: groups,
            forgiven: deduction.is_forgiven,
            is_of_wording: example.cost == Cost::Wording,
            at: at.cloned(),
            cell: at.and_then(|at| self.cell_of(at)),
            cause: charge
                .cause
                .and_then(|cause| Some(self.by_cells(cause.account.as_ref()?))),
            fix: fix.map(|fix| fix.diff.clone()),
            fix_is_borrowed: fix.is_some_and(|fix| fix.is_borrowed),
            criterion,
            points: deduction.points,
            forfeits_part,
            summary: charge.summary.into(),
            message: self.by_cells(&example.message),
            hint: self.hint(deduction),
            case: example.case.as_ref().map(|name| part.case_id(name)),
            cases: cases.into_iter().map(|name| part.case_id(name)).collect(),
            hidden: self.is_hidden(example),
            step: self.step_of(example),
            typed: if self.replay.is_some() {
                self.typed_before(example)
            } else {
                Vec::new()
            },
            input: (example
                .case
                .as_ref()
                .filter(|_| self.replay.is_some() && self.step_of(example).is_none()))
            .and_then(|case| self.outcome.scripts.get(case))
            .filter(|script| !script.trim().is_empty())
            .map(|script| shorten(script.trim_end(), LONGEST_INPUT)),
            arguments: (example.case.iter())
                .flat_map(|case| self.outcome.arguments.get(case))
                .flatten()
                .cloned()
                .collect(),
            excerpt: at.map(|at| self.excerpt(at)).unwrap_or_default(),
            drawn: example
                .case
                .iter()
                .filter_map(|case| self.outcome.drawn.get(case))
                .flat_map(|drawn| &drawn.draws)
                .map(ToString::to_string)
                .collect(),
            output_file: example.file.clone(),
            expected,
            actual,
            places: places.iter().map(ToString::to_string).collect(),
            replay: self.replay_command(example),
            shrunk: charge
                .findings
                .iter()
                .find_map(|finding| {
                    self.outcome.shrunk.get(&(
                        finding.criterion.clone(),
                        finding.case.clone()?,
                        finding.fault.clone(),
                    ))
                })
                .cloned(),
        }
    }

    pub fn cases(&self) -> Vec<CaseReport> {
        let judgement = &self.outcome.judgement;
        let mut by_message = BTreeMap::new();
        for finding in &judgement.findings {
            by_message
                .entry((finding.case.as_ref(), Some(&finding.message)))
                .or_insert(finding);
        }
        let mut reports = Vec::new();
        for case in &judgement.cases {
            let mut report = CaseReport::new(self.part.case_id(&case.name), case.verdict);
            (report.limit, report.hidden) = (case.limit, case.is_hidden);
            report.unsure = !case.questions.is_empty();
            report.message = case.message.as_ref().map(|it| self.by_cells(it));
            if let Some(cause) = by_message.get(&(Some(&case.name), case.message.as_ref())) {
                (report.expected, report.actual) = cause.difference.clone().unzip();
                report.step = self.step_of(cause);
                let mut typed = self.typed_before(cause);
                if Some(typed.len()) == report.step {
                    report.typed = typed.pop();
                }
            }
            reports.push(report);
        }
        reports
    }

    fn is_hidden(&self, finding: &Finding) -> bool {
        let mut results = self.outcome.judgement.cases.iter();
        results.any(|case| case.is_hidden && Some(&case.name) == finding.case.as_ref())
    }

    fn text_of(&self, file: &str) -> Option<String> {
        let files = self.work.files.iter();
        let mut named = files.filter(|(path, _)| *path == file || base_name(path) == file);
        let (Some((_, bytes)), None) = (named.next(), named.next()) else {
            return None;
        };
        Some(decode(bytes, self.code_page).text)
    }

    fn cell_of(&self, at: &Place) -> Option<CellPlace> {
        let (cell, line) = cells::cell_of(&self.text_of(&at.file)?, at.line)?;
        Some(CellPlace { cell, line })
    }

    /// A notebook's lines are named as its student sees them.
    fn by_cells(&self, text: &str) -> String {
        static PLACE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"([\w.-]+)\.py(:|", line )(\d+)"#).expect("the pattern is valid")
        });
        let renamed = PLACE.replace_all(text, |found: &Captures| {
            let (file, line) = (format!("{}.py", &found[1]), found[3].parse().unwrap_or(0));
            match self.cell_of(&Place { file, line }) {
                Some(place) => format!(
                    "{}.ipynb{}, {place}",
                    &found[1],
                    found[2].trim_end_matches(|it| it != '"')
                ),
                None => found[0].into(),
            }
        });
        renamed.into()
    }

    fn excerpt(&self, at: &Place) -> Vec<(usize, String)> {
        let text = self.text_of(&at.file).unwrap_or_default();
        let near = (1..)
            .zip(text.lines())
            .skip(at.line.saturating_sub(2))
            .take_while(|it| it.0 <= at.line + 1);
        near.map(|(number, line)| (number, shorten(line.trim_end(), LONGEST_LINE_QUOTED)))
            .collect()
    }

    /// A hint is about what is special in its case, so a fault that breaks most other cases too gets none.
    fn hint(&self, deduction: &Deduction) -> Option<String> {
        let of_logic = deduction
            .charge
            .findings
            .iter()
            .filter(|it| it.cost != Cost::Wording);
        let hints = Vec::from_iter(
            of_logic.filter_map(|it| Some(&self.part.cases.get(it.case.as_ref()?)?.hint)),
        );
        let hint = hints.iter().copied().find(|it| it.is_some())?;
        let others = self
            .part
            .cases
            .values()
            .filter(|case| case.hint != *hint)
            .count();
        let broken = hints.iter().filter(|it| **it != hint).count();
        hint.clone()
            .filter(|_| broken == 0 || 3 * broken < 2 * others)
    }

    fn step_of(&self, finding: &Finding) -> Option<usize> {
        if self.outcome.is_batch {
            None
        } else {
            finding.step
        }
    }

    fn typed_before(&self, finding: &Finding) -> Vec<String> {
        let script = finding
            .case
            .as_ref()
            .and_then(|name| self.outcome.scripts.get(name));
        let lines = script.map_or("", String::as_str).lines();
        lines
            .take(self.step_of(finding).unwrap_or(0))
            .map(String::from)
            .collect()
    }

    fn replay_command(&self, finding: &Finding) -> Option<String> {
        let case = self.part.case_id(finding.case.as_ref()?);
        Some(
            self.replay?
                .command(&[&case], &self.work.id, self.outcome, finding),
        )
    }
}
