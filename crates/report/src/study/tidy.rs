//! The results as tidy CSV, at full precision.

use collinear_sim::{CellResults, Estimate, Measure, Replay, Results, Standing, Study};

use crate::document::csv::Csv;
use crate::escape::spreadsheet;
use crate::number;

/// A row for each cell, estimator and measure.
pub fn results_csv(results: &Results) -> String {
    let columns = [
        "estimate",
        "mcse",
        "replications",
        "undefined",
        "exact",
        "fallbacks",
        "k_zero",
        "k_infinite",
        "note",
    ];
    tidy(results, columns, |cell, estimate| {
        let events = cell.events[estimate.estimator];
        Some([
            exact(estimate.mean.map(|mean| mean.value)),
            exact(estimate.mean.and_then(|mean| mean.mcse)),
            estimate.replications.to_string(),
            estimate.undefined.to_string(),
            exact(estimate.exact),
            events.fallbacks.to_string(),
            events.k_zero.to_string(),
            events.k_infinite.to_string(),
            estimate.note.map(|note| note.to_string()).unwrap_or_default(),
        ])
    })
}

/// For each cell and loss, each estimator's paired difference from the best.
pub fn comparisons_csv(results: &Results) -> String {
    tidy(results, ["standing", "excess", "mcse"], |_, estimate| {
        Some(match estimate.standing? {
            Standing::Best => ["best", "0", "0"].map(String::from),
            Standing::Tied(excess) => ["tied".into(), exact(Some(excess.value)), exact(excess.mcse)],
            Standing::Worse(excess) => ["worse".into(), exact(Some(excess.value)), exact(excess.mcse)],
        })
    })
}

fn exact(value: Option<f64>) -> String {
    value.map(number::exact).unwrap_or_default()
}

fn tidy<const N: usize>(
    results: &Results,
    columns: [&str; N],
    row: impl Fn(&CellResults, &Estimate) -> Option<[String; N]>,
) -> String {
    let keys = results.study.keys();
    let names: Vec<String> = results.study.estimators().iter().map(|it| spreadsheet(&it.name)).collect();
    let mut csv = Csv::new(keys.iter().map(|key| key.name()).chain(["estimator", "measure"]).chain(columns));
    for cell in &results.cells {
        let levels: Vec<String> = keys.iter().map(|&key| spreadsheet(&cell.cell.label(key))).collect();
        for estimate in &cell.estimates {
            let (Some(values), measure) = (row(cell, estimate), estimate.measure.to_string()) else {
                continue;
            };
            csv.row(levels.iter().chain([&names[estimate.estimator], &measure]).chain(&values));
        }
    }
    csv.text()
}

/// One replication's rows, with the response `y` first.
pub fn replayed_data_csv(replay: &Replay) -> String {
    let is_free = |name: &String| !replay.names.contains(name);
    let response = (0..).map(|underscores| format!("y{}", "_".repeat(underscores))).find(is_free);
    let mut csv = Csv::new(response.iter().chain(&replay.names).map(String::as_str));
    for (y, x) in replay.y.iter().zip(replay.x.row_iter()) {
        csv.row([y].into_iter().chain(x.iter()).map(|&value| number::exact(value)));
    }
    csv.text()
}

/// The true coefficients, then each estimator's coefficients and measures in one replication.
pub fn replayed_fits_csv(study: &Study, replay: &Replay) -> String {
    let mut csv = Csv::new(["estimator", "term", "value"]);
    let terms = || ["(Intercept)".into()].into_iter().chain(replay.names.iter().cloned());
    let mut add = |name: &str, rows: &mut dyn Iterator<Item = (String, f64)>| {
        rows.for_each(|(term, value)| csv.row([spreadsheet(name), spreadsheet(&term), number::exact(value)]));
    };
    add("(truth)", &mut terms().zip([0.0].into_iter().chain(replay.beta.iter().copied())));
    for (estimator, fit) in study.estimators().iter().zip(&replay.fits) {
        let coefficients = terms().zip([fit.intercept].into_iter().chain(fit.slopes.iter().copied()));
        let scores = fit.scores.iter().map(|&(quantity, value)| (Measure::Mean(quantity).to_string(), value));
        add(&estimator.name, &mut coefficients.chain(scores));
    }
    csv.text()
}
