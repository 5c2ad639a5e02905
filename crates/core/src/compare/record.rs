//! One method's results over all training sets, and its score.

use crate::numeric::distributions::t_critical;

/// A method is never tied with the best if its error is larger by more than this share, however
/// erratic that error is.
const MOST_TIED: f64 = 0.25;
/// And it always is within this share.
const NEGLIGIBLE: f64 = 0.01;

/// How one method did on the held-out rows.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Score {
    /// The root of the squared errors pooled over all held-out rows.
    pub rmse: f64,
    /// Its standard error, from the spread between rows, groups or runs of periods.
    pub std_error: f64,
    /// `rmse` less the best method's.
    pub excess: f64,
    /// The standard error of `excess`, from paired errors and from its spread between repeats.
    pub excess_std_error: f64,
    /// Whether `excess` is within two standard errors and 25% of the best error, or within 1% of it.
    /// The baseline is tied exactly when nothing predicts.
    pub tied_with_best: bool,
    /// How far the standardised slopes would move in a new sample, relative to their size: a jackknife
    /// estimate, which for least squares matches their standard errors. `None` if they are all zero.
    pub instability: Option<f64>,
    /// How many slopes lie within two such standard errors of zero, so that their sign could change.
    pub sign_changes: usize,
    /// How many predictors have a slope other than zero, on average over the training sets.
    pub predictors_kept: f64,
}

/// Errors in units of the response's standard deviation.
#[derive(Clone)]
pub(super) struct Record {
    /// Each independent unit's weighted squared errors, summed over its rows and the repeats.
    pub losses: Vec<f64>,
    /// The weights that were summed with them.
    pub weights: Vec<f64>,
    /// Each repeat's sum of the losses, and of the weights.
    pub repeats: Vec<(f64, f64)>,
    /// Each training set's standardised slopes, with the factor from their variance to a new sample's.
    pub slopes: Vec<(Vec<f64>, f64)>,
}

impl Record {
    pub fn new(units: usize) -> Self {
        Self { losses: vec![0.0; units], weights: vec![0.0; units], repeats: Vec::new(), slopes: Vec::new() }
    }

    /// Errors at the level of rounding count as zero, so that exact fits tie.
    pub fn rmse(&self) -> f64 {
        let rmse = self.pooled(|unit| self.losses[unit]).0.sqrt();
        if rmse < 1e-12 { 0.0 } else { rmse }
    }

    /// Whether `best` beats this at a one-sided 5% level, or halves its error. Validation already
    /// charges the other methods for their freedom.
    pub fn is_beaten_by(&self, best: &Self) -> bool {
        let (gain, std_error) = self.pooled(|unit| self.losses[unit] - best.losses[unit]);
        let df = self.weights.iter().filter(|&&weight| weight > 0.0).count() as f64 - 1.0;
        gain > t_critical(0.9, df).unwrap_or(f64::INFINITY) * std_error || best.rmse() < 0.5 * self.rmse()
    }

    pub fn score(&self, best: &Self, unit: f64) -> Score {
        // By the delta method, a loss moves an RMSE by itself over twice that RMSE.
        let influence = |record: &Self| if record.rmse() > 0.0 { 0.5 / record.rmse() } else { 0.0 };
        let (own, other, excess) = (influence(self), influence(best), self.rmse() - best.rmse());
        let (_, excess_std_error) = self.pooled(|unit| self.losses[unit] * own - best.losses[unit] * other);
        let excess_std_error = excess_std_error.hypot(self.luck_of_the_deal(best));
        let margin = (2.0 * excess_std_error).min(MOST_TIED * best.rmse()).max(NEGLIGIBLE * best.rmse());

        let (sets, width) = (self.slopes.len() as f64, self.slopes.first().map_or(0, |set| set.0.len()));
        let (mut spread, mut size, mut sign_changes) = (0.0, 0.0, 0);
        for j in 0..width {
            let mean = self.slopes.iter().map(|set| set.0[j]).sum::<f64>() / sets;
            let variance =
                self.slopes.iter().map(|(slopes, ratio)| ratio * (slopes[j] - mean).powi(2)).sum::<f64>()
                    / sets;
            (spread, size) = (spread + variance, size + mean * mean);
            sign_changes += usize::from(mean * mean < 4.0 * variance);
        }
        Score {
            rmse: unit * self.rmse(),
            std_error: unit * own * self.pooled(|unit| self.losses[unit]).1,
            excess: unit * excess,
            excess_std_error: unit * excess_std_error,
            tied_with_best: excess <= margin,
            instability: (size > 0.0).then(|| (spread / size).sqrt()),
            sign_changes,
            predictors_kept: self.slopes.iter().flat_map(|set| &set.0).filter(|&&slope| slope != 0.0).count()
                as f64
                / sets,
        }
    }

    /// The standard error of the excess over `best` that is due to how the rows were dealt.
    fn luck_of_the_deal(&self, best: &Self) -> f64 {
        let rmse = |&(losses, weights): &(f64, f64)| (losses / weights).sqrt();
        let excesses: Vec<f64> =
            self.repeats.iter().zip(&best.repeats).map(|(own, best)| rmse(own) - rmse(best)).collect();
        let (count, mean) = (excesses.len() as f64, excesses.iter().sum::<f64>() / excesses.len() as f64);
        (excesses.iter().map(|excess| (excess - mean).powi(2)).sum::<f64>()
            / (count * (count - 1.0).max(1.0)))
        .sqrt()
    }

    /// Notes the sums of the repeat that has just been added.
    pub fn end_repeat(&mut self) {
        let before =
            self.repeats.iter().fold((0.0, 0.0), |sums, repeat| (sums.0 + repeat.0, sums.1 + repeat.1));
        self.repeats.push((
            (self.losses.iter().sum::<f64>() - before.0).max(0.0),
            self.weights.iter().sum::<f64>() - before.1,
        ));
    }

    /// Σvalue/Σweight over the units, with the standard error of that ratio.
    fn pooled(&self, value: impl Fn(usize) -> f64) -> (f64, f64) {
        let units = || (0..self.weights.len()).filter(|&unit| self.weights[unit] > 0.0);
        let (count, weight) = (units().count() as f64, self.weights.iter().sum::<f64>());
        let mean = units().map(&value).sum::<f64>() / weight;
        let squares: f64 =
            units().map(|unit| ((value(unit) - mean * self.weights[unit]) / weight).powi(2)).sum();
        (mean, (squares * count / (count - 1.0)).sqrt())
    }
}
