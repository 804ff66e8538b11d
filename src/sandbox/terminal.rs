//! The pseudo-terminal that a program reads from.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::fs::MetadataExt;
use std::time::Duration;

use libc::pid_t;

use super::sys::{self, check, own};

pub const END_OF_INPUT: u8 = 4;
/// The kernel cuts a line at 4,096 bytes.
const LONGEST_CHUNK: usize = 4000;

pub struct Terminal {
    pub master: File,
    pub slave: OwnedFd,
    device: u64,
}

impl Terminal {
    /// No echo, no editing keys and no output processing: bytes pass as they are, a line at a time.
    pub fn open() -> io::Result<Self> {
        let flags = libc::O_RDWR | libc::O_NOCTTY | libc::O_CLOEXEC;
        // SAFETY: both `own` calls take a new descriptor; all-zero is a valid termios; every pointer is to a live value.
        let (master, slave) = unsafe {
            let master = own(libc::posix_openpt(flags | libc::O_NONBLOCK))?;
            check(libc::unlockpt(master.as_raw_fd()))?;
            let slave = own(libc::ioctl(master.as_raw_fd(), libc::TIOCGPTPEER, flags))?;
            let mut modes: libc::termios = std::mem::zeroed();
            check(libc::tcgetattr(slave.as_raw_fd(), &mut modes))?;
            (modes.c_iflag, modes.c_oflag, modes.c_lflag) = (0, 0, libc::ICANON);
            modes.c_cc.fill(0);
            modes.c_cc[libc::VEOF] = END_OF_INPUT;
            modes.c_cc[libc::VMIN] = 1;
            check(libc::tcsetattr(slave.as_raw_fd(), libc::TCSANOW, &modes))?;
            (master, slave)
        };
        Ok(Self {
            master,
            device: slave.metadata()?.rdev(),
            slave: slave.into(),
        })
    }

    /// Whether a thread's descriptor is this terminal, whatever its number.
    pub fn is_behind(&self, thread: pid_t, descriptor: u64) -> bool {
        fs::metadata(format!("/proc/{thread}/fd/{}", descriptor as u32))
            .is_ok_and(|file| file.rdev() == self.device)
    }

    /// Polling makes the kernel deliver what we wrote; FIONREAD does not, and races.
    pub fn has_unread_input(&self) -> io::Result<bool> {
        Ok(sys::poll([self.slave.as_raw_fd()], Duration::ZERO)?[0] & libc::POLLIN != 0)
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
