//! The paper's claims, each judged from a converged run.

use std::fmt;

use collinear_sim::{CellResults, Mean, Measure, Quantity};

use super::exhibits::mean_rows;
use super::wider::{error_table, pcr_beats_ridge};
use super::{
    LM, METHODS, PCR, RIDGE, Reproduction, average, in_order, is_positive, is_saturated, mean, sample_sizes,
    scaled,
};
use crate::study::with_error;
use crate::{Cell, Table, number};

const DEFINITIONS: [(Quantity, &str); 2] =
    [(Quantity::R2, "1 − RSS/TSS"), (Quantity::R2Explained, "the explained share")];

pub(super) struct Claim {
    pub statement: &'static str,
    pub verdict: Verdict,
    pub reason: String,
    pub evidence: Vec<Table>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    Holds,
    HoldsInPart,
    Fails,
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

impl Reproduction {
    pub(super) fn claims(&self) -> Vec<Claim> {
        vec![
            self.perfect_fit(),
            self.sign_of_collinearity(),
            self.settling(),
            self.extreme_r2("LM has the highest R²", [(LM, PCR), (LM, RIDGE)]),
            self.extreme_r2("Ridge has the lowest R²", [(LM, RIDGE), (PCR, RIDGE)]),
            self.ranking(),
            self.efficiency(),
        ]
    }

    fn perfect_fit(&self) -> Claim {
        let cell = &self.converged.cells[0];
        let median = |method| {
            cell.mean(method, Measure::Median(Quantity::PredictionMse)).map_or(f64::NAN, |it| it.value)
        };
        Claim {
            statement: "At n = 6, LM has R² = 100% and no error",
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

    fn sign_of_collinearity(&self) -> Claim {
        let cells = [&self.converged.cells[0], &self.independent.cells[0]];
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
            verdict: Verdict::of([collinear > independent]),
            reason: format!(
                "With independent predictors LM's R² at n = 6 is {independent:.0}%. Six coefficients can fit any six rows."
            ),
            evidence: vec![table],
        }
    }

    fn settling(&self) -> Claim {
        let cells = &self.converged.cells;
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
        let distance =
            |cell, method| Mean { value: excess(cell, method).value.abs(), ..excess(cell, method) };
        let grows = |from, to, method| {
            is_positive(average([distance(to, method), scaled(distance(from, method), -1.0)].into_iter()))
        };
        let (first, last) = (&cells[0], &cells[cells.len() - 1]);
        let settles = |method| {
            grows(last, first, method) && !cells.windows(2).any(|pair| grows(&pair[0], &pair[1], method))
        };
        let falls = METHODS.map(|(method, name)| {
            format!(
                "from {:.1} to {:.1} for {name}",
                distance(first, method).value,
                distance(last, method).value
            )
        });
        Claim {
            statement: "R² settles as n grows",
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
    fn extreme_r2(&self, statement: &'static str, pairs: [(usize, usize); 2]) -> Claim {
        let cells = self.converged.cells.iter();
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
            verdict: Verdict::of(
                cells.clone().flat_map(|cell| DEFINITIONS.map(|(quantity, _)| holds(cell, quantity))),
            ),
            reason: places.join(" "),
            evidence: vec![table],
        }
    }

    fn ranking(&self) -> Claim {
        let pairs = [(LM, PCR), (RIDGE, LM)];
        let gaps = |cells: &[&CellResults]| {
            pairs.map(|(a, b)| average(cells.iter().map(|cell| gap(cell, a, b, Quantity::ResidualSe))))
        };
        let caption = "Paired differences in residual SE; the claim needs both to be positive";
        let mut table = Table::new(caption, ["n", "LM − PCR", "RIDGE − LM"]);
        let by_size = self.converged.cells.iter().map(|cell| (cell.cell.n.to_string(), vec![cell]));
        for (label, cells) in by_size.chain(mean_rows(&self.converged)) {
            table.row([Cell::from(label)].into_iter().chain(gaps(&cells).map(|gap| with_error(Some(gap)))));
        }
        let rows = mean_rows(&self.converged);
        let orders = rows.each_ref().map(|(label, cells)| {
            let value = |method| {
                average(cells.iter().map(|cell| mean(cell, method, Quantity::ResidualSe, 1.0))).value
            };
            format!("{label}: {}.", in_order(value))
        });
        Claim {
            statement: "Table 2's error ranks PCR, then LM, then ridge",
            verdict: Verdict::of(rows.map(|(_, cells)| gaps(&cells).into_iter().all(is_positive))),
            reason: orders.join(" "),
            evidence: vec![table],
        }
    }

    fn efficiency(&self) -> Claim {
        let runs =
            [(&self.converged, "equal coefficients"), (&self.unfavourable, "β along the smallest component")];
        let losses = [Quantity::PredictionMse, Quantity::CoefMse];
        let places = runs.map(|(run, name)| {
            let cells = run.cells.iter().filter(|cell| !is_saturated(cell));
            let [prediction, coefficients] = losses.map(|loss| sample_sizes(cells.clone(), |cell| pcr_beats_ridge(cell, loss)));
            format!("With {name}, PCR predicts better at {prediction} and has better coefficients at {coefficients}.")
        });
        let cells = runs.iter().flat_map(|(run, _)| &run.cells);
        let tests = cells
            .clone()
            .filter(|cell| !is_saturated(cell))
            .flat_map(|cell| losses.map(|loss| pcr_beats_ridge(cell, loss)));
        Claim {
            statement: "PCR is more efficient than ridge",
            verdict: Verdict::of(tests),
            reason: format!(
                "{} (This leaves out n = 6, where mean errors need not exist.)",
                places.join(" ")
            ),
            evidence: losses.map(|loss| error_table(cells.clone(), loss)).into(),
        }
    }
}
