//! What a report calls the measures and the design's keys.

use collinear_sim::{Key, Loss, Measure, Quantity};

use crate::analysis::words::capitalised;

/// A heading, and an axis label.
pub fn title(measure: Measure) -> String {
    match measure {
        Measure::Mean(quantity) => {
            let (noun, _) = describe(quantity);
            if matches!(quantity, Quantity::K | Quantity::D | Quantity::Penalty) {
                format!("Mean {noun}")
            } else {
                capitalised(noun)
            }
        }
        Measure::Median(quantity) => format!("Median {}", describe(quantity).0),
        Measure::Bias2 => "Squared bias".into(),
        Measure::Variance => "Variance".into(),
        Measure::Efficiency(Loss::Coefficients) => "Coefficient efficiency".into(),
        Measure::Efficiency(Loss::Prediction) => "Prediction efficiency".into(),
        Measure::BeatsOls(Loss::Coefficients) => "Share beating OLS".into(),
        Measure::BeatsOls(Loss::Prediction) => "Share beating OLS in prediction".into(),
        _ => measure.to_string(),
    }
}

pub fn definition(measure: Measure) -> String {
    let (noun, formula) = describe(measure.quantity());
    match measure {
        Measure::Median(_) => format!("{measure} is the median of {formula}, to within 0.5%."),
        Measure::Bias2 => format!(
            "{measure} is ‖E b − β‖², over the slopes. It is estimated without bias, so it can fall a little below zero."
        ),
        Measure::Variance => {
            format!("{measure} is the mean of ‖b − E b‖². With bias2 it adds up to coef_mse.")
        }
        Measure::Efficiency(_) => {
            format!("{measure} is the {noun} of least squares over the estimator's. Above 1 is better.")
        }
        Measure::BeatsOls(_) => format!(
            "{measure} is the share of replications in which {formula} is smaller than for least squares."
        ),
        _ => format!("{measure} is the mean of {formula}."),
    }
}

pub fn describe(quantity: Quantity) -> (&'static str, &'static str) {
    match quantity {
        Quantity::R2 => ("R²", "1 − RSS/TSS"),
        Quantity::R2Explained => ("explained R²", "Σ(fitted − ȳ)²/TSS"),
        Quantity::ResidualSe => ("residual SE", "√(RSS/residual degrees of freedom)"),
        Quantity::CoefMse => ("coefficient MSE", "the slopes' squared error ‖b − β‖²"),
        Quantity::PredictionMse => ("prediction MSE", "the expected squared error on a new row"),
        Quantity::SignErrors => {
            ("sign errors", "the share of non-zero slopes whose estimate has the wrong sign")
        }
        Quantity::Coverage => (
            "coverage",
            "the share of slopes inside b ± t·SE, a nominal 95% interval that ignores bias and tuning",
        ),
        Quantity::K => ("k", "the chosen k"),
        Quantity::D => ("d", "the chosen d"),
        Quantity::Components => ("components", "the chosen number of components"),
        Quantity::ModelError => ("model error", "(b − β)'Σ(b − β)"),
        Quantity::AbsoluteError => ("absolute error", "the slopes' absolute error Σ|b − β|"),
        Quantity::TruePositives => {
            ("true positives", "the number of non-zero slopes that the estimator keeps")
        }
        Quantity::FalsePositives => ("false positives", "the number of zero slopes that the estimator keeps"),
        Quantity::Penalty => ("penalty", "the chosen penalty of the lasso or the elastic net"),
        Quantity::Size => ("subset size", "the chosen number of predictors"),
        _ => ("value", "the quantity of that name"),
    }
}

/// As a journal would print the key.
pub fn symbol(key: Key) -> &'static str {
    match key {
        Key::Rho => "ρ",
        Key::Beta => "β",
        Key::Sigma => "σ",
        Key::PopulationR2 => "population R²",
        Key::BetaNorm => "‖β‖",
        Key::ValidationRows => "validation rows",
        _ => key.name(),
    }
}

/// A level, as the title of a panel.
pub fn stated(key: Key, level: &str) -> String {
    match key {
        Key::Structure | Key::Predictors | Key::Rescale => level.into(),
        Key::Outliers => format!("outliers: {level}"),
        Key::Errors => format!("{level} errors"),
        Key::Beta if level.chars().all(char::is_alphabetic) => format!("{level} β"),
        Key::Beta => format!("β: {level}"),
        _ => format!("{} = {level}", symbol(key)),
    }
}

/// What a reader must know where every replication of a cell has the same drawn predictors.
pub const ONE_MATRIX: &str = "With fixed predictors, the Monte Carlo errors leave out the draw of X, and another seed \
                              can give very different values.";
