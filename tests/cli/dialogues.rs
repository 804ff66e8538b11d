//! Games and menus whose dialogue or words differ from the reference's.

use crate::support::*;

const TILL: &str = r#"#include <stdio.h>
#include <string.h>
int main(void) {
    char again[9];
    int price, count;
    do {
        printf("Price in cents: ");
        scanf("%d", &price);
        printf("Number of items: ");
        scanf("%d", &count);
        printf("To pay: %d\n", price * 100 + count);
        printf("Another sale (yes/no)? ");
        scanf("%8s", again);
    } while (strcmp(again, "yes") == 0);
    return 0;
}
"#;

const WEATHER: &str = r#"#include <stdio.h>
int main(void) {
    int degrees;
    printf("Degrees: ");
    scanf("%d", &degrees);
    puts(degrees < 0 ? "Frost" : degrees < 25 ? "Mild" : "Heat");
    return 0;
}
"#;

fn class_of(
    reference: &str,
    options: &str,
    cases: &[(&str, &str)],
    students: &[(&str, &str)],
) -> Desk {
    let desk = Desk::new();
    desk.suite("suite", reference, options, cases);
    for (id, edits) in students {
        desk.write(&format!("class/{id}.c"), edited(reference, edits));
    }
    desk
}

fn answer(desk: &Desk, question: &str, same: bool) -> Report {
    let answer = format!("[[answer]]\nquestion = '{question}'\nsame = {same}\n");
    desk.write("retake-report/overrides.toml", answer);
    desk.run("regrade retake-report").ok();
    desk.report()
}

fn passes(report: &Report, id: &str) -> bool {
    report.verdicts(id).iter().all(|verdict| *verdict == "pass")
}

#[test]
fn harmless_dialogues_are_followed_and_are_one_question() {
    let letters = "(yes/no) => (y/n)\n\"yes\" => \"y\"";
    let harmless = [
        ("letters", letters),
        (
            "capitals",
            "(yes/no) => YES or NO\n\"yes\") == 0 => \"NO\") != 0",
        ),
        (
            "name",
            "    do { => printf(\"Your name: \"); scanf(\"%8s\", again); do {",
        ),
        (
            "turned",
            "Another sale (yes/no) => Quit (yes/no)\n\"yes\" => \"no\"",
        ),
        (
            "offers",
            "    do { => printf(\"Is there a sale (yes/no)? \"); scanf(\"%8s\", again); if (again[0] == 'y') do {",
        ),
        (
            "encore",
            "    return 0; => printf(\"Print a receipt? \"); scanf(\"%8s\", again); return 0;",
        ),
        (
            "order",
            "Price in cents => P\nNumber of items => Price in cents\n\"P:  => \"Number of items: \n&price => &p\n&count => &price\n&p) => &count)",
        ),
    ];
    let wrong = format!("{letters}\n+ count => - count");
    let desk = class_of(
        TILL,
        "",
        &[
            ("one", "3\n4\nno\n"),
            ("two", "5\n2\nyes\n7\n1\nno\n"),
            ("other", "9\n6\nno\n"),
        ],
        &[
            &harmless[..],
            &[
                ("wrong", &wrong),
                ("never-stops", "== 0) => != 7)"),
                ("reversed", "\"yes\" => \"no\""),
            ],
        ]
        .concat(),
    );
    let report = desk.grade("suite class --no-diagnosis");
    assert_eq!(column(&report.0["questions"], "id"), ["dialogue"]);
    for (id, _) in harmless {
        assert!(passes(&report, id), "{id}: {}", report.reasons(id));
    }
    assert_has(&report.reasons("wrong"), "pay is 296, not 304");
    assert!(!passes(&report, "never-stops") && !passes(&report, "reversed"));
    desk.run("replay suite two --submission class/letters.c --adapted")
        .ok()
        .says("To pay: 701");

    assert_eq!(
        answer(&desk, "dialogue", true).of("order")["review"],
        serde_json::json!([])
    );
    assert!(!passes(&answer(&desk, "dialogue", false), "order"));
}

#[test]
fn a_menu_that_never_stops_need_not_expect_the_end_of_its_input() {
    let reference = c_main(
        r#"for (int n;;) { printf("Number: "); if (scanf("%d", &n) != 1) break; printf("Square: %d\n", n * n); }"#,
    );
    let endless = "if (scanf(\"%d\", &n) != 1) break; => scanf(\"%d\", &n);";
    let desk = class_of(
        &reference,
        "end_of_input = true",
        &[("one", "3\n"), ("two", "5\n7\n")],
        &[
            ("endless", endless),
            ("wrong", &format!("{endless}\nn * n => n + n")),
        ],
    );
    let report = desk.grade("suite class --no-diagnosis");
    assert!(passes(&report, "endless"), "{}", report.reasons("endless"));
    assert_has(
        &report.reasons("endless"),
        "does not expect its input to end",
    );
    assert_has(&report.reasons("wrong"), "Square is 6, not 9");
}

#[test]
fn rewordings_are_one_question_whose_answer_passes_no_misplaced_phrase() {
    let desk = class_of(
        WEATHER,
        "",
        &[
            ("a", "-4\n"),
            ("b", "10\n"),
            ("c", "30\n"),
            ("d", "24\n"),
            ("e", "12\n"),
            ("f", "40\n"),
        ],
        &[
            ("swedish", "Frost => Kyla\nMild => Lagom\nHeat => Hetta"),
            ("poet", "Mild => Pleasant"),
            ("early", "Heat => Hetta\n< 25 => < 20"),
        ],
    );
    let report = desk.grade("suite class --no-diagnosis");
    let pooled = items(&report.0["questions"])
        .find(|it| it["id"] == "meaning")
        .unwrap();
    assert_eq!(
        pooled["submissions"],
        serde_json::json!(["poet", "swedish"])
    );
    assert_has(&pooled["screens"].to_string(), "Pleasant");

    let report = answer(&desk, "meaning", true);
    assert!(passes(&report, "swedish") && passes(&report, "poet"));
    assert_eq!(report.verdicts("early")[3], "fail");
}

#[test]
fn a_loaded_die_is_put_before_the_teacher_and_an_ordinary_one_is_not() {
    let reference = c_main(
        r#"srand(time(NULL)); int bet; scanf("%d", &bet); printf("Face %d\n", rand() % 6 + 1);"#,
    );
    let desk = class_of(
        &reference,
        "",
        &[("one", "1\n"), ("two", "2\n")],
        &[
            ("fair", "rand() % 6 + 1 => 6 - rand() % 6"),
            (
                "loaded",
                "rand() % 6 + 1 => rand() % 4 ? 6 : rand() % 6 + 1",
            ),
        ],
    );
    let report = desk.grade("suite class --no-diagnosis");
    assert_eq!(report.of("fair")["review"], serde_json::json!([]));
    assert_has(&report.reasons("loaded"), "the draws seem loaded");
}

#[test]
fn a_script_that_no_longer_fits_the_draws_fails_nobody() {
    let reference = c_main(
        r#"srand(time(NULL)); int secret = rand() % 3, guess; char again;
        do { printf("Guess: "); if (scanf("%d", &guess) != 1) return 0; } while (guess != secret);
        printf("It was %d. Again? ", secret); scanf(" %c", &again);"#,
    );
    let desk = Desk::new();
    desk.write(
        "suite/suite.toml",
        "format = 1\n[[part]]\nreference = ['solution.c']\n",
    );
    desk.write("suite/solution.c", &reference);
    for case in ["a", "b", "c"] {
        desk.write(&format!("suite/cases/{case}.in"), "0\n1\nn\n");
    }
    desk.write(
        "class/trusting.c",
        edited(
            &reference,
            "if (scanf(\"%d\", &guess) != 1) return 0; => scanf(\"%d\", &guess);",
        ),
    );
    let fits = |case: &str| {
        desk.run(&format!("replay suite {case}"))
            .stdout
            .contains("Again? n")
    };
    for case in ["a", "b", "c"] {
        let scripts = ["0\nn\n", "0\n1\nn\n", "0\n1\n2\nn\n"];
        let is_fitted = |script: &&str| {
            desk.write(&format!("suite/cases/{case}.in"), script);
            fits(case)
        };
        assert!(scripts.iter().any(is_fitted));
    }
    desk.run("check suite --bless").ok();
    desk.grade("suite class --no-diagnosis")
        .assert_scores(&[("trusting", 100.0)]);
}

const TIMBER: &str = r#"#include <stdio.h>
int main(void) {
    int choice, length;
    for (;;) {
        printf("1. Plank\n2. Beam\n3. Leave\nChoice: ");
        scanf("%d", &choice);
        if (choice == 3) return 0;
        printf("Length: ");
        scanf("%d", &length);
        if (length < 1) { puts("Invalid length."); continue; }
        printf("Price: %d\n", length * (choice + 6));
    }
}
"#;

#[test]
fn a_case_is_judged_as_far_as_a_refusal_after_which_one_program_asks_again() {
    let insists = r#"if (length < 1) { puts("Invalid length."); continue; } => while (length < 1) { printf("That cannot be. Length: "); scanf("%d", &length); }"#;
    let cases = |refused| {
        [
            ("plank", "1\n4\n3\n"),
            ("both", "2\n5\n1\n9\n3\n"),
            ("refused", refused),
        ]
    };
    let wrong = format!("{insists}\nchoice + 6 => 7");
    let students = [
        ("insists", insists),
        ("wrong", &wrong),
        ("accepts", "length < 1 => 0"),
    ];
    let desk = class_of(TIMBER, "", &cases("2\n3\n1\n-2\n2\n8\n3\n"), &students);
    let report = desk.grade("suite class --no-diagnosis");
    assert_eq!(column(&report.0["questions"], "id"), ["dialogue"]);
    assert!(passes(&report, "insists"), "{}", report.reasons("insists"));
    assert_eq!(report.verdicts("wrong")[2], "fail");
    assert!(!passes(&report, "accepts"));

    let goes_on = r#"while (length < 1) { printf("That cannot be. Length: "); scanf("%d", &length); } => if (length < 1) { puts("Invalid length."); continue; }"#;
    let desk = class_of(
        &edited(TIMBER, insists),
        "",
        &cases("1\n-2\n8\n3\n"),
        &[("goes-on", goes_on)],
    );
    let report = desk.grade("suite class --no-diagnosis");
    assert_eq!(column(&report.0["questions"], "id"), ["retry"]);
    assert!(passes(&report, "goes-on"), "{}", report.reasons("goes-on"));
    assert!(!passes(&answer(&desk, "retry", false), "goes-on"));
}
