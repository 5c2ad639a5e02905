//! Predictions as CSV.

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;
use collinear_analysis::{Predicted, Predictor, SavedFit};
use collinear_frame::ApplyOptions;
use collinear_report::csv_field;
use collinear_syntax::Dialect;
use rayon::prelude::*;

use super::method;
use crate::reading::FileOptions;
use crate::{output, progress};

/// The cells that one thread takes from numbers to text while they are in its cache.
const PIECE_CELLS: usize = 1 << 16;
/// How many such pieces are held at once.
const PIECES: usize = 32;

#[derive(Args)]
pub struct Predict {
    /// A fit from `collinear fit --save`
    #[arg(value_name = "FIT.json")]
    fit: PathBuf,
    #[command(flatten)]
    file: FileOptions,
    /// Copy this column, such as an identifier, before the predictions; may be repeated
    #[arg(long, value_name = "COLUMN")]
    keep: Vec<String>,
    /// The level of the prediction intervals
    #[arg(long, default_value = "0.95", value_parser = method::level)]
    level: f64,
}

pub fn read_fit(path: &Path) -> Result<SavedFit> {
    let read =
        || Ok::<_, anyhow::Error>(SavedFit::from_json(&std::fs::read(path).context("cannot be read")?)?);
    read().with_context(|| path.display().to_string())
}

impl Predict {
    pub fn run(self) -> Result<()> {
        output::guard(&[("the saved fit", &self.fit), ("the data file", &self.file.file)])?;
        let fit = read_fit(&self.fit)?;
        let table = self.file.read(&fit.recipe().read_options(&self.file.options(), &self.keep))?;
        let mut options = ApplyOptions::default();
        options.keep.clone_from(&self.keep);
        let predictor = Predictor::new(&fit, table, &options, Dialect::Shell)?;

        let (total, width) = predictor.rows().x.shape();
        let piece_rows = (PIECE_CELLS / width.max(1)).clamp(256, 8192);
        let piece = |first: usize| {
            let rows = first..total.min(first + piece_rows);
            predictor
                .predict(rows.clone(), self.level)
                .map(|predicted| (as_csv(&predictor, rows, &predicted), predicted))
        };
        let names = predictor.rows().kept.iter().map(|(name, _)| name.clone()).chain(predictor.headings());
        let mut header = Some(names.map(|name| csv_field(&name) + ",").collect::<String>() + "unusual\n");
        let (mut unusual, mut lacks_interval) = (0, false);
        for first in (0..total).step_by(PIECES * piece_rows) {
            let end = total.min(first + PIECES * piece_rows);
            let batch = (first..end).into_par_iter().step_by(piece_rows).map(piece);
            let pieces = progress::during("Predicting", || batch.collect::<Result<Vec<_>, _>>())?;
            unusual += pieces.iter().map(|piece| piece.1.unusual()).sum::<usize>();
            lacks_interval |= pieces.iter().any(|piece| piece.1.lacks_interval());
            if end == total {
                predictor.warnings(unusual, lacks_interval).iter().for_each(output::warn);
            }
            header.take().iter().chain(pieces.iter().map(|piece| &piece.0)).try_for_each(output::print)?;
        }
        Ok(())
    }
}

fn as_csv(predictor: &Predictor<'_>, rows: Range<usize>, predicted: &Predicted) -> String {
    let (mut text, mut digits) = (String::with_capacity(72 * rows.len()), zmij::Buffer::new());
    for (row, &prediction) in rows.zip(&predicted.0) {
        for (_, cells) in &predictor.rows().kept {
            text.push_str(&csv_field(&cells[row]));
            text.push(',');
        }
        for number in predictor.numbers(prediction) {
            text.push_str(if number.is_finite() { digits.format_finite(number) } else { "" });
            text.push(',');
        }
        text.push_str(prediction.map_or("\n", |it| if it.unusual { "true\n" } else { "false\n" }));
    }
    text
}
