//! What users stored with an earlier release still opens, whole.
//!
//! `tests/released/87d74b2` was written by that release: a blessed suite, and the report of a class
//! with the overrides in its folder. `tests/released/b713815` has a suite with chained, hidden and
//! random cases, and a whole report with lateness, a roster in CP949, a sheet of marks, answers,
//! overrides and a resubmission.

use crate::support::*;

fn desk() -> Desk {
    let desk = Desk::new();
    desk.copy("tests/released/87d74b2", ".");
    desk
}

/// Each student's id and score, and the comments of the overrides that reached them.
fn marks(report: &Report) -> Vec<String> {
    let of = |id| {
        format!(
            "{id} {} {:?}",
            report.of(id)["score"],
            column(&report.of(id)["overrides"], "comment")
        )
    };
    report.ids().into_iter().map(of).collect()
}

#[test]
fn a_blessed_suite_still_matches_and_grades() {
    let desk = desk();
    desk.run("check suite").ok().says("files match");
    desk.run("check suite --submission class/right.c").ok();
}

#[test]
fn old_outputs_are_checked_against_the_reference_when_a_script_may_have_changed() {
    let desk = desk();
    desk.write("suite/cases/none.in", "77\n0\n");
    desk.run("grade suite class")
        .ok()
        .says("the reference itself does not give the expected output of none");
}

#[test]
fn a_report_is_still_compared_and_exported() {
    let desk = desk();
    desk.run("compare report report")
        .ok()
        .says("0 of 7 submissions changed");
    desk.write(
        "book.csv",
        "Student,ID,Scores (1)\nright,1,\ninteger-mean,2,\n",
    );
    desk.run("export gradebook report book.csv --out upload.csv")
        .ok();
    assert_has(
        &desk.read("upload.csv"),
        "right,1,110\r\ninteger-mean,2,100\r\n",
    );
}

#[test]
fn overrides_find_the_same_students_with_or_without_their_report() {
    let desk = desk();
    let stored = marks(&Report(desk.json("report/report.json")));
    assert_eq!(
        stored.iter().filter(|marks| !marks.ends_with("[]")).count(),
        6
    );

    desk.write("alone.toml", desk.read("report/overrides.toml"));
    assert_eq!(
        marks(&desk.grade("suite class --overrides alone.toml")),
        stored
    );
    desk.run("grade suite class --out report").ok();
    let regraded = Report(desk.json("report/report.json"));
    assert_eq!(marks(&regraded), stored);
    assert!(
        regraded.0["review"] == serde_json::json!([]),
        "{}",
        regraded.0["review"]
    );
}

#[test]
fn a_groups_id_survives_new_cases_and_its_override_survives_an_edited_one() {
    let desk = Desk::with_sum_suite();
    desk.write("class/subtracts.c", edited(SUM, "a + b => a - b"));
    desk.write("class/multiplies.c", edited(SUM, "a + b => a * b"));
    let group = desk.grade("sum class --no-diagnosis").faults("subtracts")[0].to_string();
    for name in ["a-first", "z-last"] {
        desk.write(&format!("sum/cases/{name}.in"), "9 4\n");
        desk.run("check sum --bless").ok();
        assert_eq!(
            desk.grade("sum class --no-diagnosis").faults("subtracts"),
            [&group]
        );
    }

    let made =
        format!("[[override]]\ngroup = '{group}'\ncriterion = 'output'\nset = 90\ncomment = ''");
    desk.write("retake-report/overrides.toml", made);
    desk.write("sum/cases/small.in", "5 1\n");
    desk.run("check sum --bless").ok();
    for _ in 0..2 {
        let report = desk.grade("sum class");
        report.assert_scores(&[("subtracts", 90.0), ("multiplies", 0.0)]);
        assert!(
            report.faults("subtracts") != [&group] && report.0["review"] == serde_json::json!([])
        );
    }
}

/// All that a person decided about each student, and what it came to.
fn decisions(report: &Report) -> Vec<String> {
    let of = |id| {
        let fields = [
            "name",
            "score",
            "late",
            "overrides",
            "comments",
            "fingerprint",
        ];
        let mut work = report.of(id).clone();
        // Earlier releases did not write it.
        if let Some(late) = work["late"].as_object_mut() {
            late.remove("policy");
        }
        format!("{id} {:?}", fields.map(|field| work[field].to_string()))
    };
    report.ids().into_iter().map(of).collect()
}

#[test]
fn all_that_b713815_stored_opens_whole() {
    let desk = Desk::new();
    desk.copy("tests/released/b713815", ".");
    let stored = decisions(&Report(desk.json("report/report.json")));
    assert_has(&stored.concat(), "Count the faces");
    desk.run("check suite").ok().says("files match");
    desk.run("export feedback report --for plain --out feedback.zip")
        .ok()
        .says("feedback for 7 students");

    desk.shell("rm -r later marks.csv times.csv roster.csv")
        .ok();
    for command in ["regrade report", "grade suite class --out report"] {
        desk.run(command).ok();
        let report = Report(desk.json("report/report.json"));
        assert_eq!(decisions(&report), stored, "{command}");
        assert!(report.0["questions"].as_array().is_none_or(Vec::is_empty));
    }
}
