//! Timing commands against each other, and watching retake's own memory.

use std::time::{Duration, Instant};

use crate::support::{Desk, Ran};

/// Runs the commands in turn, `rounds` times, and prints each one's median as a multiple of the first's.
/// `$ROUND` differs from round to round, so that a command can start from nothing.
pub fn race(desk: &Desk, rounds: usize, commands: &[(&str, &str)]) {
    let mut times = vec![Vec::new(); commands.len()];
    for round in 1..=rounds {
        for ((_, command), times) in commands.iter().zip(&mut times) {
            let start = Instant::now();
            desk.shell(&format!("ROUND={round}; {command}")).ok();
            times.push(start.elapsed().as_secs_f64());
        }
    }
    times
        .iter_mut()
        .for_each(|times| times.sort_by(f64::total_cmp));
    for ((name, _), own) in commands.iter().zip(&times) {
        println!(
            "  {name:<36}{:>9.3} s {:>8.3}x",
            own[rounds / 2],
            own[rounds / 2] / times[0][rounds / 2]
        );
    }
}

/// A peer's command, if the peer is installed.
pub fn peer<'a>(desk: &Desk, name: &'a str, command: &'a str) -> Option<(&'a str, &'a str)> {
    let is_installed = desk
        .shell(&format!("command -v {}", name.split(',').next().unwrap()))
        .code
        == Some(0);
    if !is_installed {
        println!("  {name} is not installed");
    }
    is_installed.then_some((name, command))
}

/// Seconds taken, and the peak resident memory of retake itself in MB.
pub fn watch(desk: &Desk, arguments: &str) -> (f64, f64) {
    let start = Instant::now();
    let mut child = desk
        .command(arguments)
        .stdout(std::process::Stdio::null())
        .spawn()
        .unwrap();
    let mut peak_kib = 0.0;
    while child.try_wait().unwrap().is_none() {
        let status =
            std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let peak = status.lines().find_map(|line| {
            line.strip_prefix("VmHWM:")?
                .split_whitespace()
                .next()?
                .parse()
                .ok()
        });
        peak_kib = peak.unwrap_or(peak_kib);
        std::thread::sleep(Duration::from_millis(10));
    }
    Ran::from(child.wait_with_output().unwrap()).ok();
    (start.elapsed().as_secs_f64(), peak_kib * 1024.0 / 1e6)
}
