//! Which protections this machine has.

use super::sys;

/// What this kernel lets an unprivileged process enforce.
#[derive(Clone, Copy, Debug)]
pub struct Protections {
    /// The Landlock ABI version; 0 without Landlock.
    pub landlock: u32,
    pub seccomp: bool,
    /// Without it, waits are found by polling `/proc`.
    pub listener: bool,
    pub fixed_addresses: bool,
    pub(super) close_range: bool,
}

impl Protections {
    pub fn probe() -> Self {
        let (seccomp, listener, fixed_addresses) = sys::probe_on_spare_thread();
        let close_range = sys::has_close_range();
        Self {
            landlock: sys::landlock_version(),
            seccomp,
            listener: listener && close_range,
            fixed_addresses,
            close_range,
        }
    }

    pub fn missing(self) -> Option<&'static str> {
        match (self.landlock > 0, self.seccomp) {
            (true, true) => None,
            (false, true) => Some("Landlock"),
            (true, false) => Some("seccomp"),
            (false, false) => Some("Landlock or seccomp"),
        }
    }
}
