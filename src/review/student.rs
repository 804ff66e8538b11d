//! Decisions about one student.

use anyhow::{Context, Result, ensure};

use super::ledger::{Swap, swaps};
use super::session::ReviewSession;
use crate::base::points::Points;
use crate::base::text::{decode, quoted};
use crate::marks::decisions::written::{Record, WrittenOverride};
use crate::marks::score::{OverrideReport, SubmissionReport};

pub fn points_of(text: &str) -> Result<Points> {
    Points::parse(text).with_context(|| format!("{} is not a number of points", quoted(text)))
}

/// The student whom a decision is about.
pub struct Concerned<'a> {
    session: &'a ReviewSession<'a>,
    pub index: usize,
    pub marks: SubmissionReport,
}

impl<'a> Concerned<'a> {
    pub fn of(session: &'a ReviewSession<'a>, page: &str) -> Result<Self> {
        let index = *session
            .by_page
            .get(page)
            .with_context(|| format!("there is no student {}", quoted(page)))?;
        Ok(Self {
            session,
            index,
            marks: session.book.entries[index].marks.unpack(),
        })
    }

    /// Puts `new`, for this student, in the place of their overrides that `is_replaced`.
    fn swaps(
        &self,
        is_replaced: impl Fn(&WrittenOverride) -> bool,
        new: Option<WrittenOverride>,
    ) -> Vec<Swap> {
        let own = self
            .session
            .overrides
            .records_of(Some(&self.marks.id))
            .iter();
        let earlier =
            own.filter(|record| matches!(record, Record::Override(made) if is_replaced(made)));
        let named = |made| {
            Record::Override(WrittenOverride {
                student: Some(self.marks.id.as_str().into()),
                ..made
            })
        };
        swaps(earlier.collect(), new.map(named))
    }

    /// `was` is the state of the mark that the marker saw. Without a comment, the reason stays.
    pub fn mark(
        &self,
        criterion: String,
        points: &str,
        comment: Option<String>,
        was: Option<String>,
    ) -> Result<Vec<Swap>> {
        let known = self
            .marks
            .criterion(&criterion)
            .with_context(|| format!("there is no criterion {}", quoted(&criterion)))?;
        let present = self.marks.hand_mark(&criterion);
        ensure!(
            was.is_none_or(|was| was == self.marks.state_of_hand_mark(&criterion)),
            "this mark was changed elsewhere meanwhile ({}). Send yours again to replace it.",
            present.map_or("it was taken back".into(), OverrideReport::describe)
        );
        let is_its_mark = |made: &WrittenOverride| made.criterion.as_ref() == Some(&known.id);
        if points.is_empty() {
            return Ok(self.swaps(is_its_mark, None));
        }
        let score = points_of(points)?;
        ensure!(
            (Points::ZERO..=known.max_score).contains(&score),
            "{criterion} is marked from 0 to {}",
            known.max_score
        );
        let new = WrittenOverride {
            criterion: Some(criterion),
            set: Some(score),
            comment: Some(
                comment
                    .or(present.map(|it| it.comment.clone()))
                    .unwrap_or_default()
                    .trim()
                    .into(),
            ),
            confirmed: present
                .filter(|it| it.stale)
                .map(|_| self.marks.fingerprint.clone()),
            ..WrittenOverride::default()
        };
        Ok(self.swaps(is_its_mark, Some(new)))
    }

    pub fn comment(
        &self,
        comment: &str,
        file: Option<String>,
        line: Option<String>,
    ) -> Result<Vec<Swap>> {
        ensure!(!comment.is_empty(), "the comment is empty");
        let (file, line) = line
            .map(|line| self.line_of(file.unwrap_or_default(), &line))
            .transpose()?
            .unzip();
        let new = WrittenOverride {
            file,
            line,
            comment: Some(comment.into()),
            ..WrittenOverride::default()
        };
        let is_the_same = |made: &WrittenOverride| {
            WrittenOverride {
                student: None,
                by: None,
                ..made.clone()
            } == new
        };
        Ok(self.swaps(is_the_same, Some(new.clone())))
    }

    fn line_of(&self, file: String, line: &str) -> Result<(String, usize)> {
        let details =
            crate::report::Details::unpack(&self.session.book.entries[self.index].details)?;
        let bytes = details
            .files
            .get(&file)
            .with_context(|| format!("there is no file {}", quoted(&file)))?;
        let length = decode(bytes, self.session.book.header.code_page())
            .text
            .lines()
            .count();
        let number = line
            .trim()
            .parse()
            .ok()
            .filter(|number| (1..=length).contains(number));
        let number = number.with_context(|| format!("{file} has lines 1 to {length}"))?;
        Ok((file, number))
    }

    pub fn reviewed(&self) -> Vec<Swap> {
        let reasons = self.marks.dismissible();
        if reasons.is_empty() {
            return Vec::new();
        }
        let new = WrittenOverride {
            reviewed: Some(reasons),
            ..WrittenOverride::default()
        };
        self.swaps(|_| false, Some(new))
    }
}
