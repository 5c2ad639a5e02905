//! Figures of the predictors alone.

use collinear_core::faer::Mat;
use collinear_core::{Error, Inflation};

use super::{NAMED, spread};
use crate::analysis::Subject;
use crate::analysis::largest::largest;
use crate::{Axis, ColourScale, Figure, Panel, Series};

/// About as many cells as a heat map has pixels across.
const MOST_CORRELATED: usize = 500;

/// Of all the rows but the `omitted`, which are in order.
pub fn correlations(subject: &Subject, omitted: &[usize]) -> Result<Figure, Error> {
    let (x, mut caption) = (subject.x, String::from("Correlations between the predictors."));
    let shown = spread(x.ncols(), MOST_CORRELATED);
    let weight = |row: usize| match omitted.binary_search(&row) {
        Ok(_) => 0.0,
        Err(_) => subject.weight(row),
    };
    let weights: Option<Vec<f64>> =
        (subject.weights.is_some() || !omitted.is_empty()).then(|| (0..x.nrows()).map(weight).collect());
    let thinned = (shown.len() < x.ncols()).then(|| {
        caption += &format!(" These are {} of the {}, evenly spaced.", shown.len(), x.ncols());
        Mat::from_fn(x.nrows(), shown.len(), |i, j| x[(i, shown[j])])
    });
    let matrix =
        collinear_core::weighted_correlations(thinned.as_ref().map_or(x, Mat::as_ref), weights.as_deref())?;
    let axis = || Axis::categories("", shown.iter().map(|&j| &subject.terms[j]));
    let values = matrix.row_iter().map(|row| row.iter().copied().collect()).collect();
    let panel = Panel::new(axis(), axis()).heat_map(values, ColourScale::diverging("Correlation", -1.0, 1.0));
    Ok(Figure::new("correlations", caption).panel(panel))
}

pub fn vifs(subject: &Subject, terms: &[Inflation]) -> Figure {
    let vifs: Vec<f64> = terms.iter().map(|it| it.per_column.max(0.0)).collect();
    let mut shown = largest(&vifs, NAMED);
    shown.sort_by(|&a, &b| vifs[b].total_cmp(&vifs[a]));
    let edge = 3.0 * vifs.iter().filter(|vif| vif.is_finite()).fold(10.0, |edge: f64, &vif| edge.max(vif));
    let name = |&j: &usize| match vifs[j] {
        0.0 => format!("{} (constant)", subject.model_terms[j].name),
        f64::INFINITY => format!("{} (∞)", subject.model_terms[j].name),
        _ => subject.model_terms[j].name.clone(),
    };
    let bars = shown.iter().zip(0..).map(|(&j, place)| (vifs[j].min(edge), f64::from(place)));
    let panel = Panel::new(
        Axis::log("Variance inflation factor").range(1.0, edge),
        Axis::categories("", shown.iter().map(name)),
    )
    .series(Series::bars("", bars))
    .vertical_line(5.0, "5")
    .vertical_line(10.0, "10");
    let which =
        if shown.len() < vifs.len() { format!("The {NAMED} largest variance") } else { "Variance".into() };
    Figure::new("vifs", format!("{which} inflation factors. From 5 is moderate, and from 10 severe."))
        .panel(panel)
}

pub fn scree(eigenvalues: &[f64]) -> Figure {
    let points = eigenvalues.iter().zip(1..).map(|(&eigenvalue, j)| (f64::from(j), eigenvalue));
    let panel = Panel::new(Axis::counts("Component"), Axis::log("Eigenvalue"))
        .series(Series::marked_line("", points))
        .horizontal_line(1.0, "mean");
    let caption =
        "Scree plot. Each eigenvalue far below 1 is a direction in which the predictors hardly vary.";
    Figure::new("scree", caption).panel(panel).panel_size(560, 300)
}
