//! Typed columns from a Parquet file.

mod arrow;
mod leaf;
mod pandas;
mod source;

use std::sync::{Mutex, PoisonError};

use parquet::{
    errors::ParquetError,
    file::reader::{FileReader, SerializedFileReader},
};
pub use source::Source;

use self::{leaf::Leaf, pandas::Pandas};
use super::decode::Progress;
use crate::{
    Column, Error, Problem,
    column::Stored,
    resources::{filled, map_each},
};

type File = SerializedFileReader<Source>;

/// The columns of a file. `progress` hears how many of its bytes have been decoded.
pub fn columns(source: Source, progress: Progress) -> Result<Vec<Column>, Error> {
    let file = File::new(source).map_err(unreadable)?;
    let metadata = file.metadata().file_metadata();
    let annotation =
        |key: &str| metadata.key_value_metadata()?.iter().find(|it| it.key == key)?.value.as_deref();
    let pandas = annotation("pandas").map(Pandas::parse).unwrap_or_default();
    let durations = annotation("ARROW:schema").and_then(arrow::durations).unwrap_or_default();

    let bytes_decoded = Mutex::new(0_u64);
    let advance = |bytes: u64| {
        let mut total = bytes_decoded.lock().unwrap_or_else(PoisonError::into_inner);
        *total = total.saturating_add(bytes);
        progress(*total)
    };
    // A nested column has several leaves, and is one column that cannot be used.
    let schema = metadata.schema_descr();
    let mut leaves: Vec<_> = (0..schema.num_columns()).collect();
    leaves.dedup_by_key(|leaf| schema.get_column_root_idx(*leaf));
    let cells = leaves.len().saturating_mul(metadata.num_rows() as usize);
    let mut columns = Error::earliest(map_each(leaves, cells, |index| {
        let name = schema.get_column_root(index).name();
        let leaf = Leaf {
            file: &file,
            index,
            is_categorical: pandas.is_categorical(name),
            frequency: pandas.frequency(name),
            duration_units_per_second: durations.get(name).copied(),
            advance: &advance,
        };
        leaf.read(pandas::shown_name(name)).map_err(|error| error.in_column(name))
    }))?;

    let rows = columns.iter().map(|column| column.numbers.len()).max().unwrap_or(0);
    for column in columns.iter_mut().filter(|column| matches!(column.stored, Stored::Other(_))) {
        (column.numbers, column.may_have_gaps) = (filled(f64::NAN, rows)?, true);
    }
    columns.extend(pandas.range_index(rows));
    Ok(columns)
}

fn unreadable(error: ParquetError) -> Problem {
    Problem::Parquet(error.to_string().trim_start_matches("Parquet error: ").into())
}
