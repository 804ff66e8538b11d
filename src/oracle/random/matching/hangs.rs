//! Draws under which the student's program never ends. A search steers round them, so they are tried apart.

use anyhow::Result;

use super::state::Matching;
use crate::oracle::random::reference::{ReferenceSurvey, in_turn};
use crate::oracle::random::verdicts::{CaseGame, PlayedGames};
use crate::run::Standing;

/// Each costs the whole of a case's time.
const MOST_TRIED: usize = 3;

impl Matching<'_> {
    /// One hang stands for its case. Further ones only take the place of a search that they left unsure.
    pub(super) fn play_hangs(
        &self,
        survey: Option<&ReferenceSurvey>,
        played: &mut PlayedGames,
    ) -> Result<()> {
        let (part, mut has_fault, mut tried) = (self.part(), self.has_fault, 0);
        let reads_to_end = survey.is_some_and(|survey| survey.reads_to_end);
        for case in in_turn(part) {
            let mut games = part.cases.iter().zip(&mut played.games);
            let (Some(draws), Some((_, game))) = (
                self.student.hangs.get(&case.name),
                games.find(|(other, _)| other.name == case.name),
            ) else {
                continue;
            };
            let is_fragile = survey.is_some_and(|survey| survey.fragile.contains(&case.name));
            let is_needed =
                !has_fault || matches!(game.standing, Standing::Unsure(..) | Standing::Excused);
            if is_fragile || !is_needed || tried == MOST_TRIED {
                continue;
            }
            tried += 1;
            let hang = CaseGame {
                draws: draws.clone(),
                ..CaseGame::NATURAL
            };
            if self.student.hangs_in_full(&hang.case(case), reads_to_end)? {
                (*game, has_fault) = (hang, true);
            }
        }
        Ok(())
    }
}
