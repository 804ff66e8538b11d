//! What a report's folder keeps of how it was made, so that it can be graded again and edited.

mod hand_ins;
mod judged;
mod recovered;
mod settings;

pub use hand_ins::{APPLIED_OVERRIDES, Dossier, FOLDER, unapplied_decisions};
pub use judged::{Basis, JUDGED, Judged, JudgedStudent, Stamp};
pub use recovered::recover;
pub use settings::{Approach, Input, Settings};
