//! Whether a student's program makes of its draws what the reference does, so that one run settles a game.

use std::collections::BTreeSet;

use crate::oracle::random::player::draws_of;
use crate::oracle::random::reading::Vocabulary;
use crate::output::{TokenKind, lexemes};
use crate::recording::Recording;
use crate::recording::draws::Draw;

/// So many turns do not start with the same values by chance.
const FEWEST_SHARED_DRAWS: usize = 12;
/// Nor do so many games have the same secret.
const FEWEST_SHARED_SECRETS: usize = 2;

/// A stored game, with the reference's draws for it and the student's run on those.
pub struct Echo<'a> {
    pub game: &'a Recording,
    pub draws: &'a [Draw],
    pub run: Recording,
}

/// The words and numbers that were printed, of two characters or more.
fn shown(run: &Recording) -> BTreeSet<String> {
    let output = String::from_utf8_lossy(&run.output()).to_lowercase();
    let tokens = lexemes(&output).filter(|it| it.kind != TokenKind::Symbol && it.text.len() > 1);
    tokens.map(|it| it.text.into()).collect()
}

pub fn shares_draws(echoes: &[Echo], vocabulary: &Vocabulary) -> bool {
    echoes
        .iter()
        .all(|it| draws_of(&it.run).len() == it.draws.len())
        && has_same_turns(echoes, vocabulary)
        || has_same_secrets(echoes, vocabulary)
}

fn has_same_turns(echoes: &[Echo], vocabulary: &Vocabulary) -> bool {
    let mut changes = 0;
    for Echo { game, run, .. } in echoes {
        let values = vocabulary.read(game).first_values();
        if !run.has_ended_well() || vocabulary.read(run).first_values() != values {
            return false;
        }
        // A count of the turns changes whatever is drawn.
        if BTreeSet::from_iter(&values).len() < values.len() {
            changes += values.windows(2).filter(|two| two[0] != two[1]).count();
        }
    }
    changes >= FEWEST_SHARED_DRAWS
}

/// A secret is what only one game shows, and neither a literal nor the script has.
fn has_same_secrets(echoes: &[Echo], vocabulary: &Vocabulary) -> bool {
    let all = Vec::from_iter(echoes.iter().map(|it| shown(it.game)));
    let mut shared = 0;
    for (echo, own) in echoes.iter().zip(&all) {
        let script = echo.game.script().to_lowercase();
        let is_secret = |token: &&String| {
            all.iter().filter(|it| it.contains(*token)).count() == 1
                && !vocabulary.is_spelt(token)
                && lexemes(&script).all(|it| it.text != *token)
        };
        let (secrets, given) = (
            Vec::from_iter(own.iter().filter(is_secret)),
            shown(&echo.run),
        );
        if draws_of(&echo.run).len() != echo.draws.len()
            || secrets.iter().any(|it| !given.contains(*it))
        {
            return false;
        }
        shared += usize::from(!secrets.is_empty());
    }
    shared >= FEWEST_SHARED_SECRETS
}
