//! `junit.xml`: a test suite for each submission, and a test for each criterion.

use anyhow::Result;
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::class::Report;
use crate::score::{CriterionReport, SubmissionReport};
use crate::text::printable;

pub fn render(report: &Report) -> Result<Vec<u8>> {
    let mut junit = quick_junit::Report::new(printable(&report.suite));
    for work in &report.submissions {
        let mut suite = TestSuite::new(printable(&work.id));
        suite.add_property(("score", work.score_text().as_str()));
        suite.add_properties(
            work.late
                .iter()
                .map(|late| quick_junit::Property::new("late", late.describe())),
        );
        suite.add_test_cases(work.criteria.iter().map(|criterion| test(work, criterion)));
        junit.add_test_suite(suite);
    }
    let mut xml = Vec::new();
    junit.serialize(&mut xml)?;
    Ok(xml)
}

fn test(work: &SubmissionReport, criterion: &CriterionReport) -> TestCase {
    let (mut status, message, reasons) = match criterion.score {
        None => (
            TestCaseStatus::non_success(NonSuccessKind::Error),
            "not graded".into(),
            work.review.clone(),
        ),
        Some(score) if score == criterion.max_score => {
            (TestCaseStatus::success(), String::new(), Vec::new())
        }
        Some(score) => {
            let reasons = work
                .findings_in(&criterion.id)
                .map(|finding| format!("{}: {}", finding.summary, finding.message));
            (
                TestCaseStatus::non_success(NonSuccessKind::Failure),
                format!("{score} of {} points", criterion.max_score),
                reasons.collect(),
            )
        }
    };
    status
        .set_message(message)
        .set_description(printable(&reasons.join("\n")));
    let mut test = TestCase::new(printable(&criterion.id), status);
    test.set_classname(printable(&work.id));
    let overrides: Vec<_> = work
        .overrides
        .iter()
        .filter(|made| made.criterion == criterion.id)
        .map(|made| printable(&made.describe()))
        .collect();
    if !overrides.is_empty() {
        test.set_system_out(overrides.join("\n"));
    }
    test
}
