//! Prints a file's design matrix as tab-separated text: `model_matrix FILE [FORMULA]`.

use std::{env, path::Path, process::ExitCode};

use collinear_frame::{Design, Error, Model, ReadOptions, Table};

fn design(file: &str, formula: Option<String>) -> Result<Design, Error> {
    let table = Table::open(Path::new(file), &ReadOptions::default(), &|_| {})?;
    table.design(&formula.map_or(Model::AllColumns, Model::Formula))
}

fn main() -> ExitCode {
    let mut arguments = env::args().skip(1);
    let file = arguments.next().unwrap_or_else(|| "/dev/stdin".into());
    match design(&file, arguments.next()) {
        Ok(design) => {
            design.notes.iter().for_each(|note| eprintln!("{note}"));
            println!("{}", design.terms.join("\t"));
            for row in design.x.row_iter() {
                let cells: Vec<_> = row.iter().map(f64::to_string).collect();
                println!("{}", cells.join("\t"));
            }
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}
