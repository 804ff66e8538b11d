//! The machine's trouble is never the student's, and is never cached.

use crate::sandbox::restricted;
use crate::support::*;

/// Preloaded, it reports Landlock ABI 2, which does not govern truncation.
const OLD_LANDLOCK: &str = r#"#define _GNU_SOURCE
#include <dlfcn.h>
typedef long (*Call)(long, ...);
long syscall(long number, long a, long b, long c, long d, long e, long f) {
    long result = ((Call)dlsym(RTLD_NEXT, "syscall"))(number, a, b, c, d, e, f);
    return number == 444 && a == 0 && result > 2 ? 2 : result;
}
"#;

fn desk_with_writer() -> Desk {
    let desk = Desk::new();
    let writer = c_main(
        r#"FILE *f = fopen("big.txt", "w"); for (int i = 0; i < 300000; i++) fputs("line\n", f); fclose(f);"#,
    );
    desk.suite("s", &writer, "", &[("one", "")]);
    desk.write("class/kim.c", writer + "int own;");
    desk
}

#[test]
fn a_shells_limit_on_files_leaves_work_ungraded_until_it_is_lifted() {
    let desk = desk_with_writer();
    desk.shell("ulimit -f 1000; retake grade s class")
        .exits(3)
        .says("ulimit -f");
    assert_eq!(desk.report().scores(), [None]);
    desk.grade("s class").assert_scores(&[("kim", 100.0)]);
}

#[test]
fn a_full_scratch_disk_leaves_work_ungraded_until_there_is_room() {
    let desk = desk_with_writer();
    let mount = "mount -t tmpfs -o size=1m none small";
    let probe = desk.shell(&format!(
        "mkdir small; unshare -rm {mount} && echo mounted || true"
    ));
    if !probe.stdout.contains("mounted") {
        assert!(
            std::env::var_os("CI").is_none(),
            "CI must allow user namespaces"
        );
        return eprintln!("skipped: this machine allows no mount namespace");
    }
    desk.shell(&format!(
        "unshare -rm sh -c '{mount}; TMPDIR=$PWD/small retake grade s class'"
    ))
    .exits(3)
    .says("full");
    desk.grade("s class").assert_scores(&[("kim", 100.0)]);
}

#[test]
fn a_signal_from_outside_is_no_crash_but_a_programs_own_is() {
    let desk = Desk::with_sum_suite();
    desk.write(
        "class/own.c",
        format!(
            "#include <signal.h>\n{}",
            edited(SUM, "return 0; => raise(SIGTERM);")
        ),
    );
    desk.grade("sum class").assert_scores(&[("own", 0.0)]);

    desk.write("busy/kim.c", edited(SUM, "return 0; => for (;;);"));
    let script = r#"retake grade sum busy --jobs 1 & grader=$!
        while kill -0 $grader 2>/dev/null; do
            for child in $(cat /proc/$grader/task/*/children 2>/dev/null); do
                case $(readlink /proc/$child/fd/0) in /dev/pts/*) kill -TERM $child || true ;; esac
            done
            sleep 0.05
        done
        wait $grader"#;
    desk.shell(script).exits(3).says("ended from outside");
    assert_eq!(desk.report().scores(), [None]);
}

#[test]
fn under_an_old_landlock_no_mode_of_open_empties_a_file() {
    let desk = Desk::with_sum_suite();
    desk.write("old.c", OLD_LANDLOCK);
    desk.write("notes.txt", "kept");
    let attempts = format!(
        "for (int mode = 0; mode < 4; mode++) open({:?}, mode | O_TRUNC);",
        desk.path("notes.txt")
    );
    desk.write("class/kim.c", c_main(&attempts));
    desk.shell("gcc -shared -fPIC old.c -o old.so -ldl; export LD_PRELOAD=$PWD/old.so; retake doctor || true; retake grade sum class")
        .ok()
        .says("ABI 2");
    assert_eq!(desk.read("notes.txt"), "kept");
}

#[test]
fn a_kernel_without_pidfds_still_grades() {
    let desk = restricted(Desk::with_sum_suite(), "no-pidfd");
    desk.write("class/kim.c", SUM);
    desk.grade("sum class --allow-unconfined")
        .assert_scores(&[("kim", 100.0)]);
}
