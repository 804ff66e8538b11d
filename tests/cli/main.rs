//! Tests that drive the real binary and real compilers.

mod audit;
mod fair_marks;
mod hand_ins;
mod main_job;
mod messages;
mod own_suites;
mod pages;
mod released;
mod repeatable;
mod reports;
mod sandbox;
mod support;
mod visual_studio;
