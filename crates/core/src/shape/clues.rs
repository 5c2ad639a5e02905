//! What may reveal the shape of the rows, and what is concluded.

/// A column that could name each row's sample or unit.
#[derive(Clone, Debug)]
pub struct Label {
    /// A number for each row, the same for rows with the same label, and rising with a label that is a number.
    pub codes: Vec<u32>,
    /// What its name and its values say that it is.
    pub kind: LabelKind,
    /// Whether the model has it as a predictor.
    pub is_in_model: bool,
}

/// What a [`Label`] seems to be. The less surely it names things, the more evidence it needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LabelKind {
    /// It is known to name things and not to describe them, as `ID` does.
    Identifier,
    /// It is named like a unit, as `school` is.
    Unit,
    /// Other text, which may be a category that belongs in the model.
    Text,
    /// Other numbers that count 1, 2, 3.
    Count,
    /// Any other whole numbers, which are most likely a measurement.
    Number,
}

/// A column that could be each row's time.
#[derive(Clone, Debug)]
pub struct Period {
    /// The times.
    pub values: Vec<f64>,
    /// Whether they are dates. A mere number, such as the year in which a house was built, is taken
    /// for a time only if it names each row, alone or with a label.
    pub is_date: bool,
}

/// The columns that may reveal a shape. Each has a value for every row.
#[derive(Clone, Debug, Default)]
pub struct Clues {
    /// Possible samples or units.
    pub labels: Vec<Label>,
    /// Possible times.
    pub periods: Vec<Period>,
}

/// How the rows depend on each other. Labels and periods count as in the [`Clues`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// Nothing shows that they do.
    Independent,
    /// Rows share a response and nearly the same predictors. This is each row's group.
    Replicates(Vec<u32>),
    /// The response is constant within a label.
    Samples {
        /// That label.
        label: usize,
    },
    /// Residuals are correlated within a label, by enough to matter.
    Clusters {
        /// That label.
        label: usize,
    },
    /// Residuals are correlated in the order of a time.
    Series {
        /// That time.
        period: usize,
    },
    /// Each row's residual is strongly correlated with the next row's, and no column explains it.
    Sequence,
    /// A label and a period together name each row, and residuals are correlated within the label.
    Panel {
        /// The units.
        label: usize,
        /// The time.
        period: usize,
    },
}

/// A sign of dependence that could have another cause, and so is not acted on.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Doubt {
    /// Each row's residual is correlated with the next row's, by this much.
    RowOrder(f64),
    /// Residuals are correlated within this label, which may only be a predictor that was left out.
    Label(usize),
}

/// The result of [`Regression::shape`](crate::Regression::shape).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Finding {
    /// How the rows depend on each other.
    pub shape: Shape,
    /// The correlation of residuals that shows it, where one does.
    pub correlation: Option<f64>,
    /// Whether the residuals' size moves with the fit or the predictors.
    pub has_uneven_spread: bool,
    /// What is ambiguous, where no shape was found.
    pub doubt: Option<Doubt>,
}
