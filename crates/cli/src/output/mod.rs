//! Standard output, standard error and files. Nothing here panics on a closed or full destination.
//!
//! A command tells its [`guard`] what it reads, and gets from it the only means of writing a file.

mod folder;

use std::collections::BTreeSet;
use std::fmt::{self, Display};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use anyhow::{Result, anyhow};
use collinear_files::{Guard, explain};
use collinear_report::Figure;
use rayon::prelude::*;

use crate::progress;
pub use folder::{Folder, Named};

/// The reader of standard output has gone, as `head` does. The program ends quietly.
#[derive(Debug)]
pub struct ClosedPipe;

impl Display for ClosedPipe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("standard output was closed")
    }
}

impl std::error::Error for ClosedPipe {}

/// The guard of a command that reads these files, each with its role. `-` is standard input.
pub fn guard(inputs: &[(&str, &Path)]) -> Result<Guard> {
    let mut guard = Guard::with_standard_streams();
    for &(role, path) in inputs {
        if path == Path::new("-") { guard.standard_input(role) } else { guard.input(role, path) }?;
    }
    Ok(guard)
}

/// Writes a result to standard output.
pub fn print(text: impl AsRef<[u8]>) -> Result<()> {
    let mut stdout = io::stdout().lock();
    let written = progress::aside(|| stdout.write_all(text.as_ref()).and_then(|()| stdout.flush()));
    written.map_err(|error| match error.kind() {
        ErrorKind::BrokenPipe => ClosedPipe.into(),
        _ => anyhow!("cannot write to standard output: {}", explain(&error)),
    })
}

/// Writes a line to standard error, without any control character that came from a file.
pub fn tell(message: impl Display) {
    let message = message.to_string().replace(|c: char| c.is_control() && c != '\n', " ");
    progress::aside(|| writeln!(io::stderr(), "{message}")).ok();
}

/// Writes a warning to standard error.
pub fn warn(message: impl Display) {
    tell(format_args!("warning: {message}"));
}

/// Each figure in every format, named `prefix` and then its own name. It warns of text that no font has.
pub fn figure_files<'a>(prefix: &str, figures: impl IntoIterator<Item = &'a Figure>) -> Vec<Named> {
    let drawn = figures.into_iter().collect::<Vec<_>>().into_par_iter().map(|figure| {
        let drawing = figure.draw();
        let files = [("png", drawing.png()), ("pdf", drawing.pdf()), ("svg", drawing.svg().into_bytes())]
            .map(|(extension, contents)| (format!("{prefix}{}.{extension}", figure.name()), contents));
        (files, drawing.missing_text().into_iter().map(String::from).collect::<Vec<_>>())
    });
    let (files, missing): (Vec<_>, Vec<_>) = drawn.unzip();
    let missing: BTreeSet<String> = missing.into_iter().flatten().collect();
    if !missing.is_empty() {
        let examples: Vec<String> = missing.iter().take(3).map(|text| format!("`{text}`")).collect();
        warn(format_args!(
            "No installed font has the script of {}{}, so the PNG and PDF figures show boxes there. Install one, such \
             as a Noto font, or use the SVG.",
            examples.join(", "),
            if missing.len() > examples.len() { " and others" } else { "" },
        ));
    }
    files.into_iter().flatten().collect()
}
