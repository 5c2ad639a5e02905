//! How steadily each predictor is chosen, and which take its place when it is not.

use serde::{Deserialize, Serialize};

/// A stand-in is at least this correlated with the predictor that it replaces,
const RELATED: f64 = 0.7;
/// and is chosen this much more often without it than with it.
const PREFERENCE: f64 = 0.2;
/// Columns this correlated stand in for each other unless they are chosen together. The luck of one
/// sample can make the same one win on all of its halves.
const TWINS: f64 = 0.99;
const MOST_STAND_INS: usize = 3;

/// Which predictors a sparse fit chooses on resamples of its rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Selection {
    /// The number of resamples.
    pub resamples: usize,
    /// For each predictor, the share of them in which it was chosen.
    pub frequencies: Vec<f64>,
    /// The fit's own predictors that have stand-ins, in model order.
    pub replaceable: Vec<Replaceable>,
}

/// A predictor of the fit whose place others can take.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Replaceable {
    /// Its column.
    pub predictor: usize,
    /// Up to three others, the readiest first, each with its correlation with this one.
    pub stand_ins: Vec<(usize, f64)>,
    /// The share of resamples that chose it or one of those.
    pub either: f64,
}

impl Selection {
    /// From the fit's predictors, each resample's, and one column of the correlation matrix at a time.
    pub(crate) fn new(
        predictors: usize,
        kept: &[usize],
        chosen: &[Vec<usize>],
        correlations: impl Fn(usize) -> Vec<f64>,
    ) -> Self {
        assert!(chosen.len() <= u128::BITS as usize);
        // Bit r of a predictor's mask says whether resample r chose it.
        let mut masks = vec![0u128; predictors];
        for (resample, chosen) in chosen.iter().enumerate() {
            chosen.iter().for_each(|&j| masks[j] |= 1 << resample);
        }
        let count = |mask: u128| f64::from(mask.count_ones());
        let resamples = chosen.len() as f64;
        let replaceable = |&predictor: &usize| {
            let (own, correlations) = (masks[predictor], correlations(predictor));
            let preference = |j: usize| match correlations[j].abs() {
                size if size >= TWINS && 2.0 * count(masks[j] & own) <= count(own) => 1.0 + size,
                // A few resamples on either side are no evidence.
                size if size < RELATED || count(own).min(resamples - count(own)) < 5.0 => 0.0,
                _ => count(masks[j] & !own) / (resamples - count(own)) - count(masks[j] & own) / count(own),
            };
            let mut others: Vec<usize> =
                (0..predictors).filter(|&j| j != predictor && preference(j) >= PREFERENCE).collect();
            others.sort_by(|&a, &b| preference(b).total_cmp(&preference(a)));
            others.truncate(MOST_STAND_INS);
            (!others.is_empty()).then(|| Replaceable {
                predictor,
                either: count(others.iter().fold(own, |mask, &j| mask | masks[j])) / resamples,
                stand_ins: others.into_iter().map(|j| (j, correlations[j])).collect(),
            })
        };
        Self {
            resamples: chosen.len(),
            frequencies: masks.iter().map(|&mask| count(mask) / resamples).collect(),
            replaceable: kept.iter().filter_map(replaceable).collect(),
        }
    }
}
