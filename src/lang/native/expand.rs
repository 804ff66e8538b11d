//! The student's own lines out of the preprocessor's output, each where it was.

use std::collections::{BTreeMap, BTreeSet};

use super::msvc::{HEADER_FOLDER, Texts};

/// `texts` are all the files of the build, and `own_files` the names of the student's among them.
pub fn own_lines(
    preprocessed: &str,
    texts: &Texts,
    own_files: &[String],
) -> BTreeMap<String, String> {
    let mut files: BTreeMap<&str, BTreeMap<usize, String>> = BTreeMap::new();
    let (mut current, mut number) = (None, 0);
    let mut finished = BTreeSet::new();
    for line in preprocessed.lines() {
        let Some((at, marker)) = line
            .strip_prefix("# ")
            .and_then(|marker| marker.split_once(" \""))
        else {
            if let Some(file) = current
                && !line.trim().is_empty()
            {
                files
                    .entry(file)
                    .or_default()
                    .entry(number)
                    .or_default()
                    .extend([line, " "]);
            }
            number += 1;
            continue;
        };
        let (name, flags) = marker.rsplit_once('"').unwrap_or_default();
        // A header counts once, however often it is included.
        let returns_from_header = flags.starts_with(" 2");
        if returns_from_header {
            finished.extend(current);
        }
        let own = own_files
            .iter()
            .find(|own| *own == name.trim_start_matches("./"));
        let is_foreign = name.starts_with(['/', '<'])
            || name.contains(HEADER_FOLDER)
            || texts.contains_key(name);
        // Any other name comes from the student's own #line.
        if own.is_some() || is_foreign {
            current = own.map(String::as_str);
        }
        current = current.filter(|file| !finished.contains(file));
        number = at.parse().unwrap_or(0);
    }
    files
        .into_iter()
        .map(|(name, lines)| (name.to_string(), join(lines, texts[name].lines().count())))
        .collect()
}

fn join(lines: BTreeMap<usize, String>, last_line: usize) -> String {
    let (mut text, mut at) = (String::new(), 1);
    for (number, line) in lines {
        let number = number
            .min(last_line)
            .max(at + usize::from(!text.is_empty()));
        // After a trailing space, the parser would take the next line as a macro's value.
        text.extend([&"\n".repeat(number - at), line.trim_end()]);
        at = number;
    }
    text + "\n"
}
