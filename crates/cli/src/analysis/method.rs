//! From the command line to an estimator.

use anyhow::Result;
use clap::{Args, ValueEnum, value_parser};
use collinear_core::{Components, Estimator, Folds, LiuD, Penalty, Regression, RidgeRule, Scaling};

use crate::bad_usage;

#[derive(Clone, Copy, Default, ValueEnum)]
enum Method {
    /// Least squares
    #[default]
    #[value(alias = "lm")]
    Ols,
    /// Ridge regression, tuned by --k
    Ridge,
    /// Principal component regression, tuned by --components
    Pcr,
    /// Partial least squares, tuned by --components
    Pls,
    /// Liu's estimator, tuned by --d
    Liu,
    /// Kibria and Lukman's estimator, tuned by --k
    Kl,
}

#[derive(Args)]
#[command(next_help_heading = "Method")]
pub struct MethodOptions {
    /// The estimator
    #[arg(long, short, value_enum, default_value_t, ignore_case = true)]
    method: Method,
    /// The penalty, or a rule from `collinear rules` [default: reml]
    #[arg(long, short, value_name = "NUMBER|RULE", value_parser = penalty, allow_negative_numbers = true)]
    k: Option<Penalty>,
    /// Liu's d, or gcv or loo [default: gcv]
    #[arg(long, short, value_name = "NUMBER|RULE", value_parser = penalty, allow_negative_numbers = true, conflicts_with = "k")]
    d: Option<Penalty>,
    /// A count, a share of the variance such as 95%, or cv, cv_1se or kaiser [default: cv]
    #[arg(long, short, value_name = "N|RULE", value_parser = components)]
    components: Option<Components>,
}

impl MethodOptions {
    pub fn estimator(&self) -> Result<Estimator> {
        let estimator = match (self.method, self.k, self.d, self.components) {
            (Method::Ols, None, None, None) => Estimator::Ols,
            (Method::Ridge, k, None, None) => Estimator::Ridge(k.unwrap_or_default()),
            (Method::Kl, k, None, None) => {
                Estimator::KibriaLukman(k.unwrap_or(collinear_core::RidgeRule::Gcv.into()))
            }
            (Method::Pcr, None, None, count) => Estimator::Pcr(count.unwrap_or_default()),
            (Method::Pls, None, None, count) => Estimator::Pls(count.unwrap_or_default()),
            (Method::Liu, k, d, None) => Estimator::Liu(match d.or(k) {
                None => LiuD::default(),
                Some(Penalty::Fixed(d)) => LiuD::Fixed(d),
                Some(Penalty::Rule(RidgeRule::Gcv)) => LiuD::Gcv,
                Some(Penalty::Rule(RidgeRule::Loo)) => LiuD::Loo,
                Some(_) => {
                    return Err(bad_usage("that is a rule for ridge; Liu's d is a number, gcv or loo"));
                }
            }),
            (Method::Ols | Method::Ridge | Method::Kl | Method::Liu, _, _, Some(_)) => {
                return Err(bad_usage("--components needs --method pcr or --method pls"));
            }
            (_, _, Some(_), _) => return Err(bad_usage("--d needs --method liu")),
            _ => return Err(bad_usage("--k needs --method ridge or --method kl")),
        };
        estimator.validate().map_err(bad_usage)?;
        Ok(estimator)
    }
}

fn penalty(text: &str) -> Result<Penalty, String> {
    let name = text.to_lowercase();
    if let Some(penalty) =
        text.parse().ok().map(Penalty::Fixed).or(RidgeRule::from_name(&name).map(Penalty::Rule))
    {
        return Ok(penalty);
    }
    let distance = |rule: &str| (strsim::osa_distance(&name, rule), rule.len().abs_diff(name.len()));
    let nearest = RidgeRule::ALL.iter().map(|rule| rule.name()).min_by_key(|rule| distance(rule));
    let nearest = nearest.filter(|rule| distance(rule).0 <= 2 && name.starts_with(char::is_alphabetic));
    let hint = nearest.map_or(String::new(), |rule| format!("; did you mean `{rule}`?"));
    Err(format!("give a number such as 0.01, or a rule from `collinear rules`{hint}"))
}

fn components(text: &str) -> Result<Components, &'static str> {
    let rule = Components::RULES.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(text));
    (rule.map(|(_, rule)| rule))
        .or(text.parse().ok().map(Components::Count))
        .or(share(text).filter(|&share| share < 1.0 || text.ends_with('%')).map(Components::Variance))
        .ok_or("give a count, a share such as 95%, or cv, cv_1se or kaiser")
}

pub fn level(text: &str) -> Result<f64, &'static str> {
    share(text).filter(|&level| level > 0.0 && level < 1.0).ok_or("give a level such as 0.95 or 95%")
}

fn share(text: &str) -> Option<f64> {
    text.strip_suffix('%').map_or(text.into(), |percent| format!("{percent}e-2")).parse().ok()
}

#[derive(Args)]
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

impl FittingOptions {
    pub fn apply<'a>(&self, regression: Regression<'a>) -> Regression<'a> {
        let usual = Folds::default();
        let folds = Folds {
            count: self.folds.map_or(usual.count, usize::from),
            seed: self.seed.unwrap_or(usual.seed),
        };
        regression.folds(folds).scaling(if self.no_scale { Scaling::CentreOnly } else { Scaling::UnitLength })
    }

    /// These options as they would be typed again, each after a space.
    pub fn arguments(&self) -> String {
        let options = [
            self.no_scale.then(|| " --no-scale".to_owned()),
            self.folds.map(|folds| format!(" --folds {folds}")),
            self.seed.map(|seed| format!(" --seed {seed}")),
        ];
        options.into_iter().flatten().collect()
    }
}
