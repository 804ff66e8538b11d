//! The usual linter of each language, run confined and with none of a student's settings.

use std::path::Path;

use anyhow::{Result, ensure};

use super::remarks::{self, Remark};
use super::spec::BuildSpec;
use super::toolchain::{MissingTool, Toolchain, Tools, ask, on_path};
use crate::base::files::{Files, base_name};
use crate::base::text::{decode, shorten};
use crate::recording::Ending;
use crate::sandbox::Sandbox;

const CHECKSTYLE_FILE: &str = "retake-checks.xml";
/// Checkstyle's checks of whole files. All others belong inside its TreeWalker.
const OF_WHOLE_FILES: [&str; 4] = [
    "LineLength",
    "FileLength",
    "FileTabCharacter",
    "NewlineAtEndOfFile",
];

#[derive(Clone, Copy)]
enum Kind {
    Ruff,
    ClangTidy,
    Checkstyle,
}

/// A linter on this machine.
pub struct Linter {
    kind: Kind,
    toolchain: Toolchain,
}

impl Kind {
    /// Those that few courses would argue with.
    fn usual_checks(self) -> &'static str {
        match self {
            Self::Ruff => "E4 E7 F",
            Self::ClangTidy => {
                "readability-misleading-indentation misc-redundant-expression bugprone-suspicious-semicolon bugprone-integer-division clang-diagnostic-unused-variable"
            }
            Self::Checkstyle => {
                "UnusedImports EmptyStatement MethodName TypeName LocalVariableName SimplifyBooleanExpression StringLiteralEquality"
            }
        }
    }
}

impl Linter {
    pub fn find(language: &str, of_language: &Toolchain) -> Result<Self> {
        let (kind, name, installation) = match language {
            "Python" => (Kind::Ruff, "ruff", "python3 -m pip install ruff"),
            "Java" => (Kind::Checkstyle, "checkstyle", "apt install checkstyle"),
            _ => (Kind::ClangTidy, "clang-tidy", "apt install clang-tidy"),
        };
        // What is on the path may be a version manager's script.
        let tool = of_language
            .companion(name)
            .or_else(|| on_path(name))
            .ok_or_else(|| {
                MissingTool(format!(
                    "the linter rule needs {name}; install it ({installation})"
                ))
            })?;
        let version = ask(&tool, &["--version"])?;
        let mut toolchain =
            Toolchain::new(tool.clone(), tool, &version, of_language.readable.clone());
        toolchain.search_path.clone_from(&of_language.search_path);
        toolchain
            .environment
            .push("JAVA_ARGS=-XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData".into());
        Ok(Self { kind, toolchain })
    }

    pub fn identity(&self) -> &str {
        &self.toolchain.identity
    }

    /// The name of the check that made a finding.
    pub fn check_of(finding: &Remark) -> &str {
        let (_, name) = finding.text.rsplit_once('[').unwrap_or(("", "something"));
        name.split([']', ',']).next().unwrap_or(name)
    }

    pub fn run(
        &self,
        sandbox: &Sandbox,
        spec: &BuildSpec,
        checks: &[String],
    ) -> Result<Vec<Remark>> {
        let checks = match checks {
            [] => Vec::from_iter(self.kind.usual_checks().split(' ')),
            _ => checks.iter().map(String::as_str).collect(),
        };
        let all = spec
            .sources
            .files
            .iter()
            .chain(&spec.recipe.headers)
            .chain(&spec.supplied);
        let as_utf8 = |bytes: &Vec<u8>| decode(bytes, spec.options.code_page).text.into_bytes();
        let mut files =
            Files::from_iter(all.map(|(path, bytes)| (base_name(path).into(), as_utf8(bytes))));
        let units = spec
            .sources
            .units
            .iter()
            .map(|path| format!("./{}", base_name(path)));
        let (options, last) = match self.kind {
            Kind::Ruff => (
                format!(
                    "check --isolated --no-cache --ignore-noqa --exit-zero --output-format=concise --select={}",
                    checks.join(",")
                ),
                "",
            ),
            Kind::ClangTidy => (
                format!("--quiet --config={{}} --checks=-*,{}", checks.join(",")),
                "-- -Wall",
            ),
            Kind::Checkstyle => {
                files.insert(CHECKSTYLE_FILE.into(), checkstyle_settings(&checks).into());
                (format!("-c {CHECKSTYLE_FILE}"), "")
            }
        };
        let words = |text: &str| Vec::from_iter(text.split_whitespace().map(String::from));
        let mut arguments = [words(&options), units.collect(), words(last)].concat();
        let mut program = self.toolchain.compiler.as_path();
        // Checkstyle is a shell script. A signal can interrupt a fork while retake counts it, and only bash then tries again.
        if matches!(self.kind, Kind::Checkstyle) {
            arguments.insert(0, program.display().to_string());
            program = Path::new("/bin/bash");
        }
        let tools = Tools {
            sandbox,
            toolchain: &self.toolchain,
        };
        let run = tools.run(program, &arguments, &files, &[])?;
        let said =
            String::from_utf8_lossy(&[run.console(), run.stderr.clone()].concat()).into_owned();
        // clang-tidy fails on what only Visual Studio builds, and reports the rest all the same.
        ensure!(
            run.ending == Ending::Exited(0) || said.contains("[clang-diagnostic-error]"),
            "the linter failed; check the rule's `names`\n{}",
            shorten(said.trim(), 500)
        );
        Ok(remarks::of_linter(&said))
    }
}

fn checkstyle_settings(checks: &[&str]) -> String {
    let modules = |are_of_files: bool| {
        let own = checks
            .iter()
            .filter(|it| OF_WHOLE_FILES.contains(it) == are_of_files);
        String::from_iter(own.map(|name| format!("<module name=\"{name}\"/>")))
    };
    // Checkstyle knows this type by its public name, and fetches nothing.
    format!(
        r#"<?xml version="1.0"?><!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN" "configuration_1_3.dtd">
<module name="Checker"><property name="severity" value="warning"/><property name="charset" value="UTF-8"/>{}<module name="TreeWalker">{}</module></module>"#,
        modules(true),
        modules(false)
    )
}
