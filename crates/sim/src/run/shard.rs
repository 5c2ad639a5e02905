//! A share of a study for one machine.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::Error;

/// Part I of N of a study. It is written, and parsed, as `I/N`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Shard {
    index: u64,
    count: u64,
}

impl Shard {
    /// The whole study.
    pub const WHOLE: Self = Self { index: 1, count: 1 };

    /// Part `index` of `count`, counting from 1.
    pub fn new(index: u64, count: u64) -> Result<Self, Error> {
        match (1..=count).contains(&index) && count <= 100_000 {
            true => Ok(Self { index, count }),
            false => Err(Error::Shard(format!("{index}/{count}"))),
        }
    }

    pub(super) fn index(self) -> u64 {
        self.index
    }

    pub(super) fn count(self) -> u64 {
        self.count
    }

    /// How many of the study's first `blocks` blocks are this shard's.
    pub(super) fn share_of(self, blocks: u64) -> u64 {
        (blocks + self.count - self.index) / self.count
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let numbers =
            text.split_once('/').and_then(|(i, n)| i.trim().parse().ok().zip(n.trim().parse().ok()));
        numbers.map_or_else(|| Err(Error::Shard(text.into())), |(index, count)| Self::new(index, count))
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        shard.to_string()
    }
}

impl TryFrom<String> for Shard {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        text.parse()
    }
}
