//! The builds of retake that go into an export, for the machines that will run it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use object::{Architecture, Object};

use crate::base::files;

pub const X86_64: &str = "x86_64";
pub const ADVICE: &str = "This retake is for another processor, so unpack the x86_64 release archive, and give its retake with --with-retake.";

/// The running one and `others`, by their processors as `uname -m` names them.
pub fn programs(others: &[PathBuf]) -> Result<BTreeMap<&'static str, Vec<u8>>> {
    let own = std::env::current_exe().context("cannot find retake's own program")?;
    let mut programs = BTreeMap::new();
    for path in [&own].into_iter().chain(others) {
        let bytes = files::read(path)?;
        let processor = match object::File::parse(&bytes[..]).map(|it| it.architecture()) {
            Ok(Architecture::X86_64) => X86_64,
            Ok(Architecture::Aarch64) => "aarch64",
            _ => bail!(
                "{} is not a program for x86-64 or arm64 Linux; if it is an archive, unpack it",
                path.display()
            ),
        };
        programs.insert(processor, bytes);
    }
    Ok(programs)
}
