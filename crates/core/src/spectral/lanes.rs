//! One number, or sixteen worked on together.

use std::ops::{Add, AddAssign, Div, Mul, Neg, Sub, SubAssign};

/// Runs `kernel` compiled for the widest vector instructions that this processor has.
/// Only inlined code gains, so call it through [`simd!`](crate::simd).
#[inline(always)]
pub fn vectorized<R>(kernel: impl FnOnce() -> R) -> R {
    pulp::Arch::new().dispatch(kernel)
}

/// Compiles a block once per instruction set, and picks one at run time.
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

/// Sixteen lanes. Nothing is fused or reordered, so every instruction set gives the same bits.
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
        Self(lanes)
    }

    #[inline(always)]
    fn lane(&self, index: usize) -> f64 {
        self.0[index]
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
