//! The folds of large replications, one replication at a time and through their cross-products.
//!
//! A tall training set's cross-products are those of all the rows less its fold's.

use collinear_core::faer::linalg::matmul::matmul;
use collinear_core::faer::{Accum, Mat, MatMut, MatRef, Par};
use collinear_core::spectral::{Pack, Real, Spectrum};

use super::Apart;
use super::lane::{Lane, add_products};
use super::large::{Parts, scale};
use super::singular::{Band, Singular, estimates};
use crate::effort::{Done, Phase};
use crate::study::Preparation;

/// The least share of a column's squares that a training set keeps, so that subtracting costs under a digit.
const LEAST_KEPT: f64 = 0.1;

/// Fills the spectrum of each `training` set, where row i of [X y] is in fold i mod their number. Each
/// row's first entries become its scores on the components of the other folds, and its response is
/// centred on their mean. If cross-products would lose too many digits, it fails and spoils `rows`.
pub(crate) fn decompose_folds(
    rows: &mut Vec<Pack>,
    width: usize,
    preparation: Preparation,
    training: &mut [Spectrum<Pack>],
    done: Done<'_>,
) -> Option<()> {
    let (mut apart, count) = (Apart::take(rows), training.len());
    let lanes =
        apart.update(|_, values| Folded::new(values, width, count, preparation).decompose(values, done));
    *rows = apart.together();
    let lanes: Vec<Vec<Parts>> = lanes.into_iter().collect::<Option<_>>()?;
    for (fold, spectrum) in training.iter_mut().enumerate() {
        Parts::fill(spectrum, lanes.iter().map(|folds| &folds[fold]));
    }
    Some(())
}

/// One replication.
struct Folded {
    /// [X y]', centred if there is an intercept.
    data: Mat<f64>,
    /// Their cross-products, if any training set is tall.
    products: Option<Mat<f64>>,
    count: usize,
    preparation: Preparation,
}

/// A training set in bidiagonal form, with its fold's rows in the same coordinates.
struct Reduced {
    band: Band,
    response: Vec<f64>,
    rss: f64,
    held_out: Mat<f64>,
}

impl Folded {
    fn new(values: &[f64], width: usize, count: usize, preparation: Preparation) -> Self {
        let n = values.len() / width;
        let mut data = MatRef::from_column_major_slice(values, width, n).to_owned();
        if preparation.intercept {
            let means = column_sum(&data, (n as f64).recip());
            subtract(&mut data, &means);
        }
        let products = (preparation.df(n - n / count) >= width - 1).then(|| {
            let mut products = Mat::zeros(width, width);
            add_products(products.as_mut(), data.as_ref(), 1.0, false);
            products
        });
        Self { data, products, count, preparation }
    }

    /// Writes the scores and the centred responses over `values`.
    fn decompose(&self, values: &mut [f64], done: Done<'_>) -> Option<Vec<Parts>> {
        let (width, n) = self.data.shape();
        let mut folds = Vec::new();
        for fold in 0..self.count {
            let (reduced, responses) = self.reduce(fold)?;
            values[(fold + 1) * width - 1..]
                .iter_mut()
                .step_by(self.count * width)
                .zip(responses)
                .for_each(|(y, centred)| *y = centred);
            folds.push(reduced);
            done(Phase::Fold, 1.0);
        }
        // The folds take the place of replications in the lanes.
        let bands: Vec<&Band> = folds.iter().map(|fold| &fold.band).collect();
        let alike = bands.chunk_by(|a, b| a.diagonal.len() == b.diagonal.len());
        let estimates: Vec<Vec<f64>> =
            alike.flat_map(|bands| bands.chunks(Pack::LANES)).flat_map(estimates).collect();
        let solve = |(fold, (reduced, estimates)): (usize, (Reduced, Vec<f64>))| {
            let singular = Singular::new(reduced.band, &estimates);
            let (v, held) = (singular.vectors(), (n - fold).div_ceil(self.count));
            let own = &mut values[fold * width..];
            let scores =
                MatMut::from_column_major_slice_with_stride_mut(own, v.ncols(), held, self.count * width);
            matmul(scores, Accum::Replace, v.transpose(), &reduced.held_out, 1.0, Par::Seq);
            let projections = singular.project(&v, &reduced.response);
            Parts { singular_values: singular.values(), projections, rss: reduced.rss }
        };
        Some(folds.into_iter().zip(estimates).enumerate().map(solve).collect())
    }

    /// Also returns the fold's responses, less the training mean.
    fn reduce(&self, fold: usize) -> Option<(Reduced, Vec<f64>)> {
        let (width, n) = self.data.shape();
        let (held, kept): (Vec<usize>, Vec<usize>) = (0..n).partition(|i| i % self.count == fold);
        let (mut held, p) = (self.picked(&held), width - 1);
        // All the rows add up to zero.
        let means = column_sum(&held, -f64::from(self.preparation.intercept) / kept.len() as f64);
        let (lane, scales) = match &self.products {
            Some(all) if self.preparation.df(kept.len()) >= p => self.tall(all, &held, &means, kept.len())?,
            _ => self.wide(self.picked(&kept), &means)?,
        };
        subtract(&mut held, &means);
        (0..held.ncols()).for_each(|i| scale(held.col_as_slice_mut(i), width, &scales));
        let Lane { band, response, rss, basis } = lane;
        let held_out = basis.project(held.subrows(0, p));
        Some((Reduced { band, response, rss, held_out }, held.row(p).iter().copied().collect()))
    }

    fn tall(&self, all: &Mat<f64>, held: &Mat<f64>, means: &[f64], kept: usize) -> Option<(Lane, Vec<f64>)> {
        let (mut products, width) = (all.clone(), means.len());
        add_products(products.as_mut(), held.as_ref(), -1.0, false);
        if !(0..width).all(|j| products[(j, j)] - kept as f64 * means[j].powi(2) > LEAST_KEPT * all[(j, j)]) {
            return None;
        }
        let scales = self.scales((0..width).map(|j| products[(j, j)] - kept as f64 * means[j].powi(2)));
        for j in 0..width {
            let (column, shift) = (&mut products.col_as_slice_mut(j)[j..], kept as f64 * means[j]);
            for ((value, mean), scale) in column.iter_mut().zip(&means[j..]).zip(&scales[j..]) {
                *value = (*value - shift * mean) * (scale * scales[j]);
            }
        }
        Some((Lane::of_products(products)?, scales))
    }

    fn wide(&self, mut kept: Mat<f64>, means: &[f64]) -> Option<(Lane, Vec<f64>)> {
        let (width, count) = kept.shape();
        if self.preparation.intercept {
            // With this shift, the other rows have the cross-products of all of them about their means.
            let (last, weight) = (kept.col_as_slice(count - 1), ((count as f64).sqrt() + 1.0).recip());
            let shift: Vec<f64> =
                means.iter().zip(last).map(|(mean, x)| mean + (x - mean) * weight).collect();
            kept.truncate(width, count - 1);
            subtract(&mut kept, &shift);
        }
        let mut squares = vec![0.0; width];
        for i in 0..kept.ncols() {
            squares.iter_mut().zip(kept.col_as_slice(i)).for_each(|(sum, x)| *sum += x * x);
        }
        let scales = self.scales(squares.into_iter());
        (0..kept.ncols()).for_each(|i| scale(kept.col_as_slice_mut(i), width, &scales));
        Some((Lane::wide_by_products(kept.as_ref())?, scales))
    }

    /// What multiplies each column of [X y], from its sum of squares.
    fn scales(&self, squares: impl Iterator<Item = f64>) -> Vec<f64> {
        let predictors = if self.preparation.scale { self.data.nrows() - 1 } else { 0 };
        squares.enumerate().map(|(j, sum)| if j < predictors { sum.sqrt().recip() } else { 1.0 }).collect()
    }

    fn picked(&self, rows: &[usize]) -> Mat<f64> {
        Mat::from_fn(self.data.nrows(), rows.len(), |j, i| self.data[(j, rows[i])])
    }
}

/// The sum of the columns, times `weight`.
fn column_sum(matrix: &Mat<f64>, weight: f64) -> Vec<f64> {
    let mut sums = vec![0.0; matrix.nrows()];
    for i in 0..matrix.ncols() {
        sums.iter_mut().zip(matrix.col_as_slice(i)).for_each(|(sum, value)| *sum += weight * value);
    }
    sums
}

fn subtract(matrix: &mut Mat<f64>, column: &[f64]) {
    for i in 0..matrix.ncols() {
        matrix.col_as_slice_mut(i).iter_mut().zip(column).for_each(|(value, shift)| *value -= shift);
    }
}
