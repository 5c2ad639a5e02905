//! A fit's method and tuning, in words.

use collinear_core::{Components, Fit, LassoPenalty, Penalty, Scaling, Setting, Tuning, Warning};

use super::words::{counted, equation, listed};
use crate::number::{compact, percent};

pub fn component_rule(choice: Components) -> String {
    match choice {
        Components::Count(_) => "as given".into(),
        Components::Kaiser => "those with an eigenvalue above the mean".into(),
        Components::Variance(share) => {
            format!("the fewest that hold {} of the predictors' variance", percent(share, 1))
        }
        Components::Loo => "the count with the lowest leave-one-out error".into(),
        Components::Cv => "the count with the lowest cross-validated error".into(),
        _ => "the fewest within one standard error of the lowest cross-validated error".into(),
    }
}

pub fn penalty_rule(choice: LassoPenalty) -> &'static str {
    match choice {
        LassoPenalty::Fixed(_) => "as given",
        LassoPenalty::Cv => "the one with the lowest cross-validated error",
        _ => "the largest within one standard error of the lowest cross-validated error",
    }
}

/// The tuning parameter and where it came from.
pub fn tuning(fit: &Fit) -> Option<String> {
    let estimator = fit.estimator();
    let origin = match (estimator.setting(), estimator.setting().rule_name()) {
        (Setting::K(Penalty::Rule(rule)), _) => {
            let credit =
                if rule.credit().is_empty() { String::new() } else { format!(" ({})", rule.credit()) };
            format!("from the rule {rule}: {}{credit}", rule.formula())
        }
        (_, Some(rule)) => format!("from the rule {rule}"),
        _ => "as given".into(),
    };
    match fit.tuning() {
        Tuning::None => None,
        Tuning::Lasso(penalty) | Tuning::Net { penalty, .. } => {
            let net = estimator.setting().net()?;
            let mut text = format!("Penalty = {}, {}.", compact(penalty, 5), penalty_rule(net.penalty));
            if let Tuning::Net { l1_ratio, .. } = fit.tuning() {
                let origin = if net.l1_ratio.is_some() { "as given" } else { "chosen by cross-validation" };
                text += &format!(" L1 ratio = {}, {origin}.", compact(l1_ratio, 5));
            }
            Some(format!(
                "{text} It keeps {} of {}.",
                fit.predictors_kept(),
                counted(fit.slopes().len(), "predictor")
            ))
        }
        Tuning::K(k) => Some(format!("k = {}, {origin}.", compact(k, 5))),
        Tuning::D(d) => Some(format!("d = {}, {origin}.", compact(d, 5))),
        Tuning::Components(count) => {
            Some(format!("{}: {}.", counted(count, "component"), component_rule(estimator.components()?)))
        }
    }
}

/// A penalty in other packages' units.
pub fn penalty_elsewhere(fit: &Fit) -> Option<String> {
    let units =
        fit.penalty_units().filter(|_| Setting::from(fit.tuning()).value().is_some_and(f64::is_normal))?;
    let (glmnet, scikit_learn) = match units.scaling {
        Scaling::UnitLength => ("glmnet", "scikit-learn after StandardScaler"),
        _ => ("glmnet with standardize = FALSE", "scikit-learn"),
    };
    let glmnet = &match fit.tuning() {
        Tuning::Net { .. } => format!("{glmnet} at alpha = {}", compact(units.glmnet_alpha, 5)),
        _ => glmnet.into(),
    }[..];
    let packages = [
        ("lambda", units.mass, "MASS::lm.ridge"),
        ("lambda", units.glmnet, glmnet),
        ("alpha", units.scikit_learn, scikit_learn),
    ];
    let known = packages
        .into_iter()
        .filter_map(|(name, value, package)| Some(format!("{name} = {} in {package}", compact(value?, 5))));
    Some(known.collect::<Vec<_>>())
        .filter(|known| !known.is_empty())
        .map(|known| format!("The same penalty is {}.", listed(&known)))
}

/// A fit's own warnings as sentences, given the name of each predictor.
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
            _ => {
                "That rule takes the rows as independent, and these are not; the rule cv follows their shape."
                    .into()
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
