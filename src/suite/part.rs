//! One part of a suite: one program to build, run and judge.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::Serialize;

use super::exclusions::Exclusions;
use super::expected::Expected;
use super::rubric::{self, CaseRubric, Criterion, PartRubric, qualified};
use super::spec::{Comparison, Protocol, Rule};
use super::stamp::Stamp;
use crate::base::files::{Files, NamedFile};
use crate::base::text::toml_file::TomlFile;
use crate::base::text::{CodePage, signature, with_final_line_end};
use crate::lang::{Harness, Recipe};
use crate::sandbox::Limits;

pub const DEFAULT_LIMITS: Limits = Limits {
    cpu_ms: 2000,
    wall_ms: 3000,
    memory_bytes: 256 << 20,
    output_bytes: 1 << 20,
    file_bytes: 8 << 20,
    files: 100,
    processes: 16,
    stack_bytes: 64 << 20,
};

/// A part, divided by the stages that may see it.
pub struct Part {
    pub spec: JudgeSpec,
    pub rubric: PartRubric,
    /// The source files of a correct solution.
    pub reference: Files,
    pub generator: Option<Tool>,
    /// Where `suite.toml` describes it, for errors.
    pub span: Range<usize>,
    /// The same for what it adds to builds, if anything.
    pub build_span: Option<Range<usize>>,
    /// The same for each case that has a plan.
    pub plan_spans: BTreeMap<String, Range<usize>>,
}

/// All that judging sees of a part. With a program and a seed, it is the judgement's key in the cache.
#[derive(Clone, Default, Serialize)]
pub struct JudgeSpec {
    /// Empty for a lone, unnamed part.
    pub name: String,
    pub judged_by: JudgedBy,
    /// The file that students hand in.
    pub file: Option<String>,
    pub file_criterion: Option<String>,
    pub given: Given,
    /// What a package gives instead, by a language's extension. The empty one stands for all others.
    pub given_by_language: BTreeMap<String, Given>,
    pub fallback: Files,
    /// What students were given to start from.
    pub starter: Files,
    pub harness: Option<Harness>,
    pub recipe: Recipe,
    pub exclude: Exclusions,
    /// Every run gets a copy of these.
    pub data: Files,
    pub batch: bool,
    pub optimize: bool,
    pub sanitized: bool,
    pub memory_criterion: Option<String>,
    pub compare_files: BTreeMap<String, Comparison>,
    /// The ids of its criteria.
    pub criteria: Vec<String>,
    /// Sorted by name.
    pub cases: Vec<Case>,
    pub rules: Vec<Rule>,
    /// What a script that is not one of the cases runs with.
    pub template: Case,
    /// That of source files.
    pub code_page: CodePage,
    /// That of what programs print and write. It is always settled; see `settle_output_code_page`.
    pub output_code_page: CodePage,
}

/// The teacher's source files that are built into each program.
#[derive(Clone, Default, Serialize)]
pub struct Given {
    /// They replace the student's files of the same names.
    pub supplied: Files,
    pub driver: Option<NamedFile>,
}

/// The oracle that a part names. After loading, only the choice of oracle looks at this.
#[derive(Clone, Default, Serialize)]
pub enum JudgedBy {
    #[default]
    StoredOutputs,
    /// Stored outputs of a reference that draws random numbers, with its files. The students' copy has none.
    Random(Files),
    Checker(Tool),
    Referee(Tool),
    Tests,
    Model {
        name: String,
        settings: Option<TomlFile>,
    },
}

/// What a case's script is.
#[derive(Clone, Copy, PartialEq, Serialize)]
pub enum CaseKind {
    /// What is typed.
    Input,
    Calls,
    /// The name of a test's file and, on the next line, of the test.
    Test,
}

/// One input for a program, and how to run and judge it.
#[derive(Clone, Serialize)]
pub struct Case {
    pub name: String,
    pub kind: CaseKind,
    /// With LF line ends.
    pub script: String,
    /// What its calls can read.
    pub typed: String,
    /// Whether its file ends in a line end. A batch script ends as it did when it was blessed.
    pub has_final_line_end: bool,
    /// Instructions for a model.
    pub plan: Option<Vec<String>>,
    pub args: Vec<String>,
    pub files: Files,
    pub exit_code: Option<i32>,
    pub end_of_input: bool,
    pub criterion: String,
    pub hidden: bool,
    /// It is among those that run again under the sanitizer.
    pub memory: bool,
    pub compare: Comparison,
    pub checker_args: Vec<String>,
    /// The score that a checker gives for all of it, where one may give less, or a test's own weight.
    pub worth: Option<f64>,
    /// The millionths of a test's partial credit that the reference earns, if not all. That counts as full.
    pub reference_share: Option<u32>,
    /// The case whose run leaves the folder that this one starts in.
    pub after: Option<String>,
    pub limits: Limits,
    pub expected: Option<Expected>,
}

/// One of the teacher's own programs: a checker, a referee or a generator.
#[derive(Clone, Serialize)]
pub struct Tool {
    pub files: Files,
    pub protocol: Protocol,
    pub args: Vec<String>,
}

impl Default for Case {
    fn default() -> Self {
        Self {
            name: "script".into(),
            kind: CaseKind::Input,
            script: String::new(),
            typed: String::new(),
            reference_share: None,
            has_final_line_end: true,
            plan: None,
            args: Vec::new(),
            files: Files::new(),
            exit_code: None,
            end_of_input: false,
            criterion: rubric::DEFAULT_CRITERION.into(),
            hidden: false,
            memory: false,
            compare: Comparison::default(),
            checker_args: Vec::new(),
            worth: None,
            after: None,
            limits: DEFAULT_LIMITS,
            expected: None,
        }
    }
}

impl Case {
    /// Makes the script end with a line end, or without.
    pub fn set_final_line_end(&mut self, is_wanted: bool) {
        if is_wanted {
            self.script = with_final_line_end(std::mem::take(&mut self.script));
        } else if self.script.ends_with('\n') {
            self.script.pop();
        }
    }
}

impl Part {
    /// It weighs as a case without an entry does.
    pub fn add_case(&mut self, case: Case) {
        let rubric = CaseRubric {
            criterion: case.criterion.clone(),
            weight: rubric::DEFAULT_WEIGHT,
            hint: None,
        };
        self.rubric.cases.insert(case.name.clone(), rubric);
        self.spec = self.spec.with_cases(vec![case]);
    }

    /// A part with one criterion, in which every case weighs the same.
    pub fn with_default_rubric(mut spec: JudgeSpec) -> Self {
        spec.criteria = vec![rubric::DEFAULT_CRITERION.into()];
        let of_case = |case: &Case| {
            let rubric = CaseRubric {
                criterion: case.criterion.clone(),
                weight: rubric::DEFAULT_WEIGHT,
                hint: None,
            };
            (case.name.clone(), rubric)
        };
        let rubric = PartRubric {
            name: spec.name.clone(),
            criteria: vec![Criterion::of_output(rubric::DEFAULT_POINTS)],
            marking: rubric::Marking::Cases,
            wording_percent: rubric::DEFAULT_WORDING_PERCENT,
            slip_percent: None,
            groups: BTreeMap::new(),
            cases: spec.cases.iter().map(of_case).collect(),
        };
        Self {
            spec,
            rubric,
            reference: Files::new(),
            generator: None,
            span: 0..0,
            build_span: None,
            plan_spans: BTreeMap::new(),
        }
    }
}

impl JudgeSpec {
    pub fn case_id(&self, case: &str) -> String {
        qualified(&self.name, '/', case)
    }

    /// A copy whose builds can also make the calls of these cases.
    pub fn able_to_run(&self, cases: &[Case]) -> Self {
        let mut part = self.clone();
        for case in cases.iter().filter(|case| case.kind == CaseKind::Calls) {
            let none = || Harness::Calls {
                scripts: BTreeMap::new(),
                keeps_main: false,
            };
            if let Harness::Calls { scripts, .. } = part.harness.get_or_insert_with(none) {
                scripts.insert(signature(&case.name), case.script.clone());
            }
        }
        part
    }

    /// A copy with these cases too.
    pub fn with_cases(&self, cases: Vec<Case>) -> Self {
        let mut part = self.able_to_run(&cases);
        part.cases.extend(cases);
        part.cases.sort_by(|a, b| a.name.cmp(&b.name));
        part
    }

    /// A copy without the other cases.
    pub fn with_only(&self, is_kept: impl Fn(&Case) -> bool) -> Self {
        let mut part = self.clone();
        for case in part.cases.extract_if(.., |case| !is_kept(case)) {
            if let Some(Harness::Calls { scripts, .. }) = &mut part.harness {
                scripts.remove(&signature(&case.name));
            }
        }
        part
    }

    /// Programs are built and run in UTF-8, so they print another encoding only as they pass on the
    /// suite's own text. Telling it from each screen would take a stray byte for a foreign letter.
    pub(super) fn settle_output_code_page(&mut self) {
        self.output_code_page = self.code_page_of_texts().settled_by(b"");
    }

    /// Unnamed, if none is named and all of the data and outputs so far are Unicode.
    pub(super) fn code_page_of_texts(&self) -> CodePage {
        let of_cases = self.cases.iter().flat_map(|case| {
            let steps = case.expected.iter().flat_map(|run| &run.recording.steps);
            case.files.values().chain(steps.map(|step| &step.output))
        });
        let is_legacy_text =
            |bytes: &&Vec<u8>| str::from_utf8(bytes).is_err() && !bytes.contains(&0);
        let texts = self.data.values().chain(of_cases).filter(is_legacy_text);
        let sample = Vec::from_iter(texts.flat_map(|text| text.iter().copied().chain([b'\n'])));
        if sample.is_empty() {
            self.code_page
        } else {
            self.code_page.settled_by(&sample)
        }
    }

    /// Stands for a case's input as it is now.
    pub fn stamp_of(&self, case: &Case) -> Stamp {
        let of_earlier = |earlier: &Case| {
            signature(&format!(
                "{:?}",
                (&earlier.script, &earlier.args, &earlier.files)
            ))
        };
        let earlier: Vec<_> = self.before(case).into_iter().map(of_earlier).collect();
        let wiring = [u8::from(self.batch), u8::from(case.end_of_input)];
        let arguments = case.args.join("\0");
        let files = self.data.iter().chain(&case.files);
        let contents = files.flat_map(|(name, bytes)| [name.as_bytes(), bytes]);

        let others = [&wiring, arguments.as_bytes()].into_iter().chain(contents);
        Stamp::new(
            &case.script,
            others.chain(earlier.iter().map(String::as_bytes)),
        )
    }

    /// The cases that run in a case's folder before it, the first first.
    pub fn before(&self, case: &Case) -> Vec<&Case> {
        let previous = |case: &Case| self.case(case.after.as_ref()?);
        let mut earlier: Vec<_> = std::iter::successors(previous(case), |case| previous(case))
            .take(self.cases.len())
            .collect();
        earlier.reverse();
        earlier
    }

    /// Whether a file that a case writes may be one that the program keeps for its own next run.
    pub fn may_be_saved_state(&self, case: &Case, file: &str) -> bool {
        let follows = |later: &Case| later.after.as_ref() == Some(&case.name);
        let may_load = |later: &Case| {
            let loads = later.expected.as_ref().and_then(|run| run.loads.as_ref());
            later.after.is_some() && loads.is_none_or(|loads| loads.contains(file))
        };
        (case.after.is_some() || self.cases.iter().any(follows)) && self.cases.iter().any(may_load)
    }

    /// Whether programs are built so that retake can choose their random numbers.
    pub fn controls_draws(&self) -> bool {
        matches!(self.judged_by, JudgedBy::Random(_))
    }

    /// Whether a case's run is no dialogue.
    pub fn is_batch(&self, case: &Case) -> bool {
        self.batch || case.kind != CaseKind::Input
    }

    /// The file in the suite that a case is written in.
    pub fn file_of(&self, case: &Case) -> String {
        format!(
            "{}/{}.{}",
            self.cases_folder(),
            case.name,
            if case.kind == CaseKind::Calls {
                "calls"
            } else {
                "in"
            }
        )
    }

    /// The names of the teacher's test files.
    pub fn test_files(&self) -> &[String] {
        match &self.harness {
            Some(Harness::Tests(names)) => names,
            _ => &[],
        }
    }

    pub fn cases_folder(&self) -> String {
        if self.name.is_empty() {
            "cases".into()
        } else {
            format!("cases/{}", self.name)
        }
    }

    pub fn case(&self, name: &str) -> Option<&Case> {
        let index = self
            .cases
            .binary_search_by(|case| case.name.as_str().cmp(name))
            .ok()?;
        Some(&self.cases[index])
    }
}
