//! What an author decides about a study's tables and figures.

use collinear_sim::{Key, Study};
use collinear_syntax::{Dialect, nearest};

/// How results are shown. No choice changes a number, and the default shows everything.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Choices {
    /// The estimators in the line charts and the measures' tables, in this order. With none, all are
    /// shown. An entry is a name, in full or as the report shortens it, or several names between commas.
    pub estimators: Vec<String>,
    /// The design key along the horizontal axis.
    pub axis: Option<String>,
    /// The design keys that make a figure's panels: its rows, and last its columns. Each level of any
    /// other key gets a figure of its own.
    pub panels: Vec<String>,
    /// Leaves the Monte Carlo SEs out of the tables.
    pub no_errors: bool,
    /// Reads `$…$` in an estimator's name as LaTeX maths.
    pub math: bool,
}

impl Choices {
    /// Says which choice does not fit the study, if any. A report passes over such a choice.
    pub fn check(&self, study: &Study, dialect: Dialect) -> Result<(), String> {
        let unknown = |option: &str, name: &str, kind: &str, known: &[&str]| {
            let advice = match nearest(name, known.iter().copied()) {
                Some(near) => format!("did you mean `{near}`?"),
                None if known.is_empty() => "it has none".into(),
                None => format!("it has {}", known.join(", ")),
            };
            Err(format!("{}: the study has no {kind} `{name}`; {advice}", dialect.name(option)))
        };
        if let Some((name, _)) = self.estimators(study).into_iter().find(|(_, position)| position.is_none()) {
            let known = study.short_names();
            return unknown(
                "estimators",
                name,
                "estimator",
                &known.iter().map(String::as_str).collect::<Vec<_>>(),
            );
        }
        let varies =
            |&key: &Key| study.cells().iter().any(|cell| cell.label(key) != study.cells()[0].label(key));
        let keys: Vec<&str> = study.keys().into_iter().filter(varies).map(Key::name).collect();
        let mut used = Vec::new();
        for (option, key) in
            self.axis.iter().map(|it| ("axis", it)).chain(self.panels.iter().map(|it| ("panels", it)))
        {
            if !keys.contains(&key.as_str()) {
                return unknown(option, key, "varying key", &keys);
            } else if used.contains(&key) {
                return Err(format!(
                    "{}: `{key}` is already in use; give each key once",
                    dialect.name(option)
                ));
            }
            used.push(key);
        }
        if !keys.is_empty() && self.panels.len() == keys.len() {
            return Err(format!("{}: leave one key for the axis", dialect.name("panels")));
        }
        Ok(())
    }

    /// The positions of the estimators to show.
    pub(super) fn shown(&self, study: &Study) -> Vec<usize> {
        let mut shown = Vec::new();
        for a in self.estimators(study).into_iter().filter_map(|(_, position)| position) {
            if !shown.contains(&a) {
                shown.push(a);
            }
        }
        if shown.is_empty() { (0..study.estimators().len()).collect() } else { shown }
    }

    /// Each name that was given, with its estimator's position if it has one.
    fn estimators(&self, study: &Study) -> Vec<(&str, Option<usize>)> {
        let short = study.short_names();
        let position = |name: &str| {
            study
                .estimators()
                .iter()
                .position(|it| it.name == name)
                .or(short.iter().position(|it| it == name))
        };
        let names = self.estimators.iter().flat_map(|entry| match position(entry) {
            Some(_) => vec![entry.as_str()],
            None => entry.split(',').map(str::trim).collect(),
        });
        names.map(|name| (name, position(name))).collect()
    }
}
