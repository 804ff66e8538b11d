//! What retake's Linux runs in, and what to do there.

use std::path::Path;

/// Where a user meets retake.
#[derive(Clone, Copy, PartialEq)]
pub enum Host {
    Linux,
    Container,
    Wsl,
}

impl Host {
    pub fn find() -> Self {
        let release = std::fs::read_to_string("/proc/sys/kernel/osrelease").unwrap_or_default();
        if ["/.dockerenv", "/run/.containerenv"]
            .iter()
            .any(|it| Path::new(it).exists())
        {
            Self::Container
        } else if release.to_lowercase().contains("microsoft") {
            Self::Wsl
        } else {
            Self::Linux
        }
    }

    /// How to get the protections that are missing.
    pub fn remedy(self) -> &'static str {
        match self {
            Self::Linux => "Use Linux 5.13 or later, with landlock in the kernel's lsm= option.",
            Self::Container => {
                "Update Docker Desktop, or use OrbStack; Apple's container has no Landlock. Until then, --allow-unconfined lets programs reach only what is in this container, so mount nothing but the week's folder."
            }
            Self::Wsl => {
                "In PowerShell, run `wsl --update` and `wsl --set-version DISTRIBUTION 2`, then `wsl --shutdown`."
            }
        }
    }

    pub fn advice(self) -> Option<&'static str> {
        match self {
            Self::Linux => None,
            Self::Container => Some(
                "This is a container. To review, start it with `-p 127.0.0.1:8080:8080`, and run `retake review REPORT --port 8080 --in-container`.",
            ),
            Self::Wsl => Some(
                "This is WSL. Keep your files in its home folder, since /mnt/c is slow and cannot keep reports private. Open the address that `retake review` prints in your Windows browser.",
            ),
        }
    }
}
