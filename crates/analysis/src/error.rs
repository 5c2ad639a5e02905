//! What stops an analysis.

/// Why an analysis could not be made. The text names the place, the cause and the remedy, with any
/// option spelled for the caller's dialect.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The options contradict each other, whatever the data.
    #[error("{0}")]
    Usage(String),
    /// The data, or a saved fit, cannot serve.
    #[error("{0}")]
    Input(String),
    /// A watcher broke off the work.
    #[error("the work was cancelled")]
    Cancelled,
}
