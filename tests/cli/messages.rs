//! Mistakes get a message that says what to do.

use crate::support::*;

#[test]
fn wrong_arguments_say_what_to_do() {
    let desk = Desk::new();
    desk.bingo_student("class/kim", "");
    desk.write("empty/.DS_Store", "");
    desk.write("cut.zip", &zip([("kim/a.c", SUM)])[..60]);
    let table = [
        (
            "grade bingo class",
            "there is no suite `bingo` Name a built-in one (csed101-assn3",
        ),
        (
            "grade gears empty",
            "there are no submissions in empty Give a folder",
        ),
        ("grade gears absent", "cannot read absent; check the path"),
        (
            "grade gears cut.zip",
            "cannot open cut.zip; download it again",
        ),
        (
            "grade gears class --out class/report",
            "which retake never changes",
        ),
        ("grade gears class --shard 2/2", "K counts from 0"),
        (
            "grade gears class --due soon",
            "write it like 2026-05-17 23:59",
        ),
        (
            "replay csed101-assn3 handuot",
            "the nearest are bingo/handout",
        ),
        ("replay gears --script absent.in", "cannot read absent.in"),
        ("check gears --bless", "retake export suite gears --whole"),
    ];
    for (arguments, message) in table {
        desk.run(arguments).exits(2).says(message);
    }
    desk.run("grade csed101-assn3 class/kim")
        .ok()
        .says("this may be one student's work");
}

#[test]
fn a_missing_compiler_is_never_charged_to_students() {
    let desk = Desk::new();
    desk.bingo_student("class/kim", "");
    Ran::of(
        desk.command("grade csed101-assn3 class")
            .env("PATH", "")
            .env_remove("CC"),
    )
    .exits(2)
    .says("install gcc");
    assert!(!desk.path("retake-report/report.json").exists());
}

#[test]
fn a_mistake_in_a_suite_is_shown_at_its_line() {
    let desk = Desk::with_sum_suite();
    let start = "format = 1\n[[part]]\n";
    let table = [
        ("referense = []", "unknown field `referense`"),
        ("reference = [\"absent.c\"]", "cannot read sum/absent.c"),
        ("reference = [\"../secret.c\"]", "must be inside its folder"),
        (
            "points = 5\ncriterion = [{ id = \"a\", points = 4 }]",
            "the criteria add up to 4 points, not 5",
        ),
        (
            "case = [{ name = \"absent\" }]",
            "there is no file sum/cases/absent.in",
        ),
        (
            "memory_criterion = \"heap\"",
            "this part has no criterion `heap`",
        ),
        ("compare = { masks = [\"(\"] }", "a mask is not valid"),
        ("limits = { cpu_seconds = 0 }", "must be above 0"),
        ("model = \"chess\"", "there is no model `chess`"),
        ("batch = yes", "string values must be quoted"),
    ];
    for (lines, message) in table {
        desk.write("sum/suite.toml", format!("{start}{lines}\n"));
        desk.run("check sum")
            .exits(2)
            .says(message)
            .says("sum/suite.toml:3:");
    }
    desk.write("sum/suite.toml", "format = 2\nnew_key = 1\n");
    desk.run("check sum").exits(2).says("needs a newer retake");
}

#[test]
fn a_suite_saved_on_windows_grades_the_same() {
    let desk = Desk::with_sum_suite();
    desk.write("class/kim.c", edited(SUM, "a + b => a > 100 ? 0 : a + b"));
    desk.edit("sum/suite.toml", "[[part]] => title = \"덧셈\"¶[[part]]");
    let (clean, texts) = (desk.grade("sum class").0, files_under(&desk.path("sum")));
    for form in 0..4 {
        for (name, bytes) in &texts {
            desk.write(
                &format!("sum/{name}"),
                &as_saved_on_windows(str::from_utf8(bytes).unwrap())[form],
            );
        }
        assert_eq!(desk.grade("sum class").0, clean, "form {form}");
    }
}

#[test]
fn help_completions_and_the_man_page_cover_the_commands() {
    let desk = Desk::new();
    for command in
        "grade replay check play init record audit generate shrink merge export".split(' ')
    {
        desk.run(&format!("{command} --help")).ok().says("Example");
    }
    desk.run("completions bash").ok().says("--shard");
    desk.run("man").ok().says(".TH retake 1");
    desk.run("man --out pages").ok();
    assert_has(&desk.read("pages/retake-grade.1"), "outputs");
}
