//! Predictions with intervals, from a form of a fit that needs the training data no longer.

mod calibration;
mod forecaster;
mod pattern;
mod spread;

pub use calibration::HeldOutPredictions;
pub(crate) use calibration::{calibrate, held_out_predictions};
pub use forecaster::{Forecaster, Prediction};
pub(crate) use spread::chance_of_even_spread;
