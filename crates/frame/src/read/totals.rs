//! Rows of totals or averages below the data, which would pass for an outlying observation.

use crate::{Note, Table, column::Column};

const LABELS: &[&str] = &[
    "total",
    "totals",
    "grand total",
    "sum",
    "mean",
    "average",
    "summe",
    "gesamt",
    "totale",
    "totaal",
    "итого",
    "合计",
    "合計",
];

/// With fewer rows, the last could be the sum of the others by design or by chance.
const FEWEST_ROWS_SUMMED: usize = 6;

/// Removes such rows from the end of `table`, and any blank ones.
pub fn trim(table: &mut Table) {
    while let Some(last) = table.rows.checked_sub(1) {
        if table.columns.iter().any(|column| column.is_filled_at_end()) {
            if last == 0 || !is_labelled(&table.columns) && !is_sum(&table.columns, last) {
                return;
            }
            let line = table.lines.of(last);
            table.notes.push(Note::TotalsSkipped { line });
        }
        table.columns.iter_mut().for_each(Column::pop);
        table.rows = last;
    }
}

/// Whether the last row starts with a label that no other row has.
fn is_labelled(columns: &[Column]) -> bool {
    let first = columns.iter().find(|column| column.is_filled_at_end());
    first.filter(|_| columns.len() > 1).is_some_and(|column| {
        column.word_at_end().is_some_and(|label| {
            LABELS.contains(&label.trim_end_matches(':').to_lowercase().as_str())
                && column
                    .words
                    .iter()
                    .filter(|&(_, word)| word == label)
                    .count()
                    == 1
        })
    })
}

/// Whether each number in the last row is the sum of those above it.
fn is_sum(columns: &[Column], last: usize) -> bool {
    let mut informative = 0;
    let all_match = columns
        .iter()
        .filter(|column| !column.numbers[last].is_nan())
        .all(|column| {
            let (above, total) = (&column.numbers[..last], column.numbers[last]);
            let terms = above.iter().filter(|value| value.abs() > 0.0);
            let (sum, count) = terms.fold((0.0, 0), |(sum, count), value| (sum + value, count + 1));
            informative += usize::from(count >= FEWEST_ROWS_SUMMED && total != 0.0);
            (sum - total).abs() <= 1e-6 * total.abs()
        });
    all_match && informative >= 2
}
