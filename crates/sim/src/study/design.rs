//! The factors of a study, and the cells that they span.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::{Beta, Errors, Predictors, Rescale, Structure, UserData, digest};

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
}

impl Key {
    pub(crate) const NAMES: [(&str, Self); 12] = [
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
}

impl Level {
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
        }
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
}

impl Cell {
    pub(super) fn new<'a>(levels: impl Iterator<Item = &'a Level>) -> Self {
        let mut cell = Self { structure: Some(Structure::Equicorrelated), sigma: 1.0, ..Self::default() };
        let mut fitted_sigma = false;
        for level in levels {
            match level.clone() {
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

    /// The level of `key` as results show it; empty if the key does not apply.
    pub fn label(&self, key: Key) -> String {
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

    /// Keys the cell's random streams. Defaults are left out, so that a key added in a later
    /// release changes no existing cell's draws.
    pub(crate) fn digest(&self) -> u128 {
        let default = Self::new(std::iter::empty());
        let stated: Vec<Key> = Key::all().filter(|&key| self.label(key) != default.label(key)).collect();
        digest(self.describe(&stated).into_bytes())
    }
}

/// The full factorial, with the last key changing fastest. Cells that differ only in a key that
/// does not apply to them count once.
pub(super) fn cells(factors: &[Vec<Level>]) -> Vec<Cell> {
    let count: usize = factors.iter().map(Vec::len).product();
    let cell = |mut index: usize| {
        Cell::new(factors.iter().rev().map(|levels| {
            let level = &levels[index % levels.len()];
            index /= levels.len();
            level
        }))
    };
    let mut seen = HashSet::new();
    (0..count).map(cell).filter(|cell| seen.insert(cell.digest())).collect()
}
