//! Robust fits against robustbase.

use std::path::Path;

use anyhow::{Context, Result};
use collinear_core::robust::{Loss, Problem, Robust};

use super::{Data, Outcome, digits};

pub fn check(dir: &Path) -> Vec<Outcome> {
    vec![("pollution, MM", pollution(&dir.join("pollution.csv")))]
}

/// `lmrob` was run with its tolerances at 10⁻¹². The last value is the scale.
fn pollution(path: &Path) -> Result<String> {
    let Data(design) = Data::read(path, "mort ~ nonw + educ + so")?;
    let mut robust = Robust::default();
    let problem = Problem::new(design.x.as_ref(), design.y.as_deref().context("no response")?);
    let fit = robust.fit(Loss::Mm, &problem)?;
    let found = [&[fit.intercept], &fit.slopes[..], &[fit.scale]].concat();
    Ok(format!(
        "{:.1} digits",
        digits(&found, &[1159.034746, 3.511107028, -25.04523739, 0.262476662, 35.93443922], 7.0)?
    ))
}
