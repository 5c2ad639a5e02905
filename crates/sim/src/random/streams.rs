//! Where random numbers come from.
//!
//! The seed and a cell's description key a ChaCha8 stream for each purpose. Its i-th 256 bytes seed
//! the faster generators that batch i draws from, so any batch can be drawn alone.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::Generator;

#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Replications = 0,
    /// The rows behind a replication that was drawn as its sufficient statistics.
    Rows = 1,
    FixedPredictors = 2,
    Beta = 3,
    Validation = 4,
}

#[derive(Clone, Copy)]
pub(crate) struct Streams([u8; 32]);

impl Streams {
    pub fn new(seed: u64, description: u128) -> Self {
        let mut key = [0; 32];
        key[..8].copy_from_slice(&seed.to_le_bytes());
        key[8..24].copy_from_slice(&description.to_le_bytes());
        Self(key)
    }

    /// Independent streams, so that a pilot run does not bias the run that it plans.
    pub fn pilot(mut self) -> Self {
        self.0[24] = 1;
        self
    }

    /// Independent streams for each of a cell's several matrices.
    pub fn of_matrix(mut self, matrix: Option<u32>) -> Self {
        self.0[28..].copy_from_slice(&matrix.map_or(0, |number| number + 1).to_le_bytes());
        self
    }

    pub fn stream(&self, purpose: Purpose) -> ChaCha8Rng {
        let mut stream = ChaCha8Rng::from_seed(self.0);
        stream.set_stream(purpose as u64);
        stream
    }

    pub fn generator(&self, purpose: Purpose, batch: u64) -> Generator {
        let mut stream = self.stream(purpose);
        stream.set_word_pos(u128::from(batch) * 64);
        Generator::seeded_by(&mut stream)
    }
}
