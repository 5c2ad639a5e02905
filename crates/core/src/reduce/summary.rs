//! Each column's mean, length and range, from one pass that also finds non-finite values.

use std::ops::Range;

use faer::{ContiguousFwd, MatRef};

use super::columns::{Column, STORED_ROUNDING, contiguous};
use super::double::{Double, power_of_two};
use super::passes::{map_chunks, warm};
use crate::spectral::{Pack, Real};
use crate::{Error, simd};

/// Rows per piece when a column is summarised; a piece is read twice, from the fastest cache.
const PIECE: usize = 2048;

pub(super) fn summarise(x: MatRef<'_, f64>, intercept: bool) -> Result<Vec<Column>, Error> {
    let (n, p) = x.shape();
    // Rows that are stored together are read together.
    let height = if x.row_stride() == 1 { PIECE } else { PIECE / 8 };
    let count = n.div_ceil(height);
    let pieces_of = |blocks: Range<usize>, columns: Range<usize>| {
        let mut pieces = Vec::with_capacity(blocks.len() * columns.len());
        let (mut scratch, mut packs) = (Vec::new(), Vec::new());
        simd!(for start in blocks.map(|block| block * height) {
            let block = x.submatrix(start, columns.start, height.min(n - start), columns.len());
            warm(block);
            match block.try_as_row_major() {
                Some(block) if block.ncols() >= Pack::LANES => {
                    push_side_by_side(block, &mut packs, &mut pieces)
                }
                _ => {
                    for j in 0..block.ncols() {
                        let (values, rest) = contiguous(block.col(j), &mut scratch).as_chunks();
                        let whole = |lanes, combine: Combine| Pack::splat(combine.across(lanes));
                        let first = Pack::splat(block[(0, j)]);
                        pieces.push(Piece::new(values, rest, first, block.nrows(), whole).lane(0));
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
    packs: &mut Vec<[f64; Pack::LANES]>,
    pieces: &mut Vec<Piece>,
) {
    packs.resize(block.nrows(), [0.0; Pack::LANES]);
    for next in (0..block.ncols()).step_by(Pack::LANES) {
        // The last sixteen overlap those before them.
        let first = next.min(block.ncols() - Pack::LANES);
        for (i, pack) in packs.iter_mut().enumerate() {
            pack.copy_from_slice(&block.row(i).as_slice()[first..][..Pack::LANES]);
        }
        let piece = Piece::new(packs, &[], Pack(packs[0]), block.nrows(), |lanes, _| lanes);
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
    /// From `count` values that begin with `first`. `join` combines the lanes that share a column.
    #[inline(always)]
    fn new(
        packs: &[[f64; Pack::LANES]],
        rest: &[f64],
        first: Pack,
        count: usize,
        join: impl Fn(Pack, Combine) -> Pack,
    ) -> Self {
        let tail = |mut filler: Pack| {
            filler.0[..rest.len()].copy_from_slice(rest);
            filler
        };
        let ends = tail(first);
        let (mut least, mut greatest, mut total) = (ends, ends, ends - first);
        for &pack in packs {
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

#[derive(Clone, Copy)]
pub(super) enum Combine {
    Sum,
    Least,
    Greatest,
}

impl Combine {
    /// Combines the lanes pairwise. Inlined, it would lead the compiler to take the caller's lanes apart.
    #[inline(never)]
    pub fn across(self, Pack(mut lanes): Pack) -> f64 {
        for half in [8, 4, 2, 1] {
            for i in 0..half {
                lanes[i] = match self {
                    Self::Sum => lanes[i] + lanes[i + half],
                    Self::Least => lanes[i].at_most(lanes[i + half]),
                    Self::Greatest => lanes[i].at_least(lanes[i + half]),
                };
            }
        }
        lanes[0]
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
    // Sterbenz: the difference of two numbers within a factor of two is exact.
    let close = (least > 0.0 && greatest <= 2.0 * least) || (greatest < 0.0 && least >= 2.0 * greatest);
    Column {
        index,
        origin: mean.hi,
        offset: mean.lo,
        length: if constant { 0.0 } else { squares.sqrt() * unit },
        weight: 1.0,
        exact_shift: if close { mean.hi } else { 0.0 },
    }
}
