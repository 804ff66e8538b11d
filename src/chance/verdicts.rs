//! What the searches came to for each case, and what that means for a judgement.

use serde::{Deserialize, Serialize};

use super::player::planted;
use crate::draws::Plan;
use crate::judgement::{Cost, Doubt, Finding, Judgement, Question, Verdict};
use crate::suite::Case;
use crate::suite::expected::Expected;

/// The run that stands for one case.
#[derive(Clone, Serialize, Deserialize)]
pub struct Game {
    /// `None` for the program's own.
    pub draws: Option<Vec<u32>>,
    /// The run of the reference that it is held against, unless that is the stored one.
    pub expected: Option<Expected>,
    pub standing: Standing,
}

/// How a game is to be taken.
#[derive(Clone, Serialize, Deserialize)]
pub enum Standing {
    /// As any case is.
    Compared,
    /// The case fails, for this reason alone.
    Failed(Box<Finding>),
    /// The search gave no answer, so the case passes until a person does.
    Unsure(Question),
    /// A person, or many runs of a simulation, have shown that the program is right.
    Excused,
}

/// One program's games, one for each case in order, and what was noticed on the way.
#[derive(Default, Serialize, Deserialize)]
pub struct Played {
    pub games: Vec<Game>,
    pub findings: Vec<Finding>,
    pub doubts: Vec<Doubt>,
    pub notes: Vec<String>,
}

impl Game {
    pub const NATURAL: Self = Self {
        draws: None,
        expected: None,
        standing: Standing::Compared,
    };

    /// The case that makes this run again.
    pub fn case(&self, original: &Case) -> Case {
        let mut case = self.draws.as_ref().map_or_else(
            || original.clone(),
            |draws| planted(original, &Plan::of(draws.clone())),
        );
        case.expected = self.expected.clone().or(case.expected);
        case
    }
}

impl Played {
    /// Amends the judgement of the games, whose `cases` these are.
    pub fn amend(&self, cases: &[Case], judgement: &mut Judgement) {
        for (game, case) in self.games.iter().zip(cases) {
            let Some(result) = judgement
                .cases
                .iter_mut()
                .find(|result| result.name == case.name)
            else {
                continue;
            };
            let is_replaced = |finding: &Finding| {
                finding.case.as_ref() == Some(&case.name) && finding.cost == Cost::Case
            };
            let has_passed = game.expected.is_none() && !judgement.findings.iter().any(is_replaced);
            match &game.standing {
                Standing::Compared => continue,
                // All the games together may settle what some of them could not.
                Standing::Failed(_) if has_passed => continue,
                Standing::Failed(finding) => {
                    // With only these games to go by, the wrong outcome itself may have been taken for a slip.
                    let is_slip = |other: &Finding| {
                        other.case.as_ref() == Some(&case.name) && other.cost == Cost::Wording
                    };
                    judgement
                        .findings
                        .retain(|other| !is_replaced(other) && !is_slip(other));
                    judgement.findings.push(finding.clone().in_case(&case.name));
                    (result.verdict, result.message, result.questions) =
                        (Verdict::Fail, Some(finding.message.clone()), Vec::new());
                }
                Standing::Unsure(_) | Standing::Excused => {
                    judgement.findings.retain(|other| !is_replaced(other));
                    (result.verdict, result.message, result.questions) =
                        (Verdict::Pass, None, Vec::new());
                    if let Standing::Unsure(question) = &game.standing {
                        result.questions.push(question.clone());
                    }
                }
            }
            result.limit = None;
        }
        judgement.findings.extend_from_slice(&self.findings);
        judgement.doubts.extend_from_slice(&self.doubts);
        judgement.notes.extend_from_slice(&self.notes);
    }
}
