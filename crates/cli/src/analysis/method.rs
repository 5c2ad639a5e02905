//! From the command line to what is fitted.

use anyhow::Result;
use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use collinear_analysis::{FitOptions, StandardErrorKind};
use collinear_core::{Loss, Method};
use collinear_syntax::Dialect;

#[derive(Args)]
#[command(next_help_heading = "Method")]
pub struct MethodOptions {
    /// The estimator
    #[arg(long, short, default_value = "ols", value_parser = methods(), ignore_case = true)]
    method: String,
    /// The penalty, or a rule from `collinear rules` [default: one that suits the method and the rows]
    #[arg(long, short, value_name = "NUMBER|RULE", allow_negative_numbers = true)]
    k: Option<String>,
    /// Liu's d, or gcv, loo or cv [default: gcv, or cv for rows that are not independent]
    #[arg(long, short, value_name = "NUMBER|RULE", allow_negative_numbers = true, conflicts_with = "k")]
    d: Option<String>,
    /// A count, a share of the variance such as 95%, or cv, cv_1se, loo or kaiser [default: cv]
    #[arg(long, short, value_name = "N|RULE")]
    components: Option<String>,
    /// The penalty of the lasso or the elastic net, or cv or cv_1se [default: cv]
    #[arg(long, value_name = "NUMBER|RULE", allow_negative_numbers = true)]
    penalty: Option<String>,
    /// The lasso's share of the elastic net's penalty, from 0 to 1, or cv [default: cv]
    #[arg(long, value_name = "NUMBER|cv", allow_negative_numbers = true)]
    l1_ratio: Option<String>,
    /// Resist outliers: huber for wild responses, mm for wild predictors too
    #[arg(long, value_parser = Loss::ALL.map(|(name, _)| name), ignore_case = true)]
    loss: Option<String>,
    /// Least squares' standard errors [default: those that suit the rows]
    #[arg(long, value_name = "KIND", value_parser = error_kinds(), ignore_case = true)]
    se: Option<StandardErrorKind>,
    /// The level of least squares' confidence intervals
    #[arg(long, default_value = "0.95", value_parser = level)]
    level: f64,
}

impl MethodOptions {
    pub fn options(&self) -> Result<FitOptions> {
        let tuning = [
            ("k", &self.k),
            ("d", &self.d),
            ("components", &self.components),
            ("penalty", &self.penalty),
            ("l1_ratio", &self.l1_ratio),
        ];
        let given: Vec<_> = tuning.into_iter().filter_map(|(key, text)| Some((key, text.clone()?))).collect();
        let mut options = FitOptions::default();
        options.estimator = collinear_analysis::estimator(&self.method, &given, Dialect::Shell)?;
        (options.se, options.level) = (self.se, self.level);
        options.loss = self.loss.as_deref().and_then(Loss::from_name);
        Ok(options)
    }
}

fn methods() -> PossibleValuesParser {
    let value = |method: &Method| {
        PossibleValue::new(method.name()).aliases(&method.names()[1..]).help(method.title())
    };
    PossibleValuesParser::new(Method::ALL.iter().map(value))
}

fn error_kinds() -> impl TypedValueParser<Value = StandardErrorKind> {
    let kind = |name: String| {
        StandardErrorKind::ALL
            .into_iter()
            .find(|kind| kind.0.eq_ignore_ascii_case(&name))
            .map(|kind| kind.1)
            .ok_or("unknown")
    };
    PossibleValuesParser::new(StandardErrorKind::ALL.map(|(name, _)| name)).try_map(kind)
}

pub fn level(text: &str) -> Result<f64, &'static str> {
    let share = text.strip_suffix('%').map_or(text.into(), |percent| format!("{percent}e-2")).parse().ok();
    share.filter(|&level| level > 0.0 && level < 1.0).ok_or("give a level such as 0.95 or 95%")
}
