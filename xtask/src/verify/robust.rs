//! Robust fits against robustbase.

use std::path::Path;

use anyhow::{Context, Result};
use collinear_core::robust::{Loss, Problem, Robust};

use super::{Data, Outcome, digits};

pub fn check(dir: &Path) -> Vec<Outcome> {
    vec![("pollution, MM", pollution(&dir.join("pollution.csv")))]
}

/// `lmrob` is quoted to four figures.
fn pollution(path: &Path) -> Result<String> {
    let Data(design) = Data::read(path, "mort ~ nonw + educ + so")?;
    let mut robust = Robust::default();
    let problem = Problem::new(design.x.as_ref(), design.y.as_deref().context("no response")?);
    let fit = robust.fit(Loss::Mm, &problem)?;
    let found = [&[fit.intercept], &fit.slopes[..]].concat();
    Ok(format!("{:.1} digits of the 4 quoted", digits(&found, &[1159.0, 3.511, -25.05, 0.2625], 3.3)?))
}
