//! A simulation study's results as tidy files, tables, charts and a page.

pub(crate) mod charts;
mod choices;
mod grid;
mod manifest;
mod maths;
mod page;
pub(crate) mod tables;
mod tidy;
mod winners;
pub(crate) mod words;

pub use choices::Choices;
pub use manifest::manifest;
pub use page::{report, report_with, summary, summary_with};
pub use tidy::{comparisons_csv, replayed_data_csv, replayed_fits_csv, results_csv};
