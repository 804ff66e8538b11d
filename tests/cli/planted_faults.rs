//! Each fault that is planted in the Bingo reference is named, and costs in its own criterion only.

use crate::support::*;

/// A name, the edits of the reference, and every fault that should be found.
const WRONG: &[(&str, &str, &str)] = &[
    (
        "any-number-exits",
        "choice == 1 || choice == 2 => 1",
        "menu/ends-early-on-error",
    ),
    (
        "silent-menu",
        r#"printf("Err: Wrong choice.\n"); =>"#,
        "menu/wrong-number",
    ),
    (
        "never-exits",
        "while (askMenu() == 1) { => for (;;) { if (askMenu() == 2) continue;",
        "menu/no-exit",
    ),
    (
        "one-game-only",
        "freeBingo(user_board, comp_board, priority_board, size); => freeBingo(user_board, comp_board, priority_board, size); freeWords(words, count); break;",
        "menu/ends-early",
    ),
    (
        "keeps-the-turn",
        "for (bool users_turn = true; => static bool users_turn = true; for (;",
        "menu/second-game",
    ),
    (
        "lists-all-but-last",
        r#"printf("%d: %s\n", i + 1 => if (i < *count - 1) printf("%d: %s\n", i + 1"#,
        "setup/word-list",
    ),
    (
        "twenty-words-at-most",
        r#"fscanf(file, "%d", count); => fscanf(file, "%d", count); if (*count > 20) *count = 20;"#,
        "setup/word-list",
    ),
    (
        "wrong-count",
        r#"words: %d\n", *count => words: %d\n", *count + 1"#,
        "setup/word-list",
    ),
    (
        "no-null-check",
        "if (file == NULL) => if (0)",
        "setup/crash-on-error",
    ),
    (
        "silent-missing-file",
        r#"printf("Err: File does not exist.\n\n"); =>"#,
        "setup/missing-file",
    ),
    ("size-one", "*size < 2 => *size < 1", "setup/smallest-size"),
    (
        "size-beyond",
        "*size > largest => *size > largest + 1",
        "setup/largest-size",
    ),
    (
        "size-short",
        "*size > largest => *size >= largest",
        "setup/largest-size",
    ),
    (
        "square-is-missed",
        "(largest + 1) <= count => (largest + 1) < count",
        "setup/largest-size",
    ),
    ("goal-zero", "*goal < 1 => *goal < 0", "setup/smallest-goal"),
    (
        "goal-beyond",
        "*goal > 2 * *size + 2 => *goal > 2 * *size + 3",
        "setup/largest-goal",
    ),
    (
        "goal-without-diagonals",
        "2 * *size + 2 => 2 * *size",
        "setup/largest-goal",
    ),
    (
        "range-not-shown",
        " (2~%d): \", largest => : \"",
        "setup/range-not-shown",
    ),
    (
        "by-column",
        "int index = row * size + col; => int index = col * size + row;",
        "boards/by-column",
    ),
    (
        "computer-forwards",
        "count - 1 - index => count - size * size + index",
        "boards/computer-board",
    ),
    (
        "same-board",
        "size, shuffle, 1); => size, shuffle, 0);",
        "boards/computer-board",
    ),
    (
        "boards-swapped",
        "size, shuffle, 0); => size, shuffle, 2 - 1);
        size, shuffle, 1); => size, shuffle, 0);",
        "boards/swapped",
    ),
    (
        "shuffles-for-zero",
        "size, shuffle, 0) => size, !shuffle, 0)\nsize, shuffle, 1) => size, !shuffle, 1)",
        "shuffle/inverted",
    ),
    (
        "no-shuffle",
        "if (shuffle) => if (0)",
        "shuffle/not-shuffled",
    ),
    (
        "only-user-shuffled",
        "size, shuffle, 0); => size, shuffle, 0 + 0);
        if (shuffle) => if (shuffle && backwards)",
        "shuffle/one-not-shuffled",
    ),
    (
        "draws-with-repeats",
        "words[backwards ? => words[shuffle ? rand() % count : backwards ?",
        "shuffle/repeats",
    ),
    (
        "constant-seed",
        "srand(time(NULL)) => srand(1)",
        "shuffle/same-every-run",
    ),
    ("no-seed", "srand(time(NULL)); =>", "shuffle/same-every-run"),
    (
        "shuffles-the-front",
        "shuffleWords(words, count); => shuffleWords(backwards ? words + count - size * size : words, size * size);",
        "shuffle/part-of-file",
    ),
    (
        "one-shuffle-for-both",
        "if (shuffle) => if (shuffle && !backwards)
        words[backwards ? => words[backwards && !shuffle ?",
        "shuffle/same-boards",
    ),
    (
        "takes-any-word",
        "if (markWord(user_board, NULL, size, word)) => if (markWord(user_board, NULL, size, word) || 1)",
        "user-turn/accepts-unknown",
    ),
    (
        "takes-computers-word",
        "if (markWord(user_board, NULL, size, word)) => if (markWord(user_board, NULL, size, word) || markWord(comp_board, priority_board, size, word))",
        "user-turn/accepts-computers",
    ),
    (
        "ignores-case",
        "strcmp(board[row][col], word) == 0 => _stricmp(board[row][col], word) == 0",
        "user-turn/ignores-case",
    ),
    (
        "marks-only-own",
        "markWord(comp_board, priority_board, size, word); =>",
        "user-turn/not-marked-for-computer",
    ),
    (
        "silent-refusal",
        r#"printf("Wrong Input. '%s' does not exist.\n\n", word); =>"#,
        "user-turn/silent-refusal",
    ),
    (
        "ties-to-last",
        "priority_board[row][col] > best => priority_board[row][col] >= best",
        "computer-turn/ties-to-last",
    ),
    (
        "ties-by-column",
        "priority_board[row][col] > best => priority_board[col][row] > best
        best = priority_board[row][col]; => best = priority_board[col][row];
        comp_board[row][col]); => comp_board[col][row]);",
        "computer-turn/ties-by-column",
    ),
    (
        "first-free-cell",
        "priority_board[row][col] > best => priority_board[row][col] > 0 && !best",
        "computer-turn/wrong-word",
    ),
    (
        "adds-one",
        "*cell += zeros; => *cell += 1;",
        "computer-turn/adds-one",
    ),
    (
        "raises-zeros",
        "if (*cell != 0) => if (1)",
        "computer-turn/wrong-priorities",
    ),
    (
        "no-column-update",
        "raiseLine(priority_board, size, 0, col, 1, 0); =>",
        "computer-turn/update-without-column",
    ),
    (
        "no-anti-update",
        "raiseLine(priority_board, size, 0, size - 1, 1, -1); => ;",
        "computer-turn/update-without-anti-diagonal",
    ),
    (
        "else-if-at-centre",
        "if (row + col == size - 1)¶ => else if (row + col == size - 1)¶",
        "computer-turn/centre-update",
    ),
    (
        "flat-start",
        " + (row == col) + (row + col == size - 1) =>",
        "computer-turn/start-without-diagonals",
    ),
    (
        "computer-marks-only-own",
        "markWord(user_board, NULL, size, choice); =>",
        "computer-turn/not-marked-for-user",
    ),
    (
        "computer-is-silent",
        r#"printf("Computer's Choice: %s\n", choice); =>"#,
        "computer-turn/not-named",
    ),
    (
        "no-rows",
        "lines += isFull(board, size, i, 0, 0, 1); =>",
        "winner/no-row",
    ),
    (
        "no-columns",
        "lines += isFull(board, size, 0, i, 1, 0); =>",
        "winner/no-column",
    ),
    (
        "no-diagonal",
        "lines += isFull(board, size, 0, 0, 1, 1); =>",
        "winner/no-diagonal",
    ),
    (
        "no-anti-diagonal",
        "lines += isFull(board, size, 0, size - 1, 1, -1); =>",
        "winner/no-anti-diagonal",
    ),
    (
        "exactly-the-goal",
        "size) >= goal => size) == goal",
        "winner/exactly-the-goal",
    ),
    (
        "beyond-the-goal",
        "size) >= goal => size) > goal",
        "winner/beyond-the-goal",
    ),
    (
        "draw-as-win",
        "user_done && comp_done => 0",
        "winner/draw-as-user-win",
    ),
    (
        "checks-once-a-round",
        "result = findResult => if (!users_turn) result = findResult",
        "winner/no-check-after-user",
    ),
    (
        "results-swapped",
        "if (user_done)¶ => if (comp_done)¶
        if (comp_done)¶        return \"C => if (user_done)¶ return \"C",
        "winner/swapped",
    ),
    (
        "no-result",
        r#"printf("%s\n", result); =>"#,
        "winner/no-result",
    ),
    ("log-name", "\"%d%d%d_%s\" => \"%d_%d_%d_%s\"", "log/name"),
    (
        "no-log",
        "fopen(log_name, \"w\") => fopen(\"/dev/null\", \"w\")",
        "log/missing",
    ),
    (
        "log-without-boards",
        "printBoards(log, user_board, comp_board, size); =>",
        "log/boards-missing",
    ),
    (
        "log-without-priorities",
        r#"fprintf(log, " %2d", priority_board[row][col]); => ;"#,
        "log/priorities-missing",
    ),
    (
        "log-without-choices",
        r#"fprintf(log, "Your Choice: %s\n\n", word); =>"#,
        "log/choices-missing",
    ),
    (
        "log-without-result",
        r#"fprintf(log, "%s\n", result); =>"#,
        "log/result",
    ),
    (
        "log-shows-one-board-twice",
        "printBoards(log, user_board, comp_board => printBoards(log, user_board, user_board",
        "log/boards-differ",
    ),
    ("leaks-rows", "free(priority_board[row]); =>", "memory/leak"),
    (
        "leaks-on-error",
        "freeWords(words, count); => if (size > 1 && goal <= 2 * size + 2) freeWords(words, count);
        int count, size, goal; => int count, size, goal = 0;",
        "memory/leak",
    ),
    (
        "no-room-for-nul",
        "malloc(strlen(word) + 1) => malloc(strlen(word))",
        "memory/invalid-access",
    ),
    (
        "nine-letters-overflow",
        "malloc(strlen(word) + 1) => malloc(MAX_WORD_LENGTH)",
        "memory/invalid-access",
    ),
    (
        "pointers-as-ints",
        "sizeof(int *) => sizeof(int)",
        "memory/invalid-access",
    ),
    (
        "pointers-as-chars",
        "size * sizeof(char *) => size * sizeof(char)",
        "memory/invalid-access",
    ),
    (
        "uses-after-free",
        "user_board = dealBoard => free(words[0]); user_board = dealBoard",
        "memory/invalid-access",
    ),
    (
        "frees-twice",
        "free(user_board); => free(user_board); free(user_board);",
        "memory/invalid-access",
    ),
    ("one-typo", "File Name: => Flie Name:", "format/file-prompt"),
    (
        "global",
        "int askNumber(void) => int calls; int askNumber(void)",
        "rules/global",
    ),
    (
        "goto-in-a-macro",
        "#define MARK => #define LEAVE goto done¶#define MARK
        return number; => LEAVE; done: return number;",
        "rules/goto",
    ),
    (
        "struct",
        "int askNumber(void) => struct cell { int row; }; int askNumber(void)",
        "rules/struct",
    ),
    (
        "srand-in-a-helper",
        "srand(time(NULL)); =>
        int askMenu(void)¶{ => int askMenu(void)¶{ srand(time(NULL) + rand());",
        "rules/srand-once",
    ),
    (
        "wrong-macro",
        "MAX_FILE_NAME 30 => MAX_FILE_NAME 40",
        "rules/defines",
    ),
    (
        "renamed-function",
        "countBingo => count_lines",
        "rules/functions",
    ),
    (
        "renamed-board",
        "priority_board => weights",
        "rules/declarations",
    ),
    (
        "ties-and-diagonal",
        "priority_board[row][col] > best => priority_board[row][col] >= best
        lines += isFull(board, size, 0, size - 1, 1, -1); =>",
        "computer-turn/ties-to-last winner/no-anti-diagonal",
    ),
    (
        "two-in-one-criterion",
        "user_done && comp_done => 0
        lines += isFull(board, size, 0, 0, 1, 1); =>",
        "winner/no-diagonal winner/draw-as-user-win",
    ),
    (
        "five-at-once",
        "*goal < 1 => *goal < 0
        int index = row * size + col; => int index = col * size + row;
        *cell += zeros; => *cell += 1;
        free(priority_board[row]); =>
        File Name: => Flie Name:",
        "setup/smallest-goal boards/by-column computer-turn/adds-one memory/leak format/file-prompt",
    ),
];

#[test]
fn each_planted_fault_is_named_and_costs_only_its_own_criterion() {
    let desk = Desk::new();
    WRONG
        .iter()
        .for_each(|(name, edits, _)| desk.bingo_student(&format!("class/{name}"), edits));
    let report = desk.grade("csed101-assn3 class");
    let mut misjudged = Vec::new();
    for (name, _, faults) in WRONG {
        let faults: Vec<_> = faults
            .split(' ')
            .map(|fault| format!("bingo.{fault}"))
            .collect();
        let mut criteria: Vec<_> = faults
            .iter()
            .map(|fault| fault.split_once('/').unwrap().0)
            .collect();
        criteria.dedup();
        if report.faults(name) != faults || report.losses(name) != criteria {
            misjudged.push(format!(
                "{name}: {:?}\n    {}",
                report.faults(name),
                report.reasons(name)
            ));
        }
    }
    assert!(misjudged.is_empty(), "{}", misjudged.join("\n"));
    let tie = regex::Regex::new(
        r"^move \d+: the computer named \w+ \(priority \d+\), but \w+ has \d+ too and is in an earlier",
    );
    assert!(tie.unwrap().is_match(&report.reasons("ties-to-last")));
    assert_has(
        &report.reasons("no-room-for-nul"),
        "assn3.c:15: it writes past the end of a block",
    );
    assert_has(
        &report.reasons("global"),
        "assn3.c:44: `calls` is a global variable",
    );
}
