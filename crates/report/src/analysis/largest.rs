//! The choice of what a table or a figure has room for.

/// The positions of the `count` largest of `sizes`, in their original order.
pub(super) fn largest(sizes: &[f64], count: usize) -> Vec<usize> {
    let mut order: Vec<usize> = (0..sizes.len()).collect();
    order.sort_by(|&a, &b| sizes[b].abs().total_cmp(&sizes[a].abs()));
    order.truncate(count);
    order.sort_unstable();
    order
}
