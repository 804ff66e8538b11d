//! The built-in problems. Each has a model, a generator and a judge; no other module names one.

mod bingo;
mod crypt_kicker;
mod gears;
mod input;
mod mystring;

use anyhow::{Result, bail};

use crate::judge::Problem;
use crate::suite::Part;
use crate::text::list;

/// Each model, with the built-in suite that holds its files.
pub const MODELS: [(&str, &str); 4] = [
    ("bingo", "csed101-assn3"),
    ("mystring", "csed101-assn3"),
    ("crypt-kicker", "crypt-kicker"),
    ("gears", "gears"),
];

pub fn for_part(
    part: &mut Part,
    code_page: crate::text::CodePage,
) -> Result<Option<Box<dyn Problem>>> {
    Ok(Some(match part.model.clone().as_deref() {
        None => return Ok(None),
        Some("bingo") => Box::new(bingo::Bingo::new(part, code_page)?),
        Some("mystring") => Box::new(mystring::MyString),
        Some("crypt-kicker") => Box::new(crypt_kicker::CryptKicker),
        Some("gears") => Box::new(gears::Gears),
        Some(other) => bail!(
            "there is no model `{other}`; there are {}",
            list(MODELS.map(|(model, _)| model))
        ),
    }))
}

/// Copies of a list with runs of items left out, the longest runs first.
pub fn with_runs_removed<T: Clone>(items: &[T]) -> impl Iterator<Item = Vec<T>> {
    let lengths = std::iter::successors(Some(items.len().div_ceil(2)), |&length| {
        (length > 1).then(|| length.div_ceil(2))
    });
    lengths
        .filter(|&length| length > 0)
        .flat_map(move |length| {
            (0..items.len()).step_by(length).map(move |start| {
                [&items[..start], &items[(start + length).min(items.len())..]].concat()
            })
        })
}
