//! Grading: the stages put together for one submission, and for a whole class.

pub mod class;
mod diagnosis;
pub mod one;
pub mod replay;
pub mod short_scripts;
mod work;
