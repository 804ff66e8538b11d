//! One running program: wait until it wants a line, type one, and enforce its limits meanwhile.

use std::collections::VecDeque;
use std::os::fd::AsFd;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use rustix::event::PollFlags;

use super::filter;
use super::launch::{FLOOD_PATIENCE, Launch, Limits};
use super::process::Started;
use super::rerun::{self, Rerun, Rerunners};
use super::scratch::Sandbox;
use super::server::{ForkServer, Forks, NeedsOwnProcess};
use super::sys::{self, Listener, Reaped, Trap};
use super::terminal;
use super::trouble;
use super::watch::ProcessGroup;
use crate::base::interrupt;
use crate::recording::draws;
use crate::recording::{Ending, Limit, Recording, Step, Typed};

/// How often usage is sampled. A program with children is sampled less often, as that means listing `/proc`.
const TICK: Duration = Duration::from_millis(10);
const TICK_WITH_CHILDREN: Duration = Duration::from_millis(25);
/// Most answers come within this, and are then read at once instead of waking us for every line.
const UNDISTURBED: Duration = Duration::from_millis(1);
const FIRST_LOOK: Duration = Duration::from_micros(30);
const KEPT_OF_FLOOD: usize = 16 << 10;
const KEPT_OF_SIDE_STREAM: usize = 64 << 10;
/// Keep in step with runtime/pin_fork.c.
const OWN_PROCESS_NOTE: &[u8] = b"retake: it needs a process of its own";
const STUCK_NOTE: &[u8] = b"retake: scanf is stuck";

/// All that a run left behind.
pub struct Finished {
    pub recording: Recording,
    /// What the preloaded library and the sanitizer reported.
    pub notes: Vec<u8>,
}

/// Where a run's process comes from, with the place where that is kept between runs.
enum Origin {
    New,
    Fork(ForkServer, Arc<Forks>),
    Rerun(Rerun, Arc<Rerunners>),
}

/// One running program.
pub struct Session<'a> {
    sandbox: &'a Sandbox,
    limits: Limits,
    started: Started,
    origin: Origin,
    group: ProcessGroup,
    steps: Vec<Step>,
    /// The read that the program is held in.
    held: Option<Trap>,
    untyped: VecDeque<Vec<u8>>,
    clones: u64,
    asleep: Duration,
    /// The program's CPU and sleeping time when it last printed.
    last_output: (Duration, u64),
    stopped_by: Option<Limit>,
    has_exited: bool,
}

impl<'a> Session<'a> {
    pub fn start(sandbox: &'a Sandbox, launch: &Launch) -> Result<Self> {
        interrupt::check()?;
        Ok(Self::of(
            sandbox,
            launch,
            Started::new(sandbox, launch, None)?,
            Origin::New,
        ))
    }

    /// Starts the program as a fork where it can. `wait` or `finish` may then fail with `NeedsOwnProcess`.
    pub fn fork(sandbox: &'a Sandbox, launch: &Launch, forks: &Arc<Forks>) -> Result<Self> {
        interrupt::check()?;
        match forks.fork(sandbox, launch) {
            Some((started, server)) => Ok(Self::of(
                sandbox,
                launch,
                started,
                Origin::Fork(server, forks.clone()),
            )),
            None => Self::start(sandbox, launch),
        }
    }

    /// The same, in a process that has made the program's earlier runs.
    pub fn rerun(
        sandbox: &'a Sandbox,
        launch: &Launch,
        rerunners: &Arc<Rerunners>,
    ) -> Result<Self> {
        interrupt::check()?;
        match rerunners.begin(sandbox, launch) {
            Some((started, rerun)) => Ok(Self::of(
                sandbox,
                launch,
                started,
                Origin::Rerun(rerun, rerunners.clone()),
            )),
            None => Self::start(sandbox, launch),
        }
    }

    fn of(sandbox: &'a Sandbox, launch: &Launch, started: Started, origin: Origin) -> Self {
        Self {
            sandbox,
            limits: launch.limits,
            group: ProcessGroup {
                leader: started.process.pid,
                may_have_children: started.cell.listener.is_none(),
            },
            started,
            origin,
            steps: Vec::new(),
            held: None,
            untyped: VecDeque::new(),
            clones: 0,
            asleep: Duration::ZERO,
            last_output: (Duration::ZERO, 0),
            stopped_by: None,
            has_exited: false,
        }
    }

    /// Runs a program that is typed nothing.
    pub fn run(sandbox: &'a Sandbox, launch: &Launch) -> Result<Finished> {
        let mut session = Self::start(sandbox, launch)?;
        session.wait()?;
        session.finish()
    }

    /// Runs the program until it wants a line (true) or is over (false).
    pub fn wait(&mut self) -> Result<bool> {
        let began = Instant::now();
        let mut last_tick = began;
        let mut next_look = FIRST_LOOK;
        while !self.has_exited && self.stopped_by.is_none() {
            interrupt::check()?;
            let pidfd = self.started.process.pidfd.as_ref().map(AsFd::as_fd);
            let must_look = pidfd.is_none()
                || (self.started.cell.terminal.is_some() && !self.sandbox.protections.listener);
            let is_undisturbed = began.elapsed() < UNDISTURBED && !self.is_rerun();
            let tick = if self.group.may_have_children {
                TICK_WITH_CHILDREN
            } else {
                TICK
            };
            let timeout = if is_undisturbed {
                UNDISTURBED
            } else {
                tick.saturating_sub(last_tick.elapsed())
            };
            let [output, errors, notes] = [
                &self.started.streams.output,
                &self.started.streams.errors,
                &self.started.streams.notes,
            ]
            .map(|stream| {
                if is_undisturbed {
                    None
                } else {
                    stream.descriptor()
                }
            });
            let listener = self
                .started
                .cell
                .listener
                .as_ref()
                .map(Listener::descriptor);
            let watched = [pidfd, listener, output, errors, notes];
            let [exit, trap, streams @ ..] = sys::poll(
                watched,
                if must_look {
                    timeout.min(next_look)
                } else {
                    timeout
                },
            )?;
            self.has_exited = if pidfd.is_some() {
                !exit.is_empty()
            } else {
                sys::has_exited(self.started.process.pid)
            };
            if streams.iter().any(|events| !events.is_empty()) {
                self.drain();
            }
            if self.is_rerun() && !self.started.streams.notes.bytes.is_empty() {
                self.has_exited = true;
                break;
            }
            let mut is_waiting = trap.contains(PollFlags::IN) && self.take_trap()?;
            if trap == PollFlags::HUP {
                self.started.cell.listener = None;
            }
            let is_tick = last_tick.elapsed() >= tick;
            if !is_waiting && !self.has_exited && (is_tick || must_look) {
                next_look = (next_look * 3 / 2).min(TICK);
                is_waiting = self.is_seen_waiting()?;
            }
            if is_waiting && !self.type_next_chunk()? {
                self.drain();
                return Ok(self.stopped_by.is_none());
            }
            if is_tick && !self.has_exited {
                // Capped, so that time for which retake itself was suspended is not charged.
                self.check_usage(last_tick.elapsed().min(2 * tick));
                last_tick = Instant::now();
            }
        }
        self.drain();
        Ok(false)
    }

    /// What the program has shown since the last typed line.
    pub fn screen(&self) -> &[u8] {
        &self.started.streams.output.bytes
    }

    /// Answers a program that is waiting.
    pub fn answer(&mut self, typed: Typed) -> Result<()> {
        self.untyped = match &typed {
            Typed::Line(line) => terminal::chunks(line).into(),
            Typed::EndOfInput => [vec![terminal::END_OF_INPUT]].into(),
        };
        let output = self
            .sandbox
            .without_scratch_paths(std::mem::take(&mut self.started.streams.output.bytes));
        self.steps.push(Step {
            output,
            typed: Some(typed),
        });
        self.type_next_chunk().map(drop)
    }

    /// Stops the program if it is still there, and gathers what it did.
    pub fn finish(mut self) -> Result<Finished> {
        let reaped = self.end()?;
        self.drain();
        if matches!(self.origin, Origin::Fork(..))
            && memchr::memmem::find(&self.started.streams.notes.bytes, OWN_PROCESS_NOTE).is_some()
        {
            return Err(NeedsOwnProcess.into());
        }
        let limits = self.limits;
        let signal = (self.has_exited && libc::WIFSIGNALED(reaped.status))
            .then(|| libc::WTERMSIG(reaped.status));
        // A child's peak starts at ours, so only a higher one is known to be its own.
        let over_memory =
            reaped.peak_memory > limits.memory_bytes && reaped.peak_memory > sys::own_peak_memory();
        let mut exceeded = self
            .stopped_by
            .or(over_memory.then_some(Limit::Memory))
            .or((signal == Some(libc::SIGXFSZ)).then_some(Limit::FileSize))
            .or((reaped.cpu > Duration::from_millis(limits.cpu_ms)).then_some(Limit::CpuTime));
        let mut recording = Recording {
            steps: std::mem::take(&mut self.steps),
            ..Recording::default()
        };
        if exceeded.is_none() {
            match self
                .started
                .cell
                .folder
                .collect(self.sandbox, limits)
                .context("cannot collect the program's files")?
            {
                Ok(files) => {
                    (recording.files, recording.removed) =
                        (files, self.started.cell.folder.removed())
                }
                Err(limit) => exceeded = Some(limit),
            }
        }
        if exceeded.is_some() {
            // They are what makes the run again.
            recording
                .files
                .extend(self.started.cell.folder.input_as_left(draws::FILE));
        }
        recording.ending = match (exceeded, signal) {
            (Some(limit), _) => Ending::Exceeded(limit, limit_value(limits, limit)),
            (None, Some(signal)) => Ending::Signalled(signal),
            _ if memchr::memmem::find(&self.started.streams.notes.bytes, STUCK_NOTE).is_some() => {
                Ending::Stuck
            }
            _ if self.has_exited => Ending::Exited(libc::WEXITSTATUS(reaped.status)),
            _ => Ending::WantsMoreInput,
        };
        let [mut output, mut errors] = [
            &mut self.started.streams.output,
            &mut self.started.streams.errors,
        ]
        .map(|stream| {
            self.sandbox
                .without_scratch_paths(std::mem::take(&mut stream.bytes))
        });
        if memchr::memmem::find(
            if errors.is_empty() { &output } else { &errors },
            b"/pin.so' from LD_PRELOAD cannot be",
        )
        .is_some()
        {
            bail!(
                "the library that pins clocks and randomness could not be loaded into the program"
            );
        }
        // How far a program got before we stopped it depends on timing, so keep only what does not.
        let was_long_silent = self.last_output.0 < Duration::from_millis(limits.cpu_ms) / 2
            && self.last_output.1 == self.printed();
        match exceeded {
            Some(Limit::Output) if self.started.streams.output.total > limits.output_bytes => {
                output.truncate(KEPT_OF_FLOOD);
                errors.clear();
            }
            Some(Limit::CpuTime | Limit::WallTime) if was_long_silent => {}
            Some(_) => (output, errors) = (Vec::new(), Vec::new()),
            None if recording.ending == Ending::Stuck => output.truncate(KEPT_OF_FLOOD),
            None => {}
        }
        output.shrink_to_fit();
        recording.steps.push(Step {
            output,
            typed: None,
        });
        recording.stderr = errors;
        self.ensure_own_doing(&recording)?;
        let notes = std::mem::take(&mut self.started.streams.notes.bytes);
        match self.origin {
            Origin::Fork(server, forks) => forks.keep(server, self.started.cell),
            Origin::Rerun(..) if rerun::shows_its_process(&recording) => {
                return Err(NeedsOwnProcess.into());
            }
            Origin::Rerun(rerun, rerunners) if exceeded.is_none() => {
                rerunners.keep(self.started, rerun)
            }
            Origin::Rerun(..) | Origin::New => {}
        }
        Ok(Finished { recording, notes })
    }

    fn is_rerun(&self) -> bool {
        matches!(self.origin, Origin::Rerun(..))
    }

    /// After this, none of the program's code runs until its files have been collected.
    fn end(&mut self) -> Result<Reaped> {
        let Origin::Rerun(rerun, _) = &mut self.origin else {
            return Ok(self.started.process.kill_and_reap());
        };
        let (code, cpu) = match self.stopped_by {
            None => rerun.end(&mut self.started, self.held.take())?,
            // Its earlier runs may have left the memory in use.
            Some(Limit::Memory) => return Err(NeedsOwnProcess.into()),
            Some(_) => (
                0,
                self.started
                    .process
                    .kill_and_reap()
                    .cpu
                    .saturating_sub(rerun.cpu_before),
            ),
        };
        Ok(Reaped {
            status: libc::W_EXITCODE(code, 0),
            cpu,
            peak_memory: 0,
        })
    }

    /// Fails if the machine, and not the program, may have decided how the run went.
    fn ensure_own_doing(&self, recording: &Recording) -> Result<()> {
        // Whatever interrupts retake may have reached the program first.
        interrupt::check()?;
        trouble::ensure_not_killed(recording.ending, &self.started.streams.notes.bytes)?;
        self.sandbox
            .shell_limits
            .ensure_blameless(recording, self.limits)?;
        let may_have_met_full_disk =
            !recording.files.is_empty() || recording.ending != Ending::Exited(0);
        if may_have_met_full_disk && recording.ending.limit().is_none() {
            trouble::ensure_writable(&self.sandbox.root)?;
        }
        Ok(())
    }

    fn printed(&self) -> u64 {
        self.started.streams.output.total + self.started.streams.errors.total
    }

    fn drain(&mut self) {
        let limit = self.limits.output_bytes;
        self.started.streams.output.drain(limit as usize, limit);
        self.started
            .streams
            .errors
            .drain(KEPT_OF_SIDE_STREAM, limit);
        self.started
            .streams
            .notes
            .drain(KEPT_OF_SIDE_STREAM, limit + KEPT_OF_SIDE_STREAM as u64);
        if self
            .started
            .streams
            .output
            .total
            .max(self.started.streams.errors.total)
            .max(
                self.started
                    .streams
                    .notes
                    .total
                    .saturating_sub(KEPT_OF_SIDE_STREAM as u64),
            )
            > limit
        {
            self.stopped_by.get_or_insert(Limit::Output);
        }
    }

    /// Handles one trapped call, and says whether it is a read that only typing can satisfy.
    fn take_trap(&mut self) -> Result<bool> {
        let Some((listener, trap)) = self
            .started
            .cell
            .listener
            .as_ref()
            .and_then(|l| Some((l, l.receive()?)))
        else {
            return Ok(false);
        };
        let target = trap.first_argument as libc::pid_t;
        if let Origin::Fork(server, _) = &mut self.origin
            && !filter::is_read(trap.call)
        {
            if server.holds(trap) {
                return Ok(false);
            } else if !filter::is_signal(trap.call) || target != self.started.process.pid {
                return Err(NeedsOwnProcess.into());
            }
        } else if filter::is_signal(trap.call) {
            if target <= 0 || sys::group_of(target) != self.started.process.pid {
                listener.refuse(trap);
                return Ok(false);
            }
        } else if !filter::is_read(trap.call) {
            self.clones += 1;
            // The clones of a rerun are its runtime's own threads.
            self.group.may_have_children = !matches!(self.origin, Origin::Rerun(..));
            if self.clones >= self.limits.processes
                && self.group.usage().threads >= self.limits.processes
            {
                self.stopped_by = Some(Limit::Processes);
                return Ok(false);
            }
        } else if let Some(terminal) = &self.started.cell.terminal
            && terminal.is_behind(trap.thread, trap.first_argument)
            && !terminal.has_unread_input()?
        {
            self.held = Some(trap);
            return Ok(true);
        }
        listener.resume(trap);
        Ok(false)
    }

    fn is_seen_waiting(&self) -> Result<bool> {
        let Some(terminal) = &self.started.cell.terminal else {
            return Ok(false);
        };
        // In this order: a program that has yet to wake for the last line is still inside its read.
        if terminal.has_unread_input()? || !self.group.waits_on(terminal) {
            return Ok(false);
        }
        // A read that is trapped but not yet received is reported by the listener instead.
        let listener = self
            .started
            .cell
            .listener
            .as_ref()
            .map(Listener::descriptor);
        Ok(sys::poll([listener], Duration::ZERO)? == [PollFlags::empty()])
    }

    fn type_next_chunk(&mut self) -> Result<bool> {
        let (Some(terminal), Some(chunk)) = (&self.started.cell.terminal, self.untyped.pop_front())
        else {
            return Ok(false);
        };
        terminal
            .send(&chunk)
            .context("cannot type into the pseudo-terminal")?;
        if let (Some(listener), Some(trap)) = (&self.started.cell.listener, self.held.take()) {
            listener.resume(trap);
        }
        Ok(true)
    }

    fn check_usage(&mut self, since_last_check: Duration) {
        let (mut usage, limits) = (self.group.usage(), self.limits);
        if let Origin::Rerun(rerun, _) = &self.origin {
            usage.cpu = usage.cpu.saturating_sub(rerun.cpu_before);
        }
        if !usage.is_busy {
            self.asleep += since_last_check;
        }
        if self.last_output.1 != self.printed() {
            self.last_output = (usage.cpu + self.asleep, self.printed());
        }
        let is_flooding = self.printed() > limits.output_bytes / FLOOD_PATIENCE
            && usage.cpu + self.asleep < self.last_output.0 + 10 * TICK;
        let allowed = |milliseconds| {
            Duration::from_millis(milliseconds * if is_flooding { FLOOD_PATIENCE } else { 1 })
        };
        let checks = [
            (usage.threads > limits.processes, Limit::Processes),
            (usage.memory > limits.memory_bytes, Limit::Memory),
            (usage.cpu > allowed(limits.cpu_ms), Limit::CpuTime),
            (
                !usage.is_busy && usage.cpu + self.asleep > allowed(limits.wall_ms),
                Limit::WallTime,
            ),
        ];
        let exceeded = checks
            .into_iter()
            .find(|&(is_over, _)| is_over)
            .map(|(_, limit)| limit);
        self.stopped_by = self
            .stopped_by
            .or(exceeded)
            .or_else(|| self.started.cell.folder.exceeded_limit(limits));
    }
}

fn limit_value(limits: Limits, limit: Limit) -> u64 {
    match limit {
        Limit::CpuTime => limits.cpu_ms,
        Limit::WallTime => limits.wall_ms,
        Limit::Memory => limits.memory_bytes,
        Limit::Output => limits.output_bytes,
        Limit::FileSize => limits.file_bytes,
        Limit::FileCount => limits.files,
        Limit::Processes => limits.processes,
    }
}
