//! From the command line to a saved fit and the new rows for it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;
use collinear_analysis::SavedFit;
use collinear_frame::Table;

use super::method;
use crate::reading::FileOptions;

#[derive(Args)]
pub struct SavedOptions {
    /// A fit from `collinear fit --save`
    #[arg(value_name = "FIT.json")]
    fit: PathBuf,
    #[command(flatten)]
    pub file: FileOptions,
    /// The level of the prediction intervals
    #[arg(long, default_value = "0.95", value_parser = method::level)]
    pub level: f64,
}

impl SavedOptions {
    /// The files that are read, each with its role.
    pub fn inputs(&self) -> [(&str, &Path); 2] {
        [("the saved fit", &self.fit), ("the data file", &self.file.file)]
    }

    /// The fit, and a table with the columns that it needs and those to `keep`.
    pub fn load(&self, keep: &[String]) -> Result<(SavedFit, Table)> {
        let fit = read_fit(&self.fit).with_context(|| self.fit.display().to_string())?;
        let table = self.file.read(&fit.recipe().read_options(&self.file.options(), keep))?;
        Ok((fit, table))
    }
}

fn read_fit(path: &Path) -> Result<SavedFit> {
    Ok(SavedFit::from_json(&std::fs::read(path).context("cannot be read")?)?)
}
