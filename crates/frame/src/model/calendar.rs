//! Times that are counted within years: `202012` for December 2020, or a year and a quarter in two columns.

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

use super::roles::is_whole;
use crate::{
    Column, Error, Problem, Table,
    cell::{YEARS, part_of_year},
    column::Cell,
    resources::filled,
    wording::abridged,
};

/// Some years have a week more.
const WEEKS: f64 = 52.0;

/// How numbers stand for periods. Taken as they are, they would leap at each new year, as if rows were absent.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TimeCode {
    /// As `20201231`.
    Days,
    /// As `20204`, `202012` or `2020.4`.
    Parts {
        /// What makes the numbers whole.
        scale: f64,
        /// What a year then counts for.
        year: f64,
        /// How many parts a year has.
        parts: f64,
    },
}

impl TimeCode {
    /// The code that all of `times` follow, if there is one.
    pub fn of(times: &[f64]) -> Option<Self> {
        let times = times.iter().copied().filter(|time| !time.is_nan());
        if times.clone().all(|time| days(time).is_some()) {
            return Some(Self::Days);
        }
        [(1.0, 10.0), (1.0, 100.0), (10.0, 10.0), (100.0, 100.0)].into_iter().find_map(|(scale, year)| {
            let first_year = split(times.clone().next()?, scale, year)?.0;
            let (mut spans_years, mut last_part) = (false, 0.0_f64);
            for time in times.clone() {
                let (year, part) = split(time, scale, year)?;
                (spans_years, last_part) = (spans_years || year != first_year, last_part.max(part));
            }
            let parts = match last_part {
                ..=4.0 | 13.0 => last_part,
                _ if year == 10.0 => return None,
                ..=12.0 => 12.0,
                _ => WEEKS,
            };
            spans_years.then_some(Self::Parts { scale, year, parts })
        })
    }

    /// `time` on a scale that runs evenly from one year to the next, or NaN if it does not follow the code.
    pub fn decode(self, time: f64) -> f64 {
        let decoded = match self {
            Self::Days => days(time),
            // Week 53 goes halfway, so that week 1 follows either it or week 52.
            Self::Parts { scale, year, parts } => {
                split(time, scale, year).map(|(year, part)| year * parts + part.min(WEEKS + 0.5))
            }
        };
        decoded.unwrap_or(f64::NAN)
    }
}

/// The days since 1970 of a number such as `20201231`.
pub fn days(time: f64) -> Option<f64> {
    let code = time as u32;
    let date = NaiveDate::from_ymd_opt((code / 10_000) as i32, code / 100 % 100, code % 100)?;
    (is_whole(time) && YEARS.contains(&(code / 10_000))).then(|| date.to_epoch_days().into())
}

/// The year and the part of it, from 1.
fn split(time: f64, scale: f64, year: f64) -> Option<(f64, f64)> {
    let code = (time * scale).round();
    let (year, part) = ((code / year).floor(), code % year);
    let is_code = code / scale == time && YEARS.contains(&(year as u32));
    (is_code && (1.0..=WEEKS + 1.0).contains(&part)).then_some((year, part))
}

/// If `time` is no column but lists some, as `year,quarter` does, gives `table` a column of that name that joins
/// them in a [`TimeCode`]. Returns the positions of those that were joined.
pub fn join_columns(table: &mut Table, time: &str) -> Result<Vec<usize>, Error> {
    let names: Vec<_> = time.split(',').collect();
    if !(2..=3).contains(&names.len()) || table.position(time).is_ok() {
        return Ok(Vec::new());
    }
    let positions = names.iter().map(|name| table.position(name)).collect::<Result<Vec<_>, _>>()?;
    let (context, mut codes) = (table.context(), filled(0.0, table.rows)?);
    for (place, column) in positions.iter().map(|&position| &table.columns[position]).enumerate() {
        column.check_readable(context)?;
        for (row, code) in codes.iter_mut().enumerate() {
            let part = match column.cell(row, context) {
                Cell::Empty | Cell::Marker => {
                    *code = f64::NAN;
                    continue;
                }
                Cell::Number(number) => is_whole(number).then_some(number as u32),
                Cell::Text(text) => part_of_year(text),
                Cell::Date => None,
            };
            let range = if place == 0 { YEARS } else { 1..WEEKS as u32 + 2 };
            let joined = part.filter(|part| range.contains(part)).map(|part| 100.0 * *code + f64::from(part));
            *code = joined.filter(|&code| place < 2 || code.is_nan() || days(code).is_some()).ok_or_else(
                || column.error_at(row, Problem::NotPartOfDate(abridged(&column.written(row))), context),
            )?;
        }
    }
    table.add_column(Column::numbers(time, codes));
    Ok(positions)
}
