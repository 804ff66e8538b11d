//! Testing the tests: audit, generate and shrink.

use crate::support::*;

fn larger() -> String {
    c_main(
        "int a, b;\nscanf(\"%d %d\", &a, &b);\nif (a > b)\nprintf(\"%d\\n\", a - b);\nelse\nprintf(\"%d\\n\", b - a);",
    )
}

#[test]
fn audit_lists_survivors_and_generate_makes_the_cases_that_catch_them() {
    let desk = Desk::new();
    desk.write(
        "gap/make.c",
        c_main(r#"srand(atoi(argv[1])); printf("%d %d\n", rand() % 9, rand() % 9);"#),
    );
    desk.suite(
        "gap",
        &larger(),
        "batch = true\ngenerator = { files = ['make.c'] }",
        &[("first", "5 2\n")],
    );
    desk.run("audit gap").ok().says("solution.c:17: operator survives; no case runs this line - printf(\"%d\\n\", b - a); + printf(\"%d\\n\", b + a);");
    let before = desk.json("retake-audit/audit.json");
    desk.run("audit gap --jobs 1 --no-cache --out again").ok();
    assert_eq!(desk.json("again/audit.json"), before);

    desk.run("generate gap --tries 12")
        .ok()
        .says("reaches solution.c:17")
        .says("Kept 1 case of 12");
    desk.run("grade gap gap")
        .exits(2)
        .says("there is no expected output for generated-");
    desk.run("check gap --bless").ok();
    desk.run("audit gap").ok();
    let after = desk.json("retake-audit/audit.json");
    assert!(
        after["mutants"] == before["mutants"]
            && after["caught"].as_u64() > before["caught"].as_u64()
    );
    assert_eq!(after["lines"], after["lines_covered"]);
}

#[test]
fn a_model_generates_what_its_weakened_suite_lacks() {
    let desk = Desk::new();
    desk.run("export suite gears --whole --out weak").ok();
    desk.shell("find weak/cases -name '*.in' ! -name sample-2.in -delete")
        .ok();
    let caught = || {
        desk.shell("retake check weak --bless; retake audit weak --most 25")
            .ok();
        desk.json("retake-audit/audit.json")["caught"]
            .as_u64()
            .unwrap()
    };
    let before = caught();
    desk.run("generate weak --tries 8").ok().says("catches");
    assert!(caught() > before && files_under(&desk.path("weak/cases")).len() < 8);
}

#[test]
fn audit_warns_of_a_reference_that_cannot_be_trusted() {
    let table = [
        ("printf(\"%ld\", (long)time(NULL));", "is not repeatable"),
        (
            "char *block = malloc(2); block[2] = 1; free(block);",
            "has a memory error at solution.c:12",
        ),
    ];
    for (body, warning) in table {
        let desk = Desk::new();
        desk.suite("suite", &c_main(body), "", &[("only", "")]);
        desk.run("audit suite --most 1").ok().says(warning);
    }
    let desk = Desk::with_sum_suite();
    desk.edit("sum/solution.c", "a + b => a + b + (a > 99)");
    desk.run("audit sum --most 1")
        .ok()
        .says("solution.c fails its own suite");
}

#[test]
fn a_sample_of_each_built_in_suites_mutants_is_caught() {
    let desk = Desk::new();
    // Crypt Kicker's survivor only changes the exit code, which its statement leaves open.
    for (suite, parts, survivors) in [
        ("gears", 1, 0),
        ("crypt-kicker", 1, 1),
        ("csed101-assn3", 2, 0),
    ] {
        let ran = desk.run(&format!("audit {suite} --most 12")).ok();
        let audit = desk.json("retake-audit/audit.json");
        let counts = ["mutants", "caught", "not_compiling", "same_code"];
        let [mutants, caught, unbuilt, same] = counts.map(|count| audit[count].as_u64().unwrap());
        assert_eq!(mutants + unbuilt + same, 12 * parts, "{}", ran.stdout);
        assert!(mutants >= 10, "{}", ran.stdout);
        assert_eq!(caught + survivors, mutants, "{}", ran.stdout);
        assert_eq!(audit["warnings"], serde_json::json!([]));
    }
}

#[test]
fn a_wrong_tie_break_shrinks_to_a_two_by_two_game() {
    let desk = Desk::new();
    desk.copy("fixtures/csed101-assn3/class/last-tie", "class/kim");
    desk.run("shrink csed101-assn3 --submission class/kim --out short")
        .ok()
        .says("ties go to the last cell");
    let script =
        String::from_utf8(files_under(&desk.path("short")).pop_first().unwrap().1).unwrap();
    assert!(
        script.lines().count() <= 8 && script.lines().nth(2) == Some("2"),
        "{script}"
    );

    let report = desk.grade("csed101-assn3 class --shrink");
    assert_eq!(report.0["groups"][0]["shrunk"], script);
    assert_has(
        &desk.read("retake-report/feedback/kim.txt"),
        "A short input that shows it",
    );
}

#[test]
fn strings_words_moves_and_plain_scripts_shrink_too() {
    let desk = Desk::new();
    let shrunk = |suite: &str, work: &str| {
        desk.run(&format!(
            "shrink {suite} --submission {work} --out short-{suite}"
        ))
        .ok();
        String::from_utf8(
            files_under(&desk.path(&format!("short-{suite}")))
                .pop_first()
                .unwrap()
                .1,
        )
        .unwrap()
    };
    desk.write(
        "strings/mystring.c",
        edited(
            &fixture("csed101-assn3/reference/mystring.c"),
            "return length; => return length > 2 ? 2 : length;",
        ),
    );
    assert_eq!(
        shrunk("csed101-assn3", "strings").len(),
        "mystrlen \"abc\"\n".len()
    );
    desk.copy("fixtures/gears/class/neighbours-only", "gears-work");
    assert_eq!(shrunk("gears", "gears-work").lines().nth(4), Some("1"));
    desk.write(
        "kicker.c",
        edited(
            &fixture("crypt-kicker/reference/crypt_kicker.c"),
            " && !memchr(tried, words[i][at], sizeof tried) =>",
        ),
    );
    assert_eq!(shrunk("crypt-kicker", "kicker.c").lines().count(), 3);

    let total =
        c_main(r#"int n, sum = 0; while (scanf("%d", &n), n) sum += n; printf("%d\n", sum);"#);
    desk.suite("total", &total, "", &[("long", "4\n8\n-3\n9\n2\n0\n")]);
    desk.write("absolute.c", edited(&total, "+= n => += abs(n)"));
    assert_eq!(shrunk("total", "absolute.c"), "-3\n0\n");
}
