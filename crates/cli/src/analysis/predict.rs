//! Predictions as CSV.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use collinear_core::Prediction;
use collinear_report::number::count;
use rayon::prelude::*;

use super::method;
use super::saved::SavedFit;
use crate::reading::{FileOptions, for_shell};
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
    /// The level of the prediction intervals
    #[arg(long, default_value = "0.95", value_parser = method::level)]
    level: f64,
}

impl Predict {
    pub fn run(self) -> Result<()> {
        output::guard(&[("the saved fit", &self.fit), ("the data file", &self.file.file)])?;
        let fit = SavedFit::read(&self.fit)?;
        let table = self.file.read(&fit.recipe.read_options(&self.file.options(), &[]))?;
        let rows = fit.recipe.apply(table).map_err(for_shell)?;
        rows.notes.iter().for_each(|note| output::warn(note.message(collinear_syntax::Dialect::Shell)));

        let total = rows.x.nrows();
        let piece_rows = (PIECE_CELLS / rows.x.ncols().max(1)).clamp(256, 8192);
        let piece = |first: usize| {
            let x = rows.x.subrows(first, piece_rows.min(total - first));
            fit.forecaster.predict(x, self.level).map(|predictions| Piece::new(&predictions))
        };
        let (mut header, mut unusual) = (Some("prediction,lower,upper,unusual\n"), 0);
        for first in (0..total).step_by(PIECES * piece_rows) {
            let end = total.min(first + PIECES * piece_rows);
            let batch = (first..end).into_par_iter().step_by(piece_rows).map(piece);
            let pieces = progress::during("Predicting", || batch.collect::<Result<Vec<_>, _>>())
                .with_context(|| self.fit.display().to_string())?;
            unusual += pieces.iter().map(|piece| piece.unusual).sum::<usize>();
            if end == total {
                warn_of_doubts(unusual, total, pieces.iter().any(|piece| piece.lacks_intervals));
            }
            header
                .take()
                .into_iter()
                .chain(pieces.iter().map(|piece| piece.csv.as_str()))
                .try_for_each(output::print)?;
        }
        Ok(())
    }
}

/// Some rows' predictions.
struct Piece {
    csv: String,
    unusual: usize,
    lacks_intervals: bool,
}

impl Piece {
    fn new(predictions: &[Option<Prediction>]) -> Self {
        Self {
            csv: as_csv(predictions),
            unusual: predictions.iter().flatten().filter(|prediction| prediction.unusual).count(),
            lacks_intervals: predictions.iter().flatten().any(|prediction| prediction.interval.is_none()),
        }
    }
}

fn warn_of_doubts(unusual: usize, rows: usize, lacks_intervals: bool) {
    if unusual > 0 {
        output::warn(format_args!(
            "Unusual rows: {} of {}. They lie outside the training data's correlation pattern, where a collinear \
             fit and its intervals can fail.",
            count(unusual as u64),
            count(rows as u64),
        ));
    }
    if lacks_intervals {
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
