//! The verb `predict`.

use std::ops::Range;

use collinear_core::Prediction;
use collinear_frame::{ApplyOptions, Logarithm, NewRows, Table};
use collinear_report::number::count;
use collinear_syntax::Dialect;

use crate::error::Error;
use crate::saved::SavedFit;

/// A table's rows, ready to be predicted a run at a time.
pub struct Predictor<'a> {
    fit: &'a SavedFit,
    rows: NewRows,
    weights: Option<Vec<f64>>,
    logarithm: Option<Logarithm>,
    dialect: Dialect,
}

/// Some rows' predictions. `None` stands for a row with a missing value or an unseen category.
pub struct Predicted(pub Vec<Option<Prediction>>);

impl<'a> Predictor<'a> {
    /// Builds the fit's columns from `table`. Its weights are used if it has the fit's column of them.
    pub fn new(
        fit: &'a SavedFit,
        table: Table,
        options: &ApplyOptions,
        dialect: Dialect,
    ) -> Result<Self, Error> {
        let mut options = options.clone();
        let weighted =
            fit.weights.clone().filter(|name| table.names().any(|own| own.eq_ignore_ascii_case(name)));
        options.numbers.extend(weighted.clone());
        let mut rows = fit.recipe.apply_with(table, &options).map_err(Error::of_table(dialect))?;
        let weights = weighted.and_then(|_| rows.numbers.pop());
        let mut predictor = Self { fit, weights, rows, logarithm: fit.recipe.logarithm(), dialect };
        let taken = [predictor.headings(), vec!["unusual".into()]].concat();
        predictor
            .rows
            .kept
            .iter_mut()
            .filter(|(name, _)| taken.contains(name))
            .for_each(|(name, _)| *name += "_observed");
        Ok(predictor)
    }

    /// The new rows, with their lines, any response and the columns that were kept.
    pub fn rows(&self) -> &NewRows {
        &self.rows
    }

    /// Each row's weight, if the fit and the table both have them.
    pub fn weights(&self) -> Option<&[f64]> {
        self.weights.as_deref()
    }

    /// The names of the [`numbers`](Self::numbers). A fit of a logarithm adds three in the original units.
    pub fn headings(&self) -> Vec<String> {
        let original = self
            .logarithm
            .iter()
            .flat_map(|it| ["", "_lower", "_upper"].map(|end| format!("{}{end}", it.column)));
        ["prediction", "lower", "upper"].map(String::from).into_iter().chain(original).collect()
    }

    /// One row's numbers; NaN where one is undefined.
    pub fn numbers(&self, prediction: Option<Prediction>) -> impl Iterator<Item = f64> {
        let (lower, upper) = prediction.and_then(|it| it.interval).unzip();
        let own = [prediction.map(|it| it.value), lower, upper].map(|number| number.unwrap_or(f64::NAN));
        own.into_iter()
            .chain(self.logarithm.iter().flat_map(move |logarithm| own.map(|number| logarithm.undo(number))))
    }

    /// Predicts a run of the rows, with intervals at `level`.
    pub fn predict(&self, rows: Range<usize>, level: f64) -> Result<Predicted, Error> {
        let (x, weights) =
            (self.rows.x.subrows(rows.start, rows.len()), self.weights().map(|weights| &weights[rows]));
        self.fit
            .forecaster
            .predict_weighted(x, weights, level)
            .map(Predicted)
            .map_err(|error| Error::Input(error.to_string()))
    }

    /// What to tell the user, once `unusual` of all the rows have been found unusual, and if any `lacks_interval`.
    pub fn warnings(&self, unusual: usize, lacks_interval: bool) -> Vec<String> {
        let mut warnings = self.doubts(unusual, lacks_interval);
        warnings.extend(
            self.logarithm.iter().map(|it| {
                format!("The prediction of {} is a median, and so lies below its mean.", it.column)
            }),
        );
        warnings
    }

    /// The warnings that hold on the scale of the formula's response too.
    pub(crate) fn doubts(&self, unusual: usize, lacks_interval: bool) -> Vec<String> {
        let mut warnings: Vec<String> =
            self.rows.notes.iter().map(|note| note.message(self.dialect)).collect();
        warnings.extend((unusual > 0).then(|| {
            format!(
                "Unusual rows: {} of {}. They lie outside the training data's correlation pattern, where a collinear fit and its \
                 intervals can fail.",
                count(unusual as u64),
                count(self.rows.x.nrows() as u64),
            )
        }));
        warnings.extend(lacks_interval.then(|| match self.weights {
            Some(_) => "The intervals of rows without a positive weight are undefined.".into(),
            None => "The intervals are undefined: the fit had too few rows to measure its error.".into(),
        }));
        let unweighted = self.fit.weights.as_ref().filter(|_| self.weights.is_none());
        warnings.extend(unweighted.map(|name| {
            format!("These rows have no `{name}`, so their intervals are those of a row of the mean weight.")
        }));
        warnings
    }
}

impl Predicted {
    /// How many lie outside the training rows' pattern.
    pub fn unusual(&self) -> usize {
        self.0.iter().flatten().filter(|prediction| prediction.unusual).count()
    }

    /// Whether any has a value but no interval.
    pub fn lacks_interval(&self) -> bool {
        self.0.iter().flatten().any(|prediction| prediction.interval.is_none())
    }
}
