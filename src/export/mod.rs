//! Files for other systems.

pub mod gradebook;
mod gradebook_columns;
pub mod gradescope;
pub mod similarity;
pub mod slurm;
pub mod suite;
