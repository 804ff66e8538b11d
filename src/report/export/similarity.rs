//! A folder that JPlag and Dolos both read: UTF-8 sources by student, and `info.csv` beside them.

use std::path::Path;

use anyhow::{Context, Result};

use crate::base::files::{self, Files, safe_name};
use crate::base::text::decode;
use crate::base::text::sheet::inert;
use crate::report::{Report, folder};
use crate::suite;

/// The folder of the code that everybody was given.
pub const STARTER: &str = "starter";

/// `report_path` is a report's folder, or its `report.json`.
pub fn files(report_path: &Path) -> Result<Files> {
    let report = Report::read(report_path)?;
    let report_folder = if report_path.is_dir() {
        report_path
    } else {
        report_path.parent().unwrap_or(report_path)
    };
    let mut exported = Files::new();
    let mut info = csv::Writer::from_writer(Vec::new());
    info.write_record(["filename", "label", "full_name"])?;
    // A team's members would look like copies of each other.
    for work in report.works().filter(|work| work.team.is_none()) {
        let name = safe_name(&work.id);
        for path in work.files.iter().filter(|path| files::stays_inside(path)) {
            let bytes = files::read(&report_folder.join("sources").join(&name).join(path))
                .context("this needs the report's whole folder")?;
            // Both tools choose files by a lower-case extension.
            let named =
                |stem: &str| format!("submissions/{name}/{stem}.{}", files::extension(path));
            let mut target = named(files::stem(path));
            // Two folders can each have a file of one name.
            if exported.contains_key(&target) {
                target = named(&safe_name(path));
            }
            if files::extension(path) != "h" {
                info.write_record([&target, &inert(&work.id), &inert(&work.name)])?;
            }
            exported.insert(target, decode(&bytes, report.code_page()).text.into_bytes());
        }
    }
    let suite = folder::suite_path(report_folder, &report.suite);
    let suite = suite.and_then(|path| suite::open(path.to_str()?, report.code_page()).ok());
    for part in suite.iter().flat_map(|suite| &suite.parts) {
        let starter = part.spec.starter.iter();
        exported.extend(starter.map(|(path, bytes)| (format!("{STARTER}/{path}"), bytes.clone())));
    }
    exported.insert("info.csv".into(), info.into_inner()?);
    Ok(exported)
}
