//! Rows of totals or averages below the data, which would pass for an outlying observation.

use crate::{Note, Table, column::Column};

const TOTALS: &[&str] = &[
    "total",
    "totals",
    "grand total",
    "sum",
    "summe",
    "gesamt",
    "totale",
    "totaal",
    "итого",
    "合计",
    "合計",
];
const AVERAGES: &[&str] = &["mean", "average", "avg"];

/// With fewer rows, the last could be the sum of the others by design or by chance.
const FEWEST_ROWS_SUMMED: usize = 6;

/// Removes such rows from the end of `table`, and any blank ones.
pub fn trim(table: &mut Table) {
    while let Some(last) = table.rows.checked_sub(1) {
        if table.columns.iter().any(Column::is_filled_at_end) {
            if last == 0 || table.columns.len() == 1 || !is_summary(&table.columns, last) {
                return;
            }
            let line = table.lines.of(last);
            table.notes.push(Note::TotalsSkipped { line });
        }
        table.columns.iter_mut().for_each(Column::pop);
        table.rows = last;
    }
}

fn is_summary(columns: &[Column], last: usize) -> bool {
    let label = unique_label(columns).unwrap_or_default();
    let numeric = columns.iter().filter(|column| !column.numbers[last].is_nan());
    let figures = numeric.map(|column| (column.numbers[last], &column.numbers[..last]));
    let sum = |values: &[f64]| values.iter().filter(|value| !value.is_nan()).sum::<f64>();
    if TOTALS.contains(&label.as_str()) {
        true
    } else if AVERAGES.contains(&label.as_str()) {
        // "Average" is also a grade, so the figures must bear it out, to within rounding.
        let is_mean = |(figure, above): (f64, &[f64])| {
            let (mean, size) = (
                sum(above) / above.len() as f64,
                above.iter().fold(0.0, |size, value| value.abs().max(size)),
            );
            (mean - figure).abs() <= 0.01 * size
        };
        last >= 3 && 2 * figures.clone().filter(|&figure| is_mean(figure)).count() > figures.count()
    } else {
        let is_informative = |&(figure, above): &(f64, &[f64])| {
            figure != 0.0 && above.iter().filter(|value| value.abs() > 0.0).count() >= FEWEST_ROWS_SUMMED
        };
        figures.clone().all(|(figure, above)| (sum(above) - figure).abs() <= 1e-6 * figure.abs())
            && figures.filter(is_informative).count() >= 2
    }
}

/// The text that the last row starts with, in lower case, if no other row has it.
fn unique_label(columns: &[Column]) -> Option<String> {
    let column = columns.iter().find(|column| column.is_filled_at_end())?;
    let label = column.word_at_end()?;
    let mut above = column.words.iter().rev().skip(1);
    above.all(|(_, word)| word != label).then(|| label.trim_end_matches(':').to_lowercase())
}
