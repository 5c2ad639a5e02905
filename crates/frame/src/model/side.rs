//! Columns that may say how the rows hang together: labels, periods, weights.

use super::roles::{self, is_whole};
use crate::{
    Error,
    column::{Categories, Column, Context, Kind},
    resources::{copied, retain},
};

/// How many of a column's first numbers must be whole before the rest are looked at.
const FIRST_CELLS: usize = 64;
/// In a longer table, text that never repeats is not worth the time that coding it takes.
pub const MOST_NAMED_ROWS: usize = 50_000;

/// A column that is reserved, or that could be a label or a period, in the rows of a design.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SideColumn {
    /// Its name in the file, or `column 1` if it has none.
    pub name: String,
    /// A value for each row of the design. None is missing in a reserved column.
    pub values: Values,
    /// Whether the response or a predictor is made from it.
    pub in_model: bool,
    /// Whether the caller reserved it.
    pub is_reserved: bool,
    /// Whether it identifies rows or samples, by its name or by a response that is constant within it.
    pub is_identifier: bool,
    /// Whether its name is such as `site_id` or `sample`, whatever its values.
    pub is_named_like_identifier: bool,
    /// Whether the formula names it as a predictor, and does not just take it in by a dot.
    pub is_in_formula: bool,
    /// Whether its name has a word such as `year`, `time` or `period`.
    pub is_named_like_time: bool,
}

/// The values of a [`SideColumn`].
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// Numbers, with NaN for a missing one.
    Numbers(Vec<f64>),
    /// Days since the start of 1970, with NaN for a missing one. A period stands for its first day.
    Dates(Vec<f64>),
    /// Categories or other text.
    Categories {
        /// For each row, the position of its label.
        codes: Vec<Option<u32>>,
        /// In order of first appearance, unless they came with an order. Some may be of dropped rows only.
        labels: Vec<String>,
    },
}

/// The job for which a column is reserved.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Job {
    Time,
    Group,
    Other,
}

impl Values {
    /// A column's values, if it has a `job` or is text or dates that could be a label or a period.
    pub(super) fn of(
        column: &mut Column,
        kind: Kind,
        job: Option<Job>,
        context: Context,
    ) -> Result<Option<Self>, Error> {
        match kind {
            Kind::Numbers if job.is_none() => return Ok(None),
            Kind::Numbers if job == Some(Job::Group) && column.has_text(context) => {}
            Kind::Numbers | Kind::Empty => {
                column.settle_numbers(context)?;
                return Ok(Some(Self::Numbers(copied(&column.numbers)?)));
            }
            Kind::Text if job != Some(Job::Time) => {}
            _ => match column.days(context) {
                Err(_) if job != Some(Job::Time) => {}
                days => return days.map(|days| Some(Self::Dates(days))),
            },
        }
        if job.is_none() && column.numbers.len() > MOST_NAMED_ROWS && column.is_all_distinct(context) {
            return Ok(None);
        }
        column.to_categories(context).map(|categories| Some(Self::from(&categories)))
    }

    pub(super) fn is_missing(&self, row: usize) -> bool {
        match self {
            Self::Numbers(values) | Self::Dates(values) => values[row].is_nan(),
            Self::Categories { codes, .. } => codes[row].is_none(),
        }
    }

    pub(super) fn retain(&mut self, keep: &[bool]) {
        match self {
            Self::Numbers(values) | Self::Dates(values) => retain(values, keep),
            Self::Categories { codes, .. } => retain(codes, keep),
        }
    }
}

impl From<&Categories> for Values {
    fn from(categories: &Categories) -> Self {
        let codes = categories.codes.iter().map(|&code| (!code.is_nan()).then_some(code as u32)).collect();
        Self::Categories { codes, labels: categories.labels.clone() }
    }
}

/// Whether a column's first cells are whole numbers.
pub fn starts_whole(column: &Column, context: Context) -> bool {
    let mut words = column.words.iter().take_while(|&(row, _)| row < FIRST_CELLS);
    column.numbers.iter().take(FIRST_CELLS).all(|value| value.is_nan() || is_whole(*value))
        && words.all(|(_, word)| {
            word.bytes().all(|byte| byte.is_ascii_digit()) || context.markers.is_missing_number(word)
        })
}

/// Which of the `candidates`, columns of numbers that start whole or are named like a time, go beside a design.
///
/// A table of counts or genotypes could be whole throughout, and copying it all would double the memory.
/// So only the first few are taken, besides those with a name that speaks for them.
pub fn affordable(columns: &[Column], candidates: impl Iterator<Item = usize>) -> Vec<usize> {
    const MOST_COLUMNS: usize = 64;
    const MOST_CELLS: usize = 2_000_000;
    let (mut named, mut others) = (0, 0);
    let is_taken = |&position: &usize| {
        let Column { name, numbers, .. } = &columns[position];
        let is_time = roles::is_named_like_time(name);
        let (count, most) = match is_time || roles::naming(name) >= roles::Naming::Likely {
            true => (&mut named, MOST_COLUMNS),
            false => (&mut others, (MOST_CELLS / numbers.len()).clamp(2, MOST_COLUMNS)),
        };
        let is_taken =
            *count < most && (is_time || numbers.iter().all(|value| value.is_nan() || is_whole(*value)));
        *count += usize::from(is_taken);
        is_taken
    };
    candidates.filter(is_taken).collect()
}
