//! `suite.toml` as it is written. These comments become the JSON Schema's descriptions.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::rubric::Marking;
use crate::base::points::Points;
use crate::base::text::CodePage;
use crate::lang::{Amount, CustomLanguage, Rand};

pub const FORMAT: i64 = 1;

/// An assignment: its parts, cases and rubric.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "retake suite.toml")]
pub struct SuiteSpec {
    /// The version of this file's format: 1.
    #[allow(dead_code, reason = "checked before the rest of the file is read")]
    pub format: u32,
    /// Defaults to the folder's name.
    pub name: Option<String>,
    pub title: Option<String>,
    /// When given, the parts must add up to it.
    #[schemars(with = "Option<Points>")]
    pub points: Option<Spanned<Points>>,
    /// Extensions of a written report. A submission with none of them gets a note.
    #[serde(default)]
    pub report_extensions: Vec<String>,
    /// Whose `rand` C programs get.
    #[serde(default)]
    pub rand: Rand,
    /// The code page of files that are not Unicode, such as "cp949". Without it, each file's is told from its text.
    #[serde(default)]
    #[schemars(with = "Option<String>")]
    pub encoding: CodePage,
    #[serde(default)]
    pub late: LatePolicy,
    #[serde(default)]
    pub limits: LimitsSpec,
    /// Languages beyond C, C++, Python and Java.
    #[serde(default)]
    #[schemars(with = "Vec<CustomLanguage>")]
    pub language: Vec<Spanned<CustomLanguage>>,
    /// Answers that `retake keep` has kept from an earlier class.
    #[serde(default)]
    pub answer: Vec<WrittenAnswer>,
    /// Each part is one program, built and graded on its own.
    #[schemars(with = "Vec<PartSpec>")]
    pub part: Vec<Spanned<PartSpec>>,
}

/// An `[[answer]]`.
#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WrittenAnswer {
    /// The id of a question.
    pub question: String,
    /// True for yes.
    pub same: bool,
    pub comment: Option<String>,
    /// The marker who answered.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by: Option<String>,
}

/// What late work costs.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct LatePolicy {
    /// The share of the earned score that each started 24 hours costs.
    pub percent_per_day: u32,
    /// Work this late, or later, scores zero.
    pub zero_after_hours: u32,
    pub grace_minutes: u32,
    /// The zone of times that name none, such as "Asia/Seoul".
    pub timezone: Option<String>,
}

impl Default for LatePolicy {
    fn default() -> Self {
        Self {
            percent_per_day: 20,
            zero_after_hours: 72,
            grace_minutes: 0,
            timezone: None,
        }
    }
}

/// Limits for C and C++. Slower languages get multiples.
#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LimitsSpec {
    pub cpu_seconds: Option<Amount>,
    /// CPU time plus time spent waiting.
    pub wall_seconds: Option<Amount>,
    pub memory_mb: Option<Amount>,
    /// For C and C++. The default is 64.
    pub stack_mb: Option<Amount>,
    pub output_mb: Option<Amount>,
    /// All the files that a run writes, together.
    pub file_mb: Option<Amount>,
    pub files: Option<Amount>,
    /// Processes and threads at one time.
    pub processes: Option<Amount>,
}

/// One program, built and graded on its own.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PartSpec {
    /// Prefixes its cases and criteria. A lone part needs none.
    #[schemars(with = "Option<String>")]
    pub name: Option<Spanned<String>>,
    /// Defaults to the sum of its criteria, then to the sum of its cases' points, then to 100.
    #[schemars(with = "Option<Points>")]
    pub points: Option<Spanned<Points>>,
    /// A built-in model that judges it: bingo, mystring, crypt-kicker or gears.
    #[schemars(with = "Option<String>")]
    pub model: Option<Spanned<String>>,
    /// The model's settings file.
    #[schemars(with = "Option<String>")]
    pub settings: Option<Spanned<String>>,
    /// The source files of a correct solution, or folders of them.
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    pub reference: Vec<Spanned<String>>,
    /// The file that students hand in. Without it, any one program will do.
    pub file: Option<String>,
    /// The criterion that pays when the file has another name.
    #[schemars(with = "Option<String>")]
    pub file_criterion: Option<Spanned<String>>,
    /// Files that replace the student's own copies, such as a header.
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    pub supplied: Vec<Spanned<String>>,
    /// Files for students who hand in no copy of their own.
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    pub fallback: Vec<Spanned<String>>,
    /// The files, or folders, that students were given to start from. They count neither as work nor as copying.
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    pub starter: Vec<Spanned<String>>,
    /// A source file with `main`, which calls the student's functions.
    #[schemars(with = "Option<String>")]
    pub driver: Option<Spanned<String>>,
    /// The teacher's unittest, pytest or JUnit files. Each test is a case.
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    pub tests: Vec<Spanned<String>>,
    /// What every build gets.
    #[schemars(with = "Option<BuildTable>")]
    pub build: Option<Spanned<BuildTable>>,
    /// A folder whose files every run gets a copy of. The default is `data`.
    #[schemars(with = "Option<String>")]
    pub data: Option<Spanned<String>>,
    /// Give all input at once, instead of as a dialogue.
    #[serde(default)]
    pub batch: bool,
    /// In a dialogue, signal the end of input after each script.
    #[serde(default)]
    pub end_of_input: bool,
    /// Compile with -O2.
    #[serde(default)]
    pub optimize: bool,
    /// Run every case under the address sanitizer, so that an invalid access fails it.
    #[serde(default)]
    pub sanitized: bool,
    /// Run cases again under the sanitizer, and charge what it finds to this criterion.
    #[schemars(with = "Option<String>")]
    pub memory_criterion: Option<Spanned<String>>,
    /// Whether points go for each fault, or for each case that fails. The default is `cases`.
    #[serde(default)]
    pub marking: Marking,
    /// The most that wording can cost under the fair comparison. The default is 5.
    #[schemars(with = "Option<u32>")]
    pub wording_percent: Option<Spanned<u32>>,
    /// The most that a fault with a verified small fix can cost, of the part's points. The default is no limit.
    #[schemars(with = "Option<u32>")]
    pub slip_percent: Option<Spanned<u32>>,
    /// How the screen is compared, and files too unless `compare_files` says otherwise.
    #[schemars(with = "Option<Comparison>")]
    pub compare: Option<Spanned<Comparison>>,
    /// How each named output file is compared.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, Comparison>")]
    pub compare_files: BTreeMap<String, Spanned<Comparison>>,
    /// A program that decides whether an output is right.
    #[schemars(with = "Option<ToolSpec>")]
    pub checker: Option<Spanned<ToolSpec>>,
    /// A program that plays against the student's.
    #[schemars(with = "Option<ToolSpec>")]
    pub referee: Option<Spanned<ToolSpec>>,
    /// A program that prints a script, given a seed as its last argument.
    #[schemars(with = "Option<ToolSpec>")]
    pub generator: Option<Spanned<ToolSpec>>,
    #[serde(default)]
    pub limits: LimitsSpec,
    #[serde(default)]
    #[schemars(with = "Vec<CriterionSpec>")]
    pub criterion: Vec<Spanned<CriterionSpec>>,
    /// Options for cases. A `.in` or `.calls` file, or a test, is a case without being listed here.
    #[serde(default)]
    #[schemars(with = "Vec<CaseSpec>")]
    pub case: Vec<Spanned<CaseSpec>>,
    /// Rules for the source code.
    #[serde(default)]
    #[schemars(with = "Vec<Rule>")]
    pub rule: Vec<Spanned<Rule>>,
}

/// What every build of a part gets.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct BuildTable {
    /// Options for gcc, clang or javac, one word each.
    #[schemars(with = "Vec<String>")]
    pub flags: Vec<Spanned<String>>,
    /// The suite's folders of headers.
    #[schemars(with = "Vec<String>")]
    pub include: Vec<Spanned<String>>,
    /// The system's libraries to link, such as "pthread".
    #[schemars(with = "Vec<String>")]
    pub libraries: Vec<Spanned<String>>,
    /// The suite's source files, objects, static libraries and jars to build in.
    #[schemars(with = "Vec<String>")]
    pub sources: Vec<Spanned<String>>,
    /// The student's files and folders to leave out. `*` stands for any part of a name.
    #[schemars(with = "Vec<String>")]
    pub exclude: Vec<Spanned<String>>,
    /// Build with the student's or the supplied Makefile, which leaves a program of this name.
    #[schemars(with = "Option<String>")]
    pub make: Option<Spanned<String>>,
}

/// One line of the rubric.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CriterionSpec {
    pub id: String,
    pub points: Points,
    pub title: Option<String>,
}

/// The options of one case.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CaseSpec {
    /// Its script is `NAME.in` or `NAME.calls`, and its input files are in `NAME.files/`.
    pub name: String,
    /// Instructions for the model: games for bingo, or calls to generate after the script for mystring.
    pub plan: Option<Vec<String>>,
    #[serde(default)]
    pub args: Vec<String>,
    /// A case to run first, in the same folder, as for a program that saves and loads.
    pub after: Option<String>,
    /// The exit code is judged only when this is given.
    pub exit_code: Option<u8>,
    pub end_of_input: Option<bool>,
    /// Its weight within its criterion. The default is 1.
    pub points: Option<Points>,
    /// The default is the part's first.
    pub criterion: Option<String>,
    /// Shown to students who fail it.
    pub hint: Option<String>,
    /// Keeps its input and output out of feedback and student copies.
    #[serde(default)]
    pub hidden: bool,
    /// When any case sets this, only those are run again for `memory_criterion`.
    #[serde(default)]
    pub memory: bool,
    pub compare: Option<Comparison>,
    #[serde(default)]
    pub limits: LimitsSpec,
}

/// How an output is compared with the expected one.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct Comparison {
    pub mode: Mode,
    /// Numbers may differ by this much, absolutely or relatively.
    pub tolerance: Option<f64>,
    pub absolute_tolerance: Option<f64>,
    pub relative_tolerance: Option<f64>,
    /// For `tokens`.
    pub case_sensitive: bool,
    /// For `tokens`.
    pub space_sensitive: bool,
    /// Regular expressions for parts that vary, such as dates.
    pub masks: Vec<String>,
    /// Regular expressions. With any, just what their groups capture is judged.
    pub only: Vec<String>,
    /// Lists of texts that mean the same.
    pub same: Vec<Vec<String>>,
}

/// The kinds of comparison.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    /// Values must agree; the wording around them costs little.
    #[default]
    Fair,
    Exact,
    /// As the ICPC default validator compares.
    Tokens,
    UnorderedLines,
    Ignore,
}

/// One of the teacher's own programs.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ToolSpec {
    /// Its source files, in any language that the suite knows.
    #[schemars(with = "Vec<String>")]
    pub files: Vec<Spanned<String>>,
    /// Required of a checker. A referee speaks `retake` unless this is `icpc`.
    pub protocol: Option<Protocol>,
    #[serde(default)]
    pub args: Vec<String>,
}

/// How a checker or referee is talked to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Protocol {
    Retake,
    Icpc,
    Testlib,
}

/// A requirement on the source code.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    pub check: Check,
    /// The criterion that pays. Without one, a breach is only a note for the teacher.
    pub criterion: Option<String>,
    /// The share of the criterion that a breach costs. The default is 25.
    pub percent: Option<u32>,
    /// The functions, macros or declarations that the check is about.
    #[serde(default)]
    pub names: Vec<String>,
    /// For `no-calls`: look only at this function and its helpers.
    pub within: Option<String>,
}

/// What a rule requires.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Check {
    NoGlobals,
    NoGoto,
    NoStructs,
    /// None of `names` is used. A name can end in `*`.
    NoCalls,
    NotAllInMain,
    /// Each of `names` is called at one place, in `main`, outside any loop.
    CalledOnceInMain,
    /// Each of `names`, such as "MAX 9" or "MAX", is a macro.
    Defines,
    /// `main` has each of `names`, such as "int **board".
    MainDeclares,
    DefinedAndUsed,
    /// The tables in `names` are on the heap. Fixed arrays score zero for the part.
    OnTheHeap,
    HasComments,
    /// The compiler has no warning, with `-Wall` or `-Xlint` and the part's flags.
    NoWarnings,
    /// Each function of `names` calls itself, or has a helper that does.
    Recursive,
    /// There is no loop or comprehension: in the functions of `names` and their helpers, or else anywhere.
    NoLoops,
    /// ruff, clang-tidy or Checkstyle finds nothing. `names` are its checks; each kind of finding costs once.
    Linter,
}
