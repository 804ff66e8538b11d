//! What each address gives.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::Result;
use axum::http::StatusCode;

use super::decision::Request;
use super::downloads;
use super::server::Reply;
use super::session::ReviewSession;
use crate::base::text::printable;
use crate::marks::decisions::written::Record;
use crate::report::editing::{Editing, ShownStep};
use crate::report::{Details, class_page, csv, feedback, html, student_page, summary_page};

const HTML: &str = "text/html; charset=utf-8";
const SCRIPT: &str = "text/javascript; charset=utf-8";
const MOST_COMMENTS_OFFERED: usize = 200;

pub fn reply(session: &mut ReviewSession, path: &str, body: Option<&[u8]>) -> Reply {
    let (result, on_error) = match body {
        None => (read(session, path), StatusCode::INTERNAL_SERVER_ERROR),
        Some(body) => (take(session, path, body), StatusCode::UNPROCESSABLE_ENTITY),
    };
    result.unwrap_or_else(|error| Reply::text(on_error, printable(&format!("{error:#}"))))
}

fn not_found() -> Reply {
    Reply::text(StatusCode::NOT_FOUND, "There is no such page.")
}

fn take(session: &mut ReviewSession, path: &str, body: &[u8]) -> Result<Reply> {
    let request = || serde_json::from_slice::<Request>(body);
    let report = || session.book.report(&session.overrides);
    let json = match path.split_once('/').unwrap_or((path, "")) {
        ("decide", "") => {
            return Ok(Reply::text(
                StatusCode::OK,
                printable(&request()?.carry_out(session)?),
            ));
        }
        ("preview", "") => request()?.preview(session)?,
        ("gradebook", options) => downloads::gradebook(&report(), options, body)?,
        ("feedback", system) => downloads::feedback(&report(), system)?,
        ("draft", page) => session
            .drafts
            .keep(page, body)
            .map(|()| serde_json::Value::Null)?,
        _ => return Ok(not_found()),
    };
    Ok(Reply::new("application/json", json.to_string()))
}

/// Every page is made from memory, so no address leads to a file.
fn read(session: &ReviewSession, path: &str) -> Result<Reply> {
    let book = &session.book;
    let student_in = |folder: &str, extension: &str| {
        session
            .by_page
            .get(path.strip_prefix(folder)?.strip_suffix(extension)?)
            .copied()
    };
    if let Some(index) = student_in("students/", ".html") {
        let entry = &book.entries[index];
        let editing = editing(session, Some(index));
        let page = student_page::render(
            &book.header,
            &entry.marks.unpack(),
            &Details::unpack(&entry.details)?,
            Some(&editing),
        )?;
        return Ok(Reply::new(HTML, page));
    }
    if let Some(index) = student_in("feedback/", ".txt") {
        return Ok(Reply::text(
            StatusCode::OK,
            feedback::render(&book.header, &book.entries[index].marks.unpack(), false),
        ));
    }
    Ok(match path {
        "" | "index.html" => {
            let mut page = Vec::new();
            class_page::write(
                &book.report(&session.overrides),
                Some(&editing(session, None)),
                &mut page,
            )?;
            Reply::new(HTML, page)
        }
        "summary.html" => Reply::new(
            HTML,
            summary_page::render(&book.report(&session.overrides))?,
        ),
        "decisions.toml" => Reply::text(StatusCode::OK, session.ledger.main_text()),
        "grades.csv" => Reply::new(
            "text/csv; charset=utf-8",
            csv::render(&book.report(&session.overrides))?,
        ),
        "version" => Reply::text(StatusCode::OK, session.history.version.to_string()),
        "report.css" => Reply::new("text/css; charset=utf-8", html::STYLE),
        "report.js" => Reply::new(SCRIPT, html::SCRIPT),
        "review.js" => Reply::new(SCRIPT, html::REVIEW_SCRIPT),
        _ => not_found(),
    })
}

fn editing<'a>(session: &'a ReviewSession, student: Option<usize>) -> Editing<'a> {
    let id_of = |index: usize| session.roll.members[index].student.id.as_str();
    let mut records: Vec<_> = session
        .overrides
        .records_of(student.map(id_of))
        .iter()
        .collect();
    if let Some(index) = student {
        let findings = session.book.entries[index].marks.unpack().findings;
        let is_for_their_fault = |record: &&Record| matches!(record, Record::Override(made) if made.student.is_none() && findings.iter().any(|finding| made.group.as_ref() == Some(&finding.group)));
        records.extend(
            session
                .overrides
                .records_of(None)
                .iter()
                .filter(is_for_their_fault),
        );
    }
    let describe = |record: &Record| match record {
        Record::Override(made) if made.student.is_none() => {
            format!("for everyone: {}", session.book.in_words(record))
        }
        _ => session.book.in_words(record),
    };
    Editing {
        version: session.history.version,
        students_left: session.book.waiting.len(),
        questions_left: session.book.open_questions,
        marker: session.marker,
        class_size: (0..session.roll.members.len())
            .filter(|&it| session.marker.has(it))
            .count(),
        manual_criteria: (session.overrides.manual_criteria.iter())
            .map(|it| it.criterion.id.as_str())
            .collect(),
        drafts: session
            .drafts
            .of(&student.map_or("index.html".into(), |it| html::page_of(id_of(it)))),
        neighbours: session
            .book
            .neighbours(student)
            .map(|index| index.map(id_of).map(html::page_of)),
        history: (session.history.steps.iter().enumerate().rev())
            .take_while(|_| student.is_none())
            .map(|(index, step)| ShownStep {
                index,
                description: &step.description,
                is_undone: step.is_undone,
            })
            .collect(),
        notices: session.notices.values().map(String::as_str).collect(),
        decisions: records
            .into_iter()
            .map(|record| (record.key(), describe(record)))
            .collect(),
        comments: common_comments(session),
        groups: &session.roll.seen.groups,
    }
}

fn common_comments<'a>(session: &'a ReviewSession) -> Vec<&'a str> {
    let mut uses: BTreeMap<&str, usize> = BTreeMap::new();
    for record in session.overrides.records() {
        if let Record::Override(made) = record
            && let Some(comment) = made
                .comment
                .as_deref()
                .filter(|comment| !comment.is_empty())
        {
            *uses.entry(comment).or_default() += 1;
        }
    }
    let mut comments: Vec<_> = uses.into_iter().collect();
    comments.sort_by_key(|&(_, uses)| Reverse(uses));
    comments
        .into_iter()
        .take(MOST_COMMENTS_OFFERED)
        .map(|(comment, _)| comment)
        .collect()
}
