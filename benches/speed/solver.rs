//! The Crypt Kicker solver on full-size input that has no solution.

use std::time::Instant;

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use crate::support::Desk;

const LINES: usize = 200;

pub fn adversarial() {
    let (desk, mut rng) = (Desk::new(), ChaCha8Rng::seed_from_u64(1));
    for length in 2..=6 {
        let mut word =
            |letters: u32| String::from_iter((0..length).map(|_| char::from(b'a' + (rng.next_u32() % letters) as u8)));
        let words = Vec::from_iter((0..1000).map(|_| word(if length == 2 { 25 } else { 26 })));
        let lines =
            Vec::from_iter((0..LINES).map(|_| Vec::from_iter((0..81 / (length + 1)).map(|_| word(26))).join(" ")));
        let mut times = Vec::new();
        let (mut unsolvable, mut too_hard) = (0, 0);
        for line in lines {
            let start = Instant::now();
            let ran = desk.run_with_input("play crypt-kicker", format!("1000\n{}\n{line}\n", words.join("\n")));
            times.push(start.elapsed().as_secs_f64() * 1000.0);
            unsolvable += usize::from(ran.stdout.starts_with('*'));
            too_hard += usize::from(ran.stderr.contains("work limit"));
        }
        times.sort_by(f64::total_cmp);
        println!(
            "  {length}-letter words: median {:.1} ms, mean {:.1} ms, worst {:.1} ms; {unsolvable} of {LINES} unsolvable, {too_hard} past the work limit",
            times[LINES / 2],
            times.iter().sum::<f64>() / LINES as f64,
            times[LINES - 1]
        );
    }
}
