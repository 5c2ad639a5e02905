//! One number, or sixteen worked on together.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2};
use std::ops::{Add, AddAssign, Div, Mul, Neg, Sub, SubAssign};

/// Runs `kernel` compiled for the widest vector instructions that this processor has.
/// Only inlined code gains, so call it through [`simd!`](crate::simd).
#[inline(always)]
pub fn vectorized<R>(kernel: impl FnOnce() -> R) -> R {
    pulp::Arch::new().dispatch(kernel)
}

/// Compiles a block once per instruction set, and picks one at run time.
#[doc(hidden)]
#[macro_export]
macro_rules! simd {
    ($body:expr) => {
        $crate::spectral::vectorized(
            #[inline(always)]
            || $body,
        )
    };
}

/// A real number in each of one or more independent lanes.
pub trait Real:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Add<f64, Output = Self>
    + Sub<f64, Output = Self>
    + Mul<f64, Output = Self>
    + Div<f64, Output = Self>
    + Neg<Output = Self>
    + AddAssign
    + SubAssign
{
    /// The number of lanes.
    const LANES: usize;
    /// Zero in every lane.
    const ZERO: Self;
    /// One in every lane.
    const ONE: Self;

    /// The value whose lanes are `lane(0)`, `lane(1)`, ….
    fn from_fn(lane: impl FnMut(usize) -> f64) -> Self;

    /// One lane's number.
    fn lane(&self, index: usize) -> f64;

    /// The same number in every lane.
    #[inline(always)]
    fn splat(value: f64) -> Self {
        Self::from_fn(|_| value)
    }

    /// This value in sixteen lanes: a pack as it is, and one number in every lane.
    #[inline(always)]
    fn widened(&self) -> Pack {
        Pack::from_fn(
            #[inline(always)]
            |i| self.lane(i),
        )
    }

    /// Applies a function to each lane.
    #[inline(always)]
    fn map(self, function: impl Fn(f64) -> f64) -> Self {
        Self::from_fn(|i| function(self.lane(i)))
    }

    /// `then` in the lanes where `self < bound`, and `otherwise` elsewhere, NaN included.
    #[inline(always)]
    fn if_below(self, bound: Self, then: Self, otherwise: Self) -> Self {
        Self::from_fn(
            #[inline(always)]
            |i| {
                let (then, otherwise) = (then.lane(i), otherwise.lane(i));
                if self.lane(i) < bound.lane(i) { then } else { otherwise }
            },
        )
    }

    /// `then` in the lanes where `self > 0`, and `otherwise` elsewhere.
    #[inline(always)]
    fn if_positive(self, then: Self, otherwise: Self) -> Self {
        Self::ZERO.if_below(self, then, otherwise)
    }

    /// `then` in the lanes that are not NaN, and `otherwise` elsewhere.
    #[inline(always)]
    fn if_defined(self, then: Self, otherwise: Self) -> Self {
        (self.abs() + 1.0).if_positive(then, otherwise)
    }

    /// The larger, lane by lane. A NaN in `self` stays.
    #[inline(always)]
    fn at_least(self, other: Self) -> Self {
        self.if_below(other, other, self)
    }

    /// The smaller, lane by lane. A NaN in `self` stays.
    #[inline(always)]
    fn at_most(self, other: Self) -> Self {
        other.if_below(self, other, self)
    }

    /// `self`·`factor` + `term`, rounded once. It is slow outside [`simd!`](crate::simd).
    #[inline(always)]
    fn mul_add(self, factor: Self, term: Self) -> Self {
        Self::from_fn(
            #[inline(always)]
            |i| self.lane(i).mul_add(factor.lane(i), term.lane(i)),
        )
    }

    /// The square.
    #[inline(always)]
    fn squared(self) -> Self {
        self * self
    }

    /// The square root.
    #[inline(always)]
    fn sqrt(self) -> Self {
        self.map(f64::sqrt)
    }

    /// The natural logarithm.
    #[inline(always)]
    fn ln(self) -> Self {
        self.map(f64::ln)
    }

    /// The absolute value.
    #[inline(always)]
    fn abs(self) -> Self {
        self.map(f64::abs)
    }

    /// Whether any lane is above zero.
    #[inline(always)]
    fn any_positive(self) -> bool {
        let mut any = false;
        for i in 0..Self::LANES {
            any |= self.lane(i) > 0.0;
        }
        any
    }
}

impl Real for f64 {
    const LANES: usize = 1;
    const ZERO: Self = 0.0;
    const ONE: Self = 1.0;

    #[inline(always)]
    fn from_fn(mut lane: impl FnMut(usize) -> f64) -> Self {
        lane(0)
    }

    #[inline(always)]
    fn lane(&self, _: usize) -> f64 {
        *self
    }
}

const WIDTH: usize = 16;

/// Sixteen lanes. Nothing is fused or reordered unasked, so every instruction set gives the same bits.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(align(64))]
pub struct Pack(pub [f64; WIDTH]);

impl Real for Pack {
    const LANES: usize = WIDTH;
    const ZERO: Self = Self([0.0; WIDTH]);
    const ONE: Self = Self([1.0; WIDTH]);

    #[inline(always)]
    fn from_fn(mut lane: impl FnMut(usize) -> f64) -> Self {
        let mut lanes = [0.0; WIDTH];
        for i in 0..WIDTH {
            lanes[i] = lane(i);
        }
        keep_lanes_together();
        Self(lanes)
    }

    #[inline(always)]
    fn lane(&self, index: usize) -> f64 {
        self.0[index]
    }

    #[inline(always)]
    fn ln(self) -> Self {
        let subnormal = self.if_below(Self::splat(f64::MIN_POSITIVE), Self::ONE, Self::ZERO);
        let ln = (self * (subnormal * (TWO_52 - 1.0) + 1.0)).ln_of_positive() - subnormal * (52.0 * LN_2);
        let at_most_zero = self.if_below(Self::ZERO, Self::splat(f64::NAN), Self::splat(f64::NEG_INFINITY));
        self.if_below(Self::splat(f64::INFINITY), self.if_positive(ln, at_most_zero), self)
    }
}

const TWO_52: f64 = (1u64 << 52) as f64;

impl Pack {
    /// The logarithm of lanes that are known to be positive, finite and not subnormal. Unlike the
    /// system's, it runs on vector instructions, and it is within two units in the last place.
    #[inline(always)]
    pub fn ln_of_positive(self) -> Self {
        // With x = m·2ᵉ and m near 1, ln x = e·ln 2 + 2·atanh((m−1)/(m+1)).
        let biased = |x: f64| x.to_bits().wrapping_add(1f64.to_bits() - FRAC_1_SQRT_2.to_bits()) >> 52;
        let m = self.map(|x| f64::from_bits(x.to_bits().wrapping_sub(biased(x).wrapping_sub(1023) << 52)));
        let s = (m - 1.0) / (m + 1.0);
        let (square, mut series) = (s * s, Self::splat(2.0 / 19.0));
        for odd in [17.0, 15.0, 13.0, 11.0, 9.0, 7.0, 5.0, 3.0, 1.0] {
            series = series.mul_add(square, Self::splat(2.0 / odd));
        }
        let e = self.map(|x| f64::from_bits(TWO_52.to_bits() | biased(x))) - (TWO_52 + 1023.0);
        series.mul_add(s, e * LN_2)
    }
}

/// Left to itself, the compiler vectorises some loops across packs instead of within them, and then
/// spends its time shuffling lanes. A statement that it cannot see into rules that out.
#[inline(always)]
#[allow(unsafe_code)]
fn keep_lanes_together() {
    // SAFETY: there is no instruction.
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    unsafe {
        std::arch::asm!("", options(nomem, nostack, preserves_flags));
    }
}

macro_rules! lanewise {
    ($($name:ident $method:ident),*) => {$(
        impl $name for Pack {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self::from_fn(#[inline(always)] |i| self.0[i].$method(other.0[i]))
            }
        }
        impl $name<f64> for Pack {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: f64) -> Self {
                self.$method(Self::splat(other))
            }
        }
    )*};
}
lanewise!(Add add, Sub sub, Mul mul, Div div);

impl Neg for Pack {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        self.map(Neg::neg)
    }
}

impl AddAssign for Pack {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Pack {
    #[inline(always)]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

/// Σ aᵢbᵢ, lane by lane.
#[inline(always)]
pub fn dot<T: Real>(a: &[T], b: &[T]) -> T {
    let mut sum = T::ZERO;
    for (&a, &b) in a.iter().zip(b) {
        sum += a * b;
    }
    sum
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_logarithm_of_a_pack_is_the_system_logarithm() {
        let spread = (0..=u64::MAX).step_by(0x1_2345_6789_abcd).map(f64::from_bits);
        let near_one = (-3000..4200).map(|i| 1.0 + f64::from(i) * 1e-4);
        for x in spread.chain(near_one).chain([0.0, -0.0, 5e-324, f64::MAX, f64::INFINITY, f64::NEG_INFINITY])
        {
            let (ours, theirs) = (Real::ln(Pack::splat(x)).0[3], x.ln());
            let close = (ours - theirs).abs() <= 2.0 * f64::EPSILON * theirs.abs();
            assert!(
                close || ours == theirs || ours.is_nan() && theirs.is_nan(),
                "ln {x:e}: {ours} against {theirs}"
            );
        }
    }
}
