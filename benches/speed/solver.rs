//! The Crypt Kicker solver on 1,000 short random words, and full lines of random letters.

use std::time::Instant;

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use crate::support::Desk;

const LINES: usize = 200;

pub fn adversarial() {
    let (desk, mut rng) = (Desk::new(), ChaCha8Rng::seed_from_u64(1));
    for length in 3..=6 {
        let mut word = || {
            String::from_iter((0..length).map(|_| char::from(b'a' + (rng.next_u32() % 26) as u8)))
        };
        let words = Vec::from_iter((0..1000).map(|_| word()));
        let lines = Vec::from_iter(
            (0..LINES).map(|_| Vec::from_iter((0..81 / (length + 1)).map(|_| word())).join(" ")),
        );
        let start = Instant::now();
        let ran = desk
            .run_with_input(
                "play crypt-kicker",
                format!("1000\n{}\n{}\n", words.join("\n"), lines.join("\n")),
            )
            .ok();
        let each = 1000.0 * start.elapsed().as_secs_f64() / LINES as f64;
        let unsolvable = ran
            .stdout
            .lines()
            .filter(|line| line.starts_with('*'))
            .count();
        println!(
            "  {length}-letter words: {each:.2} ms a line; {unsolvable} of {LINES} lines have no solution"
        );
    }
}
