//! Each column's mean, length and range, from one pass that also finds non-finite values.

use std::ops::Range;

use faer::{ContiguousFwd, MatRef};

use super::column::{Column, STORED_ROUNDING};
use super::data::Rows;
use crate::error::Error;
use crate::numeric::cache::{Ahead, warm};
use crate::numeric::chunks::{blocks, map_chunks};
use crate::numeric::double::{Double, power_of_two};
use crate::numeric::vectors::{Combine, add_vectors, contiguous, mapped_dot};
use crate::simd;
use crate::spectral::{Pack, Real};

/// Rows per piece when a column is summarised; a piece is read twice, from the fastest cache.
const PIECE: usize = 2048;

/// The summaries of the predictors, and those of the responses.
pub(crate) fn summarise(rows: &Rows<'_>, intercept: bool) -> Result<(Vec<Column>, Vec<Column>), Error> {
    let mut responses = unweighted(rows.responses(), intercept).map_err(|error| match error {
        Error::NonFinitePredictor { row, value, .. } => Error::NonFiniteResponse { row, value },
        _ => Error::ResponseOutOfRange { size: f64::MAX },
    })?;
    let mut columns = unweighted(rows.x(), intercept)?;
    if let Some(weights) = rows.weights() {
        // The second round starts from a mean that is right to working precision.
        for _ in 0..2 {
            reweigh(rows.x(), weights, rows.total_weight(), intercept, &mut columns);
            reweigh(rows.responses(), weights, rows.total_weight(), intercept, &mut responses);
        }
    }
    responses.iter_mut().for_each(|response| response.index += columns.len());
    Ok((columns, responses))
}

/// Moves each varying column's mean and length to their weighted values.
fn reweigh(x: MatRef<'_, f64>, weights: &[f64], total: f64, intercept: bool, columns: &mut [Column]) {
    let unit = |column: &Column| {
        power_of_two(
            (column.greatest - column.mean)
                .abs()
                .max((column.least - column.mean).abs())
                .max(f64::MIN_POSITIVE),
        )
    };
    let sums = add_vectors(map_chunks(x.nrows(), x.nrows() * x.ncols(), |rows| {
        let (mut sums, mut scratch) = (vec![0.0; 2 * columns.len()], Vec::new());
        simd!(for block in blocks(rows, if x.row_stride() == 1 { PIECE } else { PIECE / 8 }) {
            warm(x.subrows(block.start, block.len()));
            for (j, column) in columns.iter().enumerate() {
                let (values, scale) =
                    (contiguous(x.col(j).get(block.clone()), &mut scratch), unit(column).recip());
                sums[2 * j] += mapped_dot(values, &weights[block.clone()], |x| (x - column.mean) * scale);
                sums[2 * j + 1] +=
                    mapped_dot(values, &weights[block.clone()], |x| ((x - column.mean) * scale).squared());
            }
        });
        sums
    }));
    for (column, sums) in columns.iter_mut().zip(sums.chunks(2)).filter(|(column, _)| column.length > 0.0) {
        let (unit, step) = (unit(column), if intercept { sums[0] / total } else { 0.0 });
        Double { hi: column.mean, lo: column.mean_rest } = Double::sum(column.mean, step * unit);
        column.length = (sums[1] - step * sums[0]).max(f64::EPSILON * sums[1]).sqrt() * unit;
    }
}

fn unweighted(x: MatRef<'_, f64>, intercept: bool) -> Result<Vec<Column>, Error> {
    let (n, p) = x.shape();
    // Rows that are stored together are read together.
    let height = if x.row_stride() == 1 { PIECE } else { PIECE / 8 };
    let count = n.div_ceil(height);
    let pieces_of = |blocks: Range<usize>, columns: Range<usize>| {
        let mut pieces = Vec::with_capacity(blocks.len() * columns.len());
        let mut scratch = Vec::new();
        simd!(for start in blocks.map(|block| block * height) {
            let block = x.submatrix(start, columns.start, height.min(n - start), columns.len());
            match block.try_as_row_major() {
                Some(rows) if rows.ncols() >= Pack::LANES => {
                    if pieces.is_empty() {
                        warm(block);
                    }
                    let ahead = Ahead::rows(x.get(.., columns.clone()), start + height, height);
                    push_side_by_side(rows, ahead, &mut pieces)
                }
                _ => {
                    warm(block);
                    for j in 0..block.ncols() {
                        let (values, rest) = contiguous(block.col(j), &mut scratch).as_chunks();
                        let whole = |lanes, combine: Combine| Pack::splat(combine.across(lanes));
                        let first = Pack::splat(block[(0, j)]);
                        let mut ahead = Ahead::rows(block.get(.., j + 1..block.ncols().min(j + 2)), 0, PIECE);
                        pieces.push(
                            Piece::new(values.iter(), rest, first, block.nrows(), &mut ahead, whole).lane(0),
                        );
                    }
                }
            }
        });
        pieces
    };
    let merged = |pieces: Vec<Piece>, columns: Range<usize>| {
        let mut merged = Vec::with_capacity(columns.len());
        simd!(for (slot, j) in columns.clone().enumerate() {
            merged.push(merge(j, pieces[slot..].iter().step_by(columns.len()), n, intercept));
        });
        merged
    };
    let columns = match n < 8 * p {
        true => {
            map_chunks(p, n * p, |columns| merged(pieces_of(0..count, columns.clone()), columns)).concat()
        }
        false => merged(map_chunks(count, n * p, |blocks| pieces_of(blocks, 0..p)).concat(), 0..p),
    };
    let Some(j) = columns.iter().position(|column| !column.length.is_finite()) else { return Ok(columns) };
    Err(match x.col(j).iter().position(|value| !value.is_finite()) {
        Some(row) => Error::NonFinitePredictor { row, column: j, value: x[(row, j)] },
        None => Error::PredictorOutOfRange { column: j, size: x.col(j).norm_max() },
    })
}

/// Summarises sixteen columns at a time, one in each lane.
#[inline(always)]
fn push_side_by_side(
    block: MatRef<'_, f64, usize, usize, isize, ContiguousFwd>,
    mut ahead: Ahead,
    pieces: &mut Vec<Piece>,
) {
    for next in (0..block.ncols()).step_by(Pack::LANES) {
        // The last sixteen overlap those before them.
        let first = next.min(block.ncols() - Pack::LANES);
        let packs = (0..block.nrows()).map(
            #[inline(always)]
            |i| &block.row(i).as_slice()[first..][..Pack::LANES].as_chunks().0[0],
        );
        let piece = Piece::new(
            packs,
            &[],
            Pack::from_fn(|j| block[(0, first + j)]),
            block.nrows(),
            &mut ahead,
            |lanes, _| lanes,
        );
        pieces.extend((next - first..Pack::LANES).map(|lane| piece.lane(lane)));
    }
}

/// A run of values: Σd and Σd² for d = (x − `centre`)/`unit`.
#[derive(Clone, Copy)]
struct Piece<T = f64> {
    count: f64,
    centre: T,
    unit: T,
    sum: T,
    squares: T,
    least: T,
    greatest: T,
}

impl Piece<Pack> {
    /// From values that begin with `first`. `join` combines the lanes that share a column.
    #[inline(always)]
    fn new<'v>(
        packs: impl Iterator<Item = &'v [f64; Pack::LANES]> + Clone,
        rest: &[f64],
        first: Pack,
        count: usize,
        ahead: &mut Ahead,
        join: impl Fn(Pack, Combine) -> Pack,
    ) -> Self {
        let tail = |mut filler: Pack| {
            filler.0[..rest.len()].copy_from_slice(rest);
            filler
        };
        let ends = tail(first);
        let (mut least, mut greatest, mut total) = (ends, ends, ends - first);
        for &pack in packs.clone() {
            ahead.fetch();
            (least, greatest) = (least.at_most(Pack(pack)), greatest.at_least(Pack(pack)));
            total += Pack(pack) - first;
        }
        let (least, greatest) = (join(least, Combine::Least), join(greatest, Combine::Greatest));
        let centre = first + join(total, Combine::Sum) / count as f64;
        // Squares are taken in units of the range, so that they neither overflow nor vanish.
        let unit = (greatest - least).map(|range| power_of_two(range.max(f64::MIN_POSITIVE)));
        let scale = Pack::ONE / unit;
        let mut sum = (tail(centre) - centre) * scale;
        let mut squares = sum.squared();
        for &pack in packs {
            ahead.fetch();
            let deviation = (Pack(pack) - centre) * scale;
            sum += deviation;
            squares += deviation.squared();
        }
        let (sum, squares) = (join(sum, Combine::Sum), join(squares, Combine::Sum));
        Self { count: count as f64, centre, unit, sum, squares, least, greatest }
    }

    #[inline(always)]
    fn lane(&self, lane: usize) -> Piece {
        let [centre, unit, sum, squares, least, greatest] =
            [&self.centre, &self.unit, &self.sum, &self.squares, &self.least, &self.greatest]
                .map(|pack| pack.0[lane]);
        Piece { count: self.count, centre, unit, sum, squares, least, greatest }
    }
}

#[inline(always)]
fn merge<'p>(
    index: usize,
    pieces: impl Iterator<Item = &'p Piece> + Clone,
    rows: usize,
    intercept: bool,
) -> Column {
    let (mut least, mut greatest, mut total) = (f64::INFINITY, f64::NEG_INFINITY, Double::default());
    for piece in pieces.clone() {
        (least, greatest) = (least.min(piece.least), greatest.max(piece.greatest));
        total = total + Double::product(piece.centre, piece.count) + (piece.sum * piece.unit).into();
    }
    let mean = if intercept { total / (rows as f64).into() } else { Double::default() };
    let unit = power_of_two(greatest.abs().max(least.abs()).max(f64::MIN_POSITIVE));
    let squares: f64 = pieces
        .map(|piece| {
            let (gap, ratio) = (((piece.centre - mean.hi) - mean.lo) / unit, piece.unit / unit);
            piece.squares * ratio * ratio + gap * (2.0 * piece.sum * ratio + piece.count * gap)
        })
        .sum();
    let constant = squares <= (STORED_ROUNDING * mean.hi / unit).squared() * rows as f64;
    let length = if constant { 0.0 } else { squares.sqrt() * unit };
    Column { index, mean: mean.hi, mean_rest: mean.lo, length, scale: 1.0, least, greatest }
}
