//! Files for other systems.

pub mod feedback;
pub mod gradebook;
mod gradebook_columns;
pub mod gradescope;
mod image_needs;
mod moodle_comment;
mod moodle_rows;
mod portable;
pub mod repository;
pub mod similarity;
pub mod slurm;
pub mod suite;
mod upload;

pub use upload::Upload;
