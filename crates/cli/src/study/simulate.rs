//! `simulate` and `merge`.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use clap::Args;
use collinear_report::number;
use collinear_sim::{Run, Shard};

use super::choices::ChoiceOptions;
use super::file::StudyFile;
use super::folder::{STATE, StudyFolder, stored_run};
use super::meter::meter;
use crate::output;
use crate::progress::{self, METER};

/// The work that an interruption can cost, unless storing takes over a twentieth of it.
const BETWEEN_STORES: Duration = Duration::from_secs(1);

#[derive(Args)]
pub struct Simulate {
    #[command(flatten)]
    study: StudyFile,
    #[command(flatten)]
    destination: Destination,
    /// Replace the file's replication count or precision
    #[arg(long, value_name = "N")]
    replications: Option<u64>,
    /// The number of threads, which changes no result [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    pub threads: Option<u16>,
    /// Run only part I of N, counting from 1, to be joined by `collinear merge`
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    #[command(flatten)]
    choices: ChoiceOptions,
}

#[derive(Args)]
pub struct Merge {
    /// The folder of each shard
    #[arg(value_name = "SHARD_DIR", required = true)]
    shards: Vec<PathBuf>,
    #[command(flatten)]
    destination: Destination,
    #[command(flatten)]
    choices: ChoiceOptions,
}

#[derive(Args)]
struct Destination {
    /// The folder for the results
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Replace another study's results in that folder
    #[arg(long)]
    force: bool,
}

impl Simulate {
    pub fn run(self) -> Result<()> {
        let shard = self.shard.unwrap_or(Shard::WHOLE);
        let mut guard = output::guard(&[])?;
        let mut run = Run::new(self.study.read(self.replications, &mut guard)?, shard);
        let choices = self.choices.for_study(run.study())?;
        let mut folder = StudyFolder::claim(&self.destination.out, guard, &mut run, self.destination.force)?;
        if let Some((done @ 1.., total)) = run.progress() {
            let (done, total) = (number::count(done), number::count(total));
            output::tell(format_args!("Resuming: {done} of {total} replications are done."));
        }
        finish(&mut run, &mut folder)?;
        if shard == Shard::WHOLE {
            return folder.publish(&run, &choices);
        }
        output::tell(format_args!(
            "Shard {shard} is finished. Once all are, give their folders to the `merge` command."
        ));
        Ok(())
    }
}

fn finish(run: &mut Run, folder: &mut StudyFolder) -> Result<()> {
    let mut interval = BETWEEN_STORES;
    let mut work_until = |run: &mut Run, is_done: fn(&Run) -> bool| -> Result<()> {
        let meter = meter(run);
        loop {
            run.advance(Some(interval), &meter)?;
            let storing = Instant::now();
            folder.store(run)?;
            interval = BETWEEN_STORES.max(20 * storing.elapsed());
            if is_done(run) {
                return Ok(());
            }
        }
    };
    if run.pilot_work().is_some() {
        work_until(run, |run| run.pilot_work().is_none())?;
    }
    work_until(run, Run::is_finished)
}

impl Merge {
    pub fn run(self) -> Result<()> {
        let mut guard = output::guard(&[])?;
        // A lone shard is the whole run, so nothing is lost if it is merged into its own folder.
        for folder in self.shards.iter().filter(|_| self.shards.len() > 1) {
            guard.input("the work of a shard", &folder.join(STATE))?;
        }
        let shards = self.shards.iter().map(|folder| -> Result<_> {
            let name = folder.display().to_string();
            let absent = || {
                format!("{name} holds no shard; run that shard first, or give the folder that it was run in")
            };
            let run = stored_run(folder)?.with_context(absent)?;
            METER.advance(1.0);
            Ok((name, run))
        });
        let run = progress::during("Merging", || {
            METER.count(0.0, self.shards.len() as f64);
            Run::merge(shards)
        })?;
        let choices = self.choices.for_study(run.study())?;
        let mut claim = Run::new(run.study().clone(), Shard::WHOLE);
        let mut folder =
            StudyFolder::claim(&self.destination.out, guard, &mut claim, self.destination.force)?;
        folder.store(&run)?;
        folder.publish(&run, &choices)
    }
}
