//! CSED101's string functions are graded one by one, and apart from the game that uses them.

use crate::support::*;

#[test]
fn string_functions_are_graded_one_by_one() {
    let table = [
        (
            "counts-nul",
            "return length; => return length + 1;",
            "length/counts-nul",
        ),
        (
            "uses-strlen",
            "#include \"mystring.h\" => #include <string.h>
            return length; => return strlen(str);",
            "length/calls-str",
        ),
        ("no-nul", "toStr[i] = '\\0'; =>", "copy/no-nul"),
        (
            "returns-source",
            "return toStr; => return fromStr;",
            "copy/return-value",
        ),
        (
            "hangs",
            "fromStr[i] != '\\0'; i++ => fromStr[i] != '\\0';",
            "copy/timeout",
        ),
        (
            "lengths-first",
            "int i = 0; => int i = 0, a = mystrlen(str1), b = mystrlen(str2); if (a != b) return a < b ? -1 : 1;",
            "compare/lengths-first",
        ),
        (
            "difference",
            "(str1[i] > str2[i]) - (str1[i] < str2[i]) => str1[i] - str2[i]",
            "compare/not-one",
        ),
        (
            "past-two-empty-strings",
            "int i = 0; => int i = !str1[0] && !str2[0];",
            "compare/crash",
        ),
    ];
    let desk = Desk::new();
    for (name, edits, _) in table {
        desk.write(
            &format!("class/{name}/mystring.c"),
            edited(&fixture("csed101-assn3/reference/mystring.c"), edits),
        );
    }
    let report = desk.grade("csed101-assn3 class");
    for (name, _, fault) in table {
        assert_eq!(
            report.faults(name),
            [&format!("mystring.{fault}"), "bingo/missing"],
            "{}",
            report.reasons(name)
        );
        report.assert_scores(&[(name, 2.0)]);
    }
}

#[test]
fn a_wrong_string_function_is_not_charged_again_in_the_game_that_uses_it() {
    let desk = Desk::new();
    let uses_it =
        "#include <time.h> => #include <time.h>¶#include \"mystring.h\"\nstrcpy( => mystrcpy(";
    desk.bingo_student(
        "class/no-nul",
        &format!("{uses_it}\nuser_done && comp_done => 0"),
    );
    desk.edit("class/no-nul/mystring.c", "toStr[i] = '\\0'; =>");
    desk.bingo_student("class/unbuilt", uses_it);
    desk.edit("class/unbuilt/mystring.c", "int length = 0; =>");
    let report = desk.grade("csed101-assn3 class");
    assert_eq!(
        report.faults("no-nul"),
        ["mystring.copy/no-nul", "bingo.winner/draw-as-user-win"]
    );
    report.assert_scores(&[("unbuilt", 72.0)]);
    let command = report.of("no-nul")["findings"][1]["replay"]
        .as_str()
        .unwrap();
    desk.shell(&format!("cd retake-report; {command}"))
        .ok()
        .says("You win!");
}
