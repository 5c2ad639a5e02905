//! From the command line to data that are ready for a verb.

use std::path::Path;

use anyhow::Result;
use clap::{ArgGroup, Args, value_parser};
use collinear_analysis::{Data, Source};
use collinear_core::{Folds, Scaling};
use collinear_frame::Model;
use collinear_syntax::Dialect;

use crate::progress;
use crate::reading::FileOptions;

/// The most lines that one range may skip.
const MOST_SKIPPED: usize = 10_000_000;

#[derive(Args)]
#[command(group(ArgGroup::new("model").args(["response", "formula"])))]
pub struct DataOptions {
    /// The response; every other column predicts it
    #[arg(short = 'y', long, value_name = "COLUMN")]
    response: Option<String>,
    /// The model in R's notation, such as 'y ~ a + log(b) + a:c'
    #[arg(long, short)]
    formula: Option<String>,
    /// Precision weights, as in R's lm; a weight of 0 leaves its row out
    #[arg(long, value_name = "COLUMN", help_heading = "Rows")]
    weights: Option<String>,
    /// Rows with the same value here belong together [default: detected]
    #[arg(long, value_name = "COLUMN", help_heading = "Rows")]
    group: Option<String>,
    /// The dates or periods that order the rows, or columns such as year,quarter [default: detected]
    #[arg(long, value_name = "COLUMN", help_heading = "Rows")]
    time: Option<String>,
    /// How many periods ahead validation predicts [default: a tenth of them]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..), help_heading = "Rows")]
    horizon: Option<u32>,
    /// Take the rows as independent and of one spread, as R's lm does
    #[arg(long, help_heading = "Rows")]
    independent: bool,
    /// Leave out these lines of the file, such as 9,14-16
    #[arg(long, value_name = "LINES", value_delimiter = ',', value_parser = lines, help_heading = "Rows")]
    skip_lines: Vec<(usize, usize)>,
    /// Fill a predictor's missing values, in place of dropping their rows
    #[arg(long, help_heading = "Rows")]
    fill_missing: bool,
    #[command(flatten)]
    file: FileOptions,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Method")]
pub struct FittingOptions {
    /// Only centre the predictors, as suits columns in one unit, such as spectra
    #[arg(long)]
    no_scale: bool,
    /// The number of cross-validation folds [default: 10]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(2..=1000))]
    folds: Option<u16>,
    /// The seed that deals rows into folds [default: 1]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

impl DataOptions {
    pub fn path(&self) -> &Path {
        &self.file.file
    }

    pub fn load(&self, fitting: &FittingOptions) -> Result<Data> {
        let mut options = collinear_analysis::DataOptions::new(match (&self.response, &self.formula) {
            (Some(column), _) => Model::Response(column.clone()),
            (_, Some(formula)) => Model::Formula(formula.clone()),
            _ => Model::AllColumns,
        });
        (options.weights, options.group, options.time) =
            (self.weights.clone(), self.group.clone(), self.time.clone());
        options.horizon = self.horizon.map(|horizon| horizon as usize);
        (options.independent, options.fill_missing) = (self.independent, self.fill_missing);
        options.skip_lines = self.skip_lines.iter().flat_map(|&(first, last)| first..=last).collect();
        options.scaling = if fitting.no_scale { Scaling::CentreOnly } else { Scaling::UnitLength };
        let Folds { count, seed } = options.folds;
        options.folds =
            Folds { count: fitting.folds.map_or(count, usize::from), seed: fitting.seed.unwrap_or(seed) };

        let mut source = Source::named(self.file.name());
        source.file = Some(self.path().to_string_lossy().into_owned()).filter(|path| path != "-");
        (source.reading, source.dialect) = (self.file.options(), Dialect::Shell);
        let table = self.file.read(&source.reading)?;
        Ok(progress::during("Checking the rows", || {
            Data::new_watched(table, source, options, progress::watcher)
        })?)
    }
}

fn lines(text: &str) -> Result<(usize, usize), &'static str> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let range = first.trim().parse::<usize>().ok().zip(last.trim().parse().ok());
    range
        .filter(|&(first, last)| 0 < first && first <= last && last - first < MOST_SKIPPED)
        .ok_or("give a line's number from 1, or a range such as 14-16")
}
