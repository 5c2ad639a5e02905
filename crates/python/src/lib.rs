//! `pycollinear._native`, the compiled part of the Python package. It converts values and runs jobs;
//! the statistics are in the other crates. `python/pycollinear/_native.pyi` describes it to Python.
#![cfg(feature = "extension")]

// Each module uses only those above it.
mod error;
mod job;
mod keywords;
mod matrix;

mod report;
mod table;

mod model;
mod partitioned;
mod study;
mod verbs;

use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use pyo3::prelude::*;

/// It keeps freed memory for the next fit, and asks for large pages.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Runs the `collinear` program, which was started as `program`, and returns its exit status.
#[pyfunction]
fn run_program(py: Python<'_>, program: PathBuf, arguments: Vec<OsString>) -> u8 {
    let status = py.detach(|| collinear::run_as(program, arguments));
    std::io::stdout().flush().ok();
    (0..=u8::MAX).find(|&number| ExitCode::from(number) == status).unwrap_or(1)
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        model::{Model, Request},
        partitioned::{Partitioned, Summary},
        report::{Report, write},
        run_program,
        study::simulate,
        verbs::{SavedFit, compare, diagnose, fit},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
