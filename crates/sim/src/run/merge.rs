//! One run from its shards.

use super::{Run, Shard};
use crate::Error;
use crate::study::{Edition, Layout};

impl Run {
    /// Joins the finished shards of one study. Each comes with a name for messages, and is dropped
    /// once added, so that they can be read one at a time.
    pub fn merge<E: From<Error>>(
        shards: impl IntoIterator<Item = Result<(String, Self), E>>,
    ) -> Result<Self, E> {
        let refuse = |message: String| Err(Error::Merge(message).into());
        let (mut whole, mut names): (Option<(String, Self)>, Vec<Option<String>>) = (None, Vec::new());
        for shard in shards {
            let (name, run) = shard?;
            let part = run.shard;
            if let Some((first, whole)) = &whole
                && let Some(what) = whole.mismatch(&run)
            {
                let remedy = match whole.study.edition == run.study.edition {
                    true => "merge only the shards of one run",
                    false => {
                        "they began under different releases, so either run the older shards again in new folders, \
                         or run the newer ones with the older rules written out (see the changelog)"
                    }
                };
                return refuse(format!("{name} has another {what} than {first}; {remedy}"));
            }
            names.resize(part.count() as usize, None);
            if let Some(earlier) = names[part.index() as usize - 1].replace(name.clone()) {
                return refuse(format!(
                    "shard {part} is given twice, as {earlier} and {name}; leave one out"
                ));
            } else if !run.is_finished() {
                return refuse(format!("shard {part} in {name} is not finished; run its command again"));
            }
            match &mut whole {
                Some((_, whole)) => whole.absorb(run),
                None => whole = Some((name, run)),
            }
        }

        let Some((_, mut whole)) = whole else { return refuse("there are no shards to merge".into()) };
        let absent = names.iter().zip(1..).filter(|(name, _)| name.is_none());
        let missing: Vec<String> = absent.map(|(_, index)| format!("{index}/{}", names.len())).collect();
        match missing.len() {
            0 => {}
            1 => return refuse(format!("shard {} is missing; run it, and list its folder too", missing[0])),
            count => {
                let more = if count > 20 { format!(" and {} more", count - 20) } else { String::new() };
                let listed = missing[..count.min(20)].join(", ");
                return refuse(format!(
                    "shards {listed}{more} are missing; run them, and list their folders too"
                ));
            }
        }
        whole.shard = Shard::WHOLE;
        whole.blocks_done = whole.plan().blocks();
        whole.settle();
        Ok(whole)
    }

    fn mismatch(&self, other: &Self) -> Option<&'static str> {
        let split = (self.shard.count() != other.shard.count()).then_some("number of shards");
        let pilot =
            (other.is_finished() && self.replications != other.replications).then_some("pilot result");
        self.study.difference(&other.study).or(split).or(pilot)
    }

    /// Shards of two editions have sums of the same meaning, but the older may have more of them.
    /// Together, they follow the newer.
    fn renew(&mut self, edition: Edition) {
        if self.study.edition < edition {
            let older = self.study.clone();
            self.study = older.in_edition(edition);
            let (from, to) = (Layout::new(&older), Layout::new(&self.study));
            self.tallies.iter_mut().flatten().for_each(|tally| tally.thin(&from, &to));
        }
    }

    fn absorb(&mut self, mut other: Self) {
        if other.study.edition > self.study.edition {
            std::mem::swap(self, &mut other);
        }
        other.renew(self.study.edition);
        for (total, part) in self.tallies.iter_mut().zip(other.tallies) {
            match (total, part) {
                (Some(total), Some(part)) => total.merge(&part),
                (total @ None, part) => *total = part,
                (Some(_), None) => {}
            }
        }
    }
}
