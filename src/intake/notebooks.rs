//! Which of a student's notebooks are their answer, and which only lie beside it.

use std::collections::BTreeMap;

use super::submission::Submission;
use super::wanted::Wanted;
use crate::base::files::{extension, stem};
use crate::lang::{is_named, notebook};

/// Each notebook that is needed becomes a Python file. The others are only listed.
pub fn open(work: &mut Submission, wanted: &Wanted) {
    if wanted.keeps_everything {
        return;
    }
    let all = std::mem::take(&mut work.files).into_iter();
    let notebooks: BTreeMap<_, _>;
    (notebooks, work.files) = all.partition(|(path, _)| notebook::is_notebook(path));
    let sources = Vec::from_iter(
        work.files
            .keys()
            .filter(|path| wanted.languages.of_path(path).is_some())
            .cloned(),
    );
    for (path, blob) in notebooks {
        let script = String::from_utf8_lossy(&blob.read().unwrap_or_default()).into_owned();
        let is_lacking =
            |name: &String| extension(name) == "py" && !sources.iter().any(|it| is_named(it, name));
        let is_needed = match &wanted.file_names[..] {
            [] => sources
                .iter()
                .all(|it| extension(it) == "py" && script.contains(&format!(" {}", stem(it)))),
            names => names.iter().any(is_lacking),
        };
        let own_path = notebook::script_path(&path);
        if is_needed && !work.files.contains_key(&own_path) {
            work.files.insert(own_path, blob);
        } else {
            work.other_files.push(path);
        }
    }
}
