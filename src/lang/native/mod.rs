//! What C and C++ share: gcc, the sanitizer, and the habits of Visual Studio.

mod calls;
mod compilation;
mod compile;
mod dialect;
mod draws;
mod early_code;
mod edition;
mod expand;
mod flags;
mod gather;
mod habits;
mod lacks;
mod make;
mod msvc;
mod outline;
mod precompiled;
mod repairs;
mod roomy_arrays;
mod sanitizer;

use std::collections::BTreeSet;
use std::env;

use anyhow::{Context, Result};

use super::lack::Lack;
use super::language::{Allowance, Installation, Language, StartCommand};
use super::source::{Gathered, Gathering, SourceFile};
use super::spec::{BuildSpec, Built, Flavour};
use super::toolchain::{Toolchain, Tools, ask, on_path};
use crate::findings::Ability;
use crate::lang::source::defines_any_of;
use crate::recording::Recording;
use crate::sandbox::Finished;
use crate::source::syntax::Grammar;

pub use dialect::Dialect;

/// A language that gcc compiles to machine code.
pub struct Native {
    dialect: Dialect,
    shared: compilation::Shared,
}

impl Native {
    pub fn new(dialect: Dialect) -> Self {
        Self {
            dialect,
            shared: compilation::Shared::default(),
        }
    }
}

impl Language for Native {
    fn name(&self) -> &str {
        self.dialect.name
    }

    fn extensions(&self) -> Vec<String> {
        self.dialect
            .extensions
            .iter()
            .map(ToString::to_string)
            .collect()
    }

    fn included_extensions(&self) -> &[&str] {
        &gather::HEADERS
    }

    fn abilities(&self) -> &[Ability] {
        self.dialect.abilities
    }

    fn grammar(&self) -> Option<Grammar> {
        Some(self.dialect.grammar)
    }

    fn is_program(&self, file: &SourceFile, _: &[SourceFile]) -> bool {
        outline::defines_main(self.dialect.grammar, &file.text)
    }

    fn is_test(&self, file: &SourceFile) -> bool {
        const FRAMEWORKS: [&str; 9] = [
            "gtest.h",
            "catch.hpp",
            "catch_test_macros.hpp",
            "doctest.h",
            "unity.h",
            "CUnit.h",
            "cmocka.h",
            "criterion.h",
            "CppUnitTest.h",
        ];
        msvc::included_names(&file.text)
            .iter()
            .any(|name| FRAMEWORKS.contains(&name.as_str()))
    }

    fn serves(&self, file: &SourceFile, driver: &str) -> bool {
        let called = BTreeSet::from_iter(self.essence(driver));
        let defined = outline::defined_functions(self.dialect.grammar, &file.text);
        defined
            .iter()
            .any(|&name| name != "main" && called.contains(name))
            || (self.dialect.is_cpp() && defines_any_of(self.dialect.grammar, file, driver))
    }

    fn gather(&self, gathering: &Gathering) -> Gathered {
        gather::gather(&self.dialect, gathering)
    }

    fn find_toolchain(&self) -> Result<Toolchain> {
        let Dialect {
            name,
            compiler_variable: variable,
            compilers,
            ..
        } = self.dialect;
        let advice = || {
            format!(
                "no {name} compiler was found; install {0} (apt install {0}), or set {variable}",
                compilers[0]
            )
        };
        let path = match env::var(variable) {
            Ok(chosen) if !chosen.is_empty() => on_path(&chosen).with_context(|| {
                format!("{variable} names `{chosen}`, which was not found; install gcc, or unset {variable}")
            })?,
            _ => compilers.iter().find_map(|name| on_path(name)).with_context(advice)?,
        };
        let version = ask(&path, &["--version"]).with_context(advice)?;
        let libraries = format!("/usr/lib/{}-linux-gnu", env::consts::ARCH);
        Ok(
            Toolchain::new(path.clone(), path, &version, []).with_all_packages(&[
                "/usr/include",
                &libraries,
                "/usr/lib64",
            ]),
        )
    }

    fn build(&self, spec: &BuildSpec, tools: Tools) -> Result<Built> {
        let compiler = compilation::Compiler {
            dialect: &self.dialect,
            shared: &self.shared,
            tools,
        };
        let built = compiler.build(spec)?;
        if spec.controls_draws && built.failure.is_some() {
            // Our rewriting must never be why a program does not build.
            return compiler.build(&BuildSpec {
                controls_draws: false,
                ..spec.clone()
            });
        }
        Ok(built)
    }

    fn lack(&self, spec: &BuildSpec, built: &Built, tools: Tools) -> Result<Option<Lack>> {
        if built.failure.is_some() {
            return Ok(lacks::of_failure(
                &self.dialect,
                spec,
                built,
                tools.toolchain,
            ));
        }
        let mut units = spec.sources.units.iter();
        let may_mix_sizes = units
            .any(|path| lacks::may_mix_sizes(&spec.sources.text_of(path, spec.options.code_page)));
        if spec.options.strict || !may_mix_sizes {
            return Ok(None);
        }
        let for_warnings = BuildSpec {
            flavour: Flavour::Warnings,
            keeps_expanded: false,
            ..spec.clone()
        };
        Ok(lacks::of_warnings(
            &self.build(&for_warnings, tools)?.remarks,
        ))
    }

    fn can_make(&self) -> bool {
        true
    }

    fn sources_of_chance(&self) -> &[&str] {
        &draws::NAMES
    }

    fn start(&self, program: Installation) -> Result<StartCommand> {
        let (settings, memory_factor) = match program.flavour {
            Flavour::Sanitized | Flavour::Strict => (&[sanitizer::OPTIONS][..], 2),
            // A suite's or a Makefile's flags may ask for the sanitizer too.
            _ => (
                &[sanitizer::OPTIONS][..usize::from(
                    program
                        .libraries
                        .iter()
                        .any(|name| name == sanitizer::LIBRARY),
                )],
                1,
            ),
        };
        Ok(StartCommand {
            rerun_arguments: Vec::new(),
            executable: program.folder.join(program.entry),
            arguments: vec![format!("./{}", program.entry)],
            environment: settings.iter().map(ToString::to_string).collect(),

            allowance: Allowance {
                memory_factor,
                ..Allowance::NONE
            },
        })
    }

    fn explain(&self, finished: Finished, program: Installation) -> Result<Recording> {
        let mut recording = finished.recording;
        if program.flavour.is_sanitized() {
            sanitizer::attach_report(
                program,
                &String::from_utf8_lossy(&finished.notes),
                &mut recording,
            )?;
        }
        Ok(recording)
    }
}
