//! Turning a triangular root into centred rows that point in a uniformly random direction.
//!
//! This is Stewart's construction: reflection k sends axis k in a random direction among axes k and on.
//! The reflections are drawn and applied from the last to the first.

use collinear_core::faer::dyn_stack::{MemBuffer, MemStack};
use collinear_core::faer::linalg::householder::{
    apply_block_householder_on_the_left_in_place_scratch as reflection_scratch,
    apply_block_householder_on_the_left_in_place_with_conj as reflect_by_block, make_householder_in_place,
    upgrade_householder_factor,
};
use collinear_core::faer::{Conj, Mat, MatMut, Par};
use collinear_core::simd;
use collinear_core::spectral::{Pack, Real};

use crate::batch::{Apart, Reflector, add_scaled, fused_dot};
use crate::effort::{Done, Phase};
use crate::random::Generator;

/// Past this many entries and reflections, taking one replication at a time is the quicker.
const LARGEST_IN_LANES: (usize, usize) = (18_000, 24);
/// The reflections that are then applied together.
const BLOCK: usize = 32;

/// `rows` comes in with room for n rows. It leaves as a row of zeros followed by the n − 1 rows of
/// Q·`root`, for a uniformly random orthonormal Q.
pub(super) fn orient(
    mut root: Vec<Pack>,
    width: usize,
    generator: &mut Generator,
    rows: &mut Vec<Pack>,
    done: Done<'_>,
) {
    let (length, count) = (rows.len() / width - 1, root.len() / width);
    if rows.len() <= LARGEST_IN_LANES.0 || count <= LARGEST_IN_LANES.1 {
        return orient_in_lanes(&root, width, generator, rows);
    }
    for k in (0..count).rev() {
        generator.fill_normal(&mut rows[k * length..][k..length]);
    }
    let (roots, mut apart) = (Apart::take(&mut root), Apart::take(rows));
    apart.update(|lane, values| {
        let mut turned = roots.lane(lane);
        turned.resize(length * width, 0.0);
        let directions = MatMut::from_column_major_slice_mut(&mut values[..length * count], length, count);
        orient_one(directions, MatMut::from_row_major_slice_mut(&mut turned, length, width));
        values[..width].fill(0.0);
        values[width..].copy_from_slice(&turned);
        done(Phase::Rows, 1.0);
    });
    *rows = apart.together();
}

fn orient_in_lanes(root: &[Pack], width: usize, generator: &mut Generator, rows: &mut [Pack]) {
    rows[width..][..root.len()].copy_from_slice(root);
    let mut direction = vec![Pack::ZERO; rows.len() / width - 1];
    for k in (0..root.len() / width).rev() {
        let (v, affected) = (&mut direction[k..], &mut rows[(k + 1) * width..]);
        generator.fill_normal(v);
        simd!({
            let reflector = Reflector::new(v[0], fused_dot(&v[1..], &v[1..]));
            v[0] = reflector.head;
            for value in &mut affected[..width] {
                *value = reflector.image.if_positive(*value, -*value);
            }
            reflect(affected, k, v, reflector.weight);
        });
    }
}

/// Direction k is column k of `directions`, from its diagonal down.
fn orient_one(mut directions: MatMut<'_, f64>, mut rows: MatMut<'_, f64>) {
    let (length, count) = directions.shape();
    let mut memory = MemBuffer::new(reflection_scratch::<f64>(length, BLOCK, rows.ncols()));
    for first in (0..count).step_by(BLOCK).rev() {
        let size = BLOCK.min(count - first);
        let mut factor = Mat::zeros(size, size);
        for k in first..first + size {
            let (mut head, tail) = directions.as_mut().get_mut(k.., k).split_at_row_mut(1);
            factor[(k - first, k - first)] = make_householder_in_place(&mut head[0], tail).tau;
            let mut row = rows.as_mut().row_mut(k);
            row *= head[0].signum();
        }
        let (block, affected) =
            (directions.as_ref().get(first.., first..first + size), rows.as_mut().get_mut(first.., first..));
        upgrade_householder_factor(factor.as_mut(), block, size, 1, Par::Seq);
        reflect_by_block(block, factor.as_ref(), Conj::No, affected, Par::Seq, MemStack::new(&mut memory));
    }
}

/// Multiplies `rows`, which are zero before column `first`, by I − `weight`·vv'.
#[inline(always)]
pub(super) fn reflect(rows: &mut [Pack], first: usize, v: &[Pack], weight: Pack) {
    let width = rows.len() / v.len();
    let mut sums = vec![Pack::ZERO; width - first];
    for (&v, row) in v.iter().zip(rows.chunks_exact(width)) {
        add_scaled(&mut sums, v, &row[first..]);
    }
    for (&v, row) in v.iter().zip(rows.chunks_exact_mut(width)) {
        add_scaled(&mut row[first..], -v * weight, &sums);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::{Purpose, Streams};

    #[test]
    fn one_replication_at_a_time_gets_the_rows_of_sixteen_at_once() {
        let generator = || Streams::new(1, 2).generator(Purpose::Rows, 3);
        for (n, width) in [(300, 65), (141, 140), (55, 400)] {
            let entry = |i: usize| {
                Pack::from_fn(|lane| f64::from(i % width >= i / width) * ((i + lane) as f64).sin())
            };
            let root: Vec<Pack> = (0..width.min(n - 1) * width).map(entry).collect();
            let (mut one_by_one, mut at_once) = (vec![Pack::ZERO; n * width], vec![Pack::ZERO; n * width]);
            orient_in_lanes(&root, width, &mut generator(), &mut at_once);
            orient(root, width, &mut generator(), &mut one_by_one, &|_, _| {});
            assert_ne!(one_by_one, at_once);
            assert!(
                one_by_one.iter().zip(at_once).all(|(&a, b)| (a - b).0.iter().all(|gap| gap.abs() < 1e-12))
            );
        }
    }
}
