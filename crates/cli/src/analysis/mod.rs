//! The analyst's commands: diagnose, fit, compare, predict, score and rules.

mod data;
mod method;
mod predict;
mod presentation;
mod saved;
mod score;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, Subcommand, value_parser};
use collinear_report::analysis::Rules;

use crate::{output, progress};
use data::{DataOptions, FittingOptions};
use method::MethodOptions;
use presentation::{Format, Presentation};

#[derive(Subcommand)]
pub enum Command {
    /// Say whether the predictors are collinear, and which of them cause it
    Diagnose(Diagnose),
    /// Fit least squares or a shrinkage method, and print a summary
    Fit(Box<Fit>),
    /// Cross-validate every method, and recommend one
    Compare(Compare),
    /// Predict new rows from a saved fit, with intervals
    Predict(predict::Predict),
    /// Judge a saved fit on a test file: RMSE, bias, R² and coverage
    Score(score::Score),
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
            Self::Score(command) => command.run(),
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
        let data = self.data.load(&FittingOptions::default())?;
        outputs.show(&progress::during("Diagnosing", || data.diagnose())?)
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
    /// Save the fit, for `collinear predict` and `collinear score`
    #[arg(long, value_name = "FIT.json", help_heading = "Output")]
    save: Option<PathBuf>,
    /// Write each row's line, fitted value, residual, leverage and influence
    #[arg(long, value_name = "ROWS.csv", help_heading = "Output")]
    residuals: Option<PathBuf>,
    #[command(flatten)]
    presentation: Presentation,
}

impl Fit {
    fn run(self) -> Result<()> {
        let options = self.method.options()?;
        let mut outputs = self.presentation.prepare(&[("the data file", self.data.path())])?;
        let save = outputs.file("--save", self.save.as_deref())?;
        let residuals = outputs.file("--residuals", self.residuals.as_deref())?;
        let data = self.data.load(&self.fitting)?;
        let fitted = progress::during("Fitting", || data.fit(&options))?;
        if let Some(file) = &save {
            let saved = || fitted.saved().map(|saved| saved.to_json());
            file.write(progress::during("Measuring the prediction error", saved)?)?;
        }
        if let Some(file) = &residuals {
            let rows = progress::during("Measuring each row's influence", || fitted.rows())?;
            progress::during("Writing", || file.write_with(|out| rows.write_csv(out)))?;
        }
        outputs.show(&fitted)
    }
}

#[derive(Args)]
#[command(mut_group("model", |group| group.required(true)))]
pub struct Compare {
    #[command(flatten)]
    data: DataOptions,
    #[command(flatten)]
    fitting: FittingOptions,
    /// How often the rows are dealt into folds [default: 5, and fewer for large data]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1000), help_heading = "Method")]
    repeats: Option<u16>,
    #[command(flatten)]
    presentation: Presentation,
}

impl Compare {
    fn run(self) -> Result<()> {
        let outputs = self.presentation.prepare(&[("the data file", self.data.path())])?;
        let data = self.data.load(&self.fitting)?;
        let compare = || data.compare_watched(self.repeats.map(usize::from), progress::watcher);
        outputs.show(&progress::during("Comparing", compare)?)
    }
}
