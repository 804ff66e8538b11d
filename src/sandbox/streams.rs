//! What a program's standard streams, and its pipe for notes, are connected to.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use anyhow::{Context, Result};

use super::launch::Wiring;
use super::sys;
use super::terminal::Terminal;

/// A pipe or terminal that the program writes to.
#[derive(Default)]
pub struct Stream {
    file: Option<File>,
    pub bytes: Vec<u8>,
    pub total: u64,
}

/// Our ends of what a program writes to.
pub struct Streams {
    pub output: Stream,
    pub errors: Stream,
    pub notes: Stream,
}

/// A program's ends: standard input, output and error, and the notes pipe.
pub type TheirEnds = [OwnedFd; 4];

impl Stream {
    fn of(file: File) -> Self {
        Self {
            file: Some(file),
            ..Self::default()
        }
    }

    fn piped() -> Result<(Self, OwnedFd)> {
        let (ours, theirs) = sys::output_pipe()?;
        Ok((Self::of(ours), theirs))
    }

    pub fn descriptor(&self) -> Option<BorrowedFd<'_>> {
        self.file.as_ref().map(AsFd::as_fd)
    }

    /// Reads what is there, keeping at most `keep` bytes and giving up past `limit`.
    pub fn drain(&mut self, keep: usize, limit: u64) {
        let mut buffer = [0; 16 << 10];
        while self.total <= limit
            && let Some(file) = &mut self.file
        {
            match file.read(&mut buffer) {
                Ok(count @ 1..) => {
                    self.total += count as u64;
                    self.bytes
                        .extend(&buffer[..count.min(keep.saturating_sub(self.bytes.len()))]);
                }
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                _ => self.file = None,
            }
        }
    }
}

impl Streams {
    /// There is a `terminal` for every wiring but a batch.
    pub fn connect(wiring: Wiring, terminal: Option<&Terminal>) -> Result<(Self, TheirEnds)> {
        let input = match wiring {
            Wiring::Batch(bytes) => sys::input_file(bytes)?,
            _ => terminal
                .context("a dialogue needs a terminal")?
                .slave
                .try_clone()?,
        };
        let (output, their_output) = match (terminal, wiring) {
            (Some(terminal), Wiring::Terminal | Wiring::TerminalWithoutErrors) => {
                (Stream::of(terminal.master.try_clone()?), input.try_clone()?)
            }
            _ => Stream::piped()?,
        };
        let (errors, their_errors) = match wiring {
            Wiring::Terminal => (Stream::default(), input.try_clone()?),
            _ => Stream::piped()?,
        };
        let (notes, their_notes) = Stream::piped()?;
        Ok((
            Self {
                output,
                errors,
                notes,
            },
            [input, their_output, their_errors, their_notes],
        ))
    }
}
