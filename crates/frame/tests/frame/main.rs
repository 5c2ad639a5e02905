//! The crate as its users see it. The modules share one binary, which links once.

mod columns;
mod files;
mod formulas;
mod fuzz;
mod lags;
mod limits;
mod margins;
mod prediction;
mod side;
mod workbooks;

use collinear_frame::{Design, DesignOptions, Error, Model, ReadOptions, Table};
use faer::Mat;

fn options(change: impl FnOnce(&mut ReadOptions)) -> ReadOptions {
    let mut options = ReadOptions::default();
    change(&mut options);
    options
}

fn read_with(bytes: impl AsRef<[u8]>, options: &ReadOptions) -> Result<Table, Error> {
    Table::from_reader(bytes.as_ref(), "data", options, &|_| {})
}

fn read(bytes: impl AsRef<[u8]>) -> Result<Table, Error> {
    read_with(bytes, &ReadOptions::default())
}

fn design(bytes: impl AsRef<[u8]>, formula: &str) -> Result<Design, Error> {
    read(bytes)?.design(&Model::Formula(formula.into()))
}

fn design_with(
    bytes: impl AsRef<[u8]>,
    formula: &str,
    change: impl FnOnce(&mut DesignOptions),
) -> Result<Design, Error> {
    let mut options = DesignOptions::default();
    change(&mut options);
    read(bytes)?.design_with(&Model::Formula(formula.into()), &options)
}

fn rows(x: &Mat<f64>) -> Vec<Vec<f64>> {
    x.row_iter().map(|row| row.iter().copied().collect()).collect()
}

#[track_caller]
fn assert_refused<T>(outcome: Result<T, Error>, phrases: &[&str]) {
    let Err(error) = outcome else {
        panic!("expected an error with {phrases:?}");
    };
    let message = error.message(collinear_syntax::Dialect::Shell);
    for phrase in phrases {
        assert!(message.contains(phrase), "no {phrase:?} in: {message}");
    }
}
