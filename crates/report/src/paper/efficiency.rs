//! Where PCR is more efficient than ridge, across what the paper leaves open.

use collinear_sim::{Beta, CellResults, Measure, Quantity, Results};

use super::means::is_positive;
use crate::study::tables::with_error;
use crate::study::words::title;
use crate::{Axis, Cell, Figure, Panel, Table, Tile, number};

/// Positions in the study. Every estimator after ridge is PCR, and the first has the main study's rule.
const RIDGE: usize = 0;
const OUR_RULE: usize = 1;
const LOSSES: [Quantity; 2] = [Quantity::PredictionMse, Quantity::CoefMse];
const DIRECTIONS: [(Beta, &str); 2] =
    [(Beta::Equal, "equal coefficients"), (Beta::Trailing, "β along the smallest component")];

/// Which method has the smaller error, in a set of paired comparisons.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Winner {
    Pcr,
    Ridge,
    Neither,
}

impl Winner {
    fn of(cell: &CellResults, rule: usize, loss: Quantity) -> Self {
        let exceeds = |a, b| cell.difference(a, b, loss).is_some_and(is_positive);
        match (exceeds(RIDGE, rule), exceeds(rule, RIDGE)) {
            (true, _) => Self::Pcr,
            (_, true) => Self::Ridge,
            _ => Self::Neither,
        }
    }

    fn throughout(winners: impl Iterator<Item = Self>) -> Self {
        winners.reduce(|a, b| if a == b { a } else { Self::Neither }).unwrap_or(Self::Neither)
    }

    fn legend(self) -> &'static str {
        match self {
            Self::Pcr => "PCR is better at every n",
            Self::Ridge => "Ridge is better at every n",
            Self::Neither => "It depends on n, or they tie",
        }
    }
}

/// The run of `sensitivity.toml`.
pub struct Sweep(pub Results);

impl Sweep {
    fn rules(&self) -> std::ops::Range<usize> {
        OUR_RULE..self.0.study.estimators().len()
    }

    fn correlations(&self) -> Vec<f64> {
        let mut correlations: Vec<f64> = self.0.cells.iter().filter_map(|it| it.cell.correlation).collect();
        correlations.sort_by(f64::total_cmp);
        correlations.dedup();
        correlations
    }

    /// One for each sample size.
    fn cells(&self, beta: &Beta, correlation: f64) -> Vec<&CellResults> {
        self.0
            .cells
            .iter()
            .filter(|it| it.cell.beta == *beta && it.cell.correlation == Some(correlation))
            .collect()
    }

    /// The winner on both errors, for each correlation, sample size and rule.
    fn winners(&self, beta: &Beta) -> Vec<Winner> {
        let settings = self.0.cells.iter().filter(|it| it.cell.beta == *beta);
        let winner =
            |cell, rule| Winner::throughout(LOSSES.into_iter().map(|loss| Winner::of(cell, rule, loss)));
        settings.flat_map(|cell| self.rules().map(move |rule| winner(cell, rule))).collect()
    }

    pub fn all_winners(&self) -> Vec<Winner> {
        DIRECTIONS.iter().flat_map(|(beta, _)| self.winners(beta)).collect()
    }

    pub fn reason(&self) -> String {
        let counts = DIRECTIONS.map(|(beta, name)| {
            let winners = self.winners(&beta);
            let count = |winner| winners.iter().filter(|&&it| it == winner).count();
            format!(
                "With {name}, PCR wins {} of {} and ridge {}.",
                count(Winner::Pcr),
                winners.len(),
                count(Winner::Ridge)
            )
        });
        let reversals = self.correlations().into_iter().filter_map(|correlation| {
            let cells = self.cells(&Beta::Equal, correlation).into_iter();
            let lost = cells.filter(|cell| Winner::of(cell, OUR_RULE, Quantity::CoefMse) == Winner::Ridge);
            let sizes: Vec<String> = lost.map(|it| it.cell.n.to_string()).collect();
            (!sizes.is_empty()).then(|| format!("at correlation {correlation} (n = {})", sizes.join(", ")))
        });
        format!(
            "We vary the correlation, the rule for components and n; a method wins a setting if both its errors \
             are smaller. {} With equal coefficients and our own rule, ridge has the better coefficients {}. The \
             paper gives no correlation, and LM's R² cannot tell one from another.",
            counts.join(" "),
            reversals.reduce(|a, b| format!("{a} and {b}")).unwrap_or("nowhere".into()),
        )
    }

    pub fn figure(&self) -> Figure {
        let (correlations, estimators) = (self.correlations(), self.0.study.estimators());
        let panel = |beta: &Beta, direction: &str, loss| {
            let places =
                self.rules().flat_map(|rule| (0..correlations.len()).map(move |column| (rule, column)));
            let tiles = places.map(|(rule, column)| {
                let cells = self.cells(beta, correlations[column]);
                let winner = Winner::throughout(cells.iter().map(|cell| Winner::of(cell, rule, loss)));
                let error =
                    |cell: &CellResults, a| cell.mean(a, Measure::Mean(loss)).map_or(f64::NAN, |it| it.value);
                let ratios = cells.iter().map(|cell| error(cell, rule) / error(cell, RIDGE));
                let ends = [f64::min, f64::max].map(|end| ratios.clone().fold(f64::NAN, end));
                let label =
                    ends.map(|it| number::fixed(it, if it < 2.0 { 2 } else { usize::from(it < 10.0) }));
                let label = if ends[1] < 0.01 { "< 0.01".into() } else { label.join("–") };
                Tile { column, row: rule - OUR_RULE, category: winner.legend().into(), label }
            });
            let x = Axis::categories("Correlation", correlations.iter().map(f64::to_string));
            let y = Axis::categories("PCR's components", self.rules().map(|rule| &estimators[rule].name));
            Panel::new(x, y).title(format!("{}, {direction}", title(Measure::Mean(loss)))).tiles(tiles)
        };
        let panels = DIRECTIONS.iter().flat_map(|(beta, name)| LOSSES.map(|loss| panel(beta, name, loss)));
        let sizes: Vec<String> =
            self.cells(&Beta::Equal, correlations[0]).iter().map(|it| it.cell.n.to_string()).collect();
        let caption = format!(
            "Figure 3. Where PCR is more efficient than ridge. Each tile gives the least and the greatest ratio of PCR's \
             mean error to ridge's over n = {}, so that a ratio below 1 favours PCR. The top row has the rule of \
             Tables 1 and 2.",
            sizes.join(", ")
        );
        Figure::new("figure3", caption)
            .title("PCR's error as a multiple of ridge's")
            .panels(panels)
            .style_order([Winner::Pcr, Winner::Ridge].map(Winner::legend))
            .panel_size(360, 180)
    }

    /// The numbers behind the top row of the figure's upper panels.
    pub fn table(&self) -> Table {
        let caption = "Mean errors with equal coefficients and our rule for components (Monte Carlo SE)";
        let header = [
            "Correlation",
            "n",
            "PCR, prediction",
            "RIDGE, prediction",
            "PCR, coefficients",
            "RIDGE, coefficients",
        ];
        let mut table = Table::new(caption, header);
        for correlation in self.correlations() {
            for cell in self.cells(&Beta::Equal, correlation) {
                let errors = LOSSES.into_iter().flat_map(|loss| {
                    [(OUR_RULE, Winner::Pcr), (RIDGE, Winner::Ridge)].map(|(a, winner)| {
                        with_error(cell.mean(a, Measure::Mean(loss)))
                            .strong(Winner::of(cell, OUR_RULE, loss) == winner)
                    })
                });
                table
                    .row([correlation.to_string().into(), Cell::from(cell.cell.n)].into_iter().chain(errors));
            }
        }
        table.note("The smaller of a pair is in bold, if the paired difference exceeds two of its SEs.");
        table
    }
}
