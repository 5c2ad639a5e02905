//! Times the way from a file to its design matrix: `time_reading FILE`.

use std::{env, error::Error, path::PathBuf, time::Instant};

use collinear_frame::{Model, ReadOptions, Table};

fn main() -> Result<(), Box<dyn Error>> {
    let path = PathBuf::from(env::args_os().nth(1).ok_or("usage: time_reading FILE")?);
    let start = Instant::now();
    let table = Table::open(&path, &ReadOptions::default(), &|_| {})?;
    let reading = start.elapsed();
    let x = table.design(&Model::AllColumns)?.x;
    let (total, rows, columns) = (start.elapsed(), x.nrows(), x.ncols());
    let megabytes = rows * columns * size_of::<f64>() / 1_000_000;
    println!("{rows} x {columns} ({megabytes} MB) in {total:.1?}, of which reading {reading:.1?}");
    Ok(())
}
