//! Validating PLS on many predictors without a decomposition of each training set. Its first r
//! components lie in a Krylov space of r dimensions, so the spectrum of that space serves as well.

use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::{Accum, Mat, Par};

use crate::error::Error;
use crate::held_out::Judges;
use crate::method::Pls;
use crate::numeric::chunks::try_once;
use crate::numeric::lanczos::Lanczos;
use crate::numeric::linalg::{eigen, product, scale_columns};
use crate::numeric::sums::Gram;
use crate::numeric::symmetric::symmetric_times;
use crate::numeric::vectors::dot;
use crate::problem::Problem;
use crate::progress::Stage;
use crate::rows::{PartProducts, Scales};
use crate::solver::{Decomposition, krylov};
use crate::spectral::{FIRST_LOOK, HeldOut, Holdout, Spectrum, curve_up_to, has_settled};
use crate::splits::Cut;

/// The least side of Z at which this is quicker.
const MANY: usize = 4 * FIRST_LOOK;
/// The share of Z'y at which least squares is as good as reached.
const SOLVED: f64 = 1e-11;

/// PLS's held-out error and its standard error, by the number of components. `None` leaves it to the
/// full spectra: they are at hand, or as quick, or needed for their digits.
pub(crate) fn curve<'p>(problem: &'p Problem<'_>) -> Result<Option<&'p [(f64, f64)]>, Error> {
    let scales = &problem.data.scales;
    let search = || {
        if scales.side() < MANY || problem.held_out[Holdout::Splits as usize].get().is_some() {
            return Ok(None);
        }
        let plan = problem.plan()?;
        let parts = problem.part_products(plan)?;
        // Each slope adds its variance to that of the noise.
        let least_squares = problem
            .data
            .noise_variance(problem.response)
            .map(|variance| variance * scales.rows as f64 / (scales.total_df() - scales.width()) as f64);
        let mut most = FIRST_LOOK;
        while most <= scales.side() / 4 {
            let fold = |cut: &Cut| match &parts {
                Some(parts) => {
                    let (training, held_out) = (plan.training_parts(cut), &cut.held_out);
                    let sizes = [problem.rows_in(&training)?, problem.rows_in(held_out)?];
                    Ok(from_sums(scales, parts, [&training, held_out], sizes, most))
                }
                None => {
                    let training = problem.on_rows(&plan.rows(&plan.training_parts(cut)))?;
                    let judges =
                        Judges::of_rows(&problem.pick(&plan.rows(&cut.held_out))?, &training.data.scales);
                    Ok(krylov::decompose(training.data.z()?, most).map(|space| judges.along(&space, None)))
                }
            };
            let folds = problem.map_training_sets(
                &plan.cuts,
                false,
                &problem.counter(Stage::Tuning, plan.cuts.len())?,
                fold,
            )?;
            let Some(folds) = folds.into_iter().collect::<Option<Vec<_>>>() else { break };
            let curve = curve_up_to::<Pls, f64>(&folds, most);
            if has_settled(&curve, least_squares) || folds.iter().all(|fold| fold.training.rank() < most) {
                return Ok(Some(curve));
            }
            most *= 2;
        }
        Ok(None)
    };
    try_once(&problem.krylov_curve, search).map(Option::as_deref)
}

/// A split, from its training parts and its held-out ones, with the numbers of their rows.
fn from_sums(
    scales: &Scales,
    parts: &PartProducts,
    split: [&[u32]; 2],
    sizes: [usize; 2],
    most: usize,
) -> Option<HeldOut<f64>> {
    let (p, one, [training, held_out]) = (scales.width(), scales.width() + 1, split.map(|it| parts.sum(it)));
    let rescalings = parts.rescalings(&training, scales.convention);
    // A combination of the training set's own columns and response, as one of the summed variables.
    let as_summed = |own: &[f64]| {
        let mut summed: Vec<f64> = own.iter().zip(&rescalings).map(|(value, it)| value * it.factor).collect();
        let constant: f64 = summed.iter().zip(&rescalings).map(|(value, it)| value * it.shift).sum();
        summed.resize(one, 0.0);
        summed.push(-constant);
        summed
    };
    let products_with = |summed: &[f64]| {
        let sums = symmetric_times(training.lower(), summed);
        sums.iter()
            .zip(&rescalings)
            .map(|(sum, it)| (sum - it.shift * sums[one]) * it.factor)
            .collect::<Vec<_>>()
    };
    let y = as_summed(&(0..=p).map(|j| f64::from(j == p)).collect::<Vec<_>>());
    let mut moments = products_with(&y);
    let (tss, trace) =
        (moments.pop()?, (0..p).map(|j| training.column(j)[0] * rescalings[j].factor.powi(2)).sum::<f64>());
    let (length, mut lanczos) = (dot(&moments, &moments).sqrt(), Lanczos::new(moments));
    while lanczos.dimension() < most && !lanczos.is_complete() && lanczos.unsolved() > SOLVED {
        lanczos.extend(lanczos.dimension() + 1, |v| {
            products_with(&as_summed(v))[..p].iter().map(|it| it / trace).collect()
        });
    }
    let ritz = (length > 0.0).then(|| lanczos.ritz())??;
    let values: Vec<f64> = ritz.values.iter().map(|value| value * trace).collect();
    let d: Vec<f64> = values.iter().map(|value| value.sqrt()).collect();
    let c: Vec<f64> = d.iter().enumerate().map(|(j, d)| length * ritz.vectors[(0, j)] / d).collect();
    let rss = tss - dot(&c, &c);
    if !Decomposition::leaves_eight_digits(&values, rss / training.column(p)[0], scales) {
        return None;
    }
    let mut spectrum = Spectrum::new(sizes[0], scales.has_intercept(), p, d.len());
    spectrum.set(&d, &c, rss);

    // The scores and the response, each at about unit length so that the small ones keep their digits.
    let (v, lengths) = (lanczos.expand(ritz.vectors.as_ref()), [&d[..], &[tss.sqrt()]].concat());
    let columns: Vec<Vec<f64>> = (0..d.len()).map(|j| as_summed(v.col_as_slice(j))).chain([y]).collect();
    let rows =
        stand_ins(&held_out, &Mat::from_fn(one + 1, lengths.len(), |i, j| columns[j][i] / lengths[j]))?;
    let rows = scale_columns(rows.as_ref(), |j| lengths[j]);
    Some(HeldOut {
        training: spectrum,
        scores: (0..d.len()).flat_map(|j| rows.col_as_slice(j)).copied().collect(),
        response: rows.col_as_slice(d.len()).to_vec(),
        rows: sizes[1],
    })
}

/// A few rows that have the cross-products of some `combinations` of the summed variables.
fn stand_ins(sums: &Gram, combinations: &Mat<f64>) -> Option<Mat<f64>> {
    // With L the lower triangle and half the diagonal, C'SC = C'LC + (C'LC)'.
    let mut half = Mat::from_fn(sums.side(), combinations.ncols(), |i, j| {
        0.5 * sums.column(i)[0] * combinations[(i, j)]
    });
    let (below, whole) = (BlockStructure::StrictTriangularLower, BlockStructure::Rectangular);
    triangular::matmul(&mut half, whole, Accum::Add, sums.lower(), below, combinations, whole, 1.0, Par::Seq);
    let half = product(combinations.transpose(), half.as_ref());
    let (values, vectors) = eigen((&half + half.transpose()).as_ref()).ok()?;
    Some(scale_columns(vectors.as_ref(), |j| values[j].max(0.0).sqrt()).transpose().to_owned())
}
