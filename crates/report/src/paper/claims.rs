//! The paper's claims, each judged from a converged run.

use std::fmt;

use collinear_sim::{CellResults, Mean, Measure, Quantity};

use super::efficiency::Winner;
use super::means::{LM, METHODS, PCR, RIDGE, average, is_positive, mean, sample_sizes, scaled};
use super::ranking;
use super::runs::Runs;
use super::wider::error_table;
use crate::study::tables::with_error;
use crate::{Cell, Table, number};

const DEFINITIONS: [(Quantity, &str); 2] =
    [(Quantity::R2, "1 − RSS/TSS"), (Quantity::R2Explained, "the explained share")];

pub(super) struct Claim {
    /// In our words.
    pub statement: &'static str,
    /// In the paper's, letter for letter.
    pub quotation: &'static str,
    pub verdict: Verdict,
    pub reason: String,
    pub evidence: Vec<Table>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    Holds,
    HoldsInPart,
    Fails,
    /// The paper does not say what it measured.
    Untestable,
}

impl Verdict {
    fn of(tests: impl IntoIterator<Item = bool>) -> Self {
        let tests: Vec<bool> = tests.into_iter().collect();
        match (tests.contains(&true), tests.contains(&false)) {
            (true, false) => Self::Holds,
            (true, true) => Self::HoldsInPart,
            (false, _) => Self::Fails,
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Holds => "Holds",
            Self::HoldsInPart => "Holds in part",
            Self::Fails => "Does not hold",
            Self::Untestable => "Cannot be tested as printed",
        })
    }
}

/// `a` less `b`, paired. Against a cell of only exact fits, it is against the paper's 0.
fn gap(cell: &CellResults, a: usize, b: usize, quantity: Quantity) -> Mean {
    cell.difference(a, b, quantity).unwrap_or_else(|| {
        let both = [mean(cell, a, quantity, 2.0), mean(cell, b, quantity, -2.0)];
        average(both.into_iter())
    })
}

fn exact_share(cell: &CellResults) -> f64 {
    let exact = cell.estimate(LM, Measure::Mean(Quantity::ResidualSe)).map_or(0, |it| it.undefined);
    exact as f64 / cell.replications as f64
}

pub(super) fn all(runs: &Runs) -> Vec<Claim> {
    vec![
        perfect_fit(runs),
        sign_of_collinearity(runs),
        settling(runs),
        extreme_r2(
            runs,
            "LM has the highest R²",
            "the linear regression method recorded the highest R-square value",
            [(LM, PCR), (LM, RIDGE)],
        ),
        extreme_r2(
            runs,
            "Ridge has the lowest R²",
            "the Ridge regression method recorded the least R-square value",
            [(LM, RIDGE), (PCR, RIDGE)],
        ),
        order_of_errors(runs),
        efficiency(runs),
    ]
}

fn perfect_fit(runs: &Runs) -> Claim {
    let cell = &runs.converged.cells[0];
    let median =
        |method| cell.mean(method, Measure::Median(Quantity::PredictionMse)).map_or(f64::NAN, |it| it.value);
    Claim {
        statement: "At n = 6, LM has R² = 100% and no error",
        quotation: "the R-square value for the linear regression method with is 100% and the standard error of the predicted value being zero",
        verdict: Verdict::of([mean(cell, LM, Quantity::R2, 1.0).value == 1.0, exact_share(cell) == 1.0]),
        reason: format!(
            "LM fits its own rows exactly in {} of replications. On new rows its mean squared error is infinite; \
             the median is {:.2}, against {:.2} for PCR and {:.2} for ridge.",
            number::percent(exact_share(cell), 0),
            median(LM),
            median(PCR),
            median(RIDGE),
        ),
        evidence: Vec::new(),
    }
}

fn sign_of_collinearity(runs: &Runs) -> Claim {
    let cells = [&runs.converged.cells[0], &runs.independent.cells[0]];
    let mut table = Table::new("LM at n = p + 1", ["Correlation", "Mean R² (%)", "Exact fits"]);
    let [collinear, independent] = cells.map(|cell| {
        let r2 = mean(cell, LM, Quantity::R2, 100.0).value;
        table.row([
            cell.cell.correlation.unwrap_or(0.0).to_string(),
            number::fixed(r2, 2),
            number::percent(exact_share(cell), 0),
        ]);
        r2
    });
    Claim {
        statement: "That perfect fit shows multicollinearity",
        quotation: "the multicollinearity is very presence and evident on the R-square value",
        verdict: Verdict::of([collinear > independent]),
        reason: format!(
            "With independent predictors LM's R² at n = 6 is {independent:.0}%. Six coefficients can fit any six rows."
        ),
        evidence: vec![table],
    }
}

fn settling(runs: &Runs) -> Claim {
    let cells = &runs.converged.cells;
    let population = 100.0 * cells[0].cell.population_r2.unwrap_or(f64::NAN);
    let excess = |cell, method| {
        let r2 = mean(cell, method, Quantity::R2, 100.0);
        Mean { value: r2.value - population, ..r2 }
    };
    let mut table =
        Table::new("Mean R² less the population's, in percentage points", ["n", "LM", "PCR", "RIDGE"]);
    for cell in cells {
        table.row(
            [Cell::from(cell.cell.n)]
                .into_iter()
                .chain(METHODS.map(|(method, _)| with_error(Some(excess(cell, method))))),
        );
    }
    let distance = |cell, method| Mean { value: excess(cell, method).value.abs(), ..excess(cell, method) };
    let grows = |from, to, method| {
        is_positive(average([distance(to, method), scaled(distance(from, method), -1.0)].into_iter()))
    };
    let (first, last) = (&cells[0], &cells[cells.len() - 1]);
    let settles = |method| {
        grows(last, first, method) && !cells.windows(2).any(|pair| grows(&pair[0], &pair[1], method))
    };
    let falls = METHODS.map(|(method, name)| {
        format!("from {:.1} to {:.1} for {name}", distance(first, method).value, distance(last, method).value)
    });
    Claim {
        statement: "R² settles as n grows",
        quotation: "as the sample size increases, the R-square value tends to normalize",
        verdict: Verdict::of(METHODS.map(|(method, _)| settles(method))),
        reason: format!(
            "Between n = {} and {}, its distance in points from the population's {population:.0}% goes {}.",
            first.cell.n,
            last.cell.n,
            falls.join(", ")
        ),
        evidence: vec![table],
    }
}

/// The claim is that, in each pair, the first method has the higher R².
fn extreme_r2(
    runs: &Runs,
    statement: &'static str,
    quotation: &'static str,
    pairs: [(usize, usize); 2],
) -> Claim {
    let cells = runs.converged.cells.iter();
    let holds =
        |cell: &CellResults, quantity| pairs.iter().all(|&(a, b)| is_positive(gap(cell, a, b, quantity)));
    let columns = DEFINITIONS.iter().flat_map(|&(quantity, _)| pairs.map(|(a, b)| (a, b, quantity)));
    let heading = |(a, b, quantity): (usize, usize, _)| {
        format!(
            "{} − {}{}",
            METHODS[a].1,
            METHODS[b].1,
            if quantity == Quantity::R2 { "" } else { ", explained" }
        )
    };
    let header = ["n".into()].into_iter().chain(columns.clone().map(heading));
    let mut table = Table::new("Paired differences in R², in percentage points (Monte Carlo SE)", header);
    for cell in cells.clone() {
        let gaps = columns
            .clone()
            .map(|(a, b, quantity)| with_error(Some(scaled(gap(cell, a, b, quantity), 100.0))));
        table.row([Cell::from(cell.cell.n)].into_iter().chain(gaps));
    }
    let places = DEFINITIONS.map(|(quantity, name)| {
        format!(
            "With R² as {name}, it holds at {}.",
            sample_sizes(cells.clone(), |cell| holds(cell, quantity))
        )
    });
    Claim {
        statement,
        quotation,
        verdict: Verdict::of(
            cells.clone().flat_map(|cell| DEFINITIONS.map(|(quantity, _)| holds(cell, quantity))),
        ),
        reason: places.join(" "),
        evidence: vec![table],
    }
}

fn order_of_errors(runs: &Runs) -> Claim {
    Claim {
        statement: "Table 2's error ranks PCR, then LM, then ridge",
        quotation: "the PCR method has the least standard deviation value across the observed sample size followed by \
                    the linear model and then the ridge regression method",
        verdict: Verdict::Untestable,
        reason: ranking::reason(runs),
        evidence: vec![ranking::table(runs)],
    }
}

fn efficiency(runs: &Runs) -> Claim {
    let cells = runs.converged.cells.iter().chain(&runs.unfavourable.cells);
    let at_our_correlation =
        [Quantity::PredictionMse, Quantity::CoefMse].map(|loss| error_table(cells.clone(), loss));
    Claim {
        statement: "PCR is more efficient than ridge",
        quotation: "the principal component regression methods is relatively efficient for solving multicollinearity \
                    problems",
        verdict: Verdict::of(runs.sweep.all_winners().into_iter().map(|winner| winner == Winner::Pcr)),
        reason: runs.sweep.reason(),
        evidence: [runs.sweep.table()].into_iter().chain(at_our_correlation).collect(),
    }
}
