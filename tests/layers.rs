//! The order of the modules in docs/architecture.md is the order of the imports.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Each source file's path below `src`, and its code without its unit tests.
fn sources() -> Vec<(PathBuf, String)> {
    let root = repository("src");
    let mut sources = Vec::new();
    for entry in walkdir::WalkDir::new(&root) {
        let path = entry.unwrap().into_path();
        if path.extension().is_some_and(|extension| extension == "rs")
            && !path.ends_with("tests.rs")
        {
            let text = fs::read_to_string(&path).unwrap();
            let code = text.split("#[cfg(test)]").next().unwrap().to_string();
            sources.push((path.strip_prefix(&root).unwrap().into(), code));
        }
    }
    sources
}

/// The names that follow `prefix::`, alone or in braces.
fn names_after(prefix: &str, code: &str) -> BTreeSet<String> {
    let path = Regex::new(&format!(r"\b{prefix}::(?:(\w+)|\{{([^}}]*)\}})")).unwrap();
    let lists = path
        .captures_iter(code)
        .map(|found| found.get(1).or(found.get(2)).unwrap().as_str());
    lists
        .flat_map(|list| list.split(','))
        .map(|name| name.trim().to_string())
        .filter(|name| !name.is_empty())
        .collect()
}

#[test]
fn a_module_imports_only_those_listed_before_it() {
    let page = fs::read_to_string(repository("docs/architecture.md")).unwrap();
    let table = page
        .split("\n## ")
        .find(|section| section.starts_with("Modules"))
        .unwrap();
    let first_cells = table.lines().filter_map(|row| row.split('|').nth(1));
    let order: Vec<_> = first_cells
        .flat_map(|cell| cell.split('`').skip(1).step_by(2))
        .collect();
    let place = |module: &str| {
        order
            .iter()
            .position(|known| *known == module)
            .unwrap_or_else(|| panic!("{module} is not in the table"))
    };
    for (path, code) in sources() {
        let module = path
            .iter()
            .next()
            .unwrap()
            .to_str()
            .unwrap()
            .trim_end_matches(".rs");
        if !["lib", "main"].contains(&module) {
            for import in names_after("crate", &code) {
                assert!(
                    place(&import) <= place(module),
                    "{} imports {import}",
                    path.display()
                );
            }
        }
    }
}

#[test]
fn the_files_of_a_module_import_each_other_in_no_circle() {
    let mut imports: BTreeMap<PathBuf, BTreeSet<PathBuf>> = BTreeMap::new();
    for (path, code) in sources() {
        let file = if path.ends_with("mod.rs") {
            path.parent().unwrap().into()
        } else {
            path.with_extension("")
        };
        for name in names_after("super", &code) {
            let sibling = file.with_file_name(&name);
            let on_disk = repository("src").join(&sibling);
            let is_file = on_disk.is_dir() || on_disk.with_extension("rs").exists();
            assert!(
                is_file,
                "{} imports {name} from the module that declares it",
                path.display()
            );
            imports.entry(file.clone()).or_default().insert(sibling);
        }
    }
    assert!(imports.len() > 50, "the imports were not found");
    while !imports.is_empty() {
        let left: BTreeSet<_> = imports.keys().cloned().collect();
        imports.retain(|_, needed| !needed.is_disjoint(&left));
        assert!(
            imports.len() < left.len(),
            "there is a circle among {left:?}"
        );
    }
}
