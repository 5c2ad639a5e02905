//! One pass over a large table, for the rows that are unlike a sample of it.
//!
//! Judging every cell by the rest of its row would cost as much as a fit. So the pass only checks
//! each value's range, the response's residual, and a few random directions of the whitened
//! predictors, along which a row that breaks their pattern lies far out.

use std::ops::Range;

use faer::{Mat, MatRef};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::cells::{LEAST_CODE, Profile};
use super::search::{Search, unit};
use super::sheet::Source;
use super::tail::{improbable_among, normal_limit, quick_spread, sum_of};
use crate::numeric::linalg::product;
use crate::simd;

/// The linear functions of a row that are summed side by side: the directions, then the fit.
const LANES: usize = 8;
const FIT: usize = LANES - 1;
/// The χ² on seven degrees of freedom that one ordinary row in 10⁸ exceeds.
const FAR_SQUARED: f64 = 51.0;
/// The rows that are summed together, so that the additions do not wait for each other.
const ABREAST: usize = 8;
/// The cells that are checked together, while they are in cache.
const TILE: usize = 1 << 15;

type Lanes = [f64; LANES];

/// Some neighbouring predictors, whose directions have a small sum of squares in ordinary rows.
struct Run {
    columns: Range<usize>,
    offsets: Lanes,
    limit: f64,
}

pub(super) struct Screen {
    /// Each variable's least and greatest ordinary value.
    lows: Vec<f64>,
    highs: Vec<f64>,
    /// Each predictor's coefficient in each linear function.
    slopes: Vec<Lanes>,
    runs: Vec<Run>,
    /// The intercept and the largest ordinary residual, where the response was fitted.
    fit: Option<(f64, f64)>,
}

impl Screen {
    /// From the search of a sample. No limit is tighter than the sample's own ordinary rows.
    pub fn new(search: &Search, population: usize) -> Self {
        let spreads = improbable_among(population * search.profiles.len());
        let spreads = spreads.max(1.5 * normal_limit(1.0 / population as f64));
        let range = |(j, profile): (usize, &Profile)| ordinary_range(search, j, profile, spreads);
        let (lows, highs) = search.profiles.par_iter().enumerate().map(range).unzip();
        let (runs, slopes): (Vec<Run>, Vec<Vec<Lanes>>) =
            search.runs().into_par_iter().map(|run| directions(search, run)).unzip();
        let mut screen = Self { lows, highs, slopes: slopes.concat(), runs, fit: None };
        screen.add_fit(search, population);
        screen
    }

    fn add_fit(&mut self, search: &Search, population: usize) {
        let (Some(residuals), p) = (&search.residuals, search.sheet.predictors) else { return };
        let response = &search.profiles[p];
        let mut intercept = response.centre + residuals.intercept * unit(response);
        // A level that the sample lacks has no known effect.
        for (j, profile) in search.profiles[..p].iter().enumerate().filter(|(_, it)| it.spread > 0.0) {
            self.slopes[j][FIT] = residuals.slopes[j] * unit(response) / unit(profile);
            intercept -= self.slopes[j][FIT] * profile.centre;
        }
        let weight = |row: usize| search.sheet.weights().map_or(1.0, |weights| weights[search.rows[row]]);
        let ordinary =
            (0..search.rows.len()).filter(|&row| !search.unexplained[row] && residuals.scores[row] != 0.0);
        let sizes: Vec<f64> = ordinary.map(|row| residuals.errors[row].abs() * weight(row).sqrt()).collect();
        let improbable = improbable_among(population) * quick_spread(&sizes, 0.0).max(residuals.floor);
        self.fit = Some((intercept, sizes.into_iter().fold(improbable, f64::max) * unit(response)));
    }

    /// The rows of positive weight that are outside a limit or not finite, in order.
    pub fn suspects(&self, source: Source<'_>) -> Vec<usize> {
        let (rows, p) = source.x.shape();
        let height = (TILE / p.max(1)).clamp(if source.x.row_stride() == 1 { 512 } else { 16 }, 1024)
            / ABREAST
            * ABREAST;
        let check = |sums: &mut Vec<Lanes>, tile: usize| {
            let rows = tile * height..rows.min((tile + 1) * height);
            let flags = self.check(source, rows.clone(), sums);
            let counts = |row: usize| source.weights.is_none_or(|weights| weights[row] > 0.0);
            match flags.contains(&true) {
                true => {
                    rows.zip(flags).filter(|&(row, flag)| flag && counts(row)).map(|(row, _)| row).collect()
                }
                false => Vec::new(),
            }
        };
        (0..rows.div_ceil(height)).into_par_iter().map_init(Vec::new, check).flatten_iter().collect()
    }

    fn check(&self, source: Source<'_>, rows: Range<usize>, sums: &mut Vec<Lanes>) -> Vec<bool> {
        let (x, mut flags) = (source.x.subrows(rows.start, rows.len()), vec![false; rows.len()]);
        let (y, weights) = (source.y.map(|y| &y[rows.clone()]), source.weights.map(|it| &it[rows.clone()]));
        let mut residuals = y.map_or_else(|| vec![0.0; rows.len()], <[f64]>::to_vec);
        for (values, j) in y.into_iter().chain(weights).zip(x.ncols()..) {
            simd!(flag_outside(values, self.lows[j], self.highs[j], &mut flags));
        }
        for Run { columns, offsets, limit } in &self.runs {
            let x = x.get(.., columns.clone());
            simd!(check_ranges(x, &self.lows[columns.clone()], &self.highs[columns.clone()], &mut flags));
            if limit.is_finite() || self.fit.is_some() {
                combine(x, &self.slopes[columns.clone()], *offsets, sums);
                simd!(for ((flag, residual), sums) in flags.iter_mut().zip(&mut residuals).zip(&*sums) {
                    *flag |= squared_distance(sums) > *limit;
                    *residual -= sums[FIT];
                });
            }
        }
        if let Some((intercept, limit)) = self.fit {
            simd!({
                residuals.iter_mut().for_each(|residual| *residual -= intercept);
                residuals
                    .iter_mut()
                    .zip(weights.unwrap_or_default())
                    .for_each(|(it, weight)| *it *= weight.sqrt());
                flag_outside(&residuals, -limit, limit, &mut flags);
            });
        }
        flags
    }
}

fn ordinary_range(search: &Search, column: usize, profile: &Profile, spreads: f64) -> (f64, f64) {
    let (values, mut least, mut greatest) = (search.sheet.column(column), f64::MAX, f64::MIN);
    for value in search.rows.iter().map(|&row| values[row]) {
        least = if value < least { value } else { least };
        greatest = if value > greatest { value } else { greatest };
    }
    let reach = if profile.is_indicator { 0.0 } else { spreads * profile.spread };
    match (least.min(profile.centre - reach), greatest.max(profile.centre + reach)) {
        // A rare level may be missing from the sample.
        (0.0, 0.0) | (1.0, 1.0) => (0.0, 1.0),
        // A code need not be far from positive values.
        (low, high) if least >= 0.0 => (low.max(LEAST_CODE.next_up()), high),
        range => range,
    }
}

/// Random ± sums of a run's whitened columns, with their coefficients in the data's own units.
fn directions(search: &Search, columns: Range<usize>) -> (Run, Vec<Lanes>) {
    let mut slopes = vec![[0.0; LANES]; columns.len()];
    let mut run = Run { columns: columns.clone(), offsets: [0.0; LANES], limit: f64::INFINITY };
    let block = search.block(columns.clone(), None);
    let Some(white) = block.has_pattern().then(|| block.whiten(&search.unexplained)).flatten() else {
        return (run, slopes);
    };
    let mut rng = ChaCha8Rng::seed_from_u64(columns.start as u64);
    let signs = Mat::from_fn(block.columns.len(), FIT, |_, _| if rng.random() { 1.0 } else { -1.0 });
    let mixed = product(white.inverse_root.transpose(), signs.as_ref());
    for (place, &j) in block.columns.iter().enumerate().filter(|(_, j)| search.profiles[**j].spread > 0.0) {
        let (centre, unit) = (search.profiles[j].centre, unit(&search.profiles[j]));
        for k in 0..FIT {
            let slope = mixed[(place, k)] / (white.lengths[place] * unit);
            slopes[j - columns.start][k] = slope;
            run.offsets[k] -= slope * (centre + white.means[place] * unit);
        }
    }
    let mut sums = Vec::new();
    combine(search.sheet.values.get(.., columns), &slopes, run.offsets, &mut sums);
    let ordinary = search.rows.iter().zip(&search.unexplained).filter(|(_, unexplained)| !**unexplained);
    let squares: Vec<f64> = ordinary.map(|(&row, _)| squared_distance(&sums[row])).collect();
    let variance = sum_of(&squares, |square| square) / (FIT * squares.len()) as f64;
    // The directions are correlated, the more so the fewer the columns, which lengthens the tail.
    let stretch = 1.0 + (FIT as f64 / block.columns.len() as f64).sqrt();
    run.limit = squares.into_iter().fold(FAR_SQUARED * stretch * variance, f64::max);
    (run, slopes)
}

#[inline(always)]
fn squared_distance(sums: &Lanes) -> f64 {
    let square = |k: usize| sums[k] * sums[k];
    ((square(0) + square(1)) + (square(2) + square(3))) + ((square(4) + square(5)) + square(6))
}

/// Sets each row's `sums` to `offsets` + Σⱼ xⱼ·`slopes`ⱼ.
fn combine(x: MatRef<'_, f64>, slopes: &[Lanes], offsets: Lanes, sums: &mut Vec<Lanes>) {
    #[inline(always)]
    fn abreast(
        slopes: &[Lanes],
        offsets: Lanes,
        values: impl Fn(usize) -> [f64; ABREAST],
    ) -> [Lanes; ABREAST] {
        let mut sums = [offsets; ABREAST];
        for (j, slopes) in slopes.iter().enumerate() {
            let values = values(j);
            for i in 0..ABREAST {
                for k in 0..LANES {
                    sums[i][k] += values[i] * slopes[k];
                }
            }
        }
        sums
    }
    let (rows, p) = (x.nrows(), slopes.len());
    sums.resize(rows.next_multiple_of(ABREAST), offsets);
    let groups = sums.as_chunks_mut::<ABREAST>().0.iter_mut().zip((0..rows).step_by(ABREAST));
    simd!(for (sums, first) in groups {
        *sums = match (x.try_as_col_major(), x.try_as_row_major(), first + ABREAST <= rows) {
            (Some(x), _, true) => abreast(
                slopes,
                offsets,
                #[inline(always)]
                |j| {
                    let values = &x.col(j).as_slice()[first..][..ABREAST];
                    std::array::from_fn(|i| values[i])
                },
            ),
            (_, Some(x), true) => {
                let rows: [&[f64]; ABREAST] = std::array::from_fn(|i| &x.row(first + i).as_slice()[..p]);
                abreast(
                    slopes,
                    offsets,
                    #[inline(always)]
                    |j| std::array::from_fn(|i| rows[i][j]),
                )
            }
            _ => abreast(slopes, offsets, |j| std::array::from_fn(|i| x[((first + i).min(rows - 1), j)])),
        }
    });
}

#[inline(always)]
fn check_ranges(x: MatRef<'_, f64>, lows: &[f64], highs: &[f64], flags: &mut [bool]) {
    if let Some(x) = x.try_as_col_major() {
        for j in 0..x.ncols() {
            flag_outside(x.col(j).as_slice(), lows[j], highs[j], flags);
        }
    } else if let Some(x) = x.try_as_row_major() {
        for (i, flag) in flags.iter_mut().enumerate() {
            let (values, mut inside) = (&x.row(i).as_slice()[..lows.len()], true);
            for j in 0..lows.len().min(highs.len()) {
                inside &= (values[j] >= lows[j]) & (values[j] <= highs[j]);
            }
            *flag |= !inside;
        }
    } else {
        for (i, flag) in flags.iter_mut().enumerate() {
            *flag |= !(0..x.ncols()).all(|j| (lows[j]..=highs[j]).contains(&x[(i, j)]));
        }
    }
}

#[inline(always)]
fn flag_outside(values: &[f64], low: f64, high: f64, flags: &mut [bool]) {
    let mut inside = 0;
    for &value in values {
        inside += usize::from((value >= low) & (value <= high));
    }
    if inside < values.len() {
        flags.iter_mut().zip(values).for_each(|(flag, value)| *flag |= !(low..=high).contains(value));
    }
}
