//! The cells of a Python file that stands for a notebook.

/// Keep in step with runtime/quiet.py.
pub const CELL: &str = "# %% cell ";

pub fn is_script(text: &str) -> bool {
    text.starts_with(CELL)
}

/// Makes the functions of the cell that has a syntax error at `line` raise it there, so that the other
/// cells keep their marks. `None` unless another cell defines something.
pub fn with_cell_broken(script: &str, line: usize) -> Option<String> {
    let start = line - cell_of(script, line)?.1;
    let mut lines = Vec::from_iter(script.lines().map(String::from));
    let end = (start..lines.len())
        .find(|&at| lines[at].starts_with(CELL))
        .unwrap_or(lines.len());
    let name_in = |text: &String| {
        let rest = text.strip_prefix("def ").or(text.strip_prefix("class "))?;
        let name = rest
            .trim_start()
            .split(|it: char| !it.is_alphanumeric() && it != '_')
            .next()?;
        name.starts_with(char::is_alphabetic)
            .then(|| format!("{name} = "))
    };
    let names = String::from_iter(lines[start..end].iter().filter_map(name_in));
    lines[start..end].fill(String::new());
    lines.iter().find_map(name_in)?;
    *lines.get_mut(line.min(end) - 1)? =
        format!("{names}lambda *_, **__: exec('raise SyntaxError(\"this cell cannot be run\")')");
    Some(lines.join("\n") + "\n")
}

/// The cell that a line of a notebook's script is in, and its number in that cell.
pub fn cell_of(script: &str, line: usize) -> Option<(usize, usize)> {
    let starts = (1..line).zip(script.lines()).filter(|_| is_script(script));
    let cells =
        starts.filter_map(|(at, text)| Some((text.strip_prefix(CELL)?.parse().ok()?, line - at)));
    cells.last()
}
