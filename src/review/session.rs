//! One review of one grading: the decisions on disk, and the marks that follow from them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};

use super::drafts::Drafts;
use super::history::History;
use super::ledger::{Ledger, Swap};
use super::markbook::Markbook;
use super::movement::Scores;
use super::publisher::Publisher;
use crate::base::files::safe_name;
use crate::base::text::count;
use crate::base::text::toml_file::TomlFile;
use crate::grade::answers;
use crate::judge::engine::Engine;
use crate::marks::decisions::overrides::Overrides;
use crate::marks::decisions::written::Record;
use crate::marks::decisions::{Decisions, Lock, MarksSheet, Member, Roll};
use crate::report::Report;
use crate::report::editing::Marker;
use crate::saved::{Dossier, Judged, JudgedStudent, WriteStamp};

/// What the reviewer must be told, by its source.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Notice {
    BrokenFile,
    LostDecisions,
    UnappliedAnswers,
    UnwrittenReport,
}

/// All that a review holds in memory.
pub struct ReviewSession<'a> {
    pub out: &'a Path,
    pub roll: Roll<'a>,
    /// Each student's index, by the name of their page.
    pub by_page: BTreeMap<String, usize>,
    pub overrides: Overrides,
    pub book: Markbook,
    pub ledger: Ledger,
    pub history: &'a mut History,
    pub marker: &'a Marker,
    pub drafts: Drafts,
    pub notices: BTreeMap<Notice, String>,
    /// Each team's members, by its id.
    teams: BTreeMap<&'a str, Vec<usize>>,
    machine: Engine,
    dossier: Dossier,
    sheet: MarksSheet,
    /// The texts that `overrides` was read from.
    applied: Vec<String>,
    publisher: Publisher,
}

impl<'a> ReviewSession<'a> {
    pub fn open(
        out: &'a Path,
        judged: Judged,
        stamp: WriteStamp,
        members: &'a [Member],
        machine: Engine,
        marker: &'a Marker,
        history: &'a mut History,
    ) -> Result<Self> {
        let mut dossier = Dossier::read(out)?
            .context("the report's folder is incomplete; make it again with `retake grade`")?;
        dossier.reads_copies = true;
        let ledger = Ledger::open(&dossier.overrides_paths(out), dossier.settings.encoding)?;
        let report = Report::read(out)?;
        let roll = Roll::new(members, report.last_seen(), Lock::beside(&ledger.paths())?);
        let overrides = Overrides::parse(&ledger.files(), &judged.basis.scheme.rubric, &roll)?;
        let sheet = dossier.marks(&overrides, &roll, report.code_page())?;
        let (mut by_page, mut teams) = (BTreeMap::new(), BTreeMap::<_, Vec<_>>::new());
        for (index, Member { student, .. }) in members.iter().enumerate() {
            by_page.insert(safe_name(&student.id), index);
            if let Some(team) = &student.team {
                teams.entry(team.as_str()).or_default().push(index);
            }
        }
        let mut session = Self {
            book: Markbook::new(judged, &overrides, &sheet, marker)?,
            marker,
            drafts: Drafts::read(out),
            applied: ledger.texts(),
            publisher: Publisher::new(out, stamp),
            notices: BTreeMap::new(),
            out,
            roll,
            by_page,
            overrides,
            ledger,
            history,
            teams,
            machine,
            dossier,
            sheet,
        };
        session.follow_answers();
        session.history.version += 1;
        Ok(session)
    }

    fn notify(&mut self, source: Notice, text: Option<String>) {
        if self.notices.get(&source) != text.as_ref() {
            self.history.version += 1;
        }
        match text {
            Some(text) => self.notices.insert(source, text),
            None => self.notices.remove(&source),
        };
    }

    fn check(&self, files: &[TomlFile]) -> Result<(Overrides, MarksSheet)> {
        let overrides = Overrides::parse(files, &self.book.judged.basis.scheme.rubric, &self.roll)?;
        let sheet = self
            .dossier
            .marks(&overrides, &self.roll, self.book.header.code_page())?;
        Ok((overrides, sheet))
    }

    /// Scores everyone whom the ledger's new text concerns.
    fn adopt(&mut self, (overrides, sheet): (Overrides, MarksSheet)) -> Result<()> {
        (self.overrides, self.sheet) = (overrides, sheet);
        self.book.renew_header(&self.overrides)?;
        self.follow_answers();
        self.score(0..self.roll.members.len())
    }

    fn score(&mut self, students: impl IntoIterator<Item = usize>) -> Result<()> {
        self.applied = self.ledger.texts();
        self.publisher.is_behind = true;
        self.history.version += 1;
        for index in students {
            self.book.decide(
                index,
                &self.roll.members[index],
                &self.overrides,
                &self.sheet,
            )?;
        }
        Ok(())
    }

    /// An answer that cannot be applied now is still saved, and `regrade` applies it.
    fn follow_answers(&mut self) {
        let trouble = self.judge_again().err();
        let notice = trouble.map(|error| format!("The answers are saved, but the marks do not show them: {error:#}. Run `retake regrade`."));
        self.notify(Notice::UnappliedAnswers, notice);
    }

    fn judge_again(&mut self) -> Result<()> {
        let (old, new) = (&self.book.judged.basis.answers, &self.overrides.answers);
        if old == new {
            return Ok(());
        }
        let judged = answers::apply(
            self.out,
            &self.dossier,
            &self.book.judged,
            new,
            self.machine,
        )?;
        self.book.take_judgements(judged)?;
        self.publisher.has_new_judgements = true;
        self.roll.seen = self.book.report(&self.overrides).last_seen();
        Ok(())
    }

    /// Takes in what has been saved in an editor. A file with a mistake leaves the marks as they are.
    pub fn follow_file(&mut self) {
        let followed = match self.ledger.refresh() {
            Ok(false) => return,
            Ok(true) => self.check(&self.ledger.files()).and_then(|checked| {
                self.offer_lost_decisions(&checked.0);
                self.adopt(checked)
            }),
            Err(error) => Err(error),
        };
        let notice = followed
            .err()
            .map(|error| format!("Nothing can be decided until this is mended:\n{error:#}"));
        self.notify(Notice::BrokenFile, notice);
    }

    /// An editor that was opened before a decision was made saves the file without it.
    fn offer_lost_decisions(&mut self, now: &Overrides) {
        let made_here = self
            .history
            .steps
            .iter()
            .filter(|step| !step.is_undone)
            .flat_map(|step| &step.swaps)
            .filter_map(|swap| swap.new.as_ref());
        let made_here: BTreeSet<_> = made_here.map(Record::key).collect();
        let kept: BTreeSet<_> = now.records().map(Record::key).collect();
        let is_lost =
            |record: &&Record| made_here.contains(&record.key()) && !kept.contains(&record.key());
        let swaps: Vec<_> = self
            .overrides
            .records()
            .filter(is_lost)
            .map(|record| Swap {
                old: Some(record.clone()),
                new: None,
            })
            .collect();
        if swaps.is_empty() {
            return;
        }
        let lost = count(swaps.len(), "decision");
        let notice = format!(
            "{} was saved elsewhere without {lost} made here. Undo puts that back, and keeps the other edits.",
            self.ledger.main_path().display()
        );
        self.notify(Notice::LostDecisions, Some(notice));
        self.history.add(format!("the loss of {lost}"), swaps, None);
    }

    pub fn name_of(&self, index: usize) -> &str {
        let student = &self.roll.members[index].student;
        if student.name.is_empty() {
            &student.id
        } else {
            &student.name
        }
    }

    /// The marks that these swaps would lead to.
    pub fn scores_after(&self, swaps: &[Swap]) -> Result<Scores> {
        let (overrides, sheet) = self.check(&self.ledger.after(swaps)?)?;
        let mut judged = self.book.judged.clone();
        if overrides.answers != judged.basis.answers {
            judged = answers::apply(
                self.out,
                &self.dossier,
                &judged,
                &overrides.answers,
                self.machine,
            )?;
        }
        let score = |packed| {
            let student = JudgedStudent::unpack(packed)?;
            let decisions = Decisions::about(&student.member, student.lateness, &overrides, &sheet);
            Ok(judged.basis.scheme.score(&student.work, &decisions).score)
        };
        judged.students.iter().map(score).collect()
    }

    /// Saves the swaps, and scores those whom they concern. Swaps that are refused change nothing.
    pub fn apply(&mut self, swaps: &[Swap]) -> Result<()> {
        if let Some(notice) = self.notices.get(&Notice::BrokenFile) {
            bail!("{notice}");
        }
        let files = self.ledger.after(swaps)?;
        if let [swap] = swaps
            && let Some(index) = self.swap_in_place(swap)?
        {
            if let Err(error) = self.ledger.save(files) {
                self.adopt(self.check(&self.ledger.files())?)?;
                return Err(error);
            }
            let members = self
                .teams
                .get(self.roll.members[index].student.id.as_str())
                .cloned();
            self.score(members.into_iter().flatten().chain([index]))?;
        } else {
            let checked = self.check(&files)?;
            self.ledger.save(files)?;
            self.adopt(checked)?;
        }
        self.notify(Notice::LostDecisions, None);
        Ok(())
    }

    /// Makes a swap about one student without reading the other decisions again, so that it takes the same
    /// time however many there are. Gives that student, or nothing if the swap is of another kind.
    fn swap_in_place(&mut self, Swap { old, new }: &Swap) -> Result<Option<usize>> {
        let named = |record: &Record| match self.roll.directory.find(&record.student()?)[..] {
            [index] => Some(index),
            _ => None,
        };
        let students: BTreeSet<_> = old.iter().chain(new).map(named).collect();
        let [Some(index)] = Vec::from_iter(students)[..] else {
            return Ok(None);
        };
        let id = &self.roll.members[index].student.id;
        let own = self.overrides.records_of(Some(id));
        let places: Vec<_> = (0..own.len())
            .filter(|&place| Some(&own[place]) == old.as_ref())
            .collect();
        let outcome = match (old, new, &places[..]) {
            (None, Some(record), _) => self.overrides.add(record.clone(), &self.roll),
            (_, _, &[place]) => self.overrides.replace(id, place, new.clone(), &self.roll),
            _ => return Ok(None),
        };
        outcome.map_err(|message| anyhow!(message))?;
        Ok(Some(index))
    }

    /// Whether a later decision has taken the place of what this would put back.
    fn is_overtaken(&self, swap: &Swap) -> bool {
        let Swap {
            old: None,
            new: Some(Record::Override(new)),
        } = swap
        else {
            return false;
        };
        let mut present = self
            .overrides
            .records_of(new.student_name().as_deref())
            .iter();
        present.any(|it| matches!(it, Record::Override(made) if made.group == new.group && (made == new || !made.agrees_with(new))))
    }

    /// Undoes or redoes a step, and gives its description.
    pub fn turn(&mut self, index: usize) -> Result<String> {
        let step = &self.history.steps[index];
        let (swaps, description) = (step.swaps_to_turn(), step.description.clone());
        let is_broken = self.notices.contains_key(&Notice::BrokenFile);
        let is_overtaken = step.tab.is_some() && swaps.iter().any(|it| self.is_overtaken(it));
        if !is_broken && (is_overtaken || self.ledger.after(&swaps).is_err()) {
            // Otherwise it would block the steps before it for good.
            self.history.steps[index].touched = 0;
            bail!("this has been changed since, so it stays as it is: {description}");
        }
        self.apply(&swaps)?;
        self.history.version += 1;
        let step = &mut self.history.steps[index];
        (step.is_undone, step.touched) = (!step.is_undone, self.history.version);
        Ok(description)
    }

    /// Starts to bring the report's folder up to date, unless it is or that is under way.
    pub fn publish(&mut self) {
        if self.publisher.is_busy() {
            return;
        }
        self.note_writing();
        if self.publisher.is_behind {
            self.notify(Notice::UnwrittenReport, None);
            self.publisher
                .start(&mut self.book, &self.overrides, &self.ledger, &self.applied);
        }
    }

    /// Takes the outcome of a writing that has ended.
    fn note_writing(&mut self) {
        if let Err(error) = self.publisher.finish(&mut self.book) {
            let notice =
                format!("Decisions are saved, but the report's files are behind: {error:#}");
            self.notify(Notice::UnwrittenReport, Some(notice));
        }
    }

    /// Whether another command has graded the class since.
    pub fn is_outdated(&mut self) -> bool {
        if !self.publisher.is_busy() {
            self.note_writing();
        }
        self.publisher.is_outdated()
    }

    /// Leaves the report's folder up to date.
    pub fn close(mut self) -> Result<()> {
        let has_failed = self.publisher.finish(&mut self.book).is_err()
            || self.notices.contains_key(&Notice::UnwrittenReport);
        self.publisher.is_behind |= has_failed;
        self.publish();
        self.publisher.finish(&mut self.book)
    }
}
