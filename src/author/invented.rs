//! Writing invented inputs into a suite, as its cases.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::regenerate;
use crate::base::files::{self, Files};
use crate::base::rng::DEFAULT_SEED;
use crate::base::text::shell_word;
use crate::invent::{self, Chosen, Input};
use crate::judge::Assignment;
use crate::judge::engine::Engine;
use crate::judge::reference::Purpose;
use crate::suite::{self, MANIFEST, arguments, edit};

/// Cases that were chosen, and the files that hold them.
pub struct Written {
    pub chosen: Chosen,
    pub paths: Vec<PathBuf>,
}

/// Into `out`, or else the part's own folder. Only then does `suite.toml` get their options.
pub fn write(
    assignment: &Assignment,
    index: usize,
    cases: &[(String, Input)],
    out: Option<&Path>,
) -> Result<Vec<PathBuf>> {
    let part = assignment.spec(index);
    let folder = match out {
        Some(out) => out.to_path_buf(),
        None => assignment
            .suite
            .editable_folder()?
            .join(part.cases_folder()),
    };
    let mut paths = Vec::new();
    for (name, input) in cases {
        let path = folder.join(format!(
            "{name}.{}",
            if input.is_calls { "calls" } else { "in" }
        ));
        ensure!(
            out.is_some() || !path.exists(),
            "{} exists already",
            path.display()
        );
        files::write(&path, &input.script)?;
        let given = Files::from_iter(
            input
                .case(part)
                .files
                .into_iter()
                .filter(|(name, _)| !name.starts_with(".retake")),
        );
        files::write_all(&folder.join(format!("{name}.files")), &given)?;
        paths.push(path);
        if !input.args.is_empty() {
            files::write(
                &folder.join(format!("{name}.args")),
                arguments::text(&input.args),
            )?;
        }
        if out.is_none() && input.ends && !part.batch && !part.template.end_of_input {
            edit_manifest(assignment, |text| {
                edit::with_case_key(text, index, name, "end_of_input", true.into())
            })?;
        }
    }
    Ok(paths)
}

pub fn edit_manifest(
    assignment: &Assignment,
    change: impl FnOnce(&str) -> Result<String>,
) -> Result<()> {
    let path = assignment.suite.editable_folder()?.join(MANIFEST);
    files::write(
        &path,
        change(&crate::base::text::read_file(&path, assignment.code_page)?)?,
    )
}

/// Invents the cases that a part lacks.
pub fn add(
    assignment: &Assignment,
    index: usize,
    engine: Engine,
    tries: Option<usize>,
    out: Option<&Path>,
) -> Result<Written> {
    let chosen = engine.with_grading_context(assignment, DEFAULT_SEED, &[], |context| {
        invent::few_cases(context, index, tries)
    })?;
    if !chosen.has_learnt_the_input {
        bail!(
            "retake could not work out what input the solution takes\nPlay one example with `retake record {} first`, and run this command again.",
            shell_word(&assignment.argument)
        );
    }
    let paths = write(assignment, index, &chosen.cases, out)?;
    Ok(Written { chosen, paths })
}

pub fn bless(suite: &str, engine: Engine) -> Result<()> {
    let assignment = Assignment::open(suite, engine.code_page)?;
    let folder = assignment
        .suite
        .expected_store
        .on_disk()
        .map(Path::to_path_buf)
        .unwrap_or_default();
    regenerate::outputs(&assignment, engine, Purpose::Blessing)?.bless(&folder)
}

/// The first of `NAME`, `NAME-2` and so on that has this very solution, or is free.
fn folder_for(solution: &Path, first: &Path) -> Result<PathBuf> {
    let (bytes, mut folder) = (files::read(solution)?, first.to_path_buf());
    let own = Path::new("reference").join(solution.file_name().unwrap_or_default());
    for number in 2.. {
        if !folder.exists() || files::read(&folder.join(&own)).is_ok_and(|kept| kept == bytes) {
            break;
        }
        folder = format!("{}-{number}", first.display()).into();
    }
    Ok(folder)
}

/// A suite that is ready to grade with, at or beside `place`. One that is there already stays as the teacher left it.
pub fn suite_of_solution(
    solution: &Path,
    place: &Path,
    engine: Engine,
) -> Result<(String, Option<Written>)> {
    let folder = folder_for(solution, place)?;
    let argument = folder.to_string_lossy().into_owned();
    let open = || Assignment::open(&argument, engine.code_page);
    if !folder.exists() {
        files::make_private_folder(&folder)?;
        suite::init::start(&folder, &[solution.into()], &[], false, engine.code_page)?;
        let name = toml::Value::from(
            solution
                .file_stem()
                .unwrap_or_default()
                .to_string_lossy()
                .as_ref(),
        );
        edit_manifest(&open()?, |text| {
            Ok(text.replacen("format = 1\n", &format!("format = 1\nname = {name}\n"), 1))
        })?;
    }
    let mut assignment = open()?;
    if assignment.ensure_ready_to_grade().is_ok() {
        return Ok((argument, None));
    }
    if assignment.spec(0).cases.is_empty() {
        // A first look at its reads says how it is best given its input.
        let suits_a_batch =
            engine.with_grading_context(&assignment, DEFAULT_SEED, &[], |context| {
                invent::suits_a_batch(context, 0)
            })?;
        if suits_a_batch {
            edit_manifest(&assignment, |text| {
                edit::with_part_key(text, 0, "batch", true.into())
            })?;
        }
    } else {
        bless(&argument, engine)?;
    }
    assignment = open()?;
    let written = add(&assignment, 0, engine, None, None)?;
    bless(&argument, engine)?;
    Ok((argument, Some(written)))
}
