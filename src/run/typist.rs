//! Whoever sits at the keyboard.

use anyhow::Result;

use crate::recording::Typed;

/// Python and Java ask again after the end of input; a program that goes on asking never stops.
pub const MOST_ENDS_OF_INPUT: usize = 20;

/// Whoever sits at the keyboard.
pub trait Typist {
    /// The answer to a program that waits after showing `screen`; `None` stops it.
    fn answer(&mut self, screen: &[u8]) -> Result<Option<Typed>>;
}

/// Types the lines of a script, whatever the program shows.
pub struct ScriptTypist {
    lines: std::vec::IntoIter<String>,
    ends_of_input: usize,
}

impl ScriptTypist {
    /// Stops a program that wants more than the script has.
    pub fn new(script: &str) -> Self {
        let lines: Vec<_> = script.lines().map(String::from).collect();
        Self {
            lines: lines.into_iter(),
            ends_of_input: 0,
        }
    }

    /// Signals the end of input after the script.
    pub fn with_end_of_input(script: &str) -> Self {
        Self {
            ends_of_input: MOST_ENDS_OF_INPUT,
            ..Self::new(script)
        }
    }
}

impl Typist for ScriptTypist {
    fn answer(&mut self, _: &[u8]) -> Result<Option<Typed>> {
        if let Some(line) = self.lines.next() {
            return Ok(Some(Typed::Line(line)));
        }
        if self.ends_of_input == 0 {
            return Ok(None);
        }
        self.ends_of_input -= 1;
        Ok(Some(Typed::EndOfInput))
    }
}
