//! The one reader of what programs print and write: screens, lines, tokens and numbers.

mod choices;
mod number;
mod screen;
mod token;

pub use choices::{Choice, choices};
pub use number::{Notation, canonical, decimals, rounded};
pub use screen::{Screenful, lines, screens, side_by_side};
pub use token::{Lexeme, TokenKind, lexemes, next_token, numbers, replace_numbers, values};
