//! What one decision in a review takes, by the size of the class.

use std::time::Instant;

use serde_json::json;

use crate::review_client::Review;
use crate::support::{Desk, SUM, edited};

const SIZES: [usize; 2] = [100, 1000];
const ROUNDS: usize = 101;

/// Every student has a comment already, so the file of decisions is as long as the class.
fn graded(size: usize) -> Desk {
    let (desk, mut comments) = (Desk::with_sum_suite(), String::new());
    for id in 0..size {
        desk.write(
            &format!("class/s{id}/sum.c"),
            edited(SUM, if id % 2 == 0 { "a + b => a - b" } else { "" }),
        );
        comments += &format!("[[override]]\nstudent = 's{id}'\ncomment = 'Seen'\n\n");
    }
    desk.write("retake-report/overrides.toml", comments);
    desk.grade("sum class");
    desk
}

/// From sending a mark to having the student's new page, as the browser does.
pub fn one_student() {
    let desks = SIZES.map(graded);
    let reviews = desks.each_ref().map(Review::start);
    for (name, points) in [("a first mark", "40"), ("a changed mark", "60")] {
        let mut times = [Vec::new(), Vec::new()];
        for round in 0..ROUNDS {
            for (review, times) in reviews.iter().zip(&mut times) {
                let (student, start) = (format!("s{}", round % SIZES[0]), Instant::now());
                review.decide(json!({ "kind": "mark", "student": student, "criterion": "output", "points": points }));
                review.get(&format!("students/{student}.html"));
                times.push(start.elapsed().as_secs_f64() * 1000.0);
            }
        }
        let [small, large] = times.map(|mut times| {
            times.sort_by(f64::total_cmp);
            times[ROUNDS / 2]
        });
        println!(
            "  {name:<16}{small:>7.2} ms of 100 {large:>7.2} ms of 1,000 {:>6.2}x",
            large / small
        );
    }
}
