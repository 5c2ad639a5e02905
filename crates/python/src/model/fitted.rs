//! A fit for each response, and what is worked out later from the same rows.

use std::sync::Arc;

use collinear_core::{Error as FitError, Fit, Forecaster, Moments, Projection, Regression, Tuning};
use numpy::PyArray2;
use pyo3::prelude::*;
use pyo3::types::PyType;
use serde::{Deserialize, Serialize};

use super::later::{CHANGED, Later};
use super::names::Names;
use super::request::{FitResult, Request};
use super::rows::Rows;
use crate::error::{Error, Result};
use crate::job::{self, Watch};
use crate::matrix::{Matrix, columns, stacked};

/// Of a pickle's layout.
const VERSION: u32 = 1;
const SHORTEST: &str = "With so few rows least squares has no unique answer, so this is the one with the \
    shortest coefficients. Ridge, PCR and PLS predict better.";

type Array<'py> = Bound<'py, PyArray2<f64>>;

/// A fitted estimator. It never changes, except to keep what it has worked out.
#[pyclass(frozen, module = "pycollinear._native")]
pub struct Model(Arc<State>);

#[derive(Serialize, Deserialize)]
struct State {
    request: Request,
    names: Names,
    /// The caller's own arrays. A pickle leaves them out, and holds what they were needed for.
    #[serde(skip)]
    rows: Option<Rows>,
    /// Or, after `partial_fit`, each response's moments.
    moments: Vec<Moments>,
    fits: Later<Fit>,
    forecasters: Later<Forecaster>,
    projections: Later<Projection>,
}

impl State {
    /// With no rows yet.
    fn new(request: Request, names: Names) -> Self {
        let (fits, forecasters, projections) = (Later::unknown(), Later::unknown(), Later::unknown());
        Self { request, names, rows: None, moments: Vec::new(), fits, forecasters, projections }
    }

    fn fits(&self, watch: &Watch) -> Result<Arc<[Fit]>> {
        let fit = |moments| self.request.or_shortest(|it| it.on_moments(moments, watch).fit(&it.estimator));
        self.fits.get(&self.names, || self.moments.iter().map(fit).collect())
    }

    fn forecasters(&self, watch: &Watch) -> Result<Arc<[Forecaster]>> {
        let fits = self.fits(watch)?;
        self.forecasters
            .get(&self.names, || self.for_each(&fits, watch, |regression, fit| regression.forecaster(fit)))
    }

    fn projections(&self, watch: &Watch) -> Result<Arc<[Projection]>> {
        let fits = self.fits(watch)?;
        self.projections.get(&self.names, || self.for_each(&fits, watch, projection))
    }

    fn predict(&self, fit: &Fit, x: &Matrix) -> Result<Vec<f64>> {
        fit.predict(x.view()).map_err(|error| self.names.explain(error))
    }

    /// Calls `work` with each response's regression and fit, if the rows are still those that were fitted.
    fn for_each<T>(
        &self,
        fits: &[Fit],
        watch: &Watch,
        work: impl Fn(&Regression<'_>, &Fit) -> FitResult<T>,
    ) -> FitResult<Vec<T>> {
        let request = self.request.behind(fits.first().ok_or(FitError::Inconsistent)?);
        let shared = self.rows.as_ref().map(|rows| request.on_rows(rows, watch));
        let each = fits.iter().enumerate().map(|(response, fit)| {
            let regression = match &shared {
                Some(shared) => shared.response(response),
                None => request.on_moments(self.moments.get(response).ok_or(FitError::Inconsistent)?, watch),
            };
            if regression.is_source_of(fit) { work(&regression, fit) } else { Err(FitError::ForeignFit) }
        });
        each.collect()
    }

    /// The moments of all the rows so far.
    fn moments(&self, watch: &Watch) -> Result<Vec<Moments>> {
        match &self.rows {
            Some(rows) => {
                self.for_each(&self.fits(watch)?, watch, |_, _| Ok(())).map_err(|_| Error::value(CHANGED))?;
                rows.added_to(&[], self.request.folds, &self.names)
            }
            None if self.moments.is_empty() => Err(Error::value(
                "partial_fit cannot continue a pickled fit, which has no training rows; use partial_fit from the first batch on",
            )),
            None => Ok(self.moments.clone()),
        }
    }
}

/// Of at least one component, since the next step of a pipeline needs a column.
fn projection(regression: &Regression<'_>, fit: &Fit) -> FitResult<Projection> {
    match fit.tuning() {
        Tuning::Components(0) => {
            regression.projection(&regression.fit(&fit.estimator().at(Tuning::Components(1)))?)
        }
        _ => regression.projection(fit),
    }
}

impl Model {
    /// Those whose scores are given. PCR's components are the same for every response, so the longest list serves.
    fn projections(&self, py: Python<'_>) -> Result<Vec<Projection>> {
        let mut all = self.run(py, "Finding the components", State::projections)?.to_vec();
        if self.0.request.estimator.method().is_linear() {
            all = all.into_iter().max_by_key(|it| it.rotations().ncols()).into_iter().collect();
        }
        Ok(all)
    }

    fn fits(&self, py: Python<'_>) -> Result<Arc<[Fit]>> {
        self.0.fits.known().unwrap_or_else(|| self.run(py, "Fitting", State::fits))
    }

    fn run<T: Send + 'static>(
        &self,
        py: Python<'_>,
        label: &'static str,
        work: impl FnOnce(&State, &Watch) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let state = self.0.clone();
        job::run(py, label, move |watch| work(&state, watch))
    }
}

#[pymethods]
impl Model {
    /// With `project`, the components are worked out now, from the decomposition that is at hand.
    #[staticmethod]
    fn fit(py: Python<'_>, request: Request, rows: Rows, names: Names, project: bool) -> Result<Self> {
        let folds = if request.estimator.cross_validates() || request.loss.is_some() { 16 } else { 1 };
        job::run_sized(py, "Fitting", rows.work().saturating_mul(folds), move |watch| {
            let solved = request.or_shortest(|request| {
                let regression = request.on_rows(&rows, watch);
                let fits = regression.fit_responses(&request.estimator)?;
                let each = |(response, fit)| projection(&regression.response(response), fit);
                let projections = project.then(|| fits.iter().enumerate().map(each).collect()).transpose()?;
                Ok((Later::of(Some(fits)), Later::of(projections)))
            });
            // scikit-learn's checks know these two errors by these words.
            let (fits, projections) = solved.map_err(|error| match error {
                FitError::TooFewRows { rows, .. } => Error::value(format!("n_samples = {rows}: {error}")),
                FitError::ComponentsPastRank { .. } => {
                    Error::value(format!("n_features = {}: {error}", rows.x.view().ncols()))
                }
                _ => names.explain_fit(error, rows.y.view()),
            })?;
            Ok(Self(Arc::new(State { rows: Some(rows), fits, projections, ..State::new(request, names) })))
        })
    }

    /// The model of the `earlier` one's rows and these. It is solved when it is first asked for anything.
    #[staticmethod]
    fn partial_fit(
        py: Python<'_>,
        request: Request,
        rows: Rows,
        names: Names,
        earlier: Option<&Self>,
    ) -> Result<Self> {
        let earlier = earlier.map(|model| model.0.clone());
        if earlier.as_ref().is_some_and(|earlier| earlier.request.folds != request.folds) {
            return Err(Error::value(
                "cv and random_state deal the rows as they come, so they cannot change between batches",
            ));
        }
        job::run(py, "Adding the rows", move |watch| {
            let earlier = earlier.map(|state| state.moments(watch)).transpose()?.unwrap_or_default();
            let moments = rows.added_to(&earlier, request.folds, &names)?;
            Ok(Self(Arc::new(State { moments, ..State::new(request, names) })))
        })
    }

    /// A row for each response: its intercept, and then its slopes.
    fn coefficients<'py>(&self, py: Python<'py>) -> Result<Array<'py>> {
        let row = |fit: &Fit| [&[fit.intercept()], fit.slopes()].concat();
        Ok(stacked(py, self.fits(py)?.iter().map(row).collect())?)
    }

    /// For each response, the value of each tuning parameter in the order of the method's options.
    fn tuning(&self, py: Python<'_>) -> Result<Vec<Vec<f64>>> {
        let values = |fit: &Fit| match fit.tuning() {
            Tuning::None => Vec::new(),
            Tuning::K(value) | Tuning::D(value) | Tuning::Lasso(value) => vec![value],
            Tuning::Components(count) => vec![count as f64],
            Tuning::Net { penalty, l1_ratio } => vec![penalty, l1_ratio],
        };
        Ok(self.fits(py)?.iter().map(values).collect())
    }

    fn warnings(&self, py: Python<'_>) -> Result<Vec<String>> {
        let fits = self.fits(py)?;
        if fits.iter().any(|fit| self.0.request.gave_shortest(fit)) {
            return Ok(vec![SHORTEST.into()]);
        }
        Ok(self.0.names.warnings(&fits))
    }

    /// A row of predictions for each response.
    fn predict<'py>(&self, py: Python<'py>, x: Matrix) -> Result<Array<'py>> {
        let (fits, state) = (self.fits(py)?, self.0.clone());
        let predictions = job::run_sized(py, "Predicting", x.view().nrows() * x.view().ncols(), move |_| {
            fits.iter().map(|fit| state.predict(fit, &x)).collect()
        });
        Ok(stacked(py, predictions?)?)
    }

    /// A row of lower ends and a row of upper ends for each response; NaN where they are undefined.
    fn intervals<'py>(
        &self,
        py: Python<'py>,
        x: Matrix,
        level: f64,
        weights: Option<Vec<f64>>,
    ) -> Result<Array<'py>> {
        let ends = self.run(py, "Measuring the prediction error", move |state, watch| {
            let mut ends = Vec::new();
            for (fit, forecaster) in state.fits(watch)?.iter().zip(&*state.forecasters(watch)?) {
                let predictions = forecaster.predict_weighted(x.view(), weights.as_deref(), level)?;
                if predictions.contains(&None) {
                    // For the error that names the missing value.
                    state.predict(fit, &x)?;
                }
                let intervals = predictions
                    .iter()
                    .map(|it| it.and_then(|it| it.interval).unwrap_or((f64::NAN, f64::NAN)));
                ends.extend(<[Vec<f64>; 2]>::from(intervals.unzip::<_, _, Vec<_>, Vec<_>>()));
            }
            Ok(ends)
        });
        Ok(stacked(py, ends?)?)
    }

    /// A row for each component: its scores.
    fn scores<'py>(&self, py: Python<'py>, x: Matrix) -> Result<Array<'py>> {
        let (fits, projections) = (self.fits(py)?, self.projections(py)?);
        let factor = self.0.request.score_factor(&fits[0]);
        let scores = self.run(py, "Finding the scores", move |state, _| {
            // For the error that names a missing value.
            state.predict(&fits[0], &x)?;
            let mut scores = Vec::new();
            for projection in &projections {
                scores.extend(columns((projection.scores(x.view())? * factor).as_ref()));
            }
            Ok(scores)
        });
        Ok(stacked(py, scores?)?)
    }

    /// A row for each component: what turns a centred row into its score.
    fn rotations<'py>(&self, py: Python<'py>) -> Result<Array<'py>> {
        let factor = self.0.request.score_factor(&self.fits(py)?[0]);
        let rotations: Vec<_> = self.projections(py)?.iter().map(|it| it.rotations() * factor).collect();
        Ok(stacked(py, rotations.iter().flat_map(|it| columns(it.as_ref())).collect())?)
    }

    #[new]
    fn from_json(version: u32, text: &str) -> Result<Self> {
        if version > VERSION {
            return Err(Error::value(
                "this estimator was pickled by a later release of pycollinear; upgrade it, or fit again",
            ));
        }
        let damaged =
            |error| Error::value(format!("the pickled estimator is damaged ({error}); fit it again"));
        Ok(Self(Arc::new(serde_json::from_str(text).map_err(damaged)?)))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Result<(Bound<'py, PyType>, (u32, String))> {
        let text = self.run(py, "Measuring the prediction error", |state, watch| {
            if state.rows.is_some() {
                // A failure is kept too, and is raised when the copy is asked for the same thing.
                state.forecasters(watch).ok();
                if state.request.estimator.components().is_some() {
                    state.projections(watch).ok();
                }
            }
            serde_json::to_string(state).map_err(Error::value)
        });
        Ok((py.get_type::<Self>(), (VERSION, text?)))
    }

    fn __deepcopy__(own: Py<Self>, _memo: &Bound<'_, PyAny>) -> Py<Self> {
        own
    }
}
