//! A confined tool that stays running, and answers one request after another.

use std::os::fd::AsFd;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use rustix::event::PollFlags;

use super::launch::{Launch, Limits};
use super::process::Started;
use super::scratch::Sandbox;
use super::{filter, sys, terminal, trouble};
use crate::base::files::Files;
use crate::base::interrupt;

/// It is typed a line, works in its folder, and ends its answer with a NUL.
pub struct Resident {
    started: Started,
    limits: Limits,
}

impl Resident {
    /// `launch` must be wired as `Interactive`.
    pub fn start(sandbox: &Sandbox, launch: &Launch) -> Result<Self> {
        ensure!(
            sandbox.protections.listener,
            "nothing would tell when it reads"
        );
        Ok(Self {
            started: Started::new(sandbox, launch, None)?,
            limits: launch.limits,
        })
    }

    /// Its answer, and the files that it made among the `inputs`. After an error it is of no more use.
    pub fn ask(
        &mut self,
        sandbox: &Sandbox,
        request: &str,
        inputs: &Files,
    ) -> Result<(Vec<u8>, Files)> {
        let folder = &mut self.started.cell.folder;
        trouble::ensure_room(&folder.path, self.limits)?;
        folder.clear()?;
        folder.fill(inputs)?;
        let [line] = &terminal::chunks(request)[..] else {
            return Err(anyhow!("the request is too long"));
        };
        self.started
            .cell
            .terminal
            .as_ref()
            .context("it has no terminal")?
            .send(line)?;
        let answer = self.await_answer()?;
        let made = self.started.cell.folder.collect(sandbox, self.limits)?;
        Ok((
            answer,
            made.map_err(|limit| anyhow!("it exceeded {limit:?}"))?,
        ))
    }

    fn await_answer(&mut self) -> Result<Vec<u8>> {
        let Started {
            process,
            cell,
            streams,
        } = &mut self.started;
        let listener = cell.listener.as_ref().context("it has no listener")?;
        let pidfd = process.pidfd.as_ref().context("it has no pidfd")?;
        let (began, patience) = (Instant::now(), Duration::from_millis(self.limits.wall_ms));
        while streams.output.bytes.pop_if(|byte| *byte == 0).is_none() {
            interrupt::check()?;
            let watched = [
                Some(pidfd.as_fd()),
                Some(listener.descriptor()),
                streams.output.descriptor(),
            ];
            let [exit, trap, output] = sys::poll(watched, patience)?;
            ensure!(
                exit.is_empty() && began.elapsed() < patience,
                "it does not answer"
            );
            if trap.contains(PollFlags::IN)
                && let Some(trap) = listener.receive()
            {
                filter::allow_unless_signal(listener, trap);
            }
            if !output.is_empty() {
                streams
                    .output
                    .drain(self.limits.output_bytes as usize, u64::MAX);
            }
        }
        Ok(std::mem::take(&mut streams.output.bytes))
    }
}
