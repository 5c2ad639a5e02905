//! Durations, which Parquet stores as bare integers. pandas, polars and R note their unit in an Arrow schema.
//!
//! The schema is a FlatBuffer. Arrow's own reader would bring in its arrays too, for the sake of three fields.

use base64::prelude::{BASE64_STANDARD, Engine};
use foldhash::HashMap;

/// Positions among the fields of a table, from Arrow's `Message.fbs` and `Schema.fbs`.
const MESSAGE_HEADER: usize = 2;
const SCHEMA_FIELDS: usize = 1;
const FIELD_NAME: usize = 0;
const FIELD_KIND: usize = 2;
const FIELD_TYPE: usize = 3;
const DURATION_UNIT: usize = 0;
/// The kind of a field of durations.
const DURATION: u8 = 18;

/// For each column of durations, by its name, how many of its units make a second.
pub fn durations(schema: &str) -> Option<HashMap<String, f64>> {
    let bytes = BASE64_STANDARD.decode(schema).ok()?;
    // The message follows a marker and its length.
    let message = Position { bytes: bytes.strip_prefix(&[0xff; 4])?, at: 4 }.follow()?;
    let fields = message.field(MESSAGE_HEADER)?.follow()?.field(SCHEMA_FIELDS)?.follow()?;
    let fields = (1..=fields.length()?).map_while(|number| fields.skip(4 * number).follow());
    let duration = |field: Position| {
        field.field(FIELD_KIND)?.read().filter(|&kind| kind == [DURATION])?;
        let name = field.field(FIELD_NAME)?.follow()?;
        let name = name.skip(4).rest().get(..name.length()?)?;
        // The units are seconds, milliseconds, which is the default, microseconds and nanoseconds.
        let [unit] =
            field.field(FIELD_TYPE)?.follow()?.field(DURATION_UNIT).map_or(Some([1]), Position::read)?;
        Some((str::from_utf8(name).ok()?.into(), *[1.0, 1e3, 1e6, 1e9].get(usize::from(unit))?))
    };
    Some(fields.filter_map(duration).collect())
}

#[derive(Clone, Copy)]
struct Position<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl<'a> Position<'a> {
    fn rest(self) -> &'a [u8] {
        self.bytes.get(self.at..).unwrap_or_default()
    }

    fn read<const N: usize>(self) -> Option<[u8; N]> {
        self.rest().first_chunk().copied()
    }

    fn skip(self, bytes: usize) -> Self {
        Self { at: self.at.saturating_add(bytes), ..self }
    }

    fn length(self) -> Option<usize> {
        Some(u32::from_le_bytes(self.read()?) as usize)
    }

    /// What the offset here points to.
    fn follow(self) -> Option<Self> {
        Some(self.skip(self.length()?))
    }

    /// A field of the table here, unless it is left at its default.
    fn field(self, position: usize) -> Option<Self> {
        let at = self.at.checked_sub_signed(i32::from_le_bytes(self.read()?) as isize)?;
        let entry = |at| Some(usize::from(u16::from_le_bytes(Self { at, ..self }.read()?)));
        // The list of offsets starts with its own size and the table's.
        let slot = 4 + 2 * position;
        let offset = if slot < entry(at)? { entry(at + slot)? } else { 0 };
        (offset > 0).then(|| self.skip(offset))
    }
}
