//! Eight Xoshiro256++ generators side by side, so that one vector instruction steps them all.

use collinear_core::spectral::Pack;
use rand::{Rng, RngExt};

const SIDE_BY_SIDE: usize = 8;

#[derive(Clone, Copy)]
pub(super) struct Uniform([[u64; SIDE_BY_SIDE]; 4]);

impl Uniform {
    pub fn seeded_by(source: &mut impl Rng) -> Self {
        let mut state = [[0; SIDE_BY_SIDE]; 4];
        source.fill(state.as_flattened_mut());
        Self(state)
    }

    #[inline(always)]
    pub fn bits(&mut self) -> [u64; SIDE_BY_SIDE] {
        let ([s0, s1, s2, s3], mut bits) = (&mut self.0, [0; SIDE_BY_SIDE]);
        for i in 0..SIDE_BY_SIDE {
            bits[i] = s0[i].wrapping_add(s3[i]).rotate_left(23).wrapping_add(s0[i]);
            let (shifted, mixed2, mixed3) = (s1[i] << 17, s2[i] ^ s0[i], s3[i] ^ s1[i]);
            (s0[i], s1[i], s2[i], s3[i]) =
                (s0[i] ^ mixed3, s1[i] ^ mixed2, mixed2 ^ shifted, mixed3.rotate_left(45));
        }
        bits
    }

    /// The midpoints of 2⁵² equal parts of (0, 1).
    #[inline(always)]
    pub fn pack(&mut self) -> Pack {
        let mut pack = Pack::default();
        for half in pack.0.as_chunks_mut::<SIDE_BY_SIDE>().0 {
            for (lane, bits) in half.iter_mut().zip(self.bits()) {
                *lane = f64::from_bits(1f64.to_bits() | bits >> 12);
            }
        }
        pack - (1.0 - f64::EPSILON / 2.0)
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand::rngs::Xoshiro256PlusPlus;
    use rand_chacha::ChaCha8Rng;

    use super::*;

    #[test]
    fn each_generator_is_that_of_the_rand_crate() {
        let mut ours = Uniform::seeded_by(&mut ChaCha8Rng::seed_from_u64(1));
        let seed = |i: usize| ours.0.map(|words| words[i].to_le_bytes()).as_flattened().try_into().unwrap();
        let mut theirs: [_; SIDE_BY_SIDE] = std::array::from_fn(|i| Xoshiro256PlusPlus::from_seed(seed(i)));
        for _ in 0..100 {
            assert_eq!(ours.bits(), theirs.each_mut().map(Rng::next_u64));
        }
    }
}
