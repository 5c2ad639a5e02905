//! What a study can report.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A simulated number with its Monte Carlo standard error.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mean {
    /// The number.
    pub value: f64,
    /// Its standard error; `None` with a single replication.
    pub mcse: Option<f64>,
}

/// A number that each replication has for each estimator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Quantity {
    /// 1 − RSS/TSS.
    R2,
    /// Σ(fitted − ȳ)²/TSS.
    R2Explained,
    /// √(RSS/(n − 1 − Σ(2f − f²))).
    ResidualSe,
    /// ‖b − β‖², over the slopes.
    CoefMse,
    /// The expected squared error on a new row.
    PredictionMse,
    /// The share of the non-zero slopes whose estimate has the opposite sign.
    SignErrors,
    /// The share of the slopes inside their nominal 95% intervals.
    Coverage,
    /// The chosen k.
    K,
    /// The chosen d.
    D,
    /// The chosen number of components.
    Components,
    /// (b − β)'Σ(b − β).
    ModelError,
    /// Σ|b − β|, over the slopes.
    AbsoluteError,
    /// How many slopes are not zero in both b and β.
    TruePositives,
    /// How many are zero in β but not in b.
    FalsePositives,
    /// The chosen penalty of the lasso or the elastic net.
    Penalty,
    /// The chosen size of the best subset.
    Size,
}

/// The error by which an estimator is set against least squares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Loss {
    /// [`Quantity::CoefMse`].
    Coefficients,
    /// [`Quantity::PredictionMse`].
    Prediction,
}

/// A summary over replications. It displays as its name in a study file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
#[non_exhaustive]
pub enum Measure {
    /// The mean.
    Mean(Quantity),
    /// The median, to within 0.5%.
    Median(Quantity),
    /// ‖E b − β‖², estimated without bias, so that it can come out a little below zero.
    Bias2,
    /// The mean of ‖b − E b‖².
    Variance,
    /// The mean loss of least squares over this estimator's. Above 1 is better.
    Efficiency(Loss),
    /// The share of replications with a smaller loss than least squares.
    BeatsOls(Loss),
}

impl Quantity {
    pub(crate) const ALL: [Self; 16] = [
        Self::R2,
        Self::R2Explained,
        Self::ResidualSe,
        Self::CoefMse,
        Self::PredictionMse,
        Self::SignErrors,
        Self::Coverage,
        Self::K,
        Self::D,
        Self::Components,
        Self::ModelError,
        Self::AbsoluteError,
        Self::TruePositives,
        Self::FalsePositives,
        Self::Penalty,
        Self::Size,
    ];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::R2 => "r2",
            Self::R2Explained => "r2_explained",
            Self::ResidualSe => "residual_se",
            Self::CoefMse => "coef_mse",
            Self::PredictionMse => "prediction_mse",
            Self::SignErrors => "sign_errors",
            Self::Coverage => "coverage",
            Self::K => "k",
            Self::D => "d",
            Self::Components => "components",
            Self::ModelError => "model_error",
            Self::AbsoluteError => "absolute_error",
            Self::TruePositives => "true_positives",
            Self::FalsePositives => "false_positives",
            Self::Penalty => "penalty",
            Self::Size => "size",
        }
    }

    /// Whether smaller is better because it means nearer to the truth.
    pub fn is_loss(self) -> bool {
        matches!(self, Self::CoefMse | Self::PredictionMse | Self::ModelError | Self::AbsoluteError)
    }

    /// Whether paired differences between estimators are kept.
    pub(crate) fn is_paired(self) -> bool {
        self.is_loss() || matches!(self, Self::R2 | Self::R2Explained | Self::ResidualSe)
    }

    pub(crate) fn is_tuning(self) -> bool {
        matches!(self, Self::K | Self::D | Self::Components | Self::Penalty | Self::Size)
    }
}

impl Loss {
    pub(crate) fn quantity(self) -> Quantity {
        match self {
            Self::Coefficients => Quantity::CoefMse,
            Self::Prediction => Quantity::PredictionMse,
        }
    }
}

impl Measure {
    pub(crate) fn all() -> Vec<Self> {
        let against_ols =
            [Loss::Coefficients, Loss::Prediction].map(|loss| [Self::Efficiency(loss), Self::BeatsOls(loss)]);
        let means = Quantity::ALL.map(Self::Mean);
        // A replication's share of a few slopes has no useful median.
        let continuous =
            Quantity::ALL.into_iter().filter(|quantity| quantity.is_paired() || quantity.is_tuning());
        let medians: Vec<Self> = continuous.map(Self::Median).collect();
        [&means[..], &[Self::Bias2, Self::Variance], against_ols.as_flattened(), &medians].concat()
    }

    pub(crate) fn defaults() -> Vec<Self> {
        use Quantity::*;
        [R2, R2Explained, ResidualSe, CoefMse, PredictionMse].map(Self::Mean).into()
    }

    /// The number in each replication that this summarises.
    pub fn quantity(self) -> Quantity {
        match self {
            Self::Mean(quantity) | Self::Median(quantity) => quantity,
            Self::Bias2 | Self::Variance => Quantity::CoefMse,
            Self::Efficiency(loss) | Self::BeatsOls(loss) => loss.quantity(),
        }
    }

    pub(crate) fn needs_ols(self) -> bool {
        matches!(self, Self::Efficiency(_) | Self::BeatsOls(_))
    }
}

impl fmt::Display for Measure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Mean(quantity) => quantity.name(),
            Self::Median(quantity) => return write!(f, "median_{}", quantity.name()),
            Self::Bias2 => "bias2",
            Self::Variance => "variance",
            Self::Efficiency(Loss::Coefficients) => "efficiency",
            Self::Efficiency(Loss::Prediction) => "prediction_efficiency",
            Self::BeatsOls(Loss::Coefficients) => "beats_ols",
            Self::BeatsOls(Loss::Prediction) => "prediction_beats_ols",
        })
    }
}

impl From<Measure> for String {
    fn from(measure: Measure) -> Self {
        measure.to_string()
    }
}

impl TryFrom<String> for Measure {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        Self::all().into_iter().find(|measure| measure.to_string() == name).ok_or_else(|| {
            let names: Vec<String> = Self::all().into_iter().map(String::from).collect();
            format!("unknown measure `{name}`; {}", crate::error::suggest(&name, &names))
        })
    }
}
