//! `.args` files: command-line arguments, as a shell would take them, one case a line.

use anyhow::{Result, bail};

use crate::base::files::extension;
use crate::base::text::shell_word;

pub fn is_file_of(path: &str) -> bool {
    extension(path) == "args" && !path.contains(".files/")
}

/// A lone line has the name of its file. Several are numbered from 1.
pub fn cases(path: &str, text: &str) -> Result<Vec<(String, Vec<String>)>> {
    let (mut all, mut open, mut start) = (Vec::new(), String::new(), 1);
    for (number, line) in (1..).zip(text.lines()) {
        open.extend([line, "\n"]);
        // A quoted argument may go on in the next line.
        if let Some(words) = shlex::split(&open) {
            all.extend((!words.is_empty()).then_some(words));
            (open, start) = (String::new(), number + 1);
        }
    }
    if !open.is_empty() {
        bail!("line {start} has a quote that is never closed; write \\' for an apostrophe");
    }
    let name = path.rsplit_once('.').map_or(path, |(name, _)| name);
    Ok(match all.len() {
        0 | 1 => vec![(name.into(), all.pop().unwrap_or_default())],
        _ => (1..).map(|it| format!("{name}-{it}")).zip(all).collect(),
    })
}

/// The text of a file with one case.
pub fn text(arguments: &[String]) -> String {
    Vec::from_iter(arguments.iter().map(|it| shell_word(it))).join(" ") + "\n"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_line_is_a_case_and_what_is_written_reads_back() {
        let read = cases("a.args", "# sums\n1 2\n\n'one word' -x\n").unwrap();
        assert_eq!(
            format!("{read:?}"),
            r#"[("a-1", ["1", "2"]), ("a-2", ["one word", "-x"])]"#
        );
        let odd = ["", "it's", "two\nlines", "#1", "$HOME"].map(String::from);
        assert_eq!(
            cases("b.args", &text(&odd)).unwrap(),
            [("b".into(), odd.to_vec())]
        );
        assert!(
            cases("c.args", "1\nit's\n")
                .unwrap_err()
                .to_string()
                .starts_with("line 2")
        );
    }
}
