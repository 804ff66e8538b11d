//! A run as plain data: what was shown, what was typed, what was left, and how it ended.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::events::Event;
use super::place::Place;
use crate::base::files::Files;
use crate::recording::draws::Drawn;

/// The name under which a recording's screen is saved.
pub const CONSOLE: &str = "console.txt";

/// One run of a program.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Recording {
    /// Never empty after a run. Only the last step has nothing typed.
    pub steps: Vec<Step>,
    /// In a dialogue, standard error is part of the screen instead.
    pub stderr: Vec<u8>,
    /// Files that the program made or changed.
    pub files: Files,
    /// The names of the files that it was given, and deleted.
    pub removed: Vec<String>,
    pub ending: Ending,
    pub memory_faults: Vec<MemoryFault>,
    /// The line in which the program's language names the error that ended the run.
    pub uncaught_error: Option<String>,
    /// Its language's errors cannot be read, so an exit code other than 0 may be all that shows of one.
    pub is_exit_code_an_error: bool,
    /// The file that the program was started as, which it may print in a usage message.
    pub own_name: String,
    /// `None` unless retake chose its draws.
    pub drawn: Option<Drawn>,
    /// The script fits no further than its last step, so only so much of the case is judged.
    #[serde(default)]
    pub has_parted: bool,
    /// `None` unless it was observed.
    pub events: Option<Vec<Event>>,
}

/// What a program showed before it waited, and the answer that it got.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Step {
    pub output: Vec<u8>,
    pub typed: Option<Typed>,
}

/// One answer to a waiting program.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Typed {
    Line(String),
    EndOfInput,
}

/// How a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    Exited(i32),
    Signalled(i32),
    /// It waited for input that there was none of.
    WantsMoreInput,
    /// It called scanf over and over on input that scanf could not take.
    Stuck,
    /// With the limit's value, in the unit that `Limit::explain` gives it.
    Exceeded(Limit, u64),
}

impl Default for Ending {
    fn default() -> Self {
        Self::Exited(0)
    }
}

/// Something that a run may use only so much of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Limit {
    CpuTime,
    WallTime,
    Memory,
    Output,
    FileSize,
    FileCount,
    Processes,
}

/// An invalid access or a leak that the sanitizer found.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MemoryFault {
    pub kind: MemoryFaultKind,
    pub description: String,
    pub place: Option<Place>,
}

/// What the sanitizer stopped for, or listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum MemoryFaultKind {
    Leak,
    InvalidAccess,
    /// A crash that is no misuse of memory, such as a division by zero.
    OtherCrash,
}

impl MemoryFault {
    pub fn is_leak(&self) -> bool {
        self.kind == MemoryFaultKind::Leak
    }
}

impl std::fmt::Display for MemoryFault {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.place {
            Some(place) => write!(f, "{place}: {}", self.description),
            None => f.write_str(&self.description),
        }
    }
}

impl Step {
    pub fn line(&self) -> Option<&str> {
        match &self.typed {
            Some(Typed::Line(line)) => Some(line),
            _ => None,
        }
    }
}

impl Recording {
    /// A run that was not a dialogue.
    pub fn of_output(output: Vec<u8>) -> Self {
        Self {
            steps: vec![Step {
                output,
                typed: None,
            }],
            ..Self::default()
        }
    }

    /// Its first steps, as a run of their own. A line is typed after the last, so that its prompt stays one.
    pub fn first_steps(steps: &[Step], count: usize) -> Vec<Step> {
        let mut steps = steps[..count].to_vec();
        if let Some(last) = steps.last_mut() {
            last.typed = Some(Typed::Line(String::new()));
        }
        steps.push(Step::default());
        steps
    }

    /// What a person at the terminal would have seen.
    pub fn console(&self) -> Vec<u8> {
        let mut console = Vec::new();
        for step in &self.steps {
            console.extend(&step.output);
            if let Some(line) = step.line() {
                console.extend(line.as_bytes());
                console.push(b'\n');
            }
        }
        console
    }

    pub fn typed_lines(&self) -> impl Iterator<Item = &str> {
        self.steps.iter().filter_map(Step::line)
    }

    /// Where an interpreter's last words would be.
    pub fn last_words(&self) -> String {
        let last_screen = self.steps.last().map_or(&[][..], |step| &step.output);
        let said = if self.stderr.is_empty() {
            last_screen
        } else {
            &self.stderr
        };
        String::from_utf8_lossy(said).into_owned()
    }

    /// Whether it came to its end by itself, and not by an error.
    pub fn has_ended_well(&self) -> bool {
        self.ending.is_exit() && self.uncaught_error.is_none()
    }

    pub fn had_end_of_input(&self) -> bool {
        self.steps
            .iter()
            .any(|step| step.typed == Some(Typed::EndOfInput))
    }

    /// All that was printed, without what was typed.
    pub fn output(&self) -> Vec<u8> {
        self.steps
            .iter()
            .flat_map(|step| &step.output)
            .copied()
            .collect()
    }

    /// What was typed, as a script.
    pub fn script(&self) -> String {
        self.typed_lines().flat_map(|line| [line, "\n"]).collect()
    }
}

impl Ending {
    pub fn is_exit(self) -> bool {
        matches!(self, Self::Exited(_))
    }

    pub fn limit(self) -> Option<Limit> {
        if let Self::Exceeded(limit, _) = self {
            Some(limit)
        } else {
            None
        }
    }

    pub fn is_timeout(self) -> bool {
        matches!(self.limit(), Some(Limit::CpuTime | Limit::WallTime))
    }

    /// Completes "the program …".
    pub fn explain(self) -> String {
        match self {
            Self::Exited(0) => "ended".into(),
            Self::Exited(code) => format!("ended with exit code {code}"),
            Self::Signalled(libc::SIGSEGV | libc::SIGBUS) => {
                "crashed: it used memory that is not its own (segmentation fault)".into()
            }
            Self::Signalled(libc::SIGFPE) => "crashed: it divided by zero".into(),
            Self::Signalled(libc::SIGABRT) => {
                "crashed: it aborted, as after a failed assertion or a bad free".into()
            }
            Self::Signalled(signal) => format!("crashed with signal {signal}"),
            Self::WantsMoreInput => "asked for more input than the case has".into(),
            Self::Stuck => {
                "kept calling scanf on input that scanf cannot take, or after the end of input"
                    .into()
            }
            Self::Exceeded(limit, value) => limit.explain(value),
        }
    }
}

impl Limit {
    fn explain(self, value: u64) -> String {
        let seconds = value as f64 / 1000.0;
        let size = if value.is_multiple_of(1 << 20) {
            format!("{} MiB", value >> 20)
        } else {
            format!("{} KiB", value >> 10)
        };
        match self {
            Self::CpuTime => {
                format!(
                    "was still computing after {seconds} s of CPU time; look for a loop that never ends"
                )
            }
            Self::WallTime => {
                format!("was stopped after {seconds} s, waiting for something that never came")
            }
            Self::Memory => format!("used more than {size} of memory"),
            Self::Output => format!("printed more than {size}; look for a loop that never ends"),
            Self::FileSize => format!("wrote more than {size} to files"),
            Self::FileCount => format!("made more than {value} files"),
            Self::Processes => format!("tried to run more than {value} processes or threads"),
        }
    }
}
