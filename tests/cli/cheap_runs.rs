//! Forks, warm compilers and compiled headers give what new processes give.

use crate::support::{Desk, Files, c_main, files_under, has, repository};

/// The cache holds every build and every recording, whole.
fn cache_after(desk: &Desk, setting: &str, grade: &str) -> Files {
    desk.shell(&format!(
        "rm -rf kept; {setting} XDG_CACHE_HOME=$PWD/kept retake grade {grade}"
    ))
    .ok();
    files_under(&desk.path("kept"))
}

#[track_caller]
fn assert_forks_change_nothing(desk: &Desk, grade: &str) {
    let (forked, fresh) = (
        cache_after(desk, "", grade),
        cache_after(desk, "RETAKE_NO_FORK=1", grade),
    );
    assert!(forked.len() > 3 && forked.keys().eq(fresh.keys()));
    let differing = forked
        .iter()
        .filter(|(key, bytes)| fresh[*key] != **bytes)
        .count();
    assert_eq!(differing, 0, "of {} entries, in {grade}", forked.len());
}

fn five_cases(desk: &Desk, reference: &str, options: &str) {
    desk.suite(
        "suite",
        reference,
        options,
        &[
            ("a", "1\n"),
            ("b", "2\nunread\n"),
            ("c", "3\n"),
            ("d", "4\n"),
            ("e", "5\n"),
        ],
    );
}

const ECHO: &str = r#"int n; scanf("%d", &n); printf("%d\n", n);"#;

#[test]
fn every_sample_is_recorded_alike_by_forks_and_new_processes() {
    let desk = Desk::new();
    // Diagnosis adds no recording to compare, only its result, so one class stands for it.
    let classes = [
        ("csed101-assn3", ""),
        ("crypt-kicker", "--no-diagnosis"),
        ("gears", "--no-diagnosis"),
    ];
    for (suite, option) in classes {
        let class = repository(&format!("fixtures/{suite}/class"));
        assert_forks_change_nothing(&desk, &format!("{suite} {} {option}", class.display()));
    }
}

#[test]
fn plain_and_sanitized_runs_are_forks() {
    // Only a new process leads its own group.
    let probe = c_main(r#"int n; scanf("%d", &n); printf("%d\n", n + (getpgrp() == gettid()));"#);
    for options in ["", "sanitized = true"] {
        let desk = Desk::new();
        five_cases(&desk, &c_main(ECHO), options);
        desk.write("class/probe.c", format!("#define _GNU_SOURCE\n{probe}"));
        desk.grade("suite class").assert_scores(&[("probe", 100.0)]);
        desk.shell("RETAKE_NO_FORK=1 retake grade suite class --no-cache")
            .ok();
        desk.report().assert_scores(&[("probe", 0.0)]);
    }
}

#[test]
fn nothing_of_one_run_reaches_the_next() {
    let programs = [
        (
            "state",
            "",
            r#"static int runs; srand(time(0)); printf("%d %d %d %ld %p %p\n", ++runs, rand(), getpid(), clock(), &runs, malloc(9));"#,
        ),
        (
            "stack",
            "",
            r#"long mine[1]; for (int i = 1; i < 40; i++) printf("%d", mine[-20 * i] == 0); printf("%p\n", mine);"#,
        ),
        (
            "files",
            "",
            r#"printf("%d %d\n", access("left", F_OK), open("left", O_CREAT | O_WRONLY, 0600)); mkdir("in", 0700); chdir("in"); umask(0777);"#,
        ),
        (
            "terminal",
            "#include <termios.h>\n",
            r#"struct termios t; tcgetattr(0, &t); printf("%d %d\n", t.c_lflag, fcntl(0, F_GETFL)); t.c_lflag = ECHO; tcsetattr(0, TCSANOW, &t); fcntl(0, F_SETFL, O_NONBLOCK);"#,
        ),
        (
            "constructor",
            "int puts(const char *); __attribute__((constructor)) void c(void) { puts(\"first\"); }\n",
            "",
        ),
        (
            "early",
            "long time(long *), at; void e(void) { at = time(0); } __attribute__((section(\".preinit_array\"))) void (*p)(void) = e;\n",
            "",
        ),
        (
            "child",
            "",
            r#"fflush(stdout); if (!fork()) { puts("child"); exit(0); } wait(0);"#,
        ),
        ("group", "", r#"fflush(stdout); kill(0, SIGSEGV);"#),
        ("aborts", "", "abort();"),
        (
            "proc",
            "",
            r#"printf("%d\n", fopen("/proc/self/status", "r") != 0);"#,
        ),
        (
            "reopens",
            "",
            r#"fflush(stdout); freopen("/dev/stdout", "a", stdout); puts("again");"#,
        ),
    ];
    for options in ["", "batch = true", "sanitized = true"] {
        let desk = Desk::new();
        five_cases(&desk, &c_main(ECHO), options);
        for (name, before, body) in programs {
            desk.write(
                &format!("class/{name}.c"),
                before.to_string() + &c_main(&format!("{ECHO}{body}")),
            );
        }
        assert_forks_change_nothing(&desk, "suite class");
    }
}

#[test]
fn python_and_cpp_are_recorded_alike_by_forks_and_new_processes() {
    if !has("python3") || !has("g++") {
        return;
    }
    let desk = Desk::new();
    five_cases(
        &desk,
        &c_main(&format!(r#"{ECHO} fputs("kept", fopen("out.txt", "w"));"#)),
        "",
    );
    let never_closes =
        "def show():\n    print(input())\nout = open('out.txt', 'w')\nout.write('kept')\nshow()\n";
    desk.write("class/never-closes.py", never_closes);
    desk.write("class/draws.py", "import random, time\nprint(input(), random.random(), time.time(), object(), {'a', 'b', 'c'})\n1 / 0\n");
    desk.write(
        "class/threads.py",
        "import threading\nt = threading.Thread(target=print, args=[input()])\nt.start()\n",
    );
    for copy in 0..3 {
        let source = format!(
            "#include <iostream>\n#include <random>\nint main() {{ int n; std::cin >> n; std::cout << n + {copy} << std::random_device()(); }}\n"
        );
        desk.write(&format!("class/streams-{copy}.cpp"), source);
    }
    assert_forks_change_nothing(&desk, "suite class -j1");
    desk.report().assert_scores(&[("never-closes", 100.0)]);

    // By itself, the last is built without the compiled header.
    let in_class = files_under(&desk.path("kept"));
    desk.shell("mkdir alone; cp class/streams-2.cpp alone").ok();
    let alone = cache_after(&desk, "", "suite alone");
    assert!(
        alone
            .iter()
            .all(|(key, bytes)| in_class.get(key) == Some(bytes))
    );
}

#[test]
fn a_warm_java_compiler_builds_and_complains_as_a_cold_one() {
    if !has("javac") {
        return;
    }
    let desk = Desk::new();
    desk.suite("suite", &c_main(ECHO), "", &[("a", "1\n")]);
    let main = |body| {
        format!("public class Main {{ public static void main(String[] a) {{ {body} }} }}\n")
    };
    let right = "System.out.println(new java.util.Scanner(System.in).nextInt());";
    desk.write("class/a/Main.java", main(right));
    desk.write(
        "class/b/Main.java",
        main("Helper.run();") + "class Helper { static void run() { System.out.println(1); } }",
    );
    desk.write("class/c/Main.java", main("Helper.run(); // 한글"));
    desk.write("class/d/Main.java", main(right) + "\n");
    let warm = desk.grade("suite class -j1 --no-cache");
    warm.assert_scores(&[("a", 100.0), ("b", 100.0), ("c", 0.0), ("d", 100.0)]);
    desk.shell("rm -r class/a class/b class/d").ok();
    assert_eq!(desk.grade("suite class --no-cache").of("c"), warm.of("c"));
}

#[test]
fn java_is_recorded_alike_in_one_jvm_and_in_many() {
    if !has("javac") {
        return;
    }
    let programs = [
        ("counts", "System.out.println(++runs);"),
        ("throws", "new Main().check(n);"),
        (
            "traces",
            "try { new Main().check(n); } catch (Exception e) { e.printStackTrace(); }",
        ),
        (
            "exits",
            r#"try (PrintWriter out = new PrintWriter("out.txt")) { out.print(n); System.exit(n); }"#,
        ),
        (
            "insists",
            "for (;;) try { in.next(); } catch (Throwable e) { break; }",
        ),
        (
            "closes",
            r#"in.close(); System.out.close(); System.err.print("bye");"#,
        ),
        ("addresses", "System.out.println(new int[n]);"),
        (
            "draws",
            "System.out.println(Math.random() + System.nanoTime());",
        ),
        (
            "remembers",
            r#"System.out.println(System.setProperty("last", "" + n));"#,
        ),
        (
            "localises",
            r#"System.out.printf("%f", 0.5); Locale.setDefault(Locale.GERMANY);"#,
        ),
    ];
    for options in ["", "batch = true"] {
        let desk = Desk::new();
        five_cases(&desk, &c_main(ECHO), options);
        // The last ones never share a JVM, however they are wired.
        for (name, body) in programs
            .iter()
            .take(if options.is_empty() { usize::MAX } else { 2 })
        {
            let source = format!(
                "import java.io.*;\nimport java.util.*;\npublic class Main {{\n    static int runs;\n    void check(int n) {{ runs = 6 / (n - 3); }}\n    public static void main(String[] a) throws Exception {{\n        Scanner in = new Scanner(System.in);\n        int n = in.nextInt();\n        System.out.println(n);\n        {body}\n    }}\n}}\n"
            );
            desk.write(&format!("class/{name}/Main.java"), source);
        }
        assert_forks_change_nothing(&desk, "suite class --no-diagnosis --no-search");
    }
}
