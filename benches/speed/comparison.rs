//! What the fair comparison costs as output grows, against the `tokens` comparison and the compiler.

use crate::measure::race;
use crate::support::{Desk, c_main, edited};

/// A name, the statement that prints item `i`, and the student's edit of it.
const SHAPES: [(&str, &str, &str); 4] = [
    (
        "one line of numbers",
        r#"printf("%d ", i);"#,
        "i); => i + (i == n - 1));",
    ),
    (
        "labelled lines",
        r#"printf("Max: %d\n", i);"#,
        "Max: => Best value:",
    ),
    (
        "messages",
        r#"puts(i % 3 ? "not a multiple" : "a multiple");"#,
        "a multiple\" : => divisible\" :",
    ),
    (
        "a drawing",
        r#"printf("%.*s\n", 1 + i % 9, "*********");"#,
        "i % 9 => (i + (i == n - 1)) % 9",
    ),
];

pub fn growth() {
    for (name, statement, edit) in SHAPES {
        println!(" {name}");
        let desk = Desk::new();
        let source = c_main(&format!(
            r#"int n; scanf("%d", &n); for (int i = 0; i < n; i++) {statement}"#
        ));
        desk.write("class/kim.c", edited(&source, edit));
        for (suite, items, mode) in [
            ("tokens", 10_000, "tokens"),
            ("small", 1000, "fair"),
            ("large", 10_000, "fair"),
        ] {
            let options = format!("batch = true\ncompare = {{ mode = \"{mode}\" }}");
            desk.suite(
                suite,
                &source,
                &options,
                &[("few", "3\n"), ("many", &format!("{items}\n"))],
            );
        }
        race(
            &desk,
            5,
            &[
                (
                    "10,000 items, by token",
                    "retake grade tokens class --no-cache",
                ),
                ("1,000 items, fairly", "retake grade small class --no-cache"),
                (
                    "10,000 items, fairly",
                    "retake grade large class --no-cache",
                ),
            ],
        );
    }
}
