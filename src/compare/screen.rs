//! A recording as the texts that are compared.

use regex::Regex;

use crate::recording::Step;
use crate::suite::spec::{Comparison, Mode};
use crate::text::{CodePage, decode_output, screen};

const MASKED: &str = "…";

/// What was shown before a line was typed, as text.
#[derive(Clone, Default)]
pub struct Screen {
    pub text: String,
    pub typed: Option<String>,
}

pub fn screens(steps: &[Step], how: &Comparison, code_page: CodePage) -> Vec<Screen> {
    let masks: Vec<_> = how
        .masks
        .iter()
        .filter_map(|mask| Regex::new(mask).ok())
        .collect();
    let screen = |step: &Step| {
        let text = decode_output(&step.output, code_page);
        let text = match how.mode {
            Mode::Exact | Mode::Tokens => text.into_owned(),
            _ => screen::render(&text).into_owned(),
        };
        let text = masks.iter().fold(text, |text, mask| {
            mask.replace_all(&text, MASKED).into_owned()
        });
        Screen {
            text,
            typed: step.line().map(String::from),
        }
    };
    let mut screens: Vec<Screen> = Vec::new();
    for screen in steps.iter().map(screen) {
        // The end of input shows nothing, so it does not part two screens.
        match screens.last_mut().filter(|last| last.typed.is_none()) {
            Some(last) => {
                *last = Screen {
                    text: std::mem::take(&mut last.text) + &screen.text,
                    typed: screen.typed,
                }
            }
            None => screens.push(screen),
        }
    }
    screens
}

/// Output this long is data rather than prose, and weighing its every word would take a hundred times its size.
pub fn is_large(screens: &[Screen]) -> bool {
    screens
        .iter()
        .map(|screen| screen.text.len())
        .sum::<usize>()
        > 256 << 10
}
