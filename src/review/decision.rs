//! What a page asks for, and the entries of `overrides.toml` that it comes to.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::{Value, json};

use super::ledger::{Swap, swaps};
use super::movement::Movement;
use super::session::ReviewSession;
use super::student::{Concerned, points_of};
use crate::base::text::{count, quoted};
use crate::marks::decisions::written::{Record, WrittenAnswer, WrittenCriterion, WrittenOverride};

/// A decision, and the tab that it comes from.
#[derive(Deserialize)]
pub struct Request {
    tab: Option<String>,
    #[serde(flatten)]
    decision: Decision,
}

/// The fields of one form. A student is given by the name of their page.
#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
enum Decision {
    Answer {
        question: String,
        same: YesOrNo,
    },
    Forgive {
        group: String,
        student: Option<String>,
        #[serde(default)]
        comment: String,
    },
    /// An empty cost takes the price back.
    Price {
        group: String,
        cost: String,
    },
    /// Empty points take the mark back.
    Mark {
        student: String,
        criterion: String,
        points: String,
        comment: Option<String>,
        was: Option<String>,
    },
    Comment {
        student: String,
        comment: String,
        file: Option<String>,
        line: Option<String>,
    },
    Reviewed {
        student: String,
    },
    Criterion {
        id: String,
        points: String,
    },
    Remove {
        key: String,
    },
    /// Without a step, the tab's latest.
    Undo {
        step: Option<String>,
    },
    Redo {
        step: Option<String>,
    },
}

/// An answer to a question.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum YesOrNo {
    Yes,
    No,
}

/// What a decision comes to.
struct Plan {
    /// The one whom it is about, unless it is for the class.
    student: Option<usize>,
    swaps: Vec<Swap>,
    description: String,
}

impl Request {
    /// Gives a sentence that says what was done.
    pub fn carry_out(self, session: &mut ReviewSession) -> Result<String> {
        if let Decision::Undo { step } | Decision::Redo { step } = &self.decision {
            let is_redo = matches!(self.decision, Decision::Redo { .. });
            let (verb, done) = if is_redo {
                ("redo", "Redone")
            } else {
                ("undo", "Undone")
            };
            let index = match step {
                Some(step) => step.parse().ok(),
                None => session.history.latest(self.tab.as_deref(), is_redo),
            };
            let is_due = |&index: &usize| {
                session
                    .history
                    .steps
                    .get(index)
                    .is_some_and(|it| it.is_undone == is_redo)
            };
            let index = index
                .filter(is_due)
                .with_context(|| format!("there is nothing to {verb} in this tab"))?;
            return Ok(format!("{done}: {}", session.turn(index)?));
        }
        let Some(Plan {
            student,
            swaps,
            mut description,
        }) = self.decision.planned(session)?
        else {
            return Ok("Nothing changed".into());
        };
        let score = |session: &ReviewSession, index: usize| {
            session.book.entries[index].marks.unpack().score_text()
        };
        if let Some(index) = student {
            let before = score(session, index);
            session.apply(&swaps)?;
            let after = score(session, index);
            description.extend(
                (before != after).then(|| format!(". The mark went from {before} to {after}")),
            );
        } else {
            let before = session.book.scores();
            session.apply(&swaps)?;
            description.extend(
                Movement(before, session.book.scores())
                    .describe()
                    .map(|it| format!(". {it}")),
            );
        }
        let sentence = format!("Saved: {description}");
        session.history.add(description, swaps, self.tab);
        Ok(sentence)
    }

    /// Says whose marks it would move, and changes nothing.
    pub fn preview(self, session: &ReviewSession) -> Result<Value> {
        let Some(Plan {
            swaps, description, ..
        }) = self.decision.planned(session)?
        else {
            return Ok(json!({ "movers": [] }));
        };
        let movement = Movement(session.book.scores(), session.scores_after(&swaps)?);
        let row = |(index, [old, new, change]): (usize, [String; 3])| {
            [session.name_of(index).into(), old, new, change]
        };
        let movers = Vec::from_iter(movement.movers().map(row));
        let effect = format!(
            "This would change {}. Nothing is saved yet.",
            count(movers.len(), "mark")
        );
        Ok(json!({ "deed": description, "effect": effect, "movers": movers }))
    }
}

impl Decision {
    /// `None` if it changes nothing.
    fn planned(self, session: &ReviewSession) -> Result<Option<Plan>> {
        let concerned = |page: &str| Concerned::of(session, page);
        let (student, mut swaps) = match self {
            Self::Undo { .. } | Self::Redo { .. } => return Ok(None),
            Self::Answer { question, same } => (None, answer(session, question, same)?),
            Self::Criterion { id, points } => (None, criterion(id.trim(), &points)?),
            Self::Price { group, cost } => (None, price(session, group, cost.trim())?),
            Self::Remove { key } => {
                let record = session
                    .overrides
                    .records()
                    .find(|record| record.key() == key);
                let record = record.context("that decision has been changed or undone already")?;
                (None, swaps(vec![record], None))
            }
            Self::Forgive {
                group,
                student,
                comment,
            } => {
                let student = student.as_deref().map(concerned).transpose()?;
                (
                    student.as_ref().map(|it| it.index),
                    forgive(session, student, group, &comment)?,
                )
            }
            Self::Mark {
                student,
                criterion,
                points,
                comment,
                was,
            } => {
                let student = concerned(&student)?;
                (
                    Some(student.index),
                    student.mark(criterion, points.trim(), comment, was)?,
                )
            }
            Self::Comment {
                student,
                comment,
                file,
                line,
            } => {
                let student = concerned(&student)?;
                (
                    Some(student.index),
                    student.comment(comment.trim(), file, line)?,
                )
            }
            Self::Reviewed { student } => {
                let student = concerned(&student)?;
                (Some(student.index), student.reviewed())
            }
        };
        for record in swaps.iter_mut().filter_map(|swap| swap.new.as_mut()) {
            record.sign(session.marker.name.as_deref());
        }
        swaps.retain(|swap| swap.old != swap.new);
        let deed = match swaps.last() {
            Some(Swap {
                new: Some(record), ..
            }) => session.book.in_words(record),
            Some(Swap {
                old: Some(record), ..
            }) => format!("took back “{}”", session.book.in_words(record)),
            _ => return Ok(None),
        };
        let description = match student {
            Some(index) => format!("{}: {deed}", session.name_of(index)),
            None => deed,
        };
        Ok(Some(Plan {
            student,
            swaps,
            description,
        }))
    }
}

fn answer(session: &ReviewSession, question: String, same: YesOrNo) -> Result<Vec<Swap>> {
    let is_its_answer = |record: &&Record| matches!(record, Record::Answer(answer) if answer.question.trim() == question);
    let earlier: Vec<_> = session
        .overrides
        .records_of(None)
        .iter()
        .filter(is_its_answer)
        .collect();
    let mut asked = crate::report::questions(&session.book.entries).into_iter();
    // The file quotes the question, since its id tells a reader nothing.
    let of_class = asked.find(|asked| asked.id == question);
    let text = of_class.map(|asked| asked.question).or_else(|| {
        let mut of_students = session
            .book
            .entries
            .iter()
            .flat_map(|it| &it.marks.questions);
        Some(of_students.find(|asked| asked.id == question)?.text.clone())
    });
    let comment = match (text, earlier.last()) {
        (Some(text), _) => Some(text),
        (None, Some(Record::Answer(answer))) => answer.comment.clone(),
        _ => anyhow::bail!("there is no question {}", quoted(&question)),
    };
    Ok(swaps(
        earlier,
        Some(Record::Answer(WrittenAnswer {
            question,
            same: same == YesOrNo::Yes,
            comment,
            by: None,
        })),
    ))
}

fn criterion(id: &str, points: &str) -> Result<Vec<Swap>> {
    ensure!(!id.is_empty(), "a criterion needs a name");
    let new = WrittenCriterion {
        id: id.into(),
        points: points_of(points)?,
        title: None,
        default: None,
    };
    Ok(swaps(Vec::new(), Some(Record::Criterion(new))))
}

fn ensure_known(session: &ReviewSession, group: &str) -> Result<()> {
    ensure!(
        session.roll.seen.groups.contains_key(group),
        "nobody has the fault {}",
        quoted(group)
    );
    Ok(())
}

fn price(session: &ReviewSession, group: String, cost: &str) -> Result<Vec<Swap>> {
    ensure_known(session, &group)?;
    let is_its_price = |record: &&Record| matches!(record, Record::Override(made) if made.cost.is_some() && made.student.is_none() && made.group.as_ref() == Some(&group));
    let earlier = session
        .overrides
        .records_of(None)
        .iter()
        .filter(is_its_price)
        .collect();
    let cost = (!cost.is_empty()).then(|| points_of(cost)).transpose()?;
    let new = cost.map(|cost| WrittenOverride {
        group: Some(group),
        cost: Some(cost),
        ..WrittenOverride::default()
    });
    Ok(swaps(earlier, new.map(Record::Override)))
}

fn forgive(
    session: &ReviewSession,
    student: Option<Concerned>,
    group: String,
    comment: &str,
) -> Result<Vec<Swap>> {
    ensure_known(session, &group)?;
    let id = student.as_ref().map(|student| student.marks.id.as_str());
    let is_its_pardon = |record: &&Record| matches!(record, Record::Override(made) if made.forgive.is_some() && made.group.as_ref() == Some(&group) && made.student.is_some() == id.is_some());
    let earlier = session
        .overrides
        .records_of(id)
        .iter()
        .filter(is_its_pardon)
        .collect();
    let new = WrittenOverride {
        student: id.map(Into::into),
        group: Some(group),
        forgive: Some(true),
        comment: (!comment.trim().is_empty()).then(|| comment.trim().into()),
        ..WrittenOverride::default()
    };
    Ok(swaps(earlier, Some(Record::Override(new))))
}
