//! The libraries' errors as Python's ordinary exceptions.

use std::io;

use collinear_frame::Problem;
use collinear_syntax::Dialect;
use pyo3::PyErr;
use pyo3::exceptions::{PyMemoryError, PyValueError};

pub type Result<T> = std::result::Result<T, Error>;

/// An exception that any thread can make.
pub struct Error(PyErr);

impl Error {
    /// A `ValueError`.
    pub fn value(message: impl ToString) -> Self {
        Self(PyValueError::new_err(message.to_string()))
    }

    /// The kind of `OSError` that suits the `cause`, such as `FileNotFoundError`.
    pub fn system(cause: &io::Error, message: impl ToString) -> Self {
        Self(io::Error::new(cause.kind(), message.to_string()).into())
    }
}

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        error.0
    }
}

impl From<PyErr> for Error {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<collinear_core::Error> for Error {
    fn from(error: collinear_core::Error) -> Self {
        Self::value(error)
    }
}

impl From<collinear_frame::Error> for Error {
    fn from(error: collinear_frame::Error) -> Self {
        let message = error.message(Dialect::Python);
        match error {
            collinear_frame::Error::Data { problem: Problem::Io(cause), .. } => Self::system(&cause, message),
            collinear_frame::Error::Data { problem: Problem::OutOfMemory, .. } => {
                Self(PyMemoryError::new_err(message))
            }
            _ => Self::value(message),
        }
    }
}

impl From<collinear_files::Error> for Error {
    fn from(error: collinear_files::Error) -> Self {
        match &error {
            collinear_files::Error::File { cause, .. } => Self::system(cause, &error),
            _ => Self::value(error),
        }
    }
}

impl From<collinear_analysis::Error> for Error {
    fn from(error: collinear_analysis::Error) -> Self {
        Self::value(error)
    }
}

impl From<collinear_sim::Error> for Error {
    fn from(error: collinear_sim::Error) -> Self {
        Self::value(error)
    }
}
