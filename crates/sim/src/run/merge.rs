//! One run from its shards.

use super::{Run, Shard};
use crate::Error;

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
                return refuse(format!(
                    "{name} has another {what} than {first}; merge only the shards of one run"
                ));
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
        Ok(whole)
    }

    fn mismatch(&self, other: &Self) -> Option<&'static str> {
        let split = (self.shard.count() != other.shard.count()).then_some("number of shards");
        let pilot =
            (other.is_finished() && self.replications != other.replications).then_some("pilot result");
        self.study.difference(&other.study).or(split).or(pilot)
    }

    fn absorb(&mut self, other: Self) {
        for (total, part) in self.tallies.iter_mut().zip(other.tallies) {
            match (total, part) {
                (Some(total), Some(part)) => total.merge(&part),
                (total @ None, part) => *total = part,
                (Some(_), None) => {}
            }
        }
    }
}
