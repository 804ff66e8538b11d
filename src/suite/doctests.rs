//! Python's doctests, as `.calls` files. What each example must give then comes from the reference.

use anyhow::Result;

use crate::base::files::{Files, extension, stem};
use crate::lang::Languages;
use crate::source::syntax::Parsed;

const PROMPT: &str = ">>> ";
const CONTINUATION: &str = "... ";

/// A file for each docstring that has examples, or one for a text.
pub fn as_calls(path: &str, text: &str) -> Result<Files> {
    let (mut files, languages) = (Files::new(), Languages::new(&[]));
    let mut add = |name: &str, text: &str| {
        let script = script_of(text);
        if !script.is_empty() {
            files
                .entry(format!("{name}.calls"))
                .or_default()
                .extend(script.bytes());
        }
    };
    let grammar = languages
        .of_path(path)
        .and_then(|id| languages.get(id).grammar());
    match (extension(path).as_str(), grammar) {
        ("txt" | "rst" | "md" | "doctest", _) => add(stem(path), text),
        ("py", Some(grammar)) if text.contains(PROMPT) => {
            let parsed = Parsed::new(grammar, path, text)?;
            for docstring in parsed.root().descendants().filter(|it| it.is_docstring()) {
                let owners = docstring
                    .ancestors()
                    .filter_map(|it| Some(it.field("name")?.text()));
                let name = owners
                    .map(String::from)
                    .reduce(|inner, outer| format!("{outer}.{inner}"));
                let inside = String::from_iter(
                    docstring
                        .children()
                        .iter()
                        .filter(|it| it.kind() == "string_content")
                        .map(|it| it.text()),
                );
                let is_raw = docstring.text().starts_with(['r', 'R']);
                add(
                    name.as_deref().unwrap_or(stem(path)),
                    &if is_raw {
                        inside
                    } else {
                        inside.replace(r"\\", r"\")
                    },
                );
            }
        }
        _ => {}
    }
    Ok(files)
}

fn script_of(text: &str) -> String {
    let (mut examples, mut goes_on) = (Vec::<Vec<&str>>::new(), false);
    for line in text.lines().map(str::trim_start) {
        match (
            line.strip_prefix(PROMPT),
            line.strip_prefix(CONTINUATION),
            examples.last_mut(),
        ) {
            (Some(code), ..) => {
                examples.push(vec![code]);
                goes_on = true;
            }
            (_, Some(code), Some(example)) if goes_on => example.push(code),
            _ => goes_on = false,
        }
    }
    examples.retain(|lines| !lines.iter().any(|line| line.contains("+SKIP")));
    let one_line = |lines: &Vec<&str>| match lines[..] {
        [only] => format!(
            "{}\n",
            only.split("# doctest:").next().unwrap_or(only).trim_end()
        ),
        [first, ..] if !first.trim_end().ends_with(':') && !first.starts_with('@') => {
            Vec::from_iter(lines.iter().map(|it| it.trim().trim_end_matches('\\'))).join(" ") + "\n"
        }
        _ => format!("exec({})\n", serde_json::Value::from(lines.join("\n"))),
    };
    examples.iter().map(one_line).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_docstring_is_a_case_and_each_example_a_line() {
        let source = r#"
class Bag:
    def add(self, item):
        """>>> bag = Bag()
        >>> for it in "ab":
        ...     bag.add(it)
        >>> bag.add(["\\n",
        ...          2])
        3
        >>> input()  # doctest: +SKIP
        """
def plain():
    "No example."
"#;
        let files = super::as_calls("bag.py", source).unwrap();
        assert_eq!(Vec::from_iter(files.keys()), ["Bag.add.calls"]);
        assert_eq!(
            String::from_utf8_lossy(&files["Bag.add.calls"]),
            "bag = Bag()\nexec(\"for it in \\\"ab\\\":\\n    bag.add(it)\")\nbag.add([\"\\n\", 2])\n"
        );
    }
}
