//! The factors of a study, and the cells that they span.

use std::collections::HashSet;

use collinear_core::Scaling;
use serde::{Deserialize, Serialize};

use super::{Beta, Errors, Outliers, Predictors, Rescale, Structure, UserData};
use crate::digest::digest;

/// A key of a study's `[design]` table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is the field of `Cell` with its name")]
pub enum Key {
    N,
    P,
    Structure,
    Correlation,
    Rho,
    Beta,
    PopulationR2,
    BetaNorm,
    Sigma,
    Errors,
    Predictors,
    Rescale,
    Outliers,
    Matrices,
    ValidationRows,
}

impl Key {
    pub(crate) const NAMES: [(&str, Self); 15] = [
        ("n", Self::N),
        ("p", Self::P),
        ("structure", Self::Structure),
        ("correlation", Self::Correlation),
        ("rho", Self::Rho),
        ("beta", Self::Beta),
        ("population_r2", Self::PopulationR2),
        ("beta_norm", Self::BetaNorm),
        ("sigma", Self::Sigma),
        ("errors", Self::Errors),
        ("predictors", Self::Predictors),
        ("rescale", Self::Rescale),
        ("outliers", Self::Outliers),
        ("matrices", Self::Matrices),
        ("validation_rows", Self::ValidationRows),
    ];

    /// Every key.
    pub fn all() -> impl Iterator<Item = Self> {
        Self::NAMES.into_iter().map(|(_, key)| key)
    }

    /// Its name in a study file.
    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].0
    }
}

/// One level of one key.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Level {
    N(usize),
    P(usize),
    Structure(Structure),
    Correlation(f64),
    Rho(f64),
    Beta(Beta),
    PopulationR2(f64),
    BetaNorm(f64),
    Sigma(f64),
    FittedSigma,
    Errors(Errors),
    Predictors(Predictors),
    Rescale(Rescale),
    Outliers(Outliers),
    Matrices(u32),
    ValidationRows(usize),
    /// A level that results show by a name. The name changes no number.
    Named(String, Box<Level>),
}

impl Level {
    pub fn unnamed(&self) -> &Self {
        if let Self::Named(_, level) = self { level } else { self }
    }

    pub fn key(&self) -> Key {
        match self {
            Self::N(_) => Key::N,
            Self::P(_) => Key::P,
            Self::Structure(_) => Key::Structure,
            Self::Correlation(_) => Key::Correlation,
            Self::Rho(_) => Key::Rho,
            Self::Beta(_) => Key::Beta,
            Self::PopulationR2(_) => Key::PopulationR2,
            Self::BetaNorm(_) => Key::BetaNorm,
            Self::Sigma(_) | Self::FittedSigma => Key::Sigma,
            Self::Errors(_) => Key::Errors,
            Self::Predictors(_) => Key::Predictors,
            Self::Rescale(_) => Key::Rescale,
            Self::Outliers(_) => Key::Outliers,
            Self::Matrices(_) => Key::Matrices,
            Self::ValidationRows(_) => Key::ValidationRows,
            Self::Named(_, level) => level.key(),
        }
    }
}

/// What is done to the predictors before an estimator sees them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Preparation {
    /// Whether each column is scaled to unit length.
    pub scale: bool,
    /// Whether the columns and the response are centred.
    pub intercept: bool,
}

impl Default for Preparation {
    fn default() -> Self {
        Self { scale: true, intercept: true }
    }
}

impl Preparation {
    pub fn scaling(self) -> Scaling {
        if self.scale { Scaling::default() } else { Scaling::CentreOnly }
    }

    /// The degrees of freedom that `rows` rows leave for slopes and residuals.
    pub fn df(self, rows: usize) -> usize {
        rows.saturating_sub(self.intercept.into())
    }
}

/// One combination of a study's factors. A field that does not apply to it is `None`.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Cell {
    /// Rows.
    pub n: usize,
    /// Predictors.
    pub p: usize,
    /// How they are correlated.
    pub structure: Option<Structure>,
    /// The actual correlation.
    pub correlation: Option<f64>,
    /// The standard generator's ρ, whose square is the correlation.
    pub rho: Option<f64>,
    /// The direction of β.
    pub beta: Beta,
    /// The size of β, as the share of the response's variance that it explains.
    pub population_r2: Option<f64>,
    /// The size of β, as its length.
    pub beta_norm: Option<f64>,
    /// The errors' standard deviation.
    pub sigma: f64,
    /// Their distribution.
    pub errors: Errors,
    /// Where the predictors come from.
    pub predictors: Predictors,
    /// Their units.
    pub rescale: Rescale,
    /// The rows that are moved away from the rest.
    pub outliers: Option<Outliers>,
    /// How many fixed matrices share the replications, if there are several.
    pub matrices: Option<u32>,
    /// The rows of the separate validation set, if they are not n.
    pub validation_rows: Option<usize>,
    pub(crate) preparation: Preparation,
    pub(crate) names: Vec<(Key, String)>,
}

impl Cell {
    pub(super) fn new<'a>(levels: impl Iterator<Item = &'a Level>) -> Self {
        let mut cell = Self { structure: Some(Structure::Equicorrelated), sigma: 1.0, ..Self::default() };
        let mut fitted_sigma = false;
        for level in levels {
            if let Level::Named(name, _) = level {
                cell.names.push((level.key(), name.clone()));
            }
            match level.unnamed().clone() {
                Level::N(n) => cell.n = n,
                Level::P(p) => cell.p = p,
                Level::Structure(structure) => cell.structure = Some(structure),
                Level::Correlation(correlation) => cell.correlation = Some(correlation),
                Level::Rho(rho) => cell.rho = Some(rho),
                Level::Beta(beta) => cell.beta = beta,
                Level::PopulationR2(r2) => cell.population_r2 = Some(r2),
                Level::BetaNorm(norm) => cell.beta_norm = Some(norm),
                Level::Sigma(sigma) => cell.sigma = sigma,
                Level::FittedSigma => fitted_sigma = true,
                Level::Errors(errors) => cell.errors = errors,
                Level::Predictors(predictors) => cell.predictors = predictors,
                Level::Rescale(rescale) => cell.rescale = rescale,
                Level::Outliers(outliers) => cell.outliers = Some(outliers),
                Level::Matrices(count) => cell.matrices = Some(count),
                Level::ValidationRows(rows) => cell.validation_rows = Some(rows),
                Level::Named(..) => {}
            }
        }
        if let Predictors::File(data) = &cell.predictors {
            (cell.n, cell.p, cell.structure) = (data.rows, data.names.len(), None);
            cell.sigma = data.fitted.as_ref().filter(|_| fitted_sigma).map_or(cell.sigma, |fit| fit.sigma);
        }
        match &cell.structure {
            Some(Structure::Matrix(rows)) if cell.p == 0 => cell.p = rows.len(),
            _ => {}
        }
        if !cell.structure.as_ref().is_some_and(Structure::takes_correlation) {
            (cell.correlation, cell.rho) = (None, None);
        }
        cell
    }

    /// Drops the levels that do not apply to its kind of predictors.
    fn trimmed(mut self) -> Self {
        self.matrices.take_if(|_| self.predictors != Predictors::Fixed);
        self.validation_rows.take_if(|_| self.predictors != Predictors::Random);
        self
    }

    /// The level of `key` as results show it; empty if the key does not apply.
    pub fn label(&self, key: Key) -> String {
        let (identity, name) = (self.identity(key), self.names.iter().find(|(named, _)| *named == key));
        name.filter(|_| !identity.is_empty()).map_or(identity, |(_, name)| name.clone())
    }

    /// The level of `key` by its value, whatever it is named.
    pub(super) fn identity(&self, key: Key) -> String {
        let number = |value: Option<f64>| value.map(|value| format!("{value:?}")).unwrap_or_default();
        match key {
            Key::N => self.n.to_string(),
            Key::P => self.p.to_string(),
            Key::Structure => self.structure.as_ref().map(Structure::to_string).unwrap_or_default(),
            Key::Correlation => number(self.correlation),
            Key::Rho => number(self.rho),
            Key::Beta => self.beta.to_string(),
            Key::PopulationR2 => number(self.population_r2),
            Key::BetaNorm => number(self.beta_norm),
            Key::Sigma => number(Some(self.sigma)),
            Key::Errors => self.errors.to_string(),
            Key::Predictors => self.predictors.to_string(),
            Key::Rescale => self.rescale.to_string(),
            Key::Outliers => self.outliers.map(|it| it.to_string()).unwrap_or_default(),
            Key::Matrices => self.matrices.map(|it| it.to_string()).unwrap_or_default(),
            Key::ValidationRows => self.validation_rows.map(|it| it.to_string()).unwrap_or_default(),
        }
    }

    /// The levels of `keys`, such as `n = 20, sigma = 1.0`.
    pub fn describe(&self, keys: &[Key]) -> String {
        let levels =
            keys.iter().map(|&key| (key.name(), self.label(key))).filter(|(_, level)| !level.is_empty());
        levels.map(|(name, level)| format!("{name} = {level}")).collect::<Vec<_>>().join(", ")
    }

    pub(crate) fn data(&self) -> Option<&UserData> {
        match &self.predictors {
            Predictors::File(data) => Some(data),
            _ => None,
        }
    }

    /// The outliers, if there are any.
    pub(crate) fn contamination(&self) -> Option<Outliers> {
        self.outliers.filter(|outliers| *outliers != Outliers::default())
    }

    /// Whether the errors depend on the predictors or the row, so that random predictors are drawn row by row.
    pub(crate) fn draws_rows(&self) -> bool {
        matches!(self.errors, Errors::Heteroscedastic(_)) || self.contamination().is_some()
    }

    /// n − 1, or n without an intercept.
    pub(crate) fn df(&self) -> usize {
        self.preparation.df(self.n)
    }

    /// Whether X is random and so near to square that its inverse has no finite variance.
    pub(crate) fn is_nearly_square(&self) -> bool {
        self.predictors == Predictors::Random && self.df().abs_diff(self.p) <= 1
    }

    /// Whether an estimator's errors can have an infinite mean.
    pub(crate) fn has_infinite_risk(&self) -> bool {
        self.is_nearly_square() || self.errors == Errors::Cauchy
    }

    /// Keys the cell's random streams. Defaults are left out, so that a key added in a later
    /// release changes no existing cell's draws.
    pub(crate) fn digest(&self) -> u128 {
        let default = Self::new(std::iter::empty());
        let outliers = self.contamination();
        let drawn =
            Self { outliers, matrices: None, validation_rows: None, names: Vec::new(), ..self.clone() };
        let stated: Vec<Key> = Key::all().filter(|&key| drawn.label(key) != default.label(key)).collect();
        digest(drawn.describe(&stated).into_bytes())
    }
}

/// The full factorial, with the last key changing fastest. Cells that differ only in a key that
/// does not apply to them count once.
pub(super) fn cells(factors: &[Vec<Level>], preparation: Preparation) -> Vec<Cell> {
    let count: usize = factors.iter().map(Vec::len).product();
    let cell = |mut index: usize| {
        let cell = Cell::new(factors.iter().rev().map(|levels| {
            let level = &levels[index % levels.len()];
            index /= levels.len();
            level
        }));
        Cell { preparation, ..cell.trimmed() }
    };
    let mut seen = HashSet::new();
    (0..count)
        .map(cell)
        .filter(|cell| seen.insert((cell.digest(), cell.matrices, cell.validation_rows)))
        .collect()
}
