//! Standard output, standard error and files. Nothing here panics on a closed or full destination.

use std::fmt::{self, Display};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use collinear_report::Figure;
use rayon::prelude::*;
use tempfile::NamedTempFile;

const TEMPORARY_NAME: (&str, &str) = (".collinear-", ".tmp");

/// The reader of standard output has gone, as `head` does. The program ends quietly.
#[derive(Debug)]
pub struct ClosedPipe;

impl Display for ClosedPipe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("standard output was closed")
    }
}

impl std::error::Error for ClosedPipe {}

/// Writes a result to standard output.
pub fn print(text: impl AsRef<[u8]>) -> Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(text.as_ref()).and_then(|()| stdout.flush()).map_err(|error| match error.kind() {
        ErrorKind::BrokenPipe => ClosedPipe.into(),
        _ => explained(error).context("cannot write to standard output"),
    })
}

/// Writes a line to standard error, without any control character that came from a file.
pub fn tell(message: impl Display) {
    let message = message.to_string().replace(|c: char| c.is_control() && c != '\n', " ");
    writeln!(io::stderr(), "{message}").ok();
}

/// Writes a warning to standard error.
pub fn warn(message: impl Display) {
    tell(format_args!("warning: {message}"));
}

/// Creates a folder and its parents, and checks that files can be made in it.
pub fn create_folder(path: &Path) -> Result<()> {
    let created = fs::create_dir_all(path).and_then(|()| temporary_file(path));
    created
        .map(drop)
        .map_err(explained)
        .with_context(|| format!("cannot write in the folder {}", path.display()))
}

/// Checks that [`write_file`] has somewhere to write.
pub fn check_writable(path: &Path) -> Result<()> {
    let checked = match fs::metadata(path) {
        Ok(existing) if existing.is_dir() => Err(ErrorKind::IsADirectory.into()),
        Ok(existing) if !existing.is_file() => Ok(()),
        _ => temporary_file(path.parent().unwrap_or(Path::new(""))).map(drop),
    };
    checked.map_err(explained).with_context(|| format!("cannot write {}", path.display()))
}

/// Writes a file whole or not at all: after any failure, what the path held is intact.
pub fn write_file(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    replace(path, contents.as_ref())
        .map_err(explained)
        .with_context(|| format!("cannot write {}", path.display()))
}

/// Writes each figure into a folder, as NAME.png and NAME.svg.
pub fn write_figures<'a>(folder: &Path, figures: impl IntoIterator<Item = &'a Figure>) -> Result<()> {
    figures.into_iter().collect::<Vec<_>>().into_par_iter().try_for_each(|figure| {
        write_file(&folder.join(format!("{}.png", figure.name())), figure.png())?;
        write_file(&folder.join(format!("{}.svg", figure.name())), figure.svg())
    })
}

fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|it| !it.is_file()) {
        // A device or a pipe must be written to, not replaced.
        return fs::write(path, contents);
    }
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let mut file = temporary_file(path.parent().unwrap_or(Path::new("")))?;
    if let Some(existing) = existing {
        file.as_file().set_permissions(existing.permissions())?;
    }
    file.as_file_mut().write_all(contents)?;
    file.as_file().sync_data()?;
    file.persist(path).map(drop).map_err(|failure| failure.error)
}

/// Made like any other file, so that it gets the usual permissions.
fn temporary_file(folder: &Path) -> io::Result<NamedTempFile> {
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

/// Adds the remedy to the causes that have one.
fn explained(error: io::Error) -> anyhow::Error {
    match error.kind() {
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => {
            anyhow!("the disk is full; free some space and run again")
        }
        ErrorKind::AlreadyExists => anyhow!("a file has that name; choose another path"),
        ErrorKind::NotFound => anyhow!("its folder does not exist; create it or choose another path"),
        ErrorKind::PermissionDenied
        | ErrorKind::IsADirectory
        | ErrorKind::NotADirectory
        | ErrorKind::ReadOnlyFilesystem => {
            anyhow!("{}; choose another path", error.kind())
        }
        _ => error.into(),
    }
}
