//! How far residuals move together, within groups and from one period to the next.

use crate::splits::{Splits, ranks, renumbered};

/// A correlation, with its size in standard errors if the residuals are in truth independent.
#[derive(Clone, Copy, Default)]
pub(crate) struct Correlation {
    pub value: f64,
    pub z: f64,
}

/// Between two residuals of the same group. Groups count from 0.
pub(crate) fn within_groups(groups: &[u32], count: usize, residuals: &[f64]) -> Correlation {
    let mut sums = vec![[0.0; 4]; count];
    for (&group, &e) in groups.iter().zip(residuals) {
        let sums = &mut sums[group as usize];
        *sums = [sums[0] + 1.0, sums[1] + e, sums[2] + e * e, sums[3] + e.powi(4)];
    }
    let total = |term: &dyn Fn(&[f64; 4]) -> f64| sums.iter().map(term).sum::<f64>();
    let (products, pairs) = (total(&|it| it[1] * it[1] - it[2]), total(&|it| it[0] * (it[0] - 1.0)));
    let variance = 2.0 * total(&|it| it[2] * it[2] - it[3]);
    // The products are close to a shifted χ², whose cube root is close to normal (Wilson and Hilferty).
    let df = 2.0 * total(&|it| if it[0] > 1.0 { it[2] } else { 0.0 }).powi(2) / variance;
    let ratio = (1.0 + products / variance.sqrt() * (2.0 / df).sqrt()).max(0.0);
    let z = (ratio.cbrt() - 1.0 + 2.0 / (9.0 * df)) / (2.0 / (9.0 * df)).sqrt();
    defined(products / pairs / (total(&|it| it[2]) / residuals.len() as f64), z)
}

/// Between the two of each pair, such as a residual and the next in time.
pub(crate) fn between(pairs: impl Iterator<Item = (f64, f64)>) -> Correlation {
    let (mut products, mut squares, mut count) = (0.0, 0.0, 0.0_f64);
    for (a, b) in pairs {
        products += a * b;
        squares += (a * a + b * b) / 2.0;
        count += 1.0;
    }
    defined(products / squares, products / squares * count.sqrt())
}

/// From one period's residuals, taken together, to the next's.
pub(crate) fn between_periods(periods: &[u32], count: usize, residuals: &[f64]) -> Correlation {
    let mut sums = vec![(0.0, 0.0); count];
    for (&period, e) in periods.iter().zip(residuals) {
        sums[period as usize] = (sums[period as usize].0 + e, sums[period as usize].1 + 1.0);
    }
    let scaled: Vec<f64> = sums.into_iter().map(|(sum, rows): (f64, f64)| sum / rows.sqrt()).collect();
    between(scaled.windows(2).map(|pair| (pair[0], pair[1])))
}

/// From each unit's residual to that unit's next.
pub(crate) fn along_units(units: &[u32], periods: &[u32], residuals: &[f64]) -> Correlation {
    let mut order: Vec<usize> = (0..units.len()).collect();
    order.sort_unstable_by_key(|&row| (units[row], periods[row]));
    between(
        order
            .windows(2)
            .filter(|pair| units[pair[0]] == units[pair[1]])
            .map(|pair| (residuals[pair[0]], residuals[pair[1]])),
    )
}

/// How many of these rows say as much about a mean as one independent row would: the design
/// effect 1 + (m − 1)ρ of groups of m, or (1 + ρ)/(1 − ρ) for a series. Each residual comes with its row.
pub(crate) fn rows_per_independent(splits: &Splits, residuals: &[(usize, f64)]) -> f64 {
    let unit = residuals.iter().fold(f64::MIN_POSITIVE, |unit, pair| unit.max(pair.1.abs()));
    let values: Vec<f64> = residuals.iter().map(|pair| pair.1 / unit).collect();
    let design_effect = |(groups, count): &(Vec<u32>, usize)| {
        let mut sizes = vec![0.0; *count];
        groups.iter().for_each(|&group| sizes[group as usize] += 1.0);
        let size = sizes.iter().map(|size| size * size).sum::<f64>() / groups.len() as f64;
        1.0 + (size - 1.0) * within_groups(groups, *count, &values).value.clamp(0.0, 1.0)
    };
    let picked = |labels: &[u32]| renumbered(residuals.iter().map(|pair| labels[pair.0]));
    let effect = match splits {
        Splits::Groups(groups) => design_effect(&picked(groups)),
        Splits::Time { periods, units, .. } => {
            let periods = ranks(&residuals.iter().map(|pair| periods[pair.0]).collect::<Vec<_>>());
            let rho = between_periods(&periods.0, periods.1, &values).value.clamp(0.0, 1.0);
            // Over T periods, the effect cannot pass T.
            let serial = ((1.0 + rho) / (1.0 - rho)).min(periods.1 as f64 / 3.0).max(1.0);
            (serial * design_effect(&periods))
                .max(units.as_ref().map_or(1.0, |units| design_effect(&picked(units))))
        }
        _ => 1.0,
    };
    effect.max(1.0)
}

fn defined(value: f64, z: f64) -> Correlation {
    if value.is_finite() && z.is_finite() { Correlation { value, z } } else { Correlation::default() }
}
