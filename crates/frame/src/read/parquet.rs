//! Typed columns from a Parquet file.

use bytes::Bytes;
use foldhash::HashMap;
use parquet::{
    basic::{ConvertedType, LogicalType, TimeUnit, Type},
    column::{page::Page, reader::get_typed_column_reader},
    data_type::{
        BoolType, ByteArrayType, DataType, DoubleType, FixedLenByteArrayType, FloatType, Int32Type,
        Int64Type, Int96Type,
    },
    errors::ParquetError,
    file::reader::{FileReader, SerializedFileReader},
    schema::types::ColumnDescriptor,
};

use crate::{
    Column, Error, Problem,
    cell::{SECONDS_A_DAY, Spelling},
    column::Stored,
    resources::map_each,
};

type File = SerializedFileReader<Bytes>;

/// How many rows of a column are decoded at a time.
const BATCH: usize = 1 << 14;

/// The columns of the file whose contents are `bytes`. `go_on` is asked before each batch of columns.
pub fn columns(bytes: Vec<u8>, go_on: &dyn Fn() -> Result<(), Problem>) -> Result<Vec<Column>, Error> {
    let file = File::new(bytes.into()).map_err(unreadable)?;
    let metadata = file.metadata().file_metadata();
    let (schema, rows) = (metadata.schema_descr(), usize::try_from(metadata.num_rows()).unwrap_or(0));
    let categoricals = pandas_categoricals(&file).unwrap_or_default();
    // A nested column has several leaves, and is one column that cannot be used.
    let mut leaves: Vec<_> = (0..schema.num_columns()).collect();
    leaves.dedup_by_key(|leaf| schema.get_column_root_idx(*leaf));

    let mut columns = Vec::new();
    for leaves in leaves.chunks(64) {
        go_on()?;
        columns.extend(Error::earliest(map_each(
            leaves.to_vec(),
            rows.saturating_mul(leaves.len()),
            |index| {
                let name = schema.get_column_root(index).name();
                let leaf = Leaf {
                    file: &file,
                    index,
                    is_categorical: categoricals.iter().any(|known| known == name),
                };
                // This is how pandas stores an index that has no name.
                let mut column = Column::named(if name.starts_with("__index_level_") { "" } else { name });
                column.expect_rows(rows);
                match unusable(&schema.column(index)) {
                    Some(what) => column.stored = Stored::Other(what),
                    None => leaf
                        .read(&schema.column(index), &mut column)
                        .map_err(|error| error.in_column(name))?,
                }
                Ok(column)
            },
        ))?);
    }
    let rows = columns.iter().map(|column| column.numbers.len()).max().unwrap_or(0);
    let mut unread = columns.iter_mut().filter(|column| matches!(column.stored, Stored::Other(_)));
    unread.try_for_each(|column| column.pad(rows))?;
    Ok(columns)
}

fn unreadable(error: ParquetError) -> Problem {
    Problem::Parquet(error.to_string().trim_start_matches("Parquet error: ").into())
}

/// The names of the columns that pandas wrote from a `Categorical`.
fn pandas_categoricals(file: &File) -> Option<Vec<String>> {
    let pairs = file.metadata().file_metadata().key_value_metadata()?;
    let pandas: serde_json::Value =
        serde_json::from_str(pairs.iter().find(|it| it.key == "pandas")?.value.as_ref()?).ok()?;
    let categoricals =
        pandas["columns"].as_array()?.iter().filter(|column| column["pandas_type"] == "categorical");
    Some(categoricals.filter_map(|column| Some(column["field_name"].as_str()?.into())).collect())
}

/// What a column holds, if no model could use it.
fn unusable(column: &ColumnDescriptor) -> Option<&'static str> {
    match (column.physical_type(), column.converted_type(), column.logical_type_ref()) {
        _ if column.max_rep_level() > 0 || column.path().parts().len() > 1 => Some("lists or nested records"),
        (Type::FIXED_LEN_BYTE_ARRAY, _, Some(LogicalType::Float16)) => Some("16-bit floats"),
        (_, ConvertedType::UTF8 | ConvertedType::ENUM | ConvertedType::DECIMAL, _)
        | (.., Some(LogicalType::Uuid)) => None,
        (Type::BYTE_ARRAY | Type::FIXED_LEN_BYTE_ARRAY, ..) => Some("raw bytes or documents"),
        _ => None,
    }
}

/// One column of a file, across its row groups.
struct Leaf<'a> {
    file: &'a File,
    index: usize,
    is_categorical: bool,
}

impl Leaf<'_> {
    fn read(&self, about: &ColumnDescriptor, column: &mut Column) -> Result<(), Error> {
        let per_day = units_per_day(about);
        let is_unsigned = matches!(about.converted_type(), ConvertedType::UINT_32 | ConvertedType::UINT_64);
        let scale = if about.converted_type() == ConvertedType::DECIMAL { about.type_scale() } else { 0 };
        let whole = |value: i128, column: &mut Column| match per_day {
            Some(per_day) => column.push(value as f64 / per_day),
            // Parsing rounds once, where dividing would round twice.
            None if scale != 0 => {
                column.push(format!("{value}e{}", -i64::from(scale)).parse().unwrap_or(f64::NAN))
            }
            // An identifier may have more digits than a float keeps.
            None if value.unsigned_abs() >> 53 > 0 => column.push_text(&value.to_string()),
            None => column.push(value as f64),
        };
        let big_endian = |bytes: &[u8], column: &mut Column| {
            let sign = bytes.first().map_or(0, |&first| i128::from(first as i8 >> 7));
            let value =
                bytes.iter().try_fold(sign, |value, &byte| value.checked_mul(256)?.checked_add(byte.into()));
            whole(value.ok_or_else(|| Problem::Parquet("a decimal has more than 38 digits".into()))?, column)
        };
        match about.physical_type() {
            Type::DOUBLE => self.each::<DoubleType>(column, |&value, column| column.push(value))?,
            Type::FLOAT => self.each::<FloatType>(column, |&value, column| column.push(value.into()))?,
            Type::INT32 if is_unsigned => {
                self.each::<Int32Type>(column, |&it, column| whole((it as u32).into(), column))?
            }
            Type::INT64 if is_unsigned => {
                self.each::<Int64Type>(column, |&it, column| whole((it as u64).into(), column))?
            }
            Type::INT32 => self.each::<Int32Type>(column, |&value, column| whole(value.into(), column))?,
            Type::INT64 => self.each::<Int64Type>(column, |&value, column| whole(value.into(), column))?,
            Type::INT96 => {
                self.each::<Int96Type>(column, |value, column| whole(value.to_micros().into(), column))?
            }
            Type::BOOLEAN => {
                column.stored =
                    Stored::Codes { labels: vec!["FALSE".into(), "TRUE".into()], is_ordered: true };
                return self.each::<BoolType>(column, |&value, column| column.push(value.into()));
            }
            Type::FIXED_LEN_BYTE_ARRAY if about.converted_type() != ConvertedType::DECIMAL => {
                return self.each::<FixedLenByteArrayType>(column, |value, column| {
                    column.push_text(&uuid(value.data()))
                });
            }
            Type::FIXED_LEN_BYTE_ARRAY => {
                self.each::<FixedLenByteArrayType>(column, |it, column| big_endian(it.data(), column))?
            }
            Type::BYTE_ARRAY if about.converted_type() == ConvertedType::DECIMAL => {
                self.each::<ByteArrayType>(column, |value, column| big_endian(value.data(), column))?;
            }
            Type::BYTE_ARRAY => return self.text(column),
        }
        if per_day.is_some() {
            column.stored = Stored::Dates;
        } else if self.is_categorical {
            let mut values: Vec<_> = column.numbers.iter().copied().filter(|value| !value.is_nan()).collect();
            values.sort_by(f64::total_cmp);
            values.dedup();
            let present = column.numbers.iter_mut().filter(|value| !value.is_nan());
            present.for_each(|value| *value = values.partition_point(|known| known < value) as f64);
            column.stored =
                Stored::Codes { labels: values.iter().map(f64::to_string).collect(), is_ordered: true };
        }
        Ok(())
    }

    /// Text is categories, even `01` and `NA`, unless it is measurements such as `1.5`.
    fn text(&self, column: &mut Column) -> Result<(), Error> {
        let (mut codes, mut labels) = (HashMap::<Vec<u8>, f64>::default(), Vec::new());
        let mut code_of = |text: &[u8]| {
            codes.get(text).copied().unwrap_or_else(|| {
                labels.push(String::from_utf8_lossy(text).into_owned());
                *codes.entry(text.into()).or_insert((labels.len() - 1) as f64)
            })
        };
        let dictionary = self.dictionary().filter(|_| self.is_categorical).unwrap_or_default();
        let mut rest = &dictionary[..];
        while let Some((length, after)) = rest.split_first_chunk()
            && let Some((label, after)) = after.split_at_checked(u32::from_le_bytes(*length) as usize)
        {
            code_of(label);
            rest = after;
        }
        self.each::<ByteArrayType>(column, |text, column| column.push(code_of(text.data())))?;

        let is_measurement =
            |label: &&String| !label.bytes().all(|it| it.is_ascii_digit()) && Spelling::of(label).is_some();
        if !self.is_categorical
            && 2 * labels.iter().take(200).filter(is_measurement).count() > labels.len().min(200)
        {
            let cells =
                column.numbers.iter().map(|&code| (!code.is_nan()).then(|| labels[code as usize].as_str()));
            *column = Column::text(&column.name, cells);
        } else {
            column.stored = Stored::Codes { labels, is_ordered: !dictionary.is_empty() };
        }
        Ok(())
    }

    /// The first dictionary page, where a `Categorical` has its labels in their order, each after its length.
    fn dictionary(&self) -> Option<Bytes> {
        let group = (self.file.num_row_groups() > 0).then(|| self.file.get_row_group(0))?.ok()?;
        let page = group.get_column_page_reader(self.index).ok()?.get_next_page().ok()??;
        if let Page::DictionaryPage { buf, .. } = page { Some(buf) } else { None }
    }

    /// Has `put` add each value to `column`, and adds a gap for each null.
    fn each<T: DataType>(
        &self,
        column: &mut Column,
        mut put: impl FnMut(&T::T, &mut Column) -> Result<(), Error>,
    ) -> Result<(), Error> {
        for group in 0..self.file.num_row_groups() {
            let reader = self.file.get_row_group(group).and_then(|group| group.get_column_reader(self.index));
            let mut reader = get_typed_column_reader::<T>(reader.map_err(unreadable)?);
            let (mut levels, mut values) = (Vec::new(), Vec::new());
            while reader.read_records(BATCH, Some(&mut levels), None, &mut values).map_err(unreadable)?.0 > 0
            {
                // A column that cannot be null has no levels.
                levels.resize(levels.len().max(values.len()), 1);
                let mut present = values.iter();
                for level in levels.drain(..) {
                    match (level > 0).then(|| present.next()).flatten() {
                        Some(value) => put(value, column)?,
                        None => column.push(f64::NAN)?,
                    }
                }
                values.clear();
            }
        }
        Ok(())
    }
}

/// How many of a column's units make a day, if it holds dates or times.
fn units_per_day(column: &ColumnDescriptor) -> Option<f64> {
    let per_second = match (column.logical_type_ref(), column.converted_type()) {
        (_, ConvertedType::DATE) => return Some(1.0),
        (Some(LogicalType::Timestamp(time) | LogicalType::Time(time)), _) => match time.unit {
            TimeUnit::MILLIS => 1e3,
            TimeUnit::MICROS => 1e6,
            TimeUnit::NANOS => 1e9,
        },
        (_, ConvertedType::TIMESTAMP_MILLIS | ConvertedType::TIME_MILLIS) => 1e3,
        (_, ConvertedType::TIMESTAMP_MICROS | ConvertedType::TIME_MICROS) => 1e6,
        _ if column.physical_type() == Type::INT96 => 1e6,
        _ => return None,
    };
    Some(per_second * SECONDS_A_DAY)
}

fn uuid(bytes: &[u8]) -> String {
    let dash = |position| if matches!(position, 4 | 6 | 8 | 10) { "-" } else { "" };
    bytes.iter().enumerate().map(|(position, byte)| format!("{}{byte:02x}", dash(position))).collect()
}
