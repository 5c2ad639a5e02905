//! Predictions as CSV.

use std::ops::Range;

use anyhow::Result;
use clap::Args;
use collinear_analysis::Predictor;
use collinear_frame::ApplyOptions;
use collinear_report::analysis::words::counted;
use collinear_report::push_csv_field;
use collinear_syntax::Dialect;
use rayon::prelude::*;

use super::saved::SavedOptions;
use crate::{output, progress};

/// The cells that one thread takes from numbers to text while they are in its cache.
const PIECE_CELLS: usize = 1 << 16;
/// How many such pieces are held at once.
const PIECES: usize = 32;

#[derive(Args)]
pub struct Predict {
    #[command(flatten)]
    saved: SavedOptions,
    /// Copy this column, such as an identifier, before the predictions; may be repeated
    #[arg(long, value_name = "COLUMN")]
    keep: Vec<String>,
}

impl Predict {
    pub fn run(self) -> Result<()> {
        output::guard(&self.saved.inputs())?;
        let (fit, table) = self.saved.load(&self.keep)?;
        let mut options = ApplyOptions::default();
        options.keep.clone_from(&self.keep);
        let predictor =
            progress::during("Preparing the rows", || Predictor::new(&fit, table, &options, Dialect::Shell))?;

        let (total, width) = predictor.rows().x.shape();
        let piece_rows = (PIECE_CELLS / width.max(1)).clamp(256, 8192);
        let piece = |first: usize| as_csv(&predictor, first..total.min(first + piece_rows), self.saved.level);
        let (mut header, mut doubts) = (Some(header(&predictor)), Doubts::default());
        let _shown = progress::Shown::new("Predicting");
        progress::METER.count(0.0, total as f64);
        for first in (0..total).step_by(PIECES * piece_rows) {
            let end = total.min(first + PIECES * piece_rows);
            let batch = (first..end).into_par_iter().step_by(piece_rows).map(piece);
            let pieces = batch.collect::<Result<Vec<_>>>()?;
            pieces.iter().for_each(|(_, own)| doubts.add(own));
            if end == total {
                doubts.warn(&predictor);
            }
            header.take().iter().chain(pieces.iter().map(|(text, _)| text)).try_for_each(output::print)?;
            progress::METER.reach(end as f64);
        }
        Ok(())
    }
}

/// What some rows give cause to warn of.
#[derive(Default)]
struct Doubts {
    unusual_rows: usize,
    lacks_interval: bool,
    changed_cells: usize,
}

impl Doubts {
    fn add(&mut self, other: &Self) {
        self.unusual_rows += other.unusual_rows;
        self.lacks_interval |= other.lacks_interval;
        self.changed_cells += other.changed_cells;
    }

    fn warn(&self, predictor: &Predictor<'_>) {
        predictor.warnings(self.unusual_rows, self.lacks_interval).iter().for_each(output::warn);
        if self.changed_cells > 0 {
            output::warn(format_args!(
                "Changed {} of --keep: a formula gets a leading apostrophe, so that no spreadsheet runs it, and a \
                 control character becomes a space. To match those rows, use their order.",
                counted(self.changed_cells, "cell"),
            ));
        }
    }
}

fn header(predictor: &Predictor<'_>) -> String {
    let mut text = String::new();
    for name in predictor.rows().kept.iter().map(|(name, _)| name).chain(&predictor.headings()) {
        push_csv_field(&mut text, name);
        text.push(',');
    }
    text + "unusual\n"
}

fn as_csv(predictor: &Predictor<'_>, rows: Range<usize>, level: f64) -> Result<(String, Doubts)> {
    let predicted = predictor.predict(rows.clone(), level)?;
    let (mut text, mut digits) = (String::with_capacity(72 * rows.len()), zmij::Buffer::new());
    let mut changed_cells = 0;
    for (row, &prediction) in rows.zip(&predicted.0) {
        for (_, cells) in &predictor.rows().kept {
            changed_cells += usize::from(push_csv_field(&mut text, &cells[row]));
            text.push(',');
        }
        for number in predictor.numbers(prediction) {
            text.push_str(if number.is_finite() { digits.format_finite(number) } else { "" });
            text.push(',');
        }
        text.push_str(prediction.map_or("\n", |it| if it.unusual { "true\n" } else { "false\n" }));
    }
    let (unusual_rows, lacks_interval) = (predicted.unusual(), predicted.lacks_interval());
    Ok((text, Doubts { unusual_rows, lacks_interval, changed_cells }))
}
