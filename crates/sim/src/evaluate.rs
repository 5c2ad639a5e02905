//! Tuning every estimator on a batch, and scoring it.

use collinear_core::spectral::{Filter, Pack, Real, dot, minimise};
use collinear_core::{Estimator, Method as Family, simd, t_critical};

use crate::draw::{OnDemand, Sampler, Streams, Workspace, sampler};
use crate::formula::Stack;
use crate::model::{Model, Risk};
use crate::{Contestant, Loss, Method, Quantity, Study};

const UNDEFINED: Pack = Pack([f64::NAN; Pack::LANES]);

/// One estimator on one batch. An undefined value is NaN in its lane.
#[derive(Clone)]
pub(crate) struct Outcome {
    pub filter: Filter<Pack>,
    /// NaN where the method itself was undefined, before any fallback.
    pub unaided: Pack,
    scores: [Pack; Quantity::ALL.len()],
}

impl Outcome {
    #[inline(always)]
    pub fn score(&self, quantity: Quantity) -> Pack {
        self.scores[quantity as usize]
    }
}

pub(crate) struct Evaluator<'a> {
    model: &'a Model,
    pub sampler: Box<dyn Sampler + 'a>,
    contestants: Vec<Contestant>,
    wanted: [bool; Quantity::ALL.len()],
    /// The t quantile of a 95% interval.
    critical: f64,
    tuner: Tuner,
    workspace: Workspace,
    /// One for each of the study's estimators, then one for least squares if a measure needs it.
    pub outcomes: Vec<Outcome>,
    factors: Vec<Pack>,
    /// b − β for each outcome in turn.
    pub errors: Vec<Pack>,
    excess: Vec<Pack>,
}

impl<'a> Evaluator<'a> {
    pub fn new(study: &Study, model: &'a Model, streams: Streams) -> Self {
        let mut contestants = study.estimators.clone();
        if study.measures.iter().any(|measure| measure.needs_ols()) {
            contestants.push(Contestant {
                name: String::new(),
                method: Method::BuiltIn(Estimator::Ols),
                fallback: None,
            });
        }
        let (sampler, count, rank) = (sampler(model, streams), contestants.len(), model.rank());
        let blank = Outcome { filter: Filter::new(rank), unaided: Pack::ZERO, scores: [UNDEFINED; _] };
        Self {
            model,
            wanted: Quantity::ALL
                .map(|quantity| study.measures.iter().any(|measure| measure.quantity() == quantity)),
            critical: t_critical(0.95, sampler.spectrum().ols_df() as f64).unwrap_or(f64::NAN),
            sampler,
            contestants,
            tuner: Tuner { predictors: model.beta.len(), spare: Filter::new(rank), stack: Stack::default() },
            workspace: Workspace::default(),
            outcomes: vec![blank; count],
            factors: vec![Pack::ZERO; count * rank],
            errors: vec![Pack::ZERO; count * model.beta.len()],
            excess: vec![Pack::ZERO; count],
        }
    }

    pub fn evaluate(&mut self, batch: u64) {
        self.sampler.draw(batch);
        let mut rows = OnDemand::new(&*self.sampler, &mut self.workspace);
        let all_factors = self.factors.chunks_exact_mut(self.model.rank());
        for ((contestant, outcome), factors) in
            self.contestants.iter().zip(&mut self.outcomes).zip(all_factors)
        {
            self.tuner.tune(&contestant.method, &mut outcome.filter, &mut rows);
            if let Some(fallback) = &contestant.fallback {
                outcome.unaided = outcome.filter.defined();
                self.tuner.fall_back(fallback, outcome, &mut rows);
            }
            factors.copy_from_slice(outcome.filter.factors());
        }
        self.sampler.fit(&self.factors, &mut self.errors, &mut self.excess);
        let loadings =
            if self.wanted[Quantity::Coverage as usize] { self.sampler.loadings() } else { Vec::new() };
        simd!(self.score(&loadings));
    }

    /// The closed-form risks of the first `count` estimators, once any batch has been evaluated.
    pub fn exact_risks(&self, count: usize) -> Vec<Option<Risk>> {
        let risk = |(contestant, outcome): (&Contestant, &Outcome)| {
            let risk = self.model.exact_risk(&contestant.method, outcome.filter.factors());
            risk.filter(|_| !outcome.unaided.0[0].is_nan())
        };
        self.contestants.iter().zip(&self.outcomes).take(count).map(risk).collect()
    }

    #[inline(always)]
    fn score(&mut self, loadings: &[Pack]) {
        let (spectrum, beta) = (self.sampler.spectrum(), &self.model.beta);
        let fits = self.errors.chunks_exact(beta.len()).zip(&self.excess);
        for (Outcome { filter, scores, .. }, (errors, &excess)) in self.outcomes.iter_mut().zip(fits) {
            let (rss, defined) = (filter.rss(spectrum), filter.defined());
            for quantity in Quantity::ALL {
                if !self.wanted[quantity as usize] && !quantity.is_tuning() {
                    continue;
                }
                scores[quantity as usize] = match quantity {
                    Quantity::R2 => Pack::ONE - rss / spectrum.tss(),
                    Quantity::R2Explained => filter.explained(spectrum) / spectrum.tss(),
                    Quantity::ResidualSe => (rss / filter.residual_df(spectrum)).sqrt(),
                    Quantity::CoefMse => dot(errors, errors),
                    Quantity::PredictionMse => excess + self.model.sigma.powi(2),
                    Quantity::SignErrors => sign_errors(errors, beta) + defined,
                    Quantity::Coverage => {
                        let reach = spectrum.sigma2() * self.critical.powi(2);
                        coverage(errors, filter.factors(), spectrum.eigenvalues(), loadings, reach) + defined
                    }
                    Quantity::K | Quantity::D | Quantity::Components => filter.parameter() + defined,
                };
            }
        }
    }
}

#[inline(always)]
fn sign_errors(errors: &[Pack], beta: &[f64]) -> Pack {
    let (mut wrong, mut signed) = (Pack::ZERO, 0.0);
    for (&error, &beta) in errors.iter().zip(beta) {
        wrong += (-(error + beta) * beta).if_positive(Pack::ONE, Pack::ZERO);
        signed += f64::from(beta != 0.0);
    }
    wrong / signed
}

/// The share of slopes with (bⱼ − βⱼ)² < t²s²·Σₖ(Wⱼₖfₖ)²/λₖ, where `reach` is t²s².
#[inline(always)]
fn coverage(errors: &[Pack], factors: &[Pack], eigenvalues: &[Pack], loadings: &[Pack], reach: Pack) -> Pack {
    let mut variances = vec![Pack::ZERO; errors.len()];
    for ((&f, &lambda), loadings) in factors.iter().zip(eigenvalues).zip(loadings.chunks_exact(errors.len()))
    {
        let weight = f.squared() / lambda;
        for (variance, loading) in variances.iter_mut().zip(loadings) {
            *variance += weight * loading.squared();
        }
    }
    let mut covered = reach * 0.0;
    for (error, variance) in errors.iter().zip(variances) {
        covered += (reach * variance).if_below(error.squared(), Pack::ZERO, Pack::ONE);
    }
    covered / errors.len() as f64
}

struct Tuner {
    predictors: usize,
    spare: Filter<Pack>,
    stack: Stack,
}

impl Tuner {
    fn tune(&mut self, method: &Method, filter: &mut Filter<Pack>, rows: &mut OnDemand<'_>) {
        let (sampler, spectrum) = (rows.sampler, rows.sampler.spectrum());
        match method {
            Method::BuiltIn(Estimator::Ols) if spectrum.rank() < self.predictors => {
                filter.factors_mut().fill(UNDEFINED)
            }
            Method::BuiltIn(estimator) if estimator.cross_validates() && spectrum.rows() < 3 => {
                filter.factors_mut().fill(UNDEFINED);
            }
            Method::BuiltIn(estimator) => estimator.tune(spectrum, rows, filter),
            Method::Formula(family, formula) => {
                family.set(formula.evaluate(spectrum, UNDEFINED, &mut self.stack)[0], spectrum, filter);
            }
            Method::Oracle(family, loss) => {
                let k = self.oracle(*family, *loss, filter, sampler);
                family.set(k, spectrum, filter);
            }
            Method::Filter { formula, k } => {
                if let Some(rule) = k {
                    self.tune(rule, filter, rows);
                }
                let values = formula.evaluate(spectrum, filter.parameter(), &mut self.stack);
                filter.factors_mut().iter_mut().zip(values.iter().cycle()).for_each(|(f, &value)| *f = value);
            }
            Method::Custom(custom) => {
                for lane in 0..Pack::LANES {
                    let mut factors = vec![f64::NAN; spectrum.rank()];
                    custom
                        .filter
                        .iter()
                        .for_each(|custom| custom.factors(&spectrum.lane(lane), &mut factors));
                    filter.factors_mut().iter_mut().zip(factors).for_each(|(f, value)| f.0[lane] = value);
                }
            }
        }
    }

    fn fall_back(&mut self, fallback: &Method, outcome: &mut Outcome, rows: &mut OnDemand<'_>) {
        if outcome.unaided.0.iter().any(|lane| lane.is_nan()) {
            let mut spare = std::mem::replace(&mut self.spare, Filter::new(0));
            self.tune(fallback, &mut spare, rows);
            outcome.filter.fall_back_on(&spare);
            self.spare = spare;
        }
    }

    fn oracle(&self, family: Family, loss: Loss, trial: &mut Filter<Pack>, sampler: &dyn Sampler) -> Pack {
        let (mut errors, mut excess) = (vec![Pack::ZERO; self.predictors], [Pack::ZERO]);
        minimise(sampler.spectrum(), &mut |ks, losses| {
            for (&k, value) in ks.iter().zip(losses) {
                family.set(k, sampler.spectrum(), trial);
                sampler.fit(trial.factors(), &mut errors, &mut excess);
                *value = match loss {
                    Loss::Coefficients => simd!(dot(&errors, &errors)),
                    Loss::Prediction => excess[0],
                };
            }
        })
    }
}
