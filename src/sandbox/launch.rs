//! What a process is started with.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::base::files::Files;

pub const OPEN_FILES: u64 = 128;

/// A loop that prints to a terminal reaches the limits on output and on time at about the same moment.
/// It gets this many times longer, so that its verdict does not depend on the machine.
pub const FLOOD_PATIENCE: u64 = 8;

/// The most that one run may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limits {
    pub cpu_ms: u64,
    /// CPU time plus time spent asleep. Waiting for a busy processor does not count.
    pub wall_ms: u64,
    pub memory_bytes: u64,
    pub stack_bytes: u64,
    pub output_bytes: u64,
    pub file_bytes: u64,
    pub files: u64,
    pub processes: u64,
}

impl Limits {
    pub const COMPILER: Self = Self {
        cpu_ms: 20_000,
        wall_ms: 20_000,
        memory_bytes: 2 << 30,
        stack_bytes: 64 << 20,
        output_bytes: 32 << 20,
        file_bytes: 256 << 20,
        files: 2000,
        processes: 256,
    };
}

/// What a program's standard streams are connected to.
#[derive(Clone, Copy, Serialize)]
pub enum Wiring<'a> {
    /// All three on a terminal, so that prompts are flushed.
    Terminal,
    /// The same, but with standard error kept apart.
    TerminalWithoutErrors,
    /// Typed input, but output through pipes, as in a programming contest.
    Interactive,
    Batch(&'a [u8]),
}

/// One process to start.
#[derive(Clone)]
pub struct Launch<'a> {
    pub executable: &'a Path,
    /// Starts with the name that the program sees as its own.
    pub arguments: Vec<String>,
    pub environment: Vec<String>,
    /// Beyond the system's folders and its own.
    pub readable: Vec<&'a Path>,
    /// Put in its folder before it starts.
    pub inputs: &'a Files,
    pub wiring: Wiring<'a>,
    pub limits: Limits,
    pub pins: Option<Pins>,
}

/// What a program's randomness and clock are fixed to.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Pins {
    pub seed: u64,
    /// Seconds since 1970.
    pub clock: u64,
}

impl Wiring<'_> {
    /// For a process that is given each run's input later.
    pub(super) fn without_input(self) -> Wiring<'static> {
        match self {
            Self::Terminal => Wiring::Terminal,
            Self::TerminalWithoutErrors => Wiring::TerminalWithoutErrors,
            Self::Interactive => Wiring::Interactive,
            Self::Batch(_) => Wiring::Batch(b""),
        }
    }
}

impl Pins {
    /// Of a fixed width, so that they never move the stack, and a fork can overwrite them.
    pub(super) fn digits(self) -> [String; 2] {
        [format!("{:020}", self.seed), format!("{:012}", self.clock)]
    }
}
