//! Following a student's dialogue, a screen at a time.
//!
//! Wording is never trusted. The menu is recognised as the program's own first screen, and every
//! other prompt by where it must come in the handout's flow.

use std::collections::{BTreeMap, BTreeSet};

use super::game::{self, Boards, Game, WordId};
use super::layout;
use super::played::{End, Played};
use super::read::{self, Item, Reader};
use super::wording::{Slips, Wanted, wanted};
use super::words::WordFile;
use crate::finding::{Cost, Finding};
use crate::recording::Ending;
use crate::text::quoted;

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

#[derive(Default)]
pub(super) struct Settings<'a> {
    pub file_name: String,
    pub file: Option<&'a WordFile>,
    pub listed: Vec<WordId>,
    pub size: usize,
    pub goal: usize,
}

pub struct Observer<'a> {
    files: &'a BTreeMap<String, WordFile>,
    case: &'a str,
    pub is_flipped: bool,
    /// Whether to check wording and keep what should have been shown. Choosing moves needs neither.
    pub(super) is_thorough: bool,
    pub stage: Stage,
    pub(super) step: usize,
    menu: Vec<String>,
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
    pub fn new(files: &'a BTreeMap<String, WordFile>, case: &'a str, is_flipped: bool, is_thorough: bool) -> Self {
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
        if ending.is_none() && screen.trim_end().lines().next_back().is_some_and(read::is_pause) {
            let kept = screen.trim_end().rsplit_once('\n').map_or("", |(kept, _)| kept);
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
        }
        self.step += 1;
    }

    fn take_apart<'s>(&self, screen: &'s str, ending: Option<Ending>) -> Shown<'s> {
        let mut lines = read::filled_lines(screen);
        let mut options = self.menu.iter().filter(|line| line.contains(['1', '2'])).peekable();
        let has_options = options.peek().is_some();
        let has_prompt = lines
            .last()
            .zip(self.menu.last())
            .is_some_and(|(last, prompt)| last.ends_with(prompt.trim_start()) && (*last == prompt || has_options));
        let has_whole_menu = has_prompt
            && options.all(|option| {
                lines.iter().rev().take(self.menu.len() + 1).any(|line| line.ends_with(option.trim_start()))
            });
        let is_at_menu = has_whole_menu
            || (!self.has_one_prompt
                && self.stage != Stage::Shuffle
                && lines.last().copied() == self.menu.last().map(String::as_str)
                && has_prompt);
        if is_at_menu {
            while let Some(last) = lines.pop() {
                // A message that lacks its line end runs into the menu's first line.
                match self.menu.iter().find_map(|line| last.strip_suffix(line.as_str())) {
                    Some("") => {}
                    before => {
                        lines.push(before.filter(|_| last.ends_with(&self.menu[0])).unwrap_or(last));
                        break;
                    }
                }
            }
        }
        Shown { lines, is_at_menu, has_whole_menu, ending }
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
        self.faults.push((finding, self.is_later() && criterion != "menu"));
    }

    pub(super) fn break_off(&mut self, criterion: &'static str, doing: impl Into<String>, was_refusing: bool) {
        self.breakage = Some(Breakage { criterion, doing: doing.into(), was_refusing });
        self.stage = Stage::Over;
    }

    pub(super) fn give_up(&mut self, reason: String) {
        self.review = Some(reason);
        self.stage = Stage::Over;
    }

    pub(super) fn expect(&mut self, text: impl FnOnce() -> String) {
        if let Some(expected) = self.expected.last_mut().filter(|_| self.is_thorough) {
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
        let names = ["title", "menu rule", "start option", "exit option", "menu rule", "menu prompt"];
        self.check_wording(
            &names.into_iter().zip(text.lines()).map(|(name, line)| wanted(name, line)).collect::<Vec<_>>(),
            &shown.lines,
        );
        self.menu = shown.lines.iter().map(|line| line.to_string()).collect();
        self.stage = Stage::Menu;
    }

    fn choice(&mut self, typed: &str, shown: &Shown) {
        const WRONG_NUMBER: (&str, u32, &str) =
            ("wrong-number", 30, "a wrong menu number is not reported and asked again");
        match typed {
            "1" => {
                self.expect(|| layout::FILE_PROMPT.into());
                if shown.has_broken_off() {
                    return self.break_off("menu", "after 1 was chosen", false);
                } else if shown.has_whole_menu {
                    self.fault("menu", ("no-start", 50, "1 does not start a game"), "after 1 the menu is shown again");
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
                let asks_for_file = shown
                    .lines
                    .last()
                    .is_some_and(|line| ["file", "name", "파일"].iter().any(|word| line.to_lowercase().contains(word)));
                if shown.has_broken_off() {
                    self.break_off("menu", format!("after the menu choice {typed}"), true);
                } else if !shown.is_at_menu && asks_for_file {
                    self.fault("menu", WRONG_NUMBER, format!("the choice {typed} starts a game"));
                    self.stage = Stage::Over;
                } else if shown.lines.is_empty() {
                    self.fault("menu", WRONG_NUMBER, format!("the choice {typed} gets no error message"));
                } else {
                    self.check_wording(&[wanted("wrong-choice message", layout::WRONG_CHOICE)], &shown.lines);
                }
            }
        }
    }

    /// After a setting that must be refused: an error, and then the menu.
    fn refusal(&mut self, shown: &Shown, what: String, fault: (&str, u32, &str), message: Wanted) {
        self.expect(|| layout::back_to_menu(&message.1));
        if shown.has_broken_off() {
            return self.break_off("setup", format!("after {what}"), true);
        }
        self.reached.insert("setup");
        if !shown.is_at_menu {
            let is_reported = shown.lines.iter().any(|line| {
                ["err", "wrong", "invalid", "not ", "잘못", "없"].iter().any(|word| line.to_lowercase().contains(word))
            });
            if is_reported {
                self.fault(
                    "setup",
                    ("no-menu-after-error", 25, "an error does not lead back to the menu"),
                    format!("{what} is refused, but the menu does not follow"),
                );
            } else {
                self.fault("setup", fault, format!("{what} is accepted"));
            }
            return self.stage = Stage::Over;
        } else if shown.lines.is_empty() {
            self.fault("setup", fault, format!("{what} gets no error message"));
        } else {
            self.check_wording(&[message], &shown.lines);
        }
        self.return_to_menu(shown);
    }

    /// After a valid setting: whether the program went on to the next prompt.
    fn goes_on(&mut self, shown: &Shown, what: String, fault: (&str, u32, &str)) -> bool {
        if shown.has_broken_off() {
            self.break_off("setup", format!("after {what}"), false);
        } else if shown.is_at_menu {
            self.fault("setup", fault, format!("{what} is refused"));
            self.stage = Stage::Menu;
        } else if shown.lines.is_empty() {
            self.give_up(format!("after {what} the program waits for more input without a prompt"));
        }
        !shown.has_broken_off() && !shown.is_at_menu && !shown.lines.is_empty()
    }

    fn check_range(&mut self, lines: &[&str], name: &str, low: usize, highs: [usize; 2]) {
        let numbers: Vec<usize> = lines
            .iter()
            .rev()
            .take(3)
            .flat_map(|line| read::numbers(line))
            .filter_map(|digits| digits.parse().ok())
            .collect();
        let (has_low, has_high) = (numbers.contains(&low), highs.iter().any(|high| numbers.contains(high)));
        let prompt = quoted(lines.last().unwrap_or(&""));
        if numbers.len() < 2 && !(has_low && has_high) {
            self.fault(
                "setup",
                ("range-not-shown", 20, "a prompt does not show its range"),
                format!("{prompt} does not show the range {low}~{}", highs[0]),
            );
        } else if !(has_low && has_high) {
            let (fault, summary) = bound_fault(name, !has_low);
            self.fault("setup", (&fault, 20, &summary), format!("{prompt} should show the range {low}~{}", highs[0]));
        }
    }

    fn file_name(&mut self, typed: &str, shown: &Shown) {
        let Some(file) = self.files.get(typed) else {
            let fault = ("missing-file", 25, "a missing file is not reported");
            return self.refusal(
                shown,
                format!("the missing file {typed}"),
                fault,
                wanted("missing-file message", layout::NO_FILE),
            );
        };
        let largest = game::largest_size(file.words.len());
        let text = layout::word_list(file) + &layout::size_prompt(largest);
        self.expect(|| text.clone());
        if !self.goes_on(shown, format!("the word file {typed}"), ("file-refused", 40, "a valid word file is refused"))
        {
            return;
        }
        self.reached.insert("setup");
        let listed: Vec<_> = shown.lines.iter().flat_map(|line| read::named_words(line, file)).collect();
        let has_word = |line: &&str| read::named_words(line, file).next().is_some();
        let stated_count = shown
            .lines
            .iter()
            .take_while(|line| !has_word(line))
            .find_map(|line| read::numbers(line).pop())
            .filter(|_| !listed.is_empty());
        const WORD_LIST: (&str, u32, &str) = ("word-list", 25, "the words of the file are not listed correctly");
        if listed != file.all() {
            let at = listed.iter().zip(0..).take_while(|&(&word, at)| word == at).count();
            self.fault(
                "setup",
                WORD_LIST,
                file.words.get(at).map_or("words are listed twice".into(), |word| {
                    format!("word {} should be listed as {word}", at + 1)
                }),
            );
        } else if let Some(count) = stated_count.filter(|&count| count != listed.len().to_string()) {
            self.fault("setup", WORD_LIST, format!("the file has {} words, not {count}", listed.len()));
        } else {
            let names = ["word count"].into_iter().chain(listed.iter().map(|_| "word list")).chain(["size prompt"]);
            self.check_wording(
                &names.zip(read::filled_lines(&text)).map(|(name, line)| wanted(name, line)).collect::<Vec<_>>(),
                &shown.lines,
            );
        }
        let after_list = shown.lines.iter().rposition(has_word).map_or(0, |last| (last + 1).min(shown.lines.len() - 1));
        self.check_range(&shown.lines[after_list..], "size", 2, [largest, game::largest_size(listed.len())]);
        self.settings = Settings { file_name: typed.into(), file: Some(file), listed, ..Settings::default() };
        self.stage = Stage::Size;
    }

    /// A number that is in range and was taken.
    fn setting(
        &mut self,
        typed: &str,
        shown: &Shown,
        name: &str,
        (low, high): (usize, usize),
        message: &str,
    ) -> Option<usize> {
        let value = typed.parse::<usize>().ok();
        let (fault, summary) = bound_fault(name, value.is_none_or(|value| value <= low));
        let what = format!("the {name} {typed}");
        if let Some(value) = value.filter(|value| (low..=high).contains(value)) {
            return self.goes_on(shown, what, (&fault, 20, &summary)).then_some(value);
        }
        self.refusal(
            shown,
            what,
            (&fault, 20, &summary),
            wanted(if name == "size" { "wrong-size message" } else { "wrong-goal message" }, message),
        );
        None
    }

    fn size(&mut self, typed: &str, shown: &Shown) {
        let largest = self.settings.file.map_or(0, |file| game::largest_size(file.words.len()));
        self.expect(|| layout::goal_prompt(game::largest_goal(typed.parse::<u16>().unwrap_or(0).into())));
        let Some(size) = self.setting(typed, shown, "size", (2, largest), layout::WRONG_SIZE) else { return };
        self.check_wording(&[wanted("goal prompt", &layout::goal_prompt(game::largest_goal(size)))], &shown.lines);
        self.check_range(&shown.lines, "goal", 1, [game::largest_goal(size); 2]);
        (self.settings.size, self.stage) = (size, Stage::Goal);
    }

    fn goal(&mut self, typed: &str, shown: &Shown) {
        self.expect(|| layout::SHUFFLE_PROMPT.into());
        let Some(goal) =
            self.setting(typed, shown, "goal", (1, game::largest_goal(self.settings.size)), layout::WRONG_GOAL)
        else {
            return;
        };
        self.check_wording(&[wanted("shuffle prompt", layout::SHUFFLE_PROMPT)], &shown.lines);
        (self.settings.goal, self.stage) = (goal, Stage::Shuffle);
    }

    fn deal(&mut self, typed: &str, shown: &Shown) {
        let Settings { file: Some(file), size, goal, .. } = self.settings else { return };
        let is_shuffled = typed == "1";
        let reading = Reader { file, size, is_flipped: self.is_flipped }.read(&shown.lines);
        let boards = reading
            .items
            .iter()
            .find_map(|item| if let Item::Boards(boards, lines) = item { Some((boards, lines)) } else { None });
        let right = if is_shuffled {
            boards.map(|(boards, _)| boards.clone())
        } else {
            Some(Boards::in_order(size, &file.all()))
        };
        self.expect(|| {
            right.map_or("\n(two shuffled boards)\n\n".into(), |boards| layout::screen_boards(&boards, file))
                + layout::USER_PROMPT
        });
        let Some((boards, lines)) = boards else {
            return match shown.ending {
                Some(_) => {
                    self.break_off(if is_shuffled { "shuffle" } else { "boards" }, "while dealing the boards", false)
                }
                None => self
                    .give_up(format!("two boards of size {size} cannot be made out on the screen after the settings")),
            };
        };
        self.games.push(Played {
            case: self.case.into(),
            source: None,
            file_name: self.settings.file_name.clone(),
            file,
            listed: self.settings.listed.clone(),
            goal,
            is_shuffled,
            deal: boards.clone(),
            deal_step: self.step,
            moves: Vec::new(),
            end: End::GoesOn,
            is_later: self.is_later(),
            logged: None,
        });
        self.game = Some(Game::new(boards.clone(), goal));
        self.stage = Stage::Word;
        if shown.has_broken_off() {
            return self.break_off("user-turn", "before it asked for a word", false);
        } else if shown.is_at_menu {
            self.fault(
                "winner",
                ("never-plays", 100, "the game ends before the first move"),
                "the menu returns as soon as the boards are dealt",
            );
            return self.stage = Stage::Menu;
        }
        self.has_one_prompt |= shown.lines.last().copied() == self.menu.last().map(String::as_str);
        if self.is_thorough {
            self.slips.boards(self.step, boards, file, lines);
            self.check_wording(&[wanted("word prompt", layout::USER_PROMPT)], &reading.texts());
        }
    }
}

fn bound_fault(name: &str, is_low: bool) -> (String, String) {
    let end = if is_low { "smallest" } else { "largest" };
    (format!("{end}-{name}"), format!("the {end} allowed {name} is wrong"))
}
