//! Tests that drive the real binary and real compilers.

mod audit;
mod cheap_runs;
mod comparison;
mod diagnosis;
mod fair_marks;
mod hand_ins;
mod machine_trouble;
mod main_job;
mod meant_suite;
mod messages;
mod own_suites;
mod pages;
mod released;
mod repeatable;
mod reports;
mod right_work;
mod sandbox;
mod support;
mod visual_studio;
mod whose_mark;
mod wrong_work;
