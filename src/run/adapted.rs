//! Typing a script as one program wants it, and recording the run as if it had followed the script.

use std::collections::VecDeque;

use anyhow::Result;

use super::typist::Typist;
use crate::recording::adaptation::{Adaptation, Reply, prompt_key, screen_key};
use crate::recording::{Ending, Recording, Step, Typed};

/// Stops a program that asks the same extra question for ever.
const MOST_FILLERS: usize = 200;

/// Stands between a program and the typist who has the script.
pub struct AdaptedTypist<'a> {
    adaptation: &'a Adaptation,
    script: &'a mut dyn Typist,
    /// All that the script has given, in its own order.
    given: Vec<Typed>,
    /// Those of them that have not been typed yet.
    waiting: VecDeque<Typed>,
    /// The steps at which a filler was typed.
    fillers: Vec<usize>,
    answers: usize,
    has_started: bool,
    is_over: bool,
}

impl<'a> AdaptedTypist<'a> {
    pub fn new(adaptation: &'a Adaptation, script: &'a mut dyn Typist) -> Self {
        Self {
            adaptation,
            script,
            given: Vec::new(),
            waiting: VecDeque::new(),
            fillers: Vec::new(),
            answers: 0,
            has_started: false,
            is_over: false,
        }
    }

    fn take(&mut self, ahead: usize, screen: &[u8]) -> Result<Option<Typed>> {
        while self.waiting.len() <= ahead
            && let Some(typed) = self.script.answer(screen)?
        {
            self.given.push(typed.clone());
            self.waiting.push_back(typed);
        }
        Ok(self
            .waiting
            .remove(ahead)
            .or_else(|| self.waiting.pop_front()))
    }

    /// The run with the script's own lines, so that its steps are the reference's.
    pub fn into_scripted(self, mut recording: Recording) -> Recording {
        let (mut given, mut output) = (self.given.into_iter(), Vec::new());
        recording.has_parted = (recording.steps.last())
            .is_some_and(|step| self.adaptation.partings.contains(&screen_key(&step.output)));
        for (index, step) in std::mem::take(&mut recording.steps).into_iter().enumerate() {
            output.extend(step.output);
            if step.typed.is_some() && self.fillers.contains(&index) {
                output.push(b'\n');
            } else {
                recording.steps.push(Step {
                    output: std::mem::take(&mut output),
                    typed: step.typed.and_then(|_| given.next()),
                });
            }
        }
        if self.is_over && recording.ending == Ending::WantsMoreInput {
            recording.ending = Ending::Exited(0);
        }
        recording
    }
}

impl Typist for AdaptedTypist<'_> {
    fn answer(&mut self, screen: &[u8]) -> Result<Option<Typed>> {
        let (prompt, adaptation) = (prompt_key(screen), self.adaptation);
        let mut reply = adaptation.replies.get(&prompt);
        if matches!(reply, Some(Reply::Once(_))) && std::mem::replace(&mut self.has_started, true) {
            reply = Some(&Reply::Stop);
        }
        if adaptation.partings.contains(&screen_key(screen)) {
            reply = Some(&Reply::Stop);
        }
        let opening = adaptation
            .opening
            .clone()
            .filter(|_| self.answers == 0)
            .map(Reply::Filler);
        let typed = match opening.as_ref().or(reply) {
            Some(Reply::Stop) => None,
            Some(Reply::Filler(line) | Reply::Once(line)) if self.fillers.len() < MOST_FILLERS => {
                self.fillers.push(self.answers);
                Some(Typed::Line(line.clone()))
            }
            Some(&Reply::Early(ahead)) => self.take(ahead, screen)?,
            Some(Reply::Spelt(spellings)) => self.take(0, screen)?.map(|typed| match &typed {
                Typed::Line(line) => spellings
                    .get(line.trim())
                    .cloned()
                    .map_or(typed, Typed::Line),
                Typed::EndOfInput => typed,
            }),
            _ => self.take(0, screen)?,
        };
        self.answers += 1;
        if adaptation.stops_at_end && typed == Some(Typed::EndOfInput) {
            self.is_over = true;
            return Ok(None);
        }
        self.is_over = typed.is_none()
            && (reply == Some(&Reply::Stop) || adaptation.last_prompts.contains(&prompt));
        Ok(typed)
    }
}
