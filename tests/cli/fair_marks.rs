//! Right Bingo programs keep their logic points, whatever their layout, and a doubt goes to a person.
//!
//! Every program here is one of two base programs with a few edits.

use crate::support::*;

const REFERENCE: &str = "csed101-assn3/reference/assn3.c";
const LINE_READER: &str = "csed101-assn3/class/line-reader/assn3.c";

const RIGHT: &[(&str, &str, &str)] = &[
    ("as-it-is", REFERENCE, ""),
    ("fgets-and-redraws", LINE_READER, ""),
    (
        "naive-swaps",
        REFERENCE,
        "rand() % (i + 1) => rand() % count",
    ),
    (
        "forward-swaps",
        REFERENCE,
        "int i = count - 1; i > 0; i-- => int i = 0; i < count; i++
        rand() % (i + 1) => i + rand() % (count - i)",
    ),
    (
        "scaled-rand",
        REFERENCE,
        "rand() % (i + 1) => (int)(rand() / (RAND_MAX + 1.0) * (i + 1))",
    ),
    (
        "shuffles-twice",
        REFERENCE,
        "shuffleWords(words, count); => shuffleWords(words, count), shuffleWords(words, count);",
    ),
    (
        "getchar",
        REFERENCE,
        r#"scanf("%d", &number); => number = 0; int sign = 1; for (int c; (c = getchar()) != '\n';) if (c == '-') sign = -1; else number = 10 * number + c - '0'; number *= sign;
        scanf("%29s", word); => int n = 0; while ((word[n] = getchar()) != '\n') n++; word[n] = 0;
        scanf("%29s", filename); => int n = 0; while ((filename[n] = getchar()) != '\n') n++; filename[n] = 0;"#,
    ),
    (
        "drains-lines",
        REFERENCE,
        r#"scanf("%d", &number); => scanf("%d", &number); while (getchar() != '\n');"#,
    ),
    (
        "scanf-s",
        REFERENCE,
        r#"scanf("%29s", word); => scanf_s("%s", word, 30); rewind(stdin);"#,
    ),
    (
        "tab-between",
        REFERENCE,
        r#"fprintf(out, "%15s", ""); => fprintf(out, "\t");"#,
    ),
    ("narrow-gap", REFERENCE, r#""%15s" => "%1s""#),
    ("right-aligned", REFERENCE, "|%-9s => |%9s"),
    ("wide-cells", REFERENCE, "|%-9s => | %-12s"),
    (
        "coloured",
        REFERENCE,
        r#"fprintf(out, "|%-9s", row[col]); => fprintf(out, out == stdout ? "|\033[32m%-9s\033[0m" : "|%-9s", row[col]);"#,
    ),
    (
        "clears-screen",
        REFERENCE,
        r#"printBoards(stdout, user_board => system("cls"); printBoards(stdout, user_board"#,
    ),
    (
        "no-borders",
        REFERENCE,
        r#""+---------" => ""
        "+" => ""
        |%-9s => %-9s
        "|" => """#,
    ),
    (
        "one-above-the-other",
        LINE_READER,
        r#"for (int y = 0; y < 2 * n + 1; y++) { => for (int side = 0; side < 2; side++) { puts(side ? "Computer" : "You");
        for (int side = 0; side < 2; side++) {¶      char => for (int y = 0; y < 2 * n + 1; y++) { char
        side ? "\n" : "               " => "\n""#,
    ),
    ("numbers-run-together", REFERENCE, r#"" %2d" => "%2d""#),
    ("numbers-with-commas", REFERENCE, r#"" %2d" => "%d, ""#),
    ("log-cells-run-together", LINE_READER, "%-11s => %-9s"),
    (
        "log-without-heading",
        REFERENCE,
        r#"fprintf(log, "Computer's priority array\n"); =>"#,
    ),
    ("windows-line-ends", REFERENCE, r#"\n" => \r\n""#),
    (
        "misspelt",
        REFERENCE,
        "File Name:  => Flie name :
        You win! => YOU WIN!!
        Your Choice => Yuor choise",
    ),
    (
        "korean",
        REFERENCE,
        "You win! => 당신이 이겼습니다
        Computer wins! => 컴퓨터 승리
        \"Draw\" => \"무승부\"
        File Name: => 파일 이름:
        Computer's Choice: => 컴퓨터의 선택:",
    ),
    (
        "priorities-above-boards",
        REFERENCE,
        r#"printBoards(log, user_board, comp_board, size); =>
        fprintf(log, "\n");¶} => printBoards(log, user_board, comp_board, size); }"#,
    ),
    (
        "pauses-silently",
        REFERENCE,
        r#"printf("%s\n", result); => printf("%s\n", result); getchar(); getchar();"#,
    ),
    (
        "appends-to-log",
        REFERENCE,
        r#"log_name, "w" => log_name, "a""#,
    ),
    ("no-blank-lines", REFERENCE, r#"printf("\n"); =>"#),
    (
        "words-in-comments",
        REFERENCE,
        r#"int askMenu(void) => /* goto x; struct s {int a;}; int global; main(); */ int askMenu(void)
        char word[MAX_STR_LEN]; => char word[MAX_STR_LEN] = "goto struct srand(1)";"#,
    ),
];

#[test]
fn right_programs_lose_no_logic_point() {
    let desk = Desk::new();
    for (name, base, edits) in RIGHT {
        desk.write(
            &format!("class/{name}/assn3.c"),
            edited(&fixture(base), edits),
        );
    }
    let report = desk.grade("csed101-assn3 class --seed 5");
    let is_logic = |id: &&str| id.starts_with("bingo") && *id != "bingo.format";
    let is_wronged = |id: &&str| {
        report.losses(id).iter().any(is_logic) || report.of(id)["review"][0].is_string()
    };
    let wronged: Vec<_> = report
        .ids()
        .into_iter()
        .filter(is_wronged)
        .map(|id| format!("{id}: {}", report.reasons(id)))
        .collect();
    assert!(
        report.ids().len() >= 20 && wronged.is_empty(),
        "{}",
        wronged.join("\n")
    );
    for free in [
        "tab-between",
        "narrow-gap",
        "coloured",
        "windows-line-ends",
        "no-blank-lines",
        "numbers-run-together",
    ] {
        assert!(
            !report.losses(free).contains(&"bingo.format"),
            "{free}: {}",
            report.reasons(free)
        );
    }
}

#[test]
fn what_cannot_be_read_or_is_in_doubt_goes_to_a_person() {
    let desk = Desk::new();
    desk.bingo_student("class/initials", "|%-9s => |%.1s");
    desk.bingo_student(
        "class/cryptic-result",
        "You win! => GG\nComputer wins! => Oh dear",
    );
    desk.bingo_student("class/misnamed", "");
    std::fs::rename(
        desk.path("class/misnamed/assn3.c"),
        desk.path("class/misnamed/main.c"),
    )
    .unwrap();
    desk.bingo_student("class/fixed-arrays", "");
    let main = "int main(void) { char user_board[5][5][10], comp_board[5][5][10]; return 0; }";
    desk.write("class/fixed-arrays/assn3.c", main);
    let report = desk.grade("csed101-assn3 class");
    assert_has(&report.reasons("initials"), "cannot be made out");
    assert_has(
        &report.reasons("cryptic-result"),
        "names no result that retake knows",
    );
    assert_has(
        &report.reasons("misnamed"),
        "main.c was graded in its place",
    );
    report.assert_scores(&[("misnamed", 74.0), ("fixed-arrays", 3.0)]);
    assert_eq!(report.faults("fixed-arrays"), ["bingo/fixed-arrays"]);
}

#[test]
fn a_suite_can_demand_the_exact_layout_of_the_log() {
    let desk = Desk::new();
    desk.run("export suite csed101-assn3 --whole --out strict")
        .ok();
    desk.edit("strict/log-layout.toml", "exact = false => exact = true");
    desk.bingo_student("class/same", "");
    desk.bingo_student("class/narrow", r#"" %2d" => "%2d""#);
    let report = desk.grade("strict class");
    assert_eq!(
        [report.faults("same"), report.faults("narrow")],
        [vec![], vec!["bingo.log/layout"]]
    );
}
