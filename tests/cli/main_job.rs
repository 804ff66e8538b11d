//! The built-in suites end to end: grade, replay, check and play.

use std::collections::BTreeSet;

use crate::support::*;

#[test]
fn the_sample_class_gets_its_marks_and_reasons() {
    let desk = Desk::new();
    desk.copy("fixtures/csed101-assn3/class", "class");
    let handed_in = files_under(&desk.path("class"));
    desk.run("grade csed101-assn3 class")
        .ok()
        .says("no-anti-diagonal 71.2/75 the anti-diagonal is not counted");
    let report = desk.report();
    let table = [
        ("tidy", 75.0, ""),
        ("line-reader", 75.0, ""),
        ("visual-studio", 75.0, ""),
        ("untidy", 72.6, "bingo.format"),
        ("own-words", 72.0, "bingo.format"),
        ("last-tie", 71.5, "bingo.computer-turn"),
        ("draw-as-win", 71.2, "mystring.copy bingo.winner"),
        ("no-anti-diagonal", 71.2, "mystring.compare bingo.winner"),
        ("leaky", 71.0, "mystring.compare bingo.memory"),
        (
            "narrow-shuffle",
            70.3,
            "mystring.copy bingo.setup bingo.shuffle",
        ),
        ("globals", 70.0, "mystring.length bingo.memory bingo.rules"),
    ];
    report.assert_scores(&table.map(|(id, score, _)| (id, score)));
    assert_eq!(
        table.map(|(id, ..)| report.losses(id).join(" ")),
        table.map(|(.., losses)| losses)
    );

    report.assert_scores(&[("unfinished", 3.0)]);
    assert_has(&report.reasons("unfinished"), "undefined reference");
    assert_eq!(
        BTreeSet::from_iter(report.verdicts("unfinished")),
        ["build-failed", "pass"].into()
    );
    assert_eq!(files_under(&desk.path("class")), handed_in);
    assert!(
        !desk
            .read("retake-report/report.json")
            .contains(desk.path("").to_str().unwrap())
    );
}

#[test]
fn a_deduction_replays_from_its_command_and_from_its_script() {
    let desk = Desk::new();
    desk.copy("fixtures/csed101-assn3/class/last-tie", "class/kim");
    let report = desk.grade("csed101-assn3 class --seed 9");
    let finding = &report.of("kim")["findings"][0];
    let [command, case, message] =
        ["replay", "case", "message"].map(|field| finding[field].as_str().unwrap());
    let named = message
        .split("named ")
        .nth(1)
        .unwrap()
        .split(' ')
        .next()
        .unwrap();
    desk.shell(&format!("cd retake-report; {command} --out ../a"))
        .ok()
        .says(&format!("Computer's Choice: {named}"));
    desk.run(&format!(
        "replay csed101-assn3 --script retake-report/scripts/kim/{case}.in --submission class/kim --seed 9 --out b"
    ))
    .ok();
    assert_eq!(files_under(&desk.path("a")), files_under(&desk.path("b")));
}

#[test]
fn a_c_solution_and_the_model_agree_on_a_thousand_games() {
    let desk = Desk::new();
    desk.run("export suite csed101-assn3 --whole --out suite")
        .ok();
    let files = [
        ("color.txt", 4),
        ("animal.txt", 4),
        ("food.txt", 5),
        ("seasons.txt", 2),
    ];
    let settings = files.iter().flat_map(|&(file, largest)| {
        (2..=largest).flat_map(move |size| {
            (1..=2 * size + 2).map(move |goal| format!("{file} {size} {goal}"))
        })
    });
    // No setting comes twice in a run, so every game's log is kept.
    let settings: Vec<_> = settings.collect();
    let games: Vec<_> = settings.iter().cycle().take(1000).collect();
    let runs: Vec<_> = games.chunks(50).collect();
    let cases = runs
        .iter()
        .enumerate()
        .map(|(run, plan)| format!("{{ name = \"run-{run}\", plan = {plan:?} }},"));
    let first_case = r#"{ name = "goal-too-large""#;
    desk.edit(
        "suite/suite.toml",
        &format!("{first_case} => {}{first_case}", cases.collect::<String>()),
    );
    for run in 0..runs.len() {
        desk.run(&format!(
            "replay suite run-{run} --out model-{run} --save-script typed.in"
        ))
        .ok();
        desk.run(&format!(
            "replay suite --script typed.in --submission suite/reference --out c-{run}"
        ))
        .ok();
        let [model, c] =
            ["model", "c"].map(|side| files_under(&desk.path(&format!("{side}-{run}"))));
        assert!(model.len() == 51 && model == c, "run {run} differs");
    }
}

#[test]
fn check_shows_every_changed_byte_and_bless_mends_it() {
    let desk = Desk::new();
    for suite in ["csed101-assn3", "crypt-kicker", "gears"] {
        desk.run(&format!("check {suite}")).ok().says("files match");
    }
    desk.run("export suite csed101-assn3 --whole --out mine")
        .ok();
    let blessed = files_under(&desk.path("mine/expected"));
    desk.edit(
        "mine/expected/bingo/321-color/321_color.txt",
        "array¶ => array \r¶",
    );
    desk.write("mine/expected/bingo/old/console.txt", "");
    std::fs::remove_file(desk.path("mine/expected/bingo/511-food/511_food.txt")).unwrap();
    desk.run("check mine")
        .exits(1)
        .says("-Computer's·priority·array·␍↵ +Computer's·priority·array↵")
        .says("stray mine/expected/bingo/old/console.txt")
        .says("missing mine/expected/bingo/511-food/511_food.txt");
    desk.run("check mine --bless").ok().says("with 3 changes");
    assert!(
        files_under(&desk.path("mine/expected")) == blessed
            && blessed.contains_key("bingo/430-animal/430_animal.txt")
    );
}

#[test]
fn play_runs_the_handouts_game_and_writes_its_log() {
    let desk = Desk::new();
    let script = "1\ncolor.txt\n4\n2\n0\nWhite\nGray\nLime\nMaroon\nBlack\n2\n";
    desk.run_with_input("play bingo", script)
        .ok()
        .says("Computer's Choice: Ivory")
        .says("Draw [Bingo Game]");
    assert_has(
        &desk.read("420_color.txt"),
        "  4  4  3  0\n  2  4  6  3\n  3  0  4  4\n  6  3  2  4\n",
    );
    desk.run_with_input(
        "play mystring",
        "mystrcmp \"csed\" \"Csed\"\nmystrlen \"cs101\"\n",
    )
    .ok()
    .says("=> 1 > => 5");
}

#[test]
fn play_deals_by_the_seed_from_any_word_file() {
    let desk = Desk::new();
    let words: String = (0..49).map(|number| format!("낱말{number}\n")).collect();
    let deal = |seed| {
        desk.run_with_input(
            &format!("play bingo --seed {seed}"),
            "1\ncolor.txt\n7\n1\n1\n",
        )
        .ok()
        .stdout
    };
    desk.write("color.txt", format!("49\n{words}"));
    let clean = deal(7);
    assert!(clean.contains("(2~7)") && clean != deal(8));
    for saved in as_saved_on_windows(&format!("49\n\n{words}\n")) {
        desk.write("color.txt", saved);
        assert_eq!(deal(7), clean);
    }
    desk.write("color.txt", "4\nRed\nBlue\nRed\nTan\n");
    assert_has(&deal(7), "line 4: \"Red\" is there twice");
}

#[test]
fn malformed_input_to_a_model_gets_its_line_number() {
    let desk = Desk::new();
    desk.run_with_input("play gears", "10101111\n0111110\n")
        .exits(2)
        .says("line 2: a gear is 8 digits");
    desk.run_with_input("play crypt-kicker", "1\nand\nxyz\nX1\n")
        .exits(2)
        .says("line 4: a line is at most 80");
    desk.run_with_input("play mystring", "mystrlen \"a\"\nmystrlen a\n")
        .exits(2)
        .says("line 2: a call looks like");
}

#[test]
fn the_gears_samples_get_their_faults_named_in_every_language() {
    if !["g++", "python3", "javac"].into_iter().all(has) {
        return;
    }
    let desk = Desk::new();
    desk.copy("fixtures/gears/class", "class");
    let report = desk.grade("gears class");
    report.assert_scores(&["bits-c", "deque-cpp", "lists-py", "arrays-java"].map(|id| (id, 100.0)));
    let wrong = [
        "neighbours-only",
        "same-direction",
        "turn-then-compare",
        "wrong-teeth",
        "syntax-error",
    ];
    let faults = [
        "neighbours-only",
        "same-direction",
        "compares-after-turning",
        "wrong-teeth",
        "build-failed",
    ];
    assert_eq!(
        wrong.map(|id| report.faults(id).join(" ")),
        faults.map(|fault| format!("output/{fault}"))
    );
}

#[test]
fn crypt_kicker_takes_any_valid_answer_and_exposes_each_known_fault() {
    if !["g++", "python3", "javac"].into_iter().all(has) {
        return;
    }
    let desk = Desk::new();
    desk.copy("fixtures/crypt-kicker/class", "class");
    desk.copy(
        "fixtures/crypt-kicker/reference",
        "class/plain-backtracking",
    );
    let report = desk.grade("crypt-kicker class");
    let right = [
        "plain-backtracking",
        "backtrack-c",
        "longest-first-cpp",
        "patterns-py",
        "solver-java",
    ];
    report.assert_scores(&right.map(|id| (id, 100.0)));
    let exposed = [
        ("no-backtracking", "backtracking"),
        ("shared-letter", "one-to-one"),
        ("stale-mapping", "fresh-key"),
        ("first-line-only", "many-lines"),
        ("short-buffer", "longest-words"),
        ("missing-length", "missing-length"),
    ];
    for (id, case) in exposed {
        assert_ne!(
            items(&report.of(id)["cases"])
                .find(|found| found["id"] == case)
                .unwrap()["verdict"],
            "pass",
            "{id}"
        );
    }
}
