//! Changing one entry in the text of `overrides.toml`, and not a byte of the rest.

use std::ops::Range;

use anyhow::{Context, Result};
use toml_edit::{Array, Document, DocumentMut, Item, Table};

use crate::base::text::toml_file::TomlFile;
use crate::base::text::with_final_line_end;
use crate::marks::decisions::written::{self, Record};

fn as_table(record: &Record) -> Result<String> {
    Ok(format!(
        "[[{}]]\n{}",
        record.table(),
        toml::to_string(record)?
    ))
}

fn as_inline_table(record: &Record) -> Result<String> {
    let fields: DocumentMut = toml::to_string(record)?.parse()?;
    Ok(fields.into_table().into_inline_table().to_string())
}

pub fn append(text: &str, record: &Record) -> Result<String> {
    // Parsing takes time in proportion to the file, so it is done only if entries may be written as `override = [ … ]`.
    let is_key = |line: &str| {
        line.trim_start_matches([' ', '\t', '"', '\''])
            .strip_prefix(record.table())
            .is_some_and(|rest| rest.contains('['))
    };
    if text.lines().any(is_key)
        && let Some(array) = Document::parse(text)?
            .get(record.table())
            .and_then(Item::as_array)
    {
        let (at, separator) = match array.iter().last() {
            Some(last) => (span(last.span())?.end, ",\n  "),
            None => (span(array.span())?.start + 1, ""),
        };
        return Ok(format!(
            "{}{separator}{}{}",
            &text[..at],
            as_inline_table(record)?,
            &text[at..]
        ));
    }
    let start = if text.trim().is_empty() {
        format!("format = {}\n", written::FORMAT)
    } else {
        with_final_line_end(text.into())
    };
    Ok(format!("{start}\n{}", as_table(record)?))
}

/// The lines of a student's entry, from its header to the next, found without parsing the whole file.
fn stretch_of(text: &str, record: &Record) -> Option<Range<usize>> {
    let name = record.student()?;
    let mentions = memchr::memmem::rfind_iter(text.as_bytes(), &name);
    let mut stretches = mentions
        .filter(|at| !text[at + name.len()..].starts_with(char::is_alphanumeric))
        .map(|at| {
            let start = text[..at].rfind("\n[[").map_or(0, |end| end + 1);
            let length = text[at..]
                .find("\n[[")
                .map_or(text.len() - at, |end| end + 1);
            start..at + length
        })
        .filter(|stretch| text[stretch.start..].starts_with("[["));
    let stretch = stretches.find(|stretch| {
        let alone = TomlFile {
            name: String::new(),
            text: text[stretch.clone()].into(),
        };
        written::records(&alone)
            .is_ok_and(|records| matches!(&records[..], [only] if only.get_ref() == record))
    })?;
    // A comment of several lines may quote an entry.
    let is_closed = |quotes| {
        memchr::memmem::find_iter(&text.as_bytes()[..stretch.start], quotes).count() % 2 == 0
    };
    ["\"\"\"", "'''"]
        .into_iter()
        .all(is_closed)
        .then_some(stretch)
}

/// Puts `new`, or nothing, in the place of the last entry that equals `old`.
pub fn replace(file: &TomlFile, old: &Record, new: Option<&Record>) -> Result<String> {
    let stretch = stretch_of(&file.text, old).unwrap_or(0..file.text.len());
    let (mut text, offset) = (file.text.clone(), stretch.start);
    let file = &TomlFile {
        name: file.name.clone(),
        text: file.text[stretch].into(),
    };
    let mut records = written::records(file)?;
    records.retain(|record| record.get_ref().table() == old.table());
    let index = records.iter().rposition(|record| record.get_ref() == old);
    let index = index.with_context(|| {
        format!(
            "{} no longer has this decision: {}",
            file.name,
            old.describe()
        )
    })?;
    let document = Document::parse(file.text.as_str())?;
    match document.get(old.table()) {
        Some(Item::ArrayOfTables(tables)) => replace_table(
            &mut text,
            offset,
            tables.get(index).context("the entry is gone")?,
            new,
        )?,
        other => replace_item(
            &mut text,
            other
                .and_then(Item::as_array)
                .context("the entry is gone")?,
            index,
            new,
        )?,
    }
    Ok(text)
}

fn span(span: Option<Range<usize>>) -> Result<Range<usize>> {
    span.context("an entry has no place in its file")
}

/// Comments between and beside the entry's lines stay. The table was parsed from `offset` on.
fn replace_table(
    text: &mut String,
    offset: usize,
    table: &Table,
    new: Option<&Record>,
) -> Result<()> {
    let mut fields = Vec::new();
    for (name, value) in table {
        fields
            .push(span(table.key(name).and_then(|key| key.span()))?.start..span(value.span())?.end);
    }
    fields.sort_by_key(|field| field.start);
    for field in fields.into_iter().rev() {
        cut(text, offset + field.start..offset + field.end);
    }
    let start = offset + span(table.span())?.start;
    let header = start
        ..start
            + text[start..]
                .find("]]")
                .context("the entry has no header")?
            + 2;
    let line_start = cut(text, header);
    match new {
        Some(record) => text.insert_str(line_start, &as_table(record)?),
        None if text[..line_start].ends_with("\n\n")
            && !text[line_start..].starts_with(|letter| letter != '\n') =>
        {
            text.remove(line_start - 1);
        }
        None => {}
    }
    Ok(())
}

/// Removes a stretch, and its line too if nothing else stands there. Gives the start of that line.
fn cut(text: &mut String, stretch: Range<usize>) -> usize {
    let line_start = text[..stretch.start].rfind('\n').map_or(0, |at| at + 1);
    let rest = text[stretch.end..].trim_start_matches([' ', '\t']);
    let end = text.len() - rest.strip_prefix('\n').unwrap_or(rest).len();
    text.replace_range(line_start..end, "");
    line_start
}

fn replace_item(
    text: &mut String,
    array: &Array,
    index: usize,
    new: Option<&Record>,
) -> Result<()> {
    let own = span(array.get(index).and_then(|item| item.span()))?;
    let Some(record) = new else {
        let after = text[own.end..].trim_start();
        let end = after
            .strip_prefix(',')
            .map_or(own.end, |rest| text.len() - rest.len());
        text.replace_range(own.start..end, "");
        return Ok(());
    };
    text.replace_range(own, &as_inline_table(record)?);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::marks::decisions::written::WrittenAnswer;

    fn answer(question: &str, same: bool) -> Record {
        Record::Answer(WrittenAnswer {
            question: question.into(),
            same,
            comment: None,
            by: None,
        })
    }

    fn replaced(text: &str, old: &Record, new: Option<&Record>) -> String {
        replace(
            &TomlFile {
                name: String::new(),
                text: text.into(),
            },
            old,
            new,
        )
        .unwrap()
    }

    #[test]
    fn removing_what_was_added_gives_the_same_text() {
        let text = "# mine\nformat = 1\n\n[[answer]]  # first\nquestion = 'a'\nsame = true\n";
        let longer = append(text, &answer("b", false)).unwrap();
        assert_eq!(
            longer,
            format!("{text}\n[[answer]]\nquestion = \"b\"\nsame = false\n")
        );
        assert_eq!(replaced(&longer, &answer("b", false), None), text);
    }

    #[test]
    fn comments_outlive_their_entry() {
        let text = "# above\n[[answer]]  # beside\n# between\nquestion = 'a' # why\nsame = true\n\n# below\n";
        assert_eq!(
            replaced(text, &answer("a", true), None),
            "# above\n# beside\n# between\n# why\n\n# below\n"
        );
        assert_eq!(
            replaced(text, &answer("a", true), Some(&answer("a", false))),
            "# above\n[[answer]]\nquestion = \"a\"\nsame = false\n# beside\n# between\n# why\n\n# below\n"
        );
    }

    fn remark(student: &str, comment: &str) -> Record {
        Record::Override(written::WrittenOverride {
            student: Some(student.into()),
            comment: Some(comment.into()),
            ..Default::default()
        })
    }

    #[test]
    fn a_students_entry_is_told_from_a_longer_name_and_from_a_quotation() {
        let entry = "[[override]] # mine\nstudent = 's1'\ncomment = 'a'\n\n";
        let rest = format!(
            "[[override]]\nstudent = 's10'\ncomment = 'a'\n\n[[override]]\nstudent = 's2'\ncomment = \"\"\"\n{entry}[[override]]\"\"\"\n"
        );
        for rest in [rest.as_str(), &rest[..rest.find("\n\n").unwrap() + 1]] {
            assert_eq!(
                replaced(
                    &format!("format = 1\n\n{entry}{rest}"),
                    &remark("s1", "a"),
                    Some(&remark("s1", "b"))
                ),
                format!(
                    "format = 1\n\n[[override]]\nstudent = \"s1\"\ncomment = \"b\"\n# mine\n\n{rest}"
                )
            );
        }
    }

    #[test]
    fn an_inline_array_stays_one() {
        let text = append("answer = [] # none\n", &answer("a", true)).unwrap();
        let text = append(&text, &answer("b", true)).unwrap();
        assert_eq!(
            replaced(&text, &answer("a", true), None),
            "answer = [\n  { question = \"b\", same = true }] # none\n"
        );
    }
}
