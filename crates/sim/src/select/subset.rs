//! Best subset: for each size, the predictors whose least-squares fit has the least RSS.

use collinear_core::spectral::dot;

use super::split::Split;
use crate::study::SubsetSize;

/// A column with less than this share of its squared length left depends on those already in.
const DEPENDENT: f64 = 1e-11;

/// Writes the slopes of `whole` and returns their number, if there is a subset of that size. `df` is
/// what the rows leave for slopes and residuals.
pub(super) fn fit(
    rule: SubsetSize,
    df: usize,
    whole: &Split,
    judges: &[Split],
    slopes: &mut [f64],
) -> Option<f64> {
    let n = whole.y.len() as f64;
    let fits = match rule {
        SubsetSize::Fixed(size) => best_of_each_size(whole, size),
        // An exact fit would always win.
        SubsetSize::Aic | SubsetSize::Bic => best_of_each_size(whole, df.saturating_sub(1)),
        SubsetSize::Cv | SubsetSize::Validation => best_of_each_size(whole, df),
    };
    let size = match rule {
        SubsetSize::Fixed(size) => size,
        SubsetSize::Aic | SubsetSize::Bic => {
            let price = if rule == SubsetSize::Aic { 2.0 } else { n.ln() };
            first_least(fits.iter().enumerate().map(|(size, fit)| n * fit.rss.ln() + price * size as f64))
        }
        SubsetSize::Validation => first_least(fits.iter().map(|fit| judges[0].held_out_error(&fit.slopes))),
        SubsetSize::Cv => {
            let mut errors = vec![0.0; fits.len()];
            for fold in judges {
                let own = best_of_each_size(fold, df - fold.held_y.len());
                // A fold of lower rank repeats its last fit.
                for (size, error) in errors.iter_mut().enumerate() {
                    *error += fold.held_out_error(&own[size.min(own.len() - 1)].slopes);
                }
            }
            first_least(errors.into_iter())
        }
    };
    slopes.copy_from_slice(&fits.get(size)?.slopes);
    Some(size as f64)
}

fn first_least(values: impl Iterator<Item = f64>) -> usize {
    values.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(position, _)| position)
}

struct SubsetFit {
    rss: f64,
    slopes: Vec<f64>,
}

/// From size 0 up to `largest`, or to the rank.
fn best_of_each_size(split: &Split, largest: usize) -> Vec<SubsetFit> {
    let columns: Vec<&[f64]> = split.z.chunks_exact(split.y.len()).chain([&split.y[..]]).collect();
    let (width, largest) = (columns.len(), largest.min(columns.len() - 1));
    let mut tree =
        Tree { width, products: vec![0.0; width * width * (largest + 1)], best: vec![None; largest + 1] };
    for (a, first) in columns.iter().enumerate() {
        (a..width).for_each(|b| tree.products[a * width + b] = dot(first, columns[b]));
    }
    tree.best[0] = Some((tree.products[width * width - 1], 0));
    if largest > 0 {
        tree.visit(0, 0, 0);
    }
    let best: Vec<(f64, u32)> = tree.best.iter().map_while(|&best| best).collect();
    best.into_iter().map(|(rss, members)| SubsetFit { rss, slopes: tree.slopes(members) }).collect()
}

/// Every subset, each one step of Gaussian elimination from its parent. Most lie where few columns
/// are left, so the average step is a handful of operations.
struct Tree {
    width: usize,
    /// For each depth, the upper triangle of the cross-products of [Z y] given the columns so far.
    products: Vec<f64>,
    /// For each size, the least RSS and a bit for each member.
    best: Vec<Option<(f64, u32)>>,
}

impl Tree {
    /// Adds each column from `first` on to the `depth` that are `members`.
    fn visit(&mut self, depth: usize, first: usize, members: u32) {
        let (width, y) = (self.width, self.width - 1);
        for j in first..y {
            let own = &self.products[depth * width * width..];
            if own[j * width + j] <= DEPENDENT * self.products[j * width + j] {
                continue;
            }
            let (rss, members) =
                (own[y * width + y] - own[j * width + y].powi(2) / own[j * width + j], members | 1 << j);
            if self.best[depth + 1].is_none_or(|(least, _)| rss < least) {
                self.best[depth + 1] = Some((rss, members));
            }
            if j + 1 < y && depth + 2 < self.best.len() {
                self.eliminate(depth, j);
                self.visit(depth + 1, j + 1, members);
            }
        }
    }

    /// Fills the next depth with the later columns, given column `j` too.
    fn eliminate(&mut self, depth: usize, j: usize) {
        let width = self.width;
        let (own, next) = self.products[depth * width * width..].split_at_mut(width * width);
        for a in j + 1..width {
            let multiple = own[j * width + a] / own[j * width + j];
            for b in a..width {
                next[a * width + b] = own[a * width + b] - multiple * own[j * width + b];
            }
        }
    }

    fn slopes(&mut self, members: u32) -> Vec<f64> {
        let (width, y) = (self.width, self.width - 1);
        let members: Vec<usize> = (0..y).filter(|j| members >> j & 1 == 1).collect();
        members.iter().enumerate().for_each(|(depth, &j)| self.eliminate(depth, j));
        let mut slopes = vec![0.0; y];
        for (depth, &j) in members.iter().enumerate().rev() {
            let row = &self.products[(depth * width + j) * width..][..width];
            slopes[j] = (row[y] - dot(&row[j + 1..y], &slopes[j + 1..])) / row[j];
        }
        slopes
    }
}
