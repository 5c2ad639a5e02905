//! Predictions as CSV.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use collinear_core::Prediction;
use collinear_frame::ReadOptions;
use collinear_report::number::count;
use rayon::prelude::*;

use super::data::FileOptions;
use super::method;
use super::saved::SavedFit;
use crate::{output, progress};

/// Rows that one thread turns into text at a time, and how many such pieces are held at once.
const PIECE_ROWS: usize = 4096;
const PIECES: usize = 32;

#[derive(Args)]
pub struct Predict {
    /// A fit from `collinear fit --save`
    #[arg(value_name = "FIT.json")]
    fit: PathBuf,
    #[command(flatten)]
    file: FileOptions,
    /// The level of the prediction intervals
    #[arg(long, default_value = "0.95", value_parser = method::level)]
    level: f64,
}

impl Predict {
    pub fn run(self) -> Result<()> {
        let fit = SavedFit::read(&self.fit)?;
        let table = self.file.read(&ReadOptions { keep_empty_rows: true, ..self.file.options() })?;
        let rows = fit.recipe.apply(table)?;
        let predictions =
            progress::during("Predicting", || fit.forecaster.predict(rows.x.as_ref(), self.level))
                .with_context(|| self.fit.display().to_string())?;
        rows.notes.iter().for_each(output::warn);
        warn_of_doubts(&predictions);

        output::print("prediction,lower,upper,unusual\n")?;
        for batch in predictions.chunks(PIECES * PIECE_ROWS) {
            let pieces: Vec<String> = batch.par_chunks(PIECE_ROWS).map(as_csv).collect();
            pieces.iter().try_for_each(output::print)?;
        }
        Ok(())
    }
}

fn warn_of_doubts(predictions: &[Option<Prediction>]) {
    let unusual = predictions.iter().flatten().filter(|prediction| prediction.unusual).count();
    if unusual > 0 {
        output::warn(format_args!(
            "Unusual rows: {} of {}. They lie outside the training data's correlation pattern, where a collinear \
             fit and its intervals can fail.",
            count(unusual as u64),
            count(predictions.len() as u64),
        ));
    }
    if predictions.iter().flatten().any(|prediction| prediction.interval.is_none()) {
        output::warn("The intervals are undefined: the fit had too few rows to measure its error.");
    }
}

fn as_csv(predictions: &[Option<Prediction>]) -> String {
    let (mut text, mut digits) = (String::with_capacity(72 * predictions.len()), zmij::Buffer::new());
    for prediction in predictions {
        let (lower, upper) = prediction.and_then(|it| it.interval).unzip();
        for number in [prediction.map(|it| it.value), lower, upper] {
            text.push_str(
                number.filter(|number| number.is_finite()).map_or("", |number| digits.format_finite(number)),
            );
            text.push(',');
        }
        text.push_str(prediction.map_or("\n", |it| if it.unusual { "true\n" } else { "false\n" }));
    }
    text
}
