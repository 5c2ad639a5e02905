//! `reproduce`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use collinear_report::paper::Reproduction;
use collinear_report::{Markup, study};
use collinear_sim::{Run, Shard};

use super::folder::holds_a_run;
use crate::{output, progress};

#[derive(Args)]
pub struct Reproduce {
    /// The folder for the tables, figures and report
    #[arg(long, value_name = "DIR", default_value = "out")]
    out: PathBuf,
    /// The seed [default: 1]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The replications behind the tables and figures [default: the paper's 50]
    #[arg(long, value_name = "N")]
    replications: Option<u64>,
}

impl Reproduce {
    pub fn run(self) -> Result<()> {
        let out = &self.out;
        ensure!(
            !holds_a_run(out),
            "{} holds another study's results; choose another folder with --out",
            out.display()
        );
        ensure!(self.replications != Some(0), "--replications must be 1 or more");
        output::create_folder(out)?;
        let paper = Reproduction::new(self.seed, self.replications, |study| {
            let mut run = Run::new(study.clone(), Shard::WHOLE);
            let bar = progress::bar("Simulating", run.progress().map_or(0, |(_, total)| total));
            run.advance(None, &|replications| bar.inc(replications))?;
            run.results()
        })?;

        output::write_file(&out.join("results.csv"), study::results_csv(paper.results()))?;
        for (table, name) in paper.tables().iter().zip(["table1.txt", "table2.txt"]) {
            output::write_file(&out.join(name), table.render(Markup::Text))?;
        }
        output::write_figures(out, &paper.figures())?;
        output::write_file(&out.join("report.html"), paper.report().render(Markup::Html))?;
        output::print(paper.summary().render(Markup::Text))?;
        output::tell(format_args!("\nThe tables, figures and report.html are in {}.", out.display()));
        Ok(())
    }
}
