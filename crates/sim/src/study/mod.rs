//! A study: what is drawn, what is fitted and what is measured.

mod contestant;
mod data;
mod definition;
mod design;
mod first_edition;
mod layout;
mod levels;
pub(crate) mod limits;
mod method;
mod read;

pub use contestant::Contestant;
use data::Loader;
pub use data::{DataSet, DataSource, UserData};
pub(crate) use definition::Edition;
pub use definition::{Length, Study};
pub(crate) use design::Preparation;
pub use design::{Cell, Key};
pub(crate) use first_edition::from_version_1;
pub(crate) use layout::{Layout, Series};
pub(crate) use levels::cholesky;
pub use levels::{Beta, Errors, Outliers, Predictors, Rescale, Slopes, Structure};
pub use method::CustomFilter;
pub(crate) use method::{Choice, Judge, Method, NetPenalty, Selection, SubsetSize, parameter_of};
