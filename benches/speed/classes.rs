//! Whole classes of CSED101 submissions.

use crate::measure::{race, watch};
use crate::support::{Desk, files_under, repository};

/// The samples that plain gcc builds and that do not hang, so that the baseline does all its work.
const SAMPLES: [&str; 8] = [
    "draw-as-win",
    "globals",
    "last-tie",
    "leaky",
    "line-reader",
    "no-anti-diagonal",
    "tidy",
    "untidy",
];

const COMPILER_ALONE: &str = r#"ls class | xargs -P2 -n1 sh -ec 'cd class/$0
    gcc -w assn3.c -lm -o ../../.tmp/$0
    gcc -w -g -fsanitize=address assn3.c -lm -o ../../.tmp/$0
    gcc -w -g -fsanitize=address mystring.c ../../driver.o -o ../../.tmp/$0'"#;

/// No two submissions share a source file, so the cache saves nothing.
fn desk_with_class(size: usize) -> Desk {
    let desk = Desk::new();
    for (id, sample) in SAMPLES.iter().cycle().take(size).enumerate() {
        for (name, mut bytes) in files_under(&repository(&format!(
            "fixtures/csed101-assn3/class/{sample}"
        ))) {
            if let Some(stem) = name.strip_suffix(".c") {
                bytes.extend(format!("\nint {stem}_of_{id}(void) {{ return {id}; }}\n").bytes());
            }
            desk.write(&format!("class/{id}/{name}"), bytes);
        }
    }
    desk
}

pub fn class() {
    let desk = desk_with_class(300);
    desk.shell("retake export suite csed101-assn3 --whole --out suite; gcc -c -g -fsanitize=address suite/driver.c")
        .ok();
    let grade = "XDG_CACHE_HOME=$PWD/cache-$ROUND retake grade suite class -j2 --no-diagnosis --out report-$ROUND";
    race(
        &desk,
        3,
        &[
            ("the compiler alone", COMPILER_ALONE),
            ("retake, cold", grade),
        ],
    );

    let without_running = format!("{grade} 2>&1 | grep 'Made 0 builds and 0 runs'");
    let new_rubric = format!(
        "sed -i -e '/\"menu\", points/s/= [0-9]*,/= '$((4 - ROUND)),/ -e '/\"setup\", points/s/= [0-9]*,/= '$((8 + ROUND)),/ suite/suite.toml
        {without_running}"
    );
    let new_override = format!(
        "echo 'override = [{{ student = 7, criterion = \"bingo.log\", set = 1, comment = \"\" }}]' > report-$ROUND/overrides.toml
        {without_running}"
    );
    let resubmission =
        format!("echo \"// $ROUND\" >> class/9/assn3.c; {grade} 2>&1 | grep 'Made 2 builds'");
    let commands = [
        ("retake, cold", &*format!("rm -r cache-$ROUND; {grade}")),
        ("nothing changed", &without_running),
        ("after a rubric edit", &new_rubric),
        ("after an override", &new_override),
        ("after one resubmission", &resubmission),
    ];
    race(&desk, 1, &commands);
}

pub fn scale() {
    for size in [300, 3000] {
        let (seconds, megabytes) = watch(
            &desk_with_class(size),
            "grade csed101-assn3 class -j2 --no-diagnosis",
        );
        println!(
            "  {size:>5} submissions, cold {seconds:>7.1} s {:>6.1} ms each {megabytes:>5.0} MB",
            1000.0 * seconds / size as f64
        );
    }
}

const JAVA_MEAN: &str = r#"import java.util.Scanner;

public class Main {
    static final int STUDENT = @ID@;

    public static void main(String[] arguments) {
        Scanner input = new Scanner(System.in);
        System.out.print("Two marks: ");
        int first = input.nextInt(), second = input.nextInt();
        System.out.println("Mean: " + (first + second) / 2.0);
    }
}
"#;

const JAVA_ALONE: &str = r#"ls class | xargs -P2 -n1 sh -ec 'javac -d .tmp/$0 class/$0/Main.java
    for input in suite/cases/*.in; do java -cp .tmp/$0 Main < $input; done' > /dev/null"#;

pub fn java() {
    let desk = Desk::new();
    for id in 0..100 {
        desk.write(
            &format!("class/{id}/Main.java"),
            JAVA_MEAN.replace("@ID@", &id.to_string()),
        );
    }
    for case in 0..10 {
        desk.write(&format!("suite/cases/{case}.in"), format!("{case} 75\n"));
    }
    desk.write("suite/Main.java", JAVA_MEAN.replace("@ID@", "-1"));
    desk.write(
        "suite/suite.toml",
        "format = 1\n[[part]]\nreference = ['Main.java']\n",
    );
    desk.run("check suite --bless").ok();
    let grade = "XDG_CACHE_HOME=$PWD/cache-$ROUND retake grade suite class -j2";
    race(
        &desk,
        1,
        &[
            ("javac and java alone", JAVA_ALONE),
            ("retake, cold", grade),
        ],
    );
    assert_eq!(desk.report().scores(), [Some(100.0); 100]);
}
