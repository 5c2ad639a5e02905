//! The ways in which a table comes to be.

use std::{
    fmt,
    fs::File,
    io::{Read, Seek},
    ops::ControlFlow,
    path::Path,
};

use super::{
    decode::{Progress, TextStream},
    margins, text, workbook,
};
use crate::{
    Column, Error, Numbering, Problem, ReadOptions, Table, cell::Notation, column::Stored, limits,
    lines::Lines,
};

/// Reads text files, workbooks and Parquet files. Their contents decide which, not their names.
///
/// ```
/// use std::ops::ControlFlow;
/// use collinear_frame::{ReadOptions, Reader};
///
/// let options = ReadOptions::default();
/// let table = Reader::new(&options).read("y,x\n1,2\n3,5\n".as_bytes(), "example")?;
/// assert_eq!((table.rows(), table.names().collect()), (2, vec!["y", "x"]));
///
/// let impatient = Reader::new(&options).watch(&|_| ControlFlow::Break(()));
/// assert!(impatient.read("y,x\n1,2\n".as_bytes(), "example").is_err());
/// # Ok::<(), collinear_frame::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    options: &'a ReadOptions,
    watcher: &'a (dyn Fn(u64) -> ControlFlow<()> + Sync),
}

impl<'a> Reader<'a> {
    /// A reader that reports no progress.
    pub fn new(options: &'a ReadOptions) -> Self {
        Self { options, watcher: &|_| ControlFlow::Continue(()) }
    }

    /// Calls `watcher` now and then with the number of bytes read so far. If it breaks, reading ends with
    /// [`Problem::Cancelled`].
    pub fn watch(self, watcher: &'a (dyn Fn(u64) -> ControlFlow<()> + Sync)) -> Self {
        Self { watcher, ..self }
    }

    /// Reads the file or pipe at `path`.
    pub fn open(self, path: &Path) -> Result<Table, Error> {
        let table =
            File::open(path).map_err(|error| Problem::Io(error).into()).and_then(|file| self.file(file));
        finished(table, &path.display().to_string(), self.options)
    }

    /// Reads from `source`. Errors call it `name`.
    pub fn read(self, mut source: impl Read, name: &str) -> Result<Table, Error> {
        finished(self.cells(&mut source, None), name, self.options)
    }

    fn file(self, mut file: File) -> Result<Table, Error> {
        let size = file.metadata().ok().filter(|metadata| metadata.is_file()).map(|metadata| metadata.len());
        let table = self.cells(&mut &file, size.map(|size| (&file, size)))?;
        // Codes such as 250.00 may have been read as numbers before V45 showed what they are.
        let codes = text::codes_without_spellings(&table);
        if codes.is_empty() || size.is_none() || file.rewind().is_err() {
            return Ok(table);
        }
        drop(table);
        let options = &ReadOptions {
            verbatim: [codes, self.options.verbatim.clone()].concat(),
            ..self.options.clone()
        };
        Reader { options, ..self }.cells(&mut &file, size.map(|size| (&file, size)))
    }

    /// If `source` is an ordinary file, `file` has it and its size.
    fn cells(self, source: &mut dyn Read, file: Option<(&File, u64)>) -> Result<Table, Error> {
        let progress = |bytes| (self.watcher)(bytes).continue_value().ok_or(Problem::Cancelled);
        let mut magic = Vec::new();
        source.take(5).read_to_end(&mut magic).map_err(Problem::from)?;
        let mut source = magic.as_slice().chain(source);
        if workbook::is_workbook(&magic) {
            let bytes = whole(source.take(limits::WORKBOOK_BYTES as u64 + 1), &progress)?;
            if bytes.len() > limits::WORKBOOK_BYTES {
                let limit = limits::WORKBOOK_BYTES >> 20;
                return Err(Problem::Workbook(format!("it is over the limit of {limit} MiB")).into());
            }
            workbook::read(&bytes, self.options, &progress)
        } else if self.options.sheet.is_some() {
            Err(Problem::NoSheets.into())
        } else if is_parquet(&magic) {
            numbered_rows(parquet_columns(source, file, &progress)?, self.options)
        } else {
            text::read(
                TextStream::new(&mut source, self.options.encoding.as_deref(), &progress)?,
                file.map(|(_, size)| size),
                self.options,
            )
        }
    }
}

/// A column's name could start with `PAR1`, but the bytes of a page's header could not follow it.
fn is_parquet(magic: &[u8]) -> bool {
    magic.starts_with(b"PAR1")
        && magic.get(4).is_some_and(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace())
}

#[cfg(feature = "parquet")]
fn parquet_columns(
    source: impl Read,
    file: Option<(&File, u64)>,
    progress: Progress,
) -> Result<Vec<Column>, Error> {
    use super::parquet::{Source, columns};
    if let Some((file, size)) = file {
        return columns(Source::File(file.try_clone().map_err(Problem::from)?.into(), size), progress);
    }
    let bytes = whole(source, progress)?;
    let size = bytes.len() as u64;
    columns(Source::Memory(bytes.into()), &|_| progress(size))
}

#[cfg(not(feature = "parquet"))]
fn parquet_columns(_: impl Read, _: Option<(&File, u64)>, _: Progress) -> Result<Vec<Column>, Error> {
    Err(Problem::NoParquet.into())
}

/// All of `source`, for a format that is not read from its start.
fn whole(mut source: impl Read, progress: Progress) -> Result<Vec<u8>, Problem> {
    let mut bytes = Vec::new();
    while source.by_ref().take(8 << 20).read_to_end(&mut bytes)? > 0 {
        progress(bytes.len() as u64)?;
    }
    Ok(bytes)
}

impl fmt::Debug for Reader<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Reader").field("options", self.options).finish_non_exhaustive()
    }
}

impl Table {
    /// Short for [`Reader::open`], with a `progress` callback that cannot cancel.
    pub fn open(path: &Path, options: &ReadOptions, progress: &(dyn Fn(u64) + Sync)) -> Result<Self, Error> {
        Reader::new(options).watch(&never_cancelling(progress)).open(path)
    }

    /// Short for [`Reader::read`], with a `progress` callback that cannot cancel.
    pub fn from_reader(
        reader: impl Read,
        name: &str,
        options: &ReadOptions,
        progress: &(dyn Fn(u64) + Sync),
    ) -> Result<Self, Error> {
        Reader::new(options).watch(&never_cancelling(progress)).read(reader, name)
    }

    /// A table of equally long `columns`, whose rows count from 1. Errors call it `name`.
    ///
    /// ```
    /// use collinear_frame::{Column, Model, ReadOptions, Table};
    ///
    /// let columns = vec![
    ///     Column::numbers("y", vec![1.5, f64::NAN, 4.0, 2.0]),
    ///     Column::categories("size", &[Some(1), Some(0), Some(0), Some(1)], vec!["small".into(), "large".into()]),
    /// ];
    /// let table = Table::from_columns("trial", columns, &ReadOptions::default())?;
    /// let design = table.design(&Model::Response("y".into()))?;
    /// assert_eq!((design.terms, design.lines), (vec!["sizelarge".into()], vec![1, 3, 4]));
    /// # Ok::<(), collinear_frame::Error>(())
    /// ```
    pub fn from_columns(name: &str, columns: Vec<Column>, options: &ReadOptions) -> Result<Self, Error> {
        finished(numbered_rows(columns, options), name, options)
    }
}

fn never_cancelling(progress: &(dyn Fn(u64) + Sync)) -> impl Fn(u64) -> ControlFlow<()> + Sync {
    move |bytes| {
        progress(bytes);
        ControlFlow::Continue(())
    }
}

fn numbered_rows(columns: Vec<Column>, options: &ReadOptions) -> Result<Table, Error> {
    if columns.len() > limits::COLUMNS {
        return Err(Problem::TooManyColumns.into());
    }
    let expected = columns.first().map_or(0, |column| column.numbers.len());
    for Column { name, numbers, stored, .. } in &columns {
        if numbers.len() != expected {
            return Err(Problem::ColumnLength { found: numbers.len(), expected }.in_column(name));
        }
        if let Stored::Codes { labels, .. } = stored
            && let Some(row) = numbers.iter().position(|&code| code >= labels.len() as f64)
        {
            return Err(Problem::UnknownCode
                .on_line(row + 1)
                .in_column(name)
                .placed(|it| it.numbering = Numbering::Row));
        }
    }
    let mut table = Table::new(columns, Notation::of_typed_cells(options.decimal), options);
    (table.rows, table.lines, table.numbering) = (expected, Lines::counting(), Numbering::Row);
    Ok(table)
}

/// Names a table, and takes out the rows that are not data.
fn finished(table: Result<Table, Error>, name: &str, options: &ReadOptions) -> Result<Table, Error> {
    let mut table = table.map_err(|error| error.in_file(name))?;
    table.file = name.to_owned();
    let mut trim = || {
        margins::trim(&mut table, options.keep_empty_rows)?;
        if table.rows == 0 { table.skip(&[]).and(Err(Problem::Empty.into())) } else { Ok(()) }
    };
    trim().map_err(|error| table.blamed(error)).map(|()| table)
}
