//! The default comparison. It judges a program on all of its cases together: what varies with the
//! input must agree with the reference, and the rest is wording.

mod book;
mod judge;
mod labels;
mod layout;
mod lexicon;
mod literals;
mod meaning;
mod menus;
mod messages;
mod names;
mod number;
mod outcomes;
mod outline;
mod pairing;
mod phrases;
mod punctuation;
mod reading;
mod rearranged;
mod redundancy;
mod refusals;
mod roles;
mod slots;
mod token;
mod translation;
mod values;
mod wording;

pub use judge::{judge, same_values};
pub use lexicon::{offers_to_stop, turns_down};
pub use literals::{Pieces, pieces_of, pieces_shown};
pub use outline::{outline, worked_out};
pub use reading::CaseOutputs;

#[cfg(test)]
mod table_tests;
#[cfg(test)]
mod tests;
