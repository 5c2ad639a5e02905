//! Large replications, decomposed one at a time, since sixteen at once are far out of cache.

use collinear_core::faer::linalg::matmul::matmul;
use collinear_core::faer::{Accum, MatMut, MatRef, Par};
use collinear_core::spectral::{Pack, Real, Spectrum};
use rayon::prelude::*;

use super::lane::{Lane, product};
use super::singular::{Singular, estimates};
use super::{Apart, each_lane, in_lane, set_lane};
use crate::effort::{Done, Phase};

#[derive(Default)]
pub(super) struct Large {
    /// Each is replaced as its successor is made, so that the memory is used again.
    lanes: Vec<Option<Lane>>,
    singular: Vec<Singular>,
}

/// One lane of a spectrum.
pub(super) struct Parts {
    pub singular_values: Vec<f64>,
    pub projections: Vec<f64>,
    pub rss: f64,
}

impl Parts {
    pub fn fill<'a>(spectrum: &mut Spectrum<Pack>, lanes: impl Iterator<Item = &'a Self>) {
        let (mut d, mut rss) = (vec![Pack::ZERO; spectrum.rank()], Pack::ZERO);
        let mut c = d.clone();
        for (lane, parts) in lanes.enumerate() {
            set_lane(&mut d, lane, &parts.singular_values);
            set_lane(&mut c, lane, &parts.projections);
            rss.0[lane] = parts.rss;
        }
        spectrum.set(&d, &c, rss);
    }
}

/// Multiplies the first entries of each column by `scales`.
pub(super) fn scale(columns: &mut [f64], height: usize, scales: &[f64]) {
    for column in columns.chunks_exact_mut(height) {
        column.iter_mut().zip(scales).for_each(|(value, scale)| *value *= scale);
    }
}

impl Large {
    /// `root` is [X y], and is overwritten. `scales` multiply the predictors.
    pub fn decompose(
        &mut self,
        root: &mut Vec<Pack>,
        scales: &[Pack],
        spectrum: &mut Spectrum<Pack>,
        done: Done<'_>,
    ) {
        let (width, rank, apart) = (scales.len() + 1, spectrum.rank(), Apart::take(root));
        self.lanes.resize_with(Pack::LANES, || None);
        self.lanes.par_iter_mut().with_max_len(1).enumerate().for_each(|(index, lane)| {
            *lane = None;
            let mut rows = apart.lane(index);
            scale(&mut rows, width, &in_lane(scales, index));
            *lane = Some(Lane::new(MatRef::from_column_major_slice(&rows, width, rows.len() / width), rank));
            done(Phase::Decomposition, 1.0);
        });
        *root = apart.spent();

        let lanes: Vec<&Lane> = self.lanes.iter().flatten().collect();
        let estimates = estimates(&lanes.iter().map(|lane| &lane.band).collect::<Vec<_>>());
        let solved = each_lane(|index| {
            let (lane, singular) =
                (lanes[index], Singular::new(lanes[index].band.clone(), &estimates[index]));
            let projections = singular.project(&singular.vectors(), &lane.response);
            (Parts { singular_values: singular.values(), projections, rss: lane.rss }, singular)
        });
        Parts::fill(spectrum, solved.iter().map(|(parts, _)| parts));
        self.singular = solved.into_iter().map(|(_, singular)| singular).collect();
    }

    /// Turns each p entries of `vectors` from the components to the scaled predictors.
    pub fn expand(&self, vectors: &mut [Pack], p: usize) {
        let mut apart = Apart::take(&mut vectors.to_vec());
        let lanes: Vec<&Lane> = self.lanes.iter().flatten().collect();
        apart.update(|index, values| {
            let (v, count) = (self.singular[index].vectors(), values.len() / p);
            let mut own = MatMut::from_column_major_slice_mut(values, p, count);
            let expanded = lanes[index].basis.expand(product(v.as_ref(), own.as_ref().subrows(0, v.ncols())));
            own.copy_from(expanded);
        });
        vectors.copy_from_slice(&apart.together());
    }

    /// Replaces the first entries of each of `rows` by its scores on the components.
    pub fn score(&self, rows: &mut Vec<Pack>, scales: &[Pack], done: Done<'_>) {
        let (p, mut apart) = (scales.len(), Apart::take(rows));
        let lanes: Vec<&Lane> = self.lanes.iter().flatten().collect();
        apart.update(|index, values| {
            scale(values, p + 1, &in_lane(scales, index));
            let (v, basis, count) =
                (self.singular[index].vectors(), &lanes[index].basis, values.len() / (p + 1));
            let mut own = MatMut::from_column_major_slice_mut(values, p + 1, count);
            let (z, rank) = (own.as_ref().subrows(0, p), v.ncols());
            // The reflections are applied to whichever has fewer columns.
            let (left, right) =
                if count < rank { (v, basis.project(z)) } else { (basis.expand(v), z.to_owned()) };
            matmul(own.as_mut().subrows_mut(0, rank), Accum::Replace, left.transpose(), right, 1.0, Par::Seq);
            done(Phase::Scores, 1.0);
        });
        *rows = apart.together();
    }
}
