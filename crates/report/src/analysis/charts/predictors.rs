//! Figures of the predictors alone.

use collinear_core::Error;
use collinear_core::faer::Mat;

use super::{NAMED, spread};
use crate::analysis::Subject;
use crate::analysis::words::largest;
use crate::{Axis, ColourScale, Figure, Panel, Series};

/// About as many cells as a heat map has pixels across.
const MOST_CORRELATED: usize = 500;

pub fn correlations(subject: &Subject) -> Result<Figure, Error> {
    let (x, mut caption) = (subject.x, String::from("Correlations between the predictors."));
    let shown = spread(x.ncols(), MOST_CORRELATED);
    let matrix = if shown.len() == x.ncols() {
        collinear_core::correlations(x)?
    } else {
        caption += &format!(" These are {} of the {}, evenly spaced.", shown.len(), x.ncols());
        collinear_core::correlations(Mat::from_fn(x.nrows(), shown.len(), |i, j| x[(i, shown[j])]).as_ref())?
    };
    let axis = || Axis::categories("", shown.iter().map(|&j| &subject.terms[j]));
    let values = matrix.row_iter().map(|row| row.iter().copied().collect()).collect();
    let panel = Panel::new(axis(), axis()).heat_map(values, ColourScale::diverging("Correlation", -1.0, 1.0));
    Ok(Figure::new("correlations", caption).panel(panel))
}

pub fn vifs(subject: &Subject, vifs: &[Option<f64>]) -> Figure {
    let vifs: Vec<f64> = vifs.iter().map(|vif| vif.unwrap_or(0.0)).collect();
    let mut shown = largest(&vifs, NAMED);
    shown.sort_by(|&a, &b| vifs[b].total_cmp(&vifs[a]));
    let edge = 3.0 * vifs.iter().filter(|vif| vif.is_finite()).fold(10.0, |edge: f64, &vif| edge.max(vif));
    let name = |&j: &usize| match vifs[j] {
        0.0 => format!("{} (constant)", subject.terms[j]),
        f64::INFINITY => format!("{} (∞)", subject.terms[j]),
        _ => subject.terms[j].clone(),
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
