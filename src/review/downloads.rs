//! The gradebook and the feedback, for a page to download.

use anyhow::{Context, Result, anyhow};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use clap::ValueEnum;
use serde_json::{Value, json};

use crate::base::text::count;
use crate::report::Report;
use crate::report::export::{Upload, feedback, gradebook};

/// `options` are `plain` or `scaled`, a slash, and any column's heading.
pub fn gradebook(report: &Report, options: &str, sheet: &[u8]) -> Result<Value> {
    let (scale, column) = options.split_once('/').unwrap_or((options, ""));
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, sheet)?;
    let column = Some(column.trim()).filter(|it| !it.is_empty());
    let in_words = |text: &str| {
        text.replace(&*file.path().to_string_lossy(), "the gradebook")
            .replace("--column", "Column")
            .replace("--scale", "Scale")
    };
    let mut filled = gradebook::fill(
        report,
        file.path(),
        column,
        scale == "scaled",
        false,
        report.code_page(),
    )
    .map_err(|error| anyhow!(in_words(&format!("{error:#}"))))?;
    for line in filled.notes.iter_mut().chain(&mut filled.unmatched) {
        *line = in_words(line);
    }
    Ok(parcel(
        "gradebook.csv",
        format!("Filled in {}", count(filled.count, "mark")),
        filled,
    ))
}

pub fn feedback(report: &Report, system: &str) -> Result<Value> {
    let system = feedback::System::from_str(system, true)
        .ok()
        .context("there is no such system")?;
    let packed = feedback::pack(report, system, false)?;
    Ok(parcel(
        "feedback.zip",
        format!("Packed feedback for {}", count(packed.count, "student")),
        packed,
    ))
}

fn parcel(name: &str, deed: String, upload: Upload) -> Value {
    let headline = match upload.unmatched.len() {
        0 => format!("{deed}. {}", upload.advice),
        left_out => format!(
            "{deed}, and left out {left_out}, as listed. {}",
            upload.advice
        ),
    };
    let notes = [vec![headline], upload.unmatched, upload.notes].concat();
    json!({ "name": name, "base64": STANDARD.encode(upload.bytes), "notes": notes })
}
