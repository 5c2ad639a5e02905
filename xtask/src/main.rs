//! Project tasks, run as `cargo xtask TASK`.

mod bench;
mod calibrate;
mod verify;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;

/// As in the program and the Python package.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Project tasks
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Run the 2019 paper's study again, and judge its claims
    #[command(disable_help_flag = true)]
    Reproduce {
        /// The options of `collinear reproduce`
        #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
        options: Vec<OsString>,
    },
    /// Check the answers on reference data, and print the digits reached
    Verify {
        /// A folder that holds nist/, cases/, data/ and files/
        dir: PathBuf,
    },
    /// Simulate how well the defaults predict, and whether claimed errors and intervals hold
    Calibrate(calibrate::Options),
    /// Time the project beside its peers, and print the ratios
    Bench(bench::Options),
    /// Time one library call in a process of its own, for `bench`
    #[command(hide = true)]
    Time(bench::Call),
}

fn main() -> anyhow::Result<ExitCode> {
    let outcome = match Task::parse() {
        Task::Reproduce { options } => {
            return Ok(collinear::run(["collinear".into(), "reproduce".into()].into_iter().chain(options)));
        }
        Task::Verify { dir } => verify::run(&dir),
        Task::Calibrate(options) => calibrate::run(&options),
        Task::Bench(options) => bench::run(&options),
        Task::Time(call) => call.run(),
    };
    outcome.map(|()| ExitCode::SUCCESS)
}

/// A path within the checkout.
fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(path)
}
