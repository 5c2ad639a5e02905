//! How the rows hang together, as given or as found, and how they are therefore held out.

mod clues;
mod errors;
mod given;
mod words;

use std::collections::HashSet;

use collinear_core::{Doubt, Error as FitError, Regression, Shape, Splits};
use collinear_frame::{Design, SideColumn, Values};

use crate::options::DataOptions;
use clues::{NamedClues, codes, distinct, label_kind, times};
pub use errors::StandardErrorKind;
pub(crate) use given::Given;

/// A panel with fewer periods is validated on whole units.
const FEWEST_PERIODS: usize = 10;
/// Where each unit has a level of its own, fewer periods leave the first training set one row of each.
const FEWEST_PERIODS_WITH_LEVELS: usize = 3;

#[derive(Clone)]
struct Groups {
    /// The column that labels them; `None` for replicates that were found in the numbers.
    column: Option<String>,
    codes: Vec<u32>,
    count: usize,
    /// Whether each has its own level in the model, so that a new one cannot be predicted.
    are_terms: bool,
}

#[derive(Clone)]
struct Timeline {
    /// `None` for the order of the rows.
    column: Option<String>,
    periods: Vec<f64>,
    count: usize,
    /// As for groups.
    are_terms: bool,
}

/// What showed the groups or the time.
#[derive(Clone, Copy, Default)]
enum Sign {
    /// The options named them, if there are any.
    #[default]
    Named,
    /// Rows share a response and nearly the same predictors.
    Twins,
    /// The response is constant within each group.
    OneResponse,
    /// Residuals are correlated by this much.
    Correlation(f64),
}

/// A sign of dependence that was not acted on.
#[derive(Clone)]
enum Unexplained {
    Within(String),
    RowToRow,
}

/// What validation holds out.
enum HeldOut<'a> {
    Rows,
    Groups(&'a Groups),
    LaterPeriods(&'a Timeline),
}

#[derive(Clone, Default)]
pub(crate) struct Structure {
    groups: Option<Groups>,
    time: Option<Timeline>,
    sign: Sign,
    horizon: Option<usize>,
    has_uneven_spread: bool,
    unexplained: Option<Unexplained>,
    /// The only order that the rows could have, where nothing showed that it matters.
    spare_time: Option<Timeline>,
    /// Groups that were named although the rows are taken as independent.
    spare_groups: Option<Groups>,
}

impl Groups {
    /// Of rows that repeat a sample.
    fn samples(column: Option<&str>, codes: Vec<u32>) -> Self {
        let count = codes.iter().collect::<HashSet<_>>().len();
        Self { column: column.map(Into::into), codes, count, are_terms: false }
    }

    /// Of units that are observed more than once.
    fn units(design: &Design, column: &str, codes: Vec<u32>) -> Self {
        Self { are_terms: has_level_for_each(design, &codes), ..Self::samples(Some(column), codes) }
    }
}

impl Timeline {
    fn new(design: &Design, column: &str, periods: Vec<f64>) -> Self {
        let are_terms = has_level_for_each(design, &periods);
        Self { column: Some(column.into()), count: distinct(&periods).len(), periods, are_terms }
    }

    /// Each row's line stands for its time.
    fn of_rows(design: &Design) -> Self {
        let periods = design.lines.iter().map(|&line| line as f64).collect();
        Self { column: None, periods, count: design.lines.len(), are_terms: false }
    }
}

/// Whether the model has a category of which every level lies within one value of `keys`.
fn has_level_for_each<K: PartialEq>(design: &Design, keys: &[K]) -> bool {
    let is_category = |column: &&SideColumn| {
        let mut terms =
            design.model_terms.iter().filter(|it| it.is_categorical && it.sources.contains(&column.name));
        terms.any(|term| term.sources.len() == 1 || matches!(column.values, Values::Categories { .. }))
    };
    design.side.iter().filter(is_category).any(|column| {
        let levels = codes(&column.values);
        let mut firsts = vec![None; levels.iter().max().map_or(0, |&last| last as usize + 1)];
        levels.iter().zip(keys).all(|(&level, key)| *firsts[level as usize].get_or_insert(key) == key)
    })
}

impl Structure {
    /// What the options say, and for the rest, what the data show.
    pub fn settle(
        design: &Design,
        regression: &Regression<'_>,
        options: &DataOptions,
    ) -> Result<Self, FitError> {
        let given = Given::of(design, options);
        let time = given.time.map(|it| Timeline::new(design, &it.name, times(&it.values)));
        let groups = given.group.map(|it| Groups::units(design, &it.name, codes(&it.values)));
        let plain = Self { horizon: options.horizon, ..Self::default() };
        if options.independent || design.y.is_none() {
            return Ok(Self { spare_time: time, spare_groups: groups, ..plain });
        }
        let mut structure = Self { groups, time, ..plain };
        if given.group.is_none() {
            let clues = given.time.into_iter().fold(NamedClues::of(design), NamedClues::with_time);
            structure.recognise(design, regression, &clues)?;
        }
        Ok(structure)
    }

    fn recognise(
        &mut self,
        design: &Design,
        regression: &Regression<'_>,
        named: &NamedClues,
    ) -> Result<(), FitError> {
        let finding = regression.shape(&named.clues)?;
        let codes = |label: usize| named.clues.labels[label].codes.clone();
        let units = |label: usize| Some(Groups::units(design, &named.labels[label], codes(label)));
        let time = |period: usize| {
            Some(Timeline::new(design, &named.periods[period], named.clues.periods[period].values.clone()))
        };
        let correlation = finding.correlation.map_or(Sign::Named, Sign::Correlation);
        (self.groups, self.time, self.sign) = match finding.shape {
            Shape::Panel { label, period } => (units(label), time(period), correlation),
            // A time that was named stands, and only a panel's units can join it.
            _ if self.time.is_some() => return Ok(()),
            Shape::Series { period } => (None, time(period), correlation),
            Shape::Sequence => (None, Some(Timeline::of_rows(design)), correlation),
            Shape::Clusters { label } => (units(label), None, correlation),
            Shape::Replicates(codes) => (Some(Groups::samples(None, codes)), None, Sign::Twins),
            Shape::Samples { label } => {
                (Some(Groups::samples(Some(&named.labels[label]), codes(label))), None, Sign::OneResponse)
            }
            _ => (None, None, Sign::Named),
        };
        self.has_uneven_spread = finding.has_uneven_spread;
        self.spare_time = match named.periods.len() {
            _ if self.time.is_some() => None,
            0 => Some(Timeline::of_rows(design)),
            1 => time(0),
            _ => None,
        };
        self.unexplained = finding.doubt.map(|doubt| match doubt {
            Doubt::Label(label) => Unexplained::Within(named.labels[label].clone()),
            _ => Unexplained::RowToRow,
        });
        Ok(())
    }

    /// The name of the shape, for programs.
    pub fn name(&self) -> &'static str {
        match (&self.groups, &self.time) {
            (Some(_), Some(_)) => "panel",
            (Some(_), None) => "groups",
            (None, Some(_)) => "series",
            (None, None) if self.has_uneven_spread => "uneven_spread",
            (None, None) => "independent",
        }
    }

    /// Whether a column of numbers has one value for each unit, and so only names it.
    pub fn numbers_units(&self, column: &SideColumn) -> bool {
        let (Some(units), Values::Numbers(_)) = (&self.groups, &column.values) else { return false };
        if self.time.is_none() {
            return units.column.as_ref() == Some(&column.name);
        }
        let codes = codes(&column.values);
        label_kind(column).is_some()
            && codes.iter().collect::<HashSet<_>>().len() == units.count
            && codes.iter().zip(&units.codes).collect::<HashSet<_>>().len() == units.count
    }

    pub fn has_time(&self) -> bool {
        self.time.is_some()
    }

    pub fn splits(&self) -> Splits {
        match self.held_out() {
            HeldOut::Rows => Splits::Independent,
            HeldOut::Groups(groups) => Splits::Groups(groups.codes.clone()),
            HeldOut::LaterPeriods(time) => Splits::Time {
                periods: time.periods.clone(),
                horizon: self.horizon,
                units: self.groups.as_ref().map(|groups| groups.codes.clone()),
            },
        }
    }

    /// Nothing is held out that has a level of its own, since the rest could not predict it.
    fn held_out(&self) -> HeldOut<'_> {
        let fewest_periods = match &self.groups {
            Some(groups) if groups.are_terms => FEWEST_PERIODS_WITH_LEVELS,
            Some(_) => FEWEST_PERIODS,
            None => 0,
        };
        match (&self.time, &self.groups) {
            (Some(time), _)
                if self.horizon.is_some() || (!time.are_terms && time.count >= fewest_periods) =>
            {
                HeldOut::LaterPeriods(time)
            }
            (_, Some(groups)) if !groups.are_terms => HeldOut::Groups(groups),
            _ => HeldOut::Rows,
        }
    }
}
