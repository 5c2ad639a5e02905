//! The options that shape a study's tables and figures.

use anyhow::{Result, anyhow};
use clap::Args;
use collinear_report::study::Choices;
use collinear_sim::Study;
use collinear_syntax::Dialect;

#[derive(Args)]
#[command(next_help_heading = "Tables and figures")]
pub struct ChoiceOptions {
    /// The estimators to chart and tabulate, between commas or by repeating it [default: all]
    #[arg(long, value_name = "NAMES")]
    estimators: Vec<String>,
    /// The design key along the horizontal axis [default: the number with the most levels]
    #[arg(long, value_name = "KEY")]
    axis: Option<String>,
    /// The design keys of the panels' rows and columns; any other key gets separate figures
    #[arg(long, value_name = "KEYS", value_delimiter = ',')]
    panels: Vec<String>,
    /// Leave the Monte Carlo SEs out of the tables
    #[arg(long)]
    no_errors: bool,
    /// Read $…$ in an estimator's name as LaTeX maths
    #[arg(long, alias = "maths")]
    math: bool,
}

impl ChoiceOptions {
    pub fn for_study(&self, study: &Study) -> Result<Choices> {
        let mut choices = Choices::default();
        choices.estimators.clone_from(&self.estimators);
        choices.axis.clone_from(&self.axis);
        choices.panels.clone_from(&self.panels);
        (choices.no_errors, choices.math) = (self.no_errors, self.math);
        choices.check(study, Dialect::Shell).map_err(|message| anyhow!(message))?;
        Ok(choices)
    }

    /// For a shell script, each after a space.
    pub fn as_typed(&self) -> String {
        let values =
            [("estimators", &self.estimators[..]), ("axis", self.axis.as_slice()), ("panels", &self.panels)];
        let values = values
            .into_iter()
            .flat_map(|(name, values)| values.iter().map(|it| Dialect::Shell.option(name, it)));
        let flags =
            [("no_errors", self.no_errors), ("math", self.math)].into_iter().filter(|&(_, is_on)| is_on);
        values
            .chain(flags.map(|(name, _)| Dialect::Shell.flag(name)))
            .map(|option| format!(" {option}"))
            .collect()
    }
}
