//! Estimators that keep some of the predictors. They are no filters, and take one replication at a time.

mod net;
mod selector;
mod split;
mod subset;

pub(crate) use selector::{Selected, Selector};
