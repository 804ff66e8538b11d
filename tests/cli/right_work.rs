//! Right work keeps its points, whatever habits it shows and whatever lies beside it.

use crate::support::*;

const PYTHON_SUM: &str =
    "a, b = map(int, input('Enter two numbers: ').split())\nprint('Sum:', a + b)\n";

#[test]
fn ordinary_library_calls_work_under_confinement() {
    let desk = Desk::with_sum_suite();
    let through = |file: &str| {
        let calls = format!(
            r#"FILE *f = {file}; fprintf(f, "%d", a); rewind(f); a = 0; fscanf(f, "%d", &a); printf("Sum"#
        );
        format!(
            "#include <stdlib.h>\n{}",
            SUM.replace("printf(\"Sum", &calls)
        )
    };
    desk.write("class/tmpfile.c", through("tmpfile()"));
    desk.write(
        "class/mkstemp.c",
        through(r#"fdopen(mkstemp((char[]){"/tmp/sumXXXXXX"}), "w+")"#),
    );
    desk.write(
        "class/huge.c",
        edited(
            SUM,
            "int main => static char room[3000000000u]; char *p = room;¶int main",
        ),
    );
    desk.grade("sum class").assert_scores(&[
        ("tmpfile", 100.0),
        ("mkstemp", 100.0),
        ("huge", 100.0),
    ]);
}

#[test]
fn prompts_on_standard_error_cost_nothing_in_a_dialogue() {
    let desk = Desk::new();
    let silent = edited(SUM, r#"printf("Enter two numbers: "); => ;"#);
    desk.suite(
        "s",
        &silent,
        "compare = { mode = \"exact\" }",
        &[("one", "4 9\n")],
    );
    let asking = edited(SUM, r#"printf("Enter => fprintf(stderr, "Enter"#);
    desk.write("class/right.c", &asking);
    desk.write("class/wrong.c", edited(&asking, "a + b => a * b"));
    desk.grade("s class")
        .assert_scores(&[("right", 100.0), ("wrong", 0.0)]);
}

#[test]
fn a_header_that_canvas_renamed_is_still_found() {
    let desk = Desk::with_sum_suite();
    desk.write("class/oh_8_71_add-2.h", "#define ADD(a, b) ((a) + (b))\n");
    desk.write(
        "class/oh_8_72_main-2.c",
        format!("#include \"add.h\"\n{}", edited(SUM, "a + b => ADD(a, b)")),
    );
    desk.grade("sum class").assert_scores(&[("oh_8", 100.0)]);
}

#[test]
fn python_habits_and_litter_cost_nothing() {
    if !has("python3") {
        return;
    }
    let desk = Desk::with_sum_suite();
    let files = [
        ("pauses/hw.py", format!("{PYTHON_SUM}input()\n")),
        ("tested/hw.py", PYTHON_SUM.into()),
        (
            "tested/test_hw.py",
            "import unittest\nif __name__ == '__main__':\n    unittest.main()\n".into(),
        ),
        ("inside-env/env/hw.py", PYTHON_SUM.into()),
        ("inside-env/env/pyvenv.cfg", String::new()),
        ("inside-env/env/Scripts/activate_this.py", "print(1)".into()),
        (
            "inside-env/env/Lib/site-packages/main.py",
            "print(2)".into(),
        ),
        ("renamed/main.py", "import work\n".into()),
        ("renamed/work-3.py", PYTHON_SUM.into()),
    ];
    for (path, text) in files {
        desk.write(&format!("class/{path}"), text);
    }
    let report = desk.grade("sum class");
    report.assert_scores(&["pauses", "tested", "inside-env", "renamed"].map(|id| (id, 100.0)));
    for id in ["inside-env", "tested"] {
        assert_eq!(report.of(id)["review"], serde_json::json!([]));
    }
}

#[test]
fn a_case_named_like_an_option_can_be_replayed() {
    let desk = Desk::new();
    desk.suite("s", SUM, "", &[("-7", "-7 1\n")]);
    desk.write("class/kim.c", edited(SUM, "a + b => a"));
    let report = desk.grade("s class");
    let command = report.of("kim")["findings"][0]["replay"].as_str().unwrap();
    desk.shell(&format!("cd retake-report; {command}"))
        .says("Sum: -7");
}

#[test]
fn a_program_may_print_its_own_name() {
    if !has("python3") {
        return;
    }
    let desk = Desk::new();
    let program = "import sys\nprint('run', sys.argv[0], 'with a file')\n";
    desk.write(
        "s/suite.toml",
        "format = 1\n[[part]]\nreference = [\"wc.py\"]\ncompare = { mode = \"exact\" }",
    );
    desk.write("s/wc.py", program);
    desk.write("s/cases/bare.in", "");
    desk.run("check s --bless").ok();
    desk.write("class/kim/task7.py", program);
    desk.grade("s class").assert_scores(&[("kim", 100.0)]);
}

#[test]
fn bingo_is_followed_through_pauses_and_missing_prompts() {
    let drains = r#"scanf("%d", &number); => scanf("%d", &number); while (getchar() != '\n');
        scanf("%29s", word); => scanf("%29s", word); while (getchar() != '\n');"#;
    let after_move =
        |code: &str| format!("{drains}\nresult = findResult( => {code} result = findResult(");
    let students = [
        (
            "welcome",
            r#"srand(time(NULL)); => srand(time(NULL)); printf("Ready? Go: "); getchar();"#.into(),
        ),
        (
            "asks-for-enter",
            after_move(r#"printf("[Hit ENTER]: "); getchar(); getchar();"#),
        ),
        (
            "odd-pause",
            after_move(r#"printf("Weiter mit Eingabetaste"); getchar();"#),
        ),
        ("silent-pause", after_move("getchar();")),
        ("no-file-prompt", r#"printf("File Name: "); => ;"#.into()),
        (
            "one-scanf",
            r#"*size = askNumber(); => scanf("%d %d", size, goal);
            printf("Number of bingos to win (1~%d): ", 2 * *size + 2); => ;
            *goal = askNumber(); => ;"#
                .into(),
        ),
        (
            "short-refusal",
            r#"printf("Wrong Input. '%s' does not exist.\n\n", word); => printf("No! ");"#.into(),
        ),
    ];
    let desk = Desk::new();
    for (id, edits) in &students {
        desk.bingo_student(&format!("class/{id}"), edits);
    }
    desk.bingo_student(
        "class/reads-ahead",
        r#"scanf("%29s", word); => scanf("%29s ", word);"#,
    );
    let report = desk.grade("csed101-assn3 class");
    for (id, _) in students {
        assert_eq!(
            report.losses(id),
            ["bingo.format"],
            "{id}: {}",
            report.reasons(id)
        );
    }
    assert_has(&report.reasons("reads-ahead"), "without a prompt");
    assert!(report.of("reads-ahead")["score"].is_null());
}
