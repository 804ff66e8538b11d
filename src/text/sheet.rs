//! CSV files as spreadsheets save them, and as spreadsheets can safely open them.

use std::path::Path;

use anyhow::{Context, Result, bail};
use unicode_normalization::UnicodeNormalization;

use super::{CodePage, list, read_file};

/// A title or a note may stand above the header, but not more rows than this.
const MOST_ROWS_ABOVE_HEADER: usize = 20;

pub struct Row {
    pub line: u64,
    pub cells: Vec<String>,
}

pub struct Sheet {
    pub name: String,
    pub delimiter: u8,
    pub header: Vec<String>,
    pub rows: Vec<Row>,
}

impl Row {
    /// The cell's text without the padding, or the `'`, `="…"` and `.0`, that spreadsheets put around it.
    pub fn get(&self, column: usize) -> String {
        let cell = self.cells.get(column).map_or("", |cell| cell.trim());
        let cell = cell
            .strip_prefix("=\"")
            .and_then(|rest| rest.strip_suffix('"'))
            .unwrap_or(cell);
        let cell = cell
            .strip_prefix('"')
            .and_then(|rest| rest.strip_suffix('"'))
            .unwrap_or(cell);
        let whole = cell
            .strip_suffix(".0")
            .filter(|digits| digits.bytes().all(|byte| byte.is_ascii_digit()));
        whole
            .unwrap_or(cell)
            .trim_start_matches('\'')
            .nfkc()
            .filter(|&letter| letter != '\u{200b}')
            .collect()
    }
}

fn simplify(heading: &str) -> String {
    heading
        .nfc()
        .filter(|letter| letter.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}

impl Sheet {
    /// Reads a sheet whose header is the first row that has one of `headings`.
    pub fn read(path: &Path, code_page: CodePage, headings: &[&str]) -> Result<Self> {
        let name = path.display().to_string();
        let text = read_file(path, code_page)?;
        if text.starts_with("PK\u{3}\u{4}") {
            bail!("{name} is a workbook; save it as CSV first");
        }
        let mut best: Option<Self> = None;
        for delimiter in *b",;\t|" {
            let mut rows =
                parse(&text, delimiter).with_context(|| format!("cannot read {name}"))?;
            let is_header = |row: &Row| {
                row.cells
                    .iter()
                    .any(|cell| headings.iter().any(|h| simplify(h) == simplify(cell)))
            };
            let Some(at) = rows.iter().take(MOST_ROWS_ABOVE_HEADER).position(is_header) else {
                continue;
            };
            let header = rows
                .drain(..=at)
                .next_back()
                .map(|row| row.cells)
                .unwrap_or_default();
            if best
                .as_ref()
                .is_none_or(|best| header.len() > best.header.len())
            {
                rows.retain(|row| row.cells != header);
                best = Some(Self {
                    name: name.clone(),
                    delimiter,
                    header,
                    rows,
                });
            }
        }
        best.with_context(|| {
            format!(
                "{name} has no header row with a column named {}",
                list(headings).replace(", ", " or ")
            )
        })
    }

    /// The column under the first of `headings` that the sheet has, whatever its case and spacing.
    pub fn column(&self, headings: &[&str]) -> Option<usize> {
        headings.iter().find_map(|wanted| {
            self.header
                .iter()
                .position(|cell| simplify(cell) == simplify(wanted))
        })
    }

    pub fn require(&self, headings: &[&str]) -> Result<usize> {
        self.column(headings).with_context(|| {
            format!(
                "{} needs a column named `{}`; it has {}",
                self.name,
                headings[0],
                list(&self.header)
            )
        })
    }

    pub fn place(&self, row: &Row) -> String {
        format!("{}, line {}", self.name, row.line)
    }
}

fn parse(text: &str, delimiter: u8) -> Result<Vec<Row>> {
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .from_reader(text.as_bytes());
    let mut rows = Vec::new();
    for record in reader.records() {
        let record = record?;
        if record
            .iter()
            .any(|cell| !cell.trim().is_empty() && !cell.starts_with("```"))
        {
            // A record's position is that of any empty lines before it.
            let (line, byte) = record
                .position()
                .map_or((0, 0), |at| (at.line(), at.byte() as usize));
            let empty_lines = text.as_bytes()[byte..]
                .iter()
                .take_while(|&&byte| byte == b'\n')
                .count();
            rows.push(Row {
                line: line + empty_lines as u64,
                cells: record.iter().map(String::from).collect(),
            });
        }
    }
    Ok(rows)
}

/// Text that a spreadsheet will not run as a formula.
pub fn inert(cell: &str) -> String {
    let could_be_formula = cell
        .trim_start()
        .starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
        || cell.starts_with('\t');
    format!(
        "{}{}",
        if could_be_formula { "'" } else { "" },
        super::printable(cell)
    )
}

/// UTF-8 with a byte-order mark, without which Excel misreads Hangul.
pub fn write(rows: impl IntoIterator<Item = Vec<String>>, delimiter: u8) -> Result<Vec<u8>> {
    let mut writer = csv::WriterBuilder::new()
        .flexible(true)
        .delimiter(delimiter)
        .terminator(csv::Terminator::CRLF)
        .from_writer(b"\xef\xbb\xbf".to_vec());
    for row in rows {
        writer.write_record(row)?;
    }
    Ok(writer.into_inner()?)
}
