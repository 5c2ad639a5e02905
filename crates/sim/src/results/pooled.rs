//! A cell's estimates from the sums of its one matrix, or of its several.
//!
//! Replications on one matrix share its draw. With several, the matrices are therefore the
//! independent units, and each standard error comes from how much each of them moves the estimate.

use std::borrow::Cow;

use crate::study::{Edition, Layout, Series};
use crate::tally::{Histogram, Moments, Scale, Tally};
use crate::{Mean, Measure, Quantity};

pub(super) struct Pooled<'a> {
    layout: &'a Layout<'a>,
    pub total: Cow<'a, Tally>,
    parts: &'a [&'a Tally],
}

impl<'a> Pooled<'a> {
    pub fn new(layout: &'a Layout<'a>, parts: &'a [&'a Tally]) -> Self {
        let mut total = Cow::Borrowed(parts[0]);
        parts[1..].iter().for_each(|part| total.to_mut().merge(part));
        Self { layout, total, parts }
    }

    pub fn moments(&self, series: Series) -> &Moments {
        self.of(&self.total, series)
    }

    pub fn mean(&self, series: Series) -> Option<Mean> {
        let (all, mean) = (self.moments(series), self.moments(series).summary()?);
        Some(self.clustered(mean, |part| {
            let own = self.of(part, series);
            own.mean().map_or(0.0, |own_mean| (own_mean - mean.value) * own.count() as f64)
                / all.count() as f64
        }))
    }

    /// The mean of zeros and ones, with SE √(q(1−q)/R).
    pub fn share(&self, series: Series) -> Option<Mean> {
        let (Mean { value, mcse }, count) = (self.mean(series)?, self.moments(series).count() as f64);
        let binomial = mcse.map(|_| (value * (1.0 - value) / count).sqrt());
        Some(Mean { value, mcse: if self.parts.len() == 1 { binomial } else { mcse } })
    }

    /// Q = mean A/mean B, with SE sd(A − QB)/(√R·mean B), from the series of A, B and A − B.
    pub fn ratio(&self, series: [Series; 3]) -> Option<Mean> {
        let [a, b, difference] = series.map(|series| self.moments(series));
        let (q, scale) = (a.mean()? / b.mean()?, b.mean()? * (b.count() as f64).sqrt());
        let variance = || Some((1.0 - q) * (a.variance()? - q * b.variance()?) + q * difference.variance()?);
        let mean = Mean { value: q, mcse: variance().map(|variance| variance.max(0.0).sqrt() / scale) };
        let influence =
            |part: &Tally| (self.of(part, series[0]).sum() - q * self.of(part, series[1]).sum()) / b.sum();
        q.is_finite().then(|| self.clustered(mean, influence))
    }

    pub fn median(&self, position: usize, scale: Scale) -> Option<Mean> {
        let all: &Histogram = &self.total.histograms[position];
        let surplus = |part: &Tally| {
            all.below_median(&part.histograms[position]) - part.histograms[position].count() as f64 / 2.0
        };
        match self.between_matrices(surplus) {
            Some(rank_sd) => all.median_within(scale, rank_sd.max((all.count() as f64).sqrt() / 2.0)),
            None => all.median(scale),
        }
    }

    /// The squared bias and the variance. Each matrix has its own, and they are averaged.
    pub fn split(&self, estimator: usize, edition: Edition) -> Option<[Mean; 2]> {
        let losses = Series::Value(estimator, Quantity::CoefMse);
        let weight =
            |part: &Tally| self.of(part, losses).count() as f64 / self.moments(losses).count() as f64;
        let splits =
            self.parts.iter().map(|part| Some((weight(part), part.errors[estimator].split(edition)?)));
        let splits: Vec<(f64, [Mean; 2])> = splits.collect::<Option<_>>()?;
        Some([0, 1].map(|i| {
            let value = splits.iter().map(|(weight, split)| weight * split[i].value).sum();
            let influences = splits.iter().map(|(weight, split)| weight * (split[i].value - value));
            Mean { value, mcse: spread(influences).or(splits[0].1[i].mcse) }
        }))
    }

    /// The closed form, averaged over the matrices that were drawn.
    pub fn exact(&self, estimator: usize, measure: Measure) -> Option<f64> {
        let total: Option<f64> = self.parts.iter().map(|part| part.exact[estimator]?.of(measure)).sum();
        Some(total? / self.parts.len() as f64)
    }

    fn of<'t>(&self, tally: &'t Tally, series: Series) -> &'t Moments {
        &tally.moments[self.layout.position(series).expect("the layout keeps every measure's series")]
    }

    fn clustered(&self, mean: Mean, influence: impl Fn(&Tally) -> f64) -> Mean {
        Mean { mcse: self.between_matrices(influence).or(mean.mcse), ..mean }
    }

    fn between_matrices(&self, influence: impl Fn(&Tally) -> f64) -> Option<f64> {
        spread(self.parts.iter().map(|part| influence(part)))
    }
}

/// The standard error of a sum of M independent terms of mean zero, if there are several.
fn spread(influences: impl ExactSizeIterator<Item = f64>) -> Option<f64> {
    let count = influences.len() as f64;
    (count > 1.0).then(|| (influences.map(|it| it * it).sum::<f64>() * count / (count - 1.0)).sqrt())
}
