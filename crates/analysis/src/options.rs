//! Where a table came from, and what the user says about its columns and rows.

use collinear_core::{Folds, Scaling};
use collinear_frame::{Design, DesignOptions, Model, ReadOptions, Table};
use collinear_syntax::Dialect;

use crate::error::Error;

/// Where a table came from, for messages and for the commands that results suggest.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Source {
    /// What to call it.
    pub name: String,
    /// Its path, unless it came from memory or a pipe.
    pub file: Option<String>,
    /// How it was read.
    pub reading: ReadOptions,
    /// Who is asking.
    pub dialect: Dialect,
}

impl Source {
    /// A table in memory.
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }
}

/// The options that every verb takes. They have the names of the program's.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DataOptions {
    /// Which columns explain which.
    pub model: Model,
    /// The column of precision weights.
    pub weights: Option<String>,
    /// The column within which rows belong together.
    pub group: Option<String>,
    /// The column that orders the rows in time.
    pub time: Option<String>,
    /// How many periods ahead validation predicts.
    pub horizon: Option<usize>,
    /// Whether to take the rows as independent and of one spread, as R's `lm` does.
    pub independent: bool,
    /// Lines of the file, or rows in memory, to leave out. They count from 1.
    pub skip_lines: Vec<usize>,
    /// Whether a predictor's missing values are filled, and do not drop their rows.
    pub fill_missing: bool,
    /// How the predictors are scaled for shrinkage.
    pub scaling: Scaling,
    /// The folds of cross-validation.
    pub folds: Folds,
}

/// Options as they would be typed again: each name with its value, unless it is a flag.
pub(crate) type Typed = Vec<(String, Option<String>)>;

impl DataOptions {
    /// The defaults, for a model.
    pub fn new(model: Model) -> Self {
        let (weights, group, time, horizon, skip_lines, scaling, folds) = Default::default();
        Self {
            model,
            weights,
            group,
            time,
            horizon,
            independent: false,
            skip_lines,
            fill_missing: false,
            scaling,
            folds,
        }
    }

    /// The defaults, with every other column predicting this one.
    pub fn response(column: impl Into<String>) -> Self {
        Self::new(Model::Response(column.into()))
    }

    pub(crate) fn design(&self, table: Table, dialect: Dialect) -> Result<Design, Error> {
        let mut options = DesignOptions::default();
        options.reserved.extend(self.weights.clone());
        (options.group, options.time) = (self.group.clone(), self.time.clone());
        (options.skip_lines, options.fill_missing) = (self.skip_lines.clone(), self.fill_missing);
        table.design_with(&self.model, &options).map_err(Error::of_table(dialect))
    }

    /// Those about the data, with a place for the response if there is none.
    pub(crate) fn typed(&self, reading: &ReadOptions, has_response: bool) -> Typed {
        let model = match &self.model {
            Model::Response(column) => ("y", column.clone()),
            Model::Formula(formula) if has_response => ("formula", formula.clone()),
            Model::Formula(formula) => ("formula", format!("RESPONSE {formula}")),
            Model::AllColumns => ("y", "RESPONSE".into()),
        };
        let run = |lines: &[usize]| match lines {
            [first, _, .., last] => format!("{first}-{last}"),
            _ => lines.iter().map(usize::to_string).collect::<Vec<_>>().join(","),
        };
        let lines: Vec<String> = self.skip_lines.chunk_by(|a, b| a + 1 == *b).map(run).collect();
        let values = [
            (model.0, Some(model.1)),
            ("weights", self.weights.clone()),
            ("group", self.group.clone()),
            ("time", self.time.clone()),
            ("horizon", self.horizon.map(|horizon| horizon.to_string())),
            ("skip_lines", (!lines.is_empty()).then(|| lines.join(","))),
        ];
        [
            typed(values, [("independent", self.independent), ("fill_missing", self.fill_missing)]),
            reading.as_typed(),
        ]
        .concat()
    }

    /// Those that only fits and comparisons take.
    pub(crate) fn typed_for_fitting(&self) -> Typed {
        let (Folds { count, seed }, usual) = (self.folds, Folds::default());
        let values = [
            ("folds", (count != usual.count).then(|| count.to_string())),
            ("seed", (seed != usual.seed).then(|| seed.to_string())),
        ];
        typed(values, [("no_scale", self.scaling == Scaling::CentreOnly)])
    }
}

fn typed<const V: usize, const F: usize>(
    values: [(&str, Option<String>); V],
    flags: [(&str, bool); F],
) -> Typed {
    let values = values.into_iter().filter(|(_, value)| value.is_some());
    let flags = flags.into_iter().filter(|&(_, is_on)| is_on).map(|(name, _)| (name, None));
    values.chain(flags).map(|(name, value)| (name.into(), value)).collect()
}
