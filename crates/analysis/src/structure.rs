//! How the rows hang together, as given or as found, and what follows from it.

use std::collections::HashSet;

use collinear_core::{Doubt, Regression, Shape, Splits, StandardErrors};
use collinear_frame::{Design, SideColumn, Values};
use collinear_report::analysis::words::counted;
use collinear_report::number::fixed;
use collinear_syntax::Dialect;

use crate::clues::{NamedClues, codes, distinct, looks_like_units, times};
use crate::error::Error;
use crate::options::DataOptions;

/// A panel with fewer periods is validated on whole units.
const FEWEST_PERIODS: usize = 10;

/// Standard errors from fewer groups or periods come with a warning.
const FEWEST_TRUSTED: usize = 10;

/// A kind of standard error for least squares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// Those of R's `lm`.
    Classical,
    /// For an uneven spread.
    Hc3,
    /// For groups.
    Cluster,
    /// For a time series.
    Hac,
}

impl ErrorKind {
    /// Each kind, by name.
    pub const ALL: [(&str, Self); 4] =
        [("classical", Self::Classical), ("hc3", Self::Hc3), ("cluster", Self::Cluster), ("hac", Self::Hac)];
}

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
    column: String,
    periods: Vec<f64>,
    count: usize,
}

#[derive(Clone, Default)]
pub(crate) struct Structure {
    groups: Option<Groups>,
    time: Option<Timeline>,
    horizon: Option<usize>,
    /// Whether the user named the time.
    is_time_given: bool,
    has_uneven_spread: bool,
    /// What was given or found, as the start of a sentence.
    found: Option<String>,
    /// A sign of dependence that was not acted on, with the option that would.
    pub doubt: Option<String>,
    /// The file's one column of times, if it has only one and nothing showed that it matters.
    spare_time: Option<Timeline>,
    /// Groups that were named although the rows are taken as independent.
    spare_groups: Option<Groups>,
}

impl Groups {
    fn new(column: Option<&str>, codes: Vec<u32>) -> Self {
        Self {
            column: column.map(Into::into),
            count: codes.iter().collect::<HashSet<_>>().len(),
            codes,
            are_terms: false,
        }
    }

    fn name(&self) -> &str {
        self.column.as_deref().unwrap_or("sample")
    }
}

impl Timeline {
    fn new(column: &str, periods: Vec<f64>) -> Self {
        Self { column: column.into(), count: distinct(&periods).len(), periods }
    }
}

impl Structure {
    /// What the options say, and for the rest, what the data show.
    pub fn settle(
        design: &Design,
        regression: &Regression<'_>,
        options: &DataOptions,
        dialect: Dialect,
    ) -> Result<Self, collinear_core::Error> {
        let column = |name: &Option<String>| design.side_column(name.as_deref()?);
        let (group, time) = (column(&options.group), column(&options.time));
        let mut structure =
            Self { horizon: options.horizon, is_time_given: time.is_some(), ..Self::default() };
        let given_time = time.map(|time| Timeline::new(&time.name, times(&time.values)));
        let given_groups = group.map(|group| Groups {
            are_terms: group.in_model && matches!(group.values, Values::Categories { .. }),
            ..Groups::new(Some(&group.name), codes(&group.values))
        });
        if options.independent || design.y.is_none() {
            return Ok(Self { spare_time: given_time, spare_groups: given_groups, ..structure });
        }
        structure.groups = given_groups;
        structure.time = given_time;
        if group.is_none() {
            let clues = NamedClues::of(design);
            structure.recognise(regression, &time.into_iter().fold(clues, NamedClues::with_time), dialect)?;
        }
        structure.found = structure.found.take().or_else(|| match (&structure.groups, &structure.time) {
            (Some(groups), Some(time)) => Some(panel(groups, time)),
            (Some(groups), None) => {
                Some(format!("The rows fall into {} by {}", counted(groups.count, "group"), groups.name()))
            }
            (None, Some(time)) => Some(format!("The rows are ordered by {}", time.column)),
            (None, None) => None,
        });
        Ok(structure)
    }

    fn recognise(
        &mut self,
        regression: &Regression<'_>,
        named: &NamedClues,
        dialect: Dialect,
    ) -> Result<(), collinear_core::Error> {
        let finding = regression.shape(&named.clues)?;
        let groups =
            |label: usize| Groups::new(Some(&named.labels[label]), named.clues.labels[label].codes.clone());
        let time =
            |period: usize| Timeline::new(&named.periods[period], named.clues.periods[period].values.clone());
        let size = fixed(finding.correlation.unwrap_or(f64::NAN).min(1.0), 2);
        let rows = |groups: &Groups| {
            format!(
                "The {} are replicates of {}",
                counted(groups.codes.len(), "row"),
                counted(groups.count, "sample")
            )
        };
        (self.found, self.groups) = match finding.shape {
            Shape::Panel { label, period } => {
                let (units, time) = (groups(label), self.time.insert(time(period)));
                (
                    Some(format!(
                        "{}, with residuals correlated within {} ({size})",
                        panel(&units, time),
                        units.name()
                    )),
                    Some(units),
                )
            }
            _ if self.is_time_given => return Ok(()),
            Shape::Series { period } => {
                let column = &self.time.insert(time(period)).column;
                (
                    Some(format!(
                        "The rows are a time series, with residuals correlated in the order of {column} ({size})"
                    )),
                    None,
                )
            }
            Shape::Replicates(codes) => {
                let groups = Groups::new(None, codes);
                (
                    Some(format!("{}, which share a response and nearly the same predictors", rows(&groups))),
                    Some(groups),
                )
            }
            Shape::Samples { label } => {
                let groups = groups(label);
                (
                    Some(format!("{}: the response is constant within {}", rows(&groups), groups.name())),
                    Some(groups),
                )
            }
            Shape::Clusters { label } => {
                let groups = groups(label);
                (
                    Some(format!(
                        "Residuals are correlated within the {} of {} ({size})",
                        counted(groups.count, "group"),
                        groups.name()
                    )),
                    Some(groups),
                )
            }
            _ => (finding.has_uneven_spread.then(|| "The residuals' spread is uneven".into()), None),
        };
        self.has_uneven_spread = finding.has_uneven_spread;
        self.spare_time = (named.periods.len() == 1).then(|| time(0));
        self.doubt = finding.doubt.map(|doubt| match doubt {
            Doubt::Label(label) => format!(
                "Residuals are correlated within {0}. If its groups are samples or units, give {1}; if it is a predictor, add it to the model.",
                named.labels[label],
                dialect.option("group", &named.labels[label]),
            ),
            _ => format!(
                "Residuals are correlated from each row to the next, and no column of times explains it. The rows were taken as \
                 independent, which makes errors look too small if they are a series or come in batches: then name that column with {} or {}.",
                dialect.name("time"),
                dialect.name("group"),
            ),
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

    /// Whether a column has one value for each unit of a panel, and so only names it.
    pub fn numbers_units(&self, column: &SideColumn) -> bool {
        let (Some(units), Some(_), Values::Numbers(_)) = (&self.groups, &self.time, &column.values) else {
            return false;
        };
        let codes = codes(&column.values);
        looks_like_units(column)
            && codes.iter().collect::<HashSet<_>>().len() == units.count
            && codes.iter().zip(&units.codes).collect::<HashSet<_>>().len() == units.count
    }

    pub fn has_time(&self) -> bool {
        self.time.is_some()
    }

    pub fn splits(&self) -> Splits {
        let units = self.groups.as_ref().map(|groups| groups.codes.clone());
        match self.forward() {
            Some(time) => Splits::Time { periods: time.periods.clone(), horizon: self.horizon, units },
            None => {
                units.filter(|_| self.held_out_groups().is_some()).map_or(Splits::Independent, Splits::Groups)
            }
        }
    }

    /// The groups, if a model fitted to some can predict the others.
    fn held_out_groups(&self) -> Option<&Groups> {
        self.groups.as_ref().filter(|groups| !groups.are_terms)
    }

    /// The time, if validation goes forward in it.
    fn forward(&self) -> Option<&Timeline> {
        self.time.as_ref().filter(|time| {
            self.held_out_groups().is_none() || time.count >= FEWEST_PERIODS || self.horizon.is_some()
        })
    }

    /// The kind of standard error that suits the rows.
    pub fn error_kind(&self) -> ErrorKind {
        match (&self.groups, &self.time) {
            (Some(_), _) => ErrorKind::Cluster,
            (None, Some(_)) => ErrorKind::Hac,
            (None, None) if self.has_uneven_spread => ErrorKind::Hc3,
            (None, None) => ErrorKind::Classical,
        }
    }

    pub fn standard_errors(&self, kind: ErrorKind, dialect: Dialect) -> Result<StandardErrors, Error> {
        let lacking = |kind: &str, what: &str, option: &str| {
            Error::Usage(format!(
                "{} needs {what}, and none were found; name their column with {}",
                dialect.option("se", kind),
                dialect.name(option)
            ))
        };
        Ok(match kind {
            ErrorKind::Classical => StandardErrors::Classical,
            ErrorKind::Hc3 => StandardErrors::Hc3,
            ErrorKind::Cluster => StandardErrors::Cluster(
                self.any_groups().ok_or_else(|| lacking("cluster", "groups", "group"))?.codes.clone(),
            ),
            ErrorKind::Hac => StandardErrors::Hac(
                self.any_time().ok_or_else(|| lacking("hac", "times", "time"))?.periods.clone(),
            ),
        })
    }

    /// One sentence on what was found and done, with the standard errors that a result shows, if any.
    pub fn sentence(&self, errors: Option<ErrorKind>) -> Option<String> {
        let validation = match (self.forward(), self.held_out_groups()) {
            (Some(time), _) => {
                let horizon = Splits::horizon(self.horizon, time.count);
                Some(format!("validation predicts up to {} ahead", counted(horizon, "period")))
            }
            (None, Some(groups)) => Some(format!("validation holds out each {} whole", groups.name())),
            (None, None) => self
                .has_uneven_spread
                .then(|| "prediction intervals follow it where it moves with the fit".into()),
        };
        let errors = errors.filter(|&kind| kind != ErrorKind::Classical || self.found.is_some()).map(
            |kind| match kind {
                ErrorKind::Classical => "standard errors are classical, as asked".into(),
                ErrorKind::Hc3 => "standard errors are HC3".into(),
                ErrorKind::Cluster => format!(
                    "standard errors are clustered by {}",
                    self.any_groups().map_or("group", Groups::name)
                ),
                ErrorKind::Hac => format!(
                    "standard errors allow for correlation along {} (HAC)",
                    self.any_time().map_or("time", |time| &time.column)
                ),
            },
        );
        let done = validation.into_iter().chain(errors).collect::<Vec<String>>().join(", and ");
        match &self.found {
            Some(found) => Some(format!("{found}, so {done}.")),
            None => (!done.is_empty()).then(|| format!("As asked, {done}.")),
        }
    }

    /// Why standard errors of this kind are missing or not to be trusted, if they are.
    pub fn caution(&self, errors: Option<ErrorKind>, design: &Design) -> Option<String> {
        let (count, noun) = match errors? {
            ErrorKind::Cluster => (self.any_groups()?.count, "group"),
            ErrorKind::Hac => (self.any_time()?.count, "period"),
            _ => return None,
        };
        let name = self.any_groups().filter(|_| noun == "group").and_then(|groups| groups.column.as_ref());
        let has_levels = design
            .model_terms
            .iter()
            .any(|term| term.is_categorical && name.is_some_and(|name| term.sources.contains(name)));
        let sentences = [
            (count < FEWEST_TRUSTED).then(|| {
                format!(
                    "These standard errors rest on only {}, and may be far too small.",
                    counted(count, noun)
                )
            }),
            name.filter(|_| has_levels).map(|name| {
                format!("The levels of {name} have no standard errors, since each rests on one group.")
            }),
        ];
        sentences.into_iter().flatten().reduce(|first, second| format!("{first} {second}"))
    }

    /// Refuses a column that was named as the groups or the time and cannot be either.
    pub fn check(design: &Design, options: &DataOptions, dialect: Dialect) -> Result<(), Error> {
        let column = |name: &Option<String>| design.side_column(name.as_deref()?);
        let (group, time) = (column(&options.group), column(&options.time));
        if group.zip(time).is_some_and(|(group, time)| group.name == time.name) {
            return Err(Error::Usage(format!(
                "{} and {} name the same column; keep one of them",
                dialect.name("group"),
                dialect.name("time")
            )));
        }
        for (option, column) in [("group", group), ("time", time)]
            .into_iter()
            .filter_map(|(option, column)| Some((option, column?)))
        {
            let (given, codes) = (dialect.option(option, &column.name), codes(&column.values));
            if codes.len() > 1 && codes.iter().all(|&code| code == codes[0]) {
                return Err(Error::Input(format!(
                    "{given} has the same value in every row; name a column that tells the rows apart"
                )));
            } else if option == "time" && design.response.as_ref() == Some(&column.name) {
                return Err(Error::Usage(format!(
                    "{given} is the response; name the column of dates or periods"
                )));
            }
        }
        Ok(())
    }

    fn any_groups(&self) -> Option<&Groups> {
        self.groups.as_ref().or(self.spare_groups.as_ref())
    }

    fn any_time(&self) -> Option<&Timeline> {
        self.time.as_ref().or(self.spare_time.as_ref())
    }
}

fn panel(units: &Groups, time: &Timeline) -> String {
    format!(
        "The rows are a panel of {} ({}) over {} ({})",
        counted(units.count, "unit"),
        units.name(),
        counted(time.count, "period"),
        time.column
    )
}
