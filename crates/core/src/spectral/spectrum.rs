use super::lanes::{Real, dot};

/// What is left of a regression once its rows are reduced: with Z = UDV', the singular values d
/// in falling order, c = U'y, and the part of y that lies outside U.
#[derive(Clone, Debug)]
pub struct Spectrum<T = f64> {
    rows: usize,
    intercept: bool,
    predictors: usize,
    singular_values: Vec<T>,
    eigenvalues: Vec<T>,
    projections: Vec<T>,
    alpha: Vec<T>,
    ols_rss: T,
    tss: T,
}

impl<T: Real> Spectrum<T> {
    /// A spectrum of this shape, to be filled by `set`.
    #[doc(hidden)]
    pub fn new(rows: usize, intercept: bool, predictors: usize, rank: usize) -> Self {
        let zeros = vec![T::ZERO; rank];
        Self {
            rows,
            intercept,
            predictors,
            singular_values: zeros.clone(),
            eigenvalues: zeros.clone(),
            projections: zeros.clone(),
            alpha: zeros,
            ols_rss: T::ZERO,
            tss: T::ZERO,
        }
    }

    /// Fills in d, c and the least-squares residual sum. The slices hold one value per component.
    #[doc(hidden)]
    #[inline(always)]
    pub fn set(&mut self, singular_values: &[T], projections: &[T], ols_rss: T) {
        for (j, (&d, &c)) in singular_values.iter().zip(projections).take(self.rank()).enumerate() {
            self.singular_values[j] = d;
            self.eigenvalues[j] = d * d;
            self.projections[j] = c;
            self.alpha[j] = c / d;
        }
        self.ols_rss = if self.ols_df() == 0 { T::ZERO } else { ols_rss };
        self.tss = self.ols_rss + dot(&self.projections, &self.projections);
    }

    /// One lane, as a spectrum of its own.
    #[doc(hidden)]
    pub fn lane(&self, index: usize) -> Spectrum {
        let pick = |values: &[T]| values.iter().map(|v| v.lane(index)).collect::<Vec<_>>();
        let mut lane = Spectrum::new(self.rows, self.intercept, self.predictors, self.rank());
        lane.set(&pick(&self.singular_values), &pick(&self.projections), self.ols_rss.lane(index));
        lane
    }

    /// n.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of predictors that vary.
    pub fn predictors(&self) -> usize {
        self.predictors
    }

    /// The number of components. It stands for p in the tuning rules.
    pub fn rank(&self) -> usize {
        self.eigenvalues.len()
    }

    /// n − 1, or n without an intercept.
    pub fn total_df(&self) -> usize {
        self.rows.saturating_sub(self.intercept.into())
    }

    /// The residual degrees of freedom of least squares.
    pub fn ols_df(&self) -> usize {
        self.total_df().saturating_sub(self.rank())
    }

    /// d, in falling order.
    pub fn singular_values(&self) -> &[T] {
        &self.singular_values
    }

    /// λ = d².
    pub fn eigenvalues(&self) -> &[T] {
        &self.eigenvalues
    }

    /// The smallest and the largest eigenvalue.
    pub(super) fn extremes(&self) -> Option<(T, T)> {
        Some((*self.eigenvalues.last()?, *self.eigenvalues.first()?))
    }

    /// c = U'y.
    pub fn projections(&self) -> &[T] {
        &self.projections
    }

    /// α = c/d, the least-squares coefficients of the components.
    pub fn alpha(&self) -> &[T] {
        &self.alpha
    }

    /// The residual sum of squares of least squares.
    #[inline(always)]
    pub fn ols_rss(&self) -> T {
        self.ols_rss
    }

    /// The total sum of squares, about the mean if there is an intercept.
    #[inline(always)]
    pub fn tss(&self) -> T {
        self.tss
    }

    /// s² = RSS/(n−p−1) of least squares; NaN without residual degrees of freedom.
    #[inline(always)]
    pub fn sigma2(&self) -> T {
        self.ols_rss / self.ols_df() as f64
    }
}
