//! A recording as text: decoded with the part's code page, and as a terminal would show it.

use crate::base::text::screen::{render, text_of};
use crate::base::text::{CodePage, decode_output, shorten};
use crate::recording::{Recording, Step};

const MOST_LINES_SHOWN: usize = 12;
const LONGEST_LINE_SHOWN: usize = 100;
const CLEARING: [&str; 4] = ["\x1b[2J", "\x1b[H", "\x1b[J", "\x1b[1;1H"];

/// What was shown before a line was typed.
#[derive(Clone, Default)]
pub struct Screenful {
    pub text: String,
    pub typed: Option<String>,
    pub was_cleared: bool,
}

/// A line of the screen or of a file.
pub struct PrintedLine {
    pub text: String,
    /// An index into the recording's steps. Files belong to the last.
    pub step: usize,
    pub is_in_file: bool,
}

/// With `is_raw`, control characters are kept instead of obeyed.
pub fn screens(steps: &[Step], code_page: CodePage, is_raw: bool) -> Vec<Screenful> {
    let mut screens: Vec<Screenful> = Vec::new();
    for step in steps {
        let printed = decode_output(&step.output, code_page);
        // The end of input shows nothing, so it does not part two screens.
        let mut screen = screens.pop_if(|it| it.typed.is_none()).unwrap_or_default();
        screen.was_cleared |= CLEARING.iter().any(|code| printed.contains(code));
        screen.typed = step.line().map(String::from);
        match is_raw {
            true => screen.text += &printed,
            false => screen.text += &render(&printed),
        }
        screens.push(screen);
    }
    screens
}

/// The screen's lines, and then those of each file.
pub fn lines(recording: &Recording, code_page: CodePage) -> impl Iterator<Item = PrintedLine> {
    let last = recording.steps.len().saturating_sub(1);
    let shown = (recording.steps.iter().zip(0..)).map(|(it, step)| (&it.output, step, false));
    let written = recording.files.values().map(move |it| (it, last, true));
    shown
        .chain(written)
        .flat_map(move |(bytes, step, is_in_file)| {
            let texts = Vec::from_iter(text_of(bytes, code_page).lines().map(String::from));
            texts.into_iter().map(move |text| PrintedLine {
                text,
                step,
                is_in_file,
            })
        })
}

/// The last lines of two runs, as far as they can be read at a glance.
pub fn side_by_side(runs: [&Recording; 2], code_page: CodePage) -> [String; 2] {
    runs.map(|run| {
        let console = text_of(&run.console(), code_page);
        let lines = console.lines().filter(|line| !line.trim().is_empty());
        let lines = Vec::from_iter(lines.map(|line| shorten(line, LONGEST_LINE_SHOWN)));
        lines[lines.len().saturating_sub(MOST_LINES_SHOWN)..].join("\n")
    })
}
