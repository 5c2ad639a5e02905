//! A fit with what its prediction intervals need.

use serde::{Deserialize, Serialize};

use super::pattern::{Pattern, Position};
use super::spread::Spread;
use crate::error::{Error, check_length};
use crate::numeric::distributions::t_critical;
use crate::plane::Plane;
use crate::rows::Predictors;

/// One row's prediction.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Prediction {
    /// The predicted response.
    pub value: f64,
    /// The prediction interval; `None` if the training data gave no measure of error.
    pub interval: Option<(f64, f64)>,
    /// Whether the row lies further from the training rows' correlation pattern than they do.
    pub unusual: bool,
}

/// Everything that prediction needs, in a form that serde can store.
///
/// An interval is ŷ ± t·σ·√(g² + κh), where h = 1/n + Σ(f·score)²/λ. For least squares on
/// independent rows with an even spread, g = κ = 1, σ is the residual standard error, and the
/// interval is exact. Otherwise σ comes from held-out residuals, with tuning redone in each split,
/// g follows the spread of the errors along ŷ, and κ rows count as one independent row.
///
/// ```
/// use collinear_core::{Estimator, Penalty, Regression};
///
/// let x: Vec<[f64; 2]> = (0..30).map(f64::from).map(|i| [i, i + i.sin()]).collect();
/// let y: Vec<f64> = x.iter().map(|x| x[0] + x[1] + (x[0] * x[0]).cos()).collect();
/// let data = Regression::from_rows(&x, &y);
/// let forecaster = data.forecaster(&data.fit(&Estimator::Ridge(Penalty::default()))?)?;
///
/// let predictions = forecaster.predict(&[[10.0, 10.5], [10.0, 20.0]], 0.95)?;
/// assert!(!predictions[0].unwrap().unusual && predictions[1].unwrap().unusual);
/// # Ok::<(), collinear_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Forecaster {
    pub(super) plane: Plane,
    pub(super) pattern: Pattern,
    /// The distance from the pattern beyond which a row is unusual.
    pub(super) distance_limit: f64,
    pub(super) error: Option<ErrorModel>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct ErrorModel {
    /// For a row of the mean weight.
    pub sigma: f64,
    pub df: f64,
    #[serde(default = "one")]
    pub mean_weight: f64,
    /// κ.
    #[serde(default = "one")]
    pub inflation: f64,
    /// The least that σ·√(g² + κh)/g may be.
    #[serde(default)]
    pub least_deviation: f64,
    /// g.
    #[serde(default)]
    pub spread: Spread,
    /// Whether the response is an amount, whose interval stops at 0.
    #[serde(default)]
    pub is_positive: bool,
}

fn one() -> f64 {
    1.0
}

impl Forecaster {
    /// Predicts each row of `x`, with intervals at `level`, such as 0.95. A row with a missing
    /// or infinite value gives `None`. After a weighted fit, each row has the mean weight.
    pub fn predict<'x>(&self, x: impl Predictors<'x>, level: f64) -> Result<Vec<Option<Prediction>>, Error> {
        self.predict_weighted(x, None, level)
    }

    /// The same for rows with their own `weights`. One that is not positive leaves no interval.
    pub fn predict_weighted<'x>(
        &self,
        x: impl Predictors<'x>,
        weights: Option<&[f64]>,
        level: f64,
    ) -> Result<Vec<Option<Prediction>>, Error> {
        let x = x.view();
        self.check()?;
        check_length("the weights", weights.map_or(x.nrows(), <[f64]>::len), x.nrows())?;
        let t = t_critical(level, self.error.as_ref().map_or(1.0, |error| error.df))?;
        let values = self.plane.at(x)?;
        let predict = |(row, (value, position)): (usize, (f64, Position))| {
            let interval = self.error.as_ref().and_then(|error| {
                let weight = Some(weights.map_or(1.0, |weights| weights[row] / error.mean_weight))
                    .filter(|&weight| weight > 0.0)?;
                let own = error.spread.at(value) / weight.sqrt();
                let variance = own * own + error.inflation * position.variance;
                let half_width = (t * error.sigma * variance.sqrt()).max(t * own * error.least_deviation);
                let floor = if error.is_positive && value > 0.0 { 0.0 } else { f64::NEG_INFINITY };
                Some(((value - half_width).max(floor), value + half_width))
            });
            value.is_finite().then_some(Prediction {
                value,
                interval,
                unusual: position.distance > self.distance_limit,
            })
        };
        Ok(values
            .into_iter()
            .zip(self.pattern.positions(&self.plane.origins, x))
            .enumerate()
            .map(predict)
            .collect())
    }

    /// The number of predictors.
    pub fn predictors(&self) -> usize {
        self.plane.slopes.len()
    }

    /// Checks that a stored forecaster makes sense.
    pub fn check(&self) -> Result<(), Error> {
        let is_sound = |error: &ErrorModel| {
            error.sigma >= 0.0
                && error.df > 0.0
                && error.mean_weight > 0.0
                && error.inflation >= 1.0
                && error.spread.is_sound()
        };
        let makes_sense = self.plane.is_sound()
            && self.pattern.is_sound(self.predictors())
            && self.distance_limit >= 0.0
            && self.error.as_ref().is_none_or(is_sound);
        if makes_sense { Ok(()) } else { Err(Error::Inconsistent) }
    }
}
