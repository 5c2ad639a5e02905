//! Numbers with about 32 significant digits, as the sum of two `f64`s.
//!
//! No crate's type will do: these operations must inline into vector kernels, with no branch for special values.

use std::ops::{Add, Div, Mul, Neg, Sub};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Double {
    pub hi: f64,
    pub lo: f64,
}

impl Double {
    /// a + b, exactly.
    #[inline(always)]
    pub fn sum(a: f64, b: f64) -> Self {
        let hi = a + b;
        let from_b = hi - a;
        Self { hi, lo: (a - (hi - from_b)) + (b - from_b) }
    }

    /// a·b, exactly.
    #[inline(always)]
    pub fn product(a: f64, b: f64) -> Self {
        let hi = a * b;
        Self { hi, lo: a.mul_add(b, -hi) }
    }

    pub fn sqrt(self) -> Self {
        let root = self.hi.sqrt();
        Self::sum(root, (self - Self::product(root, root)).hi / (2.0 * root))
    }
}

impl From<f64> for Double {
    #[inline(always)]
    fn from(hi: f64) -> Self {
        Self { hi, lo: 0.0 }
    }
}

impl Add for Double {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        let leading = Self::sum(self.hi, other.hi);
        Self::sum(leading.hi, leading.lo + (self.lo + other.lo))
    }
}

impl Neg for Double {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self { hi: -self.hi, lo: -self.lo }
    }
}

impl Sub for Double {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for Double {
    type Output = Self;
    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        let leading = Self::product(self.hi, other.hi);
        Self::sum(leading.hi, leading.lo + (self.hi * other.lo + self.lo * other.hi))
    }
}

impl Div for Double {
    type Output = Self;
    #[inline(always)]
    fn div(self, other: Self) -> Self {
        let first = self.hi / other.hi;
        Self::sum(first, (self - other * first.into()).hi / other.hi)
    }
}

/// The largest power of two that is at most `value`; scaling by it rounds nothing.
#[inline(always)]
pub fn power_of_two(value: f64) -> f64 {
    f64::from_bits(value.to_bits() & f64::INFINITY.to_bits())
}
