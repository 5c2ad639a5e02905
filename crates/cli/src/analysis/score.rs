//! A saved fit on a test file.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use collinear_syntax::Dialect;

use super::method;
use super::predict::read_fit;
use super::presentation::Presentation;
use crate::progress;
use crate::reading::FileOptions;

#[derive(Args)]
pub struct Score {
    /// A fit from `collinear fit --save`
    #[arg(value_name = "FIT.json")]
    fit: PathBuf,
    #[command(flatten)]
    file: FileOptions,
    /// The level of the prediction intervals
    #[arg(long, default_value = "0.95", value_parser = method::level)]
    level: f64,
    #[command(flatten)]
    presentation: Presentation,
}

impl Score {
    pub fn run(self) -> Result<()> {
        let outputs =
            self.presentation.prepare(&[("the saved fit", &self.fit), ("the data file", &self.file.file)])?;
        let (fit, name) = (read_fit(&self.fit)?, self.file.name());
        let table = self.file.read(&fit.recipe().read_options(&self.file.options(), &[]))?;
        let score = || collinear_analysis::score(&fit, table, &name, self.level, Dialect::Shell);
        outputs.show(&progress::during("Predicting", score)?)
    }
}
