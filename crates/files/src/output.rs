//! Writing a file whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::error::Error;

const TEMPORARY_NAME: (&str, &str) = (".collinear-", ".tmp");

/// Leave to write one file, from [`Guard::output`](crate::Guard::output).
#[derive(Clone, Debug)]
pub struct Output {
    pub(crate) path: PathBuf,
    pub(crate) route: Route,
}

#[derive(Clone, Debug)]
pub(crate) enum Route {
    /// A finished temporary file takes this name, which is past any links.
    Replace(PathBuf),
    /// A pipe, a device or an inherited file is added to.
    Append,
    /// Opened afresh, these would have a second position in their file, and write over themselves.
    StandardOutput,
    StandardError,
}

impl Output {
    /// The path as it was given.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Writes the file. After any failure, what it held is intact.
    pub fn write(&self, contents: impl AsRef<[u8]>) -> Result<(), Error> {
        self.write_with(|file| file.write_all(contents.as_ref()))
    }

    /// As [`write`](Self::write), for contents that are made piece by piece. The writer is buffered.
    pub fn write_with(&self, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Error> {
        let buffered = |sink: &mut dyn Write| {
            let mut sink = BufWriter::with_capacity(1 << 16, sink);
            fill(&mut sink).and_then(|()| sink.flush())
        };
        self.report(match &self.route {
            Route::Replace(name) => replace(name, buffered),
            Route::Append => {
                File::options().append(true).open(&self.path).and_then(|mut it| buffered(&mut it))
            }
            Route::StandardOutput => buffered(&mut io::stdout().lock()),
            Route::StandardError => buffered(&mut io::stderr().lock()),
        })
    }

    /// Removes the file, if there is one.
    pub fn remove(&self) -> Result<(), Error> {
        match &self.route {
            Route::Replace(name) if name.exists() => self.report(fs::remove_file(name)),
            _ => Ok(()),
        }
    }

    fn report(&self, outcome: io::Result<()>) -> Result<(), Error> {
        outcome.map_err(|cause| Error::File { path: self.path.clone(), cause })
    }
}

fn replace(name: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut file = replacement(name)?;
    fill(file.as_file_mut())?;
    file.as_file().sync_data()?;
    file.persist(name).map(drop).map_err(|failure| failure.error)
}

/// An empty file that may take the place of `name`, with its permissions.
pub(crate) fn replacement(name: &Path) -> io::Result<NamedTempFile> {
    let file = temporary_file(name.parent().unwrap_or(name))?;
    if let Ok(existing) = name.metadata() {
        // A rename asks nothing of the file that it replaces, and opening refuses nothing to root.
        if existing.permissions().readonly() {
            return Err(ErrorKind::PermissionDenied.into());
        }
        File::options().append(true).open(name)?;
        file.as_file().set_permissions(existing.permissions())?;
    }
    Ok(file)
}

/// Made like any other file, so that it gets the usual permissions.
pub(crate) fn temporary_file(folder: &Path) -> io::Result<NamedTempFile> {
    let (prefix, suffix) = TEMPORARY_NAME;
    tempfile::Builder::new().prefix(prefix).suffix(suffix).make_in(folder, |path| File::create_new(path))
}

/// Removes the half-written files of a process that was killed, from a folder that no other is using.
pub fn remove_leftovers(folder: &Path) {
    let (prefix, suffix) = TEMPORARY_NAME;
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().to_str().is_some_and(|name| name.starts_with(prefix) && name.ends_with(suffix)) {
            fs::remove_file(entry.path()).ok();
        }
    }
}
