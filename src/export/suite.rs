//! A copy of a suite: whole, or for students, with no reference solution and no hidden case.

use anyhow::Result;
use toml_edit::{DocumentMut, Item};

use crate::files::{Files, extension};
use crate::suite::edit::{remove_cases, tables};
use crate::suite::{Layout, MANIFEST, Part, Suite};

/// Everything that grading reads. Anything else in the folder, such as submissions, is left behind.
pub fn whole(suite: &Suite) -> Result<Files> {
    copy(suite, false)
}

pub fn for_students(suite: &Suite) -> Result<Files> {
    copy(suite, true)
}

fn copy(suite: &Suite, is_for_students: bool) -> Result<Files> {
    let mut files = Files::new();
    let mut take = |path: &str| {
        suite
            .store
            .read(path)
            .map(|bytes| drop(files.insert(path.into(), bytes)))
    };
    let Some(manifest) = &suite.manifest else {
        let is_needed = |path: &str| match suite.layout {
            Layout::IcpcPackage
                if is_for_students
                    && (path.starts_with("data/secret/") || path.starts_with("submissions/")) =>
            {
                false
            }
            Layout::IcpcPackage => [
                "problem.yaml",
                ".timelimit",
                "data/",
                "output_validator",
                "submissions/accepted/",
            ]
            .iter()
            .any(|start| path.starts_with(start)),
            _ => ["in", "out", "ans"].contains(&extension(path).as_str()),
        };
        suite
            .store
            .list("")?
            .iter()
            .filter(|path| is_needed(path))
            .try_for_each(|path| take(path))?;
        return Ok(files);
    };
    let mut document: DocumentMut = manifest.text.parse()?;
    document["name"] = toml_edit::value(&suite.name);
    let mut expected = Files::new();
    for (
        table,
        Part {
            spec: part, rubric, ..
        },
    ) in tables(document.get_mut("part"))
        .into_iter()
        .zip(&suite.parts)
    {
        let is_withheld =
            |name: &str| is_for_students && part.case(name).is_some_and(|case| case.hidden);
        if is_for_students {
            ["reference", "generator"]
                .iter()
                .for_each(|key| drop(table.remove(key)));
            remove_cases(table, &is_withheld);
        }
        let tools = ["checker", "referee", "generator"]
            .into_iter()
            .filter_map(|key| table.get(key)?.get("files"));
        let listed = ["reference", "supplied", "fallback", "driver", "settings"]
            .into_iter()
            .filter_map(|key| table.get(key))
            .chain(tools);
        let paths = listed.flat_map(|item| {
            item.as_array().map_or_else(
                || vec![item.as_str()],
                |array| array.iter().map(|value| value.as_str()).collect(),
            )
        });
        paths
            .flatten()
            .try_for_each(|path| take(&path.replace('\\', "/")))?;
        let data = table.get("data").and_then(Item::as_str).unwrap_or("data");
        part.data
            .keys()
            .try_for_each(|name| take(&format!("{data}/{name}")))?;
        let folder = part.cases_folder();
        for path in suite.store.list(&folder)? {
            let name = path
                .split_once(".files/")
                .map(|(name, _)| name)
                .or_else(|| (extension(&path) == "in").then(|| &path[..path.len() - 3]));
            name.filter(|name| !is_withheld(name))
                .map(|_| take(&format!("{folder}/{path}")))
                .transpose()?;
        }
        for id in part
            .cases
            .iter()
            .filter(|case| !is_withheld(&case.name))
            .map(|case| part.case_id(&case.name))
        {
            expected.extend(
                suite
                    .expected_store
                    .read_folder(&id)?
                    .into_iter()
                    .map(|(name, bytes)| (format!("expected/{id}/{name}"), bytes)),
            );
        }
        if is_for_students
            && part.cases.iter().any(|case| case.hidden)
            && table.get("criterion").is_none()
        {
            // Otherwise the total would shrink to the points of the cases that are left.
            table.insert("points", toml_edit::value(rubric.points().as_f64()));
        }
        anyhow::ensure!(
            part.cases.is_empty() || part.cases.iter().any(|case| !is_withheld(&case.name)),
            "every case of {} is hidden, so students would have nothing to run",
            folder
        );
    }
    files.extend(expected);
    files.insert(MANIFEST.into(), document.to_string().into_bytes());
    Ok(files)
}
