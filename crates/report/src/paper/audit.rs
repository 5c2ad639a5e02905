//! How far the published numbers are from those of the method as we read it.

use collinear_sim::{CellResults, Measure, Quantity};

use super::efficiency::Winner;
use super::means::{LM, METHODS, PCR, is_saturated, mean, sample_sizes};
use super::published::Published;
use super::ranking;
use super::runs::Runs;
use crate::study::tables::with_error;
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

pub(super) fn add_to(document: &mut Document, runs: &Runs) {
    document.heading("Published against regenerated").bullets(findings(runs));
    document.table(side_by_side(runs, "Table 1: mean R² in percent", &runs.r2, 2));
    document.table(side_by_side(runs, "Table 2, read as the mean residual standard error", &runs.errors, 4));

    let header = ["n", "Published LM", "LM", "p/(n−1)", "PCR", "RIDGE"];
    let mut table = Table::new("Mean R² in percent, with X and y independent standard normal", header);
    for cell in &runs.no_signal.cells {
        let [lm, pcr, ridge] =
            METHODS.map(|(method, _)| with_error(Some(mean(cell, method, Quantity::R2, 100.0))));
        let exact =
            cell.estimate(LM, Measure::Mean(Quantity::R2)).and_then(|it| it.exact).unwrap_or(f64::NAN);
        table.row([
            cell.cell.n.into(),
            Cell::fixed(runs.r2.at(cell.cell.n, LM), 2),
            lm,
            Cell::fixed(100.0 * exact, 2),
            pcr,
            ridge,
        ]);
    }
    document.subheading("The literal reading, with no signal").table(table);
}

fn side_by_side(runs: &Runs, caption: &str, published: &Published, decimals: usize) -> Table {
    let header = ["Method", "n", "Published", "Regenerated (SE)", "Converged", "Distance in SEs"];
    let mut table = Table::new(caption, header).align([0], Align::Left);
    for (method, name) in METHODS {
        for (short, long) in runs.regenerated.cells.iter().zip(&runs.converged.cells) {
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

/// One method's range of R² in Table 1 and in our run, without the saturated cell.
struct Gap {
    method: &'static str,
    published: String,
    ours: String,
}

impl Gap {
    fn largest(runs: &Runs) -> Self {
        let cells = runs.converged.cells.iter().filter(|cell| !is_saturated(cell));
        let published = |method| cells.clone().map(move |cell| runs.r2.at(cell.cell.n, method));
        let ours =
            |method, definition| cells.clone().map(move |cell| mean(cell, method, definition, 100.0).value);
        let size = |method| {
            published(method).zip(ours(method, Quantity::R2)).map(|(a, b)| (a - b).abs()).sum::<f64>()
        };
        let (method, name) =
            METHODS.into_iter().max_by(|a, b| size(a.0).total_cmp(&size(b.0))).unwrap_or(METHODS[LM]);
        let range = |values: Vec<f64>| {
            [f64::min, f64::max]
                .map(|end| format!("{:.0}%", values.iter().copied().fold(f64::NAN, end)))
                .join(" to ")
        };
        Self {
            method: if name == "RIDGE" { "ridge" } else { name },
            published: range(published(method).collect()),
            ours: range(ours(method, Quantity::R2).chain(ours(method, Quantity::R2Explained)).collect()),
        }
    }
}

pub(super) fn headlines(runs: &Runs) -> [String; 3] {
    let (Gap { method, published, ours }, winners) = (Gap::largest(runs), runs.sweep.all_winners());
    let wins = winners.iter().filter(|&&it| it == Winner::Pcr).count();
    [
        format!("The largest gap is {method}'s R²: {published} in the paper, {ours} as we read its method."),
        format!(
            "PCR is {} more efficient: across correlations, rules and β it wins {wins} of {} settings.",
            if wins == winners.len() { "always" } else { "not always" },
            winners.len(),
        ),
        format!(
            "Table 2 is never defined. Read as prediction error, its order {} for n ≥ 10.",
            if ranking::agrees(runs, Quantity::PredictionMse) { "holds" } else { "does not hold" }
        ),
    ]
}

pub(super) fn findings(runs: &Runs) -> Vec<String> {
    let cells = runs.converged.cells.iter();
    let near = METHODS.map(|(method, name)| {
        format!(
            "for {name} at {}",
            sample_sizes(cells.clone(), |cell| distance(cell, method, &runs.r2).abs() <= FAR)
        )
    });
    let largest = &runs.converged.cells[cells.len() - 1];
    let n = largest.cell.n;
    let literal =
        runs.no_signal.cells.last().map_or(f64::NAN, |cell| mean(cell, LM, Quantity::R2, 100.0).value);
    // No fit has a smaller RSS than LM, and none divides it by more than n.
    let below_floor = |cell: &CellResults| {
        let (n, p) = (cell.cell.n, cell.cell.p);
        runs.errors.at(n, PCR) < runs.errors.at(n, LM) * ((n - p - 1) as f64 / n as f64).sqrt()
    };
    let Gap { method, published, ours } = Gap::largest(runs);
    vec![
        format!(
            "The largest gap is {method}'s R². For n ≥ 10 the paper prints {published}, and we get {ours} under either \
             definition."
        ),
        format!(
            "If the paper's standard normal data include y, so that it is independent of X, LM's mean R² at n = {n} is {literal:.1}%. The paper prints {:.1}%.",
            runs.r2.at(n, LM)
        ),
        format!(
            "Under our assumptions, Table 1 is within {FAR} Monte Carlo SEs {}. LM at n = {n} is {} SEs {}.",
            near.join("; "),
            number::fixed(distance(largest, LM, &runs.r2).abs(), 1),
            if distance(largest, LM, &runs.r2) < 0.0 { "too low" } else { "too high" }
        ),
        scatter_of_lm(runs),
        format!(
            "On that reading, its PCR column lies below √(RSS/n) of its LM at {}, which no residual SE on the same data can. That may count against our reading, and not against the paper.",
            sample_sizes(cells, below_floor)
        ),
    ]
}

/// The χ² of Table 2's LM column about its expectation, at the σ that suits it best.
fn scatter_of_lm(runs: &Runs) -> String {
    let standardised = |cell: &CellResults| {
        let (spread, expected) =
            (spread(cell, LM, &runs.errors), mean(cell, LM, Quantity::ResidualSe, 1.0).value);
        (runs.errors.at(cell.cell.n, LM) / spread, expected / spread)
    };
    let rows: Vec<(f64, f64)> =
        runs.converged.cells.iter().filter(|cell| !is_saturated(cell)).map(standardised).collect();
    let sum = |term: &dyn Fn(f64, f64) -> f64| {
        rows.iter().map(|&(published, expected)| term(published, expected)).sum::<f64>()
    };
    let sigma = sum(&|published, _| published * published) / sum(&|published, expected| published * expected);
    let (single, df) =
        (sum(&|published, expected| (published / sigma - expected).powi(2)), rows.len() as f64 - 1.0);
    let fits = |chi2: f64| if chi2 <= df + FAR * (2.0 * df).sqrt() { "fits" } else { "does not fit" };
    format!(
        "If Table 2 is a residual SE, its LM column {} means of {REPLICATIONS} replications at any one σ (χ² = {:.0} on {df} df). It {} single draws (χ² = {single:.1}).",
        fits(single * REPLICATIONS),
        single * REPLICATIONS,
        fits(single),
    )
}
