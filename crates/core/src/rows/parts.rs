//! The cross-products of parts of the rows, in working precision.

use std::borrow::Cow;

use super::rescaling::Rescaling;
use super::scales::Convention;
use crate::numeric::sums::Gram;

/// For each part, the cross-products of Z's columns, a response and 1.
pub(crate) struct PartProducts {
    parts: Vec<Gram>,
    pub total: Gram,
}

impl PartProducts {
    pub fn new(parts: Vec<Gram>) -> Self {
        Self { total: Gram::total(&parts.iter().collect::<Vec<_>>()), parts }
    }

    /// The products of some parts together.
    pub fn sum(&self, wanted: &[u32]) -> Cow<'_, Gram> {
        let (own, others): (Vec<_>, Vec<_>) =
            self.parts.iter().zip(0..).partition(|(_, part)| wanted.contains(part));
        // Subtracting is quicker, and cancels no digit unless the part holds most of some variable.
        let is_minor =
            |part: &Gram| (0..part.side()).all(|j| 2.0 * part.column(j)[0] <= self.total.column(j)[0]);
        match (&own[..], &others[..]) {
            ([(only, _)], _) => Cow::Borrowed(only),
            (_, [(other, _)]) if is_minor(other) => Cow::Owned(self.total.less(other)),
            _ => Cow::Owned(Gram::total(&own.iter().map(|(part, _)| *part).collect::<Vec<_>>())),
        }
    }

    /// The total weight of the rows behind some `sums`.
    pub fn weight(sums: &Gram) -> f64 {
        sums.column(sums.side() - 1)[0]
    }

    /// How the rows behind some `sums` would centre and scale each column, and centre the response.
    pub fn rescalings(&self, sums: &Gram, convention: Convention) -> Vec<Rescaling> {
        let (weight, one) = (Self::weight(sums), sums.side() - 1);
        let rescaling = |j: usize| {
            let column = sums.column(j);
            Rescaling::new(
                convention,
                [weight, column[one - j], column[0]],
                weight / Self::weight(&self.total),
            )
        };
        let mut rescalings: Vec<_> = (0..one).map(rescaling).collect();
        rescalings[one - 1].factor = 1.0;
        rescalings
    }
}
