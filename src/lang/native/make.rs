//! Building by a Makefile, whose compilers are scripts that add what every build of ours has.

use std::path::Path;

use anyhow::Result;

use super::compilation::{Compilation, Compiler, PROGRAM};
use super::msvc;
use crate::files::{Files, base_name, folder_of};
use crate::lang::recipe::INCLUDE_FOLDER;
use crate::lang::source::original_name;
use crate::lang::spec::BuildSpec;
use crate::lang::{Flavour, MissingTool, Recipe};
use crate::recording::{Ending, Recording};
use crate::text::shell_word;

const COMPILERS: [(&str, bool); 7] = [
    ("cc", false),
    ("gcc", false),
    ("clang", false),
    ("c99", false),
    ("c++", true),
    ("g++", true),
    ("clang++", true),
];
const SCRIPT: &str = include_str!("../../runtime/compiler.sh");
/// Stands for the build's folder until the script is quoted. A Makefile may change folders.
const ROOT: &str = "@ROOT@";
const START: &str =
    r#"RETAKE_ROOT=$(pwd -P) PATH=$1:$PATH; export RETAKE_ROOT PATH; shift; exec "$@""#;

/// What the student's paths start with, before the part that a Makefile sees.
pub fn root(spec: &BuildSpec) -> String {
    let makefiles = spec
        .sources
        .files
        .keys()
        .filter(|path| Recipe::is_makefile(path));
    let folder = match makefiles.min_by_key(|path| path.matches('/').count()) {
        Some(own) => folder_of(own),
        None => {
            let folder = folder_of(spec.sources.main_path());
            let inner = format!("{}/", base_name(folder));
            let names_it = |(name, text): (&String, &Vec<u8>)| {
                Recipe::is_makefile(name) && String::from_utf8_lossy(text).contains(&inner)
            };
            if spec.supplied.iter().any(names_it) {
                folder_of(folder)
            } else {
                folder
            }
        }
    };
    if folder.is_empty() {
        String::new()
    } else {
        format!("{folder}/")
    }
}

/// A recording whose only file is the program, if it was made.
pub fn run(job: &Compilation, program: &str) -> Result<Recording> {
    let tools = job.compiler.tools;
    let make = tools
        .toolchain
        .companion("make")
        .ok_or_else(|| MissingTool("make was not found; install it (apt install make)".into()))?;
    let at_root = job
        .texts
        .keys()
        .filter(|path| !path.contains('/') && Recipe::is_makefile(path));
    let Some(makefile) =
        at_root.max_by_key(|name| (job.supplied.contains(name), original_name(name).1))
    else {
        return Ok(failure("there is no Makefile".into()));
    };
    let scripts = tools.sandbox.install(&scripts(job)?)?;
    let mut inputs = job.inputs();
    for name in &job.supplied {
        inputs.insert(
            format!("{INCLUDE_FOLDER}/{name}"),
            job.texts[name].clone().into_bytes(),
        );
    }
    let attempt = |target: Option<&str>| {
        let [scripts_path, make] = [scripts.path(), &make].map(|path| path.display().to_string());
        let words = [
            "-c",
            START,
            "sh",
            &scripts_path,
            &make,
            "--silent",
            "--no-print-directory",
            "-f",
            makefile,
            "--",
        ];
        let arguments: Vec<_> = words.into_iter().chain(target).map(String::from).collect();
        let mut result = tools.run(
            Path::new("/bin/sh"),
            &arguments,
            &inputs,
            &[scripts.path(), job.objects()?.path()],
        )?;
        let is_it = |path: &&String| {
            [program.to_string(), format!("{program}.exe")]
                .iter()
                .any(|name| *path == name || base_name(path) == name)
        };
        let made = result
            .files
            .keys()
            .filter(is_it)
            .min_by_key(|path| path.len())
            .map(|path| result.files[path].clone());
        // A rule that goes on to run the program may fail after it has been made.
        if made.is_some() && result.ending.is_exit() {
            result.ending = Ending::Exited(0);
        }
        result.files = made
            .map(|bytes| (PROGRAM.into(), bytes))
            .into_iter()
            .collect();
        anyhow::Ok(result)
    };
    let named = attempt(Some(program))?;
    if !named.files.is_empty() || !named.ending.is_exit() {
        return Ok(named);
    }
    let by_default = attempt(None)?;
    Ok(match by_default.ending {
        Ending::Exited(0)
            if by_default.files.is_empty() && job.settings.flavour != Flavour::Warnings =>
        {
            failure(format!("make leaves no program called {program}"))
        }
        _ => by_default,
    })
}

pub fn failure(reason: String) -> Recording {
    Recording {
        ending: Ending::Exited(2),
        ..Recording::of_output(reason.into_bytes())
    }
}

fn scripts(job: &Compilation) -> Result<Files> {
    let (Compiler { dialect, tools, .. }, settings) = (job.compiler, job.settings);
    let quoted = |words: &[String]| {
        let words = words
            .iter()
            .map(|word| shell_word(word).replace(ROOT, "\"$RETAKE_ROOT\""));
        words.collect::<Vec<_>>().join(" ")
    };
    let mut scripts = Files::new();
    for (name, is_cpp) in COMPILERS {
        let mut before: Vec<_> = settings
            .defaults(tools.toolchain)
            .into_iter()
            .map(String::from)
            .collect();
        for (option, path) in [
            ("-isystem", msvc::HEADER_FOLDER),
            ("-I", INCLUDE_FOLDER),
            ("-include", msvc::PRELUDE),
        ] {
            before.extend([option.into(), format!("{ROOT}/{path}")]);
        }
        let mut after: Vec<_> = settings
            .demands(dialect)
            .into_iter()
            .map(String::from)
            .collect();
        let compiler = if is_cpp == dialect.is_cpp() {
            before.extend(
                (dialect.standard)(tools.toolchain.gcc_version(), settings.options.strict)
                    .into_iter()
                    .map(String::from),
            );
            Some(tools.toolchain.compiler.clone())
        } else {
            after.retain(|flag| !flag.starts_with("-std="));
            tools.toolchain.companion(if is_cpp { "c++" } else { "cc" })
        };
        let Some(compiler) = compiler else { continue };
        // The student's -Werror is for the build that is judged.
        after.extend(
            (settings.ignores_warnings || settings.flavour != Flavour::Plain)
                .then(|| "-Wno-error".into()),
        );
        let script = SCRIPT
            .replace("@COMPILER@", &quoted(&[compiler.display().to_string()]))
            .replace("@BEFORE@", &quoted(&before))
            .replace("@AFTER@", &quoted(&after))
            .replace("@LINKER@", &quoted(&job.linker_options()?))
            .replace("@LIBRARIES@", &quoted(&settings.libraries(ROOT)));
        scripts.insert(name.into(), script.into_bytes());
    }
    Ok(scripts)
}
