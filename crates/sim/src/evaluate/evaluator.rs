//! One thread's estimators, batch after batch.

use std::sync::Arc;

use collinear_core::spectral::{Pack, Real, Spectrum, dot};
use collinear_core::{Estimator, simd, t_critical};

use super::scores::{absolute_error, coverage, positives, sign_errors};
use crate::batch::UNDEFINED;
use crate::draw::{Miss, Sampler, sampler};
use crate::effort::Done;
use crate::model::{Model, Risk};
use crate::random::Streams;
use crate::select::{Selected, Selector};
use crate::study::Method;
use crate::tune::{OnDemand, RobustBase, Tuned, Tuner, Workspace};
use crate::{Contestant, Quantity, Study};

/// One estimator on one batch. An undefined value is NaN in its lane.
pub(crate) struct Outcome {
    /// 0 where the estimator is defined.
    pub defined: Pack,
    /// The same for the method itself, before any fallback.
    pub unaided: Pack,
    /// The fit at the predictors' means, less ȳ.
    pub shift: Pack,
    scores: [Pack; Quantity::ALL.len()],
    tuned: Tuned,
    parameters: [Option<Quantity>; 2],
    route: Route,
}

impl Outcome {
    #[inline(always)]
    pub fn score(&self, quantity: Quantity) -> Pack {
        self.scores[quantity as usize]
    }
}

/// Where an estimator's slopes come from. The others give a position in the evaluator's own list.
#[derive(Clone, Copy, PartialEq)]
enum Route {
    LeastSquares,
    Robust(usize),
    Selection(usize),
}

/// What R² and the residual standard error are made of.
struct Sums {
    rss: Pack,
    explained: Pack,
    residual_df: Pack,
}

pub(crate) struct Evaluator {
    model: Arc<Model>,
    pub sampler: Box<dyn Sampler>,
    contestants: Vec<Contestant>,
    /// The quantities to score, but for the parameters.
    wanted: Vec<Quantity>,
    /// Whether those include `r2`, `r2_explained` and `residual_se`.
    wants_sums: [bool; 3],
    /// The t quantile of a 95% interval.
    critical: f64,
    tuner: Tuner,
    spare: Tuned,
    workspace: Workspace,
    bases: Vec<RobustBase>,
    selector: Selector,
    selected: Vec<Selected>,
    /// One for each of the study's estimators, then one for least squares if a measure needs it.
    pub outcomes: Vec<Outcome>,
    /// b − β for each outcome in turn.
    pub errors: Vec<Pack>,
    misses: Vec<Miss>,
}

impl Evaluator {
    pub fn new(study: &Study, model: &Arc<Model>, streams: Streams) -> Self {
        let mut contestants = study.estimators.clone();
        if study.measures.iter().any(|measure| measure.needs_ols()) {
            contestants.push(Contestant::new("", Method::BuiltIn(Estimator::Ols)));
        }
        let (sampler, count, rank, p) =
            (sampler(model, streams), contestants.len(), model.rank(), model.cell.p);
        let (mut bases, mut selected) = (Vec::<RobustBase>::new(), Vec::new());
        let mut route = |contestant: &Contestant| match (contestant.selection(), contestant.base) {
            (Some(method), _) => {
                selected.push(Selected::new(method, p));
                Route::Selection(selected.len() - 1)
            }
            (_, Some(loss)) => {
                Route::Robust(bases.iter().position(|base| base.loss == loss).unwrap_or_else(|| {
                    bases.push(RobustBase::new(loss, sampler.spectrum()));
                    bases.len() - 1
                }))
            }
            (None, None) => Route::LeastSquares,
        };
        let outcome = |contestant: &Contestant| Outcome {
            defined: Pack::ZERO,
            unaided: Pack::ZERO,
            shift: Pack::ZERO,
            scores: [UNDEFINED; _],
            tuned: Tuned::new(rank),
            parameters: contestant.method.parameters(),
            route: route(contestant),
        };
        let is_wanted =
            |&it: &Quantity| !it.is_tuning() && study.measures.iter().any(|measure| measure.quantity() == it);
        Self {
            model: model.clone(),
            outcomes: contestants.iter().map(outcome).collect(),
            wanted: Quantity::ALL.into_iter().filter(is_wanted).collect(),
            wants_sums: [Quantity::R2, Quantity::R2Explained, Quantity::ResidualSe].map(|it| is_wanted(&it)),
            critical: t_critical(0.95, sampler.spectrum().ols_df() as f64).unwrap_or(f64::NAN),
            sampler,
            contestants,
            tuner: Tuner::new(p),
            spare: Tuned::new(rank),
            workspace: Workspace::default(),
            bases,
            selector: Selector::default(),
            selected,
            errors: vec![Pack::ZERO; count * p],
            misses: vec![Miss::default(); count],
        }
    }

    pub fn evaluate(&mut self, batch: u64, done: Done<'_>) {
        self.sampler.draw(batch, done);
        self.tune(Route::LeastSquares, done);
        for position in 0..self.bases.len() {
            self.bases[position].fit(&*self.sampler, done);
            self.tune(Route::Robust(position), done);
        }
        self.sampler.fit(&mut self.errors, &mut self.misses);
        if !self.selected.is_empty() {
            self.select(done);
        }
        let loadings =
            if self.wanted.contains(&Quantity::Coverage) { self.sampler.loadings() } else { Vec::new() };
        simd!(self.score(&loadings));
    }

    /// The closed-form risks of the first `count` estimators, once any batch has been evaluated.
    pub fn exact_risks(&self, count: usize) -> Vec<Option<Risk>> {
        let risk = |(contestant, outcome): (&Contestant, &Outcome)| {
            let risk = self.model.exact_risk(contestant, outcome.tuned.filter.factors());
            risk.filter(|_| !outcome.unaided.0[0].is_nan())
        };
        self.contestants.iter().zip(&self.outcomes).take(count).map(risk).collect()
    }

    /// Tunes the filters that take `route`, and leaves their coefficients f·α in `errors`.
    fn tune(&mut self, route: Route, done: Done<'_>) {
        let base = if let Route::Robust(position) = route { Some(&self.bases[position]) } else { None };
        let mut evidence = OnDemand::new(&*self.sampler, base, &mut self.workspace, done);
        let (spectrum, p) = (evidence.spectrum, self.model.cell.p);
        for (contestant, outcome) in self.contestants.iter().zip(&mut self.outcomes) {
            if outcome.route != route {
                continue;
            }
            self.tuner.tune(&contestant.method, spectrum, &mut evidence, &mut outcome.tuned);
            if let Some(fallback) = &contestant.fallback {
                outcome.unaided = outcome.tuned.filter.defined();
                if outcome.unaided.0.iter().any(|lane| lane.is_nan()) {
                    self.tuner.tune(fallback, spectrum, &mut evidence, &mut self.spare);
                    outcome.tuned.fall_back_on(&self.spare);
                }
            }
        }
        simd!(for (outcome, vector) in self.outcomes.iter_mut().zip(self.errors.chunks_exact_mut(p)) {
            if outcome.route != route {
                continue;
            }
            outcome.defined = outcome.tuned.filter.defined();
            if let Some(base) = base {
                (outcome.shift, outcome.defined) = (base.shift, outcome.defined + base.shift * 0.0);
            }
            for ((value, &f), &alpha) in
                vector.iter_mut().zip(outcome.tuned.filter.factors()).zip(spectrum.alpha())
            {
                *value = f * alpha;
            }
        });
    }

    fn select(&mut self, done: Done<'_>) {
        self.selector.fit(&self.model.cell, &*self.sampler, &mut self.selected, done);
        let fits = self.errors.chunks_exact_mut(self.model.cell.p).zip(&mut self.misses);
        for (outcome, (errors, miss)) in self.outcomes.iter_mut().zip(fits) {
            let Route::Selection(position) = outcome.route else { continue };
            let Selected { slopes, parameter, .. } = &self.selected[position];
            for ((error, &slope), &beta) in errors.iter_mut().zip(slopes).zip(self.sampler.beta()) {
                *error = slope - beta;
            }
            *miss = self.sampler.miss(errors);
            (outcome.tuned.parameters[0], outcome.defined) = (*parameter, *parameter * 0.0);
        }
    }

    #[inline(always)]
    fn score(&mut self, loadings: &[Pack]) {
        let (spectrum, beta) = (self.sampler.spectrum(), self.sampler.beta());
        let [rss, explained, df] = self.wants_sums;
        let fits = self.errors.chunks_exact(beta.len()).zip(&self.misses);
        for (outcome, (errors, &miss)) in self.outcomes.iter_mut().zip(fits) {
            let (filter, defined) = (&outcome.tuned.filter, outcome.defined);
            let mut filtered = spectrum;
            let sums = match outcome.route {
                Route::LeastSquares => Sums {
                    rss: if rss || df { filter.rss(spectrum) } else { UNDEFINED },
                    explained: if explained { filter.explained(spectrum) } else { UNDEFINED },
                    residual_df: if df { filter.residual_df(spectrum) } else { UNDEFINED },
                },
                Route::Robust(position) => {
                    filtered = &self.bases[position].spectrum;
                    robust_sums(outcome, spectrum, filtered)
                }
                Route::Selection(position) => {
                    let (Selected { rss, explained, .. }, [right, wrong]) =
                        (&self.selected[position], positives(errors, beta));
                    let df = Pack::splat(spectrum.total_df() as f64) - right - wrong;
                    Sums { rss: *rss, explained: *explained, residual_df: df.if_positive(df, UNDEFINED) }
                }
            };
            for &quantity in &self.wanted {
                outcome.scores[quantity as usize] = match quantity {
                    Quantity::R2 => Pack::ONE - sums.rss / spectrum.tss(),
                    Quantity::R2Explained => sums.explained / spectrum.tss(),
                    Quantity::ResidualSe => (sums.rss / sums.residual_df).sqrt(),
                    Quantity::CoefMse => dot(errors, errors),
                    Quantity::PredictionMse => {
                        Miss { level: miss.level + outcome.shift, ..miss }.squared()
                            + self.model.cell.sigma.powi(2)
                    }
                    Quantity::ModelError => miss.slopes,
                    Quantity::AbsoluteError => absolute_error(errors),
                    Quantity::SignErrors => sign_errors(errors, beta) + defined,
                    Quantity::TruePositives => positives(errors, beta)[0] + defined,
                    Quantity::FalsePositives => positives(errors, beta)[1] + defined,
                    Quantity::Coverage => {
                        let reach = filtered.sigma2() * self.critical.powi(2);
                        coverage(errors, filter.factors(), spectrum.eigenvalues(), loadings, reach) + defined
                    }
                    Quantity::K | Quantity::D | Quantity::Components | Quantity::Penalty | Quantity::Size => {
                        continue;
                    }
                };
            }
            for (parameter, &value) in outcome.parameters.iter().zip(&outcome.tuned.parameters) {
                if let Some(quantity) = parameter {
                    outcome.scores[*quantity as usize] = value + defined;
                }
            }
        }
    }
}

/// The sums of squares of the real response about a filter on a `robust` fit.
fn robust_sums(outcome: &Outcome, least_squares: &Spectrum<Pack>, robust: &Spectrum<Pack>) -> Sums {
    let (filter, level) = (&outcome.tuned.filter, outcome.shift.squared() * robust.rows() as f64);
    let fitted = filter.factors().iter().zip(robust.projections()).map(|(&f, &c)| f * c);
    let misfit = fitted
        .zip(least_squares.projections())
        .fold(Pack::ZERO, |sum, (fitted, &c)| sum + (c - fitted).squared());
    Sums {
        rss: least_squares.ols_rss() + misfit + level,
        explained: filter.explained(robust) + level,
        residual_df: filter.residual_df(robust),
    }
}
