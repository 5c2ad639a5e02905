//! A predictor matrix that every replication shares, decomposed once.

use collinear_core::faer::{Mat, MatRef};
use collinear_core::spectral::{Holdout, Pack, Real};
use collinear_core::{Error as FitError, Folds, Regression};
use rand::RngExt;
use rand_distr::StandardNormal;

use super::{Covariance, beta};
use crate::random::{Purpose, Streams};
use crate::study::Preparation;
use crate::{Cell, Error, Errors, Study};

pub(crate) struct FixedDesign {
    /// As the estimators see it, with any outliers.
    pub x: Mat<f64>,
    /// The rows without outliers, centred if there is an intercept. They are what is predicted.
    population: Mat<f64>,
    /// How far one unit of an outlier's shift moves each predictor. Empty if none is moved.
    pub steps: Vec<f64>,
    pub basis: Basis,
    pub loadings: Mat<f64>,
    /// U'Xβ.
    pub signal: Vec<f64>,
    /// Each row's error standard deviation.
    pub error_spreads: Vec<f64>,
    pub largest_vif: f64,
    /// Each is empty unless an estimator holds out such rows.
    pub folds: Vec<Fold>,
    pub single_rows: Vec<Fold>,
}

/// The part of a spectrum that does not depend on the response.
pub(crate) struct Basis {
    pub u: Mat<f64>,
    pub singular_values: Vec<Pack>,
    pub varying_predictors: usize,
    pub intercept: bool,
}

pub(crate) struct Fold {
    pub training: Basis,
    pub training_rows: Vec<usize>,
    pub rows: Vec<usize>,
    /// The fold's rows on the training set's components.
    pub scores: Mat<f64>,
}

impl FixedDesign {
    /// Also returns β, which depends on the matrix.
    pub fn new(study: &Study, cell: &Cell, matrix: Option<u32>) -> Result<(Vec<f64>, Self), Error> {
        let mut x = match cell.data() {
            Some(data) => data.matrix()?.clone(),
            None => draw(study.seed, cell, matrix),
        };
        let everyone: Vec<usize> = (0..cell.n).collect();
        let (mut centred, mut shrunk) = (centred_on(x.as_ref(), &everyone, &everyone), vec![1.0; cell.p]);
        if let Some(variance) = cell.rescale.variance(cell.n) {
            for (j, by) in shrunk.iter_mut().enumerate() {
                let length = centred.col(j).norm_l2();
                *by = if length > 0.0 { length / (variance * (cell.n - 1) as f64).sqrt() } else { 1.0 };
                centred.col_as_slice_mut(j).iter_mut().for_each(|value| *value /= *by);
            }
            x = centred.clone();
        }
        let (error_spreads, steps) = (error_spreads(cell, &centred), steps(cell, &centred));
        let preparation = cell.preparation;
        let population = if preparation.intercept { centred } else { x.clone() };
        let beta = beta::for_fixed(cell, &population, &shrunk)?;
        for row in 0..cell.n {
            let [_, recorded, real] = cell.outliers.unwrap_or_default().shifts(row, cell.n);
            steps.iter().enumerate().for_each(|(j, step)| x[(row, j)] += (recorded + real) * step);
        }

        // Nothing depends on this response.
        let row_numbers: Vec<f64> = (0..cell.n).map(|row| row as f64).collect();
        let data = preparation.of(x.as_ref(), &row_numbers);
        let centred = preparation.rows(x.as_ref(), &everyone, &everyone);
        let (basis, loadings) = Basis::new(&data, &centred, preparation)?;
        let signal = basis.u.transpose() * (&centred * MatRef::from_column_major_slice(&beta, cell.p, 1));
        let d = data.spectrum()?.singular_values();
        let vif = |j: usize| {
            let length = centred.col(j).norm_l2();
            loadings.row(j).iter().zip(d).map(|(loading, d)| (loading * length / d).powi(2)).sum::<f64>()
        };
        let is_wanted = |holdout| cell.n > 2 && study.estimators.iter().any(|it| it.holds_out(holdout));
        let fold = |kept: &[usize], held: &[usize]| Fold::new(x.as_ref(), kept, held, preparation);
        let without = |row: usize| fold(&[&everyone[..row], &everyone[row + 1..]].concat(), &[row]);
        let design = Self {
            folds: match is_wanted(Holdout::Splits) {
                true => Folds::default()
                    .deal(cell.n)?
                    .iter()
                    .map(|it| fold(&it.training, &it.held_out))
                    .collect::<Result<_, _>>()?,
                false => Vec::new(),
            },
            single_rows: (0..if is_wanted(Holdout::EachRow) { cell.n } else { 0 })
                .map(without)
                .collect::<Result<_, _>>()?,
            largest_vif: (0..cell.p).map(vif).fold(1.0, f64::max),
            error_spreads,
            signal: signal.col_as_slice(0).to_vec(),
            basis,
            loadings,
            population,
            steps,
            x: x.clone(),
        };
        Ok((beta, design))
    }

    /// w'Σw, over the rows without outliers.
    #[inline(always)]
    pub fn variance_of(&self, weights: &[Pack]) -> Pack {
        let mut variance = Pack::ZERO;
        for row in self.population.row_iter() {
            let mut sum = Pack::ZERO;
            for (&weight, &x) in weights.iter().zip(row.iter()) {
                sum += weight * x;
            }
            variance += sum.squared();
        }
        variance / self.population.nrows() as f64
    }
}

impl Preparation {
    fn of<'a>(self, x: MatRef<'a, f64>, y: &'a [f64]) -> Regression<'a> {
        Regression::new(x, y).intercept(self.intercept).scaling(self.scaling())
    }

    /// The given `rows` of `x`, less the means of its rows `around` if there is an intercept.
    fn rows(self, x: MatRef<'_, f64>, rows: &[usize], around: &[usize]) -> Mat<f64> {
        if self.intercept { centred_on(x, rows, around) } else { picked(x, rows) }
    }
}

impl Fold {
    fn new(
        x: MatRef<'_, f64>,
        kept: &[usize],
        held: &[usize],
        preparation: Preparation,
    ) -> Result<Self, FitError> {
        let (rows, zeros) = (picked(x, kept), vec![0.0; kept.len()]);
        let (training, loadings) = Basis::new(
            &preparation.of(rows.as_ref(), &zeros),
            &preparation.rows(x, kept, kept),
            preparation,
        )?;
        let scores = preparation.rows(x, held, kept) * loadings;
        Ok(Self { training, training_rows: kept.to_vec(), rows: held.to_vec(), scores })
    }
}

impl Basis {
    /// Also returns the loadings.
    fn new(
        data: &Regression<'_>,
        centred: &Mat<f64>,
        preparation: Preparation,
    ) -> Result<(Self, Mat<f64>), FitError> {
        let (spectrum, loadings) = (data.spectrum()?, data.loadings()?);
        let (mut u, d) = (centred * &loadings, spectrum.singular_values());
        for (k, d) in d.iter().enumerate() {
            u.col_as_slice_mut(k).iter_mut().for_each(|score| *score /= d);
        }
        let singular_values = d.iter().map(|&d| Pack::splat(d)).collect();
        Ok((
            Self {
                u,
                singular_values,
                varying_predictors: spectrum.predictors(),
                intercept: preparation.intercept,
            },
            loadings,
        ))
    }
}

/// Cells that differ only in β, the errors or the rescaling get the same matrix. Where there are
/// several, all cells of one shape make them from the same variates, whatever their correlations.
fn draw(seed: u64, cell: &Cell, matrix: Option<u32>) -> Mat<f64> {
    let (n, p, correlation, rho) = (cell.n, cell.p, cell.correlation, cell.rho);
    let shape = match matrix {
        Some(_) => Cell { n, p, ..Cell::default() },
        None => Cell { n, p, correlation, rho, structure: cell.structure.clone(), ..Cell::default() },
    };
    let mut generator = Streams::new(seed, shape.digest()).of_matrix(matrix).stream(Purpose::FixedPredictors);
    let mut values: Vec<f64> = (0..n * p).map(|_| generator.sample(StandardNormal)).collect();
    let covariance = Covariance::of(cell);
    values.chunks_exact_mut(p).for_each(|row| covariance.mix(row, 0));
    MatRef::from_row_major_slice(&values, n, p).to_owned()
}

fn picked(x: MatRef<'_, f64>, rows: &[usize]) -> Mat<f64> {
    Mat::from_fn(rows.len(), x.ncols(), |i, j| x[(rows[i], j)])
}

/// The standard deviation of each predictor that outliers move.
fn steps(cell: &Cell, centred: &Mat<f64>) -> Vec<f64> {
    let moved = cell.outliers.filter(|it| it.moves_predictors()).map_or(0, |it| it.columns.unwrap_or(cell.p));
    centred.col_iter().take(moved).map(|column| column.norm_l2() / ((cell.n - 1) as f64).sqrt()).collect()
}

/// The given `rows` of `x`, less the means of its rows `around`.
fn centred_on(x: MatRef<'_, f64>, rows: &[usize], around: &[usize]) -> Mat<f64> {
    // Working from one of the values keeps the digits of a column with a large offset.
    let shifted = |row: usize, j: usize| x[(row, j)] - x[(around[0], j)];
    let mean = |j| around.iter().map(|&row| shifted(row, j)).sum::<f64>() / around.len() as f64;
    let means: Vec<f64> = (0..x.ncols()).map(mean).collect();
    Mat::from_fn(rows.len(), x.ncols(), |i, j| shifted(rows[i], j) - means[j])
}

/// Heteroscedastic variances go as exp(γz) in the first predictor that varies, and average σ².
fn error_spreads(cell: &Cell, centred: &Mat<f64>) -> Vec<f64> {
    let first = centred.col_iter().find(|column| column.norm_max() > 0.0);
    let (Errors::Heteroscedastic(strength), Some(first)) = (cell.errors, first) else {
        return vec![cell.sigma; cell.n];
    };
    let slope = strength * (cell.n as f64).sqrt() / first.norm_l2();
    let peak = first.iter().map(|x| slope * x).fold(f64::MIN, f64::max);
    let variances: Vec<f64> = first.iter().map(|x| (slope * x - peak).exp()).collect();
    let mean = variances.iter().sum::<f64>() / cell.n as f64;
    variances.iter().map(|variance| cell.sigma * (variance / mean).sqrt()).collect()
}
