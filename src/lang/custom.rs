//! The languages that a suite adds with `[[language]]`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::lack::Lack;
use super::language::{Allowance, Installation, Language, StartCommand};
use super::source::{Gathered, Gathering, SourceFile, is_imported};
use super::spec::{BuildSpec, Built};
use super::staging::Staged;
use super::toolchain::{Toolchain, Tools, on_path};
use super::{java, python};
use crate::recording::Recording;
use crate::sandbox::Finished;
use crate::source::syntax::Grammar;

const DEFAULT_TIME_FACTOR: f64 = 3.0;

/// A number above zero, up to 100,000.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "f64")]
pub struct Amount(pub f64);

impl TryFrom<f64> for Amount {
    type Error = &'static str;

    fn try_from(value: f64) -> Result<Self, Self::Error> {
        if value > 0.0 && value <= 1e5 {
            Ok(Self(value))
        } else {
            Err("this must be above 0 and at most 100000")
        }
    }
}

/// A language, given by the commands that build and run it.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CustomLanguage {
    pub name: String,
    /// Without the dot.
    pub extensions: Vec<String>,
    /// Runs among the sources, without a shell. `{main}` is the main file and `{sources}` all of them.
    pub build: Option<String>,
    /// `{main}` is the main file, and `./NAME` a file that the build made.
    pub run: String,
    /// Folders that the commands need, beyond the system's and their own.
    #[serde(default)]
    pub readable: Vec<String>,
    /// Multiplies the time limits. The default is 3.
    pub time_factor: Option<Amount>,
}

impl Language for CustomLanguage {
    fn name(&self) -> &str {
        &self.name
    }

    fn extensions(&self) -> Vec<String> {
        self.extensions
            .iter()
            .map(|extension| extension.trim_start_matches('.').to_lowercase())
            .collect()
    }

    fn grammar(&self) -> Option<Grammar> {
        None
    }

    fn is_program(&self, file: &SourceFile, handed_in: &[SourceFile]) -> bool {
        !is_imported(file, handed_in)
    }

    fn gather(&self, gathering: &Gathering) -> Gathered {
        let mut others = gathering.without_copies(|other| other.is_program);
        others.retain(|other| gathering.is_below_main(other));
        gathering.main_with(&others)
    }

    fn find_toolchain(&self) -> Result<Toolchain> {
        let runner = self.program_of(&self.run)?;
        let compiler = match &self.build {
            Some(command) => self.program_of(command)?,
            None => runner.clone(),
        };
        let mut toolchain = Toolchain::new(
            compiler,
            runner,
            &self.name,
            self.readable.iter().map(PathBuf::from),
        )
        .with_all_packages(&[]);
        toolchain.identity += &format!("{self:?}");
        Ok(toolchain)
    }

    fn build(&self, spec: &BuildSpec, tools: Tools) -> Result<Built> {
        if spec.harness.is_some() {
            return Ok(Built {
                failure: Some(format!("calls and tests cannot be run in {}", self.name)),
                ..Built::default()
            });
        }
        let mut staged = Staged::of(spec);
        staged.name_for_driver(spec);
        staged.restore_module_names();
        let Some(command) = &self.build else {
            return Ok(staged.into_built());
        };
        let words = expand(command, &staged.source_names())?;
        staged.compile(tools, &words[1..])
    }

    fn lack(&self, spec: &BuildSpec, built: &Built, _: Tools) -> Result<Option<Lack>> {
        let refusal = built.failure.clone().filter(|_| spec.harness.is_some());
        Ok(refusal.map(Lack::Possible))
    }

    fn start(&self, program: Installation) -> Result<StartCommand> {
        let mut arguments = expand(&self.run, &[program.path_of(program.entry)])?;
        for word in &mut arguments {
            if let Some(built_file) = word.strip_prefix("./") {
                *word = program.path_of(built_file);
            }
        }
        let runner = &program.tools.toolchain.runner;
        let runs_itself = runner.as_os_str().is_empty();
        Ok(StartCommand {
            rerun_arguments: Vec::new(),
            executable: if runs_itself {
                PathBuf::from(&arguments[0])
            } else {
                runner.clone()
            },
            arguments,
            // Node.js will not start if it is refused OpenSSL's settings.
            environment: vec!["OPENSSL_CONF=/dev/null".into()],
            allowance: Allowance {
                time_factor: self
                    .time_factor
                    .map_or(DEFAULT_TIME_FACTOR, |factor| factor.0),
                start_up_ms: 200,
                extra_memory_bytes: 256 << 20,
                extra_threads: 48,
                ..Allowance::NONE
            },
        })
    }

    fn explain(&self, finished: Finished, _: Installation) -> Result<Recording> {
        let mut recording = finished.recording;
        // It may be another Python, or run on the JVM.
        recording.uncaught_error =
            python::uncaught_exception(&recording).or_else(|| java::uncaught_exception(&recording));
        recording.is_exit_code_an_error = true;
        Ok(recording)
    }
}

impl CustomLanguage {
    /// Empty for a command that starts one of the program's own files.
    fn program_of(&self, command: &str) -> Result<PathBuf> {
        let words = shlex::split(command).unwrap_or_default();
        let name = words.first().map_or("", String::as_str);
        if name.starts_with("./") || name.starts_with('{') {
            return Ok(PathBuf::new());
        }
        on_path(name).with_context(|| {
            format!(
                "`{name}` was not found; install it to grade {} programs",
                self.name
            )
        })
    }
}

/// A command's words with `{main}` and `{sources}` filled in. No shell sees them.
fn expand(command: &str, sources: &[String]) -> Result<Vec<String>> {
    let mut words = Vec::new();
    for word in shlex::split(command).context("a command has an unclosed quote")? {
        if word == "{sources}" {
            words.extend_from_slice(sources);
        } else {
            words.push(word.replace("{main}", &sources[0]));
        }
    }
    Ok(words)
}
