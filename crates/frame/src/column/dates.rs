//! Reading a column as dates or periods.

use super::cells::{Column, Context, Stored};
use crate::{
    Error, Problem,
    cell::Moment,
    resources::{copied, filled, reserve},
    wording::abridged,
};

impl Column {
    /// Each row's days since 1970, or NaN if it is missing.
    pub(crate) fn days(&self, context: Context) -> Result<Vec<f64>, Error> {
        let refusal = |row, problem: fn(String) -> Problem| {
            self.error_at(row, problem(abridged(&self.written(row))), context)
        };
        let mut days = match self.stored {
            Stored::Dates => copied(&self.numbers)?,
            Stored::Numbers if let Some(row) = self.numbers.iter().position(|value| !value.is_nan()) => {
                return Err(refusal(row, Problem::NotTime));
            }
            _ => filled(f64::NAN, self.numbers.len())?,
        };
        // Most dates are plain at once, and the others wait for the whole column.
        let (mut moments, mut previous) = (Vec::new(), ("", f64::NAN));
        for (row, text) in self.texts() {
            if text == previous.0 {
                days[row] = previous.1;
                continue;
            }
            match Moment::of(text).filter(|_| !context.markers.is_added(text)) {
                Some(moment) if moment.may_be_swapped || moment.year < 100 => {
                    reserve(&mut moments, 1)?;
                    moments.push((row, moment));
                }
                None if context.markers.is_missing_number(text) => {}
                moment => {
                    days[row] = moment
                        .and_then(|it| it.days(false, 0))
                        .ok_or_else(|| refusal(row, Problem::NotTime))?;
                    previous = (text, days[row]);
                }
            }
        }
        let first_year = first_year(&moments);
        let is_day_first =
            is_day_first(&moments, first_year).map_err(|row| refusal(row, Problem::AmbiguousDate))?;
        for (row, moment) in moments {
            days[row] =
                moment.days(is_day_first, first_year).ok_or_else(|| refusal(row, Problem::NotTime))?;
        }
        Ok(days)
    }
}

/// The start of the century in which two-digit years lie closest together.
fn first_year(moments: &[(usize, Moment)]) -> i32 {
    let mut is_written = [false; 100];
    moments.iter().filter(|(_, it)| it.year < 100).for_each(|(_, it)| is_written[it.year as usize] = true);
    let years: Vec<i32> = (0..100).filter(|&year| is_written[year as usize]).collect();
    let gap_before =
        |index: usize| (years[index] - years[(index + years.len() - 1) % years.len()] - 1).rem_euclid(100);
    match (0..years.len()).max_by_key(|&index| gap_before(index)).map(|index| years[index]) {
        Some(year @ 40..) => 1900 + year,
        year => 2000 + year.unwrap_or(0),
    }
}

/// Whether dates such as `03/04/2024` have the day first. If nothing shows it, the error is the row of one.
///
/// A day past 12 shows it, and so does a file that is in order one way only. Failing that, a number that
/// never changes is taken for the day, which leaves the order the same either way.
fn is_day_first(moments: &[(usize, Moment)], first_year: i32) -> Result<bool, usize> {
    let Some(&(row, _)) = moments.iter().find(|(_, moment)| moment.may_be_swapped) else { return Ok(false) };
    let read = |is_day_first| {
        moments.iter().map(|(_, moment)| moment.days(is_day_first, first_year)).collect::<Option<Vec<_>>>()
    };
    let (Some(month_first), Some(day_first)) = (read(false), read(true)) else {
        return Ok(read(true).is_some());
    };
    let is_in_order = |days: &[f64]| days.is_sorted() || days.is_sorted_by(|a, b| a >= b);
    if is_in_order(&month_first) != is_in_order(&day_first) {
        return Ok(is_in_order(&day_first));
    }
    let mut pairs: Vec<_> = month_first.iter().zip(&day_first).collect();
    pairs.sort_by(|a, b| a.0.total_cmp(b.0));
    if !pairs.is_sorted_by_key(|pair| pair.1) {
        return Err(row);
    }
    // Monthly data lie further apart than the first days of one month do.
    let shortest_step = |side: fn(&(&f64, &f64)) -> f64| {
        let steps = pairs.windows(2).map(|pair| side(&pair[1]) - side(&pair[0]));
        steps.filter(|&step| step > 0.0).fold(f64::INFINITY, f64::min)
    };
    Ok(shortest_step(|pair| *pair.1) > shortest_step(|pair| *pair.0))
}
