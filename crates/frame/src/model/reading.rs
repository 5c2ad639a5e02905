//! Judging each column of the training data by what the formula does with it.

use crate::{
    Error, Omission, Problem,
    column::{Categories, Column, Context, Kind},
    error::abridged,
};

/// The ways in which a formula uses a column.
#[derive(Clone, Copy, Default)]
pub struct Usage {
    /// In the response or a calculation.
    pub as_numbers: bool,
    /// In `factor()`.
    pub as_factor: bool,
    /// Bare, by its name.
    pub by_name: bool,
    /// Bare, by a dot.
    pub by_dot: bool,
}

/// What a column turned out to be.
#[derive(Default)]
pub struct Reading {
    /// Why a dot passes over it.
    pub omission: Option<Omission>,
    /// Whether its cells have been settled as numbers.
    pub is_numeric: bool,
    pub categories: Option<Categories>,
}

impl Reading {
    pub fn of(column: &mut Column, usage: Usage, context: Context) -> Result<Self, Error> {
        let kind = column.kind(context);
        let omission = match kind {
            Kind::Empty if usage.as_numbers || usage.as_factor || usage.by_name => {
                return Err(Problem::EmptyColumn.in_column(&column.name));
            }
            Kind::Dates | Kind::Text if usage.as_numbers => {
                let mut words = column.words.iter().map(|(_, word)| word);
                let example = words.find(|word| !context.markers.is_missing_number(word));
                return Err(
                    Problem::NotNumeric(abridged(example.unwrap_or_default())).in_column(&column.name)
                );
            }
            Kind::Dates if usage.by_name => return Err(Problem::Dates.in_column(&column.name)),
            _ if usage.by_name || !usage.by_dot => None,
            Kind::Empty => Some(Omission::Empty),
            Kind::Dates => Some(Omission::Dates),
            Kind::Text => column.is_all_distinct(context)?.then_some(Omission::Labels),
            Kind::Numbers => None,
        };
        let is_bare = usage.by_name || usage.by_dot && omission.is_none();
        let is_numeric = kind == Kind::Numbers && (is_bare || usage.as_numbers);
        if is_numeric {
            column.settle_numbers(context)?;
        } else if kind == Kind::Numbers {
            // Under factor() alone, 1 and 01 are one category if all are numbers, and 3+ is no mistake.
            column.settle_numbers_if_possible(context)?;
        }
        let has_categories = usage.as_factor || is_bare && !is_numeric;
        let categories = has_categories.then(|| column.categories(context)).transpose()?;
        if !is_numeric {
            column.release();
        }
        Ok(Self { omission, is_numeric, categories })
    }
}
