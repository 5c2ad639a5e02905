//! Figures of the components of PCR and PLS.

use collinear_core::Projection;
use collinear_core::faer::MatRef;

use super::fits::MOST_POINTS;
use super::profile::Profile;
use super::spread;
use crate::analysis::Subject;
use crate::number::percent;
use crate::{Axis, Figure, Panel, Series};

const LOADINGS_DRAWN: usize = 3;

pub fn components(subject: &Subject, projection: &Projection, scores: MatRef<'_, f64>) -> Figure {
    let explained = projection.explained();
    let running = |share: fn(&(f64, f64)) -> f64| {
        (0..=explained.len())
            .map(move |count| (count as f64, 100.0 * explained[..count].iter().map(share).sum::<f64>()))
    };
    let variance = Panel::new(Axis::counts("Components"), Axis::linear("Explained in all (%)"))
        .title("Explained variance")
        .series(Series::marked_line("Predictors", running(|shares| shares.0)))
        .series(Series::marked_line(subject.response_name(), running(|shares| shares.1)));
    if !subject.has_rows() {
        return Figure::new("components", "What the components explain.").panel(variance);
    }
    let name = |a: usize| format!("Component {} ({})", a + 1, percent(explained[a].0, 1));
    let has_second = explained.len() > 1;
    let up = if has_second { name(1) } else { subject.response_name().into() };
    let point = |row: usize| (scores[(row, 0)], if has_second { scores[(row, 1)] } else { subject.y()[row] });
    let rows = Panel::new(Axis::linear(name(0)), Axis::linear(up))
        .title("Scores")
        .series(Series::points("", spread(scores.nrows(), MOST_POINTS).into_iter().map(point)));
    let caption = "What the components explain, and the rows' scores. Clusters or stray points show rows that differ from the rest.";
    Figure::new("components", caption).panels([variance, rows]).panel_size(340, 260)
}

pub fn loadings(subject: &Subject, projection: &Projection) -> Figure {
    let loadings = projection.loadings();
    let series = (0..loadings.ncols().min(LOADINGS_DRAWN)).map(|a| {
        (format!("Component {}", a + 1), loadings.col(a).iter().map(|&value| value.into()).collect())
    });
    let profile = Profile {
        name: "loadings",
        caption: "Loadings of the leading components.".into(),
        label: "Loading".into(),
        reference: 0.0,
    };
    profile.draw(subject.terms, &series.collect::<Vec<_>>())
}

pub fn importance(subject: &Subject, vip: &[f64]) -> Figure {
    let caption = "Variable importance in projection. Above 1 is more than average.".into();
    let values = vip.iter().map(|&value| value.into()).collect();
    Profile { name: "vip", caption, label: "VIP".into(), reference: 1.0 }
        .draw(subject.terms, &[(String::new(), values)])
}
