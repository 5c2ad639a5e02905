//! Blocks of data laid out for the cross-product kernel: eight variables side by side.

use std::ops::Range;

use super::column::Column;
use super::data::Rows;
use crate::numeric::cache::warm;
use crate::numeric::kernel::{PANEL, Row};
use crate::simd;

/// How a stored column is read: as ((x − `shift`) − `shift_rest`)·`scale` + `constant`.
#[derive(Clone, Copy, Default)]
pub(crate) struct Reading {
    /// As [`Column::index`].
    pub index: usize,
    pub shift: f64,
    pub shift_rest: f64,
    pub scale: f64,
    pub constant: f64,
}

impl Reading {
    /// The column of ones.
    pub const ONE: Self = Self { index: 0, shift: 0.0, shift_rest: 0.0, scale: 0.0, constant: 1.0 };

    pub fn standardized(column: &Column) -> Self {
        let &Column { index, mean, mean_rest, scale, .. } = column;
        Self { index, shift: mean, shift_rest: mean_rest, scale, constant: 0.0 }
    }
}

pub(crate) enum Observations<'a> {
    Run(Range<usize>),
    Listed(&'a [usize]),
}

/// Fills a panel with eight of `readings` from the `first`, and zeros if there are fewer. Each row
/// is then multiplied by its place in `multipliers`.
pub(crate) fn gather(
    data: &Rows<'_>,
    multipliers: Option<&[f64]>,
    readings: &[Reading],
    first: usize,
    observations: &Observations<'_>,
    panel: &mut [Row],
) {
    let lanes = Lanes::new(&readings[first.min(readings.len())..]);
    simd!(match observations {
        Observations::Run(rows) => lanes.read(data, multipliers, rows.clone(), panel),
        Observations::Listed(rows) => lanes.read(data, multipliers, rows.iter().copied(), panel),
    });
}

/// Eight readings side by side.
struct Lanes {
    places: [usize; PANEL],
    shifts: [f64; PANEL],
    rests: [f64; PANEL],
    scales: [f64; PANEL],
    constants: [f64; PANEL],
}

impl Lanes {
    fn new(readings: &[Reading]) -> Self {
        let lanes: [Reading; PANEL] = std::array::from_fn(|v| readings.get(v).copied().unwrap_or_default());
        Self {
            places: lanes.map(|lane| lane.index),
            shifts: lanes.map(|lane| lane.shift),
            rests: lanes.map(|lane| lane.shift_rest),
            scales: lanes.map(|lane| lane.scale),
            constants: lanes.map(|lane| lane.constant),
        }
    }

    #[inline(always)]
    fn value(&self, v: usize, stored: f64) -> f64 {
        ((stored - self.shifts[v]) - self.rests[v]) * self.scales[v] + self.constants[v]
    }

    #[inline(always)]
    fn row(&self, mut stored: [f64; PANEL], multiplier: f64) -> Row {
        for v in 0..PANEL {
            stored[v] = self.value(v, stored[v]) * multiplier;
        }
        Row(stored)
    }

    #[inline(always)]
    fn read(
        &self,
        data: &Rows<'_>,
        multipliers: Option<&[f64]>,
        rows: impl Iterator<Item = usize> + Clone,
        panel: &mut [Row],
    ) {
        let ((n, p), places) = (data.x().shape(), self.places);
        // Hiding the row's number keeps a row in one vector. The compiler would take eight rows at a
        // time, and scatter them, which is three times slower.
        let rows = rows.map(std::hint::black_box).map(|row| (row, multipliers.map_or(1.0, |all| all[row])));
        if let Some(x) = data.x().try_as_col_major() {
            let mut columns = [data.y(0); PANEL];
            for v in 0..PANEL {
                columns[v] =
                    &(if places[v] < p { x.col(places[v]).as_slice() } else { data.y(places[v] - p) })[..n];
            }
            for (out, (row, multiplier)) in panel.iter_mut().zip(rows) {
                let mut stored = [0.0; PANEL];
                for v in 0..PANEL {
                    stored[v] = columns[v][row];
                }
                *out = self.row(stored, multiplier);
            }
            return;
        }
        let is_read = |v: usize| places[v] < p && self.scales[v] != 0.0;
        let first = (0..PANEL).find(|&v| is_read(v)).map_or(0, |v| places[v].wrapping_sub(v));
        match data.x().try_as_row_major() {
            // Neighbouring columns are copied together. What lies beside them is finite, and is scaled by 0.
            Some(x)
                if p >= PANEL && (0..PANEL).all(|v| !is_read(v) || places[v] == first.wrapping_add(v)) =>
            {
                let start = (first as isize).clamp(0, (p - PANEL) as isize);
                let (turn, start) = (first.wrapping_sub(start as usize) % PANEL, start as usize);
                macro_rules! copy {
                    ($($turn:literal)*) => {
                        match turn {
                            $($turn => for (out, (row, multiplier)) in panel.iter_mut().zip(rows.clone()) {
                                let stored = &x.row(row).as_slice()[start..][..PANEL];
                                *out = self.row(std::array::from_fn(|v| stored[(v + $turn) % PANEL]), multiplier);
                            },)*
                            _ => unreachable!(),
                        }
                    };
                }
                copy!(0 1 2 3 4 5 6 7);
            }
            _ => {
                let (x, predictors) = (data.x(), places.map(|place| if place < p { place } else { 0 }));
                for (out, (row, multiplier)) in panel.iter_mut().zip(rows.clone()) {
                    let mut stored = [0.0; PANEL];
                    for v in 0..PANEL {
                        stored[v] = x[(row, predictors[v])];
                    }
                    *out = self.row(stored, multiplier);
                }
            }
        }
        for v in (0..PANEL).filter(|&v| places[v] >= p) {
            let y = data.y(places[v] - p);
            for (out, (row, multiplier)) in panel.iter_mut().zip(rows.clone()) {
                out.0[v] = self.value(v, y[row]) * multiplier;
            }
        }
    }
}

/// Fills a panel of Z': its variables are Z's rows from `first` on, seen in these `columns`.
pub(super) fn gather_transposed(data: &Rows<'_>, first: usize, columns: &[Column], panel: &mut [Row]) {
    let x = data.x().subrows(first, PANEL.min(data.count() - first));
    if let (0, [start, .., end]) = (first, columns) {
        warm(data.x().get(.., start.index..end.index + 1).transpose());
    }
    let root =
        |v: usize| data.roots().map_or(Some(&1.0), |roots| roots.get(first + v)).copied().unwrap_or(0.0);
    let roots: [f64; PANEL] = std::array::from_fn(root);
    simd!({
        for (out, column) in panel.iter_mut().zip(columns).map(std::hint::black_box) {
            let values = x.col(column.index);
            let stored: [f64; PANEL] =
                match values.try_as_col_major().and_then(|values| values.as_slice().as_array()) {
                    Some(&values) => values,
                    None => std::array::from_fn(|v| if v < values.nrows() { values[v] } else { column.mean }),
                };
            for v in 0..PANEL {
                out.0[v] = column.centre(stored[v]) * column.scale * roots[v];
            }
        }
    });
}
