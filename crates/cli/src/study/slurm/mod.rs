//! `slurm`: a job array that runs the shards, and a job that waits to merge them.

mod directive;

use std::path::{Path, PathBuf, absolute};
use std::sync::OnceLock;

use anyhow::{Context, Result, anyhow, ensure};
use clap::{Args, value_parser};
use collinear_sim::Shard;
use collinear_syntax::shell_word;

use super::choices::ChoiceOptions;
use super::file::StudyFile;
use crate::output::{self, Folder};
use directive::Directive;

/// The merge job names every shard's folder, and a command line holds 2 MB.
const MOST_SHARDS: u64 = 50_000;
/// Each script, with the words that have always followed its first line.
const SCRIPTS: [(&str, &str); 3] = [
    ("array.sbatch", "#SBATCH --job-name=collinear\n"),
    ("merge.sbatch", "#SBATCH --job-name=collinear-merge\n"),
    ("submit.sh", "# Submits the array, and the merge that waits for it."),
];

/// The file that starts the program, where that is not this process's executable.
pub static PROGRAM: OnceLock<PathBuf> = OnceLock::new();

fn program() -> std::io::Result<PathBuf> {
    PROGRAM.get().cloned().map_or_else(std::env::current_exe, Ok)
}

#[derive(Args)]
pub struct Slurm {
    #[command(flatten)]
    study: StudyFile,
    /// The folder for the scripts, logs, shards and results. Every node must see it
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The number of parts to cut the study into
    #[arg(long, value_name = "N")]
    shards: u64,
    /// The cores for each task
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u16).range(1..=4096))]
    threads: u16,
    /// Replace the file's replication count or precision
    #[arg(long, value_name = "N")]
    replications: Option<u64>,
    /// The most tasks that run at once, as %N sets in Slurm
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    throttle: Option<u64>,
    /// The most tasks in the array: the cluster's MaxArraySize less 1. Further shards share tasks
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = value_parser!(u64).range(1..))]
    max_tasks: u64,
    /// An option for both jobs, such as --sbatch=--time=2:00:00; repeat it for more
    #[arg(long, value_name = "OPTION", allow_hyphen_values = true)]
    sbatch: Vec<String>,
    /// Replace scripts in that folder that this command did not write, or that were edited
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    choices: ChoiceOptions,
}

impl Slurm {
    pub fn run(self) -> Result<()> {
        let mut guard = output::guard(&[])?;
        self.choices.for_study(&self.study.read(self.replications, &mut guard)?)?;
        Shard::new(1, self.shards).context("--shards")?;
        ensure!(self.shards <= MOST_SHARDS, "--shards: one job can merge at most {MOST_SHARDS}; use fewer");
        let scripts = self.scripts()?;

        guard.folder(&self.out.join("logs"))?;
        let mut folder = Folder::open(&self.out, "slurm", guard, self.force)?;
        let starts_so = |&(name, start): &(&str, &str)| {
            folder.read(name).is_some_and(|it| it.starts_with(format!("#!/bin/sh\n{start}").as_bytes()))
        };
        let earlier: Vec<&str> = SCRIPTS.into_iter().filter(starts_so).map(|(name, _)| name).collect();
        folder.adopt(earlier);
        let files =
            SCRIPTS.iter().zip(scripts).map(|((name, _), script)| (name.to_string(), script.into_bytes()));
        folder.publish(&files.collect::<Vec<_>>())?;

        if self.tasks() < self.shards {
            output::tell(format_args!(
                "The array has {} tasks, and each runs up to {} shards in turn. If the cluster's MaxArraySize is \
                 larger, raise --max-tasks.",
                self.tasks(),
                self.shards.div_ceil(self.tasks())
            ));
        }
        let submit = path_word(&self.out.join("submit.sh"))?;
        output::print(format!("Wrote the jobs. Submit them with:\n\n  sh {submit}\n"))
    }

    /// As few as take no longer than `max_tasks` would.
    fn tasks(&self) -> u64 {
        self.shards.div_ceil(self.shards.div_ceil(self.max_tasks))
    }

    /// `%N` or nothing. An `--array` of the user's may give it, but cannot leave out shards.
    fn throttle(&self, arrays: &[Directive]) -> Result<String> {
        let mut throttle = self.throttle;
        for array in arrays {
            let (range, limit) = array.value.split_once('%').unwrap_or((&array.value, ""));
            let asked = limit.parse().ok().filter(|&limit| limit > 0);
            ensure!(
                (range.is_empty() || range == format!("1-{}", self.shards))
                    && (limit.is_empty() || asked.is_some()),
                "--sbatch: the array is 1-{}, not {}. To run at most 50 tasks at once, use --throttle 50. To submit \
                 only some, list them after submit.sh",
                self.shards,
                array.value
            );
            throttle = throttle.or(asked);
        }
        Ok(throttle.map(|limit| format!("%{limit}")).unwrap_or_default())
    }

    /// In the order of [`SCRIPTS`].
    fn scripts(&self) -> Result<[String; 3]> {
        let (shards, tasks, threads) = (self.shards, self.tasks(), self.threads);
        let directives = self.sbatch.iter().map(|option| option.parse().map_err(|error| anyhow!("{error}")));
        let (arrays, directives): (Vec<_>, Vec<_>) =
            directives.collect::<Result<Vec<_>>>()?.into_iter().partition(Directive::is_array);
        let (throttle, directives) =
            (self.throttle(&arrays)?, directives.iter().map(Directive::to_string).collect::<String>());
        let (program, study, folder) =
            (path_word(&program()?)?, path_word(&self.study.path)?, path_word(&self.out)?);
        let overrides = [("seed", self.study.seed), ("replications", self.replications)];
        let overrides: String =
            overrides.iter().filter_map(|(name, value)| Some(format!(" --{name} {}", (*value)?))).collect();
        let array = format!(
            r#"#!/bin/sh
#SBATCH --job-name=collinear
#SBATCH --array=1-{tasks}{throttle}
#SBATCH --cpus-per-task={threads}
#SBATCH --output=logs/shard-%a.log
#SBATCH --open-mode=append
{directives}cd {folder} || exit
for shard in $(seq -f %.0f "${{SLURM_ARRAY_TASK_ID:?}}" {tasks} {shards}); do
    {program} simulate {study}{overrides} --threads {threads} \
        --shard "$shard/{shards}" --out "shards/$shard" || exit
done
"#
        );
        let choices = self.choices.as_typed();
        let merge = format!(
            r#"#!/bin/sh
#SBATCH --job-name=collinear-merge
#SBATCH --output=logs/merge.log
{directives}cd {folder} || exit
exec {program} merge $(seq -f shards/%.0f 1 {shards}) --out .{choices}
"#
        );
        let submit = format!(
            r#"#!/bin/sh
# Submits the array, and the merge that waits for it. If a task is cancelled or runs out of time,
# run this again: finished shards end at once, and the others resume. To submit only some tasks,
# list them, as in `sh submit.sh 3,7`.
set -e
cd {folder}
tasks=${{1:-1-{tasks}}} throttle={throttle}
case $tasks in *%*) throttle= ;; esac
array=$(sbatch --parsable --array="$tasks$throttle" array.sbatch)
merge=$(sbatch --parsable --dependency="afterok:${{array%%;*}}" --kill-on-invalid-dep=yes merge.sbatch)
echo "Submitted array ${{array%%;*}} and merge ${{merge%%;*}}."
"#
        );
        Ok([array, merge, submit])
    }
}

/// The absolute path as one shell word.
fn path_word(path: &Path) -> Result<String> {
    let path = absolute(path).with_context(|| format!("cannot find {}", path.display()))?;
    let text = path.to_str().filter(|text| !text.contains(char::is_control));
    text.map(shell_word)
        .with_context(|| format!("{path:?} cannot go in a job script; rename it in printable characters"))
}
