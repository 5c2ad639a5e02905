//! The `collinear` program.

fn main() -> std::process::ExitCode {
    collinear::run(std::env::args_os())
}
