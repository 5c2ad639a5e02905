//! Large replications, made bidiagonal one at a time by faer, since sixteen at once are far out of cache.

use collinear_core::faer::Mat;
use collinear_core::spectral::{Pack, Real};

use super::bidiagonal::Bidiagonal;
use super::lane::{Lane, Way};

pub(super) struct Large {
    lanes: Vec<Lane>,
    /// Passes from lane to lane, so that a tall one holds only one matrix.
    spare: Mat<f64>,
}

impl Large {
    pub fn new() -> Self {
        Self { lanes: (0..Pack::LANES).map(|_| Lane::new()).collect(), spare: Mat::new() }
    }

    /// Fills `bidiagonal`, and returns the RSS. `root` is [X y], with more rows than `rank` only if that
    /// is p. `scales` multiply the predictors.
    pub fn bidiagonalise(
        &mut self,
        root: &[Pack],
        scales: &[Pack],
        rank: usize,
        bidiagonal: &mut Bidiagonal,
        done: &dyn Fn(u64),
    ) -> Pack {
        let (p, mut rss, mut way) = (scales.len(), Pack::ZERO, Way::ByProducts);
        self.take_apart(root, scales);
        for (index, lane) in self.lanes.iter_mut().enumerate() {
            if rank == p {
                std::mem::swap(&mut lane.reduced, &mut self.spare);
            }
            let by_products = if rank == p { Lane::tall_by_products } else { Lane::wide_by_products };
            let directly = if rank == p { Lane::tall_directly } else { Lane::wide_directly };
            let response = if way == Way::ByProducts { by_products(lane) } else { None };
            // The lanes are of one population, so after one failure the others do not try.
            way = if response.is_some() { way } else { Way::Directly };
            let c;
            ((c, rss.0[index]), lane.way) = (response.unwrap_or_else(|| directly(lane)), way);
            if rank == p {
                self.spare = std::mem::replace(&mut lane.rows, Mat::new());
            }
            let Bidiagonal { d, e, c: projections, .. } = bidiagonal;
            for (packs, values) in [(d, &lane.diagonal), (e, &lane.beside), (projections, &c)] {
                packs.resize(rank, Pack::ZERO);
                packs.iter_mut().zip(values).for_each(|(pack, &value)| pack.0[index] = value);
            }
            done(1);
        }
        rss
    }

    /// Turns each p entries of `vectors` from B's columns to the predictors.
    pub fn undo(&self, vectors: &mut [Pack], p: usize) {
        for (index, lane) in self.lanes.iter().enumerate() {
            let mut own = Mat::from_fn(p, vectors.len() / p, |j, k| vectors[k * p + j].0[index]);
            lane.undo(&mut own);
            for (k, vector) in vectors.chunks_exact_mut(p).enumerate() {
                vector.iter_mut().zip(own.col_as_slice(k)).for_each(|(pack, &value)| pack.0[index] = value);
            }
        }
    }

    #[cfg(test)]
    pub fn way(&self) -> Way {
        self.lanes[Pack::LANES - 1].way
    }

    fn take_apart(&mut self, root: &[Pack], scales: &[Pack]) {
        let (p, count) = (scales.len(), root.len() / (scales.len() + 1));
        for lane in &mut self.lanes {
            if lane.rows.ncols() == 0 {
                std::mem::swap(&mut lane.rows, &mut lane.reduced);
            }
            lane.rows.resize_with(p + 1, count, |_, _| 0.0);
        }
        for (i, row) in root.chunks_exact(p + 1).enumerate() {
            for (index, lane) in self.lanes.iter_mut().enumerate() {
                let own = lane.rows.col_as_slice_mut(i);
                own.iter_mut()
                    .zip(row)
                    .zip(scales)
                    .for_each(|((z, x), scale)| *z = x.0[index] * scale.0[index]);
                own[p] = row[p].0[index];
            }
        }
    }
}
