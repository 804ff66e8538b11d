//! The `retake` command.

fn main() -> std::process::ExitCode {
    retake::run(std::env::args_os())
}
