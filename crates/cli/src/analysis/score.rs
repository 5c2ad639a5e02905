//! A saved fit on a test file.

use anyhow::Result;
use clap::Args;
use collinear_syntax::Dialect;

use super::presentation::Presentation;
use super::saved::SavedOptions;
use crate::progress;

#[derive(Args)]
pub struct Score {
    #[command(flatten)]
    saved: SavedOptions,
    #[command(flatten)]
    presentation: Presentation,
}

impl Score {
    pub fn run(self) -> Result<()> {
        let outputs = self.presentation.prepare(&self.saved.inputs())?;
        let ((fit, table), name) = (self.saved.load(&[])?, self.saved.file.name());
        let score = || collinear_analysis::score(&fit, table, &name, self.saved.level, Dialect::Shell);
        outputs.show(&progress::during("Predicting", score)?)
    }
}
