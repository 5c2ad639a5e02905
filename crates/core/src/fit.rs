//! A fitted model, in the units of the data.

use serde::{Deserialize, Serialize};

use crate::dependency::Dependency;
use crate::error::{Error, Undefined};
use crate::lasso::Penalties;
use crate::method::{Estimator, Method};
use crate::plane::Plane;
use crate::robust::Loss;
use crate::rows::{Convention, Predictors, Scaling};
use crate::setting::Tuning;
use crate::solver::{Reduction, Route, Solution};
use crate::splits::Validation;

/// Something to know about a fit. Columns count from 0.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Warning {
    /// This predictor does not vary, so it was left out and its slope is 0.
    Constant(usize),
    /// Least squares left out a predictor that earlier ones determine; its slope is 0.
    Aliased(Dependency),
    /// The last component kept and the first one dropped have the same eigenvalue, so the data
    /// do not determine which of them is kept.
    TiedEigenvalues,
    /// The search ended at its boundary of no shrinkage: the least-squares (minimum-norm) fit.
    NoShrinkage,
    /// The search ended at its boundary of most shrinkage; for ridge, PCR and PLS, no slopes at all.
    FullShrinkage,
    /// The rows are grouped or in time order, but the rule that was asked for takes them as independent.
    RuleIgnoresSplits,
}

/// A penalty as other packages would be given it, for the same coefficients. A package that
/// cannot make this fit has `None`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PenaltyUnits {
    /// `lambda` of `MASS::lm.ridge`, which always scales and takes no weights.
    pub mass: Option<f64>,
    /// `lambda` of glmnet, with `standardize` matching the scaling. It needs an intercept.
    pub glmnet: Option<f64>,
    /// glmnet's `alpha`: 0 for ridge and 1 for the lasso. An elastic net's differs from its l1 ratio,
    /// because glmnet scales the response.
    pub glmnet_alpha: f64,
    /// `alpha` of scikit-learn's `Ridge`, `Lasso` or `ElasticNet`, after `StandardScaler` if the predictors are scaled. That
    /// scaler divides by centred lengths, so a scaled fit needs an intercept.
    pub scikit_learn: Option<f64>,
    /// The scaling that those packages must be set to match.
    pub scaling: Scaling,
}

/// A fitted model. It owns what it holds, and serde can store it.
///
/// ```
/// use collinear_core::{Estimator, Regression, Tuning};
///
/// let x = [[1.0, 2.0], [2.0, 1.0], [3.0, 4.0], [4.0, 3.0], [5.0, 7.0]];
/// let fit = Regression::from_rows(&x, &[3.0, 5.0, 4.0, 9.0, 8.0]).fit(&Estimator::Ridge(0.1.into()))?;
///
/// assert_eq!(fit.tuning(), Tuning::K(0.1));
/// let by_hand = fit.intercept() + 2.5 * fit.slopes()[0] + 3.0 * fit.slopes()[1];
/// assert!((fit.predict(&[[2.5, 3.0]])?[0] - by_hand).abs() < 1e-12);
/// # Ok::<(), collinear_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fit {
    estimator: Estimator,
    tuning: Tuning,
    #[serde(default)]
    loss: Option<Loss>,
    route: Route,
    validation: Option<Validation>,
    intercept: f64,
    pub(crate) plane: Plane,
    convention: Convention,
    rows: usize,
    /// `None` without weights.
    total_weight: Option<f64>,
    rss: f64,
    tss: f64,
    df: f64,
    residual_df: f64,
    warnings: Vec<Warning>,
    /// Of the data, so that no other's covariance or intervals can be asked for.
    fingerprint: u64,
}

impl Fit {
    pub(crate) fn new(
        data: &Reduction<'_>,
        response: usize,
        estimator: Estimator,
        solution: Solution,
        validation: Option<Validation>,
        warnings: Vec<Warning>,
    ) -> Self {
        let (scales, exact, y) = (&data.scales, solution.exact.as_ref(), &data.scales.responses[response]);
        let slopes = scales
            .spread(0.0, |j, column| exact.map_or(solution.slopes[j] * column.scale, |exact| exact[j + 1]));
        let mut origins = scales.spread(0.0, |_, column| column.mean);
        scales.constants.iter().for_each(|column| origins[column.index] = column.mean);
        let rests: f64 = scales.columns.iter().map(|column| column.mean_rest * slopes[column.index]).sum();
        let level = y.mean + (y.mean_rest - rests);
        let at_zero =
            || origins.iter().zip(&slopes).fold(level, |sum, (origin, slope)| (-origin).mul_add(*slope, sum));
        let constants = scales.constants.iter().map(|column| Warning::Constant(column.index));
        Self {
            estimator,
            tuning: match estimator.setting().at(solution.parameter) {
                Tuning::Net { penalty, .. } => Tuning::Net { penalty, l1_ratio: solution.l1_ratio },
                other => other,
            },
            loss: None,
            route: solution.route,
            validation,
            intercept: exact.map_or_else(at_zero, |exact| exact[0]),
            plane: Plane { level, origins, slopes },
            convention: scales.convention,
            rows: scales.rows,
            total_weight: Some(scales.total_weight)
                .filter(|&total| total != scales.rows as f64 || data.is_weighted()),
            rss: solution.rss,
            tss: scales.tss(response),
            df: solution.df,
            residual_df: solution.residual_df,
            warnings: constants
                .chain(solution.aliased.into_iter().map(Warning::Aliased))
                .chain(warnings)
                .collect(),
            fingerprint: data.fingerprint(response),
        }
    }

    /// A fit of a tamed response, as the robust fit of the data themselves.
    pub(crate) fn made_robust(self, loss: Option<Loss>, data: &Reduction<'_>, response: usize) -> Self {
        Self { loss, rows: data.scales.rows, fingerprint: data.fingerprint(response), ..self }
    }

    /// The loss of a robust fit. Its sums of squares and R² are those of the tamed response, in which
    /// each residual counts only as far as the loss lets it.
    pub fn loss(&self) -> Option<Loss> {
        self.loss
    }

    /// How many predictors have a slope other than zero.
    pub fn predictors_kept(&self) -> usize {
        self.plane.slopes.iter().filter(|&&slope| slope != 0.0).count()
    }

    pub(crate) fn is_of(&self, data: &Reduction<'_>, response: usize) -> bool {
        self.fingerprint == data.fingerprint(response) && self.plane.slopes.len() == data.scales.predictors()
    }

    /// The estimator, with a default rule replaced by the one that it stood for.
    pub fn estimator(&self) -> Estimator {
        self.estimator
    }

    /// The same method with its tuning parameter fixed at the chosen value.
    pub fn frozen(&self) -> Estimator {
        self.estimator.at(self.tuning)
    }

    /// The k, d or component count that was used.
    pub fn tuning(&self) -> Tuning {
        self.tuning
    }

    /// How it was computed.
    pub fn route(&self) -> Route {
        self.route
    }

    /// The kind of splits that tuned it, if any did.
    pub fn validation(&self) -> Option<Validation> {
        self.validation
    }

    /// The number of rows of positive weight.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The penalty of ridge, the lasso or the elastic net in other packages' units.
    pub fn penalty_units(&self) -> Option<PenaltyUnits> {
        let (n, Convention { intercept, scaling }) = (self.rows as f64, self.convention);
        let (total_weight, is_scaled) = (self.total_weight.unwrap_or(n), scaling == Scaling::UnitLength);
        if let Some((penalty, l1_ratio)) = self.tuning.net() {
            let Penalties { l1, l2 } = Penalties::mixed(penalty, l1_ratio);
            let in_glmnet = Penalties { l1, l2: l2 * (self.tss / total_weight).sqrt() };
            return Some(PenaltyUnits {
                mass: None,
                glmnet: intercept.then_some(in_glmnet.total()),
                glmnet_alpha: in_glmnet.l1_ratio(),
                scikit_learn: (intercept || !is_scaled).then_some(penalty),
                scaling,
            });
        }
        let (Method::Ridge, Tuning::K(k), None) = (self.estimator.method(), self.tuning, self.loss) else {
            return None;
        };
        let per_row = if is_scaled { k } else { k / n };
        Some(PenaltyUnits {
            mass: (is_scaled && self.total_weight.is_none()).then_some(n * k),
            glmnet: intercept
                .then(|| if k.is_finite() { per_row * (self.tss / total_weight).sqrt() } else { k }),
            glmnet_alpha: 0.0,
            scikit_learn: (intercept || !is_scaled).then_some(per_row * total_weight),
            scaling,
        })
    }

    /// The intercept; 0 if the model has none.
    pub fn intercept(&self) -> f64 {
        self.intercept
    }

    /// One slope per predictor. Those that [`warnings`](Self::warnings) name as left out are 0.
    pub fn slopes(&self) -> &[f64] {
        &self.plane.slopes
    }

    /// Whether a predictor was left out, as constant or aliased.
    pub fn left_out(&self, predictor: usize) -> bool {
        self.warnings.iter().any(|warning| match warning {
            Warning::Constant(column) | Warning::Aliased(Dependency { column, .. }) => *column == predictor,
            _ => false,
        })
    }

    /// The predicted response for each row of `x`.
    pub fn predict<'x>(&self, x: impl Predictors<'x>) -> Result<Vec<f64>, Error> {
        let x = x.view();
        let predictions = self.plane.at(x)?;
        for row in (0..x.nrows()).filter(|&row| !predictions[row].is_finite()) {
            if let Some(column) = x.row(row).iter().position(|value| !value.is_finite()) {
                return Err(Error::NonFinitePredictor { row, column, value: x[(row, column)] });
            }
        }
        Ok(predictions)
    }

    /// The residual sum of squares, with any weights.
    pub fn rss(&self) -> f64 {
        self.rss
    }

    /// 1 − RSS/TSS. Without an intercept, TSS is not centred.
    pub fn r2(&self) -> Result<f64, Undefined> {
        if self.tss > 0.0 { Ok(1.0 - self.rss / self.tss) } else { Err(Undefined::ConstantResponse) }
    }

    /// √(RSS/[`residual_df`](Self::residual_df)).
    pub fn residual_se(&self) -> Result<f64, Undefined> {
        if self.residual_df > 0.0 {
            Ok((self.rss / self.residual_df).sqrt())
        } else {
            Err(Undefined::NoResidualDf)
        }
    }

    /// The effective degrees of freedom Σf, without the intercept. For PLS it is nominal: the
    /// number of components.
    pub fn df(&self) -> f64 {
        self.df
    }

    /// n − 1 − Σ(2f − f²), with n for n − 1 if there is no intercept.
    pub fn residual_df(&self) -> f64 {
        self.residual_df
    }

    /// What was left out, and whether tuning ended at a boundary or in a tie.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}
