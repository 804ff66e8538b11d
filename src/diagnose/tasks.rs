//! How far a student has got with each task: a function that the cases call, or else the whole program.

use std::collections::{BTreeMap, BTreeSet};

use super::closeness::ResultSketch;
use super::constructs::Constructs;
use super::library::INVENTED;
use crate::base::text::decode;
use crate::findings::{Judgement, Task, Verdict};
use crate::judge::Tried;
use crate::source::syntax::{Parsed, Syntax, tokens};
use crate::suite::{Case, CaseKind, JudgeSpec};

const UNKNOWN_WRITTEN: u32 = 70;
const FEWEST_IN_TABLE: usize = 2;

/// The task of each case, by the name of its function. The whole program's has no name.
pub struct Tasks<'a> {
    of_case: BTreeMap<&'a str, &'a str>,
}

fn functions_in<'a>(code: impl Iterator<Item = Syntax<'a>>) -> BTreeMap<&'a str, Syntax<'a>> {
    let named = |node: Syntax<'a>| Some((node.function_name()?.text(), node));
    code.flat_map(Syntax::descendants)
        .filter_map(named)
        .collect()
}

fn functions<'a>(files: &'a [Parsed<'a>]) -> BTreeMap<&'a str, Syntax<'a>> {
    functions_in(files.iter().map(Parsed::root))
}

/// The one function of the solution that a case calls.
fn function_of<'a>(case: &'a Case, defined: &BTreeMap<&str, Syntax>) -> Option<&'a str> {
    let names = case
        .script
        .split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    let mut called = BTreeSet::from_iter(names.filter(|name| defined.contains_key(name)));
    called
        .pop_first()
        .filter(|_| called.is_empty() && case.kind == CaseKind::Calls)
}

impl<'a> Tasks<'a> {
    /// Functions are tasks of their own only if every case calls just one.
    pub fn of(part: &'a JudgeSpec, solution: &[Parsed]) -> Self {
        let defined = functions(solution);
        let named = part
            .cases
            .iter()
            .map(|case| Some((case.name.as_str(), function_of(case, &defined)?)));
        let of_case: Option<BTreeMap<_, _>> = named.collect();
        let has_several = |all: &BTreeMap<_, &str>| BTreeSet::from_iter(all.values()).len() > 1;
        Self {
            of_case: of_case.filter(has_several).unwrap_or_default(),
        }
    }

    pub fn of_case(&self, case: &str) -> &'a str {
        self.of_case.get(case).copied().unwrap_or_default()
    }

    /// A task's function with its helpers, but not the other tasks' functions.
    fn code_of<'f>(&self, task: &str, files: &'f [Parsed<'f>]) -> Vec<Syntax<'f>> {
        if task.is_empty() {
            return files.iter().map(Parsed::root).collect();
        }
        let mut others = functions(files);
        let mut code = Vec::from_iter(others.remove(task));
        others.retain(|name, _| self.of_case.values().all(|task| task != name));
        let mut at = 0;
        while let Some(&function) = code.get(at) {
            let called = function
                .descendants()
                .filter_map(|node| others.remove(node.call()?.name.text()));
            let helpers = Vec::from_iter(called.filter(|&helper| !function.encloses(helper)));
            code.extend(helpers);
            at += 1;
        }
        code
    }

    /// The tokens of the code that these cases try.
    pub fn tokens_of(&self, cases: &[String], files: &[Parsed]) -> Vec<String> {
        let tasks = BTreeSet::from_iter(cases.iter().map(|case| self.of_case(case)));
        let code = tasks.into_iter().flat_map(|task| self.code_of(task, files));
        let tokens = code.flat_map(|node| tokens::code(node.source.grammar, node.text()));
        tokens.map(|token| token.text.into()).collect()
    }

    /// `tried` are the runs of the cases, invented ones too, and none for a program that does not build.
    pub fn progress(
        &self,
        part: &JudgeSpec,
        code: [&[Parsed]; 2],
        judgement: &Judgement,
        tried: &[Tried],
    ) -> Vec<Task> {
        let passed = judgement
            .cases
            .iter()
            .filter(|it| it.verdict == Verdict::Pass);
        let passed = BTreeSet::from_iter(passed.map(|case| &case.name));
        let runs = BTreeMap::from_iter(tried.iter().map(|it| (&it.setup.case.name, it)));
        let sketch = |recording| ResultSketch::of(recording, part.output_code_page);
        let mut by_task: BTreeMap<&str, Vec<CaseProgress>> = BTreeMap::new();
        for case in &part.cases {
            let run = runs.get(&case.name);
            let expected = run.map_or(case, |it| it.setup.case).expected.as_ref();
            by_task
                .entry(self.of_case(&case.name))
                .or_default()
                .push(CaseProgress {
                    case,
                    has_passed: passed.contains(&case.name),
                    expected: expected.map(|it| sketch(&it.recording)),
                    actual: run
                        .map(|it| &it.run.recording)
                        .filter(|it| it.has_ended_well())
                        .map(sketch),
                });
        }
        let starter = Vec::from_iter(
            part.starter
                .values()
                .map(|it| decode(it, part.code_page).text),
        );
        let parse = |text| Parsed::new(code[1].first()?.grammar, "", text).ok();
        let starter = Vec::from_iter(starter.iter().map(String::as_str).filter_map(parse));
        let task_of = |(name, cases): (&str, Vec<CaseProgress>)| {
            let [solution, own] = code.map(|files| self.code_of(name, files));
            let working = working(&cases);
            let has_functions = name.is_empty() && part.harness.is_some();
            let given =
                written(&solution, &self.code_of(name, &starter), has_functions).unwrap_or(0);
            let of_code = written(&solution, &own, has_functions)
                .and_then(|all| (100 * all.saturating_sub(given)).checked_div(100 - given));
            let written = match of_code {
                // With nothing to compare the code with, only its results tell.
                None => working.max(if only_repeats(&cases) {
                    0
                } else {
                    UNKNOWN_WRITTEN
                }),
                Some(written) if only_repeats(&cases) => written / 4,
                Some(written) => written.max(working),
            };
            let (written, working) = if is_table_of_answers(&cases, &solution, &own) {
                (0, 0)
            } else {
                (written, working)
            };
            let names = cases.into_iter().map(|it| it.case.name.clone());
            Task {
                cases: names.filter(|name| !name.starts_with(INVENTED)).collect(),
                written,
                working,
            }
        };
        by_task.into_iter().map(task_of).collect()
    }
}

/// One case, with its run if that came to its end.
struct CaseProgress<'a> {
    case: &'a Case,
    has_passed: bool,
    expected: Option<ResultSketch>,
    actual: Option<ResultSketch>,
}

fn working(cases: &[CaseProgress]) -> u32 {
    let right = |it: &CaseProgress| match (it.has_passed, &it.expected, &it.actual) {
        (true, ..) => 1.0,
        (_, Some(expected), Some(actual)) => expected.share_in(actual),
        _ => 0.0,
    };
    let mean = cases.iter().map(right).sum::<f64>() / cases.len() as f64;
    let fixed = ResultSketch::best_fixed_answer(cases.iter().filter_map(|it| it.expected.as_ref()));
    (100.0 * (mean - fixed) / (1.0 - fixed).max(0.01)).clamp(0.0, 100.0) as u32
}

/// Where several functions are one task, each counts for itself, so that a stub among them earns nothing.
fn written(solution: &[Syntax], own: &[Syntax], has_functions: bool) -> Option<u32> {
    let whole =
        Constructs::of(solution.iter().copied()).share_in(&Constructs::of(own.iter().copied()))?;
    let (wanted, given) = (
        functions_in(solution.iter().copied()),
        functions_in(own.iter().copied()),
    );
    let is_begun = |(name, &function): (&&str, &Syntax)| {
        let has_work = |function| !Constructs::of([function]).is_empty();
        given
            .get(name)
            .filter(|_| has_work(function))
            .map(|&own| has_work(own))
    };
    let begun = Vec::from_iter(wanted.iter().filter_map(is_begun).filter(|_| has_functions));
    let share = (100 * begun.iter().filter(|&&it| it).count()).checked_div(begun.len());
    Some(whole.min(share.unwrap_or(100) as u32))
}

/// A whole program that shows the same whatever is typed, where the solution does not.
fn only_repeats(cases: &[CaseProgress]) -> bool {
    let kinds = |of: for<'c> fn(&'c CaseProgress) -> Option<&'c ResultSketch>| {
        BTreeSet::from_iter(cases.iter().map(of)).len()
    };
    cases
        .iter()
        .all(|it| it.case.kind == CaseKind::Input && it.actual.is_some())
        && kinds(|it| it.actual.as_ref()) == 1
        && kinds(|it| it.expected.as_ref()) > 1
}

/// It passes cases whose results it spells out, and next to no invented one.
fn is_table_of_answers(cases: &[CaseProgress], solution: &[Syntax], own: &[Syntax]) -> bool {
    let (invented, given): (Vec<_>, Vec<_>) = cases
        .iter()
        .partition(|it| it.case.name.starts_with(INVENTED));
    let [theirs, spelt] = [solution, own].map(|code| {
        BTreeSet::from_iter(
            code.iter()
                .flat_map(|it| ResultSketch::numbers_in(it.text())),
        )
    });
    let spells_it = |it: &&&CaseProgress| {
        let mut numbers = it.expected.iter().flat_map(|expected| &expected.numbers);
        it.has_passed
            && numbers.any(|number| {
                spelt.contains(number) && !theirs.contains(number) && number.len() > 1
            })
    };
    given.iter().filter(spells_it).count() >= FEWEST_IN_TABLE
        && 4 * invented.iter().filter(|it| it.has_passed).count() < invented.len()
}
