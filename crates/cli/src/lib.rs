#![doc = include_str!("../README.md")]

mod analysis;
mod completions;
mod output;
mod progress;
mod reading;
mod study;

use std::error::Error as _;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

pub use study::study_data;

/// Linear regression with collinear predictors: diagnose, fit, compare, predict and simulate.
#[derive(Parser)]
#[command(name = "collinear", bin_name = "collinear", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Analysis(Box<analysis::Command>),
    #[command(flatten)]
    Study(Box<study::Command>),
    #[command(flatten)]
    Completions(completions::Command),
}

impl Command {
    fn run(self) -> anyhow::Result<()> {
        start_threads(if let Self::Study(command) = &self { command.threads() } else { None })?;
        match self {
            Self::Analysis(command) => command.run(),
            Self::Study(command) => command.run(),
            Self::Completions(command) => command.run(Arguments::command()),
        }
    }
}

/// rayon would panic later if it could not. An error with no source means that they already run.
fn start_threads(count: Option<u16>) -> anyhow::Result<()> {
    match rayon::ThreadPoolBuilder::new().num_threads(count.map_or(0, usize::from)).build_global() {
        Err(error) if error.source().is_some() => {
            anyhow::bail!(
                "cannot start threads: {error}; allow more memory, or ask for fewer, as RAYON_NUM_THREADS=1 does"
            )
        }
        _ => Ok(()),
    }
}

/// As [`run`], inside another executable such as Python's. The scripts that it writes start `program`.
pub fn run_as(program: PathBuf, arguments: Vec<OsString>) -> ExitCode {
    study::PROGRAM.get_or_init(|| program);
    run(arguments)
}

/// Runs the program on a command line, whose first word is the program's name.
pub fn run(arguments: impl IntoIterator<Item: Into<OsString> + Clone>) -> ExitCode {
    let outcome = Arguments::try_parse_from(arguments).map_err(Into::into).and_then(|it| it.command.run());
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    if let Some(usage) = error.downcast_ref::<clap::Error>() {
        usage.print().ok();
        ExitCode::from(usage.exit_code() as u8)
    } else if let Some(collinear_analysis::Error::Usage(message)) = error.downcast_ref() {
        output::tell(format_args!("error: {message}"));
        ExitCode::from(2)
    } else if error.is::<output::ClosedPipe>() {
        ExitCode::SUCCESS
    } else {
        output::tell(format_args!("error: {error:#}"));
        ExitCode::FAILURE
    }
}
