//! Adds an estimator written in Rust to a study.

use collinear_sim::collinear_core::spectral::Spectrum;
use collinear_sim::{CustomFilter, Measure, Quantity, Study};

/// Keeps the components whose t statistic exceeds 2.
struct Significant;

impl CustomFilter for Significant {
    fn factors(&self, spectrum: &Spectrum, factors: &mut [f64]) {
        for (f, c) in factors.iter_mut().zip(spectrum.projections()) {
            *f = f64::from(c * c > 4.0 * spectrum.sigma2());
        }
    }
}

fn main() -> Result<(), collinear_sim::Error> {
    let study = Study::from_toml(
        r#"
        replications = 5000
        design = { n = 30, p = 5, correlation = 0.9, beta = ["leading", "trailing"], population_r2 = 0.8 }
        estimator = [{ method = "ols" }, { method = "ridge", k = "hkb" }]
        "#,
    )?
    .with_estimator("significant", Significant)?;

    for cell in study.run()?.cells {
        for (position, estimator) in study.estimators().iter().enumerate() {
            let error = cell.mean(position, Measure::Mean(Quantity::CoefMse));
            println!("{} {}: {error:?}", cell.cell.beta, estimator.name);
        }
    }
    Ok(())
}
