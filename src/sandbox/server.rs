//! Fork servers: a program is started once, and forked for each run before any of its own code.
//!
//! A fork inherits its server's confinement, and is our own child. It is only ever one thread that
//! signals nobody else; a program that does more is run again as a new process.

use std::collections::HashMap;
use std::mem::{Discriminant, discriminant};
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use libc::pid_t;
use rustix::event::PollFlags;

use super::filter;
use super::launch::{Launch, Limits, Pins, Wiring};
use super::process::{Confinement, Process, Started};
use super::scratch::Sandbox;
use super::streams::Streams;
use super::sys::{self, Trap};
use super::trouble;
use crate::base::interrupt;
use crate::base::parallel::lock;

/// A server that takes longer to answer is given up on, which only costs speed.
const PATIENCE: Duration = Duration::from_secs(10);
/// Each holds six descriptors, of the 1,024 that a shell usually allows us.
const MOST_SERVERS: usize = 64;

static LIVE_SERVERS: AtomicUsize = AtomicUsize::new(0);

/// A run did something that a fork cannot do just as a new process would.
#[derive(Debug)]
pub struct NeedsOwnProcess;

impl std::fmt::Display for NeedsOwnProcess {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("the program needs a process of its own")
    }
}

impl std::error::Error for NeedsOwnProcess {}

/// What a server's forks cannot change.
#[derive(PartialEq)]
struct Shape {
    arguments: Vec<String>,
    wiring: Discriminant<Wiring<'static>>,
    limits: Limits,
}

/// One waiting program.
pub struct ForkServer {
    process: Process,
    socket: OwnedFd,
    /// The `clone` that it is held in until there is a run.
    held: Option<Trap>,
}

/// A thread's last run, and the server that made it.
struct Seat {
    shape: Shape,
    idle: Option<(ForkServer, Confinement)>,
}

/// The servers of one program. Each thread has its own, since a child dies with the thread that started it.
pub struct Forks {
    /// How many of a run's arguments are the same in every run.
    fixed_arguments: usize,
    seats: Mutex<HashMap<ThreadId, Seat>>,
    is_refused: AtomicBool,
}

impl Forks {
    pub fn new(fixed_arguments: usize) -> Self {
        Self {
            fixed_arguments,
            seats: Mutex::default(),
            is_refused: AtomicBool::new(false),
        }
    }

    /// From now on, every run is a new process.
    pub fn refuse(&self) {
        self.is_refused.store(true, Ordering::Relaxed);
    }

    /// `None` where a new process must do. That also reports any trouble of the machine's.
    pub(super) fn fork(&self, sandbox: &Sandbox, launch: &Launch) -> Option<(Started, ForkServer)> {
        if !sandbox.allows_forks || self.is_refused.load(Ordering::Relaxed) {
            return None;
        }
        let shape = Shape::of(launch);
        let mut seats = lock(&self.seats);
        let mut last = seats.remove(&thread::current().id());
        last.take_if(|last| last.shape != shape);
        seats.insert(thread::current().id(), Seat { shape, idle: None });
        drop(seats);

        // Arguments of a case's own seldom come twice, and a server for one run is a loss.
        if last.is_none() && launch.arguments.len() > self.fixed_arguments {
            return None;
        }
        let (mut server, mut cell) = match last.and_then(|last| last.idle) {
            Some((server, mut cell)) => {
                cell.folder.fill(launch.inputs).ok()?;
                (server, cell)
            }
            None if LIVE_SERVERS.load(Ordering::Relaxed) >= MOST_SERVERS => return None,
            None => ForkServer::start(sandbox, launch)
                .inspect_err(|_| self.refuse())
                .ok()?,
        };
        let (process, streams) = server.fork(&mut cell, launch).ok()?;
        Some((
            Started {
                process,
                cell,
                streams,
            },
            server,
        ))
    }

    /// Takes a server back once its fork is gone.
    pub(super) fn keep(&self, server: ForkServer, mut cell: Confinement) {
        if cell.folder.clear().is_ok()
            && let Some(seat) = lock(&self.seats).get_mut(&thread::current().id())
        {
            seat.idle = Some((server, cell));
        }
    }
}

impl Shape {
    fn of(launch: &Launch) -> Self {
        Self {
            arguments: launch.arguments.clone(),
            wiring: discriminant(&launch.wiring.without_input()),
            limits: launch.limits,
        }
    }
}

impl Drop for ForkServer {
    fn drop(&mut self) {
        LIVE_SERVERS.fetch_sub(1, Ordering::Relaxed);
    }
}

impl ForkServer {
    fn start(sandbox: &Sandbox, launch: &Launch) -> Result<(Self, Confinement)> {
        let (socket, theirs) = sys::message_pair()?;

        // Nothing of the first run may stay in the server.
        let neutral = Launch {
            wiring: launch.wiring.without_input(),
            pins: Some(Pins { seed: 0, clock: 0 }),
            ..launch.clone()
        };
        let Started {
            process,
            cell,
            mut streams,
        } = Started::new(sandbox, &neutral, Some(theirs.as_raw_fd()))?;
        drop(theirs);
        LIVE_SERVERS.fetch_add(1, Ordering::Relaxed);
        let mut server = Self {
            process,
            socket,
            held: None,
        };
        let began = Instant::now();
        while !server.listen(&cell, began)? {
            ensure!(
                server.held.is_none(),
                "the program started a thread or a process before it could be forked"
            );
        }
        server.await_announcement(&cell)?;
        for stream in [&mut streams.output, &mut streams.errors, &mut streams.notes] {
            stream.drain(0, 0);
            ensure!(
                stream.total == 0,
                "the program printed before it could be forked"
            );
        }
        Ok((server, cell))
    }

    /// Keeps the call if it is the server's own, which comes as soon as a fork has ended.
    pub fn holds(&mut self, trap: Trap) -> bool {
        let is_own = trap.thread == self.process.pid && !filter::is_read(trap.call);
        if is_own {
            self.held = Some(trap);
        }
        is_own
    }

    fn fork(&mut self, cell: &mut Confinement, launch: &Launch) -> Result<(Process, Streams)> {
        trouble::ensure_room(&cell.folder.path, launch.limits)?;
        if let Some(terminal) = &mut cell.terminal {
            terminal.renew()?;
        }
        let (streams, their_ends) = Streams::connect(launch.wiring, cell.terminal.as_ref())?;
        let pins = launch.pins.context("only pinned programs are forked")?;
        sys::send(
            &self.socket,
            pins.digits().concat().as_bytes(),
            &their_ends.each_ref().map(AsFd::as_fd),
        )?;
        let began = Instant::now();
        let clone = loop {
            match self.held.take() {
                Some(clone) => break clone,
                None => self.listen(cell, began)?,
            };
        };
        cell.listener
            .as_ref()
            .context("the server has no listener")?
            .resume(clone);
        let process = Process::of_fork(self.await_announcement(cell)?);
        Ok((process, streams))
    }

    /// The process id that the server, or a new fork, sends before any of the program's code runs.
    fn await_announcement(&mut self, cell: &Confinement) -> Result<pid_t> {
        let began = Instant::now();
        while !self.listen(cell, began)? {}
        let mut pid = [0; size_of::<pid_t>()];
        ensure!(
            rustix::io::read(&self.socket, &mut pid)? == pid.len(),
            "the server has ended"
        );
        Ok(pid_t::from_ne_bytes(pid))
    }

    /// Waits for one event, and says whether there is an announcement to read.
    fn listen(&mut self, cell: &Confinement, began: Instant) -> Result<bool> {
        interrupt::check()?;
        let listener = cell
            .listener
            .as_ref()
            .context("the server has no listener")?;
        let pidfd = self
            .process
            .pidfd
            .as_ref()
            .context("the server has no pidfd")?;
        let watched = [self.socket.as_fd(), listener.descriptor(), pidfd.as_fd()].map(Some);
        let [socket, trap, exit] = sys::poll(watched, PATIENCE)?;
        ensure!(
            exit.is_empty() && began.elapsed() < PATIENCE,
            "the server does not answer"
        );
        if socket.is_empty()
            && trap.contains(PollFlags::IN)
            && let Some(trap) = listener.receive()
            && !self.holds(trap)
        {
            if trap.thread != self.process.pid {
                bail!("the server has a child already");
            }
            let reads_terminal = (cell.terminal.as_ref())
                .is_some_and(|terminal| terminal.is_behind(trap.thread, trap.first_argument));
            ensure!(!reads_terminal, "the program ran before it could be forked");
            listener.resume(trap);
        }
        Ok(!socket.is_empty())
    }
}
