//! The review's main loop: requests one at a time, and the files watched between them.

use std::path::Path;
use std::sync::mpsc::RecvTimeoutError;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use super::history::History;
use super::pages;
use super::server::{Authorised, Server};
use super::session::ReviewSession;
use crate::base::interrupt;
use crate::judge::engine::Engine;
use crate::report::claim;
use crate::report::editing::Marker;
use crate::saved::{Judged, JudgedStudent, WriteStamp};

/// The report's files are written once requests have paused for this long.
const PAUSE: Duration = Duration::from_millis(100);

/// Why a session ended.
enum SessionEnd {
    Stopped,
    Regraded,
}

/// Serves the report in `out` until Ctrl-C. `announce` is told the file of decisions, once all is ready.
pub fn attend(
    out: &Path,
    machine: Engine,
    marker: &Marker,
    server: &Server,
    announce: &mut dyn FnMut(&Path),
) -> Result<()> {
    let lock = claim::for_review(out).with_context(|| format!("cannot read {}", out.display()))?;
    ensure!(
        lock.is_some(),
        "{} is being reviewed already; open that review's address in another tab",
        out.display()
    );
    interrupt::catch();
    let (mut history, mut announce) = (History::default(), Some(announce));
    loop {
        let stamp = WriteStamp::of(out);
        let judged = Judged::read(out)
            .context("another version of retake has graded this report; start the review again")?;
        let members = judged
            .students
            .iter()
            .map(|packed| Ok(JudgedStudent::unpack(packed)?.member));
        let members = members.collect::<Result<Vec<_>>>()?;
        let mut session =
            ReviewSession::open(out, judged, stamp, &members, machine, marker, &mut history)?;
        if let Some(announce) = announce.take() {
            announce(session.ledger.main_path());
        }
        if let SessionEnd::Stopped = serve(&mut session, server)? {
            return session.close();
        }
    }
}

fn serve(session: &mut ReviewSession, server: &Server) -> Result<SessionEnd> {
    while interrupt::check().is_ok() {
        if session.is_outdated() {
            return Ok(SessionEnd::Regraded);
        }
        let call = server.calls.recv_timeout(PAUSE);
        session.follow_file();
        match call {
            Ok(Authorised { path, body, reply }) => {
                // A tab that was closed meanwhile takes no reply.
                let _ = reply.send(pages::reply(session, &path, body.as_deref()));
            }
            Err(RecvTimeoutError::Timeout) => session.publish(),
            Err(RecvTimeoutError::Disconnected) => bail!("the server has stopped"),
        }
    }
    Ok(SessionEnd::Stopped)
}
