//! What pandas notes in a file that Parquet's own types cannot say.

use chrono::NaiveDate;
use foldhash::HashMap;
use serde_json::Value;

use crate::{
    Column,
    cell::{SECONDS_A_DAY, part_of_year},
};

const WEEKDAYS: [&str; 7] = ["SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"];

/// Empty if pandas did not write the file.
#[derive(Default)]
pub struct Pandas {
    /// The description of each column, by its name.
    columns: HashMap<String, Value>,
    index: Value,
}

/// The length of a `Period`, which is stored as a count of such lengths from 1970.
#[derive(Clone, Copy)]
pub enum Frequency {
    /// Months, quarters or years, with the month in which period 0 starts.
    Months {
        length: i64,
        start: i64,
    },
    /// With the day on which week 0 starts.
    Weeks {
        start: i64,
    },
    WorkingDays,
    /// So many to a day.
    PerDay(f64),
}

impl Pandas {
    pub fn parse(json: &str) -> Self {
        let mut notes: Value = serde_json::from_str(json).unwrap_or_default();
        let named = |column: &Value| Some((column["field_name"].as_str()?.into(), column.clone()));
        Self {
            columns: notes["columns"].as_array().into_iter().flatten().filter_map(named).collect(),
            index: notes.pointer_mut("/index_columns/0").map(Value::take).unwrap_or_default(),
        }
    }

    pub fn is_categorical(&self, name: &str) -> bool {
        self.columns.get(name).is_some_and(|column| column["pandas_type"] == "categorical")
    }

    /// The frequency of a column of periods.
    pub fn frequency(&self, name: &str) -> Option<Frequency> {
        let dtype = self.columns.get(name)?["numpy_type"].as_str()?;
        Frequency::named(dtype.strip_prefix("period[")?.strip_suffix(']')?)
    }

    /// A named index that rises in even steps, such as years. pandas stores only its start and its step.
    pub fn range_index(&self, rows: usize) -> Option<Column> {
        let name = self.index["name"].as_str().filter(|&name| !self.columns.contains_key(name))?;
        let [start, stop, step] = ["start", "stop", "step"].map(|key| self.index[key].as_f64());
        let (start, stop, step) = (start?, stop?, step?);
        // Another program may have taken rows out and kept the notes.
        (((stop - start) / step).ceil() == rows as f64)
            .then(|| Column::numbers(name, (0..rows).map(|row| start + step * row as f64).collect()))
    }
}

/// A column's name, or nothing for an index that had none.
pub fn shown_name(name: &str) -> &str {
    if name.starts_with("__index_level_") { "" } else { name }
}

impl Frequency {
    /// From a name such as `Q-DEC`, which ends with the last month or weekday. A multiple does not change the count.
    fn named(name: &str) -> Option<Self> {
        let name = name.trim_start_matches(|c: char| c.is_ascii_digit());
        let (unit, last) = name.split_once('-').unwrap_or((name, ""));
        let months = |length| Some(Self::Months { length, start: i64::from(part_of_year(last)?) - 12 });
        let per_second = |count: f64| Some(Self::PerDay(count * SECONDS_A_DAY));
        // The second names are those before pandas 2.2.
        match unit {
            "Y" | "A" => months(12),
            "Q" => months(3),
            "M" => Some(Self::Months { length: 1, start: 0 }),
            "W" => Some(Self::Weeks { start: WEEKDAYS.iter().position(|&day| day == last)? as i64 - 10 }),
            "B" => Some(Self::WorkingDays),
            "D" => Some(Self::PerDay(1.0)),
            "h" | "H" => Some(Self::PerDay(24.0)),
            "min" | "T" => Some(Self::PerDay(24.0 * 60.0)),
            "s" | "S" => per_second(1.0),
            "ms" | "L" => per_second(1e3),
            "us" | "U" => per_second(1e6),
            "ns" | "N" => per_second(1e9),
            _ => None,
        }
    }

    /// The start of the period with this `count`, in days since 1970, or NaN if no calendar goes so far.
    pub fn first_day(self, count: i64) -> f64 {
        let small = i32::try_from(count).ok().map(i64::from);
        let day = match self {
            Self::PerDay(periods) => return count as f64 / periods,
            Self::Months { length, start } => small.and_then(|count| {
                let month = length * count + start;
                let year = i32::try_from(1970 + month.div_euclid(12)).ok()?;
                Some(
                    NaiveDate::from_ymd_opt(year, month.rem_euclid(12) as u32 + 1, 1)?.to_epoch_days().into(),
                )
            }),
            Self::Weeks { start } => small.map(|count| 7 * count + start),
            // Day 0 was a Thursday, three days after a Monday.
            Self::WorkingDays => small.map(|count| count + 2 * (count + 3).div_euclid(5)),
        };
        day.map_or(f64::NAN, |day| day as f64)
    }
}
