//! Figures of coefficients, residuals and errors.

use collinear_core::{Score, t_critical};

use super::profile::{Effect, Profile};
use super::{change_per_sd, spread};
use crate::analysis::Subject;
use crate::analysis::bad_rows::BadRows;
use crate::number::count;
use crate::{Axis, Figure, Panel, Point, Series};

/// More points than this only blacken a scatter plot.
pub(super) const MOST_POINTS: usize = 2000;

/// Each method's slopes times their predictors' standard deviations. `level` names the level of their
/// intervals, if they have any.
pub fn coefficients(subject: &Subject, methods: &[(&str, Vec<Effect>)], level: Option<String>) -> Figure {
    let intervals = level.map_or(String::new(), |level| format!(", with {level} confidence intervals"));
    let caption = format!("Each coefficient times its predictor's standard deviation{intervals}.");
    let label = match methods {
        [_] => change_per_sd(subject),
        _ => "Change per SD".into(),
    };
    Profile { name: "coefficients", caption, label, reference: 0.0 }.draw(subject.terms, methods)
}

/// From pairs of an observed and a predicted value.
pub fn predicted(response: &str, pairs: &[(f64, f64)], mut caption: String) -> Figure {
    let mut pairs = pairs.to_vec();
    // Thinning by the errors' rank keeps their distribution and their extremes.
    pairs.sort_unstable_by(|a, b| (a.0 - a.1).total_cmp(&(b.0 - b.1)));
    let shown = spread(pairs.len(), MOST_POINTS);
    caption += " A perfect prediction lies on the line.";
    if shown.len() < pairs.len() {
        caption += &format!(" These are {} of {}.", count(shown.len() as u64), count(pairs.len() as u64));
    }
    let [across, up] = ["Observed", "Predicted"].map(|kind| Axis::linear(format!("{kind} {response}")));
    let panel =
        Panel::new(across, up).diagonal().series(Series::points("", shown.into_iter().map(|i| pairs[i])));
    Figure::new("predicted", caption).panel(panel).panel_size(340, 340)
}

pub fn residuals(subject: &Subject, fitted: &[f64]) -> Figure {
    let (y, response) = (subject.y(), subject.response_name());
    let mut rows: Vec<(f64, f64)> = y.iter().zip(fitted).map(|(y, &fitted)| (fitted, y - fitted)).collect();
    rows.sort_unstable_by(|a, b| a.1.total_cmp(&b.1));
    // Thinning by the residuals' rank keeps their distribution and their extremes.
    let (mut shown, n) = (spread(rows.len(), MOST_POINTS), rows.len() as f64);
    let rank = |row: usize| rows.partition_point(|it| it.1 < y[row] - fitted[row]);
    let named: Vec<_> =
        BadRows::of(subject).labels().into_iter().map(|(row, label)| (rank(row), label)).collect();
    shown.extend(named.iter().map(|it| it.0));
    shown.sort_unstable();
    shown.dedup();
    let labels = |point: &dyn Fn(usize) -> (f64, f64)| {
        named.iter().map(|(i, label)| (point(*i), label.clone())).collect::<Vec<_>>()
    };
    let scatter = |point: &dyn Fn(usize, f64, f64) -> (f64, f64)| {
        Series::points("", shown.iter().map(|&i| point(i, rows[i].0, rows[i].1)))
    };
    let diagonal = |ends: [(f64, f64); 2]| Series::line("", ends).faint();
    let (low, high) =
        fitted.iter().fold((f64::NAN, f64::NAN), |(low, high), &it| (low.min(it), high.max(it)));
    let quantile = |i: usize| normal_quantile((i as f64 + 0.625) / (n + 0.25));
    let (reach, size) = (quantile(0), (rows.iter().map(|row| row.1 * row.1).sum::<f64>() / n).sqrt());

    let panels = [
        Panel::new(Axis::linear("Fitted"), Axis::linear(response))
            .title("Observed against fitted")
            .series(diagonal([(low, low), (high, high)]))
            .series(scatter(&|_, fitted, residual| (fitted, fitted + residual)))
            .labels(labels(&|i| (rows[i].0, rows[i].0 + rows[i].1))),
        Panel::new(Axis::linear("Fitted"), Axis::linear("Residual"))
            .title("Residuals against fitted")
            .horizontal_line(0.0, "")
            .series(scatter(&|_, fitted, residual| (fitted, residual)))
            .labels(labels(&|i| rows[i])),
        Panel::new(Axis::linear("Normal quantile"), Axis::linear("Residual"))
            .title("Normal Q–Q")
            .series(diagonal([(reach, reach * size), (-reach, -reach * size)]))
            .series(scatter(&|i, _, residual| (quantile(i), residual)))
            .labels(labels(&|i| (quantile(i), rows[i].1))),
    ];
    let mut caption = String::from(
        "Residuals. A curve, a funnel or heavy tails would make prediction intervals less reliable.",
    );
    if shown.len() < rows.len() {
        caption +=
            &format!(" These are {} of the {} rows.", count(shown.len() as u64), count(rows.len() as u64));
    }
    Figure::new("residuals", caption).panels(panels).panel_size(235, 235)
}

fn normal_quantile(share: f64) -> f64 {
    t_critical((2.0 * share - 1.0).abs(), f64::INFINITY).unwrap_or(0.0).copysign(share - 0.5)
}

/// The last score is the baseline's, which would squeeze the differences between the others.
pub fn errors(subject: &Subject, scores: &[(&str, &Score)]) -> Figure {
    let panel = |label: String, scores: &[(&str, &Score)], measure: fn(&Score) -> (f64, f64)| {
        let points = scores.iter().zip(0..).map(|((_, score), place)| {
            let (value, error) = measure(score);
            Point::new(value, f64::from(place)).between(value - 2.0 * error, value + 2.0 * error)
        });
        Panel::new(Axis::linear(label).including(0.0), Axis::categories("", scores.iter().map(|it| it.0)))
            .series(Series::points("", points))
    };
    let methods = &scores[..scores.len().saturating_sub(1)];
    let panels = [
        panel(format!("RMSE of {}", subject.response_name()), scores, |it| (it.rmse, it.std_error))
            .title("Error"),
        panel("RMSE above the best".into(), methods, |it| (it.excess, it.excess_std_error))
            .title("Paired difference")
            .vertical_line(0.0, ""),
    ];
    let caption = "Cross-validated error, with bars of two standard errors. The paired differences decide between methods.";
    Figure::new("errors", caption).panels(panels).panel_size(340, 170)
}
