use anyhow::Result;
use clap::Args;

use super::host::Host;
use super::machine::{self, Feature};
use super::shared::{Exit, say};
use crate::base::text::wrap;
use crate::sandbox::Protections;

/// Say which compilers and protections this machine has
#[derive(Args)]
pub struct Doctor;

fn show(heading: &str, features: &[Feature]) {
    say(heading);
    for Feature {
        name,
        is_there,
        detail,
    } in features
    {
        let answer = if *is_there { "yes" } else { "NO" };
        say(&wrap(&format!("  {name:<18}{answer:<5}{detail}"), 80, 25));
    }
}

impl Doctor {
    pub fn run(self) -> Result<Exit> {
        show("Languages", &machine::languages());
        let protections = Protections::probe();
        show("Protections", &machine::protections(protections));
        let host = Host::find();
        let verdict = protections
            .missing()
            .map_or("Grading here is confined.".into(), |missing| {
                format!(
                    "Without {missing}, grading is refused unless you pass --allow-unconfined. {}",
                    host.remedy()
                )
            });
        for paragraph in [verdict.as_str()].into_iter().chain(host.advice()) {
            say(&format!("\n{}", wrap(paragraph, 80, 0)));
        }
        Ok(Exit::Done)
    }
}
