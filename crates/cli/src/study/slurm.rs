//! `slurm`: a job array that runs the shards, and a job that waits to merge them.

use std::path::{Path, PathBuf, absolute};

use anyhow::{Context, Result, ensure};
use clap::Args;
use collinear_sim::Shard;

use super::StudyFile;
use crate::output;

#[derive(Args)]
pub struct Slurm {
    #[command(flatten)]
    study: StudyFile,
    /// The folder for the scripts, logs, shards and results. Every node must see it
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The number of tasks in the array
    #[arg(long, value_name = "N")]
    shards: u64,
    /// The cores for each task
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=4096))]
    threads: u16,
    /// Replace the file's replication count or precision
    #[arg(long, value_name = "N")]
    replications: Option<u64>,
    /// An option for both jobs, such as --sbatch=--time=2:00:00; repeat it for more
    #[arg(long, value_name = "OPTION", allow_hyphen_values = true)]
    sbatch: Vec<String>,
}

impl Slurm {
    pub fn run(self) -> Result<()> {
        let Self { shards, threads, .. } = self;
        self.study.read(self.replications)?;
        Shard::new(1, shards).context("--shards")?;
        let is_option = |option: &String| option.starts_with('-') && !option.contains(char::is_control);
        ensure!(
            self.sbatch.iter().all(is_option),
            "--sbatch takes one option on one line, such as --sbatch=--time=2:00:00"
        );

        let (program, study, folder) =
            (quoted(&std::env::current_exe()?)?, quoted(&self.study.path)?, quoted(&self.out)?);
        let directives: String = self.sbatch.iter().map(|option| format!("#SBATCH {option}\n")).collect();
        let overrides = [("seed", self.study.seed), ("replications", self.replications)];
        let overrides: String =
            overrides.iter().filter_map(|(name, value)| Some(format!(" --{name} {}", (*value)?))).collect();
        let array = format!(
            r#"#!/bin/sh
#SBATCH --job-name=collinear
#SBATCH --array=1-{shards}
#SBATCH --cpus-per-task={threads}
#SBATCH --output=logs/shard-%a.log
#SBATCH --open-mode=append
{directives}cd {folder} || exit
exec {program} simulate {study}{overrides} --threads {threads} \
    --shard "$SLURM_ARRAY_TASK_ID/{shards}" --out "shards/$SLURM_ARRAY_TASK_ID"
"#
        );
        let merge = format!(
            r#"#!/bin/sh
#SBATCH --job-name=collinear-merge
#SBATCH --output=logs/merge.log
{directives}cd {folder} || exit
exec {program} merge $(seq -f shards/%.0f 1 {shards}) --out .
"#
        );
        let submit = format!(
            r#"#!/bin/sh
# Submits the array, and the merge that waits for it. If a task is cancelled or runs out of time,
# run this again: finished shards end at once, and the others resume. To submit only some tasks,
# list them, as in `sh submit.sh 3,7`.
set -e
cd {folder}
array=$(sbatch --parsable --array="${{1:-1-{shards}}}" array.sbatch)
merge=$(sbatch --parsable --dependency="afterok:${{array%%;*}}" --kill-on-invalid-dep=yes merge.sbatch)
echo "Submitted array ${{array%%;*}} and merge ${{merge%%;*}}."
"#
        );

        output::create_folder(&self.out.join("logs"))?;
        for (name, script) in [("array.sbatch", array), ("merge.sbatch", merge), ("submit.sh", submit)] {
            output::write_file(&self.out.join(name), script)?;
        }
        output::print(format!(
            "Wrote the jobs. Submit them with:\n\n  sh {}\n",
            quoted(&self.out.join("submit.sh"))?
        ))
    }
}

/// The absolute path as one shell word.
fn quoted(path: &Path) -> Result<String> {
    let path = absolute(path).with_context(|| format!("cannot find {}", path.display()))?;
    let text = path.to_str().filter(|text| !text.contains(char::is_control));
    let text = text
        .with_context(|| format!("{path:?} cannot go in a job script; rename it in printable characters"))?;
    Ok(format!("'{}'", text.replace('\'', r"'\''")))
}
