//! A fitted model, in the units of the data.

use faer::{Mat, MatRef};
use serde::{Deserialize, Serialize};

use crate::reduce::{Decomposition, Factor, Standardized, contiguous, map_chunks};
use crate::regression::check_length;
use crate::spectral::{Filter, Spectrum};
use crate::{Dependency, Error, Estimator, Scaling, Tuning, Undefined};

/// Something to know about a fit. Columns count from 0.
#[derive(Clone, Debug, PartialEq)]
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
}

/// A ridge penalty as other packages would be given it, for the same coefficients.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PenaltyUnits {
    /// `lambda` of `MASS::lm.ridge`, which always scales; `None` for unscaled predictors.
    pub mass: Option<f64>,
    /// `lambda` of glmnet at `alpha = 0`, with `standardize` matching the scaling.
    pub glmnet: f64,
    /// `alpha` of scikit-learn's `Ridge`, after `StandardScaler` if the predictors are scaled.
    pub scikit_learn: f64,
}

/// Slopes on Z's columns, with the sums that describe them.
pub(crate) struct Solution {
    pub slopes: Vec<f64>,
    pub parameter: f64,
    pub rss: f64,
    pub df: f64,
    pub residual_df: f64,
}

impl Solution {
    pub fn of_filters(z: &Standardized<'_>, decomposition: &Decomposition, filters: &[Filter]) -> Vec<Self> {
        let spectrum = &decomposition.spectrum;
        let coordinates = Mat::from_fn(spectrum.rank(), filters.len(), |j, i| {
            filters[i].factors()[j] * spectrum.alpha()[j]
        });
        let slopes = decomposition.rotate(z, coordinates.as_ref());
        let solution = |(i, filter): (usize, &Filter)| Self {
            slopes: slopes.col_as_slice(i).to_vec(),
            parameter: filter.parameter(),
            rss: filter.rss(spectrum),
            df: filter.df(),
            residual_df: filter.residual_df(spectrum),
        };
        filters.iter().enumerate().map(solution).collect()
    }
}

/// ŷ = level + Σ slope·(x − origin). Working from the means keeps a large offset from costing digits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Plane {
    pub level: f64,
    pub origins: Vec<f64>,
    pub slopes: Vec<f64>,
}

impl Plane {
    pub fn at(&self, x: MatRef<'_, f64>) -> Result<Vec<f64>, Error> {
        check_length("each new row", x.ncols(), self.slopes.len())?;
        let parts = map_chunks(x.nrows(), x.nrows() * x.ncols(), |rows| {
            let (mut sums, mut scratch) = (vec![0.0; rows.len()], Vec::new());
            for (first, sums) in rows.step_by(512).zip(sums.chunks_mut(512)) {
                for (j, (origin, slope)) in self.origins.iter().zip(&self.slopes).enumerate() {
                    let values = contiguous(x.col(j).subrows(first, sums.len()), &mut scratch);
                    sums.iter_mut().zip(values).for_each(|(sum, x)| *sum += slope * (x - origin));
                }
                sums.iter_mut().for_each(|sum| *sum += self.level);
            }
            sums
        });
        Ok(parts.concat())
    }
}

/// A fitted model.
///
/// ```
/// use collinear_core::{Estimator, Regression, Tuning, faer::mat};
///
/// let x = [[1.0, 2.0], [2.0, 1.0], [3.0, 4.0], [4.0, 3.0], [5.0, 7.0]];
/// let fit = Regression::from_rows(&x, &[3.0, 5.0, 4.0, 9.0, 8.0]).fit(&Estimator::Ridge(0.1.into()))?;
///
/// assert_eq!(fit.tuning(), Tuning::K(0.1));
/// let by_hand = fit.intercept() + 2.5 * fit.slopes()[0] + 3.0 * fit.slopes()[1];
/// assert!((fit.predict(mat![[2.5, 3.0]].as_ref())?[0] - by_hand).abs() < 1e-12);
/// # Ok::<(), collinear_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Fit {
    estimator: Estimator,
    parameter: f64,
    intercept: f64,
    pub(crate) plane: Plane,
    rows: usize,
    scaling: Scaling,
    rss: f64,
    tss: f64,
    df: f64,
    residual_df: f64,
    warnings: Vec<Warning>,
}

impl Fit {
    pub(crate) fn new(
        z: &Standardized<'_>,
        estimator: Estimator,
        solution: Solution,
        spectrum: Option<&Spectrum>,
    ) -> Self {
        let slopes = z.spread(0.0, |j, column| solution.slopes[j] * column.weight);
        let mut fit = Self::in_units(z, estimator, slopes, &solution);
        fit.warnings.extend(spectrum.and_then(|spectrum| fit.boundary(spectrum)));
        if let (Estimator::Pcr(_), Tuning::Components(count @ 1..), Some(spectrum)) =
            (estimator, fit.tuning(), spectrum)
        {
            let lambda = spectrum.eigenvalues();
            if lambda.get(count).is_some_and(|&next| next > lambda[count - 1] * (1.0 - 1e-8)) {
                fit.warnings.push(Warning::TiedEigenvalues);
            }
        }
        fit
    }

    pub(crate) fn least_squares(z: &Standardized<'_>, factor: &Factor) -> Self {
        let rank = factor.kept.len();
        let sums = Solution {
            slopes: Vec::new(),
            parameter: 0.0,
            rss: factor.rss,
            df: rank as f64,
            residual_df: (z.total_df() - rank) as f64,
        };
        let mut fit = Self::in_units(z, Estimator::Ols, z.spread(0.0, |j, _| factor.slopes[j]), &sums);
        fit.intercept = factor.intercept;
        fit.warnings.extend(factor.dependencies.iter().cloned().map(Warning::Aliased));
        fit
    }

    fn in_units(z: &Standardized<'_>, estimator: Estimator, slopes: Vec<f64>, sums: &Solution) -> Self {
        let mut origins = z.spread(0.0, |_, column| column.origin);
        z.constants.iter().for_each(|column| origins[column.index] = column.origin);
        let offsets: f64 = z.columns.iter().map(|column| column.offset * slopes[column.index]).sum();
        let level = z.response.origin + (z.response.offset - offsets);
        Self {
            estimator,
            parameter: sums.parameter,
            intercept: origins
                .iter()
                .zip(&slopes)
                .fold(level, |sum, (origin, slope)| (-origin).mul_add(*slope, sum)),
            plane: Plane { level, origins, slopes },
            rows: z.rows(),
            scaling: z.scaling,
            rss: sums.rss,
            tss: z.tss(),
            df: sums.df,
            residual_df: sums.residual_df,
            warnings: z.constants.iter().map(|column| Warning::Constant(column.index)).collect(),
        }
    }

    fn boundary(&self, spectrum: &Spectrum) -> Option<Warning> {
        if !self.estimator.cross_validates() {
            self.estimator.ridge_rule()?;
        }
        let (none, full) = self.estimator.method().ends(spectrum);
        match self.parameter {
            value if value == full => Some(Warning::FullShrinkage),
            value if value == none => Some(Warning::NoShrinkage),
            _ => None,
        }
    }

    /// The estimator that was asked for.
    pub fn estimator(&self) -> Estimator {
        self.estimator
    }

    /// The same method with its tuning parameter fixed at the chosen value.
    pub(crate) fn frozen(&self) -> Estimator {
        self.estimator.at(self.tuning())
    }

    /// The k, d or component count that was used.
    pub fn tuning(&self) -> Tuning {
        self.estimator.setting().at(self.parameter)
    }

    /// A ridge fit's k in other packages' units.
    pub fn penalty_units(&self) -> Option<PenaltyUnits> {
        let n = self.rows as f64;
        let scaled = self.scaling == Scaling::UnitLength;
        let alpha = if scaled { n * self.parameter } else { self.parameter };
        matches!(self.estimator, Estimator::Ridge(_)).then(|| PenaltyUnits {
            mass: scaled.then_some(alpha),
            glmnet: if alpha.is_finite() { alpha / n * (self.tss / n).sqrt() } else { alpha },
            scikit_learn: alpha,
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
    pub fn predict(&self, x: MatRef<'_, f64>) -> Result<Vec<f64>, Error> {
        let predictions = self.plane.at(x)?;
        for row in (0..x.nrows()).filter(|&row| !predictions[row].is_finite()) {
            if let Some(column) = x.row(row).iter().position(|value| !value.is_finite()) {
                return Err(Error::NonFinitePredictor { row, column, value: x[(row, column)] });
            }
        }
        Ok(predictions)
    }

    /// The residual sum of squares.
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
