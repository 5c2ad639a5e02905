//! Predictions with intervals, from a form of a fit that needs the training data no longer.

mod calibration;
mod forecaster;
mod pattern;
mod residuals;
mod spread;

pub(crate) use calibration::calibrate;
pub use forecaster::{Forecaster, Prediction};
pub use residuals::HeldOutPredictions;
pub(crate) use residuals::held_out_predictions;
pub(crate) use spread::chance_of_even_spread;
