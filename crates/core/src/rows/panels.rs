//! Blocks of data laid out for the cross-product kernel: eight variables side by side.

use std::ops::Range;

use super::column::Column;
use super::data::Rows;
use crate::numeric::sums::{PANEL, Row};
use crate::numeric::vectors::warm;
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
    let lanes: [Reading; PANEL] =
        std::array::from_fn(|v| readings.get(first + v).copied().unwrap_or_default());
    let (shifts, rests) = (lanes.map(|lane| lane.shift), lanes.map(|lane| lane.shift_rest));
    let (scales, constants) = (lanes.map(|lane| lane.scale), lanes.map(|lane| lane.constant));
    if let (Observations::Run(rows), 0) = (observations, first) {
        warm(data.x().subrows(rows.start, rows.len()));
    }
    let places = lanes.map(|lane| lane.index);
    simd!({
        match observations {
            Observations::Run(rows) => copy_rows(data, places, rows.clone(), panel),
            Observations::Listed(rows) => copy_rows(data, places, rows.iter().copied(), panel),
        }
        for row in panel.iter_mut() {
            for v in 0..PANEL {
                row.0[v] = ((row.0[v] - shifts[v]) - rests[v]) * scales[v] + constants[v];
            }
        }
        for (i, row) in panel.iter_mut().enumerate().take(multipliers.map_or(0, <[f64]>::len)) {
            let place = match observations {
                Observations::Run(rows) => rows.start + i,
                Observations::Listed(rows) => rows[i],
            };
            let multiplier = multipliers.map_or(1.0, |multipliers| multipliers[place]);
            row.0.iter_mut().for_each(|value| *value *= multiplier);
        }
    });
}

#[inline(always)]
fn copy_rows(
    data: &Rows<'_>,
    places: [usize; PANEL],
    rows: impl Iterator<Item = usize> + Clone,
    panel: &mut [Row],
) {
    let (n, p) = data.x().shape();
    if let Some(x) = data.x().try_as_col_major() {
        let mut columns = [data.y(0); PANEL];
        for v in 0..PANEL {
            columns[v] =
                &(if places[v] < p { x.col(places[v]).as_slice() } else { data.y(places[v] - p) })[..n];
        }
        for (out, row) in panel.iter_mut().zip(rows) {
            for v in 0..PANEL {
                out.0[v] = columns[v][row];
            }
        }
        return;
    }
    let (x, predictors) = (data.x(), places.map(|place| if place < p { place } else { 0 }));
    for (out, row) in panel.iter_mut().zip(rows.clone()) {
        let values = x.row(row);
        for v in 0..PANEL {
            out.0[v] = values[predictors[v]];
        }
    }
    for v in (0..PANEL).filter(|&v| places[v] >= p) {
        let y = data.y(places[v] - p);
        panel.iter_mut().zip(rows.clone()).for_each(|(out, row)| out.0[v] = y[row]);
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
        for (out, column) in panel.iter_mut().zip(columns) {
            let values = x.col(column.index);
            match values.try_as_col_major().and_then(|values| values.as_slice().as_array()) {
                Some(&values) => out.0 = values,
                None => {
                    out.0 = [column.mean; PANEL];
                    (0..values.nrows()).for_each(|v| out.0[v] = values[v]);
                }
            }
        }
        for (out, &column) in panel.iter_mut().zip(columns) {
            for v in 0..PANEL {
                out.0[v] = column.centre(out.0[v]) * column.scale * roots[v];
            }
        }
    });
}
