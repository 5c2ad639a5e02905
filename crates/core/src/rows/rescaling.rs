//! How a column of Z is centred and scaled afresh in some of its rows.

use super::scales::{Convention, Scaling};

/// What a centred column keeps of its squared length, below which it is constant in some rows.
const CONSTANT: f64 = 1e-11;

/// A column of a training set is (z − `shift`)·`factor`.
#[derive(Clone, Copy)]
pub(crate) struct Rescaling {
    pub shift: f64,
    pub factor: f64,
}

impl Rescaling {
    /// From Σw, Σwz and Σwz² over rows that hold this `share` of the total weight.
    pub fn new(convention: Convention, [weight, sum, squares]: [f64; 3], share: f64) -> Self {
        let shift = if convention.intercept { sum / weight } else { 0.0 };
        let centred = squares - shift * sum;
        let factor = match convention.scaling {
            _ if centred <= CONSTANT * squares => 0.0,
            Scaling::UnitLength => centred.sqrt().recip(),
            Scaling::CentreOnly => share.sqrt().recip(),
        };
        Self { shift, factor }
    }
}
