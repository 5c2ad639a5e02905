//! `reproduce`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use collinear_report::paper::Reproduction;
use collinear_report::{Markup, study};
use collinear_sim::{Run, Shard};

use super::folder::STATE;
use super::meter::meter;
use crate::output::{self, Folder};

const TEXTS: [&str; 4] = ["results.csv", "table1.txt", "table2.txt", "report.html"];
const FIGURES: [&str; 4] = ["figure1.png", "figure2.png", "figure1.svg", "figure2.svg"];
/// By these words, the files of a run that kept no ledger are known.
const SIGNS: [(&str, &str); 2] = [
    ("results.csv", "n,p,structure,correlation,beta,population_r2,sigma,estimator,measure,"),
    ("report.html", "<title>Least squares, PCR and ridge: the 2019 comparison, run again</title>"),
];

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
    /// Replace files in that folder that this command did not write, or that were edited
    #[arg(long)]
    force: bool,
}

impl Reproduce {
    pub fn run(self) -> Result<()> {
        let out = &self.out;
        ensure!(self.replications != Some(0), "--replications must be 1 or more");
        let mut folder = Folder::open(out, "paper", output::guard(&[])?, self.force)?;
        ensure!(
            !out.join(STATE).exists(),
            "{} holds another study's results; choose another folder with --out",
            out.display()
        );
        let shows =
            |(name, sign)| folder.read(name).is_some_and(|it| String::from_utf8_lossy(&it).contains(sign));
        if SIGNS.into_iter().all(shows) {
            folder.adopt(TEXTS.into_iter().chain(FIGURES));
        }
        TEXTS.into_iter().chain(FIGURES).try_for_each(|name| folder.reserve(name).map(drop))?;

        let paper = Reproduction::new(self.seed, self.replications, |study| {
            let mut run = Run::new(study.clone(), Shard::WHOLE);
            let meter = meter(&run);
            run.advance(None, &meter)?;
            run.results()
        })?;

        let [table1, table2] = paper.tables().map(|table| table.render(Markup::Text));
        let texts =
            [study::results_csv(paper.results()), table1, table2, paper.report().render(Markup::Html)];
        let mut files = output::figure_files("", paper.figures().iter().chain([&paper.efficiency_figure()]));
        files.extend(TEXTS.into_iter().zip(texts).map(|(name, text)| (name.into(), text.into_bytes())));
        folder.publish(&files)?;
        output::print(format!(
            "{}\n\n{}",
            paper.headlines().join("\n"),
            paper.summary().render(Markup::Text)
        ))?;
        output::tell(format_args!("\nThe tables, figures and report.html are in {}.", out.display()));
        Ok(())
    }
}
