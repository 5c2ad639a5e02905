//! Predictions with intervals, from a form of a fit that needs the training data no longer.

use faer::{Mat, MatRef};
use serde::{Deserialize, Serialize};

use crate::fit::Plane;
use crate::method::Response;
use crate::reduce::linalg::product;
use crate::reduce::map_chunks;
use crate::{Components, Error, Estimator, Fit, Regression, t_critical};

/// Held-out residuals that fix the error's size to about 1%; further folds are skipped.
const ENOUGH_RESIDUALS: usize = 5000;

/// One row's prediction.
#[derive(Clone, Copy, Debug, PartialEq)]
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
/// An interval is ŷ ± t·σ·√(1 + h), where h = 1/n + Σ(f·score)²/λ. For least squares σ is the
/// residual standard error, and the interval is exact. For other methods σ comes from held-out
/// residuals, with tuning redone in each fold, so that it takes in bias and the cost of tuning.
///
/// ```
/// use collinear_core::{Estimator, Penalty, Regression, faer::mat};
///
/// let x: Vec<[f64; 2]> = (0..30).map(f64::from).map(|i| [i, i + i.sin()]).collect();
/// let y: Vec<f64> = x.iter().map(|x| x[0] + x[1] + (x[0] * x[0]).cos()).collect();
/// let data = Regression::from_rows(&x, &y);
/// let forecaster = data.forecaster(&data.fit(&Estimator::Ridge(Penalty::default()))?)?;
///
/// let predictions = forecaster.predict(mat![[10.0, 10.5], [10.0, 20.0]].as_ref(), 0.95)?;
/// assert!(!predictions[0].unwrap().unusual && predictions[1].unwrap().unusual);
/// # Ok::<(), collinear_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Forecaster {
    plane: Plane,
    pattern: Pattern,
    /// The distance from the pattern beyond which a row is unusual.
    distance_limit: f64,
    error: Option<ErrorScale>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct ErrorScale {
    sigma: f64,
    df: f64,
}

/// The training rows' principal components, and how much of each the fit uses.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Pattern {
    /// The intercept's share of h.
    mean_variance: f64,
    /// What turns each centred predictor into Z; 0 for a constant.
    weights: Vec<f64>,
    /// [`Regression::loadings`], component after component.
    loadings: Vec<f64>,
    eigenvalues: Vec<f64>,
    factors: Vec<f64>,
    /// Added to every eigenvalue in a distance, so that one across an exact dependency is finite.
    floor: f64,
}

/// Where a row stands in a [`Pattern`].
struct Position {
    variance: f64,
    distance: f64,
}

impl Pattern {
    fn new(regression: &Regression<'_>, fit: &Fit) -> Result<Self, Error> {
        let (z, spectrum, loadings) =
            (regression.standardized()?, regression.spectrum()?, regression.loadings()?);
        let smallest = spectrum.eigenvalues().last().copied().unwrap_or(1.0);
        Ok(Self {
            mean_variance: f64::from(z.intercept) / z.rows() as f64,
            weights: z.spread(0.0, |_, column| column.weight),
            loadings: (0..spectrum.rank()).flat_map(|k| loadings.col_as_slice(k)).copied().collect(),
            eigenvalues: spectrum.eigenvalues().to_vec(),
            factors: regression.filter(&fit.frozen())?.factors().to_vec(),
            floor: if spectrum.ols_df() == 0 { smallest } else { 1e-4 * smallest },
        })
    }

    fn positions(&self, origins: &[f64], x: MatRef<'_, f64>) -> Vec<Position> {
        let (p, rank) = (origins.len(), self.eigenvalues.len());
        let loadings = MatRef::from_column_major_slice(&self.loadings, p, rank);
        let spans_all = rank == self.weights.iter().filter(|&&weight| weight > 0.0).count();
        let block = |first: usize, rows: usize| {
            let mut centred = x.subrows(first, rows).to_owned();
            for (j, origin) in origins.iter().enumerate() {
                centred.col_as_slice_mut(j).iter_mut().for_each(|value| *value -= origin);
            }
            let scores = product(centred.as_ref(), loadings);
            let variance_weights =
                self.factors.iter().zip(&self.eigenvalues).map(|(f, lambda)| f * f / lambda);
            let variances = weighted_squares(&scores, variance_weights);
            let mut distances = weighted_squares(
                &scores,
                self.eigenvalues.iter().map(|lambda| (lambda + self.floor).recip()),
            );
            if !spans_all {
                let whole = weighted_squares(
                    &Mat::from_fn(rows, p, |i, j| centred[(i, j)] * self.weights[j]),
                    std::iter::repeat(1.0),
                );
                let inside = weighted_squares(&scores, std::iter::repeat(1.0));
                (0..rows).for_each(|i| {
                    distances[i] += (whole[i] * (1.0 - 1e-12) - inside[i]).max(0.0) / self.floor
                });
            }
            for j in (0..p).filter(|&j| self.weights[j] == 0.0) {
                let moved = (0..rows).filter(|&i| centred[(i, j)].abs() > 1e-12 * origins[j].abs());
                moved.for_each(|i| distances[i] = f64::INFINITY);
            }
            variances
                .into_iter()
                .zip(distances)
                .map(|(variance, distance)| Position { variance: self.mean_variance + variance, distance })
        };
        let parts = map_chunks(x.nrows(), 8 * x.nrows() * p, |rows| {
            rows.clone()
                .step_by(256)
                .flat_map(|first| block(first, (rows.end - first).min(256)))
                .collect::<Vec<_>>()
        });
        parts.into_iter().flatten().collect()
    }
}

/// Σⱼ wⱼaᵢⱼ² for each row.
fn weighted_squares(a: &Mat<f64>, weights: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut sums = vec![0.0; a.nrows()];
    for (j, weight) in (0..a.ncols()).zip(weights) {
        sums.iter_mut().zip(a.col_as_slice(j)).for_each(|(sum, value)| *sum += weight * value * value);
    }
    sums
}

impl Regression<'_> {
    /// Prepares a fit of these data for prediction with intervals.
    pub fn forecaster(&self, fit: &Fit) -> Result<Forecaster, Error> {
        let pattern = Pattern::new(self, fit)?;
        let error = match fit.estimator() {
            Estimator::Ols => fit.residual_se().ok().map(|sigma| ErrorScale { sigma, df: fit.residual_df() }),
            _ => self.held_out_error(fit, &pattern)?,
        };
        Ok(Forecaster {
            plane: fit.plane.clone(),
            distance_limit: self.distance_limit(&pattern)?,
            pattern,
            error,
        })
    }

    fn held_out_error(&self, fit: &Fit, pattern: &Pattern) -> Result<Option<ErrorScale>, Error> {
        let deal = self.deal(1)?.remove(0);
        let needed = (ENOUGH_RESIDUALS * deal.count).div_ceil(self.y.len()).min(deal.count);
        let folds = self.map_folds(needed, |fold| {
            let [training, held_out] = self.split(&deal, fold);
            let regression = self.on(&training);
            let capped = |count: usize| regression.rank().map(|rank| Components::Count(count.min(rank)));
            let estimator = match fit.estimator() {
                Estimator::Pcr(Components::Count(count)) => Estimator::Pcr(capped(count)?),
                Estimator::Pls(Components::Count(count)) => Estimator::Pls(capped(count)?),
                other => other,
            };
            // A rule may be undefined on fewer rows; the value that it chose on all of them is not.
            let refit = regression.fit(&estimator).or_else(|_| regression.fit(&fit.frozen()))?;
            let positions =
                Pattern::new(&regression, &refit)?.positions(&refit.plane.origins, held_out.x.as_ref());
            let predictions = refit.predict(held_out.x.as_ref())?;
            let residual = |i: usize| (held_out.y[i] - predictions[i], positions[i].variance);
            Ok::<Vec<_>, Error>((0..predictions.len()).map(residual).collect())
        });
        let residuals: Vec<(f64, f64)> = folds.into_iter().flatten().flatten().collect();
        let count = residuals.len() as f64;
        let variance = residuals.iter().map(|(e, h)| e * e / (1.0 + h)).sum::<f64>() / count;
        let amplified = residuals.iter().map(|(_, h)| h / (1.0 + h)).sum::<f64>() / count;
        let ols_df = self.spectrum()?.ols_df() as f64;
        // Where a fold has more rows than that, the other rows do not span it. Bias then dominates
        // that share of its residuals, and bias differs from row to row.
        let biased = count * (1.0 - ols_df * deal.count as f64 / self.y.len() as f64);
        let df = noise_df(fit, &pattern.factors, ols_df, amplified).max(biased).min(count - 1.0);
        Ok((count >= 2.0).then(|| ErrorScale { sigma: variance.sqrt(), df }))
    }

    /// Half as far again as the furthest training row lies from the others, outliers aside.
    fn distance_limit(&self, pattern: &Pattern) -> Result<f64, Error> {
        let weights: Vec<f64> =
            pattern.eigenvalues.iter().map(|lambda| lambda / (lambda + pattern.floor)).collect();
        let unshrunk = 1.0 - pattern.mean_variance;
        let mut distances = self.weighted_leverage(&weights)?;
        distances.iter_mut().for_each(|h| *h /= (unshrunk * (unshrunk - *h)).max(1e-12));
        let ninth_decile = (distances.len() - 1) * 9 / 10;
        let outlying = 5.0 * *distances.select_nth_unstable_by(ninth_decile, f64::total_cmp).1;
        Ok(1.5 * distances.into_iter().filter(|&distance| distance <= outlying).fold(0.0, f64::max))
    }
}

/// Satterthwaite's count of the independent noise terms in held-out residuals. Those of least
/// squares all come from its `ols_df` residual directions; shrinkage adds 1 − f of each other one.
/// The fit's own noise makes up the share `amplified` of their variance.
fn noise_df(fit: &Fit, factors: &[f64], ols_df: f64, amplified: f64) -> f64 {
    let shrunken = (ols_df + factors.iter().map(|f| 1.0 - f).sum::<f64>()).powi(2) / fit.residual_df();
    match fit.estimator().method().response() {
        Response::Projection | Response::Nonlinear => fit.residual_df(),
        Response::PartlyUnshrunk => {
            (amplified.powi(2) / ols_df + (1.0 - amplified.powi(2)) / shrunken).recip()
        }
        Response::Smoother => shrunken,
    }
}

impl Forecaster {
    /// Predicts each row of `x`, with intervals at `level`, such as 0.95. A row with a missing
    /// or infinite value gives `None`.
    pub fn predict(&self, x: MatRef<'_, f64>, level: f64) -> Result<Vec<Option<Prediction>>, Error> {
        let Pattern { weights, loadings, eigenvalues, factors, .. } = &self.pattern;
        let (p, rank) = (self.plane.slopes.len(), eigenvalues.len());
        if [self.plane.origins.len(), weights.len(), factors.len(), loadings.len()] != [p, p, rank, p * rank]
        {
            return Err(Error::Inconsistent);
        }
        let t = t_critical(level, self.error.map_or(1.0, |error| error.df))?;
        let values = self.plane.at(x)?;
        let predict = |(value, position): (f64, Position)| {
            let half_width = self.error.map(|error| t * error.sigma * (1.0 + position.variance).sqrt());
            value.is_finite().then(|| Prediction {
                value,
                interval: half_width.map(|half_width| (value - half_width, value + half_width)),
                unusual: position.distance > self.distance_limit,
            })
        };
        Ok(values.into_iter().zip(self.pattern.positions(&self.plane.origins, x)).map(predict).collect())
    }
}
