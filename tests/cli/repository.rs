//! The students' copy as a repository that shows its own feedback.

use crate::support::*;

#[test]
fn a_push_shows_the_feedback() {
    if !has("git") || !has("dpkg") {
        return;
    }
    let desk = Desk::with_sum_suite();
    desk.run("export suite sum --out template --github").ok();
    desk.json("template/.devcontainer/devcontainer.json");
    desk.shell("cd template; git init -q; git add .; git -c user.name=s -c user.email=s@example.org commit -qm Start; git clone -q . ../pushed").ok();
    let workflow = desk.read("pushed/.github/workflows/feedback.yml");
    let commands = Vec::from_iter(
        workflow
            .lines()
            .filter_map(|line| line.trim().strip_prefix("run: ")),
    );
    // The first step would install packages on this machine.
    desk.write("pushed/.retake-check/packages.txt", "dpkg\n");
    let push = || {
        desk.shell(&format!(
            "cd pushed; export GITHUB_STEP_SUMMARY=../summary.md; {}",
            commands.join("; ")
        ))
    };

    desk.write("pushed/sum.c", edited(SUM, "a + b => a - b"));
    push().exits(1);
    assert_has(&desk.read("summary.md"), "sum.c:6");
    desk.write("pushed/sum.c", SUM);
    push().ok().says("100 / 100");
    if has("actionlint") {
        desk.shell("cd pushed; actionlint").ok();
    }
}

#[test]
fn only_a_program_is_taken_for_another_processors_retake() {
    let desk = Desk::with_sum_suite();
    desk.write("retake.tar.gz", "");
    let export = desk.run("export gradescope sum --out a.zip --with-retake retake.tar.gz");
    export.exits(2).says("retake.tar.gz is not a program");
}
