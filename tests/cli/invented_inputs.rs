//! Cases are invented from the reference, and programs are searched for bugs that the cases miss.

use crate::support::*;

const FARE: &str = r#"#include <stdio.h>
int main(void) {
    int age;
    printf("Age: ");
    scanf("%d", &age);
    if (age < 12) puts("Child fare");
    else if (age >= 65) puts("Senior fare");
    else puts("Full fare");
    return 0;
}
"#;

fn fares() -> Desk {
    let desk = Desk::new();
    desk.suite(
        "fares",
        FARE,
        "",
        &[("child", "5\n"), ("adult", "30\n"), ("senior", "80\n")],
    );
    desk.write("class/right.c", edited(FARE, "age < 12 => age <= 11"));
    desk.write("class/late.c", edited(FARE, ">= 65 => > 65"));
    desk.write("class/plain.c", FARE);
    desk
}

fn answer(desk: &Desk, question: &str, same: bool) {
    desk.write(
        "retake-report/overrides.toml",
        format!("[[answer]]\nquestion = '{question}'\nsame = {same}\n"),
    );
}

/// The wrong program fails or is asked about, and the right one is left in peace.
#[track_caller]
fn assert_told_apart(file: &str, source: &str, bug: &str) -> Desk {
    let desk = Desk::new();
    desk.write(file, source);
    desk.write(&format!("class/right/{file}"), source);
    desk.write(&format!("class/wrong/{file}"), edited(source, bug));
    let report = desk.search(&format!("{file} class --no-diagnosis"));
    let asked =
        Vec::from_iter(items(&report.0["questions"]).flat_map(|it| items(&it["submissions"])));
    report.assert_scores(&[("right", 100.0)]);
    assert!(asked.iter().all(|id| *id == "wrong"), "{asked:?}");
    assert!(!asked.is_empty() || report.verdicts("wrong").iter().any(|it| *it != "pass"));
    desk
}

#[test]
fn a_found_input_costs_nothing_until_it_is_called_fair_and_can_then_be_kept() {
    let desk = fares();
    let report = desk.search("fares class");
    assert_eq!(report.scores(), [Some(100.0); 3]);
    assert_eq!(column(&report.0["questions"], "id"), ["input-65"]);
    assert_eq!(
        report.0["questions"][0]["question"],
        r#"Is `65` a fair input? 1 student gets "Full fare"; 2 students get "Senior fare", as your solution does."#
    );
    desk.run("export feedback retake-report --for plain --out back.zip")
        .ok()
        .says("for 3 students");

    answer(&desk, "input-65", true);
    desk.run("regrade retake-report").ok();
    let report = desk.report();
    report.assert_scores(&[("late", 75.0), ("right", 100.0)]);
    let finding = &report.of("late")["findings"][0];
    assert_eq!(finding["at"]["line"], 7);
    desk.shell(&format!(
        "cd retake-report; {}",
        finding["replay"].as_str().unwrap()
    ))
    .ok()
    .says("Age: 65 Full fare");

    desk.run("keep retake-report").ok().says("Kept 1 case");
    desk.run("regrade retake-report").ok();
    desk.report().assert_scores(&[("late", 75.0)]);
    desk.run("check fares --submission class/late.c")
        .exits(1)
        .says("75 / 100");
}

#[test]
fn a_refused_input_is_not_asked_about_again_even_next_term() {
    let desk = fares();
    desk.search("fares class");
    answer(&desk, "input-65", false);
    desk.run("regrade retake-report").ok();
    assert_eq!(items(&desk.report().0["questions"]).count(), 0);
    desk.run("keep retake-report").ok().says("1 other answer");
    desk.run("grade fares class --out next").ok();
    assert_eq!(
        items(&desk.json("next/report.json")["questions"]).count(),
        0
    );
}

#[test]
fn shards_ask_the_same_and_a_second_search_runs_nothing() {
    let desk = fares();
    desk.search("fares class");
    assert!(
        !desk
            .run("regrade retake-report")
            .ok()
            .stderr
            .contains("The search")
    );
    desk.shell("for k in 0 1; do retake grade fares class --no-cache --shard $k/2 --out s$k; done; retake merge s0 s1 --out merged").ok();
    assert_eq!(
        desk.read("merged/report.json"),
        desk.read("retake-report/report.json")
    );
}

#[test]
fn a_table_of_the_expected_answers_is_exposed() {
    let desk = Desk::with_sum_suite();
    desk.write(
        "class/table.c",
        edited(SUM, "a + b => a == 1 ? 3 : a == -5 ? -2 : 1500"),
    );
    let report = desk.search("sum class");
    assert_eq!(report.0["questions"][0]["submissions"][0], "table");
}

#[test]
fn a_reference_that_is_wrong_is_named_first() {
    let desk = fares();
    desk.edit("fares/solution.c", "age < 12 => age < 13");
    let report = desk.search("fares class");
    assert_has(
        report.0["questions"][0]["question"].as_str().unwrap(),
        "Your solution may be wrong here. Is `12`",
    );
    assert_has(
        report.0["review"][0].as_str().unwrap(),
        "most of the class agrees",
    );

    let overrun = c_main(
        "int seen[5] = {0}, n; scanf(\"%d\", &n); printf(\"%d\\n\", n + 0 * seen[n == 4 ? 5 : 0]);",
    );
    desk.suite(
        "overrun",
        &overrun.replace("0 * seen", "!!!seen"),
        "",
        &[("low", "1\n"), ("high", "9\n")],
    );
    desk.run("grade overrun class --no-diagnosis --out other")
        .ok()
        .says("your solution has a memory error on the input `4`");
}

#[test]
fn what_the_reference_does_not_handle_cleanly_is_never_asked() {
    let desk = Desk::new();
    let factorial = c_main(
        "int n, product = 1; scanf(\"%d\", &n); for (int i = 2; i <= n; i++) product *= i; printf(\"%d\\n\", product);",
    );
    desk.suite("s", &factorial, "", &[("a", "3\n"), ("b", "7\n")]);
    desk.write(
        "class/wide.c",
        edited(
            &factorial,
            "int n, product => int n; long product\n\"%d\\n\" => \"%ld\\n\"",
        ),
    );
    assert_eq!(items(&desk.search("s class").0["questions"]).count(), 0);
}

#[test]
fn a_solution_alone_grades_a_class_and_its_suite_is_kept() {
    let desk = assert_told_apart("fare.c", FARE, ">= 65 => > 65");
    assert_eq!(
        desk.read("retake-report/suite/cases/senior-fare.in")
            .lines()
            .count(),
        1
    );
    desk.shell("rm retake-report/suite/cases/child-fare.in")
        .ok();
    desk.run("grade fare.c class --no-diagnosis")
        .ok()
        .says("Grading with the cases in");
    assert!(!column(&desk.report().of("right")["cases"], "id").contains(&"child-fare"));
}

#[test]
fn counts_and_the_end_of_input_are_learnt() {
    let counted = c_main(
        "int n, x, odd = 0; scanf(\"%d\", &n); while (n--) { scanf(\"%d\", &x); odd += x % 2; } printf(\"%d\\n\", odd);",
    );
    assert_told_apart("a.c", &counted, "odd += => odd =");
    let endless =
        c_main("int x, sum = 0; while (scanf(\"%d\", &x) == 1) sum += x; printf(\"%d\\n\", sum);");
    assert_told_apart("a.c", &endless, "sum += => sum =");
}

#[test]
fn arguments_are_invented() {
    let source = c_main("printf(\"%d\\n\", atoi(argv[1]) * atoi(argv[2]));");
    let desk = assert_told_apart("a.c", &source, ") * atoi => ) + atoi");
    let cases = files_under(&desk.path("retake-report/suite/cases"));
    assert!(cases.keys().any(|name| name.ends_with(".args")));
}

#[test]
fn commands_are_learnt_in_python_cpp_and_java() {
    if has("python3") {
        let stack = "items = []\nwhile (words := input('> ').split())[0] != 'stop':\n    if words[0] == 'push':\n        items.append(int(words[1]))\n    elif words[0] == 'pop':\n        print(items.pop() if items else 'empty')\n";
        assert_told_apart("stack.py", stack, "items.pop() => items.pop(0)");
    }
    if has("g++") {
        let calculator = "#include <iostream>\nint main() { double a, b; char sign; std::cout << \"Sum: \"; std::cin >> a >> sign >> b;\nswitch (sign) { case '+': std::cout << a + b; break; case '-': std::cout << a - b; break; } }";
        assert_told_apart("a.cpp", calculator, "a - b => b - a");
    }
    if has("javac") {
        let sentinel = "public class A { public static void main(String[] given) { java.util.Scanner in = new java.util.Scanner(System.in);\nint sum = 0; System.out.print(\"Next: \"); for (int x = in.nextInt(); x != 0; x = in.nextInt()) sum += x;\nSystem.out.println(sum); } }";
        assert_told_apart("A.java", sentinel, "sum += => sum =");
    }
}

#[test]
fn calls_are_invented_from_a_signature() {
    let largest = "int largest(const int values[], int count) {\n    int best = values[0];\n    for (int i = 1; i < count; i++) if (values[i] > best) best = values[i];\n    return best;\n}\n";
    assert_told_apart("arrays.c", largest, "i < count => i < count - 1");
    if has("python3") {
        let unique = "def unique(items):\n    return sorted(set(items))\n";
        assert_told_apart("lists.py", unique, "set(items) => items");
    }
}

#[test]
fn an_input_that_cannot_be_learnt_asks_for_an_example() {
    let desk = Desk::new();
    let body = "int a, b; char word[20]; scanf(\"%19s\", word);\nif (word[0] + word[1] + word[2] != 3 * '#') return 0;\nscanf(\"%d %d\", &a, &b); a *= 2; b *= 3; printf(\"%d\\n\", a); printf(\"%d\\n\", b);";
    desk.write("a.c", c_main(body));
    desk.write("class/ann.c", c_main(body));
    desk.run("grade a.c class")
        .exits(2)
        .says("Play one example with `retake record retake-report/suite first`");
    desk.run_with_input("record retake-report/suite first", "###\n1 2\n")
        .ok();
    desk.search("a.c class").assert_scores(&[("ann", 100.0)]);
}
