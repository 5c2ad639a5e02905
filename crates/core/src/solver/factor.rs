//! Least squares and the rank, from the moments of tall data.

use faer::Mat;

use super::equation::Sweep;
use crate::dependency::Dependency;
use crate::moments::Moments;
use crate::numeric::cholesky::Cholesky;
use crate::rows::Scales;
use crate::spectral::Real;

/// The triangular factor of Z, with what is read off it. Predictors count as Z's columns do.
pub(crate) struct Factor {
    /// R, with R'R = Z'Z and one row for each unit of rank.
    pub r: Mat<f64>,
    /// The predictors that are not combinations of earlier ones.
    pub kept: Vec<usize>,
    /// One for each of the others, by the caller's column numbers.
    pub dependencies: Vec<Dependency>,
    /// W, with WW' the covariance of the intercept and slopes over σ², in the caller's units.
    pub root: Mat<f64>,
    deviations: Vec<f64>,
    pub responses: Vec<LeastSquares>,
}

/// One response's fit.
pub(crate) struct LeastSquares {
    /// The intercept and then the slopes, in the caller's units; 0 for a predictor that is not kept.
    pub coefficients: Vec<f64>,
    /// Q'y.
    pub projections: Vec<f64>,
    pub rss: f64,
}

impl Factor {
    /// The variables of `moments` are 1, Z's columns and the responses.
    pub fn new(moments: &Moments, scales: &Scales) -> Self {
        let (p, first) = (scales.width(), usize::from(scales.has_intercept()));
        let mut sweep = Sweep::new(moments, scales.has_intercept());
        let dependencies = (1..=p)
            .filter_map(|j| sweep.offer(j).map(|rounding| sweep.dependency(scales, j, rounding)))
            .collect();
        let kept: Vec<usize> = sweep.cholesky.pivots[first..].iter().map(|j| j - 1).collect();

        let pivoted = (kept.len() < p).then(|| largest_first(moments, scales, &sweep.rounding, kept.len()));
        let triangle = pivoted.as_ref().unwrap_or(&sweep.cholesky);
        let rank = triangle.pivots.len() - first;
        let r = triangle.rounded(first..first + rank, 1..p + 1, |j| {
            scales.columns[j - 1].scale / moments.variables[j].gain
        });

        let responses = scales.responses.iter().zip(p + 1..).map(|(response, y)| {
            if response.length == 0.0 {
                let coefficients = [response.mean].into_iter().chain(vec![0.0; p]).collect();
                return LeastSquares { coefficients, projections: vec![0.0; rank], rss: 0.0 };
            }
            let unit = moments.variables[y].gain.recip();
            LeastSquares {
                coefficients: sweep.equation(y, p),
                projections: (0..rank).map(|i| triangle.get(first + i, y).hi * unit).collect(),
                rss: if sweep.determines(y) { 0.0 } else { (sweep.cholesky.remainder(y) * unit).squared() },
            }
        });
        let root = sweep.covariance_root(p);
        Self { responses: responses.collect(), deviations: row_lengths(&root), root, r, kept, dependencies }
    }

    /// The length of a row of W: a coefficient's standard error over σ. Row 0 is the intercept's.
    pub fn deviation(&self, row: usize) -> f64 {
        self.deviations[row]
    }

    /// These rows of W, each at unit length, which keeps their products in range.
    pub fn directions(&self, rows: &[usize]) -> Mat<f64> {
        let lengths: Vec<f64> = rows.iter().map(|&row| self.deviation(row).max(f64::MIN_POSITIVE)).collect();
        Mat::from_fn(rows.len(), self.root.ncols(), |i, k| self.root[(rows[i], k)] / lengths[i])
    }

    /// The variance inflation factor of Z's column `j`, among the columns kept.
    pub fn vif(&self, scales: &Scales, j: usize) -> f64 {
        (self.deviation(j + 1) * scales.columns[j].length).powi(2).max(1.0)
    }
}

fn row_lengths(matrix: &Mat<f64>) -> Vec<f64> {
    // The entries are in the caller's units, so their squares may be out of range.
    let (mut units, mut squares) = (vec![f64::MIN_POSITIVE; matrix.nrows()], vec![0.0; matrix.nrows()]);
    let columns = (0..matrix.ncols()).map(|k| matrix.col_as_slice(k));
    for column in columns.clone() {
        units.iter_mut().zip(column).for_each(|(unit, entry)| *unit = entry.abs().max(*unit));
    }
    for column in columns {
        for ((sum, unit), entry) in squares.iter_mut().zip(&units).zip(column) {
            *sum += (entry / unit).squared();
        }
    }
    units.iter().zip(squares).map(|(unit, squares)| unit * squares.sqrt()).collect()
}

/// Taking columns in order decides which are aliased, but may drop a large remainder when earlier
/// columns are barely independent. Taking the largest first drops only rounding.
fn largest_first<'a>(moments: &'a Moments, scales: &Scales, rounding: &[f64], rank: usize) -> Cholesky<'a> {
    let mut cholesky = Cholesky::new(&moments.sums);
    if scales.has_intercept() {
        cholesky.eliminate(0)
    } else {
        cholesky.close(0)
    }
    cholesky.eliminate_largest(scales.width() + 1, rank, |j| rounding[j]);
    cholesky
}
