//! Whether the published numbers can have come from the stated method.

use collinear_sim::{CellResults, Measure, Quantity};

use super::exhibits::mean_rows;
use super::{LM, METHODS, PCR, Published, Reproduction, in_order, is_saturated, mean, sample_sizes};
use crate::study::with_error;
use crate::{Align, Cell, Document, Table, number};

/// The paper's replication count.
const REPLICATIONS: f64 = 50.0;
/// A distance, in Monte Carlo SEs, that chance does not explain.
const FAR: f64 = 3.0;

/// The standard deviation of one replication.
fn spread(cell: &CellResults, method: usize, table: &Published) -> f64 {
    let counted = cell.estimate(method, Measure::Mean(table.quantity)).map_or(0, |it| it.replications);
    mean(cell, method, table.quantity, table.scale).mcse.unwrap_or(f64::NAN) * (counted as f64).sqrt()
}

/// How far the published value is from a converged one, in the SEs of a mean of the paper's length.
fn distance(cell: &CellResults, method: usize, table: &Published) -> f64 {
    let gap = table.at(cell.cell.n, method) - mean(cell, method, table.quantity, table.scale).value;
    if gap == 0.0 { 0.0 } else { gap / spread(cell, method, table) * REPLICATIONS.sqrt() }
}

impl Reproduction {
    pub(super) fn audit(&self, document: &mut Document) {
        document.heading("Published against regenerated").bullets(self.findings());
        document.table(self.side_by_side("Table 1: mean R² in percent", &self.r2, 2));
        document.table(self.side_by_side("Table 2: mean residual standard error", &self.errors, 4));

        let header = ["n", "Published LM", "LM", "p/(n−1)", "PCR", "RIDGE"];
        let mut table = Table::new("Mean R² in percent, with X and y independent standard normal", header);
        for cell in &self.no_signal.cells {
            let [lm, pcr, ridge] =
                METHODS.map(|(method, _)| with_error(Some(mean(cell, method, Quantity::R2, 100.0))));
            let exact =
                cell.estimate(LM, Measure::Mean(Quantity::R2)).and_then(|it| it.exact).unwrap_or(f64::NAN);
            table.row([
                cell.cell.n.into(),
                Cell::fixed(self.r2.at(cell.cell.n, LM), 2),
                lm,
                Cell::fixed(100.0 * exact, 2),
                pcr,
                ridge,
            ]);
        }
        document.subheading("The literal reading, with no signal").table(table);
    }

    fn side_by_side(&self, caption: &str, published: &Published, decimals: usize) -> Table {
        let header = ["Method", "n", "Published", "Regenerated (SE)", "Converged", "Distance in SEs"];
        let mut table = Table::new(caption, header).align([0], Align::Left);
        for (method, name) in METHODS {
            for (short, long) in self.regenerated.cells.iter().zip(&self.converged.cells) {
                let [regenerated, converged] =
                    [short, long].map(|cell| mean(cell, method, published.quantity, published.scale));
                let distance = distance(long, method, published);
                table.row([
                    name.into(),
                    long.cell.n.into(),
                    Cell::fixed(published.at(long.cell.n, method), decimals),
                    with_error(Some(regenerated)),
                    Cell::fixed(converged.value, decimals),
                    Cell::fixed(distance, 1).strong(distance.abs() > FAR),
                ]);
            }
        }
        table.note(format!(
            "The distance is published less converged, over the Monte Carlo SE of a mean of {REPLICATIONS} replications. \
             Beyond ±{FAR}, in bold, chance does not explain it; another choice of assumptions might."
        ));
        table
    }

    pub(super) fn findings(&self) -> Vec<String> {
        let cells = self.converged.cells.iter();
        let near = METHODS.map(|(method, name)| {
            format!(
                "for {name} at {}",
                sample_sizes(cells.clone(), |cell| distance(cell, method, &self.r2).abs() <= FAR)
            )
        });
        let largest = &self.converged.cells[cells.len() - 1];
        let n = largest.cell.n;
        let literal =
            self.no_signal.cells.last().map_or(f64::NAN, |cell| mean(cell, LM, Quantity::R2, 100.0).value);
        // No fit has a smaller RSS than LM, and none divides it by more than n.
        let below_floor = |cell: &CellResults| {
            let (n, p) = (cell.cell.n, cell.cell.p);
            self.errors.at(n, PCR) < self.errors.at(n, LM) * ((n - p - 1) as f64 / n as f64).sqrt()
        };
        let rankings = mean_rows(&self.converged).map(|(label, cells)| {
            let average = |method| {
                cells.iter().map(|cell| self.errors.at(cell.cell.n, method)).sum::<f64>() / cells.len() as f64
            };
            format!("{}: {}", label.to_lowercase(), in_order(average))
        });
        vec![
            format!(
                "Read literally, with X and y independent, LM's mean R² at n = {n} is {literal:.1}%. The paper prints {:.1}%.",
                self.r2.at(n, LM)
            ),
            format!(
                "Under our assumptions, Table 1 is within {FAR} Monte Carlo SEs {}. LM at n = {n} is {} SEs {}.",
                near.join("; "),
                number::fixed(distance(largest, LM, &self.r2).abs(), 1),
                if distance(largest, LM, &self.r2) < 0.0 { "too low" } else { "too high" }
            ),
            self.scatter_of_lm(),
            format!(
                "Table 2's PCR lies below √(RSS/n) of its LM at {}. No residual SE on the same data can.",
                sample_sizes(cells, below_floor)
            ),
            format!("Table 2 as published ranks the methods by {}.", rankings.join("; and by ")),
        ]
    }

    /// The χ² of Table 2's LM column about its expectation, at the σ that suits it best.
    fn scatter_of_lm(&self) -> String {
        let standardised = |cell: &CellResults| {
            let (spread, expected) =
                (spread(cell, LM, &self.errors), mean(cell, LM, Quantity::ResidualSe, 1.0).value);
            (self.errors.at(cell.cell.n, LM) / spread, expected / spread)
        };
        let rows: Vec<(f64, f64)> =
            self.converged.cells.iter().filter(|cell| !is_saturated(cell)).map(standardised).collect();
        let sum = |term: &dyn Fn(f64, f64) -> f64| {
            rows.iter().map(|&(published, expected)| term(published, expected)).sum::<f64>()
        };
        let sigma =
            sum(&|published, _| published * published) / sum(&|published, expected| published * expected);
        let (single, df) =
            (sum(&|published, expected| (published / sigma - expected).powi(2)), rows.len() as f64 - 1.0);
        let fits = |chi2: f64| if chi2 <= df + FAR * (2.0 * df).sqrt() { "fits" } else { "does not fit" };
        format!(
            "Table 2's LM column {} means of {REPLICATIONS} replications at any one σ (χ² = {:.0} on {df} df). It {} single draws (χ² = {single:.1}).",
            fits(single * REPLICATIONS),
            single * REPLICATIONS,
            fits(single),
        )
    }
}
