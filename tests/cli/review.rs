//! `retake review`: decisions, the file that keeps them, and who may make them.

use serde_json::json;

use crate::browser::Browser;
use crate::review_client::{Review, eventually};
use crate::support::*;

pub const OVERRIDES: &str = "retake-report/overrides.toml";

/// `kim` and `lee` share a fault, whose group is given too.
pub fn graded() -> (Desk, String) {
    let desk = Desk::with_sum_suite();
    desk.write("class/kim.c", edited(SUM, "a + b => a - b"));
    desk.write(
        "class/lee.c",
        edited(SUM, "a + b => a - b\nint a, b => int b, a"),
    );
    desk.write("class/park.c", SUM);
    let group = desk.grade("sum class").faults("kim")[0].to_string();
    (desk, group)
}

/// `kim` and `lee` say an outcome in words that could mean either.
pub fn with_a_question() -> Desk {
    let desk = Desk::new();
    let reference = c_main(
        r#"int n; scanf("%d", &n); puts(n > 0 ? "positive" : n < 0 ? "negative" : "zero");"#,
    );
    desk.suite(
        "sign",
        &reference,
        "",
        &[("up", "4\n"), ("down", "-4\n"), ("level", "0\n")],
    );
    let renamed = edited(&reference, "\"zero\" => \"nought\"");
    desk.write("class/kim.c", &renamed);
    desk.write("class/lee.c", edited(&renamed, "int n; => int n = 0;"));
    desk.write("class/park.c", &reference);
    assert_eq!(
        desk.grade("sign class").0["questions"][0]["submissions"],
        json!(["kim", "lee"])
    );
    desk
}

#[test]
fn decisions_change_marks_at_once_and_each_is_undone() {
    let (desk, group) = graded();
    let before = files_under(&desk.path("retake-report/feedback"));
    let review = Review::start(&desk);
    let scores = || ["kim", "lee", "park"].map(|id| review.score(id)).join(" ");
    let steps = [
        (
            json!({ "kind": "forgive", "group": group, "student": "kim" }),
            "100 0 100",
        ),
        (json!({ "kind": "forgive", "group": group }), "100 100 100"),
        (
            json!({ "kind": "mark", "student": "park", "criterion": "output", "points": "87,5" }),
            "100 100 87.5",
        ),
        (
            json!({ "kind": "criterion", "id": "style", "points": "10" }),
            "100 100 87.5",
        ),
        (
            json!({ "kind": "mark", "student": "lee", "criterion": "style", "points": "4" }),
            "100 104 87.5",
        ),
    ];
    let mut earlier = Vec::new();
    for (decision, wanted) in steps {
        earlier.push(scores());
        review.decide(decision);
        assert_eq!(scores(), wanted);
    }
    while let Some(wanted) = earlier.pop() {
        review.decide(json!({ "kind": "undo" }));
        assert_eq!(scores(), wanted);
    }
    review.stop().ok();
    assert_eq!(desk.read(OVERRIDES).trim(), "format = 1");
    assert!(files_under(&desk.path("retake-report/feedback")) == before);
}

#[test]
fn the_folder_follows_and_is_what_grading_again_gives() {
    let (desk, group) = graded();
    let review = Review::start(&desk);
    review.decide(json!({ "kind": "forgive", "group": group, "comment": "The sheet said minus" }));
    review.decide(json!({ "kind": "comment", "student": "park", "comment": "Check <b>scanf</b>", "file": "park.c", "line": "5" }));
    eventually(|| {
        desk.read("retake-report/feedback/park.txt")
            .contains("park.c:5: Check <b>scanf</b>")
    });
    review.stop().ok();
    assert_has(
        &desk.read("retake-report/feedback/kim.txt"),
        "The sheet said minus",
    );
    assert!(
        !desk
            .read("retake-report/students/park.html")
            .contains("<b>scanf")
    );

    let reviewed = files_under(&desk.path("retake-report"));
    desk.run("regrade retake-report")
        .ok()
        .says("Made 0 builds and 0 runs");
    for (name, bytes) in files_under(&desk.path("retake-report")) {
        assert!(reviewed.get(&name) == Some(&bytes), "{name} differs");
    }
}

#[test]
fn one_answer_settles_the_class_and_can_be_changed() {
    let desk = with_a_question();
    let question = desk.report().0["questions"][0]["id"].clone();
    let review = Review::start(&desk);
    review.decide(json!({ "kind": "answer", "question": question, "same": "no" }));
    assert_eq!([review.score("kim"), review.score("lee")], ["66.67"; 2]);
    review.decide(json!({ "kind": "answer", "question": question, "same": "yes" }));
    assert!(review.score("lee").parse::<f64>().unwrap() >= 95.0);
    review.stop().ok();
    assert_eq!(desk.report().0["questions"], json!([]));
    assert_eq!(desk.read(OVERRIDES).matches("[[answer]]").count(), 1);
}

#[test]
fn a_decision_outlives_a_kill() {
    let (desk, group) = graded();
    Review::start(&desk).decide(json!({ "kind": "forgive", "group": group }));
    Review::start(&desk).stop().ok();
    desk.report()
        .assert_scores(&[("kim", 100.0), ("lee", 100.0)]);
}

#[test]
fn an_editors_changes_are_taken_in_and_kept() {
    let (desk, group) = graded();
    let own = "\u{feff}# Week 3\r\nformat = 1\r\n\r\n[[override]]  # asked in person\r\nstudent = 'park'\r\ncriterion = 'output'\r\nset   = 50\r\ncomment = '늦음'\r\n";
    let review = Review::start(&desk);
    desk.write(OVERRIDES, own);
    review.decide(json!({ "kind": "forgive", "group": group }));
    assert_eq!([review.score("park"), review.score("kim")], ["50", "100"]);
    assert!(desk.read(OVERRIDES).starts_with(own));

    // The editor, still open, saves its older text.
    desk.write(OVERRIDES, own.replace("50", "60"));
    assert_has(&review.get(""), "saved elsewhere without 1 decision");
    review.decide(json!({ "kind": "undo" }));
    assert_eq!([review.score("park"), review.score("kim")], ["60", "100"]);

    desk.write(OVERRIDES, "[[override]\n");
    let refused =
        review.try_to_decide(json!({ "kind": "comment", "student": "kim", "comment": "Hello" }));
    assert_has(&refused.body, "overrides.toml:1");
    assert_eq!(desk.read(OVERRIDES), "[[override]\n");
}

#[test]
fn a_decision_is_changed_in_the_markers_file_that_has_it() {
    let (desk, _) = graded();
    for (file, student) in [("a.toml", "kim"), ("b.toml", "lee")] {
        desk.write(file, format!("[[override]]\nstudent = '{student}'\ncriterion = 'output'\nset = 10\ncomment = ''\n"));
    }
    desk.run("regrade retake-report --overrides a.toml --overrides b.toml")
        .ok();
    let review = Review::start(&desk);
    for (student, points) in [("lee", "20"), ("park", "30")] {
        review.decide(
            json!({ "kind": "mark", "student": student, "criterion": "output", "points": points }),
        );
    }
    review.stop().ok();
    assert_has(&desk.read("b.toml"), "set = 20");
    assert_has(&desk.read(OVERRIDES), "set = 30");
    desk.run("export feedback retake-report --for plain --out back.zip")
        .ok();
    assert_eq!(desk.report().scores(), [10.0, 20.0, 30.0].map(Some));
}

#[test]
fn a_regrade_shows_in_a_review_and_a_second_review_is_refused() {
    let (desk, _) = graded();
    let review = Review::start(&desk);
    desk.run("review retake-report --no-open")
        .exits(2)
        .says("is being reviewed already");
    desk.write("later/kim.c", SUM);
    desk.run("regrade retake-report later").ok();
    eventually(|| review.score("kim") == "100");
    review.stop().ok();
    desk.report().assert_scores(&[("kim", 100.0), ("lee", 0.0)]);
}

#[test]
fn a_wrong_decision_is_explained_and_changes_nothing() {
    let (desk, _) = graded();
    let review = Review::start(&desk);
    for (decision, reason) in [
        (
            json!({ "kind": "mark", "student": "kim", "criterion": "output", "points": "101" }),
            "from 0 to 100",
        ),
        (
            json!({ "kind": "mark", "student": "kim", "criterion": "output", "points": "NaN" }),
            "not a number",
        ),
        (
            json!({ "kind": "mark", "student": "choi", "criterion": "output", "points": "1" }),
            "no student",
        ),
        (
            json!({ "kind": "comment", "student": "kim", "comment": "x", "file": "kim.c", "line": "0" }),
            "has lines 1 to",
        ),
        (
            json!({ "kind": "forgive", "group": "output/none" }),
            "nobody has the fault",
        ),
        (json!({ "kind": "undo" }), "nothing to undo"),
    ] {
        let response = review.try_to_decide(decision);
        assert_eq!(response.status, 422);
        assert_has(&response.body, reason);
    }
    assert!(!desk.path(OVERRIDES).exists());
}

#[test]
fn only_this_machines_pages_with_the_token_are_served() {
    let (desk, group) = graded();
    let review = Review::start(&desk);
    let (host, token) = (&review.host, &review.token);
    assert!(host.starts_with("127.0.0.1:"));
    let forgive = json!({ "kind": "forgive", "group": group }).to_string();
    for (head, status) in [
        (format!("GET /grades.csv HTTP/1.1\r\nHost: {host}"), 403),
        (
            format!("POST /{}/decide HTTP/1.1\r\nHost: {host}", "0".repeat(32)),
            403,
        ),
        (
            format!("GET /{token}/grades.csv HTTP/1.1\r\nHost: other.example"),
            403,
        ),
        (
            format!(
                "POST /{token}/decide HTTP/1.1\r\nHost: {host}\r\nOrigin: http://other.example"
            ),
            403,
        ),
        (
            format!("POST /{token}/decide HTTP/1.1\r\nHost: {host}\r\nOrigin: null"),
            403,
        ),
        (format!("GET /{token}/decide HTTP/1.1\r\nHost: {host}"), 404),
        (
            format!("GET /{token}/../sum/solution.c HTTP/1.1\r\nHost: {host}"),
            404,
        ),
    ] {
        let body = if head.starts_with("POST") {
            &forgive
        } else {
            ""
        };
        assert_eq!(review.send(&head, body).status, status, "{head}");
    }
    assert_eq!(review.score("kim"), "0");
}

#[test]
fn the_queue_is_worked_through_from_the_keyboard() {
    if !has("chromium") {
        return;
    }
    let desk = with_a_question();
    desk.write(OVERRIDES, "criterion = [{ id = 'style', points = 5 }]");
    let review = Review::start(&desk);
    let mut browser = Browser::open(&desk, &review.address);
    assert_eq!(
        browser.value("$('#left').textContent"),
        "3 of 3 students left, 1 question"
    );
    browser.press("x");
    browser.wait_for("$('#confirm').open");
    browser.press("\r");
    browser.wait_for("!$('.question')");
    for (id, mark) in [("kim", "3"), ("lee", "4"), ("park", "5")] {
        browser.press("n");
        browser.wait_for(&format!("$('h1').textContent.startsWith('{id}')"));
        browser.press("m");
        browser.wait_for("document.activeElement.id == 'mark-style'");
        browser.press(&format!("{mark}\r"));
        browser.wait_for("!$('.unmarked')");
    }
    assert_eq!(
        browser.value("$('#left').textContent"),
        "Nothing left to review"
    );
    browser.press("c");
    browser.wait_for("document.activeElement.id == 'comment'");
    browser.press("<img src=x> fine\r");
    browser.wait_for("$('.comment')?.textContent == '<img src=x> fine'");

    browser.go(&format!("{}students/kim.html", review.address));
    browser.wait_for("$('.score').textContent == '69.67 / 105'");
    assert_eq!(
        browser.value("$('#comments option').value"),
        "<img src=x> fine"
    );
    browser.press("jf");
    browser.wait_for("$('.finding.forgiven') && $('.score').textContent == '103 / 105'");
    browser.press("u");
    browser.wait_for("!$('.finding.forgiven')");

    // As from a second tab.
    review.decide(json!({ "kind": "mark", "student": "kim", "criterion": "style", "points": "0" }));
    browser.wait_for("$('.score').textContent == '66.67 / 105'");
}
