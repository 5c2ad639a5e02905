//! The bad rows among the others.

use collinear_core::Variable;
use collinear_core::faer::Mat;

use super::spread;
use crate::analysis::bad_rows::BadRows;
use crate::analysis::subject::Subject;
use crate::{Axis, Figure, Panel, Series};

const MOST_POINTS: usize = 1500;
const MOST_PANELS: usize = 4;

/// Each column that is to blame, against the one that follows it most closely in the other rows.
pub fn bad_rows(subject: &Subject) -> Option<Figure> {
    let bad = BadRows::of(subject);
    let labels = bad.labels();
    let outlier_at = |row: usize| bad.outliers.binary_search_by_key(&row, |it| it.row).ok();
    let ordinary: Vec<usize> =
        spread(subject.x.nrows(), MOST_POINTS).into_iter().filter(|&row| outlier_at(row).is_none()).collect();
    let value = |row: usize, variable| match variable {
        Variable::Predictor(j) => subject.x[(row, j)],
        Variable::Response => subject.y()[row],
        Variable::Weight => subject.weight(row),
    };
    let closeness = |a: Variable, b: Variable| {
        let pair = Mat::from_fn(ordinary.len(), 2, |i, j| value(ordinary[i], [a, b][j]));
        // One level of a category makes a poor axis, so it is the last choice.
        let is_level = pair.col(1).iter().all(|&it| it == 0.0 || it == 1.0);
        collinear_core::correlations(pair.as_ref()).map_or(0.0, |it| it[(0, 1)].abs().max(0.0))
            - f64::from(is_level)
    };
    let mut blamed: Vec<Variable> =
        labels.iter().filter_map(|it| Some(bad.outliers[outlier_at(it.0)?].variable)).collect();
    blamed.sort_unstable();
    blamed.dedup();
    let panel = |&variable: &Variable| {
        let others = (0..subject.x.ncols()).map(Variable::Predictor);
        let others = others
            .chain((!subject.y().is_empty()).then_some(Variable::Response))
            .filter(|&it| it != variable);
        let partner =
            others.map(|other| (other, closeness(variable, other))).max_by(|a, b| a.1.total_cmp(&b.1))?.0;
        let point = |row: usize| (value(row, partner), value(row, variable));
        let is_blamed = |row: usize| outlier_at(row).is_some_and(|it| bad.outliers[it].variable == variable);
        let own: Vec<usize> = bad.outliers.iter().map(|it| it.row).filter(|&row| is_blamed(row)).collect();
        let labelled = labels.iter().filter(|it| is_blamed(it.0));
        let marked = spread(own.len(), MOST_POINTS)
            .into_iter()
            .map(|place| own[place])
            .chain(labelled.clone().map(|it| it.0));
        let panel = Panel::new(Axis::linear(bad.name(partner)), Axis::linear(bad.name(variable)))
            .series(Series::points("Other rows", ordinary.iter().map(|&row| point(row))))
            .series(Series::points("Far out", marked.map(point)));
        Some(panel.labels(labelled.map(|(row, label)| (point(*row), label))))
    };
    let panels: Vec<Panel> = blamed.iter().take(MOST_PANELS).filter_map(panel).collect();
    let caption =
        "The rows that are far out. Each column to blame is drawn against the one most correlated with it.";
    (!panels.is_empty())
        .then(|| Figure::new("outliers", caption).panels(panels).columns(2).panel_size(340, 260))
}
