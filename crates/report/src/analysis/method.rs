//! A fit's method and tuning, in words.

use collinear_core::{Components, Estimator, Fit, Penalty, Tuning, Warning};

use super::words::{counted, equation, listed};
use crate::number::{compact, percent};

/// The name on the command line, and in prose.
pub fn names(estimator: Estimator) -> (&'static str, &'static str) {
    (estimator.method().name(), estimator.method().title())
}

/// The rule that tuned the fit, unless its parameter was given.
pub fn rule(estimator: Estimator) -> Option<&'static str> {
    estimator.setting().rule_name()
}

pub fn component_rule(choice: Components) -> String {
    match choice {
        Components::Count(_) => "as given".into(),
        Components::Kaiser => "those with an eigenvalue above the mean".into(),
        Components::Variance(share) => {
            format!("the fewest that hold {} of the predictors' variance", percent(share, 1))
        }
        _ if choice == Components::Loo => "the count with the lowest leave-one-out error".into(),
        Components::Cv => "the count with the lowest cross-validated error".into(),
        _ => "the fewest within one standard error of the lowest cross-validated error".into(),
    }
}

/// The tuning parameter and where it came from.
pub fn tuning(fit: &Fit) -> Option<String> {
    let estimator = fit.estimator();
    let origin = match (estimator, rule(estimator)) {
        (Estimator::Ridge(Penalty::Rule(rule)) | Estimator::KibriaLukman(Penalty::Rule(rule)), _) => {
            format!("from the rule {rule}: {} ({})", rule.formula(), rule.credit())
        }
        (_, Some(rule)) => format!("from the rule {rule}"),
        _ => "as given".into(),
    };
    match fit.tuning() {
        Tuning::None => None,
        Tuning::K(k) => Some(format!("k = {}, {origin}.", compact(k, 5))),
        Tuning::D(d) => Some(format!("d = {}, {origin}.", compact(d, 5))),
        Tuning::Components(count) => {
            Some(format!("{}: {}.", counted(count, "component"), component_rule(estimator.components()?)))
        }
    }
}

/// A ridge penalty in other packages' units.
pub fn penalty_elsewhere(fit: &Fit) -> Option<String> {
    let units =
        fit.penalty_units().filter(|units| units.scikit_learn.is_finite() && units.scikit_learn > 0.0)?;
    let (glmnet, alpha) = (compact(units.glmnet, 5), compact(units.scikit_learn, 5));
    Some(match units.mass.map(|lambda| compact(lambda, 5)) {
        Some(mass) => format!(
            "The same penalty is lambda = {mass} in MASS::lm.ridge, lambda = {glmnet} in glmnet, and \
             alpha = {alpha} in scikit-learn after StandardScaler."
        ),
        None => format!(
            "The same penalty is lambda = {glmnet} in glmnet with standardize = FALSE, and alpha = {alpha} in scikit-learn."
        ),
    })
}

pub fn warnings(fit: &Fit, terms: &[String]) -> Vec<String> {
    let (mut constants, mut warnings) = (Vec::new(), Vec::new());
    for warning in fit.warnings() {
        warnings.push(match warning {
            Warning::Constant(column) => {
                constants.push(&terms[*column]);
                continue;
            }
            Warning::Aliased(dependency) => format!(
                "{} is aliased and was left out, because {} exactly.",
                terms[dependency.column],
                equation(dependency, terms)
            ),
            Warning::TiedEigenvalues => {
                "The last component kept is tied with the first one dropped, so the data do \
                not say which is kept; choose another count."
                    .into()
            }
            Warning::NoShrinkage => {
                "Tuning ended at its boundary of no shrinkage: this is the least-squares (minimum-norm) fit."
                    .into()
            }
            Warning::FullShrinkage => {
                "Tuning ended at its boundary of most shrinkage: the predictors show no signal.".into()
            }
        });
    }
    constant_warning(&constants).into_iter().chain(warnings).collect()
}

pub fn constant_warning(names: &[&String]) -> Option<String> {
    match names {
        [] => None,
        [name] => Some(format!("{name} is constant and was left out.")),
        _ => Some(format!("{} are constant and were left out.", listed(names))),
    }
}
