//! The global minimum of a criterion over 0 ≤ k ≤ ∞.

use super::lanes::{Real, dot};
use super::spectrum::Spectrum;
use crate::simd;

/// The scan's step in ln k. A criterion depends on k through k/(λ+k), which takes several units
/// of ln k to move from 0 to 1, so no valley fits between two steps.
const STEP: f64 = 0.5;
/// Half-widths, in ln k, of the parabolas that polish a valley's floor, each with how far it may move.
const POLISH: [(f64, f64); 3] = [(0.05, 0.25), (5e-3, 0.1), (5e-4, 0.01)];
/// How many of the scan's valleys are polished, in case their depths are close.
const VALLEYS: usize = 2;
/// This many times beyond the eigenvalues, a penalty has the effect of 0 or of ∞.
pub(super) const LIMIT: f64 = 1e32;
/// A boundary wins unless the interior is better by more than rounding.
const TIE: f64 = 1e-11;

/// The k that minimises a positive criterion, which may be 0 or ∞.
///
/// `criterion(ks, values)` is called four times with several penalties at once, so that one pass
/// over the rows can serve them all. It only sees positive, finite penalties.
pub fn minimise<T: Real>(spectrum: &Spectrum<T>, criterion: &mut dyn FnMut(&[T], &mut [T])) -> T {
    let Some((smallest, largest)) = spectrum.extremes() else {
        return T::splat(f64::INFINITY);
    };
    let mut ks = scan(spectrum);
    let scanned = ks.len();
    ks.extend([smallest / LIMIT, largest * LIMIT]);
    let mut values = vec![T::ZERO; ks.len()];
    criterion(&ks, &mut values);
    let (at_zero, at_infinity) = (values[scanned], values[scanned + 1]);

    let mut valleys = simd!(deepest_valleys(&ks[..scanned], &values[..scanned]));
    for (width, reach) in POLISH {
        ks.clear();
        for valley in &valleys {
            ks.extend([valley.k * (-width).exp(), valley.k, valley.k * width.exp()]);
        }
        criterion(&ks, &mut values[..ks.len()]);
        for (valley, around) in valleys.iter_mut().zip(values.chunks(3)) {
            let (shift, _) = vertex(around[0], around[1], around[2], reach / width);
            valley.k = valley.k * (shift * width).map(f64::exp);
            valley.depth = around[1];
        }
    }

    let [first, second] = valleys;
    let k = second.depth.if_below(first.depth, second.k, first.k);
    let interior = first.depth.at_most(second.depth);
    let boundary = at_zero.if_below(at_infinity * (1.0 - TIE), T::ZERO, T::splat(f64::INFINITY));
    interior.if_below(at_zero.at_most(at_infinity) * (1.0 - TIE), k, boundary)
}

/// Penalties in equal ratios, from where shrinkage is negligible to where it is complete.
pub(super) fn scan<T: Real>(spectrum: &Spectrum<T>) -> Vec<T> {
    let Some((smallest, largest)) = spectrum.extremes() else { return Vec::new() };
    // With little noise the best k is near s²/α², which can lie far below every eigenvalue.
    let noise = spectrum.sigma2() / dot(spectrum.alpha(), spectrum.alpha());
    let low = noise.if_positive(noise.at_most(smallest), smallest).at_least(smallest * 1e-24) * 1e-4;
    let span = largest * 1e4 / low;
    let widest = (0..T::LANES).map(|i| span.lane(i)).fold(1e8, f64::max).min(1e100);
    let steps = (widest.ln() / STEP).ceil() as usize;
    std::iter::successors(Some(low), |&k| Some(k * STEP.exp())).take(steps + 1).collect()
}

#[derive(Clone, Copy)]
struct Valley<T> {
    k: T,
    depth: T,
}

#[inline(always)]
fn deepest_valleys<T: Real>(ks: &[T], values: &[T]) -> [Valley<T>; VALLEYS] {
    let none = T::splat(f64::INFINITY);
    let (mut k, mut shifts, mut depths) = ([ks[0]; VALLEYS], [T::ZERO; VALLEYS], [none; VALLEYS]);
    for i in 1..ks.len() - 1 {
        let (shift, floor) = vertex(values[i - 1], values[i], values[i + 1], 1.0);
        let depth = values[i].if_below(values[i - 1], values[i + 1].if_below(values[i], none, floor), none);
        let [best, next] = depths;
        for (kept, new) in [(&mut k, ks[i]), (&mut shifts, shift), (&mut depths, depth)] {
            kept[1] = depth.if_below(best, kept[0], depth.if_below(next, new, kept[1]));
            kept[0] = depth.if_below(best, new, kept[0]);
        }
    }
    [0, 1].map(|i| Valley { k: k[i] * (shifts[i] * STEP).map(f64::exp), depth: depths[i] })
}

/// The lowest point of the parabola through values at −1, 0 and 1, within `reach` of 0.
#[inline(always)]
fn vertex<T: Real>(left: T, middle: T, right: T, reach: f64) -> (T, T) {
    let (slope, curvature) = ((right - left) * 0.5, (left - middle) + (right - middle));
    let shift = curvature.if_positive(-slope / curvature, T::ZERO);
    let shift = shift.at_least(T::splat(-reach)).at_most(T::splat(reach));
    (shift, middle + shift * (slope + curvature * shift * 0.5))
}
