//! The analyst's commands: diagnose, fit, compare, predict and rules.

mod data;
mod method;
mod predict;
mod presentation;
mod saved;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, Subcommand, value_parser};
use collinear_report::analysis::{ComparisonSummary, Diagnosis, FitSummary, Rules};

use crate::{output, progress};
use data::DataOptions;
use method::{FittingOptions, MethodOptions};
use presentation::{Format, Presentation};
use saved::SavedFit;

#[derive(Subcommand)]
pub enum Command {
    /// Say whether the predictors are collinear, and which of them cause it
    Diagnose(Diagnose),
    /// Fit least squares, ridge, PCR, PLS or Liu, and print a summary
    Fit(Fit),
    /// Cross-validate every method, and recommend one
    Compare(Compare),
    /// Predict new rows from a saved fit, with intervals
    Predict(predict::Predict),
    /// List the tuning rules, with their formulas
    Rules {
        /// The form of the output
        #[arg(long, value_enum, default_value_t, ignore_case = true)]
        format: Format,
    },
}

impl Command {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Diagnose(command) => command.run(),
            Self::Fit(command) => command.run(),
            Self::Compare(command) => command.run(),
            Self::Predict(command) => command.run(),
            Self::Rules { format } => output::print(format.render(&Rules)?),
        }
    }
}

#[derive(Args)]
pub struct Diagnose {
    #[command(flatten)]
    data: DataOptions,
    #[command(flatten)]
    presentation: Presentation,
}

impl Diagnose {
    fn run(self) -> Result<()> {
        let outputs = self.presentation.prepare(&[("the data file", self.data.path())])?;
        let data = self.data.load()?;
        let subject = data.subject();
        let diagnosis = progress::during("Diagnosing", || Diagnosis::new(&subject));
        outputs.show(&diagnosis.map_err(|error| data.explain(error))?)
    }
}

#[derive(Args)]
#[command(mut_group("model", |group| group.required(true)))]
pub struct Fit {
    #[command(flatten)]
    data: DataOptions,
    #[command(flatten)]
    method: MethodOptions,
    #[command(flatten)]
    fitting: FittingOptions,
    /// The level of least squares' confidence intervals
    #[arg(long, default_value = "0.95", value_parser = method::level, help_heading = "Output")]
    level: f64,
    /// Save the fit, for `collinear predict`
    #[arg(long, value_name = "FIT.json", help_heading = "Output")]
    save: Option<PathBuf>,
    #[command(flatten)]
    presentation: Presentation,
}

impl Fit {
    fn run(self) -> Result<()> {
        let estimator = self.method.estimator()?;
        let mut outputs = self.presentation.prepare(&[("the data file", self.data.path())])?;
        let save = outputs.file("--save", self.save.as_deref())?;
        let data = self.data.load()?;
        let (subject, regression) = (data.subject(), self.fitting.apply(data.regression()?));
        let fit = progress::during("Fitting", || regression.fit(&estimator))
            .map_err(|error| data.explain(error))?;
        let summary =
            progress::during("Summarising", || FitSummary::new(&subject, &regression, &fit, self.level))?;
        if let Some(file) = &save {
            let forecaster =
                progress::during("Measuring the prediction error", || regression.forecaster(&fit))?;
            SavedFit::new(&summary, data.design.recipe.clone(), forecaster).write(file)?;
        }
        outputs.show(&summary)
    }
}

#[derive(Args)]
#[command(mut_group("model", |group| group.required(true)))]
pub struct Compare {
    #[command(flatten)]
    data: DataOptions,
    #[command(flatten)]
    fitting: FittingOptions,
    /// How often the rows are dealt into folds [default: 5, or 2 from 10,000 rows]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1000), help_heading = "Method")]
    repeats: Option<u16>,
    #[command(flatten)]
    presentation: Presentation,
}

impl Compare {
    fn run(self) -> Result<()> {
        let outputs = self.presentation.prepare(&[("the data file", self.data.path())])?;
        let data = self.data.load()?;
        let (subject, regression) = (data.subject(), self.fitting.apply(data.regression()?));
        let repeats = self.repeats.map_or(if data.design.x.nrows() < 10_000 { 5 } else { 2 }, usize::from);
        let bar = progress::bar("Cross-validating", 1);
        let comparison = regression.compare(repeats, &|_, total| {
            bar.set_length(total as u64);
            bar.inc(1);
        });
        drop(bar);
        let comparison = comparison.map_err(|error| data.explain(error))?;
        outputs.show(&ComparisonSummary::new(&subject, &regression, &comparison, &self.fitting.arguments()))
    }
}
