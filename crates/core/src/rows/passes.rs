//! Z times a vector, and Z' times a vector. Memory sets their pace, so one pass gives both where it can.

use std::ops::Range;

use faer::{ContiguousFwd, MatRef};

use super::standardized::Standardized;
use crate::numeric::cache::Ahead;
use crate::numeric::chunks::{GRAIN, blocks, map_chunks};
use crate::numeric::vectors::{Combine, add_vectors, dot_fetching, subtract_multiple};
use crate::simd;
use crate::spectral::{Pack, Real};

type RowMajor<'a> = MatRef<'a, f64, usize, usize, isize, ContiguousFwd>;

/// Rows that are summed before their sum joins the total, which keeps the error that of a short sum.
const RUN: usize = 1024;
/// Rows of row-major data that are read side by side.
const TOGETHER: usize = 4;

impl<'r> Standardized<'r, '_> {
    /// Z·v.
    pub fn times(&self, v: &[f64]) -> Vec<f64> {
        let (rows, columns) = (0..self.height(), 0..self.width());
        if self.row_major().is_some() {
            return self.misfit(&vec![0.0; self.height()], v).0.iter().map(|misfit| -misfit).collect();
        }
        let mut sums = match self.splits_by_column() {
            true => {
                add_vectors(map_chunks(self.width(), self.work(), |j| self.part_times(rows.clone(), j, v)))
            }
            false => {
                map_chunks(self.height(), self.work(), |i| self.part_times(i, columns.clone(), v)).concat()
            }
        };
        self.weigh(rows, &mut sums);
        sums
    }

    /// Z'·u.
    pub fn transpose_times(&self, u: &[f64]) -> Vec<f64> {
        if self.row_major().is_some() {
            return self.misfit(u, &vec![0.0; self.width()]).1;
        }
        let part = |rows: Range<usize>, columns| self.part_transpose_times(rows.clone(), columns, &u[rows]);
        match self.splits_by_column() {
            true => map_chunks(self.width(), self.work(), |j| part(0..self.height(), j)).concat(),
            false => add_vectors(map_chunks(self.height(), self.work(), |i| part(i, 0..self.width()))),
        }
    }

    /// y − Z·`slopes`.
    pub fn residuals(&self, response: usize, slopes: &[f64]) -> Vec<f64> {
        let mut residuals = self.response(response, 0..self.height());
        subtract_multiple(&mut residuals, 1.0, &self.times(slopes));
        residuals
    }

    /// e = u − Z·v, and Z'·e.
    pub fn misfit(&self, u: &[f64], v: &[f64]) -> (Vec<f64>, Vec<f64>) {
        let mut misfit = u.to_vec();
        let by_rows = self.row_major().map(|x| ByRows::new(self, x, v));
        if by_rows.is_none() && self.splits_by_column() {
            subtract_multiple(&mut misfit, 1.0, &self.times(v));
            let products = self.transpose_times(&misfit);
            return (misfit, products);
        }
        let parts = map_chunks(self.height(), self.work().min(self.height() * GRAIN / 32), |rows| {
            let (mut own, mut products) = (u[rows.clone()].to_vec(), vec![0.0; self.width()]);
            for (run, own) in blocks(rows, RUN).zip(own.chunks_mut(RUN)) {
                let more = match &by_rows {
                    Some(by_rows) => simd!(by_rows.pass(run, own)),
                    None => {
                        let mut fitted = self.part_times(run.clone(), 0..self.width(), v);
                        self.weigh(run.clone(), &mut fitted);
                        subtract_multiple(own, 1.0, &fitted);
                        self.part_transpose_times(run, 0..self.width(), own)
                    }
                };
                subtract_multiple(&mut products, -1.0, &more);
            }
            (own, products)
        });
        misfit.clear();
        parts.iter().for_each(|(own, _)| misfit.extend(own));
        (misfit, add_vectors(parts.into_iter().map(|(_, products)| products).collect()))
    }

    /// A block of Z, without the weights, times its part of v.
    fn part_times(&self, rows: Range<usize>, columns: Range<usize>, v: &[f64]) -> Vec<f64> {
        let (mut sums, mut scratch) = (vec![0.0; rows.len()], Vec::new());
        simd!(for (run, sums) in blocks(rows, RUN).zip(sums.chunks_mut(RUN)) {
            for j in columns.clone() {
                let (column, ahead) = (self.scales.columns[j], self.after(j, &run));
                let (multiple, x) = (v[j] * column.scale, self.raw(j, run.clone(), &mut scratch));
                let ((packs, rest), (x, x_rest)) = (sums.as_chunks_mut(), x.as_chunks());
                for (i, (sums, &x)) in packs.iter_mut().zip(x).enumerate() {
                    ahead.fetch_pack(i);
                    *sums = (Pack(*sums) + (Pack(x) - column.mean - column.mean_rest) * multiple).0;
                }
                for (sum, &x) in rest.iter_mut().zip(x_rest) {
                    *sum += column.centre(x) * multiple;
                }
            }
        });
        sums
    }

    /// A block of Z, transposed, times `u`, which has a value for each of its rows.
    fn part_transpose_times(&self, rows: Range<usize>, columns: Range<usize>, u: &[f64]) -> Vec<f64> {
        let (mut sums, mut scratch, mut u) = (vec![0.0; columns.len()], Vec::new(), u.to_vec());
        self.weigh(rows.clone(), &mut u);
        simd!(for (run, u) in blocks(rows, RUN).zip(u.chunks(RUN)) {
            for (sum, j) in sums.iter_mut().zip(columns.clone()) {
                let (column, x) = (self.scales.columns[j], self.raw(j, run.clone(), &mut scratch));
                *sum += dot_fetching(x, u, |x| column.centre(x) * column.scale, self.after(j, &run));
            }
        });
        sums
    }

    /// The same rows of a column that will soon be read, after Z's column `j`.
    #[inline(always)]
    fn after(&self, j: usize, rows: &Range<usize>) -> Ahead {
        let later = self.scales.columns[(j + RUN.div_ceil(rows.len())).min(self.width() - 1)].index;
        Ahead::rows(self.rows.x().subcols(later, 1), rows.start, rows.len())
    }

    /// X, if its rows are contiguous and long enough to read one at a time.
    fn row_major(&self) -> Option<RowMajor<'r>> {
        self.rows.x().try_as_row_major().filter(|x| x.ncols() >= Pack::LANES)
    }

    fn splits_by_column(&self) -> bool {
        self.height() < 8 * self.width()
    }
}

/// What sixteen neighbouring columns of X need. A lane that is not in Z has a scale of 0.
#[derive(Clone, Copy, Default)]
struct Strip {
    means: Pack,
    rests: Pack,
    scales: Pack,
    v: Pack,
}

/// The pass over row-major data.
struct ByRows<'z> {
    z: &'z Standardized<'z, 'z>,
    x: RowMajor<'z>,
    strips: Vec<Strip>,
}

impl<'z> ByRows<'z> {
    fn new(z: &'z Standardized<'_, '_>, x: RowMajor<'z>, v: &[f64]) -> Self {
        let mut pass = Self { z, x, strips: vec![Strip::default(); x.ncols().div_ceil(Pack::LANES)] };
        for (column, &v) in z.scales.columns.iter().zip(v) {
            let (strip, lane) = pass.place(column.index);
            let strip = &mut pass.strips[strip];
            (strip.means.0[lane], strip.rests.0[lane]) = (column.mean, column.mean_rest);
            (strip.scales.0[lane], strip.v.0[lane]) = (column.scale, v);
        }
        pass
    }

    /// A strip's first column. The last strip overlaps the one before it.
    #[inline(always)]
    fn start(&self, strip: usize) -> usize {
        (strip * Pack::LANES).min(self.x.ncols() - Pack::LANES)
    }

    fn place(&self, column: usize) -> (usize, usize) {
        (column / Pack::LANES, column - self.start(column / Pack::LANES))
    }

    /// Takes Z·v from `misfit`, and gives Z' times the rest. Each group of rows is read while the
    /// one before it is added up, so that memory is never idle.
    #[inline(always)]
    fn pass(&self, rows: Range<usize>, misfit: &mut [f64]) -> Vec<f64> {
        let mut kept = vec![(Pack::ZERO, [Pack::ZERO; TOGETHER]); self.strips.len()];
        let (mut multiples, lead) = ([0.0; TOGETHER], TOGETHER.max(1024 / self.x.ncols()));
        // A last group that is past the end only adds up.
        for first in (rows.start..rows.end + TOGETHER).step_by(TOGETHER) {
            let (mut stored, mut dots) = ([&[][..]; TOGETHER], [Pack::ZERO; TOGETHER]);
            let ahead = Ahead::rows(self.z.rows.x(), first + lead, TOGETHER);
            for i in 0..TOGETHER {
                stored[i] = self.x.row((first + i).min(rows.end - 1)).as_slice();
            }
            for (index, (strip, (products, values))) in self.strips.iter().zip(&mut kept).enumerate() {
                let (start, mut sum) = (self.start(index), *products);
                for i in 0..TOGETHER {
                    // Neighbouring rows are asked for in the order of their addresses.
                    ahead.fetch_pack(index * TOGETHER + i);
                    sum += values[i] * multiples[i];
                    let x = Pack(stored[i][start..].first_chunk().copied().unwrap_or_default());
                    values[i] = ((x - strip.means) - strip.rests) * strip.scales;
                    dots[i] += values[i] * strip.v;
                }
                *products = sum;
            }
            multiples = [0.0; TOGETHER];
            for (i, misfit) in misfit.iter_mut().skip(first - rows.start).take(TOGETHER).enumerate() {
                let root = self.z.rows.roots().map_or(1.0, |roots| roots[first + i]);
                *misfit -= root * Combine::Sum.across(dots[i]);
                multiples[i] = root * *misfit;
            }
        }
        let places = self.z.scales.columns.iter().map(|column| self.place(column.index));
        places.map(|(strip, lane)| kept[strip].0.0[lane]).collect()
    }
}
