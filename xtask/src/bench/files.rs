//! The whole program, from a 200 MB CSV file to a fit and to predictions, and from other formats to a fit.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

use super::process::{self, Timing};
use super::table::{Row, Table};

/// Rows, predictors, and decimals unless numbers are written in full.
const SHAPES: [(usize, usize, Option<usize>); 3] =
    [(1_000_000, 20, Some(6)), (200_000, 50, None), (105_000, 200, Some(6))];

const PENALTY: &str = "0.01";
const RUNS: usize = 4;

pub fn run(table: &mut Table) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let (data, saved) = (folder.path().join("data.csv"), folder.path().join("fit.json"));
    for (rows, columns, decimals) in SHAPES {
        let mut peer = process::python("files_sklearn.py", &["scikit-learn", "pandas", "polars", "pyarrow"])?;
        write_sample(&data, rows, columns, decimals)?;
        let (peers, _) = process::run(peer.arg(&data).arg(PENALTY))?;

        let [data, saved] = [&data, &saved].map(|path| path.to_string_lossy());
        let fit = ["fit", &data, "-y", "y", "--method", "ridge", "--k", PENALTY];
        program(&[&fit[..], &["--save", &saved]].concat())?;
        let (fixed, tuned) = (best(&fit)?, best(&fit[..6])?);
        let predicted = best(&["predict", &saved, &data])?;
        for (work, ours, peer_work, target) in [
            ("ridge", fixed, "fit", Some(1.5)),
            ("tuned ridge (peer untuned)", tuned, "fit", None),
            ("intervals", predicted, "intervals", Some(1.5)),
            ("intervals (peer none)", predicted, "predict", None),
        ] {
            let (peer, peer_seconds) = fastest(&peers, peer_work)?;
            table.add(Row {
                work: &format!("CSV {rows}×{columns} to {work}"),
                ours,
                peer,
                peer_seconds,
                target,
            });
        }
    }
    other_formats(table, folder.path())?;
    large_category(table, &data)
}

/// Each budget is a fifth of what version 0.1.0 took.
fn large_category(table: &mut Table, path: &Path) -> Result<()> {
    let (mut file, mut rng) = (BufWriter::new(File::create(path)?), ChaCha8Rng::seed_from_u64(0));
    writeln!(file, "y,x1,x2,shop")?;
    for _ in 0..20_000 {
        let [noise, x1, own] = [(); 3].map(|()| rng.sample::<f64, _>(StandardNormal));
        let shop = rng.random_range(0..3000);
        writeln!(file, "{:.6},{x1:.6},{:.6},s{shop}", x1 + f64::from(shop).sin() + noise, x1 + 0.3 * own)?;
    }
    file.flush()?;
    for (verb, budget) in [("fit", 2.6), ("diagnose", 6.6)] {
        let ours =
            process::best_of(2, || program(&[verb, &path.to_string_lossy(), "-f", "y ~ x1 + x2 + shop"]))?;
        let work = &format!("{verb} with 3,000 levels in 20,000 rows");
        table.add(Row { work, ours, peer: "a budget", peer_seconds: budget, target: Some(1.0) });
    }
    Ok(())
}

/// The peer writes these files, which spares this program a library to do so.
fn other_formats(table: &mut Table, folder: &Path) -> Result<()> {
    for (name, rows, target) in [("data.xlsx", 50_000, Some(1.2)), ("data.parquet", 1_000_000, Some(1.5))] {
        let mut peer =
            process::python("formats_sklearn.py", &["scikit-learn", "polars", "fastexcel", "openpyxl"])?;
        let data = folder.join(name);
        let peer_seconds = process::self_timed(peer.arg(&data).args([&rows.to_string(), PENALTY]))?.seconds;
        let ours = best(&["fit", &data.to_string_lossy(), "-y", "y", "--method", "ridge", "--k", PENALTY])?;
        let work = &format!("{} {rows}×20 to ridge", name.trim_start_matches("data."));
        table.add(Row { work, ours, peer: "polars", peer_seconds, target });
    }
    Ok(())
}

/// The best of the lines `work,peer,seconds` for this work.
fn fastest<'a>(lines: &'a str, work: &str) -> Result<(&'a str, f64)> {
    let timed = lines.lines().filter_map(|line| line.strip_prefix(work)?.strip_prefix(',')?.split_once(','));
    let timed = timed.filter_map(|(peer, seconds)| Some((peer, seconds.parse::<f64>().ok()?)));
    timed.min_by(|a, b| a.1.total_cmp(&b.1)).with_context(|| format!("no peer timed {work}"))
}

fn best(arguments: &[&str]) -> Result<Timing> {
    process::best_of(RUNS, || program(arguments))
}

fn program(arguments: &[&str]) -> Result<Timing> {
    process::silently(process::collinear()?.args(arguments))
}

/// Predictors with a correlation of 0.9, after their mean plus noise as the response.
fn write_sample(path: &Path, rows: usize, columns: usize, decimals: Option<usize>) -> Result<()> {
    let (mut file, mut rng) = (BufWriter::new(File::create(path)?), ChaCha8Rng::seed_from_u64(0));
    let mut normal = |variance: f64| variance.sqrt() * rng.sample::<f64, _>(StandardNormal);
    writeln!(file, "y{}", (1..=columns).map(|j| format!(",x{j}")).collect::<String>())?;
    for _ in 0..rows {
        let shared = normal(0.9);
        let x: Vec<f64> = (0..columns).map(|_| shared + normal(0.1)).collect();
        let y = x.iter().sum::<f64>() / columns as f64 + normal(1.0);
        for (j, value) in [y].into_iter().chain(x).enumerate() {
            let end = if j == columns { '\n' } else { ',' };
            match decimals {
                Some(decimals) => write!(file, "{value:.decimals$}{end}")?,
                None => write!(file, "{value}{end}")?,
            }
        }
    }
    Ok(file.flush()?)
}
