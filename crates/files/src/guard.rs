//! What a job reads and writes.

use std::collections::HashMap;
use std::io::{self, ErrorKind};
use std::path::Path;

use same_file::Handle;

use crate::error::Error;
use crate::output::{Output, Route, replacement, temporary_file};
use crate::place::{Place, Resolved, resolve};

/// The files of one job. They are told apart by identity, so links and other spellings change nothing,
/// and they may be declared in any order.
///
/// Each has a role, a phrase such as `the data file` that stands for it in messages.
#[derive(Debug, Default)]
pub struct Guard {
    inputs: HashMap<Place, String>,
    outputs: HashMap<Place, String>,
    /// Messages may go anywhere but to a file that will be replaced.
    messages: Option<Place>,
}

impl Guard {
    /// For a job that prints nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// For a command, whose standard output and error may have been sent to files.
    pub fn with_standard_streams() -> Self {
        let printed = Place::of_handle(Handle::stdout()).map(|place| (place, "standard output".into()));
        Self {
            inputs: HashMap::new(),
            outputs: printed.into_iter().collect(),
            messages: Place::of_handle(Handle::stderr()),
        }
    }

    /// Declares a file that the job reads. One that does not exist is left for its reader to report.
    pub fn input(&mut self, role: &str, path: &Path) -> Result<(), Error> {
        self.read(role, path, Place::of_file(path))
    }

    /// Declares that the job reads standard input, which may be a file.
    pub fn standard_input(&mut self, role: &str) -> Result<(), Error> {
        self.read(role, Path::new("standard input"), Place::of_handle(Handle::stdin()))
    }

    /// Declares a file that the job will write, and checks that it can.
    ///
    /// A link is followed, even to a file that does not exist yet. A read-only file is refused. A pipe,
    /// a device, or a file named by its descriptor, such as `/dev/stdout`, is added to and not replaced.
    pub fn output(&mut self, role: &str, path: &Path) -> Result<Output, Error> {
        let place = Place::of_file(path);
        if let Some(input) = place.as_ref().and_then(|place| self.inputs.get(place)) {
            return Err(Error::OverInput { path: path.into(), input: input.clone(), output: role.into() });
        }
        let route = route(path, place.as_ref()).map_err(|cause| Error::File { path: path.into(), cause })?;
        let shared =
            |first: &str| Error::Shared { path: path.into(), first: first.into(), second: role.into() };
        let places: Vec<Place> = match &route {
            Route::Replace(name) => place.into_iter().chain([Place::of_path(name)]).collect(),
            Route::Append => place.into_iter().collect(),
            Route::StandardOutput | Route::StandardError => return Ok(Output { path: path.into(), route }),
        };
        if let Some(first) = places.iter().find_map(|place| self.outputs.get(place)) {
            return Err(shared(first));
        } else if self.messages.as_ref().is_some_and(|place| places.contains(place)) {
            return Err(shared("standard error"));
        }
        self.outputs.extend(places.into_iter().map(|place| (place, role.into())));
        Ok(Output { path: path.into(), route })
    }

    /// Creates a folder for outputs, with its parents, and checks that files can be made in it.
    pub fn folder(&self, path: &Path) -> Result<(), Error> {
        let created = std::fs::create_dir_all(path).and_then(|()| temporary_file(path));
        created.map(drop).map_err(|cause| Error::Folder { path: path.into(), cause })
    }

    fn read(&mut self, role: &str, path: &Path, place: Option<Place>) -> Result<(), Error> {
        if let Some(output) = place.as_ref().and_then(|place| self.outputs.get(place)) {
            return Err(Error::OverInput { path: path.into(), input: role.into(), output: output.clone() });
        }
        self.inputs.extend(place.map(|place| (place, role.into())));
        Ok(())
    }
}

fn route(path: &Path, place: Option<&Place>) -> io::Result<Route> {
    match path.metadata() {
        Ok(existing) if existing.is_dir() => return Err(ErrorKind::IsADirectory.into()),
        Ok(existing) if !existing.is_file() => return Ok(Route::Append),
        _ => {}
    }
    let is = |stream| place.is_some() && Place::of_handle(stream).as_ref() == place;
    Ok(match resolve(path)? {
        Resolved::Name(name) => replacement(&name).map(|_| Route::Replace(name))?,
        Resolved::Descriptor if is(Handle::stdout()) => Route::StandardOutput,
        Resolved::Descriptor if is(Handle::stderr()) => Route::StandardError,
        Resolved::Descriptor => Route::Append,
    })
}
