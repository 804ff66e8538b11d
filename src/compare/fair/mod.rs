//! The default comparison. It judges a program on all of its cases together: what varies with the
//! input must agree with the reference, and the rest is wording.

mod book;
mod judge;
mod labels;
mod layout;
mod lexicon;
mod literals;
mod meaning;
mod messages;
mod number;
mod objection;
mod outcomes;
mod pairing;
mod phrases;
mod punctuation;
mod roles;
mod slips;
mod slots;
mod token;
mod translation;
mod values;

pub use judge::{Provenance, Sample, judge, outline, same_values, worked_out};
pub use literals::{Pieces, pieces_of, pieces_shown};

#[cfg(test)]
mod tests;
