//! Suites: `suite.toml` folders, the built-in three, ICPC packages and folders of `.in` files.

pub mod bless;
pub mod blessed;
mod checked;
pub mod edit;
pub mod expected;
pub mod icpc;
pub mod init;
mod load;
mod open;
mod part;
mod plain;
mod rubric;
pub mod spec;
mod stamp;
mod store;

pub use checked::{Layout, MANIFEST, Suite};
pub use open::{built_in, open, prefer_checkout};
pub use part::{Case, JudgeSpec, JudgedBy, Part, Tool};
pub use rubric::{Criterion, PartRubric};
