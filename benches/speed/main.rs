//! The figures of docs/performance.md. `cargo bench --bench speed -- NAME` runs only some.

mod classes;
mod comparison;
mod decisions;
mod defaults;
mod further_runs;
mod measure;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/cli/review_client.rs"]
mod review_client;
mod small_runs;
mod solver;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/cli/support.rs"]
mod support;

const BENCHMARKS: [(&str, fn()); 13] = [
    ("defaults", defaults::exercises),
    ("games", defaults::games),
    ("review", decisions::one_student),
    ("further", further_runs::against_new_processes),
    ("java", classes::java),
    ("comparison", comparison::growth),
    ("batch", small_runs::batch),
    ("dialogue", small_runs::dialogue),
    ("flood", small_runs::flood),
    ("solver", solver::adversarial),
    ("replays", small_runs::replays),
    ("class", classes::class),
    ("scale", classes::scale),
];

fn main() {
    // `cargo test --all-targets` also starts this program, without the flag.
    if !std::env::args().any(|argument| argument == "--bench") {
        return;
    }
    let chosen: Vec<_> = std::env::args()
        .skip(1)
        .filter(|argument| !argument.starts_with('-'))
        .collect();
    for (name, run) in BENCHMARKS
        .into_iter()
        .filter(|(name, _)| chosen.is_empty() || chosen.iter().any(|one| one == name))
    {
        println!("\n{name}");
        run();
    }
}
