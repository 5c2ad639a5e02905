//! A job's progress, on Python's standard error.

use std::time::{Duration, Instant};

use collinear_report::Meter;
use pyo3::prelude::*;

/// A job that is over this soon shows nothing.
const QUIET: Duration = Duration::from_millis(500);

/// Stands for `_notices.ProgressLine`, which only a long job pays to make.
pub struct ProgressLine<'py> {
    py: Python<'py>,
    is_wanted: Option<bool>,
    began: Instant,
    line: Option<Bound<'py, PyAny>>,
}

impl<'py> ProgressLine<'py> {
    pub fn new(py: Python<'py>, is_wanted: Option<bool>) -> Self {
        Self { py, is_wanted, began: Instant::now(), line: None }
    }

    pub fn show(&mut self, meter: &Meter) -> PyResult<()> {
        if self.line.is_none() && self.began.elapsed() >= QUIET {
            let notices = self.py.import("pycollinear._notices")?;
            self.line = Some(notices.call_method1("ProgressLine", (self.is_wanted,))?);
        }
        self.line.iter().try_for_each(|line| line.call_method1("show", (meter.to_string(),)).map(drop))
    }

    pub fn clear(self) -> PyResult<()> {
        self.line.iter().try_for_each(|line| line.call_method0("clear").map(drop))
    }
}
