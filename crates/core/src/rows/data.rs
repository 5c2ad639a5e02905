//! The caller's rows, borrowed where they can be.

use std::sync::Arc;

use faer::{Mat, MatRef};

use crate::error::{Error, check_length};
use crate::numeric::vectors::{evenly, scramble};

/// Rows of predictors: a faer matrix or view, or an array for each row.
pub trait Predictors<'a> {
    /// The rows, read in place.
    fn view(self) -> MatRef<'a, f64>;
}

impl<'a> Predictors<'a> for MatRef<'a, f64> {
    fn view(self) -> MatRef<'a, f64> {
        self
    }
}

impl<'a> Predictors<'a> for &'a Mat<f64> {
    fn view(self) -> MatRef<'a, f64> {
        self.as_ref()
    }
}

impl<'a, const P: usize> Predictors<'a> for &'a [[f64; P]] {
    fn view(self) -> MatRef<'a, f64> {
        MatRef::from_row_major_slice(self.as_flattened(), self.len(), P)
    }
}

impl<'a, const P: usize, const N: usize> Predictors<'a> for &'a [[f64; P]; N] {
    fn view(self) -> MatRef<'a, f64> {
        self.as_slice().view()
    }
}

impl<'a, const P: usize> Predictors<'a> for &'a Vec<[f64; P]> {
    fn view(self) -> MatRef<'a, f64> {
        self.as_slice().view()
    }
}

/// The caller's matrix, or one that is shared.
#[derive(Clone)]
pub(crate) enum Matrix<'a> {
    Borrowed(MatRef<'a, f64>),
    Owned(Arc<Mat<f64>>),
    /// With a column for each row.
    Transposed(Arc<Mat<f64>>),
}

impl Matrix<'_> {
    pub fn view(&self) -> MatRef<'_, f64> {
        match self {
            Self::Borrowed(view) => *view,
            Self::Owned(matrix) => (**matrix).as_ref(),
            Self::Transposed(matrix) => matrix.transpose(),
        }
    }

    /// A copy in the same layout, which is the quickest to make.
    fn pick(&self, rows: &[usize]) -> Matrix<'static> {
        let view = self.view();
        if view.row_stride() == 1 {
            return Matrix::Owned(Arc::new(Mat::from_fn(rows.len(), view.ncols(), |i, j| {
                view[(rows[i], j)]
            })));
        }
        Matrix::Transposed(Arc::new(Mat::from_fn(view.ncols(), rows.len(), |j, i| view[(rows[i], j)])))
    }
}

struct Weights {
    values: Vec<f64>,
    roots: Vec<f64>,
    total: f64,
}

/// X, one or more responses, and optional positive weights. A clone shares the values.
#[derive(Clone)]
pub(crate) struct Rows<'a> {
    x: Matrix<'a>,
    /// Column-major.
    y: Matrix<'a>,
    weights: Option<Arc<Weights>>,
}

impl<'a> Rows<'a> {
    /// The rows of positive weight. If any are left out, the places of the others come too.
    pub fn new(
        x: MatRef<'a, f64>,
        y: MatRef<'a, f64>,
        weights: Option<&[f64]>,
    ) -> Result<(Self, Option<Vec<usize>>), Error> {
        Self::of(Matrix::Borrowed(x), Matrix::Borrowed(y), weights)
    }

    /// The same of matrices that may be shared.
    pub fn of(
        x: Matrix<'a>,
        y: Matrix<'a>,
        weights: Option<&[f64]>,
    ) -> Result<(Self, Option<Vec<usize>>), Error> {
        check_length("y", y.view().nrows(), x.view().nrows())?;
        let y = if y.view().row_stride() == 1 { y } else { Matrix::Owned(Arc::new(y.view().to_owned())) };
        let rows = Self { x, y, weights: None };
        let Some(weights) = weights else { return Ok((rows, None)) };
        check_length("the weights", weights.len(), rows.count())?;
        if let Some(row) = weights.iter().position(|weight| !(0.0..f64::INFINITY).contains(weight)) {
            return Err(Error::Weight { row, value: weights[row] });
        }
        let largest = weights.iter().copied().fold(0.0, f64::max);
        if largest > 0.0 && !(1e-60..1e60).contains(&largest) {
            let allowed = "between 1e-60 and 1e60; divide the weights by a common factor";
            return Err(Error::Parameter { name: "the largest weight", value: largest, allowed });
        }
        let rows = rows.weighted(weights.to_vec());
        if !weights.contains(&0.0) {
            return Ok((rows, None));
        }
        let used: Vec<usize> = (0..weights.len()).filter(|&row| weights[row] > 0.0).collect();
        Ok((rows.pick(&used), Some(used)))
    }

    /// The same rows with other weights.
    pub fn weighted(&self, values: Vec<f64>) -> Self {
        let (roots, total) = (values.iter().map(|weight| weight.sqrt()).collect(), values.iter().sum());
        Self { weights: Some(Arc::new(Weights { values, roots, total })), ..self.clone() }
    }

    /// A copy of some rows.
    pub fn pick<'b>(&self, rows: &[usize]) -> Rows<'b> {
        let picked = Rows { x: self.x.pick(rows), y: self.y.pick(rows), weights: None };
        match self.weights() {
            Some(weights) => picked.weighted(rows.iter().map(|&row| weights[row]).collect()),
            None => picked,
        }
    }

    /// The same rows with one of their responses.
    pub fn with_response(&self, response: usize) -> Self {
        let y = match &self.y {
            Matrix::Borrowed(y) => Matrix::Borrowed(y.subcols(response, 1)),
            y if y.view().ncols() == 1 => y.clone(),
            y => Matrix::Owned(Arc::new(y.view().subcols(response, 1).to_owned())),
        };
        Self { y, ..self.clone() }
    }

    /// The same predictors and weights with another response.
    pub fn with_values(&self, y: &[f64]) -> Self {
        Self { y: Matrix::Owned(Arc::new(Mat::from_fn(y.len(), 1, |i, _| y[i]))), ..self.clone() }
    }

    pub fn count(&self) -> usize {
        self.x().nrows()
    }

    #[inline(always)]
    pub fn x(&self) -> MatRef<'_, f64> {
        self.x.view()
    }

    pub fn responses(&self) -> MatRef<'_, f64> {
        self.y.view()
    }

    #[inline(always)]
    pub fn y(&self, response: usize) -> &[f64] {
        self.y.view().col(response).try_as_col_major().expect("responses are stored by column").as_slice()
    }

    pub fn weights(&self) -> Option<&[f64]> {
        self.weights.as_ref().map(|weights| &weights.values[..])
    }

    /// The square roots of the weights.
    pub fn roots(&self) -> Option<&[f64]> {
        self.weights.as_ref().map(|weights| &weights.roots[..])
    }

    pub fn weight(&self, row: usize) -> f64 {
        self.weights().map_or(1.0, |weights| weights[row])
    }

    pub fn total_weight(&self) -> f64 {
        self.weights.as_ref().map_or(self.count() as f64, |weights| weights.total)
    }

    /// A hash of a few cells, which tells apart data sets whose columns hold the same values in another order.
    pub fn fingerprint(&self, response: usize) -> u64 {
        let (x, y) = (self.x(), self.y(response));
        let cells = evenly(self.count(), 64)
            .enumerate()
            .map(|(i, row)| x[(row, i % x.ncols())].to_bits() ^ y[row].to_bits().rotate_left(32));
        scramble(cells.fold(0, |hash: u64, bits| hash.rotate_left(7).wrapping_add(bits)))
    }
}
