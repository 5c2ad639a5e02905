//! One round of nested ten-fold validation of every method, against the same in scikit-learn.

use std::path::Path;

use anyhow::Result;

use super::call::{Call, Sample, Work};
use super::process;
use super::table::{Row, Table};

pub fn run(table: &mut Table, gasoline: Option<&Path>) -> Result<()> {
    for (sample, file) in [(Sample::new(60, 401), gasoline), (Sample::new(100_000, 50), None)] {
        let mut peer = process::python("compare_sklearn.py", &["scikit-learn"])?;
        let peer_seconds = process::self_timed(peer.args(sample.arguments()).args(file))?.seconds;
        let ours = Call { work: Work::Compare, sample, file: file.map(Into::into) }.time()?;
        let work = format!("compare {sample}{}", if file.is_some() { ", gasoline" } else { "" });
        table.add(Row { work: &work, ours, peer: "scikit-learn", peer_seconds, target: Some(10.0) });
    }
    let ours = Call { work: Work::Compare, sample: Sample::new(5000, 1000), file: None }.time()?;
    table.add(Row {
        work: "compare 5000×1000",
        ours,
        peer: "a budget",
        peer_seconds: 40.0,
        target: Some(1.0),
    });
    Ok(())
}
