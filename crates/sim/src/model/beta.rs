//! The true coefficients: a direction, then a size.

use collinear_core::faer::{Mat, MatRef};
use collinear_core::spectral::{Pack, Real, dot};
use collinear_core::{Regression, Scaling};

use super::Covariance;
use crate::formula;
use crate::random::Generator;
use crate::{Beta, Cell, Error, Slopes, Structure};

pub(super) fn for_random(cell: &Cell, covariance: &Covariance) -> Result<Vec<f64>, Error> {
    let equicorrelated = matches!(cell.structure, Some(Structure::Equicorrelated | Structure::Standard));
    let direction = match &cell.beta {
        Beta::Leading if equicorrelated && cell.correlation.is_none_or(|r| r >= 0.0) => vec![1.0; cell.p],
        Beta::Leading | Beta::Trailing if equicorrelated => contrast(cell.p),
        // The rows of L' have the cross-products Σ.
        Beta::Leading | Beta::Trailing => eigenvector(cell, covariance.root(cell.p).transpose())?,
        _ => stated(cell),
    };
    let variance = covariance.variance_of(&direction);
    sized(cell, direction, variance)
}

/// `centred` is X less its means, if there is an intercept, and `shrunk` is what rescaling divided each column by.
pub(super) fn for_fixed(cell: &Cell, centred: &Mat<f64>, shrunk: &[f64]) -> Result<Vec<f64>, Error> {
    let direction = match (&cell.beta, cell.data().and_then(|data| data.fitted.as_ref())) {
        (Beta::Leading | Beta::Trailing, _) => eigenvector(cell, centred.as_ref())?,
        (Beta::Fitted, Some(fitted)) => fitted.slopes.iter().zip(shrunk).map(|(b, by)| b * by).collect(),
        _ => stated(cell),
    };
    let signal = centred * MatRef::from_column_major_slice(&direction, cell.p, 1);
    // What is left when dependent columns cancel is rounding, not signal.
    let terms: f64 = centred.col_iter().zip(&direction).map(|(column, b)| column.norm_l2() * b.abs()).sum();
    let variance =
        if signal.norm_l2() > 1e-10 * terms { signal.squared_norm_l2() / cell.n as f64 } else { 0.0 };
    sized(cell, direction, variance)
}

fn stated(cell: &Cell) -> Vec<f64> {
    match &cell.beta {
        Beta::Values(values) => values.to_vec(),
        Beta::Formula(text) => formula::slopes(text, cell.n, cell.p),
        Beta::Sparse(count) => (0..cell.p).map(|j| f64::from(j < *count)).collect(),
        Beta::Zero | Beta::Random { .. } => vec![0.0; cell.p],
        _ => vec![1.0; cell.p],
    }
}

/// Writes a batch of random slopes.
pub(super) fn draw(slopes: Slopes, sparse: Option<usize>, generator: &mut Generator, beta: &mut [Pack]) {
    match slopes {
        Slopes::Uniform => generator.fill_uniform(beta),
        Slopes::Normal | Slopes::Signs => generator.fill_normal(beta),
    }
    if slopes == Slopes::Signs {
        beta.iter_mut().for_each(|slope| *slope = slope.map(f64::signum));
    }
    // Each is kept with the chance (still wanted)/(still to come), which makes all places equally likely.
    let Some(mut wanted) = sparse.map(|count| Pack::splat(count as f64)) else { return };
    let mut uniforms = beta.to_vec();
    generator.fill_uniform(&mut uniforms);
    for (before, (slope, &uniform)) in beta.iter_mut().zip(&uniforms).enumerate() {
        let kept = (uniform * (uniforms.len() - before) as f64).if_below(wanted, Pack::ONE, Pack::ZERO);
        (*slope, wanted) = (*slope * kept + 0.0, wanted - kept);
    }
}

/// What `direction` is multiplied by, if the cell states a size. `variance` is that of x'·`direction`.
#[inline(always)]
pub(super) fn stated_size<T: Real>(cell: &Cell, direction: &[T], variance: T) -> Option<T> {
    let for_r2 = cell.population_r2.map(|r2| (T::splat(r2 / (1.0 - r2)) / variance).sqrt() * cell.sigma);
    for_r2.or(cell.beta_norm.map(|norm| T::splat(norm) / dot(direction, direction).sqrt()))
}

/// (1, −1, 0, …).
fn contrast(p: usize) -> Vec<f64> {
    [1.0, -1.0].into_iter().chain(std::iter::repeat(0.0)).take(p).collect()
}

/// The eigenvector of X'X for its largest, or smallest positive, eigenvalue. Where that eigenvalue
/// is repeated, it is the one nearest to (1, 1, …) or to (1, −1, 0, …).
fn eigenvector(cell: &Cell, x: MatRef<'_, f64>) -> Result<Vec<f64>, Error> {
    if cell.p == 1 {
        return Ok(vec![1.0]);
    }
    let zeros = vec![0.0; x.nrows()];
    let data = Regression::new(x, &zeros).intercept(false).scaling(Scaling::CentreOnly);
    let (d, vectors) = (data.spectrum()?.singular_values(), data.loadings()?);
    let (extreme, preferred) = match cell.beta {
        Beta::Leading => (0, vec![1.0; cell.p]),
        _ => (d.len() - 1, contrast(cell.p)),
    };
    let mut nearest = Mat::zeros(cell.p, 1);
    for k in (0..d.len()).filter(|&k| (d[k] / d[extreme] - 1.0).abs() < 1e-8) {
        let vector = vectors.subcols(k, 1) / vectors.col(k).norm_l2();
        nearest += &vector * vector.col(0).iter().zip(&preferred).map(|(v, w)| v * w).sum::<f64>();
    }
    if nearest.norm_l2() < 1e-6 {
        nearest = vectors.subcols(extreme, 1).to_owned();
    }
    // An entry that is zero but for rounding has no sign to get wrong.
    let floor = 1e-12 * nearest.norm_max();
    Ok(nearest.col_as_slice(0).iter().map(|&v| if v.abs() < floor { 0.0 } else { v }).collect())
}

/// `variance` is that of the signal x'·`direction`.
fn sized(cell: &Cell, direction: Vec<f64>, variance: f64) -> Result<Vec<f64>, Error> {
    let length = direction.iter().map(|b| b * b).sum::<f64>().sqrt();
    let scale = match (stated_size(cell, &direction, variance), &cell.beta) {
        _ if length == 0.0 || cell.population_r2 == Some(0.0) => 0.0,
        (Some(scale), _) => scale,
        (_, Beta::Equal | Beta::Leading | Beta::Trailing) => length.recip(),
        _ => 1.0,
    };
    match scale.is_finite() {
        true => Ok(direction.into_iter().map(|b| b * scale).collect()),
        false => Err(Error::NoSignal { beta: cell.label(crate::Key::Beta) }),
    }
}
