//! Blocks of data laid out for the cross-product kernel: eight variables side by side.

use std::ops::Range;

use faer::ColRef;

use super::Standardized;
use crate::simd;

/// Variables per panel.
pub(super) const PANEL: usize = 8;

/// One observation of a panel's variables.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Row(pub [f64; PANEL]);

/// A column of the caller's, to be read as ((x − `origin`) − `offset`)·`weight` + `level`.
#[derive(Clone, Copy)]
pub(super) struct Variable<'a> {
    values: ColRef<'a, f64>,
    origin: f64,
    offset: f64,
    weight: f64,
    level: f64,
}

impl<'a> Variable<'a> {
    pub fn new(values: ColRef<'a, f64>, origin: f64, offset: f64, weight: f64) -> Self {
        Self { values, origin, offset, weight, level: 0.0 }
    }

    /// As many ones as there are `values`, which must be finite.
    pub fn ones(values: &'a [f64]) -> Self {
        Self { level: 1.0, ..Self::new(ColRef::from_slice(values), 0.0, 0.0, 0.0) }
    }
}

pub(super) enum Observations<'a> {
    Run(Range<usize>),
    Listed(&'a [usize]),
}

/// Fills a panel with the first eight of `variables`, and zeros if there are fewer.
pub(super) fn gather(variables: &[Variable<'_>], observations: &Observations<'_>, panel: &mut [Row]) {
    let padding = Variable { weight: 0.0, level: 0.0, ..variables[0] };
    let lanes: [Variable<'_>; PANEL] = std::array::from_fn(|v| *variables.get(v).unwrap_or(&padding));
    let (origins, offsets) = (lanes.map(|lane| lane.origin), lanes.map(|lane| lane.offset));
    let (weights, levels, length) =
        (lanes.map(|lane| lane.weight), lanes.map(|lane| lane.level), panel.len());
    let slices = lanes.map(|lane| lane.values.try_as_col_major().map_or(&[][..], |values| values.as_slice()));
    simd!({
        match observations {
            Observations::Run(rows) if slices.iter().all(|slice| !slice.is_empty()) => {
                let mut runs = slices;
                for run in &mut runs {
                    *run = &run[rows.start..][..length];
                }
                for i in 0..length {
                    for v in 0..PANEL {
                        panel[i].0[v] = runs[v][i];
                    }
                }
            }
            Observations::Run(rows) => copy_rows(&lanes, rows.clone(), panel),
            Observations::Listed(rows) => copy_rows(&lanes, rows.iter().copied(), panel),
        }
        for row in panel {
            for v in 0..PANEL {
                row.0[v] = ((row.0[v] - origins[v]) - offsets[v]) * weights[v] + levels[v];
            }
        }
    });
}

#[inline(always)]
fn copy_rows(lanes: &[Variable<'_>; PANEL], rows: impl Iterator<Item = usize>, panel: &mut [Row]) {
    for (out, row) in panel.iter_mut().zip(rows) {
        for v in 0..PANEL {
            out.0[v] = lanes[v].values[row];
        }
    }
}

/// Fills a panel of Z': its variables are Z's rows from `first` on, seen in these `columns`.
pub(super) fn gather_transposed(
    z: &Standardized<'_>,
    first: usize,
    columns: Range<usize>,
    panel: &mut [Row],
) {
    let x = z.x.subrows(first, PANEL.min(z.rows() - first));
    let columns = &z.columns[columns];
    simd!({
        for (out, column) in panel.iter_mut().zip(columns) {
            let values = x.col(column.index);
            match values.try_as_col_major().and_then(|values| values.as_slice().as_array()) {
                Some(&values) => out.0 = values,
                None => {
                    out.0 = [column.origin; PANEL];
                    (0..values.nrows()).for_each(|v| out.0[v] = values[v]);
                }
            }
        }
        for (out, &column) in panel.iter_mut().zip(columns) {
            for v in 0..PANEL {
                out.0[v] = column.centre(out.0[v]) * column.weight;
            }
        }
    });
}
