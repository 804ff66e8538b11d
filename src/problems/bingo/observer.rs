//! Following a student's dialogue, a screen at a time.
//!
//! Wording is never trusted. The menu is recognised as the program's own first screen, and every
//! other prompt by where it must come in the handout's flow.

use std::collections::{BTreeMap, BTreeSet};

use super::game::{Game, WordId};
use super::layout;
use super::played::Played;
use super::read;
use super::wording::{Slips, Wanted, wanted};
use super::words::WordFile;
use crate::judgement::{Cost, Finding};
use crate::recording::Ending;

/// What the program is waiting for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Start,
    Menu,
    File,
    Size,
    Goal,
    Shuffle,
    Word,
    /// It has ended, or we can no longer tell.
    Over,
}

/// Where a run broke off.
pub struct Breakage {
    pub criterion: &'static str,
    pub doing: String,
    /// It was handling input that it should refuse, so even a crash is a fault of logic.
    pub was_refusing: bool,
}

/// What has been typed so far to set up a game.
#[derive(Default)]
pub(super) struct Settings<'a> {
    pub file_name: String,
    pub file: Option<&'a WordFile>,
    pub listed: Vec<WordId>,
    pub size: usize,
    pub goal: usize,
}

/// Follows one run, and keeps its games, faults and slips.
pub struct Observer<'a> {
    pub(super) files: &'a BTreeMap<String, WordFile>,
    pub(super) case: &'a str,
    pub is_flipped: bool,
    /// Whether to check wording and keep what should have been shown. Choosing moves needs neither.
    pub(super) is_thorough: bool,
    pub stage: Stage,
    pub(super) step: usize,
    pub(super) menu: Vec<String>,
    /// Other prompts look just like the menu's.
    pub(super) has_one_prompt: bool,
    /// What was typed and shown before a "press Enter".
    paused: Option<(String, String)>,
    pub(super) settings: Settings<'a>,
    pub game: Option<Game>,
    pub games: Vec<Played<'a>>,
    /// Each with whether it came up after the run's first game.
    pub faults: Vec<(Finding, bool)>,
    pub slips: Slips,
    pub reached: BTreeSet<&'static str>,
    pub review: Option<String>,
    pub breakage: Option<Breakage>,
    pub has_exited_by_menu: bool,
    pub expected: Vec<String>,
}

/// A screen, taken apart.
pub(super) struct Shown<'s> {
    /// Without blank lines, and without the menu if it ends in that.
    pub lines: Vec<&'s str>,
    pub is_at_menu: bool,
    pub has_whole_menu: bool,
    pub ending: Option<Ending>,
}

impl Shown<'_> {
    pub fn has_broken_off(&self) -> bool {
        self.ending.is_some()
    }
}

impl<'a> Observer<'a> {
    pub fn new(
        files: &'a BTreeMap<String, WordFile>,
        case: &'a str,
        is_flipped: bool,
        is_thorough: bool,
    ) -> Self {
        Self {
            files,
            case,
            is_flipped,
            is_thorough,
            stage: Stage::Start,
            step: 0,
            menu: Vec::new(),
            has_one_prompt: false,
            paused: None,
            settings: Settings::default(),
            game: None,
            games: Vec::new(),
            faults: Vec::new(),
            slips: Slips::default(),
            reached: BTreeSet::new(),
            review: None,
            breakage: None,
            has_exited_by_menu: false,
            expected: Vec::new(),
        }
    }

    pub fn is_paused(&self) -> bool {
        self.paused.is_some()
    }

    pub fn file(&self) -> Option<&'a WordFile> {
        self.settings.file
    }

    /// Takes in what the program showed after `typed`. `ending` is `None` while it waits for more.
    pub fn see(&mut self, typed: &str, screen: &str, ending: Option<Ending>) {
        let (typed, screen) = match self.paused.take() {
            Some((typed, earlier)) => (typed, format!("{earlier}\n{screen}")),
            None => (typed.trim().to_string(), screen.to_string()),
        };
        self.expected.push(String::new());
        if ending.is_none()
            && let Some(kept) = self.before_pause(&screen)
        {
            self.slips.add(
                "pause",
                "the program waits for Enter where the handout does not".into(),
                self.step,
                |slip| slip,
            );
            self.paused = Some((typed, kept.into()));
        } else {
            let shown = self.take_apart(&screen, ending);
            match self.stage {
                Stage::Start => self.start(&shown),
                Stage::Menu => self.choice(&typed, &shown),
                Stage::File => self.file_name(&typed, &shown),
                Stage::Size => self.size(&typed, &shown),
                Stage::Goal => self.goal(&typed, &shown),
                Stage::Shuffle => self.deal(&typed, &shown),
                Stage::Word => self.turn(&typed, &shown),
                Stage::Over => {}
            }
            if ending.is_some_and(|ending| !ending.is_exit()) {
                // What a dying program prints is not its wording.
                self.slips.0.retain(|slip| slip.step != Some(self.step));
            }
        }
        self.step += 1;
    }

    /// If the program is only waiting for Enter, what it showed apart from saying so.
    fn before_pause<'s>(&self, screen: &'s str) -> Option<&'s str> {
        let (earlier, last) = screen
            .trim_end()
            .rsplit_once('\n')
            .unwrap_or(("", screen.trim_end()));
        let is_last_word = match self.stage {
            Stage::Word => read::outcome(last).is_some() && read::numbers(last).is_empty(),
            Stage::File | Stage::Size | Stage::Goal => last.to_lowercase().starts_with("err"),
            _ => false,
        };
        if read::is_pause(last) {
            Some(earlier)
        } else {
            (is_last_word && screen.ends_with('\n')).then_some(screen)
        }
    }

    fn take_apart<'s>(&self, screen: &'s str, ending: Option<Ending>) -> Shown<'s> {
        let mut lines = read::filled_lines(screen);
        let mut options = self
            .menu
            .iter()
            .filter(|line| line.contains(['1', '2']))
            .peekable();
        let has_options = options.peek().is_some();
        let has_prompt = lines
            .last()
            .zip(self.menu.last())
            .is_some_and(|(last, prompt)| {
                last.ends_with(prompt.trim_start()) && (*last == prompt || has_options)
            });
        let has_whole_menu = has_prompt
            && options.all(|option| {
                lines
                    .iter()
                    .rev()
                    .take(self.menu.len() + 1)
                    .any(|line| line.ends_with(option.trim_start()))
            });
        let is_at_menu = has_whole_menu
            || (!self.has_one_prompt
                && self.stage != Stage::Shuffle
                && lines.last().copied() == self.menu.last().map(String::as_str)
                && has_prompt);
        if is_at_menu {
            while let Some(last) = lines.pop() {
                // A message that lacks its line end runs into the menu's first line.
                match self
                    .menu
                    .iter()
                    .find_map(|line| last.strip_suffix(line.as_str()))
                {
                    Some("") => {}
                    Some(message) if last.ends_with(&self.menu[0]) => {
                        lines.push(message);
                        break;
                    }
                    _ => {
                        lines.push(last);
                        break;
                    }
                }
            }
        }
        Shown {
            lines,
            is_at_menu,
            has_whole_menu,
            ending,
        }
    }

    pub(super) fn is_later(&self) -> bool {
        self.games.first().is_some_and(Played::is_finished)
    }

    pub(super) fn fault(
        &mut self,
        criterion: &'static str,
        (fault, percent, summary): (&str, u32, &str),
        message: impl Into<String>,
    ) {
        let finding = Finding::new(criterion, fault, Cost::Percent(percent), summary)
            .saying(message)
            .in_case(self.case)
            .at_step(self.step);
        self.reached.insert(criterion);
        self.faults
            .push((finding, self.is_later() && criterion != "menu"));
    }

    pub(super) fn break_off(
        &mut self,
        criterion: &'static str,
        doing: impl Into<String>,
        was_refusing: bool,
    ) {
        self.breakage = Some(Breakage {
            criterion,
            doing: doing.into(),
            was_refusing,
        });
        self.stage = Stage::Over;
    }

    pub(super) fn give_up(&mut self, reason: String) {
        self.review = Some(reason);
        self.stage = Stage::Over;
    }

    pub(super) fn expect(&mut self, text: impl FnOnce() -> String) {
        if self.is_thorough
            && let Some(expected) = self.expected.last_mut()
        {
            *expected = text();
        }
    }

    pub(super) fn check_wording(&mut self, wanted: &[Wanted], lines: &[&str]) {
        if self.is_thorough {
            self.slips.lines(self.step, wanted, lines);
        }
    }

    pub(super) fn return_to_menu(&mut self, shown: &Shown) {
        if !shown.has_whole_menu {
            self.slips.add(
                "menu again",
                "only the menu's prompt is shown again, not the whole menu".into(),
                self.step,
                |slip| slip,
            );
        }
        self.stage = Stage::Menu;
    }

    fn start(&mut self, shown: &Shown) {
        let text = format!("{}{}", layout::MENU, layout::MENU_PROMPT);
        self.expect(|| text.clone());
        if shown.has_broken_off() {
            return self.break_off("menu", "before it asked for a choice", false);
        } else if shown.lines.is_empty() {
            return self.give_up("the program waits for input without showing a menu".into());
        }
        let names = [
            "title",
            "menu rule",
            "start option",
            "exit option",
            "menu rule",
            "menu prompt",
        ];
        self.check_wording(
            &names
                .into_iter()
                .zip(text.lines())
                .map(|(name, line)| wanted(name, line))
                .collect::<Vec<_>>(),
            &shown.lines,
        );
        self.menu = shown.lines.iter().map(|line| line.to_string()).collect();
        self.stage = Stage::Menu;
    }

    fn choice(&mut self, typed: &str, shown: &Shown) {
        const WRONG_NUMBER: (&str, u32, &str) = (
            "wrong-number",
            30,
            "a wrong menu number is not reported and asked again",
        );
        match typed {
            "1" => {
                self.expect(|| layout::FILE_PROMPT.into());
                if shown.has_broken_off() {
                    return self.break_off("menu", "after 1 was chosen", false);
                } else if shown.has_whole_menu {
                    self.fault(
                        "menu",
                        ("no-start", 50, "1 does not start a game"),
                        "after 1 the menu is shown again",
                    );
                    return self.stage = Stage::Over;
                } else if shown.lines.is_empty() && !shown.is_at_menu {
                    return self.give_up("after 1 the program waits for more input without a prompt, as when a scanf format ends in white space".into());
                }
                self.has_one_prompt = shown.is_at_menu;
                self.check_wording(&[wanted("file prompt", layout::FILE_PROMPT)], &shown.lines);
                self.stage = Stage::File;
            }
            "2" => {
                self.stage = Stage::Over;
                match shown.ending {
                    Some(Ending::Exited(_)) => {
                        self.has_exited_by_menu = true;
                        self.reached.insert("menu");
                        self.check_wording(&[], &shown.lines);
                    }
                    Some(_) => self.break_off("menu", "after 2 was chosen", false),
                    None => self.fault(
                        "menu",
                        ("no-exit", 30, "2 does not end the program"),
                        "after 2 the program waits for more input",
                    ),
                }
            }
            _ => {
                self.expect(|| format!("{}\n{}", layout::WRONG_CHOICE, layout::MENU_PROMPT));
                self.reached.insert("menu");
                let asks_for_file = shown.lines.last().is_some_and(|line| {
                    ["file", "name", "파일"]
                        .iter()
                        .any(|word| line.to_lowercase().contains(word))
                });
                if shown.has_broken_off() {
                    self.break_off("menu", format!("after the menu choice {typed}"), true);
                } else if !shown.is_at_menu && asks_for_file {
                    self.fault(
                        "menu",
                        WRONG_NUMBER,
                        format!("the choice {typed} starts a game"),
                    );
                    self.stage = Stage::Over;
                } else if shown.lines.is_empty() {
                    self.fault(
                        "menu",
                        WRONG_NUMBER,
                        format!("the choice {typed} gets no error message"),
                    );
                } else {
                    self.check_wording(
                        &[wanted("wrong-choice message", layout::WRONG_CHOICE)],
                        &shown.lines,
                    );
                }
            }
        }
    }
}
