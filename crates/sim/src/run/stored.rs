//! A run as JSON. From version 2, the text starts with its version and a checksum of the rest.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::state::matrices;
use super::{Run, Shard};
use crate::digest::digest;
use crate::study::{Layout, from_version_1, limits};
use crate::tally::Tally;
use crate::{Error, Length, Study};

const VERSION: u32 = 2;

#[derive(Serialize, Deserialize)]
struct Stored<'a, S> {
    study: S,
    shard: Shard,
    replications: Cow<'a, [u64]>,
    blocks_done: u64,
    tallies: Cow<'a, [Option<Tally>]>,
}

/// What stands before `body`, which is an object without its opening brace.
fn heading(body: &[u8]) -> String {
    format!(r#"{{"version":{VERSION},"checksum":"{:032x}","#, digest(body.trim_ascii_end().iter().copied()))
}

fn damaged(cause: impl ToString) -> Error {
    Error::Damaged(cause.to_string())
}

impl Run {
    /// The run as versioned JSON with a checksum. It has all that resuming, merging and results need.
    pub fn to_json(&self) -> String {
        let stored = Stored {
            study: &self.study,
            shard: self.shard,
            replications: Cow::Borrowed(&self.replications),
            blocks_done: self.blocks_done,
            tallies: Cow::Borrowed(&self.tallies),
        };
        let mut json = serde_json::to_string(&stored).expect("a run holds only numbers, text and lists");
        json.replace_range(..1, &heading(&json.as_bytes()[1..]));
        json
    }

    /// Reads a stored run of any version so far, to [`resume`](Self::resume) from, to
    /// [`merge`](Self::merge) or for its results.
    pub fn from_json(json: impl AsRef<[u8]>) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let json = json.as_ref();
        let run = match serde_json::from_slice::<Versioned>(json).map_err(damaged)?.version {
            1 => Self::read(json, |study: Value| from_version_1(study).map_err(damaged))?,
            VERSION => match json.split_at_checked(heading(&[]).len()) {
                Some((start, body)) if start == heading(body).as_bytes() => Self::read(json, Ok)?,
                _ => return Err(damaged("it has changed since it was written, and fails its checksum")),
            },
            0 => return Err(damaged("there is no version 0")),
            later => return Err(Error::Version(later)),
        };
        run.check().map(|()| run).map_err(damaged)
    }

    fn read<'a, S: Deserialize<'a>>(
        json: &'a [u8],
        study: impl Fn(S) -> Result<Study, Error>,
    ) -> Result<Self, Error> {
        let stored: Stored<'_, S> = serde_json::from_slice(json).map_err(damaged)?;
        Ok(Self {
            study: study(stored.study)?,
            shard: stored.shard,
            replications: stored.replications.into_owned(),
            blocks_done: stored.blocks_done,
            tallies: stored.tallies.into_owned(),
            cache: None,
        })
    }

    fn check(&self) -> Result<(), String> {
        limits::check(&self.study).map_err(|error| error.message)?;
        let (cells, layout) = (self.study.cells(), Layout::new(&self.study));
        let counts_fit = match self.study.length {
            Length::Replications(count) => self.replications == vec![count; cells.len()],
            Length::Precision(_) => {
                self.is_planned() || self.replications.len() < cells.len() && self.blocks_done == 0
            }
        };
        let parts_agree = counts_fit
            && self.tallies.len() == matrices(&self.study).sum::<usize>()
            && cells.iter().all(|cell| cell.n > 1 && cell.p > 0)
            && self.replications.iter().all(|count| (1..=limits::REPLICATIONS).contains(count))
            && self.blocks_done <= self.plan().blocks();
        if !parts_agree {
            return Err("its parts do not agree".into());
        }
        let (parts, plan) = (self.parts(), self.plan());
        let mut done = plan.replications_in(self.blocks_done);
        for (position, tally) in self.tallies.iter().enumerate() {
            match (tally, parts.get(position), done.next().unwrap_or(0)) {
                (None, _, 0) => {}
                (Some(tally), Some(part), done @ 1..) if tally.makes_sense(&layout, part.cell, done) => {}
                _ => {
                    return Err(format!("no run can give the sums in entry {} of its tallies", position + 1));
                }
            }
        }
        Ok(())
    }
}
