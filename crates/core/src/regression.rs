//! The front door: a data set, ready to be fitted, diagnosed and validated.

use std::borrow::Cow;
use std::ops::{ControlFlow, Range};
use std::sync::{Arc, OnceLock};

use faer::{Mat, MatRef};

use crate::batches::{Contents, Moments};
use crate::compare::{Comparison, compare};
use crate::diagnostics::{Diagnostics, Inflation, Term, inflation_of};
use crate::error::{Error, check_length};
use crate::fit::Fit;
use crate::fitting::{self, CurvePoint};
use crate::forecast::{Forecaster, HeldOutPredictions, calibrate, held_out_predictions};
use crate::inference::{self, Inference, StandardErrors};
use crate::lasso::Penalties;
use crate::method::Estimator;
use crate::numeric::chunks::try_once;
use crate::numeric::linalg::column;
use crate::problem::{Partition, Problem, Tamed};
use crate::progress::{Progress, Watcher};
use crate::projection::Projection;
use crate::robust::Loss;
use crate::rows::{Convention, Matrix, Predictors, Rows, Scaling};
use crate::shape::{Clues, Finding, recognise};
use crate::solver::{Purpose, Reduction};
use crate::sparse::{self, LassoPath, Selection};
use crate::spectral::Spectrum;
use crate::splits::{Folds, Splits};
use crate::taming::{self, Robustness};

#[derive(Clone)]
enum Source<'a> {
    Rows { x: Matrix<'a>, y: Matrix<'a> },
    Moments(Arc<Cow<'a, Moments>>),
}

/// The source once it is checked and summarised. Every response shares it.
struct Loaded<'a> {
    data: Arc<Reduction<'a>>,
    /// The caller's number for each row, if some have no weight.
    used: Option<Vec<usize>>,
    partition: Option<Partition>,
}

/// Predictors and a response, ready to be fitted, diagnosed and validated.
///
/// It borrows the data. Whatever it computes is kept, so later fits are nearly free.
///
/// ```
/// use collinear_core::{Components, Estimator, Regression, faer::mat};
///
/// let x = mat![[1.0, 2.0], [2.0, 1.0], [3.0, 4.0], [4.0, 3.0], [5.0, 7.0], [6.0, 5.0]];
/// let y = [3.0, 5.0, 4.0, 9.0, 8.0, 12.0];
/// let data = Regression::new(x.as_ref(), &y);
///
/// let least_squares = data.fit(&Estimator::Ols)?;
/// let one_component = data.fit(&Estimator::Pcr(Components::Count(1)))?;
/// assert!(least_squares.r2()? > one_component.r2()?);
/// # Ok::<(), collinear_core::Error>(())
/// ```
pub struct Regression<'a> {
    source: Source<'a>,
    weights: Option<Cow<'a, [f64]>>,
    convention: Convention,
    response: usize,
    splits: Splits,
    folds: Folds,
    loss: Option<Loss>,
    may_be_uneven: bool,
    watcher: Option<Arc<Watcher<'static>>>,
    loaded: Arc<OnceLock<Loaded<'a>>>,
    problem: OnceLock<Problem<'a>>,
}

impl<'a> Regression<'a> {
    /// From a row of predictors per observation, with no column of ones. The data are checked at
    /// first use. Any layout works.
    pub fn new(x: impl Predictors<'a>, y: &'a [f64]) -> Self {
        Self::with_responses(x, column(y))
    }

    /// From an array per observation.
    pub fn from_rows<const P: usize>(rows: &'a [[f64; P]], y: &'a [f64]) -> Self {
        Self::new(rows, y)
    }

    /// From one slice that holds `predictors` values for each observation in turn.
    pub fn from_row_major(x: &'a [f64], predictors: usize, y: &'a [f64]) -> Result<Self, Error> {
        check_length("x", x.len(), predictors.saturating_mul(y.len()))?;
        Ok(Self::new(MatRef::from_row_major_slice(x, y.len(), predictors), y))
    }

    /// From one slice that holds each of the `predictors` columns in turn.
    pub fn from_column_major(x: &'a [f64], predictors: usize, y: &'a [f64]) -> Result<Self, Error> {
        check_length("x", x.len(), predictors.saturating_mul(y.len()))?;
        Ok(Self::new(MatRef::from_column_major_slice(x, y.len(), predictors), y))
    }

    /// With a response in each column of `y`, which share one pass over the rows and one
    /// decomposition. It stands for the first, and [`response`](Self::response) gives the others.
    pub fn with_responses(x: impl Predictors<'a>, y: impl Predictors<'a>) -> Self {
        Self::of(
            Source::Rows { x: Matrix::Borrowed(x.view()), y: Matrix::Borrowed(y.view()) },
            Folds::default(),
        )
    }

    /// From a shared matrix and any weights, for a regression that borrows nothing.
    pub fn owning(x: Arc<Mat<f64>>, y: &[f64], weights: Option<Vec<f64>>) -> Self {
        let source = Source::Rows { x: Matrix::Owned(x), y: Matrix::Owned(Arc::new(column(y).to_owned())) };
        Self { weights: weights.map(Cow::from), ..Self::of(source, Folds::default()) }
    }

    /// From the moments of rows, which have their own weights and folds. What needs the rows
    /// themselves, such as leave-one-out, gives [`Error::NeedsRows`].
    pub fn from_moments(moments: &'a Moments) -> Self {
        Self::of(Source::Moments(Arc::new(Cow::Borrowed(moments))), moments.folds())
    }

    /// The same, for a regression that borrows nothing.
    pub fn owning_moments(moments: Moments) -> Self {
        let folds = moments.folds();
        Self::of(Source::Moments(Arc::new(Cow::Owned(moments))), folds)
    }

    /// Whether to fit an intercept, which is never penalised. Without one, nothing is centred.
    pub fn intercept(self, intercept: bool) -> Self {
        Self { convention: Convention { intercept, ..self.convention }, ..self }.unloaded()
    }

    /// How to scale the predictors.
    pub fn scaling(self, scaling: Scaling) -> Self {
        Self { convention: Convention { scaling, ..self.convention }, ..self }.unloaded()
    }

    /// A precision weight for each row, as in R's `lm`. A row of weight 0 is left out.
    pub fn weights(self, weights: &'a [f64]) -> Self {
        Self { weights: Some(weights.into()), ..self.unloaded() }
    }

    /// How rows are held out, for tuning, comparing methods and prediction intervals.
    pub fn splits(self, splits: Splits) -> Self {
        Self { splits, problem: OnceLock::new(), ..self }
    }

    /// How many folds random and grouped splits have, and their seed.
    pub fn folds(self, folds: Folds) -> Self {
        Self { folds, problem: OnceLock::new(), ..self }
    }

    /// Makes least squares and the ridge family robust, on data with more rows than predictors.
    pub fn loss(self, loss: Loss) -> Self {
        Self { loss: Some(loss), problem: OnceLock::new(), ..self }
    }

    /// Keeps prediction intervals from widening with the fit, even where the errors do.
    pub fn assuming_even_spread(self) -> Self {
        Self { may_be_uneven: false, ..self }
    }

    /// Reports the progress of long work. Breaking off gives [`Error::Cancelled`].
    pub fn watch(self, watcher: impl Fn(Progress) -> ControlFlow<()> + Send + Sync + 'static) -> Self {
        Self { watcher: Some(Arc::new(watcher)), problem: OnceLock::new(), ..self }
    }

    /// The regression of another response, counting from 0, on the same predictors and settings.
    pub fn response(&self, response: usize) -> Self {
        let (splits, watcher, loaded) = (self.splits.clone(), self.watcher.clone(), self.loaded.clone());
        let (source, weights) = (self.source.clone(), self.weights.clone());
        Self { source, weights, response, splits, watcher, loaded, problem: OnceLock::new(), ..*self }
    }

    /// Tunes and fits an estimator.
    pub fn fit(&self, estimator: &Estimator) -> Result<Fit, Error> {
        fitting::fit(self.problem()?, estimator)
    }

    /// Fits many estimators from one decomposition, such as a path over k or over components.
    pub fn fit_path(&self, estimators: impl IntoIterator<Item = Estimator>) -> Result<Vec<Fit>, Error> {
        fitting::fit_all(self.problem()?, &estimators.into_iter().collect::<Vec<_>>())
    }

    /// Tunes and fits an estimator for each response.
    pub fn fit_responses(&self, estimator: &Estimator) -> Result<Vec<Fit>, Error> {
        (0..self.problem()?.data.scales.responses.len())
            .map(|response| self.response(response).fit(estimator))
            .collect()
    }

    /// What an estimator's rule minimises, over the range of its parameter, with the estimator
    /// whose rule that is. A given value or a formula is judged by the method's default search.
    pub fn curve(&self, estimator: &Estimator) -> Result<(Estimator, Vec<CurvePoint>), Error> {
        fitting::curve(self.problem()?, estimator)
    }

    /// The lasso's exact path, down to this `share` of the least penalty that keeps no predictor. With
    /// `l2` above 0, it is the path of elastic nets with that penalty × (1 − l1 ratio). Once such a net
    /// on wide data keeps more predictors than there are rows, it is exact only at its knots.
    pub fn lasso_path(&self, share: f64, l2: f64) -> Result<LassoPath, Error> {
        if self.loss.is_some() {
            return Err(Error::NoRobustForm { what: "lasso" });
        }
        sparse::path(self.problem()?, share, l2)
    }

    /// How often a lasso or an elastic net chooses each predictor on halves of the rows, at the fit's
    /// penalty, and which predictors stand in for each other. Other methods have `None`.
    pub fn selection(&self, fit: &Fit) -> Result<Option<Selection>, Error> {
        let (problem, net) = (self.problem_of(fit)?, fit.tuning().net());
        net.map(|(penalty, ratio)| sparse::selection(problem, Penalties::mixed(penalty, ratio), fit.slopes()))
            .transpose()
    }

    /// The scores, loadings and explained variance of the components that a PCR or PLS fit keeps.
    pub fn projection(&self, fit: &Fit) -> Result<Projection, Error> {
        Projection::of(self.problem_of(fit)?, fit)
    }

    /// The scale and the rows' weights under the [`loss`](Self::loss), if there is one.
    pub fn robustness(&self) -> Result<Option<Robustness>, Error> {
        let (Some(loss), Some(Tamed { estimate, .. })) = (self.loss, taming::tamed(self.problem()?)?) else {
            return Ok(None);
        };
        let mut weights = estimate.weights.clone();
        if let Some(used) = &self.loaded()?.used {
            weights = vec![f64::NAN; self.given_rows()];
            used.iter().zip(&estimate.weights).for_each(|(&row, &weight)| weights[row] = weight);
        }
        Ok(Some(Robustness { loss, scale: estimate.scale, weights, converged: estimate.converged }))
    }

    /// Runs least squares, ridge, PCR, PLS, the lasso, the elastic net and the intercept alone on the same splits, with all tuning
    /// inside each training set. Random folds are dealt `repeats` times: by default five, and fewer
    /// for large data.
    ///
    /// ```
    /// use collinear_core::{Method, Regression};
    ///
    /// let x: Vec<[f64; 2]> = (0..40).map(f64::from).map(|i| [i.sin(), (i * i).cos()]).collect();
    /// let y: Vec<f64> = x.iter().zip(0..).map(|(x, i)| x[0] - x[1] + f64::from(i % 3) / 10.0).collect();
    /// assert_eq!(Regression::from_rows(&x, &y).comparison(None)?.recommended(), Method::Ols);
    /// # Ok::<(), collinear_core::Error>(())
    /// ```
    pub fn comparison(&self, repeats: Option<usize>) -> Result<Comparison, Error> {
        compare(self.problem()?, repeats, self.watcher.as_deref().map(|watcher| watcher as &Watcher<'_>))
    }

    /// The same, with a borrowed `progress(done, total)` that counts its steps.
    pub fn compare(
        &self,
        repeats: usize,
        progress: &(dyn Fn(usize, usize) + Sync),
    ) -> Result<Comparison, Error> {
        let watcher = |Progress { done, total, .. }| {
            progress(done, total);
            ControlFlow::Continue(())
        };
        compare(self.problem()?, Some(repeats), Some(&watcher))
    }

    /// Whether `fit` was made on these data and settings, as far as a fingerprint of them can tell.
    pub fn is_source_of(&self, fit: &Fit) -> bool {
        self.problem_of(fit).is_ok()
    }

    /// Prepares a fit of these data for prediction with intervals.
    pub fn forecaster(&self, fit: &Fit) -> Result<Forecaster, Error> {
        calibrate(self.problem_of(fit)?, fit, self.may_be_uneven)
    }

    /// How a fit's method and rule predict rows that they have not seen.
    pub fn held_out_predictions(&self, fit: &Fit) -> Result<HeldOutPredictions, Error> {
        let mut predictions = held_out_predictions(self.problem_of(fit)?, fit)?;
        if let Some(used) = &self.loaded()?.used {
            predictions.rows.iter_mut().for_each(|row| *row = used[*row]);
        }
        Ok(predictions)
    }

    /// Classical standard errors and tests for least squares. They need residual degrees of freedom.
    pub fn inference(&self) -> Result<Inference, Error> {
        self.inference_with(&StandardErrors::Classical, &[])
    }

    /// The same with other standard errors, and with an F test for each of `terms`, a run of predictors.
    pub fn inference_with(
        &self,
        errors: &StandardErrors,
        terms: &[Range<usize>],
    ) -> Result<Inference, Error> {
        let (problem, used) = (self.problem()?, self.loaded()?.used.as_ref());
        let among_used = used.map(|used| errors.among(used, self.given_rows())).transpose()?;
        let errors = among_used.as_ref().unwrap_or(errors);
        let Some((loss, tamed)) = self.loss.zip(taming::tamed(problem)?) else {
            return inference::infer(problem, errors, None, terms);
        };
        let among_tamed =
            tamed.rows.as_ref().map(|rows| errors.among(rows, problem.data.scales.rows)).transpose()?;
        let (corrected, curvatures) = (taming::corrected(problem, tamed)?, taming::curvatures(loss, tamed));
        inference::infer(&corrected, among_tamed.as_ref().unwrap_or(errors), Some(&curvatures), terms)
    }

    /// The covariance of a fit's slopes in their own units, s²·V·diag(f²/λ)·V', with its tuning
    /// parameter taken as given. It leaves out bias, so for a shrunken fit it yields no interval.
    pub fn covariance(&self, fit: &Fit) -> Result<Mat<f64>, Error> {
        inference::covariance(taming::seen(self.problem_of(fit)?)?, fit)
    }

    /// The sum of the slopes' variances on Z's scale, s²Σf²/λ.
    pub fn total_variance(&self, fit: &Fit) -> Result<f64, Error> {
        inference::total_variance(taming::seen(self.problem_of(fit)?)?, fit)
    }

    /// Each row's leverage under a fit: hᵢᵢ = 1/n + Σfⱼuᵢⱼ². A row of weight 0 has none.
    pub fn leverage(&self, fit: &Fit) -> Result<Vec<f64>, Error> {
        let leverage = inference::leverage(self.problem_of(fit)?, fit)?;
        let Some(used) = &self.loaded()?.used else { return Ok(leverage) };
        let mut all = vec![0.0; self.given_rows()];
        used.iter().zip(leverage).for_each(|(&row, h)| all[row] = h);
        Ok(all)
    }

    /// The collinearity of the predictors, on the correlation scale whatever the scaling.
    pub fn diagnostics(&self) -> Result<Diagnostics, Error> {
        self.diagnostics_by(&[])
    }

    /// The same with the predictors grouped into `terms`, each judged by its generalised VIF.
    pub fn diagnostics_by(&self, terms: &[Term]) -> Result<Diagnostics, Error> {
        match self.convention.scaling {
            Scaling::UnitLength => Diagnostics::of(&self.loaded()?.data, terms),
            _ => self.response(0).scaling(Scaling::UnitLength).diagnostics_by(terms),
        }
    }

    /// Only those generalised VIFs, among the predictors that least squares keeps.
    pub fn inflation(&self, terms: &[Term]) -> Result<Vec<Inflation>, Error> {
        inflation_of(&self.loaded()?.data, terms)
    }

    /// Whether the rows are replicates, a series or a panel, and whether their spread is even. The
    /// `clues` cover the rows of positive weight.
    pub fn shape(&self, clues: &Clues) -> Result<Finding, Error> {
        recognise(self.problem()?, clues)
    }

    /// The splits that validation uses, over the rows of positive weight. In place of
    /// [`Splits::Auto`], these are the groups of replicates that were found, or independent rows.
    pub fn splits_in_force(&self) -> Result<&Splits, Error> {
        Ok(self.problem()?.splits())
    }

    /// The number of independent predictors. A column counts as dependent when the others leave
    /// no more of it than the rounding in their stored values could.
    pub fn rank(&self) -> Result<usize, Error> {
        self.loaded()?.data.rank()
    }

    /// The spectrum of the centred and scaled predictors.
    pub fn spectrum(&self) -> Result<&Spectrum, Error> {
        Ok(&self.problem()?.data.decomposition()?.spectra[self.response])
    }

    /// The matrix whose column j turns a coefficient on component j into slopes in the
    /// predictors' own units. A centred row times it gives that row's component scores.
    pub fn loadings(&self) -> Result<Mat<f64>, Error> {
        self.loaded()?.data.loadings()
    }

    /// Each predictor's standard deviation (divisor n − 1); 0 for a constant.
    pub fn standard_deviations(&self) -> Result<Vec<f64>, Error> {
        Ok(self.loaded()?.data.scales.standard_deviations())
    }

    fn of(source: Source<'a>, folds: Folds) -> Self {
        let (convention, splits, loaded, problem) = Default::default();
        Self {
            source,
            weights: None,
            convention,
            response: 0,
            splits,
            folds,
            loss: None,
            may_be_uneven: true,
            watcher: None,
            loaded,
            problem,
        }
    }

    fn unloaded(self) -> Self {
        Self { loaded: Arc::default(), problem: OnceLock::new(), ..self }
    }

    fn given_rows(&self) -> usize {
        match &self.source {
            Source::Rows { x, .. } => x.view().nrows(),
            Source::Moments(moments) => moments.rows(),
        }
    }

    fn loaded(&self) -> Result<&Loaded<'a>, Error> {
        let from_rows = |x, y, weights: Option<&[f64]>| {
            let (rows, used) = Rows::of(x, y, weights)?;
            let data = Reduction::of_rows(rows, self.convention, Purpose::Result)
                .map_err(|error| error.at_rows(used.as_deref()))?;
            Ok(Loaded { data: Arc::new(data), used, partition: None })
        };
        try_once(&self.loaded, || match &self.source {
            Source::Rows { y, .. } if y.view().ncols() == 0 => {
                Err(Error::Shape { what: "each row of y", found: 0, expected: 1 })
            }
            Source::Rows { x, y } => from_rows(x.clone(), y.clone(), self.weights.as_deref()),
            Source::Moments(_) if self.weights.is_some() => Err(Error::NeedsRows),
            Source::Moments(moments) => match moments.contents(self.convention.intercept)? {
                Contents::Rows { x, y, weights } => {
                    let [x, y] = [x, y].map(|kept| Matrix::Owned(Arc::new(kept.to_owned())));
                    from_rows(x, y, weights.as_deref())
                }
                Contents::Parts(parts) => {
                    let all: Vec<u32> = (0..parts.len() as u32).collect();
                    let partition = Partition::of_moments(parts);
                    let sum = partition.sum(&all).ok_or(Error::Inconsistent)?;
                    let data = Reduction::of_moments(sum, &[], self.convention, Purpose::Result)?;
                    let partition = partition.restricted_to(&data.scales);
                    Ok(Loaded { data: Arc::new(data), used: None, partition: Some(partition) })
                }
            },
        })
    }

    pub(crate) fn problem(&self) -> Result<&Problem<'a>, Error> {
        try_once(&self.problem, || {
            let (Loaded { data, used, partition }, all) = (self.loaded()?, self.given_rows());
            if self.response >= data.scales.responses.len() {
                return Err(Error::Parameter {
                    name: "response",
                    value: self.response as f64,
                    allowed: "the number of a column of y, from 0",
                });
            }
            self.splits.check(all)?;
            let splits =
                used.as_ref().map_or_else(|| self.splits.clone(), |used| self.splits.among(used, all));
            let mut problem = Problem::new(data.clone(), self.response, splits, self.folds);
            problem.watcher.clone_from(&self.watcher);
            problem.loss = self.loss;
            let is_dealt_otherwise = matches!(&self.source, Source::Moments(it) if it.folds() != self.folds);
            match partition {
                Some(_) if is_dealt_otherwise => Err(Error::Splits(
                    "these moments were summed in other folds; choose them in `Moments::with_folds`",
                )),
                Some(_) if !problem.has_independent_rows() => Err(Error::NeedsRows),
                Some(partition) => Ok(problem.partitioned(partition.clone())),
                None => Ok(problem),
            }
        })
    }

    fn problem_of(&self, fit: &Fit) -> Result<&Problem<'a>, Error> {
        let problem = self.problem()?;
        if fit.is_of(&problem.data, self.response) && fit.loss() == self.loss {
            Ok(problem)
        } else {
            Err(Error::ForeignFit)
        }
    }
}
