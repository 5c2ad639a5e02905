//! Figures of how a fit depends on its tuning.

use collinear_core::{Error, Estimator, Fit, Regression, RidgeRule, Tuning};

use super::{change_per_sd, spread};
use crate::analysis::Subject;
use crate::analysis::largest::largest;
use crate::analysis::words::{capitalised, counted};
use crate::number::compact;
use crate::{Axis, Figure, Panel, Point, Series};

const TRACE_STEPS: u32 = 60;
const NAMED_TRACES: usize = 10;
const MOST_TRACES: usize = 60;

pub fn ridge_trace(subject: &Subject, regression: &Regression, chosen: f64) -> Result<Figure, Error> {
    let eigenvalues = regression.spectrum()?.eigenvalues();
    let (top, bottom) = (eigenvalues.first().unwrap_or(&1.0), eigenvalues.last().unwrap_or(&1.0));
    let inside = if chosen > 0.0 && chosen.is_finite() { chosen } else { *top };
    let (low, high) = ((bottom / 30.0).max(1e-12 * top).min(inside / 3.0), (30.0 * top).max(3.0 * inside));
    let ks: Vec<f64> =
        (0..=TRACE_STEPS).map(|i| low * (high / low).powf(f64::from(i) / f64::from(TRACE_STEPS))).collect();
    let path = regression.fit_path(ks.iter().map(|&k| Estimator::Ridge(k.into())))?;
    let spreads = regression.standard_deviations()?;
    let trace = |j: usize| {
        ks.iter().zip(&path).map(|(&k, fit)| (k, fit.slopes()[j] * spreads[j])).collect::<Vec<_>>()
    };

    let sizes: Vec<f64> = path[0].slopes().iter().zip(&spreads).map(|(slope, sd)| slope * sd).collect();
    let named = largest(&sizes, NAMED_TRACES);
    let others = spread(sizes.len(), MOST_TRACES).into_iter().filter(|j| !named.contains(j));
    let label = change_per_sd(subject);
    let panel = Panel::new(Axis::log("Penalty k"), Axis::linear(label))
        .all_series(named.iter().map(|&j| Series::line(&subject.terms[j], trace(j))))
        .all_series(others.map(|j| Series::line("", trace(j)).faint()))
        .horizontal_line(0.0, "")
        .vertical_line(chosen, format!("k = {}", compact(chosen, 3)));
    let mut caption =
        String::from("Ridge trace. Coefficients that swing as k grows are poorly determined by the data.");
    if sizes.len() > NAMED_TRACES {
        caption += &format!(" The {NAMED_TRACES} largest are named, and others are grey.");
    }
    Ok(Figure::new("ridge-trace", caption).panel(panel))
}

/// The slopes of a lasso or an elastic net as the lasso's part of the penalty falls. `None` for other
/// fits, and where no predictor ever enters.
pub fn lasso_path(subject: &Subject, regression: &Regression, fit: &Fit) -> Result<Option<Figure>, Error> {
    let (Some((chosen, across, mark)), Some((penalty, ratio))) = (lasso_part(fit), fit.tuning().net()) else {
        return Ok(None);
    };
    let l2 = penalty * (1.0 - ratio);
    let top = regression.lasso_path(1.0, l2)?.knots()[0];
    if top == 0.0 {
        return Ok(None);
    }
    let share = if chosen > 0.0 { (chosen / top / 10.0).min(0.01) } else { 1e-4 };
    let (path, spreads) = (regression.lasso_path(share, l2)?, regression.standard_deviations()?);
    // The path is straight between knots, which a logarithmic axis bends.
    let steps = (0..=TRACE_STEPS).map(|i| top * share.powf(f64::from(i) / f64::from(TRACE_STEPS)));
    let knots = spread(path.knots().len(), 3 * MOST_TRACES).into_iter().map(|i| path.knots()[i]);
    let mut places: Vec<f64> = steps.chain(knots.filter(|&knot| knot > top * share)).collect();
    places.sort_by(f64::total_cmp);
    let slopes: Vec<_> = places.into_iter().filter_map(|l1| Some((l1, path.at(l1)?.1))).collect();
    let trace =
        |j: usize| slopes.iter().map(|(l1, slopes)| (*l1, slopes[j] * spreads[j])).collect::<Vec<_>>();

    let entered: Vec<usize> =
        (0..spreads.len()).filter(|&j| slopes.iter().any(|it| it.1[j] != 0.0)).collect();
    let sizes: Vec<f64> = entered.iter().map(|&j| fit.slopes()[j] * spreads[j]).collect();
    let count =
        if sizes.len() > NAMED_TRACES { fit.predictors_kept().min(NAMED_TRACES) } else { sizes.len() };
    let named = largest(&sizes, count);
    let others = spread(entered.len(), MOST_TRACES).into_iter().filter(|i| !named.contains(i));
    let panel = Panel::new(across, Axis::linear(change_per_sd(subject)))
        .all_series(others.map(|i| Series::line("", trace(entered[i])).faint()))
        .all_series(named.iter().map(|&i| Series::line(&subject.terms[entered[i]], trace(entered[i]))))
        .horizontal_line(0.0, "")
        .vertical_line(chosen, mark);
    let mut caption =
        String::from("The coefficients as the penalty falls, from right to left, with the fit's marked.");
    if l2 > 0.0 {
        caption += &format!(" The ridge part stays at {}.", compact(l2, 3));
    }
    if named.len() < entered.len() {
        caption += " The fit's largest are named, and others are grey.";
    }
    Ok(Some(Figure::new("lasso-path", caption).panel(panel)))
}

/// A panel for each fit that has a curve. Too few rows to cross-validate leave none.
pub fn validation(regression: &Regression, fits: &[&Fit]) -> Option<Figure> {
    let panels: Vec<Panel> = fits.iter().filter_map(|fit| curve(regression, fit)).collect();
    let caption = "Validation curves, with the chosen value marked. A band is one standard error.";
    let figure = Figure::new("validation", caption);
    match panels.len() {
        0 => None,
        1 => Some(figure.panels(panels).panel_size(560, 300)),
        _ => Some(figure.panels(panels).columns(3).shared_y().panel_size(235, 220)),
    }
}

/// The criterion that chose the fit's parameter, so that the mark stands at the curve's minimum.
fn curve(regression: &Regression, fit: &Fit) -> Option<Panel> {
    let (judge, points) = regression.curve(&fit.estimator()).ok().filter(|curve| !curve.1.is_empty())?;
    let title = format!("{}, by {}", capitalised(judge.method().label()), judge.setting().rule_name()?);
    let is_likelihood = matches!(judge.ridge_rule(), Some(RidgeRule::Reml | RidgeRule::RemlGcv));
    let up =
        Axis::log(if is_likelihood { "Criterion, as a mean squared error" } else { "Mean squared error" });
    let line = || Series::line("", points.iter().map(|point| (point.parameter, point.error)));
    let panel = match fit.tuning() {
        Tuning::K(k) => Panel::new(Axis::log("Penalty k"), up)
            .series(line())
            .vertical_line(k, format!("k = {}", compact(k, 3))),
        Tuning::D(d) => Panel::new(Axis::linear("d"), up)
            .series(line())
            .vertical_line(d, format!("d = {}", compact(d, 3))),
        Tuning::Components(count) => {
            let shown = points.iter().take((2 * count).max(20) + 1);
            let shown = shown
                .map(|point| Point::new(point.parameter, point.error).within(point.std_error.unwrap_or(0.0)));
            Panel::new(Axis::counts("Components"), up)
                .series(Series::marked_line("", shown).banded())
                .vertical_line(count as f64, counted(count, "component"))
        }
        Tuning::Lasso(_) | Tuning::Net { .. } => {
            let (l1, axis, mark) = lasso_part(fit)?;
            let band = points
                .iter()
                .map(|it| Point::new(it.parameter, it.error).within(it.std_error.unwrap_or(0.0)));
            Panel::new(axis, up).series(Series::line("", band).banded()).vertical_line(l1, mark)
        }
        Tuning::None => return None,
    };
    Some(panel.title(title))
}

/// The lasso's part of a fit's penalty, with an axis for it and the label of its mark.
fn lasso_part(fit: &Fit) -> Option<(f64, Axis, String)> {
    let (penalty, ratio) = fit.tuning().net()?;
    let label = if let Tuning::Net { .. } = fit.tuning() { "Penalty × L1 ratio" } else { "Penalty" };
    Some((penalty * ratio, Axis::log(label), compact(penalty * ratio, 3)))
}
