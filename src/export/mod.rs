//! Files for other systems.

pub mod gradebook;
pub mod gradescope;
pub mod similarity;
pub mod slurm;
pub mod suite;
