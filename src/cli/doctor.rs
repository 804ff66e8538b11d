use anyhow::Result;
use clap::Args;

use super::Exit;
use super::shared::say;
use crate::build::toolchain::{self, Toolchains};
use crate::build::{Builder, Flavour, Options};
use crate::cache::Cache;
use crate::sandbox::{Protections, Sandbox};
use crate::suite::{Part, Suite};
use crate::text::wrap;

/// Say which compilers and protections this machine has
#[derive(Args)]
pub struct Doctor;

fn row(name: &str, is_there: bool, detail: &str) {
    say(&wrap(
        &format!(
            "  {name:<18}{:<5}{detail}",
            if is_there { "yes" } else { "NO" }
        ),
        80,
        25,
    ));
}

/// Builds and runs a program under the sanitizer, confined, which tries everything at once.
fn trial_run() -> Result<()> {
    let (sandbox, cache, suite, part) = (
        Sandbox::new(true)?,
        Cache::default(),
        Suite::built_in("gears")?,
        Part::default(),
    );
    let builder = Builder::new(&sandbox, &cache, &suite, Options::default());
    let files = [(
        "trial.c".into(),
        b"int getchar(void);\nint main(void) { return getchar() - 'y'; }\n".to_vec(),
    )]
    .into();
    let sources = anyhow::Context::context(builder.select(&part, &files).sources, "no program")?;
    let program = builder.install(
        sources.language,
        Flavour::Sanitized,
        &builder.build(&part, &sources, Flavour::Sanitized)?,
    )?;
    let setup = crate::run::Setup::new(&part, &part.template, 0);
    let ending = crate::run::record(
        &builder,
        &program,
        setup,
        &mut crate::run::ScriptTypist::new("y", false),
    )?
    .ending;
    anyhow::ensure!(
        ending == crate::recording::Ending::Exited(0),
        "a trial program {}",
        ending.explain()
    );
    Ok(())
}

impl Doctor {
    pub fn run(self) -> Result<Exit> {
        say("Languages");
        let toolchains = Toolchains::new(&[]);
        for (language, name) in toolchain::BUILT_IN {
            let found = toolchains.get(language);
            row(
                name,
                found.is_ok(),
                &found.map_or_else(
                    |error| error.to_string(),
                    |toolchain| toolchain.version.clone(),
                ),
            );
        }
        let trial = trial_run();
        row(
            "Sanitizer",
            trial.is_ok(),
            &trial.map_or_else(
                |error| format!("{error:#}"),
                |()| "a trial dialogue built and ran".into(),
            ),
        );

        let protections = Protections::probe();
        let either = |is_there: bool, with: &str, without: &str| {
            if is_there {
                with.to_string()
            } else {
                without.into()
            }
        };
        say("Protections");
        row(
            "Landlock",
            protections.landlock > 0,
            &either(
                protections.landlock > 0,
                &format!(
                    "ABI {}: programs reach only their own folder",
                    protections.landlock
                ),
                "programs could reach all your files",
            ),
        );
        row(
            "seccomp",
            protections.seccomp,
            &either(
                protections.seccomp,
                "no network, no signals, no process left behind",
                "programs could use the network and signal others",
            ),
        );
        row(
            "seccomp listener",
            protections.listener,
            &either(
                protections.listener,
                "waits for input are seen at once",
                "waits are found by polling /proc: slower, same results",
            ),
        );
        row(
            "Fixed addresses",
            protections.fixed_addresses,
            &either(
                protections.fixed_addresses,
                "printed pointers repeat",
                "a program that prints a pointer differs from run to run",
            ),
        );
        say(&match protections.missing() {
            None => "\nGrading here is confined.".into(),
            Some(missing) => format!(
                "\nWithout {missing}, grading is refused unless you pass --allow-unconfined."
            ),
        });
        Ok(Exit::Done)
    }
}
