//! Judging each column of the training data by what the formula does with it.

use super::{
    roles,
    side::{self, Job, Values},
};
use crate::{
    Error, Omission, Problem,
    column::{Categories, Column, Context, Kind, Stored},
};

/// The ways in which a design uses a column.
#[derive(Clone, Copy, Default)]
pub struct Usage {
    /// In the response.
    pub as_response: bool,
    /// In the response or a calculation.
    pub as_numbers: bool,
    /// In `factor()`.
    pub as_factor: bool,
    /// Bare, by its name.
    pub by_name: bool,
    /// Bare, by a dot.
    pub by_dot: bool,
    pub job: Option<Job>,
}

/// What a column turned out to be.
#[derive(Default)]
pub struct Reading {
    pub usage: Usage,
    /// Why a dot passes over it.
    pub omission: Option<Omission>,
    /// Whether the model takes its cells as numbers, which have been settled.
    pub is_numeric: bool,
    pub is_percentages: bool,
    /// Its categories, if the model takes it so.
    pub categories: Option<Categories>,
    /// Its values, if it is reserved or is text or dates that could be a label or a period.
    pub side: Option<Values>,
    /// Whether it holds settled numbers that could be a label or a period.
    pub could_be_label: bool,
    pub is_identifier: bool,
}

impl Reading {
    pub fn of(column: &mut Column, usage: Usage, context: Context) -> Result<Self, Error> {
        let kind = column.kind(context);
        let omission = omission(column, kind, usage, context)?;
        let is_bare = usage.by_name || usage.by_dot && omission.is_none();
        let is_numeric = kind == Kind::Numbers && (is_bare || usage.as_numbers);
        let mut reading = Self { usage, omission, is_numeric, ..Self::default() };

        let is_candidate = kind == Kind::Numbers
            && !column.name.is_empty()
            && (side::starts_whole(column, context) || roles::is_named_like_time(&column.name));
        // Under factor() alone, 1 and 01 are one category if all are numbers, and 3+ is no mistake.
        if is_numeric || kind == Kind::Numbers && usage.as_factor && !column.has_text(context) {
            reading.is_percentages = column.settle_numbers(context)?;
            reading.could_be_label = is_candidate;
        } else if is_candidate && usage.job.is_none() && !column.has_text(context) {
            reading.could_be_label = column.settle_numbers(context).is_ok();
        }
        if usage.as_factor || is_bare && !is_numeric {
            reading.categories = Some(column.to_categories(context)?);
        }
        reading.side = match (&reading.categories, usage.job) {
            (_, Some(job)) => Values::of(column, kind, Some(job), context)?,
            _ if kind == Kind::Empty || reading.could_be_label => None,
            _ if omission == Some(Omission::Labels) && column.numbers.len() > side::MOST_NAMED_ROWS => None,
            (Some(categories), _) if matches!(kind, Kind::Text | Kind::Numbers) => Some(categories.into()),
            // A fault in a column that nothing uses does no harm.
            _ => Values::of(column, kind, None, context).unwrap_or(None),
        };
        if !is_numeric && !reading.could_be_label {
            column.release();
        }
        Ok(reading)
    }

    /// Finds out whether the column identifies rows or samples, given the `response`'s column.
    pub fn identify(&mut self, column: &Column, response: Option<&[f64]>) {
        self.is_identifier = match &self.side {
            _ if self.usage.as_response => false,
            _ if self.could_be_label => roles::numbers_identify(&column.name, &column.numbers, response),
            Some(Values::Categories { codes, labels }) => {
                roles::categories_identify(&column.name, codes, labels.len(), response)
            }
            _ => false,
        };
    }

    /// Whether its missing values may be made up. A response's or a weight's may not.
    pub fn can_be_filled(&self) -> bool {
        !self.usage.as_response && self.usage.job.is_none()
    }

    /// The categories that the bare column stands for, unless it is numbers.
    pub fn bare_categories(&self) -> Option<&Categories> {
        self.categories.as_ref().filter(|_| !self.is_numeric)
    }
}

/// Why a dot passes over a column. A use that the column cannot serve is an error.
fn omission(column: &Column, kind: Kind, usage: Usage, context: Context) -> Result<Option<Omission>, Error> {
    let is_needed = usage.as_numbers || usage.as_factor || usage.by_name || usage.job.is_some();
    let is_other_type = matches!(column.stored, Stored::Other(_));
    if is_needed || usage.by_dot && !is_other_type {
        column.check_readable(context)?;
    }
    let refused = |problem: Problem| Err(problem.in_column(&column.name));
    Ok(match kind {
        Kind::Empty if is_needed => return refused(Problem::EmptyColumn),
        Kind::Dates if usage.by_name || usage.as_numbers && column.stored == Stored::Dates => {
            return refused(Problem::Dates);
        }
        Kind::Dates | Kind::Periods | Kind::Text if usage.as_numbers => {
            let example = column.texts().find(|(_, word)| !context.markers.is_missing_number(word));
            return refused(column.not_numeric(example.unwrap_or_default().1));
        }
        _ if usage.by_name || !usage.by_dot => None,
        Kind::Empty if is_other_type => Some(Omission::OtherType),
        Kind::Empty => Some(Omission::Empty),
        Kind::Dates | Kind::Periods => Some(Omission::Dates),
        Kind::Text => column.is_all_distinct(context).then_some(Omission::Labels),
        // An identifier may well be 17, 18, 18b.
        Kind::Numbers if roles::naming(&column.name) == roles::Naming::Surely && column.has_text(context) => {
            Some(Omission::Identifier)
        }
        Kind::Numbers => {
            let is_present = |value: &f64| !value.is_nan() && !context.markers.numbers().contains(value);
            let plain = column.numbers.iter().copied().filter(is_present);
            (plain.clone().next().is_some() && roles::are_dates(&column.name, plain))
                .then_some(Omission::Dates)
        }
    })
}
