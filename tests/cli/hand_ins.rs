//! Work as it arrives: LMS archives, damaged ones, late work, and outputs without code.

use crate::support::*;

/// A student's name, number, and files.
type Student = (&'static str, u32, Files);

fn class() -> [Student; 3] {
    let work = |edits| {
        let [game, strings] = ["assn3.c", "mystring.c"]
            .map(|name| fixture(&format!("csed101-assn3/reference/{name}")));
        Files::from([
            ("assn3.c".into(), edited(&game, edits).into()),
            ("mystring.c".into(), strings.into()),
        ])
    };
    [
        ("adams", 4711, work("")),
        ("brown", 4712, work("[col] > best => [col] >= best")),
        ("김민수", 4713, work("user_done && comp_done => 0")),
    ]
}

fn packed(name_of: impl Fn(&str, u32, &str) -> String) -> Files {
    let of_student = |(name, number, files): Student| {
        Vec::from_iter(
            files
                .into_iter()
                .map(|(file, bytes)| (name_of(name, number, &file), bytes)),
        )
    };
    class().into_iter().flat_map(of_student).collect()
}

/// A zip whose names are CP949, with no flag to say so.
fn zip_from_korean_windows(files: &Files) -> Vec<u8> {
    let placeholder = |name: &String| {
        String::from_iter(
            cp949(name)
                .iter()
                .map(|&byte| if byte < 128 { byte as char } else { '~' }),
        )
    };
    let mut bytes = zip(files.iter().map(|(name, bytes)| (placeholder(name), bytes)));
    for name in files.keys() {
        for at in Vec::from_iter(memchr::memmem::find_iter(&bytes, &placeholder(name))) {
            bytes[at..at + cp949(name).len()].copy_from_slice(&cp949(name));
        }
    }
    bytes
}

#[test]
fn every_packing_gets_the_marks_of_the_clean_folder() {
    let desk = Desk::new();
    packed(|name, _, file| format!("clean/{name}/{file}"))
        .iter()
        .for_each(|(path, bytes)| desk.write(path, bytes));
    let clean = desk.grade("csed101-assn3 clean").scores();
    assert_eq!(clean, [Some(75.0), Some(71.5), Some(72.2)]);

    let mut blackboard =
        packed(|name, _, file| format!("HW_3_{name}_attempt_2026-05-17-20-00-00_{file}"));
    blackboard.insert(
        "HW_3_adams_attempt_2026-05-16-09-00-00_assn3.c".into(),
        b"an earlier attempt".into(),
    );
    blackboard.insert(
        "HW_3_adams_attempt_2026-05-17-20-00-00.txt".into(),
        b"Name: A Adams (adams)\r\nAssignment: HW_3\r\n".into(),
    );
    let mut gradescope =
        packed(|_, number, file| format!("assignment_1_export/submission_{number}/{file}"));
    let metadata = class().map(|(name, number, _)| {
        format!("submission_{number}:\n  :submitters:\n  - :name: {name}\n    :sid: '{number}'\n  :created_at: 2026-05-17 07:59:00.123456000 -07:00\n")
    });
    gradescope.insert(
        "assignment_1_export/submission_metadata.yml".into(),
        metadata.concat().into(),
    );
    let mut projects =
        packed(|name, _, file| format!("{name}/Project1/Project1/{}", file.to_uppercase()));
    for litter in [
        "adams/Project1/Project1.sln",
        "adams/Project1/x64/Debug/assn3.obj",
        "adams/.vs/a.c",
        "__MACOSX/adams/._assn3.c",
        ".DS_Store",
    ] {
        projects.insert(litter.into(), b"litter".into());
    }
    let decomposed =
        |name: &str| String::from_iter(unicode_normalization::UnicodeNormalization::nfd(name));
    let inner = |(name, number, files): Student| {
        (
            format!("{name}_{number}_9_hw.zip"),
            zip([("과제.zip", zip(files))]),
        )
    };
    let archives = [
        (
            "canvas",
            zip(packed(|name, number, file| {
                format!("{name}_{number}_90210_{}", file.replace('.', "-1."))
            })),
        ),
        (
            "canvas-uuid",
            zip(packed(|name, number, file| {
                format!(
                    "{name}_LATE_{number}_1_{}",
                    file.replace('.', "-0f8fad5b-d9cb-469f-a165-70867728950e.")
                )
            })),
        ),
        ("canvas-nested", zip(class().map(inner))),
        (
            "moodle",
            zip(packed(|name, number, file| {
                format!("{name}_{number}_assignsubmission_file/{file}")
            })),
        ),
        (
            "moodle-old",
            zip(packed(|name, number, file| {
                format!("{name}_{number}_assignsubmission_file_/{file}")
            })),
        ),
        (
            "moodle-flat",
            zip(packed(|name, number, file| {
                format!("{name}_{number}_assignsubmission_file_{file}")
            })),
        ),
        ("blackboard", zip(blackboard)),
        ("gradescope", zip(gradescope)),
        ("projects", zip(projects)),
        (
            "macos",
            zip(packed(|name, _, file| {
                decomposed(&format!("class/{name}/{file}"))
            })),
        ),
        (
            "cp949",
            zip_from_korean_windows(&packed(|name, _, file| format!("{name}\\숙제\\{file}"))),
        ),
    ];
    for (name, bytes) in archives {
        desk.write("download.zip", bytes);
        let report = desk.grade("csed101-assn3 download.zip");
        assert_eq!(report.scores(), clean, "{name}: {:?}", report.ids());
        assert!(
            report.ids()[2].starts_with("김민수") && report.0["review"] == serde_json::json!([]),
            "{name}: {:?}",
            report.ids()
        );
    }
    desk.shell(
        "mkdir tars; for name in $(ls clean); do tar -czf tars/$name.tar.gz -C clean/$name .; done",
    )
    .ok();
    assert_eq!(desk.grade("csed101-assn3 tars").scores(), clean);
}

#[test]
fn a_bad_entry_costs_only_its_student_and_nobody_disappears() {
    let desk = Desk::with_sum_suite();
    let nested = (0..6).fold(zip([("a.c", SUM)]), |inner, _| zip([("inner.zip", inner)]));
    let table = [
        (
            "broken.zip",
            zip([("a.c", SUM)])[..70].to_vec(),
            "cannot be opened",
        ),
        ("rar.rar", b"Rar!".to_vec(), "retake cannot open"),
        (
            "escapes.zip",
            zip([("../../a.c", SUM)]),
            "leads outside the archive",
        ),
        ("nested.zip", nested, "nested more than 4 deep"),
        (
            "huge.zip",
            zip([("a.c", vec![b' '; 2 << 20])]),
            "larger than the limit of 1 MiB",
        ),
        (
            "many.zip",
            zip((0..5001).map(|number| (format!("{number}.txt"), ""))),
            "limit of 5000 entries",
        ),
    ];
    table
        .iter()
        .for_each(|(name, bytes, _)| desk.write(&format!("class/{name}"), bytes));
    desk.write("class/fine.c", SUM);
    desk.write("class/two/one.c", SUM);
    desk.write("class/two/other.c", edited(SUM, "a + b => a - b"));
    desk.write("class/readme.md", "");
    desk.shell("mkdir class/link class/nothing; ln -s ../fine.c class/link/a.c")
        .ok();
    let report = desk.grade("sum class");
    for (id, cause) in table
        .iter()
        .map(|(name, _, cause)| (name.split('.').next().unwrap(), *cause))
        .chain([("link", "is a link")])
    {
        assert!(report.of(id)["score"].is_null(), "{id}");
        assert_has(&report.reasons(id), cause);
    }
    report.assert_scores(&[("fine", 100.0), ("two", 100.0), ("nothing", 0.0)]);
    assert_has(
        &report.reasons("two"),
        "one.c was graded, but it could also have been other.c",
    );
    assert_has(
        &report.0["review"].to_string(),
        "readme.md belongs to no student",
    );
}

#[test]
fn lateness_follows_the_policy_the_zone_and_extensions() {
    let desk = Desk::with_sum_suite();
    // Clocks in New York go forward at 02:00 on 8 March 2026.
    let table = [
        ("a-on-time", "2026-03-07 23:59", 100.0),
        ("b-in-utc", "2026-03-08T04:59:00Z", 100.0),
        ("c-a-second", "2026-03-08 00:00:00", 80.0),
        ("d-short-day", "2026-03-09 00:59", 80.0),
        ("e-second-day", "2026-03-09 01:00", 60.0),
        ("f-three-days", "2026-03-11 00:59", 0.0),
        ("김민수", "2026-03-09 23:59", 100.0),
    ];
    table
        .iter()
        .for_each(|(id, ..)| desk.write(&format!("class/{id}.c"), SUM));
    let times: String = table
        .iter()
        .map(|(id, time, _)| format!("{id},{time}\n"))
        .collect();
    let times = format!("id,submitted\n{times}");
    desk.write("extensions.csv", "id,days\n김민수,2\n");
    let grade = "sum class --due '2026-03-07 23:59' --timezone America/New_York --submitted times.csv --extensions extensions.csv";
    let from_a_spreadsheet = format!(
        "Week 3;\n;\n{}\n;\n",
        times.replace(',', ";").replace("id;", " ID ;")
    );
    for saved in [times.clone().into_bytes()]
        .into_iter()
        .chain(as_saved_on_windows(&from_a_spreadsheet))
    {
        desk.write("times.csv", saved);
        desk.grade(grade)
            .assert_scores(&table.map(|(id, _, score)| (id, score)));
    }
    desk.edit(
        "sum/suite.toml",
        "[[part]] => [late]¶percent_per_day = 5¶grace_minutes = 1¶[[part]]",
    );
    desk.grade(grade)
        .assert_scores(&[("c-a-second", 100.0), ("e-second-day", 90.0)]);
    desk.write("times.csv", "id,submitted\na-on-time,03/04/2026 10:00\n");
    desk.run(&format!("grade {grade}"))
        .exits(2)
        .says("times.csv, line 2")
        .says("day first or month first");
}

#[test]
fn times_come_from_the_archive_and_a_bare_late_mark_is_flagged() {
    let desk = Desk::with_sum_suite();
    let due = "--due '2026-05-17 23:59 Asia/Seoul'";
    desk.write(
        "blackboard.zip",
        zip([
            "HW_kim_attempt_2026-05-17-23-00-00_a.c",
            "HW_lee_attempt_2026-05-18-00-30-00_a.c",
        ]
        .map(|name| (name, SUM))),
    );
    desk.grade(&format!("sum blackboard.zip {due}"))
        .assert_scores(&[("kim", 100.0), ("lee", 80.0)]);

    desk.write(
        "canvas.zip",
        zip(["kim_11_5_a.c", "lee_LATE_12_6_a.c"].map(|name| (name, SUM))),
    );
    desk.write(
        "roster.csv",
        cp949("학번;이름\r\n11;kim\r\n12;lee\r\n13;박지은\r\n"),
    );
    let report = desk.grade(&format!("sum canvas.zip {due} --roster roster.csv"));
    report.assert_scores(&[("kim_11", 100.0), ("lee_12", 100.0), ("13", 0.0)]);
    assert_has(
        &report.reasons("lee_12"),
        "Canvas marks this LATE but gives no time",
    );
    assert!(
        report.of("13")["name"] == "박지은" && report.of("13")["notes"][0] == "handed in nothing"
    );
}

#[test]
fn outputs_are_graded_on_what_they_can_show() {
    let desk = Desk::new();
    desk.copy("expected/csed101-assn3", "class/whole");
    desk.bingo_student("right", "");
    desk.bingo_student("ties", "[col] > best => [col] >= best");
    for id in ["right", "ties"] {
        for case in ["321-color", "430-animal", "511-food"] {
            desk.run(&format!(
                "replay csed101-assn3 {case} --submission {id} --seed 3 --out class/{id}"
            ))
            .ok();
        }
        std::fs::remove_file(desk.path(&format!("class/{id}/console.txt"))).unwrap();
    }
    desk.write(
        "class/windows/321_color.txt",
        utf16(&desk.read("class/right/321_color.txt").replace('\n', "\r\n")),
    );
    Ran::of(
        desk.command("grade csed101-assn3 class --outputs")
            .env("PATH", ""),
    )
    .ok();
    let report = desk.report();
    for id in ["whole", "right", "windows"] {
        assert!(report.losses(id).is_empty(), "{id}: {}", report.reasons(id));
    }
    assert_eq!(report.faults("ties"), ["bingo.computer-turn/ties-to-last"]);
    let shown = [
        "boards",
        "shuffle",
        "user-turn",
        "computer-turn",
        "winner",
        "log",
    ]
    .map(|id| format!("bingo.{id}"));
    assert_eq!(column(&report.of("right")["criteria"], "id"), shown);
    assert_eq!(
        [
            &report.of("right")["max_score"],
            &report.of("whole")["max_score"]
        ],
        [48, 51]
    );

    desk.copy("expected/gears", "gears-class/kim");
    desk.write("gears-class/kim/sample-1/console.txt", "8\r\n");
    desk.grade("gears gears-class --outputs")
        .assert_scores(&[("kim", 95.0)]);
}
