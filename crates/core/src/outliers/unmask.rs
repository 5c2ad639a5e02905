//! Rows that a linear model of the others cannot explain.
//!
//! Bad rows drag a fit towards themselves, and so hide each other. The worst rows are therefore set
//! aside on mere suspicion. Then all are judged, and the innocent return, until the two sets agree.

use faer::MatRef;

use super::Fault;
use super::cells::Blame;
use super::tail::{Frame, Standard, Tail, Test, count_of, exceeds, normal_limit, quick_spread, sum_of};
use crate::simd;

const RESPONSE: Standard = Standard { gap: 1.5, share: 0.25 };
/// Relations among honest predictors are often curved, which gives their residuals long tails.
const PREDICTOR: Standard = Standard { gap: 3.0, share: 1.0 };
/// An improbable response also decides the result if it moves the fit by this many standard errors.
const DECISIVE_SHIFT: f64 = 2.0;
/// So many such responses on one side of the fit are a cluster.
const SMALLEST_CLUSTER: usize = 4;
const LARGEST_CLUSTER: usize = 15;
const ROUNDS: usize = 5;
/// Two columns explain a row equally well if their χ² differ by less than this.
const TIE: f64 = 6.0;

/// What the other variables leave of one, in each row. Rows set aside are predicted from the rest.
#[derive(Default)]
pub(super) struct Residuals {
    pub column: usize,
    /// The value less its prediction from all the other rows that are kept.
    pub errors: Vec<f64>,
    /// The errors, scaled to have one variance; 0 where the other rows cannot predict this one.
    pub scores: Vec<f64>,
    /// h/(1 − h), for the leverage h that the row has when it is in the fit.
    pub odds: Vec<f64>,
    /// For a response fitted by least squares, the fit.
    pub slopes: Vec<f64>,
    pub intercept: f64,
    /// A spread of the scores that is only rounding.
    pub floor: f64,
    /// Whether the others say enough of this variable for its residuals to condemn a row.
    pub is_predictable: bool,
}

pub(super) trait Model {
    /// How many coefficients each fit has.
    fn coefficients(&self) -> usize;
    /// The residuals of each variable that is judged, from a fit without the rows set `aside`.
    fn residuals(&self, aside: &[bool]) -> Vec<Residuals>;
}

pub(super) struct Trial<'a> {
    /// The sheet's columns, in the model's rows.
    pub values: MatRef<'a, f64>,
    pub response: Option<usize>,
    pub frame: Frame,
    /// The normal deviate that is improbable among the responses,
    pub response_limit: f64,
    /// and among the predictors' cells.
    pub predictor_limit: f64,
}

impl Trial<'_> {
    /// The rows that the `model` cannot explain, and its residuals without them.
    pub fn run(&self, model: &impl Model) -> (Vec<Blame>, Vec<Residuals>) {
        let rows = self.values.nrows();
        let mut aside = vec![false; rows];
        let mut residuals = model.residuals(&aside);
        let mut room = (rows.saturating_sub(model.coefficients()) / 3).max(rows - self.frame.bulk);
        for round in 0..ROUNDS {
            let suspects = self.suspects(&residuals, &aside, room);
            if suspects.is_empty() && round == 0 {
                return (Vec::new(), residuals);
            } else if suspects.is_empty() {
                break;
            }
            room -= suspects.len();
            suspects.into_iter().for_each(|row| aside[row] = true);
            residuals = model.residuals(&aside);
        }
        self.settle(model, aside, residuals)
    }

    /// The same from the rows that are set `aside` at first, and the `residuals` of a fit without them.
    pub fn settle(
        &self,
        model: &impl Model,
        mut aside: Vec<bool>,
        mut residuals: Vec<Residuals>,
    ) -> (Vec<Blame>, Vec<Residuals>) {
        let (rows, mut round) = (aside.len(), 0);
        loop {
            let (mut guilty, spreads) = self.judge(&residuals, model.coefficients());
            if round > 1 {
                // From here the set only shrinks, so the loop ends.
                guilty.iter_mut().zip(&aside).for_each(|(guilty, aside)| *guilty &= aside);
            }
            if guilty == aside || !guilty.contains(&true) {
                let named = (0..rows).filter(|&row| guilty[row]);
                return (named.map(|row| self.blame(row, &residuals, &spreads)).collect(), residuals);
            }
            (aside, round) = (guilty, round + 1);
            residuals = model.residuals(&aside);
        }
    }

    /// Up to `room` rows that are not yet aside, and are nearly as bad as the worst such row.
    fn suspects(&self, residuals: &[Residuals], aside: &[bool], room: usize) -> Vec<usize> {
        // Few rows can hide much, and are cheap to fit again. Among many, the bad ones show at once.
        let rows = self.frame.bulk as f64;
        let cutoff =
            normal_limit((30.0 / rows).powi(2).clamp(0.02, 2.0) / (rows * residuals.len().max(1) as f64));
        let mut sizes = vec![0.0; aside.len()];
        for Residuals { scores, floor, .. } in residuals {
            let unit = quick_spread(&scores[..self.frame.bulk], 0.0).max(*floor).recip();
            simd!(for (size, score) in sizes.iter_mut().zip(scores) {
                *size = (score.abs() * unit).max(*size);
            });
        }
        let mut suspects: Vec<usize> =
            (0..aside.len()).filter(|&row| !aside[row] && sizes[row] > cutoff).collect();
        suspects.sort_by(|&a, &b| sizes[b].total_cmp(&sizes[a]));
        let worst = suspects.first().map_or(0.0, |&row| sizes[row]);
        suspects.into_iter().take_while(|&row| sizes[row] >= 0.6 * worst).take(room).collect()
    }

    /// Which rows are outliers, and each variable's spread without them.
    fn judge(&self, residuals: &[Residuals], fitted: usize) -> (Vec<bool>, Vec<f64>) {
        let mut guilty = vec![false; self.values.nrows()];
        let judge = |it: &Residuals| {
            let is_response = Some(it.column) == self.response;
            let (standard, limit) =
                if is_response { (RESPONSE, self.response_limit) } else { (PREDICTOR, self.predictor_limit) };
            let spread = quick_spread(&it.scores[..self.frame.bulk], 0.0).max(it.floor);
            if !it.is_predictable || count_of(&it.scores, |score| score.abs() > 0.7 * limit * spread) == 0 {
                return spread;
            }
            let test = Test { standard, frame: self.frame, limit, fitted, floor: it.floor };
            let Some(tail) = Tail::new(&it.scores, test) else { return spread };
            let count = tail.outliers(|_| false);
            let spread = tail.spread(count);
            let mut named: Vec<usize> = tail.places().take(count).collect();
            if is_response {
                let shift = |row: usize| it.scores[row] / spread * it.odds[row].sqrt();
                let decides = |&(rank, row): &(usize, usize)| {
                    shift(row).abs() >= DECISIVE_SHIFT
                        && tail.is_improbable(rank, count.max(1))
                        && tail.is_beyond_skew(rank)
                };
                named.extend(tail.places().enumerate().skip(count).filter(decides).map(|(_, row)| row));
                self.excuse_uneven_spread(it, &mut named, spread);
                // Neither skewness nor a wider spread explains several rows that each pull the same way.
                let is_cluster = |&k: &usize| {
                    let pulls =
                        |side: f64| tail.places().take(k).all(|row| side * shift(row) >= DECISIVE_SHIFT);
                    (pulls(1.0) || pulls(-1.0)) && tail.is_improbable(k - 1, k)
                };
                let most = tail.places().count().min(self.frame.bulk / 5).min(LARGEST_CLUSTER);
                let cluster = (SMALLEST_CLUSTER..=most).rfind(is_cluster).unwrap_or(0);
                named.extend(tail.places().take(cluster));
            }
            named.into_iter().for_each(|row| guilty[row] = true);
            spread
        };
        let spreads = residuals.iter().map(judge).collect();
        (guilty, spreads)
    }

    /// Where the residuals' size moves with the fit, the leverage or a predictor, a row must also be
    /// improbable among its neighbours in that order.
    fn excuse_uneven_spread(&self, residuals: &Residuals, named: &mut Vec<usize>, spread: f64) {
        let Residuals { column, scores, errors, odds, .. } = residuals;
        if named.is_empty() {
            return;
        }
        let mut ordinary = vec![true; scores.len()];
        named.iter().for_each(|&row| ordinary[row] = false);
        let mut rows: Vec<usize> =
            (0..self.frame.bulk).filter(|&row| ordinary[row] && scores[row] != 0.0).collect();
        let sizes: Vec<f64> = rows.iter().map(|&row| (scores[row] / spread).abs().min(3.0)).collect();
        let driver = |choice: usize, row: usize| match choice.checked_sub(*column) {
            None => self.values[(row, choice)],
            Some(0) => self.values[(row, *column)] - errors[row],
            Some(_) => odds[row].sqrt(),
        };
        let strength =
            |choice| correlation(rows.iter().map(|&row| driver(choice, row)).collect(), &sizes).abs();
        let strengths =
            (0..column + 2).map(|choice| (choice, strength(choice))).filter(|it| it.1.is_finite());
        let Some((choice, strength)) = strengths.max_by(|a, b| a.1.total_cmp(&b.1)) else { return };
        if strength * (rows.len() as f64).sqrt() < normal_limit(0.05 / (column + 2) as f64) {
            return;
        }
        rows.sort_by(|&a, &b| driver(choice, a).total_cmp(&driver(choice, b)));
        let width = (rows.len() / 20).max(12).min(rows.len());
        named.retain(|&row| {
            let place = rows.partition_point(|&other| driver(choice, other) < driver(choice, row));
            let neighbours = &rows[place.saturating_sub(width / 2).min(rows.len() - width)..][..width];
            let variance = neighbours.iter().map(|&other| scores[other].powi(2)).sum::<f64>() / width as f64;
            exceeds(scores[row] / variance.sqrt(), width as f64, self.response_limit)
        });
    }

    /// The cell whose correction leaves the row most ordinary.
    fn blame(&self, row: usize, residuals: &[Residuals], spreads: &[f64]) -> Blame {
        let evidence = |k: usize| (residuals[k].scores[row] / spreads[k]).powi(2).min(f64::MAX);
        let mut order: Vec<usize> = (0..residuals.len()).collect();
        order.sort_by(|&a, &b| evidence(b).total_cmp(&evidence(a)));
        let most = evidence(order[0]);
        // A wrong cell among the regressors raises the row's leverage, so the true culprit's score
        // leads by a factor, and not by a difference.
        let df = self.frame.bulk as f64;
        order.retain(|&k| df * ((df + most) / (df + evidence(k))).ln() < TIE);
        // Among equals the response comes first: it has errors of its own.
        order.sort_by_key(|&k| Some(residuals[k].column) != self.response);
        let (column, error) = (residuals[order[0]].column, residuals[order[0]].errors[row]);
        Blame {
            row,
            column,
            fault: if Some(column) == self.response { Fault::LargeResidual } else { Fault::BreaksPattern },
            error,
            expected: self.values[(row, column)] - error,
            distance: evidence(order[0]).sqrt(),
            others: order[1..].iter().map(|&k| residuals[k].column).collect(),
        }
    }
}

fn correlation(mut a: Vec<f64>, b: &[f64]) -> f64 {
    let mean = |values: &[f64]| sum_of(values, |value| value) / values.len() as f64;
    let (a_mean, b_mean) = (mean(&a), mean(b));
    let squares = sum_of(&a, |it| (it - a_mean).powi(2)) * sum_of(b, |it| (it - b_mean).powi(2));
    a.iter_mut().zip(b).for_each(|(a, b)| *a = (*a - a_mean) * (b - b_mean));
    sum_of(&a, |product| product) / squares.sqrt()
}
