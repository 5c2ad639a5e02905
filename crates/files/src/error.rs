//! Why a file is not written.

use std::io::{self, ErrorKind};
use std::path::PathBuf;

/// A refusal or a failure. Either way, what the path held is intact.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An output is one of the job's inputs.
    #[error("{} is {input}, and {output} would be written to it; choose another path", path.display())]
    OverInput {
        /// The file.
        path: PathBuf,
        /// What it is read as.
        input: String,
        /// What would be written.
        output: String,
    },
    /// Two outputs are one file.
    #[error("{first} and {second} would both go to {}; give each its own file", path.display())]
    Shared {
        /// The file.
        path: PathBuf,
        /// The output that was declared first.
        first: String,
        /// The other.
        second: String,
    },
    /// A file cannot be written.
    #[error("cannot write {}: {}", path.display(), explain(cause))]
    File {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// A folder cannot be made or written in.
    #[error("cannot write in the folder {}: {}", path.display(), explain(cause))]
    Folder {
        /// The folder.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
}

/// The cause of a failed write, with its remedy if it has one.
pub fn explain(cause: &io::Error) -> String {
    match cause.kind() {
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => {
            "the disk is full; free some space and run again".into()
        }
        ErrorKind::AlreadyExists => "a file has that name; choose another path".into(),
        ErrorKind::NotFound => "its folder does not exist; create it or choose another path".into(),
        ErrorKind::PermissionDenied => "it is read-only; make it writable, or choose another path".into(),
        kind @ (ErrorKind::IsADirectory | ErrorKind::NotADirectory | ErrorKind::ReadOnlyFilesystem) => {
            format!("{kind}; choose another path")
        }
        _ => cause.to_string(),
    }
}
