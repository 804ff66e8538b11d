//! A confined process that makes one program's runs one after another, for a runtime that cannot be forked.
//!
//! It never sees another program. Its language vouches that a run leaves nothing in it. Keep in step
//! with runtime/Rerun.java.

use std::collections::HashMap;
use std::io::{self, PipeWriter, Write};
use std::mem::discriminant;
use std::os::fd::{AsFd, AsRawFd};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use regex::bytes::Regex;
use rustix::event::PollFlags;

use super::launch::{Launch, Limits, Wiring};
use super::process::Started;
use super::scratch::Sandbox;
use super::server::NeedsOwnProcess;
use super::sys::{self, Trap};
use super::watch::ProcessGroup;
use super::{filter, trouble};
use crate::base::parallel::lock;
use crate::recording::Recording;

/// A process that takes longer to answer is given up on, which only costs speed.
const PATIENCE: Duration = Duration::from_secs(2);
/// What fits in a pipe without our waiting for the reader.
const LONGEST_REQUEST: usize = 60_000;
/// In runs' allowances. The kernel's own limit on a process is twice that.
const LIFETIME: u64 = 4;
/// So many runs that had to be made again are no reason yet to give up.
const MOST_SETBACKS: usize = 3;

/// The first byte of a reply. The second is the exit code.
const ENDED: u8 = 0;
/// The program's code is still on the stack, until we say that its files have been taken.
const HELD: u8 = 1;
const NEEDS_OWN_PROCESS: u8 = 3;

/// The processes of one program. Each thread has its own, since a child dies with the thread that started it.
pub struct Rerunners {
    arguments: Vec<String>,
    /// How many of a run's arguments are not its case's.
    fixed_arguments: usize,
    idle: Mutex<HashMap<ThreadId, (Started, Rerun)>>,
    setbacks: AtomicUsize,
}

/// The run that such a process is making.
pub struct Rerun {
    requests: PipeWriter,
    shape: (std::mem::Discriminant<Wiring<'static>>, Limits),
    /// What its earlier runs took.
    pub cpu_before: Duration,
    reply: [u8; 2],
}

fn request(arguments: &[String], wiring: Wiring) -> Vec<u8> {
    let counted = |bytes: &[u8]| [&(bytes.len() as u32).to_be_bytes(), bytes].concat();
    let mut request = Vec::from((arguments.len() as u32).to_be_bytes());
    request.extend(arguments.iter().flat_map(|it| counted(it.as_bytes())));
    match wiring {
        Wiring::Batch(input) => request.extend(counted(input)),
        _ => request.extend((-1i32).to_be_bytes()),
    }
    request
}

fn cpu_of(started: &Started) -> Duration {
    let group = ProcessGroup {
        leader: started.process.pid,
        may_have_children: false,
    };
    group.usage().cpu
}

impl Rerunners {
    pub fn new(arguments: Vec<String>, fixed_arguments: usize) -> Arc<Self> {
        Arc::new(Self {
            arguments,
            fixed_arguments,
            idle: Mutex::default(),
            setbacks: AtomicUsize::new(0),
        })
    }

    pub fn note_setback(&self) {
        self.setbacks.fetch_add(1, Ordering::Relaxed);
    }

    /// `None` where a new process must do. That also reports any trouble of the machine's.
    pub(super) fn begin(&self, sandbox: &Sandbox, launch: &Launch) -> Option<(Started, Rerun)> {
        let request = request(&launch.arguments[self.fixed_arguments..], launch.wiring);
        if !sandbox.allows_forks
            || request.len() > LONGEST_REQUEST
            || self.setbacks.load(Ordering::Relaxed) > MOST_SETBACKS
        {
            return None;
        }
        let wiring = launch.wiring.without_input();
        let shape = (discriminant(&wiring), launch.limits);
        let idle = lock(&self.idle).remove(&thread::current().id());
        let (started, mut rerun) = match idle
            .filter(|(started, it)| it.shape == shape && !sys::has_exited(started.process.pid))
        {
            Some((mut started, mut rerun)) => {
                trouble::ensure_room(&started.cell.folder.path, launch.limits).ok()?;
                started.cell.folder.fill(launch.inputs).ok()?;
                if let Some(terminal) = &mut started.cell.terminal {
                    terminal.renew().ok()?;
                }
                rerun.cpu_before = cpu_of(&started);
                (started, rerun)
            }
            None => {
                let (theirs, requests) = io::pipe().ok()?;
                let launch = Launch {
                    arguments: self.arguments.clone(),
                    wiring,
                    ..launch.clone()
                };
                let rerun = Rerun {
                    requests,
                    shape,
                    cpu_before: Duration::ZERO,
                    reply: [ENDED, 0],
                };
                (
                    Started::new(sandbox, &launch, Some(theirs.as_raw_fd())).ok()?,
                    rerun,
                )
            }
        };
        rerun.requests.write_all(&request).ok()?;
        Some((started, rerun))
    }

    /// Takes a process back once its run's files have been collected.
    pub(super) fn keep(&self, mut started: Started, mut rerun: Rerun) {
        if rerun.reply[0] == HELD
            && rerun.requests.write_all(&[0]).is_ok()
            && rerun.await_reply(&mut started).is_err()
        {
            return;
        }
        let is_young = rerun.cpu_before < Duration::from_millis(LIFETIME * rerun.shape.1.cpu_ms);
        if rerun.reply[0] == ENDED && is_young && started.cell.folder.clear().is_ok() {
            let streams = &mut started.streams;
            (
                streams.output.total,
                streams.errors.total,
                streams.notes.total,
            ) = (0, 0, 0);
            lock(&self.idle).insert(thread::current().id(), (started, rerun));
        }
    }
}

impl Rerun {
    /// Ends a run that has replied, or that is `held` in a read. Gives its exit code and its CPU time.
    pub(super) fn end(
        &mut self,
        started: &mut Started,
        held: Option<Trap>,
    ) -> Result<(i32, Duration)> {
        if let (Some(listener), Some(read)) = (&started.cell.listener, held) {
            listener.refuse(read);
        }
        if self.await_reply(started).is_err() || self.reply[0] == NEEDS_OWN_PROCESS {
            return Err(NeedsOwnProcess.into());
        }
        Ok((
            self.reply[1].into(),
            cpu_of(started).saturating_sub(self.cpu_before),
        ))
    }

    fn await_reply(&mut self, started: &mut Started) -> Result<()> {
        let (notes, began) = (&mut started.streams.notes, Instant::now());
        let listener = started
            .cell
            .listener
            .as_ref()
            .context("it has no listener")?;
        let pidfd = started.process.pidfd.as_ref().context("it has no pidfd")?;
        while notes.bytes.len() < self.reply.len() {
            let [exit, trap, _] = sys::poll(
                [
                    Some(pidfd.as_fd()),
                    Some(listener.descriptor()),
                    notes.descriptor(),
                ],
                PATIENCE,
            )?;
            ensure!(
                exit.is_empty() && began.elapsed() < PATIENCE,
                "it does not answer"
            );
            if trap.contains(PollFlags::IN)
                && let Some(trap) = listener.receive()
            {
                filter::allow_unless_signal(listener, trap);
            }
            notes.drain(LONGEST_REQUEST, u64::MAX);
        }
        self.reply = std::mem::take(&mut notes.bytes).as_slice().try_into()?;
        Ok(())
    }
}

/// Whether a run shows what only a process of its own would show rightly: an object's address, or our frames.
pub fn shows_its_process(recording: &Recording) -> bool {
    static SIGN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"@[0-9a-f]{4,8}\b|retake\.Rerun").expect("the pattern is valid")
    });
    let screens = recording.steps.iter().map(|step| &step.output);
    screens
        .chain(recording.files.values())
        .chain([&recording.stderr])
        .any(|bytes| SIGN.is_match(bytes))
}
