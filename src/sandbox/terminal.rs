//! The pseudo-terminal that a program reads from.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::MetadataExt;
use std::time::Duration;

use libc::pid_t;

use rustix::event::PollFlags;
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{
    self, InputModes, LocalModes, OptionalActions, OutputModes, QueueSelector, SpecialCodeIndex,
    Termios,
};

use super::sys;

pub const END_OF_INPUT: u8 = 4;
/// The kernel cuts a line at 4,096 bytes.
const LONGEST_CHUNK: usize = 4000;

/// Both ends of a pseudo-terminal: we type into the master, and the program reads the slave.
pub struct Terminal {
    pub master: File,
    pub slave: OwnedFd,
    device: u64,
    modes: Termios,
}

const OPEN_FLAGS: OpenptFlags = OpenptFlags::RDWR
    .union(OpenptFlags::NOCTTY)
    .union(OpenptFlags::CLOEXEC);

impl Terminal {
    /// No echo, no editing keys and no output processing: bytes pass as they are, a line at a time.
    pub fn open() -> io::Result<Self> {
        let master = File::from(pty::openpt(OPEN_FLAGS)?);
        rustix::fs::fcntl_setfl(&master, rustix::fs::OFlags::NONBLOCK)?;
        pty::unlockpt(&master)?;
        let slave = File::from(pty::ioctl_tiocgptpeer(&master, OPEN_FLAGS)?);

        let mut modes = termios::tcgetattr(&slave)?;
        modes.input_modes = InputModes::empty();
        modes.output_modes = OutputModes::empty();
        modes.local_modes = LocalModes::ICANON;
        for editing_key in [SpecialCodeIndex::VERASE, SpecialCodeIndex::VKILL] {
            modes.special_codes[editing_key] = 0;
        }
        modes.special_codes[SpecialCodeIndex::VEOF] = END_OF_INPUT;
        modes.special_codes[SpecialCodeIndex::VMIN] = 1;
        termios::tcsetattr(&slave, OptionalActions::Now, &modes)?;
        Ok(Self {
            master,
            device: slave.metadata()?.rdev(),
            slave: slave.into(),
            modes,
        })
    }

    /// Forgets all that the last program did to it, or left unread.
    pub fn renew(&mut self) -> io::Result<()> {
        self.slave = pty::ioctl_tiocgptpeer(&self.master, OPEN_FLAGS)?;
        termios::tcsetattr(&self.slave, OptionalActions::Now, &self.modes)?;
        termios::tcflush(&self.slave, QueueSelector::IOFlush)?;
        Ok(termios::tcflush(&self.master, QueueSelector::IFlush)?)
    }

    /// Whether a thread's descriptor is this terminal, whatever its number.
    pub fn is_behind(&self, thread: pid_t, descriptor: u64) -> bool {
        fs::metadata(format!("/proc/{thread}/fd/{}", descriptor as u32))
            .is_ok_and(|file| file.rdev() == self.device)
    }

    /// Polling makes the kernel deliver what we wrote; FIONREAD does not, and races.
    pub fn has_unread_input(&self) -> io::Result<bool> {
        let [events] = sys::poll([Some(self.slave.as_fd())], Duration::ZERO)?;
        Ok(events.contains(PollFlags::IN))
    }

    pub fn send(&self, chunk: &[u8]) -> io::Result<()> {
        (&self.master).write_all(chunk)
    }
}

/// The writes that type a line. Each but the last is pushed through by an end-of-input key.
pub fn chunks(line: &str) -> Vec<Vec<u8>> {
    let bytes: Vec<u8> = line
        .bytes()
        .filter(|&byte| byte != END_OF_INPUT)
        .chain([b'\n'])
        .collect();
    let finish = |chunk: &[u8]| {
        if chunk.ends_with(b"\n") {
            chunk.to_vec()
        } else {
            [chunk, &[END_OF_INPUT]].concat()
        }
    };
    bytes.chunks(LONGEST_CHUNK).map(finish).collect()
}
