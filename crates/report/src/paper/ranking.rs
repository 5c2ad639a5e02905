//! The order of the methods in Table 2, as published and under each reading of that table.

use collinear_sim::{CellResults, Measure, Quantity};

use super::exhibits::mean_rows;
use super::means::{METHODS, average, is_saturated, mean};
use super::runs::Runs;
use crate::{Align, Table};

/// The methods' means and names, from the least to the greatest.
pub struct Order([(f64, &'static str); 3]);

impl Order {
    fn by(value: impl Fn(usize) -> f64) -> Self {
        let mut values = METHODS.map(|(method, name)| (value(method), name));
        values.sort_by(|a, b| a.0.total_cmp(&b.0));
        Self(values)
    }

    pub fn published(runs: &Runs, cells: &[&CellResults]) -> Self {
        Self::by(|method| {
            cells.iter().map(|it| runs.errors.at(it.cell.n, method)).sum::<f64>() / cells.len() as f64
        })
    }

    pub fn simulated(quantity: Quantity, cells: &[&CellResults]) -> Self {
        Self::by(|method| average(cells.iter().map(|cell| mean(cell, method, quantity, 1.0))).value)
    }

    pub fn names(&self) -> String {
        self.0.map(|(_, name)| name).join(", ")
    }

    fn with_values(&self) -> String {
        self.0.map(|(value, name)| format!("{name} {value:.3}")).join(" < ")
    }
}

/// Whether a reading gives the published order, without the row that LM fits exactly.
pub fn agrees(runs: &Runs, reading: Quantity) -> bool {
    let [_, (_, cells)] = mean_rows(&runs.converged);
    Order::simulated(reading, &cells).names() == Order::published(runs, &cells).names()
}

pub fn reason(runs: &Runs) -> String {
    let [_, (_, cells)] = mean_rows(&runs.converged);
    let reading = |quantity| {
        let verdict = if agrees(runs, quantity) { "the same" } else { "different" };
        format!("{verdict} ({})", Order::simulated(quantity, &cells).names())
    };
    format!(
        "The paper does not define Table 2, and LM comes before ridge there only through its 0 at n = 6. Without \
         that row the published order is {}. Read as prediction error, ours is {}; read as the residual SE, it is {}.",
        Order::published(runs, &cells).names(),
        reading(Quantity::PredictionMse),
        reading(Quantity::ResidualSe),
    )
}

pub fn table(runs: &Runs) -> Table {
    let rows = mean_rows(&runs.converged);
    let header = ["Table 2"].into_iter().chain(rows.iter().map(|(label, _)| label.as_str()));
    let mut table =
        Table::new("The order of the methods, from the least error", header).align(0..3, Align::Left);
    let mut add = |name: &str, order: &dyn Fn(&[&CellResults]) -> String| {
        table.row([name.into()].into_iter().chain(rows.iter().map(|(_, cells)| order(cells))));
    };
    add("as published", &|cells| Order::published(runs, cells).with_values());
    add("as residual SE", &|cells| Order::simulated(Quantity::ResidualSe, cells).with_values());
    add("as prediction MSE", &|cells| match cells.iter().any(|cell| is_saturated(cell)) {
        true => "LM is last: its mean is infinite".into(),
        false => Order::simulated(Quantity::PredictionMse, cells).with_values(),
    });
    let median = |method| {
        runs.converged.cells[0].mean(method, Measure::Median(Quantity::PredictionMse)).map(|it| it.value)
    };
    let medians = Order::by(|method| median(method).unwrap_or(f64::NAN));
    table.note(format!("At n = 6 the medians of prediction MSE are {}.", medians.with_values()));
    table
}
