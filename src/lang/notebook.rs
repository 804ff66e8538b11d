//! Jupyter notebooks, as Python files in which a comment starts each cell.

use anyhow::{Context, Result};
use serde::Deserialize;

use super::cells::CELL;
use super::python::GRAMMAR;
use crate::base::files::{Files, extension};
use crate::base::text::{CodePage, decode};
use crate::source::syntax::Parsed;

/// Cell magics whose cell is Python all the same.
const RUN_THEIR_CELL: [&str; 3] = ["%%time", "%%capture", "%%writefile"];

#[derive(Deserialize)]
struct Notebook {
    cells: Vec<Cell>,
}

#[derive(Deserialize)]
struct Cell {
    cell_type: String,
    source: CellText,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum CellText {
    Whole(String),
    Lines(Vec<String>),
}

pub fn is_notebook(path: &str) -> bool {
    extension(path) == "ipynb"
}

/// The path of the Python file that a notebook stands for.
pub fn script_path(path: &str) -> String {
    format!(
        "{}.py",
        path.rsplit_once('.').map_or(path, |(name, _)| name)
    )
}

/// Every line keeps its place in its cell. Cells are numbered from the top, with those of text.
pub fn script(bytes: &[u8], code_page: CodePage) -> Result<String> {
    let notebook: Notebook = serde_json::from_str(&decode(bytes, code_page).text)
        .context("is not a notebook that retake can read")?;
    let mut script = String::new();
    for (number, cell) in (1..).zip(notebook.cells) {
        let text = match cell.source {
            CellText::Whole(text) => text,
            CellText::Lines(lines) => lines.concat(),
        };
        if cell.cell_type == "code" && !text.trim().is_empty() {
            script += &format!("{CELL}{number}\n{}\n", as_python(&text)?);
        }
    }
    Ok(script)
}

/// With each notebook in the place of a Python file.
pub fn opened(files: Files, code_page: CodePage) -> Result<Files> {
    let open = |(path, bytes): (String, Vec<u8>)| {
        if !is_notebook(&path) {
            return Ok((path, bytes));
        }
        let script =
            script(&bytes, code_page).map_err(|error| anyhow::anyhow!("{path} {error:#}"))?;
        Ok((script_path(&path), script.into()))
    };
    files.into_iter().map(open).collect()
}

fn as_python(cell: &str) -> Result<String> {
    let is_python =
        |text: &str| anyhow::Ok(!Parsed::new(GRAMMAR, "", text)?.root().node.has_error());
    let with = |change: fn(&str) -> String| {
        String::from_iter(cell.lines().map(|line| change(line) + "\n"))
    };
    let without_magics = with(|line| match line.trim_start() {
        code if code.starts_with(['%', '!', '?'])
            && !code.starts_with("% ")
            && !code.starts_with("!=") =>
        {
            format!("{}pass  # {code}", &line[..line.len() - code.len()])
        }
        _ => line.into(),
    });
    let is_foreign =
        cell.starts_with("%%") && !RUN_THEIR_CELL.iter().any(|it| cell.starts_with(it));
    let defines = |line: &str| line.starts_with("def ") || line.starts_with("class ");
    // In Jupyter a broken cell stops no other. One with a function is the student's answer, though.
    Ok(
        if !is_foreign && (cell.lines().any(defines) || is_python(&without_magics)?) {
            without_magics
        } else {
            with(|line| format!("# {line}"))
        },
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lang::cells::{cell_of, with_cell_broken};

    #[test]
    fn cells_become_python_and_lines_keep_their_cells() {
        let cells = [
            "%pip install x",
            "oops(",
            "%%bash\nls",
            "def f():\n    !ls\n    return (7\n    % 2)",
        ];
        let cells =
            cells.map(|source| serde_json::json!({ "cell_type": "code", "source": source }));
        let text = serde_json::json!({ "cells": cells }).to_string();
        let script = script(text.as_bytes(), CodePage::default()).unwrap();
        let lines = Vec::from_iter(
            script
                .lines()
                .filter(|it| !it.is_empty() && !it.starts_with(CELL)),
        );
        assert_eq!(
            lines.join("|"),
            "pass  # %pip install x|# oops(|# %%bash|# ls|def f():|    pass  # !ls|    return (7|    % 2)"
        );
        let line = script.lines().position(|it| it.contains("return")).unwrap() + 1;
        assert_eq!(cell_of(&script, line), Some((4, 3)));
        let two = "# %% cell 1\ndef f():\n  x\n y\n\n# %% cell 2\ndef g(): pass\n";
        assert!(
            with_cell_broken(two, 4)
                .unwrap()
                .lines()
                .nth(3)
                .unwrap()
                .starts_with("f = lambda")
        );
        assert_eq!(with_cell_broken(&script, line), None);
        assert_eq!(cell_of("x = 1\n# %% cell 2\ny = 2", 3), None);
    }
}
