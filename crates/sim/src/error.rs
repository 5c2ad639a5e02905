//! What can go wrong, in words that name the remedy.

use std::fmt;

/// A fault in a study file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StudyError {
    /// The cause and its remedy.
    pub message: String,
    /// The line's number and text, if one line is at fault.
    pub line: Option<(usize, String)>,
}

impl StudyError {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), line: None }
    }
}

impl fmt::Display for StudyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.line {
            Some((number, text)) => write!(f, "line {number}: {}\n  {number} | {text}", self.message),
            None => f.write_str(&self.message),
        }
    }
}

impl std::error::Error for StudyError {}

/// Why a study could not be run, merged or replayed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The study is not valid.
    #[error(transparent)]
    Study(#[from] StudyError),
    /// Fixed predictors could not be decomposed.
    #[error("the predictors cannot be used: {0}")]
    Predictors(#[from] collinear_core::Error),
    /// No multiple of β gives the population R² that was asked for.
    #[error("beta = {beta} gives no signal on these predictors; use another beta, or beta_norm")]
    NoSignal {
        /// β's label.
        beta: String,
    },
    /// The pilot run found the precision out of reach.
    #[error(
        "that precision needs about {needed:.1e} replications where {cell}; ask for a coarser one, or give a count"
    )]
    Precision {
        /// The cell's description.
        cell: String,
        /// The count that it would take.
        needed: f64,
    },
    /// A study that was read back from storage lacks its data file and custom estimators.
    #[error("a stored study cannot run by itself; read its study file, and resume from that")]
    Stored,
    /// The text is not a stored run.
    #[error("it is damaged, or is not a stored run ({0})")]
    Damaged(String),
    /// The run was stored by a later release.
    #[error("it has format version {0}, which needs a later release of collinear")]
    Version(u32),
    /// The stored run is not the one to resume.
    #[error("it holds a study with another {0}")]
    OtherRun(&'static str),
    /// A shard is not of the form I/N.
    #[error("`{0}` is not a shard; write I/N with I from 1 to N, such as 2/8, and N at most 100000")]
    Shard(String),
    /// The parts given to a merge do not make one whole run.
    #[error("{0}")]
    Merge(String),
    /// The system would not start the threads.
    #[error("cannot start threads: {0}; allow more memory, or ask for fewer threads")]
    Threads(String),
    /// The progress callback asked to stop. The run keeps what it has done, and can go on.
    #[error("the run was cancelled")]
    Cancelled,
    /// Results were asked of a run that is not whole.
    #[error("the run is not complete; finish it, and merge its shards if it has any")]
    Incomplete,
}

/// "did you mean …", or else the choices.
pub(crate) fn suggest(unknown: &str, known: &[impl AsRef<str>]) -> String {
    let known = known.iter().map(AsRef::as_ref);
    match collinear_syntax::nearest(unknown, known.clone()) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => format!("the choices are {}", known.collect::<Vec<_>>().join(", ")),
    }
}
