//! The three methods' means, and arithmetic on them.

use collinear_sim::{CellResults, Mean, Measure, Quantity};

/// Positions in the study.
pub const LM: usize = 0;
pub const PCR: usize = 1;
pub const RIDGE: usize = 2;
pub const METHODS: [(usize, &str); 3] = [(LM, "LM"), (PCR, "PCR"), (RIDGE, "RIDGE")];

/// A method's mean, times `scale`. Where every fit is exact, the residual SE is the paper's 0.
pub fn mean(cell: &CellResults, method: usize, quantity: Quantity, scale: f64) -> Mean {
    let exact_fit =
        Mean { value: if quantity == Quantity::ResidualSe { 0.0 } else { f64::NAN }, mcse: Some(0.0) };
    scaled(cell.mean(method, Measure::Mean(quantity)).unwrap_or(exact_fit), scale)
}

pub fn scaled(mean: Mean, scale: f64) -> Mean {
    Mean { value: mean.value * scale, mcse: mean.mcse.map(|mcse| mcse * scale.abs()) }
}

/// The mean of independent means.
pub fn average(means: impl Iterator<Item = Mean> + Clone) -> Mean {
    let variance: Option<f64> = means.clone().map(|mean| Some(mean.mcse?.powi(2))).sum();
    let total = Mean { value: means.clone().map(|mean| mean.value).sum(), mcse: variance.map(f64::sqrt) };
    scaled(total, (means.count() as f64).recip())
}

/// Whether it is above zero by more than two standard errors.
pub fn is_positive(mean: Mean) -> bool {
    mean.value > 2.0 * mean.mcse.unwrap_or(f64::INFINITY)
}

pub fn is_saturated(cell: &CellResults) -> bool {
    cell.cell.n == cell.cell.p + 1
}

/// The sample sizes that pass `test`, in words.
pub fn sample_sizes<'a>(
    cells: impl Iterator<Item = &'a CellResults> + Clone,
    test: impl Fn(&CellResults) -> bool,
) -> String {
    let passed: Vec<String> =
        cells.clone().filter(|cell| test(cell)).map(|cell| cell.cell.n.to_string()).collect();
    match passed.len() {
        0 => "no sample size".into(),
        count if count == cells.clone().count() => "every sample size".into(),
        count if count > 2 && cells.clone().skip_while(|cell| !test(cell)).all(&test) => {
            format!("n ≥ {}", passed[0])
        }
        count if count > 2 && cells.clone().take(count).all(&test) => format!("n ≤ {}", passed[count - 1]),
        _ => format!("n = {}", passed.join(", ")),
    }
}
