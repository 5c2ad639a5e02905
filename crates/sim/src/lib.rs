#![doc = include_str!("../README.md")]

// Each layer uses only those above it.
mod digest;
mod error;
mod measure;
mod random;
mod rule;

mod formula;

mod study;

mod effort;

mod batch;
mod model;

mod draw;

mod select;
mod tune;

mod evaluate;

mod replay;
mod tally;

mod results;

mod run;

pub use collinear_core;
pub use error::{Error, StudyError};
pub use measure::{Loss, Mean, Measure, Quantity};
pub use replay::{Replay, ReplayedFit};
pub use results::{CellResults, Estimate, Events, Note, Results, Standing};
pub use run::{Progress, Reply, Run, Shard};
pub use study::{
    Beta, Cell, Contestant, CustomFilter, DataSet, DataSource, Errors, Key, Length, Outliers, Predictors,
    Rescale, Slopes, Structure, Study, UserData,
};
