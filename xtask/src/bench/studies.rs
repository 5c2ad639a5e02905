//! `collinear simulate`, as a whole process with its report, against the inner loop of batched NumPy,
//! or of scikit-learn and statsmodels where NumPy cannot batch the fits.

use std::fs;
use std::path::Path;
use std::process::Stdio;

use anyhow::Result;
use tempfile::TempDir;

use super::process::{self, Timing};
use super::table::{Row, Table};
use crate::in_repository;

/// Each side's time is the best of this many runs.
const ATTEMPTS: usize = 2;
const USUAL: &str =
    r#"{ method = "pcr", components = { variance = 0.95 } }, { method = "ridge", k = "hkb" }"#;

struct Workload {
    label: String,
    design: String,
    estimators: &'static str,
    replications: u64,
    sampler: &'static str,
    target: f64,
}

/// A loop would take minutes over our replications, so it runs a sample of them, and is scaled up.
const LOOPED: [(&str, &str, &str, u64, u64); 4] = [
    ("p = 8, n = 20, lasso by cv", "p = 8\nn = 20", LASSO, 40_000, 200),
    ("p = 40, n = 100, lasso by cv", "p = 40\nn = 100", LASSO, 4_000, 60),
    ("p = 5, n = 50, Huber ridge", "p = 5\nn = 50\noutliers.y = 0.1", HUBER, 100_000, 2_000),
    ("p = 20, n = 200, Huber ridge", "p = 20\nn = 200\noutliers.y = 0.1", HUBER, 15_000, 1_000),
];
const LASSO: &str = r#"{ method = "lasso", penalty = "cv" }"#;
const HUBER: &str = r#"{ method = "ridge", k = "hkb", loss = "huber" }"#;

fn workloads() -> Vec<Workload> {
    let normal = [
        (2, 30, 8_000_000),
        (10, 50, 1_000_000),
        (20, 60, 300_000),
        (37, 100, 70_000),
        (100, 250, 10_000),
        (300, 750, 960),
        (1000, 2500, 96),
    ];
    let normal = normal.map(|(p, n, replications)| Workload {
        label: format!("p = {p}, n = {n}"),
        design: format!("p = {p}\nn = {n}"),
        estimators: USUAL,
        replications,
        sampler: "wishart",
        target: if p == 37 { 1.2 } else { 2.0 },
    });
    let gcv = r#"{ method = "ridge", k = "gcv" }"#;
    let (loo, cv) = (r#"{ method = "ridge", k = "loo" }"#, r#"{ method = "pcr", components = "cv" }"#);
    let others = [
        ("t errors", 5, 50, USUAL, 600_000),
        ("t errors", 16, 400, USUAL, 25_000),
        ("gcv", 5, 50, gcv, 1_500_000),
        ("gcv", 16, 120, gcv, 250_000),
        ("loo", 5, 50, loo, 150_000),
        ("loo", 16, 120, loo, 30_000),
        ("cv", 5, 50, cv, 120_000),
        ("cv", 16, 120, cv, 10_000),
    ];
    let others = others.map(|(kind, p, n, estimators, replications)| Workload {
        label: format!("p = {p}, n = {n}, {kind}"),
        design: format!("p = {p}\nn = {n}\n{}", if kind == "t errors" { "errors = { t = 5 }" } else { "" }),
        estimators,
        replications,
        sampler: if kind == "gcv" { "wishart" } else { "rows" },
        target: 2.0,
    });
    normal.into_iter().chain(others).collect()
}

pub fn run(table: &mut Table) -> Result<()> {
    let (folder, speed) = (TempDir::new()?, in_repository("data").join("studies/speed.toml"));
    let ours = simulate(&speed, &[])?;
    let (work, peer_seconds) = ("study speed.toml", numpy(&speed, "wishart")?);
    table.add(Row { work, ours, peer: "NumPy", peer_seconds, target: Some(10.0) });
    let peer_seconds = simulate(&speed, &["--threads", "1"])?.seconds;
    let ours = simulate(&speed, &["--threads", "2"])?;
    table.add(Row {
        work: "study speed.toml, two threads",
        ours,
        peer: "one thread",
        peer_seconds,
        target: Some(1.8),
    });

    let write = |design: &str, estimators: &str, replications: u64| {
        let study = format!(
            r#"seed = 1
            replications = {replications}
            measures = ["r2", "residual_se", "coef_mse", "prediction_mse"]
            estimator = [{{ method = "ols" }}, {estimators}]
            [design]
            {design}
            correlation = 0.9
            beta = "equal"
            population_r2 = 0.78
            sigma = 1.0"#
        );
        let path = folder.path().join("study.toml");
        fs::write(&path, study).map(|()| path)
    };
    for Workload { label, design, estimators, replications, sampler, target } in workloads() {
        let study = write(&design, estimators, replications)?;
        let (ours, peer_seconds) = (simulate(&study, &[])?, numpy(&study, sampler)?);
        table.add(Row {
            work: &format!("study {label}"),
            ours,
            peer: "NumPy",
            peer_seconds,
            target: Some(target),
        });
    }

    for (label, design, estimators, replications, sample) in LOOPED {
        let study = write(design, estimators, replications)?;
        let mut command = process::python("study_loop.py", &["scikit-learn", "statsmodels"])?;
        command.arg(&study).args(["--replications", &sample.to_string(), "--seconds"]);
        table.add(Row {
            work: &format!("study {label}"),
            ours: simulate(&study, &[])?,
            peer: if estimators == LASSO { "a scikit-learn loop" } else { "a statsmodels loop" },
            peer_seconds: process::self_timed(&mut command)?.seconds * replications as f64 / sample as f64,
            target: Some(20.0),
        });
    }

    let with_rule = |k: &str| {
        let design = "p = 8\nn = 50\npredictors = \"fixed\"";
        simulate(&write(design, &format!(r#"{{ method = "ridge", k = {k} }}"#), 10_000_000)?, &[])
    };
    let (ours, built_in) =
        (with_rule(r#"{ formula = "p * sigma2 / sum(alpha^2)" }"#)?, with_rule("\"hkb\"")?);
    let work = "study with a typed rule";
    table.add(Row { work, ours, peer: "the built-in", peer_seconds: built_in.seconds, target: Some(0.5) });
    let ours = simulate(&in_repository("data").join("studies/standard.toml"), &[])?;
    table.add(Row {
        work: "study standard.toml",
        ours,
        peer: "a budget",
        peer_seconds: 5.0,
        target: Some(1.0),
    });
    Ok(())
}

fn simulate(study: &Path, options: &[&str]) -> Result<Timing> {
    process::best_of(ATTEMPTS, || {
        let out = TempDir::new()?;
        let mut command = process::collinear()?;
        command.stderr(Stdio::null());
        Ok(process::run(command.arg("simulate").arg(study).args(options).arg("--out").arg(out.path()))?.1)
    })
}

fn numpy(study: &Path, sampler: &str) -> Result<f64> {
    let mut command = process::python("study_numpy.py", &["numpy"])?;
    command.arg(study).args(["--sampler", sampler, "--seconds"]);
    Ok(process::best_of(ATTEMPTS, || process::self_timed(&mut command))?.seconds)
}
