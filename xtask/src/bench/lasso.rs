//! The lasso's path and its tuned fit, from a matrix in memory, against scikit-learn.

use anyhow::Result;

use super::call::Sample;
use super::table::Table;
use super::{fits, process};

pub fn run(table: &mut Table) -> Result<()> {
    for sample in [Sample::new(200_000, 100), Sample::new(5000, 1000), Sample::new(200, 5000)] {
        for (work, target) in [("lasso-path", 2.0), ("lasso", 5.0)] {
            let mut peer = process::python("lasso_sklearn.py", &["scikit-learn"])?;
            peer.arg(work);
            fits::against(table, peer, &sample, Some(target))?;
        }
    }
    Ok(())
}
