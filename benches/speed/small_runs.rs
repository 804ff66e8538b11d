//! What one run costs, and whether load changes it.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::measure::{peer, race, watch};
use crate::support::{Desk, c_main};

pub fn batch() {
    let desk = Desk::new();
    let sum = r#"int a, b; fscanf(argc > 1 ? fopen(argv[1], "r") : stdin, "%d %d", &a, &b); printf("%d\n", a + b);"#;
    desk.write("class/sum.c", c_main(sum));
    desk.shell("gcc -O2 -w -o sum class/sum.c").ok();
    let mut transcript = String::new();
    for case in 0..2000 {
        desk.write(&format!("cases/{case}.in"), format!("{case} 1\n"));
        desk.write(&format!("cases/{case}.out"), format!("{}\n", case + 1));
        transcript += &format!(
            "  $ $TESTDIR/sum < $TESTDIR/cases/{case}.in\n  {}\n",
            case + 1
        );
    }
    desk.write("sum.t", transcript);
    let baseline = ("xargs -P2 -n1 ./sum", "ls cases/*.in | xargs -P2 -n1 ./sum");
    race(
        &desk,
        9,
        &[
            baseline,
            (
                "retake, cold",
                "XDG_CACHE_HOME=$PWD/cache-$ROUND retake grade cases class -j2 --out $ROUND",
            ),
        ],
    );
    assert_eq!(desk.json("1/report.json")["submissions"][0]["score"], 100);
    let peers = [
        peer(&desk, "cram", "cram sum.t"),
        peer(
            &desk,
            "oj",
            "oj test -j 2 -d cases -c ./sum >/dev/null 2>&1",
        ),
    ];
    race(
        &desk,
        1,
        &Vec::from_iter([baseline].into_iter().chain(peers.into_iter().flatten())),
    );
}

/// No prompt is waited for by time. `@PAUSES@` are those of pexpect that are set to nothing.
const CHECK50_DIALOGUE: &str = "
@check50.check()
def dialogue_@CASE@():
    run = check50.run('./echo')
    @PAUSES@ = 0
    for number in range(@CASE@, @CASE@ + 20):
        run.stdout('Number: ', regex=False).stdin(str(number), prompt=False).stdout(f'Twice: {2 * number}', regex=False)
    run.exit(0)
";

pub fn dialogue() {
    let desk = Desk::new();
    let echo = c_main(
        r#"for (int i = 0, n; i < 20; i++) { printf("Number: "); scanf("%d", &n); printf("Twice: %d\n", 2 * n); }"#,
    );
    let scripts = (0..20).map(|case| {
        (
            case.to_string(),
            String::from_iter((case..case + 20).map(|line| format!("{line}\n"))),
        )
    });
    let scripts: Vec<_> = scripts.collect();
    desk.suite(
        "suite",
        &echo,
        "",
        &Vec::from_iter(scripts.iter().map(|(name, script)| (&**name, &**script))),
    );
    desk.write("work/echo.c", &echo);
    let before_typing = "run.process.delaybeforesend";
    let every_pause = format!(
        "{before_typing} = run.process.delayafterread = run.process.ptyproc.delayafterclose"
    );
    for (folder, pauses) in [("typing", before_typing), ("all", &every_pause)] {
        let checks = scripts.iter().map(|(case, _)| {
            CHECK50_DIALOGUE
                .replace("@CASE@", case)
                .replace("@PAUSES@", pauses)
        });
        desk.write(
            &format!("{folder}/__init__.py"),
            format!("import check50\n{}", String::from_iter(checks)),
        );
        desk.write(&format!("{folder}/.cs50.yml"), "check50: true\n");
    }
    desk.shell("gcc -w -o work/echo work/echo.c; retake check suite --submission work")
        .ok();
    // A new seed reuses the build, but none of the runs.
    let own = (
        "retake, built",
        "retake check suite --submission work --jobs 2 --seed $ROUND",
    );
    let all_pass = |folder| {
        format!(
            "cd work; test $(check50 --dev ../{folder} -o json | grep -c '\"passed\": true') = 20"
        )
    };
    let (typing, all) = (all_pass("typing"), all_pass("all"));
    let peers = [
        peer(&desk, "check50, no pause before typing", &typing),
        peer(&desk, "check50, no pause at all", &all),
    ];
    race(
        &desk,
        9,
        &Vec::from_iter([own].into_iter().chain(peers.into_iter().flatten())),
    );
}

pub fn flood() {
    let desk = Desk::new();
    for (class, body) in [
        ("quiet", ""),
        (
            "flooding",
            r#"for (long i = 0; i < 2000000000; i++) puts("again");"#,
        ),
    ] {
        (0..20).for_each(|id| {
            desk.write(
                &format!("{class}/{id}.c"),
                c_main(&format!("// {id}\n{body}")),
            )
        });
        println!(
            "  20 {class} programs: {:.0} MB",
            watch(&desk, &format!("grade gears {class} -j2")).1
        );
    }
}

pub fn replays() {
    let desk = Desk::with_copies_of_one_game(10_000);
    let is_done = AtomicBool::new(false);
    let ran = std::thread::scope(|scope| {
        for _ in 0..2 * std::thread::available_parallelism().unwrap().get() {
            scope.spawn(|| {
                while !is_done.load(Ordering::Relaxed) {
                    std::hint::spin_loop()
                }
            });
        }
        let ran = desk.run("grade suite copies --no-cache --jobs 8");
        is_done.store(true, Ordering::Relaxed);
        ran
    });
    ran.ok().says("10000 runs");
    let differing = desk
        .report()
        .scores()
        .into_iter()
        .filter(|&score| score != Some(100.0))
        .count();
    println!(
        "  {differing} of 10000 replays of a shuffled game differ, with two busy threads a core"
    );
    assert_eq!(differing, 0);
}
