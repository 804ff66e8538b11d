//! The review as it is used when tired: quick keys, a slow line, two tabs, and several markers.

use serde_json::json;

use crate::browser::Browser;
use crate::review::{OVERRIDES, graded, with_a_question};
use crate::review_client::{Review, eventually};
use crate::support::*;

const STYLE: &str = "criterion = [{ id = 'style', points = 10 }]";

fn page(desk: &Desk, review: &Review, id: &str) -> Browser {
    let mut browser = Browser::open(desk, &format!("{}students/{id}.html", review.address));
    browser.delay_requests(150);
    browser
}

#[test]
fn a_slow_line_loses_no_key_and_a_sentence_is_never_commands() {
    if !has("chromium") {
        return;
    }
    let (desk, _) = graded();
    desk.write(OVERRIDES, STYLE);
    let review = Review::start(&desk);
    let mut browser = page(&desk, &review, "kim");
    browser.press("m8\rdm7\r");
    eventually(|| [review.score("kim"), review.score("lee")] == ["8", "7"]);
    browser.wait_for("!$('.unmarked') && !pending");

    browser.press("\x1bm9\rcSee me\rgood effort");
    browser.wait_for("$('.comment')?.textContent == 'See me' && !pending");
    assert_eq!([review.score("kim"), review.score("lee")], ["8", "9"]);
    assert_eq!(
        browser.value("[$('#comment').value, $('#mark-style').value]"),
        json!(["good effort", "9"])
    );

    eventually(|| review.get("students/lee.html").contains("good effort"));
    review.stop().ok();
    browser.wait_for("$('#status').value.startsWith('The review has stopped')");
    let review = Review::start(&desk);
    browser.go(&format!("{}students/lee.html", review.address));
    browser.wait_for("$('#comment').value == 'good effort' && !$('#status').value");
}

#[test]
fn a_decision_for_many_shows_who_moves_first() {
    if !has("chromium") {
        return;
    }
    let (desk, _) = graded();
    let review = Review::start(&desk);
    let mut browser = page(&desk, &review, "kim");
    browser.press("jg\r");
    browser.wait_for("$('#confirm').open");
    assert_eq!(
        browser.value("$('#confirm tbody').innerText.trim()"),
        "kim\t0\t100\t+100\nlee\t0\t100\t+100"
    );
    assert_eq!(review.score("lee"), "0");
    browser.press("\r");
    eventually(|| review.score("lee") == "100");
    browser.press("u");
    eventually(|| review.score("lee") == "0");
    browser.press("r");
    eventually(|| review.score("lee") == "100");
}

#[test]
fn two_tabs_undo_their_own_work_and_do_not_overwrite_each_other() {
    if !has("chromium") {
        return;
    }
    let (desk, _) = graded();
    let review = Review::start(&desk);
    let (mut first, mut second) = (page(&desk, &review, "kim"), page(&desk, &review, "kim"));
    second.press("m6");
    first.press("m50\r");
    eventually(|| review.score("kim") == "50");
    second.wait_for("$('.score').textContent == '50 / 100'");
    second.press("0\r");
    second.wait_for("$('#status').value.includes('changed elsewhere')");
    assert_eq!(
        (review.score("kim"), second.value("$('#mark-output').value")),
        ("50".into(), json!("60"))
    );

    second.press("\x1bnm20\r");
    eventually(|| review.score("lee") == "20");
    first.press("u");
    eventually(|| review.score("kim") == "0");
    assert_eq!(review.score("lee"), "20");
}

#[test]
fn marks_by_hand_keep_their_reason_and_are_flagged_when_overtaken() {
    let (desk, group) = graded();
    let review = Review::start(&desk);
    let mark = json!({ "kind": "mark", "student": "kim", "criterion": "output", "points": "70" });
    review.decide(json!({ "kind": "mark", "student": "kim", "criterion": "output", "points": "60", "comment": "One sign" }));
    review.decide(mark.clone());
    review.decide(json!({ "kind": "forgive", "group": group }));
    let page = review.get("students/kim.html");
    assert_has(&page, "value=\"One sign\"");
    assert_has(&page, "would now be 100");
    review.decide(json!({ "kind": "undo", "step": "2" }));

    desk.write("later/kim.c", edited(SUM, "a + b => a * b"));
    desk.run("regrade retake-report later").ok();
    eventually(|| review.get("students/kim.html").contains("to confirm it"));
    review.decide(mark);
    assert!(!review.get("students/kim.html").contains("to confirm it"));
}

#[test]
fn markers_share_a_class_and_their_decisions_join() {
    let (desk, _) = graded();
    desk.write(OVERRIDES, STYLE);
    for (marker, share, left, marks) in [
        ("Ann", 1, 2, ["kim", "park"]),
        ("Bo", 2, 1, ["lee", "park"]),
    ] {
        desk.shell(&format!("cp -r retake-report {marker}")).ok();
        let review = Review::with_options(
            &desk,
            &format!("{marker} --marker {marker} --share {share}/2"),
        );
        assert_has(&review.get(""), &format!("{left} of {left} student"));
        for student in marks {
            review.decide(json!({ "kind": "mark", "student": student, "criterion": "style", "points": share.to_string() }));
        }
        desk.write(&format!("{marker}.toml"), review.get("decisions.toml"));
    }
    let join = "regrade retake-report --overrides Ann.toml --overrides Bo.toml";
    desk.run(join).exits(2).says("Ann set style to 1");
    desk.edit(
        "Bo.toml",
        "\"park\"¶criterion = \"style\"¶set = 2 => \"park\"¶criterion = \"style\"¶set = 1",
    );
    desk.run(join).ok();
    assert_eq!(desk.report().scores(), [1.0, 2.0, 101.0].map(Some));
}

#[test]
fn the_gradebook_and_the_feedback_are_downloaded() {
    use base64::Engine;
    let (desk, _) = graded();
    let review = Review::start(&desk);
    let download = |path: &str, body: &str| {
        let reply = review.send(
            &format!(
                "POST /{}/{path} HTTP/1.1\r\nHost: {}",
                review.token, review.host
            ),
            body,
        );
        let parcel: serde_json::Value = serde_json::from_str(&reply.body).expect(&reply.body);
        base64::engine::general_purpose::STANDARD
            .decode(parcel["base64"].as_str().unwrap())
            .unwrap()
    };
    let sheet = download(
        "gradebook/plain/Lab",
        "Username,Lab 1 [Total Pts: 100 Score] |7\npark,\n",
    );
    assert_has(&String::from_utf8_lossy(&sheet), "park,100");
    let zip = zip::ZipArchive::new(std::io::Cursor::new(download("feedback/plain", ""))).unwrap();
    assert_eq!(zip.len(), 3);
}

#[test]
fn no_page_has_a_violation_under_axe() {
    let axe = std::env::var("AXE_SCRIPT")
        .and_then(|path| std::fs::read_to_string(path).or(Err(std::env::VarError::NotPresent)));
    if !has("chromium")
        || !is_installed("axe-core (name its axe.min.js in AXE_SCRIPT)", axe.is_ok())
    {
        return;
    }
    let desk = with_a_question();
    desk.write(
        "class/choi.c",
        edited(&desk.read("class/park.c"), "n > 0 => n >= 0"),
    );
    desk.grade("sign class");
    desk.write(OVERRIDES, STYLE);
    let review = Review::start(&desk);
    review.decide(json!({ "kind": "comment", "student": "choi", "comment": "Here", "file": "choi.c", "line": "2" }));
    let mut browser = Browser::open(&desk, &review.address);
    for (page, width) in [
        ("index.html", 1280),
        ("students/choi.html", 1280),
        ("students/kim.html", 400),
        ("summary.html", 400),
    ] {
        browser.resize(width);
        browser.go(&format!("{}{page}", review.address));
        browser.wait_for(&format!("location.href.endsWith('{page}')"));
        browser.value("document.querySelectorAll('details').forEach((it) => it.open = true)");
        assert_eq!(browser.violations(axe.as_ref().unwrap()), [""; 0], "{page}");
        assert_eq!(
            browser.value("document.documentElement.scrollWidth <= innerWidth"),
            true,
            "{page}"
        );
    }
}
