//! Suites: `suite.toml` folders, the built-in three, ICPC packages and folders of `.in` files.

pub mod arguments;
pub mod bless;
pub mod blessed;
mod checked;
mod doctests;
pub mod edit;
mod exclusions;
pub mod expected;
pub mod icpc;
pub mod init;
mod load;
mod load_build;
mod load_cases;
mod load_rubric;
mod loader;
mod makefile;
mod open;
mod package_files;
mod part;
mod plain;
mod rubric;
pub mod secrets;
pub mod spec;
mod stamp;
mod store;
mod test_groups;
pub mod test_list;

pub use checked::{Layout, MANIFEST, Suite};
pub use open::{built_in, open, prefer_checkout};
pub use part::{Case, CaseKind, Given, JudgeSpec, JudgedBy, Part, Tool};
#[cfg(test)]
pub use rubric::CaseRubric;
pub use rubric::{Criterion, Marking, PartRubric};
