//! The figures that a summary row may give for a column, and how surely a number is one of them.

use wide::f64x4;

/// What is known of a column over some rows.
#[derive(Clone, Copy)]
pub struct Tally {
    pub count: f64,
    pub sum: f64,
    /// Of the distances from `origin`, which keeps their digits.
    squares: f64,
    origin: f64,
    pub low: f64,
    pub high: f64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Statistic {
    Sum,
    /// A total that does not add up, as when it is stale or some of its rows are not shown.
    RoughSum,
    Mean,
    /// A standard deviation, a variance or a standard error.
    Spread,
    Least,
    Greatest,
    Count,
    Quartile,
}

impl Statistic {
    /// Those that a figure can match to its last digit.
    pub const EXACT: [Self; 7] =
        [Self::Sum, Self::Mean, Self::Spread, Self::Least, Self::Greatest, Self::Count, Self::Quartile];

    /// Whether a row of data could well have this value, so that it shows nothing by itself.
    pub fn is_commonplace(self) -> bool {
        !matches!(self, Self::Sum | Self::RoughSum | Self::Mean | Self::Spread)
    }
}

impl Tally {
    pub fn new(origin: f64) -> Self {
        Self { count: 0.0, sum: 0.0, squares: 0.0, origin, low: f64::INFINITY, high: f64::NEG_INFINITY }
    }

    #[inline]
    pub fn extend(&mut self, values: &[f64]) {
        let (fours, rest) = values.as_chunks();
        if !fours.is_empty() {
            let [origin, zero, one] = [self.origin, 0.0, 1.0].map(f64x4::splat);
            let [mut count, mut sum, mut squares] = [zero; 3];
            let [mut low, mut high] = [self.low, self.high].map(f64x4::splat);
            for four in fours.iter().copied().map(f64x4::from_array) {
                let (is_present, distance) = (four.simd_eq(four), four - origin);
                count += is_present & one;
                sum += is_present & four;
                squares += is_present & (distance * distance);
                (low, high) =
                    (four.simd_lt(low).bitselect(four, low), four.simd_gt(high).bitselect(four, high));
            }
            for lane in 0..4 {
                let [count, sum, squares, low, high] =
                    [count, sum, squares, low, high].map(|it| it.to_array()[lane]);
                *self = self.with(Self { count, sum, squares, low, high, origin: self.origin });
            }
        }
        rest.iter().for_each(|&value| self.add(value));
    }

    #[inline]
    fn add(&mut self, value: f64) {
        if !value.is_nan() {
            self.count += 1.0;
            self.sum += value;
            self.squares += (value - self.origin).powi(2);
            self.low = if value < self.low { value } else { self.low };
            self.high = if value > self.high { value } else { self.high };
        }
    }

    /// The tally of both sets of rows, which must have one origin.
    pub fn with(self, other: Self) -> Self {
        Self {
            count: self.count + other.count,
            sum: self.sum + other.sum,
            squares: self.squares + other.squares,
            origin: self.origin,
            low: self.low.min(other.low),
            high: self.high.max(other.high),
        }
    }

    pub fn mean(&self) -> f64 {
        self.sum / self.count
    }

    /// The greatest distance from 0.
    pub fn largest(&self) -> f64 {
        self.high.abs().max(self.low.abs())
    }

    /// Whether `figure` is too large to be one more of the values.
    pub fn is_outgrown_by(&self, figure: f64) -> bool {
        figure.abs() > 1.5 * self.largest()
    }

    /// The values that `statistic` may have. Quartiles need the `sorted` values.
    pub fn values(&self, statistic: Statistic, sorted: &[f64]) -> Vec<f64> {
        let squares = self.squares - self.count * (self.mean() - self.origin).powi(2);
        let variance = squares / (self.count - 1.0);
        let quantile = |share: f64| {
            let at = share * sorted.len().checked_sub(1)? as f64;
            let (below, above) = (sorted[at as usize], sorted[at.ceil() as usize]);
            Some(below + at.fract() * (above - below))
        };
        match statistic {
            Statistic::Sum | Statistic::RoughSum => vec![self.sum],
            Statistic::Mean => vec![self.mean()],
            Statistic::Spread => {
                vec![variance.sqrt(), (squares / self.count).sqrt(), variance, (variance / self.count).sqrt()]
            }
            Statistic::Least => vec![self.low],
            Statistic::Greatest => vec![self.high],
            Statistic::Count => vec![self.count],
            Statistic::Quartile => [0.25, 0.5, 0.75].into_iter().filter_map(quantile).collect(),
        }
    }

    /// If `figure` is `value` to the digits shown, give or take `slack`, about how likely data are to come as close.
    pub fn coincidence(&self, figure: f64, value: f64, slack: f64) -> Option<f64> {
        let (miss, shown) = ((figure - value).abs(), last_place(figure));
        let scale = (self.high - self.low).max(figure.abs() - self.largest());
        (miss <= 0.5 * shown + slack + 1e-9 * figure.abs()).then(|| (shown.max(2.0 * miss) / scale).min(1.0))
    }
}

/// The value of a unit in the last decimal place of `number`, and 1 for a whole number.
pub fn last_place(number: f64) -> f64 {
    let scales = std::iter::successors(Some(1.0), |scale: &f64| Some(10.0 * scale));
    let is_whole =
        |scale: &f64| (number * scale - (number * scale).round()).abs() <= 1e-13 * (number * scale).abs();
    1.0 / scales.take(30).find(is_whole).unwrap_or(1e30)
}
