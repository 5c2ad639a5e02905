//! Finding replicates: rows that share a response and nearly the same predictors.
//!
//! A rounded response makes rows share it by chance, and rows with like responses have like
//! predictors anyway. So the test compares a row's nearest neighbour among the rows with its own
//! response against the rows whose response is only close. If rows are independent, that neighbour's
//! rank among them has a known distribution, in any number of dimensions.

use std::ops::Range;

use rayon::prelude::*;

use crate::numeric::distributions::binomial_tail;
use crate::numeric::vectors::{dot, evenly, quantile, subtract_multiple};
use crate::rows::Standardized;

/// The share of the rows that must have a twin for the data to count as replicated.
const COMMON: f64 = 0.1;
/// The chance of calling independent rows replicated.
const FALSE_ALARM: f64 = 1e-3;
/// The chances below which one row's neighbour is a weak and a strong sign of a twin.
const WEAK: f64 = 0.1;
const STRONG: f64 = 0.002;
/// Distances use at most this many columns, evenly spread.
const COLUMNS: usize = 64;
/// The test looks at about this many rows, and never at more than five times as many.
const EXAMINED: usize = 4096;
/// Operations that the test may spend on distances.
const BUDGET: usize = 1 << 21;
/// Up to this many rows with one response are taken for one sample, where most such rows are twins.
const SMALL_CLASS: usize = 12;
/// A group with this many times the mean size of the others, and a twentieth of the rows, is no sample.
const MASS: usize = 5;

/// A group for each row, if replicates are common.
pub(crate) fn find_replicates(z: Standardized<'_, '_>, response: usize) -> Option<Vec<u32>> {
    let y = z.rows.y(response);
    let probes: Vec<Vec<Probe>> =
        windows(y).into_iter().filter_map(|rows| Classes::new(z, rows, true)).map(|it| it.probes()).collect();
    let probes = probes.concat();
    let twins = |chance: f64| probes.iter().filter(move |probe| probe.is_near && probe.chance < chance);
    // Two twins find each other, so they count once.
    let is_surprising = |chance: f64| {
        binomial_tail(twins(chance).count() as f64 / 2.0, probes.len() as f64 / 2.0, chance)
            < FALSE_ALARM / 2.0
    };
    let share = |chance: f64| twins(chance).map(|probe| probe.tied_share).sum::<f64>() / probes.len() as f64;
    let is_shown =
        |&chance: &f64| twins(chance).count() >= 4 && share(chance) >= COMMON && is_surprising(chance);
    // A response that the predictors nearly determine gives many weak signs, but not at most of its rows.
    let weak_share = twins(WEAK).count() as f64 / probes.len() as f64;
    let are_most = weak_share >= 0.8;
    let chances: &[f64] = match weak_share {
        0.8.. => &[WEAK, STRONG],
        0.6.. => &[STRONG, WEAK],
        _ => &[STRONG],
    };
    let chance = chances.iter().copied().find(is_shown)?;

    let mut distances: Vec<f64> = twins(chance).map(|probe| probe.distance).collect();
    let mut typical: Vec<f64> = probes.iter().map(|probe| probe.typical).collect();
    let radius = (2.0 * quantile(&mut distances, 0.8)).min(0.5 * quantile(&mut typical, 0.5));
    let whole_up_to = if are_most { SMALL_CLASS.min(y.len() / 4) } else { 1 };
    without_masses(Classes::new(z, y.iter().copied().zip(0..).collect(), false)?.groups(radius, whole_up_to))
}

/// Parts the rows of any group that dwarfs the others, and gives `None` if twins are then rare. Such a
/// mass is a state that recurs, as when a machine is off, and not one sample measured again.
fn without_masses(groups: Vec<u32>) -> Option<Vec<u32>> {
    let (rows, mut sizes) = (groups.len(), vec![0; groups.len()]);
    groups.iter().for_each(|&group| sizes[group as usize] += 1);
    let count = sizes.iter().filter(|&&size| size > 0).count();
    let is_mass = |size: usize| 20 * size > rows && size * (count - 1) > MASS * (rows - size);
    let massed: usize = sizes.iter().filter(|&&size| is_mass(size)).sum();
    if massed == 0 {
        return Some(groups);
    }
    let twinned: usize = sizes.iter().filter(|&&size| size > 1 && !is_mass(size)).sum();
    let parted = |(group, own): (u32, u32)| if is_mass(sizes[group as usize]) { own } else { group };
    (twinned >= 4 && twinned as f64 >= COMMON * rows as f64)
        .then(|| groups.into_iter().zip(rows as u32..).map(parted).collect())
}

/// All the rows, or of many, those in two narrow ranges of the response. Each comes with its response.
fn windows(y: &[f64]) -> Vec<Vec<(f64, usize)>> {
    let within = |low: f64, high: f64| {
        y.iter().copied().zip(0..).filter(|&(y, _)| low <= y && y <= high).collect::<Vec<_>>()
    };
    if y.len() <= EXAMINED {
        return vec![y.iter().copied().zip(0..).collect()];
    }
    let mut sample: Vec<f64> = evenly(y.len(), 512).map(|row| y[row]).collect();
    sample.sort_unstable_by(f64::total_cmp);
    let reach = (sample.len() * EXAMINED / (4 * y.len())).clamp(1, 64);
    let window = |middle: usize| {
        // A coarse response gets a neighbouring value too, for comparison.
        let low = sample[middle - reach];
        let high = sample[middle + reach..].iter().copied().find(|&high| high > low)?;
        let inside = sample.iter().filter(|&&y| low <= y && y <= high).count() - 1;
        (inside * y.len() / sample.len() <= 5 * EXAMINED).then(|| within(low, high))
    };
    [180, 400].into_par_iter().filter_map(window).collect()
}

/// What one row with a tied response shows.
#[derive(Clone, Copy)]
struct Probe {
    /// To its nearest neighbour with the same response.
    distance: f64,
    /// The median distance to rows whose response is only close.
    typical: f64,
    is_near: bool,
    /// The chance of so near a neighbour among independent rows.
    chance: f64,
    /// The share of the rows whose response is tied.
    tied_share: f64,
}

/// Rows in the order of their responses. A class is a run with one response.
struct Classes {
    keyed: Vec<(f64, usize)>,
    classes: Vec<Range<usize>>,
    /// Each row's standardised predictors, `width` at a time.
    values: Vec<f64>,
    width: usize,
}

impl Classes {
    fn new(z: Standardized<'_, '_>, mut keyed: Vec<(f64, usize)>, needs_ties: bool) -> Option<Self> {
        match keyed.len() > 5 * EXAMINED {
            true => keyed.par_sort_unstable_by(|a, b| a.0.total_cmp(&b.0)),
            false => keyed.sort_unstable_by(|a, b| a.0.total_cmp(&b.0)),
        }
        let tied: usize = keyed.chunk_by(|a, b| a.0 == b.0).map(<[_]>::len).filter(|&size| size > 1).sum();
        if needs_ties && (z.width() == 0 || tied < 4 || (tied as f64) < COMMON * keyed.len() as f64) {
            return None;
        }
        let columns: Vec<_> = evenly(z.width(), COLUMNS).map(|j| z.scales.columns[j]).collect();
        let (x, width) = (z.rows.x(), columns.len());
        let features = |row: usize| {
            columns.iter().map(move |column| column.centre(x[(row, column.index)]) / column.length)
        };
        let (mut values, mut classes, mut start) = (Vec::with_capacity(keyed.len() * width), Vec::new(), 0);
        for class in keyed.chunk_by_mut(|a, b| a.0 == b.0) {
            // Within a class, twins end up side by side, whatever order the rows came in.
            let mut ordered: Vec<_> = class.iter().map(|&key| (features(key.1).sum::<f64>(), key)).collect();
            ordered.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            class.iter_mut().zip(ordered).for_each(|(key, ordered)| *key = ordered.1);
            values.extend(class.iter().flat_map(|&(_, row)| features(row)));
            classes.push(start..start + class.len());
            start += class.len();
        }
        Some(Self { keyed, classes, values, width })
    }

    fn probes(&self) -> Vec<Probe> {
        let count = self.keyed.len();
        let tied: Vec<(usize, &Range<usize>)> = self
            .classes
            .iter()
            .filter(|class| (2..count).contains(&class.len()))
            .flat_map(|class| class.clone().map(move |i| (i, class)))
            .collect();
        let compared = |class: &Range<usize>| (10 * (class.len() - 1)).max(40).min(count - class.len());
        let cost = tied.iter().map(|(_, class)| class.len() + 2 * compared(class)).sum::<usize>()
            * self.width
            / tied.len().max(1);
        let detrended = self.detrended();
        let measure = |(i, class): (usize, &Range<usize>)| {
            let own = class
                .clone()
                .filter(|&j| j != i)
                .map(|j| self.distance(&self.values, i, j))
                .fold(f64::INFINITY, f64::min);
            let first =
                class.start.saturating_sub(compared(class) / 2).min(count - class.len() - compared(class));
            let others = (first..first + class.len() + compared(class)).filter(|j| !class.contains(j));
            let others: Vec<f64> = others
                .map(|j| self.distance(&self.values, i, j).min(self.distance(&detrended, i, j)))
                .collect();
            (own, (class.len() - 1) as f64, others)
        };
        let measured: Vec<_> =
            evenly(tied.len(), (BUDGET / cost.max(1)).clamp(24, 200)).map(|i| measure(tied[i])).collect();
        // Where rows with different responses coincide, the predictors are discrete, and twins can be chance.
        let is_discrete =
            20 * measured.iter().filter(|(_, _, others)| others.contains(&0.0)).count() > measured.len();
        let probe = |(distance, own, mut others): (f64, f64, Vec<f64>)| {
            let (nearer, total) =
                (others.iter().filter(|&&other| other <= distance).count(), others.len() as f64);
            let by_rank =
                1.0 - (0..=nearer).map(|t| (total - t as f64) / (total + own - t as f64)).product::<f64>();
            // The chance of this ratio of distances on a line, which more dimensions only lower.
            let ratio = distance / quantile(&mut others, 0.0);
            let by_ratio = if is_discrete { 1.0 } else { own * ratio / (own * ratio + total) };
            let typical = quantile(&mut others, 0.5);
            let tied_share = tied.len() as f64 / count as f64;
            Probe {
                distance,
                typical,
                is_near: distance < 0.5 * typical,
                chance: by_rank.min(by_ratio),
                tied_share,
            }
        };
        measured.into_iter().map(probe).collect()
    }

    /// The values less what the response says of them: a large class's mean, or else a straight line.
    fn detrended(&self) -> Vec<f64> {
        let (width, count) = (self.width, self.keyed.len() as f64);
        let mean = self.keyed.iter().map(|key| key.0).sum::<f64>() / count;
        let centred: Vec<f64> = self.keyed.iter().map(|key| key.0 - mean).collect();
        let (mut level, mut slope, squares) = (vec![0.0; width], vec![0.0; width], dot(&centred, &centred));
        for (row, y) in self.values.chunks(width).zip(&centred) {
            subtract_multiple(&mut level, -count.recip(), row);
            subtract_multiple(&mut slope, -y / squares, row);
        }
        let mut detrended = self.values.clone();
        for class in &self.classes {
            let mut expected = vec![0.0; width];
            let rows = &mut detrended[class.start * width..class.end * width];
            if class.len() > SMALL_CLASS {
                rows.chunks(width)
                    .for_each(|row| subtract_multiple(&mut expected, -1.0 / class.len() as f64, row));
            } else {
                expected.clone_from(&level);
                subtract_multiple(&mut expected, -centred[class.start], &slope);
            }
            rows.chunks_mut(width).for_each(|row| subtract_multiple(row, 1.0, &expected));
        }
        detrended
    }

    /// A row joins the group of an earlier one in its class that lies within `radius`.
    fn groups(&self, radius: f64, whole_up_to: usize) -> Vec<u32> {
        const LOOKING_BACK: usize = 64;
        let mut groups = vec![0; self.keyed.len()];
        for class in &self.classes {
            for i in class.clone() {
                let mut earlier = (class.start.max(i.saturating_sub(LOOKING_BACK))..i).rev();
                let twin = earlier
                    .find(|&j| class.len() <= whole_up_to || self.distance(&self.values, i, j) <= radius);
                groups[self.keyed[i].1] = twin.map_or(i as u32, |j| groups[self.keyed[j].1]);
            }
        }
        groups
    }

    fn distance(&self, values: &[f64], i: usize, j: usize) -> f64 {
        let row = |i: usize| &values[i * self.width..][..self.width];
        row(i).iter().zip(row(j)).map(|(a, b)| (a - b) * (a - b)).sum::<f64>().sqrt()
    }
}
