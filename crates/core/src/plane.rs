//! The part of a fit that predicts.

use faer::MatRef;
use serde::{Deserialize, Serialize};

use crate::error::{Error, check_length};
use crate::numeric::cache::warm;
use crate::numeric::chunks::map_chunks;
use crate::numeric::vectors::contiguous;
use crate::simd;

/// ŷ = level + Σ slope·(x − origin). Working from the means keeps a large offset from costing digits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Plane {
    pub level: f64,
    pub origins: Vec<f64>,
    pub slopes: Vec<f64>,
}

impl Plane {
    pub fn at(&self, x: MatRef<'_, f64>) -> Result<Vec<f64>, Error> {
        check_length("each new row", x.ncols(), self.slopes.len())?;
        let height = if x.row_stride() == 1 { 512 } else { ((1 << 15) / x.ncols().max(1)).clamp(8, 512) };
        let parts = map_chunks(x.nrows(), x.nrows() * x.ncols(), |rows| {
            let (mut sums, mut scratch) = (vec![0.0; rows.len()], Vec::new());
            simd!(for (first, sums) in rows.step_by(height).zip(sums.chunks_mut(height)) {
                warm(x.subrows(first, sums.len()));
                for (j, (origin, slope)) in self.origins.iter().zip(&self.slopes).enumerate() {
                    let values = contiguous(x.col(j).subrows(first, sums.len()), &mut scratch);
                    sums.iter_mut().zip(values).for_each(|(sum, x)| *sum += slope * (x - origin));
                }
                sums.iter_mut().for_each(|sum| *sum += self.level);
            });
            sums
        });
        Ok(parts.concat())
    }

    /// Whether a stored plane can be used.
    pub fn is_sound(&self) -> bool {
        self.origins.len() == self.slopes.len()
            && self.origins.iter().chain(&self.slopes).chain([&self.level]).all(|value| value.is_finite())
    }
}
