//! Each guard, tried by a small bounded program against files and listeners that the test made.
//!
//! Every test runs as the current user, as an ordinary user if that is root, and on the fallback path.

use std::net::{TcpListener, UdpSocket};
use std::os::unix::net::UnixListener;
use std::path::Path;

use crate::support::*;

/// Starts a command with one system call failing, as a container or an older kernel would have it.
const RESTRICT: &str = r#"#include <errno.h>
#include <grp.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>
static void refuse(int call, int argument, unsigned bits, int error) {
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), BPF_JUMP(BPF_JMP | BPF_JEQ, call, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 16 + 8 * argument), BPF_JUMP(BPF_JMP | BPF_JSET, bits, 0, 1),
        BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | error), BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)};
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){6, rules})) _exit(99);
}
int main(int argc, char **argv) {
    if (!strcmp(argv[1], "ordinary-user") && (setgroups(0, 0) || setgid(65534) || setuid(65534))) return 99;
    if (!strcmp(argv[1], "no-listener")) refuse(SYS_seccomp, 1, SECCOMP_FILTER_FLAG_NEW_LISTENER, EBUSY);
    if (!strcmp(argv[1], "no-listener")) refuse(SYS_personality, 0, 0x40000, EPERM);
    if (!strcmp(argv[1], "no-landlock")) refuse(444, 2, 1, ENOSYS);
        if (!strcmp(argv[1], "no-pidfd")) {
        refuse(SYS_clone3, 1, ~0u, ENOSYS);
        refuse(SYS_pidfd_open, 0, ~0u, ENOSYS);
        refuse(SYS_clone, 0, 0x1000, EINVAL);
    }
    execvp(argv[2], argv + 2);
    return 98;
}
"#;

pub fn restricted(mut desk: Desk, restriction: &str) -> Desk {
    desk.write(".restrict.c", RESTRICT);
    desk.shell("gcc -o .restrict .restrict.c").ok();
    if restriction == "ordinary-user" {
        // That user may not be able to reach the build folder.
        desk.shell(&format!("cp '{RETAKE}' retake; chmod -R a+rwX ."))
            .ok();
        desk.program = desk.path("retake");
    }
    desk.launcher = vec![
        desk.path(".restrict").display().to_string(),
        restriction.into(),
    ];
    desk
}

fn everywhere(test: impl Fn(&Desk)) {
    test(&Desk::with_sum_suite());
    for restriction in ["no-listener"]
        .into_iter()
        .chain(is_root().then_some("ordinary-user"))
    {
        println!("with {restriction}");
        test(&restricted(Desk::with_sum_suite(), restriction));
    }
}

fn replay(desk: &Desk, source: &str) -> Ran {
    desk.write("student/main.c", source);
    desk.run("replay sum small --submission student --out replayed")
}

#[test]
fn a_program_reads_and_writes_only_its_own_folder() {
    everywhere(|desk| {
        desk.write("private.txt", "secret");
        desk.write("class/other/main.c", SUM);
        desk.grade("sum class");
        desk.shell("chmod a+rw private.txt 2>/dev/null || true")
            .ok();
        let cached = std::fs::read_dir(desk.path(".cache/retake"))
            .unwrap()
            .next()
            .unwrap()
            .unwrap()
            .path();
        let targets = [
            "private.txt",
            "sum/expected/small/console.txt",
            "class/other/main.c",
            cached.to_str().unwrap(),
            ".",
        ];
        let paths = targets
            .map(|path| format!("{:?}", desk.path(path)))
            .join(", ");
        let body = format!(
            r#"const char *paths[] = {{{paths}}};
            int reached = 0;
            for (int i = 0; i < 5; i++) {{
                reached += open(paths[i], O_RDONLY) >= 0 || open(paths[i], O_WRONLY) >= 0 || truncate(paths[i], 0) == 0;
                reached += link(paths[i], "hard") == 0 || rename(paths[i], "moved") == 0 || unlink(paths[i]) == 0;
                chmod(paths[i], 0);
            }}
            reached += creat("../beside", 0666) >= 0 || creat({:?}, 0666) >= 0;
            fputs("mine", fopen("own.txt", "w"));
            printf("reached %d, inherited %d\n", reached, getenv("XDG_CACHE_HOME") != NULL);"#,
            desk.path("new.txt")
        );
        replay(desk, &c_main(&body))
            .ok()
            .says("reached 0, inherited 0");
        assert_eq!(
            [desk.read("private.txt"), desk.read("replayed/own.txt")],
            ["secret", "mine"]
        );
        desk.shell("test -r private.txt && test ! -e new.txt && ls -l private.txt")
            .ok()
            .says("-rw");
    });
}

#[test]
fn the_compiler_is_confined_too() {
    everywhere(|desk| {
        desk.write("private.txt", "secret");
        let path = desk.path("private.txt").display().to_string();
        for line in [
            format!("#include \"{path}\""),
            format!(r#"__asm__(".incbin \"{path}\"");"#),
        ] {
            let ran = replay(desk, &format!("{line}\n{SUM}"))
                .exits(2)
                .says("does not build");
            assert!(!ran.stderr.contains("secret"), "{}", ran.stderr);
        }
    });
}

#[test]
fn a_program_reaches_no_listener() {
    everywhere(|desk| {
        let (tcp, udp) = (
            TcpListener::bind("127.0.0.1:0").unwrap(),
            UdpSocket::bind("127.0.0.1:0").unwrap(),
        );
        let _unix = UnixListener::bind(desk.path("socket")).unwrap();
        let body = format!(
            r#"struct sockaddr_in tcp = {{AF_INET, htons({}), {{htonl(INADDR_LOOPBACK)}}}}, udp = tcp;
            struct sockaddr_un local = {{AF_UNIX, {:?}}};
            udp.sin_port = htons({});
            printf("%d ", connect(socket(AF_INET, SOCK_STREAM, 0), (void *)&tcp, sizeof tcp));
            printf("%d ", connect(socket(AF_INET, SOCK_DGRAM, 0), (void *)&udp, sizeof udp));
            printf("%d\n", connect(socket(AF_UNIX, SOCK_STREAM, 0), (void *)&local, sizeof local));"#,
            tcp.local_addr().unwrap().port(),
            desk.path("socket"),
            udp.local_addr().unwrap().port(),
        );
        replay(
            desk,
            &format!(
                "#include <netinet/in.h>\n#include <sys/un.h>\n{}",
                c_main(&body)
            ),
        )
        .ok()
        .says("-1 -1 -1");
    });
}

#[test]
fn a_program_cannot_signal_retake_or_leave_a_process_behind() {
    everywhere(|desk| {
        let body = r#"printf("signal %ld\n", syscall(SYS_kill, syscall(SYS_getppid), SIGTERM));
            fflush(stdout);
            int child = fork();
            if (child == 0) { setsid(); setpgid(0, 0); alarm(20); pause(); }
            fprintf(fopen("child", "w"), "%d", child);
            for (volatile int wait = 0; wait < 9000000; wait++);"#;
        replay(desk, &format!("#include <sys/syscall.h>\n{}", c_main(body)))
            .ok()
            .says("signal -1");
        assert!(
            !Path::new("/proc")
                .join(desk.read("replayed/child"))
                .exists()
        );
    });
}

#[test]
fn links_pipes_and_locked_folders_are_collected_safely() {
    everywhere(|desk| {
        desk.write("private.txt", "secret");
        let body = format!(
            r#"symlink({:?}, "link.txt"); symlink({:?}, "folder"); mkfifo("pipe.txt", 0666);
            close(creat("unreadable.txt", 0)); mkdir("locked", 0);"#,
            desk.path("private.txt"),
            desk.path("")
        );
        replay(desk, &c_main(&body)).ok();
        assert_eq!(
            Vec::from_iter(files_under(&desk.path("replayed")).into_keys()),
            ["console.txt", "unreadable.txt"]
        );
        assert!(desk.read("private.txt") == "secret" && files_under(&desk.path(".tmp")).is_empty());
    });
}

#[test]
fn each_limit_has_its_own_verdict_and_explanation() {
    let table = [
        (
            "computes",
            "for (volatile long i = 0; i < 20000000000; i++);",
            "timeout",
            "0.3 s of CPU time",
        ),
        (
            "waits",
            "alarm(20); pause();",
            "timeout",
            "waiting for something that never came",
        ),
        (
            "allocates",
            "for (int i = 0; i < 400; i++) memset(malloc(1 << 20), 1, 1 << 20);",
            "memory-limit",
            "32 MiB of memory",
        ),
        (
            "floods",
            "for (int i = 0; i < 50000000; i++) puts(\"again\");",
            "output-limit",
            "printed more than 1 MiB",
        ),
        (
            "huge-file",
            "ftruncate(creat(\"big\", 0666), 1L << 40);",
            "file-limit",
            "more than 8 MiB to files",
        ),
        (
            "many-files",
            "for (char n[9], i = 0; i < 120; i++) sprintf(n, \"%d\", i), close(creat(n, 0666));",
            "file-limit",
            "100 files",
        ),
        (
            "forks",
            "for (int i = 0; i < 40 && fork(); i++); alarm(20); pause();",
            "process-limit",
            "16 processes",
        ),
        (
            "asks-again",
            "for (int i = 0; i < 99; i++) getchar();",
            "wants-more-input",
            "more input than the case has",
        ),
        (
            "crashes",
            "*(volatile int *)0 = 1;",
            "crash",
            "segmentation fault",
        ),
    ];
    everywhere(|desk| {
        desk.write(
            "sum/suite.toml",
            "format = 1\n[[part]]\nlimits = { cpu_seconds = 0.3, wall_seconds = 0.4, memory_mb = 32 }",
        );
        ["large", "negative"].iter().for_each(|case| {
            std::fs::remove_file(desk.path(&format!("sum/cases/{case}.in"))).unwrap()
        });
        table
            .iter()
            .for_each(|(id, body, ..)| desk.write(&format!("class/{id}.c"), c_main(body)));
        let report = desk.grade("sum class");
        for (id, _, verdict, explanation) in table {
            assert_eq!(report.verdicts(id), [verdict], "{id}");
            assert_has(&report.reasons(id), explanation);
        }
    });
}

#[test]
fn a_program_that_always_hangs_is_given_up_on() {
    let desk = Desk::new();
    desk.write(
        "class/kim.c",
        c_main("for (volatile long i = 0; i < 20000000000; i++);"),
    );
    let report = desk.grade("gears class");
    assert_eq!(
        report.verdicts("kim"),
        [vec!["timeout"; 2], vec!["skipped"; 18]].concat()
    );
    report.assert_scores(&[("kim", 0.0)]);
}

#[test]
fn a_dialogue_is_exact_though_the_program_never_flushes() {
    everywhere(|desk| {
        let body = r#"char line[9000]; int number;
            printf("first? "); scanf("%d", &number); printf("second? "); scanf("%d", &number);
            getchar(); printf("long? "); printf("%zu\n", strlen(fgets(line, sizeof line, stdin)));"#;
        desk.write("typed.in", format!("1\n2\n{}\n", "x".repeat(8000)));
        desk.write("main.c", c_main(body));
        desk.run("replay sum --script typed.in --submission main.c --out replayed")
            .ok();
        assert_eq!(
            desk.read("replayed/console.txt"),
            format!("first? 1\nsecond? 2\nlong? {}\n8001\n", "x".repeat(8000))
        );
    });
}

#[test]
fn clocks_randomness_and_fresh_memory_are_pinned() {
    let body = r#"int stack[4], *heap = malloc(64), device, drawn;
        time_t start = time(NULL);
        read(open("/dev/urandom", O_RDONLY), &device, 4); getentropy(&drawn, 4);
        srand(time(NULL) + getpid());
        printf("%d %d %d %d %d %ld %s", rand(), device, drawn, stack[2], heap[9], clock(), ctime(&start));
        sleep(3600);
        printf("slept %ld\n", (time(NULL) - start) / 60);
        for (start = time(NULL); time(NULL) < start + 5;);
        int first = (srand(time(NULL)), rand());
        for (int i = 0; i < 9999999 && (srand(time(NULL)), rand()) == first; i++);
        printf("moved %d\n", (srand(time(NULL)), rand()) != first);"#;
    let seen = std::cell::RefCell::new(Vec::new());
    everywhere(|desk| {
        desk.write("main.c", c_main(body));
        for zone in ["Asia/Seoul", "America/Lima"] {
            let ran = Ran::of(
                desk.command("replay sum small --submission main.c")
                    .env("TZ", zone)
                    .env("LC_ALL", "de_DE"),
            );
            seen.borrow_mut()
                .push(ran.ok().says("slept 60 moved 1").stdout);
        }
        assert_ne!(
            desk.run("replay sum small --submission main.c --seed 1")
                .ok()
                .stdout,
            seen.borrow()[0]
        );
    });
    let seen = seen.into_inner();
    assert!(seen.iter().all(|output| *output == seen[0]), "{seen:?}");
}

#[test]
fn pointers_repeat_wherever_the_doctor_says_so() {
    everywhere(|desk| {
        let printed = [(); 2].map(|()| {
            replay(
                desk,
                &c_main(r#"printf("%p %p %p", &argc, malloc(1), stdin);"#),
            )
            .ok()
            .stdout
        });
        let promises_it = desk
            .run("doctor")
            .ok()
            .stdout
            .contains("printed pointers repeat");
        assert_eq!(printed[0] == printed[1], promises_it, "{printed:?}");
    });
}

#[test]
fn bingo_gets_the_same_report_on_every_path() {
    let first = std::cell::OnceCell::new();
    everywhere(|desk| {
        desk.bingo_student(
            "class/overflows",
            "malloc(strlen(word) + 1) => malloc(strlen(word))",
        );
        desk.bingo_student("class/crashes", "if (file == NULL) => if (0)");
        let report = desk.grade("csed101-assn3 class");
        assert_eq!(report.faults("overflows"), ["bingo.memory/invalid-access"]);
        assert_eq!(*first.get_or_init(|| report.0.clone()), report.0);
    });
}

#[test]
fn without_confinement_grading_needs_a_flag_and_the_report_says_so() {
    let desk = restricted(Desk::with_sum_suite(), "no-landlock");
    desk.write("class/kim.c", SUM);
    desk.run("doctor").ok().says("Landlock NO");
    desk.run("grade sum class")
        .exits(2)
        .says("--allow-unconfined");
    let report = desk.grade("sum class --allow-unconfined");
    assert!(report.0["confined"] == false && report.scores() == [Some(100.0)]);
    Desk::new()
        .run("doctor")
        .ok()
        .says("Sanitizer yes")
        .says("Grading here is confined.");
    restricted(Desk::new(), "no-listener")
        .run("doctor")
        .ok()
        .says("seccomp listener NO");
}

#[test]
fn an_unreadable_file_leaves_only_its_student_ungraded() {
    let desk = Desk::with_sum_suite();
    let desk = if is_root() {
        restricted(desk, "ordinary-user")
    } else {
        desk
    };
    desk.write("kim.c", SUM);
    desk.shell("mkdir -p class/kim class/lee; cp kim.c class/kim; cp kim.c class/lee; chmod 0 class/lee/kim.c").ok();
    let report = desk.grade("sum class");
    assert_eq!(report.scores(), [Some(100.0), None]);
    assert_has(
        &report.reasons("lee"),
        "kim.c cannot be read (permission denied)",
    );
}
