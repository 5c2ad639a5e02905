//! What a result says about the structure of its rows.

use collinear_core::{Coefficient, Inference, Splits, Support};
use collinear_frame::Design;
use collinear_report::analysis::words::{counted, listed};
use collinear_report::number::fixed;
use collinear_syntax::Dialect;

use super::{Groups, HeldOut, Sign, StandardErrorKind, Structure, Timeline, Unexplained};

/// Standard errors from fewer groups or periods come with a warning.
const FEWEST_TRUSTED: usize = 10;
/// A warning names this many coefficients, and counts more.
const MOST_NAMED: usize = 5;

impl Groups {
    fn name(&self) -> &str {
        self.column.as_deref().unwrap_or("sample")
    }
}

impl Timeline {
    fn name(&self) -> &str {
        self.column.as_deref().unwrap_or("the rows")
    }
}

impl Structure {
    /// One sentence on what was found and done, with the standard errors that a result shows, if any.
    pub fn sentence(&self, errors: Option<StandardErrorKind>) -> Option<String> {
        let found = self.found();
        let errors = errors.filter(|&kind| kind != StandardErrorKind::Classical || found.is_some());
        let done = self.validation().into_iter().chain(errors.map(|kind| self.errors(kind)));
        let done = done.collect::<Vec<_>>().join(", and ");
        match found {
            Some(found) => Some(format!("{found}, so {done}.")),
            None => (!done.is_empty()).then(|| format!("As asked, {done}.")),
        }
    }

    fn found(&self) -> Option<String> {
        let size = |correlation: f64| fixed(correlation.min(1.0), 2);
        let replicates = |groups: &Groups| {
            let (rows, samples) = (counted(groups.codes.len(), "row"), counted(groups.count, "sample"));
            format!("The {rows} are replicates of {samples}")
        };
        Some(match (&self.groups, &self.time, self.sign) {
            (Some(units), Some(time), sign) => {
                let (name, count, periods) =
                    (units.name(), counted(units.count, "unit"), counted(time.count, "period"));
                let panel =
                    format!("The rows are a panel of {count} ({name}) over {periods} ({})", time.name());
                match sign {
                    Sign::Correlation(it) => {
                        format!("{panel}, with residuals correlated within {name} ({})", size(it))
                    }
                    _ => panel,
                }
            }
            (Some(groups), None, Sign::Named) => {
                format!("The rows fall into {} by {}", counted(groups.count, "group"), groups.name())
            }
            (Some(groups), None, Sign::Twins) => {
                format!("{}, which share a response and nearly the same predictors", replicates(groups))
            }
            (Some(groups), None, Sign::OneResponse) => {
                format!("{}: the response is constant within {}", replicates(groups), groups.name())
            }
            (Some(groups), None, Sign::Correlation(it)) => {
                let count = counted(groups.count, "group");
                format!("Residuals are correlated within the {count} of {} ({})", groups.name(), size(it))
            }
            (None, Some(Timeline { column: None, .. }), Sign::Correlation(it)) => {
                format!(
                    "The rows are taken for a series, since each residual is correlated with the next ({})",
                    size(it)
                )
            }
            (None, Some(time), Sign::Correlation(it)) => {
                let name = time.name();
                format!(
                    "The rows are a time series, with residuals correlated in the order of {name} ({})",
                    size(it)
                )
            }
            (None, Some(time), _) => format!("The rows are ordered by {}", time.name()),
            (None, None, _) => {
                return self.has_uneven_spread.then(|| "The residuals' spread is uneven".into());
            }
        })
    }

    fn validation(&self) -> Option<String> {
        match self.held_out() {
            HeldOut::LaterPeriods(time) => {
                let noun = if time.column.is_some() { "period" } else { "row" };
                let horizon = counted(Splits::horizon(self.horizon, time.count), noun);
                Some(format!("validation predicts up to {horizon} ahead"))
            }
            HeldOut::Groups(groups) => Some(format!("validation holds out each {} whole", groups.name())),
            HeldOut::Rows => {
                match self.groups.as_ref().map(Groups::name).or(self.time.as_ref().map(Timeline::name)) {
                    Some(name) => Some(format!(
                        "validation holds out single rows, as the model can predict no new {name}"
                    )),
                    None => self
                        .has_uneven_spread
                        .then(|| "prediction intervals follow it where it moves with the fit".into()),
                }
            }
        }
    }

    fn errors(&self, kind: StandardErrorKind) -> String {
        let (groups, time) =
            (self.any_groups().map_or("group", Groups::name), self.any_time().map_or("time", Timeline::name));
        match kind {
            StandardErrorKind::Classical => "standard errors are classical, as asked".into(),
            StandardErrorKind::Hc3 => "standard errors are HC3".into(),
            StandardErrorKind::Cluster => format!("standard errors are clustered by {groups}"),
            StandardErrorKind::Hac => format!("standard errors allow for correlation along {time} (HAC)"),
        }
    }

    /// A sign of dependence that was not acted on, with the option that would.
    pub fn doubt(&self, dialect: Dialect) -> Option<String> {
        Some(match self.unexplained.as_ref()? {
            Unexplained::Within(label) => format!(
                "Residuals are correlated within {label}. If its groups are samples or units, give {}; if it is a predictor, add it to the model.",
                dialect.option("group", label),
            ),
            Unexplained::RowToRow => format!(
                "Residuals are correlated from each row to the next, but the rows were taken as independent. If they are only sorted, the \
                 model may lack a term. If they are a series or come in batches, errors look too small: then name a column that numbers \
                 them with {} or {}, adding one if need be.",
                dialect.name("time"),
                dialect.name("group"),
            ),
        })
    }

    /// Which standard errors of this `kind` are missing or not to be trusted, and why.
    pub fn cautions(&self, kind: StandardErrorKind, inference: &Inference, design: &Design) -> Vec<String> {
        let (count, noun, one) = match (kind, self.any_groups(), self.any_time()) {
            (StandardErrorKind::Cluster, Some(groups), _) => (groups.count, "group", "one group"),
            (StandardErrorKind::Hac, _, Some(time)) => (time.count, "period", "one period or a short spell"),
            _ => return Vec::new(),
        };
        let resting_on = |support| coefficients(inference, design, |it| it.support == support);
        let few = match count < FEWEST_TRUSTED {
            true => Some(format!(
                "These standard errors rest on only {}, and may be far too small.",
                counted(count, noun)
            )),
            false => resting_on(Support::Few).map(|names| {
                format!(
                    "Standard errors may be far too small where they rest mostly on a few {noun}s: {names}."
                )
            }),
        };
        let none = resting_on(Support::One)
            .map(|names| format!("A coefficient that rests on {one} has no standard error: {names}."));
        few.into_iter().chain(none).collect()
    }
}

/// The coefficients that pass a `test`, if any do. Several of one term go by its name.
fn coefficients(
    inference: &Inference,
    design: &Design,
    test: impl Fn(&Coefficient) -> bool,
) -> Option<String> {
    let intercept = inference.intercept.filter(&test).map(|_| "the intercept".to_owned());
    let terms = design.model_terms.iter().filter_map(|term| {
        let columns = term.columns.clone().filter(|&j| inference.slopes[j].as_ref().is_some_and(&test));
        match columns.collect::<Vec<_>>()[..] {
            [] => None,
            [column] => Some(design.terms[column].clone()),
            ref columns => Some(format!("{} of {}", counted(columns.len(), "level"), term.name)),
        }
    });
    let mut names: Vec<String> = intercept.into_iter().chain(terms).collect();
    if names.len() > MOST_NAMED + 1 {
        let more = names.split_off(MOST_NAMED).len();
        names.push(format!("{more} more terms"));
    }
    (!names.is_empty()).then(|| listed(&names))
}
