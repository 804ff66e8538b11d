//! What one student costs with everything switched on, against an earlier binary and against gcc.

use crate::support::{Desk, repository};

/// Each folder of `benches/defaults`, with its solution.
const EXERCISES: [(&str, &str); 4] = [
    ("function", "solution.py"),
    ("guessing", "solution.py"),
    ("hangman", "solution.py"),
    ("java", "Guess.java"),
];
const GAMES: [&str; 8] = [
    "baseball",
    "craps",
    "higher-or-lower",
    "mines",
    "slots",
    "times-tables",
    "twenty-one",
    "walk",
];
const WORDS: usize = 10_000;
const BUILDS: usize = 20;

/// Of the command and all that it waited for.
fn cpu_seconds(desk: &Desk, command: &str) -> f64 {
    let timed = format!("bash -c 'TIMEFORMAT=\"%U %S\"; time {command} >/dev/null 2>&1' 2>&1");
    let said = desk.shell(&timed).ok().stdout;
    said.split_whitespace()
        .map(|it| it.parse::<f64>().unwrap())
        .sum()
}

/// Words of two to four syllables, so that no list need be installed.
fn word_list() -> String {
    const SYLLABLES: [&str; 23] = [
        "ba", "con", "de", "fi", "gro", "hu", "jet", "ka", "lo", "mer", "ni", "pla", "qui", "ro",
        "sa", "ti", "un", "ve", "wo", "xy", "ze", "er", "ing",
    ];
    let word = |mut number: usize| {
        let mut word = String::new();
        while number > 0 {
            word += SYLLABLES[number % SYLLABLES.len()];
            number /= SYLLABLES.len();
        }
        word + "\n"
    };
    (0..WORDS).map(|it| word(23 + 7 * it)).collect()
}

fn cost_of_a_student(desk: &Desk, retake: &str, students: &str, count: usize) -> f64 {
    let grade = format!("{retake} grade suite --out report-{students}");
    cpu_seconds(desk, &format!("{grade} {students}")) / count as f64
}

/// Makes what a whole class shares, by grading a near copy of the solution.
fn warm_up(desk: &Desk, retake: &str, solution: &str) {
    desk.shell(&format!("mkdir -p first/copy; (cat {solution}; echo) > first/copy/$(basename {solution}); {retake} check suite --bless; {retake} grade suite first")).ok();
}

/// `RETAKE_BEFORE` names the binary to compare with.
pub fn exercises() {
    let before = std::env::var("RETAKE_BEFORE").ok();
    for (name, solution) in EXERCISES {
        let cost = |retake: &str| {
            let desk = Desk::new();
            desk.copy(&format!("benches/defaults/{name}"), "suite");
            desk.write(
                "suite/suite.toml",
                format!("format = 1\n[[part]]\nreference = ['{solution}']\n"),
            );
            if name == "hangman" {
                desk.write("suite/data/words.txt", word_list());
            }
            desk.shell("mv suite/class .").ok();
            warm_up(&desk, retake, &format!("suite/{solution}"));
            let students = std::fs::read_dir(desk.path("class")).unwrap().count();
            (cost_of_a_student(&desk, retake, "class", students), desk)
        };
        let (now, desk) = cost("retake");
        assert_told_apart(&desk);
        print!("  {name:<10}{now:>7.2} s a student");
        match before.as_deref().map(|retake| cost(retake).0) {
            Some(then) => println!(", against {then:.2} s {:>7.3}x", now / then),
            None => println!(),
        }
    }
}

fn assert_told_apart(desk: &Desk) {
    let report = std::fs::read(desk.path("report-class/report.json")).unwrap();
    let report: serde_json::Value = serde_json::from_slice(&report).unwrap();
    for work in report["submissions"].as_array().unwrap() {
        let is_right = work["id"].as_str().unwrap().starts_with("right");
        assert_eq!(work["score"].as_f64().unwrap() >= 95.0, is_right, "{work}");
    }
}

/// The samples of `tests/games`, in classes of one language. Over half of them are wrong.
pub fn games() {
    let gcc = {
        let solution = repository("tests/games/craps/solution.c");
        let builds = format!(
            "for _ in {{1..{BUILDS}}}; do gcc -w {}; done",
            solution.display()
        );
        cpu_seconds(&Desk::new(), &builds) / BUILDS as f64
    };
    let mut costs = ["c", "cpp", "py", "java"].map(|language| (language, 0.0, 0));
    for game in GAMES {
        let desk = Desk::new();
        desk.copy(&format!("tests/games/{game}"), "suite");
        desk.shell("mv suite/class .").ok();
        warm_up(&desk, "retake", "suite/solution.*");
        for (language, seconds, students) in &mut costs {
            let moved = desk.shell(&format!(
                "mkdir {language}; mv class/*.{language} {language} 2>/dev/null || true; ls {language}"
            ));
            let count = moved.ok().stdout.lines().count();
            if count > 0 {
                *seconds += cost_of_a_student(&desk, "retake", language, 1);
                *students += count;
            }
        }
    }
    for (language, seconds, students) in costs {
        let each = seconds / students as f64;
        println!(
            "  {language:<6}{each:>7.2} s for each of {students:>2}, against {gcc:.3} s {:>7.1}x",
            each / gcc
        );
    }
}
