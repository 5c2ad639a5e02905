//! Blocks of data laid out for the cross-product kernel: eight variables side by side.

use std::ops::Range;

use super::Standardized;
use super::passes::warm;
use crate::simd;

/// Variables per panel.
pub(super) const PANEL: usize = 8;

/// One observation of a panel's variables.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Row(pub [f64; PANEL]);

/// A stored column, to be read as ((x − `origin`) − `offset`)·`weight` + `level`.
#[derive(Clone, Copy, Default)]
pub(super) struct Variable {
    /// Its place among the caller's predictors; `None` for y.
    pub predictor: Option<usize>,
    pub origin: f64,
    pub offset: f64,
    pub weight: f64,
    pub level: f64,
}

pub(super) enum Observations<'a> {
    Run(Range<usize>),
    Listed(&'a [usize]),
}

/// Fills a panel with the first eight of `variables`, and zeros if there are fewer.
pub(super) fn gather(
    z: &Standardized<'_>,
    variables: &[Variable],
    observations: &Observations<'_>,
    panel: &mut [Row],
) {
    let lanes: [Variable; PANEL] = std::array::from_fn(|v| variables.get(v).copied().unwrap_or_default());
    let (origins, offsets) = (lanes.map(|lane| lane.origin), lanes.map(|lane| lane.offset));
    let (weights, levels) = (lanes.map(|lane| lane.weight), lanes.map(|lane| lane.level));
    // Only the first panel is given every variable.
    if let (Observations::Run(rows), true) = (observations, variables.len() > z.width()) {
        warm(z.x.subrows(rows.start, rows.len()));
    }
    let predictors = lanes.map(|lane| lane.predictor);
    simd!({
        match observations {
            Observations::Run(rows) => copy_rows(z, predictors, rows.clone(), panel),
            Observations::Listed(rows) => copy_rows(z, predictors, rows.iter().copied(), panel),
        }
        for row in panel {
            for v in 0..PANEL {
                row.0[v] = ((row.0[v] - origins[v]) - offsets[v]) * weights[v] + levels[v];
            }
        }
    });
}

#[inline(always)]
fn copy_rows(
    z: &Standardized<'_>,
    predictors: [Option<usize>; PANEL],
    rows: impl Iterator<Item = usize> + Clone,
    panel: &mut [Row],
) {
    if let Some(x) = z.x.try_as_col_major() {
        let mut columns = [z.y; PANEL];
        for v in 0..PANEL {
            columns[v] = &predictors[v].map_or(z.y, |j| x.col(j).as_slice())[..z.y.len()];
        }
        for (out, row) in panel.iter_mut().zip(rows) {
            for v in 0..PANEL {
                out.0[v] = columns[v][row];
            }
        }
        return;
    }
    let places = predictors.map(Option::unwrap_or_default);
    for (out, row) in panel.iter_mut().zip(rows.clone()) {
        let values = z.x.row(row);
        for v in 0..PANEL {
            out.0[v] = values[places[v]];
        }
    }
    for v in (0..PANEL).filter(|&v| predictors[v].is_none()) {
        panel.iter_mut().zip(rows.clone()).for_each(|(out, row)| out.0[v] = z.y[row]);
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
    if let (0, [start, .., end]) = (first, columns) {
        warm(z.x.get(.., start.index..end.index + 1).transpose());
    }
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
