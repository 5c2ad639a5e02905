//! One variable's place and size.

use crate::spectral::Real;

/// How much of a stored value may be rounding: a few units in its last place.
pub(crate) const STORED_ROUNDING: f64 = 2.0 * f64::EPSILON;

/// A predictor or a response. Its values in Z are ((x − `mean`) − `mean_rest`)·`scale`, times the
/// root of the row's weight.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Column {
    /// Its position among the caller's predictors, after which the responses count on.
    pub index: usize,
    /// The weighted mean, to working precision; 0 without an intercept.
    pub mean: f64,
    /// What `mean` rounds away.
    pub mean_rest: f64,
    /// The weighted length of the centred column; 0 if it is constant.
    pub length: f64,
    pub scale: f64,
    pub least: f64,
    pub greatest: f64,
}

impl Column {
    #[inline(always)]
    pub fn centre(&self, value: f64) -> f64 {
        (value - self.mean) - self.mean_rest
    }

    /// The squared length of the rounding that the scaled column may hold.
    pub fn squared_rounding(&self, total_weight: f64) -> f64 {
        let (mean, spread) = (self.mean * self.scale, self.length * self.scale);
        STORED_ROUNDING.squared() * (total_weight * mean.squared() + spread.squared())
    }
}
