//! From a method's name and its options, as typed, to an estimator.

use collinear_core::{Estimator, Method};
use collinear_report::analysis::words::listed_with;
use collinear_syntax::{Dialect, nearest};

use crate::error::Error;

/// The estimator that `method` and its `options`, such as `("k", "loo")`, stand for.
pub fn estimator(method: &str, options: &[(&str, String)], dialect: Dialect) -> Result<Estimator, Error> {
    let names = || Method::ALL.iter().map(|method| method.name());
    let unknown = || {
        let choices = listed_with(&names().collect::<Vec<_>>(), "or");
        Error::Usage(format!(
            "there is no method `{method}`; choose {choices}{}",
            suggestion(method, names())
        ))
    };
    let usual = Method::from_name(method).ok_or_else(unknown)?.estimator();
    options.iter().try_fold(usual, |estimator, (key, text)| {
        // Liu's one parameter answers to k as well.
        let key = if *key == "k" && usual.setting().keys() == ["d"] { "d" } else { key };
        estimator.with(key, text).map_err(|error| {
            Error::Usage(match error {
                collinear_core::Error::StrayOption { .. } => {
                    let takers = Method::ALL
                        .iter()
                        .filter(|method| method.estimator().setting().keys().contains(&key));
                    let takers: Vec<_> =
                        takers.map(|method| dialect.option("method", method.name())).collect();
                    format!("{} needs {}", dialect.name(key), takers.join(" or "))
                }
                collinear_core::Error::Unreadable { allowed, .. } => {
                    let rules = usual.setting().rules().into_iter().map(|(name, _)| name);
                    format!(
                        "{} is not understood; give {allowed}{}",
                        dialect.option(key, text),
                        suggestion(text, rules)
                    )
                }
                error => error.to_string(),
            })
        })
    })
}

fn suggestion<'a>(typed: &str, names: impl Iterator<Item = &'a str>) -> String {
    let name = nearest(typed, names).filter(|_| typed.starts_with(char::is_alphabetic));
    name.map_or(String::new(), |name| format!("; did you mean `{name}`?"))
}
