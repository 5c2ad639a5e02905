//! Project tasks, run as `cargo xtask TASK`.

mod bench;
mod verify;

use std::path::{Path, PathBuf};

use clap::Parser;

/// Project tasks
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Check the answers on reference data, and print the digits reached
    Verify {
        /// A folder that holds nist/, cases/, data/ and files/
        dir: PathBuf,
    },
    /// Time the project beside its peers, and print the ratios
    Bench(bench::Options),
    /// Time one library call in a process of its own, for `bench`
    #[command(hide = true)]
    Time(bench::Call),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Verify { dir } => verify::run(&dir),
        Task::Bench(options) => bench::run(&options),
        Task::Time(call) => call.run(),
    }
}

/// A path within the checkout.
fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(path)
}
