#![doc = include_str!("../README.md")]

mod batch;
mod draw;
mod error;
mod evaluate;
mod formula;
mod measure;
mod model;
mod replay;
mod results;
mod run;
mod study;
mod tally;

pub use collinear_core;
pub use error::{Error, StudyError};
use formula::Formula;
pub use measure::{Loss, Measure, Quantity};
pub use replay::{Replay, ReplayedFit};
pub use results::{CellResults, Estimate, Events, Mean, Note, Results, Standing};
pub use run::{Run, Shard};
use study::Method;
pub use study::{
    Beta, Cell, Contestant, CustomFilter, DataSet, DataSource, Errors, Key, Length, Predictors, Rescale,
    Structure, Study, UserData,
};
