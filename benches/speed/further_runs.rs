//! What one more case costs, against starting the same program bare.

use std::fs::File;
use std::process::{Command, Stdio};
use std::time::Instant;

use crate::support::{Desk, c_main};

const ROUNDS: usize = 5;
const BARE_RUNS: usize = 30;

pub fn against_new_processes() {
    let desk = Desk::new();
    desk.write(
        "c/sum.c",
        c_main(r#"int a, b; scanf("%d %d", &a, &b); printf("%d\n", a + b);"#),
    );
    desk.write(
        "python/sum.py",
        "a, b = map(int, input().split())\nprint(a + b)\n",
    );
    desk.shell("gcc -w -o sum c/sum.c").ok();
    // The interpreter itself, not a version manager's script.
    let python = desk
        .shell("python3 -c 'import sys; print(sys.executable)'")
        .ok()
        .stdout;
    let mut script = Command::new(python.trim());
    script.arg(desk.path("python/sum.py"));

    compare(&desk, "c", 2000, Command::new(desk.path("sum")));
    compare(&desk, "python", 300, script);

    let sum = "var in = new java.util.Scanner(System.in); System.out.println(in.nextInt() + in.nextInt());";
    desk.write(
        "java/Sum.java",
        format!("public class Sum {{ public static void main(String[] a) {{ {sum} }} }}"),
    );
    desk.shell("javac -d classes java/Sum.java").ok();
    let mut java = Command::new("java");
    java.arg("-cp").arg(desk.path("classes")).arg("Sum");
    compare(&desk, "java", 300, java);
}

/// A case's cost is the difference between two suites, so it includes reading, judging and reporting it.
fn compare(desk: &Desk, class: &str, further: usize, mut bare: Command) {
    for (suite, cases) in [("one", 1), (&format!("{class}-cases"), 1 + further)] {
        for case in 0..cases {
            desk.write(&format!("{suite}/{case}.in"), format!("{case} 1\n"));
            desk.write(&format!("{suite}/{case}.out"), format!("{}\n", case + 1));
        }
    }
    let seconds_to_grade = |suite: &str| {
        let start = Instant::now();
        desk.run(&format!("grade {suite} {class} -j1 --no-cache"))
            .ok();
        let seconds = start.elapsed().as_secs_f64();
        assert_eq!(desk.report().scores(), [Some(100.0)]);
        seconds
    };
    let (mut own, mut theirs) = (Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        own.push(seconds_to_grade(&format!("{class}-cases")) - seconds_to_grade("one"));
        let start = Instant::now();
        for _ in 0..BARE_RUNS {
            let input = File::open(desk.path("one/0.in")).unwrap();
            assert!(
                bare.stdin(input)
                    .stdout(Stdio::null())
                    .status()
                    .unwrap()
                    .success()
            );
        }
        theirs.push(start.elapsed().as_secs_f64() * further as f64 / BARE_RUNS as f64);
    }
    let [own, theirs] = [own, theirs].map(|mut times| {
        times.sort_by(f64::total_cmp);
        1000.0 * times[ROUNDS / 2] / further as f64
    });
    println!(
        "  {class:<8}{own:>8.3} ms a case, against {theirs:.3} ms bare {:>8.3}x",
        own / theirs
    );
}
