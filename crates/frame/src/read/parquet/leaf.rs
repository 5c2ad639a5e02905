//! Decoding one column of a Parquet file, with its row groups in parallel.

use foldhash::HashMap;
use parquet::{
    basic::{ConvertedType, LogicalType, TimeUnit, Type},
    column::{page::Page, reader::get_typed_column_reader},
    data_type::{
        AsBytes, BoolType, ByteArrayType, DataType, DoubleType, FixedLenByteArrayType, FloatType, Int32Type,
        Int64Type, Int96Type,
    },
    file::reader::FileReader,
    schema::types::ColumnDescriptor,
};

use super::{File, pandas::Frequency, unreadable};
use crate::{
    Column, Error, Problem,
    cell::{SECONDS_A_DAY, Spelling},
    column::{Stored, all_finite},
    limits,
    read::decode::Progress,
    resources::{map_each, zeros},
};

/// How many rows are decoded at a time.
const BATCH: usize = 1 << 12;
/// From here on, a float cannot tell whole numbers apart.
const INEXACT: f64 = (1_u64 << 53) as f64;
/// How many labels show whether text is measurements.
const EXAMINED: usize = 200;

/// One column of a file, with what its writer noted of it.
pub struct Leaf<'a> {
    pub file: &'a File,
    pub index: usize,
    pub is_categorical: bool,
    pub frequency: Option<Frequency>,
    pub duration_units_per_second: Option<f64>,
    /// Is told of each further run of bytes that has been decoded.
    pub advance: Progress<'a>,
}

/// What a column's whole numbers count.
#[derive(Clone, Copy)]
enum Unit {
    Ones,
    /// With so many decimal places.
    Decimals(i32),
    /// Since 1970.
    Periods(Frequency),
    /// So many to a day.
    Duration(f64),
}

/// What is kept of one row group besides its numbers.
struct Group<S> {
    rows: usize,
    state: S,
    has_gaps: bool,
}

/// Texts in order of first appearance. One may stand twice, which makes no difference to a column.
#[derive(Default)]
struct Labels {
    texts: Vec<String>,
    /// Only the first texts are looked for again, since more than a model can use are seldom repeated.
    codes: HashMap<Vec<u8>, usize>,
}

impl Leaf<'_> {
    pub fn read(&self, name: &str) -> Result<Column, Error> {
        let about = self.file.metadata().file_metadata().schema_descr().column(self.index);
        let mut column = Column::named(name);
        if let Some(what) = unusable(&about) {
            column.stored = Stored::Other(what);
            return Ok(column);
        }
        let (unit, it) = (self.unit(&about), &mut column);
        let is_unsigned = matches!(about.converted_type(), ConvertedType::UINT_32 | ConvertedType::UINT_64);
        let is_decimal = about.converted_type() == ConvertedType::DECIMAL;
        match about.physical_type() {
            Type::DOUBLE => self.numbers::<DoubleType>(it, |&value| value),
            Type::FLOAT => self.numbers::<FloatType>(it, |&value| value.into()),
            Type::INT32 if is_unsigned => self.whole::<Int32Type>(it, unit, |&value| (value as u32).into()),
            Type::INT64 if is_unsigned => self.whole::<Int64Type>(it, unit, |&value| (value as u64).into()),
            Type::INT32 => self.whole::<Int32Type>(it, unit, |&value| value.into()),
            Type::INT64 => self.whole::<Int64Type>(it, unit, |&value| value.into()),
            Type::INT96 => self.whole::<Int96Type>(it, unit, |value| value.to_micros().into()),
            Type::BOOLEAN => {
                it.stored = Stored::Codes { labels: vec!["FALSE".into(), "TRUE".into()], is_ordered: true };
                self.numbers::<BoolType>(it, |&value| value.into())
            }
            Type::FIXED_LEN_BYTE_ARRAY if is_decimal => {
                self.whole::<FixedLenByteArrayType>(it, unit, |value| big_endian(value.data()))
            }
            Type::BYTE_ARRAY if is_decimal => {
                self.whole::<ByteArrayType>(it, unit, |value| big_endian(value.data()))
            }
            Type::FIXED_LEN_BYTE_ARRAY => self.text::<FixedLenByteArrayType>(it, uuid),
            Type::BYTE_ARRAY => self.text::<ByteArrayType>(it, utf8),
        }?;
        if self.is_categorical && column.stored == Stored::Numbers {
            numbers_to_codes(&mut column);
        }
        Ok(column)
    }

    fn unit(&self, about: &ColumnDescriptor) -> Unit {
        let clock = |per_second: f64| Unit::Periods(Frequency::PerDay(per_second * SECONDS_A_DAY));
        match (about.logical_type_ref(), about.converted_type()) {
            (_, ConvertedType::DECIMAL) if about.type_scale() != 0 => Unit::Decimals(about.type_scale()),
            (_, ConvertedType::DATE) => Unit::Periods(Frequency::PerDay(1.0)),
            (Some(LogicalType::Timestamp(time) | LogicalType::Time(time)), _) => clock(match time.unit {
                TimeUnit::MILLIS => 1e3,
                TimeUnit::MICROS => 1e6,
                TimeUnit::NANOS => 1e9,
            }),
            (_, ConvertedType::TIMESTAMP_MILLIS | ConvertedType::TIME_MILLIS) => clock(1e3),
            (_, ConvertedType::TIMESTAMP_MICROS | ConvertedType::TIME_MICROS) => clock(1e6),
            _ if about.physical_type() == Type::INT96 => clock(1e6),
            _ if let Some(frequency) = self.frequency => Unit::Periods(frequency),
            _ if let Some(units) = self.duration_units_per_second => Unit::Duration(units * SECONDS_A_DAY),
            _ => Unit::Ones,
        }
    }

    fn numbers<T: DataType>(
        &self,
        column: &mut Column,
        number: impl Fn(&T::T) -> f64 + Sync,
    ) -> Result<(), Error> {
        self.decode::<T, ()>(column, |value, ()| number(value)).map(drop)
    }

    fn whole<T: DataType>(
        &self,
        column: &mut Column,
        unit: Unit,
        count: impl Fn(&T::T) -> i128 + Sync,
    ) -> Result<(), Error> {
        match unit {
            Unit::Decimals(places) => self.numbers::<T>(column, |value| decimal(count(value), places)),
            Unit::Duration(per_day) => self.numbers::<T>(column, |value| float(count(value)) / per_day),
            Unit::Periods(frequency) => {
                column.stored = Stored::Dates;
                self.numbers::<T>(column, |value| frequency.first_day(count(value) as i64))
            }
            Unit::Ones => {
                // An identifier may have more digits than a float keeps.
                let groups = self.decode::<T, Vec<i128>>(column, |value, long| {
                    let number = float(count(value));
                    if number.abs() >= INEXACT {
                        long.push(count(value));
                    }
                    number
                })?;
                let long = groups.into_iter().flat_map(|group| group.state);
                let mut rows = (0..column.numbers.len()).filter(|&row| column.numbers[row].abs() >= INEXACT);
                long.zip(&mut rows)
                    .try_for_each(|(count, row)| column.spellings.push(row, &count.to_string()))
            }
        }
    }

    /// Text is categories, even `01` and `NA`, unless it is measurements such as `1.5`.
    fn text<T: DataType>(&self, column: &mut Column, label: fn(&[u8]) -> String) -> Result<(), Error> {
        let groups = self.decode::<T, Labels>(column, |text, labels| labels.code(text.as_bytes(), label))?;
        let mut labels = self.ordered_labels().unwrap_or_default();
        let is_ordered = !labels.is_empty();
        let mut codes = column.numbers.iter_mut();
        for Group { rows, state, .. } in groups {
            codes.by_ref().take(rows).for_each(|code| *code += labels.len() as f64);
            labels.extend(state.texts);
        }

        let is_measurement =
            |label: &&String| !label.bytes().all(|it| it.is_ascii_digit()) && Spelling::of(label).is_some();
        let examined = &labels[..labels.len().min(EXAMINED)];
        if !self.is_categorical && 2 * examined.iter().filter(is_measurement).count() > examined.len() {
            let cells =
                column.numbers.iter().map(|&code| (!code.is_nan()).then(|| labels[code as usize].as_str()));
            *column = Column::text(&column.name, cells);
        } else {
            column.stored = Stored::Codes { labels, is_ordered };
        }
        Ok(())
    }

    /// A `Categorical` has its labels in their order in its first dictionary page, each after its length.
    fn ordered_labels(&self) -> Option<Vec<String>> {
        let is_known = self.is_categorical && self.file.num_row_groups() > 0;
        let group = is_known.then(|| self.file.get_row_group(0))?.ok()?;
        let page = group.get_column_page_reader(self.index).ok()?.get_next_page().ok()??;
        let Page::DictionaryPage { buf, .. } = page else { return None };
        let (mut labels, mut rest) = (Vec::new(), &buf[..]);
        while let Some((length, after)) = rest.split_first_chunk()
            && let Some((label, after)) = after.split_at_checked(u32::from_le_bytes(*length) as usize)
        {
            labels.push(utf8(label));
            rest = after;
        }
        Some(labels)
    }

    /// Gives `column` the `number` for each value, and NaN for each null. Each row group has a state of its own.
    fn decode<T: DataType, S: Default + Send>(
        &self,
        column: &mut Column,
        number: impl Fn(&T::T, &mut S) -> f64 + Sync,
    ) -> Result<Vec<Group<S>>, Error> {
        let sizes = self.file.metadata().row_groups().iter().map(|group| group.num_rows() as usize);
        let rows = sizes.clone().try_fold(0, usize::checked_add).ok_or_else(miscounted)?;
        column.numbers = zeros(rows)?;
        let mut rest = column.numbers.as_mut_slice();
        let parts = sizes.filter_map(|size| rest.split_off_mut(..size)).enumerate().collect();
        let groups = map_each(parts, rows, |(group, slots)| self.decode_group::<T, S>(group, slots, &number));
        let groups = Error::earliest(groups)?;
        column.may_have_gaps = groups.iter().any(|group| group.has_gaps);
        Ok(groups)
    }

    fn decode_group<T: DataType, S: Default>(
        &self,
        group: usize,
        slots: &mut [f64],
        number: &impl Fn(&T::T, &mut S) -> f64,
    ) -> Result<Group<S>, Error> {
        let reader = self.file.get_row_group(group).and_then(|group| group.get_column_reader(self.index));
        let mut reader = get_typed_column_reader::<T>(reader.map_err(unreadable)?);
        let mut decoded = Group { rows: slots.len(), state: S::default(), has_gaps: false };
        let (mut levels, mut values) = (Vec::new(), Vec::new());
        for slots in slots.chunks_mut(BATCH) {
            let read = reader.read_records(slots.len(), Some(&mut levels), None, &mut values);
            if read.map_err(unreadable)?.0 != slots.len() {
                return Err(miscounted().into());
            }
            let is_full = values.len() == slots.len();
            let mut numbers = values.iter().map(|value| number(value, &mut decoded.state));
            if is_full {
                slots.iter_mut().zip(numbers).for_each(|(slot, number)| *slot = number);
            } else {
                for (slot, &level) in slots.iter_mut().zip(&levels) {
                    *slot = (level > 0).then(|| numbers.next()).flatten().unwrap_or(f64::NAN);
                }
            }
            decoded.has_gaps |= !all_finite(slots);
            levels.clear();
            values.clear();
        }
        (self.advance)(self.file.metadata().row_group(group).column(self.index).compressed_size() as u64)?;
        Ok(decoded)
    }
}

impl Labels {
    fn code(&mut self, bytes: &[u8], label: fn(&[u8]) -> String) -> f64 {
        let code = self.codes.get(bytes).copied().unwrap_or_else(|| {
            if self.codes.len() < limits::LEVELS {
                self.codes.insert(bytes.into(), self.texts.len());
            }
            self.texts.push(label(bytes));
            self.texts.len() - 1
        });
        code as f64
    }
}

fn miscounted() -> Problem {
    Problem::Parquet("a row group does not have the rows that it lists".into())
}

/// What a column holds, if no model could use it.
fn unusable(column: &ColumnDescriptor) -> Option<&'static str> {
    match (column.physical_type(), column.converted_type(), column.logical_type_ref()) {
        _ if column.max_rep_level() > 0 || column.path().parts().len() > 1 => Some("lists or nested records"),
        (Type::FIXED_LEN_BYTE_ARRAY, _, Some(LogicalType::Float16)) => Some("16-bit floats"),
        (_, ConvertedType::DECIMAL, _) if column.type_precision() > 38 => Some("decimals of over 38 digits"),
        (_, ConvertedType::UTF8 | ConvertedType::ENUM | ConvertedType::DECIMAL, _)
        | (.., Some(LogicalType::Uuid)) => None,
        (Type::BYTE_ARRAY | Type::FIXED_LEN_BYTE_ARRAY, ..) => Some("raw bytes or documents"),
        _ => None,
    }
}

/// Makes each different number a category, in rising order.
fn numbers_to_codes(column: &mut Column) {
    let mut values: Vec<_> = column.numbers.iter().copied().filter(|value| !value.is_nan()).collect();
    values.sort_by(f64::total_cmp);
    values.dedup();
    let present = column.numbers.iter_mut().filter(|value| !value.is_nan());
    present.for_each(|value| *value = values.partition_point(|known| known < value) as f64);
    column.stored = Stored::Codes { labels: values.iter().map(f64::to_string).collect(), is_ordered: true };
}

/// Converting 128 bits takes a call to a library, and 64 take one instruction.
fn float(count: i128) -> f64 {
    i64::try_from(count).map_or_else(|_| count as f64, |count| count as f64)
}

/// `digits` over 10^`places`, rounded once. A division does that where both numbers are exact.
fn decimal(digits: i128, places: i32) -> f64 {
    match float(digits) {
        exact if exact.abs() < INEXACT && (0..=18).contains(&places) => {
            exact / 10_i64.pow(places as u32) as f64
        }
        _ => format!("{digits}e{}", -i64::from(places)).parse().unwrap_or(f64::NAN),
    }
}

fn big_endian(bytes: &[u8]) -> i128 {
    let sign = bytes.first().map_or(0, |&first| i128::from(first as i8 >> 7));
    bytes.iter().fold(sign, |value, &byte| value << 8 | i128::from(byte))
}

fn utf8(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into()
}

fn uuid(bytes: &[u8]) -> String {
    let dash = |position| if matches!(position, 4 | 6 | 8 | 10) { "-" } else { "" };
    bytes.iter().enumerate().map(|(position, byte)| format!("{}{byte:02x}", dash(position))).collect()
}
