//! Normal and χ² variates, sixteen at a time.
//!
//! rand_distr's samplers branch on every value, which made them a third of a study's time. These
//! are exact methods too, chosen because they have no branch to speak of.

use std::f64::consts::FRAC_PI_2;

use collinear_core::simd;
use collinear_core::spectral::{Pack, Real};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};

use super::uniform::Uniform;

pub(crate) struct Generator {
    uniform: Uniform,
    /// Normals come in pairs, and this is the second of one.
    spare: Option<Pack>,
}

impl Generator {
    pub(super) fn seeded_by(source: &mut impl Rng) -> Self {
        Self { uniform: Uniform::seeded_by(source), spare: None }
    }

    /// A generator of one value at a time, for rand_distr.
    pub fn scalar(&mut self) -> impl Rng + use<> {
        Xoshiro256PlusPlus::seed_from_u64(self.uniform.bits()[0])
    }

    pub fn fill_uniform(&mut self, packs: &mut [Pack]) {
        simd!({
            // A local copy stays in registers.
            let mut uniform = self.uniform;
            for pack in packs {
                *pack = uniform.pack();
            }
            self.uniform = uniform;
        });
    }

    pub fn fill_normal(&mut self, packs: &mut [Pack]) {
        let (pairs, odd) = packs.as_chunks_mut();
        self.fill_pairs(pairs);
        if let [last] = odd {
            *last = self.spare.take().unwrap_or_else(|| {
                let mut pair = [[Pack::ZERO; 2]];
                self.fill_pairs(&mut pair);
                self.spare = Some(pair[0][1]);
                pair[0][0]
            });
        }
    }

    /// Box and Muller's method: a radius √(−2 ln u), at a uniform angle.
    fn fill_pairs(&mut self, pairs: &mut [[Pack; 2]]) {
        self.fill_uniform(pairs.as_flattened_mut());
        simd!({
            for [radius, _] in &mut *pairs {
                *radius = (radius.ln_of_positive() * -2.0).sqrt();
            }
            for [radius, turns] in pairs {
                let (cos, sin) = on_circle(*turns);
                (*radius, *turns) = (*radius * cos, *radius * sin);
            }
        });
    }

    /// Replaces each standard normal by a χ² variate with `df(position)` degrees of freedom, by
    /// Marsaglia and Tsang's method for a gamma variate of shape 1 or more.
    pub fn make_chi_squared(&mut self, normals: &mut [Pack], df: impl Fn(usize) -> f64) {
        simd!(for (position, z) in normals.iter_mut().enumerate() {
            if df(position) == 1.0 {
                *z = z.squared();
                continue;
            }
            let d = df(position) / 2.0 - 1.0 / 3.0;
            let (c, mut trial, mut uniform) = ((9.0 * d).sqrt().recip(), [*z], [Pack::ZERO]);
            *z = Pack::ZERO;
            loop {
                self.fill_uniform(&mut uniform);
                let (t, u) = (trial[0] * c, uniform[0]);
                let v = (t + 1.0).squared() * (t + 1.0);
                // The log of the acceptance ratio is at least −¾dt⁴/min(1, 1+t), which usually settles it.
                let doubt =
                    t.squared().squared() * (0.75 * d) - (Pack::ONE - u) * (t + 1.0).at_most(Pack::ONE);
                let mut drawn = v * (2.0 * d);
                if doubt.any_positive() {
                    // Where v is not positive this is nonsense, but such a value is never kept.
                    let log_ratio = trial[0].squared() * 0.5 + (Pack::ONE - v + v.ln_of_positive()) * d;
                    drawn = u.ln_of_positive().if_below(log_ratio, drawn, Pack::ZERO);
                }
                *z = z.if_positive(*z, drawn);
                if !z.if_positive(Pack::ZERO, Pack::ONE).any_positive() {
                    break;
                }
                self.fill_normal(&mut trial);
            }
        });
    }
}

/// The cosine and sine of 2π(`turns` − ½), from the Taylor series at a quarter of that angle.
#[inline(always)]
fn on_circle(turns: Pack) -> (Pack, Pack) {
    let angle = (turns - 0.5) * FRAC_PI_2;
    let term = |power: usize| Pack::splat(TAYLOR[power]);
    let (square, mut cos, mut sin) = (angle.squared(), term(16), term(17));
    for power in (0..8).rev() {
        (cos, sin) = (cos.mul_add(square, term(2 * power)), sin.mul_add(square, term(2 * power + 1)));
    }
    sin = sin * angle;
    for _ in 0..2 {
        let twice = sin + sin;
        (cos, sin) = (twice.mul_add(-sin, Pack::ONE), twice * cos);
    }
    (cos, sin)
}

/// ±1/k!, the coefficients of the cosine and the sine in turn.
const TAYLOR: [f64; 18] = {
    let (mut coefficients, mut k) = ([1.0; 18], 2);
    while k < coefficients.len() {
        coefficients[k] = -coefficients[k - 2] / (k * (k - 1)) as f64;
        k += 1;
    }
    coefficients
};

#[cfg(test)]
mod tests {
    use rand::RngExt;
    use rand_distr::{ChiSquared, Distribution, StandardNormal};

    use super::*;

    /// A two-sample Kolmogorov–Smirnov test at the 0.1% level, against rand_distr.
    fn assert_drawn_from(packs: &[Pack], distribution: impl Distribution<f64>) {
        let (ours, mut rng) = (packs.iter().flat_map(|pack| pack.0), Xoshiro256PlusPlus::seed_from_u64(2));
        let mut both: Vec<(f64, f64)> =
            ours.flat_map(|value| [(value, 1.0), (rng.sample(&distribution), -1.0)]).collect();
        both.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let widest = both.iter().scan(0.0, |gap, (_, step)| Some(*gap + step).inspect(|&next| *gap = next));
        assert!(widest.map(f64::abs).fold(0.0, f64::max) < 1.95 * (both.len() as f64).sqrt());
    }

    #[test]
    fn variates_have_their_distributions() {
        let (mut generator, mut packs) =
            (Generator::seeded_by(&mut Xoshiro256PlusPlus::seed_from_u64(1)), vec![Pack::ZERO; 20_000]);
        packs.chunks_mut(3).for_each(|few| generator.fill_normal(few));
        assert_drawn_from(&packs, StandardNormal);
        // The two of a pair are independent only if their difference is normal too.
        let differences: Vec<Pack> = packs.chunks(2).map(|pair| (pair[0] - pair[1]) / 2f64.sqrt()).collect();
        assert_drawn_from(&differences, StandardNormal);
        for df in [1.0, 2.0, 2.5, 9.0, 1e7] {
            generator.fill_normal(&mut packs);
            generator.make_chi_squared(&mut packs, |_| df);
            assert_drawn_from(&packs, ChiSquared::new(df).unwrap());
        }
    }

    #[test]
    fn the_series_match_the_standard_library() {
        for turns in (0..=1000).map(|i| f64::from(i) / 1000.0) {
            let ((cos, sin), angle) = (on_circle(Pack::splat(turns)), std::f64::consts::TAU * (turns - 0.5));
            assert!((cos.0[0] - angle.cos()).hypot(sin.0[0] - angle.sin()) < 3e-15);
        }
    }
}
