//! The leave-one-out error of a batch's filters.

use collinear_core::simd;
use collinear_core::spectral::{Candidates, LeaveOneOut, Pack, Real, Spectrum};

use crate::batch::{Apart, each_lane, in_lane, set_lane};

/// From this many components, sixteen replications' candidates are far out of cache.
const FEWEST_BY_LANE: usize = 64;

/// A batch's rows, prepared for any number of candidates.
#[derive(Default)]
pub(super) struct LeftOut {
    rows: Vec<Pack>,
    in_lanes: LeaveOneOut,
    /// Holds `rows` in its place, where replications are taken one at a time.
    apart: Option<Apart>,
}

/// 1 less the intercept's share of a row's leverage.
fn unshrunk<T: Real>(spectrum: &Spectrum<T>) -> Pack {
    Pack::splat(spectrum.total_df() as f64 / spectrum.rows() as f64)
}

impl LeftOut {
    /// `write` gives each row of U, followed by its centred response.
    pub fn prepare(&mut self, spectrum: &Spectrum<Pack>, write: impl FnOnce(&mut Vec<Pack>)) {
        if let Some(apart) = self.apart.take() {
            self.rows = apart.spent();
        }
        write(&mut self.rows);
        let rank = spectrum.rank();
        if rank >= FEWEST_BY_LANE {
            self.apart = Some(Apart::take(&mut self.rows));
            return;
        }
        self.in_lanes.clear();
        let unshrunk = unshrunk(spectrum);
        simd!(for row in self.rows.chunks_exact(rank + 1) {
            self.in_lanes.push(spectrum, |j| row[j], row[rank], unshrunk);
        });
    }

    /// Writes each candidate's mean squared residual.
    pub fn errors(&mut self, spectrum: &Spectrum<Pack>, candidates: &Candidates<Pack>, errors: &mut [Pack]) {
        errors.fill(Pack::ZERO);
        if let Some(apart) = &self.apart {
            let lanes = each_lane(|lane| {
                let (complements, weights) =
                    (in_lane(&candidates.complements, lane), in_lane(&candidates.weights, lane));
                sums_of_squares(&apart.lane(lane), &spectrum.lane(lane), &Candidates { complements, weights })
            });
            lanes.iter().enumerate().for_each(|(lane, sums)| set_lane(errors, lane, sums));
        } else {
            simd!(self.in_lanes.add_squares(spectrum, candidates, errors));
        }
        errors.iter_mut().for_each(|error| *error = *error * (spectrum.rows() as f64).recip());
    }
}

/// For one replication, with sixteen of its rows in the lanes.
fn sums_of_squares(rows: &[f64], spectrum: &Spectrum, candidates: &Candidates<f64>) -> Vec<f64> {
    let (width, mut sixteen) = (spectrum.rank() + 1, LeaveOneOut::default());
    let (mut sums, mut squares) =
        (vec![0.0; candidates.weights.len()], vec![Pack::ZERO; candidates.weights.len()]);
    simd!(for rows in rows.chunks(Pack::LANES * width) {
        let count = rows.len() / width;
        let padded: [&[f64]; Pack::LANES] =
            std::array::from_fn(|i| &rows[i.min(count - 1) * width..][..width]);
        sixteen.clear();
        sixteen.push(
            spectrum,
            #[inline(always)]
            |j| column(&padded, j),
            column(&padded, width - 1),
            unshrunk(spectrum),
        );
        squares.fill(Pack::ZERO);
        sixteen.add_squares(spectrum, candidates, &mut squares);
        sums.iter_mut()
            .zip(&squares)
            .for_each(|(sum, squares)| *sum += squares.0[..count].iter().sum::<f64>());
    });
    sums
}

#[inline(always)]
fn column(rows: &[&[f64]; Pack::LANES], j: usize) -> Pack {
    Pack::from_fn(
        #[inline(always)]
        |i| rows[i][j],
    )
}
