//! Our answers against reference values, with the number of digits that agree.

mod cases;
mod classics;
mod diagnosis;
mod files;
mod nist;
mod robust;
mod traps;
mod verdicts;

use std::path::Path;

use anyhow::{Result, ensure};
use collinear_core::{Diagnostics, Estimator, Fit, Regression};
use collinear_frame::{Design, Model, ReadOptions, Table};

pub use classics::models as classic_models;

/// A file's name, with what it reached or why it failed.
type Outcome = (&'static str, Result<String>);
type Suite = fn(&Path) -> Vec<Outcome>;

const SUITES: [(&str, Suite); 8] = [
    ("nist", nist::check),
    ("cases", cases::check),
    ("data", classics::check),
    ("data", robust::check),
    ("data", verdicts::check),
    ("data", diagnosis::check),
    ("files", files::check),
    ("traps", traps::check),
];

pub fn run(dir: &Path) -> Result<()> {
    for (folder, _) in SUITES {
        ensure!(dir.join(folder).is_dir(), "{} has no {folder}/; give the reference folder", dir.display());
    }
    let (mut checks, mut failures) = (0, 0);
    for (folder, suite) in SUITES {
        println!("{folder}/");
        for (name, outcome) in suite(&dir.join(folder)) {
            checks += 1;
            failures += usize::from(outcome.is_err());
            match outcome {
                Ok(reached) => println!("  ok      {name:42}{reached}"),
                Err(error) => println!("  FAILED  {name:42}{error:#}"),
            }
        }
    }
    ensure!(failures == 0, "{failures} of {checks} checks failed");
    println!("All {checks} checks passed.");
    Ok(())
}

/// The correct digits in the worst value: −log₁₀ of its relative error (absolute where 0 is
/// expected), at most 15. Fewer than `needed` is an error.
fn digits(found: &[f64], expected: &[f64], needed: f64) -> Result<f64> {
    ensure!(found.len() == expected.len(), "found {found:?}, not {expected:?}");
    let mut worst: f64 = 15.0;
    for (&found, &expected) in found.iter().zip(expected) {
        let digits = -((found - expected) / if expected == 0.0 { 1.0 } else { expected }).abs().log10();
        ensure!(digits >= needed, "{found} has {digits:.1} digits of {expected}, and needs {needed}");
        worst = worst.min(digits);
    }
    Ok(worst)
}

/// A model's data, read as the command line reads them.
pub struct Data(pub Design);

impl Data {
    pub fn read(path: &Path, formula: &str) -> Result<Self> {
        Self::new(Table::open(path, &ReadOptions::default(), &|_| {})?, formula)
    }

    fn new(table: Table, formula: &str) -> Result<Self> {
        Ok(Self(table.design(&Model::Formula(formula.into()))?))
    }

    pub fn regression(&self) -> Regression<'_> {
        Regression::new(self.0.x.as_ref(), self.0.y.as_deref().unwrap_or_default())
            .intercept(self.0.intercept)
    }

    fn fit(&self, estimator: Estimator) -> Result<Fit> {
        Ok(self.regression().fit(&estimator)?)
    }

    fn diagnostics(&self) -> Result<Diagnostics> {
        Ok(Diagnostics::new(self.0.x.as_ref(), self.0.intercept)?)
    }

    /// The intercept, if the model has one, then the slopes that were not left out.
    fn coefficients(&self, estimator: Estimator) -> Result<Vec<f64>> {
        let fit = self.fit(estimator)?;
        let kept = (0..fit.slopes().len()).filter(|&j| !fit.left_out(j)).map(|j| fit.slopes()[j]);
        Ok(self.0.intercept.then(|| fit.intercept()).into_iter().chain(kept).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::digits;

    #[test]
    fn digits_are_those_of_the_worst_value_and_nan_has_none() {
        assert!((digits(&[1.0, 200.02, 1e-6], &[1.0, 200.0, 0.0], 3.0).unwrap() - 4.0).abs() < 1e-6);
        assert!(digits(&[200.02], &[200.0], 5.0).is_err());
        assert!(digits(&[f64::NAN], &[1.0], 0.0).is_err());
        assert!(digits(&[], &[1.0], 0.0).is_err());
    }
}
