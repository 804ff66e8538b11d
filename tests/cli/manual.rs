//! The pages of the manual that are examples: every command runs, and prints what the page shows.

use crate::support::*;

fn follow(page: &str) -> Desk {
    let desk = Desk::new();
    let text = std::fs::read_to_string(repository("docs").join(page)).unwrap();
    let mut last: Option<Ran> = None;
    for block in text.split("```").skip(1).step_by(2) {
        last = match block.split_once('\n').unwrap() {
            ("sh", script) => Some(desk.shell(script).ok()),
            ("text", shown) => Some(last.unwrap().says(shown)),
            _ => last,
        };
    }
    desk
}

#[test]
fn the_tutorial() {
    let exported = files_under(&follow("tutorial.md").path("scores-for-students"));
    let holds = |text: &str| {
        exported.iter().any(|(name, bytes)| {
            name.contains(text) || String::from_utf8_lossy(bytes).contains(text)
        })
    };
    assert!(holds("passing") && !holds("boundary") && !holds("#include") && !holds("pass mark"));
}

#[test]
fn random_programs() {
    let report = follow("random.md").report();
    report.assert_scores(&[
        ("scaled", 100.0),
        ("seven-faces", 75.0),
        ("always-four", 50.0),
    ]);
}

#[test]
fn functions_and_tests() {
    if has("python3") {
        let report = Report(follow("functions.md").json("tested-report/report.json"));
        report.assert_scores(&[("prints", 90.0), ("sorts-in-place", 81.0)]);
    }
}

#[test]
fn course_material() {
    if has("ruff") && has_python_module("pandas") && has_python_module("matplotlib") {
        let report = Report(follow("material.md").json("lab-1-report/report.json"));
        report.assert_scores(&[("lab-1-ada", 100.0), ("lab-1-ben", 0.0)]);
    }
}

#[test]
fn builds_and_projects() {
    if has("make") {
        assert_has(&follow("builds.md").report().reasons("untidy"), "unused");
    }
}

#[test]
fn contest_problems() {
    follow("contests.md")
        .report()
        .assert_scores(&[("wide", 100.0), ("narrow", 30.0)]);
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let link = regex::Regex::new(r"\]\(([^)#:]*)(?:#([^)]*))?\)").unwrap();
    let slug = |heading: &str| {
        heading
            .trim_start_matches(['#', ' '])
            .to_lowercase()
            .replace(' ', "-")
            .replace(
                |letter: char| !letter.is_alphanumeric() && letter != '-',
                "",
            )
    };
    let docs = std::fs::read_dir(repository("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    for page in docs
        .filter(|path| path.extension().is_some_and(|it| it == "md"))
        .chain([repository("README.md")])
    {
        for found in link.captures_iter(&std::fs::read_to_string(&page).unwrap()) {
            let target = if found[1].is_empty() {
                page.clone()
            } else {
                page.with_file_name(&found[1])
            };
            assert!(target.exists(), "{}: {}", page.display(), &found[0]);
            if let Some(anchor) = found.get(2) {
                let text = std::fs::read_to_string(target).unwrap();
                assert!(
                    text.lines()
                        .any(|line| line.starts_with('#') && slug(line) == anchor.as_str()),
                    "{}: {}",
                    page.display(),
                    &found[0]
                );
            }
        }
    }
}
