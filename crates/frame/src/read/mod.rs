//! From a file to a [`Table`].

mod block;
mod decode;
mod fields;
mod layout;
mod run;
mod sample;
mod text;
mod totals;
mod workbook;

use std::{fs::File, io::Read, path::Path};

use crate::{Error, Problem, ReadOptions, Table};
use decode::TextStream;

impl Table {
    /// Reads the text file, workbook or pipe at `path`. Its contents decide which, not its name.
    ///
    /// `progress` is called now and then with the number of bytes read so far.
    pub fn open(path: &Path, options: &ReadOptions, progress: &(dyn Fn(u64) + Sync)) -> Result<Self, Error> {
        let name = path.display().to_string();
        let mut file = File::open(path).map_err(|error| Error::from(Problem::Io(error)).in_file(&name))?;
        let size = file.metadata().ok().map(|metadata| metadata.len());
        named(read(&mut file, size, options, progress), &name)
    }

    /// Reads text or a workbook from `reader`, as [`Table::open`] does. Errors call it `name`.
    pub fn from_reader(
        mut reader: impl Read,
        name: &str,
        options: &ReadOptions,
        progress: &(dyn Fn(u64) + Sync),
    ) -> Result<Self, Error> {
        named(read(&mut reader, None, options, progress), name)
    }
}

fn named(table: Result<Table, Error>, name: &str) -> Result<Table, Error> {
    let mut table = table.map_err(|error| error.in_file(name))?;
    table.file = name.to_owned();
    Ok(table)
}

fn read(
    source: &mut dyn Read,
    size: Option<u64>,
    options: &ReadOptions,
    progress: &dyn Fn(u64),
) -> Result<Table, Error> {
    let mut magic = Vec::new();
    source.take(4).read_to_end(&mut magic).map_err(Problem::from)?;
    let mut source = magic.as_slice().chain(source);
    let mut table = if workbook::is_workbook(&magic) {
        let (sheet, note) = workbook::sheet_as_text(source, options, progress)?;
        let options = ReadOptions { separator: Some(b'\t'), ..options.clone() };
        let mut table = text::read(TextStream::new(&mut sheet.as_slice(), &|_| {}), None, &options)?;
        table.notes.splice(..0, note);
        table
    } else if options.sheet.is_some() {
        return Err(Problem::NoSheets.into());
    } else {
        text::read(TextStream::new(&mut source, progress), size, options)?
    };
    totals::trim(&mut table);
    if table.rows == 0 {
        return Err(Problem::Empty.into());
    }
    Ok(table)
}
