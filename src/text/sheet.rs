//! Sheets as spreadsheets save them, and CSV files that spreadsheets can safely open.

use std::path::Path;

use anyhow::{Context, Result};
use calamine::{Data, Reader, Xlsx};
use unicode_normalization::UnicodeNormalization;

use super::decode::{CodePage, decode, read_limited};
use super::show::{list, printable};

/// A title or a note may stand above the header, but not more rows than this.
const MOST_ROWS_ABOVE_HEADER: usize = 20;

/// The cells of one row that is not blank, as they were written.
pub struct Row {
    pub line: u64,
    pub cells: Vec<String>,
}

/// A table from a CSV file, or from the first sheet of a workbook.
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
    /// Reads a sheet whose header is the first row that has one of `headings` or, given none, its first row.
    pub fn read(path: &Path, code_page: CodePage, headings: &[&str]) -> Result<Self> {
        let name = path.display().to_string();
        let readings = readings(&read_limited(path)?, code_page)
            .with_context(|| format!("cannot read {name}"))?;
        let mut best: Option<Self> = None;
        for (delimiter, mut rows) in readings {
            let is_header = |row: &Row| {
                headings.is_empty()
                    || row
                        .cells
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

/// The file's rows under each delimiter that it might have.
fn readings(bytes: &[u8], code_page: CodePage) -> Result<Vec<(u8, Vec<Row>)>> {
    const START_OF_ZIP: &[u8] = b"PK\x03\x04";
    if bytes.starts_with(START_OF_ZIP) {
        let rows = workbook_rows(bytes)
            .context("it is a workbook that is damaged or not .xlsx; save it as CSV first")?;
        return Ok(vec![(b',', rows)]);
    }
    let text = decode(bytes, code_page).text;
    b",;\t|"
        .iter()
        .map(|&delimiter| Ok((delimiter, parse(&text, delimiter)?)))
        .collect()
}

fn workbook_rows(bytes: &[u8]) -> Result<Vec<Row>> {
    const MOST_COLUMNS: u32 = 2000;
    const MOST_CELLS: usize = 5_000_000;
    let mut workbook = Xlsx::new(std::io::Cursor::new(bytes))?;
    let first = workbook
        .sheet_names()
        .into_iter()
        .next()
        .context("it has no sheet")?;
    // Cell by cell: one stray cell in a far corner would make the whole range enormous.
    let mut reader = workbook.worksheet_cells_reader(&first)?;
    let (mut rows, mut cells_kept) = (Vec::<Row>::new(), 0);
    while let Some(cell) = reader.next_cell()? {
        let (row, column) = cell.get_position();
        let text = cell_text(cell.get_value().clone().into());
        if text.trim().is_empty() {
            continue;
        }
        anyhow::ensure!(
            column < MOST_COLUMNS && cells_kept < MOST_CELLS,
            "it has more than {MOST_COLUMNS} columns or {MOST_CELLS} cells"
        );
        let line = u64::from(row) + 1;
        let mut current = rows.pop_if(|last| last.line == line).unwrap_or(Row {
            line,
            cells: Vec::new(),
        });
        cells_kept += (column as usize + 1).saturating_sub(current.cells.len());
        current
            .cells
            .resize(current.cells.len().max(column as usize + 1), String::new());
        current.cells[column as usize] = text;
        rows.push(current);
    }
    Ok(rows)
}

fn cell_text(cell: Data) -> String {
    let Data::DateTime(moment) = cell else {
        return cell.to_string();
    };
    match moment.to_ymd_hms_milli() {
        (year, month, day, 0, 0, 0, _) => format!("{year}-{month}-{day}"),
        (year, month, day, hour, minute, 0, _) => {
            format!("{year}-{month}-{day} {hour}:{minute:02}")
        }
        (year, month, day, hour, minute, second, _) => {
            format!("{year}-{month}-{day} {hour}:{minute:02}:{second:02}")
        }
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
        printable(cell)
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
