//! A class's marks in memory, kept in step with the decisions.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::movement::Scores;
use crate::base::spool::Spool;
use crate::base::text::shorten;
use crate::marks::decisions::Member;
use crate::marks::decisions::overrides::Overrides;
use crate::marks::decisions::written::{Record, WrittenOverride};
use crate::marks::decisions::{Decisions, MarksSheet};
use crate::report::editing::Marker;
use crate::report::{Entry, Report, questions};
use crate::saved::{Judged, JudgedStudent};

const LONGEST_DESCRIPTION: usize = 200;

/// Students are known by their index in the report's order.
pub struct Markbook {
    pub judged: Judged,
    /// The report with no submissions.
    pub header: Report,
    pub entries: Vec<Entry>,
    /// Those of the marker's share with a reason for review.
    pub waiting: BTreeSet<usize>,
    /// Those whose files in the report's folder are out of date.
    pub changed: BTreeSet<usize>,
    pub open_questions: usize,
    marker: Marker,
    /// What each group of faults is called.
    titles: BTreeMap<String, String>,
    decisions: Vec<Decisions>,
    spool: Spool,
}

impl Markbook {
    pub fn new(
        judged: Judged,
        overrides: &Overrides,
        sheet: &MarksSheet,
        marker: &Marker,
    ) -> Result<Self> {
        let mut book = Self {
            judged,
            header: Report::default(),
            entries: Vec::new(),
            waiting: BTreeSet::new(),
            changed: BTreeSet::new(),
            open_questions: 0,
            marker: marker.clone(),
            titles: BTreeMap::new(),
            decisions: Vec::new(),
            spool: Spool::default(),
        };
        book.renew_header(overrides)?;
        for index in 0..book.judged.students.len() {
            let JudgedStudent {
                member,
                lateness,
                work,
            } = JudgedStudent::unpack(&book.judged.students[index])?;
            let decisions = Decisions::about(&member, lateness, overrides, sheet);
            book.entries.push(Entry::new(
                &book.judged.basis.scheme,
                &work,
                &decisions,
                &book.spool,
            ));
            book.decisions.push(decisions);
            book.note_change(index);
        }
        book.count_questions();
        Ok(book)
    }

    pub fn renew_header(&mut self, overrides: &Overrides) -> Result<()> {
        self.header =
            serde_json::from_str::<Report>(&self.judged.basis.header)?.with_overrides(overrides);
        Ok(())
    }

    /// Scores a student again, if the decisions about them are not what they were.
    pub fn decide(
        &mut self,
        index: usize,
        member: &Member,
        overrides: &Overrides,
        sheet: &MarksSheet,
    ) -> Result<()> {
        let decisions = Decisions::about(
            member,
            self.decisions[index].lateness.clone(),
            overrides,
            sheet,
        );
        if decisions == self.decisions[index] {
            return Ok(());
        }
        let work = JudgedStudent::unpack(&self.judged.students[index])?.work;
        let marks = self.judged.basis.scheme.score(&work, &decisions).into();
        self.decisions[index] = decisions;
        if self.entries[index].marks != marks {
            self.entries[index].marks = marks;
            self.note_change(index);
        }
        Ok(())
    }

    /// Takes the judgements that an answer has led to.
    pub fn take_judgements(&mut self, judged: Judged) -> Result<()> {
        let earlier = std::mem::replace(&mut self.judged, judged);
        for (index, old) in earlier.students.iter().enumerate() {
            let packed = &self.judged.students[index];
            if packed.hash != old.hash {
                let work = JudgedStudent::unpack(packed)?.work;
                self.entries[index] = Entry::new(
                    &self.judged.basis.scheme,
                    &work,
                    &self.decisions[index],
                    &self.spool,
                );
                self.note_change(index);
            }
        }
        self.count_questions();
        Ok(())
    }

    fn note_change(&mut self, index: usize) {
        let marks = self.entries[index].marks.unpack();
        for finding in marks.findings {
            self.titles.entry(finding.group).or_insert(finding.summary);
        }
        if marks.review.is_empty() || !self.marker.has(index) {
            self.waiting.remove(&index);
        } else {
            self.waiting.insert(index);
        }
        self.changed.insert(index);
    }

    fn count_questions(&mut self) {
        self.open_questions = questions(&self.entries).len();
    }

    pub fn scores(&self) -> Scores {
        self.entries
            .iter()
            .map(|entry| entry.marks.unpack().score)
            .collect()
    }

    /// A decision's description, with its fault's title for the id.
    pub fn in_words(&self, record: &Record) -> String {
        let text = record.describe();
        let Record::Override(WrittenOverride {
            group: Some(group), ..
        }) = record
        else {
            return shorten(&text, LONGEST_DESCRIPTION);
        };
        let title = self
            .titles
            .get(group)
            .map(|title| format!("“{}”", title.replace('`', "")));
        title.map_or(text.clone(), |title| text.replacen(group, &title, 1))
    }

    /// It takes time in proportion to the class.
    pub fn report(&self, overrides: &Overrides) -> Report {
        let mut report = self.header.clone();
        report.fill(self.entries.clone(), &overrides.groups());
        report
    }

    /// The students before and after `index` in the queue or, once that is empty, in the marker's share.
    pub fn neighbours(&self, index: Option<usize>) -> [Option<usize>; 2] {
        let (before, after) = index.map_or((0, 0), |index| (index, index + 1));
        let previous = self
            .waiting
            .range(..before)
            .next_back()
            .or(self.waiting.range(after..).next_back());
        let next = self
            .waiting
            .range(after..)
            .next()
            .or(self.waiting.range(..before).next());
        if self.waiting.is_empty() {
            return [
                (0..before).rfind(|&index| self.marker.has(index)),
                (after..self.entries.len()).find(|&index| self.marker.has(index)),
            ];
        }
        [previous.copied(), next.copied()]
    }
}
